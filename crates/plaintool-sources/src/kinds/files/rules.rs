//! Which files a folder's tools may see.

use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::bytes::Regex;

use crate::config::{Fault, Table};
use crate::text::composed;

/// Names under which keys and credentials are usually saved.
const KEY_FILES: &[&str] = &[
    "*.pem",
    "*.key",
    "*.p8",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "*.kdbx",
    "*.gpg",
    "*.env",
    "*.tfstate",
    "*.tfstate.backup",
    ".env",
    ".env.*",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".git-credentials",
    ".aws",
    ".gnupg",
    ".ssh",
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
    "client_secret*.json",
    "credentials",
    "credentials.json",
    "service[-_]account*.json",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
];

/// A key in PEM or PuTTY's format, or a cloud account's in JSON. Prose that quotes a header has no
/// line of base64 after it.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let pem =
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])+([A-Za-z0-9+/]{40}|Proc-Type:)";
    Regex::new(&format!("(?-u){pem}|^PuTTY-User-Key-File-")).expect("the pattern is valid")
});
const KEY_SEARCH_BYTES: u64 = 8 << 10;

/// In rising order of precedence, as in ripgrep.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];
const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// What the source's table hides. No ignore file can undo it.
pub(super) struct Rules {
    show_hidden: bool,
    show_ignored: bool,
    show_keys: bool,
    keys: Gitignore,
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
        let mut keys = any_case();
        for pattern in if table.flag("show_keys") {
            &[]
        } else {
            KEY_FILES
        } {
            keys.add_line(None, pattern)
                .expect("the built-in patterns are valid");
        }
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
            keys: keys.build().expect("the built-in patterns are valid"),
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
            || self.keys.matched(path, is_folder).is_ignore()
            || self.excluded.matched(path, is_folder).is_ignore()
            || ignores.hides(path, is_folder)
    }

    /// Whether a file that starts like this is a private key, whatever it is called.
    pub fn hides_contents(&self, file: impl Read) -> bool {
        let mut start = Vec::new();
        let _ = super::folder::decode(file)
            .take(KEY_SEARCH_BYTES)
            .read_to_end(&mut start);
        !self.show_keys && PRIVATE_KEY.is_match(&start)
    }

    /// The ignore files above the served folder, up to the top of the repository that it is in.
    pub fn around(&self, served: &Path) -> Ignores {
        let served = served.canonicalize().unwrap_or_default();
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

fn read_ignore_file(folder: &Dir, name: &str) -> Option<String> {
    // Opening a pipe would wait for ever.
    folder
        .metadata(name)
        .ok()
        .filter(|metadata| metadata.is_file())?;
    let mut bytes = Vec::new();
    let file = folder.open(name).ok()?.take(MAX_IGNORE_FILE_BYTES);
    super::folder::decode(file).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}
