use plaintool_catalog::Catalog;
use plaintool_check::{Checker, Input, Source};
use plaintool_report::Style;
use serde_json::json;

use crate::support::{server, with_parameter};

#[test]
fn text_underlines_the_quotation_and_shows_one_finding_per_cause_worst_first() {
    let servers = [server(json!([
        {"name": "find_user", "description": "TODO"},
        {"name": "ban", "description": "Ban someone.\n    Call findUser first."},
        {"name": "invite", "description": "Invite someone that findUser lacks."},
    ]))];
    let text = Checker::default()
        .check(&servers, &[])
        .text(Style::PLAIN, false);
    let expected = "\
error[unknown-tool]: `findUser` is not one of this server's tools
--> ban /description
 |
 | Call findUser first.
 |      ^^^^^^^^
";
    assert!(text.starts_with(expected), "{text}");
    for part in [
        "1 more like it, in invite",
        "help: write `find_user`",
        "2 errors, 1 warning, from 2 causes",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn markup_and_escapes_stay_text_in_every_output() {
    let nasty = "<script>x</script>[a](http://e)\u{1b}[2J\n::error::%0A##[error]";
    let mut tool = with_parameter(nasty, json!({"type": "string", "default": 1}));
    tool["name"] = nasty.into();
    tool["description"] = format!("TODO {nasty}").into();
    let servers = [Input {
        key: Some(nasty.into()),
        ..server(tool)
    }];
    let report = Checker::default().check(&servers, &[]);

    let (text, html, github) = (
        report.text(Style::PLAIN, true),
        report.html(),
        report.github(None),
    );
    assert!(
        [&text, &html, &github]
            .iter()
            .all(|output| !output.contains('\u{1b}'))
    );
    assert!(!text.contains("\n::error"), "{text}");
    assert!(html.contains("&lt;script&gt;") && !html.contains("<script"));
    assert!(
        github
            .lines()
            .rev()
            .skip(1)
            .all(|line| line.contains(" title=")),
        "{github}"
    );
    assert!(
        github.contains("%250A") && !github.contains("##["),
        "{github}"
    );
    let sarif = report.sarif(None);
    let message = sarif["runs"][0]["results"][0]["message"]["text"]
        .as_str()
        .unwrap();
    assert!(
        message.contains(r"\[a\](http://e)") && !message.contains('\u{1b}'),
        "{message}"
    );
}

#[test]
fn a_secret_is_masked_wherever_it_would_be_shown_even_when_its_rule_is_allowed() {
    let mut tool = with_parameter(
        "password",
        json!({"type": "integer", "default": "q7\"Zr-41x"}),
    );
    tool["description"] = "TODO: log in with q7\"Zr-41x".into();
    let servers = [server(tool)];
    let mut checker = Checker::default();
    checker
        .overrides
        .allow
        .push("exposed-secret".parse().unwrap());
    let report = checker.check(&servers, &[]);
    let json = serde_json::to_string(&report).unwrap();
    for output in [
        report.text(Style::PLAIN, true),
        report.html(),
        report.github(None),
        report.sarif(None).to_string(),
        json,
    ] {
        assert!(
            output.contains("*****") && !output.contains("Zr-41x"),
            "{output}"
        );
    }
}

#[test]
fn sarif_and_annotations_point_at_the_line_of_a_saved_list() {
    let saved = "\u{feff}{\"result\": {\"tools\": [\r\n{\"name\": \"a\", \"description\": \"Ring it.\", \"inputSchema\": {\"type\": \"object\"}},\r\n{\"name\": \"b\",\r\n\"description\": \"TODO\", \"inputSchema\": {\"type\": \"object\"}}]}}";
    let servers = [Catalog::parse(saved).unwrap().into()];
    let report = Checker::default().check(&servers, &[]);
    let source = Some(Source {
        path: "./my tools,1.json",
        tool_list: Some(saved),
    });
    assert!(report.github(source).starts_with(
        "::warning file=my tools%2C1.json,line=4,title=placeholder-text::b /description: "
    ));
    let location =
        json!({"artifactLocation": {"uri": "my%20tools%2C1.json"}, "region": {"startLine": 4}});
    assert_eq!(
        report.sarif(source)["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        location
    );
}

#[test]
fn json_gives_each_clients_verdict_with_its_source() {
    let servers = [server(with_parameter("tags", json!({"type": "array"})))];
    let document = serde_json::to_value(Checker::default().check(&servers, &[])).unwrap();
    let clients = document["servers"][0]["clients"].as_array().unwrap();
    let of = |id| {
        clients
            .iter()
            .find(|client| client["client"] == id)
            .unwrap()
    };
    assert_eq!(of("cursor")["verdict"], "works");
    assert_eq!(of("vscode")["verdict"], "server-dropped");
    assert_eq!(of("vscode")["reasons"][0]["evidence"], "vendor");
}

#[test]
fn a_number_in_the_page_carries_its_label_for_a_narrow_screen() {
    let servers = [server(with_parameter("a", json!({})))];
    let page = Checker::default().check(&servers, &[]).html();
    assert!(page.contains(r#"<td class="number" data-label="Share">100%</td>"#));
}
