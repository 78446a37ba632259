//! The built-in tools of a database: `list_tables`, `describe_table` and `run_query`.

use std::sync::Arc;

use plaintool::standard::{Effect, Level};
use plaintool::{Call, Param, Result, Tool};
use serde_json::json;

use super::describe::{TableDetails, Tables, describe_table, list_tables};
use super::paging::{Listing, RecentPlans, page};
use super::{Guard, SqlSource, Watch, rejected, results};

const TABLES_PER_PAGE: u32 = 100;
const COLUMNS_PER_PAGE: u32 = 1000;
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

    let listing = builder(
        &list,
        format!(
            "List the names of the tables and views in {database}. Use it first, to learn what data there is. \
             For one table's columns and keys, use [`{describe}`]. Read-only. \
             Returns: `items`, each with `schema`, `name`, `kind` and any `comment`."
        ),
    )
    .paged(TABLES_PER_PAGE)
    .output::<Tables>()
    .run_blocking({
        let guard = Arc::clone(&source.guard);
        move |call: Call| list_tables(&guard, &call)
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
    .paged(COLUMNS_PER_PAGE)
    .output::<TableDetails>()
    .run_blocking({
        let list = list.clone();
        let guard = Arc::clone(&source.guard);
        move |call: Call| describe_table(&guard, &call, &list)
    });

    let guard = Arc::clone(&source.guard);
    let plans = RecentPlans::default();
    let querying = builder(
        &query,
        format!(
            "Run one SQL query on {database} and page through its rows. Use it to look up, filter, join or total \
             data when no other tool answers the question. For column names, use [`{describe}`] first. Read-only. \
             Returns: `items`, one object per row, and `next_cursor` while more remain. \
             Passwords and other hidden columns are left out, and named in `withheld`."
        ),
    )
    .param(Param::new(
        "sql",
        format!("One SELECT statement in {dialect}'s dialect. Add ORDER BY to keep pages in a steady order."),
        json!({"type": "string", "maxLength": MAX_QUERY_LENGTH}),
    ))
    .paged(ROWS_PER_PAGE)
    .output_schema(results::query_schema())
    .run_blocking(move |call: Call| run_query(&guard, &plans, &call));

    vec![listing, describing, querying]
}

fn run_query(guard: &Guard, plans: &RecentPlans, call: &Call) -> Result<Listing> {
    let sql: String = call.arg("sql")?;
    // An engine would take it for the end of the text.
    if sql.contains('\0') {
        return Err(rejected("it holds a NUL character"));
    }
    let watch = Watch::Call(call.context().clone());
    let look = guard.look(&watch)?;
    let plan = plans.plan(&look, &sql)?;
    match page(&*guard.catalog.engine, &plan, call) {
        Err(error) if error.error_code() == "SQL_ERROR" => Err(look.guard(&sql)?.explain(error)),
        outcome => outcome,
    }
}
