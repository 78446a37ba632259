//! A database's tables, columns and keys, in one shape for every engine.

use std::sync::Arc;

use plaintool::prelude::*;
use plaintool::standard::nearest;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Arguments, Engine, Filling, Purpose, Rows, Statement, Template, Watch};
use crate::config::Type;

/// An engine's queries of its own catalog. All but the first take `:schema` and `:name`.
pub(crate) struct Queries {
    /// Gives `schema`, `name`, `kind` and `comment`.
    pub tables: &'static str,
    /// Gives `name`, `type`, `nullable` (0 or 1), `default`, `comment`, `key_position` (or 0) and,
    /// for an enum, the list `values`.
    pub columns: &'static str,
    /// Gives `key`, `column`, `table` and `target`: a row per column of each key.
    pub foreign_keys: &'static str,
    /// Gives `name`, `unique` (0 or 1) and `column`: a row per column of each index.
    pub indexes: &'static str,
}

#[data]
#[derive(Clone, Debug)]
pub(crate) struct TableName {
    /// The schema that holds it.
    pub schema: String,
    /// Its name, unquoted.
    pub name: String,
    /// Whether it is a table or a view.
    pub kind: String,
    /// What the database's author wrote about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

#[data]
#[derive(Debug)]
pub(crate) struct TableDetails {
    /// Which table this is.
    pub table: TableName,
    /// Its columns, in order.
    pub columns: Vec<ColumnDetails>,
    /// The columns that identify a row.
    pub primary_key: Vec<String>,
    /// How it refers to other tables.
    pub foreign_keys: Vec<ForeignKey>,
    /// What it can be searched by quickly.
    pub indexes: Vec<Index>,
}

#[data]
#[derive(Debug)]
pub(crate) struct ColumnDetails {
    /// The column's name, unquoted.
    pub name: String,
    /// Its declared SQL type.
    #[serde(rename = "type")]
    pub sql_type: String,
    /// The values of an enum.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// Whether it may hold NULL.
    pub nullable: bool,
    /// The expression that fills it when no value is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// What the database's author wrote about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

#[data]
#[derive(Debug)]
pub(crate) struct ForeignKey {
    /// The columns of this table that refer.
    pub columns: Vec<String>,
    /// The table that they refer to.
    pub table: String,
    /// The matching columns of that table.
    pub references: Vec<String>,
}

#[data]
#[derive(Debug)]
pub(crate) struct Index {
    /// What the database calls the index.
    pub name: String,
    /// The columns or expressions that it covers, in order.
    pub columns: Vec<String>,
    /// Whether it forbids duplicates.
    pub unique: bool,
}

#[derive(Deserialize)]
struct ColumnRow {
    name: String,
    r#type: String,
    #[serde(default)]
    values: Vec<String>,
    nullable: u8,
    default: Option<String>,
    comment: Option<String>,
    key_position: u32,
}

#[derive(Deserialize)]
struct ForeignKeyRow {
    key: i64,
    column: String,
    table: String,
    target: Option<String>,
}

#[derive(Deserialize)]
struct IndexRow {
    name: String,
    unique: u8,
    column: String,
}

pub(crate) struct Catalog {
    engine: Arc<dyn Engine>,
    tables: Statement,
    columns: Statement,
    foreign_keys: Statement,
    indexes: Statement,
}

impl Catalog {
    pub fn new(engine: Arc<dyn Engine>) -> Self {
        let dialect = engine.dialect();
        let statement = |sql| {
            Template::parse(sql, dialect)
                .expect("catalog queries use named parameters")
                .fill(dialect, Purpose::Fetch, |_| Filling::Value(Type::String))
        };
        Self {
            tables: statement(dialect.catalog.tables),
            columns: statement(dialect.catalog.columns),
            foreign_keys: statement(dialect.catalog.foreign_keys),
            indexes: statement(dialect.catalog.indexes),
            engine,
        }
    }

    pub fn tables(&self, watch: &Watch) -> Result<Vec<TableName>> {
        self.fetch(&self.tables, &Arguments::new(), watch)
    }

    /// Finds a table by `name` or `schema.name`, preferring the exact letter case. The error is
    /// the nearest name, if there is one.
    pub fn find<'a>(
        tables: &'a [TableName],
        wanted: &str,
    ) -> Result<&'a TableName, Option<&'a str>> {
        let matching = |same: fn(&str, &str) -> bool| {
            tables.iter().find(|table| {
                same(&table.name, wanted)
                    || same(&format!("{}.{}", table.schema, table.name), wanted)
            })
        };
        matching(|a, b| a == b)
            .or_else(|| matching(str::eq_ignore_ascii_case))
            .ok_or_else(|| nearest(wanted, tables.iter().map(|table| table.name.as_str())))
    }

    pub fn details(&self, table: &TableName, watch: &Watch) -> Result<TableDetails> {
        let arguments = Arguments::from_iter([
            ("schema".into(), json!(table.schema)),
            ("name".into(), json!(table.name)),
        ]);
        let columns: Vec<ColumnRow> = self.fetch(&self.columns, &arguments, watch)?;
        let keys: Vec<ForeignKeyRow> = self.fetch(&self.foreign_keys, &arguments, watch)?;
        let indexes: Vec<IndexRow> = self.fetch(&self.indexes, &arguments, watch)?;

        let mut primary_key: Vec<_> = columns.iter().filter(|c| c.key_position > 0).collect();
        primary_key.sort_by_key(|column| column.key_position);
        let foreign_key = |rows: &[ForeignKeyRow]| ForeignKey {
            columns: rows.iter().map(|row| row.column.clone()).collect(),
            table: rows[0].table.clone(),
            references: rows.iter().filter_map(|row| row.target.clone()).collect(),
        };
        let index = |rows: &[IndexRow]| Index {
            name: rows[0].name.clone(),
            columns: rows.iter().map(|row| row.column.clone()).collect(),
            unique: rows[0].unique == 1,
        };
        let column = |row: ColumnRow| ColumnDetails {
            name: row.name,
            sql_type: row.r#type,
            values: row.values,
            nullable: row.nullable == 1,
            default: row.default,
            comment: row.comment,
        };
        Ok(TableDetails {
            table: table.clone(),
            primary_key: primary_key.iter().map(|c| c.name.clone()).collect(),
            columns: columns.into_iter().map(column).collect(),
            foreign_keys: keys
                .chunk_by(|a, b| a.key == b.key)
                .map(foreign_key)
                .collect(),
            indexes: indexes
                .chunk_by(|a, b| a.name == b.name)
                .map(index)
                .collect(),
        })
    }

    fn fetch<T: DeserializeOwned>(
        &self,
        statement: &Statement,
        arguments: &Arguments,
        watch: &Watch,
    ) -> Result<Vec<T>> {
        let mut rows = Rows::all();
        self.engine.read(statement, arguments, &mut rows, watch)?;
        rows.parse()
    }
}
