//! What a caller may learn of one resource: nothing, unless it may read it.
//!
//! Beyond its rule, a resource's function can refuse a URI, so this is found out by running that.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::model::{CompleteRequestParams, Reference};

use super::{Reply, documents};
use crate::{Caller, Error, ErrorType, Result, engine::Engine};

/// Reads a resource as this caller, and keeps only whether that worked.
pub(super) async fn try_read(engine: &Engine, uri: &str, caller: &Caller) -> Result<()> {
    let (resource, _, arguments) = documents::find_resource(engine, uri, caller)
        .map_err(|error| Error::forbidden(error.message))?;
    let context = resource.context(caller.clone(), None);
    resource.call(arguments, context).await.map(drop)
}

/// Refuses a subscription with the error that a read gets.
pub(crate) async fn may_subscribe(engine: &Engine, uri: &str, caller: &Caller) -> Reply<()> {
    documents::find_resource(engine, uri, caller)?;
    match try_read(engine, uri, caller).await {
        // It may wait for a resource to appear. To anyone else, "not found" may be a refusal.
        Err(error) if error.error_type() == ErrorType::NotFound && caller.is_local() => Ok(()),
        read => read.map_err(|error| documents::read_error(uri, &error)),
    }
}

/// Leaves out the suggestions that would complete the URI of a resource which the caller is refused.
pub(super) async fn suggestions(
    engine: &Engine,
    params: &CompleteRequestParams,
    values: Vec<String>,
    caller: &Caller,
) -> Vec<String> {
    let template = match &params.r#ref {
        Reference::Resource(template) if !caller.is_local() => &template.uri,
        _ => return values,
    };
    let chosen = params.context.as_ref();
    let chosen = chosen.and_then(|context| context.arguments.clone());
    let is_for_all = engine
        .resources
        .iter()
        .any(|(resource, spec)| spec.uri == *template && resource.routine.rule.claims.is_empty());
    let mut allowed = Vec::new();
    for value in values {
        let mut uri = fill(template, &params.argument.name, &value);
        for (name, value) in chosen.iter().flatten() {
            uri = fill(&uri, name, value);
        }
        // With a variable still open there is nothing to try, and the value may be another tenant's.
        let may_know = if uri.contains('{') {
            is_for_all
        } else {
            try_read(engine, &uri, caller).await.is_ok()
        };
        if may_know {
            allowed.push(value);
        }
    }
    allowed
}

fn fill(template: &str, name: &str, value: &str) -> String {
    let value = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
    template
        .replace(&format!("{{{name}}}"), &value)
        .replace(&format!("{{+{name}}}"), &value)
}
