//! What a token is bound to, so that no other server or function takes it.
//!
//! A definition goes only into a token's keyed signature, so no client learns anything of it.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Engine, ServedTool};
use crate::define::Routine;

impl Engine {
    /// A digest of this server and all that defines the tool.
    pub fn tool_definition<'a>(&self, tool: &'a ServedTool) -> &'a str {
        tool.definition.get_or_init(|| {
            let details = json!([
                tool.entry(true),
                tool.spec.effect.name(),
                tool.rule().scopes,
                tool.spec.definition
            ]);
            self.definition(&tool.runner.routine, details)
        })
    }

    /// A digest of this server, one of its functions, and further `details` of that.
    pub fn definition<O>(&self, routine: &Routine<O>, details: Value) -> String {
        let mut whole = json!([
            self.server.name,
            self.server.version,
            routine.name,
            routine.title,
            routine.description,
            routine.signature.schema,
            details,
        ]);
        whole.sort_all_objects();
        BASE64_STANDARD.encode(Sha256::digest(whole.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use serde_json::Map;

    use super::*;
    use crate::{Caller, Effect, Level, Options, Result, Server, Tool, engine::seal::Seals};

    fn replica(server: &str, statement: &str) -> std::sync::Arc<Engine> {
        let description = "Stand in for a real tool while the library is tested. Use it only from \
            the tests of the library itself. Changes: adds a note. Returns: nothing.";
        let tool = Tool::builder("add_note", description, Effect::Adds, Level::Stable)
            .defined_by(statement)
            .run(|_| async { Ok(()) });
        let seals = Seals::in_memory(b"the key that they share");
        Engine::new(
            Server::new(server).tools([tool]),
            &Options::default(),
            Some(seals),
        )
        .unwrap()
    }

    fn call(engine: &Engine, token: Option<&str>) -> Result<()> {
        let tool = &engine.tools().all[0];
        let arguments = Map::from_iter([("confirmation".to_owned(), token.into())]);
        let context = tool.runner.context(Caller::default(), None);
        engine
            .call(tool, arguments, context)
            .now_or_never()
            .unwrap()
            .map(drop)
    }

    #[test]
    fn a_token_works_only_where_server_and_definition_are_the_same() {
        let held = call(&replica("notes", "INSERT"), None).unwrap_err();
        let works =
            |server, statement| call(&replica(server, statement), held.confirmation()).is_ok();
        assert!(works("notes", "INSERT"));
        assert!(!works("notes", "DELETE"));
        assert!(!works("staging", "INSERT"));
    }
}
