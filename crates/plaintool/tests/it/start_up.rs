use plaintool::{Effect, Level, Resource, Tool, prelude::*};

use crate::support::*;

/// Look up one customer by the number on their card.
///
/// Use it when the user gives a number. Without one, use [`search_customer`]. Read-only. Returns: the name.
#[tool(reads, stable)]
fn get_customer(count: &usize) -> usize {
    *count
}

fn plain(name: &str) -> Tool {
    builder(name, Effect::Reads).run_blocking(|_| Ok(()))
}

#[test]
fn every_fault_of_the_server_is_listed_at_once() {
    let server = Server::new("shop")
        .instructions("x".repeat(3000))
        .tools(tools![get_customer])
        .tools([plain("search_customers"), plain("a"), plain("a")]);
    let faults: Vec<String> = server.faults().iter().map(ToString::to_string).collect();
    assert_eq!(faults.len(), 4);
    assert_mentions(
        &faults.concat(),
        &[
            "[duplicate-tool]",
            "did you mean `search_customers`?",
            "[instructions-length]",
            "no state of that type",
        ],
    );
}

#[test]
fn a_tool_built_at_run_time_meets_the_same_standard() {
    let tool = Tool::builder("shelf.list", "Lists.", Effect::Reads, Level::Stable)
        .param(param::<u8>("filter[tag]"))
        .run_blocking(|_| Ok(()));
    let expected = [
        "tool-name",
        "restated-name",
        "when-to-use",
        "effect-statement",
        "returns-statement",
        "description-length",
        "parameter-name",
    ];
    assert_eq!(broken_rules([tool]), expected);
}

#[test]
fn a_write_cannot_have_an_argument_called_confirmation() {
    assert_eq!(
        broken_rules([builder("add", Effect::Adds)
            .param(param::<String>("confirmation"))
            .run_blocking(|_| Ok(()))]),
        ["signature"]
    );
}

#[test]
fn a_resource_s_uri_and_parameters_must_agree() {
    let resource = Resource::builder("tickets://{id}", "ticket", "One ticket.")
        .param(param::<u32>("number"))
        .run_blocking(|_| Ok("text"));
    let faults: Vec<String> = Server::new("test")
        .resources([resource])
        .faults()
        .into_iter()
        .map(|fault| fault.message)
        .collect();
    assert_eq!(
        faults,
        [
            "the URI has `{id}`, and there is no such parameter",
            "the parameter `number` is not in the URI"
        ]
    );
}

#[test]
fn each_parameter_that_cannot_be_checked_is_named() {
    let with = |name, schema| plaintool::Param::new(name, "Something to test with.", schema);
    let tool = echo([
        with("sound", json!({"type": "string"})),
        with("code", json!({"type": "string", "pattern": "("})),
        with("size", json!({"type": "integer", "minimum": "1"})),
    ]);
    let messages: Vec<String> = tool
        .faults()
        .into_iter()
        .map(|fault| fault.message)
        .collect();
    assert_eq!(messages.len(), 2, "{messages:?}");
    assert_mentions(&messages[0], &["`code`", "pattern"]);
    assert_mentions(&messages[1], &["`size`", "`minimum` is not a number"]);
}
