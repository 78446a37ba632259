//! Draws a mesh as a shaded picture with outlines, in software.

mod canvas;
mod labels;
mod raster;

use canvas::{Canvas, Color};
use glam::{Mat3, Vec3, Vec3Swizzles, vec2};
use raster::{Camera, Raster};

use crate::mesh::Mesh;
use crate::model::output::{Legend, Shot, View};

/// Samples along each side of a pixel.
const SAMPLES: usize = 2;

/// The ids to write on a picture.
pub(crate) enum Marks {
    None,
    /// By the mesh's face numbers.
    Faces(Vec<String>),
    /// Each with points along it, in order of preference.
    Edges(Vec<(String, Vec<Vec3>)>),
}

/// Turns the part's axes into the viewer's: right, up and towards the eye.
fn orientation(view: View) -> Mat3 {
    let (eye, up) = match view {
        View::Isometric => (Vec3::ONE, Vec3::Y),
        View::IsometricBack => (Vec3::NEG_ONE, Vec3::Y),
        View::Front => (Vec3::Z, Vec3::Y),
        View::Back => (Vec3::NEG_Z, Vec3::Y),
        View::Top => (Vec3::Y, Vec3::NEG_Z),
        View::Bottom => (Vec3::NEG_Y, Vec3::Z),
        View::Right => (Vec3::X, Vec3::Y),
        View::Left => (Vec3::NEG_X, Vec3::Y),
    };
    let (eye, right) = (eye.normalize(), up.cross(eye).normalize());
    Mat3::from_cols(right, eye.cross(right), eye).transpose()
}

/// What was labelled, and the PNG.
pub(crate) fn picture(mesh: &Mesh, shot: Shot, marks: &Marks) -> (Legend, Vec<u8>) {
    let (width, height) = (shot.width as usize, shot.height as usize);
    let camera = Camera::fitting(
        orientation(shot.view),
        &mesh.positions,
        width * SAMPLES,
        height * SAMPLES,
    );
    let raster = Raster::of(mesh, &camera);
    let mut canvas = Canvas::from_samples(width, height, SAMPLES, &raster.colors());
    draw_axes(&mut canvas, camera.orientation);
    let legend = labels::write(&mut canvas, &raster, &camera, marks);
    (legend, canvas.to_png())
}

/// Shows which way X, Y and Z point, in the lower left corner.
fn draw_axes(canvas: &mut Canvas, orientation: Mat3) {
    const AXES: [(&str, Vec3, Color); 3] = [
        ("X", Vec3::X, [200, 40, 40]),
        ("Y", Vec3::Y, [20, 140, 50]),
        ("Z", Vec3::Z, [40, 80, 210]),
    ];
    let origin = vec2(32.0, canvas.size().y - 32.0);
    for (name, axis, color) in AXES {
        let along = (orientation * axis).xy() * vec2(1.0, -1.0);
        if along.length() > 0.1 {
            canvas.line(origin, origin + along * 19.0, color);
            canvas.text(
                origin + along * 19.0 + along.normalize() * 7.0 - 4.0,
                name,
                color,
            );
        }
    }
}
