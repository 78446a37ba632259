use plaintool_catalog::Catalog;
use plaintool_eval::{Comparison, Toolset};
use plaintool_report::Style;
use serde_json::json;

use crate::api::{Api, Response};
use crate::support::{cases, client, report, tools};

fn model() -> Api {
    Api::start(|request| match request.prompt().strip_prefix("fail ") {
        Some(message) => Response::new(400, message),
        None => Response::obeying(request),
    })
}

#[test]
fn a_miss_is_shown_beside_both_descriptions() {
    let file = cases(&[
        json!({ "prompt": "call history", "tool": "forecast" }),
        json!({ "prompt": "hello", "tool": null }),
    ]);
    let tools = tools();
    let mut report = report(&client(&model()), &tools, &file);
    report.min_accuracy = Some(0.9);
    let expected = "\
miss: called history instead of forecast (1 case)
  expected forecast: Weather for the coming days.
  called history: Weather for the past days.
  --> cases.jsonl:1: call history
      got history {}

By tool
tool       chosen  passed  wrongly chosen
forecast      0/1     0/1               0
history         -       -               1
(no call)     1/1     1/1               0

Confusion matrix
expected \\ called  1  2  3
 1 forecast        .  1  .
 2 history
 3 (no call)       .  .  1

Tools that no case covers
history, ping

2 cases from cases.jsonl on openai/m
                 cases   rate  95% interval
passed             1/2  50.0%  9.5% to 90.5%
right tool         1/2  50.0%  9.5% to 90.5%
right arguments      -      -  -
Tokens: 200 in, 14 out.
The pass rate misses the minimum of 90.0%.
";
    assert_eq!(report.text(Style::PLAIN), expected);
    assert!(
        report
            .html()
            .contains("<pre>Weather for the past days.</pre>")
    );
    report.min_accuracy = Some(0.5);
    assert!(!report.misses_threshold());
}

#[test]
fn hostile_text_stays_text_in_every_format() {
    const HOSTILE: &str = "</pre><script>\"&]]>\u{1b}[2J\u{202e}\u{0}";
    let tool = |name: &str| json!({ "name": name, "description": HOSTILE, "inputSchema": { "type": "object" } });
    let tools = Toolset::new(&Catalog::from_tools([
        tool(HOSTILE),
        tool(&HOSTILE.repeat(2)),
    ]))
    .unwrap();
    let file = cases(&[
        json!({ "prompt": HOSTILE, "tool": HOSTILE }),
        json!({ "prompt": format!("call x{HOSTILE} {HOSTILE}"), "tool": null, "id": HOSTILE }),
        json!({ "prompt": format!("call {HOSTILE}"), "tool": HOSTILE, "arguments": { HOSTILE: HOSTILE } }),
        json!({ "prompt": format!("fail {HOSTILE}"), "tool": null }),
        json!({ "prompt": "hello", "tool": null }),
    ]);
    let client = client(&model());
    let mut report = report(&client, &tools, &file);
    report.comparison = Some(Comparison::run(&client, &tools, &report.run, &|_, _| {}));
    (report.model, report.source) = (HOSTILE.into(), HOSTILE.into());

    let html = report.html();
    let junit = report.junit();
    for output in [&report.text(Style::PLAIN), &html, &junit] {
        assert!(!output.contains(['\u{1b}', '\u{202e}', '\0']), "{output}");
    }
    assert!(!html.contains("<script") && html.contains("&lt;script&gt;"));
    let xml = roxmltree::Document::parse(&junit).unwrap();
    let count = |name| {
        xml.descendants()
            .filter(|node| node.has_tag_name(name))
            .count()
    };
    assert_eq!(["testcase", "failure", "error"].map(count), [5, 3, 1]);
    let totals =
        ["tests", "failures", "errors"].map(|name| xml.root_element().attribute(name).unwrap());
    assert_eq!(totals, ["5", "3", "1"]);
}
