//! A scripted model on loopback. The command line's tests use it too.

use serde_json::json;

use crate::api::{Received, Response};

impl Received {
    /// The last message, in the chat completions format.
    pub fn prompt(&self) -> &str {
        let last = self.body["messages"].as_array().and_then(|all| all.last());
        last.and_then(|last| last["content"].as_str()).unwrap()
    }
}

impl Response {
    /// A chat completion with these calls, each a name and the text of its arguments.
    pub fn completion(calls: &[(&str, &str)], text: &str, finish: &str) -> Self {
        let call = |(name, arguments): &(&str, &str)| json!({ "id": "c", "type": "function", "function": { "name": name, "arguments": arguments } });
        let message =
            json!({ "content": text, "tool_calls": Vec::from_iter(calls.iter().map(call)) });
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 7 });
        let choice = json!({ "message": message, "finish_reason": finish });
        Self::new(200, json!({ "choices": [choice], "usage": usage }))
    }

    /// Does as the prompt says: `call NAME ARGUMENTS` is that call, and anything else is none.
    pub fn obeying(request: &Received) -> Self {
        match request.prompt().strip_prefix("call ") {
            Some(call) => {
                let call = call.split_once(' ').unwrap_or((call, "{}"));
                Self::completion(&[call], "", "tool_calls")
            }
            None => Self::completion(&[], request.prompt(), "stop"),
        }
    }
}
