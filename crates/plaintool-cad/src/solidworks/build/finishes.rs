//! Features that work on a body's faces and edges.

use glam::DVec2;
use plaintool::Result;

use crate::model::definition::{Chamfer, CutExtrusion, EndCondition, Fillet, Hole, Role, Shell};
use crate::model::drawing::DimensionType;
use crate::model::geometry::Frame;
use crate::model::sketch::Figure;
use crate::solidworks::api::*;
use crate::solidworks::change::Change;
use crate::solidworks::references::Pick;
use crate::solidworks::segments;
use crate::solidworks::sketching::frame_of;
use crate::solidworks::topology::is_id;
use crate::solidworks::tree::{Entry, RECESS, rename};

impl Change<'_> {
    /// A cut for the bore, and another for any recess. The Hole Wizard would need the user's
    /// database of standards.
    pub(super) fn hole(&self, hole: &Hole, name: &str) -> Result<Option<Entry>> {
        let Some(bore) = self.round_cut(hole, hole.diameter, hole.depth, 0.0)? else {
            return Ok(None);
        };
        if let Some(mouth) = hole.counterbore_diameter.or(hole.countersink_diameter) {
            let draft = hole
                .countersink_diameter
                .map_or(0.0, |_| hole.countersink_angle / 2.0);
            let Some(recess) = self.round_cut(hole, mouth, Some(hole.recess_depth()), draft)?
            else {
                return Ok(None);
            };
            rename(&recess.feature, &format!("{name}{RECESS}"))?;
        }
        Ok(Some(bore))
    }

    fn round_cut(
        &self,
        hole: &Hole,
        diameter: f64,
        depth: Option<f64>,
        draft_angle: f64,
    ) -> Result<Option<Entry>> {
        let model = self.model;
        let mut center = DVec2::new(hole.center_x, hole.center_y);
        let sketch = model.begin_sketch(&hole.plane, None)?;
        let frame = frame_of(&sketch.sketch()?)?;
        // SolidWorks chooses the axes of a sketch on a face, and the caller cannot know them.
        if is_id(&hole.plane) {
            let meant = Frame::through(frame.origin, frame.normal).at(center);
            center = frame
                .placement()
                .inverse()
                .transform_point3(meant)
                .truncate();
        }
        let circle = segments::draw(
            &model.doc.SketchManager()?,
            &Figure::Circle {
                center,
                radius: diameter / 2.0,
            },
            false,
        )?;
        model.select(
            circle
                .into_iter()
                .map(|segment| (Pick::Segment(segment), 0)),
        )?;
        model.dimension_selection(DimensionType::Diameter, frame.at(center + diameter))?;
        model.close_sketch()?;
        self.cut(&CutExtrusion {
            sketch_name: sketch.name,
            depth,
            reverse_direction: hole.reverse_direction,
            both_directions: false,
            end_condition: if depth.is_some() {
                EndCondition::Blind
            } else {
                EndCondition::ThroughAll
            },
            draft_angle,
        })
    }

    pub(super) fn fillet(&self, fillet: &Fillet) -> Result<Option<Entry>> {
        self.finish(&fillet.edges, 1, |manager| {
            manager.FeatureFillet3(&mut FeatureFillet3 {
                Options: swFeatureFilletPropagate | swFeatureFilletUniformRadius,
                R1: Mm(fillet.radius),
                Ftyp: swFeatureFilletType_Simple,
                ..Default::default()
            })
        })
    }

    pub(super) fn chamfer(&self, chamfer: &Chamfer) -> Result<Option<Entry>> {
        self.finish(&chamfer.edges, 0, |manager| {
            manager.InsertFeatureChamfer(&mut InsertFeatureChamfer {
                Options: swFeatureChamferTangentPropagation,
                ChamferType: swChamferEqualDistance,
                OtherDist: Mm(chamfer.distance),
                ..Default::default()
            })
        })
    }

    /// An impossible fillet can still become a feature, but one without faces.
    fn finish(
        &self,
        edges: &[String],
        mark: i32,
        call: impl FnOnce(&FeatureManager) -> Result<()>,
    ) -> Result<Option<Entry>> {
        let picks = self
            .model
            .elements(edges, Role::Edge)?
            .into_iter()
            .map(|edge| (edge, mark));
        let Some(made) = self.insert(picks, call)? else {
            return Ok(None);
        };
        Ok((!made.feature.GetFaces()?.is_empty()).then_some(made))
    }

    pub(super) fn shell(&self, shell: &Shell) -> Result<Option<Entry>> {
        let picks = self
            .model
            .elements(&shell.remove_faces, Role::Face)?
            .into_iter()
            .map(|face| (face, 1));
        self.insert(picks, |_| {
            self.model
                .doc
                .InsertFeatureShell(Mm(shell.thickness), false)
        })
    }
}
