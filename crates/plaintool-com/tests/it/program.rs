//! A running program with an `IDispatch` of its own, which shows what reaches it.
//!
//! It lives in another apartment and is found in the running object table, so every call is
//! marshalled as one to SolidWorks is.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::{slice, thread};

use windows::Win32::Foundation::{
    DISP_E_EXCEPTION, DISP_E_TYPEMISMATCH, DISP_E_UNKNOWNNAME, E_FAIL, E_NOTIMPL,
    RPC_E_DISCONNECTED, RPC_E_SERVERCALL_RETRYLATER,
};
use windows::Win32::System::Com::*;
use windows::Win32::System::Ole::*;
use windows::Win32::System::Variant::*;
use windows::core::{BSTR, GUID, HSTRING, IUnknown, PCWSTR, Result, implement};

/// A class that every system has registered, whose place the program takes while it runs.
pub const PROG_ID: &str = "Scripting.FileSystemObject";

const MEMBERS: [&str; 6] = ["Run", "Types", "Fill", "Raise", "Mismatch", "Reluctant"];

#[implement(IDispatch)]
struct Program {
    run: i32,
    refusals: AtomicU32,
    /// Wine goes on delivering calls after `CoDisconnectObject`, while the apartment is open.
    is_closed: Arc<AtomicBool>,
}

impl IDispatch_Impl for Program_Impl {
    fn GetTypeInfoCount(&self) -> Result<u32> {
        Ok(0)
    }

    fn GetTypeInfo(&self, _: u32, _: u32) -> Result<ITypeInfo> {
        Err(E_NOTIMPL.into())
    }

    fn GetIDsOfNames(
        &self,
        _: *const GUID,
        names: *const PCWSTR,
        _: u32,
        _: u32,
        id: *mut i32,
    ) -> Result<()> {
        let name = unsafe { (*names).to_string() }.unwrap();
        let index = MEMBERS
            .iter()
            .position(|member| *member == name)
            .ok_or(DISP_E_UNKNOWNNAME)?;
        unsafe { *id = index as i32 };
        Ok(())
    }

    fn Invoke(
        &self,
        id: i32,
        _: *const GUID,
        _: u32,
        _: DISPATCH_FLAGS,
        parameters: *const DISPPARAMS,
        result: *mut VARIANT,
        exception: *mut EXCEPINFO,
        culprit: *mut u32,
    ) -> Result<()> {
        if self.is_closed.load(SeqCst) {
            return Err(RPC_E_DISCONNECTED.into());
        }
        unsafe {
            let arguments =
                || slice::from_raw_parts((*parameters).rgvarg, (*parameters).cArgs as usize);
            let answer = match MEMBERS[id as usize] {
                "Run" => self.run.into(),
                "Types" => {
                    let types = arguments()
                        .iter()
                        .rev()
                        .map(|argument| format!("{:x}", argument.vt().0));
                    types.collect::<Vec<_>>().join(" ").as_str().into()
                }
                "Fill" => {
                    let [any, text, real, flag, whole] = [0, 1, 2, 3, 4]
                        .map(|index| &arguments()[index].Anonymous.Anonymous.Anonymous);
                    *whole.plVal += 1;
                    (*flag.pboolVal).0 = -1;
                    *real.pdblVal *= 2.0;
                    *text.pbstrVal = BSTR::from("前视");
                    *any.pvarVal = 1.5f32.into();
                    true.into()
                }
                "Raise" => {
                    (*exception).scode = E_FAIL.0;
                    (*exception).bstrDescription = ManuallyDrop::new("No good.".into());
                    return Err(DISP_E_EXCEPTION.into());
                }
                "Mismatch" => {
                    *culprit = 0;
                    return Err(DISP_E_TYPEMISMATCH.into());
                }
                _ => match self.refusals.fetch_add(1, SeqCst) {
                    ..3 => return Err(RPC_E_SERVERCALL_RETRYLATER.into()),
                    refusals => (refusals as i32).into(),
                },
            };
            result.write(answer);
        }
        Ok(())
    }
}

/// Runs `body` while the program is running, then closes the program.
pub fn while_running(run: i32, body: impl FnOnce()) {
    let (started, has_started) = mpsc::channel();
    let (close, closed) = mpsc::channel::<()>();
    let program = thread::spawn(move || unsafe {
        CoInitializeEx(None, COINIT_MULTITHREADED).unwrap();
        // Never given back: under Wine, a call to an apartment that was closed and opened again can hang.
        CoIncrementMTAUsage().unwrap();
        let is_closed = Arc::new(AtomicBool::new(false));
        let program: IUnknown = Program {
            run,
            refusals: 0.into(),
            is_closed: is_closed.clone(),
        }
        .into();
        let class = CLSIDFromProgID(&HSTRING::from(PROG_ID)).unwrap();
        let mut registration = 0;
        RegisterActiveObject(&program, &class, ACTIVEOBJECT_STRONG, &mut registration).unwrap();
        started.send(()).unwrap();
        let _ = closed.recv();
        is_closed.store(true, SeqCst);
        RevokeActiveObject(registration, None).unwrap();
        CoDisconnectObject(&program, None).unwrap();
        CoUninitialize();
    });
    has_started.recv().unwrap();
    body();
    drop(close);
    program.join().unwrap();
}
