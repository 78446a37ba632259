//! Has the user confirm a write. Whatever goes wrong here, the write does not happen.

use std::sync::Arc;

use plaintool_standard::{Description, Part, as_sent};
use serde_json::{Map, Value, json};

use super::{
    Engine, ServedTool,
    seal::{self, Binding, Purpose},
};
use crate::{
    Context, Error, Result,
    arguments::abridged,
    context::Client,
    define::Output,
    error::Signal,
    stake::{Consent, Question, Stakes},
};

/// The key of the question that confirms a write.
pub(crate) const CONFIRM_KEY: &str = "confirm_write";

/// How often one call asks before it gives up on stakes that keep changing.
const MAX_QUESTIONS: usize = 3;

pub(super) fn take_token(arguments: &mut Map<String, Value>, name: &str) -> Option<String> {
    match arguments.shift_remove(name)? {
        Value::Null => None,
        Value::String(token) => Some(token).filter(|token| !token.is_empty()),
        other => Some(other.to_string()),
    }
}

impl Engine {
    /// Runs a write, if the user agrees to what it has at stake at the moment that it runs.
    pub(super) async fn run_confirmed(
        &self,
        tool: &Arc<ServedTool>,
        arguments: &Value,
        token: Option<String>,
        context: &Context,
    ) -> Result<Output> {
        let first = match token {
            None if tool.only_on_loss => Consent::NeededOnLoss,
            _ => Consent::Needed,
        };
        // Where a person can be asked, a token is no way around that.
        match context.client_that_asks() {
            Some(client) => {
                self.run_by_form(tool, arguments, first, client, context)
                    .await
            }
            None => {
                self.run_by_token(tool, arguments, first, token, context)
                    .await
            }
        }
    }

    async fn run_by_form(
        &self,
        tool: &Arc<ServedTool>,
        arguments: &Value,
        mut consent: Consent,
        client: &dyn Client,
        context: &Context,
    ) -> Result<Output> {
        if let Some((stakes, form)) = client.confirmation() {
            require_yes(form)?;
            consent = self.consent_to(stakes.into());
        }
        let mut asked = 0;
        loop {
            let is_again = matches!(consent, Consent::Given(_));
            let outcome = attempt(self, tool, arguments, consent, context).await;
            let Some(stakes) = held_back(&outcome) else {
                return outcome;
            };
            if asked == MAX_QUESTIONS {
                return Err(Error::not_confirmed(
                    "Nothing was changed: what this call would affect changed each time that the user agreed. Try again later.",
                ));
            }
            asked += 1;
            let fingerprint = self.seals.fingerprinter()(stakes);
            let preview = preview(tool, arguments, stakes, is_again);
            self.ask(client, preview, fingerprint.clone()).await?;
            consent = self.consent_to(fingerprint);
            context.restart_clock();
        }
    }

    async fn run_by_token(
        &self,
        tool: &Arc<ServedTool>,
        arguments: &Value,
        first: Consent,
        token: Option<String>,
        context: &Context,
    ) -> Result<Output> {
        let definition = self.tool_definition(tool);
        let principal = tool.rule().principal(context.caller());
        let binding = Binding::new(Purpose::Token, definition, arguments, &principal);
        let argument = &tool.spec.token_argument;
        let refuse = |why: &str| {
            Error::not_confirmed(format!(
                "This call changed nothing: the confirmation token {why}. For a new one, repeat the call without `{argument}`."
            ))
        };
        let outcome = match &token {
            None => attempt(self, tool, arguments, first, context).await,
            Some(token) => {
                let opened = self.seals.open(&binding, token).map_err(refuse)?;
                if !self.seals.spend(&opened).await? {
                    return Err(refuse(&self.seals.history(&opened)));
                }
                let consent = self.consent_to(String::from_utf8(opened.payload.clone())?);
                context.restart_clock();
                let outcome = attempt(self, tool, arguments, consent, context).await;
                self.seals.settle(&opened, outcome.as_ref().err()).await;
                outcome
            }
        };
        let Some(stakes) = held_back(&outcome) else {
            return outcome;
        };
        let message = format!(
            "Nothing has been changed yet: this call needs the user's confirmation.\n\n{}\n\nShow this to the user and ask. Only if \
             they agree, repeat the call with the same arguments and this error's `confirmation` token as the argument \
             `{argument}`. The token works once, for {} minutes.",
            preview(tool, arguments, stakes, token.is_some()),
            seal::LIFETIME.as_secs() / 60,
        );
        let fingerprint = self.seals.fingerprinter()(stakes);
        let token = self.seals.issue(&binding, fingerprint.as_bytes()).await?;
        Err(Error::not_confirmed(message).with_signal(Signal::Token(token)))
    }

    fn consent_to(&self, agreed: String) -> Consent {
        let fingerprint = self.seals.fingerprinter();
        Consent::Given(Box::new(move |stakes| fingerprint(stakes) == agreed))
    }

    async fn ask(&self, client: &dyn Client, preview: String, stakes: String) -> Result<()> {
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
            stakes: Some(stakes),
        });
        let mut closing = self.closing.subscribe();
        let answer = tokio::select! {
            biased;
            answer = tokio::time::timeout(seal::LIFETIME, answer) => answer,
            _ = closing.wait_for(|closing| *closing) => {
                return Err(Error::not_confirmed(
                    "The server is shutting down and cannot wait for the user's answer, so nothing was changed.",
                ));
            }
        };
        match answer {
            Ok(Ok(form)) => require_yes(form),
            Ok(Err(error)) if matches!(error.signal(), Some(Signal::Ask(_))) => Err(error),
            Ok(Err(error)) => Err(unconfirmed(error.message())),
            Err(_) => Err(unconfirmed("No answer came in time.")),
        }
    }
}

/// Runs the tool as far as the consent goes.
async fn attempt(
    engine: &Engine,
    tool: &Arc<ServedTool>,
    arguments: &Value,
    consent: Consent,
    context: &Context,
) -> Result<Output> {
    if matches!(consent, Consent::Needed) && !tool.spec.finds_loss() && tool.spec.subject.is_none()
    {
        // The state has nothing to add to the question, so this need not wait for its lock.
        return Err(Error::not_confirmed("").with_signal(Signal::AtStake(Stakes::default())));
    }
    engine.run(tool, arguments.clone(), context, consent).await
}

/// What the user must agree to, if the attempt stopped for that.
fn held_back(outcome: &Result<Output>) -> Option<&Stakes> {
    match outcome.as_ref().err()?.signal()? {
        Signal::AtStake(stakes) => Some(stakes),
        _ => None,
    }
}

fn require_yes(form: Option<Value>) -> Result<()> {
    match form {
        Some(form) if form["confirm"] == true => Ok(()),
        _ => Err(unconfirmed("Do not repeat it unless the user asks.")),
    }
}

/// A host may decline without showing anything, so this never says that the user refused.
fn unconfirmed(why: &str) -> Error {
    Error::not_confirmed(format!(
        "The call was not confirmed, so nothing was changed. {why} If this client never shows the question, the server's \
         operator can start it with `--confirm host` to rely on the host's own approval."
    ))
}

/// What the user is asked to agree to. Every argument is there, though a long one is abridged.
fn preview(tool: &ServedTool, arguments: &Value, stakes: &Stakes, is_again: bool) -> String {
    let routine = &tool.runner.routine;
    let changes = as_sent(
        Description::parse(&routine.description)
            .part(Part::Changes)
            .unwrap_or_default(),
    );
    let mut lines = vec![format!("{} (`{}`). {changes}", routine.title, routine.name)];
    if is_again {
        lines.push("What this would affect has changed since it was confirmed.".into());
    }
    for (label, stake) in [("Acts on", &stakes.subject), ("Loses", &stakes.loss)] {
        if let Some(stake) = stake {
            let words = abridged(&stake.words.replace(char::is_control, " "), 1000);
            lines.push(format!("{label}: {words}"));
        }
    }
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
