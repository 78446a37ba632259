//! Finds columns that put a query's rows in its own order, and leave no two rows tied.

use std::ops::Range;

use crate::sql::guard::{Bound, Sight};
use crate::sql::syntax::{Clause, Origin, Select};
use crate::sql::{Grammar, RelationKind, quote_identifier};

/// More would make a cursor too long.
const MAX_TERMS: usize = 12;

/// One column of an order.
pub(super) struct Term {
    pub column: String,
    pub sql_type: String,
    /// Whether it is SQLite's rowid, which is always an integer.
    pub is_rowid: bool,
    /// Empty, or a space and COLLATE with its name.
    collation: String,
    is_descending: bool,
    /// Whether the query says NULLS FIRST or NULLS LAST.
    stated_nulls_first: Option<bool>,
    nulls_first: bool,
    is_nullable: bool,
}

impl Term {
    pub fn ordering(&self) -> String {
        let direction = if self.is_descending { " DESC" } else { "" };
        let nulls = match self.stated_nulls_first {
            Some(true) => " NULLS FIRST",
            Some(false) => " NULLS LAST",
            None => "",
        };
        format!("{}{}{direction}{nulls}", self.column, self.collation)
    }

    fn compared(&self, or_equal: &str, value: &str) -> String {
        let sign = if self.is_descending { '<' } else { '>' };
        format!("{}{} {sign}{or_equal} {value}", self.column, self.collation)
    }

    fn ends_in_nulls(&self) -> bool {
        self.is_nullable && !self.nulls_first
    }

    /// The condition that a row has this value, which is NULL if there is none.
    pub fn at(&self, value: Option<&str>) -> String {
        match value {
            Some(value) => format!("{}{} = {value}", self.column, self.collation),
            None => format!("{} IS NULL", self.column),
        }
    }

    /// The condition that a row comes after it, unless none can.
    pub fn after(&self, value: Option<&str>) -> Option<String> {
        match value {
            Some(value) if self.ends_in_nulls() => Some(format!(
                "{} OR {} IS NULL",
                self.compared("", value),
                self.column
            )),
            Some(value) => Some(self.compared("", value)),
            None => self
                .nulls_first
                .then(|| format!("{} IS NOT NULL", self.column)),
        }
    }

    /// The condition that a row is at it or after it, if one comparison can say that.
    pub fn from(&self, value: &str) -> Option<String> {
        (!self.ends_in_nulls()).then(|| self.compared("=", value))
    }
}

/// A column of one item of the SELECT, or without a place, that item's rowid.
pub(super) type Place = (usize, Option<usize>);

/// The SELECT's own order, and then its key. `may_tell` says whether a cursor may hold a column.
pub(super) fn terms(
    bound: &Bound<'_>,
    select: &Select,
    may_tell: impl Fn(Place) -> bool,
) -> Option<Vec<Term>> {
    let tokens = &bound.outline.tokens;
    let mut terms = Vec::new();
    let mut settled = Vec::new();
    let is_long = |clause| {
        select
            .clause(clause)
            .is_some_and(|terms| tokens.split(terms).len() > MAX_TERMS)
    };
    if is_long(Clause::GroupBy) || is_long(Clause::OrderBy) {
        return None;
    }
    let key = key(bound, select)?;
    let stated = select
        .clause(Clause::OrderBy)
        .map(|terms| tokens.split(terms));
    for range in stated.unwrap_or_default() {
        let (place, term) = stated_term(bound, select, range)?;
        let is_grouped = select.clause(Clause::GroupBy).is_none() || key.contains(&place);
        if !may_tell(place) || !is_grouped {
            return None;
        }
        if term.collation.is_empty() {
            settled.push(place);
        }
        terms.push(term);
    }
    for place in key.into_iter().filter(|place| !settled.contains(place)) {
        may_tell(place).then_some(())?;
        terms.push(ascending(bound, select, place)?);
    }
    (1..=MAX_TERMS).contains(&terms.len()).then_some(terms)
}

/// Columns that no two rows of the SELECT agree in: those it groups by, or the key of each table.
fn key(bound: &Bound<'_>, select: &Select) -> Option<Vec<Place>> {
    let outline = &bound.outline;
    if let Some(terms) = select.clause(Clause::GroupBy) {
        let column = |term: Range<usize>| {
            // GROUP BY prefers a table's column to an output of that name.
            let named = outline.plain_column(term.clone());
            let meant = outline.term_column(select, term)?;
            named
                .is_none_or(|named| named.column == meant.column)
                .then_some(())?;
            bound
                .resolve(select, &meant)
                .map(|(item, place)| (item, Some(place)))
        };
        return outline
            .tokens
            .split(terms)
            .into_iter()
            .map(column)
            .collect();
    }
    let mut key = Vec::new();
    for &item in &select.items {
        let sight = bound.sights[item]
            .as_deref()
            .filter(|_| outline.items[item].origin == Origin::Table)?;
        key.extend(table_key(sight)?.into_iter().map(|place| (item, place)));
    }
    Some(key)
}

fn table_key(sight: &Sight) -> Option<Vec<Option<usize>>> {
    let shape = &sight.shape;
    let unique = shape
        .indexes
        .iter()
        .filter(|index| index.is_unique && !index.is_partial);
    let mut keys = std::iter::once(&shape.primary_key).chain(unique.map(|index| &index.columns));
    let place = |name: &String| shape.columns.iter().position(|column| column.name == *name);
    let places = |names: &Vec<String>, allows_null: bool| {
        let fits = |place: &usize| {
            sight.hidden[*place].is_none() && (allows_null || !shape.columns[*place].nullable)
        };
        let places = names.iter().map(|name| place(name).filter(fits).map(Some));
        places
            .collect::<Option<Vec<_>>>()
            .filter(|places| !places.is_empty())
    };
    if sight.relation.kind != RelationKind::Table {
        return None;
    }
    let has_rowid =
        sight.relation.has_rowid && !sight.hides_some() && sight.place("rowid").is_none();
    keys.find_map(|names| places(names, false)).or_else(|| {
        // SQLite lets a primary key be NULL, but hardly any program does.
        let mut key = places(&shape.primary_key, true).unwrap_or_default();
        key.extend(has_rowid.then_some(None));
        (!key.is_empty()).then_some(key)
    })
}

/// A primary key that has no index of its own is the rowid under another name.
fn is_rowid(sight: &Sight, place: Option<usize>) -> bool {
    let shape = &sight.shape;
    let is_alias = |place: usize| {
        matches!(&shape.primary_key[..], [name] if *name == shape.columns[place].name)
            && !shape
                .indexes
                .iter()
                .any(|index| index.columns == shape.primary_key)
    };
    sight.relation.has_rowid
        && sight.relation.kind == RelationKind::Table
        && place.is_none_or(is_alias)
}

fn ascending(bound: &Bound<'_>, select: &Select, (item, place): Place) -> Option<Term> {
    let column = place
        .zip(bound.sights[item].as_deref())
        .map(|(place, sight)| &sight.shape.columns[place]);
    let table = quote_identifier(bound.outline.items[item].known_as());
    // Two tables of different schemas may share a name.
    let is_alone = |other: &usize| {
        *other == item
            || bound.outline.items[*other].known_as() != bound.outline.items[item].known_as()
    };
    select.items.iter().all(is_alone).then(|| Term {
        column: format!(
            "{table}.{}",
            column.map_or("rowid".into(), |column| quote_identifier(&column.name))
        ),
        sql_type: column
            .map(|column| column.sql_type.clone())
            .unwrap_or_default(),
        is_rowid: bound.sights[item]
            .as_deref()
            .is_some_and(|sight| is_rowid(sight, place)),
        collation: String::new(),
        is_descending: false,
        stated_nulls_first: None,
        nulls_first: bound.outline.tokens.dialect.grammar == Grammar::Sqlite,
        is_nullable: select.has_outer_join || column.is_some_and(|column| column.nullable),
    })
}

/// Reads `column COLLATE name DESC NULLS LAST`, in which only the column is needed.
fn stated_term(
    bound: &Bound<'_>,
    select: &Select,
    mut range: Range<usize>,
) -> Option<(Place, Term)> {
    let tokens = &bound.outline.tokens;
    let mut take = |keywords: &[&str], count: usize| {
        let at = range
            .end
            .checked_sub(count)
            .filter(|&at| at > range.start && tokens.is_any(at, keywords))?;
        range.end = at;
        Some(at)
    };
    let stated_nulls_first = take(&["nulls"], 2).map(|at| tokens.is(at + 1, "first"));
    let is_descending = take(&["asc", "desc"], 1).is_some_and(|at| tokens.is(at, "desc"));
    let collation = take(&["collate"], 2).map(|at| format!(" COLLATE {}", tokens.text(at + 1)));
    let name = bound.outline.term_column(select, range.clone())?;
    // With COLLATE, PostgreSQL takes a name for a table's column and never for an output.
    if collation.is_some() && bound.outline.plain_column(range)?.column != name.column {
        return None;
    }
    let (item, place) = bound.resolve(select, &name)?;
    let plain = ascending(bound, select, (item, Some(place)))?;
    let term = Term {
        collation: collation.unwrap_or_default(),
        nulls_first: stated_nulls_first.unwrap_or(plain.nulls_first != is_descending),
        is_descending,
        stated_nulls_first,
        ..plain
    };
    Some(((item, Some(place)), term))
}
