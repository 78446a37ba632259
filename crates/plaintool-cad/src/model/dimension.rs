//! The numbers that drive a model, and the values that each may take.

use plaintool::prelude::*;

use super::geometry::tidy;
use super::{MAX_LENGTH, MIN_LENGTH};

/// The most instances that a pattern may have.
pub const MAX_INSTANCES: u32 = 1000;

/// What a dimension measures, which decides the values that it may take.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    /// A size, above zero.
    Length,
    /// A coordinate or an offset, of either sign.
    Position,
    /// An angle between these limits.
    Angle(f64, f64),
    /// A whole number from this minimum.
    Count(u32),
}

impl Quantity {
    /// The unit that results show.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Length | Self::Position => "mm",
            Self::Angle(..) => "deg",
            Self::Count(_) => "count",
        }
    }

    /// Refuses a value that `what` cannot have.
    pub fn check(self, what: &str, value: f64) -> Result<()> {
        let (min, max) = match self {
            Self::Length => (MIN_LENGTH, MAX_LENGTH),
            Self::Position => (-MAX_LENGTH, MAX_LENGTH),
            Self::Angle(min, max) => (min, max),
            Self::Count(min) => (min.into(), MAX_INSTANCES.into()),
        };
        let whole = matches!(self, Self::Count(_));
        if (min..=max).contains(&value) && (!whole || value.fract() == 0.0) {
            return Ok(());
        }
        let range = if whole {
            format!("a whole number from {min} to {max}")
        } else {
            format!("from {min} to {max} {}", self.unit())
        };
        Err(Error::invalid_input(format!(
            "The {what} must be {range}, not {}.",
            tidy(value)
        )))
    }
}

/// One dimension of a feature or of a sketch entity.
#[derive(Debug, Clone, PartialEq)]
pub struct Dimension {
    /// The 1 of `D1`.
    pub number: u32,
    /// What it sets, such as "depth" or "radius of Circle1".
    pub meaning: String,
    /// What it measures.
    pub quantity: Quantity,
    /// Its present value.
    pub value: f64,
}

impl Dimension {
    /// Refuses a value outside the dimension's range.
    pub fn check(&self, value: f64) -> Result<()> {
        self.quantity.check(&self.meaning, value)
    }

    /// The dimension as results show it, for the feature that owns it.
    pub fn describe(&self, feature: &str) -> DimensionInfo {
        DimensionInfo {
            name: format!("D{}@{feature}", self.number),
            meaning: self.meaning.clone(),
            value: tidy(self.value),
            unit: self.quantity.unit().to_owned(),
        }
    }
}

/// Splits `D1@Boss-Extrude1` into its number and its feature's name.
pub fn split_name(name: &str) -> Option<(u32, &str)> {
    let (number, feature) = name.trim().split_once('@')?;
    Some((number.strip_prefix(['D', 'd'])?.parse().ok()?, feature))
}

/// A named dimension and its value.
#[data]
#[derive(Debug, Clone)]
pub struct DimensionInfo {
    /// Full name, such as "D1@Boss-Extrude1".
    pub name: String,
    /// What it sets, such as "depth" or "radius of Circle1".
    pub meaning: String,
    /// Present value, in its unit.
    pub value: f64,
    /// One of "mm", "deg" and "count".
    pub unit: String,
}
