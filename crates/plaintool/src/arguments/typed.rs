//! Finds all that a Rust type refuses in a value, though serde stops at the first.
//!
//! Each part that is refused is taken out of a copy, which is then tried again.

use std::fmt::Write;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use serde_path_to_error::Segment;

use super::{
    Problem, abridged,
    problem::{MAX_LISTED, shown},
};

/// Each problem takes a few tries: one for itself, and one for each container that it spoils.
const MAX_TRIES: usize = 4 * MAX_LISTED;

#[derive(Clone, PartialEq)]
enum Step {
    Key(String),
    Index(usize),
}

/// Where, and why.
type Refusal = (Vec<Step>, String);

/// What `T` refuses in the argument called `name`, which is empty for one that is spread.
pub(crate) fn problems<T: DeserializeOwned>(name: &str, value: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    if T::deserialize(value).is_ok() {
        return problems;
    }
    let mut rest = value.clone();
    let mut tries = MAX_TRIES;
    // By their places in `value`.
    let mut removed: Vec<Vec<Step>> = Vec::new();
    while let Some((mut path, reason)) = first_refusal::<T>(&rest) {
        let place = as_sent(&path, &removed);
        // A container that lacks what was taken out has no fault of its own.
        if !removed.iter().any(|gone| gone.starts_with(&place)) {
            let mut inside = Inside {
                holder: &path,
                tries: &mut tries,
            };
            let mut found = inside.refusals::<T>(&mut rest, &path);
            if found.is_empty() {
                found.push((path.clone(), reason));
            }
            for (path, reason) in found {
                let got = refused_value::<T>(&mut rest, &path).map(|got| format!("; got {got}"));
                problems.push(Problem {
                    path: written(name, &as_sent(&path, &removed)),
                    complaint: format!("is not valid ({reason}){}.", got.unwrap_or_default()),
                    is_about_pattern: false,
                });
            }
        }
        // The items after a gap in a tuple would be read as other types, so all of it goes.
        while let [holder @ .., Step::Index(_)] = &path[..]
            && is_tuple::<T>(&mut rest, holder)
        {
            path.pop();
        }
        removed.push(as_sent(&path, &removed));
        if remove(&mut rest, &path).is_none()
            || problems.len() > MAX_LISTED
            || removed.len() > MAX_TRIES
        {
            break;
        }
    }
    problems
}

fn first_refusal<T: DeserializeOwned>(value: &Value) -> Option<Refusal> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    let path = error.path().iter().map_while(|segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Key(key.clone())),
        Segment::Unknown => None,
    });
    Some((path.collect(), abridged(&error.inner().to_string(), 200)))
}

/// The first refusal while `stand_in` is at the path.
fn refusal_with<T: DeserializeOwned>(
    value: &mut Value,
    path: &[Step],
    stand_in: Value,
) -> Option<Refusal> {
    let own = std::mem::replace(find(value, path)?, stand_in);
    let refusal = first_refusal::<T>(value);
    *find(value, path)? = own;
    refusal
}

/// A value that does not fit where this one does.
fn unlike(value: &Value) -> Value {
    if value.is_boolean() {
        json!([])
    } else {
        json!(true)
    }
}

/// The value to show, unless it is its key in a map that is refused.
fn refused_value<T: DeserializeOwned>(value: &mut Value, path: &[Step]) -> Option<String> {
    let got = find(value, path)?;
    let text = shown(got);
    let other = unlike(got);
    let is_key = matches!(path, [.., Step::Key(_)])
        && first_refusal::<T>(value).is_some_and(|refusal| {
            refusal.0 == path && refusal_with::<T>(value, path, other) == Some(refusal)
        });
    (!is_key).then_some(text)
}

/// A search inside a flattened struct or an internally tagged enum. serde reads those from a copy,
/// and so blames the whole.
struct Inside<'a> {
    /// The path that serde gives.
    holder: &'a [Step],
    tries: &'a mut usize,
}

impl Inside<'_> {
    /// Builds the object at `path` up from nothing, and lists each field that spoils it.
    fn refusals<T: DeserializeOwned>(&mut self, value: &mut Value, path: &[Step]) -> Vec<Refusal> {
        let Some(mut untried) = find(value, path).and_then(|found| found.as_object().cloned())
        else {
            return Vec::new();
        };
        let mut refusals = Vec::new();
        let mut good = Map::new();
        let mut lacking = self.reason::<T>(value, path, &good);
        if lacking
            .as_deref()
            .is_some_and(|reason| missing(reason).is_none())
        {
            return refusals;
        }
        while *self.tries > 0 {
            // A tag has to be there before anything else is read.
            let wanted = lacking.as_deref().and_then(missing);
            let next = wanted.filter(|key| untried.contains_key(*key));
            let next = next
                .map(str::to_owned)
                .or_else(|| untried.keys().next().cloned());
            let Some((key, field)) = next.and_then(|key| untried.shift_remove_entry(&key)) else {
                break;
            };
            let other = unlike(&field);
            good.insert(key.clone(), field);
            let reason = match self.reason::<T>(value, path, &good) {
                Some(reason) if missing(&reason).is_none() => reason,
                reason => {
                    lacking = reason;
                    continue;
                }
            };
            let place = [path, &[Step::Key(key.clone())]].concat();
            let whole =
                find(value, path).map(|whole| std::mem::replace(whole, good.clone().into()));
            // Where serde does name the field, the type refuses the fields together.
            if refusal_with::<T>(value, &place, other).is_some_and(|(at, _)| at == self.holder) {
                let deeper = self.refusals::<T>(value, &place);
                refusals.extend(deeper.is_empty().then_some((place, reason)));
                refusals.extend(deeper);
            }
            if let (Some(whole), Some(part)) = (whole, find(value, path)) {
                *part = whole;
            }
            good.shift_remove(&key);
        }
        refusals
    }

    /// Why the holder is refused when the object at `path` has only these fields.
    fn reason<T: DeserializeOwned>(
        &mut self,
        value: &mut Value,
        path: &[Step],
        fields: &Map<String, Value>,
    ) -> Option<String> {
        *self.tries = self.tries.saturating_sub(1);
        let (at, reason) = refusal_with::<T>(value, path, fields.clone().into())?;
        (at == self.holder).then_some(reason)
    }
}

/// The name in serde's words for a field that is not there.
fn missing(reason: &str) -> Option<&str> {
    reason.strip_prefix("missing field `")?.strip_suffix('`')
}

/// The path as it was before earlier items were taken out of its lists.
fn as_sent(path: &[Step], removed: &[Vec<Step>]) -> Vec<Step> {
    let mut place = Vec::new();
    for step in path {
        let is_sibling =
            |gone: &&Vec<Step>| gone.len() == place.len() + 1 && gone.starts_with(&place);
        let step = match step {
            Step::Index(index) => Step::Index(index + removed.iter().filter(is_sibling).count()),
            key => key.clone(),
        };
        place.push(step);
    }
    place
}

/// Whether the list at this path is refused when it is empty.
fn is_tuple<T: DeserializeOwned>(value: &mut Value, path: &[Step]) -> bool {
    refusal_with::<T>(value, path, json!([])).is_some_and(|(refused, _)| refused == path)
}

fn find<'a>(value: &'a mut Value, path: &[Step]) -> Option<&'a mut Value> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}

fn remove(value: &mut Value, path: &[Step]) -> Option<Value> {
    let (last, holder) = path.split_last()?;
    match (find(value, holder)?, last) {
        (Value::Object(fields), Step::Key(key)) => fields.shift_remove(key),
        (Value::Array(items), Step::Index(index)) if *index < items.len() => {
            Some(items.remove(*index))
        }
        _ => None,
    }
}

fn written(name: &str, path: &[Step]) -> String {
    let mut text = name.to_owned();
    for step in path {
        let _ = match step {
            Step::Key(key) if text.is_empty() => write!(text, "{}", abridged(key, 80)),
            Step::Key(key) => write!(text, ".{}", abridged(key, 80)),
            Step::Index(index) => write!(text, "[{index}]"),
        };
    }
    text
}
