//! The rules, one per file. To add one, write its file and name it in the list below.

use crate::model::{Parameter, Server, Subject};
use crate::{ConfigSecret, Finding, Input};

macro_rules! rules {
    ($($name:ident),* $(,)?) => {
        $(pub(crate) mod $name;)*

        /// The rules that this crate defines, those whose findings matter most first.
        pub(crate) const OWN: &[Definition] = &[$($name::RULE),*];
    };
}

rules![
    exposed_secret,
    secret_in_config,
    invisible_characters,
    no_tools,
    invalid_schema,
    runaway_reference,
    unknown_tool,
    unknown_parameter,
    wrong_hint,
    default_mismatch,
    default_not_allowed,
    required_mismatch,
    missing_result_field,
    client_limit,
    server_clash,
    unproven_stable,
    incomplete_schema,
    constraint_only_in_prose,
    missing_unit,
    copied_text,
    similar_tools,
    placeholder_text,
    undescribed_parameter,
    leaked_docstring,
    no_hints,
    unbounded_list,
    wasted_tokens,
];

/// The standard's rules that every server should meet, and so are in the default profile.
const STANDARD_BY_DEFAULT: [&str; 2] = ["duplicate-tool", "missing-description"];

pub(crate) struct Definition {
    pub id: &'static str,
    pub summary: &'static str,
    pub reason: &'static str,
    /// JSON that breaks the rule: a tool or a list of tools, unless the check says otherwise.
    pub bad: &'static str,
    /// The same, put right.
    pub good: &'static str,
    pub check: Check,
}

/// What a rule looks at.
pub(crate) enum Check {
    Parameter(fn(&Server<'_>, &Subject<'_>, &Parameter<'_>) -> Option<Finding>),
    Tool(fn(&Server<'_>, &Subject<'_>, &mut Vec<Finding>)),
    Server(fn(&Server<'_>, &mut Vec<Finding>)),
    /// Each tool, and then the server's instructions.
    Texts(
        fn(&Subject<'_>, &mut Vec<Finding>),
        fn(&str, &mut Vec<Finding>),
    ),
    /// All of the servers in a client's config file, and the credentials written in it.
    Config(fn(&[Input], &[ConfigSecret], &mut Vec<Finding>)),
}

/// A rule that `check` can report: one of its own, or one of the description standard's.
#[derive(Clone, Copy)]
pub struct Rule(Source);

#[derive(Clone, Copy)]
enum Source {
    Own(&'static Definition),
    Standard(plaintool_standard::Rule),
}

impl Rule {
    /// Every rule, those whose findings matter most first.
    pub fn all() -> impl Iterator<Item = Rule> {
        let standard = plaintool_standard::Rule::ALL.iter().copied();
        let standard = standard
            .filter(|rule| !rule.is_about_source() && OWN.iter().all(|own| own.id != rule.id()));
        OWN.iter()
            .map(Source::Own)
            .chain(standard.map(Source::Standard))
            .map(Rule)
    }

    /// The rule with this id.
    pub fn named(id: &str) -> Result<Rule, UnknownRule> {
        Rule::all()
            .find(|rule| rule.id() == id)
            .ok_or_else(|| UnknownRule {
                id: id.to_owned(),
                nearest: plaintool_standard::nearest(id, Rule::all().map(Rule::id)),
            })
    }

    /// Its name, such as `unknown-tool`.
    pub fn id(self) -> &'static str {
        match self.0 {
            Source::Own(rule) => rule.id,
            Source::Standard(rule) => rule.id(),
        }
    }

    /// What it finds. The standard's rules say that in their names and examples.
    pub fn summary(self) -> Option<&'static str> {
        match self.0 {
            Source::Own(rule) => Some(rule.summary),
            Source::Standard(_) => None,
        }
    }

    /// Why breaking it hurts.
    pub fn reason(self) -> &'static str {
        match self.0 {
            Source::Own(rule) => rule.reason,
            Source::Standard(rule) => rule.reason(),
        }
    }

    /// Something that breaks it, and the same put right.
    pub fn examples(self) -> [&'static str; 2] {
        match self.0 {
            Source::Own(rule) => [rule.bad, rule.good].map(|example| example.trim_matches('\n')),
            Source::Standard(rule) => [rule.bad(), rule.good()],
        }
    }

    /// Whether it comes from the description standard.
    pub fn is_standard(self) -> bool {
        matches!(self.0, Source::Standard(_))
    }

    /// Whether it runs without `--profile strict`.
    pub fn is_default(self) -> bool {
        !self.is_standard() || STANDARD_BY_DEFAULT.contains(&self.id())
    }
}

/// An id that no rule has.
#[derive(Debug, thiserror::Error)]
#[error("there is no rule `{id}`{}", nearest.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default())]
#[non_exhaustive]
pub struct UnknownRule {
    id: String,
    nearest: Option<&'static str>,
}
