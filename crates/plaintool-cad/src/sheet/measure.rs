//! Works out what a dimension measures, from the model's exact geometry as a view sees it.
//!
//! Entities come in the view's axes: x across the sheet, y up it and z towards the eye, at the
//! model's own size. A length that the view shortens is refused, never drawn with a wrong value.

use glam::{DVec2, DVec3};

use super::Area;
use crate::locus::{Form, Locus};
use crate::model::drawing::DimensionType;
use crate::model::geometry::{parallel, rounded};

/// Lengths and sines below this are zero.
const NOTHING: f64 = 1e-6;

/// What a dimension is drawn between.
#[derive(Debug, Clone)]
pub(crate) enum Figure {
    /// A distance along a unit direction. Each end has the points that its extension line may
    /// start from.
    Span { along: DVec2, ends: [Vec<DVec2>; 2] },
    /// A circle or an arc, with points on it.
    Round {
        center: DVec2,
        radius: f64,
        on: Vec<DVec2>,
        is_diameter: bool,
    },
    /// Two lines that meet at `vertex`, each by the point of it that is farthest from there.
    Corner { vertex: DVec2, arms: [DVec2; 2] },
}

#[derive(Debug, Clone)]
pub(crate) struct Measurement {
    pub kind: DimensionType,
    /// In the model's mm, or in degrees.
    pub value: f64,
    pub figure: Figure,
}

/// The view that a dimension is on.
pub(crate) struct Seen {
    pub outline: Area,
    /// The points of the model that reach its left, bottom, right and top.
    pub extremes: [Vec<DVec2>; 4],
    pub is_pictorial: bool,
}

/// An entity as the view shows it.
struct Trace {
    point: DVec2,
    /// The unit direction of the line that it is, if it is not a point.
    along: Option<DVec2>,
    /// Whether `point` is a centre, which a distance in any direction can be taken from.
    is_center: bool,
    points: Vec<DVec2>,
}

type Refusal = String;

fn flat(points: &[DVec3]) -> Vec<DVec2> {
    points.iter().map(|at| at.truncate()).collect()
}

fn trace(locus: &Locus) -> Result<Trace, Refusal> {
    let point = locus.point.truncate();
    let direction = locus.direction.truncate();
    let end_on = parallel(locus.direction, DVec3::Z);
    let side_on = locus.direction.z.abs() < NOTHING;
    let line = |along: DVec2, points| Trace {
        point,
        along: Some(along.normalize()),
        is_center: false,
        points,
    };
    Ok(match locus.form {
        Form::Line | Form::Circle | Form::Cylinder | Form::Cone if end_on => Trace {
            point,
            along: None,
            is_center: true,
            points: vec![point],
        },
        Form::Plane if side_on => line(direction.perp(), flat(&locus.samples)),
        Form::Circle if side_on => Trace {
            is_center: true,
            ..line(direction.perp(), flat(&locus.samples))
        },
        Form::Line => line(direction, flat(&locus.samples)),
        Form::Cylinder | Form::Cone if side_on => {
            let on_axis = flat(&locus.samples)
                .into_iter()
                .map(|at| point + (at - point).project_onto(direction));
            line(direction, on_axis.collect())
        }
        Form::Plane => {
            return Err(
                "This view does not see the face edge on. Use another view, or one of its edges."
                    .into(),
            );
        }
        form => {
            return Err(format!(
                "This view sees {} neither end on nor from the side. Use another view or entity.",
                form.noun()
            ));
        }
    })
}

impl Trace {
    /// The points that a distance along a direction is taken from.
    fn end(&self, along: DVec2) -> Result<Vec<DVec2>, Refusal> {
        match self.along {
            Some(own) if own.dot(along).abs() < NOTHING => Ok(self.points.clone()),
            _ if self.is_center => Ok(vec![self.point]),
            _ => Err("An entity is not square to the direction of measuring, so it has no one distance. \
                      Choose parallel entities, or `dimension_type` \"angular\"."
                .into()),
        }
    }
}

fn span(along: DVec2, ends: [Vec<DVec2>; 2]) -> Result<(f64, Figure), Refusal> {
    let value = (ends[1][0] - ends[0][0]).dot(along).abs();
    if value.is_nan() || value < NOTHING {
        return Err("It measures nothing in that direction in this view. Choose another view, type or entity.".into());
    }
    Ok((value, Figure::Span { along, ends }))
}

pub(crate) fn measure(
    kind: DimensionType,
    entities: &[Locus],
    seen: &Seen,
) -> Result<Measurement, Refusal> {
    use DimensionType::{Angular, Diameter, Horizontal, Linear, Radius, Vertical};
    let axis = if kind == Vertical { DVec2::Y } else { DVec2::X };
    let (value, figure) = match (kind, entities) {
        (Linear, [edge]) => length(edge, seen.is_pictorial)?,
        (Diameter | Radius, [round]) => size(round, kind == Diameter)?,
        _ if seen.is_pictorial => {
            return Err("An isometric view shortens distances and angles. Put this one on a front, top or side view.".into());
        }
        (Horizontal | Vertical, []) => {
            let first = usize::from(kind == Vertical);
            let ends = [first, first + 2].map(|side| seen.extremes[side].clone());
            (seen.outline.size().dot(axis), span(axis, ends)?.1)
        }
        (Horizontal | Vertical, [edge]) => {
            span(axis, ends_of(edge)?.map(|end| vec![end.truncate()]))?
        }
        (Horizontal | Vertical | Linear, [a, b]) => {
            let (a, b) = (trace(a)?, trace(b)?);
            let between = a
                .along
                .or(b.along)
                .map_or((b.point - a.point).normalize(), DVec2::perp);
            let along = if kind == Linear { between } else { axis };
            span(along, [a.end(along)?, b.end(along)?])?
        }
        (Angular, [a, b]) => angle([a, b])?,
        (Angular, _) => return Err("An angular dimension needs `entity1` and `entity2`.".into()),
        (Linear, _) => return Err("A linear dimension needs `entity1`.".into()),
        _ => return Err("This type of dimension takes `entity1` alone.".into()),
    };
    Ok(Measurement {
        kind,
        value: rounded(value, 6),
        figure,
    })
}

fn ends_of(edge: &Locus) -> Result<[DVec3; 2], Refusal> {
    match (edge.form, edge.samples.as_slice()) {
        (Form::Line, [start, .., end]) => Ok([*start, *end]),
        (form, _) => Err(format!(
            "Only a straight edge has a length to dimension, and this is {}. Give `entity2` as well, or another `dimension_type`.",
            form.noun()
        )),
    }
}

/// A straight edge's true length, which an isometric view shows by convention.
fn length(edge: &Locus, is_pictorial: bool) -> Result<(f64, Figure), Refusal> {
    let [start, end] = ends_of(edge)?;
    if edge.direction.z.abs() > NOTHING && !is_pictorial {
        return Err("This view shortens the edge. Use a view that shows its true length.".into());
    }
    let (_, figure) = span(
        (end - start).truncate().normalize(),
        [start, end].map(|at| vec![at.truncate()]),
    )?;
    Ok((start.distance(end), figure))
}

fn size(round: &Locus, is_diameter: bool) -> Result<(f64, Figure), Refusal> {
    if !matches!(round.form, Form::Circle | Form::Cylinder) {
        return Err(format!(
            "Only a circular edge or a cylinder has one diameter or radius, and this is {}.",
            round.form.noun()
        ));
    }
    let center = round.point.truncate();
    let radius = round.radius;
    let value = if is_diameter { radius * 2.0 } else { radius };
    if parallel(round.direction, DVec3::Z) {
        return Ok((
            value,
            Figure::Round {
                center,
                radius,
                on: flat(&round.samples),
                is_diameter,
            },
        ));
    }
    if !is_diameter || round.direction.z.abs() > NOTHING {
        return Err("This view does not show it as a circle. Use a view along its axis.".into());
    }
    let axis = round.direction.truncate();
    let on_axis = flat(&round.samples)
        .into_iter()
        .map(|at| center + (at - center).project_onto(axis));
    let side = |sign: f64| {
        on_axis
            .clone()
            .map(|at| at + axis.perp() * radius * sign)
            .collect()
    };
    Ok((
        value,
        Figure::Span {
            along: axis.perp(),
            ends: [side(-1.0), side(1.0)],
        },
    ))
}

fn angle(entities: [&Locus; 2]) -> Result<(f64, Figure), Refusal> {
    if entities
        .iter()
        .any(|entity| entity.form == Form::Line && entity.direction.z.abs() > NOTHING)
    {
        return Err(
            "This view does not show the true angle. Use a view that is square to both edges."
                .into(),
        );
    }
    let (a, b) = (trace(entities[0])?, trace(entities[1])?);
    let directions = a
        .along
        .zip(b.along)
        .filter(|(a, b)| a.perp_dot(*b).abs() > NOTHING);
    let (first, second) = directions
        .ok_or("The two do not make an angle in this view. For parallel ones, use \"linear\".")?;
    let vertex = a.point + first * (b.point - a.point).perp_dot(second) / first.perp_dot(second);
    let arms = [a, b].map(|trace| {
        let farthest = trace
            .points
            .into_iter()
            .max_by(|p, q| p.distance(vertex).total_cmp(&q.distance(vertex)));
        farthest.unwrap_or(trace.point)
    });
    Ok((
        (arms[0] - vertex)
            .angle_to(arms[1] - vertex)
            .abs()
            .to_degrees(),
        Figure::Corner { vertex, arms },
    ))
}

impl Measurement {
    /// What the sheet says.
    pub(crate) fn text(&self, places: u8) -> String {
        let number = rounded(self.value, places.into());
        match self.kind {
            DimensionType::Diameter => format!("Ø{number}"),
            DimensionType::Radius => format!("R{number}"),
            DimensionType::Angular => format!("{number}°"),
            _ => number.to_string(),
        }
    }
}

impl Figure {
    /// This figure scaled about the origin, and then shifted.
    pub(crate) fn placed(&self, scale: f64, shift: DVec2) -> Self {
        let place = |at: &DVec2| *at * scale + shift;
        let all = |points: &Vec<DVec2>| points.iter().map(place).collect();
        match self {
            Self::Span { along, ends } => Self::Span {
                along: *along,
                ends: ends.each_ref().map(all),
            },
            Self::Round {
                center,
                radius,
                on,
                is_diameter,
            } => Self::Round {
                center: place(center),
                radius: radius * scale,
                on: all(on),
                is_diameter: *is_diameter,
            },
            Self::Corner { vertex, arms } => Self::Corner {
                vertex: place(vertex),
                arms: arms.each_ref().map(place),
            },
        }
    }

    /// The point that the place of its text is kept relative to, so that it follows an edit.
    pub(crate) fn anchor(&self) -> DVec2 {
        match self {
            Self::Span { ends, .. } => Area::around(ends.iter().flatten().copied()).center(),
            Self::Round { center, .. } => *center,
            Self::Corner { vertex, .. } => *vertex,
        }
    }
}
