//! JSON in which JavaScript has cut an emoji in two.

use crate::scripted::Scripted;
use crate::support::Folder;

const WRITTEN: &str = r"\ud83d \uDE00 \ud83d\ud83d\ude00 \\ud83d \\\ud83d";
const READ: &str = "\u{fffd} \u{fffd} \u{fffd}😀 \\ud83d \\\u{fffd}";

#[test]
fn a_description_and_a_result_are_read() {
    let list = format!(r#"{{"tools":[{{"name":"act","description":"{WRITTEN}"}}]}}"#);
    let result = format!(r#"{{"content":[{{"type":"text","text":"{WRITTEN}"}}]}}"#);
    let server = Scripted::new()
        .on("tools/list", &format!("reply '{list}'"))
        .on("tools/call", &format!("reply '{result}'"));
    server.folder.write("tools.json", list);
    for run in [
        server.run(&["list", "--format", "json"]),
        (server.folder).run(["list", "tools.json", "--format", "json"]),
    ] {
        assert_eq!(run.exits(0).json()["tools"][0]["description"], READ);
    }
    let result = server.run(&["call", "act"]).exits(0).json();
    assert_eq!(result["content"][0]["text"], READ);
}

#[test]
fn a_clients_config_is_read_and_keeps_its_bytes() {
    let folder = Folder::new();
    let history = format!(r#""history": "{WRITTEN}""#);
    folder.write(".mcp.json", format!(r#"{{{history}, "mcpServers": {{}}}}"#));
    let install = "install --client claude-code --name a --no-check -- a";
    folder.run(install.split(' ')).exits(0);
    assert!(folder.read(".mcp.json").contains(&history));
    folder.run(["check", ".mcp.json"]).exits(0).says("1 server");
}
