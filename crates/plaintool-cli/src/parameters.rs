//! A tool's parameters as `list` and `docs` show them, in a space that grows only with its schema.

use std::collections::{HashMap, VecDeque};
use std::ptr;

use plaintool_catalog::Tool;
use plaintool_schema::{Resolver, Schema, ValueExt};
use serde_json::Value;

/// A type's fields are listed again at each use until this many have been repeated.
const MOST_REPEATS: usize = 100;
/// Once the text is this many times longer than the tool, a reference is named and not followed.
const MOST_GROWTH: usize = 32;
const BYTES_ALWAYS_ALLOWED: usize = 64 << 10;
const DEEPEST_FIELD: usize = 32;

/// One parameter, or one field of a nested one.
pub struct Parameter {
    /// Its name, dotted as `call` takes it.
    pub key: String,
    /// Whether a call needs it, which a field of an optional object never is.
    pub is_required: bool,
    /// Its type, then `required` or its default, and where its fields are if they do not follow.
    pub facts: String,
    pub description: String,
    /// Its position among its siblings, after that of each parameter around it.
    order: Vec<usize>,
}

/// What tells one object type from another: the addresses of its tables of properties.
type TypeId = Vec<*const Value>;

/// An object whose fields are still to be listed.
struct Object<'a> {
    schema: Schema<'a>,
    prefix: String,
    is_required: bool,
    /// The index of its own parameter; `None` for the arguments as a whole.
    parameter: Option<usize>,
    enclosing: Vec<TypeId>,
}

/// A tool's parameters in their order, each followed by its fields.
pub fn parameters(tool: &Tool) -> Vec<Parameter> {
    let size = tool.json().compact_len();
    let mut found: Vec<Parameter> = Vec::new();
    let mut spent = 0;
    let mut repeats = 0;
    let mut listed_under: HashMap<TypeId, String> = HashMap::new();
    let resolver = Resolver::new(tool.input_schema());
    // Breadth first, so that a type is listed where it is nearest to the top.
    let mut pending = VecDeque::from([Object {
        schema: Schema::new(&resolver),
        prefix: String::new(),
        is_required: true,
        parameter: None,
        enclosing: Vec::new(),
    }]);
    let within_bounds = |schema, spent: usize| {
        if spent > BYTES_ALWAYS_ALLOWED + MOST_GROWTH * size {
            Schema::unresolved(schema)
        } else {
            schema
        }
    };
    while let Some(mut object) = pending.pop_front() {
        let schema = within_bounds(object.schema, spent);
        let branches = schema.branches();
        spent += branches.len();
        let tables = branches.iter().filter_map(|own| own.get("properties"));
        let id: TypeId = tables.map(ptr::from_ref).collect();
        if id.is_empty() {
            continue;
        }
        let mut order = Vec::new();
        if let Some(at) = object.parameter {
            let may_repeat = repeats < MOST_REPEATS && !object.enclosing.contains(&id);
            let elsewhere = match listed_under.get(&id) {
                Some(prefix) if !may_repeat && prefix.is_empty() => Some("as at the top".into()),
                Some(prefix) if !may_repeat => Some(format!("as in {prefix}*")),
                _ if object.enclosing.len() > DEEPEST_FIELD => Some("too deep to list".into()),
                _ => None,
            };
            if let Some(elsewhere) = elsewhere {
                found[at].facts += &format!(", fields {elsewhere}");
                continue;
            }
            order.clone_from(&found[at].order);
        }
        if listed_under.contains_key(&id) {
            repeats += schema.properties().count();
        } else {
            listed_under.insert(id.clone(), object.prefix.clone());
        }
        object.enclosing.push(id);

        let required = schema.required();
        for (name, field) in schema.properties() {
            let field = within_bounds(field, spent);
            let is_required_here = required.contains(name.as_str());
            let parameter = Parameter {
                key: format!("{}{name}", object.prefix),
                is_required: object.is_required && is_required_here,
                facts: facts(field, is_required_here),
                description: (field.get("description").as_str())
                    .unwrap_or_default()
                    .to_owned(),
                order: [&order[..], &[found.len()]].concat(),
            };
            spent += parameter.key.len() + parameter.facts.len() + parameter.description.len();
            spent += field.branches().len();
            for (schema, step, is_required) in [
                (field, ".", parameter.is_required),
                (field.items(), ".0.", false),
            ] {
                if schema.properties().next().is_some() {
                    pending.push_back(Object {
                        schema,
                        prefix: format!("{}{step}", parameter.key),
                        is_required,
                        parameter: Some(found.len()),
                        enclosing: object.enclosing.clone(),
                    });
                }
            }
            found.push(parameter);
        }
    }
    found.sort_by(|left, right| left.order.cmp(&right.order));
    found
}

fn facts(field: Schema, is_required: bool) -> String {
    let name = field.type_name();
    match field.get("default") {
        _ if is_required => format!("{name}, required"),
        Value::Null => name,
        default => format!("{name}, default {default}"),
    }
}
