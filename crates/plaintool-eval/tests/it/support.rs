use std::time::Duration;

use plaintool_catalog::Catalog;
use plaintool_eval::{
    CaseFile, CaseFormat, Client, ClientOptions, Model, Report, Settings, Toolset, evaluate,
};
use serde_json::{Value, json};

use crate::api::Api;

pub fn catalog() -> Catalog {
    Catalog::from_tools([
        json!({
            "name": "forecast",
            "description": "Weather for the coming days.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "city": { "type": "string" },
                    "days": { "type": "integer", "minimum": 1, "maximum": 7, "default": 1 },
                    "hours": { "type": "array", "items": { "type": "number" } },
                    "view": { "anyOf": [{ "$ref": "#/$defs/View" }, { "type": "null" }] },
                },
                "required": ["city"],
                "additionalProperties": false,
                "$defs": { "View": {
                    "type": "object",
                    "properties": {
                        "unit": { "enum": ["C", "F"], "default": "C" },
                        "title": { "type": "string" },
                    },
                    "required": ["title"],
                } },
            },
        }),
        json!({
            "name": "history",
            "description": "Weather for the past days.",
            "inputSchema": { "type": "object", "properties": { "city": { "type": "string" } } },
        }),
        json!({ "name": "ping", "inputSchema": { "type": "object" } }),
    ])
}

pub fn tools() -> Toolset {
    Toolset::new(&catalog()).unwrap()
}

pub fn cases(cases: &[Value]) -> CaseFile {
    let lines: Vec<String> = cases.iter().map(Value::to_string).collect();
    CaseFile::parse("cases.jsonl", &lines.join("\n"), CaseFormat::JsonLines)
}

/// A model that sees none of this machine's variables.
pub fn model(id: &str, url: &str, key: Option<&str>) -> Model {
    let variable = |name: &str| key.filter(|_| name.ends_with("_KEY")).map(str::to_owned);
    Model::new(
        id.parse().unwrap(),
        Some(url),
        Settings::default(),
        variable,
    )
    .unwrap()
}

pub fn options() -> ClientOptions {
    ClientOptions {
        retries: 2,
        first_backoff: Duration::from_millis(1),
        ..ClientOptions::default()
    }
}

pub fn client(mock: &Api) -> Client {
    Client::new(model("openai/m", &mock.url, None), options()).unwrap()
}

pub fn report<'a>(client: &Client, tools: &'a Toolset, file: &'a CaseFile) -> Report<'a> {
    assert_eq!(file.problems(tools), []);
    let run = evaluate(client, tools, &file.cases, &|_, _| {});
    Report::new("openai/m".into(), file.name.clone(), run)
}

/// The JSON report of these cases on the usual tools.
pub fn run(client: &Client, all: &[Value]) -> Value {
    report(client, &tools(), &cases(all)).json()
}
