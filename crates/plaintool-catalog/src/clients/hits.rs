//! Finds the limits that a server runs into.

use plaintool_schema::ValueExt;

use super::{LIMITS, Limit, Test, codex, names, shapes};
use crate::{Catalog, Tool};

/// One place that runs into one limit.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The limit.
    pub limit: &'static Limit,
    /// The place: a JSON pointer within the tool, or within the catalog for a server's limit.
    pub pointer: String,
    /// The length or count that is too high, for a limit on one.
    pub size: Option<usize>,
}

/// The limits that a catalog runs into, when a client knows its server as `server`.
///
/// Each comes with its tool's position. Those of the server as a whole have none, and are first.
pub fn hits(server: &str, catalog: &Catalog) -> Vec<(Option<usize>, Hit)> {
    let own = server_hits(catalog).into_iter();
    let mut hits: Vec<_> = own.map(|hit| (None, hit)).collect();
    let clashes = names::clashes_in_claude_code(&catalog.tools);
    for (position, (tool, clashes)) in catalog.tools.iter().zip(clashes).enumerate() {
        let own = tool_hits(server, tool, clashes).into_iter();
        hits.extend(own.map(|hit| (Some(position), hit)));
    }
    hits
}

fn server_hits(catalog: &Catalog) -> Vec<Hit> {
    let instructions = catalog.instructions.as_deref().unwrap_or_default();
    let hit = |limit: &'static Limit| {
        let (pointer, size, most) = match limit.test {
            Test::ToolCount(most) => ("/tools", catalog.tools.len(), most),
            Test::InstructionsLength(most) => ("/instructions", instructions.chars().count(), most),
            _ => return None,
        };
        (size > most).then(|| Hit {
            limit,
            pointer: pointer.to_owned(),
            size: Some(size),
        })
    };
    LIMITS.iter().filter_map(hit).collect()
}

fn tool_hits(server: &str, tool: &Tool, clashes: bool) -> Vec<Hit> {
    let (name, description) = (tool.name(), tool.json().text("description"));
    let name_length = name.chars().count();
    let description_length = description.map(|text| text.chars().count());
    let shapes = shapes::find(tool);
    let mut hits = Vec::new();
    for limit in LIMITS {
        let over = |size: usize, most| (size > most).then_some(Some(size));
        let (pointer, broken) = match limit.test {
            Test::NameCharacters(others) => {
                let is_odd = |each: char| !each.is_ascii_alphanumeric() && !others.contains(each);
                ("/name", name.contains(is_odd).then_some(None))
            }
            Test::NameStart => {
                let starts_well =
                    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
                ("/name", (!starts_well).then_some(None))
            }
            Test::NameClash => ("/name", clashes.then_some(None)),
            Test::NameLength(most) => ("/name", over(name_length, most)),
            Test::NameWithServer(most) => {
                ("/name", over(server.chars().count() + name_length, most))
            }
            Test::DescriptionLength(most) => {
                ("/description", over(description_length.unwrap_or(0), most))
            }
            Test::EmptyDescription => (
                "/description",
                (description_length == Some(0)).then_some(None),
            ),
            Test::SchemaBytes(most) => {
                let schema = tool.input_schema();
                ("/inputSchema", codex::size_above(schema, most).map(Some))
            }
            Test::Shape(wanted) => {
                let places = shapes.iter().filter(|(shape, _)| *shape == wanted);
                hits.extend(places.map(|(_, pointer)| Hit {
                    limit,
                    pointer: pointer.clone(),
                    size: None,
                }));
                continue;
            }
            Test::ToolCount(_) | Test::InstructionsLength(_) => continue,
        };
        hits.extend(broken.map(|size| Hit {
            limit,
            pointer: pointer.to_owned(),
            size,
        }));
    }
    hits
}

/// Whether a text has more characters than `most`.
pub(super) fn is_longer(text: &str, most: usize) -> bool {
    text.len() > most && text.chars().count() > most
}
