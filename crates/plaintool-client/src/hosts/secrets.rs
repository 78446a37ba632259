//! Finds the secrets written into a server's entry, and puts references in their place.

use std::ops::Range;
use std::sync::LazyLock;

use plaintool_secrets::in_setting;
use regex::Regex;

use super::template::variable_name;
use super::{ConfigFile, Connection, Server, Template};

/// Values that cannot well be secrets: small numbers, single words, paths and bare addresses.
static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^([0-9.]{0,7}|[a-z]{1,11}|[A-Z]{1,11}|[a-z]+/[a-z+-]+|(\.{0,2}/|~/|[A-Za-z]:\\)[^+=]*|https?://[a-z0-9.:-]+(/[a-z0-9]{0,8})*)$",
    ).expect("a valid pattern")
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
                    // `mcp-proxy` takes a header's name and its value as two arguments.
                    let is_header_name = matches!(&*flag, "-H" | "--header" | "--headers")
                        && !arg.text.contains(':');
                    flag = if (is_flag || is_header_name) && !arg.text.contains('=') {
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
                        .is_some_and(|text| in_setting(name, text).is_some());
                    if is_secret || (when_in_doubt && is_doubtful(value)) {
                        search.remove(&place, name.clone(), value, 0..value.text.len());
                    }
                    search.within(&place, name, value);
                }
            }
        }
        for (pointer, text) in &mut self.extras.texts {
            let place = pointer[1..].replace('/', ".");
            // A sign-in's `tokenUrl` is no token.
            let key = place
                .rsplit('.')
                .next()
                .filter(|_| !text.text.contains("://"));
            search.within(&place, key.unwrap_or_default(), text);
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
        while let Some(secret) = in_setting(name, &template.text) {
            self.remove(
                place,
                self.fresh_variable(secret.label),
                template,
                secret.bytes,
            );
        }
        for reference in &mut template.references {
            let is_secret = |default: &mut String| in_setting(&reference.name, default).is_some();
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

fn is_doubtful(value: &Template) -> bool {
    value.as_literal().is_some_and(|text| !PLAIN.is_match(text))
}
