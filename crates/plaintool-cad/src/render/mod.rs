//! Draws a mesh as a shaded picture with outlines, in software.

mod camera;
mod canvas;
mod labels;
mod raster;
mod section;

use camera::Camera;
use canvas::{Canvas, Color};
use glam::{Mat3, Vec3, Vec3Swizzles, vec2};
use raster::Raster;
use section::Section;

use crate::mesh::Mesh;
use crate::model::output::{Legend, Shot};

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

/// What was labelled, and the PNG.
pub(crate) fn picture(mesh: &Mesh, shot: Shot, marks: &Marks) -> (Legend, Vec<u8>) {
    let (width, height) = (shot.width as usize, shot.height as usize);
    let camera = Camera::fitting(
        shot.view.axes().as_mat3(),
        &mesh.positions,
        width * SAMPLES,
        height * SAMPLES,
    );
    let section = shot.section.then(|| Section::through_middle(mesh, &camera));
    let raster = Raster::of(mesh, &camera, section.as_ref());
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
