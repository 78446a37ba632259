//! Puts one-line JSON inside a JSON string.
//!
//! Such text has no control characters, but every few bytes is a quote, at which a general escaper
//! leaves its fast path. This spreads eight bytes at a time with one shuffle, whatever they hold.

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

const LANES: usize = 16;
const HALF: usize = LANES / 2;
const BLOCK: usize = 8 * LANES;

/// For each set of marked bytes among eight, the lane that each byte of their escaped form comes
/// from. A lane past the last stands for a backslash.
static SPREADS: [[u8; LANES]; 1 << HALF] = {
    let mut spreads = [[LANES as u8; LANES]; 1 << HALF];
    let mut entry = 0;
    while entry < HALF << HALF {
        let (marks, lane) = (entry / HALF, entry % HALF);
        let backslashes = (marks % (2 << lane)).count_ones() as usize;
        spreads[marks][lane + backslashes] = lane as u8;
        entry += 1;
    }
    spreads
};

/// Appends `json` with a backslash before each quote and backslash.
pub(super) fn write_escaped(json: &[u8], out: &mut Vec<u8>) {
    dispatch!(Level::new(), simd => escape(simd, json, out));
}

#[inline(always)]
fn escape<S: Simd>(simd: S, json: &[u8], out: &mut Vec<u8>) {
    let backslashes = u8x16::splat(simd, b'\\');
    let (mut source, mut escaped) = ([0; BLOCK], [0; 2 * BLOCK + LANES]);
    for block in json.chunks(BLOCK) {
        // What follows the last block is spread too, and then cut off.
        let padded = match block.as_array() {
            Some(whole) => whole,
            None => {
                source[..block.len()].copy_from_slice(block);
                &source
            }
        };
        let mut length = 0;
        for piece in padded.as_chunks().0 {
            let bytes = u8x16::simd_from(simd, *piece);
            let marks = (bytes.simd_eq(b'"') | bytes.simd_eq(backslashes)).to_bitmask();
            for first in [0, HALF] {
                let marks = (marks >> first) as u8;
                let lanes = u8x16::simd_from(simd, SPREADS[usize::from(marks)]) + first as u8;
                let spread = bytes.concat_swizzle_dyn(backslashes, lanes);
                spread.store_slice(&mut escaped[length..][..LANES]);
                length += HALF + marks.count_ones() as usize;
            }
        }
        out.extend_from_slice(&escaped[..length - (BLOCK - block.len())]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn text_is_escaped_as_serde_json_escapes_it(text in r#"["\\]{0,100}|["\\aé😀 ]{0,1100}|[a-z"]{0,70}"#) {
            for level in [Level::new(), Level::baseline()] {
                let mut escaped = vec![b'"'];
                dispatch!(level, simd => escape(simd, text.as_bytes(), &mut escaped));
                escaped.push(b'"');
                assert_eq!(escaped, serde_json::to_vec(&text).unwrap());
            }
        }
    }
}
