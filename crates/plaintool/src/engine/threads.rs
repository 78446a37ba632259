//! Which thread a sync body runs on.
//!
//! Waking a thread costs far more than a quick body does. So a body that was quick last time runs
//! where it is, if that thread can be spared, or else shares a thread with those that arrive with it.

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc, LazyLock, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{
    runtime::{self, Handle, Runtime},
    sync::oneshot,
    task,
    time::timeout,
};

/// A body that takes less than this gains nothing from a hop to another thread.
const QUICK: Duration = Duration::from_micros(300);
/// The same, while no other request waits. A query to a database nearby takes less.
const QUICK_ALONE: Duration = Duration::from_millis(3);
/// Bodies that take less than this finish sooner in turn than on a thread each.
const BRIEF: Duration = Duration::from_micros(50);
/// How long a body waits for those before it, in case one of them is not quick this time.
const PATIENCE: Duration = Duration::from_millis(5);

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
    /// A body runs on this thread if its last run took less than this.
    static MAY_BLOCK: Cell<Duration> = const { Cell::new(Duration::ZERO) };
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
pub(crate) fn allow_blocking_in_place(is_alone: bool) {
    MAY_BLOCK.set(if is_alone { QUICK_ALONE } else { QUICK });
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
    /// The runs that will share the next thread.
    gathering: Mutex<Weak<Batch>>,
}

type Batch = Mutex<Vec<Arc<Run>>>;

/// A run, until a thread takes it.
struct Run(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Threads {
    /// Whether the next run may take the current thread.
    pub fn may_run_here(&self) -> bool {
        self.last_run() < MAY_BLOCK.get()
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
        let (threads, (sender, mut outcome)) = (self.clone(), oneshot::channel());
        let run = Arc::new(Run(Mutex::new(Some(Box::new(move || {
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| threads.run_here(body))));
        })))));
        let mut shared = None;
        if self.last_run() < BRIEF {
            self.gather(run.clone());
            shared = timeout(PATIENCE, &mut outcome).await.ok();
        }
        let outcome = match shared {
            Some(outcome) => outcome,
            None => {
                spawn_blocking(move || run.start());
                outcome.await
            }
        };
        Some(outcome.ok()?.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    fn gather(self: &Arc<Self>, run: Arc<Run>) {
        let mut gathering = self.gathering.lock();
        if let Some(batch) = gathering.upgrade() {
            return batch.lock().push(run);
        }
        let (threads, batch) = (self.clone(), Arc::new(Mutex::new(vec![run])));
        *gathering = Arc::downgrade(&batch);
        tokio::spawn(async move {
            // Lets the requests that have already arrived get this far.
            task::yield_now().await;
            *threads.gathering.lock() = Weak::new();
            spawn_blocking(move || batch.lock().iter().for_each(|run| run.start()));
        });
    }

    fn last_run(&self) -> Duration {
        Duration::from_micros(self.last_run.load(Ordering::Relaxed))
    }
}

impl Run {
    /// Does nothing if another thread came first.
    fn start(&self) {
        let body = self.0.lock().take();
        if let Some(body) = body {
            body();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, thread};

    use futures_util::FutureExt;
    use tokio::sync::mpsc::unbounded_channel;

    use super::*;

    #[tokio::test]
    async fn quick_runs_that_arrive_together_share_a_thread() {
        let (threads, (sender, mut used)) = (Arc::new(Threads::default()), unbounded_channel());
        // Polled only once, so that none can lose patience on a busy machine.
        for sender in vec![sender; 8] {
            let run = threads.run_elsewhere(move || sender.send(thread::current().id()));
            assert!(run.now_or_never().is_none());
        }
        let shared = used.recv().await;
        assert_ne!(shared, Some(thread::current().id()));
        for _ in 1..8 {
            assert_eq!(used.recv().await, shared);
        }
    }

    #[tokio::test]
    async fn a_run_that_blocks_or_panics_does_not_hold_up_the_rest_of_its_batch() {
        let (threads, (sender, receiver)) = (Arc::new(Threads::default()), mpsc::channel());
        let (panicked, received, sent) = tokio::join!(
            AssertUnwindSafe(threads.run_elsewhere(|| panic!("on purpose"))).catch_unwind(),
            threads.run_elsewhere(move || receiver.recv_timeout(Duration::from_secs(30))),
            threads.run_elsewhere(move || sender.send(7)),
        );
        assert!(panicked.is_err());
        assert_eq!((received, sent), (Some(Ok(7)), Some(Ok(()))));
    }
}
