//! The result of `tools/call` as bytes. Both lanes use these.

use crate::{Result, define::Output};

/// Appends the members of the result object, without its braces.
pub(super) fn write_members(outcome: &Result<Output>, out: &mut Vec<u8>) {
    out.extend_from_slice(br#""content":[{"type":"text","text":""#);
    match outcome {
        Ok(Output { json, content }) => {
            out.reserve(json.len() * 5 / 2 + 64);
            write_escaped(json.as_bytes(), out);
            out.extend_from_slice(br#""}"#);
            for block in content {
                out.push(b',');
                out.extend_from_slice(block.to_wire().to_string().as_bytes());
            }
            out.extend_from_slice(br#"],"structuredContent":"#);
            out.extend_from_slice(json.as_bytes());
            out.extend_from_slice(br#","isError":false"#);
        }
        // No `structuredContent`: clients would hold it to the schema of a success.
        Err(error) => {
            write_escaped(error.to_json().as_bytes(), out);
            out.extend_from_slice(br#""}],"isError":true"#);
        }
    }
}

/// How many bytes are searched, and copied, in one piece.
const STEP: usize = 32;

/// Appends one-line JSON as the inside of a JSON string.
///
/// Such text has no control characters, but every few bytes is a quote, at which a general escaper
/// leaves its fast path. This finds a step's quotes at once, and makes only copies of a fixed size.
fn write_escaped(json: &[u8], out: &mut Vec<u8>) {
    const BLOCK: usize = 15 * STEP;
    // With room for copies that run past the end of a block.
    let (mut source, mut escaped) = ([0; BLOCK + STEP], [0; 2 * (BLOCK + STEP)]);
    for block in json.chunks(BLOCK) {
        source[..block.len()].copy_from_slice(block);
        source[block.len()..][..STEP].fill(0);
        let mut added = 0;
        let steps = &source.as_chunks::<STEP>().0[..block.len().div_ceil(STEP)];
        for (start, step) in (0..).step_by(STEP).zip(steps) {
            escaped[start + added..][..STEP].copy_from_slice(step);
            let mut marks = marks(step);
            while marks != 0 {
                let at = start + marks.trailing_zeros() as usize;
                marks &= marks - 1;
                let target = &mut escaped[at + added..][..=STEP];
                target[0] = b'\\';
                target[1..].copy_from_slice(&source[at..][..STEP]);
                added += 1;
            }
        }
        out.extend_from_slice(&escaped[..block.len() + added]);
    }
}

/// A bit for each quote and backslash.
fn marks(step: &[u8; STEP]) -> u32 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = *step;
    for byte in &mut flags {
        *byte = u8::from(*byte == b'"' || *byte == b'\\');
    }
    let gathered = |word: &[u8; 8]| (u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56) as u32;
    let words = flags.as_chunks().0.iter().rev();
    words.fold(0, |marks, word| marks << 8 | gathered(word))
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn text_is_escaped_as_serde_json_escapes_it(text in r#"["\\]{0,1100}|["\\aé😀 ]{0,1100}|[a-z"]{0,70}"#) {
            let mut escaped = vec![b'"'];
            super::write_escaped(text.as_bytes(), &mut escaped);
            escaped.push(b'"');
            assert_eq!(escaped, serde_json::to_vec(&text).unwrap());
        }
    }
}
