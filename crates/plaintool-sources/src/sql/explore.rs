//! The built-in tools of a database: `list_tables`, `describe_table` and `run_query`.

use std::sync::Arc;

use plaintool::standard::{Effect, Level};
use plaintool::{Call, Error, Page, Param, Result, Tool};
use serde_json::json;

use super::catalog::TableName;
use super::rows::WITHHELD;
use super::{Catalog, Purpose, SqlSource, Statement, TableDetails, Watch, rejected, results};

const TABLES_PER_PAGE: u32 = 100;
const ROWS_PER_PAGE: u32 = 20;
const MAX_QUERY_LENGTH: usize = 100_000;

pub(super) fn tools(source: &SqlSource, suffix: &str) -> Vec<Tool> {
    let [list, describe, query] =
        ["list_tables", "describe_table", "run_query"].map(|name| format!("{name}{suffix}"));
    let dialect = source.engine.dialect().name;
    let database = match suffix {
        "" => format!("the {dialect} database"),
        _ => format!("the {dialect} database \"{}\"", source.name),
    };
    let builder = |name: &str, description: String| {
        Tool::builder(name, description, Effect::Reads, Level::Stable).family(&source.name)
    };
    let catalog = Arc::new(Catalog::new(Arc::clone(&source.engine)));

    let listing = builder(
        &list,
        format!(
            "List the names of the tables and views in {database}. Use it first, to learn what data there is. \
             For one table's columns and keys, use [`{describe}`]. Read-only. \
             Returns: `items`, each with `schema`, `name`, `kind` and any `comment`."
        ),
    )
    .paged(TABLES_PER_PAGE)
    .output::<Page<TableName>>()
    .run_blocking({
        let catalog = Arc::clone(&catalog);
        move |call: Call| call.paging()?.page(catalog.tables(&Watch::Call(call.context().clone()))?)
    });

    let describing = builder(
        &describe,
        format!(
            "Show the columns, keys and indexes of one table or view in {database}. Use it before writing SQL for \
             [`{query}`], to get names and joins right. For the table names, use [`{list}`]. Read-only. \
             Returns: `columns` (each with `name`, `type` and `nullable`), `primary_key`, `foreign_keys` and `indexes`."
        ),
    )
    .param(Param::new(
        "table",
        "The table's name without quotes, such as orders, or with its schema, such as sales.orders.",
        json!({"type": "string"}),
    ))
    .output::<TableDetails>()
    .run_blocking({
        let list = list.clone();
        move |call: Call| describe_table(&catalog, &call, &list)
    });

    let engine = Arc::clone(&source.engine);
    let withholds = !source.shows_secrets;
    let secrets = match withholds {
        true => format!(" Passwords, tokens and the like read as \"{WITHHELD}\"."),
        false => String::new(),
    };
    let querying = builder(
        &query,
        format!(
            "Run one SQL query on {database} and page through its rows. Use it to look up, filter, join or total \
             data when no other tool answers the question. For column names, use [`{describe}`] first. Read-only. \
             Returns: `items`, one object per row, and `next_cursor` while more remain.{secrets}"
        ),
    )
    .param(Param::new(
        "sql",
        format!("One SELECT statement in {dialect}'s dialect. Add ORDER BY to keep pages in a steady order."),
        json!({"type": "string", "maxLength": MAX_QUERY_LENGTH}),
    ))
    .paged(ROWS_PER_PAGE)
    .output_schema(results::page_schema(None))
    .run_blocking(move |call: Call| {
        let statement = free_form(call.arg("sql")?)?;
        let advice = "Leave that column out, or select a part of it with substr(). ";
        results::page(&*engine, &statement, &call, advice, withholds)
    });

    vec![listing, describing, querying]
}

fn free_form(sql: String) -> Result<Statement> {
    if sql.trim().is_empty() {
        return Err(rejected("it is empty"));
    }
    // An engine would take it for the end of the text.
    if sql.contains('\0') {
        return Err(rejected("it holds a NUL character"));
    }
    Ok(Statement::new(sql, Vec::new(), Purpose::FreeForm))
}

fn describe_table(catalog: &Catalog, call: &Call, list_tool: &str) -> Result<TableDetails> {
    let wanted: String = call.arg("table")?;
    let watch = Watch::Call(call.context().clone());
    let tables = catalog.tables(&watch)?;
    let table = Catalog::find(&tables, &wanted).map_err(|nearest| {
        let advice = match nearest {
            Some(name) => format!("Did you mean \"{name}\"?"),
            None => format!("Use `{list_tool}` to see the names."),
        };
        Error::not_found(format!("There is no table \"{wanted}\". {advice}"))
            .code("TABLE_NOT_FOUND")
    })?;
    catalog.details(table, &watch)
}
