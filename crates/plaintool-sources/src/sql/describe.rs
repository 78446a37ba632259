//! What `list_tables` and `describe_table` answer.

use plaintool::Call;
use plaintool::prelude::*;
use serde::Serialize;

use super::guard::{Hidden, Look, Sight, hidden_table};
use super::paging::cursor;
use super::{Catalog, Guard, Listed, Watch};

#[data]
pub(super) struct TableName {
    /// The schema that holds it.
    schema: String,
    /// Its name, unquoted.
    name: String,
    /// Whether it is a table or a view.
    kind: String,
    /// What the database's author wrote about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
}

#[data]
pub(super) struct Tables {
    /// The tables and views of this page.
    items: Vec<TableName>,
    /// Pass it as `cursor` for the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    /// What is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[data]
pub(super) struct TableDetails {
    /// Which table this is.
    table: TableName,
    /// Its columns, in order.
    columns: Vec<ColumnDetails>,
    /// The columns that identify a row.
    primary_key: Vec<String>,
    /// How it refers to other tables.
    foreign_keys: Vec<ForeignKey>,
    /// What it can be searched by quickly.
    indexes: Vec<Index>,
    /// Pass it as `cursor` for the columns, keys and indexes that did not fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
    /// What is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[data]
struct ColumnDetails {
    /// The column's name, unquoted.
    name: String,
    /// Its declared SQL type.
    #[serde(rename = "type")]
    sql_type: String,
    /// The values of an enum.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
    /// Whether it may hold NULL.
    nullable: bool,
    /// The expression that fills it when no value is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    /// What the database's author wrote about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<String>,
}

#[data]
struct ForeignKey {
    /// The columns of this table that refer.
    columns: Vec<String>,
    /// The table that they refer to.
    table: String,
    /// The matching columns of that table.
    references: Vec<String>,
}

#[data]
struct Index {
    /// What the database calls the index.
    name: String,
    /// The columns or expressions that it covers, in order.
    columns: Vec<String>,
    /// Whether it forbids duplicates.
    unique: bool,
}

impl From<&Listed> for TableName {
    fn from(table: &Listed) -> Self {
        Self {
            schema: table.schema.clone(),
            name: table.name.clone(),
            kind: table.kind.clone(),
            comment: table.comment.clone(),
        }
    }
}

/// Takes entries while a result has room for them.
struct Room {
    /// How many entries earlier pages gave.
    skip: usize,
    seen: usize,
    limit: usize,
    bytes: usize,
    is_full: bool,
}

impl Room {
    fn new(call: &Call, skip: usize, fixed: &impl Serialize) -> Result<Self> {
        Ok(Self {
            skip,
            seen: 0,
            limit: call.paging()?.limit(),
            bytes: call
                .context()
                .page_budget()
                .saturating_sub(size(fixed) + 256),
            is_full: false,
        })
    }

    fn takes(&mut self, entry: &impl Serialize) -> bool {
        if self.seen < self.skip {
            self.seen += 1;
            return false;
        }
        let size = size(entry) + 1;
        let taken = self.seen - self.skip;
        self.is_full |= taken == self.limit || (size > self.bytes && taken > 0);
        if !self.is_full {
            self.seen += 1;
            self.bytes = self.bytes.saturating_sub(size);
        }
        !self.is_full
    }
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

pub(super) fn list_tables(guard: &Guard, call: &Call) -> Result<Tables> {
    let watch = Watch::Call(call.context().clone());
    let look = guard.look(&watch)?;
    let paging = call.paging()?;
    let key = |table: &Listed| (table.is_remote, table.schema.clone(), table.name.clone());
    let mut last = paging.after()?;
    let tables = look.tables()?;
    let start = tables.partition_point(|table| Some(key(table)) <= last);
    let mut room = Room::new(call, 0, &())?;
    let mut items = Vec::new();
    let mut hidden = 0;
    let mut hidden_since = 0;
    for table in &tables[start..] {
        if !look.is_listed(table)? {
            hidden_since += 1;
            continue;
        }
        let item = TableName::from(table);
        if !room.takes(&item) {
            // The next page counts those after its cursor.
            hidden_since = 0;
            break;
        }
        hidden += std::mem::take(&mut hidden_since);
        last = Some(key(table));
        items.push(item);
    }
    hidden += hidden_since;
    Ok(Tables {
        items,
        next_cursor: if room.is_full {
            cursor(&paging, last)?
        } else {
            None
        },
        note: (hidden > 0)
            .then(|| format!("Tables and views that are withheld, and not listed: {hidden}.")),
    })
}

pub(super) fn describe_table(guard: &Guard, call: &Call, list_tool: &str) -> Result<TableDetails> {
    let wanted: String = call.arg("table")?;
    let watch = Watch::Call(call.context().clone());
    let look = guard.look(&watch)?;
    let tables = look.tables()?;
    let not_found = |near: Option<&str>| {
        let near = near.filter(|near| {
            Catalog::find(&tables, near).is_ok_and(|table| look.is_listed(table).unwrap_or(false))
        });
        let advice = match near {
            Some(name) => format!("Did you mean \"{name}\"?"),
            None => format!("Use `{list_tool}` to see the names."),
        };
        Error::not_found(format!("There is no table \"{wanted}\". {advice}"))
            .code("TABLE_NOT_FOUND")
    };
    let table = Catalog::find(&tables, &wanted).map_err(not_found)?;
    let sight = look
        .sight(Some(&table.schema), &table.name)?
        .ok_or_else(|| not_found(None))?;
    if let Some(reason) = sight.refusal() {
        return Err(hidden_table(&table.name, reason));
    }
    // The guard may go by an older one, whose comments are out of date.
    let shape = guard.catalog.shape(&sight.relation, &watch)?;
    let is_visible = |name: &String| sight.visible().any(|column| column.name == *name);
    let shows_all = |names: &[String]| !sight.hides_some() || names.iter().all(is_visible);
    let mut details = TableDetails {
        table: table.into(),
        columns: Vec::new(),
        primary_key: Some(shape.primary_key)
            .filter(|key| shows_all(key))
            .unwrap_or_default(),
        foreign_keys: Vec::new(),
        indexes: Vec::new(),
        next_cursor: None,
        note: note(&sight),
    };
    let paging = call.paging()?;
    let mut room = Room::new(call, paging.after()?.unwrap_or(0), &details)?;
    for column in shape
        .columns
        .into_iter()
        .filter(|column| sight.hides(&column.name).is_none())
    {
        let column = ColumnDetails {
            nullable: column.nullable && column.key_position == 0,
            name: column.name,
            sql_type: column.sql_type,
            values: column.values,
            default: column.default,
            comment: column.comment,
        };
        details
            .columns
            .extend(Some(column).filter(|column| room.takes(column)));
    }
    for key in shape.foreign_keys {
        if shows_all(&key.columns) && is_open(&look, guard, &tables, &key)? {
            let key = ForeignKey {
                columns: key.columns,
                table: key.table,
                references: key.references,
            };
            details
                .foreign_keys
                .extend(Some(key).filter(|key| room.takes(key)));
        }
    }
    let names_hidden = |text: &String| {
        sight
            .withheld()
            .any(|(column, _)| !is_visible(text) && text.contains(&column.name))
    };
    for index in shape
        .indexes
        .into_iter()
        .filter(|index| !index.columns.iter().any(names_hidden))
    {
        let index = Index {
            name: index.name,
            columns: index.columns,
            unique: index.is_unique,
        };
        details
            .indexes
            .extend(Some(index).filter(|index| room.takes(index)));
    }
    if room.is_full {
        details.next_cursor = cursor(&paging, room.seen)?;
    }
    Ok(details)
}

/// Whether the owner lets an agent know of what a key refers to.
fn is_open(
    look: &Look<'_>,
    guard: &Guard,
    tables: &[Listed],
    key: &super::catalog::ForeignKey,
) -> Result<bool> {
    match Catalog::find(tables, &key.table) {
        _ if !guard.policy.narrows() => Ok(true),
        Ok(target) => look.is_listed(target),
        Err(_) => Ok(false),
    }
}

/// Names the credentials, and only counts what the owner has hidden.
fn note(sight: &Sight) -> Option<String> {
    const MOST_NAMED: usize = 20;
    let credentials = sight
        .withheld()
        .filter(|(_, why)| *why == Hidden::Credential);
    let mut parts: Vec<_> = credentials
        .take(MOST_NAMED)
        .map(|(column, _)| column.name.clone())
        .collect();
    if let others @ 1.. = sight.withheld().count() - parts.len() {
        parts.push(format!("{others} that cannot be named"));
    }
    (!parts.is_empty()).then(|| format!("Columns that are withheld: {}.", parts.join(", ")))
}
