//! Strings with references to variables, in each host's syntax.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR_STR, Path};
use std::sync::LazyLock;

use plaintool_variables::{inside_braces, is_name, name_and_default};
use regex::Regex;

use super::Host;

/// Stands for a reference in a template's text. No argument, variable or header can hold it.
pub(super) const HOLE: char = '\0';

/// Anything that is a reference for at least one host.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{[^}]*\}|\$[A-Za-z_][A-Za-z0-9_]*|%[A-Za-z_][A-Za-z0-9_]*%")
        .expect("a valid pattern")
});

/// A reference to an environment variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The variable.
    pub name: String,
    /// What stands in when the variable is unset or empty. Without one, it is required.
    pub default: Option<String>,
    /// Where it says that its value comes from.
    pub origin: Origin,
}

/// Where a [`Reference`] says that its value comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// `${NAME}`, which each host fills in its own best way.
    Unstated,
    /// `${env:NAME}`.
    Environment,
    /// `${input:id}`, with that id.
    Input(String),
    /// One of the editors' own, such as `${workspaceFolder}`. The default is its value here.
    Editor,
}

/// Text with references to variables in it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Template {
    pub(super) text: String,
    /// One for each [`HOLE`], in order.
    pub(super) references: Vec<Reference>,
}

impl Template {
    /// Text that refers to nothing.
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.replace(HOLE, "\u{fffd}"),
            references: Vec::new(),
        }
    }

    /// A reference and nothing else. An optional variable stands for empty text when it is unset.
    pub fn variable(name: &str, required: bool) -> Self {
        let reference = Reference {
            name: name.to_owned(),
            default: (!required).then(String::new),
            origin: Origin::Unstated,
        };
        Self {
            text: HOLE.into(),
            references: vec![reference],
        }
    }

    fn coming_from(name: &str, origin: Origin) -> Self {
        let mut template = Self::variable(name, true);
        template.references[0].origin = origin;
        template
    }

    /// Reads what is typed on the command line: `${NAME}`, `${NAME:-default}` and the editors' forms.
    pub fn parse(text: &str) -> Self {
        Self::parse_with(text, |candidate| {
            let inner = inside_braces(candidate)?;
            let here = std::env::current_dir().unwrap_or_default();
            match editor_style(Host::VsCode, inner, &here) {
                Some(meaning) => Some(meaning.left_to_the_editor(inner)),
                None => shell_style(inner),
            }
        })
    }

    /// Reads a host's syntax in a user's file, where `${workspaceFolder}` is whichever is open.
    pub(super) fn parse_for_any_project(host: Host, text: &str, here: &Path) -> Self {
        Self::parse_with(text, |candidate| {
            let meaning = interpret(host, candidate, here)?;
            Some(meaning.left_to_the_editor(candidate.trim_matches(['$', '{', '}'])))
        })
    }

    /// Turns the value of an editor's own variable back into a reference to it.
    fn left_to_the_editor(self, name: &str) -> Self {
        let Some(value) = self.as_literal() else {
            return self;
        };
        let mut template = Self::coming_from(name, Origin::Editor);
        template.references[0].default = Some(value.to_owned());
        template
    }

    /// Reads a host's syntax. Its names for folders are resolved at once, against `project`.
    pub(super) fn parse_for(host: Host, text: &str, project: &Path) -> Self {
        Self::parse_with(text, |candidate| interpret(host, candidate, project))
    }

    fn parse_with(text: &str, meaning_of: impl Fn(&str) -> Option<Self>) -> Self {
        let mut template = Self::default();
        let mut position = 0;
        for candidate in CANDIDATE.find_iter(text) {
            if let Some(meaning) = meaning_of(candidate.as_str()) {
                template.append(Self::literal(&text[position..candidate.start()]));
                template.append(meaning);
                position = candidate.end();
            }
        }
        template.append(Self::literal(&text[position..]));
        template
    }

    /// The variables referred to, in order.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The text, if it refers to nothing.
    pub fn as_literal(&self) -> Option<&str> {
        self.references.is_empty().then_some(&self.text)
    }

    /// The reference, if the template is `prefix` followed by one reference.
    pub(super) fn reference_after(&self, prefix: &str) -> Option<&Reference> {
        let rest = self.text.strip_prefix(prefix)?;
        self.references.first().filter(|_| rest.chars().eq([HOLE]))
    }

    /// The text, with `value_of` each reference in its place.
    pub(super) fn fill(&self, mut value_of: impl FnMut(&Reference) -> String) -> String {
        let mut pieces = self.text.split(HOLE);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for (reference, piece) in self.references.iter().zip(pieces) {
            filled.push_str(&value_of(reference));
            filled.push_str(piece);
        }
        filled
    }

    /// Puts a reference in the place of a stretch of plain text.
    pub(super) fn replace_with_reference(&mut self, range: Range<usize>, name: String) {
        let index = self.text[..range.start].matches(HOLE).count();
        self.references.insert(
            index,
            Reference {
                name,
                default: None,
                origin: Origin::Unstated,
            },
        );
        self.text.replace_range(range, &HOLE.to_string());
    }

    fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.references.extend(other.references);
    }
}

/// The text as a variable's name: capitals, digits and underscores.
pub(super) fn variable_name(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
        .to_ascii_uppercase();
    if is_name(&name) {
        name
    } else {
        format!("_{name}")
    }
}

/// What a candidate means to a host; `None` when it is plain text there.
fn interpret(host: Host, candidate: &str, project: &Path) -> Option<Template> {
    match (host, inside_braces(candidate)) {
        (Host::ClaudeCode | Host::GeminiCli, Some(inner)) => shell_style(inner),
        (Host::GeminiCli, None) if candidate.starts_with('$') || cfg!(windows) => {
            shell_style(candidate.trim_matches(['$', '%']))
        }
        (Host::Cursor | Host::VsCode, Some(inner)) => editor_style(host, inner, project),
        _ => None,
    }
}

fn shell_style(inner: &str) -> Option<Template> {
    let (name, default) = name_and_default(inner)?;
    let references = vec![Reference {
        name: name.to_owned(),
        default: default.map(String::from),
        origin: Origin::Unstated,
    }];
    Some(Template {
        text: HOLE.into(),
        references,
    })
}

fn editor_style(host: Host, inner: &str, project: &Path) -> Option<Template> {
    let path = |path: &Path| Template::literal(&path.to_string_lossy());
    match inner.split_once(':') {
        Some(("env", name)) => Some(Template::coming_from(name, Origin::Environment)),
        // The editor prompts for these; we take them from the variable of the same name.
        Some(("input", id)) if host == Host::VsCode => {
            let name = if is_name(id) {
                id.to_owned()
            } else {
                variable_name(id)
            };
            Some(Template::coming_from(&name, Origin::Input(id.to_owned())))
        }
        _ => match inner {
            "workspaceFolder" => Some(path(project)),
            "workspaceFolderBasename" => Some(path(project.file_name()?.as_ref())),
            "userHome" => Some(path(&std::env::home_dir()?)),
            "pathSeparator" | "/" => Some(Template::literal(MAIN_SEPARATOR_STR)),
            _ => None,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_reads_only_its_own_syntax() {
        let text = "$A ${B} ${C:-c} ${env:D} ${input:api-key} ${workspaceFolder}";
        let read = |host| {
            Template::parse_for(host, text, Path::new("/p"))
                .fill(|reference| format!("<{}>", reference.name))
        };
        assert_eq!(
            read(Host::ClaudeCode),
            "$A <B> <C> ${env:D} ${input:api-key} <workspaceFolder>"
        );
        assert_eq!(
            read(Host::GeminiCli),
            "<A> <B> <C> ${env:D} ${input:api-key} <workspaceFolder>"
        );
        assert_eq!(
            read(Host::Cursor),
            "$A ${B} ${C:-c} <D> ${input:api-key} /p"
        );
        assert_eq!(read(Host::VsCode), "$A ${B} ${C:-c} <D> <API_KEY> /p");
        assert_eq!(read(Host::Codex), text);
        assert_eq!(read(Host::ClaudeDesktop), text);
    }
}
