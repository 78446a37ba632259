use plaintool_eval::{Drafts, generate};
use serde_json::{Value, json};

use crate::api::{Api, Response};
use crate::support::{cases, client, tools};

fn drafts(existing: &[Value], write: fn(&str) -> Value) -> (Drafts, Vec<String>) {
    let mock = Api::start(move |request| {
        let arguments = json!({ "messages": write(request.prompt()) }).to_string();
        Response::completion(&[("record_messages", &arguments)], "", "tool_calls")
    });
    let drafts = generate(
        &client(&mock),
        &tools(),
        &cases(existing).cases,
        3,
        &|_, _| {},
    );
    let asked = mock
        .received()
        .iter()
        .map(|request| request.prompt().to_owned())
        .collect();
    (drafts, asked)
}

#[test]
fn drafts_cover_each_tool_its_rival_and_no_tool() {
    let (drafts, asked) = drafts(&[], |task| {
        let distinct = task.bytes().map(usize::from).sum::<usize>();
        (0..9)
            .map(|at| json!({ "prompt": format!("message {distinct} {at}") }))
            .collect()
    });
    let kinds: Vec<_> = (drafts.cases.iter())
        .map(|case| (case.tool.as_deref(), case.note.as_deref()))
        .collect();
    let forecast = Some("forecast");
    let history = Some("history");
    let expected = [
        &[(forecast, None); 2][..],
        &[(forecast, Some("near miss with history"))],
        &[(history, None); 2],
        &[(history, Some("near miss with forecast"))],
        &[(Some("ping"), None); 3],
        &[(None, None); 3],
    ];
    assert_eq!(kinds, expected.concat());
    assert!(
        drafts
            .cases
            .iter()
            .all(|case| case.model_labelled.as_deref() == Some("openai/m"))
    );
    assert_eq!(asked.len(), 6);
}

#[test]
fn only_new_prompts_and_stated_valid_values_are_kept() {
    let existing = [
        json!({ "prompt": "Rain in Oslo?", "tool": "history" }),
        json!({ "prompt": "b", "tool": "ping" }),
        json!({ "prompt": "c", "tool": null }),
    ];
    let (drafts, _) = drafts(&existing, |_| {
        json!([
            { "prompt": "rain in oslo" },
            { "prompt": " " },
            { "prompt": "Cairo, next 9 days", "arguments": { "city": "Cairo", "days": 9, "sky": "next" } },
            { "prompt": "The capital, for 12 hours", "arguments": { "city": "Paris", "days": 1 } },
        ])
    });
    let accepted: Vec<Value> = drafts
        .cases
        .iter()
        .map(|case| case.accept.clone().into())
        .collect();
    assert_eq!(accepted, [json!({ "city": ["Cairo"] }), json!({})]);
    assert_eq!(
        drafts.failures,
        ["forecast: the model wrote nothing usable"]
    );
}
