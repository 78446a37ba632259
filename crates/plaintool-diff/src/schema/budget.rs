//! Keeps a comparison from running for ever.

use std::cell::Cell;
use std::fmt;

use serde_json::Value;

use super::tree::descendants;

/// Generous, because the variants of a union are compared with each other in pairs.
const STEPS_PER_VALUE: usize = 200;
/// An example holds every required parameter, so a wide tool cannot have one for every change.
const EXAMPLE_STEPS_PER_VALUE: usize = 8;
const LEAST_STEPS: usize = 20_000;
const DEEPEST: usize = 128;

/// Why two schemas cannot be compared.
#[derive(Debug)]
pub(super) enum TooComplex {
    Circular,
    Exploding,
}

impl fmt::Display for TooComplex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Circular => "a `$ref` leads back to itself with no property in between",
            Self::Exploding => "its `$ref`s and unions multiply or nest too far",
        })
    }
}

/// The work left for one pair of schemas. It grows with their size, and no faster.
pub(super) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl Budget {
    pub fn for_schemas(old: &Value, new: &Value) -> Self {
        Self::new(old, new, STEPS_PER_VALUE)
    }

    /// For making and trying the values that show how two schemas differ.
    pub fn for_examples(old: &Value, new: &Value) -> Self {
        Self::new(old, new, EXAMPLE_STEPS_PER_VALUE)
    }

    fn new(old: &Value, new: &Value, steps_per_value: usize) -> Self {
        let size = descendants(old).count() + descendants(new).count();
        Self {
            steps: Cell::new(LEAST_STEPS + steps_per_value * size),
            depth: Cell::new(0),
        }
    }

    pub fn spend(&self, steps: usize) -> Result<(), TooComplex> {
        let left = self.steps.get().checked_sub(steps);
        self.steps.set(left.unwrap_or(0));
        left.map(drop).ok_or(TooComplex::Exploding)
    }

    /// Takes one step, one level deeper.
    pub fn descend<T>(
        &self,
        work: impl FnOnce() -> Result<T, TooComplex>,
    ) -> Result<T, TooComplex> {
        self.spend(1)?;
        let depth = self.depth.get();
        if depth == DEEPEST {
            return Err(TooComplex::Exploding);
        }
        self.depth.set(depth + 1);
        let result = work();
        self.depth.set(depth);
        result
    }
}
