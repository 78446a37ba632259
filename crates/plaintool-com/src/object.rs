//! Objects whose members are found by name, and the values that their calls take and return.

use std::any::Any;
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::{Error, Result};

/// How long a call that a busy program turns away is offered again.
const PATIENCE: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(50);

/// What is done with a member.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Call a method or read a property, whichever the member is.
    Call,
    /// Set a property to the last argument.
    Put,
}

/// What stands behind an [`Object`].
pub trait Dispatch: Any {
    /// Uses a member. The arguments are in the order in which its documentation lists them.
    fn invoke(&self, member: &str, access: Access, arguments: &mut [Argument]) -> Result<Value>;

    /// A number that two live objects share only if they are the same one.
    fn identity(&self) -> usize;
}

/// A reference to an object. It cannot leave the thread that got it, as COM requires.
#[derive(Clone)]
pub struct Object(Rc<dyn Dispatch>);

impl Object {
    /// Wraps an implementation.
    pub fn new(dispatch: impl Dispatch) -> Self {
        Self(Rc::new(dispatch))
    }

    /// Uses a member. A call that is turned away has not run, so it is repeated for a while.
    pub fn invoke(
        &self,
        member: &str,
        access: Access,
        arguments: &mut [Argument],
    ) -> Result<Value> {
        let start = Instant::now();
        loop {
            match self.0.invoke(member, access, arguments) {
                Err(Error::Busy) if start.elapsed() < PATIENCE => thread::sleep(RETRY_PAUSE),
                outcome => return outcome,
            }
        }
    }

    /// The implementation, if it has this type.
    pub fn downcast<T: Dispatch>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity() == other.0.identity()
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Object({:#x})", self.0.identity())
    }
}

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
