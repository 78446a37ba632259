//! The plans of an agent's latest queries, which their next pages need again.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use plaintool::Result;

use super::Plan;
use crate::sql::guard::Look;

const KEPT: usize = 16;

#[derive(Default)]
pub(in crate::sql) struct RecentPlans(Mutex<VecDeque<Entry>>);

struct Entry {
    /// A plan holds only for the version of the database that it was guarded against.
    version: String,
    sql: String,
    plan: Arc<Plan>,
}

impl RecentPlans {
    pub fn plan(&self, look: &Look<'_>, sql: &str) -> Result<Arc<Plan>> {
        let fits = |entry: &&Entry| entry.version == look.version() && entry.sql == sql;
        if let Some(entry) = self.0.lock().iter().find(fits) {
            return Ok(Arc::clone(&entry.plan));
        }
        let plan = Arc::new(Plan::of_guarded(look, &look.guard(sql)?)?);
        let mut entries = self.0.lock();
        entries.truncate(KEPT - 1);
        entries.push_front(Entry {
            version: look.version().into(),
            sql: sql.into(),
            plan: Arc::clone(&plan),
        });
        Ok(plan)
    }
}
