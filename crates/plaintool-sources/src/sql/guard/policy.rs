//! What the owner of a source lets an agent see and call.

use regex::{RegexSet, RegexSetBuilder};

use crate::config::{Content, Table};
use crate::sql::Relation;

/// The keys of a source that decide what an agent may see.
#[derive(Default)]
pub(crate) struct Policy {
    pub include: Patterns,
    /// The tables that `include` may name columns of.
    partly_included: Patterns,
    pub exclude: Patterns,
    /// The credentials to show, unless all are shown.
    shown: Patterns,
    shows_all: bool,
    functions: Patterns,
}

/// Why an agent may not see a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hidden {
    Credential,
    Excluded,
    NotIncluded,
    /// The database does not let the login read it.
    NotGranted,
}

impl Hidden {
    /// Whether it also hides what is made from the column. A view that the owner has included or
    /// granted may read a table that is neither.
    pub fn spreads(self) -> bool {
        matches!(self, Self::Credential | Self::Excluded)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Credential => {
                "it looks like a credential, and the source's `show_secrets` does not list it"
            }
            Self::Excluded => "the source's `exclude` hides it",
            Self::NotIncluded => "the source's `include` does not list it",
            Self::NotGranted => "the database does not let this login read it",
        }
    }
}

impl Policy {
    pub fn read(table: &Table<'_>) -> Self {
        let is_switch = |node: &crate::config::Node| matches!(node.content, Content::Scalar(_));
        let has_switch = table.node("show_secrets").is_some_and(is_switch);
        let include = Patterns::read(table, "include");
        Self {
            partly_included: include.without_last_parts(),
            include,
            exclude: Patterns::read(table, "exclude"),
            shown: match has_switch {
                true => Patterns::default(),
                false => Patterns::read(table, "show_secrets"),
            },
            shows_all: has_switch && table.flag("show_secrets"),
            functions: Patterns::read(table, "functions"),
        }
    }

    pub fn new(
        include: Vec<String>,
        exclude: Vec<String>,
        shown: Vec<String>,
        functions: Vec<String>,
    ) -> Result<Self, String> {
        let include = Patterns::new(include)?;
        Ok(Self {
            partly_included: include.without_last_parts(),
            include,
            exclude: Patterns::new(exclude)?,
            shows_all: false,
            shown: Patterns::new(shown)?,
            functions: Patterns::new(functions)?,
        })
    }

    /// Whether the owner has hidden anything by name.
    pub fn narrows(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    /// Whether a table that stands alone is shown, unless that depends on its columns.
    pub fn lists(&self, schema: &str, name: &str) -> Option<bool> {
        // Only a pattern for every column matches one that has no name.
        let has_all = |patterns: &Patterns| patterns.has(schema, name, Some(""));
        if has_all(&self.exclude) {
            Some(false)
        } else if self.include.is_empty() || has_all(&self.include) {
            Some(true)
        } else {
            (!self.partly_included.has_table(schema, name)).then_some(false)
        }
    }

    /// Whether `exclude` names the whole of a table.
    pub fn excludes_table(&self, schema: &str, name: &str) -> bool {
        self.exclude.has_table(schema, name)
    }

    pub fn excludes(&self, relation: &Relation, column: Option<&str>) -> bool {
        family(relation).any(|(schema, name)| self.exclude.has(schema, name, column))
    }

    pub fn includes(&self, relation: &Relation, column: &str) -> bool {
        self.include.is_empty()
            || lineage(relation).any(|(schema, name)| self.include.has(schema, name, Some(column)))
    }

    /// Whether a column is shown even if it looks like a credential.
    pub fn shows(&self, relation: &Relation, column: &str) -> bool {
        self.shows_all
            || self.shown.matches(&[column])
            || lineage(relation).any(|(schema, name)| self.shown.has(schema, name, Some(column)))
    }

    /// Whether the owner has opened a view or one of the engine's tables, whatever it is made from.
    pub fn opens(&self, relation: &Relation) -> bool {
        (self.shows_all && !self.narrows())
            || self.shown.has_table(&relation.schema, &relation.name)
    }

    pub fn allows_function(&self, schema: &str, name: &str) -> bool {
        self.functions.has_table(schema, name)
    }
}

/// The schema and name of a relation, and of each table that it is a part of.
fn lineage(relation: &Relation) -> impl Iterator<Item = (&str, &str)> {
    let parents = relation.parents.iter().map(|(s, n)| (&**s, &**n));
    std::iter::once((&*relation.schema, &*relation.name)).chain(parents)
}

/// A partition holds its parent's rows, and a parent its children's, so all three count.
pub(super) fn family(relation: &Relation) -> impl Iterator<Item = (&str, &str)> {
    let children = relation.children.iter().map(|(s, n)| (&**s, &**n));
    lineage(relation).chain(children)
}

/// Names with dots between their parts, in any letter case. `*` and `?` stay within a part.
#[derive(Default)]
pub(crate) struct Patterns {
    pub written: Vec<String>,
    set: Option<RegexSet>,
}

impl Patterns {
    fn read(table: &Table<'_>, key: &'static str) -> Self {
        let is_empty_list = |node: &crate::config::Node| matches!(&node.content, Content::List(nodes) if nodes.is_empty());
        // An empty `include` would hide everything, so it is left to be reported.
        if key != "include" && table.node(key).is_some_and(is_empty_list) {
            return Self::default();
        }
        let texts = table.texts(key).unwrap_or_default();
        let written = texts.iter().map(|text| text.value.clone()).collect();
        Self::new(written).unwrap_or_else(|cause| {
            table.fault(
                key,
                cause,
                "write names such as \"audit_*\" or \"users.email\"",
            );
            Self::default()
        })
    }

    pub fn new(written: Vec<String>) -> Result<Self, String> {
        if written.is_empty() {
            return Ok(Self::default());
        }
        let expression = |pattern: &String| {
            let piece = |character: char| match character {
                '*' => r"[^\x00]*".into(),
                '?' => r"[^\x00]".into(),
                // A name may have a dot of its own.
                '.' => r"[.\x00]".into(),
                '"' => "\"?".into(),
                other => regex::escape(other.encode_utf8(&mut [0; 4])),
            };
            format!(
                "^{}$",
                pattern.trim().chars().map(piece).collect::<String>()
            )
        };
        let set = RegexSetBuilder::new(written.iter().map(expression))
            .case_insensitive(true)
            .build();
        let set = set.map_err(|error| format!("the patterns cannot be used: {error}"))?;
        Ok(Self {
            written,
            set: Some(set),
        })
    }

    /// What comes before each dot of each pattern.
    fn without_last_parts(&self) -> Self {
        let starts = self.written.iter().flat_map(|pattern| {
            pattern
                .match_indices('.')
                .map(|(dot, _)| pattern[..dot].to_owned())
        });
        Self::new(starts.collect()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_none()
    }

    pub fn matches(&self, parts: &[&str]) -> bool {
        self.set
            .as_ref()
            .is_some_and(|set| set.is_match(&parts.join("\0")))
    }

    fn has_table(&self, schema: &str, name: &str) -> bool {
        self.matches(&[name]) || self.matches(&[schema, name])
    }

    /// Whether a pattern names the table, or this column of it.
    pub fn has(&self, schema: &str, table: &str, column: Option<&str>) -> bool {
        let has_column =
            |column| self.matches(&[table, column]) || self.matches(&[schema, table, column]);
        self.has_table(schema, table) || column.is_some_and(has_column)
    }
}
