//! What a tool says of its own behaviour: hints, support level and tags.

use std::collections::BTreeSet;

use plaintool_catalog::{Hints, Tool};

use crate::change::transition;
use crate::{Change, Class};

/// A hint, as the promise that one of its values makes. Clients take silence for no promise.
struct Promise {
    key: &'static str,
    hint: fn(Hints) -> Option<bool>,
    made_by: bool,
    /// The protocol gives these no meaning on a tool that only reads.
    is_about_writes: bool,
    withdrawn: &'static str,
    made: &'static str,
}

const PROMISES: [Promise; 4] = [
    Promise {
        key: "readOnlyHint",
        hint: |hints| hints.read_only,
        made_by: true,
        is_about_writes: false,
        withdrawn: "the tool was read-only, and may now write",
        made: "the tool is now marked read-only",
    },
    Promise {
        key: "destructiveHint",
        hint: |hints| hints.destructive,
        made_by: false,
        is_about_writes: true,
        withdrawn: "the tool may now be destructive",
        made: "the tool is now marked as not destructive",
    },
    Promise {
        key: "idempotentHint",
        hint: |hints| hints.idempotent,
        made_by: true,
        is_about_writes: true,
        withdrawn: "the tool is no longer idempotent, so a repeated call may act twice",
        made: "the tool is now marked idempotent",
    },
    Promise {
        key: "openWorldHint",
        hint: |hints| hints.open_world,
        made_by: false,
        is_about_writes: false,
        withdrawn: "the tool may now reach the outside world",
        made: "the tool is now marked as not reaching the outside world",
    },
];

/// From least to most support.
const LEVELS: [&str; 4] = ["planned", "experimental", "beta", "stable"];

pub(crate) fn is_hint(key: &str) -> bool {
    PROMISES.iter().any(|promise| promise.key == key)
}

pub(crate) fn changes(old: &Tool, new: &Tool) -> Vec<Change> {
    let hints = [old.hints(), new.hints()];
    let of_hints = PROMISES.iter().filter_map(|promise| promise.change(hints));
    of_hints
        .chain(level(old, new))
        .chain(tags(old, new))
        .collect()
}

impl Promise {
    fn change(&self, hints: [Hints; 2]) -> Option<Change> {
        let [old, new] = hints.map(self.hint);
        if old == new {
            return None;
        }
        let is_moot = self.is_about_writes && hints.iter().any(|own| own.read_only == Some(true));
        let (class, message) = match [old, new].map(|hint| hint == Some(self.made_by)) {
            [true, false] if !is_moot => (Class::Breaking, self.withdrawn.to_owned()),
            [false, true] if !is_moot => (Class::Additive, self.made.to_owned()),
            // The change from reading to writing, or back, is reported already.
            _ if is_moot && hints[0].read_only != hints[1].read_only => return None,
            _ => {
                let [old, new] = [old, new].map(|hint| hint.map(|value| value.to_string()));
                let message = format!("`{}` {}, to no effect", self.key, transition(old, new));
                (Class::Cosmetic, message)
            }
        };
        Some(Change::new(
            class,
            format!("/annotations/{}", self.key),
            message,
        ))
    }
}

fn level(old: &Tool, new: &Tool) -> Option<Change> {
    let levels = [old.level(), new.level()];
    let ranks = levels.map(|level| LEVELS.iter().position(|known| Some(*known) == level));
    let class = match (levels, ranks) {
        ([old, new], _) if old == new => return None,
        ([_, Some("planned")], _) => Class::Breaking,
        ([_, Some("deprecated")], _) => Class::Routing,
        (_, [Some(old), Some(new)]) if new < old => Class::Breaking,
        ([Some("planned"), _], _) | (_, [_, Some(_)]) => Class::Additive,
        _ => Class::Unclassified,
    };
    let [old, new] = levels.map(|level| level.map(str::to_owned));
    let message = format!("the support level {}", transition(old, new));
    Some(Change::new(class, "/_meta", message))
}

/// Servers and clients filter tools by tag, so a tag decides who is offered the tool.
fn tags(old: &Tool, new: &Tool) -> Option<Change> {
    let [old, new] = [old, new].map(|tool| {
        let tags: BTreeSet<&str> = tool
            .tags()
            .filter(|tag| !tag.starts_with("level:"))
            .collect();
        (!tags.is_empty()).then(|| Vec::from_iter(tags).join(", "))
    });
    (old != new).then(|| {
        let message = format!("the tag list {}", transition(old, new));
        Change::new(Class::Routing, "/_meta", message)
    })
}
