//! The engine, as rmcp sees it.

pub(crate) mod access;
mod client;
mod documents;
mod rounds;
pub(crate) mod subscriptions;
mod tasks;

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CancelTaskParams, CompleteRequestParams,
        CompleteResult, GetPromptRequestParams, GetPromptResponse, GetTaskParams, GetTaskResult,
        ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
        PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerConfig,
        SubscribeRequestParams, SubscriptionFilter, TASKS_EXTENSION_ID, UnsubscribeRequestParams,
        UpdateTaskParams,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Handshake, MODERN, parcels::Parcels, reply::Envelope};
use crate::{
    Caller, Error,
    engine::{Engine, Tools, seal::Purpose},
    record::Record,
};
use client::{Ending, Invocation};
use subscriptions::Subscriptions;
use tasks::Started;

type Request = RequestContext<RoleServer>;
type Reply<T> = Result<T, ErrorData>;

/// One client's connection or session.
pub(crate) struct Handler {
    engine: Arc<Engine>,
    subscriptions: Subscriptions,
    /// Has seen the tools as they were when the client came.
    tools: watch::Receiver<Arc<Tools>>,

    /// Whether a legacy client's handshake is kept, or one is made up for each request.
    has_session: bool,
}

impl Handler {
    pub fn new(engine: Arc<Engine>, has_session: bool) -> Self {
        Self {
            tools: engine.tools.subscribe(),
            engine,
            has_session,
            subscriptions: Subscriptions::default(),
        }
    }
}

/// Whether the request is of a revision without a handshake.
fn is_modern(request: &Request) -> bool {
    request
        .protocol_version()
        .is_some_and(|version| version.as_str() >= MODERN)
}

/// Who sent the request.
fn caller(request: &Request) -> Caller {
    extension(request).cloned().unwrap_or_default()
}

/// What the transport has attached to a request.
fn extension<T: Send + Sync + 'static>(request: &Request) -> Option<&T> {
    let value = request.extensions.get::<T>();
    #[cfg(feature = "http")]
    let value = value.or_else(|| {
        request
            .extensions
            .get::<http::request::Parts>()?
            .extensions
            .get()
    });
    value
}

/// One of rmcp's types, from the JSON that the specification gives for it.
fn typed<T: DeserializeOwned>(json: Value) -> Reply<T> {
    serde_json::from_value(json).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> ErrorData {
    ErrorData::internal_error(
        format!("the server made a malformed message: {error}"),
        None,
    )
}

/// Writes the reply to a request, and gives what rmcp sends in its place.
fn parcel<T: DeserializeOwned>(
    request: &Request,
    write: impl FnOnce(Envelope, &mut Vec<u8>),
) -> Reply<T> {
    let envelope = Envelope {
        id: json!(request.id).to_string(),
        modern: is_modern(request),
    };
    let mut reply = Vec::new();
    write(envelope, &mut reply);
    typed(
        extension::<Parcels>(request)
            .expect("each transport attaches them")
            .wrap(reply),
    )
}

/// Every list fits one page, so no cursor can have come from here.
fn first_page(params: Option<PaginatedRequestParams>) -> Reply<()> {
    match params.and_then(|params| params.cursor) {
        Some(cursor) if !cursor.is_empty() => Err(ErrorData::invalid_params(
            "This list has one page; leave out `cursor`.",
            None,
        )),
        _ => Ok(()),
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let engine = &self.engine.server;
        let mut config = ServerConfig::default();
        config.server_info = rmcp::model::Implementation::new(&engine.name, &engine.version);
        config.instructions = engine
            .instructions
            .as_deref()
            .map(|instructions| crate::scrub(instructions).into());
        let (has_resources, has_prompts) =
            (!engine.resources.is_empty(), !engine.prompts.is_empty());
        config
            .capabilities
            .tools
            .get_or_insert_default()
            .list_changed = (!engine.tool_sets.is_empty()).then_some(true);
        config.capabilities.prompts = has_prompts.then(Default::default);
        config.capabilities.completions = (has_resources || has_prompts).then(Default::default);
        if has_resources {
            config
                .capabilities
                .resources
                .get_or_insert_default()
                .subscribe = Some(true);
        }
        if self.engine.tasks.is_offered() {
            let extensions = config.capabilities.extensions.get_or_insert_default();
            extensions.insert(TASKS_EXTENSION_ID.into(), Default::default());
        }
        config
    }

    async fn on_initialized(&self, notification: NotificationContext<RoleServer>) {
        if !self.engine.server.tool_sets.is_empty() {
            self.subscriptions
                .watch_tools(self.tools.clone(), notification.peer);
        }
    }

    async fn list_tools(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Reply<ListToolsResult> {
        first_page(params)?;
        let handshake = request.peer.peer_info().filter(|_| self.has_session);
        let takes_schemas = is_modern(&request)
            || handshake.is_some_and(|handshake| Handshake::of(&handshake).takes_output_schemas);
        parcel(&request, |envelope, out| {
            envelope.write_list(&self.engine, &caller(&request), takes_schemas, out)
        })
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: Request,
    ) -> Reply<CallToolResponse> {
        let engine = &self.engine;
        let tools = engine.tools();
        let record = extension::<Arc<Record>>(&request);
        let fail = |error: &Error| {
            if let Some(record) = record {
                record.close(Some(error));
            }
        };
        let tool = tools
            .find(&params.name, &caller(&request))
            .map_err(|unknown| {
                fail(&tools.reason(&params.name, &unknown));
                ErrorData::invalid_params(unknown.to_string(), None)
            })?;
        let invocation = Invocation {
            purpose: Purpose::ToolState,
            definition: engine.tool_definition(tool).into(),
            arguments: params.arguments.unwrap_or_default(),
            state: params.request_state,
            responses: params.input_responses,
            launch: None,
        };
        let ending = if tool.spec.task && tasks::are_accepted(&request) {
            match Box::pin(tasks::start(engine, tool, invocation, &request)).await? {
                Started::Task(task) => return Ok(CallToolResponse::Task(task)),
                Started::Ended(ending) => ending,
            }
        } else {
            let call = |arguments, context| engine.call(tool, arguments, context);
            let ending = invocation.run(engine, &tool.runner, &request, call).await;
            if ending.is_err() && request.ct.is_cancelled() {
                fail(&engine.abandonment());
            }
            ending?
        };
        // It may not have reached the engine.
        if let Ending::Finished(Err(error)) = &ending {
            fail(error);
        }
        match ending {
            Ending::Finished(outcome) => {
                parcel(&request, |envelope, out| envelope.write_call(&outcome, out))
                    .map(CallToolResponse::Complete)
            }
            Ending::NeedsInput(question) => Ok(question.into()),
        }
    }

    async fn get_task(&self, params: GetTaskParams, request: Request) -> Reply<GetTaskResult> {
        tasks::get(&self.engine, &params.task_id, &request).await
    }

    async fn update_task(&self, params: UpdateTaskParams, request: Request) -> Reply<()> {
        let responses = params.input_responses.into_iter().collect();
        self.engine
            .answer_task(&params.task_id, &caller(&request), responses)
            .await
            .map_err(tasks::refusal)
    }

    async fn cancel_task(&self, params: CancelTaskParams, request: Request) -> Reply<()> {
        self.engine
            .cancel_task(&params.task_id, &caller(&request))
            .await
            .map_err(tasks::refusal)
    }

    async fn list_prompts(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Reply<ListPromptsResult> {
        first_page(params)?;
        typed(json!({"prompts": documents::prompts(&self.engine, &caller(&request))?}))
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        request: Request,
    ) -> Reply<GetPromptResponse> {
        documents::get_prompt(&self.engine, params, &request).await
    }

    async fn list_resources(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Reply<ListResourcesResult> {
        first_page(params)?;
        typed(json!({"resources": documents::resources(&self.engine, &caller(&request), false)?}))
    }

    async fn list_resource_templates(
        &self,
        params: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Reply<ListResourceTemplatesResult> {
        first_page(params)?;
        typed(
            json!({"resourceTemplates": documents::resources(&self.engine, &caller(&request), true)?}),
        )
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: Request,
    ) -> Reply<ReadResourceResponse> {
        documents::read_resource(&self.engine, &params.uri, &request)
            .await
            .map(Into::into)
    }

    async fn complete(
        &self,
        params: CompleteRequestParams,
        request: Request,
    ) -> Reply<CompleteResult> {
        let (values, more) =
            documents::complete(&self.engine, params.clone(), &caller(&request)).await?;
        let values = access::suggestions(&self.engine, &params, values, &caller(&request)).await;
        typed(json!({"completion": {"values": values, "hasMore": more}}))
    }

    async fn subscribe(&self, params: SubscribeRequestParams, request: Request) -> Reply<()> {
        self.subscriptions
            .add(&self.engine, params.uri, request)
            .await
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Request) -> Reply<()> {
        self.subscriptions.remove(&params.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        // rmcp narrows it to what the server advertises.
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Reply<()> {
        subscriptions::listen(&self.engine, self.tools.clone(), &subscription).await;
        Ok(())
    }
}
