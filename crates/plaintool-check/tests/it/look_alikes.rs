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
