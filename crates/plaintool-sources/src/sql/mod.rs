//! Tools made of SQL, for any engine.

mod catalog;
mod cell;
mod describe;
mod dialect;
mod engine;
mod explore;
mod guard;
mod kept;
mod long_row;
mod paging;
mod pool;
mod results;
mod rows;
mod statements;
mod syntax;
mod template;
mod tool;

use std::cell::Cell as Flag;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use catalog::{Catalog, Listed, Relation, RelationKind, Routine, Shape, TableColumn};
pub(crate) use cell::Cell;
pub(crate) use dialect::{Dialect, Grammar, Kind, Queries, quote_identifier};
pub(crate) use engine::{
    Arguments, Column, Engine, Purpose, Rejection, Statement, Watch, controls_transaction,
    has_placeholder, not_a_query, outcome_unknown, rejected, stopped, unchanged, uncountable,
    violation,
};
pub(crate) use guard::{Guard, Hidden, Policy, Sight};
use plaintool::Tool;
pub(crate) use pool::{Lease, NO_ROOM, Pool};
pub(crate) use results::base64_schema;
pub(crate) use rows::Rows;
pub(crate) use syntax::{Tokens, quoted, through, word};
pub(crate) use template::{Filling, Template};

use crate::config::{Fault, Mode, Table, ToolTable};
use crate::source::{ReadyCheck, Source, ToolBuilder};

/// How long start-up waits for a database to show what `exclude` matches.
const CATALOG_TIME: Duration = Duration::from_secs(5);

pub(crate) struct SqlSource {
    name: String,
    engine: Arc<dyn Engine>,
    /// Whether to ask the engine about statements. The first failure to reach it turns this off.
    answers: Flag<bool>,
    guard: Arc<Guard>,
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
        let guard = Guard::new(Arc::clone(&engine), Policy::read(table));
        if answers {
            check_exclusions(&guard, table);
        }
        Self {
            name: name.into(),
            engine,
            answers: Flag::new(answers),
            guard: Arc::new(guard),
        }
    }
}

/// A pattern that is close to a real name is a fault, since what it was meant to hide would show.
fn check_exclusions(guard: &Guard, table: &Table<'_>) {
    let idle = guard.idle_exclusions(&Watch::lasting(CATALOG_TIME));
    // A database that is down is reported where its statements are checked.
    for idle in idle.unwrap_or_default() {
        let message = format!(
            "\"{}\" in `exclude` matches no table or column",
            idle.pattern
        );
        match idle.meant {
            Some(meant) => {
                let span = table
                    .reader
                    .locate(&table.span_of("exclude"), &idle.pattern, 0);
                let fault =
                    Fault::new("value", &span, message).help(format!("did you mean \"{meant}\"?"));
                table.reader.report(fault);
            }
            None => table.reader.warn(&message),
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
