//! Keeps the order of rows from telling of a hidden column.
//!
//! An engine may read a table through an index on such a column, or by its partitions. The rows
//! would then come in that column's order, and so show who earns the most.

use super::Sight;
use crate::sql::{Grammar, TableColumn, quote_identifier};

/// What to end a query of the table's visible columns with. It is empty if nothing can tell.
pub(super) fn own_order(sight: &Sight, grammar: Grammar) -> String {
    let shape = &sight.shape;
    if !sight.hides_some() || sight.visible().next().is_none() {
        return String::new();
    }
    let is_visible = |name: &String| sight.visible().any(|column| column.name == *name);
    let indexes = shape
        .indexes
        .iter()
        .map(|index| [&*index.columns, &*index.carried].concat());
    let telling: Vec<_> = indexes
        .chain([shape.primary_key.clone()])
        .filter(|columns| !columns.iter().all(is_visible))
        .collect();
    match grammar {
        Grammar::Sqlite if telling.is_empty() => String::new(),
        Grammar::Postgres
            if !sight.is_divided_by_hidden()
                && !telling.iter().any(|index| is_mixed(sight, index)) =>
        {
            String::new()
        }
        Grammar::Postgres if sight.shows_key() && !shape.primary_key.is_empty() => {
            format!(" ORDER BY {}", list(&shape.primary_key))
        }
        Grammar::Postgres => by_text(sight.visible()),
        Grammar::Sqlite => {
            // It reads an index that it cannot search only if that holds every column that is used.
            let is_outside = |column: &&TableColumn| {
                let is_rowid = column.key_position > 0 && !column.nullable;
                !is_rowid
                    && !column.is_generated
                    && !telling.iter().flatten().any(|name| *name == column.name)
            };
            let is_unsearchable = |columns: &Vec<String>| sight.hides(&columns[0]).is_some();
            match shape.columns.iter().find(is_outside) {
                Some(outside)
                    if sight.relation.has_rowid && telling.iter().all(is_unsearchable) =>
                {
                    format!(" WHERE coalesce(1, {})", quote_identifier(&outside.name))
                }
                // Without a LIMIT, it may drop the order of a subquery.
                _ => format!(
                    " ORDER BY {} LIMIT -1",
                    list(sight.visible().map(|column| &column.name))
                ),
            }
        }
    }
}

/// Whether an index has both a hidden column and something that a query can search it by, alone or
/// in expressions. PostgreSQL reads any other only for the columns that it holds.
fn is_mixed(sight: &Sight, index: &[String]) -> bool {
    let is_hidden = |member: &String| match sight.place(member) {
        Some(place) => sight.hidden[place].is_some(),
        None => sight
            .withheld()
            .any(|(column, _)| member.contains(&column.name.replace('"', "\"\""))),
    };
    let may_be_searched = |member: &String| sight.hides(member).is_none();
    index.iter().any(is_hidden) && index.iter().any(may_be_searched)
}

/// PostgreSQL cannot sort by every type, but it can by any row's text.
pub(super) fn by_text<'a>(columns: impl Iterator<Item = &'a TableColumn>) -> String {
    format!(
        " ORDER BY CAST(ROW({}) AS text)",
        list(columns.map(|column| &column.name))
    )
}

/// Quoted names, with commas between them.
pub(super) fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let quoted: Vec<_> = names
        .into_iter()
        .map(|name| quote_identifier(name))
        .collect();
    quoted.join(", ")
}
