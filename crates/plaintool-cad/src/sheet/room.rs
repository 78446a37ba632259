//! Finds free places on a sheet for the dimensions that were given none.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use super::annotate::{self, readable};
use super::measure::Figure;
use super::{Area, Ink, Mark};

/// The distance from a view to its first row of dimensions, and on to each further row.
const FIRST_ROW: f64 = 10.0;
const ROW: f64 = 8.0;
/// The rows that are tried on each side of a view.
const ROWS: u8 = 8;
/// The longest leader, beyond which a radius is better labelled inside its view.
const MAX_LEADER: f64 = 40.0;
/// Rectangles that overlap by less than this only touch, as dimensions in a chain do.
const TOUCHING: f64 = 0.1;

pub(crate) struct Room {
    border: Area,
    /// Views, and the title block.
    blocks: Vec<Area>,
    /// Texts, and the lines of dimensions.
    taken: Vec<Area>,
    /// The centre that each leader points at, and the direction that it comes from.
    leaders: Vec<(DVec2, DVec2)>,
}

fn texts(ink: &Ink) -> impl Iterator<Item = Area> {
    ink.0.iter().filter_map(|(_, mark)| {
        if let Mark::Text(text) = mark {
            Some(text.area())
        } else {
            None
        }
    })
}

fn is_upright(figure: &Figure) -> bool {
    matches!(figure, Figure::Span { along, .. } if along.abs().min_element() < 1e-6)
}

/// What a dimension keeps others out of: its text and, if it is upright, the row between its arrows.
fn footprint(figure: &Figure, ink: &Ink) -> Area {
    let arrows = ink.0.iter().filter(|_| is_upright(figure));
    let arrows = arrows.filter_map(|(_, mark)| {
        if let Mark::Arrowhead(corners) = mark {
            Some(*corners)
        } else {
            None
        }
    });
    let Area { min, max } = Area::around(
        texts(ink)
            .flat_map(|text| [text.min, text.max])
            .chain(arrows.flatten()),
    );
    Area {
        min: min + TOUCHING,
        max: max - TOUCHING,
    }
}

impl Room {
    pub(crate) fn new(border: Area, blocks: Vec<Area>) -> Self {
        Self {
            border,
            blocks,
            taken: Vec::new(),
            leaders: Vec::new(),
        }
    }

    /// Keeps dimensions off an annotation's text.
    pub(crate) fn avoid(&mut self, ink: &Ink) {
        self.taken.extend(texts(ink));
    }

    /// Draws a dimension of a view at `at`, or else at the best free place. Those that have a
    /// place should come first, then distances from the shortest to the longest, then the rest.
    pub(crate) fn draw(
        &mut self,
        view: Area,
        figure: &Figure,
        text: &str,
        at: Option<DVec2>,
    ) -> Ink {
        let places = at.map_or_else(|| places(view, figure), |at| vec![at]);
        let leader = |at: DVec2| match figure {
            Figure::Round { center, .. } => Some((*center, (at - *center).normalize_or_zero())),
            _ => None,
        };
        let is_free = |at: &&DVec2| {
            // On one line, the leaders of concentric circles could not be told apart.
            let is_shared = leader(**at).is_some_and(|(center, way)| {
                self.leaders
                    .iter()
                    .any(|other| other.0.distance(center) < 1.0 && other.1.distance(way) < 0.2)
            });
            let area = footprint(figure, &annotate::dimension(figure, text, **at));
            let others = self.blocks.iter().filter(|block| **block != view);
            !is_shared
                && self.border.contains(&area)
                && !others.chain(&self.taken).any(|other| other.overlaps(&area))
        };
        let at = *places.iter().find(is_free).unwrap_or(&places[0]);
        let ink = annotate::dimension(figure, text, at);
        self.taken.push(footprint(figure, &ink));
        self.leaders.extend(leader(at));
        ink
    }
}

/// Where a dimension's text could go, best first.
fn places(view: Area, figure: &Figure) -> Vec<DVec2> {
    let rows = (0..ROWS).map(|row| FIRST_ROW + ROW * f64::from(row));
    match figure {
        Figure::Span { along, ends } => {
            let along = readable(*along);
            let middle = figure.anchor();
            // Below the view or to its left, unless the other side is clearly nearer.
            let usual = -along.perp() * along.perp().dot(DVec2::ONE).signum();
            let near = if (middle - view.center()).dot(usual) < -1.0 {
                -usual
            } else {
                usual
            };
            let center = along * ends[0][0].midpoint(ends[1][0]).dot(along);
            let place = |side: DVec2, out: f64| {
                center
                    + side
                        * (out
                            + if is_upright(figure) {
                                view.span(side).1
                            } else {
                                middle.dot(side)
                            })
            };
            // The far side makes for long extension lines, so it waits for two rows of the near one.
            let mut ranked: Vec<_> = rows
                .flat_map(|out| {
                    [
                        (out, place(near, out)),
                        (out + 1.5 * ROW, place(-near, out)),
                    ]
                })
                .collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            ranked.into_iter().map(|(_, at)| at).collect()
        }
        Figure::Round {
            center, radius, on, ..
        } => {
            // An arc is pointed at near its middle, and a circle from the view's nearest corner.
            let lean = (on.iter().sum::<DVec2>() / on.len() as f64 - *center) / *radius;
            let outward = (*center - view.center() + 1e-3).signum();
            let (first, quarters) = if lean.length() > 0.5 {
                (lean, 1)
            } else {
                (outward, 4)
            };
            let turns = (0..quarters).flat_map(|quarter| {
                [0.0, 0.4, -0.4].map(|turn| turn + f64::from(quarter) * FRAC_PI_2)
            });
            let ways = turns.map(|turn| DVec2::from_angle(turn).rotate(first.normalize()));
            let place = |way: DVec2, out: f64| {
                let to_edge = (view.center() + view.size() / 2.0 * way.signum() - *center) / way;
                *center
                    + way
                        * (to_edge
                            .abs()
                            .min_element()
                            .max(*radius)
                            .min(radius + MAX_LEADER)
                            + out)
            };
            rows.flat_map(|out| ways.clone().map(move |way| place(way, out)))
                .collect()
        }
        Figure::Corner { vertex, arms } => {
            let [a, b] = arms.map(|arm| arm - *vertex);
            let between = (a.normalize() + b.normalize()).normalize();
            let reach = a.length().min(b.length()) / 2.0;
            rows.map(|out| *vertex + between * (reach + out)).collect()
        }
    }
}
