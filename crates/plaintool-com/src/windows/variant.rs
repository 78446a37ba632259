//! Converts between [`Value`] and `VARIANT`.

use std::ffi::c_void;
use std::ptr;

use windows::Win32::System::Com::{IDispatch, SAFEARRAY};
use windows::Win32::System::Ole::{
    SafeArrayCreateVector, SafeArrayGetDim, SafeArrayGetElement, SafeArrayGetLBound,
    SafeArrayGetUBound, SafeArrayPutElement,
};
use windows::Win32::System::Variant::{
    VAR_CHANGE_FLAGS, VARENUM, VARIANT, VT_ARRAY, VT_BOOL, VT_BSTR, VT_BYREF, VT_DECIMAL,
    VT_DISPATCH, VT_EMPTY, VT_I2, VT_I4, VT_NULL, VT_R4, VT_R8, VT_RECORD, VT_TYPEMASK, VT_UI1,
    VT_UNKNOWN, VT_VARIANT, VariantChangeType, VariantCopyInd,
};
use windows::core::Interface;

use super::failure;
use super::native::{Native, wrap};
use crate::{Error, Object, Result, Value};

/// A variant of this type that holds a pointer. With null, its contents are all zero.
fn holding(kind: VARENUM, pointer: *mut c_void) -> VARIANT {
    let mut variant = VARIANT::default();
    // SAFETY: an empty variant owns nothing, and each caller gives a pointer that fits the type.
    unsafe {
        let fields = &mut *variant.Anonymous.Anonymous;
        fields.vt = kind;
        fields.Anonymous.byref = pointer;
    }
    variant
}

fn contents(variant: &mut VARIANT) -> *mut c_void {
    // SAFETY: only an address is taken.
    unsafe { (&raw mut (*variant.Anonymous.Anonymous).Anonymous).cast() }
}

/// A reference to what `target` holds, such as `VT_BYREF | VT_I4`. It must not outlive `target`.
pub(super) fn pointer_to_contents(target: &mut VARIANT) -> VARIANT {
    holding(target.vt() | VT_BYREF, contents(target))
}

/// A `VT_BYREF | VT_VARIANT`. It must not outlive `target`.
pub(super) fn pointer_to(target: &mut VARIANT) -> VARIANT {
    holding(VT_VARIANT | VT_BYREF, ptr::from_mut(target).cast())
}

pub(super) fn encode(value: &Value) -> Result<VARIANT> {
    Ok(match value {
        Value::Empty => VARIANT::default(),
        Value::Bool(flag) => (*flag).into(),
        Value::I16(number) => (*number).into(),
        Value::I32(number) => (*number).into(),
        Value::F64(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::Object(None) => holding(VT_DISPATCH, ptr::null_mut()),
        Value::Object(Some(object)) => native(object)?.clone().into(),
        Value::Bytes(bytes) => array(VT_UI1, &addresses(bytes))?,
        Value::Doubles(numbers) => array(VT_R8, &addresses(numbers))?,
        Value::Objects(objects) => {
            // An interface is given as itself, not by its address.
            let pointers = objects
                .iter()
                .map(|object| Ok(native(object)?.as_raw().cast_const()));
            array(VT_DISPATCH, &pointers.collect::<Result<Vec<_>>>()?)?
        }
        Value::List(values) => {
            let variants: Vec<_> = values.iter().map(encode).collect::<Result<_>>()?;
            array(VT_VARIANT, &addresses(&variants))?
        }
    })
}

fn native(object: &Object) -> Result<&IDispatch> {
    let native = object.downcast::<Native>().map(|native| &native.dispatch);
    native.ok_or_else(|| Error::Type("only a COM object can be passed to COM".into()))
}

fn addresses<T>(items: &[T]) -> Vec<*const c_void> {
    items
        .iter()
        .map(|item| ptr::from_ref(item).cast())
        .collect()
}

/// An array with a copy of each element, all of which are live and of type `kind`.
fn array(kind: VARENUM, elements: &[*const c_void]) -> Result<VARIANT> {
    // SAFETY: it takes no pointer.
    let array = unsafe { SafeArrayCreateVector(kind, 0, elements.len() as u32) };
    if array.is_null() {
        return Err(Error::Type(format!(
            "there is no room for {} elements",
            elements.len()
        )));
    }
    let owner = holding(kind | VT_ARRAY, array.cast());
    for (index, element) in (0..).zip(elements) {
        // SAFETY: the index is within the array, and the element has the array's type.
        unsafe { SafeArrayPutElement(array, &index, *element) }.map_err(unreadable)?;
    }
    Ok(owner)
}

fn unreadable(error: windows::core::Error) -> Error {
    failure("converting a value", &error)
}

pub(super) fn decode(variant: &VARIANT) -> Result<Value> {
    let kind = variant.vt();
    let mut copy = VARIANT::default();
    // SAFETY: each arm reads the field that `kind` says is in use.
    unsafe {
        let held = &variant.Anonymous.Anonymous.Anonymous;
        Ok(match kind {
            _ if kind.0 & VT_BYREF.0 != 0 => {
                VariantCopyInd(&mut copy, variant).map_err(unreadable)?;
                decode(&copy)?
            }
            _ if kind.0 & VT_ARRAY.0 != 0 => {
                decode_array(VARENUM(kind.0 & VT_TYPEMASK.0), held.parray)?
            }
            VT_EMPTY | VT_NULL => Value::Empty,
            VT_BOOL => Value::Bool(held.boolVal.as_bool()),
            VT_I2 => Value::I16(held.iVal),
            VT_I4 => Value::I32(held.lVal),
            VT_R8 => Value::F64(held.dblVal),
            VT_BSTR => Value::Text(held.bstrVal.to_string()),
            VT_DISPATCH | VT_UNKNOWN => {
                let object = held.punkVal.as_ref().map(|unknown| wrap(unknown.cast()?));
                Value::Object(object.transpose().map_err(unreadable)?)
            }
            _ => {
                VariantChangeType(&mut copy, variant, VAR_CHANGE_FLAGS(0), VT_R8)
                    .map_err(unreadable)?;
                decode(&copy)?
            }
        })
    }
}

/// # Safety
///
/// `array` is null, or a live array whose elements have the type `kind`.
unsafe fn decode_array(kind: VARENUM, array: *const SAFEARRAY) -> Result<Value> {
    if array.is_null() {
        return Ok(Value::Empty);
    }
    // SAFETY: the array is live, each index is within its bounds, and each element fits where it
    // is copied to: only decimals and records are larger than a variant's contents.
    unsafe {
        if SafeArrayGetDim(array) != 1 || matches!(kind, VT_DECIMAL | VT_RECORD) {
            return Err(Error::Type(
                "only a one-dimensional array of simple values can be read".into(),
            ));
        }
        let first = SafeArrayGetLBound(array, 1).map_err(unreadable)?;
        let last = SafeArrayGetUBound(array, 1).map_err(unreadable)?;
        let elements = (first..=last).map(|index| {
            let whole = kind == VT_VARIANT;
            let mut element = holding(if whole { VT_EMPTY } else { kind }, ptr::null_mut());
            let target = if whole {
                (&raw mut element).cast()
            } else {
                contents(&mut element)
            };
            SafeArrayGetElement(array, &index, target).map_err(unreadable)?;
            Ok(element)
        });
        let elements: Vec<_> = elements.collect::<Result<_>>()?;
        let held = elements
            .iter()
            .map(|element| &element.Anonymous.Anonymous.Anonymous);
        Ok(match kind {
            VT_UI1 => Value::Bytes(held.map(|held| held.bVal).collect()),
            VT_R8 => Value::Doubles(held.map(|held| held.dblVal).collect()),
            VT_R4 => Value::Doubles(held.map(|held| held.fltVal.into()).collect()),
            _ => Value::List(elements.iter().map(decode).collect::<Result<_>>()?),
        })
    }
}
