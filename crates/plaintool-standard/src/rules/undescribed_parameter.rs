//! Every parameter and field has a description.

use super::{Check, Definition, Report, Rule};
use crate::{Field, Place};

/// `undescribed-parameter`.
pub const RULE: Rule = Rule(&Definition {
    id: "undescribed-parameter",
    reason: "A name and a type do not tell the model the format, the unit or where the value comes from.",
    bad: "depth: f64",
    good: "/// How far to extrude, in mm.\ndepth: f64",
    check: Check::Field(check),
});

fn check(path: &[&str], field: &Field, report: &mut Report) {
    if field.description.trim().is_empty() {
        report.add(
            Place::parameter(path),
            format!("`{}` has no description", path.join(".")),
            "describe it: what it holds, with its unit or an example",
        );
    }
}
