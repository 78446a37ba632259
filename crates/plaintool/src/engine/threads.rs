//! Which thread a sync body runs on.
//!
//! Waking a thread costs far more than a quick body does. So a body whose recent runs were quick
//! stays on the serving thread, if the transport can replace that thread when it blocks.

use std::{
    cell::{Cell, OnceCell},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use tokio::{
    runtime::{self, Handle, Runtime},
    sync::oneshot,
};

/// A body that takes less than this may keep its own client's other requests waiting.
const QUICK_MICROS: u64 = 300;
/// A body that takes less than this may keep other clients waiting.
const BRIEF_MICROS: u64 = 50;
/// About what a hop to another thread costs. Each run forgives this much of a slow one, so that a
/// tool which is slow now and then stays away from the serving thread.
const HOP_MICROS: u64 = 10;
/// The longest that a body holds up a serving thread, which is replaced by then.
const HOLD_UP_MICROS: u64 = 10_000;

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

pub(crate) type Work = Box<dyn FnOnce() + Send>;

thread_local! {
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
    static QUEUE: OnceCell<Box<dyn Fn(Work)>> = const { OnceCell::new() };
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

/// Has the calls on this thread give their brief sync bodies to `queue`, and wait for them.
#[cfg(feature = "http")]
pub(crate) fn queue_brief_bodies(queue: impl Fn(Work) + 'static) {
    QUEUE.with(|slot| _ = slot.set(Box::new(queue)));
}

/// Runs `work` on a thread of the pool, inside the current runtime.
pub(crate) fn spawn_blocking(work: Work) {
    let runtime = Handle::current();
    POOL.spawn_blocking(move || {
        let _entered = runtime.enter();
        work();
    });
}

/// Places the runs of one function.
pub(super) struct Threads {
    /// The microseconds of the last run, or the maximum if one has started since.
    last_run: AtomicU64,
    /// The microseconds of the slowest run, less a hop for each run since.
    recent: AtomicU64,
}

impl Default for Threads {
    /// A body has to show that it is brief.
    fn default() -> Self {
        Self {
            last_run: AtomicU64::new(0),
            recent: AtomicU64::new(BRIEF_MICROS),
        }
    }
}

impl Threads {
    /// Whether the next run may take the current thread.
    pub fn may_run_here(&self) -> bool {
        MAY_BLOCK.get() && self.last_run.load(Ordering::Relaxed) < QUICK_MICROS
    }

    pub fn run_here<T>(&self, body: impl FnOnce() -> T) -> T {
        self.last_run.store(u64::MAX, Ordering::Relaxed);
        let start = Instant::now();
        let output = body();
        let micros = HOLD_UP_MICROS.min(start.elapsed().as_micros() as u64);
        self.last_run.store(micros, Ordering::Relaxed);
        let update = |recent: u64| Some(micros.max(recent.saturating_sub(HOP_MICROS)));
        let _ = self
            .recent
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, update);
        output
    }

    /// Runs `body` apart from its call. `None` means that the server is shutting down.
    pub async fn run_elsewhere<T: Send + 'static>(
        self: &Arc<Self>,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, outcome) = oneshot::channel();
        let threads = self.clone();
        let work = Box::new(move || {
            let _ = sender.send(threads.run_here(|| catch_unwind(AssertUnwindSafe(body))));
        });
        QUEUE.with(|queue| match queue.get() {
            Some(queue) if self.is_brief() => queue(work),
            _ => spawn_blocking(work),
        });
        let outcome = outcome.await.ok()?;
        Some(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    fn is_brief(&self) -> bool {
        self.recent.load(Ordering::Relaxed) < BRIEF_MICROS
    }
}

#[cfg(test)]
mod tests {
    use std::{thread, time::Duration};

    use super::*;

    #[test]
    fn one_quick_run_does_not_make_up_for_a_slow_one() {
        let threads = Threads::default();
        assert!(!threads.is_brief());
        threads.run_here(|| thread::sleep(Duration::from_micros(HOLD_UP_MICROS)));
        let mut runs = 0;
        while !threads.is_brief() {
            threads.run_here(|| runs += 1);
        }
        assert!(runs > (HOLD_UP_MICROS - BRIEF_MICROS) / HOP_MICROS);
    }
}
