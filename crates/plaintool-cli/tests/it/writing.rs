//! No command loses a file, whether others run beside it or the disk is full.

use std::process::{Command, Stdio};

use crate::install::json_in;
use crate::support::{Folder, Run};

#[test]
fn installs_at_once_into_one_file_all_arrive() {
    let folder = Folder::new();
    let start = |number| {
        let line = format!("install --client claude-code --no-check --name s{number} -- server");
        let mut command = folder.command(line.split(' '));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in Vec::from_iter((0..12).map(start)) {
        assert!(child.wait().unwrap().success());
    }
    let servers = &json_in(&folder, ".mcp.json")["mcpServers"];
    assert_eq!(servers.as_object().unwrap().len(), 12);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    for (line, file, old) in [
        ("init shop.db --force", "plaintool.toml", "# Mine.\n"),
        ("check tools.json --report r.html", "r.html", "Mine."),
        (
            "check tools.json --write-baseline b",
            "b",
            r#"{"accepted": []}"#,
        ),
        ("docs tools.json --out . --force", "spec.md", "Mine."),
        (
            "install --client claude-code --no-check --name a -- a",
            ".mcp.json",
            "{}",
        ),
    ] {
        let folder = Folder::new();
        let database = rusqlite::Connection::open(folder.path("shop.db")).unwrap();
        let table = "CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT)";
        database.execute_batch(table).unwrap();
        folder.write("tools.json", r#"[{"name": "a"}]"#);
        folder.write(file, old);
        // With no room for any file, every write fails as it does on a full disk.
        let mut command = Command::new("sh");
        command.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$@""#, "sh"]);
        command.arg(env!("CARGO_BIN_EXE_plaintool"));
        command.args(line.split(' ')).current_dir(folder.path(""));
        Run::of(&mut command).exits(2).says("cannot write");
        assert_eq!(folder.read(file), old);
        assert_eq!(folder.path("").read_dir().unwrap().count(), 3, "{line}");
    }
}
