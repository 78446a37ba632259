//! A server: its tools, its state, and how it is started.

use std::{collections::HashSet, io, process::ExitCode, time::Duration};

use clap::{Args, FromArgMatches};
use plaintool_standard::{
    Draft, Fault, Place, check_server,
    rules::{duplicate_tool, signature},
};
use serde_json::{Map, Value};
use tokio::runtime::{Handle, Runtime, RuntimeFlavor};

use crate::{
    Confirm, Options, Prompt, Resource, Tool,
    engine::{Engine, STACK_BYTES},
    logging, scrub,
    state::States,
    wire,
};

/// Under the 60 seconds after which the official clients give up, so that the model gets an answer.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(50);

const STALLS_RUNTIME: &str = "the server was started on a current-thread tokio runtime, whose \
    connections and timers would stop while it runs; use `#[tokio::main]` with its default flavour";

/// An MCP server.
#[must_use]
pub struct Server {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) instructions: Option<String>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) states: States,
    pub(crate) confirm: Confirm,
    pub(crate) timeout: Duration,
    pub(crate) ready_checks: Vec<crate::engine::ReadyCheck>,
    pub(crate) meta: Map<String, Value>,
}

impl Server {
    /// A server with no tools yet. Keep the name short: clients put it in front of each tool's.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            version: "0.0.0".into(),
            instructions: None,
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            states: States::default(),
            confirm: Confirm::default(),
            timeout: DEFAULT_TIMEOUT,
            ready_checks: Vec::new(),
            meta: Map::new(),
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
        self.ready_checks.push(std::sync::Arc::new(check));
        self
    }

    /// Adds an entry to the `_meta` of the tool list.
    pub fn meta(mut self, key: impl Into<String>, value: Value) -> Self {
        self.meta.insert(key.into(), value);
        self
    }

    /// Everything that would stop the server from starting.
    pub fn faults(&self) -> Vec<Fault> {
        let drafts: Vec<Draft> = self.tools.iter().map(Tool::draft).collect();
        let mut faults: Vec<Fault> = self
            .tools
            .iter()
            .zip(&drafts)
            .flat_map(|(tool, draft)| tool.faults_of(draft))
            .collect();
        faults.extend(check_server(&drafts, self.instructions.as_deref()));
        faults.extend(self.resources.iter().flat_map(Resource::faults));
        faults.extend(
            self.prompts
                .iter()
                .flat_map(|prompt| prompt.routine.signature.faults.clone()),
        );

        let needs = (self
            .tools
            .iter()
            .map(|tool| (&tool.routine.name, &tool.routine.needs)))
        .chain(
            self.resources
                .iter()
                .map(|resource| (&resource.routine.name, &resource.routine.needs)),
        )
        .chain(
            self.prompts
                .iter()
                .map(|prompt| (&prompt.routine.name, &prompt.routine.needs)),
        );
        for (name, needs) in needs {
            let unmet = self.states.unmet(needs).into_iter();
            faults.extend(unmet.map(|(message, help)| {
                signature::RULE.fault(name, Place::Attributes, message, help)
            }));
        }

        faults.extend(self.states.repeated.iter().map(|name| {
            signature::RULE.fault(
                "",
                Place::Attributes,
                format!("the server was given two states of the type `{name}`"),
                "give each a type of its own, such as `struct Archive(Connection)`",
            )
        }));

        let mut seen = HashSet::new();
        let keys = self
            .resources
            .iter()
            .map(|resource| ("resources", &resource.spec.uri));
        for (kind, key) in keys
            .chain(
                self.prompts
                    .iter()
                    .map(|prompt| ("prompts", &prompt.routine.name)),
            )
            .filter(|key| !seen.insert(*key))
        {
            faults.push(duplicate_tool::RULE.fault(
                key,
                Place::Name,
                format!("two {kind} are called `{key}`"),
                "rename one of them",
            ));
        }
        faults
    }

    /// The result of `tools/list`, with the `serverInfo` and `instructions` that a client is told,
    /// without serving. The error says why the server could not start.
    pub fn listing(self) -> Result<Value, String> {
        let engine = Engine::new(self, &Options::default())?;
        let mut listing: Value =
            serde_json::from_str(engine.listing()).expect("the listing is JSON");
        listing["serverInfo"] = serde_json::json!({"name": engine.name, "version": engine.version});
        listing["instructions"] = engine.instructions.clone().into();
        Ok(listing)
    }

    /// Reads the standard flags from the command line, and serves until the client leaves.
    ///
    /// Where the state needs async set-up, such as a connection pool, call it at the end of a
    /// `#[tokio::main]` function.
    pub fn run(self) -> ExitCode {
        // As most hosts start it. Building the parser is a large part of a start.
        if std::env::args_os().len() == 1 {
            return self.run_with(Options::default());
        }
        let command = clap::Command::new("server").about(format!("{}: an MCP server", self.name));
        match Options::from_arg_matches(&Options::augment_args(command).get_matches()) {
            Ok(options) => self.run_with(options),
            Err(error) => error.exit(),
        }
    }

    /// Serves with these options. If the server cannot start, it says why on stderr and returns 2.
    pub fn run_with(self, options: Options) -> ExitCode {
        logging::start();
        if cfg!(panic = "abort") {
            tracing::warn!(
                "built with `panic = \"abort\"`: a tool that panics will end the server"
            );
        }
        let run = || {
            let engine = Engine::new(self, &options)?;
            serve(engine, &options).map_err(|error| error.to_string())
        };
        let served = match Handle::try_current().map(|outer| outer.runtime_flavor()) {
            Ok(RuntimeFlavor::CurrentThread) => Err(STALLS_RUNTIME.into()),
            Ok(_) => tokio::task::block_in_place(run),
            Err(_) => run(),
        };
        match served {
            Ok(()) => ExitCode::SUCCESS,
            Err(reason) => {
                eprintln!("error: {}", scrub(&reason));
                ExitCode::from(2)
            }
        }
    }
}

fn serve(engine: Engine, options: &Options) -> io::Result<()> {
    #[cfg(feature = "http")]
    if let Some(address) = options.http.address {
        let served = crate::http::serve(engine, address, options);
        return served.map_err(|error| io::Error::other(error.message()));
    }
    wire::stdio::serve(engine, options.request_cap())
}

/// Drops the server's state, and then its runtime.
pub(crate) fn shut_down(engine: &Engine, runtime: Runtime) {
    // A state's destructor may need the runtime.
    let entered = runtime.enter();
    engine.states.close();
    drop(entered);
    // A tool that ignores its cancellation must not keep the process alive.
    runtime.shutdown_background();
}

/// The runtime on which a server's tools run.
pub(crate) fn runtime() -> io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
}
