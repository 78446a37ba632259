//! Finds all that a Rust type refuses in a value, though serde stops at the first.
//!
//! Each part that is refused is taken out of a copy, which is then tried again.

use std::fmt::Write;

use serde::de::DeserializeOwned;
use serde_json::Value;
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

/// What `T` refuses in the argument called `name`, which is empty for one that is spread.
pub(crate) fn problems<T: DeserializeOwned>(name: &str, value: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    if T::deserialize(value).is_ok() {
        return problems;
    }
    let mut rest = value.clone();
    // By their places in `value`.
    let mut removed: Vec<Vec<Step>> = Vec::new();
    while let Some((mut path, reason)) = first_refusal::<T>(&rest) {
        let place = as_sent(&path, &removed);
        // A container that lacks what was taken out has no fault of its own.
        if !removed.iter().any(|gone| gone.starts_with(&place)) {
            let got = find(&mut rest, &path).map(|got| format!("; got {}", shown(got)));
            problems.push(Problem {
                path: written(name, &place),
                complaint: format!("is not valid ({reason}){}.", got.unwrap_or_default()),
            });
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

fn first_refusal<T: DeserializeOwned>(value: &Value) -> Option<(Vec<Step>, String)> {
    let error = serde_path_to_error::deserialize::<_, T>(value).err()?;
    let path = error.path().iter().map_while(|segment| match segment {
        Segment::Seq { index } => Some(Step::Index(*index)),
        Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Key(key.clone())),
        Segment::Unknown => None,
    });
    Some((path.collect(), abridged(&error.inner().to_string(), 200)))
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
    let Some(items) =
        find(value, path).map(|list| std::mem::replace(list, Value::Array(Vec::new())))
    else {
        return false;
    };
    let is_refused = first_refusal::<T>(value).is_some_and(|(refused, _)| refused == path);
    if let Some(list) = find(value, path) {
        *list = items;
    }
    is_refused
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
