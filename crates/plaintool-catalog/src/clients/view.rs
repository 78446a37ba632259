//! A catalog as one client hands it to its model.

use std::collections::HashSet;

use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{rewrite, undefined_required};
use serde_json::{Value, json};

use super::shapes::PARAMETER_TEXT_LENGTH;
use super::{
    Client, LIMITS, Limit, Shape, Test, Verdict, claude_code, codex, gemini_cli, hits, names,
};
use crate::{Catalog, Tool};

/// What a client's model is given, and why that differs from what the server sent.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct View {
    /// The tools after renaming, cutting and stripping. Dropped tools are absent.
    pub catalog: Catalog,
    /// The worst of the confirmed changes.
    pub verdict: Verdict,
    /// Each limit that was run into, once per tool.
    pub changes: Vec<Change>,
}

/// One limit that a client applied or, if it is unconfirmed, may apply.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change {
    /// The tool's name as the server sent it; `None` for the server as a whole.
    pub tool: Option<String>,
    /// What set the limit off and what the client does.
    pub message: String,
    /// The limit, with its source.
    pub limit: &'static Limit,
}

impl Catalog {
    /// The name that clients are assumed to know this server by.
    pub fn name_in_clients(&self) -> &str {
        self.name.as_deref().unwrap_or("server")
    }

    /// What this client's model is given. Unconfirmed limits are listed, and not applied.
    pub fn view_as(&self, client: Client) -> View {
        let server = self.name_in_clients();
        let mut hits = hits(server, self);
        hits.retain(|(_, hit)| hit.limit.clients.contains(&client));
        hits.dedup_by_key(|(position, hit)| (*position, hit.limit));
        let limits_of = |position: Option<usize>| {
            let start = hits.partition_point(|(at, _)| *at < position);
            let own = hits[start..]
                .iter()
                .take_while(move |(at, _)| *at == position);
            own.map(|(_, hit)| hit.limit)
        };
        let mut instructions = self.instructions.clone();
        for limit in limits_of(None) {
            if let (Test::InstructionsLength(most), Some(text)) = (limit.test, &mut instructions) {
                *text = cut_and_mark(text, most);
            }
        }
        let mut tools = Vec::new();
        let names = names::in_client(client, server, &self.tools);
        for (position, (tool, name)) in self.tools.iter().zip(names).enumerate() {
            if Verdict::of(client, limits_of(Some(position))) < Verdict::ToolDropped {
                tools.push(transform(client, tool, &name, limits_of(Some(position))));
            }
        }
        let changes = hits.iter().map(|(position, hit)| Change {
            tool: position.map(|position| self.tools[position].name().to_owned()),
            message: hit.limit.summary(),
            limit: hit.limit,
        });
        let changes: Vec<Change> = changes.collect();
        let verdict = Verdict::of(client, changes.iter().map(|change| change.limit));
        if verdict == Verdict::ServerDropped {
            tools.clear();
        }
        let catalog = Catalog {
            name: self.name.clone(),
            version: self.version.clone(),
            instructions,
            meta: None,
            tools,
        };
        View {
            catalog,
            verdict,
            changes,
        }
    }
}

fn transform<'a>(
    client: Client,
    tool: &Tool,
    name: &str,
    limits: impl Iterator<Item = &'a Limit>,
) -> Tool {
    let mut tree = tool.json().clone();
    tree.set("name", name.into());
    for limit in limits.filter(|limit| limit.is_confirmed()) {
        match (client, limit.test, tree.get_mut("inputSchema")) {
            (Client::ClaudeCode, Test::Shape(Shape::RootUnion), Some(schema)) => {
                let text = format!("{}\n\n{}", claude_code::flatten(schema), tool.description());
                tree.set("description", text.as_str().into());
            }
            (Client::VsCode, Test::Shape(shape), Some(schema)) => {
                rewrite(schema, 0, &mut |node, depth| {
                    normalize_for_vscode(shape, node, depth)
                });
            }
            _ => {}
        }
    }
    // Codex rewrites a schema that is under its budget too, and a description may just have grown.
    for limit in LIMITS
        .iter()
        .filter(|limit| limit.is_confirmed() && limit.clients.contains(&client))
    {
        if let (Test::SchemaBytes(most), Some(schema)) = (limit.test, tree.get_mut("inputSchema")) {
            *schema = codex::view(schema, most);
        }
        if let (Test::DescriptionLength(most), Some(text)) = (limit.test, tree.text("description"))
        {
            tree.set("description", cut_and_mark(text, most).as_str().into());
        }
    }
    if let (Client::GeminiCli, Some(schema)) = (client, tree.get_mut("inputSchema")) {
        gemini_cli::convert(schema);
    }
    tree.into()
}

fn normalize_for_vscode(shape: Shape, node: &mut Value, depth: usize) {
    match shape {
        Shape::RootUnion | Shape::RootCondition if depth == 0 => node.retain(|keyword| {
            !["oneOf", "anyOf", "allOf", "not", "if", "then", "else"].contains(&keyword)
        }),
        Shape::LongParameterText => {
            if let Some(text) = node.text("description") {
                node.set("description", cut(text, PARAMETER_TEXT_LENGTH).into());
            }
        }
        Shape::TupleItems => {
            if let Some(items @ Value::Array(_)) = node.get_mut("items") {
                *items = json!({"anyOf": items.take()});
            }
        }
        Shape::UndefinedRequired => {
            let undefined: HashSet<String> = undefined_required(node)
                .into_iter()
                .map(str::to_owned)
                .collect();
            if let Some(Value::Array(names)) = node.get_mut("required") {
                names.retain(|name| name.as_str().is_some_and(|name| !undefined.contains(name)));
            }
        }
        _ => {}
    }
}

/// Cuts a text as Claude Code does, the only client that shortens descriptions and instructions.
fn cut_and_mark(text: &str, characters: usize) -> String {
    let kept = cut(text, characters);
    let mark = if kept.len() < text.len() {
        "… [truncated]"
    } else {
        ""
    };
    format!("{kept}{mark}")
}

fn cut(text: &str, characters: usize) -> &str {
    let end = text.char_indices().nth(characters);
    end.map_or(text, |(end, _)| &text[..end])
}
