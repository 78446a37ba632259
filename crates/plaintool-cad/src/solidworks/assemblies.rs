//! Components: placing, listing and checking them.

use std::collections::HashMap;

use glam::DAffine3;
use plaintool::{Context, Error, Result};

use super::SolidWorks;
use super::api::*;
use super::change::{Change, taking_back};
use super::documents::kind_of;
use super::references::Pick;
use super::session::{Model, plain, refused};
use crate::adapter::Assemblies;
use crate::model::assembly::{
    AddedMate, BillItem, ComponentChange, ComponentMove, Interference, NewComponent, NewMate,
    PlacedComponent,
};
use crate::model::geometry::tidy;
use crate::model::report::{ComponentInfo, DocumentKind};
use crate::suggest::nearest;
use crate::workspace::FilePath;

/// A component that is not suppressed.
pub(super) struct Instance<'a> {
    pub component: Component,
    /// Its path from the top assembly, such as "hinge-1/pin-2".
    pub name: String,
    /// The document that it is an instance of.
    pub model: Model<'a>,
}

impl Instance<'_> {
    /// From its own coordinates to the top assembly's.
    pub(super) fn placement(&self) -> Result<DAffine3> {
        self.component.Transform2()?.read()
    }

    fn file_path(&self) -> Result<String> {
        Ok(self.model.session.shown(&self.component.GetPathName()?))
    }

    pub(super) fn describe(&self) -> Result<PlacedComponent> {
        Ok(PlacedComponent {
            name: self.name.clone(),
            file_path: self.file_path()?,
            kind: self.model.kind,
            pose: self.placement()?.into(),
            fixed: self.component.IsFixed()?,
            degrees_of_freedom: None,
        })
    }

    fn transform(&self, placement: DAffine3) -> Result<Transform> {
        self.model
            .session
            .app
            .GetMathUtility()?
            .CreateTransform(Numbers::of_rigid_motion(placement))
    }

    fn is_at(&self, placement: DAffine3) -> Result<bool> {
        Ok(self.placement()?.abs_diff_eq(placement, 1e-6))
    }
}

/// Where an assembly's own components were at one moment.
pub(super) struct Layout<'a>(Vec<(Instance<'a>, DAffine3)>);

impl Layout<'_> {
    /// The names of those that are no longer there.
    pub(super) fn moved(&self) -> Result<Vec<String>> {
        let moved = |(instance, was): &(Instance, DAffine3)| {
            instance
                .is_at(*was)
                .map(|same| (!same).then(|| instance.name.clone()))
                .transpose()
        };
        self.0.iter().filter_map(moved).collect()
    }

    pub(super) fn restore(&self) -> Result<()> {
        for (instance, was) in &self.0 {
            if !instance.is_at(*was)? {
                instance
                    .component
                    .SetTransform2(&instance.transform(*was)?)?;
            }
        }
        Ok(())
    }
}

impl<'a> Model<'a> {
    /// The components at every depth, or only the assembly's own.
    pub(super) fn instances(&self, top_level_only: bool) -> Result<Vec<Instance<'a>>> {
        self.require(DocumentKind::Assembly)?;
        let assembly: Assembly = self.doc.cast();
        // A lightweight component has no geometry to measure.
        assembly.ResolveAllLightWeightComponents(false)?;
        let mut instances = Vec::new();
        for component in assembly.GetComponents(top_level_only)? {
            if component.GetSuppression2()? != swComponentSuppressed {
                let name = component.Name2()?;
                let missing = || {
                    Error::not_found(format!("SolidWorks could not load the file of {name}."))
                        .code("MISSING_REFERENCE")
                };
                let model = self
                    .session
                    .model(component.GetModelDoc2()?.ok_or_else(missing)?)?;
                instances.push(Instance {
                    component,
                    name,
                    model,
                });
            }
        }
        // SolidWorks gives them in no particular order. Each comes before its own components.
        let tree = self.tree()?;
        let places: HashMap<_, _> = tree
            .entries
            .iter()
            .map(|entry| &*entry.name)
            .zip(0..)
            .collect();
        instances.sort_by_cached_key(|instance| {
            let path: Vec<_> = instance.name.split('/').map(str::to_owned).collect();
            (places.get(&*path[0]).copied(), path)
        });
        Ok(instances)
    }

    pub(super) fn instance(&self, path: &str) -> Result<Instance<'a>> {
        let mut instances = self.instances(!path.contains('/'))?;
        match instances
            .iter()
            .position(|instance| instance.name.eq_ignore_ascii_case(path.trim()))
        {
            Some(index) => Ok(instances.swap_remove(index)),
            None => {
                let hint = nearest(path, instances.iter().map(|instance| &*instance.name));
                let message = format!(
                    "The assembly has no component {path:?}.{hint} Use `list_components` to see them."
                );
                Err(Error::not_found(message).code("COMPONENT_NOT_FOUND"))
            }
        }
    }

    pub(super) fn layout(&self) -> Result<Layout<'a>> {
        let place =
            |instance: Instance<'a>| instance.placement().map(|placement| (instance, placement));
        self.instances(true)?
            .into_iter()
            .map(place)
            .collect::<Result<_>>()
            .map(Layout)
    }

    /// A face or an edge by its id, which in an assembly follows its component's path.
    pub(super) fn entity(&self, id: &str) -> Result<Entity> {
        match id.rsplit_once('/') {
            Some((path, id)) => {
                let instance = self.instance(path)?;
                instance
                    .component
                    .GetCorrespondingEntity(&instance.model.element(id)?.entity())
            }
            None => Ok(self.element(id)?.entity()),
        }
    }

    pub(super) fn component_tree(&self, max_depth: u32) -> Result<Vec<ComponentInfo>> {
        let describe = |instance: Instance| {
            let depth = instance.name.split('/').count() as u32;
            (depth <= max_depth).then(|| {
                Ok(ComponentInfo {
                    file_path: instance.file_path()?,
                    name: instance.name,
                    depth,
                })
            })
        };
        self.instances(false)?
            .into_iter()
            .filter_map(describe)
            .collect()
    }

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

    fn interferences(&self, names: &[String]) -> Result<Vec<Interference>> {
        self.require(DocumentKind::Assembly)?;
        let paths: Vec<_> = names
            .iter()
            .map(|name| Ok(self.instance(name)?.name))
            .collect::<Result<_>>()?;
        let is_named = |part: &String| {
            paths
                .iter()
                .any(|path| format!("{part}/").starts_with(&format!("{path}/")))
        };
        // With something selected, only that would be checked.
        self.doc.ClearSelection2(true)?;
        let detector = self.doc.cast::<Assembly>().InterferenceDetectionManager()?;
        let detect = || {
            detector.SetTreatCoincidenceAsInterference(false)?;
            detector.SetTreatSubAssembliesAsComponents(false)?;
            detector.SetIncludeMultibodyPartInterferences(false)?;
            detector.SetIgnoreHiddenBodies(false)?;
            // SolidWorks reports each separate lump of an overlap.
            let mut found: Vec<Interference> = Vec::new();
            for overlap in detector.GetInterferences()? {
                let [a, b] = &overlap.Components()?[..] else {
                    continue;
                };
                let (mut components, volume) = ([a.Name2()?, b.Name2()?], overlap.Volume()?.0);
                components.sort();
                match found
                    .iter_mut()
                    .find(|known| known.components == components)
                {
                    Some(known) => known.volume = tidy(known.volume + volume),
                    None => found.push(Interference {
                        components,
                        volume: tidy(volume),
                        center: None,
                    }),
                }
            }
            found.retain(|overlap| paths.is_empty() || overlap.components.iter().any(is_named));
            Ok(found)
        };
        let found = detect();
        detector.Done()?;
        found
    }

    fn bill(&self, top_level_only: bool) -> Result<Vec<BillItem>> {
        let mut bill: Vec<(String, BillItem)> = Vec::new();
        for instance in self.instances(top_level_only)? {
            if instance.component.ExcludeFromBOM()?
                || !(top_level_only || instance.model.kind == DocumentKind::Part)
            {
                continue;
            }
            let path = instance.component.GetPathName()?;
            let index = bill
                .iter()
                .position(|(own, _)| *own == path)
                .unwrap_or(bill.len());
            if index == bill.len() {
                let model = &instance.model;
                let unit_mass = if model.solids()?.is_empty() {
                    0.0
                } else {
                    tidy(model.weigh()?.plain(5))
                };
                let (name, file_path, material) =
                    (model.name()?, instance.file_path()?, model.material()?);
                bill.push((
                    path,
                    BillItem {
                        item: index + 1,
                        name,
                        file_path,
                        quantity: 0,
                        material,
                        unit_mass,
                        total_mass: 0.0,
                    },
                ));
            }
            let item = &mut bill[index].1;
            item.quantity += 1;
            item.total_mass = tidy(item.unit_mass * item.quantity as f64);
        }
        Ok(bill.into_iter().map(|(_, item)| item).collect())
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
        let (path, origin) = (plain(file.full()), Mm(0.0));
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
        let (instance, layout) = (self.model.instance(&to.component)?, self.model.layout()?);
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
        let (file, component) = (file.clone(), component.clone());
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
