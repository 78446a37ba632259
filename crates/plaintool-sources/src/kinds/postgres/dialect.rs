//! PostgreSQL's quoting and catalog.

use crate::sql::{Dialect, Queries, through};

pub(crate) const DIALECT: Dialect = Dialect {
    name: "PostgreSQL",
    placeholder: '$',
    quotation,
    is_placeholder: |text| text.starts_with('$'),
    contains_query: |column| format!("strpos(lower({column}::text), lower(:query)) > 0"),
    catalog: Queries {
        tables: r#"
            SELECT n.nspname AS "schema", c.relname AS name,
                   CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind,
                   d.description AS comment
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
            WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND NOT c.relispartition
              AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
              AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
            ORDER BY NOT pg_table_is_visible(c.oid), n.nspname, c.relname"#,
        columns: r#"
            SELECT a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type,
                   ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = a.atttypid ORDER BY enumsortorder) AS "values",
                   (NOT a.attnotnull)::int AS nullable, pg_get_expr(d.adbin, d.adrelid) AS "default",
                   c.description AS comment,
                   coalesce(array_position(k.conkey, a.attnum), 0) AS key_position
            FROM pg_attribute a
            LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
            LEFT JOIN pg_description c
              ON c.objoid = a.attrelid AND c.classoid = 'pg_class'::regclass AND c.objsubid = a.attnum
            LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
            WHERE a.attrelid = format('%I.%I', :schema::text, :name::text)::regclass
              AND a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
            ORDER BY a.attnum"#,
        foreign_keys: r#"
            SELECT k.oid AS "key", own.attname AS "column", other.attname AS target,
                   CASE WHEN pg_table_is_visible(t.oid) THEN '' ELSE n.nspname || '.' END || t.relname AS "table"
            FROM pg_constraint k
            CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY pair (own, other, place)
            JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = pair.own
            JOIN pg_attribute other ON other.attrelid = k.confrelid AND other.attnum = pair.other
            JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace n ON n.oid = t.relnamespace
            WHERE k.conrelid = format('%I.%I', :schema::text, :name::text)::regclass
              AND k.contype = 'f' AND k.conparentid = 0
            ORDER BY k.oid, pair.place"#,
        indexes: r#"
            SELECT c.relname AS name, i.indisunique::int AS "unique",
                   coalesce(a.attname::text, pg_get_indexdef(i.indexrelid, place, true)) AS "column"
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            CROSS JOIN generate_series(1, i.indnkeyatts) place
            LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[place - 1]
            WHERE i.indrelid = format('%I.%I', :schema::text, :name::text)::regclass AND NOT i.indisprimary
            ORDER BY c.relname, place"#,
    },
};

fn quotation(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'E' | b'e', b'\'', ..] => Some(escape_string(text.as_bytes())),
        [b'/', b'*', ..] => Some(nested_comment(text.as_bytes())),
        [b'$', next, ..] if !next.is_ascii_digit() => {
            let end = 1 + text[1..].find(|c: char| !c.is_alphanumeric() && c != '_')?;
            let delimiter = text
                .get(..=end)
                .filter(|delimiter| delimiter.ends_with('$'))?;
            Some(through(text, delimiter.len(), delimiter))
        }
        _ => None,
    }
}

fn escape_string(text: &[u8]) -> usize {
    let mut at = 2;
    while at < text.len() {
        match text[at..] {
            [b'\\', ..] | [b'\'', b'\'', ..] => at += 2,
            [b'\'', ..] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

fn nested_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}
