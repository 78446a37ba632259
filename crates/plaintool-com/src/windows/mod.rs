//! `IDispatch`, and the thread that may use it.

mod dispatch;
mod native;
mod variant;

use windows::Win32::System::Com::{
    CLSCTX_SERVER, CLSIDFromProgID, COINIT_APARTMENTTHREADED, CoCreateInstance, CoInitializeEx,
    CoUninitialize,
};
use windows::Win32::System::Ole::GetActiveObject;
use windows::Win32::UI::WindowsAndMessaging::{DispatchMessageW, MSG, PM_REMOVE, PeekMessageW};
use windows::core::{HSTRING, Interface};

use crate::{Error, Object, Result};

/// The running program with this ProgID, or else a new instance of it.
///
/// Call it on an [`Apartment`](crate::Apartment)'s thread.
pub fn connect(prog_id: &str) -> Result<Object> {
    // SAFETY: each pointer is to a local that outlives its call.
    let found = unsafe {
        let class = CLSIDFromProgID(&HSTRING::from(prog_id))
            .map_err(|_| Error::NotInstalled(prog_id.to_owned()))?;
        let mut running = None;
        match (GetActiveObject(&class, None, &mut running), running) {
            (Ok(()), Some(running)) => running.cast(),
            _ => CoCreateInstance(&class, None, CLSCTX_SERVER),
        }
    };
    found
        .and_then(native::wrap)
        .map_err(|error| failure(prog_id, &error))
}

fn failure(member: &str, error: &windows::core::Error) -> Error {
    Error::from_code(
        member,
        error.code().0.cast_unsigned(),
        error.code().message(),
    )
}

/// Runs `work` with this thread as a single-threaded apartment.
pub(crate) fn in_apartment(work: impl FnOnce()) {
    // SAFETY: it takes no pointer. If it fails, so does `connect`, which reports it.
    let entered = unsafe { CoInitializeEx(None, COINIT_APARTMENTTHREADED) }.is_ok();
    work();
    if entered {
        // SAFETY: it pairs with the call above, and `work` has dropped its objects.
        unsafe { CoUninitialize() };
    }
}

/// Handles the messages that wait for this thread's windows.
pub(crate) fn pump_messages() {
    let mut message = MSG::default();
    // SAFETY: `message` is filled in by one call before the other reads it.
    unsafe {
        while PeekMessageW(&mut message, None, 0, 0, PM_REMOVE).as_bool() {
            DispatchMessageW(&message);
        }
    }
}
