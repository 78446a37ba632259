//! Solids of revolution, of which a drilled hole is one.

use std::rc::Rc;

use glam::{DVec2, dvec2};

use super::Made;
use super::extrude::{beyond, facing};
use super::site::{Site, cap_name, unfit};
use super::tool::{Action, Tool};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, Landmarks};
use crate::model::definition::{Hole, Revolve, Role};
use crate::model::geometry::{Axis, Frame, spot, triple};
use crate::model::sketch::{Figure, Sketch};
use crate::profile::{Chain, Curve, Region, Segment};

pub(super) fn revolve(site: &Site, revolve: &Revolve) -> Outcome<Made> {
    let (frame, regions) = site.profile(&revolve.sketch_name, "The profile")?;
    let mut axis = axis(
        site,
        &frame,
        site.sketch(&revolve.sketch_name)?.1,
        revolve.axis_entity.as_deref(),
    )?;
    check_one_side(&frame, &regions, &axis)?;
    if revolve.reverse_direction {
        axis.direction = -axis.direction;
    }
    let solids = regions
        .iter()
        .map(|region| turned(site, &frame, region, &axis, revolve.angle));
    let tool = Tool {
        action: Action::remove_if(revolve.cut),
        solids: solids.collect::<Outcome<_>>()?,
    };
    tool.into_feature(
        site,
        "Check the profile's place and `cut`, or try the other `reverse_direction`.",
    )
}

fn axis(site: &Site, frame: &Frame, sketch: &Sketch, word: Option<&str>) -> Outcome<Axis> {
    let line = |figure: &Figure| match *figure {
        Figure::Line { start, end } => Some(Axis {
            point: frame.at(start),
            direction: (frame.at(end) - frame.at(start)).normalize(),
        }),
        _ => None,
    };
    let Some(word) = word else {
        let guides = sketch.entities.iter().filter(|entity| entity.construction);
        return match guides
            .filter_map(|entity| line(&entity.figure))
            .collect::<Vec<_>>()
            .as_slice()
        {
            [only] => Ok(*only),
            lines => Err(Cause::Profile.because(format!(
                "The sketch has {} centerlines, so `axis_entity` must say what to turn about. {}",
                lines.len(),
                Role::SketchAxis.help()
            ))),
        };
    };
    match sketch
        .entity(word)
        .filter(|_| !site.links.contains_key(word))
        .and_then(|entity| line(&entity.figure))
    {
        Some(axis) => Ok(axis),
        None => site.axis(word),
    }
}

fn check_one_side(frame: &Frame, regions: &[Region], axis: &Axis) -> Outcome<()> {
    if frame.height_of(axis.point).abs() > 1e-6 || axis.direction.dot(frame.normal).abs() > 1e-9 {
        return Err(Cause::Geometry
            .because("The axis must lie in the sketch's plane. Choose another `axis_entity`."));
    }
    let across = frame.normal.cross(axis.direction);
    let side = |point: &DVec2| (frame.at(*point) - axis.point).dot(across);
    let points: Vec<_> = regions
        .iter()
        .flat_map(|region| region.outer.outline())
        .collect();
    match (
        points.iter().find(|at| side(at) > 1e-6),
        points.iter().find(|at| side(at) < -1e-6),
    ) {
        (Some(left), Some(right)) => {
            let problem = format!(
                "lies on both sides of the axis, at {} and at {}",
                spot(*left),
                spot(*right)
            );
            Err(unfit("The profile", &problem))
        }
        _ => Ok(()),
    }
}

fn turned(
    site: &Site,
    frame: &Frame,
    region: &Region,
    axis: &Axis,
    angle: f64,
) -> Outcome<Rc<Body>> {
    let (face, center) = site.face(frame, region)?;
    let halfway = frame.moved(axis.rotation(angle / 2.0));
    let sides = region
        .segments()
        .map(|segment| (halfway.at(segment.curve.at(0.5)), segment.name.clone()));
    let mut landmarks = Landmarks {
        sides: sides.collect(),
        ..Landmarks::default()
    };
    if angle < 360.0 {
        let end = axis.rotation(angle).transform_point3(center);
        landmarks.caps = vec![
            (center, cap_name("start", &region.outer)),
            (end, cap_name("end", &region.outer)),
        ];
    }
    Body::from_sketch(
        site.occt,
        site.id,
        &site.occt.revolve(&face, axis, angle)?,
        &landmarks,
    )
    .map(Rc::new)
}

pub(super) fn hole(site: &Site, hole: &Hole) -> Outcome<Made> {
    let plane = site.plane(&hole.plane)?;
    let inward = facing(&plane, if hole.reverse_direction { 1.0 } else { -1.0 });
    let axis = Axis {
        point: plane.at(dvec2(hole.center_x, hole.center_y)),
        direction: inward.normal,
    };
    let radius = hole.diameter / 2.0;
    let recess = hole.recess_depth();
    let depth = hole
        .depth
        .map_or_else(|| beyond(site, &inward).map(|far| far + recess), Ok)?;

    // Half of its section, with x outwards and y inwards. Each line is named and runs to a corner.
    let mut corners = match (hole.counterbore_diameter, hole.countersink_diameter) {
        (Some(wide), _) => {
            vec![
                ("mouth", wide / 2.0, 0.0),
                ("counterbore", wide / 2.0, recess),
                ("seat", radius, recess),
            ]
        }
        (_, Some(wide)) => vec![("mouth", wide / 2.0, 0.0), ("countersink", radius, recess)],
        _ => vec![("mouth", radius, 0.0)],
    };
    corners.extend([
        ("bore", radius, depth),
        ("bottom", 0.0, depth),
        ("axis", 0.0, 0.0),
    ]);
    let segments = corners.into_iter().scan(DVec2::ZERO, |from, (name, x, y)| {
        let curve = Curve::Line(std::mem::replace(from, dvec2(x, y)), dvec2(x, y));
        Some(Segment {
            name: name.to_owned(),
            curve,
        })
    });
    let section = Region {
        outer: Chain {
            segments: segments.collect(),
            closed: true,
        },
        holes: Vec::new(),
    };
    let frame = Frame {
        origin: axis.point,
        x: plane.x,
        normal: plane.x.cross(axis.direction),
    };
    let tool = Tool {
        action: Action::Remove,
        solids: vec![turned(site, &frame, &section, &axis, 360.0)?],
    };
    let advice = format!(
        "The hole starts at {:?} and heads along {:?}. Move its centre over the part, or try `reverse_direction` {}.",
        triple(axis.point),
        triple(axis.direction),
        !hole.reverse_direction
    );
    let seat = format!("{}/seat", site.id);
    tool.into_checked_feature(site, &advice, |bodies| {
        let faces = bodies.iter().flat_map(|body| &body.names);
        let has_seat = faces.flat_map(|names| names.iter()).any(|name| **name == seat);
        if has_seat || hole.counterbore_depth.is_none() {
            return Ok(());
        }
        Err(Cause::Geometry.because(format!(
            "The counterbore would leave no shoulder: there is no material at its floor, {:?}. Check \
             `counterbore_depth`, and that `plane` is the face where the hole starts.",
            triple(axis.point + axis.direction * recess)
        )))
    })
}
