//! The requests that are sent, and the check of every reply.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

/// The number of tools in the long list.
pub const LISTED_TOOLS: usize = 200;

const CITIES: [&str; 7] = [
    "Cairo",
    "Oslo",
    "São Paulo",
    "Lima",
    "Kyiv",
    "Perth",
    "Nairobi",
];
const FORECAST: &str = "Get the weather forecast for a city. Use it when the user asks about the \
    coming weather. Read-only. Returns: `city`, `days`, `high_c` and `sky`.";
const ROWS: &str = "List the first rows of the customer table. Use it when the user asks who the \
    customers are. Read-only. Returns: `rows`, each with `id`, `name` and `active`.";

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// A small call to the tool of this name.
    Forecast(&'static str),
    Rows(u32),
    List,
}

impl Work {
    pub fn tool(self) -> &'static str {
        match self {
            Self::Forecast(name) => name,
            Self::Rows(_) | Self::List => "list_rows",
        }
    }

    /// What follows the id in each variant of the request. An id picks its variant, so that a
    /// reply sent under the wrong id is noticed.
    pub fn requests(self, modern: bool) -> Vec<String> {
        let request = |variant: usize| {
            let (method, mut params) = match self {
                Self::List => ("tools/list", json!({})),
                _ => (
                    "tools/call",
                    json!({"name": self.tool(), "arguments": self.arguments(variant)}),
                ),
            };
            if modern {
                params["_meta"] = json!({
                    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                    "io.modelcontextprotocol/clientCapabilities": {},
                    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
                });
            }
            format!(r#","method":"{method}","params":{params}}}"#)
        };
        (0..self.variants()).map(request).collect()
    }

    fn variants(self) -> usize {
        if matches!(self, Self::Forecast(_)) {
            CITIES.len()
        } else {
            1
        }
    }

    fn arguments(self, variant: usize) -> Value {
        match self {
            Self::Rows(count) => json!({"count": count}),
            _ => json!({"city": CITIES[variant], "days": variant + 1}),
        }
    }

    /// Checks that `replies`, one to a line, answer each of `ids` once and rightly.
    pub fn verify(self, ids: Range<usize>, replies: &[u8]) -> Result<()> {
        #[derive(Deserialize)]
        struct Reply<'a> {
            id: usize,
            #[serde(borrow)]
            result: &'a RawValue,
        }

        let mut answered = vec![false; ids.len()];
        let mut known_right = HashSet::new();
        for line in std::str::from_utf8(replies)?
            .lines()
            .filter(|line| !line.is_empty())
        {
            let wrong = || format!("wrong reply: {line:.400}");
            let Reply { id, result } = serde_json::from_str(line).with_context(wrong)?;
            ensure!(
                ids.contains(&id) && !answered[id - ids.start],
                "unexpected id {id}"
            );
            answered[id - ids.start] = true;
            let variant = id % self.variants();
            if known_right.insert((variant, result.get())) {
                self.verify_result(variant, &serde_json::from_str(result.get())?)
                    .with_context(wrong)?;
            }
        }
        ensure!(
            answered.iter().all(|&answered| answered),
            "a reply is missing"
        );
        Ok(())
    }

    fn verify_result(self, variant: usize, result: &Value) -> Result<()> {
        let expected = match self {
            Self::List => return verify_list(result),
            Self::Forecast(_) => {
                json!({"city": CITIES[variant], "days": variant + 1, "high_c": 34, "sky": "clear"})
            }
            Self::Rows(count) => {
                let row = |id: u32| json!({"id": id, "name": format!("Customer {id}"), "active": id.is_multiple_of(2)});
                json!({"rows": (0..count).map(row).collect::<Value>()})
            }
        };
        let text = result["content"][0]["text"].as_str().context("no text")?;
        ensure!(result["isError"] != true, "the call failed");
        ensure!(
            result["structuredContent"] == expected,
            "the structured content differs"
        );
        ensure!(
            serde_json::from_str::<Value>(text)? == expected,
            "the text differs"
        );
        Ok(())
    }
}

fn verify_list(result: &Value) -> Result<()> {
    let tools = result["tools"].as_array().context("no tools")?;
    ensure!(
        tools.len() == LISTED_TOOLS,
        "{} tools are listed",
        tools.len()
    );
    for tool in tools {
        let description = if tool["name"] == "list_rows" {
            ROWS
        } else {
            FORECAST
        };
        ensure!(
            tool["description"] == description,
            "the description of {} differs",
            tool["name"]
        );
        ensure!(
            tool["inputSchema"].is_object() && tool["outputSchema"].is_object(),
            "a schema is missing"
        );
    }
    Ok(())
}
