//! The keys of a source that say what may be seen of it, for a draft to go by and to repeat.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::sql::Policy;

/// What a draft hides besides credentials, and whom it serves.
#[derive(Default, Deserialize, Serialize, PartialEq)]
pub struct Visibility {
    include: Option<Setting>,
    exclude: Option<Setting>,
    show_secrets: Option<Setting>,
    functions: Option<Setting>,
    scopes: Option<Setting>,
}

#[derive(Clone, Deserialize, Serialize, PartialEq)]
#[serde(untagged)]
enum Setting {
    Switch(bool),
    One(String),
    Several(Vec<String>),
}

fn patterns(setting: &Option<Setting>) -> Vec<String> {
    match setting.clone() {
        Some(Setting::One(pattern)) => vec![pattern],
        Some(Setting::Several(patterns)) => patterns,
        Some(Setting::Switch(_)) | None => Vec::new(),
    }
}

impl Visibility {
    /// That of the database in a config file. It is the default if the text is not TOML.
    pub fn of(config: &Config) -> Result<Self, String> {
        let file: toml::Table = config.text.parse().unwrap_or_default();
        let sources = file.get("sources").and_then(toml::Value::as_table);
        let mut found = Vec::new();
        for source in sources.iter().flat_map(|sources| sources.values()) {
            if matches!(
                source.get("kind").and_then(toml::Value::as_str),
                Some("sqlite" | "postgres")
            ) {
                found.push(
                    source
                        .clone()
                        .try_into::<Self>()
                        .map_err(|error| error.to_string())?,
                );
            }
        }
        found.dedup();
        if found.len() > 1 {
            return Err(
                "its databases hide different things, so name another file with --out".into(),
            );
        }
        let mut visibility = found.pop().unwrap_or_default();
        // It was for `run_query`, and drafted tools have never served credentials because of it.
        visibility
            .show_secrets
            .take_if(|setting| matches!(setting, Setting::Switch(_)));
        Ok(visibility)
    }

    /// Also hides the tables and columns that these patterns match.
    #[must_use]
    pub fn excluding(mut self, further: &[String]) -> Self {
        let mut all = patterns(&self.exclude);
        for pattern in further {
            if !all.contains(pattern) {
                all.push(pattern.clone());
            }
        }
        self.exclude = (!all.is_empty()).then_some(Setting::Several(all));
        self
    }

    pub(super) fn policy(&self) -> Result<Policy, String> {
        let [include, exclude, shown, functions] = [
            &self.include,
            &self.exclude,
            &self.show_secrets,
            &self.functions,
        ]
        .map(patterns);
        if [&include, &exclude]
            .into_iter()
            .flatten()
            .any(|pattern| pattern.contains("${"))
        {
            return Err("a draft cannot go by a pattern that holds a variable".into());
        }
        Policy::new(include, exclude, shown, functions)
    }

    /// As lines of a config file.
    pub(super) fn keys(&self) -> String {
        toml::to_string(self).expect("strings always serialise")
    }
}
