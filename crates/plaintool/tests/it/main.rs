//! Tests of the library, through its public API.

mod arguments;
mod confirmation;
mod errors;
mod foreign_types;
mod functions;
#[cfg(feature = "http")]
mod http;
mod levels;
mod paging;
mod porting;
mod results;
mod running;
mod schemas;
mod start_up;
mod support;
mod tickets;
