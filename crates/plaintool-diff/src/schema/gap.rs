//! Values that one schema accepts and another refuses, and how to say so.

use std::rc::Rc;

use serde_json::Value;

use super::kind::{Kind, Kinds};
use super::role::{Path, Role};
use super::shape::{Rule, Shape};
use crate::change::quote;

/// One reason why a value of the wider schema may fail the narrower.
#[derive(Debug, Clone)]
pub(super) struct Gap<'a> {
    /// The way down to it, innermost first, with the wider schema's shape before each step.
    pub trail: Vec<(Step<'a>, Rc<Shape<'a>>)>,
    /// The wider schema's shape at the end of the trail, and the kind of value concerned.
    pub shape: Rc<Shape<'a>>,
    pub kind: Kind,
    pub cause: Cause<'a>,
    /// Where it is written, in the wider schema and in the narrower.
    pub sites: [Site<'a>; 2],
    /// Whether such a value surely exists.
    pub is_certain: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step<'a> {
    Member(&'a str),
    /// A member whose absence is the point.
    Absent(&'a str),
    /// A member that neither schema declares.
    OtherMember,
    /// One of a tuple's leading items.
    Item(usize),
    /// Any item from this index on.
    Items(usize),
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site<'a> {
    pub schema: Option<&'a Value>,
    pub rule: Option<&'a Value>,
}

/// Each pair is of the wider schema and then the narrower.
#[derive(Debug, Clone)]
pub(super) enum Cause<'a> {
    Type([Kinds; 2]),
    /// These values are missing from a list.
    Values(Vec<Value>),
    /// Only the narrower has a list of values.
    Listed(Vec<&'a Value>),
    /// A rule, known by the keyword that stands for its family.
    Rule(&'static str, [Option<Rule<'a>>; 2]),
    Required,
    /// A union lacks the variant with this tag.
    Variant(&'a str, &'a Value),
}

/// Puts a pair of the wider and the narrower in the order of old and new.
pub(super) fn in_time_order<T>([wider, narrower]: [T; 2], is_narrowing: bool) -> [T; 2] {
    if is_narrowing {
        [wider, narrower]
    } else {
        [narrower, wider]
    }
}

impl Step<'_> {
    /// Each index at which two arrays may differ: their tuples' places, and then the rest.
    pub fn through_items(pair: [&Shape; 2]) -> impl Iterator<Item = (usize, Self)> {
        let leading = pair[0].tuple_length().max(pair[1].tuple_length());
        let places = (0..leading).map(|index| (index, Self::Item(index)));
        places.chain([(leading, Self::Items(leading))])
    }

    pub fn extend(self, path: &str) -> Path {
        let dot = if path.is_empty() { "" } else { "." };
        match self {
            Self::Member(name) | Self::Absent(name) => format!("{path}{dot}{name}"),
            Self::OtherMember => format!("{path}{dot}*"),
            Self::Item(index) => format!("{path}[{index}]"),
            Self::Items(_) => format!("{path}[]"),
        }
    }
}

impl Cause<'_> {
    /// The family of a cause whose message already tells both directions.
    pub fn rule(&self) -> Option<&'static str> {
        match self {
            Self::Type(_) => Some("type"),
            Self::Rule(family, _) => Some(family),
            _ => None,
        }
    }
}

impl<'a> Gap<'a> {
    pub fn new(shape: &Rc<Shape<'a>>, kind: Kind, cause: Cause<'a>) -> Self {
        let rules = match &cause {
            Cause::Rule(_, rules) => rules.map(|rule| Some(rule?.value)),
            _ => [None; 2],
        };
        Self {
            trail: Vec::new(),
            shape: Rc::clone(shape),
            kind,
            cause,
            sites: rules.map(|rule| Site { schema: None, rule }),
            is_certain: true,
        }
    }

    pub fn uncertain(mut self) -> Self {
        self.is_certain = false;
        self
    }

    /// The same gap, seen from the shape that holds it.
    pub fn behind(mut self, step: Step<'a>, holder: &Rc<Shape<'a>>) -> Self {
        self.trail.push((step, Rc::clone(holder)));
        self
    }

    pub fn path(&self) -> Path {
        self.path_to(0)
    }

    fn path_to(&self, steps_short: usize) -> Path {
        let steps = self.trail[steps_short..].iter().rev();
        steps.fold(Path::new(), |path, (step, _)| step.extend(&path))
    }

    /// Whether the narrower schema refuses a key outright.
    pub fn is_closed_key(&self) -> bool {
        matches!(self.cause, Cause::Type([_, Kinds::NONE]))
            && matches!(
                self.trail.first(),
                Some((Step::Member(_) | Step::OtherMember, _))
            )
    }

    /// What sets this gap apart from others, wherever it is reached from.
    pub fn identity(&self) -> impl std::hash::Hash + Eq + use<'a> {
        let address = |value: Option<&Value>| value.map(std::ptr::from_ref);
        let sites = self
            .sites
            .map(|site| (address(site.schema), address(site.rule)));
        let last_step = self.trail.first().map(|(step, _)| step.extend(""));
        let tag = match self.cause {
            Cause::Variant(_, tag) => address(Some(tag)),
            _ => None,
        };
        (
            sites,
            last_step,
            std::mem::discriminant(&self.cause),
            self.cause.rule(),
            tag,
        )
    }

    pub fn message(&self, role: Role, is_narrowing: bool) -> String {
        let subject = role.subject(&self.path());
        let (when, other_when) = match is_narrowing {
            true => ("now", "no longer"),
            false => ("no longer", "now"),
        };
        let accepts = match role {
            Role::Input => format!("{other_when} accepts"),
            Role::Output => format!("can {other_when} be"),
        };
        match &self.cause {
            Cause::Type(_) if self.is_closed_key() && self.trail[0].0 == Step::OtherMember => {
                let parent = role.subject(&self.path_to(1));
                format!("{parent} {other_when} allows keys that it does not declare")
            }
            Cause::Type([_, Kinds::NONE]) => format!("{subject} is {other_when} allowed"),
            Cause::Type(kinds) => {
                let [old, new] = in_time_order(*kinds, is_narrowing);
                format!("the type of {subject} changed from {old} to {new}")
            }
            Cause::Values(values) => format!("{subject} {accepts} {}", some_of(values)),
            Cause::Listed(values) => format!("{subject} is {when} limited to {}", some_of(values)),
            Cause::Required if role == Role::Input => format!("{subject} is {when} required"),
            Cause::Required => format!("{subject} is {when} always present"),
            Cause::Variant(name, tag) => {
                format!(
                    "{subject} {accepts} the variant whose `{name}` is {}",
                    quote(tag)
                )
            }
            Cause::Rule(_, rules) => {
                let written = |rule: Rule| format!("`{}: {}`", rule.keyword, quote(rule.value));
                let keyword = rules
                    .iter()
                    .flatten()
                    .next()
                    .map_or("", |rule| rule.keyword);
                match in_time_order(*rules, is_narrowing).map(|rule| rule.map(written)) {
                    [Some(old), Some(new)] if old != new => {
                        format!("{subject} had {old}, and now has {new}")
                    }
                    [None, Some(new)] => format!("{subject} now has {new}"),
                    [Some(old), None] => format!("{subject} no longer has {old}"),
                    _ => format!("the `{keyword}` of {subject} may have a new meaning"),
                }
            }
        }
    }
}

fn some_of(values: &[impl std::fmt::Display]) -> String {
    plaintool_report::some_of(values.iter().map(quote), 8)
}
