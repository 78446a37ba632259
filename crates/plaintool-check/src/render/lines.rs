//! Finds the line of a saved tool list that a finding points at.

use foldhash::HashMap;
use plaintool_schema::pointer::segments;
use serde_json::value::RawValue;

use crate::Finding;

/// The file that was checked, so that code-review tools can show findings in it.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// Its path, as the user gave it.
    pub path: &'a str,
    /// Its text, when it is a saved tool list.
    pub tool_list: Option<&'a str>,
}

impl Source<'_> {
    /// The path with forward slashes and no leading `./`, as repositories spell it.
    pub(super) fn portable_path(&self) -> String {
        self.path
            .replace('\\', "/")
            .trim_start_matches("./")
            .to_owned()
    }
}

/// Maps pointers to lines. Each container is parsed once, and only if a pointer enters it.
pub(super) struct Lines<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    children: HashMap<*const u8, HashMap<String, &'a str>>,
}

impl<'a> Lines<'a> {
    pub fn new(source: Option<Source<'a>>) -> Self {
        let text = source
            .and_then(|source| source.tool_list)
            .unwrap_or_default()
            .trim_start_matches('\u{feff}');
        Lines {
            text,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
            children: HashMap::default(),
        }
    }

    /// The line of what a finding points at, or of the nearest thing around it.
    pub fn of(&mut self, finding: &Finding) -> usize {
        if let Some(line) = finding.line {
            return line;
        }
        let mut node = self.text.trim_start();
        node = self.child(node, "result").unwrap_or(node);
        if let Some(position) = finding.position {
            node = self.child(node, "tools").unwrap_or(node);
            node = self.child(node, &position.to_string()).unwrap_or(node);
        }
        for key in segments(&finding.pointer) {
            match self.child(node, &key) {
                Some(child) => node = child,
                None => break,
            }
        }
        let offset = node.as_ptr().addr() - self.text.as_ptr().addr();
        1 + self.line_ends.partition_point(|end| *end < offset)
    }

    fn child(&mut self, container: &'a str, key: &str) -> Option<&'a str> {
        let children = self.children.entry(container.as_ptr()).or_insert_with(|| {
            if container.starts_with('[') {
                let items: Vec<&RawValue> = serde_json::from_str(container).unwrap_or_default();
                items
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| (index.to_string(), item.get()))
                    .collect()
            } else {
                let members: HashMap<String, &RawValue> =
                    serde_json::from_str(container).unwrap_or_default();
                members
                    .into_iter()
                    .map(|(name, value)| (name, value.get()))
                    .collect()
            }
        });
        children.get(key).copied()
    }
}
