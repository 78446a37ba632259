//! Stops the servers that we started when the user stops us.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell reports for a command ended by Ctrl-C.
const INTERRUPTED_STATUS: i32 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl-C, `SIGTERM` and `SIGHUP` end our servers before they end us.
pub fn stop_servers_on_signal() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        ctrlc::set_handler(|| {
            IS_INTERRUPTED.store(true, Ordering::SeqCst);
            plaintool_client::stop_all_servers();
            std::process::exit(INTERRUPTED_STATUS);
        })
        .expect("no other signal handler is installed");
    });
}

/// Leaves the exit to the signal handler, so that a server which it ended is not reported as failed.
pub fn yield_if_interrupted() {
    while IS_INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}
