//! Tests of the catalog through its public API.

mod clients;
mod reading;
mod references;
mod tried_clients;
