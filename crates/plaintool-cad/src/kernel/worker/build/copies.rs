//! Patterns and mirrors, which repeat the solids that other features added or removed.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use glam::DAffine3;

use super::site::Site;
use super::tool::{Action, Tool};
use super::{Made, Product};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::solids::Solids;
use crate::model::definition::{CircularPattern, LinearPattern, Mirror};
use crate::model::geometry::parallel;

/// The most solids that one feature may copy, which patterns of patterns would soon pass.
const MAX_COPIES: usize = 10_000;

/// A copy's column and row, counted from 1 at the original, and the motion that takes it there.
type Instance = ((u32, u32), DAffine3);

pub(super) fn linear(site: &Site, pattern: &LinearPattern) -> Outcome<Made> {
    let along = site.axis(&pattern.direction)?.direction;
    let across = pattern
        .second_direction
        .as_ref()
        .map(|word| site.axis(word))
        .transpose()?
        .map(|axis| axis.direction);
    if across.is_some_and(|across| parallel(across, along)) {
        return Err(Cause::Geometry
            .because("The two directions are parallel. Choose another `second_direction`."));
    }
    let step = along * pattern.spacing;
    let rise = across.unwrap_or_default() * pattern.second_spacing.unwrap_or_default();
    let cells = (0..pattern.second_count.unwrap_or(1))
        .flat_map(|row| (0..pattern.count).map(move |column| (column, row)));
    let instances = cells.skip(1).map(|(column, row)| {
        (
            (column + 1, row + 1),
            DAffine3::from_translation(step * f64::from(column) + rise * f64::from(row)),
        )
    });
    repeat(
        site,
        &pattern.features,
        &instances.collect::<Vec<_>>(),
        "Check `direction`, `count` and the size and sign of `spacing`.",
    )
}

pub(super) fn circular(site: &Site, pattern: &CircularPattern) -> Outcome<Made> {
    let axis = site.axis(&pattern.axis)?;
    let instances = (1..pattern.count).map(|index| {
        (
            (index + 1, 1),
            axis.rotation(pattern.step() * f64::from(index)),
        )
    });
    repeat(
        site,
        &pattern.features,
        &instances.collect::<Vec<_>>(),
        "Check `axis`, `count` and `angle`.",
    )
}

pub(super) fn mirror(site: &Site, mirror: &Mirror) -> Outcome<Made> {
    let instance = ((2, 1), site.plane(&mirror.mirror_plane)?.reflection());
    repeat(
        site,
        &mirror.features,
        &[instance],
        "Check `mirror_plane`: the copy must not fall on the original.",
    )
}

/// The tools of the named features in the tree's order, or else the whole part as a tool.
fn originals(site: &Site, words: &[String]) -> Outcome<Vec<Tool>> {
    site.solids.bounds()?;
    if words.is_empty() {
        return Ok(vec![Tool {
            action: Action::Add,
            solids: site.bodies()?,
        }]);
    }
    let mut by_feature = BTreeMap::new();
    for word in words {
        let Some((id, Product::Tools(tools))) = site.feature(word) else {
            return Err(Cause::Geometry.because(format!(
                "{word:?} cannot be repeated: only bosses, cuts, holes and their patterns can. Repeat \
                 those and then round or shell the copies, or leave out `features` to repeat the whole part."
            )));
        };
        by_feature.insert(id, tools);
    }
    // A pattern brings its originals with it, and those may have been named as well.
    let mut seen = HashSet::new();
    let mut tools: Vec<_> = by_feature.into_values().flatten().cloned().collect();
    for tool in &mut tools {
        tool.solids.retain(|solid| seen.insert(Rc::as_ptr(solid)));
    }
    tools.retain(|tool| !tool.solids.is_empty());
    Ok(tools)
}

fn repeat(site: &Site, words: &[String], instances: &[Instance], advice: &str) -> Outcome<Made> {
    let mut tools = originals(site, words)?;
    if tools.iter().map(|tool| tool.solids.len()).sum::<usize>() * instances.len() > MAX_COPIES {
        return Err(Cause::Geometry.because(format!(
            "That makes more than {MAX_COPIES} copies. Lower `count`."
        )));
    }
    let prefix = |(column, row): (u32, u32)| format!("{}.{column}.{row}", site.id);
    let mut bodies = site.bodies()?;
    for tool in &mut tools {
        let pairs = instances
            .iter()
            .flat_map(|instance| tool.solids.iter().map(move |solid| (instance, solid)));
        let copies = pairs.map(|((cell, motion), solid)| {
            solid.copy(site.occt, *motion, &prefix(*cell)).map(Rc::new)
        });
        let copies = Tool {
            action: tool.action,
            solids: copies.collect::<Outcome<_>>()?,
        };
        bodies = copies.apply(site, &bodies, advice)?;
        tool.solids.extend(copies.solids);
    }

    let names = bodies
        .iter()
        .flat_map(|body| &body.names)
        .flat_map(|names| names.iter());
    let present: HashSet<_> = names.filter_map(|name| name.split('/').next()).collect();
    if let Some(((column, row), _)) = instances
        .iter()
        .find(|(cell, _)| !present.contains(&*prefix(*cell)))
    {
        let row = if *row > 1 {
            format!(" of row {row}")
        } else {
            String::new()
        };
        return Err(Cause::NoEffect.because(format!(
            "Instance {column}{row} leaves no mark on the part. {advice}"
        )));
    }
    Ok((Product::Tools(tools), Some(Solids::new(bodies))))
}
