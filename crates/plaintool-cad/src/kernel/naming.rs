//! Names for faces and edges that outlast a rebuild.
//!
//! A face is named for where it came from: `3/Line1` is the side that feature 3 made from its
//! sketch's Line1, and `5.2/3/Line1` is the copy of it in instance 2 of feature 5. An edge is named
//! by its two faces. Saved files hold these names, so how they are made is part of the file format.

use serde::{Deserialize, Serialize};

/// Identifies a feature whatever it is called. Ids rise along the tree.
pub(crate) type FeatureId = u32;

/// Crockford's alphabet, which leaves out the letters that a picture makes look like digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// The characters of an id after its prefix, unless two ids would then be the same.
pub(crate) const SHORT_ID: usize = 5;
/// The characters of a whole digest.
pub(crate) const LONG_ID: usize = 12;

/// A lasting reference to a face or an edge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Selector {
    /// The face's name, or the names of the edge's two faces.
    pub faces: Vec<String>,
    /// If several pieces bear that name, the neighbouring faces that set this one apart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    /// If even those are shared, its place by position, and how many share them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<(usize, usize)>,
}

/// The features that a face's name mentions, latest first.
pub(crate) fn makers(name: &str) -> impl Iterator<Item = FeatureId> {
    name.split('/')
        .map_while(|step| step.split('.').next()?.parse().ok())
}

/// Orders names so that the oldest comes first.
pub(crate) fn age(name: &str) -> (Option<FeatureId>, &str) {
    (makers(name).next(), name)
}

/// A fixed-length stand-in for some bytes: FNV-1a, mixed so that every character depends on all.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    let fold = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = bytes.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, fold);
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (1..=LONG_ID)
        .map(|place| char::from(ALPHABET[(hash >> (64 - 5 * place)) as usize % 32]))
        .collect()
}

/// Whether a caller's word has the form of a face's or an edge's id.
pub(crate) fn is_id(word: &str) -> bool {
    match word.trim().to_ascii_uppercase().as_bytes() {
        [b'F' | b'E', b'-', rest @ ..] => {
            [SHORT_ID, LONG_ID].contains(&rest.len()) && rest.iter().all(u8::is_ascii_alphanumeric)
        }
        _ => false,
    }
}
