//! What a part is made of.

use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

/// Typical densities in kg/m³. Grades differ by a few percent, so a caller can give its own.
const DENSITIES: &[(&str, f64)] = &[
    ("steel", 7850.0),
    ("stainless steel", 8000.0),
    ("cast iron", 7200.0),
    ("aluminum", 2700.0),
    ("aluminium", 2700.0),
    ("titanium", 4510.0),
    ("brass", 8500.0),
    ("copper", 8960.0),
    ("ABS", 1040.0),
    ("PLA", 1240.0),
    ("PETG", 1270.0),
    ("nylon", 1140.0),
    ("polycarbonate", 1200.0),
    ("acrylic", 1190.0),
];

/// A known material's density. A metal may have a grade, as in "aluminium 6061-T6"; a plastic may
/// not, since one such as "nylon GF30" is filled, and far denser.
fn density_of(name: &str) -> Option<f64> {
    const LIGHTEST_METAL: f64 = 2700.0;
    let look_up = |name: &str| {
        let known = DENSITIES
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map(|(_, density)| *density)
    };
    let words = name.split_whitespace();
    let ungraded: Vec<_> = words
        .filter(|word| !word.contains(char::is_numeric))
        .collect();
    look_up(name).or(look_up(&ungraded.join(" ")).filter(|density| *density >= LIGHTEST_METAL))
}

/// A named material.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// What it is called.
    pub name: String,
    /// Its density in kg/m³.
    pub density: f64,
}

impl Material {
    /// The material with this name, whose density is looked up unless it is given.
    pub fn new(name: &str, density: Option<f64>) -> Result<Self> {
        let name = name.trim();
        let density = density.or_else(|| density_of(name)).ok_or_else(|| {
            let names: Vec<_> = DENSITIES.iter().map(|(name, _)| *name).collect();
            Error::not_found(format!(
                "No density is known for {name:?}. Give `density` in kg/m³, or use one of: {}.",
                names.join(", ")
            ))
        })?;
        let material = Self {
            name: name.to_owned(),
            density,
        };
        material.check()?;
        Ok(material)
    }

    /// Refuses a density that no solid has. The lower limit catches one given in g/cm³.
    pub fn check(&self) -> Result<()> {
        if (25.0..=25_000.0).contains(&self.density) {
            return Ok(());
        }
        Err(Error::invalid_input(format!(
            "The density must be from 25 to 25000 kg/m³, not {}. Steel's 7.85 g/cm³ is 7850.",
            self.density
        )))
    }
}
