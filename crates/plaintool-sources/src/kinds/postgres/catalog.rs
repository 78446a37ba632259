//! Queries of PostgreSQL's catalog. They use nothing newer than 9.5.

use crate::sql::Queries;

pub(super) const QUERIES: Queries = Queries {
    // Only a partition has a partitioned table for its parent.
    tables: r#"
        SELECT (NOT pg_table_is_visible(c.oid))::int AS is_remote, n.nspname AS "schema", c.relname AS name,
               CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind,
               d.description AS comment,
               (c.relkind IN ('v', 'm', 'f') OR c.relhassubclass
                OR c.oid IN (SELECT inhrelid FROM pg_inherits))::int AS is_derived
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_description d ON d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
        WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm')
          AND NOT EXISTS (SELECT 1 FROM pg_inherits i JOIN pg_class p ON p.oid = i.inhparent
                          WHERE i.inhrelid = c.oid AND p.relkind = 'p')
          AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
          AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')"#,
    // Each change to a row of the catalog gives it a new `xmin`. A column that a table is partitioned
    // by depends on that table.
    relation: r#"
        SELECT c.oid::text AS id, n.nspname AS "schema", c.relname AS name,
               CASE WHEN n.nspname = 'information_schema' OR n.nspname LIKE 'pg\_%' OR c.relkind = 'S' THEN 'internal'
                    WHEN c.relkind IN ('v', 'm') THEN 'view'
                    WHEN c.relkind = 'p' OR (c.relkind = 'r' AND NOT c.relhassubclass) THEN 'table'
                    ELSE 'loose' END AS kind,
               CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END AS definition,
               concat_ws(' ', c.xmin, n.xmin, has_table_privilege(c.oid, 'SELECT'),
                   ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
                   ARRAY(SELECT xmin::text FROM pg_attrdef WHERE adrelid = c.oid),
                   ARRAY(SELECT xmin::text FROM pg_constraint WHERE conrelid = c.oid),
                   ARRAY(SELECT xmin::text FROM pg_index WHERE indrelid = c.oid),
                   (SELECT xmin FROM pg_foreign_table WHERE ftrelid = c.oid)) AS stamp,
               ARRAY(WITH RECURSIVE family (oid) AS (
                         SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid
                         UNION SELECT inhparent FROM pg_inherits JOIN family ON inhrelid = family.oid)
                     SELECT (SELECT ARRAY[s.nspname::text, r.relname::text]
                             FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace WHERE r.oid = family.oid)
                     FROM family) AS parents,
               ARRAY(WITH RECURSIVE family (oid) AS (
                         SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid AND c.relhassubclass
                         UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
                     SELECT (SELECT ARRAY[s.nspname::text, r.relname::text]
                             FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace WHERE r.oid = family.oid)
                     FROM family) AS children,
               ARRAY(WITH RECURSIVE family (oid) AS (
                         SELECT c.oid
                         UNION SELECT r.oid FROM family JOIN pg_inherits i ON family.oid IN (i.inhrelid, i.inhparent)
                         JOIN pg_class r ON r.oid IN (i.inhrelid, i.inhparent) AND r.relkind = 'p')
                     SELECT a.attname FROM family
                     JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = family.oid AND d.objsubid > 0
                                     AND d.refobjid = d.objid AND d.deptype = 'i'
                     JOIN pg_attribute a ON a.attrelid = d.objid AND a.attnum = d.objsubid) AS divided_by
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relname = :name::name AND c.relkind IN ('r', 'p', 'f', 'v', 'm', 'S')
          AND coalesce(n.nspname = :schema::name, pg_table_is_visible(c.oid))"#,
    // Given a table, `pg_get_expr` compares all its columns' names, so it gets one only if it needs one.
    columns: r#"
        SELECT a.attname AS name, format_type(a.atttypid, a.atttypmod) AS type, format_type(b.oid, NULL) AS base_type,
               ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = b.oid ORDER BY enumsortorder) AS "values",
               ARRAY(WITH RECURSIVE inside (oid, field) AS (
                         SELECT b.oid, NULL::name[] WHERE b.oid >= 16384
                         UNION SELECT part.* FROM inside JOIN pg_type t ON t.oid = inside.oid, LATERAL (
                             SELECT t.typbasetype, NULL::name[] UNION ALL SELECT t.typelem, NULL
                             UNION ALL SELECT m.atttypid, ARRAY[s.nspname, t.typname, m.attname]
                             FROM pg_attribute m JOIN pg_namespace s ON s.oid = t.typnamespace
                             WHERE m.attrelid = t.typrelid AND m.attnum > 0) part)
                     SELECT field FROM inside WHERE field IS NOT NULL
                     UNION ALL
                     SELECT ARRAY[coalesce(o ->> 'schema_name', s.nspname), coalesce(o ->> 'table_name', r.relname),
                                  coalesce(o ->> 'column_name', a.attname)]::name[]
                     FROM pg_foreign_table f JOIN pg_namespace s ON s.oid = r.relnamespace, LATERAL (
                         SELECT json_object_agg(option_name, option_value)
                         FROM pg_options_to_table(f.ftoptions || a.attfdwoptions)) remote (o)
                     WHERE f.ftrelid = r.oid) AS holds,
               (NOT a.attnotnull)::int AS nullable,
               pg_get_expr(d.adbin, CASE WHEN d.adbin::text LIKE '%{VAR %' THEN d.adrelid ELSE 0 END) AS "default",
               c.description AS comment, coalesce(array_position(k.conkey, a.attnum), 0) AS key_position,
               (has_column_privilege(a.attrelid, a.attnum, 'SELECT')
                AND has_schema_privilege(r.relnamespace, 'USAGE'))::int AS is_readable
        FROM pg_class r JOIN pg_attribute a ON a.attrelid = r.oid
        CROSS JOIN LATERAL (
            WITH RECURSIVE under (oid, base, element) AS (
                SELECT oid, typbasetype, typelem FROM pg_type WHERE oid = a.atttypid
                UNION ALL SELECT t.oid, t.typbasetype, t.typelem FROM under JOIN pg_type t ON t.oid = under.base)
            SELECT oid, element FROM under WHERE base = 0) b
        LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
        LEFT JOIN pg_description c
          ON c.objoid = a.attrelid AND c.classoid = 'pg_class'::regclass AND c.objsubid = a.attnum
        LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
        WHERE r.oid = :id::oid AND a.attnum > 0 AND NOT a.attisdropped
        ORDER BY a.attnum"#,
    // A key to a partitioned table has a copy for each partition.
    foreign_keys: r#"
        SELECT k.oid AS "key", own.attname AS "column", other.attname AS target,
               CASE WHEN pg_table_is_visible(t.oid) THEN '' ELSE n.nspname || '.' END || t.relname AS "table"
        FROM pg_constraint k
        CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY pair (own, other, place)
        JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = pair.own
        JOIN pg_attribute other ON other.attrelid = k.confrelid AND other.attnum = pair.other
        JOIN pg_class t ON t.oid = k.confrelid JOIN pg_namespace n ON n.oid = t.relnamespace
        WHERE k.conrelid = :id::oid AND k.contype = 'f'
          AND NOT EXISTS (SELECT 1 FROM pg_inherits i JOIN pg_constraint whole ON whole.confrelid = i.inhparent
                          WHERE i.inhrelid = k.confrelid AND whole.conrelid = k.conrelid AND whole.conkey = k.conkey)
        ORDER BY k.oid, pair.place"#,
    // `indoption` has a member for each column that the index is sorted by.
    indexes: r#"
        SELECT c.relname AS name, i.indisunique::int AS is_unique,
               (i.indpred IS NOT NULL OR NOT i.indisvalid)::int AS is_partial,
               (i.indoption[place - 1] IS NULL)::int AS is_carried,
               coalesce(a.attname::text, pg_get_indexdef(i.indexrelid, place, true)) AS "column"
        FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
        CROSS JOIN generate_series(1, i.indnatts) place
        LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[place - 1]
        WHERE i.indrelid = :id::oid AND (NOT i.indisprimary OR i.indoption[i.indnatts - 1] IS NULL)
        ORDER BY c.relname, place"#,
    // What came with the engine has an id below 16384. An aggregate's body is the functions behind it.
    // A body cannot be judged if its own search path gives a table's name another meaning than ours does.
    routines: r#"
        SELECT f.name, n.nspname AS "schema", (n.nspname = ANY(current_schemas(true)))::int AS is_on_path,
               (p.oid < 16384 OR p.prolang IN (12, 13) AND a.aggfnoid IS NULL
                OR EXISTS (SELECT 1 FROM pg_depend d
                           WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'))::int AS is_supplied,
               (p.provolatile = 'i' OR p.provolatile = 's' AND (f.is_operator OR a.aggfnoid IS NOT NULL))::int AS is_pure,
               (a.aggfnoid IS NOT NULL)::int AS takes_many, p.proretset::int AS gives_many,
               (p.pronargs > 0 AND p.pronargs - p.pronargdefaults <= 1)::int AS takes_one,
               EXISTS (SELECT 1 FROM pg_type t
                       WHERE t.oid = p.proargtypes[0] AND t.typtype IN ('c', 'd', 'p'))::int AS takes_row,
               CASE WHEN p.oid < 16384 THEN NULL
                    WHEN a.aggfnoid IS NOT NULL THEN
                        (SELECT 'SELECT ' || string_agg(step::text || '()', ', ')
                         FROM unnest(ARRAY[a.aggtransfn, a.aggfinalfn, a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]) step
                         WHERE step::oid <> 0)
                    WHEN l.lanname NOT IN ('sql', 'plpgsql') THEN NULL
                    WHEN p.prosrc = '' THEN pg_get_functiondef(p.oid)
                    WHEN EXISTS (SELECT 1 FROM unnest(p.proconfig) setting
                                 JOIN pg_namespace s ON setting LIKE 'search\_path=%' AND strpos(setting, s.nspname) > 0
                                 JOIN pg_class its ON its.relnamespace = s.oid AND its.relkind IN ('r', 'p', 'f', 'v', 'm')
                                 JOIN pg_class ours ON ours.relname = its.relname AND ours.oid <> its.oid
                                 WHERE pg_table_is_visible(ours.oid)) THEN NULL
                    ELSE concat('SELECT ' || pg_get_expr(p.proargdefaults, 0) || '; ', p.prosrc) END AS body
        FROM (SELECT proname, pronamespace, oid, false FROM pg_proc WHERE proname = ANY(:names::name[])
              UNION ALL
              SELECT oprname, oprnamespace, oprcode::oid, true FROM pg_operator
              WHERE oprname = ANY(:names::name[]) AND oid >= 16384) f (name, namespace, oid, is_operator)
        JOIN pg_proc p ON p.oid = f.oid JOIN pg_namespace n ON n.oid = f.namespace
        JOIN pg_language l ON l.oid = p.prolang LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid"#,
    text_defaults: r#"
        SELECT c.relname AS "table", a.attname AS "column"
        FROM pg_attrdef d JOIN pg_class c ON c.oid = d.adrelid
        JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
        WHERE pg_get_expr(d.adbin, CASE WHEN d.adbin::text LIKE '%{VAR %' THEN d.adrelid ELSE 0 END) ~ '^''[^'']{3}'"#,
};
