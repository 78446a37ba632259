//! A `[tools.NAME]` table whose source is a database.

use std::sync::Arc;

use plaintool::{Call, Error, Param, Result, Tool};
use serde_json::json;

use super::long_row::{self, Progress};
use super::paging::OwnQuery;
use super::results::{self, One, Written};
use super::statements::Statements;
use super::{Arguments, Engine, Purpose, Rows, SqlSource, Watch};
use crate::config::{Content, ToolTable};
use crate::placeholders::Placeholders;
use crate::source::ToolBuilder;

const DEFAULT_MAX_ROWS_CHANGED: usize = 100;

/// The error for a look-up or a write that matches no row.
struct NotFound {
    message: Placeholders,
    code: Option<String>,
}

impl NotFound {
    fn read(spec: &ToolTable<'_>) -> Option<Self> {
        let (message, code) = match &spec.table.node("not_found")?.content {
            Content::Table(_) => {
                let table = spec.table.table("not_found")?;
                let message = table
                    .require("error", "\"No order has id {id}.\"")
                    .text("error");
                let code = table.string("code");
                table.finish();
                (message?, code)
            }
            _ => (spec.table.text("not_found")?, None),
        };
        let message = Placeholders::read(message, spec);
        Some(Self { message, code })
    }

    fn error(&self, arguments: &Arguments) -> Error {
        let error = Error::not_found(self.message.fill(arguments, |text| text));
        match &self.code {
            Some(code) => error.code(code.clone()),
            None => error,
        }
    }
}

pub(super) fn build(source: &SqlSource, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    if !spec.reads() {
        build_write(source, spec, builder)
    } else if spec.table.flag("one") {
        build_look_up(source, spec, builder)
    } else {
        build_query(source, spec, builder)
    }
}

fn build_query(source: &SqlSource, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    let builder = spec.paged(builder);
    if spec.table.node("not_found").is_some() {
        let help = "add `one = true` if it looks up one row; a list with no rows is no error";
        spec.table
            .fault("not_found", "`not_found` does not apply to a list", help);
    }
    let Some((statements, columns)) = Statements::read(source, spec, Purpose::Page) else {
        return builder.unimplemented();
    };
    let guard = Arc::clone(&source.guard);
    let queries: Vec<_> = (0..statements.count())
        .map(|_| OwnQuery::default())
        .collect();
    builder
        .output_schema(results::page_schema(columns.as_deref()))
        .run_blocking(move |call: Call| {
            let query = &queries[statements.number(call.arguments())];
            query.page(&guard, &statements.select(call.arguments())[0], &call)
        })
}

fn build_look_up(source: &SqlSource, spec: &ToolTable<'_>, mut builder: ToolBuilder) -> Tool {
    let not_found = NotFound::read(spec);
    let Some((statements, columns)) = Statements::read(source, spec, Purpose::Fetch) else {
        return builder.unimplemented();
    };
    // A statement may have a parameter of that name.
    let mut names = ["cursor", "row_cursor", "part_cursor"].into_iter();
    let cursor = names.find(|name| spec.parameter(name).is_none());
    if let Some(name) = cursor {
        let description =
            "Only for a row too large for one result: the `next_cursor` that came with it.";
        builder =
            builder.param(Param::new(name, description, json!({"type": "string"})).optional());
    }
    let look_up = LookUp {
        engine: Arc::clone(&source.engine),
        statements,
        not_found,
        cursor,
    };
    builder
        .output_schema(results::one_schema(columns.as_deref()))
        .run_blocking(move |call: Call| look_up.run(&call))
}

struct LookUp {
    engine: Arc<dyn Engine>,
    statements: Statements,
    not_found: Option<NotFound>,
    /// The name of the parameter that leads to the rest of a long row.
    cursor: Option<&'static str>,
}

impl LookUp {
    fn run(&self, call: &Call) -> Result<One> {
        let arguments = call.arguments();
        let cursor = self.cursor.and_then(|name| arguments.get(name)?.as_str());
        let mut rows = Rows::new(0, 1, call.context().page_budget());
        rows.progress = Some(Progress::from_cursor(cursor.unwrap_or_default())?);
        let watch = Watch::Call(call.context().clone());
        let statement = &self.statements.select(arguments)[0];
        self.engine.read(statement, arguments, &mut rows, &watch)?;
        if let Some(bytes) = rows.unread {
            return Err(Error::too_large(format!(
                "The row has {bytes} bytes, which is too large to read. Use a tool that returns fewer columns."
            )));
        }
        if rows.more {
            return Err(Error::precondition(
                "More than one row matches these arguments, and this tool returns one.",
            ));
        }
        if let Some(long) = rows.long {
            let long = long.unchanged()?;
            return Ok(One {
                item: long.item,
                parts: long.parts,
                next_cursor: long.next.map(Progress::to_cursor),
                note: Some(long_row::NOTE),
            });
        }
        match (rows.items.pop(), &self.not_found) {
            (Some(item), _) => Ok(One {
                item,
                parts: Vec::new(),
                next_cursor: None,
                note: None,
            }),
            (None, Some(not_found)) => Err(not_found.error(arguments)),
            (None, None) => Err(Error::not_found("Nothing matches these arguments.")),
        }
    }
}

fn build_write(source: &SqlSource, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    let not_found = NotFound::read(spec);
    let most = spec.table.count("max_rows_changed", 1..=usize::MAX);
    let most = most.unwrap_or(DEFAULT_MAX_ROWS_CHANGED) as u64;
    let Some((statements, columns)) = Statements::read(source, spec, Purpose::Write) else {
        return builder.unimplemented();
    };
    let engine = Arc::clone(&source.engine);
    let write = move |call: Call| {
        let arguments = call.arguments();
        let approve = |changed: u64, returned: &Rows| match &not_found {
            _ if changed > most => Err(Error::too_large(format!(
                "This would change {changed} rows, and the tool may change {most} at most. \
                 Nothing was changed. Use narrower arguments."
            ))
            .code("TOO_MANY_ROWS_CHANGED")),
            _ if returned.more => Err(Error::too_large(
                "The rows that this returns do not fit in a result. Nothing was changed. \
                 Use narrower arguments.",
            )),
            Some(not_found) if changed == 0 => Err(not_found.error(arguments)),
            _ => Ok(()),
        };
        let mut rows = Rows::new(0, usize::MAX, call.context().page_budget());
        let watch = Watch::Call(call.context().clone());
        let statements = statements.select(arguments);
        let rows_changed = engine.write(statements, arguments, &mut rows, &approve, &watch)?;
        let items = rows.has_columns().then_some(rows.items);
        Ok(Written {
            rows_changed,
            items,
        })
    };
    builder
        .output_schema(results::written_schema(columns.as_deref()))
        .run_blocking(write)
}
