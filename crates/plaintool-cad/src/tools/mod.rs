//! The tools. A module lists its own at its end, and is their family unless they name another.

mod active;
mod filters;

use plaintool::Tool;
use plaintool::prelude::*;
use serde::Serialize;

/// Declares each module of tools, and lists them in this order.
macro_rules! modules {
    ($($module:ident,)*) => {
        $(mod $module;)*

        pub(crate) fn all() -> Vec<Tool> {
            [$($module::all()),*].into_iter().flatten().map(active::tie).collect()
        }
    };
}

// In the order in which a model is usually built.
modules! {
    documents,
    sketching,
    figures,
    polyline,
    slot,
    constraints,
    features,
    editing,
    dimensions,
    looking,
    measuring,
    picture,
    export,
    assemblies,
    drawings,
    sheet_export,
    macros,
}

/// The input of a list that has no filters.
#[data]
struct Listing {
    #[arg(flatten)]
    paging: Paging,
}

/// As many items from `offset` on as fit in `room` bytes, and the offset of the rest.
fn fitting<T: Serialize>(
    mut room: usize,
    all: Vec<T>,
    offset: usize,
) -> Result<(Vec<T>, Option<usize>)> {
    let count = all.len();
    let mut items = Vec::new();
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
