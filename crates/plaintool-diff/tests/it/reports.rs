use plaintool_catalog::Catalog;
use plaintool_diff::{diff, markdown, text};
use plaintool_report::Style;
use pulldown_cmark::{Event, Tag};
use serde_json::json;

use crate::support::holding;

#[test]
fn text_groups_the_tools_that_share_a_cause() {
    let version = |most: u8, noun: &str| {
        let schema = holding(json!({ "type": "integer", "maximum": most }));
        let description =
            format!("Use it to list every one of the {noun} in the shop, with the newest first.");
        let tool =
            |name| json!({ "name": name, "description": description, "inputSchema": schema });
        Catalog::from_tools(["a", "b"].map(tool))
    };
    let changes = diff(&version(9, "orders"), &version(5, "open orders"));
    let expected = r#"breaking: parameter `x` had `maximum: 9`, and now has `maximum: 5`
--> a, b /inputSchema/properties/x/maximum
 = note: this call was valid: a {"x":6}

routing: a, b: the description changed
    - …every one of the orders in the shop,…
    + …every one of the open orders in the shop,…

4 changes: 2 breaking, 2 routing.
"#;
    assert_eq!(text(&changes, Style::PLAIN), expected);
    assert_eq!(text(&[], Style::PLAIN), "No changes.\n");
}

#[test]
fn hostile_text_stays_text() {
    const HOSTILE: &str = "`<img src=x>[a](b)\n# forged\u{1b}[2J\u{202e}";
    let version = |description: &str, schema| {
        let schema = json!({ "properties": { HOSTILE: schema } });
        Catalog::from_tools([
            json!({ "name": HOSTILE, "description": description, "inputSchema": schema }),
        ])
    };
    let old = version("", json!({ "enum": [HOSTILE, "a"] }));
    let changes = diff(
        &old,
        &version(HOSTILE, json!({ "const": "a", "title": HOSTILE })),
    );
    let page = markdown(&changes);
    for output in [&text(&changes, Style::PLAIN), &page] {
        assert!(!output.contains(['\u{1b}', '\u{202e}']), "{output}");
        assert!(!output.contains("\n# forged"), "{output}");
    }
    let mut events = pulldown_cmark::Parser::new(&page);
    let is_markup = |event: Event| {
        matches!(
            event,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. })
        )
    };
    assert!(!events.any(is_markup), "{page}");
}

#[test]
fn a_credential_that_changes_is_reported_and_not_shown() {
    let version = |secret: &str| {
        let schema = json!({ "properties": { "password": { "default": secret } } });
        let description = format!("Reads postgres://app:{secret}@db/shop.");
        Catalog::from_tools([
            json!({ "name": "t", "description": description, "inputSchema": schema }),
        ])
    };
    let changes = diff(&version("h7Gq2x"), &version("k9Zr4w"));
    let all = markdown(&changes) + &serde_json::to_string(&changes).unwrap();
    assert!(
        all.contains("the `default` of parameter `password` changed"),
        "{all}"
    );
    assert!(!all.contains("h7Gq2x") && !all.contains("k9Zr4w"), "{all}");
}
