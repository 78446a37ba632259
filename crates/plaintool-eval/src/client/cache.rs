//! Replies on disk, one file for each request.
//!
//! The provider's own bytes are kept, so a change to the scoring never needs new requests. Separate
//! files let runs share the folder, and let version control merge it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::ModelError;

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn create(folder: &Path) -> Result<Self, ModelError> {
        fs::create_dir_all(folder).map_err(|error| {
            let folder = folder.display();
            ModelError::Setup(format!("cannot make the cache folder {folder}: {error}"))
        })?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        if !folder.is_dir() {
            return Err(ModelError::Setup(format!(
                "there is no cache at {}; run once without `--offline`, or name it with `--cache`",
                folder.display()
            )));
        }
        let folder = folder.to_owned();
        Ok(Self { folder })
    }

    pub fn read(&self, key: &str) -> Option<String> {
        fs::read_to_string(self.path(key)).ok()
    }

    pub fn write(&self, key: &str, body: &str) -> Result<(), String> {
        let folder = self.folder.display();
        plaintool_atomic::write(&self.path(key), body.as_bytes())
            .map_err(|error| format!("cannot write to the cache in {folder}: {error}"))
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{key}.json"))
    }
}
