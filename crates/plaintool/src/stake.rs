//! What a user agrees to when they confirm a write.

use serde_json::{Value, json};

/// Something that a call would destroy or act on, in words for the user.
///
/// A confirmation holds only while the words and the [identity](Stake::identity) stay the same.
#[derive(Debug, Clone, PartialEq)]
pub struct Stake {
    pub(crate) words: String,
    pub(crate) identity: String,
}

impl Stake {
    /// The thing that these words name, such as "the unsaved changes to bracket".
    pub fn new(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            identity: String::new(),
        }
    }

    /// Tells it from others that have the same words: an id, a version or a checksum. No client
    /// sees this.
    #[must_use]
    pub fn identity(mut self, identity: impl ToString) -> Self {
        self.identity = identity.to_string();
        self
    }
}

impl From<String> for Stake {
    fn from(words: String) -> Self {
        Self::new(words)
    }
}

/// All that one call has at stake, beyond its arguments.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stakes {
    pub subject: Option<Stake>,
    pub loss: Option<Stake>,
}

/// What the user has said about a call that is about to run.
pub(crate) enum Consent {
    NotNeeded,
    /// It must stop and say what is at stake.
    Needed,
    /// The same, if something would be lost.
    NeededOnLoss,
    /// It may run if its stakes pass this test.
    Given(Box<dyn Fn(&Stakes) -> bool + Send + Sync>),
}

impl Consent {
    pub fn covers(&self, stakes: &Stakes) -> bool {
        match self {
            Self::NotNeeded => true,
            Self::Needed => false,
            Self::NeededOnLoss => stakes.loss.is_none(),
            Self::Given(is_agreed) => is_agreed(stakes),
        }
    }
}

/// A form for the user.
#[derive(Debug, Clone)]
pub(crate) struct Question {
    /// Tells a call's questions apart.
    pub key: String,
    pub message: String,
    pub schema: Value,
    /// For a confirmation, the fingerprint of what the user is asked to agree to.
    pub stakes: Option<String>,
}

impl Question {
    /// The parameters of `elicitation/create`.
    pub fn elicitation(&self) -> Value {
        json!({"mode": "form", "message": self.message, "requestedSchema": self.schema})
    }

    /// The filled-in form, if the client's response accepts it.
    pub fn accepted(response: &Value) -> Option<Value> {
        let form = || {
            response
                .get("content")
                .cloned()
                .unwrap_or_else(|| json!({}))
        };
        (response["action"] == "accept").then(form)
    }
}
