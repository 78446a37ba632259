//! Decides what an agent may see of a database, in front of it and for every engine.
//!
//! A query never reaches a table that has something hidden. It reads a subquery of that table's
//! visible columns instead, and calls only functions that are known to be harmless.

mod admit;
mod checks;
mod columns;
mod derived;
mod functions;
mod order;
mod policy;
mod rewrite;
mod samples;
mod sight;
mod touches;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use admit::{Guarded, hidden_table};
use parking_lot::Mutex;
use plaintool::Result;
pub(crate) use policy::{Hidden, Patterns, Policy};
pub(crate) use sight::Sight;
pub(super) use touches::Bound;

use super::{Catalog, Engine, Listed, Relation, Routine, Shape, Watch};

/// How many names are remembered. An agent can make up any number.
const MAX_REMEMBERED: usize = 20_000;

pub(crate) struct Guard {
    pub catalog: Catalog,
    pub policy: Policy,
    latest: Mutex<Arc<Known>>,
    /// By a relation's id. They outlast a version, since a busy database has a new one at each call.
    shapes: Mutex<HashMap<String, (Relation, Arc<Shape>)>>,
    samples: samples::Samples,
}

/// The schema, if any, and the name that a query gave.
type TableName = (Option<String>, String);

/// What has been learnt about one version of a database.
#[derive(Default)]
struct Known {
    version: String,
    tables: Mutex<Option<Arc<[Listed]>>>,
    sights: Mutex<HashMap<TableName, Option<Arc<Sight>>>>,
    routines: Mutex<HashMap<String, Arc<[Routine]>>>,
}

/// One call's look at the database as it is now.
pub(crate) struct Look<'a> {
    guard: &'a Guard,
    watch: &'a Watch,
    known: Arc<Known>,
}

impl Look<'_> {
    /// Every table and view that the login may read, in a steady order.
    pub fn tables(&self) -> Result<Arc<[Listed]>> {
        if let Some(tables) = &*self.known.tables.lock() {
            return Ok(Arc::clone(tables));
        }
        let tables: Arc<[Listed]> = self.guard.catalog.tables(self.watch)?.into();
        *self.known.tables.lock() = Some(Arc::clone(&tables));
        Ok(tables)
    }

    pub fn version(&self) -> &str {
        &self.known.version
    }
}

impl Guard {
    pub fn new(engine: Arc<dyn Engine>, policy: Policy) -> Self {
        Self {
            catalog: Catalog::new(engine),
            policy,
            latest: Mutex::default(),
            shapes: Mutex::default(),
            samples: samples::Samples::default(),
        }
    }

    pub fn look<'a>(&'a self, watch: &'a Watch) -> Result<Look<'a>> {
        let version = self.catalog.engine.version(watch)?;
        let mut latest = self.latest.lock();
        let remembered = latest.sights.lock().len() + latest.routines.lock().len();
        if latest.version != version || remembered > MAX_REMEMBERED {
            *latest = Arc::new(Known {
                version,
                ..Known::default()
            });
        }
        Ok(Look {
            guard: self,
            watch,
            known: Arc::clone(&latest),
        })
    }

    fn shape(&self, relation: &Relation, watch: &Watch) -> Result<Arc<Shape>> {
        if let Some((known, shape)) = self.shapes.lock().get(&relation.id)
            && known == relation
        {
            return Ok(Arc::clone(shape));
        }
        let shape = Arc::new(self.catalog.shape(relation, watch)?);
        let mut shapes = self.shapes.lock();
        if shapes.len() > MAX_REMEMBERED {
            shapes.clear();
        }
        shapes.insert(relation.id.clone(), (relation.clone(), Arc::clone(&shape)));
        Ok(shape)
    }
}
