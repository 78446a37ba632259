//! The keywords that limit a value by itself, without looking inside it.

use std::rc::Rc;

use serde_json::Value;

use super::budget::TooComplex;
use super::document::Document;
use super::gap::{Cause, Gap};
use super::kind::Kind;
use super::limit::{End, Limit, Number, is_multiple};
use super::shape::{Rule, Shape};

/// The rival's rules that the shape's own do not imply.
pub(super) fn against_shape<'a>(
    shape: &Rc<Shape<'a>>,
    kind: Kind,
    rival: &Shape<'a>,
) -> Vec<Gap<'a>> {
    let mut gaps = bounds(shape, kind, rival, |limit, own| {
        own.is_some_and(|own| own.implies(limit))
    });
    for step in rival.rules("multipleOf").filter(|_| kind.is_number()) {
        let one = (kind == Kind::Integer).then_some(Value::from(1));
        let own_steps = shape.rules("multipleOf").map(|own| own.value).chain(&one);
        let verdicts: Vec<_> = own_steps.map(|own| is_multiple(own, step.value)).collect();
        if !verdicts.contains(&Some(true)) {
            gaps.push(unmet(shape, kind, step).uncertain());
        }
    }
    gaps.extend(unshared(shape, kind, rival));
    gaps
}

/// The rival's rules that one of the shape's values may break.
pub(super) fn against_value<'a>(
    shape: &Rc<Shape<'a>>,
    kind: Kind,
    value: &Value,
    rival: &Shape<'a>,
) -> Vec<Gap<'a>> {
    let size = Number::measure(value);
    let mut gaps = bounds(shape, kind, rival, |limit, _| {
        size.is_some_and(|size| limit.admits(size))
    });
    for step in rival.rules("multipleOf").filter(|_| kind.is_number()) {
        if is_multiple(value, step.value) != Some(true) && !has_equal(shape, step) {
            gaps.push(unmet(shape, kind, step).uncertain());
        }
    }
    gaps.extend(unshared(shape, kind, rival).map(Gap::uncertain));
    gaps
}

/// Whether a shape's bounds rule out a value that its list holds.
pub(super) fn surely_refuses(shape: &Shape, kind: Kind, value: &Value) -> bool {
    let mut limits = End::BOTH
        .into_iter()
        .filter_map(|end| Limit::of(shape, kind, end));
    let mut steps = shape.rules("multipleOf").filter(|_| kind.is_number());
    Number::measure(value).is_some_and(|size| limits.any(|limit| !limit.admits(size)))
        || steps.any(|step| is_multiple(value, step.value) == Some(false))
}

/// The rival's opaque rules that the shape does not have too.
pub(super) fn opaque<'a>(
    wider: &Document<'a>,
    shape: &Rc<Shape<'a>>,
    kind: Kind,
    narrower: &Document<'a>,
    rival: &Shape<'a>,
) -> Result<Vec<Gap<'a>>, TooComplex> {
    let mut gaps = Vec::new();
    'rules: for rule in rival.opaque_for(kind) {
        for own in shape
            .opaque
            .iter()
            .filter(|own| own.keyword == rule.keyword)
        {
            let mut is_same = true;
            for parts in parts_of_meaning(*own, rule) {
                is_same &= match parts {
                    [Some(own), Some(its)] => wider.means_the_same(own, narrower, its)?,
                    [own, its] => own == its,
                };
            }
            if is_same {
                continue 'rules;
            }
        }
        gaps.push(unmet(shape, kind, rule).uncertain());
    }
    Ok(gaps)
}

/// What must be alike for two opaque rules to mean the same.
fn parts_of_meaning<'a>(own: Rule<'a>, its: Rule<'a>) -> Vec<[Option<&'a Value>; 2]> {
    // These depend on every keyword beside them, or on something that is out of sight.
    if own.keyword.starts_with("unevaluated") || own.keyword.starts_with('$') {
        return vec![[Some(own.layer), Some(its.layer)]];
    }
    let keywords = [own.keyword]
        .into_iter()
        .chain(own.scope().1.iter().copied());
    keywords
        .map(|keyword| [own.layer.get(keyword), its.layer.get(keyword)])
        .collect()
}

fn bounds<'a>(
    shape: &Rc<Shape<'a>>,
    kind: Kind,
    rival: &Shape<'a>,
    is_met: impl Fn(&Limit, Option<&Limit>) -> bool,
) -> Vec<Gap<'a>> {
    let gap = |end: End| {
        let limit = Limit::of(rival, kind, end)?;
        let own = Limit::of(shape, kind, end);
        let rules = [own.map(|own| own.rule), Some(limit.rule)];
        let gap = Gap::new(shape, kind, Cause::Rule(end.keywords(kind)?.0, rules));
        // An object's size is also limited by its required and its allowed keys.
        let gap = if kind == Kind::Object {
            gap.uncertain()
        } else {
            gap
        };
        (!is_met(&limit, own.as_ref())).then_some(gap)
    };
    End::BOTH.into_iter().filter_map(gap).collect()
}

/// The rules that are met only by having the very same rule.
fn unshared<'a>(
    shape: &Rc<Shape<'a>>,
    kind: Kind,
    rival: &Shape<'a>,
) -> impl Iterator<Item = Gap<'a>> {
    let patterns = rival.rules("pattern").filter(move |_| kind == Kind::String);
    let formats = (rival.rules("format")).filter(move |_| kind == Kind::String || kind.is_number());
    let unique =
        (rival.rules("uniqueItems")).filter(move |rule| kind == Kind::Array && *rule.value == true);
    let rules = patterns.chain(formats).chain(unique);
    // One pattern may include another, and servers differ on whether they enforce a format.
    (rules.filter(|&rule| !has_equal(shape, rule)))
        .map(move |rule| unmet(shape, kind, rule).uncertain())
}

fn has_equal(shape: &Shape, rule: Rule) -> bool {
    shape.rules(rule.keyword).any(|own| own.value == rule.value)
}

fn unmet<'a>(shape: &Rc<Shape<'a>>, kind: Kind, rule: Rule<'a>) -> Gap<'a> {
    let own = shape.rules(rule.keyword).next();
    Gap::new(shape, kind, Cause::Rule(rule.keyword, [own, Some(rule)]))
}
