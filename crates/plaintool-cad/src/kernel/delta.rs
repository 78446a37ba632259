//! The difference between two states of a document, whose size is that of the change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::composite::{Entry, EntryId, Setup, Tree};
use super::file::Content;
use super::naming::FeatureId;
use super::part::{Draft, Feature, Part};
use crate::model::material::Material;
use crate::model::sketch::{Entity, Sketch};

/// A replaced run of a list.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Splice<T> {
    at: usize,
    remove: usize,
    insert: Vec<Arc<T>>,
}

impl<T> Splice<T> {
    /// Items that a change did not touch are still the same allocations.
    fn between(old: &[Arc<T>], new: &[Arc<T>]) -> Self {
        let same = |(a, b): &(&Arc<T>, &Arc<T>)| Arc::ptr_eq(a, b);
        let at = old.iter().zip(new).take_while(same).count();
        let tail = old[at..]
            .iter()
            .rev()
            .zip(new[at..].iter().rev())
            .take_while(same)
            .count();
        Self {
            at,
            remove: old.len() - at - tail,
            insert: new[at..new.len() - tail].to_vec(),
        }
    }

    fn is_empty(&self) -> bool {
        self.remove == 0 && self.insert.is_empty()
    }

    fn apply(self, list: &mut Vec<Arc<T>>) -> Option<()> {
        let end = self
            .at
            .checked_add(self.remove)
            .filter(|end| *end <= list.len())?;
        list.splice(self.at..end, self.insert);
        Some(())
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Delta {
    Part {
        features: Splice<Feature>,
        material: Option<Material>,
        /// The open sketch's feature, plane and entities.
        open_sketch: Option<(FeatureId, String, Splice<Entity>)>,
    },
    Tree {
        entries: Splice<Entry>,
        last_id: EntryId,
        sheet: Option<Box<Setup>>,
    },
}

fn drawn(part: &Part) -> &[Arc<Entity>] {
    part.open_sketch
        .as_ref()
        .map_or(&[], |draft| &draft.sketch.entities)
}

impl Delta {
    /// What turns `old` into `new`, unless they are the same.
    pub(super) fn between(old: &Content, new: &Content) -> Option<Self> {
        let (Content::Part(old), Content::Part(new)) = (old, new) else {
            let (old, new) = (old.tree()?, new.tree()?);
            let entries = Splice::between(&old.entries, &new.entries);
            let same = entries.is_empty() && old.sheet == new.sheet && old.last_id == new.last_id;
            let last_id = new.last_id;
            let sheet = new.sheet.clone().map(Box::new);
            return (!same).then_some(Self::Tree {
                entries,
                last_id,
                sheet,
            });
        };
        let features = Splice::between(&old.features, &new.features);
        let entities = Splice::between(drawn(old), drawn(new));
        let open = |part: &Part| part.open_sketch.as_ref().map(|draft| draft.feature);
        let same = features.is_empty()
            && entities.is_empty()
            && open(old) == open(new)
            && old.material == new.material;
        (!same).then(|| Self::Part {
            features,
            material: new.material.clone(),
            open_sketch: new
                .open_sketch
                .as_ref()
                .map(|draft| (draft.feature, draft.sketch.plane.clone(), entities)),
        })
    }

    /// The state after this change, unless it does not fit `old`.
    pub(super) fn apply(self, old: &Content) -> Option<Content> {
        let (features, material, open_sketch) = match self {
            Self::Part {
                features,
                material,
                open_sketch,
            } => (features, material, open_sketch),
            Self::Tree {
                entries: splice,
                last_id,
                sheet,
            } => {
                let mut entries = old.tree()?.entries.clone();
                splice.apply(&mut entries)?;
                return Some(Content::of_tree(Tree {
                    sheet: sheet.map(|sheet| *sheet),
                    last_id,
                    entries,
                }));
            }
        };
        let old = old.part().ok()?;
        let mut new = Part {
            features: old.features.clone(),
            material,
            open_sketch: None,
        };
        features.apply(&mut new.features)?;
        if let Some((feature, plane, splice)) = open_sketch {
            let mut entities = drawn(old).to_vec();
            splice.apply(&mut entities)?;
            new.open_sketch = Some(Draft {
                feature,
                sketch: Sketch { plane, entities },
            });
        }
        Some(Content::Part(new))
    }
}
