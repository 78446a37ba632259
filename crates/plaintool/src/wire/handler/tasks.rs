//! The extension `io.modelcontextprotocol/tasks`. rmcp checks the capability and the headers.

use std::sync::Arc;

use rmcp::{
    ErrorData,
    model::{CreateTaskResult, GetTaskResult},
};
use serde_json::{Value, json};

use super::{
    Reply, Request, caller,
    client::{Ending, Invocation},
    is_modern, malformed, parcel, typed,
};
use crate::{
    Error, ErrorType,
    define::Output,
    engine::{Engine, ServedTool},
    record::Record,
    wire::reply::call_result,
};

pub(super) enum Started {
    Task(CreateTaskResult),
    /// The call ended before it became a task.
    Ended(Ending<Output>),
}

pub(super) fn are_accepted(request: &Request) -> bool {
    let capabilities = request.client_capabilities();
    is_modern(request) && capabilities.is_some_and(|capabilities| capabilities.supports_tasks())
}

/// Runs a call apart from its request, and waits until it is a task or has ended.
pub(super) async fn start(
    engine: &Arc<Engine>,
    tool: &Arc<ServedTool>,
    mut invocation: Invocation,
    request: &Request,
) -> Reply<Started> {
    let (launch, running) = engine.launch(tool, &caller(request)).map_err(|error| {
        if let Some(record) = super::extension::<Arc<Record>>(request) {
            record.close(Some(&error));
        }
        refusal(error)
    })?;
    invocation.launch = Some(launch.clone());
    let engine = engine.clone();
    let tool = tool.clone();
    let mut detached = request.clone();
    detached.ct = Default::default();
    let call = tokio::spawn(async move {
        let call = |arguments, context: crate::Context| {
            running.drive(context.clone(), engine.call(&tool, arguments, context))
        };
        let ending = invocation.run(&engine, &tool.runner, &detached, call).await;
        match ending {
            Ok(Ending::Finished(outcome)) if running.is_task() => {
                running.end(&outcome, call_result)
            }
            Err(error) if running.is_task() => running.fail(json!(error)),
            ending => return Some(ending),
        }
        None
    });
    let failed = |message| ErrorData::internal_error(message, None);
    match request.ct.run_until_cancelled(launch.begun()).await {
        None => Err(failed("the request was cancelled")),
        Some(Some(seed)) => Ok(Started::Task(CreateTaskResult::new(typed(json!(seed))?))),
        Some(None) => match call.await {
            Ok(Some(ending)) => ending.map(Started::Ended),
            _ => Err(failed("the call failed inside the server")),
        },
    }
}

pub(super) async fn get(engine: &Engine, id: &str, request: &Request) -> Reply<GetTaskResult> {
    let view = engine
        .get_task(id, &caller(request))
        .await
        .map_err(refusal)?;
    let json = serde_json::to_vec(&view).map_err(malformed)?;
    let stand_in: Value = parcel(request, |envelope, out| envelope.write_object(&json, out))?;
    typed(json!({
        "taskId": id,
        "status": "working",
        "createdAt": "",
        "lastUpdatedAt": "",
        "_meta": stand_in["_meta"],
    }))
}

pub(super) fn refusal(error: Error) -> ErrorData {
    match crate::engine::disclose("tasks", error) {
        error
            if matches!(
                error.error_type(),
                ErrorType::NotFound | ErrorType::Forbidden
            ) =>
        {
            ErrorData::invalid_params(error.to_string(), None)
        }
        error => ErrorData::internal_error(error.to_string(), None),
    }
}
