//! Finding an assembly's components, and where they are.

use std::collections::HashMap;

use glam::DAffine3;
use plaintool::{Error, Result};

use super::api::*;
use super::session::Model;
use crate::model::assembly::PlacedComponent;
use crate::model::report::{ComponentInfo, DocumentKind};
use crate::suggest::nearest;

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

    pub(super) fn file_path(&self) -> Result<String> {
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

    pub(super) fn transform(&self, placement: DAffine3) -> Result<Transform> {
        self.model
            .session
            .app
            .GetMathUtility()?
            .CreateTransform(Numbers::of_rigid_motion(placement))
    }

    pub(super) fn is_at(&self, placement: DAffine3) -> Result<bool> {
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
}
