//! Which thread a sync body runs on.
//!
//! Waking a thread costs far more than a quick body does. So a body that was quick last time runs
//! where it is, if that thread can be spared.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use tokio::{
    runtime::{self, Handle, Runtime},
    sync::oneshot,
};

/// A body that takes less than this gains nothing from a hop to another thread.
const QUICK: Duration = Duration::from_micros(300);

/// The stack of every thread that runs tools: what they would have in `main`.
pub(crate) const STACK_BYTES: usize = 8 << 20;
/// How many sync tools can block at the same time.
const BLOCKING_THREADS: usize = 256;

/// Only its blocking threads are used. Those of an application's runtime have smaller stacks.
static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    runtime::Builder::new_current_thread()
        .max_blocking_threads(BLOCKING_THREADS)
        .thread_stack_size(STACK_BYTES)
        .build()
        .expect("a runtime without I/O needs nothing from the system")
});

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// The runtime on which a server's tools run.
pub(crate) fn runtime() -> std::io::Result<Runtime> {
    runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
}

/// Lets quick sync bodies run on this thread. Whoever calls this must cope with one that turns
/// out not to be quick, since neither its time limit nor its cancellation is then being watched.
pub(crate) fn allow_blocking_in_place() {
    MAY_BLOCK.set(true);
}

/// Runs `work` on a thread of the pool, inside the current runtime.
fn spawn_blocking(work: impl FnOnce() + Send + 'static) {
    let runtime = Handle::current();
    POOL.spawn_blocking(move || {
        let _entered = runtime.enter();
        work();
    });
}

/// Places the runs of one function.
#[derive(Default)]
pub(super) struct Threads {
    /// The microseconds of the last run, or the maximum if one has started since.
    last_run: AtomicU64,
}

impl Threads {
    /// Whether the next run may take the current thread.
    pub fn may_run_here(&self) -> bool {
        MAY_BLOCK.get() && self.last_run() < QUICK
    }

    pub fn run_here<T>(&self, body: impl FnOnce() -> T) -> T {
        self.last_run.store(u64::MAX, Ordering::Relaxed);
        let start = Instant::now();
        let output = body();
        let micros = start.elapsed().as_micros() as u64;
        self.last_run.store(micros, Ordering::Relaxed);
        output
    }

    /// Runs `body` on a thread that may block. `None` means that the runtime is shutting down.
    pub async fn run_elsewhere<T: Send + 'static>(
        self: &Arc<Self>,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (threads, (sender, outcome)) = (self.clone(), oneshot::channel());
        spawn_blocking(move || {
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| threads.run_here(body))));
        });
        let outcome = outcome.await.ok()?;
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    fn last_run(&self) -> Duration {
        Duration::from_micros(self.last_run.load(Ordering::Relaxed))
    }
}
