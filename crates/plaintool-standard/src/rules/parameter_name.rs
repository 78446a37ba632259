//! A parameter's name is one that every model API accepts.

use super::{Check, Definition, Report, Rule};
use crate::{Field, Place};

/// `parameter-name`.
pub const RULE: Rule = Rule(&Definition {
    id: "parameter-name",
    reason: "One odd property name makes a model API refuse every later request of the conversation.",
    bad: "filter[tag]",
    good: "filter_tag",
    check: Check::Field(check),
});

fn check(path: &[&str], field: &Field, report: &mut Report) {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    if !(1..=64).contains(&field.name.len()) || !field.name.chars().all(allowed) {
        report.add(
            Place::parameter(path),
            format!("model APIs refuse the name `{}`", field.name),
            "use 1 to 64 of A-Z, a-z, 0-9, `_`, `-` and `.`",
        );
    }
}
