//! Which files a folder's tools may see.

use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, File};
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use plaintool_secrets::{FileKind, is_secret_file_name};

use crate::config::{Fault, Table};
use crate::text::{self, composed};

/// In rising order of precedence, as in ripgrep.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];
const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// What the source's table hides. No ignore file can undo it.
pub(super) struct Rules {
    show_hidden: bool,
    show_ignored: bool,
    show_keys: bool,
    excluded: Gitignore,
}

/// The ignore files of a folder and of the folders above it, innermost first.
#[derive(Clone, Default)]
pub(super) struct Ignores(Option<Rc<Layer>>);

/// The ignore files of one folder.
struct Layer {
    patterns: Gitignore,
    /// For a folder above the served one, the way down from it, ending in `/`.
    way_down: String,
    above: Ignores,
}

impl Rules {
    pub fn read(table: &Table<'_>) -> Self {
        let mut excluded = any_case();
        for pattern in table.texts("exclude").unwrap_or_default() {
            if let Err(error) = excluded.add_line(None, &composed(&pattern.value)) {
                table
                    .reader
                    .report(Fault::new("value", &pattern.span, error.to_string()));
            }
        }
        Self {
            show_hidden: table.flag("show_hidden"),
            show_keys: table.flag("show_keys"),
            show_ignored: table.flag("show_ignored"),
            excluded: excluded.build().unwrap_or_else(|error| {
                table.fault(
                    "exclude",
                    error.to_string(),
                    "write patterns as in .gitignore",
                );
                Gitignore::empty()
            }),
        }
    }

    /// Whether an entry is hidden, given that the folder that holds it is not.
    pub fn hides(&self, path: &str, is_folder: bool, ignores: &Ignores) -> bool {
        let path = &*composed(path);
        let name = path.rsplit('/').next().unwrap_or(path);
        (name.starts_with('.') && !self.show_hidden)
            || self.excluded.matched(path, is_folder).is_ignore()
            || ignores.hides(path, is_folder)
    }

    /// Whether an entry under `root` has a name that keys and credentials are saved under.
    pub fn holds_back(&self, root: &Dir, path: &str, is_folder: bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        // Keynote saves a presentation as `.key` too: as a ZIP archive, or as a folder with an index.
        let is_presentation = || {
            let mut start = [0; 4];
            if is_folder {
                let has = |index| root.exists(format!("{path}/{index}"));
                return ["Index.zip", "index.apxl", "index.apxl.gz"]
                    .into_iter()
                    .any(has);
            }
            let read = open_file(root, path).map(|mut file| file.read_exact(&mut start));
            read.is_some() && start == *b"PK\x03\x04"
        };
        !self.show_keys
            && is_secret_file_name(name)
            && !(name.to_lowercase().ends_with(".key") && is_presentation())
    }

    /// How the text of a file is screened for credentials, if it is.
    pub fn screens(&self, path: &str) -> Option<FileKind> {
        (!self.show_keys).then(|| FileKind::of(path))
    }

    /// The ignore files above the served folder, up to the top of the repository that it is in.
    pub fn around(&self, served: &Path) -> Ignores {
        let folders: Vec<_> = served.ancestors().collect();
        let top = folders
            .iter()
            .position(|folder| folder.join(".git").exists());
        let mut ignores = Ignores::default();
        for path in folders.iter().skip(1).take(top.unwrap_or(0)).rev() {
            let parts = served.iter().skip(path.iter().count());
            let way_down: String = parts.map(|part| part.to_string_lossy() + "/").collect();
            if let Ok(folder) = Dir::open_ambient_dir(path, ambient_authority()) {
                ignores = self.layer(&folder, "", &way_down, &ignores);
            }
        }
        ignores
    }

    /// Adds the ignore files of the folder at `path` to those of the folders above it.
    pub fn enter(&self, folder: &Dir, path: &str, above: &Ignores) -> Ignores {
        self.layer(folder, path, "", above)
    }

    fn layer(&self, folder: &Dir, path: &str, way_down: &str, above: &Ignores) -> Ignores {
        if self.show_ignored {
            return Ignores::default();
        }
        // Matching strips the root from a path as text, so it must end at a separator.
        let mut builder = GitignoreBuilder::new(if path.is_empty() {
            ".".into()
        } else {
            format!("{}/", composed(path))
        });
        // Git does the same on these systems.
        let _ = builder.case_insensitive(cfg!(any(windows, target_os = "macos")));
        let mut found = false;
        for text in IGNORE_FILES
            .iter()
            .filter_map(|name| read_ignore_file(folder, name))
        {
            found = true;
            for line in text.lines() {
                // Git also passes over a pattern that it cannot read.
                let _ = builder.add_line(None, &composed(line));
            }
        }
        match found.then(|| builder.build()) {
            Some(Ok(patterns)) => Ignores(Some(Rc::new(Layer {
                patterns,
                way_down: composed(way_down).into(),
                above: above.clone(),
            }))),
            _ => above.clone(),
        }
    }
}

impl Ignores {
    fn hides(&self, path: &str, is_folder: bool) -> bool {
        let Some(Layer {
            patterns,
            way_down,
            above,
        }) = self.0.as_deref()
        else {
            return false;
        };
        match patterns.matched([way_down, path].concat(), is_folder) {
            Match::None => above.hides(path, is_folder),
            verdict => verdict.is_ignore(),
        }
    }
}

/// A builder of patterns in the manner of .gitignore, which match in any letter case.
pub(super) fn any_case() -> GitignoreBuilder {
    let mut builder = GitignoreBuilder::new(".");
    let _ = builder.case_insensitive(true);
    builder
}

fn open_file(folder: &Dir, path: &str) -> Option<File> {
    // Opening a pipe would wait for ever.
    folder
        .metadata(path)
        .ok()
        .filter(|metadata| metadata.is_file())?;
    folder.open(path).ok()
}

fn read_ignore_file(folder: &Dir, name: &str) -> Option<String> {
    text::read_from(open_file(folder, name)?.take(MAX_IGNORE_FILE_BYTES)).ok()
}
