//! The steps of one call: repair, validate, confirm, run, answer.

use std::{sync::Arc, time::Instant};

use plaintool_standard::Level;
use serde_json::{Map, Value};
use tracing::Instrument;

use super::{Engine, ServedTool, confirm::take_token, disclose, runner::MAY_HAVE_WRITTEN};
use crate::{
    Caller, Context, Error, ErrorType, Result,
    arguments::abridged,
    define::Output,
    error::Signal,
    record::{
        Arguments, Record, Subject,
        span::{self, Origin},
    },
    scrubber::scrub_json,
    stake::Consent,
};

/// The most characters of a tool's own warning.
const MAX_WARNING: usize = 300;

impl Engine {
    /// Opens the record of a call, whose `tool` is the one that has this `name`, if any does.
    pub fn open_record(
        &self,
        name: &str,
        tool: Option<&ServedTool>,
        arguments: Arguments,
        caller: &Caller,
        origin: &Origin,
    ) -> Option<Arc<Record>> {
        let arguments = match (arguments, tool.filter(|tool| tool.confirms)) {
            (Arguments::Object(fields, _), Some(tool)) => {
                Arguments::Object(fields, Some(&tool.spec.token_argument))
            }
            _ => arguments,
        };
        let subject = Subject {
            caller,
            tool: name,
            arguments,
            writes: tool.is_some_and(|tool| tool.runner.writes),
        };
        let span = span::open(tool.map(|_| name), origin, self.server.continuer.as_ref());
        self.journal.open(subject, span)
    }

    /// Calls a tool. The result and the error are both ready for the model.
    ///
    /// Dropping the future cancels the call.
    pub async fn call(
        &self,
        tool: &Arc<ServedTool>,
        arguments: Map<String, Value>,
        context: Context,
    ) -> Result<Output> {
        let open = || {
            let sent = Arguments::Object(&arguments, None);
            self.open_record(
                tool.name(),
                Some(tool),
                sent,
                context.caller(),
                &Origin::default(),
            )
        };
        // The longer ways are boxed, so that a plain read's future stays small enough to be cheap.
        if let Some(record) = context.open_record(open) {
            return Box::pin(self.answer_on_record(tool, arguments, &context, record)).await;
        }
        if tool.confirms || !self.server.hooks.is_empty() {
            return Box::pin(self.answer(tool, arguments, &context)).await;
        }
        let output = match tool.admit(arguments, &context) {
            Ok((arguments, _)) => {
                tool.runner
                    .run(arguments, &context, Consent::NotNeeded)
                    .await
            }
            Err(error) => Err(error),
        };
        tool.conclude(output, &context)
    }

    async fn answer_on_record(
        &self,
        tool: &Arc<ServedTool>,
        arguments: Map<String, Value>,
        context: &Context,
        record: &Record,
    ) -> Result<Output> {
        let unfinished = Unfinished(self, record);
        let outcome = self
            .answer(tool, arguments, context)
            .instrument(record.span())
            .await;
        std::mem::forget(unfinished);
        match &outcome {
            // It was stopped before its time, which is also how a shutdown ends a task.
            Err(error)
                if error.error_type() == ErrorType::Timeout
                    && context.is_cancelled()
                    && Instant::now() < context.deadline() =>
            {
                record.close(Some(&self.abandonment()))
            }
            _ => record.close(outcome.as_ref().err()),
        }
        outcome
    }

    /// Why a call was dropped before it had ended.
    pub fn abandonment(&self) -> Error {
        if *self.closing.borrow() {
            Error::unavailable("The server shut down.")
        } else {
            Error::timeout("The call was cancelled.")
        }
    }

    async fn answer(
        &self,
        tool: &Arc<ServedTool>,
        arguments: Map<String, Value>,
        context: &Context,
    ) -> Result<Output> {
        let output = match tool.admit(arguments, context) {
            Ok((arguments, token)) if tool.confirms => {
                Box::pin(self.run_confirmed(tool, &arguments, token, context)).await
            }
            Ok((arguments, _)) => self.run(tool, arguments, context, Consent::NotNeeded).await,
            Err(error) => Err(error),
        };
        tool.conclude(output, context)
    }

    /// Runs the hooks and the handler. An attempt that can only find its stakes is no call to a hook.
    pub(super) async fn run(
        &self,
        tool: &Arc<ServedTool>,
        arguments: Value,
        context: &Context,
        consent: Consent,
    ) -> Result<Output> {
        if let (Consent::Given(_), Some(record)) = (&consent, context.record()) {
            record.confirm();
        }
        if self.server.hooks.is_empty() || matches!(consent, Consent::Needed) {
            return tool.runner.run(arguments, context, consent).await;
        }
        Box::pin(self.run_hooked(tool, arguments, context, consent)).await
    }
}

/// Closes the record of a call whose future is dropped.
struct Unfinished<'a>(&'a Engine, &'a Record);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.1.close(Some(&self.0.abandonment()));
    }
}

impl ServedTool {
    /// Checks the caller and the arguments. Gives those repaired, and any confirmation token.
    fn admit(
        &self,
        mut arguments: Map<String, Value>,
        context: &Context,
    ) -> Result<(Value, Option<String>)> {
        if let Some(scope) = self.rule().missing_scope(context.caller()) {
            return Err(Error::forbidden(format!(
                "This tool needs the scope `{scope}`, which the caller does not have."
            )));
        }
        if let Level::Planned(reason) = &self.spec.level {
            return Err(Error::not_supported(format!(
                "`{}` is not available yet: {}.",
                self.name(),
                reason.trim_end_matches('.')
            )));
        }
        if self.spec.task_required && context.task_gate().is_none() {
            let message = format!(
                "`{}` runs only as a task, and this client does not take tasks.",
                self.name()
            );
            return Err(Error::not_supported(message).with_signal(Signal::NeedsTasks));
        }
        let token = if self.confirms {
            take_token(&mut arguments, &self.spec.token_argument)
        } else {
            None
        };
        let mut arguments = Value::Object(arguments);
        self.runner
            .routine
            .signature
            .admit(&mut arguments, self.confirms)?;
        Ok((arguments, token))
    }

    /// Makes a result or an error ready for the model.
    fn conclude(&self, output: Result<Output>, context: &Context) -> Result<Output> {
        output
            .and_then(|output| self.finish(output, context))
            .map_err(|error| {
                let is_silent = matches!(error.signal(), Some(Signal::Private));
                let error = disclose(self.name(), error);
                if is_silent && context.may_have_written() && !error.is_unchanged() {
                    let message = format!("{} {MAY_HAVE_WRITTEN}", error.message());
                    return error.with_message(message);
                }
                error
            })
    }

    fn finish(&self, output: Output, context: &Context) -> Result<Output> {
        let Output::Value(mut json, content) = output else {
            return Ok(output);
        };
        if self.spec.warns
            && let Some(warning) = context.take_warning()
        {
            add_warning(&mut json, abridged(&warning, MAX_WARNING))?;
        }
        if let Some(warning) = self.spec.level.warning() {
            add_warning(&mut json, warning)?;
        }
        Ok(Output::Value(scrub_json(json), content))
    }
}

/// Adds `"warning":"…"` to a JSON object.
fn add_warning(json: &mut String, mut warning: String) -> Result<()> {
    if json.contains("\"warning\"") {
        // The object may have a warning of its own, and a key must not come twice.
        let mut object: Map<String, Value> = serde_json::from_str(json)?;
        match object.shift_remove("warning") {
            Some(Value::String(own)) => warning += &format!(" {own}"),
            Some(own) => warning += &format!(" {own}"),
            None => {}
        }
        *json = Value::Object(object).to_string();
    }
    json.pop();
    let comma = if json.trim_end().ends_with('{') {
        ""
    } else {
        ","
    };
    *json += &format!("{comma}\"warning\":{}}}", Value::from(warning));
    Ok(())
}
