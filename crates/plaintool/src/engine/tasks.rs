//! Where tasks meet the tools: starting one, and who may look at it.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Engine, ServedTool};
use crate::{
    Caller, Error, Result,
    tasks::{Found, Launch, Plan, Running, View},
};

impl Engine {
    /// Prepares a call of this tool to become a task.
    pub fn launch(&self, tool: &ServedTool, caller: &Caller) -> Result<(Arc<Launch>, Running)> {
        let plan = Plan {
            tool: tool.name().into(),
            claims: tool.rule().claims.of(caller),
            writes: tool.runner.writes,
            time_limit: tool.runner.terms.time_limit,
            asks: tool.spec.asks,
            has_stakes: tool.spec.has_stakes(),
        };
        Launch::new(self.tasks.clone(), plan, caller)
    }

    pub async fn get_task(&self, id: &str, caller: &Caller) -> Result<View> {
        Ok(self.permitted_task(id, caller).await?.collect().await.view)
    }

    pub async fn answer_task(
        &self,
        id: &str,
        caller: &Caller,
        responses: Map<String, Value>,
    ) -> Result<()> {
        self.permitted_task(id, caller)
            .await?
            .answer(responses)
            .await
    }

    /// A caller who may no longer call the tool can still stop their own task.
    pub async fn cancel_task(&self, id: &str, caller: &Caller) -> Result<()> {
        self.tasks.find(id, caller).await?.cancel().await
    }

    async fn permitted_task(&self, id: &str, caller: &Caller) -> Result<Found<'_>> {
        let task = self.tasks.find(id, caller).await?;
        let name = &task.record.tool;
        let tools = self.tools();
        let rule = tools.by_name.get(name).map(|tool| tool.rule());
        let Some(rule) = rule.filter(|rule| rule.allows(caller)) else {
            return Err(Error::forbidden(format!(
                "You may no longer call `{name}`, so you cannot see its task."
            )));
        };
        // One user can have tokens for two tenants, or be moved from one to the other.
        if !self.tasks.started_with(&task, &rule.claims.of(caller)) {
            return Err(Error::forbidden(format!(
                "You cannot see this task, since `{name}` was started with other claims than your token has."
            )));
        }
        Ok(task)
    }
}
