//! Tests that run the `plaintool` binary as a user would.

mod list;

mod support;
