//! Bounds on a number, or on the length of a string, an array or an object.

use serde_json::Value;

use super::kind::Kind;
use super::shape::{Rule, Shape};

/// A number that keeps its order even where a float cannot tell two 64-bit integers apart.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Number {
    nearest: f64,
    remainder: i64,
}

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        let number = value.as_number()?;
        let nearest = number.as_f64()?;
        let remainder = number.as_i128().map_or(0, |exact| exact - nearest as i128) as i64;
        Some(Self { nearest, remainder })
    }

    /// What the bounds of its kind measure in a value.
    pub fn measure(value: &Value) -> Option<Self> {
        let length = match value {
            Value::String(text) => text.chars().count(),
            Value::Array(items) => items.len(),
            Value::Object(members) => members.len(),
            _ => return Self::of(value),
        };
        Some((length as f64).into())
    }

    fn negated(self) -> Self {
        Self {
            nearest: -self.nearest,
            remainder: -self.remainder,
        }
    }
}

impl From<f64> for Number {
    fn from(nearest: f64) -> Self {
        let remainder = 0;
        Self { nearest, remainder }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Lower,
    Upper,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    /// The keywords that bound this end of a kind, inclusively and exclusively.
    pub fn keywords(self, kind: Kind) -> Option<(&'static str, Option<&'static str>)> {
        let [lower, upper] = match kind {
            Kind::Integer | Kind::Fraction => [
                ("minimum", Some("exclusiveMinimum")),
                ("maximum", Some("exclusiveMaximum")),
            ],
            Kind::String => [("minLength", None), ("maxLength", None)],
            Kind::Array => [("minItems", None), ("maxItems", None)],
            Kind::Object => [("minProperties", None), ("maxProperties", None)],
            Kind::Boolean | Kind::Null => return None,
        };
        Some(if self == Self::Lower { lower } else { upper })
    }

    /// Turns the number line so that larger always means further inside.
    fn inward(self, number: Number) -> Number {
        match self {
            Self::Lower => number,
            Self::Upper => number.negated(),
        }
    }
}

/// The tightest bound that a shape puts on one end of a kind.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limit<'a> {
    end: End,
    /// How far in the bound lies, and whether it excludes that point. Larger is tighter.
    reach: (Number, bool),
    pub rule: Rule<'a>,
}

impl<'a> Limit<'a> {
    pub fn of(shape: &Shape<'a>, kind: Kind, end: End) -> Option<Self> {
        let (inclusive, exclusive) = end.keywords(kind)?;
        let limit = |rule: Rule<'a>, is_exclusive: bool| {
            let reach = (end.inward(Number::of(rule.value)?), is_exclusive);
            let reach = if kind == Kind::Fraction {
                reach
            } else {
                whole(reach)
            };
            let is_idle = !kind.is_number() && end == End::Lower && reach.0.nearest <= 0.0;
            (!is_idle).then_some(Self { end, reach, rule })
        };
        // Draft 4 has a flag beside the bound in place of a second bound.
        let is_flagged = |rule: Rule| exclusive.is_some_and(|flag| rule.layer[flag] == true);
        let inclusive = (shape.rules(inclusive)).filter_map(|rule| limit(rule, is_flagged(rule)));
        let exclusive = exclusive
            .into_iter()
            .flat_map(|keyword| shape.rules(keyword));
        inclusive
            .chain(exclusive.filter_map(|rule| limit(rule, true)))
            .reduce(|best, next| if next.reach > best.reach { next } else { best })
    }

    pub fn implies(&self, other: &Self) -> bool {
        self.reach >= other.reach
    }

    pub fn admits(&self, number: Number) -> bool {
        (self.end.inward(number), false) >= self.reach
    }

    /// Where the bound lies, to the precision of a float.
    pub fn position(&self) -> f64 {
        self.end.inward(self.reach.0).nearest
    }
}

/// Among whole numbers, "above 0" and "at least 1" are one bound.
fn whole((number, is_exclusive): (Number, bool)) -> (Number, bool) {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match number.nearest {
        nearest if nearest.abs() >= LARGEST_EXACT => (number, is_exclusive),
        nearest if is_exclusive => ((nearest.floor() + 1.0).into(), false),
        nearest => (nearest.ceil().into(), false),
    }
}

/// Whether `number` is a multiple of `step`; `None` where validators' rounding may decide.
pub(super) fn is_multiple(number: &Value, step: &Value) -> Option<bool> {
    let exact = |value: &Value| {
        let float = value
            .as_f64()
            .filter(|own| own.fract() == 0.0 && own.abs() < 1e15);
        (value.as_number()?.as_i128()).or(float.map(|own| own as i128))
    };
    match (exact(number), exact(step)) {
        (Some(number), Some(step)) => Some(number.checked_rem(step)? == 0),
        _ if Number::of(number)? == Number::of(step)? => Some(true),
        _ => None,
    }
}
