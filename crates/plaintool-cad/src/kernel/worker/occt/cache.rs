//! The kernel's machine code, compiled once and kept on disk.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use occt_wasm::OcctKernel;
use occt_wasm::wasmtime::{Engine, Module};
use tempfile::TempPath;

/// The release of `occt-wasm` that Cargo.toml pins. A test keeps the two in step.
const KERNEL_VERSION: &str = "7.0.0";

/// The cache's entry for this kernel, this compiler and this processor.
pub(crate) struct Cache {
    engine: Engine,
    path: PathBuf,
}

impl Cache {
    pub(crate) fn in_folder(folder: &Path) -> io::Result<Self> {
        let engine = Engine::new(&OcctKernel::engine_config()).map_err(io::Error::other)?;
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        let path = folder.join(format!(
            "occt-{KERNEL_VERSION}-{:016x}.cwasm",
            hasher.finish()
        ));
        Ok(Self { engine, path })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The compiled kernel, unless it is missing or damaged.
    #[expect(
        unsafe_code,
        reason = "wasmtime runs a cached module's code without checking it"
    )]
    pub(crate) fn load(&self) -> Option<Module> {
        // SAFETY: only `fill` writes this file, from `Module::serialize`, and it renames a whole
        // file into place, so a mapped one never changes. The folder is the operator's to choose.
        unsafe { Module::deserialize_file(&self.engine, &self.path) }.ok()
    }

    /// Compiles the kernel, unless another process has done so or is doing so.
    pub(crate) fn fill(&self) -> io::Result<()> {
        let lock = self.create_beside("lock")?;
        lock.lock()?;
        if self.load().is_none() {
            let module = OcctKernel::compile(&self.engine).map_err(io::Error::other)?;
            // Under one name, what a killed process had written is replaced rather than left behind.
            let partial = TempPath::try_from_path(self.path.with_extension("partial"))?;
            let mut file = File::create(&partial)?;
            file.write_all(&module.serialize().map_err(io::Error::other)?)?;
            file.sync_all()?;
            partial.persist(&self.path)?;
        }
        self.load()
            .map(drop)
            .ok_or_else(|| io::Error::other("code cannot be run from that folder"))
    }

    /// Waits to [`fill`](Self::fill) the cache, unless another process is standing by already.
    pub(crate) fn stand_by(&self) -> io::Result<()> {
        let post = self.create_beside("standby")?;
        match post.try_lock() {
            Ok(()) => self.fill(),
            Err(TryLockError::WouldBlock) => Ok(()),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn create_beside(&self, extension: &str) -> io::Result<File> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        File::create(self.path.with_extension(extension))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_cache_is_keyed_by_the_pinned_kernel() {
        let pin = format!("occt-wasm = \"={}\"", super::KERNEL_VERSION);
        assert!(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).contains(&pin));
        let notice = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/licenses/NOTICE.txt"));
        assert!(notice.contains(&format!("occt-wasm {}", super::KERNEL_VERSION)));
    }
}
