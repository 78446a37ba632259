//! PostgreSQL's quoting, and what of it is harmless.

use super::catalog::QUERIES;
use crate::sql::{Dialect, Grammar, Kind, through, word};

pub(crate) const DIALECT: Dialect = Dialect {
    name: "PostgreSQL",
    placeholder: '$',
    token,
    grammar: Grammar::Postgres,
    contains_query: |column| format!("strpos(lower({column}::text), lower(:query)) > 0"),
    in_array: |array, negated| match negated {
        true => format!("<> ALL({array})"),
        false => format!("= ANY({array})"),
    },
    // They are not immutable only because they depend on the time, the locale or chance.
    harmless_functions: "
        age array_sample array_shuffle array_to_json array_to_string bernoulli clock_timestamp concat concat_ws
        convert convert_from convert_to current_database current_schema current_schemas date date_add date_bin
        date_part date_subtract date_trunc enum_first enum_last enum_range extract format format_type
        gen_random_uuid generate_series get_current_ts_config getdatabaseencoding int4 int8 interval
        json_array_elements json_build_array json_build_object json_populate_record json_populate_recordset
        json_strip_nulls json_to_record json_to_recordset json_to_tsvector jsonb_build_array jsonb_build_object
        jsonb_path_exists_tz jsonb_path_match_tz jsonb_path_query_array_tz jsonb_path_query_first_tz
        jsonb_path_query_tz jsonb_populate_record jsonb_populate_record_valid jsonb_populate_recordset
        jsonb_to_record jsonb_to_recordset jsonb_to_tsvector length make_timestamptz money now numeric overlaps
        pg_backend_pid pg_basetype pg_client_encoding pg_collation_for pg_column_size pg_input_error_info
        pg_input_is_valid pg_is_in_recovery pg_postmaster_start_time pg_size_pretty pg_table_is_visible pg_typeof
        phraseto_tsquery plainto_tsquery quote_literal quote_nullable random random_normal row_to_json
        statement_timestamp system text time timeofday timestamp timestamptz timetz timezone to_char to_date to_json
        to_jsonb to_number to_regtype to_timestamp to_tsquery to_tsvector transaction_timestamp ts_debug ts_headline
        unaccent uuid_generate_v1 uuid_generate_v4 uuidv4 uuidv7 version websearch_to_tsquery xml xml_is_well_formed",
    schema_functions: "
        col_description has_any_column_privilege has_column_privilege has_schema_privilege has_table_privilege
        obj_description pg_database_size pg_get_constraintdef pg_get_expr pg_get_indexdef pg_get_partkeydef
        pg_get_serial_sequence pg_get_userbyid pg_indexes_size pg_relation_size pg_table_size pg_total_relation_size
        to_regclass",
    schema_tables: "
        information_schema.check_constraints information_schema.columns information_schema.constraint_column_usage
        information_schema.key_column_usage information_schema.referential_constraints information_schema.schemata
        information_schema.sequences information_schema.table_constraints information_schema.tables
        information_schema.views pg_catalog.pg_attribute pg_catalog.pg_class pg_catalog.pg_constraint
        pg_catalog.pg_description pg_catalog.pg_enum pg_catalog.pg_extension pg_catalog.pg_index
        pg_catalog.pg_indexes pg_catalog.pg_inherits pg_catalog.pg_matviews pg_catalog.pg_namespace
        pg_catalog.pg_stat_user_indexes pg_catalog.pg_stat_user_tables pg_catalog.pg_statio_user_tables
        pg_catalog.pg_tables pg_catalog.pg_timezone_abbrevs pg_catalog.pg_timezone_names pg_catalog.pg_type
        pg_catalog.pg_views",
    catalog: QUERIES,
};

fn token(text: &str) -> Option<(Kind, usize)> {
    let closed =
        |kind, end: Option<usize>| end.map_or((Kind::Broken, text.len()), |end| (kind, end));
    Some(match text.as_bytes() {
        [b'E' | b'e', b'\'', ..] => closed(Kind::Text, escape_string(text.as_bytes())),
        // Its escapes could spell any name.
        [b'U' | b'u', b'&', b'"', ..] => (Kind::Broken, 3),
        [b'/', b'*', ..] => closed(Kind::Gap, nested_comment(text.as_bytes())),
        [b'-', b'-', ..] => (Kind::Gap, text.find(['\n', '\r']).unwrap_or(text.len())),
        [b'$', b'0'..=b'9', ..] => (Kind::Placeholder, 1 + word(&text[1..]).len()),
        [b'$', ..] => {
            let is_letter =
                |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..);
            let tag = text.bytes().skip(1).take_while(is_letter).count();
            match text
                .get(..tag + 2)
                .filter(|delimiter| delimiter.ends_with('$'))
            {
                Some(delimiter) => closed(Kind::Text, through(text, delimiter.len(), delimiter)),
                None => (Kind::Placeholder, 1 + tag),
            }
        }
        bytes => (Kind::Symbol, operator(bytes)?),
    })
}

/// The length of the operator that starts here, by the rules of "Lexical Structure" in the manual.
fn operator(text: &[u8]) -> Option<usize> {
    const RARE: &[u8] = b"~!@#%^&|`?";
    // PostgreSQL refuses a longer one.
    const LONGEST: usize = 64;
    let continues = |at: &usize| {
        let opens_comment = matches!(text[*at..], [b'-', b'-', ..] | [b'/', b'*', ..]);
        !opens_comment && (b"+-*/<>=".contains(&text[*at]) || RARE.contains(&text[*at]))
    };
    let mut length = (0..text.len().min(LONGEST)).take_while(continues).count();
    if !text[..length].iter().any(|byte| RARE.contains(byte)) {
        while length > 1 && matches!(text[length - 1], b'+' | b'-') {
            length -= 1;
        }
    }
    (length > 0).then_some(length)
}

fn escape_string(text: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        match text.get(at..)? {
            [b'\\', ..] | [b'\'', b'\'', ..] => at += 2,
            [b'\'', ..] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn nested_comment(text: &[u8]) -> Option<usize> {
    let mut at = 2;
    let mut depth = 1;
    while depth > 0 {
        match text.get(at..)? {
            [b'/', b'*', ..] => depth += 1,
            [b'*', b'/', ..] => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
    Some(at)
}
