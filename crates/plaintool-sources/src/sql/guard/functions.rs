//! Lets a query call only functions that are known to be harmless.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use plaintool::Result;

use super::{Bound, Look};
use crate::sql::dialect::lists;
use crate::sql::syntax::{ColumnName, Origin, Use};
use crate::sql::{Grammar, Routine};

/// Harmless where the owner chose the argument, but not where an agent does.
const FOR_OWNERS: &str = "current_setting";

/// Who wrote the SQL.
#[derive(Clone, Copy)]
pub(super) enum Author<'a> {
    Agent,
    /// It is a view, or the body of the function with this name.
    Owner(Option<&'a str>),
}

/// A place where a function may be called.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Site<'a> {
    name: &'a str,
    schema: Option<&'a str>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Call,
    Operator,
    /// PostgreSQL reads `value.f` as `f(value)`.
    FieldOfValue,
    FieldOfRow,
}

impl Look<'_> {
    /// Every function and operator that has one of these names.
    pub(in crate::sql) fn routines(
        &self,
        names: &BTreeSet<&str>,
    ) -> Result<HashMap<String, Arc<[Routine]>>> {
        let is_new = |name: &&str| !self.known.routines.lock().contains_key(*name);
        let new: Vec<_> = names.iter().copied().filter(is_new).collect();
        if !new.is_empty() {
            let mut found: HashMap<_, Vec<_>> = new
                .iter()
                .map(|name| (name.to_string(), Vec::new()))
                .collect();
            for routine in self.guard.catalog.routines(&new, self.watch)? {
                found.entry(routine.name.clone()).or_default().push(routine);
            }
            let found = found.into_iter().map(|(name, all)| (name, all.into()));
            self.known.routines.lock().extend(found);
        }
        let known = self.known.routines.lock();
        Ok(names
            .iter()
            .map(|name| (name.to_string(), Arc::clone(&known[*name])))
            .collect())
    }

    /// The name of a function that the query may call and must not.
    pub(super) fn refused_call(
        &self,
        bound: &Bound<'_>,
        author: Author<'_>,
        depth: usize,
    ) -> Result<Option<String>> {
        let sites: BTreeSet<_> = bound
            .uses
            .iter()
            .filter_map(|(at, used)| site(bound, *at, used))
            .collect();
        let routines = self.routines(&sites.iter().map(|site| site.name).collect())?;
        for site in &sites {
            let all = &routines[site.name];
            // Outside UTF-8, PostgreSQL folds more letters than we do.
            if all.is_empty() && site.form == Form::Call && !site.name.is_ascii() {
                return Ok(Some(site.name.into()));
            }
            if matches!(author, Author::Owner(Some(own)) if own == site.name) {
                continue;
            }
            let extends_engine =
                site.form == Form::Operator || all.iter().any(|routine| routine.is_supplied);
            for routine in all.iter().filter(|routine| site.reaches(routine, author)) {
                if !self.is_harmless(routine, author, extends_engine, depth)? {
                    return Ok(Some(site.name.into()));
                }
            }
        }
        Ok(None)
    }

    /// `extends_engine` says that a query may mean one of the engine's own by this name.
    fn is_harmless(
        &self,
        routine: &Routine,
        author: Author<'_>,
        extends_engine: bool,
        depth: usize,
    ) -> Result<bool> {
        let is_owners = matches!(author, Author::Owner(_));
        if self
            .guard
            .policy
            .allows_function(&routine.schema, &routine.name)
        {
            return Ok(true);
        }
        if routine.is_supplied {
            return Ok(routine.is_pure
                || lists(
                    self.guard.catalog.dialect().harmless_functions,
                    &routine.name,
                )
                || (is_owners && lists(FOR_OWNERS, &routine.name)));
        }
        match &routine.body {
            Some(body) if is_owners || extends_engine => Ok(self
                .judge_body(body, Some(&routine.name), depth + 1)?
                .is_ok()),
            _ => Ok(false),
        }
    }
}

impl Site<'_> {
    fn reaches(&self, routine: &Routine, author: Author<'_>) -> bool {
        let is_found = match self.schema {
            Some(schema) => schema == routine.schema,
            // A function may have a search path of its own, and OPERATOR() may name a schema.
            None => {
                routine.is_on_path
                    || self.form == Form::Operator
                    || matches!(author, Author::Owner(Some(_)))
            }
        };
        is_found
            && match self.form {
                Form::Call | Form::Operator => true,
                Form::FieldOfValue => routine.takes_one,
                Form::FieldOfRow => routine.takes_one && routine.takes_row,
            }
    }
}

fn site<'a>(bound: &Bound<'_>, at: usize, used: &'a Use) -> Option<Site<'a>> {
    let is_postgres = bound.outline.tokens.dialect.grammar == Grammar::Postgres;
    let (name, schema, form) = match used {
        Use::Call { schema, name } => (name, schema.as_deref().filter(|_| is_postgres), Form::Call),
        Use::Operator(name) => (name, None, Form::Operator),
        Use::Column(ColumnName {
            table: Some(table),
            column,
        }) if is_postgres => {
            let items = bound.named(table);
            let is_function = |item: &usize| bound.outline.items[*item].origin == Origin::Call;
            if bound.outline.is_field(at) || items.is_empty() || items.iter().any(is_function) {
                (column, None, Form::FieldOfValue)
            } else if items.iter().all(|&item| bound.shows_column(item, column)) {
                return None;
            } else {
                (column, None, Form::FieldOfRow)
            }
        }
        Use::Column(_) | Use::Star(_) => return None,
    };
    Some(Site { name, schema, form })
}
