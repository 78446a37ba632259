//! The rules, one per file. To add one, write its file and name it in the list below.

use std::fmt;

use crate::{Description, Draft, Field, Place, draft};

macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        $(pub mod $name;)*

        impl Rule {
            /// Every rule, in the order in which a tool's faults are reported.
            pub const ALL: &[Rule] = &[$($name::RULE),*];
        }
    };
}

rules![
    tool_name,
    missing_effect,
    missing_level,
    level_reason,
    missing_description,
    what_it_does,
    restated_name,
    when_to_use,
    effect_statement,
    returns_statement,
    part_order,
    description_length,
    no_headings,
    level_in_text,
    planned_wording,
    parameter_name,
    undescribed_parameter,
    filler_text,
    returns_fields,
    duplicate_tool,
    dangling_reference,
    instructions_length,
    signature,
    portable_schema,
];

/// One rule of the standard.
#[derive(Clone, Copy)]
pub struct Rule(&'static Definition);

struct Definition {
    id: &'static str,
    reason: &'static str,
    bad: &'static str,
    good: &'static str,
    check: Check,
}

/// What a rule looks at.
enum Check {
    /// One tool.
    Tool(fn(&Draft, &mut Report)),
    /// One tool that has a description.
    Text(fn(&Draft, &Description, &mut Report)),
    /// One parameter or field, given with its path.
    Field(fn(&[&str], &Field, &mut Report)),
    /// All of a server's tools.
    Server(fn(&[Draft], &mut Report)),
    /// A server's instructions.
    Instructions(fn(&str, &mut Report)),
    /// Rust's syntax or types, which only the macros and the library can see.
    Construction,
}

/// A breach of the standard: where it is, what is wrong and what to write.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The rule that it breaks.
    pub rule: Rule,
    /// The tool that has it; empty for a fault of the server itself.
    pub tool: String,
    /// Where in the tool it is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// What to write.
    pub help: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "[{}] {}\nhelp: {}",
            self.rule.id(),
            self.message,
            self.help
        )
    }
}

/// Collects one rule's faults.
struct Report<'a> {
    rule: Rule,
    tool: &'a str,
    faults: &'a mut Vec<Fault>,
}

impl Report<'_> {
    fn add(&mut self, place: Place, message: impl Into<String>, help: impl Into<String>) {
        self.faults
            .push(self.rule.fault(self.tool, place, message, help));
    }

    /// The report for one tool of a server.
    fn on<'a>(&'a mut self, tool: &'a Draft) -> Report<'a> {
        Report {
            rule: self.rule,
            tool: &tool.name,
            faults: self.faults,
        }
    }
}

impl Rule {
    /// The rule's name, such as `description-length`.
    pub fn id(self) -> &'static str {
        self.0.id
    }

    /// Why breaking it hurts.
    pub fn reason(self) -> &'static str {
        self.0.reason
    }

    /// Something that breaks it.
    pub fn bad(self) -> &'static str {
        self.0.bad
    }

    /// The same, put right.
    pub fn good(self) -> &'static str {
        self.0.good
    }

    /// Whether only Rust source can break it, so that a published tool list never does.
    pub fn is_about_source(self) -> bool {
        matches!(self.0.check, Check::Construction)
    }

    /// A breach of this rule.
    pub fn fault(
        self,
        tool: &str,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Fault {
        Fault {
            rule: self,
            tool: tool.into(),
            place,
            message: message.into(),
            help: help.into(),
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Rule {}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

/// Offers every rule to `run`, and gathers what they report.
fn run_rules(tool: &str, mut run: impl FnMut(&Check, &mut Report)) -> Vec<Fault> {
    let mut faults = Vec::new();
    for &rule in Rule::ALL {
        run(
            &rule.0.check,
            &mut Report {
                rule,
                tool,
                faults: &mut faults,
            },
        );
    }
    faults
}

/// The faults that one tool has on its own.
pub fn check_tool(tool: &Draft) -> Vec<Fault> {
    let description = Description::parse(&tool.description);
    let mut faults = run_rules(&tool.name, |check, report| match check {
        Check::Tool(check) => check(tool, report),
        Check::Text(check) if !description.parts().is_empty() => check(tool, &description, report),
        _ => {}
    });
    faults.extend(check_fields(&tool.name, &tool.parameters));
    faults
}

/// The faults in the names and descriptions of these fields, at any depth.
pub fn check_fields(owner: &str, fields: &[Field]) -> Vec<Fault> {
    run_rules(owner, |check, report| {
        if let Check::Field(check) = check {
            draft::walk(fields, &mut Vec::new(), &mut |path, field| {
                check(path, field, report)
            });
        }
    })
}

/// The faults that show only beside a server's other tools, and those of its instructions.
pub fn check_server(tools: &[Draft], instructions: Option<&str>) -> Vec<Fault> {
    run_rules("", |check, report| match check {
        Check::Server(check) => check(tools, report),
        Check::Instructions(check) => check(instructions.unwrap_or_default(), report),
        _ => {}
    })
}
