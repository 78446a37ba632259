//! The file that code-review tools show the findings in. GitHub takes no finding without one.

use std::path::{Path, PathBuf};

use crate::target::{MANIFESTS, Target};

/// The target itself or, for a live server, its script or else its project's manifest.
pub fn file(target: &Target) -> Option<String> {
    let named = target.word.as_deref().map(Path::new);
    let path = match named.filter(|path| path.is_file()) {
        Some(path) => within_project(path).unwrap_or(path.to_owned()),
        None => {
            // A program that was built, or a virtual environment's `python`, is in no repository.
            let words = target.options.command.iter().map(Path::new);
            let scripts = words.filter(|path| path.extension().is_some_and(|own| own != "exe"));
            let usual = MANIFESTS.iter().chain(&["README.md"]).map(Path::new);
            scripts.chain(usual).find_map(within_project)?
        }
    };
    Some(path.to_string_lossy().into_owned())
}

/// The way to a file from the current folder, if it is below that.
fn within_project(path: &Path) -> Option<PathBuf> {
    let here = Path::new(".").canonicalize().ok()?;
    let file = path.canonicalize().ok().filter(|own| own.is_file())?;
    Some(file.strip_prefix(here).ok()?.to_owned())
}
