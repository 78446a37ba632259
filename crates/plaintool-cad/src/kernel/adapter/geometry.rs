//! Measuring, picturing and exporting, all of which the worker does.

use plaintool::{Context, Result};

use super::Kernel;
use crate::adapter::Geometry;
use crate::kernel::naming::FeatureId;
use crate::kernel::protocol::{Integrals, Request};
use crate::model::geometry::{rounded, tidy};
use crate::model::material::Material;
use crate::model::output::{Export, Format, Legend, Shot};
use crate::model::report::MassProperties;
use crate::model::topology::{EdgeInfo, FaceInfo};

pub(super) const CUBIC_METRES_PER_MM3: f64 = 1e-9;

impl Geometry for Kernel {
    fn faces(&self, context: &Context) -> Result<Vec<FaceInfo>> {
        if self.is_composite() {
            return self.placed_faces(context);
        }
        let part = self.part()?;
        let (faces, _): (Vec<(FeatureId, FaceInfo)>, _) =
            self.ask(context, part, &Request::Faces)?;
        let named = |(id, face)| FaceInfo {
            feature: part.name_of(id).unwrap_or_default().to_owned(),
            ..face
        };
        Ok(faces.into_iter().map(named).collect())
    }

    fn edges(&self, context: &Context) -> Result<Vec<EdgeInfo>> {
        if self.is_composite() {
            return self.placed_edges(context);
        }
        Ok(self.ask(context, self.part()?, &Request::Edges)?.0)
    }

    fn distance(&self, context: &Context, a: &str, b: &str) -> Result<f64> {
        if self.is_composite() {
            return self.placed_distance(context, a, b);
        }
        let request = Request::Distance([a.to_owned(), b.to_owned()]);
        Ok(rounded(self.ask(context, self.part()?, &request)?.0, 9))
    }

    fn mass_properties(&self, context: &Context) -> Result<MassProperties> {
        if self.is_composite() {
            return self.assembly_mass(context);
        }
        let part = self.part()?;
        let (
            Integrals {
                area,
                centroid,
                bounds,
            },
            _,
        ) = self.ask(context, part, &Request::Integrals)?;
        let size = self.size(context)?;
        let density = part.material.as_ref().map(|material| material.density);
        Ok(MassProperties {
            volume: size.volume,
            surface_area: tidy(area),
            mass: density.map(|density| tidy(size.volume * CUBIC_METRES_PER_MM3 * density)),
            center_of_mass: centroid.to_array().map(|value| rounded(value, 6)),
            bounding_box: bounds.into(),
            bodies: size.bodies,
            material: part.material.as_ref().map(|material| material.name.clone()),
            density,
        })
    }

    fn set_material(&mut self, context: &Context, material: Material) -> Result<()> {
        let mut part = self.part()?.clone();
        part.material = Some(material);
        self.commit(context, part)
    }

    fn picture(&self, context: &Context, shot: Shot) -> Result<(Legend, Vec<u8>)> {
        if self.is_composite() {
            return self.composite_picture(context, shot);
        }
        self.ask(context, self.part()?, &Request::Draw(shot))
    }

    fn export(&self, context: &Context, format: Format) -> Result<Export> {
        if self.is_composite() {
            return self.export_assembly(context, format);
        }
        let request = Request::Export {
            format,
            name: self.active()?.name.clone(),
        };
        let (triangles, bytes) = self.ask(context, self.part()?, &request)?;
        Ok(Export { bytes, triangles })
    }
}
