//! Does one schema accept every value that another does?
//!
//! No gaps is a proof that it does, with the one assumption stated at [`Search::members`].
//! Wherever this code is unsure, it reads the first schema as wider and the second as narrower than
//! they may be, and so errs towards a gap.

use std::cmp::Reverse;
use std::ptr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::budget::TooComplex;
use super::document::{Address, Document, address};
use super::gap::{Cause, Gap, Site, Step};
use super::kind::{Kind, Kinds};
use super::limit::{End, Limit};
use super::rules;
use super::shape::Shape;
use super::tree::are_identical;

type Gaps<'a> = Result<Vec<Gap<'a>>, TooComplex>;
type Pair = (Address, Address);

/// The ways in which `narrower` may refuse a value that `wider` accepts.
pub(super) fn gaps<'a>(wider: &Document<'a>, narrower: &Document<'a>) -> Gaps<'a> {
    let mut search = Search {
        wider,
        narrower,
        open: HashMap::default(),
        known: HashMap::default(),
        order: Vec::new(),
    };
    // Arguments are an object whether or not the schema says so. A result need not be.
    let roots = wider.shapes(&[wider.root])?;
    let is_object = roots.iter().any(|shape| shape.kinds.has(Kind::Object));
    let only = if is_object {
        Kind::Object.into()
    } else {
        Kinds::ALL
    };
    search.unions(&[wider.root], &[narrower.root], only)
}

struct Search<'s, 'a> {
    wider: &'s Document<'a>,
    narrower: &'s Document<'a>,
    /// The pairs being compared, and whether a recursive schema has come back to each.
    open: HashMap<Pair, bool>,
    known: HashMap<Pair, Vec<Gap<'a>>>,
    /// The keys of `known`, oldest first.
    order: Vec<Pair>,
}

impl<'a> Search<'_, 'a> {
    fn nodes(&mut self, from: &[&'a Value], to: &[&'a Value]) -> Gaps<'a> {
        if to.is_empty() || are_identical(from, to) {
            return Ok(Vec::new());
        }
        let pair = (address(from), address(to));
        if let Some(gaps) = self.known.get(&pair) {
            (self.wider.budget).spend(gaps.iter().map(|gap| 1 + gap.trail.len()).sum())?;
            return Ok(gaps.clone());
        }
        // Values are finite, so a gap in a recursive schema shows before the schema repeats.
        if let Some(was_met_again) = self.open.get_mut(&pair) {
            *was_met_again = true;
            return Ok(Vec::new());
        }
        self.open.insert(pair.clone(), false);
        let known_before = self.order.len();
        let budget = self.wider.budget;
        let gaps = budget.descend(|| self.unions(from, to, Kinds::ALL))?;
        if self.open.remove(&pair) == Some(true) && !gaps.is_empty() {
            // What was found meanwhile took this pair to have no gaps.
            for stale in self.order.drain(known_before..) {
                self.known.remove(&stale);
            }
        }
        self.known.insert(pair.clone(), gaps.clone());
        self.order.push(pair);
        Ok(gaps)
    }

    fn unions(&mut self, from: &[&'a Value], to: &[&'a Value], only: Kinds) -> Gaps<'a> {
        let (shapes, rivals) = (self.wider.shapes(from)?, self.narrower.shapes(to)?);
        let kinds = [&shapes, &rivals].map(|all| all.iter().map(|shape| shape.kinds).collect());
        let mut gaps = Vec::new();
        for shape in shapes.iter() {
            for kind in (shape.kinds & only).iter() {
                self.wider.budget.spend(1 + rivals.len() / 8)?;
                let rivals: Vec<&Shape<'a>> = (rivals.iter().map(Rc::as_ref))
                    .filter(|rival| rival.kinds.has(kind))
                    .collect();
                let found = if rivals.is_empty() {
                    vec![Gap::new(shape, kind, Cause::Type(kinds))]
                } else if let Some(values) = finite_values(shape, kind, &rivals) {
                    self.values(shape, kind, values, &rivals)?
                } else {
                    self.likeliest(shape, kind, rivals, shapes.len() > 1)?
                };
                for mut gap in found {
                    if gap.trail.is_empty() {
                        gap.sites[0].schema = from.first().copied();
                        gap.sites[1].schema = to.first().copied();
                    }
                    // An opaque rule may have ruled the value out already.
                    gap.is_certain &= shape.opaque_for(kind).next().is_none();
                    gaps.push(gap);
                }
            }
        }
        Ok(merged(gaps))
    }

    /// Tries each of a few values against each rival.
    fn values(
        &mut self,
        shape: &Rc<Shape<'a>>,
        kind: Kind,
        values: Vec<Value>,
        rivals: &[&Shape<'a>],
    ) -> Gaps<'a> {
        let mut gaps = Vec::new();
        for value in values {
            let mut nearest: Option<Vec<Gap>> = None;
            for rival in rivals {
                self.wider.budget.spend(1)?;
                if rival
                    .values
                    .as_ref()
                    .is_some_and(|listed| !listed.has(&value))
                {
                    continue;
                }
                let mut found = rules::against_value(shape, kind, &value, rival);
                found.extend(
                    self.structure(shape, kind, rival)?
                        .into_iter()
                        .map(Gap::uncertain),
                );
                if nearest
                    .as_ref()
                    .is_none_or(|nearest| found.len() < nearest.len())
                {
                    nearest = Some(found);
                }
                if nearest.as_ref().is_some_and(Vec::is_empty) {
                    break;
                }
            }
            gaps.extend(nearest.unwrap_or_else(|| {
                let mut gap = Gap::new(shape, kind, Cause::Values(vec![value]));
                gap.sites[1].rule = rivals[0].values.as_ref().map(|listed| listed.rule.value);
                vec![gap]
            }));
        }
        Ok(gaps)
    }

    /// No gaps if any rival covers the shape, and otherwise those of the one most like it.
    fn likeliest(
        &mut self,
        shape: &Rc<Shape<'a>>,
        kind: Kind,
        mut rivals: Vec<&Shape<'a>>,
        is_variant: bool,
    ) -> Gaps<'a> {
        let has_choice = rivals.len() > 1;
        if has_choice {
            self.wider.budget.spend(rivals.len())?;
            rivals.sort_by_cached_key(|rival| {
                Reverse((rival.values.is_none(), shape.likeness(rival)))
            });
        }
        let mut likeliest = None;
        for rival in &rivals {
            let mut gaps = rules::against_shape(shape, kind, rival);
            if let Some(listed) = &rival.values {
                let all = rivals
                    .iter()
                    .flat_map(|own| &own.values)
                    .flat_map(|own| &own.list);
                gaps = vec![Gap::new(shape, kind, Cause::Listed(all.copied().collect()))];
                gaps[0].sites[1].rule = Some(listed.rule.value);
            }
            gaps.extend(self.structure(shape, kind, rival)?);
            if gaps.is_empty() {
                return Ok(gaps);
            }
            likeliest.get_or_insert(gaps);
        }
        let gaps = likeliest.unwrap_or_default();
        let tag = shape
            .conflicting_tag(rivals[0])
            .filter(|_| kind == Kind::Object);
        Ok(match tag {
            Some((name, tag)) if has_choice || is_variant => {
                let mut gap = Gap::new(shape, kind, Cause::Variant(name, tag));
                gap.sites[0].rule = Some(tag);
                vec![gap]
            }
            // Several rivals may cover together what none covers alone, unless tags keep them apart.
            _ if has_choice && shape.conflicting_tag(rivals[1]).is_none() => {
                gaps.into_iter().map(Gap::uncertain).collect()
            }
            _ => gaps,
        })
    }

    /// What cannot be settled by looking at one value: opaque rules, items and members.
    fn structure(&mut self, shape: &Rc<Shape<'a>>, kind: Kind, rival: &Shape<'a>) -> Gaps<'a> {
        let mut gaps = rules::opaque(self.wider, shape, kind, self.narrower, rival)?;
        match kind {
            Kind::Array => gaps.extend(self.items(shape, rival)?),
            Kind::Object => gaps.extend(self.members(shape, rival)?),
            _ => {}
        }
        Ok(gaps)
    }

    fn items(&mut self, shape: &Rc<Shape<'a>>, rival: &Shape<'a>) -> Gaps<'a> {
        let longest = Limit::of(shape, Kind::Array, End::Upper);
        let mut gaps = Vec::new();
        for (index, step) in Step::through_items([shape, rival]) {
            if longest.is_some_and(|longest| longest.position() <= index as f64) {
                break;
            }

            let found = self.nodes(&shape.item(index), &rival.item(index))?;
            gaps.extend(found.into_iter().map(|gap| gap.behind(step, shape)));
        }
        Ok(gaps)
    }

    /// Most schemas list their fields and say nothing of other keys, which strictly accepts any
    /// value under any other name. Then every new optional parameter would be a breaking change, so
    /// it is assumed that nobody was passing a key of that very name before it was declared.
    fn members(&mut self, shape: &Rc<Shape<'a>>, rival: &Shape<'a>) -> Gaps<'a> {
        let required: HashSet<&str> = shape.required().map(|(name, _)| name).collect();
        let is_root = (shape.layers.first()).is_some_and(|layer| ptr::eq(*layer, self.wider.root));
        let lists_its_fields =
            shape.is_silent_about_other_keys() && (is_root || shape.declared().next().is_some());

        let mut gaps = Vec::new();
        let mut seen = HashSet::default();
        for name in (shape.declared().chain(rival.declared())).filter(|name| seen.insert(*name)) {
            self.wider.budget.spend(shape.layers.len())?;
            let from = shape.member(Some(name));
            if !(lists_its_fields && from.is_empty() && !required.contains(name)) {
                let found = self.nodes(&from, &rival.member_at_strictest(name))?;
                gaps.extend(
                    found
                        .into_iter()
                        .map(|gap| gap.behind(Step::Member(name), shape)),
                );
            }
        }
        let found = self.nodes(&shape.member(None), &rival.member(None))?;
        gaps.extend(
            found
                .into_iter()
                .map(|gap| gap.behind(Step::OtherMember, shape)),
        );

        for (name, entry) in rival
            .required()
            .filter(|(name, _)| !required.contains(name))
        {
            let mut gap = Gap::new(shape, Kind::Object, Cause::Required);
            gap.sites[1] = Site {
                schema: None,
                rule: Some(entry),
            };
            gaps.push(gap.behind(Step::Absent(name), shape));
        }
        Ok(gaps)
    }
}

/// All of a shape's values of one kind, where there are few enough to try one by one.
fn finite_values(shape: &Shape, kind: Kind, rivals: &[&Shape]) -> Option<Vec<Value>> {
    const WIDEST_RANGE: f64 = 100.0;
    let mut values: Vec<Value> = match (&shape.values, kind) {
        (Some(listed), _) => {
            let of_kind = listed.list.iter().filter(|value| Kind::of(value) == kind);
            of_kind.map(|value| (*value).clone()).collect()
        }
        (None, Kind::Null) => vec![Value::Null],
        (None, Kind::Boolean) => vec![true.into(), false.into()],
        (None, Kind::Integer) if rivals.iter().all(|rival| rival.values.is_some()) => {
            let [low, high] = End::BOTH.map(|end| Some(Limit::of(shape, kind, end)?.position()));
            let (low, high) = (low?, high?);
            let is_short = high - low <= WIDEST_RANGE && low.abs() < 1e15;
            is_short.then(|| (low as i64..=high as i64).map(Value::from).collect())?
        }
        _ => return None,
    };
    values.retain(|value| !rules::surely_refuses(shape, kind, value));
    Some(values)
}

/// One gap for each cause, with the values of like gaps gathered into one list.
fn merged(gaps: Vec<Gap>) -> Vec<Gap> {
    let mut places = HashMap::default();
    let mut merged: Vec<Gap> = Vec::new();
    for gap in gaps {
        let at = *places.entry(gap.identity()).or_insert(merged.len());
        let Some(first) = merged.get_mut(at) else {
            merged.push(gap);
            continue;
        };
        let is_certain = first.is_certain || gap.is_certain;
        match (&mut first.cause, &gap.cause) {
            (Cause::Values(all), Cause::Values(more)) if gap.trail.is_empty() => {
                all.extend_from_slice(more);
            }
            // Further down, an equal gap is the same definition reached by another path.
            _ if gap.trail.len() < first.trail.len() => *first = gap,
            _ => {}
        }
        first.is_certain = is_certain;
    }
    merged
}
