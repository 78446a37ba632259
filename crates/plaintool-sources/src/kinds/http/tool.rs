//! A `[tools.NAME]` table whose source is an API.

use std::sync::Arc;

use plaintool::{Call, Result, Tool};
use plaintool_http::StatusCode;
use serde_json::{Value, json};

use super::client::Api;
use super::list::{List, NotedPage};
use super::paging::Upstream;
use super::recipe::Recipe;
use super::reply::unexpected;
use super::selection::Selection;
use super::signs::Signs;
use crate::config::ToolTable;
use crate::source::{ToolBuilder, page_schema};

struct Endpoint {
    api: Arc<Api>,
    recipe: Recipe,
    selection: Selection,
    upstream: Upstream,
}

pub(super) fn build(api: &Arc<Api>, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    let table = &spec.table;
    let recipe = Recipe::read(spec, &api.fixed);
    // Each page repeats the request, which only a read can afford.
    let is_list = spec.reads() && (table.node("limit").is_some() | table.node("paging").is_some());
    let paging = is_list.then(|| table.table("paging")).flatten();
    let endpoint = Arc::new(Endpoint {
        api: Arc::clone(api),
        selection: Selection::read(table),
        upstream: paging
            .and_then(|paging| Upstream::read(&paging, &recipe))
            .unwrap_or_default(),
        recipe,
    });
    let builder = builder.open_world(table.boolean("open_world").unwrap_or(true));

    // No shape is promised for JSON that someone else controls.
    let anything = json!({"description": "What the API answered."});
    let mut schema = if is_list {
        page_schema(anything)
    } else {
        json!({"type": "object", "properties": {"result": anything}, "required": ["result"]})
    };
    schema["properties"]["note"] =
        json!({"type": "string", "description": "What this result lacks, if anything."});
    let builder = builder.output_schema(schema);
    if is_list {
        spec.paged(builder).run(move |call: Call| {
            let endpoint = Arc::clone(&endpoint);
            async move { endpoint.list(&call).await }
        })
    } else {
        builder.run(move |call: Call| {
            let endpoint = Arc::clone(&endpoint);
            async move { endpoint.call(&call).await }
        })
    }
}

impl Endpoint {
    /// Once a write has happened, an error would invite a second one. So what is an error for a
    /// read is a note for a write.
    async fn call(&self, call: &Call) -> Result<Value> {
        let request = self.recipe.request(self.api.base()?, call.arguments())?;
        let reply = self.api.send(&request, call.context()).await?;
        reply.check(&request)?;
        let mut notes = Vec::new();
        if reply.status == StatusCode::ACCEPTED {
            notes.push(
                "The API has accepted the request (202), and may not have finished it.".to_owned(),
            );
        }
        let part = self.selection.part(&reply)?;
        match self.selection.complaint(&reply) {
            Some(complaint) if !request.is_write && part.as_ref().is_none_or(Value::is_null) => {
                return Err(unexpected(complaint));
            }
            complaint => notes.extend(complaint),
        }
        let part = match part {
            Some(part) => part,
            None if request.is_write => {
                notes.push(format!(
                    "The API answered {}. {}",
                    reply.status,
                    self.selection.mismatch("value", &reply).message()
                ));
                Value::Null
            }
            None => return Err(self.selection.mismatch("value", &reply)),
        };
        let items = part.as_array().map(Vec::as_slice);
        for missing in self
            .selection
            .missing(items.unwrap_or(std::slice::from_ref(&part)))
        {
            if missing.is_misspelt && !request.is_write {
                return Err(unexpected(missing.message));
            }
            notes.push(missing.message);
        }
        // Around anything but a list, only the headers can tell of pages.
        let select = if items.is_some() {
            &self.selection.pointer
        } else {
            ""
        };
        if let Some(sign) = Signs::of(&reply, select).of_more(items.map(<[Value]>::len)) {
            notes.push(format!(
                "This is only one page of the API's list: {sign} shows that there are more."
            ));
        }
        let mut result = json!({"result": self.selection.narrow(part)});
        if !notes.is_empty() {
            result["note"] = notes.join(" ").into();
        }
        Ok(result)
    }

    async fn list(&self, call: &Call) -> Result<NotedPage> {
        let list = List {
            api: &self.api,
            recipe: &self.recipe,
            selection: &self.selection,
            upstream: &self.upstream,
            call,
        };
        list.page().await
    }
}
