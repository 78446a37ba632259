//! The macros that turn declarations into methods and records.

/// The signature of a call, as it is made.
#[cfg(test)]
#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub interface: &'static str,
    /// "method", "get" or "put".
    pub kind: &'static str,
    pub member: &'static str,
    /// Each one's name, its type and whether it is passed by reference.
    pub parameters: Vec<(&'static str, super::Type, bool)>,
    pub result: super::Type,
}

/// Declares interfaces and their members.
///
/// A member is a `method`, a `get` or a `put`. A `put` is written `put Setter as Property(…)`.
/// Methods with long lists go under `by_name`: each takes a struct of the same name, so that a
/// caller names the arguments that it sets and leaves the rest zero.
macro_rules! interfaces {
    ($(
        interface $type:ident = $interface:ident {
            $($kind:ident $name:ident $(as $member:ident)? ($($parameter:ident: $input:ty),*) -> $output:ty;)*
        }
        $(by_name { $($long:ident { $($field:ident: $field_type:ty),* $(,)? } -> $long_output:ty;)* })?
    )*) => {
        $(
            #[derive(Debug, Clone, PartialEq)]
            pub(crate) struct $type(super::values::Handle);

            impl super::Interface for $type {
                const NAME: &'static str = stringify!($interface);

                fn from_handle(handle: super::values::Handle) -> Self {
                    Self(handle)
                }

                fn handle(&self) -> &super::values::Handle {
                    &self.0
                }
            }

            impl $type {
                $(pub(crate) fn $name(&self, $(mut $parameter: $input),*) -> plaintool::Result<$output> {
                    let member = [$(stringify!($member),)? stringify!($name)][0];
                    self.0.invoke(stringify!($kind), member, &mut [$(&mut $parameter),*])
                })*

                $($(pub(crate) fn $long(&self, arguments: &mut $long) -> plaintool::Result<$long_output> {
                    self.0.invoke("method", stringify!($long), &mut [$(&mut arguments.$field),*])
                })*)?
            }

            $($(
                #[derive(Default)]
                pub(crate) struct $long {
                    $(pub(crate) $field: $field_type),*
                }
            )*)?
        )*

        #[cfg(test)]
        pub(super) fn calls() -> Vec<super::Call> {
            vec![$(
                $(signature!($interface, $kind, [$($member)? $name], [$($parameter: $input),*], $output),)*
                $($(signature!($interface, method, [$long], [$($field: $field_type),*], $long_output),)*)?
            )*]
        }
    };
}

#[cfg(test)]
macro_rules! signature {
    ($interface:ident, $kind:ident, [$member:ident $($setter:ident)?], [$($name:ident: $input:ty),*], $output:ty) => {
        super::Call {
            interface: stringify!($interface),
            kind: stringify!($kind),
            member: stringify!($member),
            parameters: vec![$({
                let (kind, by_reference) = <$input as super::values::Input>::signature();
                (stringify!($name), kind, by_reference)
            }),*],
            result: <$output as super::values::Output>::TYPE,
        }
    };
}

/// Declares enumerations, each as a type of its own with the values that the adapter uses.
macro_rules! enumerations {
    ($($type:ident { $($name:ident = $value:literal),* $(,)? })*) => {
        $(
            #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
            pub(crate) struct $type(i32);

            $(pub(crate) const $name: $type = $type($value);)*

            impl std::ops::BitOr for $type {
                type Output = Self;

                fn bitor(self, other: Self) -> Self {
                    Self(self.0 | other.0)
                }
            }

            impl From<$type> for i32 {
                fn from(value: $type) -> Self {
                    value.0
                }
            }

            scalar!($type, Long, I32, |value| value.0, |number| $type(number));
        )*

        /// Each value's enumeration, name and number.
        #[cfg(test)]
        pub(crate) const CONSTANTS: &[(&str, &str, i32)] =
            &[$($((stringify!($type), stringify!($name), $name.0),)*)*];
    };
}

/// Lets a type be sent and received as one kind of value.
macro_rules! scalar {
    ($rust:ty, $type:ident, $variant:ident, |$ours:ident| $send:expr, |$theirs:ident| $receive:expr) => {
        impl super::values::Input for $rust {
            fn argument(&self) -> plaintool_com::Argument {
                let $ours = self;
                plaintool_com::Value::$variant($send).into()
            }

            #[cfg(test)]
            fn signature() -> (super::Type, bool) {
                (super::Type::$type, false)
            }
        }

        impl super::values::Output for $rust {
            #[cfg(test)]
            const TYPE: super::Type = super::Type::$type;

            fn read(value: plaintool_com::Value) -> Option<Self> {
                match value {
                    plaintool_com::Value::$variant($theirs) => Some($receive),
                    _ => None,
                }
            }
        }
    };
}
