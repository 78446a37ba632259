//! Decides how a query is paged: by key wherever it has one, and otherwise by counting.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use plaintool::Result;
use serde_json::Value;

use super::keyset::Keyset;
use super::terms::{Place, terms};
use crate::config::Type;
use crate::sql::guard::{Bound, Guarded, Look};
use crate::sql::kept::Kept;
use crate::sql::syntax::{Clause, Edits, Outline, Select, Tokens, Use};
use crate::sql::{Arguments, Purpose, Statement};

/// Functions that give another value each time.
const CHANCE: &[&str] = &[
    "gen_random_uuid",
    "random",
    "random_normal",
    "randomblob",
    "uuid_generate_v1",
    "uuid_generate_v4",
    "uuidv4",
];

/// How far a query's order can be relied on, where it has no key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Stated,
    Unstated,
    Shuffled,
}

pub(in crate::sql) struct Plan {
    first: Arc<Statement>,
    keyset: Option<Keyset>,
    later: Kept,
    pub(super) order: Order,
    pub(super) withheld: Vec<String>,
    pub(super) originals: Vec<(String, String)>,
}

impl Plan {
    /// For a query that an agent wrote.
    pub fn of_guarded(look: &Look<'_>, guarded: &Guarded<'_>) -> Result<Self> {
        let Guarded {
            bound, edits, span, ..
        } = guarded;
        let is_visible = |(item, place): Place| {
            let sight = bound.sights[item].as_deref();
            place
                .zip(sight)
                .is_none_or(|(place, sight)| sight.hidden[place].is_none())
        };
        let keyset = keyset(look, bound, edits, span.clone(), |_, place| {
            is_visible(place)
        })?;
        let tokens = &bound.outline.tokens;
        let sql = match &keyset {
            Some(keyset) => keyset.sql(&[], 0, &mut Vec::new()),
            None => edits.write(tokens, span.clone()),
        };
        // SQLite names a column by its text, which may be a subquery.
        let has_subquery =
            !tokens.is_postgres() && bound.outline.selects.iter().any(|s| s.parent.is_some());
        let mut originals = if has_subquery {
            edits.originals(tokens)
        } else {
            Vec::new()
        };
        originals.sort();
        originals.dedup_by(|later, earlier| later.0 == earlier.0);
        originals.retain(|(ours, _)| !ours.is_empty());
        originals.sort_by_key(|(ours, _)| std::cmp::Reverse(ours.len()));
        Ok(Self {
            first: Arc::new(Statement::new(sql, Vec::new(), Purpose::FreeForm)),
            keyset,
            later: Kept::default(),
            order: order(tokens),
            withheld: guarded.withheld.clone(),
            originals,
        })
    }

    /// For a statement of the config file. Its cursors tell nothing that its rows do not, but ids.
    pub fn of_own(look: &Look<'_>, statement: &Statement, tokens: Tokens<'_>) -> Result<Self> {
        let mut plan = Self::counting(statement, &tokens);
        let end = (0..tokens.len()).rfind(|&at| !tokens.is(at, ";"));
        let bound = look.bind(Outline::new(tokens)?, 0)?;
        let may_tell = |select: &Select, (item, place): Place| {
            let Some((place, sight)) = place.zip(bound.sights[item].as_deref()) else {
                return true;
            };
            let column = &sight.shape.columns[place];
            let is_id = column.key_position > 0 && column.name.to_lowercase().ends_with("id");
            (is_id && sight.hidden[place].is_none()) || gives(&bound, select, (item, place))
        };
        let span = 0..end.map_or(0, |end| end + 1);
        plan.keyset = keyset(look, &bound, &Edits::default(), span, may_tell)?;
        if let Some(keyset) = &plan.keyset {
            let sql = keyset.sql(&[], 0, &mut Vec::new());
            plan.first = Arc::new(Statement::new(
                sql,
                statement.parameters.clone(),
                statement.purpose,
            ));
        }
        Ok(plan)
    }

    /// Runs a statement as it is.
    pub fn counting(statement: &Statement, tokens: &Tokens<'_>) -> Self {
        let Statement {
            sql,
            parameters,
            purpose,
            ..
        } = statement;
        Self {
            first: Arc::new(Statement::new(sql.clone(), parameters.clone(), *purpose)),
            keyset: None,
            later: Kept::default(),
            order: order(tokens),
            withheld: Vec::new(),
            originals: Vec::new(),
        }
    }

    /// How many values a key has. It is 0 for a query without one.
    pub(super) fn key_length(&self) -> usize {
        self.keyset.as_ref().map_or(0, |keyset| keyset.terms.len())
    }

    pub(super) fn first(&self) -> &Statement {
        &self.first
    }

    /// The statement for the rows after a key, whose values are added to `arguments`.
    pub(super) fn after(&self, key: &[Value], arguments: &mut Arguments) -> Option<Arc<Statement>> {
        let keyset = self
            .keyset
            .as_ref()
            .filter(|keyset| keyset.terms.len() == key.len())?;
        let mut parameters = self.first.parameters.clone();
        let mut values = Vec::new();
        let sql = keyset.sql(key, parameters.len(), &mut values);
        for (number, value) in values.into_iter().enumerate() {
            // No parameter's name has a space.
            let name = format!("key {number}");
            parameters.push((name.clone(), Type::String));
            arguments.insert(name, value);
        }
        Some(
            self.later
                .keep(Statement::new(sql, parameters, self.first.purpose)),
        )
    }
}

fn order(tokens: &Tokens<'_>) -> Order {
    if (0..tokens.len()).any(|at| {
        tokens.is(at + 1, "(") && tokens.name(at).is_some_and(|name| CHANCE.contains(&&*name))
    }) {
        Order::Shuffled
    } else if tokens
        .outer(0..tokens.len())
        .any(|at| tokens.is(at, "order"))
    {
        Order::Stated
    } else {
        Order::Unstated
    }
}

/// Whether a column is one of the SELECT's outputs.
fn gives(bound: &Bound<'_>, select: &Select, (item, place): (usize, usize)) -> bool {
    let outline = &bound.outline;
    outline.outputs(select).into_iter().any(|member| {
        if outline.tokens.follows(member.end, "*") {
            let table = outline
                .tokens
                .name(member.end.wrapping_sub(3))
                .filter(|_| member.len() > 1);
            return table.is_none_or(|table| table == outline.items[item].known_as());
        }
        let column = outline.plain_column(outline.output(member).0);
        column.and_then(|column| bound.resolve(select, &column)) == Some((item, place))
    })
}

fn keyset(
    look: &Look<'_>,
    bound: &Bound<'_>,
    edits: &Edits,
    span: Range<usize>,
    may_tell: impl Fn(&Select, Place) -> bool,
) -> Result<Option<Keyset>> {
    let Some(select) = plain_select(&bound.outline, span.clone()) else {
        return Ok(None);
    };
    let Some(terms) = terms(bound, select, |place| may_tell(select, place)) else {
        return Ok(None);
    };
    let list = select.clause(Clause::List).unwrap_or_default();
    let is_own = |at: &usize| {
        list.contains(at)
            && bound
                .outline
                .scopes_of(*at)
                .next()
                .is_some_and(|scope| scope.span == select.span)
    };
    let calls = bound.uses.iter().filter_map(|(at, used)| match used {
        Use::Call { name, .. } if is_own(at) => Some(&**name),
        _ => None,
    });
    let routines = look.routines(&calls.collect::<BTreeSet<_>>())?;
    let is_grouped = select.clause(Clause::GroupBy).is_some();
    let mut routines = routines.values().flat_map(|overloads| overloads.iter());
    if routines.any(|routine| routine.gives_many || (routine.takes_many && !is_grouped)) {
        return Ok(None);
    }
    Ok(Keyset::new(bound, edits, span, select, terms))
}

/// The query's one SELECT, if leaving out earlier rows changes nothing about the later ones.
fn plain_select<'a>(outline: &'a Outline<'_>, span: Range<usize>) -> Option<&'a Select> {
    let tokens = &outline.tokens;
    let start = tokens
        .outer(span.clone())
        .find(|&at| tokens.is(at, "select"))?;
    let select = &outline.selects[outline.scopes[start]?];
    let has = |keywords: &[&str]| {
        tokens
            .outer(span.clone())
            .any(|at| tokens.is_any(at, keywords))
    };
    let has_window = select.span.clone().any(|at| tokens.is(at, "over"));
    let others = [
        "except",
        "explain",
        "fetch",
        "for",
        "intersect",
        // These aggregates are syntax, which the catalog does not list.
        "json_arrayagg",
        "json_objectagg",
        "limit",
        "offset",
        "union",
        "window",
    ];
    let is_plain = !has(&others)
        && !has_window
        && !tokens.is(start + 1, "distinct")
        && !tokens.is(start + 1, "from")
        && (select.clause(Clause::GroupBy).is_some() || !has(&["having"]))
        // A column that an outer join is USING belongs to neither table.
        && !(select.renames || select.has_outer_join && has(&["using"]));
    is_plain.then_some(select)
}
