//! The border and the title block, and where standard views fit inside them.

use glam::{DVec2, DVec3, dvec2};

use super::{Area, Curve, Ink, Layer, Text};
use crate::model::drawing::{Projection, SheetSize, TitleBlock};
use crate::model::geometry::rounded;
use crate::model::output::View;

const MARGIN: f64 = 10.0;
const BLOCK: DVec2 = dvec2(180.0, 36.0);
/// The room that is left around each standard view, for its dimensions.
const CLEARANCE: f64 = 20.0;

/// What the title block says without being told.
pub(crate) struct Facts<'a> {
    pub size: SheetSize,
    pub projection: Projection,
    pub scale: Option<f64>,
    pub material: Option<&'a str>,
}

/// The inside of the border.
pub(crate) fn border(size: SheetSize) -> Area {
    Area {
        min: DVec2::splat(MARGIN),
        max: size.extent() - MARGIN,
    }
}

pub(crate) fn title_block(size: SheetSize) -> Area {
    let corner = dvec2(border(size).max.x - BLOCK.x, MARGIN);
    Area {
        min: corner,
        max: corner + BLOCK,
    }
}

/// A scale as drawings write it, such as "1:2".
pub(crate) fn ratio(scale: f64) -> String {
    if scale < 1.0 {
        format!("1:{}", rounded(1.0 / scale, 3))
    } else {
        format!("{}:1", rounded(scale, 3))
    }
}

fn rectangle(area: Area) -> Curve {
    Curve::Path(area.corners().into_iter().chain([area.min]).collect())
}

pub(crate) fn draw(block: &TitleBlock, facts: &Facts) -> Ink {
    let mut ink = Ink::default();
    let whole = title_block(facts.size);
    ink.stroke(Layer::Border, rectangle(border(facts.size)));
    ink.stroke(
        Layer::Border,
        Curve::Path(vec![whole.min, whole.corners()[3], whole.max]),
    );
    let size = Some(format!("{:?}", facts.size));
    let scale = facts.scale.map(ratio);
    let material = facts.material.map(str::to_owned);
    let units = Some("mm".to_owned());
    let symbol = match facts.projection {
        Projection::ThirdAngle => "THIRD ANGLE",
        Projection::FirstAngle => "FIRST ANGLE",
    };
    // Each cell's caption, value, left, bottom, width and height.
    let cells = [
        ("DRAWN BY", &block.drawn_by, 0.0, 27.0, 40.0, 9.0),
        ("CHECKED BY", &block.checked_by, 0.0, 18.0, 40.0, 9.0),
        ("APPROVED BY", &block.approved_by, 0.0, 9.0, 40.0, 9.0),
        ("DATE", &block.date, 0.0, 0.0, 40.0, 9.0),
        ("MATERIAL", &material, 40.0, 27.0, 40.0, 9.0),
        ("SCALE", &scale, 40.0, 18.0, 24.0, 9.0),
        ("UNITS", &units, 64.0, 18.0, 16.0, 9.0),
        (symbol, &None, 40.0, 0.0, 40.0, 18.0),
        ("COMPANY", &block.company, 80.0, 27.0, 100.0, 9.0),
        ("TITLE", &block.title, 80.0, 9.0, 100.0, 18.0),
        ("SIZE", &size, 80.0, 0.0, 18.0, 9.0),
        ("DRAWING NO.", &block.drawing_number, 98.0, 0.0, 64.0, 9.0),
        ("REV", &block.revision, 162.0, 0.0, 18.0, 9.0),
    ];
    for (caption, value, left, bottom, width, height) in cells {
        let corner = whole.min + dvec2(left, bottom);
        let sides = [dvec2(0.0, height), dvec2(width, height), dvec2(width, 0.0)];
        ink.stroke(
            Layer::TitleBlock,
            Curve::Path(sides.map(|to| corner + to).to_vec()),
        );
        ink.text(
            Layer::TitleBlock,
            Text::new(caption, corner + dvec2(1.2, height - 2.6), 1.5),
        );
        if let Some(value) = value {
            let mut text = Text::new(value, corner + dvec2(2.0, height * 0.5 - 2.8), height * 0.3);
            text.height *= ((width - 4.0) / text.width()).min(1.0);
            ink.text(Layer::TitleBlock, text);
        }
    }
    projection_symbol(&mut ink, whole.min + dvec2(60.0, 7.5), facts.projection);
    ink
}

/// A cut-off cone and its narrow end, which is drawn beside that end in third angle, and beyond the
/// wide end in first angle.
fn projection_symbol(ink: &mut Ink, middle: DVec2, projection: Projection) {
    let side = if projection == Projection::ThirdAngle {
        -1.0
    } else {
        1.0
    };
    let end = middle + DVec2::X * 6.0 * side;
    let cone = middle - DVec2::X * 6.0 * side;
    for radius in [2.0, 4.0] {
        ink.stroke(Layer::TitleBlock, Curve::circle(end, radius));
    }
    let corners = [
        (-4.0, -2.0),
        (4.0, -4.0),
        (4.0, 4.0),
        (-4.0, 2.0),
        (-4.0, -2.0),
    ];
    ink.stroke(
        Layer::TitleBlock,
        Curve::Path(corners.map(|(x, y)| cone + dvec2(x, y)).to_vec()),
    );
    ink.line(
        Layer::TitleBlock,
        middle - DVec2::X * 12.0,
        middle + DVec2::X * 12.0,
    );
}

/// The largest usual scale at which something fits in some room.
pub(crate) fn fitting_scale(size: DVec2, room: DVec2) -> f64 {
    let most = (room / size).min_element().clamp(1e-4, 1e3);
    let decade = 10f64.powi(most.log10().floor() as i32);
    [5.0, 2.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|scale| *scale <= most)
        .unwrap_or(decade)
}

/// The part of the sheet that views are laid out in: above the title block.
pub(crate) fn field(size: SheetSize) -> Area {
    Area {
        min: dvec2(MARGIN, MARGIN + BLOCK.y),
        max: border(size).max,
    }
}

/// The scale and the centres of the four standard views, for a model whose box has the sides
/// `model` and whose isometric view has the size `pictorial`.
pub(crate) fn standard_views(
    size: SheetSize,
    projection: Projection,
    model: DVec3,
    pictorial: DVec2,
) -> (f64, [(View, DVec2); 4]) {
    let field = field(size);
    let front = model.truncate();
    let beside = pictorial.max(DVec2::splat(model.z));
    let scale = fitting_scale(front + beside, field.size() - 3.0 * CLEARANCE);
    let gap = (field.size() - (front + beside) * scale) / 3.0;
    let (near, far) = (
        gap + front * scale / 2.0,
        field.size() - gap - beside * scale / 2.0,
    );
    // In first angle the top view is below the front, and the left view is to its right.
    let (side, [front_y, top_y]) = match projection {
        Projection::ThirdAngle => (View::Right, [near.y, far.y]),
        Projection::FirstAngle => (View::Left, [near.y, far.y].map(|y| field.size().y - y)),
    };
    let views = [
        (View::Front, near.x, front_y),
        (View::Top, near.x, top_y),
        (side, far.x, front_y),
        (View::Isometric, far.x, top_y),
    ];
    (
        scale,
        views.map(|(view, x, y)| (view, (field.min + dvec2(x, y)).round())),
    )
}
