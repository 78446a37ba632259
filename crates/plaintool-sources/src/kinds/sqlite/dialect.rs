//! SQLite's quoting and catalog.

use crate::sql::{Dialect, Queries, through, word};

pub(crate) const DIALECT: Dialect = Dialect {
    name: "SQLite",
    placeholder: '?',
    quotation,
    is_placeholder: |text| text.starts_with(['?', '@', '$', ':']),
    contains_query: |column| format!("instr(casefold({column}), casefold(:query))"),
    catalog: Queries {
        tables: r#"
            SELECT 'main' AS "schema", name, type AS kind, plaintool_comment(sql, NULL) AS comment
            FROM sqlite_schema
            WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
              AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
            ORDER BY name"#,
        columns: r#"
            SELECT c.name, c.type, NOT (c."notnull" OR c.pk) AS nullable, c.dflt_value AS "default",
                   plaintool_comment(t.sql, c.name) AS comment, c.pk AS key_position
            FROM sqlite_schema t, pragma_table_xinfo(t.name) c
            WHERE t.name = :name AND t.type IN ('table', 'view') AND c.hidden <> 1
            ORDER BY c.cid"#,
        foreign_keys: r#"
            SELECT k.id AS "key", k."from" AS "column", k."table", coalesce(
                k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)) AS target
            FROM pragma_foreign_key_list(:name) k
            ORDER BY k.id DESC, k.seq"#,
        indexes: r#"
            SELECT i.name, i."unique", coalesce(c.name, '(expression)') AS "column"
            FROM pragma_index_list(:name) i, pragma_index_info(i.name) c
            ORDER BY i.name, c.seqno"#,
    },
};

fn quotation(text: &str) -> Option<usize> {
    match text.as_bytes().first()? {
        b'[' => Some(through(text, 1, "]")),
        b'`' => Some(through(text, 1, "`")),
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
