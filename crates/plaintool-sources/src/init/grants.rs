//! Writes the SQL for a PostgreSQL role that can read only what is visible.

use std::collections::BTreeSet;

use super::{CATALOG_TIME, Database, Visibility, choose, explain};
use crate::sql::{Watch, quote_identifier};

/// The statements that make `role`, with a grant for each visible column of every table and view,
/// or of those named in `only`.
pub fn grants(
    database: &Database,
    only: &[String],
    visibility: &Visibility,
    role: &str,
) -> Result<String, String> {
    if matches!(database, Database::Sqlite { .. }) {
        return Err("SQLite has no roles to grant anything to".into());
    }
    let (guard, ..) = database.open(visibility)?;
    let watch = Watch::lasting(CATALOG_TIME);
    let look = guard.look(&watch).map_err(explain)?;
    let role = quote_identifier(role);
    let mut schemas = BTreeSet::new();
    let mut tables = String::new();
    for table in choose(guard.catalog.tables(&watch).map_err(explain)?, only)? {
        let sight = look
            .sight(Some(&table.schema), &table.name)
            .map_err(explain)?;
        let Some(sight) = sight.filter(|sight| sight.refusal().is_none()) else {
            continue;
        };
        // Even where all are visible, so that a column that is added later is not.
        let columns: Vec<_> = sight
            .visible()
            .map(|column| quote_identifier(&column.name))
            .collect();
        if !columns.is_empty() {
            tables += &format!(
                "GRANT SELECT ({}) ON {} TO {role};\n",
                columns.join(", "),
                sight.quoted_name()
            );
            schemas.insert(format!(
                "GRANT USAGE ON SCHEMA {} TO {role};\n",
                quote_identifier(&table.schema)
            ));
        }
    }
    Ok(format!(
        "-- Then give the role a password, as psql's \\password does.\nCREATE ROLE {role} LOGIN;\n{}{tables}",
        String::from_iter(schemas)
    ))
}
