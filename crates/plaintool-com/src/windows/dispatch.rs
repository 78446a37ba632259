//! One call through `IDispatch`.

use std::mem::ManuallyDrop;
use std::ptr;

use windows::Win32::Foundation::{DISP_E_EXCEPTION, DISP_E_TYPEMISMATCH};
use windows::Win32::System::Com::{
    DISPATCH_METHOD, DISPATCH_PROPERTYGET, DISPATCH_PROPERTYPUT, DISPPARAMS, EXCEPINFO,
};
use windows::Win32::System::Ole::DISPID_PROPERTYPUT;
use windows::Win32::System::Variant::VARIANT;
use windows::core::{GUID, HSTRING, Interface, PCWSTR};

use super::native::Native;
use super::{failure, variant};
use crate::{Access, Argument, Dispatch, Error, Result, Value};

/// US English, so that nothing depends on the user's language.
const LOCALE: u32 = 0x0409;

impl Native {
    fn find(&self, member: &str) -> Result<i32> {
        let name = HSTRING::from(member);
        let mut id = 0;
        // SAFETY: there is one name, which outlives the call, and room for one id.
        unsafe {
            self.dispatch
                .GetIDsOfNames(&GUID::zeroed(), &PCWSTR(name.as_ptr()), 1, LOCALE, &mut id)
        }
        .map_err(|error| failure(member, &error))?;
        Ok(id)
    }
}

impl Dispatch for Native {
    fn invoke(&self, member: &str, access: Access, arguments: &mut [Argument]) -> Result<Value> {
        let id = self.find(member)?;
        let mut storage: Vec<VARIANT> = arguments
            .iter()
            .map(|argument| variant::encode(argument.value()))
            .collect::<Result<_>>()?;
        // COM wants them from last to first.
        let mut passed: Vec<VARIANT> = (arguments.iter().zip(&mut storage).rev())
            .map(|(argument, stored)| match argument {
                Argument::In(_) => std::mem::take(stored),
                Argument::Ref(_) => variant::pointer_to_contents(stored),
                Argument::RefVariant(_) => variant::pointer_to(stored),
            })
            .collect();
        let mut put = DISPID_PROPERTYPUT;
        let (flags, named) = match access {
            Access::Call => (DISPATCH_METHOD | DISPATCH_PROPERTYGET, ptr::null_mut()),
            Access::Put => (DISPATCH_PROPERTYPUT, &raw mut put),
        };
        let parameters = DISPPARAMS {
            rgvarg: passed.as_mut_ptr(),
            cArgs: passed.len() as u32,
            rgdispidNamedArgs: named,
            cNamedArgs: (!named.is_null()).into(),
        };
        let (mut result, mut exception, mut culprit) =
            (VARIANT::default(), EXCEPINFO::default(), u32::MAX);
        // SAFETY: every pointer, with those in `passed` to `storage`, is to a local that is neither
        // moved nor used until the call returns.
        let outcome = unsafe {
            self.dispatch.Invoke(
                id,
                &GUID::zeroed(),
                LOCALE,
                flags,
                &parameters,
                Some(&mut result),
                Some(&mut exception),
                Some(&mut culprit),
            )
        };
        outcome.map_err(|error| match error.code() {
            DISP_E_EXCEPTION => raised(member, exception),
            DISP_E_TYPEMISMATCH if culprit < parameters.cArgs => {
                let description =
                    format!("argument {} has the wrong type", parameters.cArgs - culprit);
                Error::from_code(member, error.code().0.cast_unsigned(), description)
            }
            _ => failure(member, &error),
        })?;
        for (argument, stored) in arguments.iter_mut().zip(&storage) {
            if let Argument::Ref(value) | Argument::RefVariant(value) = argument {
                *value = variant::decode(stored)?;
            }
        }
        variant::decode(&result)
    }

    fn identity(&self) -> usize {
        self.identity.as_raw().addr()
    }
}

/// The error that a member raised. Its strings are the caller's to free.
fn raised(member: &str, mut exception: EXCEPINFO) -> Error {
    if let Some(fill_in) = exception.pfnDeferredFillIn {
        // SAFETY: the callee left this function to be called with this structure.
        let _ = unsafe { fill_in(&mut exception) };
    }
    let [description, ..] = [
        exception.bstrDescription,
        exception.bstrSource,
        exception.bstrHelpFile,
    ]
    .map(ManuallyDrop::into_inner);
    let code = if exception.scode == 0 {
        exception.wCode.into()
    } else {
        exception.scode.cast_unsigned()
    };
    // It is never `Busy`, whatever the code: the member has run, and must not be repeated.
    Error::Failed {
        member: member.to_owned(),
        code,
        description: description.to_string(),
    }
}
