//! Reading and changing the feature tree.

use std::sync::Arc;

use plaintool::{Context, Error, Result};

use super::{Kernel, suppressed};
use crate::adapter::{AddedFeature, Edit, Features};
use crate::kernel::part::{Feature, Part};
use crate::kernel::process::is_out_of_time;
use crate::kernel::protocol::{Datum, Request};
use crate::kernel::setback::out_of_time;
use crate::model::definition::Definition;
use crate::model::dimension::{Dimension, DimensionInfo, split_name};
use crate::model::report::{ComponentInfo, FeatureInfo, MeasuredChange};

/// The place of a dimension's feature in the tree, and the dimension.
fn find_dimension(part: &Part, name: &str) -> Result<(usize, Dimension)> {
    let (number, feature) = split_name(name).ok_or_else(|| {
        Error::invalid_input(format!("{name:?} is not a dimension's name, such as \"D1@Boss-Extrude1\". Use `list_model_dimensions`."))
    })?;
    let index = part.find(feature)?;
    let dimension = part
        .definition(index)
        .dimensions()
        .into_iter()
        .find(|dimension| dimension.number == number);
    dimension.map(|dimension| (index, dimension)).ok_or_else(|| {
        Error::not_found(format!("{feature} has no dimension D{number}. Use `list_model_dimensions` to see those that it has."))
            .code("DIMENSION_NOT_FOUND")
    })
}

/// The names of the features that `now` has and `then` has not.
fn added_since(then: &Part, now: &Part) -> Vec<String> {
    now.names(
        now.features
            .iter()
            .map(|feature| feature.id)
            .filter(|id| then.index_of(*id).is_none()),
    )
}

impl Features for Kernel {
    fn features(&self) -> Result<Vec<FeatureInfo>> {
        if self.is_composite() {
            return self.entries();
        }
        let part = self.part()?;
        let left_out = part.left_out();
        let describe = |feature: &Arc<Feature>| FeatureInfo {
            name: feature.name.clone(),
            kind: feature.recipe.definition.label().to_owned(),
            suppressed: left_out.contains(&feature.id),
            depends_on: part.names(feature.recipe.parents()),
        };
        Ok(part.features.iter().map(describe).collect())
    }

    fn components(&self, max_depth: u32) -> Result<Option<Vec<ComponentInfo>>> {
        if self.is_composite() {
            return self.component_tree(max_depth);
        }
        self.part().map(|_| None)
    }

    fn add_feature(&mut self, context: &Context, definition: Definition) -> Result<AddedFeature> {
        let is_datum = matches!(definition, Definition::Plane(_) | Definition::Axis(_));
        let mut part = self.closed_copy()?;
        let feature = part.push(self.bind(context, &part, definition)?, None)?;
        let change = self.build(context, &part, Some(&feature))?;
        let datum = if is_datum {
            self.ask(context, &part, &Request::Locate(feature.id))?.0
        } else {
            Datum::default()
        };
        self.commit(context, part)?;
        Ok(AddedFeature {
            name: feature.name.clone(),
            change,
            plane: datum.plane.map(Into::into),
            axis: datum.axis.map(Into::into),
        })
    }

    fn rename_feature(&mut self, context: &Context, name: &str, new_name: &str) -> Result<String> {
        if self.is_composite() {
            return self.rename_entry(context, name, new_name);
        }
        let mut part = self.part()?.clone();
        let index = part.find(name)?;
        let new_name = part.free_name(new_name, Some(index))?;
        if part.features[index].name != new_name {
            Arc::make_mut(&mut part.features[index])
                .name
                .clone_from(&new_name);
        }
        self.commit(context, part)?;
        Ok(new_name)
    }

    fn suppress_feature(&mut self, context: &Context, name: &str, suppress: bool) -> Result<Edit> {
        if self.is_composite() {
            return self.suppress_entry(context, name, suppress);
        }
        let mut part = self.closed_copy()?;
        let index = part.find(name)?;
        let before = part.left_out();
        let parents = part.features[index].recipe.parents();
        if let (false, Some(parent)) = (suppress, parents.intersection(&before).next()) {
            return Err(suppressed(part.name_of(*parent).unwrap_or_default()));
        }
        if part.features[index].suppressed != suppress {
            Arc::make_mut(&mut part.features[index]).suppressed = suppress;
        }
        let features = part.names(part.left_out().symmetric_difference(&before).copied());
        Ok(Edit {
            features,
            change: self.rebuild(context, part)?,
        })
    }

    fn with_dependents(&self, name: &str) -> Result<Vec<String>> {
        if self.is_composite() {
            return self.entry_with_dependents(name);
        }
        let part = self.part()?;
        let id = part.features[part.find(name)?].id;
        Ok(part.names(part.with_dependents(|feature| feature.id == id)))
    }

    fn delete_feature(&mut self, context: &Context, name: &str) -> Result<Edit> {
        if self.is_composite() {
            return self.delete_entry(context, name);
        }
        let features = self.with_dependents(name)?;
        let mut part = self.closed_copy()?;
        part.features
            .retain(|feature| !features.contains(&feature.name));
        Ok(Edit {
            features,
            change: self.rebuild(context, part)?,
        })
    }

    fn dimensions(&self, feature: Option<&str>) -> Result<Vec<DimensionInfo>> {
        if self.is_composite() {
            return self.mate_dimensions(feature);
        }
        let part = self.part()?;
        let range = match feature {
            Some(name) => part.find(name).map(|index| index..index + 1)?,
            None => 0..part.features.len(),
        };
        let of_feature = |index: usize| {
            let dimensions = part.definition(index).dimensions().into_iter();
            dimensions.map(move |dimension| dimension.describe(&part.features[index].name))
        };
        Ok(range.flat_map(of_feature).collect())
    }

    fn dimension(&self, name: &str) -> Result<DimensionInfo> {
        if self.is_composite() {
            return self.mate_dimension(name);
        }
        let part = self.part()?;
        find_dimension(part, name)
            .map(|(index, dimension)| dimension.describe(&part.features[index].name))
    }

    fn set_dimension(
        &mut self,
        context: &Context,
        name: &str,
        value: f64,
    ) -> Result<MeasuredChange> {
        if self.is_composite() {
            return self.set_mate_dimension(context, name, value);
        }
        let mut part = self.part()?.clone();
        let (index, dimension) = find_dimension(&part, name)?;
        let changed = part.definition(index).with_dimension(&dimension, value)?;
        match (&mut part.open_sketch, changed) {
            (Some(draft), Definition::Sketch(sketch))
                if draft.feature == part.features[index].id =>
            {
                draft.sketch = sketch
            }
            (_, changed) => part.redefine(index, changed),
        }
        self.rebuild(context, part)
    }

    fn undo(&mut self, context: &Context, count: usize) -> Result<Edit> {
        if self.is_composite() {
            return self.undo_entries(context, count);
        }
        let earlier = self.active()?.earlier(count)?.part()?;
        let edit = Edit {
            features: added_since(earlier, self.part()?),
            change: self.build(context, earlier, None)?,
        };
        if is_out_of_time(context) {
            return Err(out_of_time());
        }
        let journals = self.workspace.state_folder();
        self.active_mut()?.undo(&journals, count)?;
        Ok(edit)
    }

    fn undo_would_remove(&self, count: usize) -> Result<Vec<String>> {
        if self.is_composite() {
            return self.entries_added_since(count);
        }
        Ok(added_since(
            self.active()?.earlier(count)?.part()?,
            self.part()?,
        ))
    }
}
