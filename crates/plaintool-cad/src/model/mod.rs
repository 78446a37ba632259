//! The vocabulary that tools and adapters share. Lengths are millimetres and angles are degrees.

pub mod assembly;
pub mod constraint;
pub mod definition;
pub mod dimension;
pub mod drawing;
pub mod geometry;
pub mod material;
pub mod output;
pub mod report;
pub mod sketch;
pub mod topology;

/// The smallest length that a feature or a sketch entity may have.
pub const MIN_LENGTH: f64 = 0.001;
/// The largest length, and the furthest that a coordinate may be from the origin.
pub const MAX_LENGTH: f64 = 1_000_000.0;
