//! The one thread that owns every COM pointer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::{Error, Result, system};

/// How often the idle thread handles window messages. COM gives it a hidden window, and a program
/// that broadcasts a message waits for every window's answer.
const PUMP_INTERVAL: Duration = Duration::from_millis(100);

/// A connection to a program, with whatever is remembered about it.
pub trait Session: 'static {
    /// Makes a cheap call. [`Error::Disconnected`] has the session replaced by a new one.
    fn probe(&self) -> Result<()>;
}

type Job<S> = Box<dyn FnOnce(&mut Link<S>) + Send>;

/// A single-threaded apartment that runs jobs on a [`Session`], one at a time.
///
/// It connects when the first job arrives, and again whenever it finds that the program has gone.
/// A job that loses its connection halfway is not repeated, since it may have changed something.
pub struct Apartment<S> {
    jobs: Sender<Job<S>>,
}

impl<S: Session> Apartment<S> {
    /// Starts the thread, on which `connect` will be called. It ends when this is dropped.
    pub fn start(connect: impl FnMut() -> Result<S> + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        thread::Builder::new().name("com".into()).spawn(move || {
            // Every pointer is released before the thread leaves the apartment.
            system::in_apartment(|| {
                Link {
                    connect: Box::new(connect),
                    session: None,
                }
                .serve(&queue)
            });
        })?;
        Ok(Self { jobs })
    }

    /// Runs a job, and waits for it until the deadline.
    ///
    /// A call that is blocked, as by a modal dialog, cannot be interrupted. The error says whether
    /// the job had started; one that had not never will.
    pub fn run<T: Send + 'static>(
        &self,
        deadline: Instant,
        job: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<T> {
        // Set by whichever comes first: the thread starting the job, or the caller giving up.
        let claimed = Arc::new(AtomicBool::new(false));
        let claim = claimed.clone();
        let (reply, answer) = mpsc::channel();
        let queued: Job<S> = Box::new(move |link| {
            if claim.load(Ordering::SeqCst) {
                return;
            }
            let session = link.session();
            if !claim.swap(true, Ordering::SeqCst) {
                let _ = reply.send(session.map(job));
            }
        });
        self.jobs.send(queued).map_err(|_| Error::Panicked)?;
        match answer.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(outcome) => outcome,
            Err(RecvTimeoutError::Disconnected) => Err(Error::Panicked),
            Err(_) if claimed.swap(true, Ordering::SeqCst) => Err(Error::Unfinished),
            Err(_) => Err(Error::NotStarted),
        }
    }
}

/// What lives on the thread.
struct Link<S> {
    connect: Box<dyn FnMut() -> Result<S>>,
    session: Option<S>,
}

impl<S: Session> Link<S> {
    fn serve(mut self, queue: &Receiver<Job<S>>) {
        loop {
            system::pump_messages();
            match queue.recv_timeout(PUMP_INTERVAL) {
                // The caller learns of a panic when the job's end of the channel is dropped.
                Ok(job) => drop(catch_unwind(AssertUnwindSafe(|| job(&mut self)))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// A session that answered a moment ago.
    fn session(&mut self) -> Result<&mut S> {
        match self.session.as_ref().map(S::probe) {
            Some(Err(Error::Disconnected)) => self.session = None,
            Some(Err(error)) => return Err(error),
            Some(Ok(())) | None => {}
        }
        let session = self.session.take().map_or_else(&mut self.connect, Ok)?;
        Ok(self.session.insert(session))
    }
}
