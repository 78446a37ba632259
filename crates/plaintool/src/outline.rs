//! A type's field names as constants, so that the compiler can check a description against them.

use std::{
    collections::BTreeSet, collections::HashSet, collections::VecDeque, marker::PhantomData,
    path::PathBuf, sync::Arc,
};

use crate::{Page, WithContent};

/// The field names and enum values of a type, and the outlines of the types inside it.
#[derive(Clone, Copy)]
pub struct Outline {
    names: &'static [&'static str],
    members: &'static [Outline],
    known: bool,
}

/// A type whose outline is known to `DEPTH` levels.
pub trait Outlined<const DEPTH: u8> {
    /// The outline.
    const OUTLINE: Outline;
}

/// `OutlineOf::<T, DEPTH>::OUTLINE` works for any `T`, since Rust prefers the inherent constant
/// where its bound holds, and otherwise falls back on [`Opaque`].
pub struct OutlineOf<T, const DEPTH: u8>(PhantomData<T>);

impl<T: Outlined<DEPTH>, const DEPTH: u8> OutlineOf<T, DEPTH> {
    /// The outline of `T`.
    pub const OUTLINE: Outline = T::OUTLINE;
}

/// The fall-back of [`OutlineOf`].
pub trait Opaque {
    /// An outline that allows any name.
    const OUTLINE: Outline = Outline::UNKNOWN;
}

impl<T, const DEPTH: u8> Opaque for OutlineOf<T, DEPTH> {}

impl Outline {
    /// The outline of a type that `#[data]` has not seen.
    pub const UNKNOWN: Self = Self {
        known: false,
        ..Self::new(&[], &[])
    };

    /// An outline with these names and fields.
    pub const fn new(names: &'static [&'static str], members: &'static [Outline]) -> Self {
        Self {
            names,
            members,
            known: true,
        }
    }

    /// Whether the name surely occurs.
    pub const fn has(&self, name: &str) -> bool {
        self.search(name, false)
    }

    /// Whether the name occurs, or could in a part that is not known.
    pub const fn may_have(&self, name: &str) -> bool {
        self.search(name, true)
    }

    const fn search(&self, name: &str, if_unknown: bool) -> bool {
        let mut found = contains(self.names, name) || (if_unknown && !self.known);
        let mut rest = self.members;
        while let [member, others @ ..] = rest {
            found = found || member.search(name, if_unknown);
            rest = others;
        }
        found
    }
}

const fn contains(mut names: &[&str], wanted: &str) -> bool {
    while let [name, others @ ..] = names {
        let (mut left, mut right) = (name.as_bytes(), wanted.as_bytes());
        while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
            if *a != *b {
                break;
            }
            (left, right) = (left_rest, right_rest);
        }
        if left.is_empty() && right.is_empty() {
            return true;
        }
        names = others;
    }
    false
}

macro_rules! outlined {
    ($(<$($parameter:ident),*> $ty:ty => $outline:expr;)*) => {$(
        impl<$($parameter: Outlined<DEPTH>,)* const DEPTH: u8> Outlined<DEPTH> for $ty {
            const OUTLINE: Outline = $outline;
        }
    )*};
    (leaves $($ty:ty),*) => {
        outlined!($(<> $ty => Outline::new(&[], &[]);)*);
    };
    (lists $($ty:ty),*) => {
        outlined!($(<T> $ty => Outline::new(&[], &[T::OUTLINE]);)*);
    };
}

outlined!(
    leaves(),
    bool,
    char,
    String,
    &str,
    PathBuf,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    isize,
    u8,
    u16,
    u32,
    u64,
    usize
);
outlined!(lists Vec<T>, VecDeque<T>, BTreeSet<T>, HashSet<T>);
outlined! {
    <T> Option<T> => T::OUTLINE;
    <T> Box<T> => T::OUTLINE;
    <T> Arc<T> => T::OUTLINE;
    <T> WithContent<T> => T::OUTLINE;
    <T> Page<T> => Outline::new(&["items", "next_cursor"], &[T::OUTLINE]);
}

impl<T: Outlined<DEPTH>, E, const DEPTH: u8> Outlined<DEPTH> for Result<T, E> {
    const OUTLINE: Outline = T::OUTLINE;
}

impl<T: Outlined<DEPTH>, const N: usize, const DEPTH: u8> Outlined<DEPTH> for [T; N] {
    const OUTLINE: Outline = <Vec<T> as Outlined<DEPTH>>::OUTLINE;
}
