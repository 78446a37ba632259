use plaintool::{Effect, ErrorType, Level, Options, prelude::*};

use crate::support::*;

#[data]
struct Count {
    /// How many there are.
    count: u32,
}

/// Count the tickets that are waiting for an answer.
///
/// Use it when the user asks how large the backlog is. Read-only. Returns: `count`.
#[tool(reads, beta = "It misses tickets that came by email")]
fn count_waiting() -> Count {
    Count { count: 3 }
}

/// Count every ticket in the tracker, whatever its status.
///
/// Use it when the user asks how large the backlog is. Read-only. Returns: `count`.
#[tool(reads, deprecated = "count_waiting")]
fn count_all() -> Count {
    Count { count: 9 }
}

/// Merge two tickets about the same problem into one.
///
/// Not available yet: nothing implements it, so every call returns an error with
/// error_type: "not_supported". It is planned for a future release. Use it for
/// duplicates. Changes: once available, closes one ticket. Returns: once available, `count`.
#[tool(discards, planned = "The tracker has no API for it.")]
fn merge_tickets(
    /// Id of the ticket to keep.
    keep: String,
) -> Result<Count>;

fn tracker(options: Options) -> plaintool::testing::TestClient {
    let adder = builder("add", Effect::Adds)
        .family("writing")
        .run_blocking(|_| Ok(1));
    Server::new("tracker")
        .tools(tools![count_waiting, count_all, merge_tickets])
        .tools([adder])
        .test_client_with(options)
}

#[test]
fn a_level_below_stable_shows_in_the_description_the_tag_and_the_result() {
    let tracker = tracker(Options::default());
    let (tool, warning) = (
        &tracker.tools()[0],
        "Beta: It misses tickets that came by email.",
    );
    assert!(
        tool["description"]
            .as_str()
            .unwrap()
            .starts_with(&format!("{warning} Count the tickets"))
    );
    assert_eq!(
        tool["_meta"]["plaintool/tags"],
        json!(["levels", "level:beta"])
    );
    assert_eq!(
        tool["outputSchema"]["properties"]["warning"]["type"],
        "string"
    );
    assert_eq!(
        tracker.call("count_waiting", json!({})).unwrap(),
        json!({"count": 3, "warning": warning})
    );
    assert_eq!(
        tracker.call("count_all", json!({})).unwrap()["warning"],
        "Deprecated: use `count_waiting`."
    );
}

#[test]
fn a_planned_tool_answers_not_supported_without_asking_anyone() {
    let message = failure(
        tracker(Options::default())
            .declining()
            .call("merge_tickets", json!({})),
        ErrorType::NotSupported,
    );
    assert_mentions(&message, &["The tracker has no API for it."]);
}

#[test]
fn a_server_can_lower_a_level_and_not_raise_it() {
    let tool = || tools![count_waiting].remove(0);
    assert_eq!(tool().at_most(Level::Stable).level().name(), "beta");
    let client = client([tool().at_most(Level::Planned("this adapter cannot count".into()))]);
    assert_mentions(
        client.tools()[0]["description"].as_str().unwrap(),
        &["answer. Not available yet: this adapter cannot count, so"],
    );
    failure(
        client.call("count_waiting", json!({})),
        ErrorType::NotSupported,
    );
}

#[test]
fn the_warning_joins_an_empty_object_and_a_result_s_own_warning() {
    for (own, sent) in [
        (json!({}), "Beta: New."),
        (json!({"warning": "Slow."}), "Beta: New. Slow."),
    ] {
        let tool = builder("get", Effect::Reads)
            .run_blocking(move |_| Ok(own.clone()))
            .at_most(Level::Beta("New.".into()));
        assert_eq!(
            client([tool]).call("get", json!({})).unwrap(),
            json!({"warning": sent})
        );
    }
}

#[test]
fn an_operator_can_hide_tools() {
    let names = |options| {
        tracker(options)
            .tools()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        names(options(|options| options.read_only = true)),
        ["count_waiting", "count_all"]
    );
    assert_eq!(
        names(options(|options| options.min_level = Some("beta".into()))),
        ["count_waiting", "add"]
    );
    assert_eq!(
        names(options(|options| options.only = vec!["writing".into()])),
        ["add"]
    );
    let hidden = tracker(options(|options| options.read_only = true)).call("add", json!({}));
    assert_eq!(hidden.unwrap_err().error_code(), "UNKNOWN_TOOL");
}

#[test]
#[should_panic(expected = "there is no family `writting`; this server has levels, writing")]
fn a_misspelt_family_stops_the_server() {
    tracker(options(|options| options.only = vec!["writting".into()]));
}
