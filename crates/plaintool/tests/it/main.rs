//! Tests of the library, through its public API.

mod arguments;
mod confirmation;
mod errors;
mod foreign_types;
mod functions;
mod hooks;
#[cfg(feature = "http")]
mod http;
mod imported;
mod levels;
mod losses;
mod mapped_errors;
mod nulls;
mod paging;
mod porting;
mod results;
mod round_trips;
mod running;
mod schemas;
mod stakes;
mod start_up;
mod support;
mod tasks;
mod tickets;
