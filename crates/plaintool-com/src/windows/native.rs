//! An object of a real program.

use windows::Win32::System::Com::IDispatch;
use windows::core::{IUnknown, Interface};

use crate::Object;

pub(super) struct Native {
    pub(super) dispatch: IDispatch,
    /// COM promises only of `IUnknown` that one object has one pointer.
    pub(super) identity: IUnknown,
}

pub(super) fn wrap(dispatch: IDispatch) -> windows::core::Result<Object> {
    Ok(Object::new(Native {
        identity: dispatch.cast()?,
        dispatch,
    }))
}
