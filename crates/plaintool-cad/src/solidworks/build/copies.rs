//! Features that repeat other features.

use glam::DVec3;
use plaintool::{Error, Result};

use super::is_nearest;
use crate::model::definition::{CircularPattern, LinearPattern, Mirror, Role};
use crate::solidworks::api::*;
use crate::solidworks::change::Change;
use crate::solidworks::measure::center_of;
use crate::solidworks::references::Pick;
use crate::solidworks::tree::Entry;

/// The mark of a whole body that is to be repeated.
const BODY: i32 = 256;
const FLIPS: [[bool; 2]; 4] = [[false, false], [true, false], [false, true], [true, true]];

/// What is to be repeated.
struct Seeds {
    picks: Vec<(Pick, i32)>,
    /// The centre of their faces.
    center: DVec3,
}

impl Change<'_> {
    /// The named features with this mark or, if none is named, every body.
    fn seeds(&self, names: &[String], mark: i32) -> Result<Seeds> {
        let mut picks = Vec::new();
        let mut faces = Vec::new();
        for name in names {
            self.tree.usable(name, Role::Feature)?;
            for entry in self.tree.group(name)? {
                faces.extend(entry.feature.GetFaces()?);
                picks.push((Pick::Feature(entry.feature.clone()), mark));
            }
        }
        if names.is_empty() {
            for solid in self.model.some_solids()? {
                faces.extend(solid.body.GetFaces()?);
                picks.push((Pick::Body(solid.body), BODY));
            }
        }
        let center = center_of(&faces)?
            .ok_or_else(|| Error::invalid_input("Those features have no faces left to repeat."))?;
        Ok(Seeds { picks, center })
    }

    pub(super) fn linear_pattern(&self, pattern: &LinearPattern) -> Result<Option<Entry>> {
        let (first, line) = self.model.axis(&pattern.direction)?;
        let second = pattern
            .second_direction
            .as_deref()
            .map(|word| self.model.axis(word))
            .transpose()?;
        let rows = pattern.second_count.unwrap_or(1);
        let pitch = pattern.second_spacing.unwrap_or(pattern.spacing);
        let seeds = self.seeds(&pattern.features, 4)?;
        // Where the copies' centre is if each direction is, or is not, the opposite of the one meant.
        let reach = [
            line.direction * pattern.spacing * f64::from(pattern.count - 1),
            second.as_ref().map_or(DVec3::ZERO, |(_, line)| {
                line.direction * pitch * f64::from(rows - 1)
            }),
        ];
        let instances = f64::from(pattern.count * rows);
        let [meant, wrong @ ..] = FLIPS.map(|flips| {
            let far_corner: DVec3 = reach
                .iter()
                .zip(flips)
                .map(|(reach, flip)| if flip { -*reach } else { *reach })
                .sum();
            seeds.center + far_corner / 2.0 * instances / (instances - 1.0)
        });
        let directions = [(first, 1)]
            .into_iter()
            .chain(second.map(|(pick, _)| (pick, 2)));
        let picks: Vec<_> = directions.chain(seeds.picks.iter().cloned()).collect();
        self.model
            .first_that_works(&FLIPS[..if rows > 1 { 4 } else { 2 }], |flips| {
                let mut arguments = FeatureLinearPattern5 {
                    Num1: pattern.count.cast_signed(),
                    Spacing1: Mm(pattern.spacing.abs()),
                    FlipDir1: flips[0] != (pattern.spacing < 0.0),
                    Num2: rows.cast_signed(),
                    Spacing2: Mm(pitch.abs()),
                    FlipDir2: flips[1] != (pitch < 0.0),
                    ..Default::default()
                };
                placed(
                    self.insert(picks.clone(), |manager| {
                        manager.FeatureLinearPattern5(&mut arguments)
                    })?,
                    meant,
                    &wrong,
                )
            })
    }

    pub(super) fn circular_pattern(&self, pattern: &CircularPattern) -> Result<Option<Entry>> {
        let (pick, axis) = self.model.axis(&pattern.axis)?;
        let seeds = self.seeds(&pattern.features, 4)?;
        let [meant, wrong] = [pattern.step(), -pattern.step()].map(|step| {
            let copies = (1..pattern.count).map(|index| {
                axis.rotation(step * f64::from(index))
                    .transform_point3(seeds.center)
            });
            copies.sum::<DVec3>() / f64::from(pattern.count - 1)
        });
        self.model
            .first_that_works([pattern.angle < 0.0, pattern.angle > 0.0], |flip| {
                let mut arguments = FeatureCircularPattern5 {
                    Number: pattern.count.cast_signed(),
                    Spacing: Degrees(pattern.angle.abs()),
                    FlipDirection: flip,
                    EqualSpacing: pattern.equal_spacing,
                    ..Default::default()
                };
                let picks = [(pick.clone(), 1)]
                    .into_iter()
                    .chain(seeds.picks.iter().cloned());
                placed(
                    self.insert(picks, |manager| {
                        manager.FeatureCircularPattern5(&mut arguments)
                    })?,
                    meant,
                    &[wrong],
                )
            })
    }

    pub(super) fn mirror(&self, mirror: &Mirror) -> Result<Option<Entry>> {
        let mut picks = self.seeds(&mirror.features, 1)?.picks;
        picks.push((self.model.plane(&self.tree, &mirror.mirror_plane)?.0, 2));
        let bodies = mirror.features.is_empty();
        // Bodies that do not touch their reflections cannot be merged with them.
        self.model
            .first_that_works(&[bodies, false][..if bodies { 2 } else { 1 }], |merge| {
                self.insert(picks.clone(), |manager| {
                    manager.InsertMirrorFeature2(
                        bodies,
                        false,
                        *merge,
                        false,
                        swFeatureScope_AllBodies,
                    )
                })
            })
    }
}

/// A pattern, if its copies went the way that was meant.
fn placed(pattern: Option<Entry>, meant: DVec3, wrong: &[DVec3]) -> Result<Option<Entry>> {
    let Some(pattern) = pattern else {
        return Ok(None);
    };
    Ok(is_nearest(center_of(&pattern.feature.GetFaces()?)?, meant, wrong).then_some(pattern))
}
