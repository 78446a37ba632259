//! The kinds of source. To add one, write its module and name it in the list below.

macro_rules! kinds {
    ($($name:ident),* $(,)?) => {
        $(pub(crate) mod $name;)*

        pub(crate) const KINDS: &[crate::source::Kind] = &[$($name::KIND),*];
    };
}

kinds![sqlite, postgres, http, files];
