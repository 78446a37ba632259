//! Finds each SELECT of a query, and everything that it reads from.
//!
//! A query reaches a table only through FROM or TABLE. A FROM clause is taken to go on until a
//! keyword that can be nothing else, and whatever stands where a table could must be understood,
//! or the query is refused. So a doubt ends in a refusal, never in a table that goes unseen.

use std::ops::Range;

use plaintool::Result;

use super::{Clause, Item, Kind, Origin, Select, Tokens};
use crate::sql::{not_a_query, rejected};

/// How deep brackets may nest.
const MAX_DEPTH: usize = 200;

/// Functions whose arguments FROM may separate.
const WITH_FROM: &[&str] = &["extract", "overlay", "substring", "trim"];

pub(in crate::sql) struct Outline<'a> {
    pub tokens: Tokens<'a>,
    pub selects: Vec<Select>,
    pub items: Vec<Item>,
    /// The place of the name of each query of a WITH clause.
    pub named_queries: Vec<usize>,
    /// For each token, the innermost SELECT that holds it.
    pub scopes: Vec<Option<usize>>,
    /// For each token, whether it names a table or gives something a name.
    pub structural: Vec<bool>,
    /// For each token, whether dots and names join it to a value that is not a name.
    pub(super) fields: Vec<bool>,
    /// The queries of WITH clauses that can be named at this point of the walk.
    in_reach: Vec<(String, usize)>,
}

/// Where the walk stands inside one pair of brackets.
struct Level {
    /// The SELECT around the brackets.
    outer: Option<usize>,
    /// The SELECT that began inside them, until it ends.
    own: Option<usize>,
    /// Whether they hold the arguments of a function that has a FROM of its own, as EXTRACT does.
    are_arguments: bool,
    in_from: bool,
    wants_item: bool,
    wants_query: bool,
}

impl<'a> Outline<'a> {
    /// Reads a query, or a function's body of several statements.
    pub fn new(tokens: Tokens<'a>) -> Result<Self> {
        if let Some(at) = (0..tokens.len()).find(|&at| tokens.kind(at) == Kind::Broken) {
            return Err(tokens.unexpected(at));
        }
        match tokens.depth {
            None => return Err(rejected("its brackets do not pair up")),
            Some(depth) if depth > MAX_DEPTH => {
                return Err(rejected(&format!(
                    "its brackets nest over {MAX_DEPTH} deep"
                )));
            }
            Some(_) => {}
        }
        let mut fields = vec![false; tokens.len()];
        for at in (0..tokens.len()).filter(|&at| tokens.follows(at, ".")) {
            fields[at] = !tokens.is_name(at.wrapping_sub(2)) || fields[at - 2];
        }
        let mut outline = Self {
            fields,
            selects: Vec::new(),
            items: Vec::new(),
            named_queries: Vec::new(),
            scopes: vec![None; tokens.len()],
            structural: vec![false; tokens.len()],
            in_reach: Vec::new(),
            tokens,
        };
        outline.walk(0..outline.tokens.len(), None, false)?;
        Ok(outline)
    }

    /// `is_join` says that the range is a part of a FROM clause, in brackets.
    fn walk(&mut self, range: Range<usize>, outer: Option<usize>, is_join: bool) -> Result<()> {
        let reach = self.in_reach.len();
        let mut level = Level {
            outer,
            own: None,
            are_arguments: self.tokens.is_any(range.start.wrapping_sub(2), WITH_FROM),
            in_from: is_join,
            wants_item: is_join,
            wants_query: true,
        };
        let mut at = range.start;
        while at < range.end {
            if self.tokens.is(at, ";") {
                self.in_reach.truncate(reach);
            }
            at = self.step(at, &mut level)?;
            if let Some(own) = level.own {
                self.selects[own].span.end = at;
            }
        }
        self.in_reach.truncate(reach);
        Ok(())
    }

    /// Takes in the token at this place, and gives the place to go on from.
    fn step(&mut self, at: usize, level: &mut Level) -> Result<usize> {
        let scope = level.own.or(level.outer);
        let wants_query = std::mem::take(&mut level.wants_query);
        if std::mem::take(&mut level.wants_item) {
            return self.item(at, scope);
        }
        self.scopes[at] = scope;
        let tokens = &self.tokens;
        if tokens.is_any(at, &["(", "["]) {
            self.walk(tokens.inside(at), scope, false)?;
            return Ok(self.tokens.after(at));
        }
        if let Some(first) = self.tokens.first_named_query(at).filter(|_| !level.in_from) {
            level.wants_query = true;
            return self.with_clause(at, first, scope);
        }
        if tokens.is(at, "table") {
            if !wants_query {
                return Err(tokens.unexpected(at));
            }
            self.begin_select(at, level);
            let end = self.item(at + 1, level.own)?;
            self.items.last_mut().expect("it was just read").span.start = at;
            return Ok(end);
        }
        // PERFORM is PL/pgSQL's SELECT.
        if tokens.is(at, "select") || (tokens.is(at, "perform") && scope.is_none()) {
            self.begin_select(at, level);
        } else if self.tokens.ends_select(at) {
            level.own = None;
            level.in_from = false;
            level.wants_query = true;
        } else if let Some(clause) = self.tokens.clause_at(at) {
            if clause == Clause::From
                && level.own.is_none()
                && (level.in_from || !level.are_arguments)
            {
                return Err(tokens.unexpected(at));
            }
            level.in_from = clause == Clause::From && level.own.is_some();
            level.wants_item = level.in_from;
            if let Some(own) = level.own {
                self.selects[own].clauses.push((clause, at));
            }
        } else if level.in_from {
            level.wants_item = tokens.is_any(at, &[",", "join"]);
            if let Some(select) = scope.map(|scope| &mut self.selects[scope]) {
                select.renames |= tokens.is(at, "natural");
                select.has_outer_join |= tokens.is_any(at, &["left", "right", "full"]);
            }
        } else if tokens.is(at, "join") {
            return Err(tokens.unexpected(at));
        } else {
            level.wants_query = wants_query && tokens.is_any(at, &["all", "distinct"]);
        }
        Ok(at + 1)
    }

    fn begin_select(&mut self, at: usize, level: &mut Level) {
        level.own = Some(self.selects.len());
        level.in_from = false;
        self.scopes[at] = level.own;
        self.selects.push(Select {
            parent: level.outer,
            span: at..at + 1,
            clauses: vec![(Clause::List, at)],
            items: Vec::new(),
            renames: false,
            has_outer_join: false,
        });
    }

    fn with_clause(&mut self, with: usize, first: usize, scope: Option<usize>) -> Result<usize> {
        let mut queries = Vec::new();
        let mut at = first;
        loop {
            let body = self.tokens.named_query_body(at);
            let body = body.ok_or_else(|| self.tokens.unexpected(at))?;
            self.structural[at..body].fill(true);
            let name = self.tokens.name(at).expect("it has a body");
            queries.push(((name, self.named_queries.len()), body));
            self.named_queries.push(at);
            at = self
                .tokens
                .after_search_and_cycle(self.tokens.after(body))?;
            if !self.tokens.is(at, ",") {
                break;
            }
            at += 1;
        }
        if !self.tokens.starts_query(at)
            || !queries
                .iter()
                .all(|(_, body)| self.tokens.starts_query(*body))
        {
            return Err(not_a_query());
        }
        // In SQLite every query can name every other, with or without RECURSIVE.
        let all_at_once = first > with + 1 || !self.tokens.is_postgres();
        if all_at_once {
            let names = queries.iter().map(|(name, _)| name.clone());
            self.in_reach.extend(names);
        }
        for (name, body) in queries {
            self.walk(self.tokens.inside(body), scope, false)?;
            if !all_at_once {
                self.in_reach.push(name);
            }
        }
        Ok(at)
    }

    /// Reads what stands where a table could, and gives the place after it. Its alias is only
    /// looked at, so that a wrong guess about that hides nothing.
    fn item(&mut self, mut at: usize, scope: Option<usize>) -> Result<usize> {
        at += usize::from(self.tokens.is_postgres() && self.tokens.is(at, "lateral"));
        let mut item = self.tokens.item_name(at)?;
        let mut end = item.span.end;
        if item.origin == Origin::Table {
            let named = self.in_reach.iter().rfind(|(name, _)| *name == item.name);
            if let Some((_, number)) = named.filter(|_| item.schema.is_none()) {
                item.origin = Origin::Named(*number);
            }
            self.structural[item.span.clone()].fill(true);
        } else {
            let is_query = self.tokens.starts_query(end + 1) && !self.tokens.is(end + 1, "(");
            let is_join = item.origin == Origin::Bracketed && !is_query;
            self.walk(self.tokens.inside(end), scope, is_join)?;
            end = self.tokens.after(end);
        }
        let alias = self.tokens.alias_at(end);
        if let Some(alias) = alias {
            item.alias = self.tokens.name(alias);
            self.structural[alias] = true;
        }
        item.manner = self.tokens.manner_at(alias.map_or(end, |alias| alias + 1));
        if let Some(select) = scope.map(|scope| &mut self.selects[scope]) {
            select.renames |= alias.is_some_and(|alias| match item.origin {
                Origin::Table => self.tokens.is(alias + 1, "("),
                // An alias of a join stands for all of the join's columns.
                Origin::Bracketed => select
                    .items
                    .last()
                    .is_some_and(|&last| self.items[last].span.start > at),
                Origin::Named(_) | Origin::Call => false,
            });
            select.items.push(self.items.len());
        }
        self.items.push(item);
        Ok(end)
    }
}
