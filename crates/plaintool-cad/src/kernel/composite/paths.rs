//! How a document refers to other files.
//!
//! An open document holds paths from the workspace. Its file holds paths from its own folder, so
//! that a project still opens after it is moved, or with another folder as the workspace.

use super::{Item, Tree};

fn folder_of(file: &str) -> Vec<&str> {
    let mut names: Vec<_> = file.split('/').collect();
    names.pop();
    names
}

fn relative(folder: &[&str], path: &str) -> String {
    let shared = folder
        .iter()
        .zip(folder_of(path))
        .take_while(|(a, b)| **a == *b)
        .count();
    let names: Vec<_> = std::iter::repeat_n("..", folder.len() - shared)
        .chain(path.split('/').skip(shared))
        .collect();
    names.join("/")
}

/// A path that leaves the workspace keeps its leading "..", and is refused when it is followed.
fn joined(folder: &[&str], path: &str) -> String {
    let mut names = if path.starts_with('/') {
        vec![""]
    } else {
        folder.to_vec()
    };
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| !matches!(*last, ".." | "")) => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    names.join("/")
}

impl Tree {
    /// This tree as it is written to `file`.
    pub(crate) fn stored_in(&self, file: &str) -> Self {
        self.with_paths(|path| relative(&folder_of(file), path))
    }

    /// The open form of this tree, which was read from `file`.
    pub(crate) fn read_from(&self, file: &str) -> Self {
        self.with_paths(|path| joined(&folder_of(file), path))
    }

    fn with_paths(&self, change: impl Fn(&str) -> String) -> Self {
        let mut tree = self.clone();
        for index in 0..tree.entries.len() {
            match &mut tree.edit(index).item {
                Item::Component(component) => component.file = change(&component.file),
                Item::View(view) => view.model = change(&view.model),
                _ => {}
            }
        }
        if let Some(model) = tree.sheet.as_mut().and_then(|sheet| sheet.model.as_mut()) {
            *model = change(model);
        }
        tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_stored_from_its_documents_folder_and_read_back() {
        for (document, path, stored) in [
            ("top.json", "parts/a.json", "parts/a.json"),
            ("pump/top.json", "pump/a.json", "a.json"),
            ("pump/sub/top.json", "pump/parts/a.json", "../parts/a.json"),
            ("pump/top.json", "a.json", "../a.json"),
        ] {
            assert_eq!(relative(&folder_of(document), path), stored);
            assert_eq!(joined(&folder_of(document), stored), path);
        }
        assert_eq!(joined(&["pump"], r"..\..\a.json"), "../a.json");
    }
}
