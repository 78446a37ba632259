//! However the input is cut into reads, its lines are those of a plain split, and the id that is
//! salvaged from a valid message is the one that a JSON parser finds.

#![no_main]

#[path = "../../../crates/plaintool/src/wire/stdio/lines.rs"]
mod lines;
#[path = "../../../crates/plaintool/src/wire/stdio/salvage.rs"]
mod salvage;

use std::io::{self, Read};

use lines::{Lines, Next};
use salvage::Salvage;
use serde_json::Value;

/// Gives at most so many bytes for each read.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [step, limit, input @ ..] = data else {
        return;
    };
    let limit = usize::from(*limit);
    let mut lines = Lines::new(Trickle(input, usize::from(*step) + 1), limit);
    let mut expected = input
        .split_inclusive(|byte| *byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    loop {
        match lines.next() {
            Next::NeedsInput => lines.fill(),
            Next::End => break assert_eq!(expected.next(), None),
            Next::TooLong(salvage) => {
                let line = expected.next().unwrap();
                assert!(line.len() > limit);
                assert_eq!(salvage.request_id(), Salvage::of(line).request_id());
            }
            Next::Line(line) => {
                let whole = expected.next().unwrap();
                assert!(whole.len() <= limit && whole.trim_ascii().ends_with(line));
                // A key that is spelt with an escape is not recognised.
                if let (Ok(message), false) = (
                    serde_json::from_slice::<Value>(line),
                    line.windows(2).any(|pair| pair == b"\\u"),
                ) {
                    let is_request = message.get("result").or(message.get("error")).is_none();
                    let id = message
                        .get("id")
                        .filter(|id| is_request && (id.is_string() || id.is_number()));
                    assert_eq!(Salvage::of(line).request_id().as_ref(), id);
                }
            }
        }
    }
});
