//! A tool's function can be turned into a tool.

use super::{Check, Definition, Rule};

/// `signature`.
pub const RULE: Rule = Rule(&Definition {
    id: "signature",
    reason: "Owned parameters are the arguments, each described once; a reference is the server's state, which a reading tool cannot change.",
    bad: "#[tool(reads, stable)] fn find(desk: &mut Desk)",
    good: "#[tool(reads, stable)] fn find(desk: &Desk)",
    check: Check::Construction,
});
