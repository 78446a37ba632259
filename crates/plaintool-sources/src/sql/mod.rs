//! Tools made of SQL, for any engine.

mod catalog;
mod engine;
mod explore;
mod pool;
mod results;
mod rows;
mod statements;
mod template;
mod tool;

use std::cell::Cell as Flag;
use std::sync::Arc;

pub(crate) use catalog::{Catalog, ColumnDetails, Queries, TableDetails, TableName};
pub(crate) use engine::{
    Arguments, Column, Engine, Purpose, Rejection, Statement, Watch, controls_transaction,
    has_placeholder, not_a_query, outcome_unknown, rejected, stopped, unchanged, uncountable,
    violation,
};
use plaintool::Tool;
pub(crate) use plaintool_secrets::is_secret_column as is_secret_in;
pub(crate) use pool::{Lease, NO_ROOM, Pool};
pub(crate) use results::base64_schema;
pub(crate) use rows::{Cell, Rows};
pub(crate) use template::{Dialect, Filling, Template, quote_identifier, through, word};

use crate::config::{Mode, Table, ToolTable};
use crate::source::{ReadyCheck, Source, ToolBuilder};

pub(crate) struct SqlSource {
    name: String,
    engine: Arc<dyn Engine>,
    /// Whether to ask the engine about statements. The first failure to reach it turns this off.
    answers: Flag<bool>,
    /// Whether `run_query` returns columns that are named like credentials.
    shows_secrets: bool,
}

impl SqlSource {
    pub fn new(table: &Table<'_>, engine: Arc<dyn Engine>, answers: bool) -> Self {
        let name = table.name();
        if !answers && table.reader.mode == Mode::List {
            table.reader.warn(&format!(
                "source `{name}` was not reached, so its statements are unchecked and its tools are listed without \
                 their columns; `plaintool serve --check` says why"
            ));
        }
        Self {
            name: name.into(),
            engine,
            answers: Flag::new(answers),
            shows_secrets: table.flag("show_secrets"),
        }
    }
}

impl Source for SqlSource {
    fn tool(&self, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
        tool::build(self, spec, builder)
    }

    fn explore(&self, suffix: &str) -> Vec<Tool> {
        explore::tools(self, suffix)
    }

    fn ready_check(&self) -> Option<ReadyCheck> {
        let engine = Arc::clone(&self.engine);
        Some(Box::new(move || engine.ready()))
    }
}
