//! Draws figures as SolidWorks' sketch segments, and reads segments back as figures.

use glam::DVec2;
use plaintool::{Error, Result};

use super::api::{self, *};
use super::session::refused;
use crate::model::sketch::{Entity, Figure, Sketch, arc_sweep};

/// What stands between the ids of the segments that one figure became.
pub(super) const ID_SEPARATOR: &str = ",";

const ZERO: Mm = Mm(0.0);

/// Draws in the open sketch, exactly where it is asked to.
pub(super) fn draw(
    manager: &SketchManager,
    figure: &Figure,
    construction: bool,
) -> Result<Vec<Segment>> {
    // Otherwise points snap to the grid and to their neighbours.
    let own = manager.AddToDB()?;
    manager.SetAddToDB(true)?;
    let drawn = create(manager, figure, construction);
    manager.SetAddToDB(own)?;
    let segments = drawn?;
    if segments.is_empty() {
        return Err(refused(
            "SolidWorks drew nothing. The figure may be too small, or lie on another.",
        ));
    }
    if construction {
        segments
            .iter()
            .try_for_each(|segment| segment.SetConstructionGeometry(true))?;
    }
    Ok(segments)
}

fn create(manager: &SketchManager, figure: &Figure, construction: bool) -> Result<Vec<Segment>> {
    let mm = |point: DVec2| (Mm(point.x), Mm(point.y));
    let toward = |degrees: f64| DVec2::from_angle(degrees.to_radians());
    let segment = match *figure {
        Figure::Line { start, end } => {
            let create = if construction {
                SketchManager::CreateCenterLine
            } else {
                SketchManager::CreateLine
            };
            let ((x1, y1), (x2, y2)) = (mm(start), mm(end));
            create(manager, x1, y1, ZERO, x2, y2, ZERO)
        }
        Figure::Rectangle { corner, size } => {
            let ((x1, y1), (x2, y2)) = (mm(corner), mm(corner + size));
            return manager.CreateCornerRectangle(x1, y1, ZERO, x2, y2, ZERO);
        }
        Figure::Circle { center, radius } => {
            manager.CreateCircleByRadius(Mm(center.x), Mm(center.y), ZERO, Mm(radius))
        }
        Figure::Arc { center, start, end } => {
            const COUNTER_CLOCKWISE: i16 = 1;
            let ((x, y), (x1, y1), (x2, y2)) = (mm(center), mm(start), mm(end));
            manager.CreateArc(x, y, ZERO, x1, y1, ZERO, x2, y2, ZERO, COUNTER_CLOCKWISE)
        }
        Figure::Polygon {
            center,
            radius,
            sides,
            angle,
        } => {
            let ((x, y), (x1, y1)) = (mm(center), mm(center + toward(angle) * radius));
            return manager.CreatePolygon(x, y, ZERO, x1, y1, ZERO, sides.cast_signed(), false);
        }
        Figure::Ellipse {
            center,
            major_axis,
            minor_axis,
            angle,
        } => {
            let major = toward(angle) * major_axis / 2.0;
            let minor = toward(angle).perp() * minor_axis / 2.0;
            let ((x, y), (x1, y1), (x2, y2)) = (mm(center), mm(center + major), mm(center + minor));
            manager.CreateEllipse(x, y, ZERO, x1, y1, ZERO, x2, y2, ZERO)
        }
        Figure::Spline { ref points } => {
            let data = Numbers::of_lengths(points.iter().flat_map(|point| [point.x, point.y, 0.0]));
            manager.CreateSpline3(data, Unused, Unused, true, &mut Unused)
        }
    };
    Ok(segment?.into_iter().collect())
}

pub(super) fn place(point: &Point) -> Result<DVec2> {
    Ok(DVec2::new(point.X()?.0, point.Y()?.0))
}

/// An arc's start and end, counter-clockwise.
fn arc_ends(arc: &Arc) -> Result<[Point; 2]> {
    let (start, end) = (arc.GetStartPoint2()?, arc.GetEndPoint2()?);
    Ok(if arc.GetRotationDir()? < 0 {
        [end, start]
    } else {
        [start, end]
    })
}

/// A segment's geometry as it is now, unless it is of a kind that no tool draws, such as text.
pub(super) fn figure_of(segment: &Segment) -> Result<Option<Figure>> {
    Ok(Some(match segment.GetType()? {
        swSketchLINE => {
            let line: Line = segment.cast();
            Figure::Line {
                start: place(&line.GetStartPoint2()?)?,
                end: place(&line.GetEndPoint2()?)?,
            }
        }
        swSketchARC => {
            let arc: Arc = segment.cast();
            let center = place(&arc.GetCenterPoint2()?)?;
            if arc.IsCircle()? == 0 {
                let [start, end] = arc_ends(&arc)?;
                Figure::Arc {
                    center,
                    start: place(&start)?,
                    end: place(&end)?,
                }
            } else {
                Figure::Circle {
                    center,
                    radius: arc.GetRadius()?.0,
                }
            }
        }
        swSketchELLIPSE => {
            let ellipse: Ellipse = segment.cast();
            let center = place(&ellipse.GetCenterPoint2()?)?;
            let major = place(&ellipse.GetMajorPoint2()?)? - center;
            let minor_axis = 2.0 * place(&ellipse.GetMinorPoint2()?)?.distance(center);
            Figure::Ellipse {
                center,
                major_axis: 2.0 * major.length(),
                minor_axis,
                angle: major.to_angle().to_degrees(),
            }
        }
        swSketchSPLINE => Figure::Spline {
            points: segment
                .cast::<Spline>()
                .GetPoints2()?
                .iter()
                .map(place)
                .collect::<Result<_>>()?,
        },
        _ => return Ok(None),
    }))
}

/// The "start", "end" or "center" of a segment, if it has one.
pub(super) fn point_of(segment: &Segment, which: &str) -> Result<Option<Point>> {
    Ok(match (segment.GetType()?, which) {
        (swSketchLINE, "start") => Some(segment.cast::<Line>().GetStartPoint2()?),
        (swSketchLINE, "end") => Some(segment.cast::<Line>().GetEndPoint2()?),
        (swSketchARC, "start") => arc_ends(&segment.cast())?.first().cloned(),
        (swSketchARC, "end") => arc_ends(&segment.cast())?.last().cloned(),
        (swSketchARC, "center") => Some(segment.cast::<Arc>().GetCenterPoint2()?),
        (swSketchELLIPSE, "center") => Some(segment.cast::<Ellipse>().GetCenterPoint2()?),
        (swSketchSPLINE, "start") => segment.cast::<Spline>().GetPoints2()?.first().cloned(),
        (swSketchSPLINE, "end") => segment.cast::<Spline>().GetPoints2()?.pop(),
        _ => None,
    })
}

/// What is drawn in a sketch. Each segment is an entity, under SolidWorks' name for it.
pub(super) fn read(sketch: &api::Sketch) -> Result<Sketch> {
    let mut entities = Vec::new();
    for segment in sketch.GetSketchSegments()? {
        if let Some(figure) = figure_of(&segment)? {
            let construction = segment.ConstructionGeometry()?;
            entities.push(
                Entity {
                    id: segment.GetName()?,
                    first_dimension: 1,
                    construction,
                    figure,
                }
                .into(),
            );
        }
    }
    Ok(Sketch {
        plane: String::new(),
        entities,
    })
}

pub(super) fn find(sketch: &api::Sketch, id: &str) -> Result<Segment> {
    for segment in sketch.GetSketchSegments()? {
        if segment.GetName()?.eq_ignore_ascii_case(id.trim()) {
            return Ok(segment);
        }
    }
    Err(Error::not_found(format!(
        "The open sketch has no entity {id:?}. `check_sketch_fully_defined` lists their ids."
    )))
}

/// A point near the middle of a figure, which is off any line that the figure only touches.
pub(super) fn middle(figure: &Figure) -> DVec2 {
    match *figure {
        Figure::Line { start, end } => start.midpoint(end),
        Figure::Rectangle { corner, size } => corner + size / 2.0,
        Figure::Arc { center, start, end } => {
            center + DVec2::from_angle(arc_sweep(center, start, end) / 2.0).rotate(start - center)
        }
        Figure::Circle { center, .. }
        | Figure::Polygon { center, .. }
        | Figure::Ellipse { center, .. } => center,
        Figure::Spline { ref points } => points.iter().sum::<DVec2>() / points.len() as f64,
    }
}
