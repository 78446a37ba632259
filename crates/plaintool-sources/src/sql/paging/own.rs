//! Pages a statement of the config file, by a plan that is made at its first call.

use std::sync::Arc;

use parking_lot::Mutex;
use plaintool::{Call, ErrorType, Result};

use super::{Listing, Plan, page};
use crate::sql::syntax::Tokens;
use crate::sql::{Guard, Statement, Watch};

#[derive(Default)]
pub(in crate::sql) struct OwnQuery(Mutex<Option<Arc<Plan>>>);

impl OwnQuery {
    pub fn page(&self, guard: &Guard, statement: &Statement, call: &Call) -> Result<Listing> {
        let engine = &*guard.catalog.engine;
        let known = self.0.lock().clone();
        if let Some(plan) = known {
            match page(engine, &plan, call) {
                // The columns that it is paged by may be gone.
                Err(error) if error.error_code() == "SQL_ERROR" && plan.key_length() > 0 => {
                    if engine
                        .describe(plan.first(), &Watch::Call(call.context().clone()))
                        .is_ok()
                    {
                        return Err(error);
                    }
                }
                outcome => return outcome,
            }
        }
        let plan = Arc::new(plan(
            guard,
            statement,
            &Watch::Call(call.context().clone()),
        )?);
        *self.0.lock() = Some(Arc::clone(&plan));
        page(engine, &plan, call)
    }
}

/// A statement that the database takes as it is must not fail for our way of paging it.
fn plan(guard: &Guard, statement: &Statement, watch: &Watch) -> Result<Plan> {
    let tokens = || Tokens::new(&statement.sql, guard.catalog.dialect());
    let keyed = guard.look(watch).and_then(|look| {
        let plan = Plan::of_own(&look, statement, tokens())?;
        let described = guard.catalog.engine.describe(plan.first(), watch);
        described.map(|_| plan).map_err(|rejection| rejection.error)
    });
    match keyed {
        Err(error)
            if !matches!(
                error.error_type(),
                ErrorType::Timeout | ErrorType::Unavailable
            ) =>
        {
            Ok(Plan::counting(statement, &tokens()))
        }
        outcome => outcome,
    }
}
