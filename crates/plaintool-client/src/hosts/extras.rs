//! The parts of an entry that only its own host understands, such as a sandbox or a sign-in.

use std::path::Path;
use std::sync::Arc;

use plaintool_schema::pointer::escape;
use serde_json::{Map, Value};

use super::{Host, Template};

/// Keys that say something about a server and change nothing that it does.
const REMARKS: [&str; 3] = ["description", "gallery", "version"];

/// What an entry holds beyond how to reach its server.
#[derive(Clone, Default)]
pub struct Extras {
    /// Whose keys they are; `None` for a server that was typed.
    pub(super) host: Option<Host>,
    pub(super) keys: Map<String, Value>,
    /// Each string within `keys`, by its JSON pointer.
    pub(super) texts: Vec<(String, Template)>,
    /// The `inputs` of VS Code's file, of which the entry may use some.
    pub(super) inputs: Arc<[Value]>,
    /// The rules that VS Code's file sets for all of its sandboxed servers, if this is one.
    pub(super) sandbox: Option<Value>,
}

impl Extras {
    pub(super) fn new(host: Host, keys: Map<String, Value>, project: &Path) -> Self {
        let below = |pointer: &str, key: &str| format!("{pointer}/{}", escape(key));
        let mut texts = Vec::new();
        let mut pending = Vec::from_iter(keys.iter().map(|(key, own)| (below("", key), own)));
        while let Some((at, value)) = pending.pop() {
            match value {
                Value::String(text) => texts.push((at, Template::parse_for(host, text, project))),
                Value::Array(items) => pending.extend(
                    (items.iter().enumerate()).map(|(index, own)| (format!("{at}/{index}"), own)),
                ),
                Value::Object(members) => {
                    pending.extend(members.iter().map(|(key, own)| (below(&at, key), own)));
                }
                _ => {}
            }
        }
        Self {
            host: Some(host),
            keys,
            texts,
            ..Self::default()
        }
    }

    /// Whether `host` reads this key as the entry's own host does.
    pub(super) fn carries_over(&self, key: &str, host: Host) -> bool {
        let has_timeout = |host| matches!(host, Host::ClaudeCode | Host::GeminiCli);
        self.host.is_some_and(|own| {
            own == host || (key == "timeout" && has_timeout(own) && has_timeout(host))
        })
    }
}

/// Whether an entry means the same without this key.
pub(super) fn is_idle(key: &str, value: &Value) -> bool {
    match value {
        _ if REMARKS.contains(&key) => true,
        Value::Null => true,
        Value::Bool(is_on) => *is_on == (key == "enabled"),
        Value::Number(_) => false,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}
