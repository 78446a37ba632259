//! Features that make a solid from sketches.

use glam::DVec3;
use plaintool::{Error, Result};

use super::is_nearest;
use crate::model::definition::{CutExtrusion, EndCondition, Extrusion, Loft, Revolve, Role, Sweep};
use crate::model::geometry::Axis;
use crate::model::sketch::Figure;
use crate::solidworks::api::*;
use crate::solidworks::change::Change;
use crate::solidworks::measure::center_of;
use crate::solidworks::references::Pick;
use crate::solidworks::segments;
use crate::solidworks::sketching::frame_of;
use crate::solidworks::tree::Entry;

fn end(condition: EndCondition) -> swEndConditions_e {
    match condition {
        EndCondition::Blind => swEndCondBlind,
        EndCondition::ThroughAll => swEndCondThroughAll,
        EndCondition::MidPlane => swEndCondMidPlane,
    }
}

/// The arguments that a boss and a cut share, under the same names, in SolidWorks and here.
macro_rules! extrusion {
    ($arguments:ident, $from:ident, $depth:expr, $draft:ident, $($rest:tt)*) => {
        $arguments {
            Sd: !$from.both_directions,
            Dir: $from.reverse_direction,
            T1: end($from.end_condition),
            T2: if $from.both_directions { end($from.end_condition) } else { swEndCondBlind },
            D1: Mm($depth),
            D2: Mm($depth),
            Dchk1: $draft.is_some(),
            Dchk2: $draft.is_some() && $from.both_directions,
            Ddir1: $draft == Some(true),
            Ddir2: $draft == Some(true),
            Dang1: Degrees($from.draft_angle.abs()),
            Dang2: Degrees($from.draft_angle.abs()),
            UseFeatScope: true,
            UseAutoSelect: true,
            T0: swStartSketchPlane,
            $($rest)*
            ..Default::default()
        }
    };
}

impl Change<'_> {
    pub(super) fn extrude(&self, boss: &Extrusion) -> Result<Option<Entry>> {
        let sketch = self.tree.sketch(&boss.sketch_name)?;
        self.drafted(boss.draft_angle, |draft| {
            let mut arguments =
                extrusion!(FeatureExtrusion3, boss, boss.depth, draft, Merge: boss.merge_result,);
            self.insert([(sketch.clone(), 0)], |manager| {
                manager.FeatureExtrusion3(&mut arguments)
            })
        })
    }

    pub(super) fn cut(&self, cut: &CutExtrusion) -> Result<Option<Entry>> {
        // A hole's sketch is newer than the change.
        let sketch = self.model.tree()?.sketch(&cut.sketch_name)?;
        self.drafted(cut.draft_angle, |draft| {
            let mut arguments = extrusion!(FeatureCut4, cut, cut.depth.unwrap_or_default(), draft,);
            self.insert([(sketch.clone(), 0)], |manager| {
                manager.FeatureCut4(&mut arguments)
            })
        })
    }

    /// Makes an extrusion with the draft's flag that narrows it for a positive angle, or with
    /// none. One that narrows moves less material than a straight one.
    fn drafted(
        &self,
        angle: f64,
        make: impl Fn(Option<bool>) -> Result<Option<Entry>>,
    ) -> Result<Option<Entry>> {
        if angle == 0.0 {
            return make(None);
        }
        let before = self.model.size()?.volume;
        let moved = || Ok::<_, Error>((self.model.size()?.volume - before).abs());
        let Some(trial) = make(None)? else {
            return Ok(None);
        };
        let straight = moved()?;
        self.model.delete(&[trial])?;
        self.model
            .first_that_works([angle > 0.0, angle < 0.0], |flag| {
                let made = make(Some(flag))?;
                let narrowed = (straight - moved()?) * angle.signum();
                Ok(made.filter(|_| narrowed >= -1e-10 * straight))
            })
    }

    pub(super) fn revolve(&self, revolve: &Revolve) -> Result<Option<Entry>> {
        let entry = self.tree.usable(&revolve.sketch_name, Role::Sketch)?;
        let sketch = entry.sketch()?;
        let (pick, mut axis) = self.revolve_axis(&sketch, revolve.axis_entity.as_deref())?;
        if revolve.reverse_direction {
            axis.direction = -axis.direction;
        }
        // What is made has its centre halfway round, on the profile's side of the axis.
        let frame = frame_of(&sketch)?;
        let drawn = segments::read(&sketch)?;
        let profile = drawn.entities.iter().filter(|entity| !entity.construction);
        let offsets = profile.map(|entity| {
            (frame.at(segments::middle(&entity.figure)) - axis.point).reject_from(axis.direction)
        });
        let start = axis.point + offsets.sum::<DVec3>();
        let halfway = |sense: f64| {
            axis.rotation(sense * revolve.angle / 2.0)
                .transform_point3(start)
        };
        self.model.first_that_works(
            [revolve.reverse_direction, !revolve.reverse_direction],
            |reverse| {
                let mut arguments = FeatureRevolve2 {
                    SingleDir: true,
                    IsSolid: true,
                    IsCut: revolve.cut,
                    ReverseDir: reverse,
                    Dir1Type: swEndCondBlind,
                    Dir1Angle: Degrees(revolve.angle),
                    Merge: true,
                    UseFeatScope: true,
                    UseAutoSelect: true,
                    ..Default::default()
                };
                let picks = [
                    (Pick::Feature(entry.feature.clone()), 0),
                    (pick.clone(), 16),
                ];
                let Some(made) =
                    self.insert(picks, |manager| manager.FeatureRevolve2(&mut arguments))?
                else {
                    return Ok(None);
                };
                let is_right = revolve.angle == 360.0
                    || is_nearest(
                        center_of(&made.feature.GetFaces()?)?,
                        halfway(1.0),
                        &[halfway(-1.0)],
                    );
                Ok(is_right.then_some(made))
            },
        )
    }

    fn revolve_axis(&self, sketch: &Sketch, word: Option<&str>) -> Result<(Pick, Axis)> {
        let drawn = segments::read(sketch)?;
        let lines = drawn
            .entities
            .iter()
            .filter_map(|entity| match entity.figure {
                Figure::Line { start, end } => Some((entity, start, end)),
                _ => None,
            });
        let is_meant = |id: &str, construction: bool| {
            word.map_or(construction, |word| id.eq_ignore_ascii_case(word.trim()))
        };
        let meant: Vec<_> = lines
            .filter(|(entity, ..)| is_meant(&entity.id, entity.construction))
            .collect();
        match (&meant[..], word) {
            ([(entity, start, end)], _) => {
                let frame = frame_of(sketch)?;
                let axis = Axis {
                    point: frame.at(*start),
                    direction: (frame.at(*end) - frame.at(*start)).normalize(),
                };
                Ok((Pick::Segment(segments::find(sketch, &entity.id)?), axis))
            }
            (_, Some(word)) => self.model.axis(word),
            (_, None) => Err(Error::invalid_input(format!(
                "The sketch has {} centerlines, so `axis_entity` must say what to turn about. {}",
                meant.len(),
                Role::SketchAxis.help()
            ))),
        }
    }

    pub(super) fn sweep(&self, sweep: &Sweep) -> Result<Option<Entry>> {
        let picks = [
            (self.tree.sketch(&sweep.sketch_name)?, 1),
            (self.tree.sketch(&sweep.path)?, 4),
        ];
        self.insert(picks, |manager| {
            if sweep.cut {
                manager.InsertCutSwept5(&mut InsertCutSwept5 {
                    TwistCtrlOption: swTwistControlFollowPath,
                    UseFeatScope: true,
                    UseAutoSelect: true,
                    BMergeSmoothFaces: true,
                    ..Default::default()
                })
            } else {
                manager.InsertProtrusionSwept4(&mut InsertProtrusionSwept4 {
                    TwistCtrlOption: swTwistControlFollowPath,
                    Merge: true,
                    UseFeatScope: true,
                    UseAutoSelect: true,
                    BMergeSmoothFaces: true,
                    ..Default::default()
                })
            }
        })
    }

    pub(super) fn loft(&self, loft: &Loft) -> Result<Option<Entry>> {
        if loft.ruled && loft.profiles.len() > 2 {
            return Err(Error::not_supported(
                "SolidWorks has no ruled loft. Make one loft between each two neighbouring profiles.",
            ));
        }
        let picks: Vec<_> = loft
            .profiles
            .iter()
            .map(|name| Ok((self.tree.sketch(name)?, 1)))
            .collect::<Result<_>>()?;
        self.insert(picks, |manager| {
            if loft.cut {
                manager.InsertCutBlend(&mut InsertCutBlend {
                    KeepTangency: true,
                    TessToleranceFactor: 1.0,
                    UseFeatScope: true,
                    UseAutoSelect: true,
                    ..Default::default()
                })
            } else {
                manager.InsertProtrusionBlend2(&mut InsertProtrusionBlend2 {
                    KeepTangency: true,
                    TessToleranceFactor: 1.0,
                    StartTangentLength: 1.0,
                    EndTangentLength: 1.0,
                    Merge: true,
                    UseFeatScope: true,
                    UseAutoSelect: true,
                    ..Default::default()
                })
            }
        })
    }
}
