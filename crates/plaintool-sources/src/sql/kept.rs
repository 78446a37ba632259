//! Statements that we write at run time, and run more than once.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Statement;

/// Connections keep what they have prepared by a statement's id, so one text must keep one id.
#[derive(Default)]
pub(super) struct Kept(Mutex<HashMap<String, Arc<Statement>>>);

impl Kept {
    pub fn keep(&self, statement: Statement) -> Arc<Statement> {
        let mut kept = self.0.lock();
        let entry = kept.entry(statement.sql.clone());
        Arc::clone(entry.or_insert_with(|| Arc::new(statement)))
    }
}
