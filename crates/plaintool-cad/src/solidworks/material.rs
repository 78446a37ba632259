//! What parts are made of. SolidWorks weighs one that has no material as if it were water.

use plaintool::Result;

use super::api::*;
use super::change::taking_back;
use super::measure::Solid;
use super::session::{Model, refused};
use crate::model::material::Material;
use crate::model::report::DocumentKind;

/// The custom property that names a material which is not from SolidWorks' library.
const MATERIAL: &str = "Material";
/// The custom property that tells a chosen density of 1000 kg/m³ from the default.
const CHOSEN_DENSITY: &str = "MaterialDensity";
/// The density of a part that was given none: water's, which the vendor's help gives as 1.0.
const DEFAULT_DENSITIES: [f64; 2] = [1000.0, 1.0];

fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6
}

/// Whether each body has a material of its own, or a part that has a density.
pub(super) fn have_densities(solids: &[Solid]) -> Result<bool> {
    for Solid { part, body, .. } in solids {
        if !part.has_density()?
            && body
                .GetMaterialPropertyName("", &mut String::new())?
                .is_empty()
        {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Model<'_> {
    /// A part's material, or the one that all of an assembly's parts are made of.
    pub(super) fn material(&self) -> Result<Option<String>> {
        if self.kind != DocumentKind::Part {
            let solids = self.solids()?;
            let names = solids.iter().map(|solid| solid.part.material());
            let mut names = names.collect::<Result<Vec<_>>>()?;
            names.dedup();
            return Ok(names.pop().flatten().filter(|_| names.is_empty()));
        }
        match self.library_material()? {
            // Templates fill the property in, as with "Material <not specified>", and set no density.
            None if self.has_density()? => self.property(MATERIAL),
            name => Ok(name),
        }
    }

    fn library_material(&self) -> Result<Option<String>> {
        let part = self.doc.cast::<Part>();
        let name = part.GetMaterialPropertyName2("", &mut String::new())?;
        Ok(Some(name).filter(|name| !name.is_empty()))
    }

    fn density(&self) -> Result<f64> {
        self.doc
            .Extension()?
            .GetUserPreferenceDouble(swMaterialPropertyDensity, swDetailingNoOptionSpecified)
    }

    /// Whether someone chose the part's density.
    fn has_density(&self) -> Result<bool> {
        let density = self.density()?;
        let is_it = |other| is_same(density, other);
        Ok(!DEFAULT_DENSITIES.into_iter().any(is_it)
            || self.library_material()?.is_some()
            || self
                .property(CHOSEN_DENSITY)?
                .is_some_and(|chosen| chosen.parse().is_ok_and(is_it)))
    }

    /// A material from the library would override the density, so it is taken off.
    pub(super) fn set_material(&self, material: &Material) -> Result<()> {
        let part = self.doc.cast::<Part>();
        let extension = self.doc.Extension()?;
        let set = |database: &str, name: &str, density| {
            part.SetMaterialPropertyName2("", database, name)?;
            extension.SetUserPreferenceDouble(
                swMaterialPropertyDensity,
                swDetailingNoOptionSpecified,
                density,
            )
        };
        let mut own_database = String::new();
        let own_name = part.GetMaterialPropertyName2("", &mut own_database)?;
        let own_density = self.density()?;
        let apply = || {
            set("", "", material.density)?;
            if !is_same(self.density()?, material.density) {
                return Err(refused("SolidWorks kept the part's density as it was."));
            }
            self.set_property(CHOSEN_DENSITY, &material.density.to_string())?;
            self.set_property(MATERIAL, &material.name)
        };
        apply().map_err(|error| taking_back(error, set(&own_database, &own_name, own_density)))
    }
}
