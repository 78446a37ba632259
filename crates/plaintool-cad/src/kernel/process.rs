//! The worker process, as the server sees it.

use std::io;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use plaintool::Context;

use super::protocol::Message;

/// How often a wait looks at its call, to see if that was cancelled.
const POLL: Duration = Duration::from_millis(20);
/// A wait gives up this long before its call's time limit, so that the caller hears why.
const MARGIN: Duration = Duration::from_millis(250);
const PROGRESS_EVERY: Duration = Duration::from_secs(1);

/// How to start a worker.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The `plaintool-cad` executable.
    pub program: PathBuf,
    /// The folder that holds the compiled kernel.
    pub cache: PathBuf,
}

impl Launch {
    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.arg(name).arg("--cache").arg(&self.cache);
        command
    }

    /// Starts a process that outlasts the server, but only until the kernel is in the cache.
    pub(super) fn start_standby(&self) -> io::Result<()> {
        let mut command = self.command("standby");
        // A host waits for the server's pipes to close, and may end its whole process group.
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        thread::spawn(move || child.wait());
        Ok(())
    }
}

/// Why no message came.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    /// The call was cancelled or is nearly out of time. The worker is still busy.
    OutOfTime,
    Died,
}

/// A running worker, which is killed when this is dropped.
pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    pub started: Instant,
}

impl Process {
    pub(super) fn start(launch: &Launch) -> io::Result<Self> {
        let mut child = launch
            .command("worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, mut output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while Message::read(&mut output).is_ok_and(|message| sender.send(message).is_ok()) {}
        });
        Ok(Self {
            child,
            input,
            messages,
            started: Instant::now(),
        })
    }

    pub(super) fn send(&mut self, message: &Message) -> Result<(), Silence> {
        message.write(&mut self.input).map_err(|_| Silence::Died)
    }

    /// Waits for the worker's next message, telling the caller what is going on if it is slow.
    pub(super) fn receive(&self, context: &Context, activity: &str) -> Result<Message, Silence> {
        let mut reported = Instant::now();
        loop {
            match self.messages.recv_timeout(POLL) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Died),
                Err(RecvTimeoutError::Timeout) if is_out_of_time(context) => {
                    return Err(Silence::OutOfTime);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if reported.elapsed() >= PROGRESS_EVERY {
                reported = Instant::now();
                context.progress(ticks(), None, activity);
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the worker has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Whether it is too late for this call to report a change, and so too late to make one.
pub(super) fn is_out_of_time(context: &Context) -> bool {
    context.is_cancelled() || Instant::now() + MARGIN >= context.deadline()
}

/// Seconds on a clock that only rises, as progress must across the several waits of one call.
fn ticks() -> f64 {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    (START.elapsed() + PROGRESS_EVERY).as_secs_f64().round()
}
