//! Texts of the kinds that real servers write, which read like a defect and are none.

use serde_json::{Value, json};

use crate::support::{reports, with_parameter};

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description})
}

fn described(kind: &str, text: &str) -> Value {
    with_parameter("mode", json!({"type": kind, "description": text}))
}

fn bare(tool: &str, name: &str, kind: &str) -> Value {
    let schema =
        json!({"type": "object", "properties": {name: {"type": kind}}, "required": [name]});
    json!({"name": tool, "description": "Do the day's work.", "inputSchema": schema})
}

#[track_caller]
fn spares(rule: &str, servers: impl IntoIterator<Item = Value>) {
    let rule = plaintool_check::Rule::named(rule).unwrap().id();
    for tools in servers {
        assert!(!reports(rule, tools.clone()), "{tools:#}");
    }
}

#[test]
fn another_name_for_the_same_tool_is_no_advice_to_call_it() {
    let tools = json!([
        tool("box_get_many", "Fetch values."),
        tool("box_get_multi", "An alias for get_many.")
    ]);
    spares("unknown-tool", [tools]);
}

#[test]
fn a_name_that_ends_in_s_is_another_name() {
    let tools = json!([
        tool("box_get", "Fetch a value."),
        tool("box_gets", "Fetch a value and its stamp.")
    ]);
    spares("similar-tools", [tools]);
}

#[test]
fn a_placeholder_may_be_what_a_tool_acts_on() {
    spares(
        "placeholder-text",
        [tool("add_caption", "Add a caption to a placeholder.")],
    );
}

#[test]
fn counts_and_search_texts_need_no_description() {
    spares(
        "undescribed-parameter",
        [
            bare("add_grid", "rows", "integer"),
            bare("search_wiki", "query", "string"),
        ],
    );
    assert!(reports(
        "undescribed-parameter",
        bare("clear_grid", "row", "integer")
    ));
}

#[test]
fn a_list_that_is_mostly_short_needs_no_limit() {
    spares(
        "unbounded-list",
        [
            tool("list_users", "Get all users."),
            tool("list_contacts", "Yours."),
        ],
    );
}

#[test]
fn conditions_combinations_and_precision_are_no_constraints() {
    spares(
        "constraint-only-in-prose",
        [
            described("string", "Needed if the kind is `fixed` or `capped`."),
            described(
                "string",
                "'raw', 'split' or 'all'. Comma-separated values work too.",
            ),
            described("number", "Takes up to 9 decimal places."),
        ],
    );
}

#[test]
fn a_key_in_code_is_no_tool() {
    let tools = json!([
        tool("get_job_run", "Fetch one."),
        tool("start_job", "It is passed on via context['job_run'].")
    ]);
    spares("unknown-tool", [tools]);
}

#[test]
fn a_programs_subcommands_are_no_synonyms() {
    spares(
        "similar-tools",
        [json!([
            tool("vcs_show", "Print an object."),
            tool("vcs_fetch", "Update from a remote.")
        ])],
    );
}

#[test]
fn what_belongs_to_one_thing_needs_no_limit() {
    spares(
        "unbounded-list",
        [tool("get_alerts", "Storm warnings for a place.")],
    );
}

#[test]
fn short_texts_that_do_say_something_are_spared() {
    let parameter = |name, kind: &str, text: &str| {
        with_parameter(name, json!({"type": kind, "description": text}))
    };
    spares(
        "placeholder-text",
        [parameter("text", "string", "Text to input")],
    );
    spares(
        "incomplete-schema",
        [parameter("data", "object", "The job's data, a JSON object")],
    );
    spares(
        "constraint-only-in-prose",
        [described(
            "string",
            "Way (upward or downward). Use 'up' or else 'down' here.",
        )],
    );
    spares(
        "undescribed-parameter",
        [
            with_parameter("date", json!({"type": "string", "pattern": "^[0-9]{8}$"})),
            bare("forward", "targetPort", "number"),
        ],
    );
}

#[test]
fn what_a_result_is_for_is_no_field_of_it() {
    let mut hints = tool("suggest", "Finds hints. Returns names to try with `solve`.");
    hints["outputSchema"] = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    spares("missing-result-field", [hints]);
}

#[test]
fn a_table_with_the_servers_prefix_is_no_tool() {
    let tools = |text| json!([tool("db_tune", text), tool("db_backup", "Copy it all.")]);
    spares("unknown-tool", [tools("Reads timings from db_slow_log.")]);
    assert!(reports(
        "unknown-tool",
        tools("Call db_slow_log for timings.")
    ));
}

#[test]
fn a_word_that_qualifies_a_name_is_no_filler() {
    let parameter =
        |name, text: &str| with_parameter(name, json!({"type": "string", "description": text}));
    spares(
        "placeholder-text",
        [
            parameter("prefix", "Prefix string"),
            parameter("file", "Input file"),
            parameter("name", "The name of the property"),
        ],
    );
    assert!(reports(
        "placeholder-text",
        parameter("file", "The file parameter.")
    ));
}

#[test]
fn a_named_format_gives_an_objects_shape() {
    let body = json!({"type": "object", "description": "A request in the search DSL"});
    spares("incomplete-schema", [with_parameter("body", body)]);
}

#[test]
fn values_listed_inside_a_union_need_no_description() {
    let several = json!({"type": "array", "items": {"enum": ["bug", "task"]}});
    let either = json!({"anyOf": [several, {"type": "string"}]});
    spares("undescribed-parameter", [with_parameter("types", either)]);
}

#[test]
fn one_tool_may_be_served_under_two_names() {
    let pair = |other: &str, parameter: &str| {
        json!([
            bare("get_links", "title", "string"),
            bare(other, parameter, "string")
        ])
    };
    spares(
        "copied-text",
        [pair("wiki_get_links", "title"), pair("getLinks", "title")],
    );
    assert!(reports("copied-text", pair("wiki_get_links", "page")));
    assert!(reports("copied-text", pair("get_sections", "title")));
}

#[test]
fn a_default_range_and_a_limit_on_a_product_are_not_the_parameters_limit() {
    let texts = [
        "How many ideas (default: 10-15)",
        "At least 1. rows * cols is at most 256.",
        "Where to start; offset + limit must not exceed 10000.",
    ];
    spares(
        "constraint-only-in-prose",
        texts.map(|text| described("integer", text)),
    );
    for text in ["How many (default: 10, 1-15)", "How many, *at most 15*"] {
        assert!(
            reports("constraint-only-in-prose", described("integer", text)),
            "{text}"
        );
    }
}

#[test]
fn a_list_of_models_is_open() {
    let schema = json!({"type": "string", "description": "Options: small-1, large-1, large-2"});
    spares(
        "constraint-only-in-prose",
        [with_parameter("model", schema.clone())],
    );
    assert!(reports(
        "constraint-only-in-prose",
        with_parameter("plan", schema)
    ));
}

#[test]
fn a_payload_may_be_any_json() {
    spares(
        "incomplete-schema",
        ["payload", "args"].map(|name| with_parameter(name, json!({}))),
    );
    assert!(reports(
        "incomplete-schema",
        with_parameter("shape", json!({}))
    ));
}

#[test]
fn minutes_and_months_are_not_millimetres() {
    let beside = |text| {
        json!([
            bare("draw", "strokeWidth", "number"),
            described("string", text)
        ])
    };
    spares("missing-unit", ["As hh:mm.", "As yyyy-mm-dd."].map(beside));
    assert!(reports("missing-unit", beside("The gap, in mm.")));
}

#[test]
fn a_required_confirmation_may_default_to_false() {
    let flag = |name: &str| {
        let mut tool = bare("wipe", name, "boolean");
        tool["inputSchema"]["properties"][name]["default"] = json!(false);
        tool
    };
    spares("required-mismatch", [flag("confirm")]);
    assert!(reports("required-mismatch", flag("verbose")));
}

#[test]
fn entries_pile_up_only_when_their_kind_does() {
    spares(
        "unbounded-list",
        [tool("list_menu_entries", "List them all.")],
    );
    assert!(reports(
        "unbounded-list",
        tool("list_log_entries", "List them all.")
    ));
}

#[test]
fn a_value_in_an_example_is_not_a_misspelt_tool() {
    let beside = |text: &str| json!([tool("send-note", "Post a note."), tool("add-flow", text)]);
    let heading = "Steps.\n\n### send_note posts a note\n";
    let example = r#"{"type": "send_note", "next": null}"#;
    spares("unknown-tool", [beside(&format!("{heading}{example}"))]);
    assert!(reports("unknown-tool", beside(heading)));
    assert!(reports(
        "unknown-tool",
        beside(&format!("Call send_note first. {example}"))
    ));
}

#[test]
fn a_parameter_of_an_earlier_call_is_not_this_tools() {
    let cancel = |text| tool("cancel_note", text);
    spares(
        "unknown-parameter",
        [cancel(
            "For notes that were queued using the sendAt parameter.",
        )],
    );
    assert!(reports(
        "unknown-parameter",
        cancel("Pick a note using the sendAt parameter.")
    ));
}
