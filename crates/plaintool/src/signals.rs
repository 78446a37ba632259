//! The requests to stop: SIGTERM and Ctrl-C.

use std::io;

/// Once this is made, inside a runtime, they no longer end the process.
pub(crate) struct Signals {
    #[cfg(unix)]
    both: (tokio::signal::unix::Signal, tokio::signal::unix::Signal),
    #[cfg(windows)]
    both: (
        tokio::signal::windows::CtrlC,
        tokio::signal::windows::CtrlShutdown,
    ),
}

impl Signals {
    pub fn new() -> io::Result<Self> {
        #[cfg(unix)]
        let both = {
            use tokio::signal::unix::{SignalKind, signal};
            (
                signal(SignalKind::interrupt())?,
                signal(SignalKind::terminate())?,
            )
        };
        #[cfg(windows)]
        let both = (
            tokio::signal::windows::ctrl_c()?,
            tokio::signal::windows::ctrl_shutdown()?,
        );
        Ok(Self { both })
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.both.0.recv() => {}
            _ = self.both.1.recv() => {}
        }
    }
}
