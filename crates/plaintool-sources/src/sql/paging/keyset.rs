//! Writes a query so that it can go on after any of its rows, by that row's key.

use std::ops::Range;

use serde_json::Value;

use super::terms::Term;
use crate::sql::guard::Bound;
use crate::sql::syntax::{Clause, Edits, Select};
use crate::sql::{Dialect, Grammar};

/// A query in pieces, ordered by columns whose values no two of its rows share.
pub(super) struct Keyset {
    dialect: &'static Dialect,
    /// Through its FROM clause, with the terms' values as further columns.
    head: String,
    filter: Option<String>,
    /// From after its WHERE clause.
    tail: String,
    pub terms: Vec<Term>,
}

impl Keyset {
    pub fn new(
        bound: &Bound<'_>,
        edits: &Edits,
        span: Range<usize>,
        select: &Select,
        terms: Vec<Term>,
    ) -> Option<Self> {
        let tokens = &bound.outline.tokens;
        let write = |range| edits.write(tokens, range);
        let list = select.clause(Clause::List)?;
        let from = select.clause(Clause::From)?;
        let filter = select.clause(Clause::Where);
        let rest = filter.as_ref().unwrap_or(&from).end;
        let end = select
            .clause(Clause::OrderBy)
            .map_or(span.end, |terms| terms.start - 2);

        let grammar = tokens.dialect.grammar;
        let value = |(number, term): (usize, &Term)| {
            format!(", {} AS \"key {number}\"", tagged(term, grammar))
        };
        let values: String = terms.iter().enumerate().map(value).collect();
        let order: Vec<_> = terms.iter().map(Term::ordering).collect();
        Some(Self {
            dialect: tokens.dialect,
            head: format!(
                "{}{values} FROM {}",
                write(span.start..list.end),
                write(from)
            ),
            filter: filter.map(write),
            tail: format!("{} ORDER BY {}", write(rest..end), order.join(", ")),
            terms,
        })
    }

    /// The query for the rows after this key, or for all rows if it is empty. The values of the
    /// placeholders that it adds are pushed to `values`, and numbered from after `taken`.
    pub fn sql(&self, key: &[Value], taken: usize, values: &mut Vec<Value>) -> String {
        let mut bind = |(term, value): (&Term, &Value)| {
            let (tag, value) = match value {
                Value::Null => return None,
                Value::String(text) => {
                    let (tag, text) = text.split_at_checked(1).unwrap_or_default();
                    (tag, text.into())
                }
                other => ("", other.clone()),
            };
            values.push(value);
            let placeholder = format!("{}{}", self.dialect.placeholder, taken + values.len());
            Some(match self.dialect.grammar {
                Grammar::Postgres => format!("CAST({placeholder} AS {})", term.sql_type),
                Grammar::Sqlite if tag == "x" => format!("unhex({placeholder})"),
                Grammar::Sqlite => placeholder,
            })
        };
        let bound: Vec<_> = self.terms.iter().zip(key).map(&mut bind).collect();
        let mut conditions: Vec<_> = self
            .filter
            .iter()
            .map(|filter| format!("({filter})"))
            .collect();
        if let Some(first) = bound.first() {
            // This one alone is what an index can be searched by.
            conditions.extend(first.as_deref().and_then(|value| self.terms[0].from(value)));
            let pairs = self.terms.iter().zip(&bound).rev();
            let after = pairs.fold(None, |later, (term, value)| {
                let value = value.as_deref();
                let tie = later.map(|later| format!("{} AND {later}", term.at(value)));
                let ways: Vec<_> = term.after(value).into_iter().chain(tie).collect();
                (!ways.is_empty()).then(|| format!("({})", ways.join(" OR ")))
            });
            conditions.push(after.unwrap_or_else(|| "1 = 0".into()));
        }
        match conditions.is_empty() {
            true => format!("{} {}", self.head, self.tail),
            false => format!(
                "{} WHERE {} {}",
                self.head,
                conditions.join(" AND "),
                self.tail
            ),
        }
    }
}

/// A column's value in a form that loses nothing: a number, or a letter and then text (`t`) or
/// bytes in hexadecimal (`x`).
fn tagged(term: &Term, grammar: Grammar) -> String {
    let column = &term.column;
    match grammar {
        Grammar::Sqlite if term.is_rowid => column.clone(),
        Grammar::Postgres => format!("'t' || CAST({column} AS text)"),
        Grammar::Sqlite => format!(
            "CASE typeof({column}) WHEN 'text' THEN 't' || {column} WHEN 'blob' THEN 'x' || hex({column}) ELSE {column} END"
        ),
    }
}
