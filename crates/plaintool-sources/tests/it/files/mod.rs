//! The files source.

mod complete;

use plaintool::ErrorType::{Forbidden, InvalidInput, NotFound, NotSupported, Unavailable};
use plaintool::Result;
use plaintool::testing::TestClient;
use plaintool_sources::{Config, Mode};
use serde_json::{Value, json};

use crate::support::{Project, column, fails, pages};

fn folder(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("outside.txt", "needle outside");
    project.write("notes-old/a.txt", "needle next door");
    std::fs::create_dir(project.path("notes")).unwrap();
    for (name, text) in files {
        project.write(&format!("notes/{name}"), text);
    }
    project
}

fn serve(project: &Project, name: &str) -> TestClient {
    Config::for_folder(&project.path(name))
        .unwrap()
        .load(Mode::Serve)
        .unwrap()
        .server
        .test_client()
        .live()
}

fn read(client: &TestClient, path: &str) -> Result<Value> {
    client.call("read_file", json!({ "path": path }))
}

fn paths(client: &TestClient, tool: &str, arguments: Value) -> Vec<Value> {
    column(&pages(client, tool, arguments), "path")
}

#[test]
fn listing_pages_through_the_tree_in_order() {
    let project = folder(&[
        ("a/b/c.md", "12345"),
        ("a/z.txt", ""),
        ("a.md", ""),
        ("a-b.MD", ""),
        ("b/é.md", ""),
    ]);
    let client = serve(&project, "notes");
    let list = |arguments| paths(&client, "list_files", arguments);
    for limit in [1, 2, 100] {
        assert_eq!(
            list(json!({ "limit": limit })),
            [
                "a", "a/b", "a/b/c.md", "a/z.txt", "a-b.MD", "a.md", "b", "b/é.md"
            ]
        );
    }
    assert_eq!(
        list(json!({"glob": "*.md", "limit": 1})),
        ["a/b/c.md", "a-b.MD", "a.md", "b/é.md"]
    );
    assert_eq!(list(json!({"glob": "a/**/*.md"})), ["a/b/c.md"]);
    assert_eq!(
        list(json!({"path": "./a/", "recursive": false})),
        ["a/b", "a/z.txt"]
    );
    let one = client.call("list_files", json!({"path": "a/b"})).unwrap();
    assert_eq!(
        one["items"],
        json!([{"path": "a/b/c.md", "kind": "file", "bytes": 5}])
    );
    fails(
        client.call("list_files", json!({"glob": "{a"})),
        InvalidInput,
        "glob",
    );
}

#[test]
fn searching_finds_lines_across_pages() {
    let long = format!("{}needle{}", "é".repeat(900), "x".repeat(900));
    let project = folder(&[
        ("a.txt", "Needle\r\nhay\r\nneedle (c++)\r\n"),
        ("b/long.txt", &long),
        ("c.bin", "\0needle"),
    ]);
    let client = serve(&project, "notes");
    let lines = |arguments| column(&pages(&client, "search_files", arguments), "line");
    assert_eq!(lines(json!({"query": "needle", "limit": 1})), [1, 3, 1]);
    assert_eq!(lines(json!({"query": "(c++)"})), [3]);
    assert_eq!(
        lines(json!({"query": "Needle", "case_sensitive": true})),
        [1]
    );
    assert_eq!(
        lines(json!({"query": "^(hay|needle)$", "regex": true, "path": "a.txt"})),
        [1, 2]
    );
    let found = &client
        .call("search_files", json!({"query": "needle", "glob": "b/*"}))
        .unwrap()["items"][0];
    assert!(found["text"].as_str().unwrap().contains("éneedlex"));
    assert_eq!(found["truncated"], true);
    fails(
        client.call("search_files", json!({"query": "(", "regex": true})),
        InvalidInput,
        "query",
    );
}

#[test]
fn a_long_file_is_read_whole_across_pages() {
    let text = "a \"line\" of \u{1}text 😀\n".repeat(5000) + &"😀".repeat(30_000);
    let project = folder(&[("long.txt", &text)]);
    let client = serve(&project, "notes");
    let parts = pages(&client, "read_file", json!({"path": "long.txt"}));
    assert_eq!(
        String::from_iter(parts.iter().map(|part| part["text"].as_str().unwrap())),
        text
    );
    assert_eq!(
        parts[1]["line"],
        parts[0]["text"].as_str().unwrap().lines().count() + 1
    );
    let last_line = client
        .call("read_file", json!({"path": "long.txt", "start_line": 5001}))
        .unwrap();
    assert!(last_line["text"].as_str().unwrap().starts_with("😀😀"));
    fails(
        client.call("read_file", json!({"path": "long.txt", "start_line": 5002})),
        InvalidInput,
        "ends before",
    );

    project.write("notes/long.txt", "x".repeat(5 << 20));
    assert!(read(&client, "long.txt").unwrap()["next_cursor"].is_string());
    let stale = json!({"path": "long.txt", "cursor": parts[0]["next_cursor"]});
    fails(client.call("read_file", stale), InvalidInput, "has changed");
}

#[test]
fn text_is_read_however_it_was_saved() {
    let project = folder(&[
        ("bom.txt", "\u{feff}café"),
        ("empty.txt", ""),
        ("image.png", "\u{89}PNG\0"),
    ]);
    project.write(
        "notes/utf16.txt",
        Vec::from_iter("\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    project.write("notes/latin.txt", b"caf\xe9");
    let client = serve(&project, "notes");
    assert_eq!(
        read(&client, "bom.txt").unwrap(),
        json!({"text": "café", "line": 1})
    );
    assert_eq!(read(&client, "utf16.txt").unwrap()["text"], "café");
    assert_eq!(read(&client, "empty.txt").unwrap()["text"], "");
    assert_eq!(
        read(&client, "latin.txt").unwrap(),
        json!({"text": "café", "line": 1, "encoding": "windows-1252"})
    );
    assert_eq!(
        paths(&client, "search_files", json!({"query": "CAFÉ"})),
        ["bom.txt", "latin.txt", "utf16.txt"]
    );
    fails(read(&client, "image.png"), NotSupported, "binary");
    fails(read(&client, "."), InvalidInput, "is a folder");
}

const HIDDEN: [&str; 8] = [
    ".env",
    ".notes/a.txt",
    "ID_RSA",
    "tls/server.PEM",
    "build/out.txt",
    "a.log",
    "sub/local.txt",
    "sub/sub/b.log",
];

fn folder_with_hidden_files() -> Project {
    let mut files = HIDDEN.map(|name| (name, "needle")).to_vec();
    files.extend([
        ("local.txt", "needle"),
        ("sub/keep.log", "needle"),
        ("sub/subway.txt", "needle"),
    ]);
    files.extend([
        (".gitignore", "\u{feff}build/\r\n*.log\r\n!*.PEM\r\n"),
        ("sub/.ignore", "/local.txt\n!keep.log\n/way.txt"),
    ]);
    folder(&files)
}

#[test]
fn dotfiles_keys_and_ignored_files_are_hidden_from_every_tool() {
    let project = folder_with_hidden_files();
    let client = serve(&project, "notes");
    let visible = ["local.txt", "sub/keep.log", "sub/subway.txt"];
    assert_eq!(
        paths(&client, "search_files", json!({"query": "needle"})),
        visible
    );
    assert_eq!(paths(&client, "list_files", json!({"glob": "*"})), visible);
    for path in HIDDEN {
        fails(read(&client, path), NotFound, "hidden");
        fails(
            client.call("search_files", json!({"query": "needle", "path": path})),
            NotFound,
            "hidden",
        );
    }
    fails(
        client.call("list_files", json!({"path": "build"})),
        NotFound,
        "hidden",
    );
}

#[test]
fn the_source_chooses_what_is_hidden() {
    let project = folder_with_hidden_files();
    let readable = |keys: &str| {
        let client = project.client(&format!(
            "name = 'x'\n[sources.s]\nkind = 'files'\npath = 'notes'\nexplore = true\n{keys}"
        ));
        Vec::from_iter(
            HIDDEN
                .into_iter()
                .filter(|path| read(&client, path).is_ok()),
        )
    };
    assert_eq!(readable("show_hidden = true"), [".notes/a.txt"]);
    assert_eq!(readable("show_keys = true"), ["ID_RSA", "tls/server.PEM"]);
    assert_eq!(
        readable("show_ignored = true\nexclude = ['sub/']"),
        ["build/out.txt", "a.log"]
    );
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let project = folder(&[("a/b.txt", "")]);
    let client = serve(&project, "notes");
    for path in [
        "../outside.txt",
        "../notes-old/a.txt",
        "a/../../outside.txt",
    ] {
        fails(read(&client, path), Forbidden, "leads out");
    }
    fails(
        read(&client, project.path("outside.txt").to_str().unwrap()),
        NotFound,
        "top of the folder",
    );
    fails(read(&client, "a/b.txt\0"), NotFound, "");
}

#[test]
#[cfg(unix)]
fn a_link_works_only_if_its_target_may_be_seen() {
    let project = folder(&[("a.txt", "needle"), (".env", "needle")]);
    let link = |target: &str, name| std::os::unix::fs::symlink(target, project.path(name)).unwrap();
    link("notes", "linked-root");
    link("a.txt", "notes/inside");
    link("../outside.txt", "notes/escape");
    link(
        project.path("outside.txt").to_str().unwrap(),
        "notes/absolute",
    );
    link("../notes-old", "notes/door");
    link(".env", "notes/peek");
    link(".", "notes/loop");
    let _socket = std::os::unix::net::UnixListener::bind(project.path("notes/socket")).unwrap();

    let client = project
        .client("name = 'x'\n[sources.s]\nkind = 'files'\npath = 'linked-root'\nexplore = true");
    assert_eq!(read(&client, "inside").unwrap()["text"], "needle");
    for path in ["escape", "absolute", "door/a.txt"] {
        fails(read(&client, path), Forbidden, "leads out");
    }
    for path in ["peek", "loop/.env", "socket"] {
        fails(read(&client, path), NotFound, "");
    }
    assert_eq!(paths(&client, "list_files", json!({})), ["a.txt", "inside"]);
    assert_eq!(
        paths(&client, "search_files", json!({"query": "needle"})),
        ["a.txt", "inside"]
    );
}

#[test]
fn a_folder_that_goes_away_is_unavailable_until_it_is_back() {
    let project = folder(&[("a.txt", "old")]);
    let client = serve(&project, "notes");
    std::fs::remove_dir_all(project.path("notes")).unwrap();
    fails(read(&client, "a.txt"), Unavailable, "cannot be opened");
    project.write("notes/a.txt", "new");
    assert_eq!(read(&client, "a.txt").unwrap()["text"], "new");
}

#[test]
fn accents_match_however_they_are_encoded() {
    let project = folder(&[
        ("cafe\u{301}.md", "A cafe\u{301}\u{a0}noir (1)."),
        ("prive\u{301}/a.md", "A café noir (1)."),
        (".gitignore", "privé/"),
    ]);
    let client = serve(&project, "notes");
    let found = paths(
        &client,
        "search_files",
        json!({"query": "CAFÉ noir (1)", "glob": "*.md"}),
    );
    assert_eq!(found, ["cafe\u{301}.md"]);
    assert_eq!(
        paths(&client, "list_files", json!({"glob": "café*"})),
        found
    );
    assert!(read(&client, "café.md").is_ok());
    fails(read(&client, "privé/a.md"), NotFound, "hidden");
}

#[test]
fn the_ignore_files_of_the_repository_around_the_folder_count() {
    let project = folder(&[("a.md", ""), ("a.local", ""), ("drafts/b.md", "")]);
    project.write(".gitignore", "*.local\n/notes/drafts\n/a.md\n");
    let list = || paths(&serve(&project, "notes"), "list_files", json!({}));
    project.write(".git/HEAD", "");
    assert_eq!(list(), ["a.md"]);
    fails(
        read(&serve(&project, "notes"), "drafts/b.md"),
        NotFound,
        "hidden",
    );
    project.write("notes/.git/HEAD", "");
    assert_eq!(list(), ["a.local", "a.md", "drafts", "drafts/b.md"]);
}

#[test]
fn a_private_key_is_hidden_under_any_name() {
    let (header, body) = ("-----BEGIN PRIVATE KEY-----", "MIIE".repeat(16));
    let project = folder(&[
        ("deploy", &format!("{header}\r\n{body}\r\n")),
        (
            "project-1.json",
            &json!({"private_key": format!("{header}\n{body}")}).to_string(),
        ),
        (
            "guide.md",
            &format!("It starts with {header} and then MIIE."),
        ),
    ]);
    let client = serve(&project, "notes");
    assert_eq!(
        paths(&client, "search_files", json!({"query": "MIIE"})),
        ["guide.md"]
    );
    for path in ["deploy", "project-1.json"] {
        fails(read(&client, path), Forbidden, "private key");
    }
}
