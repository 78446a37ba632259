//! Every COM call that the adapter can make, each declared once.
//!
//! A declaration gives both a typed method and a record of its signature, which a test compares
//! with SolidWorks' type libraries. The object inside an interface is private to this module, so
//! no other call can be made. Names are the vendor's, so that they can be looked up in its help.

#![expect(
    non_snake_case,
    non_camel_case_types,
    reason = "the names are SolidWorks' own"
)]
#![expect(clippy::too_many_arguments, reason = "so are the signatures")]

#[macro_use]
mod declare;

mod assemblies;
mod constants;
mod documents;
mod drawings;
mod features;
mod geometry;
mod sketches;
mod units;
mod values;

pub(super) use assemblies::*;
pub(super) use constants::*;
pub(super) use documents::*;
pub(super) use drawings::*;
pub(super) use features::*;
pub(super) use geometry::*;
pub(super) use sketches::*;
pub(super) use units::{Degrees, Mm, Numbers};
pub(super) use values::{CLOSED, Interface, Unused, explain};
#[cfg(test)]
pub(super) use {declare::Call, values::Type};

/// The signature of every call.
#[cfg(test)]
pub(super) fn calls() -> Vec<Call> {
    let files = [
        assemblies::calls,
        documents::calls,
        drawings::calls,
        features::calls,
        geometry::calls,
        sketches::calls,
    ];
    files.into_iter().flat_map(|calls| calls()).collect()
}
