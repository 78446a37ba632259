//! A catalog as one client hands it to its model.

use std::collections::HashSet;

use super::shapes::PARAMETER_TEXT_LENGTH;
use super::{Client, Hit, LIMITS, Limit, Shape, Test, Verdict, codex, server_hits, tool_hits};
use crate::keywords::{rewrite, undefined_required};
use crate::{Catalog, Json, Tool};

/// What a client's model is given, and why that differs from what the server sent.
#[derive(Debug, Clone)]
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
        let mut changes = changes_of(client, None, server_hits(self));
        let mut instructions = self.instructions.clone();
        for change in &changes {
            if let (Test::InstructionsLength(most), Some(text)) =
                (change.limit.test, &mut instructions)
            {
                *text = cut(text, most).to_owned();
            }
        }
        let mut tools = Vec::new();
        for tool in &self.tools {
            let own = changes_of(client, Some(tool.name()), tool_hits(server, tool));
            let limits = || own.iter().map(|change| change.limit);
            if Verdict::of(client, limits()) < Verdict::ToolDropped {
                tools.push(transform(client, server, tool, limits()));
            }
            changes.extend(own);
        }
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

fn changes_of(client: Client, tool: Option<&str>, mut hits: Vec<Hit>) -> Vec<Change> {
    hits.retain(|hit| hit.limit.clients.contains(&client));
    hits.dedup_by_key(|hit| hit.limit);
    let change = |Hit { limit, .. }| Change {
        tool: tool.map(str::to_owned),
        message: limit.summary(),
        limit,
    };
    hits.into_iter().map(change).collect()
}

fn transform<'a>(
    client: Client,
    server: &str,
    tool: &Tool,
    limits: impl Iterator<Item = &'a Limit>,
) -> Tool {
    let mut tree = tool.tree().clone();
    tree.set("name", rename(client, server, tool.name()).as_str().into());
    for limit in limits.filter(|limit| limit.is_confirmed()) {
        match (limit.test, tree.get_mut("inputSchema")) {
            (Test::DescriptionLength(most), _) => {
                tree.set("description", cut(tool.description(), most).into());
            }
            (Test::Shape(shape), Some(schema)) if client == Client::VsCode => {
                rewrite(schema, 0, &mut |node, depth| {
                    normalize_for_vscode(shape, node, depth)
                });
            }
            _ => {}
        }
    }
    // Codex rewrites every schema, whether or not it is over the budget.
    for limit in LIMITS
        .iter()
        .filter(|limit| limit.clients.contains(&client))
    {
        if let (Test::SchemaBytes(most), Some(schema)) = (limit.test, tree.get_mut("inputSchema")) {
            *schema = codex::view(schema, most);
        }
    }
    tree.into()
}

fn normalize_for_vscode(shape: Shape, node: &mut Json, depth: usize) {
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
            if let Some(items @ Json::Array(_)) = node.get_mut("items") {
                *items = Json::Object(vec![("anyOf".into(), std::mem::take(items))]);
            }
        }
        Shape::UndefinedRequired => {
            let undefined: HashSet<String> = undefined_required(node)
                .into_iter()
                .map(str::to_owned)
                .collect();
            if let Some(Json::Array(names)) = node.get_mut("required") {
                names.retain(|name| name.as_str().is_some_and(|name| !undefined.contains(name)));
            }
        }
        _ => {}
    }
}

/// The name that the model calls, for the clients whose scheme is known.
fn rename(client: Client, server: &str, tool: &str) -> String {
    let sanitize = |name: String, others: &str| {
        name.replace(
            |each: char| !each.is_ascii_alphanumeric() && !others.contains(each),
            "_",
        )
    };
    match client {
        Client::ClaudeCode => sanitize(format!("mcp__{server}__{tool}"), "_-"),
        Client::GeminiCli => {
            let name = sanitize(format!("mcp_{server}_{tool}"), "_-.:");
            if name.len() > 63 {
                format!("{}...{}", &name[..30], &name[name.len() - 30..])
            } else {
                name
            }
        }
        _ => tool.to_owned(),
    }
}

fn cut(text: &str, characters: usize) -> &str {
    let end = text.char_indices().nth(characters);
    end.map_or(text, |(end, _)| &text[..end])
}
