//! The one boundary between our millimetres and degrees and SolidWorks' metres and radians.

use glam::{DAffine3, DMat3, DVec2, DVec3};
use plaintool_com::{Argument, Value};

#[cfg(test)]
use super::Type;
use super::values::{Input, Output};

const MM_PER_METRE: f64 = 1000.0;

/// A length.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Mm(pub f64);

/// An angle.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Degrees(pub f64);

/// An area in mm².
pub(crate) struct Area(pub f64);

/// A volume in mm³.
pub(crate) struct Volume(pub f64);

impl Mm {
    /// For a member whose unit depends on its other arguments.
    pub(crate) fn to_system(self) -> f64 {
        self.0 / MM_PER_METRE
    }

    pub(crate) fn from_system(metres: f64) -> Self {
        Self(metres * MM_PER_METRE)
    }
}

impl Degrees {
    /// For a member whose unit depends on its other arguments.
    pub(crate) fn to_system(self) -> f64 {
        self.0.to_radians()
    }

    pub(crate) fn from_system(radians: f64) -> Self {
        Self(radians.to_degrees())
    }
}

scalar!(Mm, Double, F64, |length| length.to_system(), |metres| {
    Mm::from_system(metres)
});
scalar!(Degrees, Double, F64, |angle| angle.to_system(), |radians| {
    Degrees::from_system(radians)
});
scalar!(
    Area,
    Double,
    F64,
    |area| area.0 / MM_PER_METRE.powi(2),
    |area| Area(area * MM_PER_METRE.powi(2))
);
scalar!(
    Volume,
    Double,
    F64,
    |volume| volume.0 / MM_PER_METRE.powi(3),
    |volume| Volume(volume * MM_PER_METRE.powi(3))
);

/// An array of at least `N` doubles in SolidWorks' units, whose meanings go by their places.
#[derive(Debug, Clone)]
pub(crate) struct Numbers<const N: usize>(Vec<f64>);

impl<const N: usize> Numbers<N> {
    /// One that has no unit of length, such as a mass or a curve's parameter.
    pub(crate) fn plain(&self, index: usize) -> f64 {
        self.0[index]
    }

    pub(crate) fn length(&self, index: usize) -> f64 {
        self.0[index] * MM_PER_METRE
    }

    pub(crate) fn area(&self, index: usize) -> f64 {
        self.0[index] * MM_PER_METRE.powi(2)
    }

    pub(crate) fn volume(&self, index: usize) -> f64 {
        self.0[index] * MM_PER_METRE.powi(3)
    }

    pub(crate) fn direction(&self, index: usize) -> DVec3 {
        DVec3::from_slice(&self.0[index..])
    }

    pub(crate) fn point(&self, index: usize) -> DVec3 {
        self.direction(index) * MM_PER_METRE
    }

    /// A point on a sheet.
    pub(crate) fn place(&self, index: usize) -> DVec2 {
        DVec2::from_slice(&self.0[index..]) * MM_PER_METRE
    }

    /// The whole array, as directions.
    pub(crate) fn directions(&self) -> impl Iterator<Item = DVec3> {
        self.0.chunks_exact(3).map(DVec3::from_slice)
    }

    /// The whole array, as points.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.directions().map(|metres| metres * MM_PER_METRE)
    }

    /// An array that holds nothing but lengths.
    pub(crate) fn of_lengths(lengths: impl IntoIterator<Item = f64>) -> Self {
        Self(
            lengths
                .into_iter()
                .map(|length| Mm(length).to_system())
                .collect(),
        )
    }
}

/// A transform is the images of the three axes, the translation, the scale and three spare places.
impl From<Numbers<16>> for DAffine3 {
    fn from(data: Numbers<16>) -> Self {
        Self::from_mat3_translation(
            DMat3::from_cols_slice(&data.0) * data.plain(12),
            data.point(9),
        )
    }
}

impl Numbers<16> {
    pub(crate) fn of_rigid_motion(motion: DAffine3) -> Self {
        let shift = (motion.translation / MM_PER_METRE).to_array();
        Self(
            [
                &motion.matrix3.to_cols_array()[..],
                &shift,
                &[1.0, 0.0, 0.0, 0.0],
            ]
            .concat(),
        )
    }
}

impl<const N: usize> Input for Numbers<N> {
    fn argument(&self) -> Argument {
        Value::Doubles(self.0.clone()).into()
    }

    #[cfg(test)]
    fn signature() -> (Type, bool) {
        (Type::Variant, false)
    }
}

impl<const N: usize> Output for Numbers<N> {
    #[cfg(test)]
    const TYPE: Type = Type::Variant;

    fn read(value: Value) -> Option<Self> {
        match value {
            Value::Doubles(numbers) if numbers.len() >= N => Some(Self(numbers)),
            _ => None,
        }
    }
}
