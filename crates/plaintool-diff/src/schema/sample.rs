//! Makes up small values that a shape is likely to accept. A validator has the last word on them.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value};

use super::budget::Budget;
use super::document::Document;
use super::kind::Kind;
use super::limit::{End, Limit, Number};
use super::shape::Shape;

/// A longer string or array makes a poor example.
pub(super) const LONGEST: usize = 5_000;
const DEEPEST: usize = 12;
/// About as much text as takes the memory of one value.
const BYTES_PER_STEP: usize = 64;
const WORD: &str = "example";

const FORMATS: [(&str, &str); 7] = [
    ("date", "2030-01-31"),
    ("date-time", "2030-01-31T12:00:00Z"),
    ("time", "12:00:00Z"),
    ("email", "someone@example.com"),
    ("uri", "https://example.com/"),
    ("url", "https://example.com/"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
];

#[derive(Clone, Copy)]
pub(super) struct Sampler<'s, 'a> {
    document: &'s Document<'a>,
    budget: &'s Budget,
    depth: usize,
}

impl<'s, 'a> Sampler<'s, 'a> {
    pub fn new(document: &'s Document<'a>, budget: &'s Budget) -> Self {
        Self {
            document,
            budget,
            depth: 0,
        }
    }

    pub fn of_node(self, node: &[&'a Value]) -> Option<Value> {
        let depth = self.depth + 1;
        if depth > DEEPEST || self.budget.spend(1).is_err() {
            return None;
        }
        let shapes = self.document.shapes(node).ok()?;
        let inner = Self { depth, ..self };
        (shapes.iter()).find_map(|shape| shape.kinds.iter().find_map(|kind| inner.of(shape, kind)))
    }

    pub fn of(self, shape: &Shape<'a>, kind: Kind) -> Option<Value> {
        if let Some(listed) = &shape.values {
            let value = (listed.list.iter().copied()).find(|value| Kind::of(value) == kind)?;
            self.pay_for(&value.to_string())?;
            return Some(value.clone());
        }
        match kind {
            Kind::Null => Some(Value::Null),
            Kind::Boolean => Some(true.into()),
            Kind::Integer | Kind::Fraction => numbers(shape, kind, None).into_iter().next(),
            Kind::String => {
                let text = string(shape)?;
                self.pay_for(&text)?;
                Some(text.into())
            }
            Kind::Array => self.array(shape, 0).map(Value::from),
            Kind::Object => self
                .object(shape, shape.required().map(|(name, _)| name))
                .map(Value::from),
        }
    }

    fn pay_for(self, text: &str) -> Option<()> {
        self.budget.spend(text.len() / BYTES_PER_STEP).ok()
    }

    /// An array of at least this length.
    pub fn array(self, shape: &Shape<'a>, length: usize) -> Option<Vec<Value>> {
        let length = length.max(shortest(shape, Kind::Array));
        (length <= LONGEST).then(|| {
            (0..length)
                .map(|at| self.of_node(&shape.item(at)))
                .collect()
        })?
    }

    pub fn object(
        self,
        shape: &Shape<'a>,
        names: impl Iterator<Item = &'a str>,
    ) -> Option<Map<String, Value>> {
        let member = |name: &str| Some((name.to_owned(), self.of_node(&shape.member(Some(name)))?));
        names.map(member).collect()
    }
}

/// Numbers within the shape's bounds: plain ones, and those next to a bound or to `edge`.
pub(super) fn numbers(shape: &Shape, kind: Kind, edge: Option<f64>) -> Vec<Value> {
    let limits: Vec<Limit> = End::BOTH
        .into_iter()
        .filter_map(|end| Limit::of(shape, kind, end))
        .collect();
    let step = shape
        .rules("multipleOf")
        .find_map(|rule| rule.value.as_f64());
    let anchors = edge
        .into_iter()
        .chain([1.0])
        .chain(limits.iter().map(Limit::position));
    let mut numbers: Vec<f64> = anchors
        .flat_map(|anchor| [0.0, 1.0, -1.0, 0.5, -0.5, 0.01, -0.01].map(|offset| anchor + offset))
        .collect();
    if let Some(step) = step {
        let multiples = |number: f64| {
            [number / step].map(|times| [times.ceil(), times.floor(), times.ceil() + 1.0])
        };
        numbers = numbers
            .into_iter()
            .flat_map(multiples)
            .flatten()
            .map(|times| times * step)
            .collect();
    }
    (numbers.into_iter())
        .filter(|&number| {
            limits
                .iter()
                .all(|limit| limit.admits(Number::from(number)))
        })
        .map(|number| match number as i64 {
            whole if whole as f64 == number => Value::from(whole),
            _ => Value::from(number),
        })
        .filter(|value| Kind::of(value) == kind)
        .collect()
}

fn string(shape: &Shape) -> Option<String> {
    let text = |keyword| shape.rules(keyword).find_map(|rule| rule.value.as_str());
    if let Some(pattern) = text("pattern") {
        let example = shape
            .rules("examples")
            .find_map(|rule| rule.value[0].as_str());
        return (example.or(text("default")).map(str::to_owned)).or_else(|| matching(pattern, 1));
    }
    if let Some((_, example)) = FORMATS
        .iter()
        .find(|(name, _)| Some(*name) == text("format"))
    {
        return Some((*example).to_owned());
    }
    let longest = Limit::of(shape, Kind::String, End::Upper);
    let longest = longest.map_or(WORD.len(), |limit| limit.position() as usize);
    string_of_length(WORD.len().min(longest).max(shortest(shape, Kind::String)))
}

pub(super) fn string_of_length(length: usize) -> Option<String> {
    (length <= LONGEST).then(|| WORD.chars().cycle().take(length).collect())
}

fn shortest(shape: &Shape, kind: Kind) -> usize {
    Limit::of(shape, kind, End::Lower).map_or(0, |limit| limit.position() as usize)
}

/// A string that matches, in which each part is repeated as near to `repeats` times as it may be.
/// An even `repeats` takes the last of each choice, and an odd one the first.
pub(super) fn matching(pattern: &str, repeats: u32) -> Option<String> {
    spell(&regex_syntax::parse(pattern).ok()?, repeats)
}

fn spell(pattern: &Hir, repeats: u32) -> Option<String> {
    let takes_last = repeats.is_multiple_of(2);
    let text = match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).ok()?,
        HirKind::Class(Class::Unicode(class)) => {
            let has = |own: &char| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(own))
            };
            let mut readable = ('a'..='z')
                .chain('0'..='9')
                .chain('A'..='Z')
                .chain(['-', '_', ' '])
                .filter(has);
            let chosen = if takes_last {
                readable.next_back()
            } else {
                readable.next()
            };
            chosen.or(Some(class.iter().next()?.start()))?.into()
        }
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Capture(group) => spell(&group.sub, repeats)?,
        HirKind::Alternation(choices) => spell(
            if takes_last {
                choices.last()?
            } else {
                choices.first()?
            },
            repeats,
        )?,
        HirKind::Concat(parts) => parts
            .iter()
            .map(|part| spell(part, repeats))
            .collect::<Option<_>>()?,
        HirKind::Repetition(repetition) => {
            let times = repeats
                .min(repetition.max.unwrap_or(u32::MAX))
                .max(repetition.min) as usize;
            let once = spell(&repetition.sub, repeats)?;
            (once.len().saturating_mul(times) <= LONGEST).then(|| once.repeat(times))?
        }
    };
    (text.len() <= LONGEST).then_some(text)
}
