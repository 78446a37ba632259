//! Tests of the schema reader through its public API.

mod json;
mod references;
