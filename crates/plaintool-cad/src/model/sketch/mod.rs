//! Sketches and their entities.

mod drag;
mod figure;
mod joints;

use std::sync::Arc;

pub use figure::{Figure, arc_center, arc_sweep};
pub use joints::Joints;
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use super::dimension::Dimension;

/// The most entities that a sketch may hold.
pub const MAX_ENTITIES: usize = 5000;

/// Ends of curves that are closer than this are joined. Callers round their coordinates.
pub const JOIN_TOLERANCE: f64 = 0.0009;

/// Curves on a plane.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sketch {
    /// The plane or face that it lies on.
    pub plane: String,
    /// Its entities, in the order of their drawing.
    pub entities: Vec<Arc<Entity>>,
}

/// One thing drawn in a sketch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entity {
    /// Its name in the sketch, such as "Line1".
    pub id: String,
    /// The number of its first dimension, kept so that deleting another entity renumbers nothing.
    pub first_dimension: u32,
    /// Whether it is only a guide, and no part of any profile.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub construction: bool,
    /// Its geometry.
    pub figure: Figure,
}

impl Entity {
    /// The entity's dimensions, numbered within its sketch.
    pub fn dimensions(&self) -> Vec<Dimension> {
        let numbered = self.figure.measures().into_iter().zip(0..);
        numbered
            .map(|((meaning, quantity, value), index)| Dimension {
                number: self.first_dimension.saturating_add(index),
                meaning: format!("{meaning} of {}", self.id),
                quantity,
                value,
            })
            .collect()
    }

    fn check(&self) -> Result<()> {
        self.figure.check()?;
        self.dimensions()
            .iter()
            .try_for_each(|dimension| dimension.check(dimension.value))
    }
}

impl Sketch {
    /// Draws a figure, and returns the entity that it became.
    pub fn add(&mut self, figure: Figure, construction: bool) -> Result<Arc<Entity>> {
        check_size(self.entities.len() + 1)?;
        let label = match figure {
            Figure::Line { .. } if construction => "Centerline",
            _ => figure.label(),
        };
        let last_number = self.entities.iter().rev().find_map(|entity| {
            entity
                .id
                .strip_prefix(label)
                .and_then(|number| number.parse::<u64>().ok())
        });
        let last_dimension = self
            .entities
            .last()
            .and_then(|entity| entity.dimensions().pop());
        let entity = Arc::new(Entity {
            id: format!("{label}{}", last_number.unwrap_or(0).saturating_add(1)),
            first_dimension: last_dimension.map_or(1, |last| last.number.saturating_add(1)),
            construction,
            figure,
        });
        entity.check()?;
        self.entities.push(entity.clone());
        Ok(entity)
    }

    /// Draws figures in order, and returns their ids.
    pub fn add_all(&mut self, figures: Vec<Figure>, construction: bool) -> Result<Vec<String>> {
        let added = figures
            .into_iter()
            .map(|figure| self.add(figure, construction));
        added.map(|entity| Ok(entity?.id.clone())).collect()
    }

    /// The entity with this id, in any letter case.
    pub fn entity(&self, id: &str) -> Option<&Arc<Entity>> {
        self.entities
            .iter()
            .find(|entity| entity.id.eq_ignore_ascii_case(id.trim()))
    }

    /// The dimensions of all its entities.
    pub fn dimensions(&self) -> Vec<Dimension> {
        self.entities
            .iter()
            .flat_map(|entity| entity.dimensions())
            .collect()
    }

    /// Changes one entity, and drags along the curves that are joined to it.
    pub(super) fn set_dimension(&mut self, dimension: &Dimension, value: f64) -> Result<()> {
        let owner = self
            .entities
            .iter()
            .rposition(|e| e.first_dimension <= dimension.number);
        let dragged = owner.and_then(|owner| {
            let measure = dimension.number - self.entities[owner].first_dimension;
            drag::set_measure(&self.entities, owner, measure as usize, value)
        });
        self.entities = dragged.ok_or_else(|| {
            Error::invalid_input(format!(
                "The {} cannot become {value} while the curves joined to it stay joined, and \
                 level and upright lines stay so. Set another dimension, or redraw with \
                 `edit_sketch`.",
                dimension.meaning
            ))
        })?;
        Ok(())
    }

    pub(super) fn check(&self) -> Result<()> {
        check_size(self.entities.len())?;
        self.entities.iter().try_for_each(|entity| entity.check())
    }
}

fn check_size(entities: usize) -> Result<()> {
    if entities > MAX_ENTITIES {
        return Err(Error::too_large(format!(
            "A sketch may hold at most {MAX_ENTITIES} entities. Use several sketches, or a pattern."
        )));
    }
    Ok(())
}
