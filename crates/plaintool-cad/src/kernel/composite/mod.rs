//! Assemblies and drawings: documents that have no geometry of their own, and refer to other files.
//!
//! Both are a [`Tree`] of named entries, so one piece of code lists, renames, suppresses and deletes
//! components, mates, views, dimensions and notes.

mod item;
mod paths;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use item::{Component, Cut, Dimension, Eye, Item, Mate, Note, Pick, Setup, View};
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::suggest::nearest;

/// The most entries that a document may have.
const MAX_ENTRIES: usize = 10_000;
const MAX_NAME: usize = 80;

/// Identifies an entry whatever it is called. Ids rise along the tree.
pub(crate) type EntryId = u32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: EntryId,
    pub name: String,
    /// Whether it was suppressed itself. What depends on it is left out with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suppressed: bool,
    #[serde(flatten)]
    pub item: Item,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tree {
    /// A drawing has one, and an assembly has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<Setup>,
    /// The highest id ever given. Other files hold ids, so a deleted entry's is not given again.
    pub last_id: EntryId,
    pub entries: Vec<Arc<Entry>>,
}

impl Tree {
    fn position(&self, name: &str) -> Option<usize> {
        self.entries
            .iter()
            .position(|entry| entry.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The place in the tree of the entry with this name, in any letter case.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            let hint = nearest(name, self.entries.iter().map(|entry| &*entry.name));
            let kind = if self.sheet.is_some() { "drawing" } else { "assembly" };
            let message = format!("The {kind} has nothing named {name:?}.{hint} Use `list_features` to see what it has.");
            Error::not_found(message).code("FEATURE_NOT_FOUND")
        })
    }

    pub(crate) fn index_of(&self, id: EntryId) -> Option<usize> {
        self.entries
            .binary_search_by_key(&id, |entry| entry.id)
            .ok()
    }

    pub(crate) fn get(&self, id: EntryId) -> Option<&Entry> {
        self.index_of(id).map(|index| &*self.entries[index])
    }

    pub(crate) fn names(&self, ids: impl IntoIterator<Item = EntryId>) -> Vec<String> {
        ids.into_iter()
            .filter_map(|id| Some(self.get(id)?.name.clone()))
            .collect()
    }

    pub(crate) fn edit(&mut self, index: usize) -> &mut Entry {
        Arc::make_mut(&mut self.entries[index])
    }

    /// Adds an entry at the end, named by a stem and the next number.
    pub(crate) fn push(&mut self, stem: &str, item: Item) -> Result<EntryId> {
        let numbers = self.entries.iter().filter_map(|entry| {
            let (start, number) = entry.name.split_at_checked(stem.len())?;
            number
                .parse::<u32>()
                .ok()
                .filter(|_| start.eq_ignore_ascii_case(stem))
        });
        let name = format!("{stem}{}", u64::from(numbers.max().unwrap_or(0)) + 1);
        self.push_named(&name, item)
    }

    pub(crate) fn push_named(&mut self, name: &str, item: Item) -> Result<EntryId> {
        check_size(self.entries.len() + 1)?;
        item.check()?;
        let name = self.free_name(name, None)?;
        self.last_id += 1;
        self.entries.push(Arc::new(Entry {
            id: self.last_id,
            name,
            suppressed: false,
            item,
        }));
        Ok(self.last_id)
    }

    /// The name, trimmed, if it can stand for an entry and no entry but `owner` has it.
    pub(crate) fn free_name(&self, name: &str, owner: Option<usize>) -> Result<String> {
        let name = name.trim();
        check_name(name)?;
        if self
            .position(name)
            .is_some_and(|holder| Some(holder) != owner)
        {
            return Err(Error::invalid_input(format!(
                "The name {name:?} is taken. Choose another."
            )));
        }
        Ok(name.to_owned())
    }

    /// The ids of the entries that `is_root` picks, and of all that depend on them.
    pub(crate) fn with_dependents(&self, is_root: impl Fn(&Entry) -> bool) -> BTreeSet<EntryId> {
        let mut found = BTreeSet::new();
        for entry in &self.entries {
            if is_root(entry)
                || entry
                    .item
                    .parents()
                    .iter()
                    .any(|parent| found.contains(parent))
            {
                found.insert(entry.id);
            }
        }
        found
    }

    pub(crate) fn left_out(&self) -> BTreeSet<EntryId> {
        self.with_dependents(|entry| entry.suppressed)
    }

    /// The entries that are not left out.
    pub(crate) fn live(&self) -> impl Iterator<Item = &Entry> {
        let left_out = self.left_out();
        self.entries
            .iter()
            .map(|entry| &**entry)
            .filter(move |entry| !left_out.contains(&entry.id))
    }

    /// Refuses a tree that the tools could not have made, such as one from an edited file.
    pub(crate) fn check(&self, is_drawing: bool) -> Result<()> {
        check_size(self.entries.len())?;
        if self.sheet.is_some() != is_drawing || self.last_id > EntryId::MAX / 2 {
            return Err(Error::invalid_input(
                "Its `sheet` or its `last_id` does not suit its kind.",
            ));
        }
        self.sheet.clone().map_or(Ok(()), Setup::check)?;
        let mut last = 0;
        let mut names = BTreeSet::new();
        for entry in &self.entries {
            let fault = |message: &str| Error::invalid_input(format!("{}: {message}", entry.name));
            if !(last + 1..=self.last_id).contains(&entry.id) {
                return Err(fault(
                    "Its id must be above those before it, and at most `last_id`.",
                ));
            }
            if !names.insert(entry.name.to_ascii_lowercase()) {
                return Err(fault("Two entries have this name."));
            }
            if matches!(entry.item, Item::Component(_) | Item::Mate(_)) == is_drawing {
                return Err(fault("It does not belong in this kind of document."));
            }
            let can_hold = |parent: &Entry| {
                parent.id < entry.id && matches!(parent.item, Item::Component(_) | Item::View(_))
            };
            if !entry
                .item
                .parents()
                .iter()
                .all(|id| self.get(*id).is_some_and(can_hold))
            {
                return Err(fault(
                    "It depends on a component or a view that does not come before it.",
                ));
            }
            check_name(&entry.name)
                .and(entry.item.check())
                .map_err(|error| fault(error.message()))?;
            last = entry.id;
        }
        Ok(())
    }
}

fn check_size(entries: usize) -> Result<()> {
    if entries > MAX_ENTRIES {
        return Err(Error::too_large(format!(
            "A document may have at most {MAX_ENTRIES} entries."
        )));
    }
    Ok(())
}

/// Whether a character has a meaning in paths or in dimensions' names.
fn is_reserved(character: char) -> bool {
    matches!(character, '/' | '@') || character.is_control()
}

fn check_name(name: &str) -> Result<()> {
    if !(1..=MAX_NAME).contains(&name.chars().count()) || name.contains(is_reserved) {
        return Err(Error::invalid_input(format!(
            "A name must have from 1 to {MAX_NAME} characters, with no /, @ or control character."
        )));
    }
    Ok(())
}

/// What the instances of a model are named after, as the "bolt-" of "bolt-1".
pub(crate) fn instance_stem(model: &str) -> String {
    let short: String = model
        .trim()
        .replace(is_reserved, "_")
        .chars()
        .take(MAX_NAME - 12)
        .collect();
    short + "-"
}
