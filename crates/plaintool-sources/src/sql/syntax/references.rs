//! What the expressions of a query refer to: columns, whole rows and functions.

use std::ops::Range;

use super::{Clause, Kind, Outline, Select};
use crate::sql::Grammar;

/// A column as a query names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::sql) struct ColumnName {
    pub table: Option<String>,
    pub column: String,
}

/// What one token of an expression stands for.
#[derive(PartialEq, Eq, Hash)]
pub(in crate::sql) enum Use {
    /// A column. In PostgreSQL it may also be a whole row, and `t.f` may be the call `f(t)`.
    Column(ColumnName),
    /// `*`, or `table.*`.
    Star(Option<String>),
    Call {
        schema: Option<String>,
        name: String,
    },
    Operator(String),
}

impl Outline<'_> {
    /// Each use, with its place. Keywords pass for columns or calls, so it errs only by giving more.
    pub fn uses(&self) -> impl Iterator<Item = (usize, Use)> {
        let tokens = &self.tokens;
        let mut joined_on = 0..0;
        (0..tokens.len()).filter_map(move |at| {
            if tokens.is(at, "using") && tokens.is(at + 1, "(") {
                joined_on = tokens.inside(at + 1);
            }
            let is_qualified = tokens.follows(at, ".");
            // After `(value).`, it is empty.
            let qualifier =
                || is_qualified.then(|| tokens.name(at.wrapping_sub(2)).unwrap_or_default());
            let is_name = tokens.is_name(at)
                || (tokens.kind(at) == Kind::Text && (is_qualified || joined_on.contains(&at)));
            let used = if self.is_star(at) {
                Use::Star(qualifier())
            } else if self.is_operator(at) {
                Use::Operator(tokens.text(at).into())
            } else if !is_name
                || self.structural[at]
                || tokens.is(at + 1, ".") && !self.is_field(at)
            {
                return None;
            } else if tokens.is(at + 1, "(") {
                Use::Call {
                    schema: qualifier(),
                    name: tokens.name(at)?,
                }
            } else if tokens.follows(at, "as") {
                return None;
            } else {
                Use::Column(ColumnName {
                    table: qualifier(),
                    column: tokens.name(at)?,
                })
            };
            Some((at, used))
        })
    }

    /// Whether the name is one of the chain in `(value).a.b`, each of which may be a call.
    pub fn is_field(&self, at: usize) -> bool {
        self.fields[at]
    }

    fn is_star(&self, at: usize) -> bool {
        let tokens = &self.tokens;
        tokens.is(at, "*")
            && (tokens.follows(at, ".") || tokens.is_any(at + 1, &[",", "from", "into"]))
    }

    /// Only PostgreSQL lets a database define operators.
    fn is_operator(&self, at: usize) -> bool {
        self.tokens.dialect.grammar == Grammar::Postgres
            && self.tokens.kind(at) == Kind::Symbol
            && !self
                .tokens
                .is_any(at, &["(", ")", "[", "]", ",", ".", ":", ";"])
    }

    /// The SELECTs around a token, from the inside out.
    pub fn scopes_of(&self, at: usize) -> impl Iterator<Item = &Select> {
        std::iter::successors(self.scopes[at], |&scope| self.selects[scope].parent)
            .map(|scope| &self.selects[scope])
    }

    /// The column that these tokens name, if they are nothing more.
    pub fn plain_column(&self, range: Range<usize>) -> Option<ColumnName> {
        let tokens = &self.tokens;
        let last = range.end.checked_sub(1)?;
        let alternates = range
            .clone()
            .enumerate()
            .all(|(index, at)| match index % 2 {
                0 => tokens.is_name(at),
                _ => tokens.is(at, "."),
            });
        if !alternates || range.len().is_multiple_of(2) {
            return None;
        }
        Some(ColumnName {
            table: (range.len() > 1).then(|| tokens.name(last - 2)).flatten(),
            column: tokens.name(last)?,
        })
    }

    /// The members of a SELECT's list.
    pub fn outputs(&self, select: &Select) -> Vec<Range<usize>> {
        let tokens = &self.tokens;
        let mut list = select.clause(Clause::List).unwrap_or_default();
        if tokens.is_any(list.start, &["all", "distinct"]) {
            list.start += 1;
            if tokens.is(list.start, "on") {
                list.start = tokens.after(list.start + 1);
            }
        }
        tokens.split(list)
    }

    /// The expression of a member of a SELECT's list, and the alias that it has after AS or after
    /// a plain column.
    pub fn output(&self, member: Range<usize>) -> (Range<usize>, Option<String>) {
        let last = member.end.wrapping_sub(1);
        let may_be_alias =
            self.tokens.name(last).is_some() && !self.tokens.is_any(last, &["isnull", "notnull"]);
        match member.len() {
            3.. if self.tokens.follows(last, "as") => {
                (member.start..last - 1, self.tokens.name(last))
            }
            2.. if self.plain_column(member.start..last).is_some() && may_be_alias => {
                (member.start..last, self.tokens.name(last))
            }
            _ => (member, None),
        }
    }

    /// The column that a term of ORDER BY or GROUP BY means: by its name, its alias or its number.
    pub fn term_column(&self, select: &Select, term: Range<usize>) -> Option<ColumnName> {
        let tokens = &self.tokens;
        let outputs = self.outputs(select);
        if term.len() == 1 && tokens.kind(term.start) == Kind::Number {
            let number: usize = tokens.text(term.start).parse().ok()?;
            let through = outputs.get(..number)?;
            if through.iter().any(|member| tokens.follows(member.end, "*")) {
                return None;
            }
            return self.plain_column(self.output(through.last()?.clone()).0);
        }
        let named = self.plain_column(term)?;
        if named.table.is_some() {
            return Some(named);
        }
        for member in outputs {
            let (expression, alias) = self.output(member);
            let column = self.plain_column(expression.clone());
            let mentions = |at| tokens.name(at).as_ref() == Some(&named.column);
            // An expression without an alias may lend its output the name of anything in it.
            match alias {
                Some(alias) if alias == named.column => return column,
                None if expression.clone().any(mentions) => return column,
                _ => {}
            }
        }
        Some(named)
    }
}
