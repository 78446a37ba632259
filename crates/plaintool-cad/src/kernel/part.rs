//! A part's feature tree, as a value that is cheap to copy and to compare with an earlier copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use super::naming::{FeatureId, Selector, is_id, makers};
use crate::model::definition::{Definition, check_name};
use crate::model::material::Material;
use crate::model::sketch::Sketch;
use crate::suggest::nearest;

/// The most features that a part may have.
const MAX_FEATURES: usize = 10_000;

/// What one of a definition's references was bound to when the feature was added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Link {
    Feature(FeatureId),
    Face(Selector),
    Edge(Selector),
}

/// Everything that decides a feature's geometry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub definition: Definition,
    /// By the word that the definition uses. Standard planes and axes need no entry.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, Link>,
}

impl Recipe {
    /// The features that this one cannot exist without.
    pub(crate) fn parents(&self) -> BTreeSet<FeatureId> {
        let mut parents = BTreeSet::new();
        for link in self.links.values() {
            match link {
                Link::Feature(id) => parents.extend([*id]),
                Link::Face(selector) | Link::Edge(selector) => {
                    parents.extend(selector.faces.iter().flat_map(|name| makers(name)));
                }
            }
        }
        parents
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Feature {
    pub id: FeatureId,
    pub name: String,
    /// Whether it was suppressed itself. What is built on it is left out with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suppressed: bool,
    #[serde(flatten)]
    pub recipe: Arc<Recipe>,
}

impl Feature {
    /// Whether both are known to give the same geometry. A new name makes no difference.
    pub(crate) fn builds_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.recipe, &other.recipe) && self.suppressed == other.suppressed
    }
}

/// A sketch that is being drawn in. The tree keeps the sketch as it was until it is closed, so
/// that half-drawn curves do not break the features made from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draft {
    pub feature: FeatureId,
    pub sketch: Sketch,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<Material>,
    pub features: Vec<Arc<Feature>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_sketch: Option<Draft>,
}

impl Part {
    /// The place in the tree of the feature with this name, in any letter case.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.features
            .iter()
            .rposition(|feature| feature.name.eq_ignore_ascii_case(name.trim()))
    }

    /// As [`position`](Self::position), with an error for the caller.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            let hint = nearest(name, self.features.iter().map(|feature| &*feature.name));
            Error::not_found(format!(
                "The part has no feature named {name:?}.{hint} Use `list_features` to see them."
            ))
            .code("FEATURE_NOT_FOUND")
        })
    }

    pub(crate) fn index_of(&self, id: FeatureId) -> Option<usize> {
        self.features
            .binary_search_by_key(&id, |feature| feature.id)
            .ok()
    }

    pub(crate) fn name_of(&self, id: FeatureId) -> Option<&str> {
        self.index_of(id).map(|index| &*self.features[index].name)
    }

    /// A feature's definition as the caller knows it: for the open sketch, as drawn so far.
    pub(crate) fn definition(&self, index: usize) -> Definition {
        let feature = &self.features[index];
        match &self.open_sketch {
            Some(draft) if draft.feature == feature.id => Definition::Sketch(draft.sketch.clone()),
            _ => feature.recipe.definition.clone(),
        }
    }

    /// Replaces a feature's definition in the tree, keeping its links.
    pub(crate) fn redefine(&mut self, index: usize, definition: Definition) {
        let feature = &self.features[index];
        if feature.recipe.definition != definition {
            let recipe = Arc::new(Recipe {
                definition,
                links: feature.recipe.links.clone(),
            });
            Arc::make_mut(&mut self.features[index]).recipe = recipe;
        }
    }

    /// Puts the open sketch, if there is one, into the tree.
    pub(crate) fn close_sketch(&mut self) {
        let Some(draft) = self.open_sketch.take() else {
            return;
        };
        if let Some(index) = self.index_of(draft.feature) {
            self.redefine(index, Definition::Sketch(draft.sketch));
        }
    }

    /// Adds a feature at the end, under its default name unless one is given.
    pub(crate) fn push(&mut self, recipe: Recipe, name: Option<&str>) -> Result<Arc<Feature>> {
        check_size(self.features.len() + 1)?;
        let name = match name {
            Some(name) => self.free_name(name, None)?,
            None => {
                let label = recipe.definition.label();
                let numbers = self.features.iter().filter_map(|feature| {
                    let (stem, number) = feature.name.split_at_checked(label.len())?;
                    number
                        .parse::<u32>()
                        .ok()
                        .filter(|_| stem.eq_ignore_ascii_case(label))
                });
                format!("{label}{}", u64::from(numbers.max().unwrap_or(0)) + 1)
            }
        };
        let id = self.features.last().map_or(1, |last| last.id + 1);
        let feature = Arc::new(Feature {
            id,
            name,
            suppressed: false,
            recipe: Arc::new(recipe),
        });
        self.features.push(feature.clone());
        Ok(feature)
    }

    /// The name, trimmed, if it can stand for a feature and no feature but `owner` has it.
    pub(crate) fn free_name(&self, name: &str, owner: Option<usize>) -> Result<String> {
        let name = name.trim();
        check_name(name, is_id(name))?;
        if self
            .position(name)
            .is_some_and(|holder| Some(holder) != owner)
        {
            return Err(Error::invalid_input(format!(
                "The part already has a feature named {name:?}. Choose another name."
            )));
        }
        Ok(name.to_owned())
    }

    /// The ids of the features that `is_root` picks, and of all that are built on them.
    pub(crate) fn with_dependents(
        &self,
        is_root: impl Fn(&Feature) -> bool,
    ) -> BTreeSet<FeatureId> {
        let mut found = BTreeSet::new();
        for feature in &self.features {
            if is_root(feature)
                || (!found.is_empty() && !feature.recipe.parents().is_disjoint(&found))
            {
                found.insert(feature.id);
            }
        }
        found
    }

    /// The ids of the features that are left out of the model.
    pub(crate) fn left_out(&self) -> BTreeSet<FeatureId> {
        self.with_dependents(|feature| feature.suppressed)
    }

    pub(crate) fn names(&self, ids: impl IntoIterator<Item = FeatureId>) -> Vec<String> {
        ids.into_iter()
            .filter_map(|id| self.name_of(id).map(str::to_owned))
            .collect()
    }

    /// Refuses a tree that the tools could not have made, such as one from an edited file.
    pub(crate) fn check(&self) -> Result<()> {
        check_size(self.features.len())?;
        let mut ids = BTreeSet::new();
        let mut names = BTreeSet::new();
        for feature in &self.features {
            let fault =
                |message: &str| Error::invalid_input(format!("{}: {message}", feature.name));
            if ids.last() >= Some(&feature.id) || feature.id > FeatureId::MAX / 2 {
                return Err(fault(
                    "Its id must be above those of the features before it.",
                ));
            }
            if !names.insert(feature.name.to_ascii_lowercase()) {
                return Err(fault("Two features have this name."));
            }
            if !feature.recipe.parents().is_subset(&ids) {
                return Err(fault(
                    "It is linked to a feature that does not come before it.",
                ));
            }
            let checked = check_name(&feature.name, is_id(&feature.name))
                .and(feature.recipe.definition.check());
            checked.map_err(|error| fault(error.message()))?;
            ids.insert(feature.id);
        }
        if let Some(draft) = &self.open_sketch {
            let owner = self
                .index_of(draft.feature)
                .map(|at| &self.features[at].recipe.definition);
            if !matches!(owner, Some(Definition::Sketch(_))) {
                return Err(Error::invalid_input("Its open sketch is not in its tree."));
            }
            Definition::Sketch(draft.sketch.clone()).check()?;
        }
        self.material.as_ref().map_or(Ok(()), Material::check)
    }
}

fn check_size(features: usize) -> Result<()> {
    if features > MAX_FEATURES {
        return Err(Error::too_large(format!(
            "A part may have at most {MAX_FEATURES} features."
        )));
    }
    Ok(())
}
