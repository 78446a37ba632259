//! The tasks that this process has started, within their limits.

use std::{collections::HashMap, sync::Arc, time::Instant};

use super::task::Task;
use crate::{Error, Result};

/// How many tasks may be running, and how many may be kept, running or not.
struct Limits {
    running: usize,
    kept: usize,
}

const FOR_ONE_CALLER: Limits = Limits {
    running: 16,
    kept: 100,
};

const FOR_ALL: Limits = Limits {
    running: 256,
    kept: 2000,
};

#[derive(Default)]
pub(super) struct Table(HashMap<String, Arc<Task>>);

impl Table {
    pub fn get(&self, id: &str, now: Instant) -> Option<Arc<Task>> {
        let task = self.0.get(id)?;
        (!task.has_expired(now)).then(|| task.clone())
    }

    pub fn remove(&mut self, id: &str) {
        self.0.remove(id);
    }

    /// The tasks that have ended and are not known to be collected.
    pub fn uncollected(&self) -> Vec<Arc<Task>> {
        let waits = |task: &&Arc<Task>| task.ended_at().is_some() && !task.is_collected();
        self.0.values().filter(waits).cloned().collect()
    }

    /// Adds a task. To make room it may forget one that has been collected, and then gives its id.
    pub fn admit(&mut self, task: &Arc<Task>, now: Instant) -> Result<Option<String>> {
        self.0.retain(|_, task| !task.has_expired(now));
        let all = Vec::from_iter(self.0.values());
        let mut own = all.clone();
        own.retain(|other| other.owner == task.owner);

        let mut forgotten = None;
        for (tasks, limits, whose) in [
            (own, FOR_ONE_CALLER, "You have"),
            (all, FOR_ALL, "The server has"),
        ] {
            let running = tasks.iter().filter(|task| task.ended_at().is_none());
            if running.count() >= limits.running {
                return Err(Error::unavailable(format!(
                    "{whose} {} tasks running, which is the limit, so this one was not started. Try again once one has ended.",
                    limits.running
                )));
            }
            if tasks.len() >= limits.kept && forgotten.is_none() {
                let collected = tasks.iter().filter(|task| task.is_collected());
                let Some(oldest) = collected.min_by_key(|task| task.ended_at()) else {
                    return Err(Error::unavailable(format!(
                        "{whose} {} tasks that have not been collected, which is the limit, so this one was not started. Try again once one has been.",
                        limits.kept
                    )));
                };
                forgotten = Some(oldest.id.text.clone());
            }
        }
        if let Some(id) = &forgotten {
            self.0.remove(id);
        }
        self.0.insert(task.id.text.clone(), task.clone());
        Ok(forgotten)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{
        super::{
            id::Id,
            record::{End, KEEP},
        },
        *,
    };

    fn task(number: usize) -> Arc<Task> {
        let id = Id {
            text: number.to_string(),
            writes: false,
        };
        Arc::new(Task::new(
            id,
            Some(number.to_string()),
            "tool".into(),
            String::new(),
            KEEP,
        ))
    }

    #[test]
    fn many_callers_fill_the_table_until_their_tasks_expire() {
        let mut table = Table::default();
        let now = Instant::now();
        for number in 0..FOR_ALL.kept {
            let task = task(number);
            table.admit(&task, now).unwrap();
            if number > 0 {
                task.end(End::failure("over"));
            }
        }
        let one_more = task(FOR_ALL.kept);
        let refusal = table.admit(&one_more, now).unwrap_err();
        assert!(refusal.message().starts_with("The server has 2000 tasks"));

        let later = Instant::now() + KEEP + Duration::from_secs(1);
        assert!(table.get("1", now).is_some() && table.get("1", later).is_none());
        assert_eq!(table.admit(&one_more, later).unwrap(), None);
        assert_eq!(table.0.len(), 2, "a task that is running never expires");
    }

    #[test]
    fn only_so_many_tasks_run_at_once() {
        let mut table = Table::default();
        let admitted =
            (0..300).filter(|number| table.admit(&task(*number), Instant::now()).is_ok());
        assert_eq!(admitted.count(), FOR_ALL.running);
    }
}
