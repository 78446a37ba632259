//! Tools that can change while the server runs.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Result, Tool};

/// A group of tools that can be replaced while the server runs. Give it to
/// [`Server::tool_set`](crate::Server::tool_set); clones are the same group.
#[derive(Clone, Default)]
pub struct ToolSet(pub(crate) Arc<Mutex<Members>>);

pub(crate) enum Members {
    Waiting(Vec<Tool>),
    /// Gives tools to the server that has started with this group.
    Served(Box<dyn Fn(Vec<Tool>) -> Result<()> + Send>),
}

impl Default for Members {
    fn default() -> Self {
        Self::Waiting(Vec::new())
    }
}

impl ToolSet {
    /// Makes these the group's tools, and tells the clients. Calls under way run to their end.
    ///
    /// # Errors
    /// Lists the faults that a running server would then have, and changes nothing.
    pub fn replace(&self, tools: impl IntoIterator<Item = Tool>) -> Result<()> {
        let tools = Vec::from_iter(tools);
        match &mut *self.0.lock() {
            Members::Waiting(waiting) => *waiting = tools,
            Members::Served(serve) => serve(tools)?,
        }
        Ok(())
    }

    pub(crate) fn waiting(&self) -> Vec<Tool> {
        self.0.lock().waiting()
    }
}

impl Members {
    pub fn waiting(&self) -> Vec<Tool> {
        match self {
            Self::Waiting(tools) => tools.clone(),
            Self::Served(_) => Vec::new(),
        }
    }
}
