use plaintool_catalog::Catalog;
use plaintool_eval::{Case, CaseFile, CaseFormat, Toolset};
use plaintool_report::{Severity, Style};
use serde_json::{Value, json};

use crate::support::{cases, tools};

fn rendered(file: &CaseFile) -> String {
    let problems = file.problems(&tools());
    (problems.iter())
        .map(|problem| file.diagnostic(problem).render(Style::PLAIN))
        .collect()
}

fn without_places(file: CaseFile) -> Vec<Case> {
    let unplaced = |case| Case {
        line: 0,
        span: 0..0,
        ..case
    };
    file.cases.into_iter().map(unplaced).collect()
}

#[test]
fn each_fault_is_reported_at_its_line() {
    let forecast =
        |key: &str, value: Value| json!({ "prompt": "p", "tool": "forecast", key: value });
    for (case, expected) in [
        (
            forecast("tool", json!("forcast")),
            "did you mean `forecast`?",
        ),
        (forecast("tool", json!(5)), "`tool`: invalid type"),
        (forecast("prompt", json!(" ")), "the prompt is empty"),
        (
            forecast("arguments", json!({ "days": 9 })),
            "`days`: 9 is greater than the maximum of 7",
        ),
        (
            forecast("arguments", json!({ "view": { "unit": "K" } })),
            "breaks the schema",
        ),
        (
            forecast("arguments", json!({ "citty": "A" })),
            "did you mean `city`?",
        ),
        (
            forecast("accept", json!({ "days": 2 })),
            "a list of one or more values",
        ),
        (
            forecast("accept", json!({ "days": [8, "two"] })),
            "no value in `accept` fits",
        ),
        (forecast("among", json!(["ping"])), "does not offer it"),
        (
            forecast("among", json!(["forecast", "pong"])),
            "no tool is named `pong`",
        ),
        (forecast("among", json!(["forecast", "forecast"])), "twice"),
        (forecast("args", json!({})), "did you mean `arguments`?"),
        (
            forecast("history", json!([{ "assistant": "Hi" }])),
            "must start with a `user` turn",
        ),
        (
            forecast("history", json!([{ "role": "user" }])),
            "a turn has `user`",
        ),
        (json!({ "prompt": "p" }), "this case has no `tool`"),
        (
            json!({ "prompt": "p", "tool": null, "arguments": { "a": 1 } }),
            "but no call",
        ),
        (json!("words"), "not a JSON object"),
    ] {
        let text = rendered(&cases(&[json!({ "prompt": "fine", "tool": null }), case]));
        assert!(
            text.starts_with("error: ") && text.contains(expected),
            "{text}"
        );
        assert!(text.contains("cases.jsonl:2:"), "{text}");
    }
}

#[test]
fn a_case_may_pin_only_some_of_the_required_arguments() {
    let arguments = json!({ "days": 2, "view": { "unit": "F" } });
    let file = cases(&[json!({ "prompt": "p", "tool": "forecast", "arguments": arguments })]);
    assert_eq!(rendered(&file), "");
}

#[test]
fn an_unrelated_key_is_warned_of_once() {
    let case = json!({ "prompt": "p", "tool": null, "category": "chat" });
    let file = cases(&[case.clone(), case]);
    let severities: Vec<_> = file
        .problems(&tools())
        .iter()
        .map(|own| own.severity)
        .collect();
    assert_eq!((file.cases.len(), severities), (2, vec![Severity::Warning]));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let json = "\u{feff}# mine\r\n\r\n{\"prompt\": \"a\", \"tool\": \"history\", \"arguments\": {\"city\": \"2030-01-31\"}}\r\n  {\"prompt\": \"b\", \"tool\": null}";
    let toml = "\u{feff}[[cases]]\r\nprompt = 'a'\r\ntool = 'history'\r\n[cases.arguments]\r\ncity = 2030-01-31\r\n\r\n[[cases]]\r\nprompt = 'b'";
    let json = CaseFile::parse("a", json, CaseFormat::JsonLines);
    let toml = CaseFile::parse("b", toml, CaseFormat::Toml);
    assert_eq!((rendered(&json), rendered(&toml)), Default::default());
    let lines = |file: &CaseFile| Vec::from_iter(file.cases.iter().map(|case| case.line));
    assert_eq!((lines(&json), lines(&toml)), (vec![3, 4], vec![1, 7]));
    assert_eq!(without_places(json), without_places(toml));
}

#[test]
fn a_fault_in_toml_is_shown_on_the_line_that_holds_it() {
    let parse = |text| rendered(&CaseFile::parse("c.toml", text, CaseFormat::Toml));
    assert!(parse("[[cases]]\nprompt = \"a\"\ntool = \"pong\"").contains("c.toml:3:9"));
    assert!(parse("[[cases]]\nprompt = a b").contains("c.toml:2:"));
    assert!(parse("[[tests]]\nprompt = 'a'").contains("`cases`"));
}

#[test]
fn indented_json_gets_one_message() {
    let text = serde_json::to_string_pretty(&json!({ "prompt": "a", "tool": null })).unwrap();
    let file = CaseFile::parse("c.json", &text, CaseFormat::JsonLines);
    assert_eq!(file.problems(&tools()).len(), 1);
}

#[test]
fn written_cases_read_back_in_both_formats() {
    let history = json!([{ "user": "u" }, { "tool": "ping", "result": { "a": [1] } }]);
    let original = without_places(cases(&[
        json!({ "prompt": "\"\"\"\n[[cases]]\u{1b}", "tool": "history", "accept": { "city": ["A", ""] } }),
        json!({ "prompt": "b", "tool": null, "history": history }),
    ]));
    for format in [CaseFormat::JsonLines, CaseFormat::Toml] {
        let text = format.write(&original).unwrap();
        assert_eq!(without_places(CaseFile::parse("", &text, format)), original);
    }
}

#[test]
fn a_sample_depends_only_on_its_seed() {
    let all: Vec<Value> = (0..50)
        .map(|at| json!({ "prompt": at.to_string(), "tool": null }))
        .collect();
    let sample = |all: &[Value], seed| {
        let mut file = cases(all);
        file.sample(5, seed);
        std::collections::BTreeSet::from_iter(file.cases.into_iter().map(|case| case.prompt))
    };
    let reversed: Vec<Value> = all.iter().rev().cloned().collect();
    assert_eq!(sample(&all, 1).len(), 5);
    assert_eq!(sample(&all, 1), sample(&reversed, 1));
    assert_ne!(sample(&all, 1), sample(&all, 2));
}

#[test]
fn circular_and_exploding_references_end() {
    let mut exploding = json!({ "$ref": "#/$defs/0", "$defs": { "60": {} } });
    for level in 0..60 {
        let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
        exploding["$defs"][level.to_string()] = json!({ "allOf": [next, next] });
    }
    let circular =
        json!({ "allOf": [{ "$ref": "#" }], "properties": { "a": { "$ref": "#/properties/a" } } });
    let problems = |schema: Value| {
        let catalog = Catalog::from_tools([json!({ "name": "t", "inputSchema": schema })]);
        let file = cases(&[json!({ "prompt": "p", "tool": "t", "arguments": { "a": 1 } })]);
        file.problems(&Toolset::new(&catalog).unwrap())
    };
    assert!(
        problems(exploding)[0]
            .message
            .contains("cannot be validated")
    );
    assert!(
        problems(circular)
            .iter()
            .all(|problem| problem.severity == Severity::Warning)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_public_data_sets_load_and_their_own_answers_pass() {
    let read = |name: String| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/eval");
        std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
    };
    let load = |set: &str| {
        let tools =
            Toolset::new(&Catalog::parse(&read(format!("{set}.tools.json"))).unwrap()).unwrap();
        let file = CaseFile::parse(
            set,
            &read(format!("{set}.cases.jsonl")),
            CaseFormat::JsonLines,
        );
        assert_eq!(file.problems(&tools), []);
        (tools, file)
    };
    assert_eq!(load("toole").1.cases.len(), 1990);

    let (tools, mut file) = load("bfcl");
    file.cases.retain(|case| !case.accept.is_empty());
    for case in &mut file.cases {
        let arguments = Value::from(std::mem::take(&mut case.arguments));
        case.prompt = format!("call {} {arguments}", case.tool.as_ref().unwrap());
    }
    let mock = crate::api::Api::start(crate::api::Response::obeying);
    let report = crate::support::report(&crate::support::client(&mock), &tools, &file);
    assert_eq!(
        report.summary.passed.to_string(),
        "367/367",
        "{}",
        report.text(Style::PLAIN)
    );
}

#[test]
fn an_unknown_key_that_may_hold_the_tool_or_its_arguments_is_an_error() {
    let severity = |keys: &str| {
        let text = format!("[[cases]]\nprompt = 'p'\n{keys}");
        CaseFile::parse("c.toml", &text, CaseFormat::Toml).problems(&tools())[0].severity
    };
    assert_eq!(severity("function = 'forecast'"), Severity::Error);
    assert_eq!(
        severity("tool = 'forecast'\ninput = { days = 2 }"),
        Severity::Error
    );
    assert_eq!(
        severity("tool = 'forecast'\ncategory = 'easy'"),
        Severity::Warning
    );
}

#[test]
fn an_array_of_cases_is_read_with_each_ones_line() {
    let text =
        "[\n  {\"prompt\": \"a\",\n   \"tool\": null},\n  {\"prompt\": \"b\", \"tool\": null}\n]";
    let file = CaseFile::parse("c.json", text, CaseFormat::JsonLines);
    assert_eq!(
        Vec::from_iter(file.cases.iter().map(|case| case.line)),
        [2, 4]
    );
}

#[test]
fn a_prompt_of_several_lines_is_the_same_with_any_line_ends() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "[[cases]]\nprompt = \"\"\"a\nb\"\"\"\n".replace('\n', end);
        assert_eq!(
            CaseFile::parse("c.toml", &text, CaseFormat::Toml).cases[0].prompt,
            "a\nb"
        );
    }
}

#[test]
fn half_a_surrogate_pair_is_read_as_a_replacement_character() {
    let case = r#"{"prompt": "Hi \ud83d", "tool": null}"#;
    for text in [case.to_owned(), format!("[{case}]")] {
        let file = CaseFile::parse("cases.json", &text, CaseFormat::JsonLines);
        assert_eq!(file.cases[0].prompt, "Hi \u{fffd}");
    }
}
