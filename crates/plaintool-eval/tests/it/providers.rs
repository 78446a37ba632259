use plaintool_catalog::Catalog;
use plaintool_eval::{Client, Model, ModelId, Settings, Toolset};
use serde_json::{Value, json};

use crate::api::{Api, Received, Response};
use crate::support::{cases, catalog, model, options, report};

/// Sends one case with earlier turns, and returns the request and the outcome.
fn exchange(id: &str, base: &str, status: u16, reply: Value) -> (Received, Value) {
    let mock = Api::start(move |_| Response::new(status, &reply));
    let model = model(id, &format!("{}{base}", mock.url), Some("k"));
    let mut catalog = catalog();
    catalog.instructions = Some("Be brief.".into());
    let file = cases(&[json!({
        "history": [{ "user": "Hi" }, { "assistant": "Wait" }, { "tool": "ping", "result": { "up": true } }],
        "prompt": "Cairo?",
        "tool": "forecast",
        "among": ["forecast"],
    })]);
    let client = Client::new(model, options()).unwrap();
    let outcome =
        report(&client, &Toolset::new(&catalog).unwrap(), &file).json()["cases"][0].take();
    (mock.received().remove(0), outcome)
}

fn schema() -> Value {
    catalog().tools[0].input_schema().clone()
}

const DESCRIPTION: &str = "Weather for the coming days.";

#[test]
fn openai_is_spoken_in_its_own_format() {
    let call = json!({ "function": { "name": "forecast", "arguments": r#"{"city":"Cairo"}"# } });
    let reply = json!({
        "choices": [{ "message": { "content": null, "tool_calls": [call] }, "finish_reason": "tool_calls" }],
        "usage": { "prompt_tokens": 30, "completion_tokens": 5 },
    });
    let (request, outcome) = exchange("openai/org/m", "/v1/", 200, reply);
    assert_eq!(request.target, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], "Bearer k");
    let function =
        json!({ "name": "forecast", "description": DESCRIPTION, "parameters": schema() });
    let earlier = json!({ "id": "call00002", "type": "function", "function": { "name": "ping", "arguments": "{}" } });
    let expected = json!({
        "model": "org/m",
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": "Hi" },
            { "role": "assistant", "content": "Wait" },
            { "role": "assistant", "content": null, "tool_calls": [earlier] },
            { "role": "tool", "tool_call_id": "call00002", "content": r#"{"up":true}"# },
            { "role": "user", "content": "Cairo?" },
        ],
        "max_tokens": 4096,
        "tools": [{ "type": "function", "function": function }],
    });
    // As text, so that the order of the schema's keys counts too.
    assert_eq!(request.body.to_string(), expected.to_string());
    assert_eq!(outcome["verdict"], "pass");
    assert_eq!(outcome["tokens"], json!({ "input": 30, "output": 5 }));
}

#[test]
fn anthropic_is_spoken_in_its_own_format() {
    let reply = json!({
        "content": [
            { "type": "thinking", "thinking": "Hm." },
            { "type": "text", "text": "Looking." },
            { "type": "tool_use", "id": "t", "name": "forecast", "input": { "city": "Cairo" } },
        ],
        "stop_reason": "tool_use",
        "usage": { "input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 9, "output_tokens": 5 },
    });
    assert_eq!(
        exchange("anthropic/m", "/v1", 200, reply.clone()).0.target,
        "/v1/messages"
    );
    let (request, outcome) = exchange("anthropic/m", "", 200, reply);
    assert_eq!(request.target, "/v1/messages");
    assert_eq!(request.headers["x-api-key"], "k");
    assert!(request.headers.contains_key("anthropic-version"));
    let expected = json!({
        "model": "m",
        "system": "Be brief.",
        "messages": [
            { "role": "user", "content": "Hi" },
            { "role": "assistant", "content": [
                { "type": "text", "text": "Wait" },
                { "type": "tool_use", "id": "call00002", "name": "ping", "input": {} },
            ] },
            { "role": "user", "content": [
                { "type": "tool_result", "tool_use_id": "call00002", "content": r#"{"up":true}"# },
                { "type": "text", "text": "Cairo?" },
            ] },
        ],
        "max_tokens": 4096,
        "tools": [{ "name": "forecast", "description": DESCRIPTION, "input_schema": schema() }],
    });
    assert_eq!(request.body, expected);
    assert_eq!(
        (&outcome["verdict"], &outcome["text"]),
        (&json!("pass"), &json!("Looking."))
    );
    assert_eq!(outcome["tokens"], json!({ "input": 30, "output": 5 }));
}

#[test]
fn gemini_is_spoken_in_its_own_format() {
    let parts = json!([
        { "text": "Hm.", "thought": true },
        { "functionCall": { "name": "forecast", "args": { "city": "Cairo" } } },
    ]);
    let reply = json!({
        "candidates": [{ "content": { "parts": parts }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 30, "candidatesTokenCount": 2, "thoughtsTokenCount": 3 },
    });
    let (request, outcome) = exchange("gemini/m", "", 200, reply);
    assert_eq!(request.target, "/v1beta/models/m:generateContent");
    assert_eq!(request.headers["x-goog-api-key"], "k");
    let declaration =
        json!({ "name": "forecast", "description": DESCRIPTION, "parametersJsonSchema": schema() });
    let expected = json!({
        "systemInstruction": { "parts": [{ "text": "Be brief." }] },
        "contents": [
            { "role": "user", "parts": [{ "text": "Hi" }] },
            { "role": "model", "parts": [
                { "text": "Wait" },
                { "functionCall": { "name": "ping", "args": {} }, "thoughtSignature": "skip_thought_signature_validator" },
            ] },
            { "role": "user", "parts": [
                { "functionResponse": { "name": "ping", "response": { "output": { "up": true } } } },
                { "text": "Cairo?" },
            ] },
        ],
        "generationConfig": { "maxOutputTokens": 4096 },
        "tools": [{ "functionDeclarations": [declaration] }],
    });
    assert_eq!(request.body, expected);
    assert_eq!(
        (&outcome["verdict"], &outcome["text"]),
        (&json!("pass"), &json!(""))
    );
    assert_eq!(outcome["tokens"], json!({ "input": 30, "output": 5 }));
}

#[test]
fn each_providers_odd_endings_are_understood() {
    let call = json!({ "type": "tool_use", "name": "forecast", "input": { "city": "C" } });
    let ending = |reason: &str| json!({ "candidates": [{ "finishReason": reason }] });
    for (id, status, reply, verdict) in [
        (
            "anthropic/m",
            200,
            json!({ "content": [call], "stop_reason": "max_tokens" }),
            "invalid_arguments",
        ),
        (
            "anthropic/m",
            200,
            json!({ "content": [call, call], "stop_reason": "max_tokens" }),
            "pass",
        ),
        (
            "anthropic/m",
            200,
            json!({ "content": [], "stop_reason": "refusal" }),
            "error",
        ),
        (
            "gemini/m",
            200,
            ending("MALFORMED_FUNCTION_CALL"),
            "wrong_tool",
        ),
        ("gemini/m", 200, ending("MAX_TOKENS"), "error"),
        ("gemini/m", 200, ending("SAFETY"), "error"),
        (
            "gemini/m",
            200,
            json!({ "promptFeedback": { "blockReason": "OTHER" } }),
            "error",
        ),
        (
            "openai/m",
            400,
            json!({ "error": { "code": "tool_use_failed" } }),
            "wrong_tool",
        ),
    ] {
        assert_eq!(
            exchange(id, "", status, reply.clone()).1["verdict"],
            verdict,
            "{reply}"
        );
    }
}

#[test]
fn extra_members_are_merged_and_null_removes_one() {
    let mock = Api::start(|_| Response::new(400, ""));
    let extra = json!({ "generationConfig": { "maxOutputTokens": null, "seed": 1 } });
    let settings = Settings {
        temperature: Some(0.5),
        extra: extra.as_object().unwrap().clone(),
        ..Settings::default()
    };
    let model = Model::new(
        "gemini/m".parse().unwrap(),
        Some(&mock.url),
        settings,
        |_| None,
    );
    let client = Client::new(model.unwrap(), options()).unwrap();
    crate::support::run(&client, &[json!({ "prompt": "hello", "tool": null })]);
    let request = mock.received().remove(0);
    assert_eq!(
        request.body["generationConfig"],
        json!({ "temperature": 0.5, "seed": 1 })
    );
    assert!(!request.headers.contains_key("x-goog-api-key"));
}

/// Only described: nothing is ever sent to this model.
fn hosted(id: &str) -> Model {
    Model::new(id.parse().unwrap(), None, Settings::default(), |_| None).unwrap()
}

#[test]
fn a_hosted_providers_limits_are_checked_without_asking_it() {
    let check = |model: Model, names: Vec<String>| {
        let catalog = Catalog::from_tools(names.iter().map(|name| json!({ "name": name })));
        let file = cases(&[json!({ "prompt": "hello", "tool": null })]);
        model
            .check_limits(&Toolset::new(&catalog).unwrap(), &file.cases)
            .is_ok()
    };
    let numbered = |count| (0..count).map(|at| format!("t{at}")).collect();
    assert!(!check(hosted("openai/m"), vec!["a.b".into()]));
    assert!(!check(hosted("openai/m"), vec!["a".repeat(65)]));
    assert!(check(hosted("anthropic/m"), vec!["a".repeat(128)]));
    assert!(check(hosted("gemini/m"), vec!["a.b".into()]));
    assert!(!check(hosted("gemini/m"), vec!["1st".into()]));
    assert!(check(hosted("gemini/m"), numbered(512)));
    assert!(!check(hosted("gemini/m"), numbered(513)));
    let local = model("openai/m", "http://127.0.0.1:1", None);
    assert!(check(local, vec!["a.b".into()]));
}

#[test]
fn a_hosted_provider_without_a_key_names_the_variable() {
    let error = Client::new(hosted("anthropic/m"), options()).err().unwrap();
    assert!(
        error
            .to_string()
            .starts_with("ANTHROPIC_API_KEY is not set")
    );
}

#[test]
fn a_model_needs_its_provider_and_a_usable_address() {
    for text in ["gpt", "ollama/qwen", "openai/"] {
        assert!(text.parse::<ModelId>().is_err(), "{text}");
    }
    for url in ["localhost:11434", "http://me:secret@127.0.0.1"] {
        let model = Model::new(
            "openai/m".parse().unwrap(),
            Some(url),
            Settings::default(),
            |_| None,
        );
        assert!(!model.err().unwrap().to_string().contains("secret"));
    }
}
