//! What a STEP text declares, to compare with what the kernel reads from it.

use std::sync::Arc;

use plaintool::Result;

use crate::workspace::FilePath;

/// A STEP file's text. Only its names and comments can be other than ASCII, and those are not used.
pub(super) fn read(file: &FilePath) -> Result<Arc<str>> {
    let bytes = file.read()?;
    Ok(String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .into())
}

/// One for each solid, and one for each void in it.
pub(super) fn closed_shells(text: &str) -> usize {
    count(text, "CLOSED_SHELL")
}

/// What to tell the user of the surfaces that enclose nothing, which a part cannot hold.
pub(super) fn open_surfaces(text: &str) -> Option<String> {
    let shells = count(text, "OPEN_SHELL");
    (shells > 0)
        .then(|| format!("Only the solids were imported. Open surfaces left out: {shells}."))
}

fn count(text: &str, entity: &str) -> usize {
    let declares = |(at, _): &(usize, &str)| {
        text[..*at].trim_end().ends_with('=')
            && text[at + entity.len()..].trim_start().starts_with('(')
    };
    text.match_indices(entity).filter(declares).count()
}
