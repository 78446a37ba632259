//! What an agent may see of one table or view.

use std::collections::HashMap;
use std::sync::Arc;

use plaintool::{ErrorType, Result};

use super::{Hidden, Look};
use crate::sql::{Dialect, Listed, Relation, RelationKind, Shape, TableColumn, quote_identifier};

#[derive(Clone)]
pub(crate) struct Sight {
    pub relation: Relation,
    pub shape: Arc<Shape>,
    /// For each column, why it is hidden.
    pub hidden: Vec<Option<Hidden>>,
    /// Why nothing of it may be read, not even through a view.
    pub barred: Option<String>,
    /// Whether `include` lists it, or some of its columns.
    pub(super) is_included: bool,
    /// A subquery to read in the place of a view, whose own order could tell of a hidden column.
    pub(super) stand_in: Option<String>,
    /// Whether it is a view of something that has hidden parts.
    pub(super) rests_on_hidden: bool,
    /// Whether it is a virtual table with hidden columns, or a view of one.
    pub(super) can_search_hidden: bool,
    /// Each column's place, by its name as the engine looks it up.
    places: HashMap<String, usize>,
}

impl Sight {
    pub(super) fn new(relation: Relation, shape: Arc<Shape>, dialect: &Dialect) -> Self {
        let names = shape.columns.iter().map(|column| column.name.clone());
        Self {
            hidden: vec![None; shape.columns.len()],
            places: names
                .map(|name| dialect.fold(name, true))
                .zip(0..)
                .collect(),
            barred: None,
            is_included: true,
            stand_in: None,
            rests_on_hidden: false,
            can_search_hidden: false,
            relation,
            shape,
        }
    }

    /// The place of the column that a query's name for it means.
    pub fn place(&self, folded: &str) -> Option<usize> {
        self.places.get(folded).copied()
    }

    /// Why the column with this name from the catalog is hidden.
    pub fn hides(&self, name: &str) -> Option<Hidden> {
        let place = self
            .place(name)
            .or_else(|| self.place(&name.to_ascii_lowercase()));
        self.hidden[place?]
    }

    pub fn visible(&self) -> impl Iterator<Item = &TableColumn> {
        let columns = self.shape.columns.iter().zip(&self.hidden);
        columns.filter_map(|(column, why)| why.is_none().then_some(column))
    }

    pub fn withheld(&self) -> impl Iterator<Item = (&TableColumn, Hidden)> {
        let columns = self.shape.columns.iter().zip(&self.hidden);
        columns.filter_map(|(column, why)| Some((column, (*why)?)))
    }

    pub fn hides_some(&self) -> bool {
        self.hidden.iter().any(Option::is_some)
    }

    /// Whether the database comes near something hidden when it reads this.
    pub(super) fn has_hidden_behind(&self) -> bool {
        self.hides_some() || self.rests_on_hidden
    }

    /// Whether a hidden column decides which partition each row is in.
    pub(super) fn is_divided_by_hidden(&self) -> bool {
        let is_hidden = |name: &String| self.hides(name).is_some_and(Hidden::spreads);
        self.relation.divided_by.iter().any(is_hidden)
    }

    /// Whether all of its primary key is visible.
    pub fn shows_key(&self) -> bool {
        self.shape
            .primary_key
            .iter()
            .all(|name| self.hides(name).is_none())
    }

    pub fn quoted_name(&self) -> String {
        let Relation { schema, name, .. } = &self.relation;
        format!("{}.{}", quote_identifier(schema), quote_identifier(name))
    }

    /// Why an agent may not read it at all.
    pub fn refusal(&self) -> Option<&str> {
        let all_are =
            |why| self.hides_some() && self.hidden.iter().all(|hidden| *hidden == Some(why));
        match &self.barred {
            _ if !self.is_included => Some(Hidden::NotIncluded.reason()),
            Some(reason) => Some(reason),
            None => [Hidden::Excluded, Hidden::NotGranted]
                .into_iter()
                .find(|why| all_are(*why))
                .map(Hidden::reason),
        }
    }

    /// What a view that the owner has made sees of it.
    pub(super) fn for_views(&self) -> Self {
        let hidden = self
            .hidden
            .iter()
            .map(|why| why.filter(|why| why.spreads()));
        Self {
            hidden: hidden.collect(),
            ..self.clone()
        }
    }
}

impl Look<'_> {
    /// What may be seen of the relation that a query would read under this name.
    pub fn sight(&self, schema: Option<&str>, name: &str) -> Result<Option<Arc<Sight>>> {
        self.sight_within(schema, name, 0)
    }

    /// `depth` counts the views and functions that led here.
    pub(super) fn sight_within(
        &self,
        schema: Option<&str>,
        name: &str,
        depth: usize,
    ) -> Result<Option<Arc<Sight>>> {
        let key = (schema.map(String::from), name.to_owned());
        if let Some(sight) = self.known.sights.lock().get(&key) {
            return Ok(sight.clone());
        }
        let sight = match self.guard.catalog.relation(schema, name, self.watch)? {
            Some(relation) => Some(Arc::new(self.judge(relation, depth)?)),
            None => None,
        };
        self.known.sights.lock().insert(key, sight.clone());
        Ok(sight)
    }

    fn judge(&self, relation: Relation, depth: usize) -> Result<Sight> {
        let shape = self.guard.shape(&relation, self.watch)?;
        let mut sight = Sight::new(relation, shape, self.guard.catalog.dialect());
        if self.guard.policy.excludes(&sight.relation, None) {
            sight.barred = Some(Hidden::Excluded.reason().into());
            return Ok(sight);
        }
        if !self.guard.policy.opens(&sight.relation) {
            self.judge_sources(&mut sight, depth)?;
        }
        self.judge_columns(&mut sight)?;
        sight.can_search_hidden |=
            sight.relation.kind == RelationKind::Virtual && sight.hides_some();
        if !sight.relation.parents.is_empty() && sight.is_divided_by_hidden() {
            sight.barred = Some("a hidden column decides which rows this partition holds".into());
        }
        Ok(sight)
    }

    /// Whether `list_tables` may name it.
    pub fn is_listed(&self, table: &Listed) -> Result<bool> {
        let policy = &self.guard.policy;
        if !table.is_derived
            && let Some(is_listed) = policy.lists(&table.schema, &table.name)
        {
            return Ok(is_listed);
        }
        match self.sight(Some(&table.schema), &table.name) {
            Ok(sight) => Ok(sight.is_some_and(|sight| sight.refusal().is_none())),
            Err(error)
                if matches!(
                    error.error_type(),
                    ErrorType::Timeout | ErrorType::Unavailable
                ) =>
            {
                Err(error)
            }
            // It cannot be read at all, and describing it will say why.
            Err(_) => Ok(!policy.excludes_table(&table.schema, &table.name)
                && (policy.include.is_empty()
                    || policy.include.has(&table.schema, &table.name, None))),
        }
    }
}
