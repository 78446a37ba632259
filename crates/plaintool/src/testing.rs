//! Calls a server's tools from a test, in the same process and with no async code.
//!
//! ```no_run
//! # use plaintool::prelude::*;
//! # fn server() -> Server { Server::new("tickets") }
//! let client = server().test_client();
//! let created = client.call("create_ticket", json!({"title": "Printer on fire"})).unwrap();
//! let found = client.call("find_ticket", json!({"id": created["id"]})).unwrap();
//! assert_eq!(found["title"], "Printer on fire");
//! ```

use std::{
    env,
    fs::OpenOptions,
    io::Write,
    sync::{Arc, mpsc},
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::{
    Caller, Content, Context, Error, Options, Result, Server,
    arguments::{Validator, refusal},
    context::Client,
    define::Output,
    engine::{self, CONFIRM_KEY, Engine, ServedTool},
    record::Arguments,
    stake::Question,
    tasks::Launch,
    wire::reply::call_result,
};

impl Server {
    /// A client for tests, whose user confirms every write.
    ///
    /// # Panics
    /// If the server cannot start, with all of its faults.
    pub fn test_client(self) -> TestClient {
        self.test_client_with(Options::default())
    }

    /// [`Server::test_client`], with an operator's options.
    pub fn test_client_with(self, options: Options) -> TestClient {
        let engine = Engine::new(self, &options, None).unwrap_or_else(|reason| panic!("{reason}"));
        let runtime = Some(engine::runtime().expect("the async runtime starts"));
        TestClient {
            host: Arc::new(Host { engine, runtime }),
            user: User {
                confirms: Some(true),
                answers: json!({}),
            },
            caller: Caller::default(),
            live: false,
        }
    }
}

/// Calls tools as a client does: with repair, validation, confirmation and limits. It also holds
/// each result to the tool's output schema.
#[derive(Clone)]
pub struct TestClient {
    host: Arc<Host>,
    user: User,
    caller: Caller,
    live: bool,
}

struct Host {
    engine: Arc<Engine>,
    runtime: Option<Runtime>,
}

/// The person behind the client.
#[derive(Clone)]
struct User {
    /// `None` if the client cannot ask.
    confirms: Option<bool>,
    answers: Value,
}

/// A call that is under way.
#[must_use]
pub struct Pending {
    client: TestClient,
    running: Result<Running>,
    task_id: Option<String>,
}

struct Running {
    tool: Arc<ServedTool>,
    context: Context,
    outcome: mpsc::Receiver<Result<Output>>,
    seen: Arc<Mutex<Seen>>,
    launch: Option<Arc<Launch>>,
}

/// What a call has sent to the client besides its result.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Seen {
    /// Each step of progress: how much is done, of what total, and its message.
    pub progress: Vec<(f64, Option<f64>, String)>,
    /// The text of each question to the user, confirmations included.
    pub questions: Vec<String>,
}

impl TestClient {
    /// The same server, for a user who confirms nothing.
    pub fn declining(&self) -> Self {
        self.changed(|client| client.user.confirms = Some(false))
    }

    /// The same server, through a client that cannot ask. A write then fails with a
    /// [token](Error::confirmation).
    pub fn without_asking(&self) -> Self {
        self.changed(|client| client.user.confirms = None)
    }

    /// The same server, for a user who gives this answer to the question with this key.
    pub fn answering(&self, key: &str, answer: Value) -> Self {
        self.changed(|client| client.user.answers[key] = answer)
    }

    /// The same server, for another caller.
    pub fn as_caller(&self, caller: Caller) -> Self {
        self.changed(|client| client.caller = caller)
    }

    /// Declares that nothing behind the tools is mocked. If `PLAINTOOL_EVIDENCE` names a file,
    /// each successful call is then recorded there, for `plaintool check --evidence`.
    pub fn live(&self) -> Self {
        self.changed(|client| client.live = true)
    }

    fn changed(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut client = self.clone();
        change(&mut client);
        client
    }

    /// The tools, as `tools/list` gives them.
    pub fn tools(&self) -> Vec<Value> {
        self.host
            .engine
            .tools()
            .listed(&self.caller)
            .map(|tool| tool.listing())
            .collect()
    }

    /// Calls a tool, and gives its result's JSON or the error that the model would get.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        self.start(tool, arguments).wait()
    }

    /// [`TestClient::call`], with the content blocks that follow the JSON.
    pub fn call_with_content(&self, tool: &str, arguments: Value) -> Result<(Value, Vec<Content>)> {
        self.start(tool, arguments).finish()
    }

    /// Starts a call without waiting for it.
    pub fn start(&self, tool: &str, arguments: Value) -> Pending {
        Pending {
            client: self.clone(),
            running: self.spawn(tool, arguments, false),
            task_id: None,
        }
    }

    /// Starts a tool as a task, as a client with MCP's tasks extension does. The other methods
    /// call it as a client without the extension.
    ///
    /// # Errors
    /// Whatever keeps the task from starting, such as a wrong argument or a refused confirmation.
    ///
    /// # Panics
    /// If the tool is not declared as a `task`.
    pub fn start_task(&self, tool: &str, arguments: Value) -> Result<Pending> {
        let running = self.spawn(tool, arguments, true)?;
        let launch = running
            .launch
            .as_ref()
            .expect("the tool is not declared as a `task`");
        let Some(seed) = self.block_on(launch.begun()) else {
            let outcome = running.outcome.recv().expect("a call has one result");
            return Err(outcome.err().expect("a call that succeeds is a task"));
        };
        Ok(Pending {
            client: self.clone(),
            task_id: Some(seed.task_id.clone()),
            running: Ok(running),
        })
    }

    /// A task as `tasks/get` shows it to this caller: its `status`, its `statusMessage`, and at the
    /// end its `result` or `error`.
    pub fn task(&self, id: &str) -> Result<Value> {
        let view = self.block_on(self.host.engine.get_task(id, &self.caller))?;
        Ok(serde_json::to_value(view)?)
    }

    /// Cancels one of this caller's tasks.
    pub fn cancel_task(&self, id: &str) -> Result<()> {
        self.block_on(self.host.engine.cancel_task(id, &self.caller))
    }

    fn block_on<T: Send>(&self, future: impl Future<Output = T> + Send) -> T {
        let runtime = self
            .host
            .runtime
            .as_ref()
            .expect("it is there until the host is dropped");
        // On a thread of its own, since the test may itself be async.
        std::thread::scope(|scope| scope.spawn(|| runtime.block_on(future)).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn spawn(&self, name: &str, arguments: Value, takes_tasks: bool) -> Result<Running> {
        let engine = self.host.engine.clone();
        let tools = engine.tools();
        let refuse = |error: Error| {
            let tool = tools.by_name.get(name).map(Arc::as_ref);
            if let Some(record) = engine.open_record(
                name,
                tool,
                Arguments::Any(&arguments),
                &self.caller,
                &Default::default(),
            ) {
                record.close(Some(&error));
            }
            error
        };
        let tool = tools
            .find(name, &self.caller)
            .inspect_err(|unknown| {
                refuse(tools.reason(name, unknown));
            })?
            .clone();
        let arguments: Option<_> = serde::Deserialize::deserialize(&arguments)
            .map_err(|_| refuse(Error::invalid_input("The arguments must be an object.")))?;
        let seen = Arc::<Mutex<Seen>>::default();
        let launch = (takes_tasks && tool.spec.task).then(|| engine.launch(&tool, &self.caller));
        let (launch, task) = launch.transpose()?.unzip();
        let client = (self.user.clone(), seen.clone());
        let client = match &launch {
            Some(launch) => launch.client(client),
            None => Box::new(client),
        };
        let context = tool.runner.context(self.caller.clone(), Some(client));
        let ((sender, outcome), shared) = (mpsc::channel(), context.clone());
        if let Some(runtime) = &self.host.runtime {
            let tool = tool.clone();
            runtime.spawn(async move {
                let call = engine.call(&tool, arguments.unwrap_or_default(), shared.clone());
                let outcome = match task {
                    Some(task) => {
                        let outcome = task.drive(shared, call).await;
                        task.end(&outcome, call_result);
                        outcome
                    }
                    None => call.await,
                };
                // Once the test has its result, it may expect the server to be gone with its client.
                drop((engine, tool));
                sender.send(outcome)
            });
        }
        Ok(Running {
            tool,
            context,
            outcome,
            seen,
            launch,
        })
    }

    fn record_evidence(&self, tool: &str) {
        let Some(path) =
            env::var_os("PLAINTOOL_EVIDENCE").filter(|path| self.live && !path.is_empty())
        else {
            return;
        };
        // One write to a file opened for appending, so that parallel tests do not mix their lines.
        let line = format!(
            "{}\n",
            json!({"server": self.host.engine.server.name, "tool": tool})
        );
        let written = OpenOptions::new()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|mut file| file.write_all(line.as_bytes()));
        written.unwrap_or_else(|error| {
            panic!("cannot write the evidence file {}: {error}", path.display())
        });
    }
}

impl Pending {
    /// Cancels the call, as a client would.
    pub fn cancel(&self) {
        if let Some(id) = &self.task_id {
            // A task that is no longer kept has ended.
            let _ = self.client.cancel_task(id);
        } else if let Ok(running) = &self.running {
            running.context.cancel();
        }
    }

    /// The id of its task.
    ///
    /// # Panics
    /// If it is not from [`TestClient::start_task`].
    pub fn task_id(&self) -> &str {
        self.task_id.as_deref().expect("the call is not a task")
    }

    /// The progress and the questions that the call has sent so far.
    pub fn seen(&self) -> Seen {
        self.running
            .as_ref()
            .map(|running| running.seen.lock().clone())
            .unwrap_or_default()
    }

    /// Waits for the result. A call that was cancelled ends as a `timeout`.
    ///
    /// # Panics
    /// If the result does not fit the tool's output schema, or was already taken.
    pub fn wait(&self) -> Result<Value> {
        self.finish().map(|(value, _)| value)
    }

    fn finish(&self) -> Result<(Value, Vec<Content>)> {
        let running = self.running.as_ref().map_err(Error::clone)?;
        let (json, content) = match running.outcome.recv().expect("a call has one result")? {
            Output::Value(json, content) => (json, content),
            Output::Whole(whole) => (serde_json::to_string(&whole)?, Vec::new()),
        };
        let tool = &running.tool;
        let value: Value = serde_json::from_str(&json)?;
        if let Some(Ok(schema)) = &tool.spec.output
            && let Ok(validator) = Validator::compile(schema)
        {
            let mut own = value.clone();
            if let Some(fields) = own.as_object_mut()
                && tool.spec.level.warning().is_some()
            {
                fields.shift_remove("warning");
            }
            let problems = validator.check_unrepaired(&mut own);
            assert!(
                problems.is_empty(),
                "the result of `{}` does not fit its output schema. {}",
                tool.name(),
                refusal(&problems)
            );
        }
        self.client.record_evidence(tool.name());
        Ok((value, content))
    }
}

impl Client for (User, Arc<Mutex<Seen>>) {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        self.1.lock().progress.push((done, total, message.into()));
    }

    fn can_ask(&self) -> bool {
        self.0.confirms.is_some()
    }

    fn ask(&self, question: Question) -> BoxFuture<'_, Result<Option<Value>>> {
        let answer = match question.key.as_str() {
            CONFIRM_KEY => Some(json!({"confirm": self.0.confirms})),
            key => self.0.answers.get(key).cloned(),
        };
        self.1.lock().questions.push(question.message);
        Box::pin(std::future::ready(Ok(answer)))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            self.engine.shut_down(runtime);
        }
    }
}
