//! Tests of the description standard.

mod parsing;
mod rules;
