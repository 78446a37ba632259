//! The adapter's state, and the one way in which a part is changed.

mod documents;
mod features;
mod geometry;
mod linked;
mod sketching;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plaintool::{Context, Error, Level, Result, Tool};
use serde::de::DeserializeOwned;

use super::document::Document;
use super::engine::Engine;
use super::file::Content;
use super::naming::is_id;
use super::part::{Feature, Link, Part, Recipe};
use super::process::{Launch, is_out_of_time};
use super::protocol::{DocumentKey, Request};
use super::setback::out_of_time;
use crate::adapter::{Adapter, Constraints, Macros};
use crate::model::definition::{Definition, Role};
use crate::model::geometry::{Axis, Frame};
use crate::model::report::{MeasuredChange, Size};
use crate::model::topology::unknown_id;
use crate::suggest::nearest;
use crate::workspace::Workspace;

/// The adapter that needs nothing else installed.
pub struct Kernel {
    workspace: Workspace,
    /// The open documents. The last is the active one.
    documents: Vec<Document>,
    last_key: DocumentKey,
    engine: Mutex<Engine>,
    library: Mutex<linked::Library>,
}

impl Adapter for Kernel {
    fn offer(&self, tool: Tool) -> Tool {
        let reason = match tool.name() {
            "add_sketch_constraint" | "add_sketch_dimension" | "check_sketch_fully_defined" => {
                "The kernel adapter has no constraint solver."
            }
            "execute_macro" => "Only the solidworks adapter runs macros.",
            _ => return tool,
        };
        tool.at_most(Level::Planned(reason.into()))
    }
}

impl Constraints for Kernel {}

impl Macros for Kernel {}

fn no_document() -> Error {
    Error::precondition("No document is open. Use `create_part` or `open_model` first.")
        .code("NO_DOCUMENT")
}

impl Kernel {
    /// Starts the worker in the background, and reopens any work that was left unsaved.
    pub fn start(workspace: Workspace, launch: Launch) -> Self {
        let engine = Mutex::new(Engine::start(launch));
        let mut kernel = Self {
            workspace,
            documents: Vec::new(),
            last_key: 0,
            engine,
            library: Mutex::default(),
        };
        kernel.recover();
        kernel
    }

    fn engine(&self) -> MutexGuard<'_, Engine> {
        self.engine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn active(&self) -> Result<&Document> {
        self.documents.last().ok_or_else(no_document)
    }

    fn active_mut(&mut self) -> Result<&mut Document> {
        self.documents.last_mut().ok_or_else(no_document)
    }

    fn part(&self) -> Result<&Part> {
        self.active()?.content().part()
    }

    fn size(&self, context: &Context) -> Result<Size> {
        let part = self.part()?;
        self.engine()
            .restore(context, self.active()?.key, part)
            .map_err(|setback| setback.explain(part, None))
    }

    /// Asks the worker about the active part, or about a `part` that it has just [built](Self::build).
    fn ask<T: DeserializeOwned>(
        &self,
        context: &Context,
        part: &Part,
        request: &Request,
    ) -> Result<(T, Vec<u8>)> {
        self.engine()
            .ask(context, self.active()?.key, part, request)
            .map_err(|setback| setback.explain(part, None))
    }

    /// Builds and measures a changed copy of the active part, without keeping it.
    fn build(
        &self,
        context: &Context,
        changed: &Part,
        new: Option<&Feature>,
    ) -> Result<MeasuredChange> {
        let before = self.size(context)?;
        let after = self
            .engine()
            .attempt(context, self.active()?.key, self.part()?, changed);
        Ok(MeasuredChange::new(
            before,
            after.map_err(|setback| setback.explain(changed, new))?,
        ))
    }

    /// Keeps a changed copy of the active part, unless the caller would never hear that it was kept.
    fn commit(&mut self, context: &Context, changed: Part) -> Result<()> {
        if is_out_of_time(context) {
            return Err(out_of_time());
        }
        let journals = self.workspace.state_folder();
        self.active_mut()?.commit(&journals, Content::Part(changed))
    }

    /// Builds a changed copy of the active part, and keeps it if every feature builds.
    fn rebuild(&mut self, context: &Context, changed: Part) -> Result<MeasuredChange> {
        let change = self.build(context, &changed, None)?;
        self.commit(context, changed)?;
        Ok(change)
    }

    /// A copy of the active part to change, with its sketch closed.
    fn closed_copy(&self) -> Result<Part> {
        let mut part = self.part()?.clone();
        part.close_sketch();
        Ok(part)
    }

    /// Checks a new feature, and binds its words to the features, faces and edges that they mean now.
    fn bind(&self, context: &Context, part: &Part, definition: Definition) -> Result<Recipe> {
        definition.check()?;
        let mut links = BTreeMap::new();
        let mut ids = Vec::new();
        let left_out = part.left_out();
        for (role, word) in definition.references() {
            if is_id(word) {
                ids.push(word.clone());
            } else if Frame::standard(word).is_some() || Axis::standard(word).is_some() {
                // These mean the same in every part.
            } else if role == Role::SketchAxis && is_in_own_sketch(part, &definition, word) {
                // The sketch finds it by its id.
            } else if let Some(index) = part.position(word) {
                let feature = &part.features[index];
                if left_out.contains(&feature.id) {
                    return Err(suppressed(&feature.name));
                }
                links.insert(word.clone(), Link::Feature(feature.id));
            } else {
                let hint = nearest(word, part.features.iter().map(|feature| &*feature.name));
                return Err(Error::not_found(format!(
                    "The part has nothing called {word:?}.{hint} {}",
                    role.help()
                )));
            }
        }
        if !ids.is_empty() {
            let (found, _): (Vec<Option<Link>>, _) =
                self.ask(context, self.part()?, &Request::Identify(ids.clone()))?;
            for (id, link) in ids.into_iter().zip(found) {
                let link = link.ok_or_else(|| unknown_id(&id))?;
                links.insert(id, link);
            }
        }
        Ok(Recipe { definition, links })
    }
}

fn is_in_own_sketch(part: &Part, definition: &Definition, entity: &str) -> bool {
    let sketches = definition
        .references()
        .into_iter()
        .filter(|(role, _)| *role == Role::Sketch);
    sketches.filter_map(|(_, name)| part.position(name)).any(|index| {
        matches!(&part.features[index].recipe.definition, Definition::Sketch(sketch) if sketch.entity(entity).is_some())
    })
}

fn suppressed(name: &str) -> Error {
    Error::precondition(format!(
        "{name} is suppressed. Use `suppress_feature` with `suppress` false to bring it back first."
    ))
}
