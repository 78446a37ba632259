//! Has the user confirm a write. Whatever goes wrong here, the write does not happen.

use plaintool_standard::{Description, Part, as_sent};
use serde_json::{Map, Value, json};

use super::{
    Engine, ServedTool,
    seal::{self, Binding, Purpose},
};
use crate::{
    Context, Error, Result,
    arguments::abridged,
    context::{Client, Question},
    error::Signal,
};

/// The argument that carries a confirmation token.
pub(super) const TOKEN_ARGUMENT: &str = "confirmation";

/// The key of the question that confirms a write.
pub(crate) const CONFIRM_KEY: &str = "confirm_write";

/// When a tool's calls are confirmed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Confirmation {
    Never,
    Always,
    /// When the tool finds that something would be lost.
    OnLoss,
}

pub(super) fn take_token(arguments: &mut Map<String, Value>) -> Option<String> {
    match arguments.shift_remove(TOKEN_ARGUMENT)? {
        Value::Null => None,
        Value::String(token) => Some(token).filter(|token| !token.is_empty()),
        other => Some(other.to_string()),
    }
}

impl Engine {
    pub(super) async fn confirm(
        &self,
        tool: &ServedTool,
        arguments: &Value,
        token: Option<String>,
        loss: Option<String>,
        context: &Context,
    ) -> Result<()> {
        let preview = || preview(tool, arguments, loss.as_deref());
        // Where a person can be asked, a token is no way around that.
        if let Some(client) = context.client_that_asks() {
            return ask(client, preview()).await;
        }
        let binding = Binding::new(Purpose::Token, tool.name(), arguments, context.caller());
        let Some(token) = token else {
            let message = format!(
                "Nothing has been changed yet: this call needs the user's confirmation.\n\n{}\n\nShow this to the user and ask. Only if \
                 they agree, repeat the call with the same arguments and this error's `{TOKEN_ARGUMENT}` token as the argument \
                 `{TOKEN_ARGUMENT}`. The token works once, for {} minutes.",
                preview(),
                seal::LIFETIME.as_secs() / 60,
            );
            return Err(Error::not_confirmed(message)
                .with_signal(Signal::Token(self.seals.issue(&binding, b"").await?)));
        };
        let refuse = |why: &str| {
            Error::not_confirmed(format!(
                "This call changed nothing: the confirmation token {why}. For a new one, repeat the call without `{TOKEN_ARGUMENT}`."
            ))
        };
        let opened = self.seals.open(&binding, &token).map_err(refuse)?;
        if self.seals.spend(&opened).await? {
            Ok(())
        } else {
            Err(refuse(
                "was already used or has lapsed, so the change may have been made before",
            ))
        }
    }
}

async fn ask(client: &dyn Client, preview: String) -> Result<()> {
    // A required box, since some hosts accept an empty form without showing it.
    let schema = json!({
        "type": "object",
        "properties": {"confirm": {"type": "boolean", "title": "Confirm", "description": "Make this change."}},
        "required": ["confirm"],
    });
    let answer = client.ask(Question {
        key: CONFIRM_KEY.into(),
        message: preview,
        schema,
    });
    // A host may decline without showing anything, so this never says that the user refused.
    let why = match tokio::time::timeout(seal::LIFETIME, answer).await {
        Ok(Ok(Some(form))) if form["confirm"] == true => return Ok(()),
        Ok(Ok(_)) => "Do not repeat it unless the user asks.".to_owned(),
        Ok(Err(error)) if matches!(error.signal(), Some(Signal::Ask(_))) => return Err(error),
        Ok(Err(error)) => error.message().to_owned(),
        Err(_) => "No answer came in time.".to_owned(),
    };
    Err(Error::not_confirmed(format!(
        "The call was not confirmed, so nothing was changed. {why} If this client never shows the question, the server's \
         operator can start it with `--confirm host` to rely on the host's own approval."
    )))
}

/// What the user is asked to agree to. Every argument is there, though a long one is abridged.
fn preview(tool: &ServedTool, arguments: &Value, loss: Option<&str>) -> String {
    let routine = &tool.runner.routine;
    let changes = as_sent(
        Description::parse(&routine.description)
            .part(Part::Changes)
            .unwrap_or_default(),
    );
    let mut lines = vec![format!("{} (`{}`). {changes}", routine.title, routine.name)];
    lines.extend(loss.map(|loss| abridged(&loss.replace(char::is_control, " "), 1000)));
    for (name, value) in arguments.as_object().into_iter().flatten() {
        // As JSON, so that a value cannot pass for a line of the question.
        match value
            .as_object()
            .filter(|fields| (1..=20).contains(&fields.len()))
        {
            Some(fields) => lines.extend(fields.iter().map(|(key, value)| {
                format!(
                    "  {name}.{}: {}",
                    abridged(&key.escape_debug().to_string(), 80),
                    shown(value)
                )
            })),
            None => lines.push(format!("  {name}: {}", shown(value))),
        }
    }
    lines.join("\n")
}

fn shown(value: &Value) -> String {
    abridged(&value.to_string(), 1000)
}
