//! Turns a gap into a whole value that falls through it, confirmed by a validator.

use std::cell::OnceCell;

use jsonschema::Validator;
use plaintool_schema::{multiplies, pointer::escape};
use serde_json::Value;

use super::budget::Budget;
use super::document::Document;
use super::gap::{Cause, Gap, Step};
use super::kind::Kind;
use super::sample::{self, Sampler};
use super::shape::Shape;

pub(super) const OTHER_KEY: &str = "undeclared";
const LOOKUPS_PER_STEP: usize = 8;

pub(super) struct Witnesses<'s, 'a> {
    wider: &'s Document<'a>,
    narrower: &'s Document<'a>,
    budget: Budget,
    validators: OnceCell<Option<(Validator, Validator)>>,
}

impl<'s, 'a> Witnesses<'s, 'a> {
    pub fn new(wider: &'s Document<'a>, narrower: &'s Document<'a>) -> Self {
        let validators = OnceCell::new();
        Self {
            wider,
            narrower,
            budget: Budget::for_examples(wider.root, narrower.root),
            validators,
        }
    }

    /// A value that the wider schema accepts, and that the narrower refuses because of this gap.
    pub fn find(&self, gap: &Gap<'a>) -> Option<Value> {
        self.budget.spend(1).ok()?;
        let build = || validator(self.wider.root).zip(validator(self.narrower.root));
        let (wider, narrower) = self.validators.get_or_init(build).as_ref()?;
        let sampler = Sampler::new(self.wider, &self.budget);
        probes(gap, sampler).into_iter().find_map(|probe| {
            // A validator looks at every property that an object on the way declares.
            self.budget.spend(1).ok()?;
            let declared = gap.trail.iter().map(|(_, own)| own.declared().count());
            self.budget
                .spend(declared.sum::<usize>() / LOOKUPS_PER_STEP)
                .ok()?;
            let mut pointer = String::new();
            let value = gap.trail.iter().try_fold(probe, |inner, (step, holder)| {
                wrap(inner, *step, holder, sampler, &mut pointer)
            })?;
            let is_witness =
                wider.is_valid(&value) && is_refused_at(narrower, &value, &pointer, gap);
            is_witness.then_some(value)
        })
    }
}

fn validator(schema: &Value) -> Option<Validator> {
    if multiplies(schema) {
        return None;
    }
    jsonschema::options()
        .should_validate_formats(false)
        .build(schema)
        .ok()
}

/// Another change may refuse the same value, and that would prove nothing about this one.
fn is_refused_at(validator: &Validator, value: &Value, pointer: &str, gap: &Gap) -> bool {
    validator.iter_errors(value).any(|error| {
        let (place, keyword) = (error.instance_path().as_str(), error.kind().keyword());
        let is_around = pointer
            .strip_prefix(place)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        match &gap.cause {
            _ if matches!(keyword, "anyOf" | "oneOf") => is_around,
            Cause::Required => keyword == "required" && place == pointer,
            Cause::Rule(_, [_, Some(rule)]) if rule.scope().0.is_none() && rule.keyword != "if" => {
                keyword == rule.keyword && place == pointer
            }
            _ if gap.is_closed_key() => is_around && keyword != "required",
            _ => place
                .strip_prefix(pointer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        }
    })
}

/// Values to try at the end of the gap's trail, the likeliest first.
fn probes<'a>(gap: &Gap<'a>, sampler: Sampler<'_, 'a>) -> Vec<Value> {
    const MOST_LISTED: usize = 200;
    let (shape, kind) = (&*gap.shape, gap.kind);
    let rule = match &gap.cause {
        Cause::Values(values) => return values.iter().take(MOST_LISTED).cloned().collect(),
        Cause::Rule(_, [_, rule]) => *rule,
        _ => None,
    };
    if let Some(listed) = &shape.values {
        return listed
            .list
            .iter()
            .take(MOST_LISTED)
            .map(|value| (*value).clone())
            .collect();
    }
    let edge = rule.and_then(|rule| rule.value.as_f64());
    let lengths = edge
        .into_iter()
        .flat_map(|edge| [edge + 1.0, edge - 1.0])
        .map(|own| own as usize);
    let mut probes = Vec::from_iter(sampler.of(shape, kind));
    match kind {
        Kind::Integer | Kind::Fraction => probes.extend(sample::numbers(shape, kind, edge)),
        Kind::String => {
            let patterns = shape
                .rules("pattern")
                .filter_map(|rule| rule.value.as_str());
            let repeats = lengths
                .clone()
                .map(|length| length as u32)
                .chain([0, 1, 2, 40, 41]);
            let matching = patterns.flat_map(|pattern| {
                repeats
                    .clone()
                    .filter_map(move |times| sample::matching(pattern, times))
            });
            probes.extend(
                lengths
                    .filter_map(sample::string_of_length)
                    .chain(matching)
                    .map(Value::from),
            );
            probes.extend(["Example 1!", "1", ""].map(Value::from));
        }
        Kind::Array => {
            let arrays = lengths
                .chain([1, 2])
                .filter_map(|length| sampler.array(shape, length));
            probes.extend(arrays.map(Value::from));
        }
        Kind::Object if rule.is_some() => {
            // Rules about several members show when one, or all, of the optional ones are added.
            let required = || shape.required().map(|(name, _)| name);
            let with_one = (shape.declared().chain([OTHER_KEY]).take(MOST_LISTED))
                .map(|name| sampler.object(shape, required().chain([name])));
            let with_all = sampler.object(shape, required().chain(shape.declared()));
            probes.extend(with_one.chain([with_all]).flatten().map(Value::from));
        }
        Kind::Boolean => probes.push(false.into()),
        Kind::Object | Kind::Null => {}
    }
    probes
}

/// Puts a value into a small one of the shape that holds it, and extends its pointer to match.
fn wrap<'a>(
    inner: Value,
    step: Step<'a>,
    holder: &Shape<'a>,
    sampler: Sampler<'_, 'a>,
    pointer: &mut String,
) -> Option<Value> {
    let name = match step {
        Step::Absent(_) => return Some(inner),
        Step::Item(index) | Step::Items(index) => {
            let mut items = sampler.array(holder, index + 1)?;
            items[index] = inner;
            pointer.insert_str(0, &format!("/{index}"));
            return Some(items.into());
        }
        Step::Member(name) => name,
        Step::OtherMember => OTHER_KEY,
    };
    let others = holder
        .required()
        .map(|(name, _)| name)
        .filter(|other| *other != name);
    let mut members = sampler.object(holder, others)?;
    members.insert(name.to_owned(), inner);
    pointer.insert_str(0, &format!("/{}", escape(name)));
    Some(members.into())
}
