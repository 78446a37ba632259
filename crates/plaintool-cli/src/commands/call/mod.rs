//! `plaintool call`

mod arguments;
mod json_text;
mod person;
mod promise;
mod result;

use std::path::PathBuf;

use self::arguments::{Assignment, Typing};
use self::person::Person;
use anyhow::{Context, Result, bail};
use plaintool_catalog::Tool;
use plaintool_client::Error;
use plaintool_report::{Diagnostic, Severity, Style};
use plaintool_schema::{Resolver, Schema};
use plaintool_standard::Effect;
use serde_json::{Map, Value, json};

use super::list::unknown_tool;
use crate::target::TargetOptions;
use crate::{Status, describe, failure, output};

/// Call one tool and print its result
#[derive(clap::Args)]
#[command(override_usage = "plaintool call [OPTIONS] TARGET TOOL [KEY=VALUE]...
       plaintool call [OPTIONS] TOOL [KEY=VALUE]... -- COMMAND...")]
pub struct Args {
    /// The target, the tool, then its arguments. A value is read as the type that the tool's schema
    /// gives it; `a.b=1` nests, a repeated key makes a list, and `key:=JSON` is sent as written
    #[arg(value_name = "WORD", required = true)]
    words: Vec<String>,
    /// The arguments as one JSON object, as @FILE, or as `-` for stdin
    #[arg(long, value_name = "OBJECT", allow_hyphen_values = true)]
    json: Option<String>,
    /// Confirm a write without being asked
    #[arg(long, short)]
    yes: bool,
    /// A field's value, for a form that the server asks you to fill in
    #[arg(long = "answer", value_name = "KEY=VALUE")]
    answers: Vec<String>,
    /// Print the whole result as the server sent it
    #[arg(long)]
    raw: bool,
    /// Write the result's images, audio and files into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    options: TargetOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut words = args.words.iter().map(String::as_str);
    let target = if args.options.command.is_empty() {
        words.next()
    } else {
        None
    };
    let Some(name) = words.next().filter(|name| !name.contains('=')) else {
        bail!(Diagnostic::error("a target and a tool are both needed").help(
            "write `plaintool call TARGET TOOL key=value…` or `plaintool call TOOL key=value… -- COMMAND…`"
        ));
    };
    let assignments: Vec<Assignment> = words.map(Assignment::parse).collect::<Result<_>>()?;
    let answers = args
        .answers
        .iter()
        .map(|word| Assignment::parse(word))
        .collect::<Result<_>>()?;
    let given = args
        .json
        .as_deref()
        .map(read_object)
        .transpose()?
        .unwrap_or_default();

    let (mut client, catalog) = args.options.resolve(target)?.connect()?;
    let tool = catalog
        .tool(name)
        .ok_or_else(|| unknown_tool(&catalog, name))?;
    let typing = if is_built_with_plaintool(tool) {
        Typing::ServerChecks
    } else {
        Typing::Strict
    };
    let arguments = arguments::build(
        given,
        &assignments,
        Schema::new(&Resolver::new(tool.input_schema())),
        typing,
    )?;

    let mut person = Person::new(args.yes, answers);
    if !person.permits(tool, &arguments) {
        let error = format!("`{name}` was not called, because the call was not confirmed.");
        output::print_json(
            &json!({"error": error, "code": "NOT_CONFIRMED", "error_type": "not_confirmed"}),
        )?;
        return Ok(Status::Findings);
    }
    let outcome = client.call(tool, arguments, &mut person);
    person.clear_progress();
    match outcome {
        Ok(outcome) => {
            result::print(&outcome, args.raw)?;
            result::save_attachments(&outcome, name, args.save.as_deref())?;
            let mut has_failed = outcome.is_error();
            if let Some((severity, diagnostic)) = promise::check(tool, &outcome) {
                output::eprint(&diagnostic.render(Style::stderr()));
                has_failed |= severity == Severity::Error;
            }
            Ok(if has_failed {
                Status::Findings
            } else {
                Status::Fine
            })
        }
        Err(error) => failed(tool, error),
    }
}

/// Reports a call that got no result, which does not mean that it did nothing.
fn failed(tool: &Tool, error: Error) -> Result<Status> {
    let is_in_doubt = error.may_be_done() && describe::effect(tool) != Some(Effect::Reads);
    let doubt = format!(
        "`{}` may have run, so the change may have been made; check before you call it again",
        tool.name()
    );
    match error {
        // Older servers report bad arguments and failed tools in this way.
        Error::Refused { error, .. } => {
            let mut printed = json!({"error": error.message, "code": error.code});
            if !error.data.is_null() {
                printed["data"] = error.data;
            }
            output::print_json(&printed)?;
            if is_in_doubt {
                output::remark(&format!("{doubt}."));
            }
            Ok(Status::Findings)
        }
        error if is_in_doubt => Err(failure::diagnostic(&error.into()).note(doubt).into()),
        error => Err(error.into()),
    }
}

/// Such a tool names every bad argument, and asks before it writes unless its operator chose otherwise.
fn is_built_with_plaintool(tool: &Tool) -> bool {
    tool.json()["_meta"]["plaintool/tags"].is_array()
}

fn read_object(source: &str) -> Result<Map<String, Value>> {
    let text = match source.strip_prefix('@') {
        Some(path) => {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?
        }
        None if source == "-" => {
            std::io::read_to_string(std::io::stdin()).context("cannot read stdin")?
        }
        None => source.to_owned(),
    };
    match json_text::parse(text.trim_start_matches('\u{feff}')).context("--json is not valid")? {
        Value::Object(object) => Ok(object),
        _ => bail!(r#"--json takes an object, such as '{{"city": "Cairo"}}'"#),
    }
}
