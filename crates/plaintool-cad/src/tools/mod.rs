//! The tools. Each module is one family, and lists its own tools at its end.

mod assemblies;
mod documents;
mod drawings;
mod editing;
mod export;
mod features;
mod filters;
mod looking;
mod macros;
mod sketching;

use plaintool::{Context, Result, Tool};
use serde::Serialize;

/// Every tool, in the order in which a model is usually built.
pub(crate) fn all() -> Vec<Tool> {
    let families = [
        documents::all,
        sketching::all,
        features::all,
        editing::all,
        looking::all,
        export::all,
        assemblies::all,
        drawings::all,
        macros::all,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}

/// As many items from `offset` on as one result has room for, and the offset of the rest.
fn fitting<T: Serialize>(
    context: &Context,
    all: Vec<T>,
    offset: usize,
) -> Result<(Vec<T>, Option<usize>)> {
    let (count, mut items) = (all.len(), Vec::new());
    let mut room = context.max_result_bytes() * 3 / 4;
    for item in all.into_iter().skip(offset) {
        room = room.saturating_sub(serde_json::to_vec(&item)?.len() + 1);
        if room == 0 && !items.is_empty() {
            break;
        }
        items.push(item);
    }
    let next_offset = Some(offset.saturating_add(items.len())).filter(|next| *next < count);
    Ok((items, next_offset))
}
