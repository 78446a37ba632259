//! One view of a model, and how it maps onto the sheet.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use plaintool::{Context, Error, Result};

use super::model::Model;
use crate::kernel::Kernel;
use crate::kernel::composite::{Cut, Eye, View};
use crate::kernel::protocol::Request;
use crate::kernel::protocol::query::{Projected, Query, frame_of, motion_of};
use crate::model::geometry::Frame;
use crate::sheet::measure::Seen;
use crate::sheet::{Area, Curve, Ink, Layer, annotate, frame, hatch, overlap};

/// Centre lines within this many mm of the sheet are one.
const SAME_LINE: f64 = 1e-4;

pub(super) struct Viewport<'a> {
    pub view: &'a View,
    pub model: Rc<Model>,
    /// From the model to the view's axes. A section's plane is z = 0 there.
    pub to_view: DAffine3,
    /// Where the model's origin falls on the sheet.
    pub origin: DVec2,
    pub lines: Arc<Projected>,
    pub seen: Seen,
}

impl Eye {
    pub(super) fn to_view(&self) -> DAffine3 {
        match self {
            Self::Standard(orientation) => DAffine3::from_mat3(orientation.axes()),
            Self::Section(Cut { plane, .. }) => {
                let foot = plane.origin.project_onto(plane.normal);
                motion_of(Frame {
                    origin: foot,
                    ..*plane
                })
                .inverse()
            }
        }
    }

    pub(super) fn is_pictorial(&self) -> bool {
        matches!(self, Self::Standard(orientation) if orientation.axes().row(2).abs().max_element() < 0.99)
    }
}

impl Kernel {
    /// The size of a model's outline as an eye sees it, and its centre.
    pub(super) fn silhouette(&self, context: &Context, model: &Model, eye: &Eye) -> Result<Area> {
        let bounds = self.solid_extent(context, model, eye.to_view())?;
        Ok(Area {
            min: bounds.min.truncate(),
            max: bounds.max.truncate(),
        })
    }

    pub(super) fn viewport<'a>(
        &self,
        context: &Context,
        view: &'a View,
        model: Rc<Model>,
    ) -> Result<Viewport<'a>> {
        let to_view = view.eye.to_view();
        let is_section = matches!(view.eye, Eye::Section(_));
        // A section is centred as the whole model would be, so that it lines up with its parent.
        let origin =
            view.position - self.silhouette(context, &model, &view.eye)?.center() * view.scale;
        let leaves = model.leaves();
        let (sources, instances): (Vec<_>, _) = leaves
            .iter()
            .map(|leaf| (leaf.source, leaf.instance(to_view)))
            .unzip();
        let request = Request::Scene(Query::Project {
            instances,
            is_section,
            hidden_lines: view.hidden_lines,
        });
        let lines = self.recall::<Projected>(context, &sources, &request)?;
        let outline = lines.outline.filter(|_| !is_section || !lines.cuts.is_empty()).ok_or_else(|| {
            Error::invalid_input("The cutting line misses the model. Draw it across the parent view's `outline`.").code("NO_EFFECT")
        })?;
        let seen = Seen {
            outline,
            extremes: extremes(&lines.visible, outline),
            is_pictorial: view.eye.is_pictorial(),
        };
        Ok(Viewport {
            view,
            model,
            to_view,
            origin,
            lines,
            seen,
        })
    }
}

/// The points at which some curves reach the left, bottom, right and top of their outline.
fn extremes(curves: &[Curve], outline: Area) -> [Vec<DVec2>; 4] {
    let points: Vec<_> = curves.iter().flat_map(Curve::points).collect();
    let slack = outline.size().length() * 1e-4;
    [
        (0, outline.min),
        (1, outline.min),
        (0, outline.max),
        (1, outline.max),
    ]
    .map(|(axis, corner)| {
        let near = points
            .iter()
            .copied()
            .filter(|at| (at[axis] - corner[axis]).abs() < slack);
        let mut near: Vec<_> = near.collect();
        near.iter_mut().for_each(|at| at[axis] = corner[axis]);
        if near.is_empty() { vec![corner] } else { near }
    })
}

impl Viewport<'_> {
    /// The place on the sheet of a point in the view's axes.
    pub(super) fn on_sheet(&self, at: DVec2) -> DVec2 {
        self.origin + at * self.view.scale
    }

    pub(super) fn outline(&self) -> Area {
        Area {
            min: self.on_sheet(self.seen.outline.min),
            max: self.on_sheet(self.seen.outline.max),
        }
    }

    /// The model's own lines, with hatching and centre lines.
    pub(super) fn lines(&self) -> Ink {
        let placed = |curves: &[Curve]| {
            curves
                .iter()
                .map(|curve| curve.placed(self.view.scale, self.origin))
                .collect::<Vec<_>>()
        };
        let Projected {
            visible,
            tangent,
            hidden,
            axes,
            cuts,
            ..
        } = &*self.lines;
        let visible = placed(visible);
        let hidden = placed(hidden);
        let mut centers = Vec::new();
        for curve in placed(axes).iter().chain(
            visible
                .iter()
                .chain(&hidden)
                .filter(|curve| curve.is_circle()),
        ) {
            match *curve {
                Curve::Line(from, to) => centers.push(annotate::center_line(from, to)),
                Curve::Arc { center, radius, .. } => {
                    centers.extend(DVec2::AXES.map(|way| {
                        annotate::center_line(center - way * radius, center + way * radius)
                    }));
                }
                Curve::Path(_) => {}
            }
        }
        let [centers] = overlap::remove([centers], SAME_LINE);
        let hatching = cuts
            .iter()
            .zip(0..)
            .flat_map(|(boundary, pattern)| hatch::lines(&placed(boundary), pattern))
            .collect();
        let mut ink = Ink::default();
        for (layer, curves) in [
            (Layer::Visible, visible),
            (Layer::Tangent, placed(tangent)),
            (Layer::Hidden, hidden),
            (Layer::Center, centers),
            (Layer::Hatch, hatching),
        ] {
            curves
                .into_iter()
                .for_each(|curve| ink.stroke(layer, curve));
        }
        ink
    }

    /// What is written under the view, on a sheet with this scale.
    pub(super) fn caption(&self, sheet_scale: Option<f64>) -> Vec<String> {
        let mut lines = Vec::new();
        if let Eye::Section(Cut { label, .. }) = &self.view.eye {
            lines.push(format!("SECTION {label}-{label}"));
        }
        if sheet_scale != Some(self.view.scale) {
            lines.push(format!("SCALE {}", frame::ratio(self.view.scale)));
        }
        lines
    }

    /// The model's plane that a line on the sheet stands for, seen from the line's right. The
    /// section is turned up about that line, so the line keeps its direction on the sheet.
    pub(super) fn plane_along(&self, start: DVec2, along: DVec2) -> Frame {
        let line = along.extend(0.0);
        let eye = -along.perp().extend(0.0);
        let turn = DMat3::from_cols(line, eye.cross(line), eye)
            * DMat3::from_cols(line, -eye, DVec3::Z).transpose();
        let point = ((start - self.origin) / self.view.scale).extend(0.0);
        frame_of(self.to_view.inverse() * DAffine3::from_mat3_translation(turn, point))
    }

    pub(super) fn cutting_line(&self, cut: &Cut) -> Ink {
        let plane = cut.plane.moved(self.to_view);
        let looking = -plane.normal.truncate().normalize_or(DVec2::X);
        annotate::cutting_line(
            self.outline(),
            self.on_sheet(plane.origin.truncate()),
            looking,
            &cut.label,
        )
    }
}
