//! How a comparison of two versions is worded, in text and in HTML.

use plaintool_report::{Tone, count};

use super::some_of;
use crate::{Comparison, Outcome, Paired};

/// Even when all go the same way, fewer changed cases than this are never significant.
const FEWEST_CHANGES: usize = 6;

impl Comparison<'_> {
    pub(super) const HEADINGS: [&'static str; 7] =
        ["", "old", "new", "won", "lost", "p", "the new tools are"];

    /// The rows under [`Self::HEADINGS`], each with the tone of its conclusion.
    pub(super) fn rows(&self) -> [(Tone, [String; 7]); 2] {
        let row = |name: &str, paired: &Paired| {
            let (tone, conclusion) = match paired.is_significant() {
                false => (Tone::Plain, "not told apart from noise"),
                true if paired.is_regression() => (Tone::Bad, "worse"),
                true => (Tone::Good, "better"),
            };
            let p_value = match paired.p_value() {
                ..0.001 => "<0.001".to_owned(),
                p_value => format!("{p_value:.3}"),
            };
            let cells = [
                name.to_owned(),
                paired.old.to_string(),
                paired.new.to_string(),
                paired.won.to_string(),
                paired.lost.to_string(),
                p_value,
                conclusion.to_owned(),
            ];
            (tone, cells)
        };
        [row("passed", &self.passed), row("right tool", &self.tool)]
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = (Tone, &'static str, &[Outcome<'_>; 2])> {
        let lost = self.lost.iter().map(|pair| (Tone::Bad, "lost", pair));
        lost.chain(self.won.iter().map(|pair| (Tone::Good, "won", pair)))
    }

    /// What limits the comparison.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> {
        let lines: Vec<usize> = self.only_new.iter().map(|case| case.line).collect();
        let left_out = (!lines.is_empty()).then(|| {
            let cases = count(lines.len(), "case");
            let lines = some_of(&lines);
            format!("Not compared, since the old tools do not fit them: {cases} (line {lines}).")
        });
        let changed = self.passed.won + self.passed.lost;
        let too_few = (1..FEWEST_CHANGES).contains(&changed).then(|| {
            format!(
                "Only {} changed, and it takes {FEWEST_CHANGES} to tell a difference from noise. \
                 Add cases like those that changed.",
                count(changed, "case")
            )
        });
        left_out.into_iter().chain(too_few)
    }
}
