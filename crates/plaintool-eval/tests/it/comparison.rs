use plaintool_catalog::{Catalog, Client};
use plaintool_eval::{Comparison, Toolset};
use serde_json::{Value, json};

use crate::api::{Api, Response};
use crate::support::{cases, catalog, client, report, tools};

fn version(description: &str, others: &[&str]) -> Toolset {
    let ping = json!({ "name": "ping", "description": description });
    let others = others.iter().map(|name| json!({ "name": name }));
    let with_schema = |mut tool: Value| {
        tool["inputSchema"] = json!({ "type": "object" });
        tool
    };
    Toolset::new(&Catalog::from_tools(
        [ping].into_iter().chain(others).map(with_schema),
    ))
    .unwrap()
}

/// Calls `ping` when its description is a word of the prompt.
fn swayed_by_wording() -> Api {
    Api::start(|request| {
        let description = request.body["tools"][0]["function"]["description"]
            .as_str()
            .unwrap();
        match request.prompt() {
            "new fails" if description == "old" => Response::new(400, ""),
            prompt if prompt.contains(description) => {
                Response::completion(&[("ping", "{}")], "", "stop")
            }
            _ => Response::completion(&[], "No.", "stop"),
        }
    })
}

#[test]
fn too_few_changed_cases_are_named_as_the_reason_for_no_verdict() {
    let mock = swayed_by_wording();
    let file = cases(&[json!({ "prompt": "new", "tool": "ping" })]);
    let old = version("old", &[]);
    let new = version("new", &[]);
    let client = client(&mock);
    let mut report = report(&client, &new, &file);
    report.comparison = Some(Comparison::run(&client, &old, &report.run, &|_, _| {}));
    assert!(
        report
            .html()
            .contains("Only 1 case changed, and it takes 6")
    );
}

#[test]
fn cases_are_won_lost_or_left_out() {
    let pings = |words: &str, count| {
        let words = words.to_owned();
        (0..count).map(move |at| json!({ "prompt": format!("{words} {at}"), "tool": "ping" }))
    };
    let mut all: Vec<Value> = pings("new", 8)
        .chain(pings("old", 2))
        .chain(pings("old new", 3))
        .chain(pings("neither", 1))
        .collect();
    all.push(json!({ "prompt": "new fails", "tool": "ping" }));
    all.push(json!({ "prompt": "added since", "tool": "added" }));
    let mock = swayed_by_wording();
    let file = cases(&all);
    let old = version("old", &[]);
    let new = version("new", &["added"]);
    let client = client(&mock);
    let mut report = report(&client, &new, &file);
    report.comparison = Some(Comparison::run(&client, &old, &report.run, &|_, _| {}));

    let mut against = report.json()["against"].take();
    // Two times (1 + 10 + 45) ways in 1,024.
    let p_value = against["accuracy"]["p_value"].take().as_f64().unwrap();
    assert!((p_value - 112.0 / 1024.0).abs() < 1e-12);
    assert_eq!(
        against["accuracy"],
        json!({ "cases": 14, "old": 5.0 / 14.0, "new": 11.0 / 14.0, "won": 8, "lost": 2, "p_value": null, "significant": false })
    );
    assert_eq!(against["lost"][0]["new"]["prompt"], "old 0");
    assert_eq!(against["errors"][0]["prompt"], "new fails");
    assert_eq!(against["lines_not_compared"], json!([16]));
    assert_eq!((report.errors(), report.is_regression()), (1, false));
}

#[test]
fn equal_versions_share_their_replies_even_without_a_cache() {
    let mock = Api::start(Response::obeying);
    let tools = tools();
    let client = client(&mock);
    let file = cases(&[json!({ "prompt": "call ping", "tool": "ping" })]);
    let report = report(&client, &tools, &file);
    let comparison = Comparison::run(&client, &tools, &report.run, &|_, _| {});
    assert_eq!((comparison.passed.old.right, mock.received().len()), (1, 1));
}

#[test]
fn a_clients_view_is_sent_and_the_servers_own_schema_is_scored() {
    let mut catalog = catalog();
    catalog.name = Some("sky".into());
    let dropped = json!({ "name": "broken", "inputSchema": { "type": "object", "oneOf": [{}] } });
    let mock = Api::start(Response::obeying);
    let file = cases(&[
        json!({ "prompt": r#"call mcp__sky__forecast {"city":"A"}"#, "tool": "forecast" }),
        json!({ "prompt": r#"call mcp__sky__forecast {"city":"A","days":9}"#, "tool": "forecast" }),
        json!({ "prompt": r#"call forecast {"city":"A"}"#, "tool": "forecast" }),
    ]);
    let tools = Toolset::seen_by(&catalog, Client::ClaudeCode).unwrap();
    let document = report(&client(&mock), &tools, &file).json();
    let verdicts = [0, 1, 2].map(|at| document["cases"][at]["verdict"].as_str().unwrap());
    assert_eq!(verdicts, ["pass", "invalid_arguments", "wrong_tool"]);
    assert_eq!(document["cases"][0]["called"], "forecast");

    catalog.tools.push(dropped.into());
    assert!(Toolset::seen_by(&catalog, Client::AnthropicApi).is_err());
}
