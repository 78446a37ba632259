//! Finds the secrets written into a server's entry, and puts references in their place.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::template::{HOLE, variable_name};
use super::{ConfigFile, Connection, Server, Template};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Secrets that show what they are, whatever they are called. The one group is the secret.
static EVIDENT: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"://[^/:@\s]*:([^/\s]+)@",
        r#"(?:^|[:="]\s*)(?:[Bb]earer|Basic|[Tt]oken) +([A-Za-z0-9._~+/=-]+)(?:$|")"#,
        r"(?-u:\b)((?:sk[-_]|[sr]k_live_|gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|AKIA|AIza|eyJ|hf_|npm_|ntn_)[A-Za-z0-9._-]{16,})",
    ]
    .map(pattern)
});

/// A setting inside a longer text: a query parameter, part of a connection string, a JSON member.
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([A-Za-z][A-Za-z0-9_-]*)(?:=|": *"|: +)([^\s&;"?]+)"#));

/// Names, as [`variable_name`] spells them, whose last word says that they hold a secret.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|AUTHORIZATION|(API|ACCESS|PRIVATE|SECRET)KEY|(^|_)(KEY|PASS|PWD|PAT|AUTH|SIG))(_[0-9]+)?$",
    )
});

static HARMLESS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(PUBLIC|PUBLISHABLE|PROJECT|SPACE|SORT|PRIMARY|PARTITION)_KEY$|^(NO|SKIP|USE)_")
});

/// What people write where a secret will go, or to switch one off.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(<[ -~]*>|\$[ -~]*|\{\{[ -~]*|[x*.]*|[01]|true|false|none|null|oauth|bearer|basic|token|change-?me|todo|op://[ -~]*|(\.{0,2}/|~/|[a-z]:\\)[ -~]*\.[a-z]+)$|(^|[^a-z])your[^a-z]|x{6}|[_-]here$",
    )
});

/// Values that cannot well be secrets: small numbers, single words, paths and bare addresses.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^([0-9.]{0,7}|[a-z]{1,11}|[A-Z]{1,11}|[a-z]+/[a-z+-]+|(\.{0,2}/|~/|[A-Za-z]:\\)[^+=]*|https?://[a-z0-9.:-]+(/[a-z0-9]{0,8})*)$",
    )
});

/// A secret that stands in a config file. Its value is not kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenSecret {
    /// The server whose entry holds it.
    pub server: String,
    /// Where in the entry, such as `env.API_KEY`, `headers.Authorization`, `args[2]` or `url`.
    pub place: String,
    /// Its line in the file, counted from 1, when that could be found.
    pub line: Option<usize>,
    /// A fitting name for the variable that should hold it.
    pub variable: String,
}

impl ConfigFile {
    /// The secrets written into any server's entry, disabled ones included.
    pub fn secrets(&self) -> Vec<WrittenSecret> {
        let in_server = |server: &Server| {
            let removed = server.clone().remove_secrets(false).into_iter();
            let located = removed.map(|(secret, value)| WrittenSecret {
                line: self.line_of(server, &value),
                ..secret
            });
            located.collect::<Vec<_>>()
        };
        self.servers.iter().flat_map(in_server).collect()
    }
}

impl Server {
    /// Puts a reference to a variable in the place of each secret, and says what was moved.
    ///
    /// With `when_in_doubt`, every variable's or header's value goes too, unless it is plainly harmless.
    pub fn refer_to_secrets(&mut self, when_in_doubt: bool) -> Vec<WrittenSecret> {
        self.remove_secrets(when_in_doubt)
            .into_iter()
            .map(|(secret, _)| secret)
            .collect()
    }

    fn remove_secrets(&mut self, when_in_doubt: bool) -> Vec<(WrittenSecret, String)> {
        let mut search = Search {
            server: &self.name,
            removed: Vec::new(),
        };
        match &mut self.connection {
            Connection::Http { url, .. } => {
                search.within("url", "", url);
                for (name, value) in &mut self.values {
                    let place = format!("headers.{name}");
                    search.within(&place, name, value);
                    if when_in_doubt && is_doubtful(value) {
                        search.remove(
                            &place,
                            search.fresh_variable(name),
                            value,
                            0..value.text.len(),
                        );
                    }
                }
            }
            Connection::Stdio { args, .. } => {
                let mut flag = String::new();
                for (index, arg) in args.iter_mut().enumerate() {
                    let is_flag = arg.text.starts_with('-');
                    search.within(
                        &format!("args[{index}]"),
                        if is_flag { "" } else { &flag },
                        arg,
                    );
                    flag = if is_flag && !arg.text.contains('=') {
                        arg.text.clone()
                    } else {
                        String::new()
                    };
                }
                for (name, value) in &mut self.values {
                    let place = format!("env.{name}");
                    // The whole value goes, under its own name, which every host can pass on.
                    let is_secret = value
                        .as_literal()
                        .is_some_and(|text| find(name, text).is_some());
                    if is_secret || (when_in_doubt && is_doubtful(value)) {
                        search.remove(&place, name.clone(), value, 0..value.text.len());
                    }
                    search.within(&place, name, value);
                }
            }
        }
        search.removed
    }
}

struct Search<'a> {
    server: &'a str,
    removed: Vec<(WrittenSecret, String)>,
}

impl Search<'_> {
    fn within(&mut self, place: &str, name: &str, template: &mut Template) {
        while let Some((label, range)) = find(name, &template.text) {
            self.remove(place, self.fresh_variable(&label), template, range);
        }
        for reference in &mut template.references {
            let is_secret = |default: &mut String| find(&reference.name, default).is_some();
            if let Some(default) = reference.default.take_if(is_secret) {
                self.note(place, reference.name.clone(), default);
            }
        }
    }

    fn remove(
        &mut self,
        place: &str,
        variable: String,
        template: &mut Template,
        range: Range<usize>,
    ) {
        self.note(
            place,
            variable.clone(),
            template.text[range.clone()].to_owned(),
        );
        template.replace_with_reference(range, variable);
    }

    fn note(&mut self, place: &str, variable: String, value: String) {
        let secret = WrittenSecret {
            server: self.server.to_owned(),
            place: place.to_owned(),
            line: None,
            variable,
        };
        self.removed.push((secret, value));
    }

    fn fresh_variable(&self, label: &str) -> String {
        let name = variable_name(&format!("{} {label}", self.server));
        let is_taken = self
            .removed
            .iter()
            .any(|(secret, _)| secret.variable == name);
        if is_taken {
            format!("{name}_{}", self.removed.len() + 1)
        } else {
            name
        }
    }
}

/// The first secret in a text that goes by `name`, with a word for what it is.
fn find(name: &str, text: &str) -> Option<(String, Range<usize>)> {
    let is_real = |value: &str| !value.contains(HOLE) && !PLACEHOLDER.is_match(value);
    let evident = EVIDENT
        .iter()
        .zip(["password", "token", "key"])
        .find_map(|(pattern, label)| {
            let mut secrets = pattern
                .captures_iter(text)
                .filter_map(|groups| groups.get(1));
            Some((
                label.to_owned(),
                secrets.find(|secret| is_real(secret.as_str()))?.range(),
            ))
        });
    let named =
        || (is_secret_name(name) && is_real(text)).then(|| (name.to_owned(), 0..text.len()));
    let setting = || {
        let mut settings = SETTING.captures_iter(text);
        let groups = settings.find(|groups| is_secret_name(&groups[1]) && is_real(&groups[2]))?;
        Some((groups[1].to_owned(), groups.get(2)?.range()))
    };
    evident.or_else(named).or_else(setting)
}

fn is_secret_name(name: &str) -> bool {
    let name = variable_name(name);
    SECRET_NAME.is_match(&name) && !HARMLESS_NAME.is_match(&name)
}

fn is_doubtful(value: &Template) -> bool {
    value.as_literal().is_some_and(|text| !PLAIN.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_found_by_their_name_or_their_shape() {
        for (name, text, secret) in [
            ("SHOP_API_KEY", "hunter2", "hunter2"),
            ("PGPASSWORD", "p w", "p w"),
            ("--access-token", "abc123", "abc123"),
            ("Authorization", "Bearer abc.123", "abc.123"),
            ("DATABASE_URL", "postgres://ann:p@ss@db/shop", "p@ss"),
            ("", "https://a.example/mcp?page=1&apiKey=abc123", "abc123"),
            ("", "--url=https://a.example/?token=abc123", "abc123"),
            ("", "Server=db;Password=abc123;", "abc123"),
            ("-e", "GITHUB_TOKEN=abc123", "abc123"),
            ("--header", "X-Api-Key: abc123", "abc123"),
            ("HEADERS", r#"{"Authorization": "Bearer abc123"}"#, "abc123"),
            ("ANYTHING", "sk-0123456789abcdef01", "sk-0123456789abcdef01"),
        ] {
            assert_eq!(
                find(name, text).map(|(_, range)| &text[range]),
                Some(secret),
                "{name} {text}"
            );
        }
    }

    #[test]
    fn settings_placeholders_and_references_are_no_secrets() {
        for (name, text) in [
            ("MAX_TOKENS", "4096"),
            ("TOKEN_FILE", "/run/token"),
            ("JIRA_PROJECT_KEY", "SHOP"),
            ("MONKEY", "capuchin"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/home/ann/key.json"),
            ("API_KEY", ""),
            ("API_KEY", "<your key>"),
            ("API_KEY", "YOUR_API_KEY"),
            ("--no-auth", "server.js"),
            ("Authorization", "Bearer \0"),
            ("--header", "Authorization: Bearer \0"),
            ("DATABASE_URL", "postgres://ann:\0@db:5432/shop"),
            ("DATABASE_URL", "postgres://db:5432/shop"),
            ("-e", "GITHUB_TOKEN"),
            ("-y", "task-master-ai-server-0123456789"),
        ] {
            assert_eq!(find(name, text), None, "{name} {text}");
        }
    }
}
