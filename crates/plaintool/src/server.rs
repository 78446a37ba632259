//! A server as its author defines it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use plaintool_standard::{
    Draft, Fault, Place, check_server,
    rules::{duplicate_tool, signature},
};
use serde_json::{Map, Value};

use crate::{
    Confirm, HookedCall, Outcome, Prompt, Resource, Tool, ToolSet, error::foreign::Mappings,
    hook::Hook, record::span::Continuer, state::States,
};

/// Under the 60 seconds after which the official clients give up, so that the model gets an answer.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(50);

/// A check from [`Server::ready_when`].
pub(crate) type ReadyCheck = Arc<dyn Fn() -> crate::Result<()> + Send + Sync>;

/// An MCP server.
#[must_use]
pub struct Server {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) instructions: Option<String>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) tool_sets: Vec<ToolSet>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) states: States,
    pub(crate) confirm: Confirm,
    pub(crate) timeout: Duration,
    pub(crate) mappings: Mappings,
    pub(crate) ready_checks: Vec<ReadyCheck>,
    pub(crate) meta: Map<String, Value>,
    pub(crate) hooks: Vec<Hook>,
    pub(crate) continuer: Option<Continuer>,
}

impl Server {
    /// A server with no tools yet. Keep the name short: clients put it in front of each tool's.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: "0.0.0".into(),
            instructions: None,
            tools: Vec::new(),
            tool_sets: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            states: States::default(),
            confirm: Confirm::default(),
            timeout: DEFAULT_TIMEOUT,
            mappings: Mappings::default(),
            ready_checks: Vec::new(),
            meta: Map::new(),
            hooks: Vec::new(),
            continuer: None,
        }
    }

    /// The version that clients are told, such as `env!("CARGO_PKG_VERSION")`.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.version = version.into();
        self
    }

    /// What a model should know about the server as a whole.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// A value that tools take by reference. A second one of the same type is a fault.
    ///
    /// Calls that take `&T` run side by side; one that takes `&mut T` runs alone. If `T` is not
    /// `Sync`, as a SQLite connection is not, every call that takes it runs alone.
    pub fn state<T: Send + 'static>(mut self, value: T) -> Self {
        self.states.insert(value);
        self
    }

    /// Adds tools. Clients list them in this order.
    pub fn tools(mut self, tools: impl IntoIterator<Item = Tool>) -> Self {
        self.tools.extend(tools);
        self
    }

    /// Adds a group of tools that can change. Clients list it after the fixed tools.
    pub fn tool_set(mut self, set: &ToolSet) -> Self {
        self.tool_sets
            .retain(|other| !Arc::ptr_eq(&other.0, &set.0));
        self.tool_sets.push(set.clone());
        self
    }

    /// Adds resources.
    pub fn resources(mut self, resources: impl IntoIterator<Item = Resource>) -> Self {
        self.resources.extend(resources);
        self
    }

    /// Adds prompts.
    pub fn prompts(mut self, prompts: impl IntoIterator<Item = Prompt>) -> Self {
        self.prompts.extend(prompts);
        self
    }

    /// Which calls are confirmed, unless the operator gives `--confirm`.
    pub fn confirm(mut self, confirm: Confirm) -> Self {
        self.confirm = confirm;
        self
    }

    /// The time limit of a call to a tool that has none of its own.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = limit;
        self
    }

    /// Adds a check of something that the server depends on. Over HTTP, `/ready` answers 503 while
    /// any check fails. A check may block, and runs at most once a second.
    ///
    /// Anyone can ask `/ready`, so it shows only the error's [code](crate::Error::code), and the
    /// message goes to the log. Name what is down in the code: `error.code("DATABASE")`.
    pub fn ready_when(
        mut self,
        check: impl Fn() -> crate::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.ready_checks.push(Arc::new(check));
        self
    }

    /// Adds code around every call that is about to run, after its confirmation. It goes on with
    /// [`HookedCall::run`], or refuses with an error. The first hook is the outermost.
    pub fn hook<F>(mut self, hook: impl Fn(HookedCall) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = crate::Result<Outcome>> + Send + 'static,
    {
        self.hooks.push(Arc::new(move |call| Box::pin(hook(call))));
        self
    }

    /// Says how a call's span joins the client's trace. `set_parent` gets the span before it is
    /// entered, and the client's `traceparent`, `tracestate` and `baggage`.
    pub fn continue_traces(
        mut self,
        set_parent: impl Fn(&tracing::Span, &HashMap<String, String>) + Send + Sync + 'static,
    ) -> Self {
        self.continuer = Some(Arc::new(set_parent));
        self
    }

    /// Adds an entry to the `_meta` of the tool list.
    pub fn meta(mut self, key: impl Into<String>, value: Value) -> Self {
        self.meta.insert(key.into(), value);
        self
    }

    /// Says what the model is told of an error of the type `E`, in every tool, resource and prompt.
    ///
    /// `map` returns an [`Error`](crate::Error), or an `Option` of one. It is also given an `E` that
    /// is the cause of another error, or is inside an `anyhow::Error`. An error that nothing maps
    /// stays private.
    pub fn map_error<E, M>(mut self, map: impl Fn(&E) -> M + Send + Sync + 'static) -> Self
    where
        E: std::error::Error + Send + Sync + 'static,
        M: Into<Option<crate::Error>>,
    {
        self.mappings.add(move |error| map(error).into());
        self
    }

    /// Everything that would stop the server from starting.
    pub fn faults(&self) -> Vec<Fault> {
        let mut tools = self.tools.clone();
        tools.extend(self.tool_sets.iter().flat_map(ToolSet::waiting));
        self.faults_with(&tools)
    }

    /// The same, if these were its tools.
    pub(crate) fn faults_with(&self, tools: &[Tool]) -> Vec<Fault> {
        let drafts: Vec<Draft> = tools.iter().map(Tool::draft).collect();
        let mut faults = Vec::new();
        for (tool, draft) in tools.iter().zip(&drafts) {
            faults.extend(tool.faults_of(draft));
            faults.extend(tool.routine.unmet(&self.states));
        }
        let is_imported = |name: &str| {
            tools
                .iter()
                .any(|tool| tool.name() == name && tool.is_imported())
        };
        let shared = check_server(&drafts, self.instructions.as_deref()).into_iter();
        faults.extend(
            shared.filter(|fault| fault.rule == duplicate_tool::RULE || !is_imported(&fault.tool)),
        );

        let mut seen = HashSet::new();
        let mut repeat = |kind: &'static str, key: &String| {
            let message = format!("two {kind} are called `{key}`");
            let fault = duplicate_tool::RULE.fault(key, Place::Name, message, "rename one of them");
            (!seen.insert((kind, key.clone()))).then_some(fault)
        };
        for resource in &self.resources {
            faults.extend(resource.faults());
            faults.extend(resource.routine.unmet(&self.states));
            faults.extend(repeat("resources", &resource.spec.uri));
        }
        for Prompt { routine } in &self.prompts {
            faults.extend(routine.signature.faults.clone());
            faults.extend(routine.unmet(&self.states));
            faults.extend(repeat("prompts", &routine.name));
        }
        faults.extend(self.states.repeated.iter().map(|name| {
            signature::RULE.fault(
                "",
                Place::Attributes,
                format!("the server was given two states of the type `{name}`"),
                "give each a type of its own, such as `struct Archive(Connection)`",
            )
        }));
        faults
    }
}
