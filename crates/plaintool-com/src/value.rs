//! What calls take and return.

use crate::Object;

/// The contents of a `VARIANT`.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum Value {
    /// `VT_EMPTY`. A `VT_NULL` is read as this too.
    #[default]
    Empty,
    /// `VT_BOOL`.
    Bool(bool),
    /// `VT_I2`.
    I16(i16),
    /// `VT_I4`.
    I32(i32),
    /// `VT_R8`. Numbers of the types not listed here are read as this.
    F64(f64),
    /// `VT_BSTR`.
    Text(String),
    /// `VT_DISPATCH`, which may hold null.
    Object(Option<Object>),
    /// A `SAFEARRAY` of `VT_UI1`.
    Bytes(Vec<u8>),
    /// A `SAFEARRAY` of `VT_R8`. One of `VT_R4` is read as this too.
    Doubles(Vec<f64>),
    /// A `SAFEARRAY` of `VT_DISPATCH`. It is read back as a [`List`](Self::List), since it may
    /// hold nulls.
    Objects(Vec<Object>),
    /// A `SAFEARRAY` of `VT_VARIANT`. Arrays of the types not listed here are read as this.
    List(Vec<Value>),
}

/// One argument of a call. The callee's changes to one that is passed by reference are kept.
#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    /// By value.
    In(Value),
    /// A pointer to storage of the value's own type, such as `long*`.
    Ref(Value),
    /// A `VARIANT*`, which may come back with another type.
    RefVariant(Value),
}

impl Argument {
    /// The value that it holds now.
    pub fn value(&self) -> &Value {
        let (Self::In(value) | Self::Ref(value) | Self::RefVariant(value)) = self;
        value
    }
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self::In(value)
    }
}
