use plaintool_catalog::Verdict;
use plaintool_catalog::clients::{Hit, Shape, Test};
use plaintool_schema::keywords::{Path, walk};
use plaintool_schema::{Dialect, ValueExt};

use super::invalid_schema::refusal;
use super::{Check, Definition};
use crate::model::{Server, Subject};
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "client-limit",
    summary: "A client or model API cuts, renames or refuses something. It is an error when a client is confirmed to lose a tool, and a note when the limit is unconfirmed or only a bare API has it.",
    reason: "Most clients do this silently, so the server seems to work while the model sees less than was written.",
    bad: r#"
{"name": "count_apps", "description": "How many apps have a tag.",
 "inputSchema": {"type": "object", "properties": {
   "filter[tag]": {"type": "string", "description": "The tag to count."}}}}"#,
    good: r#"
{"name": "count_apps", "description": "How many apps have a tag.",
 "inputSchema": {"type": "object", "properties": {
   "filter_tag": {"type": "string", "description": "The tag to count."}}}}"#,
    check: Check::Server(check),
};

/// The length of a short name for a server, such as `github`.
const SHORT_SERVER_NAME: usize = 6;

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut hits: Vec<_> = server
        .hits
        .iter()
        .filter(|(_, hit)| remedy(hit.limit.test).is_some())
        .collect();
    // One place may break several clients' limits. The worst speaks for them all.
    hits.sort_by_key(|(position, hit)| (*position, &hit.pointer, severity(server, hit)));
    for same_place in
        hits.chunk_by(|(a, first), (b, second)| a == b && first.pointer == second.pointer)
    {
        let (position, hit) = same_place[0];
        let alike = same_place
            .iter()
            .map(|(_, other)| other.limit)
            .filter(|other| other.test == hit.limit.test);
        let effects: Vec<String> = alike.map(|limit| limit.outcome()).collect();
        let size = hit
            .size
            .map(|size| format!(" ({size})"))
            .unwrap_or_default();
        let mut finding = Finding::new(
            severity(server, hit),
            &hit.pointer,
            format!("{}{size}: {}", hit.limit.test, effects.join("; ")),
        )
        .help(remedy(hit.limit.test).unwrap_or_default())
        .cause(hit.limit.test.to_string());
        finding.position = *position;
        finding.unconfirmed = !hit.limit.is_confirmed();
        let text = position.map_or(server.instructions(), |position| {
            server.tools[position].description
        });
        if let Test::DescriptionLength(most) | Test::InstructionsLength(most) = hit.limit.test {
            let cut = text.char_indices().nth(most).map_or(0, |(at, _)| at);
            finding = finding.quote_at(&hit.pointer, cut..text.len());
        }
        findings.push(finding);
    }
    for own in server.hits.chunk_by(|(a, _), (b, _)| a == b) {
        findings.extend(
            own[0]
                .0
                .and_then(|position| older_form(&server.tools[position], own)),
        );
    }
}

/// The first keyword that the input's own dialect allows, and that clients refuse as 2020-12 does.
fn older_form(tool: &Subject<'_>, hits: &[(Option<usize>, Hit)]) -> Option<Finding> {
    let hits = || hits.iter().map(|(_, hit)| hit);
    hits().find(|hit| hit.limit.test == Test::Shape(Shape::InvalidOlderDraft))?;
    let declared = Dialect::of(tool.input.root);
    let mut first = None;
    walk(
        tool.input.root,
        &Path::root("inputSchema"),
        &mut |node, path| {
            first = first.take().or_else(|| {
                node.members().iter().find_map(|(keyword, value)| {
                    let expected = refusal(Some(Dialect::Draft2020), keyword, value, path)?;
                    refusal(declared, keyword, value, path)
                        .is_none()
                        .then(|| (keyword, format!("{}/{keyword}", path.pointer()), expected))
                })
            });
        },
    );
    let (keyword, pointer, expected) = first?;
    let effects: Vec<String> = hits()
        .filter(|hit| match hit.limit.test {
            Test::Shape(Shape::Invalid | Shape::TupleItems) => hit.pointer == pointer,
            Test::Shape(Shape::Unreadable) => keyword == "items",
            test => test == Test::Shape(Shape::InvalidOlderDraft),
        })
        .map(|hit| hit.limit.outcome())
        .collect();
    let message = format!(
        "`{keyword}` in a form that JSON Schema 2020-12 lacks, whatever `$schema` says: {}",
        effects.join("; ")
    );
    let finding =
        Finding::error(pointer, message).help(format!("leave `$schema` out, and write {expected}"));
    Some(finding.cause("older form").on(tool))
}

fn severity(server: &Server<'_>, hit: &Hit) -> Severity {
    let limit = hit.limit;
    let loses_tools = limit.verdict >= Verdict::ToolDropped;
    let only_apis = limit.clients.iter().all(|client| client.is_api());
    match limit.test {
        _ if !limit.is_confirmed() => Severity::Note,
        // Unless a config file names the server, users may well give it a shorter name.
        Test::NameWithServer(most) => {
            let own_length = hit
                .size
                .unwrap_or(0)
                .saturating_sub(server.catalog.name_in_clients().chars().count());
            let is_certain = server.has_key || own_length + SHORT_SERVER_NAME > most;
            if loses_tools && is_certain {
                Severity::Warning
            } else {
                Severity::Note
            }
        }
        // Users can switch tools off.
        Test::ToolCount(_) => Severity::Warning,
        Test::Shape(Shape::LongParameterText) => Severity::Note,
        // The 2026 protocol allows it, and the server may send older clients another schema.
        Test::Shape(Shape::OutputNotObject) => Severity::Warning,
        // Every client hands the name on to one of the APIs.
        Test::NameCharacters(_) | Test::NameLength(_) | Test::Shape(Shape::RootUnion) => {
            Severity::Warning
        }
        _ if only_apis => Severity::Note,
        _ if loses_tools => Severity::Error,
        _ => Severity::Warning,
    }
}

/// What to do about it. `None` when it is reported elsewhere, or is no fault of the server's.
fn remedy(test: Test) -> Option<&'static str> {
    Some(match test {
        Test::NameCharacters(_) | Test::NameStart | Test::NameClash => {
            "start with a letter, and use only letters, digits, `_` and `-`"
        }
        Test::NameLength(_) | Test::NameWithServer(_) => {
            "shorten the tool's name or the server's, to 57 characters together"
        }
        Test::DescriptionLength(_) | Test::InstructionsLength(_) => {
            "shorten it, and put what matters most first"
        }
        Test::SchemaBytes(_) => {
            "shorten the descriptions, drop rarely used parameters, or split the tool"
        }
        Test::ToolCount(_) => {
            "split the server, or let users choose which families of tools it serves"
        }
        Test::EmptyDescription => return None,
        Test::Shape(shape) => match shape {
            Shape::RootUnion | Shape::RootCondition | Shape::RootNotOrEnum => {
                "list the properties at the root and state the rule in the text, or make two tools"
            }
            Shape::BooleanSchema | Shape::TopLevelBoolean => {
                "write an object, such as {\"type\": \"string\"}"
            }
            Shape::OddKey | Shape::NonIdentifierKey => {
                "rename it with letters, digits and `_`, and map it back in the server"
            }
            Shape::OptionalArrayWithoutItems => "say what the array holds, in `items`",
            Shape::WaitParameter => "give it another name",
            Shape::OutputNotObject => "return an object, with the value as one of its properties",
            Shape::OldOutputDialect => "leave `$schema` out",
            Shape::RemoteReference => "copy that schema into `$defs`",
            Shape::BadHeader => "use a header name once, on a string, integer or boolean property",
            Shape::LongParameterText => "shorten it, and put what matters most first",
            Shape::UnanchoredPattern => {
                "start it with `^` and end it with `$`, adding `.*` where it is open"
            }
            Shape::PatternEscape => {
                r"spell it out, as `[0-9]` for `\d`, and escape nothing that needs no escape"
            }
            // The protocol allows it, so it counts only in the verdicts of the APIs that do not.
            Shape::RootWithoutProperties
            | Shape::RootNotObject
            | Shape::ArrayWithoutItems
            | Shape::Invalid
            | Shape::TupleItems
            | Shape::InvalidCurrentDraft
            | Shape::InvalidOlderDraft
            | Shape::Unreadable
            | Shape::MalformedRoot
            | Shape::UndefinedRequired
            | Shape::UnstatedKeyword
            | Shape::BeyondOpenApi => return None,
        },
    })
}
