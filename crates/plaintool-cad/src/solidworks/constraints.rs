//! Relations and dimensions in a sketch, which SolidWorks' solver keeps.

use glam::DVec2;
use plaintool::{Context, Result};

use super::SolidWorks;
use super::api::{self, *};
use super::change::taking_back;
use super::dimensions::{assign, describe};
use super::references::Pick;
use super::segments;
use super::session::{Model, refused};
use super::sketching::{frame_of, no_sketch};
use crate::adapter::Constraints;
use crate::model::constraint::{Constraint, Definedness, Relation, SketchDimension, SketchState};
use crate::model::definition::Role;
use crate::model::dimension::DimensionInfo;

fn definedness(sketch: &api::Sketch) -> Result<Definedness> {
    Ok(match sketch.GetConstrainedStatus()? {
        swFullyConstrained => Definedness::FullyDefined,
        swUnderConstrained => Definedness::UnderDefined,
        swOverConstrained | swNoSolution | swInvalidSolution => Definedness::OverDefined,
        _ => Definedness::Unknown,
    })
}

/// Fails if what was just added conflicts with the rest of the sketch.
fn check_solved(sketch: &api::Sketch, before: Definedness) -> Result<()> {
    if before != Definedness::OverDefined && definedness(sketch)? == Definedness::OverDefined {
        return Err(refused(
            "That repeats or contradicts the sketch's other relations and dimensions.",
        )
        .code("OVER_DEFINED"));
    }
    Ok(())
}

impl Model<'_> {
    /// A segment such as "Line1", a point of one such as "Line1.end", or "Origin".
    fn sketch_item(&self, sketch: &api::Sketch, word: &str) -> Result<Pick> {
        if word.trim().eq_ignore_ascii_case("origin") {
            return Ok(Pick::Point(self.tree()?.origin_point()?));
        }
        let Some((id, which)) = word.trim().rsplit_once('.') else {
            return segments::find(sketch, word).map(Pick::Segment);
        };
        let point = segments::point_of(&segments::find(sketch, id)?, &which.to_ascii_lowercase())?;
        point.map(Pick::Point).ok_or_else(|| {
            refused(format!(
                "{id} has no point {which:?}. A point is a start, an end or a center."
            ))
        })
    }

    fn constrain(&self, constraint: &Constraint) -> Result<()> {
        let sketch = self.sketch_in_hand()?;
        let mut items = Vec::new();
        let mut points = 0;
        for word in constraint.entities() {
            match self.sketch_item(&sketch, word)? {
                Pick::Segment(segment) => items.push(segment.cast()),
                Pick::Point(point) => {
                    points += 1;
                    items.push(point.cast());
                }
                _ => {}
            }
        }
        let kind = match constraint.relation_type {
            Relation::Horizontal if points == 2 => swConstraintType_HORIZPOINTS,
            Relation::Vertical if points == 2 => swConstraintType_VERTPOINTS,
            Relation::Horizontal => swConstraintType_HORIZONTAL,
            Relation::Vertical => swConstraintType_VERTICAL,
            Relation::Coincident => swConstraintType_COINCIDENT,
            Relation::Collinear => swConstraintType_COLINEAR,
            Relation::Concentric => swConstraintType_CONCENTRIC,
            Relation::Parallel => swConstraintType_PARALLEL,
            Relation::Perpendicular => swConstraintType_PERPENDICULAR,
            Relation::Tangent => swConstraintType_TANGENT,
            Relation::Equal => swConstraintType_SAMELENGTH,
            Relation::Midpoint => swConstraintType_ATMIDDLE,
            Relation::Symmetric => swConstraintType_SYMMETRIC,
            Relation::Fixed => swConstraintType_FIXED,
        };
        let before = definedness(&sketch)?;
        let manager = sketch.RelationManager()?;
        let relation = manager
            .AddRelation(items, kind)?
            .ok_or_else(|| refused("SolidWorks has no such relation between those entities."))?;
        check_solved(&sketch, before)
            .map_err(|error| taking_back(error, manager.DeleteRelation(&relation)))
    }

    fn drive(&self, new: &SketchDimension) -> Result<DimensionInfo> {
        let sketch = self.sketch_in_hand()?;
        let words = [&new.entity1].into_iter().chain(&new.entity2);
        let picks: Vec<_> = words
            .map(|word| self.sketch_item(&sketch, word))
            .collect::<Result<_>>()?;
        // The place of its text decides which of the angles between two lines is meant.
        let mut middle = DVec2::ZERO;
        for pick in &picks {
            middle += match pick {
                Pick::Segment(segment) => segments::figure_of(segment)?
                    .as_ref()
                    .map_or(DVec2::ZERO, segments::middle),
                Pick::Point(point) => segments::place(point)?,
                _ => DVec2::ZERO,
            } / picks.len() as f64;
        }
        let before = definedness(&sketch)?;
        self.select(picks.into_iter().map(|pick| (pick, 0)))?;
        let display =
            self.dimension_selection(new.dimension_type, frame_of(&sketch)?.at(middle))?;
        let dimension = display.GetDimension2(0)?;
        let driven = check_solved(&sketch, before)
            .and_then(|()| assign(&dimension, new.value))
            .and_then(|()| check_solved(&sketch, before));
        driven.map_err(|error| {
            taking_back(
                error,
                display
                    .GetAnnotation()
                    .and_then(|added| self.remove_annotation(added)),
            )
        })?;
        describe(&dimension)
    }

    fn sketch_state(&self, name: Option<&str>) -> Result<SketchState> {
        let entry = match name {
            Some(name) => self.tree()?.usable(name, Role::Sketch)?.clone(),
            None => self.open_sketch()?.ok_or_else(no_sketch)?,
        };
        let sketch = entry.sketch()?;
        Ok(SketchState {
            definedness: definedness(&sketch)?,
            sketch: segments::read(&sketch)?,
        })
    }
}

impl Constraints for SolidWorks {
    fn add_constraint(&mut self, context: &Context, constraint: Constraint) -> Result<Definedness> {
        self.on_model(context, move |model| {
            model.step(|| model.constrain(&constraint))?;
            definedness(&model.sketch_in_hand()?)
        })
    }

    fn add_sketch_dimension(
        &mut self,
        context: &Context,
        new: SketchDimension,
    ) -> Result<DimensionInfo> {
        self.on_model(context, move |model| model.step(|| model.drive(&new)))
    }

    fn sketch_state(&self, context: &Context, name: Option<&str>) -> Result<SketchState> {
        let name = name.map(str::to_owned);
        self.on_model(context, move |model| model.sketch_state(name.as_deref()))
    }
}
