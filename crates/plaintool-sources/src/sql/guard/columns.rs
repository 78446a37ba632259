//! Decides which columns of a relation are hidden.

use std::collections::HashSet;

use plaintool::Result;
use plaintool_secrets::is_secret_column;

use super::policy::lineage;
use super::{Hidden, Look, Sight};
use crate::sql::syntax::Tokens;
use crate::sql::{Dialect, RelationKind, TableColumn};

/// Columns of the engines' own tables that hold values of other tables.
const COPIES: &[&str] = &["attmissingval"];

impl Look<'_> {
    pub(super) fn judge_columns(&self, sight: &mut Sight) -> Result<()> {
        let policy = &self.guard.policy;
        let shape = std::sync::Arc::clone(&sight.shape);
        for (place, column) in shape.columns.iter().enumerate() {
            let relation = &sight.relation;
            if policy.excludes(relation, Some(&column.name)) {
                sight.hidden[place] = Some(Hidden::Excluded);
            } else if is_named_as_credential(sight, column) && !policy.shows(relation, &column.name)
            {
                sight.hidden[place] = Some(Hidden::Credential);
            }
        }
        for name in self.guard.samples.credentials(self, sight)? {
            let place = shape.columns.iter().position(|column| column.name == name);
            if let Some(place) = place {
                sight.hidden[place].get_or_insert(Hidden::Credential);
            }
        }
        while let Some((place, why)) = self.computed_from_hidden(sight) {
            sight.hidden[place] = Some(why);
        }
        let is_included = |column: &TableColumn| policy.includes(&sight.relation, &column.name);
        sight.is_included = policy.include.is_empty() || shape.columns.iter().any(is_included);
        for (column, hidden) in shape.columns.iter().zip(&mut sight.hidden) {
            if !policy.includes(&sight.relation, &column.name) {
                hidden.get_or_insert(Hidden::NotIncluded);
            } else if !column.is_readable {
                hidden.get_or_insert(Hidden::NotGranted);
            }
        }
        Ok(())
    }

    /// A visible column that the database computes from a hidden one.
    fn computed_from_hidden(&self, sight: &Sight) -> Option<(usize, Hidden)> {
        if !sight.hides_some() {
            return None;
        }
        let dialect = self.guard.catalog.dialect();
        let columns = sight.shape.columns.iter().enumerate();
        let mut visible = columns.filter(|(place, _)| sight.hidden[*place].is_none());
        visible.find_map(|(place, column)| {
            let inputs = inputs(sight, column, dialect);
            let why = inputs
                .iter()
                .filter_map(|name| sight.hidden[sight.place(name)?]);
            let is_shown = self.guard.policy.shows(&sight.relation, &column.name);
            let why = why.filter(|why| *why == Hidden::Excluded || !is_shown);
            Some((place, why.max_by_key(|why| *why == Hidden::Excluded)?))
        })
    }
}

fn is_named_as_credential(sight: &Sight, column: &TableColumn) -> bool {
    if sight.relation.kind == RelationKind::Internal {
        return COPIES.contains(&&*column.name);
    }
    let is_secret =
        |name: &str| lineage(&sight.relation).any(|(_, table)| is_secret_column(table, name));
    // A reference to a credential is a copy of it.
    let refers_to_one = sight.shape.foreign_keys.iter().any(|key| {
        let table = key.table.rsplit('.').next().unwrap_or_default();
        let mut pairs = key.columns.iter().zip(&key.references);
        pairs.any(|(own, target)| *own == column.name && is_secret_column(table, target))
    });
    // A flag or a time is a fact about a credential, whatever it is called.
    let kind = column.base_type.to_ascii_lowercase();
    let is_fact = ["bool", "date", "time"]
        .iter()
        .any(|fact| kind.starts_with(fact));
    // A session's id unlocks nothing when it is only a row's number.
    let name = column.name.to_ascii_lowercase();
    let is_session_number = kind.contains("int") && name.contains("sess") && name.ends_with("id");
    !is_fact
        && !is_session_number
        && (is_secret(&column.name) || column.members.iter().any(|m| is_secret(m)) || refers_to_one)
}

/// The names in the expression that fills a column.
fn inputs(sight: &Sight, column: &TableColumn, dialect: &'static Dialect) -> HashSet<String> {
    let text = match column.is_generated {
        true => &sight.relation.definition,
        false => &column.default,
    };
    let tokens = Tokens::new(text.as_deref().unwrap_or_default(), dialect);
    let mut expression = 0..tokens.len();
    if column.is_generated
        && let Some(list) = (0..tokens.len()).find(|&at| tokens.is(at, "("))
    {
        let defines = |name: String| dialect.same(&name, &column.name);
        let mut members = tokens.split(tokens.inside(list)).into_iter();
        let own = members.find(|member| tokens.name(member.start).is_some_and(defines));
        expression = own.unwrap_or(expression);
    }
    let names = expression.filter(|&at| tokens.is_name(at) && !tokens.is(at + 1, "("));
    names.filter_map(|at| tokens.name(at)).collect()
}
