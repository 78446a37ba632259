//! A `[tools.NAME]` table whose source is a database.

use std::sync::Arc;

use plaintool::{Call, Error, Result, Tool};

use super::results::{self, One, Written};
use super::statements::Statements;
use super::{Arguments, Engine, Purpose, Rows, SqlSource, Watch};
use crate::config::{Content, ToolTable};
use crate::placeholders::Placeholders;
use crate::source::{ToolBuilder, budget};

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
    let engine = Arc::clone(&source.engine);
    builder
        .output_schema(results::page_schema(columns.as_deref()))
        .run_blocking(move |call: Call| {
            results::page(
                &*engine,
                &statements.select(call.arguments())[0],
                &call,
                "",
                false,
            )
        })
}

fn build_look_up(source: &SqlSource, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool {
    let not_found = NotFound::read(spec);
    let Some((statements, columns)) = Statements::read(source, spec, Purpose::Fetch) else {
        return builder.unimplemented();
    };
    let engine = Arc::clone(&source.engine);
    builder
        .output_schema(results::one_schema(columns.as_deref()))
        .run_blocking(move |call: Call| look_up(&*engine, &statements, not_found.as_ref(), &call))
}

fn look_up(
    engine: &dyn Engine,
    statements: &Statements,
    not_found: Option<&NotFound>,
    call: &Call,
) -> Result<One> {
    let arguments = call.arguments();
    let mut rows = Rows::new(0, 1, budget(call));
    let watch = Watch::Call(call.context().clone());
    engine.read(
        &statements.select(arguments)[0],
        arguments,
        &mut rows,
        &watch,
    )?;
    if let Some(error) = rows.too_large(|| "Use a tool that returns fewer columns.".into()) {
        return Err(error);
    }
    match (rows.items.pop(), not_found) {
        (Some(_), _) if rows.more => Err(Error::precondition(
            "More than one row matches these arguments, and this tool returns one.",
        )),
        (Some(item), _) => Ok(One { item }),
        (None, Some(not_found)) => Err(not_found.error(arguments)),
        (None, None) => Err(Error::not_found("Nothing matches these arguments.")),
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
        let mut rows = Rows::new(0, usize::MAX, budget(&call));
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
