//! The parts of a query's outline.

use std::ops::Range;

pub(in crate::sql) struct Select {
    pub parent: Option<usize>,
    /// From its SELECT through its last clause.
    pub span: Range<usize>,
    /// Each with the place of its first keyword.
    pub(super) clauses: Vec<(Clause, usize)>,
    /// Its places in [`super::Outline::items`].
    pub items: Vec<usize>,
    /// Whether it uses its tables' columns without their own names, as NATURAL JOIN does.
    pub renames: bool,
    pub has_outer_join: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sql) enum Clause {
    List,
    From,
    Where,
    GroupBy,
    OrderBy,
    /// HAVING, WINDOW, LIMIT and their like.
    Other,
}

/// One thing that a FROM clause reads.
pub(in crate::sql) struct Item {
    pub origin: Origin,
    /// Its name, with any ONLY or TABLE before it.
    pub span: Range<usize>,
    pub schema: Option<String>,
    pub name: String,
    pub alias: Option<String>,
    /// What follows its alias and says how to read it: a plain TABLESAMPLE, or an index to use.
    pub manner: Range<usize>,
    /// Whether ONLY leaves out the tables that inherit from it.
    pub only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sql) enum Origin {
    Table,
    /// A query of a WITH clause, by its place in [`super::Outline::named_queries`].
    Named(usize),
    /// A name with arguments: a function, or in SQLite a virtual table.
    Call,
    /// A query or a join, in brackets.
    Bracketed,
}

impl Item {
    /// The name that the rest of the query knows it by.
    pub fn known_as(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.name)
    }
}

impl Select {
    /// The tokens of a clause, without its keywords.
    pub fn clause(&self, wanted: Clause) -> Option<Range<usize>> {
        let index = self.clauses.iter().position(|(c, _)| *c == wanted)?;
        let keywords = 1 + usize::from(matches!(wanted, Clause::GroupBy | Clause::OrderBy));
        let end = self.clauses.get(index + 1).map_or(self.span.end, |c| c.1);
        Some(self.clauses[index].1 + keywords..end)
    }
}
