//! Compares two JSON Schemas.
//!
//! [`inclusion`] finds the values that one schema accepts and the other refuses, and runs once in
//! each direction. [`surface`] finds what validation cannot see: fields, defaults and text. This
//! module turns both into changes, one for each cause.

mod budget;
mod document;
mod gap;
mod inclusion;
mod kind;
mod limit;
mod role;
mod rules;
mod sample;
mod shape;
mod surface;
mod tree;
mod trim;
mod witness;

use foldhash::{HashMap, HashSet};
use plaintool_secrets::Redactor;
use serde_json::Value;

use crate::{Change, Class};
use budget::{Budget, TooComplex};
use document::Document;
use gap::{Cause, Gap};
use role::Path;

pub(crate) use role::Role;
use surface::{Note, Topic};
use witness::Witnesses;

pub(crate) fn changes(role: Role, schemas: [&Value; 2], redactor: &mut Redactor) -> Vec<Change> {
    let [old, new] = &trim::to_what_differs(schemas).map(|schema| redactor.json(schema));
    if old == new {
        return Vec::new();
    }
    let budget = Budget::for_schemas(old, new);
    let (old, new) = (Document::new(old, &budget), Document::new(new, &budget));
    let (class, message) = match compare(role, &old, &new) {
        Ok(changes) if !changes.is_empty() => return changes,
        Ok(_) => (
            Class::Cosmetic,
            "is written differently, with the same meaning".to_owned(),
        ),
        Err(cause) => (
            Class::Unclassified,
            format!("changed, and cannot be compared: {cause}"),
        ),
    };
    let message = format!("{} schema {message}", role.subject(""));
    vec![Change::new(class, format!("/{}", role.key()), message)]
}

fn compare<'a>(
    role: Role,
    old: &'a Document<'a>,
    new: &'a Document<'a>,
) -> Result<Vec<Change>, TooComplex> {
    let (narrowed, widened) = (inclusion::gaps(old, new)?, inclusion::gaps(new, old)?);
    let mut findings = Findings {
        role,
        old,
        new,
        changes: Vec::new(),
        fields: HashMap::default(),
        told: HashSet::default(),
    };
    for note in surface::notes(role, old, new)? {
        findings.add_note(note);
    }
    let (harmful, harmless, witnesses) = match role {
        Role::Input => (narrowed, widened, Witnesses::new(old, new)),
        Role::Output => (widened, narrowed, Witnesses::new(new, old)),
    };
    for gap in harmful.iter() {
        findings.add_harmful(gap, &witnesses);
    }
    for gap in harmless.iter() {
        findings.add_harmless(gap);
    }
    Ok(findings.changes)
}

struct Findings<'a> {
    role: Role,
    old: &'a Document<'a>,
    new: &'a Document<'a>,
    changes: Vec<Change>,
    /// The fields that came or went, each with its place in `changes`.
    fields: HashMap<Path, (Topic, usize)>,
    /// The rules whose change is reported already, so that the other direction does not repeat it.
    told: HashSet<(Path, &'static str)>,
}

impl<'a> Findings<'a> {
    fn add_note(&mut self, note: Note) {
        if note.topic != Topic::Annotation {
            self.fields
                .insert(note.path, (note.topic, self.changes.len()));
        }
        self.changes.push(note.change);
    }

    fn add_harmful(&mut self, gap: &Gap<'a>, witnesses: &Witnesses<'_, 'a>) {
        let witness = witnesses.find(gap);
        let class = if gap.is_certain || witness.is_some() {
            Class::Breaking
        } else {
            Class::Unclassified
        };
        let mut change = self.change(class, gap, self.role == Role::Input);
        change.witness = witness.filter(|_| self.role == Role::Input);
        let path = gap.path();
        self.told
            .extend(gap.cause.rule().map(|rule| (path.clone(), rule)));

        match (self.fields.get(&path), &gap.cause) {
            (Some(&(Topic::Removed, at)), _) => {
                let removal = &mut self.changes[at];
                removal.witness = removal.witness.take().or(change.witness);
            }
            (Some(&(Topic::Added, at)), Cause::Required)
                if self.role == Role::Input && self.changes[at].class == Class::Additive =>
            {
                change.message = format!("{} is new and required", self.role.subject(&path));
                change.pointer = std::mem::take(&mut self.changes[at].pointer);
                self.changes[at] = change;
            }
            // Readers pass over fields that they do not know.
            (Some((Topic::Added, _)), _) if self.role == Role::Output && gap.is_closed_key() => {}
            _ if self.role == Role::Output && gap.is_closed_key() => {
                change.class = Class::Additive;
                self.changes.push(change);
            }
            _ => self.changes.push(change),
        }
    }

    fn add_harmless(&mut self, gap: &Gap<'a>) {
        let path = gap.path();
        let is_told = |rule| self.told.contains(&(path.clone(), rule));
        if !self.fields.contains_key(&path) && !gap.cause.rule().is_some_and(is_told) {
            let change = self.change(Class::Additive, gap, self.role == Role::Output);
            self.changes.push(change);
        }
    }

    fn change(&self, class: Class, gap: &Gap<'a>, is_narrowing: bool) -> Change {
        let [old, new] = gap::in_time_order(gap.sites, is_narrowing);
        let pointer = [
            (self.new, new.rule),
            (self.old, old.rule),
            (self.new, new.schema),
            (self.old, old.schema),
        ]
        .into_iter()
        .find_map(|(document, value)| document.pointer(value?));
        let pointer = format!("/{}{}", self.role.key(), pointer.unwrap_or_default());
        Change::new(class, pointer, gap.message(self.role, is_narrowing))
    }
}
