#[path = "../../../plaintool-eval/tests/it/mock.rs"]
mod mock;

use serde_json::json;

use crate::api::{Api, Response};
use crate::support::{Folder, Run};

/// A folder with two tools and three cases, of which a model that obeys passes two.
fn project() -> Folder {
    let folder = Folder::new();
    let tool =
        |name| json!({ "name": name, "description": "New.", "inputSchema": { "type": "object" } });
    folder.write(
        "tools.json",
        json!([tool("open"), tool("close")]).to_string(),
    );
    let cases = [
        ("call open", Some("open")),
        ("call close", Some("open")),
        ("hello", None),
    ];
    let lines = cases.map(|(prompt, tool)| json!({ "prompt": prompt, "tool": tool }).to_string());
    folder.write("cases.jsonl", lines.join("\n"));
    folder
}

/// Runs `eval` with none of this machine's variables, so that no real key is ever sent.
fn eval(folder: &Folder, mock: &Api, words: &str) -> Run {
    let fixed = ["eval", "--model", "openai/m", "--base-url", &mock.url];
    Run::of(
        folder
            .command(fixed.into_iter().chain(words.split(' ')))
            .env_clear(),
    )
}

#[test]
fn the_threshold_sets_the_exit_status_and_reruns_are_free() {
    let folder = project();
    let mock = Api::start(Response::obeying);
    let run = |rest: &str| {
        eval(
            &folder,
            &mock,
            &format!("tools.json --cases cases.jsonl {rest}"),
        )
    };
    let report = run("--format json").exits(0).json();
    assert_eq!(report["tool_accuracy"], 2.0 / 3.0);
    assert_eq!(report["cases"][1]["called"], "close");
    run("--min-accuracy 0.9")
        .exits(1)
        .prints("misses the minimum of 90.0%");
    run("--min-accuracy 60% --offline --report out/r.html --report out/r.xml").exits(0);
    run("--min-accuracy 90").exits(2).says("90%");
    assert!(
        folder
            .read("out/r.html")
            .contains("called close instead of open")
    );
    assert!(folder.read("out/r.xml").contains(r#"failures="1""#));
    assert_eq!(mock.received().len(), 3);
    run("--no-cache").exits(0);
    assert_eq!(mock.received().len(), 6);
}

#[test]
fn a_faulty_case_stops_everything_before_the_first_request() {
    let folder = project();
    let mock = Api::start(Response::obeying);
    folder.write(
        "bad.toml",
        "[[cases]]\nprompt = 'a'\n\n[[cases]]\nprompt = 'b'\ntool = \"opne\"\n",
    );
    eval(&folder, &mock, "tools.json --cases bad.toml")
        .exits(2)
        .says("bad.toml:6:")
        .says("did you mean `open`?");
    folder.write("empty.jsonl", "\n");
    eval(&folder, &mock, "tools.json --cases empty.jsonl")
        .exits(2)
        .says("holds no cases");
    assert!(mock.received().is_empty());
}

#[test]
fn an_unanswered_case_cannot_open_the_gate() {
    let mock = Api::start(|request| match request.prompt() {
        "call close" => Response::new(400, "too long"),
        _ => Response::obeying(request),
    });
    let folder = project();
    let words = "tools.json --cases cases.jsonl --min-accuracy 1 --format json";
    let run = eval(&folder, &mock, words)
        .exits(2)
        .says("HTTP 400: too long");
    assert_eq!(run.json()["accuracy"], 1.0);
    eval(&folder, &mock, &format!("{words} --max-errors 1")).exits(0);
}

#[test]
fn doing_worse_than_the_old_tools_by_more_than_noise_exits_with_1() {
    let mock =
        Api::start(
            |request| match request.body["tools"][0]["function"]["description"].as_str() {
                Some("Old.") => Response::obeying(request),
                _ => Response::completion(&[], "No.", "stop"),
            },
        );
    let folder = project();
    folder.write(
        "old.json",
        folder.read("tools.json").replace("New.", "Old."),
    );
    let case =
        |at| json!({ "prompt": format!("call open {{\"n\":{at}}}"), "tool": "open" }).to_string();
    folder.write("cases.jsonl", Vec::from_iter((0..6).map(case)).join("\n"));
    let words = "tools.json --cases cases.jsonl --against old.json";
    eval(&folder, &mock, words).exits(1).prints("0.031  worse");
    eval(&folder, &mock, &format!("{words} --sample 5"))
        .exits(0)
        .prints("not told apart from noise");
}

#[test]
fn drafts_are_added_to_the_file_and_what_was_there_stays() {
    let mock = Api::start(|_| {
        let messages = r#"{"messages": [{"prompt": "Shut it"}]}"#;
        Response::completion(&[("record_messages", messages)], "", "tool_calls")
    });
    let folder = project();
    let own = "# Mine\n[[cases]]\nprompt = 'a'\ntool = 'open'\n[[cases]]\nprompt = 'b'";
    folder.write("cases.toml", own);
    let words = "tools.json --cases cases.toml --generate";
    eval(&folder, &mock, words).exits(0).says("Drafted 1 case");
    let drafted =
        "\n[[cases]]\nprompt = \"Shut it\"\ntool = \"close\"\nmodel_labelled = \"openai/m\"\n";
    assert_eq!(folder.read("cases.toml"), format!("{own}{drafted}"));
    eval(&folder, &mock, words)
        .exits(0)
        .says("Every tool has cases");

    let inline = "cases = [{ prompt = 'a', tool = 'open' }]";
    folder.write("cases.toml", inline);
    eval(&folder, &mock, words).exits(2).says("unchanged");
    assert_eq!(folder.read("cases.toml"), inline);
}

#[test]
fn the_demos_own_cases_fit_its_tools_and_cover_them_all() {
    let mock = Api::start(Response::obeying);
    let report = eval(&Folder::new(), &mock, "demo --format json")
        .exits(0)
        .json();
    assert!(report["scored"].as_u64().unwrap() >= 40);
    assert_eq!(report["uncovered_tools"], json!([]));
}

#[test]
fn a_report_does_not_replace_an_input_and_a_comparison_of_nothing_does_not_pass() {
    let folder = project();
    let mock = Api::start(Response::obeying);
    eval(
        &folder,
        &mock,
        "tools.json --cases cases.jsonl --report tools.json",
    )
    .exits(2)
    .says("would replace");
    folder.write(
        "other.json",
        r#"[{"name": "ping", "inputSchema": {"type": "object"}}]"#,
    );
    folder.write("one.jsonl", r#"{"prompt": "call open", "tool": "open"}"#);
    eval(
        &folder,
        &mock,
        "tools.json --cases one.jsonl --against other.json",
    )
    .exits(2)
    .says("nothing was compared");
}

#[test]
fn a_cut_prompt_and_a_refusal_are_errors_and_are_not_kept() {
    let answer = json!({"content": "Hello."});
    let refusal = json!({"content": null, "refusal": "I cannot help."});
    for (message, tokens, cause) in [
        (&answer, 4096, Some("read only 4096 tokens")),
        (&answer, 2050, Some("read only 2050 tokens")),
        (&answer, 3000, Some("read only 3000 tokens")),
        (&refusal, 6000, Some("refusal")),
        (&answer, 6000, None),
    ] {
        let reply = json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": tokens}});
        let mock = Api::start(move |_| Response::new(200, &reply));
        let folder = project();
        let case = json!({"prompt": "A tall tale. ".repeat(1800), "tool": null});
        folder.write("cases.jsonl", case.to_string());
        let run = eval(&folder, &mock, "tools.json --cases cases.jsonl");
        match cause {
            Some(cause) => run.exits(2).says(cause),
            None => run.exits(0),
        };
        let kept = folder.path(".plaintool/replies").read_dir().unwrap();
        assert_eq!(kept.count(), usize::from(cause.is_none()));
    }
}
