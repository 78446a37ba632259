//! Decides which columns of a relation are hidden.

use std::collections::HashSet;

use plaintool::Result;
use plaintool_secrets::is_secret_column;

use super::policy::family;
use super::{Hidden, Look, Policy, Sight};
use crate::sql::syntax::Tokens;
use crate::sql::{Dialect, RelationKind, TableColumn};

/// Columns of the engines' own tables that hold values of other tables, or a view's text, in which
/// a link to another server has its password.
const COPIES: &[&str] = &["attmissingval", "definition", "view_definition"];

impl Look<'_> {
    pub(super) fn judge_columns(&self, sight: &mut Sight) -> Result<()> {
        let policy = &self.guard.policy;
        let shape = std::sync::Arc::clone(&sight.shape);
        for (place, column) in shape.columns.iter().enumerate() {
            let relation = &sight.relation;
            if policy.excludes(relation, Some(&column.name))
                || copies_excluded(policy, sight, column)
            {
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
        |name: &str| family(&sight.relation).any(|(_, table)| is_secret_column(table, name));
    // A reference to a credential is a copy of it.
    let refers_to_one =
        targets(sight, column).any(|(_, table, name)| is_secret_column(table, name));
    // A flag or a time is a fact about a credential, whatever it is called.
    let kind = column.base_type.to_ascii_lowercase();
    let is_fact = ["bool", "date", "time"]
        .iter()
        .any(|fact| kind.starts_with(fact));
    // A session's id unlocks nothing when it is only a row's number.
    let name = column.name.to_ascii_lowercase();
    let is_session_number = kind.contains("int") && name.contains("sess") && name.ends_with("id");
    let mut held = column.holds.iter();
    let holds_one = held.any(|(_, table, name)| is_secret(name) || is_secret_column(table, name));
    !is_fact && !is_session_number && (is_secret(&column.name) || holds_one || refers_to_one)
}

/// Whether it holds the values of an excluded column. A key to a table that is excluded as a whole
/// is still this table's own data.
fn copies_excluded(policy: &Policy, sight: &Sight, column: &TableColumn) -> bool {
    let mut held = column.holds.iter();
    held.any(|(schema, table, name)| policy.exclude.has(schema, table, Some(name)))
        || targets(sight, column).any(|(schema, table, name)| {
            policy.exclude.has(schema, table, Some(name)) && !policy.excludes_table(schema, table)
        })
}

/// The schema, table and name of each column that it refers to by a foreign key.
fn targets<'a>(
    sight: &'a Sight,
    column: &'a TableColumn,
) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    sight.shape.foreign_keys.iter().flat_map(move |key| {
        let (schema, table) = key
            .table
            .rsplit_once('.')
            .unwrap_or((&sight.relation.schema, &key.table));
        let pairs = key.columns.iter().zip(&key.references);
        pairs
            .filter(|(own, _)| **own == column.name)
            .map(move |(_, target)| (schema, table, &**target))
    })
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
