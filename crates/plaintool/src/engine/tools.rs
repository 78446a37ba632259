//! The tools that are served: those that the operator's filters leave, with the settings applied.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use plaintool_standard::{Level, nearest};

use super::{Engine, Runner};
use crate::{
    Caller, Confirm, Error, Options, Result, Server, Tool, ToolSpec, access::Rule,
    arguments::abridged, define::Output,
};

/// Claude Code sends `mcp__server__tool`, and some model APIs, such as Bedrock's, take 64 characters.
const MAX_QUALIFIED_NAME: usize = 57;

/// The bytes of a result that are kept for a tool's own warning.
const WARNING_ROOM: usize = 400;

#[derive(Default)]
pub(crate) struct Tools {
    /// In the order of the list.
    pub all: Vec<Arc<ServedTool>>,
    pub by_name: BTreeMap<String, Arc<ServedTool>>,
}

pub(crate) struct ServedTool {
    pub runner: Runner<Output>,
    pub spec: ToolSpec,
    /// Whether a call may need the user's confirmation.
    pub confirms: bool,
    /// Whether that is only when the tool finds that something would be lost.
    pub(super) only_on_loss: bool,
    pub(super) definition: OnceLock<String>,
    /// Its entry in the list as JSON, without and with its output schema.
    entries: [OnceLock<String>; 2],
}

impl Tools {
    /// The tools in a caller's list.
    pub fn listed(&self, caller: &Caller) -> impl Iterator<Item = &Arc<ServedTool>> {
        self.all.iter().filter(|tool| tool.rule().lists_for(caller))
    }

    /// The tool of this name, unless it is hidden from the caller.
    pub fn get(&self, name: &str, caller: &Caller) -> Option<&Arc<ServedTool>> {
        self.by_name
            .get(name)
            .filter(|tool| !tool.rule().hides_from(caller))
    }

    /// What the operator is told of a tool that the caller did not find.
    pub fn reason(&self, name: &str, unknown: &Error) -> Error {
        if self.by_name.contains_key(name) {
            Error::forbidden("It is kept from this caller.")
        } else {
            unknown.clone()
        }
    }

    pub fn find(&self, name: &str, caller: &Caller) -> Result<&Arc<ServedTool>> {
        let names = self.listed(caller).map(|tool| tool.name());
        let missing = || Error::not_found(unknown("tool", name, names)).code("UNKNOWN_TOOL");
        self.get(name, caller).ok_or_else(missing)
    }
}

/// What to tell a client that asked for a tool or a prompt which is not there.
pub(crate) fn unknown<'a>(kind: &str, name: &str, names: impl Iterator<Item = &'a str>) -> String {
    let suggestion = nearest(name, names).map(|near| format!(" Did you mean `{near}`?"));
    let name = abridged(name, 80);
    format!(
        "There is no {kind} called `{name}`.{}",
        suggestion.unwrap_or_default()
    )
}

impl ServedTool {
    pub fn name(&self) -> &str {
        &self.runner.routine.name
    }

    pub fn rule(&self) -> &Rule {
        &self.runner.routine.rule
    }

    pub fn listing(&self) -> serde_json::Value {
        self.entry(true).parse().expect("it is JSON")
    }

    /// Its entry in the list, as JSON.
    pub fn entry(&self, with_output_schema: bool) -> &str {
        self.entries[usize::from(with_output_schema)].get_or_init(|| {
            let token = self.confirms.then_some(self.spec.token_argument.as_ref());
            let mut entry = self.spec.listing(&self.runner.routine, token);
            if let Some(members) = entry.as_object_mut()
                && !with_output_schema
            {
                members.shift_remove("outputSchema");
            }
            entry.to_string()
        })
    }
}

impl Engine {
    /// Serves these tools from now on.
    pub(super) fn serve_tools(&self, tools: Vec<Tool>) {
        let options = &self.options;
        let lowest = options
            .min_level
            .as_ref()
            .and_then(|name| Level::new(name, ""));
        let mut served = Tools::default();
        for mut tool in tools {
            let family = tool
                .spec
                .family
                .get_or_insert_with(|| self.server.name.clone());
            if (options.only.is_empty() || options.only.contains(family))
                && lowest
                    .as_ref()
                    .is_none_or(|lowest| tool.level().rank() <= lowest.rank())
                && (!options.read_only || tool.effect().hints().read_only)
            {
                let tool = Arc::new(self.served(tool));
                served.by_name.insert(tool.name().into(), tool.clone());
                served.all.push(tool);
            }
        }
        self.tools.send_replace(Arc::new(served));
    }

    fn served(&self, tool: Tool) -> ServedTool {
        let name = tool.name();
        if self.server.name.len() + name.len() > MAX_QUALIFIED_NAME {
            tracing::warn!(
                "the names of the server and of `{name}` have over {MAX_QUALIFIED_NAME} characters together, so some clients will rename or drop the tool"
            );
        }
        if tool.routine.signature.validator.recursive && !tool.is_imported() {
            tracing::warn!(
                "the arguments of `{name}` are recursive; they are checked at every depth, but the schema shows only the first"
            );
        }
        if tool.spec.task {
            self.tasks.offer();
        }
        let hints = tool.effect().hints();
        let which = self.options.confirm.unwrap_or(self.server.confirm);
        let confirms = match which {
            _ if matches!(tool.level(), Level::Planned(_)) => false,
            Confirm::Writes => !hints.read_only,
            Confirm::Destructive => hints.destructive,
            Confirm::Host => false,
        };
        let Tool { routine, spec } = if confirms { tool.guarded() } else { tool };
        let mut reserved = spec.level.warning().map_or(0, |warning| {
            r#","warning":"#.len() + serde_json::Value::from(warning).to_string().len()
        });
        if spec.warns {
            reserved += WARNING_ROOM.min(self.options.result_cap() / 4);
        }
        ServedTool {
            runner: self.runner(routine, reserved, spec.asks, !hints.read_only),
            confirms,
            only_on_loss: which == Confirm::Destructive && spec.finds_loss(),
            spec,
            definition: OnceLock::new(),
            entries: Default::default(),
        }
    }
}

/// Refuses a filter that names a family or a level which is not there.
pub(super) fn check_filters(tools: &[Tool], server: &Server, options: &Options) -> Result<()> {
    let families = BTreeSet::from_iter(
        tools
            .iter()
            .map(|tool| tool.family().unwrap_or(&server.name)),
    );
    // A set may bring its family later.
    let is_unknown =
        |family: &&String| server.tool_sets.is_empty() && !families.contains(family.as_str());
    let problem = match (options.only.iter().find(is_unknown), &options.min_level) {
        (Some(unknown), _) => {
            let known = Vec::from_iter(families).join(", ");
            format!("--only: there is no family `{unknown}`; this server has {known}")
        }
        (_, Some(name)) if Level::new(name, "").is_none() => {
            format!("--min-level: there is no level `{name}`")
        }
        _ => return Ok(()),
    };
    Err(Error::invalid_input(problem))
}
