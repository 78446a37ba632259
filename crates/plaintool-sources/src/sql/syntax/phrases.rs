//! Recognises the few phrases that give a query its outline.

use std::ops::Range;

use plaintool::Result;

use super::{Clause, Item, Kind, Origin, Tokens};
use crate::sql::{Grammar, rejected};

/// Keywords that may follow a table, and so are no alias of it.
const AFTER_TABLE: &[&str] = &[
    "cross", "full", "indexed", "inner", "into", "join", "left", "natural", "not", "on", "outer",
    "right", "using",
];

impl Tokens<'_> {
    pub fn is_postgres(&self) -> bool {
        self.dialect.grammar == Grammar::Postgres
    }

    /// Whether a query that only reads starts here.
    pub fn starts_query(&self, mut at: usize) -> bool {
        while self.is(at, "(") {
            at += 1;
        }
        self.is_any(at, &["select", "table"])
            || (self.is(at, "values") && self.is(at + 1, "("))
            || self.first_named_query(at).is_some()
    }

    /// If a WITH clause starts here, the place of its first name.
    pub(super) fn first_named_query(&self, at: usize) -> Option<usize> {
        if !self.is(at, "with") {
            return None;
        }
        let skipped = self.is(at + 1, "recursive").then_some(at + 2);
        let mut places = skipped.into_iter().chain([at + 1]);
        places.find(|&name| self.named_query_body(name).is_some())
    }

    /// For `name (columns) AS NOT MATERIALIZED (`, the place of the last bracket.
    pub(super) fn named_query_body(&self, name: usize) -> Option<usize> {
        self.name(name)?;
        let keyword = match self.is(name + 1, "(") {
            true => self.after(name + 1),
            false => name + 1,
        };
        let is_hint =
            |at: &usize| matches!(self.name(*at).as_deref(), Some("not" | "materialized"));
        let body = (keyword + 1..).find(|at| !is_hint(at))?;
        (self.is(keyword, "as") && self.is(body, "(")).then_some(body)
    }

    /// Passes over `SEARCH … SET name` and `CYCLE … USING name`, which hold no query.
    pub(super) fn after_search_and_cycle(&self, mut at: usize) -> Result<usize> {
        for (first, last) in [("search", "set"), ("cycle", "using")] {
            if self.is(at, first) {
                let end = (at..self.len()).find(|&at| self.is_any(at, &[last, "(", ")"]));
                let end = end.filter(|&end| self.is(end, last));
                at = end.ok_or_else(|| self.unexpected(at))? + 2;
            }
        }
        Ok(at)
    }

    pub(super) fn ends_select(&self, at: usize) -> bool {
        self.is_any(at, &["union", "intersect", "except", ";"])
    }

    pub(super) fn clause_at(&self, at: usize) -> Option<Clause> {
        if self.kind(at) != Kind::Word {
            return None;
        }
        let compares = self.follows(at, "distinct")
            && (self.follows(at - 1, "is")
                || (self.follows(at - 1, "not") && self.follows(at - 2, "is")));
        Some(match () {
            () if self.is(at, "from") && !compares => Clause::From,
            () if self.is(at, "where") => Clause::Where,
            () if self.is(at, "group") && self.is(at + 1, "by") => Clause::GroupBy,
            () if self.is(at, "order") && self.is(at + 1, "by") => Clause::OrderBy,
            () if self.is_any(at, &["having", "limit"]) => Clause::Other,
            // SQLite lets a table or a column have each of these names.
            () if self.is(at, "window") && self.is(at + 2, "as") => Clause::Other,
            () if self.is_any(at, &["offset", "fetch"]) && self.is_postgres() => Clause::Other,
            () => return None,
        })
    }

    /// Reads an item up to its brackets, if it has any.
    pub(super) fn item_name(&self, start: usize) -> Result<Item> {
        let mut item = Item {
            origin: Origin::Bracketed,
            span: start..start,
            schema: None,
            name: String::new(),
            alias: None,
            manner: start..start,
            only: self.is_postgres() && self.is(start, "only"),
        };
        if self.is(start, "(") {
            return Ok(item);
        }
        if self.is_postgres() && self.is(start, "rows") && self.is(start + 1, "from") {
            item.origin = Origin::Call;
            item.span.end = start + 2;
            return match self.is(item.span.end, "(") {
                true => Ok(item),
                false => Err(self.unexpected(start)),
            };
        }
        let in_brackets = item.only && self.is(start + 1, "(");
        let mut at = start + usize::from(item.only) + usize::from(in_brackets);
        let name = |at| self.name(at).ok_or_else(|| self.unexpected(at));
        item.name = name(at)?;
        while self.is(at + 1, ".") {
            at += 2;
            item.schema = Some(std::mem::replace(&mut item.name, name(at)?));
        }
        if in_brackets != (item.only && self.is(at + 1, ")") && self.after(start + 1) == at + 2) {
            return Err(self.unexpected(at + 1));
        }
        item.span.end = at + 1 + usize::from(in_brackets);
        item.origin = match self.is(item.span.end, "(") && !item.only {
            true => Origin::Call,
            false => Origin::Table,
        };
        Ok(item)
    }

    pub(super) fn alias_at(&self, mut at: usize) -> Option<usize> {
        if self.is(at, "with") && self.is(at + 1, "ordinality") {
            at += 2;
        }
        let is_keyword = self.is_any(at, AFTER_TABLE)
            || self.ends_select(at)
            || self.clause_at(at).is_some()
            || (self.is_postgres() && self.is_any(at, &["for", "tablesample"]));
        at += usize::from(self.is(at, "as"));
        (!is_keyword && self.name(at).is_some()).then_some(at)
    }

    /// An index hint that starts here, or a TABLESAMPLE whose arguments are numbers.
    pub(super) fn manner_at(&self, at: usize) -> Range<usize> {
        let has_number = |name: usize| {
            self.is(name + 1, "(") && self.kind(name + 2) == Kind::Number && self.is(name + 3, ")")
        };
        let length = match self.dialect.grammar {
            Grammar::Sqlite if self.is(at, "not") && self.is(at + 1, "indexed") => 2,
            Grammar::Sqlite
                if self.is(at, "indexed") && self.is(at + 1, "by") && self.is_name(at + 2) =>
            {
                3
            }
            Grammar::Postgres if self.is(at, "tablesample") && has_number(at + 1) => {
                match self.is(at + 5, "repeatable") && has_number(at + 5) {
                    true => 9,
                    false => 5,
                }
            }
            _ => 0,
        };
        at..at + length
    }

    pub(super) fn unexpected(&self, at: usize) -> plaintool::Error {
        let text: String = self.text(at).chars().take(40).collect();
        match text.as_str() {
            "" => rejected("it ends too soon"),
            text => rejected(&format!("syntax error at or near \"{text}\"")),
        }
    }
}
