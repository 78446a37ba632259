//! Hides a view, a virtual table or one of the engine's own tables for what it is made from.

use plaintool::Result;
use plaintool_secrets::is_secret_column;

use super::functions::Author;
use super::{Bound, Look, Sight};
use crate::sql::dialect::lists;
use crate::sql::syntax::{Item, Origin, Outline, Tokens};
use crate::sql::{Grammar, RelationKind, Routine, TableColumn};

/// How deep views and functions may rest on one another.
const MAX_DEPTH: usize = 48;

impl Look<'_> {
    pub(super) fn judge_sources(&self, sight: &mut Sight, depth: usize) -> Result<()> {
        let definition = sight.relation.definition.clone().unwrap_or_default();
        sight.barred = match sight.relation.kind {
            RelationKind::Table | RelationKind::Loose => None,
            RelationKind::View => match self.judge_body(self.query_of(&definition), &[], depth)? {
                Ok(bound) => {
                    for read in bound.sights.iter().flatten() {
                        sight.rests_on_hidden |= read.has_hidden_behind();
                        sight.can_search_hidden |= read.can_search_hidden;
                    }
                    sight.stand_in = super::rewrite::stand_in(sight, bound);
                    None
                }
                Err(fault) => Some(fault),
            },
            RelationKind::Virtual => self.fault_of_module(sight, &definition, depth)?,
            RelationKind::Internal => {
                let name = format!("{}.{}", sight.relation.schema, sight.relation.name);
                self.fault_of_engine_table(&name)?
            }
        };
        Ok(())
    }

    /// SQLite keeps the whole CREATE VIEW.
    fn query_of<'a>(&self, definition: &'a str) -> &'a str {
        let tokens = Tokens::new(definition, self.guard.catalog.dialect());
        let keyword = tokens
            .outer(0..tokens.len())
            .find(|&at| tokens.is(at, "as"));
        match keyword.filter(|_| tokens.is(0, "create")) {
            Some(at) => &definition[tokens.bytes(at).end..],
            None => definition,
        }
    }

    /// Reads a view's query, or the body of one of the functions `under_way`. The inner error is why
    /// an agent may not have what it gives.
    pub(super) fn judge_body<'a>(
        &self,
        sql: &'a str,
        under_way: &[&Routine],
        depth: usize,
    ) -> Result<Result<Bound<'a>, String>> {
        let dialect = self.guard.catalog.dialect();
        let outline = Outline::new(Tokens::new(sql, dialect))
            .ok()
            .filter(|outline| {
                let tokens = &outline.tokens;
                // These run text as SQL, or reach a table without a FROM.
                let escapes = [
                    "call", "copy", "delete", "execute", "insert", "merge", "update",
                ];
                (0..tokens.len()).all(|at| {
                    let runs_more = !under_way.is_empty() && tokens.is_any(at, &escapes);
                    !runs_more && !reads_by_in(tokens, at)
                })
            });
        let Some(outline) = outline.filter(|_| depth < MAX_DEPTH) else {
            return Ok(Err("what it reads cannot be worked out".into()));
        };
        let bound = self.bind(outline, depth + 1)?;
        for (item, sight) in bound.items() {
            let fault = match sight {
                Some(sight) => sight.barred.is_some(),
                None if item.origin == Origin::Table || dialect.grammar == Grammar::Sqlite => {
                    self.fault_of_unlisted(item)?.is_some()
                }
                None => false,
            };
            if fault {
                return Ok(Err(format!("it reads \"{}\", which is hidden", item.name)));
            }
        }
        let is_spreading = |sight: &&Sight| {
            sight.relation.kind == RelationKind::View || sight.for_views().hides_some()
        };
        if let Some(sight) = bound.searched().find(is_spreading) {
            let name = &sight.relation.name;
            return Ok(Err(format!(
                "its search of \"{name}\" could look in hidden columns"
            )));
        }
        if let Some((sight, place)) = bound.first_possible_touch() {
            let (table, column) = (&sight.relation.name, &sight.shape.columns[place].name);
            return Ok(Err(format!(
                "it depends on the hidden column \"{column}\" of \"{table}\""
            )));
        }
        Ok(
            match self.refused_call(&bound, Author::Owner(under_way), depth)? {
                Some(name) => Err(format!(
                    "it calls {name}(), which the source's `functions` does not list"
                )),
                None => Ok(bound),
            },
        )
    }

    /// A module may read the tables that its arguments name, as a full-text index or its vocabulary does.
    fn fault_of_module(
        &self,
        sight: &mut Sight,
        definition: &str,
        depth: usize,
    ) -> Result<Option<String>> {
        let tokens = Tokens::new(definition, self.guard.catalog.dialect());
        let module = (0..tokens.len())
            .find(|&at| tokens.follows(at, "using"))
            .unwrap_or(0);
        let name = tokens.name(module).unwrap_or_default();
        if lists(
            "bytecode dbstat sqlite_dbpage sqlite_stmt tables_used",
            &name,
        ) || depth >= MAX_DEPTH
        {
            return Ok(Some("it shows how the database is stored".into()));
        }
        let is_index = lists("fts3 fts4 fts5", &name);
        let names_table = |at: &usize| {
            !is_index || (tokens.follows(*at, "=") && tokens.follows(at - 1, "content"))
        };
        for name in (module + 1..tokens.len())
            .filter(names_table)
            .filter_map(|at| tokens.name(at))
        {
            if name.eq_ignore_ascii_case(&sight.relation.name) {
                continue;
            }
            let Some(source) = self.sight_within(None, &name, depth + 1)? else {
                continue;
            };
            let spreading: Vec<_> = source.withheld().filter(|(_, why)| why.spreads()).collect();
            // An index's rowid is its table's key, or the column that `content_rowid` names.
            let is_rowid = |column: &TableColumn| {
                let names_it = |at: usize| {
                    tokens.is(at, "content_rowid")
                        && tokens
                            .name(at + 2)
                            .is_some_and(|name| name.eq_ignore_ascii_case(&column.name))
                };
                (column.key_position > 0 && !column.nullable) || (0..tokens.len()).any(names_it)
            };
            let shows_hidden = spreading
                .iter()
                .any(|(column, _)| !is_index || is_rowid(column));
            if source.barred.is_some() || shows_hidden {
                return Ok(Some(format!(
                    "it is made from \"{name}\", which is hidden in whole or in part"
                )));
            }
            for (column, why) in spreading {
                if let Some(place) = sight.place(&column.name.to_ascii_lowercase()) {
                    sight.hidden[place] = Some(why);
                }
            }
        }
        Ok(None)
    }

    /// Why an agent may not read something that the catalog does not have. SQLite has some tables
    /// and functions that are always there.
    pub(super) fn fault_of_unlisted(&self, item: &Item) -> Result<Option<String>> {
        let always_there = "generate_series json_each json_tree jsonb_each jsonb_tree";
        match item.origin {
            Origin::Named(_) | Origin::Bracketed => Ok(None),
            _ if self.guard.catalog.dialect().grammar == Grammar::Postgres => {
                Ok(Some("it was not found".into()))
            }
            _ if lists(always_there, &item.name) => Ok(None),
            _ => self.fault_of_engine_table(&format!("main.{}", item.name)),
        }
    }

    /// The engine's own tables hold statistics, settings and other sessions' queries. Those that
    /// tell only of the schema are open, unless the schema itself has something to hide.
    pub(super) fn fault_of_engine_table(&self, name: &str) -> Result<Option<String>> {
        let catalog = &self.guard.catalog;
        if !lists(catalog.dialect().schema_tables, name) {
            return Ok(Some(
                "it is one of the database's own, and may hold values of any table".into(),
            ));
        }
        Ok((!self.is_schema_open()?).then(|| "it tells of hidden tables and columns too".into()))
    }

    /// Whether nothing is hidden by name, and no credential has a default.
    pub(super) fn is_schema_open(&self) -> Result<bool> {
        if self.guard.policy.narrows() {
            return Ok(false);
        }
        let defaults = self.guard.catalog.text_defaults(self.watch)?;
        Ok(!defaults
            .iter()
            .any(|(table, column)| is_secret_column(table, column)))
    }
}

/// Whether this is SQLite's `value IN table`.
pub(super) fn reads_by_in(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.dialect.grammar == Grammar::Sqlite && tokens.is(at, "in") && !tokens.is(at + 1, "(")
}
