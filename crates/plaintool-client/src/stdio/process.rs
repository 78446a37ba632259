//! The life of a server's process: starting it, keeping its log, and ending it.

use std::collections::VecDeque;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use super::family::{self, Family};
use crate::endpoint::Secrets;
use crate::{Error, Launch};

const LOG_BYTES: usize = 1 << 20;
/// How long a server has between being asked to end and being killed.
const TIME_TO_END: Duration = Duration::from_secs(1);

/// Every server started, or `None` once [`stop_all_servers`] has run.
static RUNNING: Mutex<Option<Vec<Weak<Process>>>> = Mutex::new(Some(Vec::new()));

/// Ends every server that this process has started, with its descendants, and refuses to start
/// more. Call it before exiting on a signal: servers run in process groups of their own, which
/// Ctrl-C does not reach.
pub fn stop_all_servers() {
    let running = lock(&RUNNING).take().unwrap_or_default();
    thread::scope(|scope| {
        for process in running.iter().filter_map(Weak::upgrade) {
            scope.spawn(move || process.stop(Duration::ZERO));
        }
    });
}

pub(super) struct Process {
    family: Family,
    state: Mutex<State>,
    changed: Condvar,
    stopped: Once,
    secrets: Secrets,
    on_log: Option<fn(&str)>,
}

#[derive(Default)]
struct State {
    has_exited: bool,
    status: Option<ExitStatus>,
    closed_outputs: u8,
    log: VecDeque<u8>,
}

impl State {
    /// Descendants inherit stdout and stderr, so the end of both shows that they are gone too.
    fn is_over(&self) -> bool {
        self.has_exited && self.closed_outputs == 2
    }
}

impl Process {
    pub(super) fn start(
        launch: &Launch,
        secrets: Secrets,
        on_log: Option<fn(&str)>,
    ) -> Result<(Arc<Self>, Child), Error> {
        let failed = |source| Error::Start {
            program: launch.program.display().to_string(),
            source,
        };
        let mut command = family::command(&launch.program);
        command
            .args(&launch.args)
            .envs(launch.env.iter().map(|(name, value)| (name, value)));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = &launch.cwd {
            if !folder.is_dir() {
                return Err(failed(std::io::Error::other(format!(
                    "no folder {}",
                    folder.display()
                ))));
            }
            command.current_dir(folder);
        }

        // Held across the start, so that a signal cannot slip between it and the registration.
        let mut running = lock(&RUNNING);
        let running = running
            .as_mut()
            .ok_or_else(|| failed(std::io::ErrorKind::Interrupted.into()))?;
        let (family, child) = Family::spawn(&mut command).map_err(failed)?;
        let process = Arc::new(Self {
            family,
            state: Mutex::default(),
            changed: Condvar::new(),
            stopped: Once::new(),
            secrets,
            on_log,
        });
        running.retain(|process| process.strong_count() > 0);
        running.push(Arc::downgrade(&process));
        Ok((process, child))
    }

    pub(super) fn record(&self, line: &[u8]) {
        if let Some(on_log) = self.on_log {
            on_log(self.secrets.hide(&String::from_utf8_lossy(line)).trim_end());
        }
        let log = &mut lock(&self.state).log;
        log.extend(line);
        log.drain(..log.len().saturating_sub(LOG_BYTES));
    }

    pub(super) fn log(&self) -> String {
        self.secrets.hide(&String::from_utf8_lossy(
            lock(&self.state).log.make_contiguous(),
        ))
    }

    pub(super) fn output_closed(&self) {
        lock(&self.state).closed_outputs += 1;
        self.changed.notify_all();
    }

    pub(super) fn exited(&self, status: Option<ExitStatus>) {
        let mut state = lock(&self.state);
        (state.has_exited, state.status) = (true, status);
        self.changed.notify_all();
    }

    /// The error for a server that has stopped talking, once its status and last words are in.
    pub(super) fn explain_exit(&self) -> Error {
        self.wait(TIME_TO_END, State::is_over);
        let status = lock(&self.state).status;
        Error::Exited {
            status,
            log: self.log(),
        }
    }

    /// Gives the server `grace` to exit by itself, then asks its whole family to end, then kills it.
    pub(super) fn stop(&self, grace: Duration) {
        self.wait(grace, |state| state.has_exited);
        // Only once: after the family is gone, its id may be given to another.
        self.stopped.call_once(|| {
            if self.family.ask_to_end() {
                self.wait(TIME_TO_END, State::is_over);
            }
            self.family.kill();
            self.wait(TIME_TO_END, |state| state.has_exited);
        });
    }

    fn wait(&self, limit: Duration, until: impl Fn(&State) -> bool) {
        drop(
            self.changed
                .wait_timeout_while(lock(&self.state), limit, |state| !until(state)),
        );
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
