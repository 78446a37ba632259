//! Tests of the catalog through its public API.

mod reading;
mod references;
