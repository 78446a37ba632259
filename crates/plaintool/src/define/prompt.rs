//! A prompt: messages that a user can start a conversation with.

use serde_json::{Value, json};

use super::{Body, Builder, Call, Routine};
use crate::{Content, Result};

/// Messages that a user can start a conversation with. [`prompts!`](crate::prompts) makes them
/// from functions, and [`Prompt::builder`] at run time.
#[derive(Clone)]
#[must_use]
pub struct Prompt {
    pub(crate) routine: Routine<Vec<Message>>,
}

/// Marks a [`Builder`] as that of a prompt.
pub struct PromptSpec(());

/// One message of a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Message {
    role: &'static str,
    content: Content,
}

impl Message {
    /// A message from the user.
    pub fn user(content: impl Into<Content>) -> Self {
        Self {
            role: "user",
            content: content.into(),
        }
    }

    /// A message from the model.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self {
            role: "assistant",
            content: content.into(),
        }
    }

    pub(crate) fn to_wire(&self) -> Value {
        json!({"role": self.role, "content": self.content.to_wire()})
    }
}

/// What a prompt can return: the text of one message from the user, or any messages.
#[diagnostic::on_unimplemented(
    message = "a prompt cannot return `{Self}`",
    note = "return a `String` or a `Vec<Message>`"
)]
pub trait IntoMessages {
    /// The messages.
    fn into_messages(self) -> Vec<Message>;
}

impl<T: Into<Content>> IntoMessages for T {
    fn into_messages(self) -> Vec<Message> {
        vec![Message::user(self)]
    }
}

impl IntoMessages for Vec<Message> {
    fn into_messages(self) -> Vec<Message> {
        self
    }
}

impl Prompt {
    /// Starts a prompt. Clients send each argument as text, which is read as its parameter's type.
    pub fn builder(name: impl Into<String>, description: impl Into<String>) -> Builder<PromptSpec> {
        Builder::new(name.into(), description.into(), PromptSpec(()))
    }
}

impl Builder<PromptSpec> {
    /// Finishes the prompt with a body that runs on the async runtime.
    pub fn run<M: IntoMessages, F>(self, body: impl Fn(Call) -> F + Send + Sync + 'static) -> Prompt
    where
        F: Future<Output = Result<M>> + Send + 'static,
    {
        Prompt {
            routine: self
                .finish(Body::asynchronous(body, |messages: M, _| {
                    Ok(messages.into_messages())
                }))
                .0,
        }
    }

    /// Finishes the prompt with a body that may block.
    pub fn run_blocking<M: IntoMessages>(
        self,
        body: impl Fn(Call) -> Result<M> + Send + Sync + 'static,
    ) -> Prompt {
        Prompt {
            routine: self
                .finish(Body::blocking(body, |messages: M, _| {
                    Ok(messages.into_messages())
                }))
                .0,
        }
    }
}
