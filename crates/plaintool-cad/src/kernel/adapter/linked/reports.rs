//! What is added up over an assembly's parts: mass, overlaps and the bill of materials.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use plaintool::{Context, Result};

use super::explained;
use super::model::{Leaf, Model};
use crate::kernel::Kernel;
use crate::kernel::adapter::geometry::CUBIC_METRES_PER_MM3;
use crate::kernel::protocol::query::Query;
use crate::kernel::protocol::{Integrals, Request};
use crate::model::assembly::{BillItem, Interference};
use crate::model::geometry::{tidy, triple};
use crate::model::report::MassProperties;

/// Boxes that overlap by less than this many mm only touch.
const TOUCHING: f64 = 1e-6;

fn mass(leaf: &Leaf) -> Option<f64> {
    let material = leaf.source.part.material.as_ref()?;
    Some(leaf.volume * CUBIC_METRES_PER_MM3 * material.density)
}

/// The mass of them all, if each has a material.
fn total_mass(leaves: &[Leaf]) -> Option<f64> {
    leaves
        .iter()
        .try_fold(0.0, |sum, leaf| Some(sum + mass(leaf)?))
}

pub(super) fn bill(assembly: &Model, top_level_only: bool) -> Vec<BillItem> {
    let mut waiting: Vec<_> = assembly
        .children
        .iter()
        .rev()
        .map(|child| &*child.model)
        .collect();
    let mut counted = Vec::new();
    let mut rows = HashMap::new();
    while let Some(model) = waiting.pop() {
        if model.part.is_none() && !top_level_only {
            waiting.extend(model.children.iter().rev().map(|child| &*child.model));
            continue;
        }
        let row = *rows.entry(&model.path).or_insert_with(|| {
            counted.push((model, 0));
            counted.len() - 1
        });
        counted[row].1 += 1;
    }
    let item = |((model, quantity), item): ((&Model, usize), usize)| {
        let unit_mass = total_mass(&model.leaves());
        BillItem {
            item,
            name: model.name.clone(),
            file_path: model.path.clone(),
            quantity,
            material: model.material().map(str::to_owned),
            unit_mass: unit_mass.map(tidy),
            total_mass: unit_mass.map(|mass| tidy(mass * quantity as f64)),
        }
    };
    counted.into_iter().zip(1..).map(item).collect()
}

impl Kernel {
    pub(in crate::kernel::adapter) fn assembly_mass(
        &self,
        context: &Context,
    ) -> Result<MassProperties> {
        let model = self.assembly(context)?;
        let mut area = 0.0;
        let mut total = 0.0;
        let mut moment = DVec3::ZERO;
        let leaves = model.solid_leaves()?;
        let known_mass = total_mass(&leaves);
        for leaf in leaves {
            let integrals =
                self.recall::<Integrals>(context, &[leaf.source], &Request::Integrals)?;
            area += integrals.area;
            let weight = known_mass.and(mass(&leaf)).unwrap_or(leaf.volume);
            total += weight;
            moment += leaf.place.transform_point3(integrals.centroid) * weight;
        }
        let size = self.size_of(context, &model)?;
        Ok(MassProperties {
            volume: size.volume,
            surface_area: tidy(area),
            mass: known_mass.map(tidy),
            center_of_mass: triple(moment / total),
            bounding_box: self
                .solid_extent(context, &model, DAffine3::IDENTITY)?
                .into(),
            bodies: size.bodies,
            material: model.material().map(str::to_owned),
            density: known_mass.map(|mass| tidy(mass / (size.volume * CUBIC_METRES_PER_MM3))),
        })
    }

    pub(super) fn find_overlaps(
        &self,
        context: &Context,
        model: &Model,
        involving: &[String],
    ) -> Result<Vec<Interference>> {
        let prefix = |name: &String| {
            model
                .reach(name)
                .map(|reached| model.prefix_of(&reached.path))
        };
        let prefixes = involving.iter().map(prefix).collect::<Result<Vec<_>>>()?;
        let is_named = |leaf: &Leaf| {
            prefixes.is_empty()
                || prefixes
                    .iter()
                    .any(|prefix| leaf.prefix.starts_with(prefix))
        };
        let leaves = model.leaves();
        let mut pairs = self.near_pairs(context, &leaves)?;
        pairs.retain(|pair| pair.iter().any(|index| is_named(&leaves[*index])));
        let mut found = Vec::new();
        for (done, pair) in pairs.iter().enumerate() {
            context.progress(
                done as f64,
                Some(pairs.len() as f64),
                "Comparing components",
            );
            let [a, b] = pair.map(|index| &leaves[index]);
            // Seen from the first part, every bolt and its own nut are the same question.
            let request = Request::Scene(Query::Overlap(
                [a, b].map(|leaf| leaf.instance(a.place.inverse())),
            ));
            let shared = self.recall::<Option<(f64, DVec3)>>(context, &[a.source, b.source], &request).map_err(|error| {
let first = a.name();
let second = b.name();
let count = pairs.len();
                explained(&error, format!("{first} and {second} were not compared; the {done} of {count} pairs before them are remembered. {}", error.message()))
            })?;
            found.extend(shared.map(|(volume, center)| Interference {
                components: [a, b].map(|leaf| leaf.name().to_owned()),
                volume: tidy(volume),
                center: Some(triple(a.place.transform_point3(center))),
            }));
        }
        Ok(found)
    }

    /// The parts whose boxes overlap, in the order of the tree, by a sweep along X.
    fn near_pairs(&self, context: &Context, leaves: &[Leaf]) -> Result<Vec<[usize; 2]>> {
        let placed = leaves
            .iter()
            .zip(0..)
            .map(|(leaf, index)| Ok((self.bounds_of(context, leaf, DAffine3::IDENTITY)?, index)));
        let mut boxes = placed.collect::<Result<Vec<(_, usize)>>>()?;
        boxes.sort_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
        let mut pairs = Vec::new();
        for (start, (bounds, index)) in boxes.iter().enumerate() {
            let later = boxes[start + 1..]
                .iter()
                .take_while(|(other, _)| other.min.x < bounds.max.x - TOUCHING);
            let near = later.filter(|(other, _)| other.meets(bounds, -TOUCHING));
            pairs.extend(near.map(|(_, other)| [*index.min(other), *index.max(other)]));
        }
        pairs.sort_unstable();
        Ok(pairs)
    }
}
