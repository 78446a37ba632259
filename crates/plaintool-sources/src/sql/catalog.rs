//! A database's tables, columns, keys and functions, in one shape for every engine.

use std::sync::Arc;

use plaintool::Result;
use plaintool::standard::nearest;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::{Arguments, Dialect, Engine, Filling, Purpose, Rows, Statement, Template, Watch};
use crate::config::Type;

fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(Option::<u8>::deserialize(deserializer)? == Some(1))
}

/// A table or view that the login may read.
#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listed {
    /// Whether a query has to name its schema. Such tables come last.
    #[serde(deserialize_with = "flag")]
    pub is_remote: bool,
    pub schema: String,
    pub name: String,
    /// `table` or `view`.
    pub kind: String,
    pub comment: Option<String>,
    /// Whether other tables may decide what can be seen of it.
    #[serde(deserialize_with = "flag")]
    pub is_derived: bool,
}

impl Listed {
    /// Its name, with its schema if a query would need that.
    pub fn full_name(&self) -> String {
        match self.is_remote {
            true => format!("{}.{}", self.schema, self.name),
            false => self.name.clone(),
        }
    }
}

/// Whatever a query can read from.
#[derive(Clone, Deserialize, PartialEq)]
pub(crate) struct Relation {
    pub id: String,
    pub schema: String,
    pub name: String,
    pub kind: RelationKind,
    /// A view's query, or in SQLite the statement that made it.
    pub definition: Option<String>,
    /// Differs once its columns, keys or privileges have changed.
    stamp: String,
    /// The schema and name of each table that it is a part of, as a partition or by inheritance.
    #[serde(default)]
    pub parents: Vec<(String, String)>,
    /// Those of each table whose rows it includes.
    #[serde(default)]
    pub children: Vec<(String, String)>,
    /// The columns by which it, or the table that it is a part of, is partitioned.
    #[serde(default)]
    pub divided_by: Vec<String>,
    /// Whether its rows have a number under the name `rowid`.
    #[serde(default, deserialize_with = "flag")]
    pub has_rowid: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RelationKind {
    Table,
    /// A table whose keys do not hold for all its rows, or whose rows are on another server.
    Loose,
    View,
    /// One of SQLite's that a module provides.
    Virtual,
    /// The engine's own, or the storage behind a virtual table.
    Internal,
}

#[derive(Deserialize)]
pub(crate) struct TableColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub sql_type: String,
    /// The type under any domains.
    pub base_type: String,
    /// The values of an enum.
    #[serde(default)]
    pub values: Vec<String>,
    /// The schema, the table or type, and the name of each column whose values it holds: the fields
    /// of a composite type, or the column behind a foreign table.
    #[serde(default)]
    pub holds: Vec<(String, String, String)>,
    #[serde(deserialize_with = "flag")]
    pub nullable: bool,
    pub default: Option<String>,
    pub comment: Option<String>,
    /// Its place in the primary key from 1, or 0.
    pub key_position: u32,
    #[serde(deserialize_with = "flag")]
    pub is_readable: bool,
    /// Whether it is computed in a way that only the table's definition tells.
    #[serde(default, deserialize_with = "flag")]
    pub is_generated: bool,
}

pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    pub table: String,
    pub references: Vec<String>,
}

pub(crate) struct Index {
    pub name: String,
    /// Names or expressions.
    pub columns: Vec<String>,
    /// Columns that it only carries.
    pub carried: Vec<String>,
    pub is_unique: bool,
    pub is_partial: bool,
}

/// The columns and keys of a relation.
pub(crate) struct Shape {
    pub columns: Vec<TableColumn>,
    pub primary_key: Vec<String>,
    pub foreign_keys: Vec<ForeignKey>,
    pub indexes: Vec<Index>,
}

/// A function, or the function behind an operator.
#[derive(Deserialize)]
pub(crate) struct Routine {
    pub name: String,
    pub schema: String,
    /// Whether it is found without its schema.
    #[serde(deserialize_with = "flag")]
    pub is_on_path: bool,
    /// Whether it came with the engine or with an extension.
    #[serde(deserialize_with = "flag")]
    pub is_supplied: bool,
    /// Whether the catalog says that it only computes from its arguments.
    #[serde(deserialize_with = "flag")]
    pub is_pure: bool,
    /// Whether it is an aggregate.
    #[serde(deserialize_with = "flag")]
    pub takes_many: bool,
    /// Whether it gives a set of rows.
    #[serde(default, deserialize_with = "flag")]
    pub gives_many: bool,
    /// Whether it can be called with one argument.
    #[serde(default, deserialize_with = "flag")]
    pub takes_one: bool,
    /// Whether its first argument can be a row.
    #[serde(default, deserialize_with = "flag")]
    pub takes_row: bool,
    /// Its body, if that is SQL.
    #[serde(default)]
    pub body: Option<String>,
}

pub(crate) struct Catalog {
    pub engine: Arc<dyn Engine>,
    tables: Statement,
    relation: Statement,
    columns: Statement,
    foreign_keys: Statement,
    indexes: Statement,
    routines: Statement,
    text_defaults: Statement,
}

impl Catalog {
    pub fn new(engine: Arc<dyn Engine>) -> Self {
        let dialect = engine.dialect();
        let filling = |name: &str| match name {
            "names" => Filling::Value(Type::Array),
            _ => Filling::Value(Type::String),
        };
        let statement = |sql| {
            Template::parse(sql, dialect)
                .expect("catalog queries use named parameters")
                .fill(dialect, Purpose::Fetch, filling)
        };
        let queries = &dialect.catalog;
        Self {
            tables: statement(queries.tables),
            relation: statement(queries.relation),
            columns: statement(queries.columns),
            foreign_keys: statement(queries.foreign_keys),
            indexes: statement(queries.indexes),
            routines: statement(queries.routines),
            text_defaults: statement(queries.text_defaults),
            engine,
        }
    }

    pub fn dialect(&self) -> &'static Dialect {
        self.engine.dialect()
    }

    /// In a steady order.
    pub fn tables(&self, watch: &Watch) -> Result<Vec<Listed>> {
        let mut tables: Vec<Listed> = self.fetch(&self.tables, json!({}), watch)?;
        tables.sort();
        Ok(tables)
    }

    /// Finds a table by `name` or `schema.name`, preferring the exact letter case. The error is
    /// the nearest name, if there is one.
    pub fn find<'a>(tables: &'a [Listed], wanted: &str) -> Result<&'a Listed, Option<&'a str>> {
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

    /// What a query would read under this name.
    pub fn relation(
        &self,
        schema: Option<&str>,
        name: &str,
        watch: &Watch,
    ) -> Result<Option<Relation>> {
        let arguments = json!({"schema": schema, "name": name});
        Ok(self.fetch(&self.relation, arguments, watch)?.pop())
    }

    pub fn shape(&self, relation: &Relation, watch: &Watch) -> Result<Shape> {
        #[derive(Deserialize)]
        struct KeyPart {
            key: i64,
            column: String,
            table: String,
            target: Option<String>,
        }
        #[derive(Deserialize)]
        struct IndexPart {
            name: String,
            column: String,
            #[serde(deserialize_with = "flag")]
            is_unique: bool,
            #[serde(deserialize_with = "flag")]
            is_partial: bool,
            #[serde(default, deserialize_with = "flag")]
            is_carried: bool,
        }
        let id = || json!({"id": relation.id});
        let columns: Vec<TableColumn> = self.fetch(&self.columns, id(), watch)?;
        let keys: Vec<KeyPart> = self.fetch(&self.foreign_keys, id(), watch)?;
        let indexes: Vec<IndexPart> = self.fetch(&self.indexes, id(), watch)?;

        let mut primary_key: Vec<_> = columns.iter().filter(|c| c.key_position > 0).collect();
        primary_key.sort_by_key(|column| column.key_position);
        let foreign_key = |parts: &[KeyPart]| ForeignKey {
            columns: parts.iter().map(|part| part.column.clone()).collect(),
            table: parts[0].table.clone(),
            references: parts
                .iter()
                .filter_map(|part| part.target.clone())
                .collect(),
        };
        let index = |parts: &[IndexPart]| {
            let columns = |is_carried: bool| {
                let parts = parts.iter().filter(|part| part.is_carried == is_carried);
                parts.map(|part| part.column.clone()).collect()
            };
            Index {
                name: parts[0].name.clone(),
                columns: columns(false),
                carried: columns(true),
                is_unique: parts[0].is_unique,
                is_partial: parts[0].is_partial,
            }
        };
        Ok(Shape {
            primary_key: primary_key.iter().map(|c| c.name.clone()).collect(),
            foreign_keys: keys
                .chunk_by(|a, b| a.key == b.key)
                .map(foreign_key)
                .collect(),
            indexes: indexes
                .chunk_by(|a, b| a.name == b.name)
                .map(index)
                .collect(),
            columns,
        })
    }

    pub fn routines(&self, names: &[&str], watch: &Watch) -> Result<Vec<Routine>> {
        self.fetch(&self.routines, json!({ "names": names }), watch)
    }

    /// The table and name of each column that the schema itself holds a value of.
    pub fn text_defaults(&self, watch: &Watch) -> Result<Vec<(String, String)>> {
        #[derive(Deserialize)]
        struct Named {
            table: String,
            column: String,
        }
        let named: Vec<Named> = self.fetch(&self.text_defaults, json!({}), watch)?;
        Ok(named.into_iter().map(|c| (c.table, c.column)).collect())
    }

    fn fetch<T: DeserializeOwned>(
        &self,
        statement: &Statement,
        arguments: Value,
        watch: &Watch,
    ) -> Result<Vec<T>> {
        let arguments: Arguments = serde_json::from_value(arguments)?;
        let mut rows = Rows::all();
        self.engine.read(statement, &arguments, &mut rows, watch)?;
        rows.parse()
    }
}
