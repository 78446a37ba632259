//! Files for other programs, written by SolidWorks' own translators.

use std::fs;

use glam::DVec3;
use plaintool::{Error, Result};

use super::api::*;
use super::geometry::add_triangle;
use super::session::{Model, Setting, plain, refused};
use crate::mesh::Mesh;
use crate::model::output::{Export, Fineness, Format};

const STL_HEADER: usize = 84;
const STL_TRIANGLE: usize = 50;

impl Model<'_> {
    /// The document in the format that a file ending stands for.
    ///
    /// SolidWorks overwrites without a word and may stop halfway, so it writes to a scratch folder.
    pub(super) fn translate(&self, ending: &str, settings: &[Setting]) -> Result<Vec<u8>> {
        let parent = self.session.workspace.state_folder();
        let folder = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        let folder = folder.map_err(|error| {
            Error::unavailable(format!(
                "The workspace could not be written to: {}.",
                error.kind()
            ))
        })?;
        // A STEP file names its product after the file.
        let name = self.name()?.replace(
            |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter),
            "_",
        );
        let path = folder.path().join(format!("{name}{ending}"));
        // With something selected, only that would be written.
        self.doc.ClearSelection2(true)?;
        self.session.with_settings(settings, || {
            self.save_as(&plain(&path), swSaveAsOptions_Copy)
        })?;
        let bytes = fs::read(&path).ok().filter(|bytes| !bytes.is_empty());
        bytes.ok_or_else(|| refused("SolidWorks reported success, but wrote no file."))
    }

    pub(super) fn export(&self, format: Format) -> Result<Export> {
        self.some_solids()?;
        let (Format::Stl(fineness) | Format::Glb(fineness)) = format else {
            return Ok(Export {
                bytes: self.translate(".step", &[Setting::Integer(swStepAP, 214)])?,
                triangles: None,
            });
        };
        let stl = self.stl(fineness)?;
        let mesh = read_stl(&stl)
            .ok_or_else(|| refused("SolidWorks did not write a whole binary STL file."))?;
        let bytes = if matches!(format, Format::Glb(_)) {
            mesh.to_glb(&self.name()?)
        } else {
            stl
        };
        Ok(Export {
            bytes,
            triangles: Some(mesh.triangles.len()),
        })
    }

    fn stl(&self, fineness: Fineness) -> Result<Vec<u8>> {
        let settings = [
            Setting::Toggle(swSTLBinaryFormat, true),
            Setting::Toggle(swSTLDontTranslateToPositive, true),
            Setting::Toggle(swSTLComponentsIntoOneFile, true),
            Setting::Toggle(swSTLShowInfoOnSave, false),
            Setting::Toggle(swSTLCheckForInterference, false),
            Setting::Integer(swExportStlUnits, swMM.into()),
            Setting::Integer(swSTLQuality, swSTLQuality_Custom.into()),
            Setting::Double(swSTLDeviation, Mm(fineness.tolerance).to_system()),
            Setting::Double(swSTLAngleTolerance, Degrees(fineness.angle).to_system()),
        ];
        self.translate(".stl", &settings)
    }
}

fn read_stl(bytes: &[u8]) -> Option<Mesh> {
    let (header, body) = bytes.split_at_checked(STL_HEADER)?;
    let count = u32::from_le_bytes(*header.last_chunk()?) as usize;
    if count == 0 || body.len() != count * STL_TRIANGLE {
        return None;
    }
    let mut mesh = Mesh::default();
    for triangle in body.as_chunks::<STL_TRIANGLE>().0 {
        let numbers: Vec<f64> = triangle
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes).into())
            .collect();
        let [normal, corners @ ..] = [0, 3, 6, 9].map(|first| DVec3::from_slice(&numbers[first..]));
        add_triangle(&mut mesh, corners.map(|corner| (corner, normal)), 0);
    }
    Some(mesh)
}
