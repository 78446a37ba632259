//! The description of `input_data` names its required fields.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Place, text};

/// `input-data-line`.
pub const RULE: Rule = Rule(&Definition {
    id: "input-data-line",
    reason: "Clients flatten or cut nested schemas, and this line may be all that the model sees of the object.",
    bad: "input_data: The extrusion to make.",
    good: "input_data: The extrusion to make. `sketch_name` and `depth` (mm) are required.",
    check: Check::Tool(check),
});

/// The name of the one object in which some tools take all their arguments.
pub const PARAMETER: &str = "input_data";

fn check(tool: &Draft, report: &mut Report) {
    let Some(input) = tool
        .parameters
        .iter()
        .find(|parameter| parameter.name == PARAMETER)
    else {
        return;
    };
    let named = |name: &str| text::identifiers(&input.description).any(|word| word == name);
    let required = input.fields.iter().filter(|field| field.required);
    let missing: Vec<&str> = required
        .map(|field| field.name.as_str())
        .filter(|name| !named(name))
        .collect();
    if !missing.is_empty() && !input.description.trim().is_empty() {
        report.add(
            Place::parameter(&[PARAMETER]),
            format!(
                "the description of `{PARAMETER}` does not name what is required: `{}`",
                missing.join("`, `")
            ),
            "say what the object holds and which fields are required, \
             as in \"The extrusion to make. `sketch_name` and `depth` (mm) are required.\"",
        );
    }
}
