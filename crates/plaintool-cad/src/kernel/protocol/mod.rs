//! What the server and its worker process say to each other.
//!
//! Both ends are the same executable, so the messages need no version.

pub(crate) mod query;

use std::io::{self, Read, Write};
use std::sync::Arc;

use glam::DVec3;
use query::Query;
use serde::{Deserialize, Serialize};

use super::naming::FeatureId;
use super::part::Feature;
use crate::model::geometry::{Axis, Bounds, Frame};
use crate::model::output::{Format, Shot};
use crate::model::report::{Rebuild, Size};

/// Tells the open documents apart in the worker.
pub(crate) type DocumentKey = u64;

/// What the worker says before it takes requests.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Greeting {
    /// The kernel is loaded.
    Ready,
    /// The kernel is not in the cache. Another greeting follows.
    Compiling,
    /// The kernel has been compiled. The worker exits, to give back the compiler's memory.
    Compiled,
}

/// Something to do with one document, and what is answered.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Keep the first `keep` features and build these after them, all or nothing: [`Rebuilt`].
    Rebuild {
        keep: usize,
        features: Vec<Arc<Feature>>,
    },
    /// Free its geometry: nothing.
    Forget,
    /// For each face or edge id, a lasting reference to it: `Vec<Option<Link>>`.
    Identify(Vec<String>),
    /// Where a sketch, plane or axis is: [`Datum`].
    Locate(FeatureId),
    /// Every face, after the feature that made it: `Vec<(FeatureId, FaceInfo)>`.
    Faces,
    /// Every edge: `Vec<EdgeInfo>`.
    Edges,
    /// The shortest distance between two faces or edges: `f64`.
    Distance([String; 2]),
    /// [`Integrals`].
    Integrals,
    /// A mesh's number of triangles, with the file attached: `Option<usize>`.
    Export { format: Format, name: String },
    /// A `Legend`, with the PNG attached.
    Draw(Shot),
    /// Something about any of the parts that have been built.
    Scene(Query),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Rebuilt {
    pub size: Size,
    pub cost: Rebuild,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Datum {
    pub plane: Option<Frame>,
    pub axis: Option<Axis>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Integrals {
    pub area: f64,
    pub centroid: DVec3,
    pub bounds: Bounds,
}

/// Why a request was not carried out.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub cause: Cause,
    /// Whole sentences for the caller, except after [`Cause::Kernel`] and [`Cause::Crash`].
    pub message: String,
    /// The feature that could not be built.
    pub feature: Option<FeatureId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// What was asked for makes no valid solid.
    Geometry,
    /// A sketch is not fit for the feature.
    Profile,
    /// The feature would leave the part as it is.
    NoEffect,
    /// A face or an edge is gone.
    Lost,
    /// The part has no body.
    Empty,
    /// The kernel refused an operation, in its own words.
    Kernel,
    /// The kernel trapped, and the worker must be replaced.
    Crash,
}

impl Cause {
    pub(crate) fn because(self, message: impl Into<String>) -> Failure {
        Failure {
            cause: self,
            message: message.into(),
            feature: None,
        }
    }
}

pub(crate) type Outcome<T> = Result<T, Failure>;

/// A JSON value, and a file that would be wasteful to put inside it.
#[derive(Debug, Default)]
pub(crate) struct Message {
    pub json: Vec<u8>,
    pub attachment: Vec<u8>,
}

impl Message {
    pub(crate) fn new(value: &impl Serialize) -> Self {
        let json = serde_json::to_vec(value).expect("messages have only string keys");
        Self {
            json,
            attachment: Vec::new(),
        }
    }

    pub(crate) fn write(&self, pipe: &mut impl Write) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(16 + self.json.len() + self.attachment.len());
        for part in [&self.json, &self.attachment] {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        pipe.write_all(&bytes)?;
        pipe.flush()
    }

    pub(crate) fn read(pipe: &mut impl Read) -> io::Result<Self> {
        let mut part = || {
            let mut length = [0; 8];
            pipe.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            let mut bytes = Vec::new();
            if pipe.by_ref().take(length).read_to_end(&mut bytes)? as u64 == length {
                Ok(bytes)
            } else {
                Err(io::Error::from(io::ErrorKind::UnexpectedEof))
            }
        };
        Ok(Self {
            json: part()?,
            attachment: part()?,
        })
    }
}
