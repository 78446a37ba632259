//! The thread that serves connections, and runs their brief sync bodies in between.
//!
//! A thread of tokio's cannot do that: it cannot be replaced when a body blocks, and a body that
//! uses `block_on`, as the blocking clients of databases and HTTP do, would panic there. So the worker
//! has its own queue, and a runtime that it enters only to wait for its sockets. Timers, spawned
//! tasks and the tools' own sockets belong to the tools' runtime, whose threads also take the
//! connections that are heavy, and those that the worker has no time for.

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use async_task::Runnable;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::runtime::{self, Handle, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender, WeakUnboundedSender};

use crate::engine::{self, STACK_BYTES, Work};
use crate::wire::relay::Relay;

/// If the worker always has jobs, it looks at its sockets after this many.
const ROUND: usize = 64;
/// With more jobs waiting than this, other cores help.
const BACKLOG: usize = 64;
/// A connection that works for this long at a time is worth a hop to another core.
const HEAVY_MICROS: u64 = 100;

/// Its threads end once this and its tasks are gone.
pub(super) struct Worker {
    queue: UnboundedSender<Job>,
    sockets: Handle,
    tools: Handle,
}

enum Job {
    Poll(Runnable),
    Body(Work),
}

/// What passes from a thread that blocks to the one that replaces it.
struct Post {
    queue: WeakUnboundedSender<Job>,
    jobs: Mutex<UnboundedReceiver<Job>>,
    sockets: Runtime,
    tools: Handle,
    relay: Relay<()>,
}

impl Worker {
    /// Call it inside the tools' runtime.
    pub(super) fn start() -> io::Result<Self> {
        let tools = Handle::current();
        let (queue, jobs) = mpsc::unbounded_channel();
        let post = Arc::new(Post {
            queue: queue.downgrade(),
            jobs: Mutex::new(jobs),
            sockets: runtime::Builder::new_current_thread().enable_io().build()?,
            tools: tools.clone(),
            relay: Relay::new(),
        });
        let sockets = post.sockets.handle().clone();
        post.fill()?;
        thread::Builder::new()
            .name("http watcher".into())
            .spawn(move || post.watch())?;
        Ok(Self {
            queue,
            sockets,
            tools,
        })
    }

    /// Makes a socket one of those that the worker waits for.
    pub(super) fn adopt(&self, stream: TcpStream) -> io::Result<TcpStream> {
        let _entered = self.sockets.enter();
        TcpStream::from_std(stream.into_std()?)
    }

    /// Runs `future` until it ends, or the tools' runtime does.
    pub(super) fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) {
        let recent_micros = Arc::new(AtomicU64::new(0));
        let timed = timed(future, recent_micros.clone());
        let queue = self.queue.clone();
        let tools = self.tools.clone();
        let schedule = move |runnable| {
            if recent_micros.load(Ordering::Relaxed) < HEAVY_MICROS {
                let _ = queue.send(Job::Poll(runnable));
            } else {
                hand_over(runnable, &tools);
            }
        };
        let (runnable, task) = async_task::Builder::new()
            .propagate_panic(true)
            .spawn(|()| timed, schedule);
        runnable.schedule();
        self.tools.spawn(task);
    }
}

/// Keeps the length of the longest poll in `recent_micros`, halved for each poll since.
async fn timed(future: impl Future<Output = ()>, recent_micros: Arc<AtomicU64>) {
    let mut future = pin!(future);
    poll_fn(|context| {
        let start = Instant::now();
        let progress = future.as_mut().poll(context);
        let micros = start.elapsed().as_micros() as u64;
        let before = recent_micros.load(Ordering::Relaxed);
        recent_micros.store(micros.max(before / 2), Ordering::Relaxed);
        progress
    })
    .await;
}

fn hand_over(runnable: Runnable, tools: &Handle) {
    tools.spawn(async { runnable.run() });
}

impl Post {
    fn fill(self: &Arc<Self>) -> io::Result<()> {
        let post = self.clone();
        let thread = thread::Builder::new().name("http".into());
        thread.stack_size(STACK_BYTES).spawn(move || post.serve())?;
        Ok(())
    }

    fn watch(self: Arc<Self>) {
        let Ok(()) = self.relay.watch(|()| {
            while let Err(error) = self.fill() {
                tracing::warn!("cannot replace a thread that a tool has blocked: {error}");
                thread::sleep(Duration::from_secs(1));
            }
            Ok::<_, Infallible>(())
        });
    }

    /// Does jobs until this thread is replaced, or no more can come.
    fn serve(&self) {
        let _entered = self.tools.enter();
        let queue = self.queue.clone();
        engine::queue_brief_bodies(move |body| {
            if let Some(queue) = queue.upgrade() {
                let _ = queue.send(Job::Body(body));
            }
        });
        let mut turn = 0;
        while let Some(job) = self.next(turn == 0) {
            turn = (turn + 1) % ROUND;
            if self.relay.lend((), || self.run(job)).1.is_none() {
                return;
            }
        }
        self.relay.end();
    }

    fn next(&self, must_look: bool) -> Option<Job> {
        let mut jobs = self.jobs.lock();
        while !must_look && let Ok(job) = jobs.try_recv() {
            match job {
                Job::Poll(runnable) if jobs.len() > BACKLOG => hand_over(runnable, &self.tools),
                job => return Some(job),
            }
        }
        self.sockets.block_on(async {
            if !jobs.is_empty() {
                tokio::task::yield_now().await;
            }
            jobs.recv().await
        })
    }

    fn run(&self, job: Job) {
        match job {
            // Inside the runtime, where a future that never has to wait is still made to yield.
            Job::Poll(runnable) => self.tools.block_on(async { _ = runnable.run() }),
            Job::Body(body) if self.relay.has_blocked() => engine::spawn_blocking(body),
            Job::Body(body) => body(),
        }
    }
}
