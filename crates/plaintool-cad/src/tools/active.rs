//! Ties each tool to the active document: its confirmation, and its warning of recovered work.

use plaintool::{Effect, Level, Result, Stake, Tool};

use crate::Cad;
use crate::suggest::some_of;

/// The tools that change something, whichever document is active when they start.
const CHOOSE_THEIR_DOCUMENT: [&str; 5] = [
    "create_part",
    "create_assembly",
    "create_drawing",
    "open_model",
    "activate_document",
];

pub(super) fn tie(tool: Tool) -> Tool {
    if matches!(tool.level(), Level::Planned(_)) {
        return tool;
    }
    let tool = tool.warns(recovered_work);
    match tool.effect() {
        Effect::Reads => tool,
        _ if CHOOSE_THEIR_DOCUMENT.contains(&tool.name()) => tool,
        // After a further change, the same words name other work.
        Effect::Discards => tool.acts_on(|cad: &Cad| document(cad, cad.adapter.revision())),
        _ => tool.acts_on(|cad: &Cad| document(cad, None)),
    }
}

fn document(cad: &Cad, revision: Option<u64>) -> Result<Option<Stake>> {
    Ok(cad.active()?.map(|document| {
        let identity = (cad.adapter.serial(), &document.file_path, revision);
        Stake::new(format!("the {} {:?}", document.kind.noun(), document.name))
            .identity(format!("{identity:?}"))
    }))
}

fn recovered_work(cad: &Cad) -> Option<String> {
    let names = cad.adapter.recovered_in_use();
    (!names.is_empty()).then(|| {
        format!(
            "Recovered work that was never saved is in use, and is not in the files. To keep it, \
             activate and save its document; to drop it, close that. It is in: {}.",
            some_of(&names)
        )
    })
}
