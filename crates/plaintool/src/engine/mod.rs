//! The tool core: arguments in, a serialised result out. It knows nothing of the protocol.

mod call;
mod confirm;
mod definition;
mod listing;
mod runner;
pub(crate) mod seal;
mod threads;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    sync::{Arc, OnceLock},
    time::Duration,
};

use plaintool_standard::{Fault, Level, nearest};
use serde_json::{Map, Value};
use tokio::sync::{broadcast, watch};

use crate::{
    Confirm, Contents, Message, Options, ResourceSpec, Server, Tool, ToolSpec,
    context::Terms,
    define::{Output, Routine},
    state::States,
};
pub(crate) use call::disclose;
pub(crate) use confirm::CONFIRM_KEY;
use confirm::Confirmation;
pub(crate) use runner::Runner;
use seal::Seals;
pub(crate) use threads::{STACK_BYTES, allow_blocking_in_place};

/// Claude Code sends `mcp__server__tool`, and some model APIs, such as Bedrock's, take 64 characters.
const MAX_QUALIFIED_NAME: usize = 57;

/// A check from [`Server::ready_when`].
pub(crate) type ReadyCheck = Arc<dyn Fn() -> crate::Result<()> + Send + Sync>;

/// The most characters of a tool's own warning, and the bytes of a result that are kept for one.
const MAX_WARNING: usize = 300;
const WARNING_ROOM: usize = 400;

/// A server that has passed its checks, ready for calls.
pub(crate) struct Engine {
    pub name: String,
    pub version: String,
    pub instructions: Option<String>,
    pub tools: Vec<ServedTool>,
    by_name: BTreeMap<String, usize>,
    meta: Map<String, Value>,
    listing: OnceLock<String>,
    pub resources: Vec<(Runner<Contents>, ResourceSpec)>,
    pub prompts: Vec<Runner<Vec<Message>>>,
    pub states: States,
    pub seals: Seals,
    pub resource_changes: broadcast::Sender<String>,
    /// Becomes true when the server stops taking requests, which ends subscriptions.
    pub closing: watch::Sender<bool>,
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub ready_checks: Vec<ReadyCheck>,
    writes_stopped: watch::Sender<bool>,
}

pub(crate) struct ServedTool {
    pub runner: Runner<Output>,
    pub spec: ToolSpec,
    confirmation: Confirmation,
    /// What a result gains below stable: `"warning":"…"`.
    warning_member: Option<String>,
    definition: OnceLock<String>,
}

impl Engine {
    /// Checks the server and applies the options, or says why it cannot start.
    pub fn new(mut server: Server, options: &Options) -> Result<Self, String> {
        let faults = server.faults();
        if !faults.is_empty() {
            return Err(describe(&server.name, &faults));
        }
        let tools = select(std::mem::take(&mut server.tools), &server.name, options)?;
        let backlog = if server.resources.is_empty() { 1 } else { 256 };
        let resource_changes = broadcast::Sender::new(backlog);
        let writes_stopped = watch::Sender::new(false);
        let setup = Setup {
            server: &server,
            options,
            resource_changes: &resource_changes,
            writes_stopped: &writes_stopped,
        };
        let tools: Vec<ServedTool> = tools.into_iter().map(|tool| setup.tool(tool)).collect();
        let resources = server
            .resources
            .iter()
            .map(|resource| {
                (
                    setup.runner(resource.routine.clone(), 0, false, false),
                    resource.spec.clone(),
                )
            })
            .collect();
        let prompts = server
            .prompts
            .iter()
            .map(|prompt| setup.runner(prompt.routine.clone(), 0, true, false))
            .collect();

        Ok(Self {
            by_name: tools
                .iter()
                .enumerate()
                .map(|(index, tool)| (tool.name().to_owned(), index))
                .collect(),
            meta: server.meta,
            listing: OnceLock::new(),
            seals: Seals::for_this_process()?,
            name: server.name,
            version: server.version,
            instructions: server.instructions,
            states: server.states,
            closing: watch::Sender::new(false),
            ready_checks: server.ready_checks,
            writes_stopped,
            tools,
            resources,
            prompts,
            resource_changes,
        })
    }

    /// Cuts off the writes that are under way, and lets no more begin. If there are any, this is
    /// how long they need to answer with what became of them.
    pub fn stop_writes(&self) -> Option<Duration> {
        let any = self.writes_stopped.receiver_count() > 0;
        self.writes_stopped.send_replace(true);
        any.then_some(runner::GRACE * 2)
    }

    /// The result of `tools/list`, as a JSON object.
    pub fn listing(&self) -> &str {
        self.listing.get_or_init(|| {
            let tools = self.tools.iter().map(listing::entry).collect();
            let mut listing = Map::from_iter([("tools".to_owned(), tools)]);
            if !self.meta.is_empty() {
                listing.insert("_meta".into(), self.meta.clone().into());
            }
            Value::Object(listing).to_string()
        })
    }

    /// The position in `tools` of the tool with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// What to tell a client that called a tool which is not there.
    pub fn unknown_tool(&self, name: &str) -> String {
        let near = nearest(name, self.tools.iter().map(ServedTool::name));
        let suggestion = near
            .map(|near| format!(" Did you mean `{near}`?"))
            .unwrap_or_default();
        format!(
            "There is no tool called `{}`.{suggestion}",
            crate::arguments::abridged(name, 80)
        )
    }
}

impl ServedTool {
    pub fn name(&self) -> &str {
        &self.runner.routine.name
    }

    /// Whether a call may need the user's confirmation.
    pub fn confirms(&self) -> bool {
        self.confirmation != Confirmation::Never
    }
}

/// The server's settings and the operator's, applied to each function.
struct Setup<'a> {
    server: &'a Server,
    options: &'a Options,
    resource_changes: &'a broadcast::Sender<String>,
    writes_stopped: &'a watch::Sender<bool>,
}

impl Setup<'_> {
    fn tool(&self, tool: Tool) -> ServedTool {
        let Tool { routine, spec } = &tool;
        let name = &routine.name;
        if self.server.name.len() + name.len() > MAX_QUALIFIED_NAME {
            tracing::warn!(
                "the names of the server and of `{name}` have over {MAX_QUALIFIED_NAME} characters together, so some clients will rename or drop the tool"
            );
        }
        if routine.signature.validator.recursive {
            tracing::warn!(
                "the arguments of `{name}` are recursive; they are checked at every depth, but the schema shows only the first"
            );
        }
        let confirmation = match self.options.confirm.unwrap_or(self.server.confirm) {
            _ if spec.effect.hints().read_only || matches!(spec.level, Level::Planned(_)) => {
                Confirmation::Never
            }
            Confirm::Writes => Confirmation::Always,
            Confirm::Destructive if spec.effect.hints().destructive && spec.checks_loss => {
                Confirmation::OnLoss
            }
            Confirm::Destructive if spec.effect.hints().destructive => Confirmation::Always,
            Confirm::Destructive | Confirm::Host => Confirmation::Never,
        };
        let Tool { routine, spec } = match confirmation {
            Confirmation::Never => tool,
            Confirmation::Always | Confirmation::OnLoss => tool.guarded(),
        };
        let warning_member = spec
            .level
            .warning()
            .map(|warning| format!("\"warning\":{}", Value::from(warning)));
        let mut reserved = warning_member.as_ref().map_or(0, |member| member.len() + 1);
        if spec.warns {
            reserved += WARNING_ROOM.min(self.options.result_cap() / 4);
        }
        let runner = self.runner(routine, reserved, spec.asks, !spec.effect.hints().read_only);
        ServedTool {
            runner,
            spec,
            confirmation,
            warning_member,
            definition: OnceLock::new(),
        }
    }

    /// `reserved` bytes of the result cap are kept for the server's own additions.
    fn runner<O>(
        &self,
        routine: Routine<O>,
        reserved: usize,
        asks: bool,
        writes: bool,
    ) -> Runner<O> {
        let terms = Terms {
            time_limit: self
                .options
                .timeout
                .or(routine.timeout)
                .unwrap_or(self.server.timeout),
            max_result_bytes: self.options.result_cap().saturating_sub(reserved),
            asks,
            resource_changes: self.resource_changes.clone(),
            writes_stopped: self.writes_stopped.clone(),
        };
        Runner::new(
            self.server.states.plan(&routine.needs),
            routine,
            Arc::new(terms),
            writes,
        )
    }
}

/// The tools that the operator's filters leave, each with its family.
fn select(mut tools: Vec<Tool>, server: &str, options: &Options) -> Result<Vec<Tool>, String> {
    let families: BTreeSet<String> = tools
        .iter_mut()
        .map(|tool| {
            tool.spec
                .family
                .get_or_insert_with(|| server.into())
                .clone()
        })
        .collect();
    if let Some(unknown) = options
        .only
        .iter()
        .find(|family| !families.contains(*family))
    {
        return Err(format!(
            "--only: there is no family `{unknown}`; this server has {}",
            Vec::from_iter(families).join(", ")
        ));
    }
    let lowest = match &options.min_level {
        Some(name) => Level::new(name, "")
            .ok_or_else(|| format!("--min-level: there is no level `{name}`"))?
            .rank(),
        None => usize::MAX,
    };
    tools.retain(|tool| {
        let in_family = options.only.is_empty()
            || options
                .only
                .iter()
                .any(|family| tool.family() == Some(family));
        in_family
            && tool.level().rank() <= lowest
            && (!options.read_only || tool.effect().hints().read_only)
    });
    Ok(tools)
}

fn describe(server: &str, faults: &[Fault]) -> String {
    let mut text = format!("the server `{server}` cannot start");
    for Fault {
        rule,
        tool,
        message,
        help,
        ..
    } in faults
    {
        let owner = if tool.is_empty() {
            String::new()
        } else {
            format!("`{tool}`: ")
        };
        let _ = write!(text, "\n\n[{}] {owner}{message}\n  help: {help}", rule.id());
    }
    text
}
