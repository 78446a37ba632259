//! Placing and mating components.

use glam::DAffine3;
use plaintool::{Context, Error, Result};

use super::explained;
use super::loader::{CONFLICT, Loader};
use super::model::{Child, Model, split_id};
use crate::adapter::Assemblies;
use crate::kernel::Kernel;
use crate::kernel::composite::{Component, EntryId, Item, Mate, Pick, Tree, instance_stem};
use crate::kernel::part::Link;
use crate::kernel::protocol::query::{frame_of, motion_of};
use crate::locus::Form;
use crate::model::assembly::{
    AddedMate, Alignment, BillItem, ComponentChange, ComponentMove, Interference, MateType,
    NewComponent, NewMate, PlacedComponent, Pose,
};
use crate::model::report::{DocumentKind, MeasuredChange};
use crate::workspace::FilePath;

/// Placements that differ by less than this are the same.
const UNMOVED: f64 = 1e-9;
/// The most names of moved components that a result lists.
const MAX_LISTED: usize = 100;

/// Writes where the components now are into the tree, for the next solving to start from.
pub(super) fn record_places(tree: &mut Tree, model: &Model) {
    for child in &model.children {
        let is_stale =
            |component: &Component| !motion_of(component.place).abs_diff_eq(child.place, UNMOVED);
        if let Some(index) = tree.index_of(child.id)
            && matches!(&tree.entries[index].item, Item::Component(component) if is_stale(component))
            && let Item::Component(component) = &mut tree.edit(index).item
        {
            component.place = frame_of(child.place);
        }
    }
}

/// The names of the components that have moved, apart from one.
fn moved(before: &Model, after: &Model, except: Option<EntryId>) -> Vec<String> {
    let has_moved = |child: &&Child| {
        before
            .child(child.id)
            .is_some_and(|was| !was.place.abs_diff_eq(child.place, UNMOVED))
    };
    let children = after
        .children
        .iter()
        .filter(has_moved)
        .filter(|child| Some(child.id) != except);
    let mut names: Vec<_> = children.map(|child| child.name.clone()).collect();
    if names.len() > MAX_LISTED {
        let more = names.drain(MAX_LISTED..).len();
        names.push(format!("and {more} more"));
    }
    names
}

fn info(model: &Model, id: EntryId) -> Result<PlacedComponent> {
    model
        .child(id)
        .map(Child::info)
        .ok_or_else(|| Error::internal("a solved assembly lacks one of its components"))
}

impl Kernel {
    /// The active assembly, and a copy of its tree to change.
    fn assembly_to_change(&self, context: &Context) -> Result<(Tree, Model)> {
        let model = self.assembly(context)?;
        let mut tree = self.tree_of(DocumentKind::Assembly)?.clone();
        record_places(&mut tree, &model);
        Ok((tree, model))
    }

    pub(super) fn keep_assembly(
        &mut self,
        context: &Context,
        mut tree: Tree,
        before: &Model,
        after: &Model,
    ) -> Result<MeasuredChange> {
        let change = MeasuredChange::new(
            self.size_of(context, before)?,
            self.size_of(context, after)?,
        );
        record_places(&mut tree, after);
        tree.check(false)?;
        self.keep(context, tree).map(|()| change)
    }

    fn keep_component(
        &mut self,
        context: &Context,
        tree: Tree,
        id: EntryId,
        before: &Model,
        after: &Model,
    ) -> Result<ComponentChange> {
        let component = info(after, id)?;
        let also_moved = moved(before, after, Some(id));
        Ok(ComponentChange {
            component,
            also_moved,
            measured_change: self.keep_assembly(context, tree, before, after)?,
        })
    }

    /// One end of a mate. Its entity may be a whole id from the assembly's own list of faces.
    fn mate_end(
        &self,
        context: &Context,
        model: &Model,
        component: &str,
        entity: &str,
    ) -> Result<Pick> {
        let named = model.reach(component)?;
        let (path, word) = split_id(entity);
        let owner = if path.is_empty() {
            model.reach(component)?
        } else {
            model.reach(path)?
        };
        if named.path.is_empty() || !owner.path.starts_with(&named.path) {
            return Err(Error::invalid_input(format!(
                "{entity:?} is not on the component {component:?}."
            )));
        }
        self.pick(context, owner, word)
    }

    /// The alignments to try for a mate, in order.
    fn alignments(
        &self,
        context: &Context,
        model: &Model,
        mate: &Mate,
    ) -> Result<Vec<Option<Alignment>>> {
        let [a, b] = mate
            .ends
            .each_ref()
            .map(|end| self.locate(context, model, &end.path, end));
        let (a, b) = (a?, b?);
        let is_contact = matches!(mate.kind, MateType::Coincident | MateType::Distance);
        if mate.alignment.is_some() || !is_contact || [a.form, b.form] != [Form::Plane; 2] {
            return Ok(vec![mate.alignment]);
        }
        let are_faces = mate
            .ends
            .iter()
            .all(|end| matches!(end.link, Some(Link::Face(_))));
        let mut both = vec![Some(Alignment::Aligned), Some(Alignment::AntiAligned)];
        if are_faces || a.direction.dot(b.direction) < -1e-9 {
            both.reverse();
        }
        Ok(both)
    }

    /// The error for a move that the mates forbid, with the nearest place that they allow.
    fn forbidden_move(
        &self,
        context: &Context,
        mut tree: Tree,
        id: EntryId,
        to: DAffine3,
        cause: &Error,
    ) -> Result<Error> {
        if let Some(Item::Component(component)) =
            tree.index_of(id).map(|index| &mut tree.edit(index).item)
        {
            (component.place, component.fixed) = (frame_of(to), false);
        }
        let (nearest, problems) = self.assemble(context, &tree)?;
        let pose = nearest
            .child(id)
            .filter(|_| problems.refuse().is_ok())
            .map(|child| Pose::from(child.place));
        let advice = pose.map_or(String::new(), |Pose { position, rotation }| {
            format!(" The nearest place that they allow is {position:?}, with the rotation {rotation:?}.")
        });
        Ok(explained(
            cause,
            format!(
                "Its mates do not let it go there. {}{advice} Nothing was changed.",
                cause.message()
            ),
        ))
    }
}

impl Assemblies for Kernel {
    fn placed_components(&self, context: &Context) -> Result<Vec<PlacedComponent>> {
        Ok(self
            .assembly(context)?
            .children
            .iter()
            .map(Child::info)
            .collect())
    }

    fn insert_component(
        &mut self,
        context: &Context,
        file: &FilePath,
        new: &NewComponent,
    ) -> Result<ComponentChange> {
        let (mut tree, before) = self.assembly_to_change(context)?;
        let model = Loader::new(self, Some(context)).file(file.shown())?;
        let fixed = new.fixed.unwrap_or(tree.entries.is_empty());
        let component = Component {
            file: file.shown().to_owned(),
            place: frame_of(new.placement()),
            fixed,
        };
        let id = tree.push(&instance_stem(&model.name), Item::Component(component))?;
        let (after, problems) = self.assemble(context, &tree)?;
        problems.refuse()?;
        model.solid_leaves()?;
        self.keep_component(context, tree, id, &before, &after)
    }

    fn move_component(&mut self, context: &Context, to: &ComponentMove) -> Result<ComponentChange> {
        let (mut tree, before) = self.assembly_to_change(context)?;
        let reached = before.reach(&to.component)?;
        let [id] = reached.path[..] else {
            return Err(Error::invalid_input(
                "Name one of the assembly's own components. To move one inside a sub-assembly, open that.",
            ));
        };
        if let Some((index, fixed)) = tree.index_of(id).zip(to.fixed)
            && fixed != info(&before, id)?.fixed
            && let Item::Component(component) = &mut tree.edit(index).item
        {
            component.fixed = fixed;
        }
        let (target, (path, name)) = (to.applied_to(reached.place), self.identity()?);
        let (pinned, problems) =
            Loader::new(self, Some(context)).assembly(path, name, &tree, Some((id, target)))?;
        if let Err(cause) = problems.refuse() {
            return Err(self.forbidden_move(context, tree, id, target, &cause)?);
        }
        // Solving once more, with the component let go, finds its degrees of freedom.
        record_places(&mut tree, &pinned);
        let (after, problems) = self.assemble(context, &tree)?;
        problems.refuse()?;
        self.keep_component(context, tree, id, &before, &after)
    }

    fn add_mate(&mut self, context: &Context, new: &NewMate) -> Result<AddedMate> {
        let (tree, before) = self.assembly_to_change(context)?;
        let ends = [
            self.mate_end(context, &before, &new.component_a, &new.entity_a)?,
            self.mate_end(context, &before, &new.component_b, &new.entity_b)?,
        ];
        let value = match new.mate_type {
            MateType::Distance => new.distance,
            MateType::Angle => new.angle,
            _ => None,
        };
        let mate = Mate {
            kind: new.mate_type,
            ends,
            alignment: new.alignment,
            value,
            flip: new.flip,
        };
        let mut refusal = Ok(());
        for alignment in self.alignments(context, &before, &mate)? {
            let mut tree = tree.clone();
            let item = Item::Mate(Mate {
                alignment,
                ..mate.clone()
            });
            let joined = item.parents();
            let id = tree.push(mate.kind.label(), item)?;
            let (after, problems) = self.assemble(context, &tree)?;
            refusal = problems.of(id).map_or_else(
                || problems.refuse(),
                |own| Err(explained(own, own.message().to_owned())),
            );
            if refusal.is_ok() {
                return Ok(AddedMate {
                    name: tree.names([id]).concat(),
                    alignment,
                    components: joined
                        .into_iter()
                        .map(|id| info(&after, id))
                        .collect::<Result<_>>()?,
                    moved: moved(&before, &after, None),
                    measured_change: self.keep_assembly(context, tree, &before, &after)?,
                });
            }
        }
        let error = refusal
            .err()
            .unwrap_or_else(|| Error::internal("a mate had no alignment to try"));
        let advice = if error.error_code() == CONFLICT {
            " Check its entities, suppress a mate, or free a fixed component with `move_component`."
        } else {
            ""
        };
        Err(explained(
            &error,
            format!("The mate was not added. {}{advice}", error.message()),
        ))
    }

    fn interferences(&self, context: &Context, components: &[String]) -> Result<Vec<Interference>> {
        self.find_overlaps(context, &self.assembly(context)?, components)
    }

    fn bill_of_materials(&self, context: &Context, top_level_only: bool) -> Result<Vec<BillItem>> {
        Ok(super::reports::bill(
            &self.assembly(context)?,
            top_level_only,
        ))
    }
}
