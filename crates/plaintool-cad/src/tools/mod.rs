//! The tools. Each module is one family, and lists its own tools at its end.

mod documents;
mod editing;
mod export;
mod features;
mod filters;
mod looking;
mod sketching;

use plaintool::Tool;

/// Every tool, in the order in which a model is usually built.
pub(crate) fn all() -> Vec<Tool> {
    let families = [
        documents::all,
        sketching::all,
        features::all,
        editing::all,
        looking::all,
        export::all,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}
