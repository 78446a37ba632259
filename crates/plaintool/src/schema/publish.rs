//! Makes a portable schema into the one that clients see.

use plaintool_schema::keywords::rewrite;
use plaintool_standard::as_sent;
use serde_json::Value;

use super::{Direction, marker, phrases};

/// Tidies the descriptions and removes the markers. On an input, each description also gains
/// the default and the bounds, since some clients drop those keywords before the model sees them.
pub(crate) fn publish(mut schema: Value, direction: Direction) -> Value {
    rewrite(&mut schema, 0, &mut |node, _| tidy(node, direction));
    schema
}

fn tidy(schema: &mut Value, direction: Direction) {
    let written = as_sent(schema["description"].as_str().unwrap_or_default());
    let mut notes = if direction == Direction::Output {
        Vec::new()
    } else {
        input_notes(schema, &written)
    };
    if schema.get(marker::RECURSE).is_some() {
        notes.push("It has the same shape as the value that holds it.".into());
    }
    let Some(schema) = schema.as_object_mut() else {
        return;
    };

    let stop = if written.is_empty() || notes.is_empty() || written.ends_with(['.', '!', '?']) {
        ""
    } else {
        "."
    };
    let description = format!("{written}{stop} {}", notes.join(" "));
    match description.trim() {
        "" => schema.shift_remove("description"),
        description => schema.insert("description".into(), description.into()),
    };
    schema.retain(|keyword, _| !keyword.starts_with(marker::PREFIX));
}

fn input_notes(schema: &Value, written: &str) -> Vec<String> {
    let mut notes = Vec::new();
    notes.extend(
        schema[marker::VALUES]
            .as_str()
            .map(as_sent)
            .filter(|meanings| !meanings.is_empty()),
    );
    notes.extend(
        schema[marker::EXAMPLE]
            .as_str()
            .map(|example| format!("Written like {example}.")),
    );

    if schema[marker::NULLABLE] == true {
        notes.push("Null is not the same as leaving it out.".into());
    }

    let unstated = phrases::limits(schema)
        .into_iter()
        .filter(|limit| !limit.figures.iter().all(|figure| states(written, figure)));
    let limits = unstated
        .map(|limit| limit.phrase)
        .collect::<Vec<_>>()
        .join(", ");
    if let Some((first, rest)) = limits.split_at_checked(1) {
        notes.push(format!("{}{rest}.", first.to_uppercase()));
    }

    if let Some(default) = schema.get("default").map(phrases::plain) {
        let is_stated = written.to_lowercase().contains("default")
            && states(written, default.trim_matches('"'));
        notes.extend((!is_stated).then(|| format!("Default: {default}.")));
    }
    notes
}

/// Whether the figure stands in the text on its own, not as part of a longer one.
fn states(text: &str, figure: &str) -> bool {
    !figure.is_empty()
        && text.match_indices(figure).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + figure.len()..]);
            let runs_on = after.starts_with(char::is_alphanumeric)
                || after
                    .strip_prefix(['.', ','])
                    .is_some_and(|rest| rest.starts_with(char::is_numeric));
            !runs_on && !before.ends_with(|c: char| c.is_alphanumeric() || c == '.')
        })
}
