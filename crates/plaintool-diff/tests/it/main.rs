//! Tests of the classification, through `diff` alone.

mod generators;
mod inputs;
mod outputs;
mod real_servers;
mod references;
mod reports;
mod sizes;
mod soundness;
mod support;
mod tools;
