//! SQLite's quoting and catalog.

use crate::sql::{Dialect, Grammar, Kind, Queries, quoted, through, word};

pub(crate) const DIALECT: Dialect = Dialect {
    name: "SQLite",
    placeholder: '?',
    token,
    grammar: Grammar::Sqlite,
    contains_query: |column| format!("instr(casefold({column}), casefold(:query))"),
    in_array: |array, negated| {
        let not = if negated { "NOT " } else { "" };
        format!("{not}IN (SELECT value FROM json_each({array}))")
    },
    harmless_functions: "bm25 highlight match matchinfo offsets snippet",
    schema_functions: "",
    schema_tables: "
        main.sqlite_master main.sqlite_schema main.sqlite_sequence main.pragma_application_id
        main.pragma_collation_list main.pragma_compile_options main.pragma_encoding main.pragma_foreign_key_list
        main.pragma_foreign_keys main.pragma_function_list main.pragma_index_info main.pragma_index_list
        main.pragma_index_xinfo main.pragma_page_size main.pragma_schema_version main.pragma_table_info
        main.pragma_table_list main.pragma_table_xinfo main.pragma_user_version main.pragma_page_count
        main.pragma_freelist_count",
    catalog: Queries {
        tables: r#"
            SELECT 0 AS is_remote, 'main' AS "schema", name, type AS kind, plaintool_comment(sql, NULL) AS comment,
                   type = 'view' OR sql LIKE 'CREATE VIRTUAL%' AS is_derived
            FROM sqlite_schema
            WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
              AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"#,
        // A table WITHOUT ROWID is its own index, so only it has `index_info`.
        relation: r#"
            SELECT t.name AS id, 'main' AS "schema", t.name, t.sql AS definition,
                   CASE WHEN t.type = 'view' THEN 'view'
                        WHEN t.sql LIKE 'CREATE VIRTUAL%' THEN 'virtual'
                        WHEN t.name LIKE 'sqlite\_%' ESCAPE '\' THEN 'internal'
                        WHEN NOT EXISTS (SELECT 1 FROM sqlite_schema v
                                         WHERE v.sql LIKE 'CREATE VIRTUAL%' AND t.name LIKE v.name || '_%') THEN 'table'
                        WHEN (SELECT type FROM pragma_table_list(t.name)) = 'shadow' THEN 'internal'
                        ELSE 'table' END AS kind,
                   (SELECT schema_version FROM pragma_schema_version) || ' '
                     || (SELECT sum(length(sql)) FROM sqlite_schema) AS stamp,
                   t.type = 'table' AND NOT EXISTS (SELECT 1 FROM pragma_index_info(t.name)) AS has_rowid
            FROM sqlite_schema t
            WHERE t.type IN ('table', 'view') AND t.name = :name COLLATE NOCASE
              AND coalesce(:schema, 'main') = 'main'"#,
        // Any key but the rowid itself may hold NULL.
        columns: r#"
            SELECT c.name, c.type, c.type AS base_type, c.dflt_value AS "default",
                   NOT c."notnull" AND NOT (c.pk AND NOT EXISTS (
                       SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk')) AS nullable,
                   plaintool_comment(t.sql, c.name) AS comment, c.pk AS key_position,
                   1 AS is_readable, c.hidden > 1 AS is_generated
            FROM sqlite_schema t, pragma_table_xinfo(t.name) c
            WHERE t.name = :id AND t.type IN ('table', 'view') AND c.hidden <> 1
            ORDER BY c.cid"#,
        foreign_keys: r#"
            SELECT k.id AS "key", k."from" AS "column", k."table", coalesce(
                k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)) AS target
            FROM pragma_foreign_key_list(:id) k
            ORDER BY k.id DESC, k.seq"#,
        indexes: r#"
            SELECT i.name, i."unique" AS is_unique, i.partial AS is_partial,
                   coalesce(c.name, '(expression)') AS "column"
            FROM pragma_index_list(:id) i, pragma_index_info(i.name) c
            ORDER BY i.name, c.seqno"#,
        // The flags are SQLITE_INNOCUOUS and SQLITE_DETERMINISTIC.
        routines: r#"
            SELECT name, 'main' AS "schema", 1 AS is_on_path, 1 AS is_supplied,
                   flags & 0x200800 <> 0 AS is_pure, type <> 's' AS takes_many
            FROM pragma_function_list
            WHERE name IN (:names)"#,
        text_defaults: r#"
            SELECT t.name AS "table", c.name AS "column"
            FROM sqlite_schema t, pragma_table_xinfo(
                CASE WHEN t.type = 'table' AND t.sql NOT LIKE 'CREATE VIRTUAL%' THEN t.name END) c
            WHERE c.dflt_value GLOB '[''"]???*?'"#,
    },
};

fn token(text: &str) -> Option<(Kind, usize)> {
    match text.as_bytes().first()? {
        b'[' => {
            Some(through(text, 1, "]").map_or((Kind::Broken, text.len()), |end| (Kind::Name, end)))
        }
        b'`' => Some(quoted(Kind::Name, text)),
        b'?' | b'@' | b'$' | b':' | b'#' => Some((Kind::Placeholder, 1 + word(&text[1..]).len())),
        _ => None,
    }
}

/// SQLite has no comments on tables, but it keeps each `CREATE` statement as it was typed. This
/// finds the `--` comment that ends a column's line, or the first line for the table itself.
pub(super) fn comment(definition: &str, column: Option<&str>) -> Option<String> {
    let mut lines = definition.lines().map(str::trim);
    let first = lines.next()?;
    let line = match column {
        None => first
            .split_once("--")
            .filter(|(code, _)| code.trim_end().ends_with('('))
            .map(|_| first)?,
        Some(column) => lines.find(|line| leading_name(line) == column)?,
    };
    let outside_quotes = |at: &usize| line[..*at].matches('\'').count().is_multiple_of(2);
    let start = line
        .match_indices("--")
        .map(|(at, _)| at)
        .find(outside_quotes)?;
    let comment = line[start..].trim_start_matches('-').trim();
    (!comment.is_empty()).then(|| comment.into())
}

fn leading_name(line: &str) -> &str {
    match line.strip_prefix(['"', '`', '[']) {
        Some(quoted) => quoted.split(['"', '`', ']']).next().unwrap_or(quoted),
        None => word(line),
    }
}
