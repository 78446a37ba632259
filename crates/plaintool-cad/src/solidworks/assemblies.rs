//! Inserting and placing components.

use glam::DAffine3;
use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::*;
use super::change::{Change, taking_back};
use super::files::kind_of;
use super::instances::Instance;
use super::references::Pick;
use super::session::{Model, plain, refused};
use crate::adapter::Assemblies;
use crate::model::assembly::{
    AddedMate, BillItem, ComponentChange, ComponentMove, Interference, NewComponent, NewMate,
    PlacedComponent,
};
use crate::model::report::DocumentKind;
use crate::workspace::FilePath;

impl<'a> Model<'a> {
    fn fix(&self, instance: &Instance, fixed: bool) -> Result<()> {
        if instance.component.IsFixed()? != fixed {
            self.select([(Pick::Component(instance.component.clone()), 0)])?;
            let assembly: Assembly = self.doc.cast();
            if fixed {
                assembly.FixComponent()?
            } else {
                assembly.UnfixComponent()?
            }
        }
        if instance.component.IsFixed()? == fixed {
            Ok(())
        } else {
            Err(refused(format!(
                "SolidWorks did not fix or free {}.",
                instance.name
            )))
        }
    }

    /// Loads the saved part or assembly that this document is to refer to, and stays active.
    pub(super) fn load_reference(&self, file: &FilePath) -> Result<Model<'a>> {
        if !matches!(
            kind_of(file),
            Some(DocumentKind::Part | DocumentKind::Assembly)
        ) {
            return Err(Error::not_supported(format!(
                "{:?} is not a .sldprt or .sldasm file. For a STEP file, use `open_model` and `save_as` first.",
                file.shown()
            )));
        }
        let loaded = self.session.load(file);
        self.activate()?;
        loaded
    }
}

impl Change<'_> {
    fn insert_component(&self, file: &FilePath, new: &NewComponent) -> Result<ComponentChange> {
        let model = self.model;
        let is_first = model.instances(true)?.is_empty();
        let path = plain(file.full());
        let origin = Mm(0.0);
        let config = swAddComponentConfigOptions_CurrentSelectedConfig;
        let added = model
            .doc
            .cast::<Assembly>()
            .AddComponent5(&path, config, "", false, "", origin, origin, origin)?;
        let added = added.ok_or_else(|| {
            refused(format!("SolidWorks did not insert {:?}. It must hold a solid, and must not contain this assembly.", file.shown()))
        })?;
        // The position that the call takes is only approximate.
        let instance = model.instance(&added.Name2()?)?;
        self.place(&instance, new.placement(), new.fixed.unwrap_or(is_first))
    }

    fn move_component(&self, to: &ComponentMove) -> Result<ComponentChange> {
        if to.component.contains('/') {
            return Err(Error::invalid_input(
                "Only the assembly's own components can be moved. Open the sub-assembly to move one of its.",
            ));
        }
        let instance = self.model.instance(&to.component)?;
        let layout = self.model.layout()?;
        let was_fixed = instance.component.IsFixed()?;
        let placed = self.place(
            &instance,
            to.applied_to(instance.placement()?),
            to.fixed.unwrap_or(was_fixed),
        );
        let mut change = placed.map_err(|error| {
            taking_back(
                error,
                layout
                    .restore()
                    .and_then(|()| self.model.fix(&instance, was_fixed)),
            )
        })?;
        change.also_moved = layout
            .moved()?
            .into_iter()
            .filter(|name| *name != instance.name)
            .collect();
        Ok(change)
    }

    fn place(
        &self,
        instance: &Instance,
        placement: DAffine3,
        fixed: bool,
    ) -> Result<ComponentChange> {
        if !instance.is_at(placement)? {
            self.model.fix(instance, false)?;
            instance
                .component
                .SetTransformAndSolve2(&instance.transform(placement)?)?;
        }
        self.model.fix(instance, fixed)?;
        let measured_change = self.measure()?;
        if !instance.is_at(placement)? {
            return Err(refused(format!(
                "The mates of {} do not let it go there.",
                instance.name
            ))
            .code("MATE_CONFLICT"));
        }
        Ok(ComponentChange {
            component: instance.describe()?,
            also_moved: Vec::new(),
            measured_change,
        })
    }
}

impl Assemblies for SolidWorks {
    fn placed_components(&self, context: &Context) -> Result<Vec<PlacedComponent>> {
        self.on_model(context, |model| {
            model
                .instances(true)?
                .iter()
                .map(Instance::describe)
                .collect()
        })
    }

    fn insert_component(
        &mut self,
        context: &Context,
        file: &FilePath,
        component: &NewComponent,
    ) -> Result<ComponentChange> {
        let file = file.clone();
        let component = component.clone();
        self.on_model(context, move |model| {
            model.require(DocumentKind::Assembly)?;
            model.load_reference(&file)?;
            model.change(|change| change.insert_component(&file, &component))
        })
    }

    fn move_component(&mut self, context: &Context, to: &ComponentMove) -> Result<ComponentChange> {
        let to = to.clone();
        self.on_model(context, move |model| {
            model.require(DocumentKind::Assembly)?;
            model.change(|change| change.move_component(&to))
        })
    }

    fn add_mate(&mut self, context: &Context, mate: &NewMate) -> Result<AddedMate> {
        let mate = mate.clone();
        self.on_model(context, move |model| {
            let layout = model.layout()?;
            // Deleting a mate does not put back what it moved.
            model
                .change(|change| change.mate(&mate, &layout))
                .map_err(|error| taking_back(error, layout.restore()))
        })
    }

    fn interferences(&self, context: &Context, components: &[String]) -> Result<Vec<Interference>> {
        let components = components.to_vec();
        self.on_model(context, move |model| model.interferences(&components))
    }

    fn bill_of_materials(&self, context: &Context, top_level_only: bool) -> Result<Vec<BillItem>> {
        self.on_model(context, move |model| model.bill(top_level_only))
    }
}
