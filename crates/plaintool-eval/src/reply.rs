//! A model's reply, in terms that no provider owns.

use std::ops::AddAssign;

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Reply {
    pub calls: Vec<Call>,
    pub text: String,
    pub ending: Ending,
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub name: String,
    /// The arguments, or the text that should have been a JSON object.
    pub arguments: Result<Map<String, Value>, String>,
}

impl Call {
    /// A call whose arguments came as JSON. Providers leave them out when there are none.
    pub fn new(name: &Value, arguments: &Value) -> Self {
        Self {
            name: name.as_str().unwrap_or_default().to_owned(),
            arguments: match arguments {
                Value::Object(arguments) => Ok(arguments.clone()),
                Value::Null => Ok(Map::new()),
                other => Err(other.to_string()),
            },
        }
    }
}

/// Why the reply stops where it does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Complete,
    /// It ran into a limit on tokens.
    CutOff,
    /// The model tried to call a tool, and the provider could not read the attempt.
    UnreadableCall,
    /// The provider ended it, for the reason given.
    Blocked(String),
}

/// Tokens, as the provider counted them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens read, including those from the provider's own cache.
    pub input: u64,
    /// Tokens written, including hidden reasoning.
    pub output: u64,
}

impl Usage {
    /// Adds up the named counters of a provider's usage object.
    pub(crate) fn read(usage: &Value, input: &[&str], output: &[&str]) -> Self {
        let total = |keys: &[&str]| {
            let counts = keys.iter().filter_map(|key| usage[key].as_u64());
            counts.fold(0, u64::saturating_add)
        };
        Self {
            input: total(input),
            output: total(output),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
    }
}
