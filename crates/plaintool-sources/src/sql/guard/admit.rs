//! Admits an agent's query, or says why not.

use std::collections::BTreeSet;
use std::ops::Range;

use plaintool::standard::nearest;
use plaintool::{Error, Result};

use super::derived::reads_by_in;
use super::functions::{Author, OPEN_SETTINGS};
use super::rewrite::edits;
use super::{Bound, Look, Sight};
use crate::sql::dialect::lists;
use crate::sql::syntax::{Edits, Item, Kind, Origin, Outline, Tokens};
use crate::sql::{Grammar, has_placeholder, not_a_query, quote_identifier, rejected};

/// How many tables one query may name. SQLite joins at most 64.
const MAX_ITEMS: usize = 2000;

/// A query that is safe to run, once it is written with its edits.
pub(in crate::sql) struct Guarded<'a> {
    pub bound: Bound<'a>,
    pub edits: Edits,
    /// Its tokens, without the semicolons that end it.
    pub span: Range<usize>,
    /// The hidden columns that `*` or a whole row would have brought in, as `table.column`.
    pub withheld: Vec<String>,
}

impl Look<'_> {
    pub(in crate::sql) fn guard<'a>(&self, sql: &'a str) -> Result<Guarded<'a>> {
        let tokens = Tokens::new(sql, self.guard.catalog.dialect());
        let (span, start) = self.admit(&tokens)?;
        let outline = Outline::new(tokens)?;
        if outline.items.len() > MAX_ITEMS {
            return Err(rejected(&format!(
                "it reads from more than {MAX_ITEMS} tables"
            )));
        }
        let bound = self.bind(outline, 0)?;
        for (item, sight) in bound.items() {
            self.admit_item(item, sight)?;
        }
        if let Some((sight, place)) = bound.first_named() {
            return Err(hidden_column(sight, place));
        }
        if let Some(sight) = bound.searched().next() {
            let message = format!(
                "A full-text search of \"{}\" could look in its withheld columns. Use LIKE instead.",
                sight.relation.name
            );
            return Err(Error::forbidden(message).code("WITHHELD"));
        }
        if let Some(name) = self.refused_call(&bound, Author::Agent, 0)? {
            return Err(refused_function(&name));
        }
        if start > 0
            && bound
                .items()
                .any(|(_, sight)| sight.is_some_and(Sight::has_hidden_behind))
        {
            let message =
                "EXPLAIN would tell of hidden columns of these tables. Run the query itself.";
            return Err(Error::forbidden(message).code("WITHHELD"));
        }
        let whole = bound.taken_whole();
        let taken = bound
            .sights
            .iter()
            .zip(&whole)
            .filter_map(|(sight, whole)| sight.as_ref().filter(|_| *whole));
        let withheld = taken.flat_map(|sight| {
            let columns = sight.withheld();
            columns.map(|(column, _)| format!("{}.{}", sight.relation.name, column.name))
        });
        Ok(Guarded {
            withheld: withheld.collect::<BTreeSet<_>>().into_iter().collect(),
            edits: edits(&bound, &whole),
            bound,
            span,
        })
    }

    /// Refuses all but one query. Gives its tokens, and the place where it starts after any EXPLAIN.
    fn admit(&self, tokens: &Tokens<'_>) -> Result<(Range<usize>, usize)> {
        let end = (0..tokens.len()).rfind(|&at| !tokens.is(at, ";"));
        let span = 0..1 + end.ok_or_else(|| rejected("it is empty"))?;
        for at in span.clone() {
            if tokens.is(at, ";") {
                return Err(rejected("only one can run at a time"));
            } else if tokens.kind(at) == Kind::Placeholder {
                return Err(has_placeholder());
            } else if tokens.is(at, "into") {
                return Err(not_a_query());
            } else if reads_by_in(tokens, at) {
                return Err(rejected("IN takes a list or a query in brackets"));
            }
        }
        let start = after_explain(tokens);
        let is_sqlite = tokens.dialect.grammar == Grammar::Sqlite;
        if tokens.is(0, "pragma") && is_sqlite {
            let name = tokens
                .name(if tokens.is(2, ".") { 3 } else { 1 })
                .unwrap_or_default();
            let name = format!("main.pragma_{name}");
            if !lists(tokens.dialect.schema_tables, &name) {
                return Err(not_a_query());
            }
            if let Some(reason) = self.fault_of_engine_table(&name)? {
                return Err(hidden_table("PRAGMA", &reason));
            }
        } else if tokens.is(0, "show") && !is_sqlite {
            let setting: String = (1..span.end).map(|at| tokens.text(at)).collect();
            let policy = &self.guard.policy;
            if !lists(OPEN_SETTINGS, &setting)
                && !policy.allows_function("pg_catalog", "current_setting")
            {
                return Err(refused_function("current_setting"));
            }
        } else if !tokens.starts_query(start) {
            let typed = tokens.text(start);
            let is_misspelt = nearest(typed, ["select", "with"]).is_some()
                && !tokens.is_any(start, &["delete", "set"]);
            return Err(match is_misspelt {
                true => rejected(&format!("syntax error at or after \"{typed}\"")),
                false => not_a_query(),
            });
        }
        Ok((span, start))
    }

    fn admit_item(&self, item: &Item, sight: Option<&Sight>) -> Result<()> {
        let is_sqlite = self.guard.catalog.dialect().grammar == Grammar::Sqlite;
        let refusal = match sight {
            Some(sight) if item.origin == Origin::Call && sight.hides_some() => sight
                .refusal()
                .or(Some("a search of it would look in its hidden columns too")),
            Some(sight) => sight.refusal(),
            None if item.origin == Origin::Call && !is_sqlite => None,
            None => {
                let Some(reason) = self.fault_of_unlisted(item)? else {
                    return Ok(());
                };
                let is_engines = is_sqlite
                    && ["sqlite_", "pragma_", "dbstat"]
                        .iter()
                        .any(|p| item.name.starts_with(p));
                return Err(match is_engines {
                    true => hidden_table(&item.name, &reason),
                    false => self.no_such_table(item)?,
                });
            }
        };
        refusal.map_or(Ok(()), |reason| Err(hidden_table(&item.name, reason)))
    }

    fn no_such_table(&self, item: &Item) -> Result<Error> {
        let tables = self.tables()?;
        let near = nearest(&item.name, tables.iter().map(|table| &*table.name));
        let near = tables.iter().find(|table| Some(&*table.name) == near);
        let advice = match near {
            Some(table) if self.is_listed(table)? => {
                let schema = table
                    .is_remote
                    .then(|| quote_identifier(&table.schema) + ".");
                let name = quote_identifier(&table.name);
                let quotes = match table.name.contains(char::is_uppercase) {
                    true => ", in double quotes",
                    false => "",
                };
                format!(
                    " Did you mean {}{name}{quotes}?",
                    schema.unwrap_or_default()
                )
            }
            _ => String::new(),
        };
        let schema = item.schema.as_ref().map(|schema| format!("{schema}."));
        Ok(rejected(&format!(
            "there is no table \"{}{}\".{advice}",
            schema.unwrap_or_default(),
            item.name
        )))
    }
}

impl Guarded<'_> {
    /// Words the database's refusal of a column that we took away.
    pub fn explain(&self, error: Error) -> Error {
        let names = |column: &str| {
            let message = error.message().to_lowercase();
            let column = column.to_lowercase();
            [
                format!("column \"{column}\" does not"),
                format!(".{column} does not"),
            ]
            .iter()
            .any(|words| message.contains(words))
                || (message.contains("no such column")
                    && message.split([' ', '.', '"']).any(|word| word == column))
        };
        let mut sights = self
            .bound
            .sights
            .iter()
            .flatten()
            .filter(|_| error.error_code() == "SQL_ERROR");
        let named = sights.find_map(|sight| {
            let is_named = |place: &usize| {
                sight.hidden[*place].is_some() && names(&sight.shape.columns[*place].name)
            };
            Some(hidden_column(
                sight,
                (0..sight.hidden.len()).find(is_named)?,
            ))
        });
        named.unwrap_or(error)
    }
}

/// Passes over `EXPLAIN` and its options.
fn after_explain(tokens: &Tokens<'_>) -> usize {
    if !tokens.is(0, "explain") {
        return 0;
    }
    let is_option =
        |at: &usize| tokens.is_any(*at, &["analyze", "analyse", "verbose", "query", "plan"]);
    match tokens.is(1, "(") && !tokens.starts_query(1) {
        true => tokens.after(1),
        false => 1 + (1..).take_while(is_option).count(),
    }
}

fn hidden_column(sight: &Sight, place: usize) -> Error {
    let (table, column) = (&sight.relation.name, &sight.shape.columns[place].name);
    let reason = sight.hidden[place].map_or("", super::Hidden::reason);
    let message = format!(
        "The column \"{column}\" of \"{table}\" is withheld: {reason}. Write the query without it."
    );
    Error::forbidden(message).code("WITHHELD")
}

pub(in crate::sql) fn hidden_table(name: &str, reason: &str) -> Error {
    Error::forbidden(format!("\"{name}\" is withheld: {reason}.")).code("WITHHELD")
}

fn refused_function(name: &str) -> Error {
    Error::forbidden(format!(
        "This tool only reads, and {name}() is not known to be harmless. Write the query without it, \
         or ask the user to add it to the source's `functions`."
    ))
    .code("FUNCTION_NOT_ALLOWED")
}
