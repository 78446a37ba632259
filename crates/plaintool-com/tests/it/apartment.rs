use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use plaintool_com::{Apartment, Error, Result, Session};

use crate::far_off;

/// A connection to one run of a program. Run 0 means that it cannot be started.
struct Connection {
    run: u32,
    current_run: Arc<AtomicU32>,
    jobs: u32,
}

impl Session for Connection {
    fn probe(&self) -> Result<()> {
        if self.run == self.current_run.load(SeqCst) {
            Ok(())
        } else {
            Err(Error::Disconnected)
        }
    }
}

fn start() -> (Apartment<Connection>, Arc<AtomicU32>) {
    let current_run = Arc::new(AtomicU32::new(1));
    let shared = current_run.clone();
    let apartment = Apartment::start(move || match shared.load(SeqCst) {
        0 => Err(Error::NotInstalled("Program".into())),
        run => Ok(Connection {
            run,
            current_run: shared.clone(),
            jobs: 0,
        }),
    });
    (apartment.unwrap(), current_run)
}

fn count(connection: &mut Connection) -> (u32, u32) {
    connection.jobs += 1;
    (connection.run, connection.jobs)
}

#[test]
fn jobs_from_every_thread_run_on_the_same_one() {
    let (apartment, _) = start();
    let whereabouts = || {
        apartment
            .run(far_off(), |_| thread::current().id())
            .unwrap()
    };
    let from_another = thread::scope(|scope| scope.spawn(whereabouts).join().unwrap());
    assert_eq!(whereabouts(), from_another);
    assert_ne!(whereabouts(), thread::current().id());
}

#[test]
fn a_restarted_program_gets_a_fresh_session() {
    let (apartment, current_run) = start();
    assert_eq!(apartment.run(far_off(), count), Ok((1, 1)));
    assert_eq!(apartment.run(far_off(), count), Ok((1, 2)));
    current_run.store(0, SeqCst);
    assert_eq!(
        apartment.run(far_off(), count),
        Err(Error::NotInstalled("Program".into()))
    );
    current_run.store(2, SeqCst);
    assert_eq!(apartment.run(far_off(), count), Ok((2, 1)));
}

#[test]
fn a_blocked_job_times_out_and_those_behind_it_never_run() {
    let (apartment, _) = start();
    // A loaded machine may take any time to start a job, so the limit grows until one starts.
    let mut limit = Duration::from_millis(50);
    let close_dialog = loop {
        let (close, dialog) = mpsc::channel::<()>();
        match apartment.run(Instant::now() + limit, move |_| dialog.recv()) {
            Err(Error::Unfinished) => break close,
            outcome => assert_eq!(outcome, Err(Error::NotStarted)),
        }
        limit *= 2;
    };
    assert_eq!(
        apartment.run(Instant::now() + limit, count),
        Err(Error::NotStarted)
    );
    drop(close_dialog);
    assert_eq!(apartment.run(far_off(), count), Ok((1, 1)));
}

#[test]
fn a_panic_ends_only_its_own_job() {
    let (apartment, _) = start();
    assert_eq!(
        apartment.run(far_off(), |_| panic!("on purpose")),
        Err::<(), _>(Error::Panicked)
    );
    assert_eq!(apartment.run(far_off(), count), Ok((1, 1)));
}

#[cfg(not(windows))]
#[test]
fn connecting_says_that_this_system_has_no_com() {
    assert_eq!(
        plaintool_com::connect("Scripting.Dictionary"),
        Err(Error::NotWindows)
    );
}
