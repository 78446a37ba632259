use std::ops::Range;

use plaintool_schema::ValueExt;
use serde_json::Value;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::words;
use crate::prose::{defaults, pattern, sentence, show};

pub const RULE: Definition = Definition {
    id: "required-mismatch",
    summary: "The text and the schema disagree on whether an argument may be left out.",
    reason: "An agent believes the one that is wrong, and leaves out what is needed or invents what is not.",
    bad: r#"
{"name": "page_responder", "description": "Ring whoever is on call.",
 "inputSchema": {"type": "object", "required": ["message"], "properties": {
   "message": {"type": "string", "description": "Optional text to read out."}}}}"#,
    good: r#"
{"name": "page_responder", "description": "Ring whoever is on call.",
 "inputSchema": {"type": "object", "properties": {
   "message": {"type": "string", "description": "Optional text to read out."}}}}"#,
    check: Check::Parameter(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    if parameter.in_union {
        None
    } else if parameter.required {
        needlessly_required(parameter)
    } else {
        wrongly_optional(tool, parameter).or_else(|| optional_wrapper(tool, parameter))
    }
}

fn needlessly_required(parameter: &Parameter<'_>) -> Option<Finding> {
    let name = parameter.name;
    let finding = |message: String| {
        Finding::warning(&parameter.pointer, message)
            .help("take it out of `required`, or correct the text")
    };
    for passage in parameter.passages() {
        if let Some(bytes) = called_optional(passage.text) {
            return Some(
                finding(format!("`{name}` is called optional, yet is required"))
                    .quote(passage, bytes),
            );
        }
        // The text of an object or a list gives the defaults of what is inside it.
        if parameter.is("object") || parameter.is("array") || passage.text.contains('\n') {
            continue;
        }
        let is_plain = |stated: &defaults::Stated<'_>| {
            let opening = &passage.text[stated.bytes.clone()];
            let is_value = stated.quoted
                || stated.number().is_some()
                || stated.value.to_lowercase().parse::<bool>().is_ok();
            let is_own = passage.text[..stated.bytes.start]
                .trim_end()
                .ends_with(['.', '(', ',', '，', '（']);
            !opening.ends_with(')') && is_own && is_value
        };
        if let Some(stated) = defaults::stated(passage.text).find(is_plain) {
            return Some(
                finding(format!(
                    "`{name}` is said to have a default, yet is required"
                ))
                .quote(passage, stated.bytes),
            );
        }
    }
    // The author wants a confirmation given, never assumed.
    if parameter.is("boolean") && words(name).any(|word| word.starts_with("confirm")) {
        return None;
    }
    // With one possible value, the default only tells the model what to send.
    let default = parameter
        .default()
        .filter(|_| parameter.choices().is_none_or(|choices| choices.len() > 1))?;
    let message = format!(
        "`{name}` defaults to {}, yet is required, so the default never applies",
        show(default)
    );
    Some(
        finding(message)
            .help("take it out of `required`, or remove the default")
            .cause("default"),
    )
}

/// Where a text calls its own parameter optional, as opposed to something inside it.
fn called_optional(text: &str) -> Option<Range<usize>> {
    let first_line = text.trim_end().lines().next()?;
    let found = pattern!(r"(?i)optional|opcional|optionnel|facultatif|可选|选填|非必填|省略可|선택 ?사항|необязательн").find(first_line)?;
    let (before, after) = (
        first_line[..found.start()].trim_end(),
        &first_line[found.end()..],
    );
    // "Optional values" and its Chinese original mean the values to choose from.
    if after.starts_with(|next: char| next.is_alphabetic()) || after.starts_with(" value") {
        return None;
    }
    let opens_text = before.trim_start_matches(['(', '[', '*', '（']).is_empty() || before == "An";
    let is_type_note = before.starts_with('(') && !before.contains(')');
    let stands_alone = before.ends_with(['(', '.', ',', '（', '，'])
        && (after.is_empty() || after.starts_with([')', '.', ',', ';', '）', '，', '。']))
        && !before.contains([':', '{', '`']);
    (opens_text || is_type_note || stands_alone).then(|| found.range())
}

fn wrongly_optional(tool: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    let (passage, bytes) = parameter
        .passages()
        .find_map(|passage| Some((passage, called_required(passage.text)?)))?;
    // "Option 1: a and b, both required" is conditional on the option chosen.
    let is_alternative = passage.holder.is_empty()
        && pattern!(r"(?i)\bone of\b|\beither\b|\boption \d").is_match(tool.description);
    let is_holder = parameter.get("properties").is_some();
    (parameter.default().is_none() && !is_alternative && !is_holder).then(|| {
        let message = format!(
            "`{}` is called required, yet is not in `required`",
            parameter.name
        );
        Finding::warning(&parameter.pointer, message)
            .help("add it to `required`, or say when it is needed")
            .quote(passage, bytes)
    })
}

/// Where a text calls its own parameter required, with no condition.
fn called_required(text: &str) -> Option<Range<usize>> {
    let first_line = text.trim_end().lines().next()?;
    let found = pattern!(r"(?i)required|mandatory|obligatori[oa]|obrigatóri[oa]|obligatoire|erforderlich|requerido|必填|必须提供|必須|필수").find(first_line)?;
    let around = sentence(first_line, found.range());
    let (before, after) = (
        first_line[around.start..found.start()].trim(),
        &first_line[found.end()..],
    );
    let ends_statement = after.is_empty()
        || after.starts_with([')', '.', ':', ']', '*', '）', '。', '：'])
        || after.starts_with(" parameter");
    let is_about_itself = before.is_empty()
        || before.ends_with(['(', '[', '*', '（', '，'])
        || (before.starts_with('(') && !before.contains(')'))
        || pattern!(r"(?i)^(?:at least one(?: \w+)?(?: is)?|this (?:\w+ )?is(?: an?)?)$")
            .is_match(before);
    let is_hedged = || {
        pattern!(
            r"(?i)\b(?:if|when|unless|only|either|otherwise|optional|except)\b|[{]|时|如果|場合"
        )
        .is_match(first_line)
    };
    let lists_keys = first_line[..around.start].contains(':') || before.contains(':');
    (ends_statement && is_about_itself && !lists_keys && !is_hedged()).then(|| found.range())
}

/// The only parameter holds required fields and is itself optional, so `{}` is a valid call.
fn optional_wrapper(tool: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    let is_alone =
        parameter.parent.is_none() && tool.input.root.get("properties")?.members().len() == 1;
    if !is_alone
        || parameter.get("default").is_some()
        || called_optional(parameter.description).is_some()
    {
        return None;
    }
    let inside = parameter
        .get("required")?
        .items()
        .first()
        .and_then(Value::as_str)?;
    let message = format!(
        "`{}` holds the required `{inside}`, yet may itself be left out",
        parameter.name
    );
    Some(
        Finding::warning(&parameter.pointer, message)
            .help("add it to `required`")
            .cause("wrapper"),
    )
}
