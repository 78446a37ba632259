//! The entries of one folder, in the order of their names.

use std::borrow::Cow;
use std::io;

use cap_std::fs::Dir;

use crate::text::composed;

pub(super) struct Listing(Vec<Entry>);

pub(super) struct Entry {
    pub name: Box<str>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    File,
    Folder,
    Link,
    /// Its name is not Unicode, so no path can name it.
    Unnamed,
}

impl Listing {
    /// Pipes, sockets and devices are no files, and are not in it.
    pub fn read(folder: &Dir) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in folder.entries()? {
            let entry = entry?;
            let name = entry.file_name();
            let mut kind = entry.file_type()?;
            if !(kind.is_file() || kind.is_dir() || kind.is_symlink()) {
                // Some network file systems tell the kind only when asked.
                kind = folder
                    .symlink_metadata(&name)
                    .map_or(kind, |found| found.file_type());
            }
            let name = name.to_string_lossy();
            let kind = match name {
                Cow::Owned(_) => Kind::Unnamed,
                _ if kind.is_file() => Kind::File,
                _ if kind.is_dir() => Kind::Folder,
                _ if kind.is_symlink() => Kind::Link,
                _ => continue,
            };
            let name = name.into();
            entries.push(Entry { name, kind });
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(Self(entries))
    }

    /// The entries from this name on.
    pub fn from(&self, name: &str) -> &[Entry] {
        &self.0[self.0.partition_point(|entry| &*entry.name < name)..]
    }

    /// The entry of exactly this name or, failing that, the one that encodes its accents otherwise.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        let exact = self.from(name).first().filter(|entry| &*entry.name == name);
        let same = composed(name);
        let found = exact.or_else(|| self.0.iter().find(|entry| composed(&entry.name) == same));
        found.filter(|entry| entry.kind != Kind::Unnamed)
    }
}
