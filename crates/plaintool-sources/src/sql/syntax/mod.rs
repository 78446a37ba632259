//! Reads as much of SQL as the guard and the pager need: its tokens, and where it names tables.
//!
//! Expressions are left to the database. A general parser would refuse some that the engine takes,
//! read others differently from it, and change them when it prints them again.

mod edits;
mod outline;
mod parts;
mod phrases;
mod references;
mod tokens;

pub(super) use super::Kind;
pub(super) use edits::Edits;
pub(super) use outline::Outline;
pub(super) use parts::{Clause, Item, Origin, Select};
pub(super) use references::{ColumnName, Use};
pub(crate) use tokens::{Tokens, quoted, through, word};
