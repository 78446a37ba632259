//! Turns a caller's words for planes, axes and features into things that can be selected.

use glam::DVec3;
use plaintool::{Error, Result};

use super::api::*;
use super::session::{Model, refused};
use super::topology::is_id;
use super::tree::{AXIS, Entry, PLANE, SKETCH, Tree, rename};
use crate::model::definition::Role;
use crate::model::geometry::{Axis, Frame, parallel};

/// Something that can be selected. Each kind has a call of its own for that.
#[derive(Clone)]
pub(super) enum Pick {
    Feature(Feature),
    Entity(Entity),
    Body(Body),
    Segment(Segment),
    Point(Point),
    Component(Component),
    Annotation(Annotation),
}

pub(super) fn plane_of(feature: &Feature) -> Result<Frame> {
    let placement = feature
        .GetSpecificFeature2()?
        .cast::<RefPlane>()
        .Transform()?
        .read()?;
    Ok(Frame {
        origin: placement.translation,
        x: placement.matrix3.x_axis,
        normal: placement.matrix3.z_axis,
    })
}

pub(super) fn axis_of(feature: &Feature) -> Result<Axis> {
    let ends = feature
        .GetSpecificFeature2()?
        .cast::<RefAxis>()
        .GetRefAxisParams()?;
    Ok(Axis::undirected(
        ends.point(0),
        ends.point(3) - ends.point(0),
    ))
}

pub(super) fn same_line(a: Axis, b: Axis) -> bool {
    parallel(a.direction, b.direction)
        && (a.point - b.point).reject_from(a.direction).length() < 1e-6
}

fn unfit(word: &str, role: Role) -> Error {
    Error::invalid_input(format!("{word:?} cannot be used there. {}", role.help()))
}

impl Tree {
    /// The standard plane square to a direction. Its name depends on the language and the template.
    pub(super) fn standard_plane(&self, normal: DVec3) -> Result<(Feature, Frame)> {
        for feature in &self.standard_planes {
            let frame = plane_of(feature)?;
            if parallel(frame.normal, normal) {
                return Ok((feature.clone(), frame));
            }
        }
        Err(Error::precondition(
            "The document lacks a standard plane. Its template may be damaged.",
        ))
    }

    /// The two standard planes that meet in a standard axis.
    pub(super) fn planes_through(&self, line: Axis) -> Result<Vec<Pick>> {
        let normals = DVec3::AXES
            .into_iter()
            .filter(|normal| !parallel(*normal, line.direction));
        normals
            .map(|normal| Ok(Pick::Feature(self.standard_plane(normal)?.0)))
            .collect()
    }

    pub(super) fn origin_point(&self) -> Result<Point> {
        let points = self.origin.as_ref().map(|origin| {
            origin
                .GetSpecificFeature2()?
                .cast::<Sketch>()
                .GetSketchPoints2()
        });
        let point = points
            .transpose()?
            .and_then(|points| points.into_iter().next());
        point.ok_or_else(|| Error::precondition("The document has no origin."))
    }

    /// The named feature, which must not be suppressed.
    pub(super) fn usable(&self, word: &str, role: Role) -> Result<&Entry> {
        let entry = self.get(word).ok_or_else(|| {
            Error::not_found(format!(
                "The model has nothing called {word:?}.{} {}",
                self.hint(word),
                role.help()
            ))
        })?;
        if entry.is_suppressed()? {
            let message = format!(
                "{} is suppressed. Use `suppress_feature` with `suppress` false to bring it back first.",
                entry.name
            );
            return Err(Error::precondition(message));
        }
        let fits = match role {
            Role::Sketch => entry.kind == SKETCH,
            Role::Plane => entry.kind == PLANE,
            Role::Axis | Role::SketchAxis => entry.kind == AXIS,
            _ => ![SKETCH, PLANE, AXIS].contains(&&*entry.kind),
        };
        if fits {
            Ok(entry)
        } else {
            Err(unfit(word, role))
        }
    }

    pub(super) fn sketch(&self, word: &str) -> Result<Pick> {
        Ok(Pick::Feature(
            self.usable(word, Role::Sketch)?.feature.clone(),
        ))
    }

    /// A reference axis that lies along a line.
    pub(super) fn axis_along(&self, line: Axis) -> Result<Option<Feature>> {
        for entry in self.entries.iter().filter(|entry| entry.kind == AXIS) {
            if !entry.is_suppressed()? && same_line(axis_of(&entry.feature)?, line) {
                return Ok(Some(entry.feature.clone()));
            }
        }
        Ok(None)
    }
}

impl Model<'_> {
    /// Makes these the selection, each with the mark that tells the next call what it is for.
    pub(super) fn select(&self, picks: impl IntoIterator<Item = (Pick, i32)>) -> Result<()> {
        self.doc.ClearSelection2(true)?;
        let data = self.doc.SelectionManager()?.CreateSelectData()?;
        for (pick, mark) in picks {
            data.SetMark(mark)?;
            let selected = match pick {
                Pick::Feature(feature) => feature.Select2(true, mark),
                Pick::Entity(entity) => entity.Select4(true, &data),
                Pick::Body(body) => body.Select2(true, &data),
                Pick::Segment(segment) => segment.Select4(true, &data),
                Pick::Point(point) => point.Select4(true, &data),
                Pick::Component(component) => component.Select4(true, &data, false),
                Pick::Annotation(annotation) => annotation.Select3(true, &data),
            };
            if !selected? {
                return Err(refused(
                    "SolidWorks could not select what the call refers to. It may be hidden or rolled back.",
                ));
            }
        }
        Ok(())
    }

    /// The faces or edges with these ids.
    pub(super) fn elements(&self, ids: &[String], role: Role) -> Result<Vec<Pick>> {
        let letter = if role == Role::Face {
            ['F', 'f']
        } else {
            ['E', 'e']
        };
        let pick = |id: &String| {
            let element = self.element(id)?;
            if id.trim().starts_with(letter) {
                Ok(Pick::Entity(element.entity()))
            } else {
                Err(unfit(id, role))
            }
        };
        ids.iter().map(pick).collect()
    }

    pub(super) fn plane(&self, tree: &Tree, word: &str) -> Result<(Pick, Frame)> {
        if is_id(word) {
            let face = self.element(word)?;
            return Ok((
                Pick::Entity(face.entity()),
                face.plane()?.ok_or_else(|| unfit(word, Role::Plane))?,
            ));
        }
        let (feature, frame) = match Frame::standard(word) {
            Some(standard) => tree.standard_plane(standard.normal)?,
            None => {
                let feature = &tree.usable(word, Role::Plane)?.feature;
                (feature.clone(), plane_of(feature)?)
            }
        };
        Ok((Pick::Feature(feature), frame))
    }

    /// The line that a word means, and what to select for it. SolidWorks has no standard axes,
    /// so the first use of X, Y or Z adds one.
    pub(super) fn axis(&self, word: &str) -> Result<(Pick, Axis)> {
        if is_id(word) {
            let element = self.element(word)?;
            return Ok((
                Pick::Entity(element.entity()),
                element.axis()?.ok_or_else(|| unfit(word, Role::Axis))?.0,
            ));
        }
        let tree = self.tree()?;
        let Some(line) = Axis::standard(word) else {
            let feature = &tree.usable(word, Role::Axis)?.feature;
            return Ok((Pick::Feature(feature.clone()), axis_of(feature)?));
        };
        // Another axis that happens to lie there could be moved by an edit.
        let name = format!("{} Axis", word.trim().to_uppercase());
        let feature = match tree.get(&name) {
            Some(_) => tree.usable(&name, Role::Axis)?.feature.clone(),
            None => {
                let added = self.insert_axis(tree.planes_through(line)?, line)?;
                rename(&added.feature, &name)?;
                added.feature
            }
        };
        if !same_line(axis_of(&feature)?, line) {
            return Err(Error::precondition(format!(
                "The feature {name:?} does not lie along that axis. Rename it first."
            )));
        }
        Ok((Pick::Feature(feature), line))
    }

    /// Adds a reference axis on these things, and checks that it lies on the line.
    pub(super) fn insert_axis(&self, picks: Vec<Pick>, line: Axis) -> Result<Entry> {
        self.select(picks.into_iter().map(|pick| (pick, 0)))?;
        match self.added_by(|| self.doc.InsertAxis2(true))? {
            Some(entry) if same_line(axis_of(&entry.feature)?, line) => Ok(entry),
            _ => Err(refused(
                "SolidWorks did not make an axis there. For a circular edge, give its cylindrical face instead.",
            )),
        }
    }
}
