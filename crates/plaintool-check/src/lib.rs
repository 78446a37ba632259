//! Finds what would make an agent choose or call an MCP tool wrongly, or a client drop it.
//!
//! ```
//! use plaintool_catalog::Catalog;
//! use plaintool_check::{Checker, Input};
//!
//! let saved = r#"[{"name": "ping", "description": "TODO", "inputSchema": {"type": "object"}}]"#;
//! let servers = [Input::from(Catalog::parse(saved)?)];
//! let report = Checker::default().check(&servers, &[]);
//! assert_eq!(report.findings[0].rule, "placeholder-text");
//! # Ok::<(), plaintool_catalog::ParseError>(())
//! ```

mod baseline;
mod checker;
mod evidence;
mod finding;
mod input;
pub mod manual;
mod mask;
mod model;
mod overrides;
mod prose;
mod render;
mod report;
mod rules;
mod standard;
mod tokens;

pub use baseline::Baseline;
pub use checker::{Checker, Profile};
pub use evidence::{Evidence, EvidenceError};
pub use finding::Finding;
pub use input::{ConfigSecret, Input};
pub use overrides::{Overrides, Selector};
pub use plaintool_report::Severity;
pub use render::Source;
pub use report::{ClientVerdict, Reason, Report, ServerSummary, ToolCost};
pub use rules::{Rule, UnknownRule};
