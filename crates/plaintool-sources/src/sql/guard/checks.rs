//! Finds a pattern of `exclude` that hides nothing, since a misspelt one would be a leak.

use plaintool::Result;
use plaintool::standard::nearest;

use super::{Guard, Patterns};
use crate::sql::{Listed, Watch};

/// A pattern that matches no table and no column.
pub(crate) struct Idle {
    pub pattern: String,
    /// What it was probably meant to be.
    pub meant: Option<String>,
}

impl Guard {
    pub fn idle_exclusions(&self, watch: &Watch) -> Result<Vec<Idle>> {
        let mut idle = Vec::new();
        if self.policy.exclude.is_empty() {
            return Ok(idle);
        }
        let tables = self.catalog.tables(watch)?;
        for pattern in self
            .policy
            .exclude
            .written
            .iter()
            .filter(|p| !p.contains(['*', '?']))
        {
            let bare = pattern.replace('"', "");
            let (table, last) = match bare.rsplit_once('.') {
                Some((table, last)) => (Some(table), last),
                None => (None, &*bare),
            };
            let alone = Patterns::new(vec![pattern.clone()]).unwrap_or_default();
            let matches = |table: &Listed, column: Option<&str>| {
                alone.has(&table.schema, &table.name, column)
            };
            // A partition is not listed, and neither is a table that the login cannot read.
            if tables.iter().any(|table| matches(table, None))
                || self.catalog.relation(table, last, watch)?.is_some()
            {
                continue;
            }
            let table = table.map(|table| table.rsplit('.').next().unwrap_or(table));
            let near = nearest(
                table.unwrap_or(last),
                tables.iter().map(|table| &*table.name),
            );
            let mut meant = near.filter(|_| table.is_none()).map(String::from);
            let mut is_used = false;
            for listed in tables
                .iter()
                .filter(|listed| table.is_none() || Some(&*listed.name) == near)
            {
                let columns = self.column_names(listed, watch);
                is_used |= columns.iter().any(|column| matches(listed, Some(column)));
                let names = columns.iter().map(String::as_str);
                let column = match table {
                    Some(_) => nearest(last, names),
                    None => names
                        .into_iter()
                        .find(|name| name.eq_ignore_ascii_case(last)),
                };
                meant = column
                    .map(|column| format!("{}.{column}", listed.name))
                    .or(meant);
            }
            if !is_used {
                let pattern = pattern.clone();
                idle.push(Idle { pattern, meant });
            }
        }
        Ok(idle)
    }

    /// None for a view that cannot be read.
    fn column_names(&self, table: &Listed, watch: &Watch) -> Vec<String> {
        let relation = self
            .catalog
            .relation(Some(&table.schema), &table.name, watch);
        let shape = relation
            .ok()
            .flatten()
            .and_then(|relation| self.shape(&relation, watch).ok());
        let columns = shape.iter().flat_map(|shape| &shape.columns);
        columns.map(|column| column.name.clone()).collect()
    }
}
