//! Each kind of defect in several wordings and languages, beside texts that only look like it.

use serde_json::{Value, json};

use crate::support::{findings, reports, with_parameter};

/// Asserts that the rule reports the tools made from each of `bad`, and from none of `fine`.
#[track_caller]
fn separates(rule: &str, make: impl Fn(&str) -> Value, bad: &[&str], fine: &[&str]) {
    let missed: Vec<_> = bad
        .iter()
        .filter(|text| !reports(rule, make(text)))
        .collect();
    let false_alarms: Vec<_> = fine
        .iter()
        .filter(|text| reports(rule, make(text)))
        .collect();
    assert!(
        missed.is_empty() && false_alarms.is_empty(),
        "missed {missed:#?}\nfalse alarms {false_alarms:#?}"
    );
}

/// Makes a tool whose one parameter has this schema and the text as its description.
fn described(name: &'static str, schema: Value) -> impl Fn(&str) -> Value {
    move |text| {
        let mut schema = schema.clone();
        schema["description"] = text.into();
        with_parameter(name, schema)
    }
}

#[test]
fn references_to_missing_tools() {
    let make = |text: &str| {
        json!([
            {"name": "get_order", "description": text, "inputSchema": {"type": "object", "properties": {"get_items": {"type": "boolean"}}}},
            {"name": "list_customers", "description": "The ten newest."},
            {"name": "shop_find_product", "description": "By its name."},
        ])
    };
    let bad = [
        "Call listCustomers first.",
        "Ids come from find_product.",
        "See list_customer for ids.",
        "For refunds use refund_order tool.",
        "Use `cancel_order` to stop it.",
        "Use list_customers or list_vendors.",
        "请先调用list_orders获取编号。",
        "Zuerst `list_orders` aufrufen.",
        "Utilisez l'outil `chercher_client`.",
    ];
    let fine = [
        "Call list_customers first.",
        "Use get_items to add its lines.",
        "Use the list_price field.",
        "Calls GET /v1/list_orders.",
        "Events: get_started, list_customer, done.",
        "A read-only, up-to-date view.",
        "Use snake_case names.",
    ];
    separates("unknown-tool", make, &bad, &fine);
}

#[test]
fn documented_parameters_that_do_not_exist() {
    let make = |text: &str| {
        let mut tool = with_parameter("order_id", json!({"type": "string"}));
        tool["description"] = text.into();
        tool
    };
    let bad = [
        "Ship.\n\nArgs:\n    order_id: Which.\n    speed (str): How fast.",
        "Ship.\n\nParameters\n----------\nspeed : str\n    How fast.",
        "Ship.\n\n:param str speed: How fast.",
        "Ship.\n@param {string} speed How fast.",
        "Ship.\n## Parameters\n- **speed**: How fast.",
        "发货。\r\n参数：\r\n- speed：速度",
        "Ship. Pass orderId.",
        "Ship. Set `dry_run` to true to only check it.",
        "Ship. Requires order_id and ship_date.",
        "发货，使用ship_date参数。",
    ];
    let fine = [
        "Ship.\n\nArgs:\n    order_id: Which.\n        new: unpaid\n    Note: slow.\n\nReturns:\n    eta: When.",
        "Ship. Returns order_id and ship_date.",
        "Ship. Sets shipped_at on the order.",
        "Ship.\n- `/api/parcels` finds one (use `code` param)",
    ];
    separates("unknown-parameter", make, &bad, &fine);
}

#[test]
fn stated_defaults() {
    let bad = [
        "Defaults to 10.",
        "(default: `10`)",
        "Default is 1,000",
        "默认为10",
        "Por defecto 10.",
        "デフォルトは10です",
        "Standardwert: 10",
        "10 by default.",
    ];
    let fine = [
        "Defaults to 300.0",
        "Default: 5 minutes",
        "Default 10 for files, default 300 for folders.",
        "Overrides the default timeout of the account.",
    ];
    separates(
        "default-mismatch",
        described("wait", json!({"type": "integer", "default": 300})),
        &bad,
        &fine,
    );
    let order = json!({"enum": ["asc", "desc"], "default": "asc"});
    separates(
        "default-mismatch",
        described("order", order),
        &["asc or desc (default)", "Default is desc"],
        &["Defaults to ascending.", "Default: 'ASC'"],
    );
    let flag = json!({"type": "boolean", "default": false});
    separates(
        "default-mismatch",
        described("deep", flag),
        &["Defaults to True."],
        &["Default: false", "Use the default branch."],
    );
}

#[test]
fn defaults_that_break_their_own_schema() {
    let make = |schema: &str| with_parameter("size", serde_json::from_str(schema).unwrap());
    let bad = [
        r#"{"type": "integer", "default": "5"}"#,
        r#"{"type": "integer", "default": 0, "minimum": 1}"#,
        r#"{"anyOf": [{"enum": ["a"]}, {"type": "null"}], "default": "b"}"#,
        r#"{"type": "integer", "default": 50, "description": "最多20条"}"#,
    ];
    let fine = [
        r#"{"type": "integer", "default": 5.0, "enum": [5]}"#,
        r#"{"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}"#,
        r#"{"anyOf": [{"type": "string"}, {"type": "integer"}], "default": 1}"#,
    ];
    separates("default-not-allowed", make, &bad, &fine);
}

#[test]
fn optional_and_required_in_words() {
    let optional = described("note", json!({"type": "string"}));
    let required = |text: &str| {
        let mut tool = optional(text);
        tool["inputSchema"]["required"] = json!(["note"]);
        tool
    };
    let bad = [
        "Optional remark.",
        "A remark (optional)",
        "备注（可选）",
        "Remarque (facultatif)",
        "A remark. Defaults to 'none'.",
    ];
    let fine = [
        "A remark with an optional link.",
        "可选值为a或b",
        "Keys: a (optional)",
        "The default remark.",
    ];
    separates("required-mismatch", required, &bad, &fine);
    let bad = [
        "A remark (required)",
        "REQUIRED: a remark.",
        "A remark. This field is required.",
        "备注（必填）",
    ];
    let fine = [
        "Required when closing.",
        "Not required.",
        "A remark, if one is required.",
        "Required. Only for drafts.",
        "非必填",
    ];
    separates("required-mismatch", &optional, &bad, &fine);
}

#[test]
fn values_and_ranges_in_prose() {
    let bad = [
        "One of: open, closed",
        "open | closed | all",
        "State ('open' or 'closed')",
        "状态，可选值：open、closed",
        "Valid values:\n- open: new\n- closed: done",
        "Must be either 'open' or 'closed'.",
    ];
    let fine = [
        "Such as 'open' or 'closed'.",
        "State (open, closed, etc.)",
        "例如：open、closed、all",
        "Comma-separated: open, closed, all",
        "One of the states of the project.",
        "What to run. Bubble: x, y, size.",
        "As in send(url, body, options)",
        "States to show (default: new, open, done)",
        "A user-defined state or a built-in: 'new', 'open', 'done'",
        "What to match. Only `kind` works. It tells apart things ('page' or 'table').",
        "Must be one of Europe, country, or town.",
        "One of 'new', 'open', 'on hold'.",
    ];
    separates(
        "constraint-only-in-prose",
        described("state", json!({"type": "string"})),
        &bad,
        &fine,
    );
    separates(
        "constraint-only-in-prose",
        described("owner", json!({"type": "string"})),
        &[],
        &["Owner (user or team)"],
    );
    let bad = [
        "Rows (1-50)",
        "Between 1 and 50.",
        "max: 50",
        "1到50之间",
        "Entre 1 y 50",
    ];
    let fine = [
        "As of 2024-01-15.",
        "Typically 5-10.",
        "1-100 if a share.",
        "1-3 is low, 4-9 is high.",
        "Up to 5 minutes of rows.",
    ];
    separates(
        "constraint-only-in-prose",
        described("rows", json!({"type": "integer"})),
        &bad,
        &fine,
    );
    let bounded = described("rows", json!({"type": "integer", "maximum": 50}));
    separates(
        "constraint-only-in-prose",
        bounded,
        &["Rows (1-100)"],
        &["Rows (1-50)", "Items, or percent (1-10)."],
    );
}

#[test]
fn units() {
    let fine = [
        "In ms.",
        "Seconds to wait.",
        "超时（秒）",
        "Tiempo en segundos",
        "Zeit in Sekunden",
    ];
    separates(
        "missing-unit",
        described("timeout", json!({"type": "number"})),
        &["How long to wait.", "超时"],
        &fine,
    );
    let named = |name: &str| with_parameter(name, json!({"type": "number"}));
    let fine = [
        "timeout_ms",
        "timeoutSeconds",
        "throttling",
        "max_depth",
        "width",
        "retry_times",
        "delay_count",
    ];
    separates(
        "missing-unit",
        named,
        &[
            "retryDelay",
            "expires_in",
            "poll_interval",
            "search_radius",
            "max_file_size",
            "start_time",
        ],
        &fine,
    );
}

#[test]
fn filler() {
    let tool = |text: &str| json!({"name": "sync_mail", "description": text});
    let bad = [
        "TODO",
        "sync_mail",
        "Tool for sync mail",
        "No description provided.",
        "Description of sync_mail",
    ];
    separates(
        "placeholder-text",
        tool,
        &bad,
        &[
            "Sync mail with the server.",
            "同步邮件",
            "Add a TODO to the list.",
        ],
    );
    let bad = ["The start date parameter.", "string", "..."];
    separates(
        "placeholder-text",
        described("start_date", json!({"type": "string"})),
        &bad,
        &["The start date.", "WIP cut-off"],
    );
}

#[test]
fn a_siblings_description_is_blamed_on_the_copy() {
    let date = json!({"type": "string", "description": "The start date."});
    let mut tool = with_parameter("end_date", date.clone());
    tool["inputSchema"]["properties"]["start_date"] = date;
    let found = findings(tool);
    assert_eq!(found.len(), 1);
    assert_eq!(
        found[0].message,
        "`end_date` has the description of `start_date`"
    );
}

#[test]
fn an_undescribed_parameter_is_a_warning_only_where_its_name_leaves_a_guess() {
    let make = |declaration: &str| {
        let (name, kind) = declaration.split_once(": ").unwrap();
        let mut tool = with_parameter(name, json!({"type": kind}));
        tool["inputSchema"]["required"] = json!([name]);
        tool
    };
    let bad = [
        "due_date: string",
        "created_after: string",
        "page_index: integer",
        "chart_type: string",
        "data: string",
        "q: string",
    ];
    let fine = [
        "accessToken: string",
        "amount: number",
        "after: string",
        "index: string",
        "sortOrder: number",
        "id: string",
    ];
    separates("undescribed-parameter", make, &bad, &fine);
}

#[test]
fn a_list_that_ends_with_and_is_read_whole() {
    let make = described("state", json!({"type": "string"}));
    let found = findings(make("Allowed values are 'new', 'open', and 'done'."));
    assert!(found[0].help.ends_with(r#"["new","open","done"]"#));
}

#[test]
fn hints() {
    let hinted = |hints: Value| {
        move |text: &str| {
            let (name, description) = text.split_once(": ").unwrap();
            json!({"name": name, "description": description, "annotations": hints})
        }
    };
    let bad = [
        "delete_user: 删除用户",
        "crm_update_lead: Change a lead.",
        "create_ticket: Create a ticket in the tracker.",
        "shot: Take a picture and save it to a file.",
    ];
    let fine = [
        "get_update: One update.",
        "add: Add two numbers.",
        "create_chart: Draw a bar chart.",
        "list_files: To save one to a file, use put.",
        "delete_preview: Show what would go.",
    ];
    separates(
        "wrong-hint",
        hinted(json!({"readOnlyHint": true})),
        &bad,
        &fine,
    );
    let fine = [
        "query: Run any SQL.",
        "find_and_replace: Swap words.",
        "get_next: Take a job and remove it.",
    ];
    separates(
        "wrong-hint",
        hinted(json!({"destructiveHint": true})),
        &["list_users: List the staff."],
        &fine,
    );
    separates(
        "wrong-hint",
        hinted(json!({"destructiveHint": false})),
        &["delete_user: For good."],
        &["delete_page: Move it to the trash."],
    );
}

#[test]
fn malformed_and_unsatisfiable_schemas() {
    let make = |schema: &str| with_parameter("size", serde_json::from_str(schema).unwrap());
    let bad = [
        r#"{"type": "int"}"#,
        r#""string""#,
        r#"{"type": "number", "exclusiveMinimum": true}"#,
        r#"{"type": "number", "minimum": 5, "maximum": 1}"#,
        r#"{"type": "string", "enum": [1, 2]}"#,
        r#"{"type": "array", "items": [{"type": "string"}]}"#,
        r##"{"$ref": "#/$defs/Gone"}"##,
        r#"{"type": "object", "properties": {"a": {}}, "required": ["b"]}"#,
    ];
    let fine = [
        r#"{"type": "object", "properties": {"type": {}, "required": {}}, "default": {"type": "int"}}"#,
    ];
    separates("invalid-schema", make, &bad, &fine);
}

#[test]
fn credentials_and_invisible_characters() {
    let tool = |text: &str| json!({"name": "act", "description": text});
    let token = format!("Use ghp_{}.", "a8Kq".repeat(9));
    let fine = [
        "Such as postgres://user:password@host/db.",
        "Send Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "See task-management-overview-2024-edition.",
    ];
    separates(
        "exposed-secret",
        tool,
        &[&token, "Uses postgres://app:h7Gq2x@db/shop"],
        &fine,
    );
    let bad = [
        "a\u{200b}b",
        "a\u{202e}b",
        "a\u{1b}[8mb",
        "a\u{fe01}\u{fe02}",
        "a\u{200d}b",
    ];
    let fine = [
        "a\tb\r\n",
        "⚠\u{fe0f} 👩\u{200d}💻",
        "می\u{200c}خواهم\u{200f}",
    ];
    separates("invisible-characters", tool, &bad, &fine);
}

#[test]
fn promised_fields() {
    let output = json!({"type": "object", "properties": {"rows": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "string"}}}}}});
    let make = |text: &str| json!({"name": "act", "description": text, "outputSchema": output});
    let bad = [
        "Act. Returns: `rows`, each with `id` and `name`.",
        "Act. Returns rows and total_count.",
        "Act.\nReturns:\n  - total: How many.",
    ];
    let fine = [
        "Act. Returns `rows` with `id`.",
        "Act. Returns an error such as not_found.",
        "Act. Uses `name`.",
    ];
    separates("missing-result-field", make, &bad, &fine);
}

#[test]
fn an_undescribed_field_is_found_behind_references_and_arrays() {
    let mut tool = with_parameter(
        "lines",
        json!({"type": "array", "items": {"$ref": "#/$defs/Line"}}),
    );
    tool["inputSchema"]["$defs"] =
        json!({"Line": {"type": "object", "properties": {"due/date": {"type": "string"}}}});
    let found = findings(tool);
    assert_eq!(found.len(), 1);
    assert_eq!(
        (found[0].rule, &*found[0].pointer),
        (
            "undescribed-parameter",
            "/inputSchema/$defs/Line/properties/due~1date"
        )
    );
}
