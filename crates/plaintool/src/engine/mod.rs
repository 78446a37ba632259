//! The tool core: arguments in, a serialised result out. It knows nothing of the protocol.

mod call;
mod confirm;
mod definition;
mod hooks;
mod runner;
pub(crate) mod seal;
mod tasks;
mod threads;
mod tools;

use std::{fmt::Write, sync::Arc, time::Duration};

use parking_lot::Mutex;
use plaintool_standard::Fault;
use tokio::{
    runtime::Runtime,
    sync::{broadcast, watch},
};

use crate::{
    Contents, Error, Message, Options, ResourceSpec, Result, Server, Tool, context::Terms,
    define::Routine, record::Journal, tasks::Tasks, tool_set::Members,
};
pub(crate) use confirm::CONFIRM_KEY;
pub(crate) use runner::{Runner, disclose};
use seal::Seals;
pub(crate) use threads::{STACK_BYTES, allow_blocking_in_place, runtime};
#[cfg(feature = "http")]
pub(crate) use threads::{Work, queue_brief_bodies, spawn_blocking};
pub(crate) use tools::{ServedTool, Tools, unknown};

/// A server that has passed its checks, ready for calls.
pub(crate) struct Engine {
    pub server: Server,
    pub options: Options,
    /// The tools as they are now. A call keeps the tool that it began with.
    pub tools: watch::Sender<Arc<Tools>>,
    pub resources: Vec<(Runner<Contents>, ResourceSpec)>,
    pub prompts: Vec<Runner<Vec<Message>>>,
    pub seals: Seals,
    pub journal: Arc<Journal>,
    pub tasks: Arc<Tasks>,
    pub resource_changes: broadcast::Sender<String>,
    /// Becomes true when the server stops taking requests, which ends subscriptions.
    pub closing: watch::Sender<bool>,
    writes_stopped: watch::Sender<bool>,
    /// The tools of each of the server's sets.
    groups: Mutex<Vec<Vec<Tool>>>,
}

impl Engine {
    /// Checks the server and applies the options, or says why it cannot start. Without `seals`,
    /// its tokens end with this process.
    pub fn new(mut server: Server, options: &Options, seals: Option<Seals>) -> Result<Arc<Self>> {
        let sets = server.tool_sets.clone();
        // Locked until they are served, so that no change is lost.
        let mut members: Vec<_> = sets.iter().map(|set| set.0.lock()).collect();
        if members
            .iter()
            .any(|members| matches!(**members, Members::Served(_)))
        {
            return Err(Error::invalid_input(
                "a `ToolSet` can belong to only one server",
            ));
        }
        let groups: Vec<_> = members.iter().map(|members| members.waiting()).collect();
        let mut tools = std::mem::take(&mut server.tools);
        if !sets.is_empty() {
            server.tools = tools.clone();
            tools.extend(groups.concat());
        }
        refuse(
            &format!("the server `{}` cannot start", server.name),
            server.faults_with(&tools),
        )?;
        tools::check_filters(&tools, &server, options)?;
        let backlog = if server.resources.is_empty() { 1 } else { 256 };
        let seals = seals.map_or_else(Seals::for_this_process, Ok)?;
        let mut engine = Self {
            server,
            options: options.clone(),
            tools: watch::Sender::default(),
            resources: Vec::new(),
            prompts: Vec::new(),
            tasks: Arc::new(Tasks::new(seals.signer("tasks"))),
            seals,
            journal: Journal::new(options.audit.as_deref())?,
            resource_changes: broadcast::Sender::new(backlog),
            closing: watch::Sender::new(false),
            writes_stopped: watch::Sender::new(false),
            groups: Mutex::new(groups),
        };
        for resource in engine.server.resources.clone() {
            let runner = engine.runner(resource.routine, 0, false, false);
            engine.resources.push((runner, resource.spec));
        }
        for prompt in engine.server.prompts.clone() {
            engine
                .prompts
                .push(engine.runner(prompt.routine, 0, true, false));
        }
        engine.serve_tools(tools);
        let engine = Arc::new(engine);
        for (index, members) in members.iter_mut().enumerate() {
            let engine = Arc::downgrade(&engine);
            **members = Members::Served(Box::new(move |tools| {
                engine
                    .upgrade()
                    .map_or(Ok(()), |engine| engine.replace_group(index, tools))
            }));
        }
        Ok(engine)
    }

    fn replace_group(&self, index: usize, tools: Vec<Tool>) -> Result<()> {
        let mut groups = self.groups.lock();
        let mut all = self.server.tools.clone();
        for (other, group) in groups.iter().enumerate() {
            all.extend_from_slice(if other == index { &tools } else { group });
        }
        refuse("the tools were not changed", self.server.faults_with(&all))?;
        groups[index] = tools;
        self.serve_tools(all);
        Ok(())
    }

    pub fn tools(&self) -> Arc<Tools> {
        self.tools.borrow().clone()
    }

    /// Applies the server's settings and the operator's to a function. `reserved` bytes of the
    /// result cap are kept for the server's own additions.
    fn runner<O>(
        &self,
        routine: Routine<O>,
        reserved: usize,
        asks: bool,
        writes: bool,
    ) -> Runner<O> {
        let time_limit = self.options.timeout.or(routine.timeout);
        let terms = Terms {
            time_limit: time_limit.unwrap_or(self.server.timeout),
            max_result_bytes: self.options.result_cap().saturating_sub(reserved),
            asks,
            mappings: self.server.mappings.clone(),
            resource_changes: self.resource_changes.clone(),
            writes_stopped: self.writes_stopped.clone(),
        };
        Runner {
            locks: self.server.states.plan(&routine.needs),
            routine,
            terms: Arc::new(terms),
            writes,
            threads: Arc::default(),
        }
    }

    /// Cuts off the writes that are under way, and lets no more begin. If there are any, this is
    /// how long they need to answer with what became of them.
    pub fn stop_writes(&self) -> Option<Duration> {
        let any = self.writes_stopped.receiver_count() > 0;
        self.writes_stopped.send_replace(true);
        any.then_some(runner::GRACE * 2)
    }

    /// Drops the server's state, and then its runtime.
    pub fn shut_down(&self, runtime: Runtime) {
        self.journal.finish();
        // A state's destructor may need the runtime.
        let entered = runtime.enter();
        self.server.states.close();
        drop(entered);
        // A tool that ignores its cancellation must not keep the process alive.
        runtime.shutdown_background();
    }
}

/// The error that lists these faults under a heading, if there are any.
fn refuse(heading: &str, faults: Vec<Fault>) -> Result<()> {
    let mut text = String::new();
    for fault in faults {
        let _ = write!(text, "\n\n[{}] ", fault.rule.id());
        if !fault.tool.is_empty() {
            let _ = write!(text, "`{}`: ", fault.tool);
        }
        let _ = write!(text, "{}\n  help: {}", fault.message, fault.help);
    }
    if text.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid_input(format!("{heading}{text}")))
    }
}
