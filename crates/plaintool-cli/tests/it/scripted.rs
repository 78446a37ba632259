//! A stdio server written in shell, whose answers each test chooses.

use serde_json::{Value, json};

use crate::support::{Folder, Run};

const TEMPLATE: &str = r#"
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
refuse() { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":%s,"message":"No."}}\n' "$id" "$1"; }
receive() { read -r line && printf '%s\n' "$line" >>received; }
greet() { reply '{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}'; }
discovered() { reply '{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"new"}}}'; }
@BEFORE@
while receive; do
  id=${line#*\"id\":}; id=${id%%,*}
  case $line in
    @CASES@
    *'"server/discover"'*) refuse -32601 ;;
    *'"initialize"'*) greet ;;
    *'"tools/list"'*) reply '{"tools":[@TOOL@]}' ;;
    *'"tools/call"'*) reply '{"content":[{"type":"text","text":"{\"done\":true}"}]}' ;;
  esac
done
@AFTER@
"#;

/// By default a well-behaved legacy server with one tool, `act`.
pub struct Scripted {
    pub folder: Folder,
    script: String,
    tool: Value,
}

impl Scripted {
    pub fn new() -> Self {
        let schema = json!({"type": "object", "properties": {"zip": {"type": "string"}, "days": {"type": "integer"}}});
        Self {
            folder: Folder::new(),
            script: TEMPLATE.to_owned(),
            tool: json!({"name": "act", "inputSchema": schema}),
        }
    }

    pub fn modern() -> Self {
        Self::new()
            .on("server/discover", "discovered")
            .on("initialize", "refuse -32601")
    }

    /// Runs `action` for each message that holds this string. The first match wins.
    pub fn on(self, string: &str, action: &str) -> Self {
        self.insert("@CASES@", &format!("*'\"{string}\"'*) {action} ;;"))
    }

    pub fn at_start(self, action: &str) -> Self {
        self.insert("@BEFORE@", action)
    }

    pub fn at_end_of_input(self, action: &str) -> Self {
        self.insert("@AFTER@", action)
    }

    pub fn with_tool_field(mut self, key: &str, value: Value) -> Self {
        self.tool[key] = value;
        self
    }

    fn insert(mut self, place: &str, text: &str) -> Self {
        self.script = self.script.replace(place, &format!("{text}\n{place}"));
        self
    }

    /// Writes the server to `server.sh`.
    pub fn save(&self) -> &Folder {
        let script = self.script.replace("@TOOL@", &self.tool.to_string());
        let script = ["@BEFORE@", "@CASES@", "@AFTER@"]
            .iter()
            .fold(script, |script, place| script.replace(place, ""));
        self.folder.write("server.sh", script);
        &self.folder
    }

    pub fn command(&self, args: &[&str]) -> std::process::Command {
        self.save()
            .command(args.iter().chain(&["--", "sh", "server.sh"]))
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Every message that the server has read.
    pub fn received(&self) -> Vec<Value> {
        self.folder
            .read("received")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The parameters of each call.
    pub fn calls(&self) -> Vec<Value> {
        let calls = self
            .received()
            .into_iter()
            .filter(|message| message["method"] == "tools/call");
        calls.map(|call| call["params"].clone()).collect()
    }
}
