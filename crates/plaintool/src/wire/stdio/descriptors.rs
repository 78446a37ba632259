//! Takes stdin and stdout away from the rest of the process.
//!
//! The protocol runs on private copies. What a tool or its child prints then goes to stderr, and
//! what they read comes from the null device.

use std::{fs::File, io};

/// The protocol's input and output.
#[cfg(unix)]
pub(super) fn take() -> io::Result<(File, File)> {
    use std::os::fd::AsFd;

    let (input, output) = (
        io::stdin().as_fd().try_clone_to_owned()?,
        io::stdout().as_fd().try_clone_to_owned()?,
    );
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    for descriptor in [&input, &output] {
        // A host may hand over non-blocking pipes. The null device has no such setting.
        let _ = rustix::io::ioctl_fionbio(descriptor, false);
    }
    // A large reply then takes one write, not a switch between processes for every 64 KiB.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&output, 1 << 20);
    Ok((input.into(), output.into()))
}

/// The protocol's input and output.
#[cfg(windows)]
#[expect(
    unsafe_code,
    reason = "the standard library cannot replace a standard handle"
)]
pub(super) fn take() -> io::Result<(File, File)> {
    use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};

    use windows_sys::Win32::{
        Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
        System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle},
    };

    let (input, output) = (
        io::stdin().as_handle().try_clone_to_owned()?,
        io::stdout().as_handle().try_clone_to_owned()?,
    );
    let replacements = [
        (
            STD_INPUT_HANDLE,
            io::stdin().as_raw_handle(),
            File::open("NUL")?.into_raw_handle(),
        ),
        (
            STD_OUTPUT_HANDLE,
            io::stdout().as_raw_handle(),
            io::stderr().as_raw_handle(),
        ),
    ];
    for (stream, original, replacement) in replacements {
        // SAFETY: both handles are open, and neither is ever closed.
        let replaced = unsafe {
            SetHandleInformation(original, HANDLE_FLAG_INHERIT, 0);
            SetStdHandle(stream, replacement)
        };
        if replaced == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok((input.into(), output.into()))
}
