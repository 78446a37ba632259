//! How Rust's types are sent and received.

use plaintool::{Error, Result};
use plaintool_com::{self as com, Access, Argument, Object, Value};

/// The code of the error that says that SolidWorks has gone.
pub(crate) const CLOSED: &str = "SOLIDWORKS_CLOSED";

/// A type as the type libraries know it.
#[cfg(test)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Type {
    /// A result that is not looked at.
    Ignored,
    Bool,
    Short,
    Long,
    Double,
    Text,
    /// An array, or nothing.
    Variant,
    /// An object with this interface.
    Object(&'static str),
}

/// An object that can be called only through a declaration.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Handle(pub(super) Object);

impl Handle {
    pub(super) fn invoke<T: Output>(
        &self,
        kind: &str,
        member: &str,
        inputs: &mut [&mut dyn Input],
    ) -> Result<T> {
        let access = if kind == "put" {
            Access::Put
        } else {
            Access::Call
        };
        let mut arguments: Vec<_> = inputs.iter().map(|input| input.argument()).collect();
        let result = self
            .0
            .invoke(member, access, &mut arguments)
            .map_err(explain)?;
        for (input, argument) in inputs.iter_mut().zip(&arguments) {
            input.receive(argument.value());
        }
        T::read(result).ok_or_else(|| {
            Error::unavailable(format!("SolidWorks gave no usable answer to {member}."))
                .code("SOLIDWORKS_FAILED")
        })
    }
}

/// What the model is told of a failure in COM.
pub(crate) fn explain(error: com::Error) -> Error {
    let missing = |cause: &str| {
        Error::unavailable(format!(
            "SolidWorks {cause}. Ask the user to start this server with `--adapter kernel`, which needs nothing installed."
        ))
        .code("SOLIDWORKS_NOT_FOUND")
    };
    match error {
        com::Error::NotWindows => missing("runs only on Windows, and this server does not"),
        com::Error::NotInstalled(_) => missing("is not installed on this computer"),
        com::Error::Disconnected => Error::unavailable(
            "SolidWorks closed during the call. The next call connects again; use `list_open_documents` to see what is open.",
        )
        .code(CLOSED),
        com::Error::NotStarted => Error::timeout(
            "SolidWorks is not answering, so nothing was done. It may be starting, or showing a dialog that the user must close. Then try again.",
        )
        .code("SOLIDWORKS_BLOCKED"),
        com::Error::Unfinished | com::Error::Busy => Error::timeout(
            "SolidWorks has not finished the call. It may be showing a dialog that the user must close. The change may still \
             be made, so look with `list_features` before trying again.",
        )
        .code("SOLIDWORKS_BLOCKED"),
        com::Error::UnknownMember(member) => {
            Error::not_supported(format!("This release of SolidWorks has no {member}, which the call needs."))
        }
        com::Error::Panicked => Error::internal(error),
        com::Error::Failed { .. } | com::Error::Type(_) => {
            Error::unavailable(format!("A call to SolidWorks failed: {error}")).code("SOLIDWORKS_FAILED")
        }
    }
}

/// One of the faces that an object shows.
pub(crate) trait Interface: Sized {
    #[cfg_attr(not(test), expect(dead_code, reason = "only signatures need it"))]
    const NAME: &'static str;

    fn from_handle(handle: Handle) -> Self;

    fn handle(&self) -> &Handle;

    /// The same object as another interface. Members are found by name, so this asks it nothing.
    fn cast<T: Interface>(&self) -> T {
        T::from_handle(self.handle().clone())
    }
}

/// What can be an argument.
pub(super) trait Input {
    fn argument(&self) -> Argument;

    /// Takes what the call left in the argument.
    fn receive(&mut self, _value: &Value) {}

    /// Its type, and whether it is passed by reference.
    #[cfg(test)]
    fn signature() -> (Type, bool)
    where
        Self: Sized;
}

/// What can be a result.
pub(super) trait Output: Sized {
    #[cfg(test)]
    const TYPE: Type;

    fn read(value: Value) -> Option<Self>;
}

scalar!(bool, Bool, Bool, |flag| *flag, |flag| flag);
scalar!(i16, Short, I16, |number| *number, |number| number);
scalar!(i32, Long, I32, |number| *number, |number| number);
scalar!(f64, Double, F64, |number| *number, |number| number);
scalar!(String, Text, Text, |text| text.clone(), |text| text);

/// Lets a type be passed by value.
macro_rules! input {
    (<$($generic:ident)?> $rust:ty, $type:expr, |$ours:pat_param| $send:expr) => {
        impl<$($generic: Interface)?> Input for $rust {
            fn argument(&self) -> Argument {
                let $ours = self;
                $send.into()
            }

            #[cfg(test)]
            fn signature() -> (Type, bool) {
                ($type, false)
            }
        }
    };
}

/// A `VARIANT` that is left empty.
#[derive(Default)]
pub(crate) struct Unused;

input!(<> Unused, Type::Variant, |_| Value::Empty);
input!(<> &str, Type::Text, |text| Value::Text((*text).to_owned()));
input!(<> &[u8], Type::Variant, |bytes| Value::Bytes(bytes.to_vec()));
input!(<T> &T, Type::Object(T::NAME), |object| Value::Object(Some(object.handle().0.clone())));
// An object that is left out must still be a `VT_DISPATCH`.
input!(<T> Option<&T>, Type::Object(T::NAME), |object| Value::Object(object.map(|object| object.handle().0.clone())));
input!(<T> Vec<T>, Type::Variant, |objects| Value::Objects(objects.iter().map(|object| object.handle().0.clone()).collect()));

impl<T: Input + Output> Input for &mut T {
    fn argument(&self) -> Argument {
        match (**self).argument().value().clone() {
            Value::Empty => Argument::RefVariant(Value::Empty),
            value => Argument::Ref(value),
        }
    }

    fn receive(&mut self, value: &Value) {
        if let Some(received) = T::read(value.clone()) {
            **self = received;
        }
    }

    #[cfg(test)]
    fn signature() -> (Type, bool) {
        (T::signature().0, true)
    }
}

/// Lets a type be a result.
macro_rules! output {
    (<$($generic:ident: $bound:ident)?> $rust:ty, $type:expr, $($pattern:pat => $read:expr),*) => {
        impl<$($generic: $bound)?> Output for $rust {
            #[cfg(test)]
            const TYPE: Type = $type;

            fn read(value: Value) -> Option<Self> {
                match value {
                    $($pattern => $read),*
                }
            }
        }
    };
}

output!(<> (), Type::Ignored, _ => Some(()));
output!(<> Unused, Type::Variant, _ => Some(Unused));
output!(<> Box<[u8]>, Type::Variant, Value::Bytes(bytes) => Some(bytes.into()), _ => None);
output!(<T: Interface> T, Type::Object(T::NAME),
    Value::Object(Some(object)) => Some(T::from_handle(Handle(object))),
    _ => None
);
// SolidWorks says "none" with a null object or an empty variant, and reports success.
output!(<T: Output> Option<T>, T::TYPE,
    Value::Empty | Value::Object(None) => Some(None),
    value => T::read(value).map(Some)
);
output!(<T: Output> Vec<T>, Type::Variant,
    Value::Empty | Value::Object(None) => Some(Vec::new()),
    Value::List(values) => values.into_iter().filter(|value| *value != Value::Object(None)).map(T::read).collect(),
    _ => None
);
