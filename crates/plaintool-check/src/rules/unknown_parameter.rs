use std::ops::Range;

use foldhash::HashSet;
use plaintool_schema::ValueExt;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Mention, Section, Server, Subject};
use crate::prose::names::{QUOTES, Style, squash};
use crate::prose::{pattern, sentence};

pub const RULE: Definition = Definition {
    id: "unknown-parameter",
    summary: "The description documents a parameter that the schema lacks.",
    reason: "An agent sends it, and the call is refused or the value is ignored without a word.",
    bad: r#"
{"name": "transcribe",
 "description": "Turn speech into text. The `file_path` parameter is an MP3 file.",
 "inputSchema": {"type": "object", "properties": {
   "input_file_path": {"type": "string", "description": "Where the recording is."}}}}"#,
    good: r#"
{"name": "transcribe",
 "description": "Turn speech into text. The `input_file_path` parameter is an MP3 file.",
 "inputSchema": {"type": "object", "properties": {
   "input_file_path": {"type": "string", "description": "Where the recording is."}}}}"#,
    check: Check::Tool(check),
};

/// A name is only ever suggested from this many parameters, which bounds the work.
const SUGGESTED_FROM: usize = 50;

fn check(server: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let is_unknown = |name: &str| {
        tool.parameter(name).is_none() && !server.serves(name) && !tool.schemas_use(name)
    };
    let mut claims: Vec<(&str, Range<usize>)> = Vec::new();
    for entry in &tool.docstring.entries {
        // "Note:" and "Example:" are laid out like entries.
        let is_listed = entry.section == Section::Arguments
            && entry.outermost
            && Style::of(entry.name) != Style::Capital;
        if is_listed && is_unknown(entry.name) {
            claims.push((
                entry.name,
                entry.name_start..entry.name_start + entry.name.len(),
            ));
        }
    }
    let mut spellings = None;
    for mention in tool.own_mentions() {
        let is_code = match Style::of(mention.name) {
            Style::Snake | Style::Camel => true,
            Style::Plain => mention.is_in_backticks(),
            _ => false,
        };
        if !is_code || !is_unknown(mention.name) || is_about_something_else(server, mention) {
            continue;
        }
        let spellings: &HashSet<String> = spellings.get_or_insert_with(|| {
            tool.parameters
                .iter()
                .map(|each| squash(each.name))
                .collect()
        });
        let is_respelt = spellings.contains(&squash(mention.name)) && is_asked_for(mention);
        if is_respelt
            || is_called_a_parameter(mention)
            || is_to_be_set(mention)
            || is_demanded_with_a_parameter(tool, mention)
        {
            claims.push((mention.name, mention.bytes()));
        }
    }
    if claims.is_empty() || has_free_form_input(tool) {
        return;
    }
    let mut reported = HashSet::default();
    for (name, bytes) in claims {
        if reported.insert(name) {
            let message =
                format!("the text names a parameter `{name}`, which the schema does not have");
            findings.push(
                Finding::error("/description", message)
                    .help(help(tool, name))
                    .quote(tool.passage(), bytes),
            );
        }
    }
}

fn help(tool: &Subject<'_>, name: &str) -> String {
    let letters = squash(name);
    let undocumented = tool
        .parameters
        .iter()
        .take(SUGGESTED_FROM)
        .filter(|each| each.documented_passage().is_none());
    let mut names = undocumented.map(|each| each.name);
    let nearest = plaintool_standard::nearest(name, names.clone());
    match nearest
        .or_else(|| names.find(|each| letters.len() > 3 && squash(each).contains(&letters)))
    {
        Some(near) => format!("write `{near}`"),
        None => "take it out of the text, or add it to the schema".to_owned(),
    }
}

/// Whether some parameter takes keys of the caller's choosing, which the text may be listing.
fn has_free_form_input(tool: &Subject<'_>) -> bool {
    let mut top_level = tool.parameters.iter().filter(|each| each.parent.is_none());
    let is_wrapper = top_level.clone().count() == 1;
    top_level.any(|each| {
        let is_bag = is_wrapper
            || [
                "params",
                "parameters",
                "args",
                "arguments",
                "kwargs",
                "options",
            ]
            .contains(&each.name);
        is_bag
            && each.is("object")
            && each
                .get("properties")
                .is_none_or(|all| all.members().is_empty())
    })
}

/// Whether the sentence is about another tool, an earlier call, the result or the API behind the tool.
fn is_about_something_else(server: &Server<'_>, mention: &Mention<'_>) -> bool {
    let around = &mention.text[sentence(mention.text, mention.bytes())];
    Mention::all(around, None).any(|other| server.serves(other.name))
        || pattern!(r"(?i)\breturn|\brespons|\btools\b|\bother\b|\bURL|\bquery param|[ `]/\w+/|\bno\b|\binside\b|\bwithin\b|\b(?:was|were) \w+ (?:using|with)\b|\bformer|\bremoved|返回").is_match(around)
}

fn is_called_a_parameter(mention: &Mention<'_>) -> bool {
    pattern!(r"^ ?(?:(?:parameter|param|argument)\b|参数|パラメータ|引数|매개변수)")
        .is_match(mention.after())
        || pattern!(
            r"(?i)(?:\b(?:parameter|argument|parámetro|parâmetro|paramètre)|参数|параметр)$"
        )
        .is_match(mention.before())
}

/// "Set `dry_run` to true", "Pass force=true": an order to the caller.
fn is_to_be_set(mention: &Mention<'_>) -> bool {
    pattern!(r"(?:\b(?:Set|Pass)|, (?:set|pass))$").is_match(mention.before())
        && pattern!(r"^(?: ?=|: | to (?:`|true|false|\d))").is_match(mention.after())
}

fn is_asked_for(mention: &Mention<'_>) -> bool {
    mention.after().starts_with('=')
        || pattern!(
            r"(?i)\b(?:pass|set|provide|specify|supply|give|omit|use|with|requires?)(?: an?| the)?$"
        )
        .is_match(mention.before())
}

/// "Calls must include `a` and `b`", where only one of the two exists.
fn is_demanded_with_a_parameter(tool: &Subject<'_>, mention: &Mention<'_>) -> bool {
    let before = mention.before();
    let listed_after = [" and", " or", ","]
        .iter()
        .find_map(|joiner| before.strip_suffix(joiner));
    let neighbour = listed_after.and_then(|rest| rest.trim_end_matches(',').rsplit(' ').next());
    let is_code = |word: &&str| word.ends_with('`') || Style::of(word) != Style::Plain;
    neighbour.filter(is_code).is_some_and(|word| tool.parameter(word.trim_matches(QUOTES)).is_some())
        && pattern!(r"(?i)\b(?:requires?|required|mandatory|must|provide|pass|specify|supply|parameters|arguments)\b")
            .is_match(&mention.text[sentence(mention.text, mention.bytes())])
}
