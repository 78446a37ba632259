//! What the verb in a tool's name or first sentence says that the tool does.

use super::names::Word;

/// A family of verbs that mean the same to an agent choosing a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    Get,
    List,
    Search,
    Create,
    Update,
    Delete,
    /// Some other change, such as sending or moving.
    Write,
    /// It may or may not change anything.
    Other,
}

impl Action {
    /// The action of a verb in lower case, in its plain or its third-person form.
    pub fn of(word: &str) -> Option<Action> {
        let third_person = || {
            Self::of_plain(word.strip_suffix('s')?)
                .or_else(|| Self::of_plain(word.strip_suffix("es")?))
        };
        Self::of_plain(word).or_else(third_person)
    }

    /// The action of a verb in its plain form.
    pub fn of_plain(word: &str) -> Option<Action> {
        Some(match word {
            "get" | "fetch" | "retrieve" | "read" | "show" | "describe" => Action::Get,
            "list" | "enumerate" => Action::List,
            "search" | "find" | "query" | "lookup" => Action::Search,
            "create" | "add" | "insert" => Action::Create,
            "update" | "edit" | "modify" | "patch" | "change" => Action::Update,
            "delete" | "remove" | "destroy" | "erase" | "purge" | "drop" | "truncate" | "wipe" => {
                Action::Delete
            }
            "write" | "save" | "send" | "set" | "move" | "rename" | "upload" | "publish"
            | "merge" | "cancel" | "assign" | "append" | "replace" | "overwrite" | "deploy"
            | "install" | "uninstall" | "kill" | "terminate" | "revoke" | "submit" | "upsert"
            | "restart" | "approve" | "enable" | "disable" | "push" => Action::Write,
            "run" | "execute" | "generate" | "check" | "validate" | "analyze" | "export"
            | "import" | "download" | "open" | "close" | "start" | "stop" | "convert"
            | "resolve" | "calculate" | "compare" | "count" | "inspect" | "preview" | "take"
            | "wait" | "plan" | "verify" | "suggest" | "estimate" | "explain" | "select"
            | "load" | "connect" | "can" | "is" => Action::Other,
            _ => return None,
        })
    }

    /// The first verb among the words of a name, and its position. Later ones are mostly nouns.
    pub fn in_name(words: &[Word]) -> Option<(usize, Action)> {
        words
            .iter()
            .enumerate()
            .find_map(|(position, word)| Some((position, Self::of_plain(word)?)))
    }

    pub fn reads(self) -> bool {
        matches!(self, Action::Get | Action::List | Action::Search)
    }

    pub fn writes(self) -> bool {
        !self.reads() && self != Action::Other
    }
}
