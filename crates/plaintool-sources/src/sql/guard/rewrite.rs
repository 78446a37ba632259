//! Puts the visible part of each table in the place of the table.
//!
//! Every name after FROM is replaced, a WITH query's by a name of ours and a table's by its full
//! one. So the database cannot take a name for anything else than what was judged.

use std::collections::HashSet;
use std::sync::Arc;

use super::order::{by_text, list, own_order};
use super::touches::ROWID;
use super::{Bound, Sight};
use crate::sql::syntax::{Clause, Edits, Item, Origin, Select, Use};
use crate::sql::{Grammar, TableColumn, quote_identifier};

/// PostgreSQL's types that cannot be grouped by.
const UNGROUPABLE: &[&str] = &[
    "box", "circle", "json", "line", "lseg", "path", "point", "polygon", "xml",
];

/// How many terms of GROUP BY are searched for a table's key. Each may mean any of the outputs.
const MAX_GROUPING_TERMS: usize = 64;

/// `whole` says of each item whether the query takes all its columns.
pub(super) fn edits(bound: &Bound<'_>, whole: &[bool]) -> Edits {
    let outline = &bound.outline;
    let tokens = &outline.tokens;
    let mut edits = Edits::default();
    let our_name = |number: usize| {
        let name = tokens
            .name(outline.named_queries[number])
            .unwrap_or_default();
        quote_identifier(&format!("with {number}: {name}"))
    };
    for (number, &at) in outline.named_queries.iter().enumerate() {
        edits.replace(at..at + 1, our_name(number));
    }
    let mut mentioned = HashSet::new();
    for (at, used) in &bound.uses {
        let table = match used {
            Use::Column(name) => {
                mentioned.insert(&*name.column);
                &name.table
            }
            Use::Star(table) => table,
            Use::Call { .. } | Use::Operator(_) => continue,
        };
        // A subquery has no schema, so `schema.table.column` loses its first part.
        let is_replaced = |item: &usize| {
            bound.sights[*item]
                .as_deref()
                .is_some_and(|sight| sight.hides_some() || sight.stand_in.is_some())
        };
        if let Some(table) = table
            && tokens.follows(at.saturating_sub(2), ".")
            && !outline.is_field(*at)
            && bound.named(table).iter().any(is_replaced)
        {
            edits.replace(at - 4..at - 1, quote_identifier(table));
        }
    }
    for ((item, sight), whole) in bound.items().zip(whole) {
        let (source, keeps_name) = match (item.origin, sight) {
            (Origin::Named(number), _) => (our_name(number), false),
            (_, Some(sight)) if sight.hides_some() => {
                // An index is no longer the query's to choose, and a sample moves in with its table.
                let mut sample = String::new();
                if !item.manner.is_empty() {
                    if tokens.is_postgres() {
                        sample =
                            format!(" {}", Edits::default().write(tokens, item.manner.clone()));
                    }
                    edits.replace(item.manner.clone(), String::new());
                }
                let rowids = ROWID
                    .into_iter()
                    .filter(|name| !whole && mentioned.contains(name));
                (
                    visible_part(item, sight, rowids, &sample, tokens.dialect.grammar),
                    false,
                )
            }
            (_, Some(sight)) => (stored(item, sight), sight.stand_in.is_none()),
            (_, None) => continue,
        };
        let query = if tokens.is(item.span.start, "table") {
            "SELECT * FROM "
        } else {
            ""
        };
        let alias = match item.alias.is_none() && !keeps_name {
            true => format!(" AS {}", quote_identifier(&item.name)),
            false => String::new(),
        };
        edits.replace(item.span.clone(), format!("{query}{source}{alias}"));
    }
    if tokens.is_postgres() {
        for select in &outline.selects {
            complete_grouping(bound, select, whole, &mentioned, &mut edits);
        }
    }
    edits
}

fn stored(item: &Item, sight: &Sight) -> String {
    match &sight.stand_in {
        Some(subquery) => subquery.clone(),
        None if item.only => format!("ONLY {}", sight.quoted_name()),
        None => sight.quoted_name(),
    }
}

/// A subquery with the rows of a view, if the view could give them in a hidden column's order.
pub(super) fn stand_in(view: &Sight, mut query: Bound<'_>) -> Option<String> {
    for sight in query
        .sights
        .iter_mut()
        .flatten()
        .filter(|sight| sight.hides_some())
    {
        *sight = Arc::new(sight.for_views());
    }
    let tokens = &query.outline.tokens;
    let grammar = tokens.dialect.grammar;
    let can_tell =
        |sight: &Arc<Sight>| sight.stand_in.is_some() || !own_order(sight, grammar).is_empty();
    if !query.sights.iter().flatten().any(can_tell) {
        return None;
    }
    if grammar == Grammar::Sqlite {
        let names = view.shape.columns.iter().map(|column| &column.name);
        let sql = edits(&query, &query.taken_whole()).write(tokens, 0..tokens.len());
        return Some(format!(
            "(WITH \"view\" ({}) AS ({sql}) SELECT * FROM \"view\")",
            list(names)
        ));
    }
    // Here a view has its owner's rights, which its query alone would not.
    let is_ordered = tokens
        .outer(0..tokens.len())
        .any(|at| tokens.is(at, "order"));
    let readable = || {
        view.shape
            .columns
            .iter()
            .filter(|column| column.is_readable)
    };
    let names = list(readable().map(|column| &column.name));
    (!is_ordered).then(|| {
        format!(
            "(SELECT {names} FROM {}{})",
            view.quoted_name(),
            by_text(readable())
        )
    })
}

fn visible_part<'a>(
    item: &Item,
    sight: &Sight,
    rowids: impl Iterator<Item = &'a str>,
    sample: &str,
    grammar: Grammar,
) -> String {
    let mut list: Vec<_> = sight
        .visible()
        .map(|column| quote_identifier(&column.name))
        .collect();
    let order = own_order(sight, grammar);
    let rowids = rowids.filter(|name| sight.relation.has_rowid && sight.place(name).is_none());
    let is_key = |column: &TableColumn| column.key_position > 0 && !column.nullable;
    // An INTEGER PRIMARY KEY is the rowid under another name.
    if !sight.withheld().any(|(column, _)| is_key(column)) {
        list.extend(rowids.map(|name| format!("{name} AS {name}")));
    }
    if list.is_empty() {
        list.push("NULL AS withheld".into());
    }
    format!(
        "(SELECT {} FROM {} AS stored{sample}{order})",
        list.join(", "),
        stored(item, sight)
    )
}

/// PostgreSQL lets a query that groups by a table's key use its other columns, but a subquery has
/// no key. Grouping by those columns too gives the same groups.
fn complete_grouping(
    bound: &Bound<'_>,
    select: &Select,
    whole: &[bool],
    mentioned: &HashSet<&str>,
    edits: &mut Edits,
) {
    let outline = &bound.outline;
    let Some(terms) = select
        .clause(Clause::GroupBy)
        .filter(|terms| !terms.is_empty())
    else {
        return;
    };
    let last = terms.end - 1;
    let tokens = &outline.tokens;
    let mut grouped = HashSet::new();
    let mut terms = tokens.split(terms);
    terms.truncate(MAX_GROUPING_TERMS);
    while let Some(term) = terms.pop() {
        if tokens.is(term.start, "(") && tokens.after(term.start) == term.end {
            terms.extend(tokens.split(tokens.inside(term.start)));
            terms.truncate(MAX_GROUPING_TERMS);
            continue;
        }
        // Unlike ORDER BY, it prefers a table's column to an output of that name.
        let names = [
            outline.plain_column(term.clone()),
            outline.term_column(select, term),
        ];
        let mut meanings = names
            .iter()
            .flatten()
            .map(|name| bound.meanings(select, name));
        grouped.extend(meanings.find(|found| !found.is_empty()).unwrap_or_default());
    }
    for &item in &select.items {
        let Some(sight) = bound.sights[item]
            .as_deref()
            .filter(|sight| sight.hides_some())
        else {
            continue;
        };
        let is_grouped = |name: &String| {
            sight
                .place(name)
                .is_some_and(|place| grouped.contains(&(item, place)))
        };
        let key = &sight.shape.primary_key;
        if key.is_empty() || !key.iter().all(is_grouped) {
            continue;
        }
        let table = quote_identifier(outline.items[item].known_as());
        for column in sight.visible() {
            let is_used = whole[item] || mentioned.contains(&*column.name);
            if is_used && !UNGROUPABLE.contains(&column.base_type.trim_end_matches("[]")) {
                edits.append(
                    last,
                    &format!(", {table}.{}", quote_identifier(&column.name)),
                );
            }
        }
    }
}
