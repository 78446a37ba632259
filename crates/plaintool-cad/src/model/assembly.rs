//! Components, mates and what is measured of an assembly.
//!
//! A component inside a sub-assembly is named by its path, such as `hinge-1/pin-2`. A face or an
//! edge of an assembly is named by its component's path and its own id: `hinge-1/pin-2/F-3K9QD`.

use glam::{DAffine3, DMat3, DVec3, EulerRot};
use plaintool::prelude::*;

use super::geometry::{rounded, triple};
use super::report::{DocumentKind, MeasuredChange};

/// A component to add.
#[data]
#[derive(Debug, Clone)]
pub struct NewComponent {
    /// The saved part, assembly or STEP file, in the workspace.
    pub file_path: String,
    /// Its origin's X, in mm.
    #[arg(default = 0.0, range = -1e6..=1e6)]
    pub x: f64,
    /// Its origin's Y, in mm.
    #[arg(default = 0.0, range = -1e6..=1e6)]
    pub y: f64,
    /// Its origin's Z, in mm.
    #[arg(default = 0.0, range = -1e6..=1e6)]
    pub z: f64,
    /// Degrees that it is turned about the assembly's X, then Y, then Z.
    pub rotation: Option<[f64; 3]>,
    /// Whether mates must leave it where it is. If omitted, only the first component is fixed.
    pub fixed: Option<bool>,
}

impl NewComponent {
    /// The transform from the component's coordinates to the assembly's.
    pub fn placement(&self) -> DAffine3 {
        let turn = turn_by(self.rotation.unwrap_or_default());
        DAffine3::from_mat3_translation(turn, DVec3::new(self.x, self.y, self.z))
    }
}

/// Where a component is to go. What is left out stays as it is.
#[data]
#[derive(Debug, Clone)]
pub struct ComponentMove {
    /// Its name, such as "bolt-1".
    pub component: String,
    /// New X of its origin, in mm.
    #[arg(range = -1e6..=1e6)]
    pub x: Option<f64>,
    /// New Y of its origin, in mm.
    #[arg(range = -1e6..=1e6)]
    pub y: Option<f64>,
    /// New Z of its origin, in mm.
    #[arg(range = -1e6..=1e6)]
    pub z: Option<f64>,
    /// New degrees about the assembly's X, then Y, then Z, from the way that it was modelled.
    pub rotation: Option<[f64; 3]>,
    /// Whether later mates must leave it where it is.
    pub fixed: Option<bool>,
}

impl ComponentMove {
    /// The placement that is asked for, given the present one.
    pub fn applied_to(&self, now: DAffine3) -> DAffine3 {
        let at = now.translation;
        let to = DVec3::new(
            self.x.unwrap_or(at.x),
            self.y.unwrap_or(at.y),
            self.z.unwrap_or(at.z),
        );
        DAffine3::from_mat3_translation(self.rotation.map_or(now.matrix3, turn_by), to)
    }
}

fn turn_by(degrees: [f64; 3]) -> DMat3 {
    let [x, y, z] = degrees.map(|angle| (angle % 360.0).to_radians());
    DMat3::from_euler(EulerRot::ZYX, z, y, x)
}

/// Where a component is in its assembly.
#[data]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    /// Its origin as [x, y, z] in mm.
    pub position: [f64; 3],
    /// Degrees about X, then Y, then Z.
    pub rotation: [f64; 3],
}

impl From<DAffine3> for Pose {
    fn from(placement: DAffine3) -> Self {
        let DMat3 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = placement.matrix3;
        let level = x.x.hypot(x.y);
        // After a quarter turn about Y, the turns about X and Z are one, which is given to X.
        let angles = if level < 1e-9 {
            [(-z.y).atan2(y.y), (-x.z).atan2(level), 0.0]
        } else {
            [y.z.atan2(z.z), (-x.z).atan2(level), x.y.atan2(x.x)]
        };
        let degrees = angles.map(|angle| rounded(angle.to_degrees(), 9));
        let rotation = degrees.map(|angle| if angle == -180.0 { 180.0 } else { angle });
        Self {
            position: triple(placement.translation),
            rotation,
        }
    }
}

/// One of an assembly's own components.
#[data]
#[derive(Debug, Clone)]
pub struct PlacedComponent {
    /// Its name in the assembly.
    pub name: String,
    /// The file that it is an instance of.
    pub file_path: String,
    /// Whether it is a part or an assembly.
    pub kind: DocumentKind,
    /// Where it is.
    #[serde(flatten)]
    pub pose: Pose,
    /// Whether mates leave it where it is.
    pub fixed: bool,
    /// Ways, of 6, that it can move while what it is mounted on stays still.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub degrees_of_freedom: Option<u8>,
}

/// A component that has just been added or moved.
#[data]
#[derive(Debug, Clone)]
pub struct ComponentChange {
    /// The component as it now is.
    #[serde(flatten)]
    pub component: PlacedComponent,
    /// Names of the other components that moved with it.
    pub also_moved: Vec<String>,
    /// What it did to the assembly.
    pub measured_change: MeasuredChange,
}

/// The relations that a mate can hold.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "snake_case")]
pub enum MateType {
    /// One lies on the other.
    #[default]
    Coincident,
    /// They share an axis.
    Concentric,
    /// They are parallel and `distance` apart.
    Distance,
    /// They are parallel.
    #[schemars(description = "")]
    Parallel,
    /// They are square to each other.
    #[schemars(description = "")]
    Perpendicular,
    /// Their normals or axes are `angle` apart.
    Angle,
}

impl MateType {
    /// What mates of this type are named after.
    pub fn label(self) -> &'static str {
        match self {
            Self::Coincident => "Coincident",
            Self::Concentric => "Concentric",
            Self::Distance => "Distance",
            Self::Parallel => "Parallel",
            Self::Perpendicular => "Perpendicular",
            Self::Angle => "Angle",
        }
    }
}

/// Which way two parallel normals or axes point.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Alignment {
    /// The same way, as flush faces do.
    Aligned,
    /// Opposite ways, as touching faces do.
    AntiAligned,
}

/// A mate to add.
#[data]
#[derive(Debug, Clone)]
pub struct NewMate {
    /// The relation to hold.
    #[arg(default)]
    pub mate_type: MateType,
    /// The first component's name; inside a sub-assembly, a path such as "hinge-1/pin-1".
    pub component_a: String,
    /// On the first component: a face's or edge's id, Front, Top, Right, X, Y, Z, Origin, or a
    /// reference plane's or axis's name.
    pub entity_a: String,
    /// The second component's name or path.
    pub component_b: String,
    /// On the second component, written like `entity_a`.
    pub entity_b: String,
    /// Which way the normals or axes point. If omitted, two faces meet face to face where they
    /// can, and anything else turns the least.
    pub alignment: Option<Alignment>,
    /// For a distance mate, the gap in mm, along the first entity's normal if it has one.
    #[arg(range = 0.0..=1e6)]
    pub distance: Option<f64>,
    /// For a distance mate, measures against that normal.
    #[arg(default = false)]
    pub flip: bool,
    /// For an angle mate, the angle in degrees.
    #[arg(range = 0.0..=180.0)]
    pub angle: Option<f64>,
}

impl NewMate {
    /// Refuses a value that the mate's type needs and lacks, or has and would ignore.
    pub fn check(&self) -> Result<()> {
        let is_distance = self.mate_type == MateType::Distance;
        let is_angle = self.mate_type == MateType::Angle;
        let is_turned = is_angle || self.mate_type == MateType::Perpendicular;
        // A zero is let through, since callers that fill in every field send one.
        let given = |value: Option<f64>| value.is_some_and(|value| value != 0.0);
        let problem = if is_distance && self.distance.is_none() {
            "A distance mate needs `distance`."
        } else if is_angle && self.angle.is_none() {
            "An angle mate needs `angle`."
        } else if !is_distance && (given(self.distance) || self.flip) {
            "`distance` and `flip` need `mate_type` \"distance\"."
        } else if !is_angle && given(self.angle) {
            "`angle` needs `mate_type` \"angle\"."
        } else if is_turned && self.alignment.is_some() {
            "An angle or perpendicular mate has no `alignment`. Leave it out."
        } else {
            return Ok(());
        };
        Err(Error::invalid_input(problem))
    }
}

/// A mate that has just been added.
#[data]
#[derive(Debug, Clone)]
pub struct AddedMate {
    /// Its name, such as "Concentric1".
    pub name: String,
    /// The alignment that it holds; absent if either will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alignment: Option<Alignment>,
    /// Its two components, as they now are.
    pub components: Vec<PlacedComponent>,
    /// Names of the components that it moved.
    pub moved: Vec<String>,
    /// What it did to the assembly.
    pub measured_change: MeasuredChange,
}

/// Two parts that take up the same space.
#[data]
#[derive(Debug, Clone)]
pub struct Interference {
    /// The names or paths of the two components.
    pub components: [String; 2],
    /// The volume that they share, in mm³.
    pub volume: f64,
    /// The centre of that volume as [x, y, z] in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<[f64; 3]>,
}

/// A line of a bill of materials.
#[data]
#[derive(Debug, Clone)]
pub struct BillItem {
    /// Its item number, from 1.
    pub item: usize,
    /// The part's or sub-assembly's name.
    pub name: String,
    /// Its file.
    pub file_path: String,
    /// How many the assembly has.
    pub quantity: usize,
    /// Its material; absent if it has none, or several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// The mass of one, in kg; absent while any part of it has no material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit_mass: Option<f64>,
    /// The mass of all, in kg.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_mass: Option<f64>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reported_rotation_gives_back_the_same_turn() {
        let angles = [-180.0, -90.0, -33.0, 0.0, 90.0, 140.0];
        for (x, y) in angles.iter().flat_map(|x| angles.map(|y| (*x, y))) {
            for z in angles {
                let turn = turn_by([x, y, z]);
                let reported = Pose::from(DAffine3::from_mat3(turn)).rotation;
                assert!(
                    turn_by(reported).abs_diff_eq(turn, 1e-9),
                    "{x} {y} {z}: {reported:?}"
                );
            }
        }
    }
}
