//! Writes the get tool and the search tool of one table.

use super::columns::{Filter, Holds, holds};
use super::layout::{block, paragraph};
use super::names::aside;
use super::{Draft, names};
use crate::config::quote;
use crate::sql::{Dialect, Hidden, Listed, Sight, TableColumn, quote_identifier};

/// SQLite refuses an expression that nests 1,000 deep, as a long run of OR does.
const MAX_RUN: usize = 100;
const MAX_FILTERS: usize = 6;
const MAX_NAMED_KEYS: usize = 4;
const MAX_NAMED_FIELDS: usize = 6;
/// The library's own arguments, and the search text.
const TAKEN_PARAMETERS: [&str; 4] = ["query", "limit", "cursor", "confirmation"];

pub(super) struct Subject<'a> {
    table: &'a Listed,
    sight: &'a Sight,
    dialect: &'a Dialect,
    shown: Vec<&'a TableColumn>,
    plural: String,
    singular: String,
}

impl<'a> Subject<'a> {
    pub fn new(table: &'a Listed, sight: &'a Sight, dialect: &'a Dialect) -> Self {
        let plural = match table.schema.as_str() {
            "main" | "public" => names::words(&table.name),
            schema => names::words(&format!("{schema} {}", table.name)),
        };
        Self {
            table,
            sight,
            dialect,
            shown: sight
                .visible()
                .filter(|column| holds(column) != Holds::Binary)
                .collect(),
            singular: names::singular(&plural),
            plural,
        }
    }

    pub fn add_to(&self, draft: &mut Draft) {
        let place = self.table.full_name();
        let hidden = |wanted: Hidden| {
            self.sight
                .withheld()
                .filter(move |(_, why)| *why == wanted)
                .map(|(column, _)| column)
        };
        let binary = self
            .sight
            .visible()
            .filter(|column| holds(column) == Holds::Binary);
        let groups: [(_, Vec<_>); 4] = [
            ("serves", self.shown.clone()),
            ("leaves out as secret", hidden(Hidden::Credential).collect()),
            ("leaves out as excluded", hidden(Hidden::Excluded).collect()),
            ("leaves out as binary", binary.collect()),
        ];
        for (verb, columns) in groups.iter().filter(|(_, columns)| !columns.is_empty()) {
            let names: Vec<_> = columns.iter().map(|column| &*column.name).collect();
            draft
                .notes
                .push(format!("{place} {verb}: {}", names.join(", ")));
        }
        if self.shown.is_empty() {
            return;
        }
        let name = |verb: &str, words: &str| {
            let wanted = format!("{verb}_{}", names::identifier(words, "table"));
            names::unique(&wanted, |name| {
                draft.tools.iter().any(|taken| taken == name)
            })
        };
        let key = self.filters(self.sight.shape.primary_key.iter());
        let has_key = !key.is_empty() && key.len() == self.sight.shape.primary_key.len();
        let get = has_key.then(|| name("get", &self.singular));
        let search = name(
            if self.searched().is_empty() {
                "list"
            } else {
                "search"
            },
            &self.plural,
        );

        draft.text += &self.search_tool(&search, get.as_deref());
        draft.tools.push(search.clone());
        if let Some(get) = get {
            draft.text += &self.get_tool(&get, &search, &key);
            draft.tools.push(get);
        }
    }

    fn column(&self, name: &str) -> Option<&'a TableColumn> {
        self.shown
            .iter()
            .copied()
            .find(|column| column.name == name)
    }

    fn searched(&self) -> Vec<&'a TableColumn> {
        let texts = self
            .shown
            .iter()
            .copied()
            .filter(|column| holds(column) == Holds::Text);
        texts.collect()
    }

    fn filters<'b>(&self, columns: impl Iterator<Item = &'b String>) -> Vec<Filter<'a>> {
        let mut filters: Vec<Filter<'a>> = Vec::new();
        for column in columns.filter_map(|name| self.column(name)) {
            if filters
                .iter()
                .all(|filter| filter.column.name != column.name)
            {
                let is_taken = |name: &str| {
                    TAKEN_PARAMETERS.contains(&name) || filters.iter().any(|f| f.name == name)
                };
                let name = names::unique(
                    &names::identifier(&names::words(&column.name), "column"),
                    is_taken,
                );
                filters.push(Filter { column, name });
            }
        }
        filters
    }

    fn get_tool(&self, name: &str, search: &str, key: &[Filter<'_>]) -> String {
        let singular = &self.singular;
        let key_words: Vec<_> = key
            .iter()
            .map(|filter| names::words(&filter.column.name))
            .collect();
        let key_words = names::list(&key_words, "and", MAX_NAMED_KEYS);
        let description = format!(
            "Fetch one {singular} record by its {key_words}, from {}. Use it when you already know the {key_words}. \
             To find records by anything else, use [`{search}`]. Read-only. Returns: `item`{}.",
            self.place(),
            self.fields(", with"),
        );
        let conditions: Vec<_> = key.iter().map(|filter| self.equals(filter)).collect();
        let sql = format!("{}\nWHERE {}", self.select(), conditions.join(" AND "));
        let not_found = quote(&format!(
            "No {singular} record has that {key_words}. Use `{search}` to find one."
        ));
        let mut text = self.header(name, &description)
            + &format!(
                "one = true\nnot_found = {not_found}\nsql = {}\n",
                block(&sql)
            );
        for filter in key {
            let lead = format!(
                "The {} of the {singular} record to fetch",
                names::words(&filter.column.name)
            );
            text += &filter.parameter(&lead, "");
        }
        text
    }

    fn search_tool(&self, name: &str, get: Option<&str>) -> String {
        let singular = &self.singular;
        let searched = self.searched();
        let references = self
            .sight
            .shape
            .foreign_keys
            .iter()
            .flat_map(|key| &key.columns);
        let choices = self.shown.iter().filter(|c| holds(c) == Holds::Choice);
        let mut filters = self.filters(references.chain(choices.map(|column| &column.name)));
        filters.truncate(MAX_FILTERS);
        let words = |columns: &mut dyn Iterator<Item = &TableColumn>, most| {
            names::list(
                &columns
                    .map(|column| names::words(&column.name))
                    .collect::<Vec<_>>(),
                "or",
                most,
            )
        };
        let searched_words = words(&mut searched.iter().copied(), MAX_NAMED_FIELDS);
        let filter_words = words(
            &mut filters.iter().map(|filter| filter.column),
            MAX_NAMED_KEYS,
        );

        let summary = match searched.is_empty() {
            true => format!("List the rows of {}, a page at a time", self.place()),
            false => format!("Search {} for text in the {searched_words}", self.place()),
        };
        let narrowing = if filters.is_empty() {
            String::new()
        } else {
            format!(", or to see those of one {filter_words}")
        };
        let pointer = get
            .map(|get| format!(" For one record whose key you know, use [`{get}`]."))
            .unwrap_or_default();
        let description = format!(
            "{summary}. Use it to find or browse {singular} records{narrowing}.{pointer} \
             Read-only. Returns: `items`{}; `next_cursor` while more rows remain.",
            self.fields(", each with"),
        );

        let mut conditions = Vec::new();
        let mut parameters = String::new();
        if !searched.is_empty() {
            let matches = searched
                .iter()
                .map(|column| (self.dialect.contains_query)(&quote_identifier(&column.name)));
            let matches: Vec<_> = matches.collect();
            let run = |some: &[String]| match matches.len() > MAX_RUN {
                true => format!("({})", some.join("\n    OR ")),
                false => some.join("\n    OR "),
            };
            let runs: Vec<_> = matches.chunks(MAX_RUN).map(run).collect();
            conditions.push(format!(
                "({}\n    OR :query IS NULL)",
                runs.join("\n    OR ")
            ));
            let description = quote(&format!(
                "Part of the {searched_words}, in any letter case. Leave it out to list all."
            ));
            parameters += &format!(
                "params.query = {{ type = \"string\", required = false, description = {description} }}\n"
            );
        }
        for filter in &filters {
            // PostgreSQL takes a parameter's type from its first use, so the comparison comes first.
            conditions.push(format!(
                "({} OR :{} IS NULL)",
                self.equals(filter),
                filter.name
            ));
            let lead = format!(
                "Keep only records with this {}",
                names::words(&filter.column.name)
            );
            parameters += &filter.parameter(&lead, "required = false, ");
        }
        let mut sql = self.select();
        if !conditions.is_empty() {
            sql += &format!("\nWHERE {}", conditions.join("\n  AND "));
        }
        let key: Vec<_> = self
            .sight
            .shape
            .primary_key
            .iter()
            .filter_map(|name| self.column(name))
            .collect();
        if !key.is_empty() {
            sql += &format!("\nORDER BY {}", column_list(&key));
        }
        self.header(name, &description) + &format!("sql = {}\n{parameters}", block(&sql))
    }

    fn header(&self, name: &str, description: &str) -> String {
        let family = names::identifier(&self.plural, "table");
        format!(
            "\n[tools.{name}]\nsource = \"db\"\neffect = \"reads\"\nlevel = \"stable\"\nfamily = \"{family}\"\ndescription = {}\n",
            paragraph(description)
        )
    }

    fn select(&self) -> String {
        let table = self.table;
        let schema = if table.schema == "main" {
            String::new()
        } else {
            quote_identifier(&table.schema) + "."
        };
        format!(
            "SELECT {}\nFROM {schema}{}",
            column_list(&self.shown),
            quote_identifier(&table.name)
        )
    }

    fn equals(&self, filter: &Filter<'_>) -> String {
        let (column, name) = (quote_identifier(&filter.column.name), &filter.name);
        // A SQLite column with no type converts nothing, so 7 would not equal '7'.
        match filter.column.sql_type.is_empty() {
            true => format!("CAST({column} AS TEXT) = :{name}"),
            false => format!("{column} = :{name}"),
        }
    }

    /// The table in words, with what its comment says.
    fn place(&self) -> String {
        let table = self.table;
        format!(
            "the {} {}{}",
            self.plural,
            table.kind,
            aside(table.comment.as_deref())
        )
    }

    /// The first fields of a row, with what their comments say.
    fn fields(&self, lead: &str) -> String {
        let is_plain =
            |name: &str| name.len() <= 30 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let plain = self.shown.iter().filter(|column| is_plain(&column.name));
        let mut room: usize = 180;
        let field = |column: &&TableColumn| {
            let aside = aside(column.comment.as_deref());
            room = room.saturating_sub(aside.len());
            format!("`{}`{}", column.name, if room > 0 { &aside } else { "" })
        };
        match plain.map(field).collect::<Vec<_>>() {
            fields if fields.is_empty() => String::new(),
            fields => format!("{lead} {}", names::list(&fields, "and", MAX_NAMED_FIELDS)),
        }
    }
}

fn column_list(columns: &[&TableColumn]) -> String {
    columns
        .iter()
        .map(|column| quote_identifier(&column.name))
        .collect::<Vec<_>>()
        .join(", ")
}
