//! A child together with all that it starts: a process group on Unix, a job object on Windows.
//!
//! Launchers such as `npx` and `uvx` run the real server as a grandchild, so ending only the child
//! would leave it behind.

pub(super) use system::{Family, command};

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, kill_process_group};

    pub struct Family(Pid);

    pub fn command(program: &OsStr) -> Command {
        Command::new(program)
    }

    impl Family {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let child = command.process_group(0).spawn()?;
            Ok((Self(Pid::from_child(&child)), child))
        }

        /// Returns whether anything received the request.
        pub fn ask_to_end(&self) -> bool {
            kill_process_group(self.0, Signal::TERM).is_ok()
        }

        pub fn kill(&self) {
            // It fails only when none of the family is left.
            let _ = kill_process_group(self.0, Signal::KILL);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::OsStr;
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::process::{Child, Command};
    use std::sync::Mutex;

    use win32job::{ExtendedLimitInfo, Job};

    /// Closing the job kills its processes, so they also end if we are killed.
    pub struct Family(Mutex<Option<Job>>);

    /// `Command` looks only for `.exe` files, but `npx` is `npx.cmd`.
    pub fn command(program: &OsStr) -> Command {
        Command::new(which::which(program).unwrap_or_else(|_| program.into()))
    }

    impl Family {
        pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            let mut child = command.spawn()?;
            // A child that has already exited cannot be assigned, and need not be.
            if let Err(error) = job.assign_process(child.as_raw_handle() as isize)
                && child.try_wait()?.is_none()
            {
                child.kill()?;
                return Err(error.into());
            }
            Ok((Self(Mutex::new(Some(job))), child))
        }

        /// Windows has no such request.
        pub fn ask_to_end(&self) -> bool {
            false
        }

        pub fn kill(&self) {
            if let Ok(mut job) = self.0.lock() {
                *job = None;
            }
        }
    }
}
