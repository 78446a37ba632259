//! Walks a value and its schema together.

use plaintool_standard::nearest;
use serde_json::{Map, Value};

use super::{
    Problem, Validator,
    node::{Node, Others},
    problem::{MAX_LISTED, Path, shown},
    repair,
};

/// Unions inside a recursive type can make the alternatives to try grow exponentially.
const MAX_FAILED_ALTERNATIVES: usize = 2_000_000;
/// The nesting that serde_json parses. Values inside strings could otherwise nest further.
const MAX_DEPTH: usize = 128;

impl Validator {
    /// Repairs the value, and lists what is still wrong with it.
    pub fn check(&self, value: &mut Value) -> Vec<Problem> {
        self.walk(value, Mode::Repair, false)
    }

    /// Lists what is wrong with the value as it stands.
    pub fn check_unrepaired(&self, value: &mut Value) -> Vec<Problem> {
        self.walk(value, Mode::Report, false)
    }

    /// A copy of a valid value, with `true` for each null that serde alone would read as "left out".
    pub fn marked(&self, value: &Value) -> Value {
        let mut marked = value.clone();
        self.walk(&mut marked, Mode::Repair, true);
        marked
    }

    fn walk(&self, value: &mut Value, mode: Mode, marks: bool) -> Vec<Problem> {
        let mut walk = Walk {
            nodes: &self.nodes,
            mode,
            marks,
            problems: Vec::new(),
            patience: MAX_FAILED_ALTERNATIVES,
            depth: 0,
        };
        walk.visit(0, value, &Path::Root);
        walk.problems
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Repair what can be, and report the rest.
    Repair,
    /// Change nothing, and report.
    Report,
    /// Change nothing, and stop at the first problem.
    Try,
}

struct Walk<'a> {
    nodes: &'a [Node],
    mode: Mode,
    marks: bool,
    problems: Vec<Problem>,
    patience: usize,
    depth: usize,
}

impl Walk<'_> {
    /// Whether the value fits the node.
    fn visit(&mut self, index: usize, value: &mut Value, path: &Path) -> bool {
        if self.depth > MAX_DEPTH || self.patience == 0 {
            return self.report(path, || "is nested too deeply to check.".into());
        }
        let node = &self.nodes[index];
        if self.marks && self.mode == Mode::Repair && node.bare && value.is_null() {
            *value = true.into();
            return true;
        }
        if !node.kinds.admit(value) {
            let whole = repair::as_integer(value).filter(|whole| node.kinds.admit(whole));
            match (self.mode, whole) {
                (Mode::Repair, whole) => {
                    match whole.or_else(|| repair::unquoted(value, node.kinds)) {
                        Some(repaired) => *value = repaired,
                        None => return self.mismatch(node, value, path),
                    }
                }
                (_, Some(_)) => {}
                (_, None) => return self.mismatch(node, value, path),
            }
        }
        if node.decimal && repair::may_be_rounded(value) {
            return self.report(path, || {
                "has more digits than a JSON number keeps; send it as a string.".into()
            });
        }
        let mut fits = node.allows(value) || self.mismatch(node, value, path);
        self.depth += 1;
        fits &= match value {
            _ if !node.branches.is_empty() => self.visit_union(node, value, path),
            Value::Object(fields) => self.visit_object(node, fields, path),
            Value::Array(items) => node
                .items
                .is_none_or(|item_node| self.visit_items(item_node, items, path)),
            _ => true,
        };
        self.depth -= 1;
        fits
    }

    fn visit_items(&mut self, node: usize, items: &mut [Value], path: &Path) -> bool {
        let mut fits = true;
        for (index, item) in items.iter_mut().enumerate() {
            fits &= self.visit(node, item, &Path::Index(path, index));
            if self.has_seen_enough(fits) {
                break;
            }
        }
        fits
    }

    fn visit_object(&mut self, node: &Node, fields: &mut Map<String, Value>, path: &Path) -> bool {
        let (mut fits, mut required_given, mut left_out) = (true, 0, Vec::new());
        for (key, value) in fields.iter_mut() {
            let here = Path::Key(path, key);
            fits &= match (
                node.properties
                    .iter()
                    .find(|property| property.name == *key),
                node.others,
            ) {
                (Some(property), _) => {
                    if self.mode == Mode::Repair
                        && !property.required
                        && self.means_left_out(property.node, value)
                    {
                        left_out.push(key.clone());
                        continue;
                    }
                    required_given += usize::from(property.required);
                    self.visit(property.node, value, &here)
                }
                (None, Others::Allowed) => true,
                (None, Others::Checked(other)) => self.visit(other, value, &here),
                (None, Others::Refused)
                    if self.mode == Mode::Repair
                        && matches!(path, Path::Root)
                        && repair::is_for_the_host(key) =>
                {
                    left_out.push(key.clone());
                    true
                }
                (None, Others::Refused) => {
                    let nodes = self.nodes;
                    self.report(&here, || unknown_key(key, node, nodes))
                }
            };
            if self.has_seen_enough(fits) {
                return false;
            }
        }
        if !left_out.is_empty() {
            fields.retain(|key, _| !left_out.contains(key));
        }
        let required = node.properties.iter().filter(|property| property.required);
        if required_given < required.clone().count() {
            for missing in required.filter(|property| !fields.contains_key(&property.name)) {
                let expected = &self.nodes[missing.node].expected;
                fits = self.report(&Path::Key(path, &missing.name), || {
                    format!("is required, and is missing: give {expected}.")
                });
            }
        }
        fits
    }

    /// Whether the value is what models write for "none", and cannot be meant as it stands.
    fn means_left_out(&mut self, index: usize, value: &mut Value) -> bool {
        let nodes = self.nodes;
        let node = &nodes[index];
        if value.is_null() {
            return !node.kinds.admit(value);
        }
        if *value != "" {
            return false;
        }
        let alternatives = match &node.branches[..] {
            [] => &[index],
            branches => branches,
        };
        let mode = std::mem::replace(&mut self.mode, Mode::Try);
        let fits = alternatives
            .iter()
            .any(|&index| !nodes[index].formatted && self.visit(index, value, &Path::Root));
        self.mode = mode;
        !fits
    }

    fn visit_union(&mut self, node: &Node, value: &mut Value, path: &Path) -> bool {
        // A value that fits as it was sent is never changed.
        let mode = std::mem::replace(&mut self.mode, Mode::Try);
        let as_sent = node
            .branches
            .iter()
            .copied()
            .find(|branch| self.attempt(*branch, value, path));
        self.mode = mode;
        match (mode, as_sent) {
            (Mode::Repair, Some(branch)) => return self.visit(branch, value, path),
            (_, Some(_)) => return true,
            (Mode::Try, None) => return false,
            _ => {}
        }

        // Take the first alternative that fits once repaired, or else report on the closest.
        let earlier = std::mem::take(&mut self.problems);
        let mut closest: Option<((bool, usize), Vec<Problem>, Value)> = None;
        for &branch in &node.branches {
            let mut candidate = value.clone();
            if self.attempt(branch, &mut candidate, path) {
                (*value, self.problems) = (candidate, earlier);
                return true;
            }
            let problems = std::mem::take(&mut self.problems);
            let distance = (!self.has_tag_of(branch, value), problems.len());
            if value.is_object()
                && self.nodes[branch].kinds.admit(value)
                && closest.as_ref().is_none_or(|(best, ..)| distance < *best)
            {
                closest = Some((distance, problems, candidate));
            }
        }
        self.problems = earlier;
        match closest {
            Some(((false, _), problems, repaired)) => {
                *value = repaired;
                self.problems.extend(problems);
                false
            }
            _ => self.mismatch(node, value, path),
        }
    }

    fn attempt(&mut self, branch: usize, value: &mut Value, path: &Path) -> bool {
        let fits = self.visit(branch, value, path);
        self.patience = self.patience.saturating_sub(usize::from(!fits));
        fits
    }

    /// Whether the object seems meant as this alternative: it has one of its keys, and agrees
    /// with each that can hold only one value.
    fn has_tag_of(&self, branch: usize, value: &Value) -> bool {
        let properties = &self.nodes[branch].properties;
        let agrees =
            |property: &super::node::Property| match self.nodes[property.node].choices.as_deref() {
                Some([tag]) => value.get(&property.name) == Some(tag),
                _ => true,
            };
        properties
            .iter()
            .any(|property| value.get(&property.name).is_some())
            && properties.iter().all(agrees)
    }

    fn has_seen_enough(&self, fits: bool) -> bool {
        !fits && (self.mode == Mode::Try || self.problems.len() > MAX_LISTED)
    }

    fn mismatch(&mut self, node: &Node, value: &Value, path: &Path) -> bool {
        let before = self.problems.len();
        self.report(path, || {
            let choices = node.choices.iter().flatten().filter_map(Value::as_str);
            let near = value.as_str().and_then(|sent| nearest(sent, choices));
            let suggestion = near
                .map(|near| format!(" Did you mean \"{near}\"?"))
                .unwrap_or_default();
            format!(
                "must be {}; got {}.{suggestion}",
                node.expected,
                shown(value)
            )
        });
        if let Some(problem) = self.problems.get_mut(before) {
            problem.is_about_pattern = node.pattern.is_some() && value.is_string();
        }
        false
    }

    /// Records a problem. Always false, which is whether the value fits.
    fn report(&mut self, path: &Path, complaint: impl FnOnce() -> String) -> bool {
        if self.mode != Mode::Try {
            self.problems.push(Problem {
                path: path.to_string(),
                complaint: complaint(),
                is_about_pattern: false,
            });
        }
        false
    }
}

fn unknown_key(key: &str, node: &Node, nodes: &[Node]) -> String {
    let names = || {
        node.properties
            .iter()
            .map(|property| property.name.as_str())
    };
    let holder = node.properties.iter().find(|property| {
        nodes[property.node]
            .properties
            .iter()
            .any(|inner| inner.name == key)
    });
    match (holder, nearest(key, names())) {
        (Some(holder), _) => format!("belongs inside `{}`.", holder.name),
        (None, Some(near)) => format!("is not a known name. Did you mean `{near}`?"),
        (None, None) if node.properties.is_empty() => {
            "is not a known name: this takes no arguments.".into()
        }
        (None, None) => format!(
            "is not a known name; use `{}`.",
            names().collect::<Vec<_>>().join("`, `")
        ),
    }
}
