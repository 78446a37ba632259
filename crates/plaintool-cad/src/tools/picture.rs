//! Picturing what has been modelled.

use plaintool::prelude::*;
use plaintool::{Stake, Tool};

use crate::Cad;
use crate::model::output::{Labels, Shot, View};
use crate::workspace::FilePath;

#[data]
struct Snapshot {
    /// Where to look from.
    #[arg(default)]
    view_orientation: View,
    /// Ids to write on the picture.
    #[arg(default)]
    labels: Labels,
    /// Cut away the nearer half, to see bores and walls. Cut material is orange.
    #[arg(default)]
    section: bool,
    /// Width in pixels.
    #[arg(default = 512, range = 128..=2048)]
    width: u32,
    /// Height in pixels.
    #[arg(default = 384, range = 128..=2048)]
    height: u32,
    /// Path in the workspace of a ".png" file to keep it in as well.
    file_path: Option<String>,
}

impl Snapshot {
    fn file(&self, cad: &Cad) -> Result<Option<FilePath>> {
        self.file_path
            .as_ref()
            .map(|path| cad.workspace.target(path, &[".png"]))
            .transpose()
    }
}

#[data]
struct Picture {
    /// The view that is shown.
    view_orientation: View,
    /// The ids written on the picture.
    labelled: Vec<String>,
    /// How many more were visible but found no room; a larger picture fits more.
    crowded_out: usize,
    /// The file that was written, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    file_path: Option<String>,
}

fn replaced_picture(cad: &Cad, _: &Context, input_data: &Snapshot) -> Result<Option<Stake>> {
    Ok(input_data.file(cad)?.and_then(|file| file.loss()))
}

/// Look at the model in a small shaded picture from a standard view, or at a drawing's sheet.
///
/// Use it to see whether the shape is right, with `section` to see inside, or with `labels` to tell
/// which id is which face or edge. For exact sizes, use [`measure_entities`]. Changes: nothing,
/// unless `file_path` is given, when it writes or replaces that file. Returns: a PNG image, and the
/// ids `labelled` on it.
#[tool(overwrites, stable, family = "looking", loses = replaced_picture)]
fn export_image(
    cad: &Cad,
    context: &Context,
    /// How to look. Nothing is required.
    input_data: Snapshot,
) -> Result<WithContent<Picture>> {
    let file = input_data.file(cad)?;
    let view_orientation = input_data.view_orientation;
    let shot = Shot {
        view: view_orientation,
        width: input_data.width,
        height: input_data.height,
        labels: input_data.labels,
        section: input_data.section,
    };
    let (legend, png) = cad.adapter.picture(context, shot)?;
    if let Some(file) = &file {
        file.write(&png)?;
    }
    let file_path = file.map(|file| file.shown().to_owned());
    let picture = Picture {
        view_orientation,
        labelled: legend.labelled,
        crowded_out: legend.crowded_out,
        file_path,
    };
    Ok(WithContent::new(picture).with(Content::image(png, "image/png")))
}

pub(super) fn all() -> Vec<Tool> {
    tools![export_image]
}
