//! Follows a document's references, and solves each assembly that it meets.

use std::collections::HashMap;
use std::rc::Rc;

use glam::DAffine3;
use plaintool::{Context, Error, ErrorType, Result};

use super::model::{Child, Model};
use super::{Problems, explained};
use crate::kernel::Kernel;
use crate::kernel::composite::{Component, Entry, EntryId, Item, Mate, Tree};
use crate::kernel::file::{ASSEMBLY_ENDINGS, Content, PART_ENDINGS};
use crate::kernel::protocol::query::motion_of;
use crate::mating::{self, Body, Conflict, Joint};
use crate::model::output::STEP_ENDINGS;
use crate::model::report::Size;
use crate::workspace::FilePath;

const MAX_DEPTH: usize = 32;
/// The most components that an assembly may have, at all depths together.
const MAX_COMPONENTS: usize = 50_000;

pub(super) const CYCLE: &str = "CYCLIC_REFERENCE";
pub(super) const CONFLICT: &str = "MATE_CONFLICT";

/// Lasts for one call, in which each file is read and solved once.
pub(super) struct Loader<'a> {
    kernel: &'a Kernel,
    /// With none, only the structure is read: nothing is built or solved.
    context: Option<&'a Context>,
    /// The assemblies that are being loaded, outermost first.
    within: Vec<String>,
    loaded: HashMap<String, Rc<Model>>,
    /// Each file that it has read.
    pub read: Vec<FilePath>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(kernel: &'a Kernel, context: Option<&'a Context>) -> Self {
        Self {
            kernel,
            context,
            within: Vec::new(),
            loaded: HashMap::new(),
            read: Vec::new(),
        }
    }

    /// The model in a file. Anything wrong in it is an error.
    pub(super) fn file(&mut self, path: &str) -> Result<Rc<Model>> {
        if let Some(model) = self.loaded.get(path) {
            return Ok(model.clone());
        }
        let file = self.kernel.workspace.resolve(path)?;
        let endings = [PART_ENDINGS, ASSEMBLY_ENDINGS, STEP_ENDINGS].concat();
        let not_a_model = || {
            Error::invalid_input(format!(
                "{path:?} is not a part or an assembly. Give a file that ends in {}.",
                endings.join(" or ")
            ))
        };
        let shown = file.shown();
        let name = file.stem(&endings).ok_or_else(not_a_model)?;
        if let Some(start) = self.within.iter().position(|outer| outer == shown) {
            let chain = self.within[start..].join(" contains ");
            return Err(Error::invalid_input(format!(
                "An assembly cannot contain itself: {chain} contains {shown}."
            ))
            .code(CYCLE));
        }
        if self.within.len() >= MAX_DEPTH {
            return Err(Error::too_large(format!(
                "Assemblies may be nested at most {MAX_DEPTH} deep."
            )));
        }
        let (key, content) =
            self.kernel
                .referred(&file)
                .map_err(|error| match error.error_type() {
                    ErrorType::NotFound => explained(
                        &error,
                        format!(
                            "{} Put it back, or use `save_as` to save a model there.",
                            error.message()
                        ),
                    ),
                    _ => error,
                })?;
        self.read.push(file.clone());
        let model = match content {
            Content::Part(part) => {
                let built = self.context.map_or(Ok(Size::default()), |context| {
                    self.kernel.engine().restore(context, key, &part)
                });
                let size = built.map_err(|setback| setback.explain(&part, None))?;
                let part = Some((self.kernel.source(key, part), size));
                Model {
                    path: shown.to_owned(),
                    name: name.to_owned(),
                    part,
                    ..Model::default()
                }
            }
            Content::Assembly(tree) => {
                let (model, problems) = self.assembly(shown, name, &tree, None)?;
                problems.refuse().map(|()| model)?
            }
            Content::Drawing(_) => return Err(not_a_model()),
        };
        Ok(self
            .loaded
            .entry(path.to_owned())
            .or_insert(Rc::new(model))
            .clone())
    }

    /// What is wrong with the files that a tree refers to, if it were the content of `file`.
    pub(super) fn references(&mut self, file: &str, tree: &Tree) -> Result<Problems> {
        let (_, mut problems) = self.assembly(file, "", tree, None)?;
        for entry in tree.live() {
            if let Item::View(view) = &entry.item {
                problems.note(entry, self.file(&view.model))?;
            }
        }
        Ok(problems)
    }

    /// An assembly without its entries that have problems, so that it can still be mended. `pin`
    /// holds one component at a new place.
    pub(super) fn assembly(
        &mut self,
        path: &str,
        name: &str,
        tree: &Tree,
        pin: Option<(EntryId, DAffine3)>,
    ) -> Result<(Model, Problems)> {
        let mut model = Model {
            path: path.to_owned(),
            name: name.to_owned(),
            ..Model::default()
        };
        let mut problems = Problems::default();
        for entry in tree.live() {
            let Item::Component(Component { file, place, fixed }) = &entry.item else {
                continue;
            };
            self.within.push(path.to_owned());
            let loaded = self.file(file);
            self.within.pop();
            let Some(child) = problems.note(entry, loaded)? else {
                // One fault spoils a sub-assembly, and going on would meet it again at every level.
                if self.within.is_empty() {
                    continue;
                } else {
                    break;
                }
            };
            model.descendants += 1 + child.descendants;
            let id = entry.id;
            let name = entry.name.clone();
            let place = motion_of(*place);
            model.children.push(Child {
                id,
                name,
                model: child,
                place,
                fixed: *fixed,
                freedom: 6,
            });
        }
        if model.descendants > MAX_COMPONENTS {
            return Err(Error::too_large(format!(
                "An assembly may have at most {MAX_COMPONENTS} components, at all depths together."
            )));
        }
        if let Some(context) = self.context {
            self.solve(context, tree, &mut model, pin, &mut problems)?;
        }
        Ok((model, problems))
    }

    fn solve(
        &self,
        context: &Context,
        tree: &Tree,
        model: &mut Model,
        pin: Option<(EntryId, DAffine3)>,
        problems: &mut Problems,
    ) -> Result<()> {
        let (mut mates, mut joints): (Vec<&Entry>, _) = (Vec::new(), Vec::new());
        for entry in tree.live() {
            let Item::Mate(mate) = &entry.item else {
                continue;
            };
            let [Some(a), Some(b)] = mate.ends.each_ref().map(|end| model.index_of(end.path[0]))
            else {
                continue;
            };
            if let Some(joint) =
                problems.note(entry, self.kernel.joint(context, model, [a, b], mate))?
            {
                mates.push(entry);
                joints.push(joint);
            }
        }
        let body = |child: &Child| {
            let pinned = pin
                .filter(|(id, _)| *id == child.id)
                .map(|(_, place)| place);
            Body {
                place: child.place,
                pin: pinned.or(child.fixed.then_some(child.place)),
            }
        };
        match mating::solve(
            &model.children.iter().map(body).collect::<Vec<_>>(),
            &joints,
        ) {
            Ok(solution) => {
                for ((child, place), freedom) in model
                    .children
                    .iter_mut()
                    .zip(solution.places)
                    .zip(solution.freedom)
                {
                    (child.place, child.freedom) = (place, freedom);
                }
            }
            Err(Conflict(indices)) => {
                let involved: Vec<_> = indices.into_iter().map(|index| mates[index]).collect();
                if let [others @ .., latest] = &involved[..] {
                    problems.note::<()>(latest, Err(conflict(others)))?;
                }
            }
        }
        Ok(())
    }
}

fn conflict(others: &[&Entry]) -> Error {
    let names: Vec<_> = others
        .iter()
        .take(10)
        .map(|entry| entry.name.as_str())
        .collect();
    let message = if names.is_empty() {
        "It cannot hold while its components stay where they are fixed or put.".to_owned()
    } else {
        format!("It cannot hold together with {}.", names.join(", "))
    };
    Error::precondition(message).code(CONFLICT)
}

impl Kernel {
    /// A mate between the children of a model with these indices.
    pub(super) fn joint(
        &self,
        context: &Context,
        model: &Model,
        bodies: [usize; 2],
        mate: &Mate,
    ) -> Result<Joint> {
        let [a, b] = [0, 1].map(|end| {
            let pick = &mate.ends[end];
            self.locate(
                context,
                &model.children[bodies[end]].model,
                &pick.path[1..],
                pick,
            )
        });
        Joint::new(bodies, [&a?, &b?], mate.relation())
            .map_err(|message| Error::invalid_input(message).code("INVALID_MATE"))
    }
}
