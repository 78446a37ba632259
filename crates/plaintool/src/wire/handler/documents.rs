//! Resources, prompts and the completion of their arguments.

use std::path::{Component, Path};

use plaintool_standard::as_sent;
use rmcp::{
    ErrorData,
    model::{
        CompleteRequestMethod, CompleteRequestParams, GetPromptRequestParams, GetPromptResponse,
        ListPromptsRequestMethod, ListResourcesRequestMethod, ReadResourceResult, Reference,
    },
};
use serde_json::{Map, Value, json};

use super::{
    Reply, Request,
    client::{Ending, Invocation},
    typed,
};
use crate::{
    Caller, Contents, Error, ErrorType, Message, ResourceSpec,
    arguments::abridged,
    define::Routine,
    engine::{Engine, Runner, seal::Purpose, unknown},
    schema::{Direction, publish},
};

fn summary<O>(routine: &Routine<O>) -> Value {
    json!({"name": routine.name, "title": routine.title, "description": as_sent(&routine.description)})
}

/// Only tools can return errors as data.
fn protocol_error(error: &Error) -> ErrorData {
    let data = Some(json!({"code": error.error_code(), "error_type": error.error_type()}));
    match error.error_type() {
        ErrorType::InvalidInput | ErrorType::NotFound => {
            ErrorData::invalid_params(error.to_string(), data)
        }
        _ => ErrorData::internal_error(error.to_string(), data),
    }
}

pub(super) fn prompts(engine: &Engine, caller: &Caller) -> Reply<Vec<Value>> {
    if engine.prompts.is_empty() {
        return Err(ErrorData::method_not_found::<ListPromptsRequestMethod>());
    }
    let entry = |prompt: &Runner<Vec<Message>>| {
        let schema = publish(prompt.routine.signature.schema.clone(), Direction::Input);
        let arguments = schema["properties"].as_object().into_iter().flatten();
        let mut entry = summary(&prompt.routine);
        entry["arguments"] = arguments.map(|(name, argument)| json!({"name": name, "description": argument["description"], "required": prompt.routine.signature.requires(name)})).collect();
        entry
    };
    Ok(allowed_prompts(engine, caller).map(entry).collect())
}

fn allowed_prompts<'a>(
    engine: &'a Engine,
    caller: &Caller,
) -> impl Iterator<Item = &'a Runner<Vec<Message>>> {
    engine
        .prompts
        .iter()
        .filter(|prompt| prompt.routine.rule.allows(caller))
}

fn find_prompt<'a>(
    engine: &'a Engine,
    name: &str,
    caller: &Caller,
) -> Reply<&'a Runner<Vec<Message>>> {
    let names = allowed_prompts(engine, caller).map(|prompt| &*prompt.routine.name);
    let found = allowed_prompts(engine, caller).find(|prompt| prompt.routine.name == name);
    found.ok_or_else(|| ErrorData::invalid_params(unknown("prompt", name, names), None))
}

pub(super) async fn get_prompt(
    engine: &Engine,
    params: GetPromptRequestParams,
    request: &Request,
) -> Reply<GetPromptResponse> {
    let prompt = find_prompt(engine, &params.name, &super::caller(request))?;
    let mut arguments = params.arguments.unwrap_or_default();
    // A host's form sends a field that was left blank as empty text.
    arguments.retain(|name, value| value != "" || prompt.routine.signature.requires(name));
    let invocation = Invocation {
        purpose: Purpose::PromptState,
        definition: engine.definition(&prompt.routine, Value::Null),
        arguments,
        state: params.request_state,
        responses: params.input_responses,
        launch: None,
    };
    let call = |arguments, context| prompt.call(arguments, context);
    let messages = match invocation.run(engine, prompt, request, call).await? {
        Ending::NeedsInput(question) => return Ok(question.into()),
        Ending::Finished(messages) => messages.map_err(|error| protocol_error(&error))?,
    };
    let messages: Vec<Value> = messages.iter().map(Message::to_wire).collect();
    let description = as_sent(&prompt.routine.description);
    typed(json!({"description": description, "messages": messages}))
        .map(GetPromptResponse::Complete)
}

/// The resources with variables in their URI, or those without.
pub(super) fn resources(engine: &Engine, caller: &Caller, templates: bool) -> Reply<Vec<Value>> {
    if engine.resources.is_empty() {
        return Err(ErrorData::method_not_found::<ListResourcesRequestMethod>());
    }
    let entry = |(resource, spec): &(Runner<Contents>, ResourceSpec)| {
        let mut entry = summary(&resource.routine);
        entry[if templates { "uriTemplate" } else { "uri" }] = spec.uri.as_str().into();
        entry["mimeType"] = spec.mime_type.as_deref().into();
        entry
    };
    Ok(engine
        .resources
        .iter()
        .filter(|(_, spec)| spec.variables.is_empty() != templates)
        .filter(|(resource, _)| resource.routine.rule.allows(caller))
        .map(entry)
        .collect())
}

fn not_found(uri: &str, message: String) -> ErrorData {
    ErrorData::resource_not_found(message, Some(json!({"uri": uri})))
}

/// The resource at a URI, and the arguments in that. A fixed URI comes before a template.
pub(super) fn find_resource<'a>(
    engine: &'a Engine,
    uri: &str,
    caller: &Caller,
) -> Reply<(&'a Runner<Contents>, &'a ResourceSpec, Map<String, Value>)> {
    let matching = engine
        .resources
        .iter()
        .filter_map(|(resource, spec)| Some((resource, spec, spec.arguments_in(uri)?)));
    let found = matching.min_by_key(|(_, spec, _)| !spec.variables.is_empty());
    let found = found.filter(|(resource, ..)| resource.routine.rule.allows(caller));
    let missing = |why: String| {
        not_found(
            uri,
            format!("There is no resource at {}{why}.", abridged(uri, 200)),
        )
    };
    let found = found.ok_or_else(|| missing(String::new()))?;
    let escapes = |(_, value): &(&String, &Value)| value.as_str().is_some_and(leaves_a_folder);
    match found.2.iter().find(escapes) {
        Some((name, _)) => Err(missing(format!(
            ": `{name}` cannot be an absolute path, or have a `..` segment"
        ))),
        None => Ok(found),
    }
}

/// Whether joining this to a folder could lead out of it. Joining is what most templates are for.
fn leaves_a_folder(value: &str) -> bool {
    let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    !Path::new(value).components().all(stays)
}

pub(super) async fn read_resource(
    engine: &Engine,
    uri: &str,
    request: &Request,
) -> Reply<ReadResourceResult> {
    let caller = super::caller(request);
    let (resource, spec, arguments) = find_resource(engine, uri, &caller)?;
    let reading = resource.call(arguments, resource.context(caller, None));
    match request.ct.run_until_cancelled(reading).await {
        Some(Ok(contents)) => {
            typed(json!({"contents": [contents.to_wire(uri, spec.mime_type.as_deref())]}))
        }
        Some(Err(error)) => Err(read_error(uri, &error)),
        None => Err(ErrorData::internal_error("the request was cancelled", None)),
    }
}

pub(super) fn read_error(uri: &str, error: &Error) -> ErrorData {
    match error.error_type() {
        ErrorType::NotFound => not_found(uri, error.to_string()),
        _ => protocol_error(error),
    }
}

/// The values to suggest, and whether there are more.
pub(super) async fn complete(
    engine: &Engine,
    params: CompleteRequestParams,
    caller: &Caller,
) -> Reply<(Vec<String>, bool)> {
    let signature = match &params.r#ref {
        _ if engine.prompts.is_empty() && engine.resources.is_empty() => {
            return Err(ErrorData::method_not_found::<CompleteRequestMethod>());
        }
        Reference::Prompt(prompt) => {
            Some(&find_prompt(engine, &prompt.name, caller)?.routine.signature)
        }
        Reference::Resource(template) => engine
            .resources
            .iter()
            .find(|(resource, spec)| {
                spec.uri == template.uri && resource.routine.rule.allows(caller)
            })
            .map(|(resource, _)| &resource.routine.signature),
        _ => None,
    };
    let signature = signature
        .ok_or_else(|| ErrorData::invalid_params("There is no such resource template.", None))?
        .clone();
    // The author's function may block.
    let suggesting = tokio::task::spawn_blocking(move || {
        signature.complete(&params.argument.name, &params.argument.value)
    });
    suggesting.await.map_err(|_| {
        ErrorData::internal_error("Completion failed; the cause is in the server's log.", None)
    })
}
