//! Reading and changing the feature tree.

use plaintool::{Context, Result};

use super::SolidWorks;
use super::api::*;
use super::change::taking_back;
use super::dimensions::describe;
use super::session::{Model, refused};
use super::tree::{Entry, RECESS, rename};
use crate::adapter::{AddedFeature, Edit, Features};
use crate::model::definition::Definition;
use crate::model::dimension::DimensionInfo;
use crate::model::report::{ComponentInfo, DocumentKind, FeatureInfo, MeasuredChange};

impl Model<'_> {
    fn features(&self) -> Result<Vec<FeatureInfo>> {
        let tree = self.tree()?;
        let describe = |entry: &Entry| {
            let parents = entry
                .feature
                .GetParents()?
                .iter()
                .map(Feature::GetID)
                .collect::<Result<_>>()?;
            Ok(FeatureInfo {
                name: entry.name.clone(),
                kind: entry.label().to_owned(),
                suppressed: entry.is_suppressed()?,
                depends_on: tree.names(&parents),
            })
        };
        tree.entries.iter().map(describe).collect()
    }

    fn suppress(&self, name: &str, suppress: bool) -> Result<Edit> {
        self.change(|change| {
            let tree = &change.tree;
            let group = change.tree.group(name)?;
            let before = tree.ids_where(Entry::is_suppressed)?;
            let set = |entry: &Entry, action| {
                entry
                    .feature
                    .SetSuppression2(action, swThisConfiguration, Unused)
            };
            let apply = || {
                let actions: &[_] = if suppress {
                    &[swSuppressFeature]
                } else {
                    &[swUnSuppressFeature, swUnSuppressDependent]
                };
                for entry in &group {
                    actions.iter().try_for_each(|action| set(entry, *action))?;
                    if entry.is_suppressed()? != suppress {
                        return Err(refused(format!(
                            "SolidWorks left {} as it was.",
                            entry.name
                        )));
                    }
                }
                let change = change.measure()?;
                Ok(Edit {
                    features: tree.names(&(&tree.ids_where(Entry::is_suppressed)? ^ &before)),
                    change,
                })
            };
            let put_back = || {
                for entry in &tree.entries {
                    let was = before.contains(&entry.id);
                    if entry.is_suppressed()? != was {
                        set(
                            entry,
                            if was {
                                swSuppressFeature
                            } else {
                                swUnSuppressFeature
                            },
                        )?;
                    }
                }
                self.doc.EditRebuild3()
            };
            apply().map_err(|error| taking_back(error, put_back()))
        })
    }

    /// Does something that cannot be taken back, and reports the features that it removed.
    fn removing(&self, work: impl FnOnce() -> Result<()>) -> Result<Edit> {
        let tree = self.tree()?;
        let before = self.size()?;
        work()?;
        let features = tree
            .without(&self.tree()?)
            .into_iter()
            .map(|entry| entry.name)
            .collect();
        Ok(Edit {
            features,
            change: MeasuredChange::new(before, self.size()?),
        })
    }
}

impl Features for SolidWorks {
    fn features(&self) -> Result<Vec<FeatureInfo>> {
        self.on_model(None, |model| model.features())
    }

    fn components(&self, max_depth: u32) -> Result<Option<Vec<ComponentInfo>>> {
        self.on_model(None, move |model| {
            (model.kind == DocumentKind::Assembly)
                .then(|| model.component_tree(max_depth))
                .transpose()
        })
    }

    fn add_feature(&mut self, context: &Context, definition: Definition) -> Result<AddedFeature> {
        definition.check()?;
        self.on_model(context, move |model| {
            model.require(DocumentKind::Part)?;
            model.change(|change| change.add(&definition))
        })
    }

    fn rename_feature(&mut self, context: &Context, name: &str, new_name: &str) -> Result<String> {
        let name = name.to_owned();
        let new_name = new_name.to_owned();
        self.on_model(context, move |model| {
            let tree = model.tree()?;
            let group = tree.group(&name)?;
            let new_name = tree.check_new_name(&new_name, Some(group[0]))?;
            let names = [new_name.clone(), format!("{new_name}{RECESS}")];
            model.step(|| {
                group
                    .iter()
                    .zip(names)
                    .try_for_each(|(entry, name)| rename(&entry.feature, &name))
            })?;
            Ok(new_name)
        })
    }

    fn suppress_feature(&mut self, context: &Context, name: &str, suppress: bool) -> Result<Edit> {
        let name = name.to_owned();
        self.on_model(context, move |model| model.suppress(&name, suppress))
    }

    fn with_dependents(&self, name: &str) -> Result<Vec<String>> {
        let name = name.to_owned();
        self.on_model(None, move |model| {
            let tree = model.tree()?;
            Ok(tree.names(&tree.with_dependents(&name)?))
        })
    }

    fn delete_feature(&mut self, context: &Context, name: &str) -> Result<Edit> {
        let name = name.to_owned();
        self.on_model(context, move |model| {
            model.change(|change| {
                let doomed: Vec<_> = change.tree.group(&name)?.into_iter().cloned().collect();
                model.removing(|| {
                    model
                        .delete(&doomed)
                        .and_then(|()| model.doc.EditRebuild3())
                })
            })
        })
    }

    fn dimensions(&self, feature: Option<&str>) -> Result<Vec<DimensionInfo>> {
        let feature = feature.map(str::to_owned);
        self.on_model(None, move |model| {
            let tree = model.tree()?;
            let entries = feature.map_or_else(
                || Ok(tree.entries.iter().collect()),
                |name| tree.group(&name),
            )?;
            Ok(entries
                .into_iter()
                .map(|entry| model.dimensions_of(entry))
                .collect::<Result<Vec<_>>>()?
                .concat())
        })
    }

    fn dimension(&self, name: &str) -> Result<DimensionInfo> {
        let name = name.to_owned();
        self.on_model(None, move |model| describe(&model.dimension(&name)?))
    }

    fn set_dimension(
        &mut self,
        context: &Context,
        name: &str,
        value: f64,
    ) -> Result<MeasuredChange> {
        let name = name.to_owned();
        self.on_model(context, move |model| model.set_dimension(&name, value))
    }

    fn undo(&mut self, context: &Context, count: usize) -> Result<Edit> {
        let steps = i32::try_from(count)?;
        self.on_model(context, move |model| {
            model.removing(|| model.doc.EditUndo2(steps))
        })
    }

    fn undo_would_remove(&self, _count: usize) -> Result<Vec<String>> {
        // SolidWorks does not show its undo list, so the user is always asked.
        Ok(vec![
            "the latest changes in SolidWorks, which may be ones made by hand".to_owned(),
        ])
    }
}
