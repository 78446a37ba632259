//! A result is complete, or says what it leaves out.

use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use super::*;

/// The paths of each reason, or its count where it names none.
fn left_out(pages: &[Value]) -> Value {
    let groups = pages.iter().filter_map(|page| page["left_out"].as_array());
    let entry = |group: &Value| {
        let which = group.get("paths").unwrap_or(&group["count"]);
        json!([group["reason"], which])
    };
    groups.flatten().map(entry).collect()
}

fn whole_text(client: &TestClient, path: &str) -> String {
    let parts = pages(client, "read_file", json!({ "path": path }));
    parts
        .iter()
        .map(|part| part["text"].as_str().unwrap())
        .collect()
}

#[test]
fn a_log_with_holes_is_text() {
    let late = format!("{}\0\0\0needle\nneedle\n", "a line\n".repeat(53_000));
    let rotated = format!("{}needle\n", "\0".repeat(200_000));
    let project = folder(&[
        ("early.log", "a line\n\0needle\n"),
        ("late.log", &late),
        ("rotated.log", &rotated),
    ]);
    let client = serve(&project, "notes");
    let found = pages(&client, "search_files", json!({"query": "needle"}));
    assert_eq!(column(&found, "line"), [2, 53_001, 53_002, 1]);
    assert_eq!(column(&found, "text"), ["needle"; 4]);
    assert_eq!(left_out(&found), json!([]));
    assert!(whole_text(&client, "late.log") == late);
}

#[test]
fn a_word_is_found_in_a_file_of_mixed_encodings() {
    let gap = b"a line\n".repeat(9000);
    for (start, end) in [
        (&b"caf\xC3 is cut\n"[..], "München".as_bytes()),
        (b"price \xA3 5\n", "München".as_bytes()),
        ("Köln\n".as_bytes(), b"M\xFCnchen"),
        ("\u{feff}city\n".as_bytes(), b"M\xFCnchen"),
        (b"size;\xB5m;\xB0C\n", b"M\xFCnchen"),
    ] {
        let project = folder(&[("empty.txt", "")]);
        project.write("notes/mixed.log", [start, &gap, end].concat());
        let client = serve(&project, "notes");
        let found = pages(&client, "search_files", json!({"query": "münchen"}));
        assert_eq!(column(&found, "text"), ["München"], "{start:?}");
        assert_eq!(column(&found, "line"), [9002]);
    }
}

#[test]
fn text_in_any_encoding_is_found_and_read_across_pages() {
    let text = |line: &str| "id;city\n".repeat(9000) + &format!("7;{line}\n").repeat(9000) + "end";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
    };
    for (line, encode) in [
        (
            "München",
            &(|text: &str| WINDOWS_1252.encode(text).0.into()) as &dyn Fn(&str) -> Vec<u8>,
        ),
        ("Нижний Новгород", &|text| {
            WINDOWS_1251.encode(text).0.into()
        }),
        ("東京の天気です", &|text| {
            SHIFT_JIS.encode(text).0.into()
        }),
        ("Zoë 😀😀😀", &|text| utf16(text, u16::to_le_bytes)),
        ("Zoë 😀😀😀", &|text| utf16(text, u16::to_be_bytes)),
        ("Zoë 😀😀😀", &|text| {
            format!("\u{feff}{text}").into()
        }),
    ] {
        let project = folder(&[]);
        project.write("notes/a.csv", encode(&text(line)));
        let client = serve(&project, "notes");
        let found = pages(
            &client,
            "search_files",
            json!({"query": line, "limit": 1000}),
        );
        assert!(
            column(&found, "line") == Vec::from_iter(9001..=18_000),
            "{line}"
        );
        assert!(whole_text(&client, "a.csv") == text(line), "{line}");
        let last = client.call("read_file", json!({"path": "a.csv", "start_line": 18_000}));
        assert_eq!(last.unwrap()["text"], format!("7;{line}\nend"));
    }
}

#[test]
fn a_line_may_end_in_a_carriage_return_alone() {
    let project = folder(&[("mac.csv", "needle\rhay\rneedle\r")]);
    let client = serve(&project, "notes");
    let found = pages(
        &client,
        "search_files",
        json!({"query": "needle", "limit": 1}),
    );
    assert_eq!(column(&found, "line"), [1, 3]);
    let rest = client.call("read_file", json!({"path": "mac.csv", "start_line": 2}));
    assert_eq!(rest.unwrap()["text"], "hay\rneedle\r");
}

#[test]
fn a_broken_byte_does_not_spoil_the_text_around_it() {
    let project = folder(&[]);
    project.write("notes/a.log", b"M\xc3\xbcnchen\n\xff\n");
    assert_eq!(
        read(&serve(&project, "notes"), "a.log").unwrap(),
        json!({"text": "München\n\u{fffd}\n", "line": 1, "lossy": true})
    );
}

#[test]
fn what_is_not_searched_is_told_once() {
    let deep = "d/".repeat(129);
    let project = folder(&[
        ("a.pdf", "%PDF-1.7\nneedle"),
        ("b.txt", "needle"),
        ("c.png", "\u{89}PNG\r\n\u{1a}\n\0needle"),
        (&format!("{deep}a.txt"), "needle"),
        ("e.txt", "needle"),
    ]);
    let client = serve(&project, "notes");
    let found = pages(
        &client,
        "search_files",
        json!({"query": "needle", "limit": 1}),
    );
    assert_eq!(column(&found, "path"), ["b.txt", "e.txt"]);
    assert_eq!(
        left_out(&found),
        json!([
            ["binary, not text", ["a.pdf"]],
            ["binary, not text", ["c.png"]],
            [
                "too deep; pass it as `path` to go on",
                [deep.trim_end_matches('/')]
            ],
        ])
    );
    let below = paths(
        &client,
        "search_files",
        json!({"query": "needle", "path": deep}),
    );
    assert_eq!(below, [format!("{deep}a.txt")]);
}

#[test]
#[cfg(target_os = "linux")]
fn what_the_system_keeps_from_us_is_named() {
    use std::os::unix::{ffi::OsStrExt, fs::PermissionsExt};

    let project = folder(&[("closed/a.txt", "needle"), ("closed.txt", "needle")]);
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.txt");
    std::fs::write(project.path("notes").join(name), "needle").unwrap();
    let allow = |mode| {
        for path in ["notes/closed", "notes/closed.txt"] {
            std::fs::set_permissions(project.path(path), PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    allow(0);
    let mut expected = vec![json!(["its name is not Unicode", ["caf\u{fffd}.txt"]])];
    // Root reads them all the same.
    if std::fs::read(project.path("notes/closed.txt")).is_err() {
        expected.push(json!(["cannot be read", ["closed", "closed.txt"]]));
    }
    let found = pages(
        &serve(&project, "notes"),
        "search_files",
        json!({"query": "needle"}),
    );
    allow(0o700);
    assert_eq!(left_out(&found), json!(expected));
}

#[test]
fn credentials_are_held_back_whatever_is_searched_for() {
    let key = format!(
        "{}-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: GnuPG v2\n\n{}\n",
        "a tiger\n".repeat(8190),
        "lQOY".repeat(16)
    );
    let held = [
        ("prod.env.bak", "A=tiger"),
        ("secrets.yaml~", "a: tiger"),
        ("terraform.tfvars", "a = \"tiger\""),
        ("kubeconfig", "tiger"),
        ("master.key", "tiger"),
        ("database.yml", "production:\n  password: tiger\n"),
        ("export.csv", "name,url,username,password\na,b,c,tiger\n"),
        ("backup.asc", &key),
    ];
    let served = [
        ("Q3 pitch.key", "PK\u{3}\u{4}\0"),
        ("zoo.yml", "animal: tiger"),
    ];
    let project = folder(&[&held[..], &served].concat());
    let client = serve(&project, "notes");
    for query in ["tiger", "lion"] {
        let found = pages(&client, "search_files", json!({ "query": query }));
        assert_eq!(column(&found, "path").len(), usize::from(query == "tiger"));
        assert_eq!(
            left_out(&found),
            json!([
                ["binary, not text", ["Q3 pitch.key"]],
                ["held back, as it may hold credentials", held.len()],
            ])
        );
    }
    for (path, _) in held {
        assert!(read(&client, path).is_err(), "{path}");
    }
    assert_eq!(
        paths(&client, "list_files", json!({"glob": "*.key"})),
        ["Q3 pitch.key"]
    );
}

#[test]
#[cfg(unix)]
fn a_link_inside_the_folder_works_however_it_is_spelled() {
    let project = folder(&[("sub/a.txt", "needle"), (".env", "needle")]);
    let link = |target: std::path::PathBuf, name| {
        std::os::unix::fs::symlink(target, project.path(name)).unwrap();
    };
    link("notes".into(), "alias");
    link(project.path("notes/sub/a.txt"), "notes/absolute");
    link(project.path("alias/sub/a.txt"), "notes/aliased");
    link("../notes/absolute".into(), "notes/around");
    link(project.path("notes/sub"), "notes/door");
    link(project.path("notes/.env"), "notes/peek");
    link("gone".into(), "notes/stale");
    let client = serve(&project, "notes");
    for path in ["absolute", "aliased", "around", "door/a.txt"] {
        assert_eq!(read(&client, path).unwrap()["text"], "needle");
    }
    fails(read(&client, "peek"), NotFound, "hidden");
    let found = pages(&client, "search_files", json!({"query": "needle"}));
    assert_eq!(
        column(&found, "path"),
        ["absolute", "aliased", "around", "sub/a.txt"]
    );
    assert_eq!(
        left_out(&found),
        json!([
            [
                "a link to a folder; pass it as `path` to enter it",
                ["door"]
            ],
            [
                "a link that leads out of the folder, or to nothing",
                ["stale"]
            ],
        ])
    );
}

#[test]
fn a_large_folder_is_paged_whole_and_a_new_file_is_seen_at_once() {
    let project = folder(&[]);
    let mut names = Vec::from_iter((0..450).map(|number| format!("big/{number:03}.txt")));
    for name in &names {
        project.write(&format!("notes/{name}"), "");
    }
    let client = serve(&project, "notes");
    assert_eq!(paths(&client, "list_files", json!({"path": "big"})), names);
    project.write("notes/big/new.txt", "new");
    names.push("big/new.txt".into());
    assert_eq!(read(&client, "big/new.txt").unwrap()["text"], "new");
    assert_eq!(paths(&client, "list_files", json!({"path": "big"})), names);
}
