//! A tool's schemas are ones that every client takes, and that the server can enforce.

use super::{Check, Definition, Rule};

/// `portable-schema`.
pub const RULE: Rule = Rule(&Definition {
    id: "portable-schema",
    reason: "One union at the root of the arguments makes a model API refuse the whole conversation, and a bound that is published must hold.",
    bad: "#[arg(flatten)] lookup: Lookup (an enum)",
    good: "lookup: Lookup",
    check: Check::Construction,
});
