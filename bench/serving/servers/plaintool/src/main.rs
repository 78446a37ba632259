//! plaintool, with its default settings.

use plaintool::prelude::*;
use plaintool::{Call, Effect, Level, Param, Tool};

#[data]
struct Forecast {
    /// The city asked about.
    city: String,
    /// Days ahead.
    days: u8,
    /// Highest temperature, in degrees Celsius.
    high_c: i32,
    /// State of the sky.
    sky: String,
}

#[data]
struct Row {
    /// Position in the table.
    id: u32,
    /// Name of the customer.
    name: String,
    /// Whether the account is open.
    active: bool,
}

#[data]
struct Rows {
    /// The rows, in order.
    rows: Vec<Row>,
}

/// Get the weather forecast for a city. Use it when the user asks about the coming weather.
/// Read-only. Returns: `city`, `days`, `high_c` and `sky`.
#[tool(reads, stable)]
async fn get_forecast(
    /// City name, such as "Cairo".
    city: String,
    /// How many days ahead.
    #[arg(range = 1..=7)]
    days: u8,
) -> Forecast {
    get_forecast_sync(city, days)
}

/// Get the weather forecast for a city. Use it when the user asks about the coming weather.
/// Read-only. Returns: `city`, `days`, `high_c` and `sky`.
#[tool(reads, stable)]
fn get_forecast_sync(
    /// City name, such as "Cairo".
    city: String,
    /// How many days ahead.
    #[arg(range = 1..=7)]
    days: u8,
) -> Forecast {
    Forecast {
        city,
        days,
        high_c: 34,
        sky: "clear".into(),
    }
}

/// List the first rows of the customer table. Use it when the user asks who the customers are.
/// Read-only. Returns: `rows`, each with `id`, `name` and `active`.
#[tool(reads, stable)]
async fn list_rows(
    /// How many rows to list.
    count: u32,
) -> Rows {
    let row = |id| Row {
        id,
        name: format!("Customer {id}"),
        active: id % 2 == 0,
    };
    Rows {
        rows: (0..count).map(row).collect(),
    }
}

/// One of the copies of `get_forecast` that fill the long tool list.
fn copy(index: u32) -> Tool {
    let description = "Get the weather forecast for a city. Use it when the user asks about the \
        coming weather. Read-only. Returns: `city`, `days`, `high_c` and `sky`.";
    let days = json!({"type": "integer", "minimum": 1, "maximum": 7});
    Tool::builder(
        format!("get_forecast_{index}"),
        description,
        Effect::Reads,
        Level::Stable,
    )
    .param(Param::of::<String>("city", "City name, such as \"Cairo\"."))
    .param(Param::new("days", "How many days ahead.", days))
    .output::<Forecast>()
    .run(|call: Call| async move { Ok(get_forecast(call.arg("city")?, call.arg("days")?).await) })
}

fn main() -> ExitCode {
    let copies = std::env::var("BENCH_COPIES").map_or(0, |count| count.parse().unwrap());
    Server::new("weather")
        .tools(tools![get_forecast, get_forecast_sync, list_rows])
        .tools((0..copies).map(copy))
        .run()
}
