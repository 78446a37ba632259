//! The steps of one call: repair, validate, confirm, run, answer.

use std::sync::atomic::{AtomicU32, Ordering};

use plaintool_standard::Level;
use serde_json::{Map, Value};

use super::{Engine, MAX_WARNING, ServedTool, confirm::take_token, runner::MAY_HAVE_WRITTEN};
use crate::{
    Context, Error, Result, arguments::abridged, define::Output, error::Signal, logging,
    secret::scrub_json, stake::Consent,
};

/// An error that quotes an upstream's whole reply must not flood the model.
const MAX_MESSAGE_CHARACTERS: usize = 12_000;

impl Engine {
    /// Calls a tool. The result and the error are both ready for the model.
    ///
    /// Dropping the future cancels the call.
    pub async fn call(
        &self,
        tool: &ServedTool,
        arguments: Map<String, Value>,
        context: Context,
    ) -> Result<Output> {
        let output = self.confirm_and_run(tool, arguments, &context).await;
        output
            .and_then(|output| tool.finish(output, &context))
            .map_err(|error| {
                let is_silent = matches!(error.signal(), Some(Signal::Private));
                let error = disclose(tool.name(), error);
                if is_silent && context.may_have_written() && !error.is_unchanged() {
                    let message = format!("{} {MAY_HAVE_WRITTEN}", error.message());
                    return error.with_message(message);
                }
                error
            })
    }

    async fn confirm_and_run(
        &self,
        tool: &ServedTool,
        mut arguments: Map<String, Value>,
        context: &Context,
    ) -> Result<Output> {
        if let Some(scope) = tool
            .spec
            .scopes
            .iter()
            .find(|scope| !context.caller().has_scope(scope))
        {
            return Err(Error::forbidden(format!(
                "This tool needs the scope `{scope}`, which the caller does not have."
            )));
        }
        if let Level::Planned(reason) = &tool.spec.level {
            return Err(Error::not_supported(format!(
                "`{}` is not available yet: {}.",
                tool.name(),
                reason.trim_end_matches('.')
            )));
        }
        let token = if tool.confirms() {
            take_token(&mut arguments)
        } else {
            None
        };
        let mut arguments = Value::Object(arguments);
        tool.runner
            .routine
            .signature
            .admit(&mut arguments, tool.confirms())?;

        if !tool.confirms() {
            return tool
                .runner
                .run(arguments, context, Consent::NotNeeded)
                .await;
        }
        // Boxed, so that calls which confirm nothing do not carry the size of this future.
        Box::pin(self.run_confirmed(tool, &arguments, token, context)).await
    }
}

impl ServedTool {
    fn finish(&self, Output { mut json, content }: Output, context: &Context) -> Result<Output> {
        if self.spec.warns
            && let Some(warning) = context.take_warning()
        {
            let warning = Value::from(abridged(&warning, MAX_WARNING));
            json = with_member(json, &format!("\"warning\":{warning}"))?;
        }
        if let Some(member) = &self.warning_member {
            json = with_member(json, member)?;
        }
        Ok(Output {
            json: scrub_json(json),
            content,
        })
    }
}

/// Adds `"warning":"…"` to a JSON object.
fn with_member(mut json: String, member: &str) -> Result<String> {
    if json.contains("\"warning\"") {
        // The object may have a warning of its own, and a key must not come twice.
        let mut object: Map<String, Value> = serde_json::from_str(&json)?;
        let ours: Map<String, Value> = serde_json::from_str(&format!("{{{member}}}"))?;
        for (key, ours) in ours {
            let own = object
                .get(&key)
                .map(|own| own.as_str().map_or_else(|| own.to_string(), str::to_owned));
            object.insert(
                key,
                own.map_or(ours.clone(), |own| {
                    format!("{} {own}", ours.as_str().unwrap_or_default()).into()
                }),
            );
        }
        return Ok(Value::Object(object).to_string());
    }
    json.pop();
    if !json.trim_end().ends_with('{') {
        json.push(',');
    }
    Ok(json + member + "}")
}

/// The error as a client may see it: private detail moves to the log, and secrets go.
pub(crate) fn disclose(name: &str, error: Error) -> Error {
    static LOGGED: AtomicU32 = AtomicU32::new(1);
    if let Some(Signal::Private) = error.signal() {
        let reference = format!(
            "{:x}-{}",
            std::process::id(),
            LOGGED.fetch_add(1, Ordering::Relaxed)
        );
        logging::cited(&format!("`{name}` failed: {error} reference={reference}"));
        let message = format!(
            "`{name}` failed inside the server. The cause is in the server's log, under the reference {reference}."
        );
        let cause = Signal::Logged(error.to_string());
        return error.with_message(message).with_signal(cause);
    }
    let message = abridged(error.message(), MAX_MESSAGE_CHARACTERS);
    error.with_message(message)
}
