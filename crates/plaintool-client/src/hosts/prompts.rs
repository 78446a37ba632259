//! VS Code's `inputs`: values that it asks for once, and gives to every server that names them.

use serde_json::{Value, json};

use super::template::variable_name;

/// A value that VS Code is to ask for.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// The `id` in `${input:id}`.
    pub id: String,
    /// Its item in `inputs`.
    pub(super) declaration: Value,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// We chose its id, from the name of a variable.
    Made,
    /// It comes from another file, with its declaration.
    Copied,
    /// The user typed its id, and so means any input of that id that the file has.
    Named,
}

impl Prompt {
    /// For a variable of `server`.
    pub(super) fn made(id: &str, server: &str) -> Self {
        let description = format!("{id} for the {server} server");
        Self {
            id: id.to_owned(),
            declaration: json!({"type": "promptString", "id": id, "description": description, "password": true}),
            kind: Kind::Made,
        }
    }

    /// For an `${input:id}` that was typed, or that stood in a file with these `inputs`.
    pub(super) fn written(id: &str, server: &str, inputs: &[Value]) -> Self {
        let mut prompt = Self::made(id, server);
        prompt.kind = Kind::Named;
        if let Some(Value::Object(declared)) = inputs.iter().find(|input| input["id"] == id) {
            let mut declared = declared.clone();
            if declared.get("password") == Some(&Value::Bool(true)) {
                declared.shift_remove("default");
            }
            prompt.declaration = declared.into();
            prompt.kind = Kind::Copied;
        }
        prompt
    }

    pub(super) fn reference(&self) -> String {
        format!("${{input:{}}}", self.id)
    }

    /// Takes another id if, in this file, its own would give `server` the value of another.
    pub(super) fn keep_apart(&mut self, document: &Value, server: &str) {
        let first = self.id.clone();
        for attempt in 1.. {
            if !self.clashes(document, server) {
                return;
            }
            self.id = variable_name(&match attempt {
                1 => format!("{server} {first}"),
                _ => format!("{server} {first} {attempt}"),
            });
            self.declaration["id"] = self.id.as_str().into();
        }
    }

    fn clashes(&self, document: &Value, server: &str) -> bool {
        let inputs = document["inputs"].as_array().map_or(&[][..], Vec::as_slice);
        let declared = inputs.iter().find(|input| input["id"] == *self.id);
        let differs = declared.is_some_and(|own| *own != self.declaration);
        let uses_it = |entry: &Value| entry.to_string().contains(&self.reference());
        let servers = &document["servers"];
        let is_taken = (servers.as_object())
            .is_some_and(|all| all.iter().any(|(name, own)| name != server && uses_it(own)));
        match self.kind {
            Kind::Made => is_taken || (differs && !uses_it(&servers[server])),
            Kind::Copied => differs || (is_taken && declared.is_none()),
            Kind::Named => false,
        }
    }
}
