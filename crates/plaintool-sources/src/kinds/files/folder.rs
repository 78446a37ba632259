//! Resolves paths inside one folder. Everything is opened through its handle, so nothing leads out.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use plaintool::{Context, Error, Result};

use super::contents::{Contents, Survey};
use super::listing::{Kind, Listing};
use super::recent::{Recent, version};
use super::rules::{Ignores, Rules};

/// A folder with fewer entries is read again for each page.
const FEWEST_KEPT_ENTRIES: usize = 200;

pub(super) struct Folder {
    /// `None` when the file has a fault, or is only being listed.
    path: Option<PathBuf>,
    rules: Rules,
    listings: Recent<Listing>,
    surveys: Recent<Survey>,
}

/// The folder, opened for one call.
pub(super) struct Root<'a> {
    pub handle: Dir,
    pub rules: &'a Rules,
    folder: &'a Folder,
    /// Where it is, with no link on the way.
    place: PathBuf,
    /// The ignore files above it.
    around: Ignores,
    /// Whether the call goes on from an earlier page.
    resumes: bool,
    /// The folders that paths and links have led through, so that each is read once.
    passed: RefCell<HashMap<String, Level>>,
}

/// What a folder holds, and the ignore files that apply in it.
#[derive(Clone)]
pub(super) struct Level {
    pub listing: Arc<Listing>,
    pub ignores: Ignores,
}

/// A file or folder that the tools may see.
pub(super) struct Found {
    /// From the root, with `/` between its parts and no link among them. Empty for the root itself.
    pub path: String,
    pub is_folder: bool,
    /// The ignore files of the folders above it.
    pub ignores: Ignores,
}

/// Why a path names nothing that the tools may see.
pub(super) enum Refusal {
    Hidden,
    Credentials,
    Outside,
    Failed(io::Error),
}

impl Folder {
    pub fn new(path: Option<PathBuf>, rules: Rules) -> Self {
        Self {
            path,
            rules,
            listings: Recent::new(),
            surveys: Recent::new(),
        }
    }

    pub fn open(&self) -> io::Result<Root<'_>> {
        let path = self.path.as_ref().ok_or(ErrorKind::NotFound)?;
        let place = path.canonicalize()?;
        Ok(Root {
            handle: Dir::open_ambient_dir(path, ambient_authority())?,
            rules: &self.rules,
            folder: self,
            around: self.rules.around(&place),
            place,
            resumes: false,
            passed: RefCell::default(),
        })
    }

    /// A call that `resumes` may use the listings of earlier pages, where a folder has not changed.
    /// No other does, since a folder's time can miss a change.
    pub fn root(&self, resumes: bool) -> Result<Root<'_>> {
        let root = self.open().map_err(|error| {
            Error::unavailable(format!(
                "The folder cannot be opened ({error}). Try again later."
            ))
        })?;
        Ok(Root { resumes, ..root })
    }
}

impl Root<'_> {
    /// Finds what a caller's path names. A link counts only if its target may be seen too.
    pub fn find(&self, path: &str) -> Result<Found> {
        let parts: Vec<_> = path
            .split(std::path::is_separator)
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let found = match parts.contains(&"..") {
            true => Err(Refusal::Outside),
            false => self.descend(&parts, true),
        };
        found.map_err(|refusal| refusal.explain(path))
    }

    /// Finds the target of the link at `path`, however the link spells it.
    pub fn follow(&self, path: &str) -> Result<Found, Refusal> {
        let target = self.place.join(path).canonicalize();
        let target = target.map_err(|_| Refusal::Outside)?;
        let inside = target
            .strip_prefix(&self.place)
            .map_err(|_| Refusal::Outside)?;
        let parts: Option<Vec<_>> = inside.iter().map(|part| part.to_str()).collect();
        self.descend(&parts.ok_or(Refusal::Outside)?, false)
    }

    /// Opens a file that was found.
    pub fn contents(&self, path: &str, context: &Context) -> io::Result<Contents> {
        let kind = self.rules.screens(path);
        Contents::open(&self.handle, path, kind, &self.folder.surveys, context)
    }

    /// Reads the folder at `path`, which is under the ignore files `above`.
    pub fn level(&self, path: &str, above: &Ignores) -> io::Result<Level> {
        self.read_level(path, above, self.resumes)
    }

    fn read_level(&self, path: &str, above: &Ignores, may_be_kept: bool) -> io::Result<Level> {
        let folder = self
            .handle
            .open_dir(if path.is_empty() { "." } else { path })?;
        let version = version(path, &folder.dir_metadata()?);
        let listings = &self.folder.listings;
        let listing = match listings.get(&version).filter(|_| may_be_kept) {
            Some(listing) => listing,
            None => {
                let listing = Arc::new(Listing::read(&folder)?);
                if listing.from("").len() >= FEWEST_KEPT_ENTRIES {
                    listings.keep(path, version, &listing);
                }
                listing
            }
        };
        let ignores = self.rules.enter(&folder, path, above);
        Ok(Level { listing, ignores })
    }

    /// The level of a folder that should hold `name`.
    fn passing(&self, folder: &Found, name: &str) -> io::Result<Level> {
        if let Some(level) = self.passed.borrow().get(&folder.path)
            && level.listing.get(name).is_some()
        {
            return Ok(level.clone());
        }
        let mut level = self.read_level(&folder.path, &folder.ignores, true)?;
        if level.listing.get(name).is_none() {
            level = self.read_level(&folder.path, &folder.ignores, false)?;
        }
        self.passed
            .borrow_mut()
            .insert(folder.path.clone(), level.clone());
        Ok(level)
    }

    fn descend(&self, parts: &[&str], follows_links: bool) -> Result<Found, Refusal> {
        let mut found = Found {
            path: String::new(),
            is_folder: true,
            ignores: self.around.clone(),
        };
        // The path as it was asked for, once a link has led elsewhere. The rules hold for both.
        let mut alias: Option<(String, Ignores)> = None;
        for part in parts {
            if !found.is_folder {
                return Err(Refusal::Hidden);
            }
            let Level { listing, ignores } = self.passing(&found, part).map_err(Refusal::Failed)?;
            // A file system may know a file by other spellings than the one that the rules match:
            // another letter case, a short name, a trailing dot.
            let entry = listing.get(part).ok_or(Refusal::Hidden)?;
            let path = join(&found.path, &entry.name);
            found = match entry.kind {
                Kind::Link if follows_links => {
                    self.admit(&path, false, &ignores)?;
                    let target = self.follow(&path)?;
                    alias.get_or_insert((found.path, ignores));
                    target
                }
                Kind::File | Kind::Folder => {
                    let is_folder = entry.kind == Kind::Folder;
                    self.admit(&path, is_folder, &ignores)?;
                    Found {
                        path,
                        is_folder,
                        ignores,
                    }
                }
                Kind::Link | Kind::Unnamed => return Err(Refusal::Hidden),
            };
            if let Some((path, ignores)) = &mut alias {
                *path = join(path, &entry.name);
                self.admit(path, found.is_folder, ignores)?;
            }
        }
        Ok(found)
    }

    /// Whether the rules let an entry be seen, given that the folder that holds it may be.
    pub fn admit(&self, path: &str, is_folder: bool, ignores: &Ignores) -> Result<(), Refusal> {
        if self.rules.hides(path, is_folder, ignores) {
            Err(Refusal::Hidden)
        } else if self.rules.holds_back(&self.handle, path, is_folder) {
            Err(Refusal::Credentials)
        } else {
            Ok(())
        }
    }
}

impl Refusal {
    /// A hidden file gets the same answer as an absent one, so that neither can be told apart.
    pub fn explain(self, path: &str) -> Error {
        match self {
            Self::Outside => Error::forbidden(format!(
                "\"{path}\" leads out of the folder, or is a link to nothing."
            )),
            Self::Failed(error) if error.kind() == ErrorKind::PermissionDenied => {
                Error::forbidden(format!("\"{path}\" may not be read by the server's user."))
            }
            Self::Failed(error) if error.kind() != ErrorKind::NotFound => {
                Error::unavailable(format!("\"{path}\" cannot be read: {error}"))
            }
            _ => Error::not_found(format!(
                "There is no \"{path}\" in the folder, or it is hidden. Paths start from the top of the folder, in exact letter case."
            ))
            .code("FILE_NOT_FOUND"),
        }
    }
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.into()
    } else {
        format!("{folder}/{name}")
    }
}
