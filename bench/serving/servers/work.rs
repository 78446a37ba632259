//! The types and bodies that the rmcp and tower-mcp servers share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub struct ForecastInput {
    /// City name, such as "Cairo".
    city: String,
    /// How many days ahead.
    #[schemars(range(min = 1, max = 7))]
    days: u8,
}

#[derive(Serialize, JsonSchema)]
pub struct Forecast {
    /// The city asked about.
    city: String,
    /// Days ahead.
    days: u8,
    /// Highest temperature, in degrees Celsius.
    high_c: i32,
    /// State of the sky.
    sky: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RowsInput {
    /// How many rows to list.
    count: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    /// Position in the table.
    id: u32,
    /// Name of the customer.
    name: String,
    /// Whether the account is open.
    active: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Rows {
    /// The rows, in order.
    rows: Vec<Row>,
}

pub fn forecast(ForecastInput { city, days }: ForecastInput) -> Forecast {
    Forecast {
        city,
        days,
        high_c: 34,
        sky: "clear".into(),
    }
}

pub fn rows(RowsInput { count }: RowsInput) -> Rows {
    let row = |id| Row {
        id,
        name: format!("Customer {id}"),
        active: id % 2 == 0,
    };
    Rows {
        rows: (0..count).map(row).collect(),
    }
}

pub const FORECAST: &str = "Get the weather forecast for a city. Use it when the user asks about \
    the coming weather. Read-only. Returns: `city`, `days`, `high_c` and `sky`.";
pub const ROWS: &str = "List the first rows of the customer table. Use it when the user asks who \
    the customers are. Read-only. Returns: `rows`, each with `id`, `name` and `active`.";

/// The names of the copies of `get_forecast` that fill the long tool list.
pub fn copies() -> impl Iterator<Item = String> {
    let count = std::env::var("BENCH_COPIES").map_or(0, |count| count.parse().unwrap());
    (0..count).map(|index: u32| format!("get_forecast_{index}"))
}
