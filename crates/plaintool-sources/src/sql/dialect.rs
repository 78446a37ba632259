//! How one engine's SQL differs from another's.

pub(crate) struct Dialect {
    pub name: &'static str,
    /// The character before a placeholder's number.
    pub placeholder: char,
    /// The kind and length of a token of the engine's own, if one starts here.
    pub token: fn(&str) -> Option<(Kind, usize)>,
    pub grammar: Grammar,
    /// The condition that a column holds `:query`, in any letter case.
    pub contains_query: fn(&str) -> String,
    /// What stands for `IN (list)`, or for `NOT IN (list)`, when the list is one array argument.
    pub in_array: fn(placeholder: &str, negated: bool) -> String,
    /// Functions of the engine that tell nothing hidden and change nothing, besides those that
    /// its catalog marks so. Separated by white space.
    pub harmless_functions: &'static str,
    /// Its functions that tell only of the schema and of sizes. Separated by white space.
    pub schema_functions: &'static str,
    /// The engine's own tables that tell only of the schema. Separated by white space.
    pub schema_tables: &'static str,
    pub catalog: Queries,
}

/// An engine's queries of its own catalog. A flag in a result is 0 or 1.
pub(crate) struct Queries {
    /// Gives each `Listed`.
    pub tables: &'static str,
    /// Gives the `Relation` that `:name` means, in `:schema` unless that is NULL.
    pub relation: &'static str,
    /// Gives each `TableColumn` of the relation with this `:id`.
    pub columns: &'static str,
    /// Gives `key`, `column`, `table` and `target`: a row per column of each key of `:id`.
    pub foreign_keys: &'static str,
    /// Gives `name`, `column` and the flags of `Index`: a row per column of each index of `:id`.
    pub indexes: &'static str,
    /// Gives each `Routine` that has one of the `:names`.
    pub routines: &'static str,
    /// Gives `table` and `column` for each column whose default is a string with something in it.
    pub text_defaults: &'static str,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword, or a name without quotes.
    Word,
    /// A word after a dot or after AS, where no word is a keyword.
    Label,
    /// A name in quotes.
    Name,
    /// A string.
    Text,
    Number,
    /// An operator or a mark of punctuation.
    Symbol,
    Placeholder,
    /// White space or a comment. It is not kept.
    Gap,
    /// What the engine refuses, or what its versions read differently.
    Broken,
}

/// Whose rules decide what the words of a statement mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grammar {
    Postgres,
    Sqlite,
}

/// PostgreSQL cuts a longer name to this many bytes.
const LONGEST_POSTGRES_NAME: usize = 63;

impl Dialect {
    /// A name of a statement in the form in which the engine looks it up.
    pub fn fold(&self, mut name: String, is_quoted: bool) -> String {
        if self.grammar == Grammar::Postgres {
            name.truncate(name.floor_char_boundary(LONGEST_POSTGRES_NAME));
        }
        if self.grammar == Grammar::Sqlite || !is_quoted {
            name.make_ascii_lowercase();
        }
        name
    }

    /// Whether two names, each from the catalog or from [`Self::fold`], mean one thing.
    pub fn same(&self, one: &str, other: &str) -> bool {
        match self.grammar {
            Grammar::Postgres => one == other,
            Grammar::Sqlite => one.eq_ignore_ascii_case(other),
        }
    }
}

pub(crate) fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Whether a list of words that white space separates has this one.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace()
        .any(|listed| listed.eq_ignore_ascii_case(word))
}
