//! Works out where a query comes upon a hidden column.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use plaintool::Result;

use super::{Hidden, Look, Sight};
use crate::sql::Grammar;
use crate::sql::dialect::lists;
use crate::sql::syntax::{Clause, ColumnName, Item, Origin, Outline, Select, Use};

/// SQLite's names for a row's number.
pub(super) const ROWID: [&str; 3] = ["rowid", "_rowid_", "oid"];

/// The words of a full-text search. Each can reach any column, whichever one it is given.
const SEARCHES: &str = "bm25 highlight match matchinfo offsets rank snippet";

/// A query, with what may be seen of each table that it names.
pub(in crate::sql) struct Bound<'a> {
    pub outline: Outline<'a>,
    /// For each item of the outline.
    pub sights: Vec<Option<Arc<Sight>>>,
    pub uses: Vec<(usize, Use)>,
    /// The places of the items, by the name that the query knows them by.
    by_name: HashMap<String, Vec<usize>>,
}

impl Look<'_> {
    /// Looks up each table that a query names.
    pub(in crate::sql) fn bind<'a>(&self, outline: Outline<'a>, depth: usize) -> Result<Bound<'a>> {
        let is_sqlite = outline.tokens.dialect.grammar == Grammar::Sqlite;
        let sights = outline.items.iter().map(|item| match item.origin {
            Origin::Table => self.sight_within(item.schema.as_deref(), &item.name, depth),
            Origin::Call if is_sqlite => {
                self.sight_within(item.schema.as_deref(), &item.name, depth)
            }
            _ => Ok(None),
        });
        let sights = sights.collect::<Result<_>>()?;
        Ok(Bound::new(outline, sights))
    }
}

impl<'a> Bound<'a> {
    fn new(outline: Outline<'a>, sights: Vec<Option<Arc<Sight>>>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (place, item) in outline.items.iter().enumerate() {
            by_name
                .entry(item.known_as().into())
                .or_default()
                .push(place);
        }
        Self {
            uses: outline.uses().collect(),
            outline,
            sights,
            by_name,
        }
    }

    pub fn items(&self) -> impl Iterator<Item = (&Item, Option<&Sight>)> {
        self.outline
            .items
            .iter()
            .zip(self.sights.iter().map(Option::as_deref))
    }

    /// The places of the items that go by this name, anywhere in the query.
    pub(super) fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The place of the column in an item, if that is a table that has it.
    pub fn column_of(&self, item: usize, column: &str) -> Option<usize> {
        self.sights[item].as_ref()?.place(column)
    }

    /// Whether an item is a table that shows this column.
    pub(super) fn shows_column(&self, item: usize, column: &str) -> bool {
        let sight = self.sights[item].as_ref();
        sight.is_some_and(|sight| {
            sight
                .place(column)
                .is_some_and(|place| sight.hidden[place].is_none())
        })
    }

    /// The item and the column that a name means in one SELECT, if it can mean only one.
    pub fn resolve(&self, select: &Select, name: &ColumnName) -> Option<(usize, usize)> {
        match self.meanings(select, name)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Each item and column that a name could mean in one SELECT. USING makes one column of several.
    pub(super) fn meanings(&self, select: &Select, name: &ColumnName) -> Vec<(usize, usize)> {
        self.candidates(select, name)
            .filter_map(|item| Some((item, self.column_of(item, &name.column)?)))
            .collect()
    }

    fn candidates(&self, select: &Select, name: &ColumnName) -> impl Iterator<Item = usize> {
        let fits = |item: &usize| {
            let known_as = self.outline.items[*item].known_as();
            name.table.as_ref().is_none_or(|table| table == known_as)
        };
        select.items.iter().copied().filter(fits)
    }

    /// The tables and views whose hidden columns a full-text search in the query could reach.
    pub(super) fn searched(&self) -> impl Iterator<Item = &Sight> {
        let tokens = &self.outline.tokens;
        let searches = |at: usize| {
            let is_window_function = tokens.is(at + 1, "(") && tokens.is(at + 2, ")");
            tokens.is_name(at)
                && !is_window_function
                && tokens.name(at).is_some_and(|name| lists(SEARCHES, &name))
        };
        let sights = self.sights.iter().flatten().map(|sight| &**sight);
        let mut open = sights.filter(|sight| sight.can_search_hidden).peekable();
        let is_searching = open.peek().is_some() && (0..tokens.len()).any(searches);
        open.filter(move |_| is_searching)
    }

    /// A hidden column that the query names. This only chooses the better message, since the
    /// column is not there to be read.
    pub(super) fn first_named(&self) -> Option<(&Sight, usize)> {
        self.uses.iter().find_map(|(at, used)| {
            let Use::Column(name) = used else {
                return None;
            };
            for select in self.outline.scopes_of(*at) {
                let mut may_be_here = false;
                for item in self.candidates(select, name) {
                    let Some(sight) = self.sights[item].as_deref() else {
                        may_be_here = true;
                        continue;
                    };
                    match sight.place(&name.column) {
                        Some(place)
                            if sight.hidden[place].is_some()
                                && !self.is_output(select, *at, name) =>
                        {
                            return Some((sight, place));
                        }
                        place => may_be_here |= place.is_some(),
                    }
                }
                if may_be_here {
                    break;
                }
            }
            None
        })
    }

    /// Whether the name sorts by an output that has it as its alias.
    fn is_output(&self, select: &Select, at: usize, name: &ColumnName) -> bool {
        let has_alias = |member| self.outline.output(member).1.as_ref() == Some(&name.column);
        name.table.is_none()
            && select
                .clause(Clause::OrderBy)
                .is_some_and(|terms| terms.contains(&at))
            && self.outline.outputs(select).into_iter().any(has_alias)
    }

    /// For each item, whether the query may take all its columns at once.
    pub(super) fn taken_whole(&self) -> Vec<bool> {
        let outline = &self.outline;
        let mut whole = vec![false; outline.items.len()];
        let mut take = |items: &[usize]| items.iter().for_each(|&item| whole[item] = true);
        for select in outline
            .selects
            .iter()
            .filter(|select| select.renames || outline.tokens.is(select.span.start, "table"))
        {
            take(&select.items);
        }
        let mut seen = HashSet::new();
        for (at, used) in &self.uses {
            match used {
                Use::Star(Some(_)) | Use::Column(_) if !seen.insert(used) => {}
                Use::Star(Some(table)) => take(self.named(table)),
                Use::Star(None) => {
                    let select = outline
                        .scopes_of(*at)
                        .next()
                        .filter(|select| !self.only_exists(select));
                    take(select.map_or(&[], |select| &select.items));
                }
                // A table's name stands for its row, and a field that is no column is a call on that.
                Use::Column(ColumnName { table, column }) => {
                    for &item in self.named(table.as_ref().unwrap_or(column)) {
                        let is_rowid = ROWID.contains(&&**column)
                            && outline.tokens.dialect.grammar == Grammar::Sqlite;
                        if self.column_of(item, column).is_none() && !is_rowid {
                            take(&[item]);
                        }
                    }
                }
                Use::Call { .. } | Use::Operator(_) => {}
            }
        }
        whole
    }

    /// Whether it is all of `EXISTS (SELECT * …)`, whose columns are never looked at.
    fn only_exists(&self, select: &Select) -> bool {
        let tokens = &self.outline.tokens;
        let start = select.span.start;
        tokens.follows(start, "(")
            && tokens.follows(start - 1, "exists")
            && tokens.is(start + 1, "*")
            && tokens.is(select.span.end, ")")
            && select.clause(Clause::GroupBy).is_none()
    }

    /// A hidden column that a view or a function may depend on. Nothing stands between those and
    /// their tables, so a name counts wherever it could mean such a column.
    pub(super) fn first_possible_touch(&self) -> Option<(&Sight, usize)> {
        let whole = self.taken_whole();
        self.items().enumerate().find_map(|(item, (found, sight))| {
            let sight = sight?;
            let spreads = |place: &usize| sight.hidden[*place].is_some_and(Hidden::spreads);
            let first = (0..sight.hidden.len()).find(spreads)?;
            if whole[item] || found.origin == Origin::Call {
                return Some((sight, first));
            }
            let place = self.uses.iter().find_map(|(_, used)| {
                let Use::Column(ColumnName { table, column }) = used else {
                    return None;
                };
                if table
                    .as_ref()
                    .is_some_and(|table| !self.named(table).is_empty() && table != found.known_as())
                {
                    return None;
                }
                // A full-text table answers to its own name, and a rowid may be its key.
                let reaches_others = (*column == found.name && sight.place(column).is_none())
                    || (ROWID.contains(&&**column) && !sight.shows_key());
                sight
                    .place(column)
                    .filter(spreads)
                    .or(reaches_others.then_some(first))
            });
            Some((sight, place?))
        })
    }
}
