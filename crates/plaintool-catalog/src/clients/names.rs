//! The names that clients give their models for a server's tools.

use std::collections::{HashMap, HashSet};

use super::Client;
use crate::Tool;

/// The longest name in Codex, with its namespace `mcp__<server>__`.
const CODEX_LENGTH: usize = 128;
/// The longest name in Gemini CLI, and how much it keeps of each end of a longer one.
const GEMINI_CLI_LENGTH: usize = 63;
const GEMINI_CLI_END: usize = 30;

/// The name that the model calls each tool by, for the clients whose scheme is known.
pub(super) fn in_client(client: Client, server: &str, tools: &[Tool]) -> Vec<String> {
    let names = tools.iter().map(Tool::name);
    match client {
        Client::ClaudeCode => names
            .map(|name| sanitize_utf16(&format!("mcp__{server}__{name}"), "_-"))
            .collect(),
        Client::Codex => in_codex(server, tools),
        Client::GeminiCli => names.map(|name| in_gemini_cli(server, name)).collect(),
        _ => names.map(str::to_owned).collect(),
    }
}

/// For each tool, whether Claude Code gives it the name of an earlier, differently named one.
pub(super) fn clashes_in_claude_code(tools: &[Tool]) -> impl Iterator<Item = bool> {
    let mut first_with = HashMap::new();
    tools.iter().map(Tool::name).map(move |name| {
        let first = first_with.entry(sanitize_utf16(name, "_-")).or_insert(name);
        *first != name
    })
}

/// Codex sends the server's name apart, as a namespace. A hash ends a long or ambiguous name.
fn in_codex(server: &str, tools: &[Tool]) -> Vec<String> {
    let sanitize = |name: &str| name.replace(|each: char| !each.is_ascii_alphanumeric(), "_");
    let room = CODEX_LENGTH.saturating_sub(sanitize(&format!("mcp__{server}__")).len());
    let mut uses: HashMap<String, usize> = HashMap::new();
    for name in tools.iter().map(Tool::name).collect::<HashSet<_>>() {
        *uses.entry(sanitize(name)).or_default() += 1;
    }
    let rename = |original: &str| {
        let mut name = sanitize(original);
        if name.len() > room || uses[&name] > 1 {
            let identity = [server, server, "", original, original].join("\0");
            let hash = sha1_smol::Sha1::from(identity).digest().to_string();
            let suffix = format!("_{}", &hash[..12]);
            name.truncate(room.saturating_sub(suffix.len()));
            name += &suffix;
        }
        name
    };
    tools.iter().map(Tool::name).map(rename).collect()
}

fn in_gemini_cli(server: &str, tool: &str) -> String {
    let name = sanitize_utf16(&format!("mcp_{server}_{tool}"), "_-.:");
    if name.len() <= GEMINI_CLI_LENGTH {
        return name;
    }
    let end = &name[name.len() - GEMINI_CLI_END..];
    format!("{}...{end}", &name[..GEMINI_CLI_END])
}

/// Writes `_` for all but letters, digits and `others`: twice for an emoji, as JavaScript does.
fn sanitize_utf16(name: &str, others: &str) -> String {
    let is_kept = |each: &char| each.is_ascii_alphanumeric() || others.contains(*each);
    name.encode_utf16()
        .map(|unit| char::from_u32(unit.into()).filter(is_kept).unwrap_or('_'))
        .collect()
}
