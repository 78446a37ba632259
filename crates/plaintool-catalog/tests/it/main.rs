//! Tests of the catalog through its public API.

mod clients;
mod reading;
mod tried_clients;
