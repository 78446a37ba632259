use foldhash::HashSet;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Mention, Server, Subject};
use crate::prose::names::{QUOTES, Style, words};
use crate::prose::pattern;
use crate::prose::verbs::Action;

pub const RULE: Definition = Definition {
    id: "unknown-tool",
    summary: "Text points to a tool that the server does not list.",
    reason: "An agent follows the advice, calls a tool that is not there, and has to guess its way on.",
    bad: r#"
[{"name": "list_projects", "description": "List the ten newest projects."},
 {"name": "get_build", "description": "Get a build. Call listProjects first."}]"#,
    good: r#"
[{"name": "list_projects", "description": "List the ten newest projects."},
 {"name": "get_build", "description": "Get a build. Call list_projects first."}]"#,
    check: Check::Server(check),
};

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    for tool in &server.tools {
        // What an example gives as a value, as in `"type": "send_email"`, is one elsewhere too.
        let values: HashSet<&str> = tool
            .mentions
            .iter()
            .filter(|mention| mention.before().ends_with("\":"))
            .map(|mention| mention.name)
            .collect();
        let is_value = |mention: &Mention<'_>| {
            values.contains(mention.name)
                && !is_called_a_tool(mention)
                && !is_advised(server, mention)
        };
        for mention in tool.mentions.iter().filter(|mention| !is_value(mention)) {
            if let Some(finding) = judge(server, Some(tool), mention) {
                let passage = tool.passage_of(mention);
                let finding = Finding {
                    pointer: passage.pointer(),
                    ..finding
                };
                findings.push(finding.quote(passage, mention.bytes()).on(tool));
            }
        }
    }
    for mention in Mention::all(server.instructions(), None) {
        let finding = judge(server, None, &mention);
        findings.extend(finding.map(|finding| finding.quote_at("/instructions", mention.bytes())));
    }
}

fn judge(
    server: &Server<'_>,
    tool: Option<&Subject<'_>>,
    mention: &Mention<'_>,
) -> Option<Finding> {
    let name = mention.name;
    let style = Style::of(name);
    let is_code = matches!(style, Style::Snake | Style::Camel);
    let is_called_a_tool = is_called_a_tool(mention);
    // Hyphens and capitals are also ordinary prose, so those need to be marked as names.
    let is_marked = is_code || is_called_a_tool || mention.is_in_backticks();
    if style == Style::Plain
        || server.serves(name)
        || !(is_marked || server.names_a_tool_like(name))
    {
        return None;
    }
    let has_verb = || Action::in_name(&words(name).take(2).collect::<Vec<_>>()).is_some();
    let near = server
        .respelt(name)
        .or_else(|| server.completed(name))
        .filter(|_| is_marked);
    let is_reference = match near {
        // A tool may well name the API method that it wraps.
        Some(near) if tool.is_some_and(|tool| tool.name == near) => {
            is_code && is_advised(server, mention)
        }
        Some(_) => {
            is_called_a_tool
                || (is_code && has_verb() && !is_among_values(mention))
                || is_advised(server, mention)
        }
        None if is_called_a_tool => {
            is_code || mention.is_in_backticks() || server.names_a_tool_like(name)
        }
        None if server.names_a_tool_like(name) => {
            let needs_no_advice =
                || mention.is_in_backticks() && has_verb() && !is_among_values(mention);
            // A product's tables and settings have its prefix too, and data comes "from" those.
            let is_prefixed = || server.has_prefix_of(name) && !mention.before().ends_with(" from");
            needs_no_advice() || ((has_verb() || is_prefixed()) && is_advised(server, mention))
        }
        None => is_code && has_verb() && server.has_style_of(name) && is_commanded(mention),
    };
    let is_field = || server.has_parameter(name) || tool.is_some_and(|tool| tool.schemas_use(name));
    if !is_reference || (!is_called_a_tool && is_something_else(mention)) || is_field() {
        return None;
    }
    let message = format!("`{name}` is not one of this server's tools");
    Some(match near {
        // An agent often finds the tool whose name only lacks its prefix.
        Some(near) if near.ends_with(name) => {
            Finding::warning("/instructions", message).help(format!("write `{near}`"))
        }
        Some(near) => Finding::error("/instructions", message).help(format!("write `{near}`")),
        None => Finding::warning("/instructions", message)
            .help("serve that tool, or point to one that is served"),
    })
}

/// "the `x` tool", "l'outil `x`", "`x` 工具".
fn is_called_a_tool(mention: &Mention<'_>) -> bool {
    let after = mention.after().trim_start_matches("()").trim_start();
    let follows = ["tool", "工具", "ツール", "도구"].iter().any(|noun| {
        after
            .strip_prefix(noun)
            .is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_alphabetic()))
    });
    let precedes = [
        "the tool",
        "outil",
        "herramienta",
        "ferramenta",
        "Werkzeug",
        "das Tool",
        "инструмент",
    ];
    follows || precedes.iter().any(|noun| mention.before().ends_with(noun))
}

/// "Use `x`", "found with `x`", "`x` instead".
fn is_advised(server: &Server<'_>, mention: &Mention<'_>) -> bool {
    let before = pattern!(
        r"(?i)(?:\b(?:use|using|call|calling|see|run|try|via|with|from|by|prefer|after|before|usa|usar|utilice|llama a|utilisez|appelez|verwende|nutze|chame)|用|通过|используйте|вызовите)$"
    );
    let after = pattern!(r"^(?:\(\))? ?(?:instead|first\b|を(?:使|呼)|[을를] (?:사용|호출))");
    let is_an_alternative = || {
        let previous = mention
            .before()
            .strip_suffix(" or")
            .and_then(|rest| rest.rsplit(' ').next());
        previous
            .map(|word| word.trim_matches(QUOTES))
            .is_some_and(|word| Style::of(word) != Style::Plain && server.names_a_tool_like(word))
    };
    before.is_match(mention.before()) || after.is_match(mention.after()) || is_an_alternative()
}

/// "Use `x`" or "call `x`", where `x` is not shown as a function in code.
fn is_commanded(mention: &Mention<'_>) -> bool {
    let verb = mention
        .before()
        .rsplit([' ', '\n'])
        .next()
        .unwrap_or_default();
    ["use", "call"]
        .iter()
        .any(|each| verb.eq_ignore_ascii_case(each))
        && !mention.after().starts_with('(')
}

/// Whether it is one item of a list or opens a line of one, as a category or an event would.
fn is_among_values(mention: &Mention<'_>) -> bool {
    let (before, after) = (mention.before(), mention.after());
    (before.ends_with([',', '(', ':', '[', '|']) && after.trim_start().starts_with([',', '|']))
        || (before.ends_with(',') && after.starts_with([')', ']']))
        || before.ends_with(['-', '='])
}

/// Whether the words around it say that it is a field, a setting, an old name or part of some other API.
fn is_something_else(mention: &Mention<'_>) -> bool {
    let asides = [
        "alias for",
        "alias of",
        "formerly",
        "previously",
        "replaces",
        "wraps",
        "equivalent to",
    ];
    let before = mention.before().to_lowercase();
    let is_key =
        before.ends_with('[') && mention.after().starts_with(']') && !mention.is_in_backticks();
    is_key || asides.iter().any(|aside| before.ends_with(aside)) ||
    pattern!(
        r"(?i)^(?:\s*[:=]|(?:\(\))? ?(?:field|parameter|param\b|argument|option|propert|key\b|value|flag|scope|permission|event|endpoint|api\b|method|mutation|action|command|operation|type|mode|helper|参数|字段))"
    )
    .is_match(mention.after())
}
