//! How far a count of passes can be trusted.

use std::fmt;

/// The level below which a difference is not put down to chance.
pub const SIGNIFICANCE: f64 = 0.05;
/// The normal quantile for a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// So many right out of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate {
    /// How many were right.
    pub right: usize,
    /// How many were scored.
    pub total: usize,
}

impl Rate {
    /// Counts one more result; `None` is one that was not scored.
    pub fn add(&mut self, is_right: Option<bool>) {
        self.right += usize::from(is_right == Some(true));
        self.total += usize::from(is_right.is_some());
    }

    /// The share that were right, from 0 to 1; `None` of nothing.
    pub fn fraction(self) -> Option<f64> {
        (self.total > 0).then(|| self.right as f64 / self.total as f64)
    }

    /// Wilson's 95% score interval, which unlike the usual one holds for few cases and at 100%.
    pub fn interval(self) -> Option<[f64; 2]> {
        let share = self.fraction()?;
        let total = self.total as f64;
        let pull = Z * Z / total;
        let centre = (share + pull / 2.0) / (1.0 + pull);
        let reach = Z * ((share * (1.0 - share) + pull / 4.0) / total).sqrt() / (1.0 + pull);
        Some([
            (centre - reach).clamp(0.0, share),
            (centre + reach).clamp(share, 1.0),
        ])
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            0 => formatter.write_str("-"),
            total => write!(formatter, "{}/{total}", self.right),
        }
    }
}

/// McNemar's exact two-sided test: the chance of a split at least this uneven between cases won
/// and lost, if each were as likely to go either way.
pub fn mcnemar(won: usize, lost: usize) -> f64 {
    let changed = (won + lost) as f64;
    // In logarithms, because half to the power of a thousand cases is already near zero.
    let mut log_chance = -changed * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for fewer in 0..=won.min(lost) {
        tail += log_chance.exp();
        log_chance += ((changed - fewer as f64) / (fewer as f64 + 1.0)).ln();
    }
    (2.0 * tail).min(1.0)
}
