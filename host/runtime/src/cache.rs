//! Compiled policies on disk. Every failure here falls back to compiling.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use etcetera::BaseStrategy;
use wasmtime::Engine;
use wasmtime::component::Component;

/// `FOREWARN_CACHE_DIR`, or the user's cache folder. An empty variable turns the cache off.
pub fn default_folder() -> Option<PathBuf> {
    match env::var_os("FOREWARN_CACHE_DIR") {
        Some(folder) => (!folder.is_empty()).then(|| folder.into()),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("forewarn")),
    }
}

pub(crate) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn load_or_compile(
        &self,
        engine: &Engine,
        component: &[u8],
        digest: &str,
    ) -> wasmtime::Result<Component> {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let name = format!("{}-{:016x}", digest.trim_start_matches("sha256:"), settings.finish());
        if let Some(component) = self.load(engine, &name) {
            return Ok(component);
        }
        let component = Component::new(engine, component)?;
        if let Ok(code) = component.serialize() {
            self.store(&name, &code).ok();
        }
        Ok(component)
    }

    #[allow(unsafe_code, reason = "loading machine code is unsafe by nature")]
    fn load(&self, engine: &Engine, name: &str) -> Option<Component> {
        let path = self.folder.join(name);
        if !is_intact(&path, name).ok()? || !is_private(&self.folder) {
            return None;
        }
        // SAFETY: only the folder's owner can write to it, the checksum shows that this is what
        // `store` wrote under this name, and `store` never changes a file in place.
        unsafe {
            // A file system that is mounted `noexec` refuses the mapping.
            let mapped = Component::deserialize_file(engine, &path);
            mapped.or_else(|_| Component::deserialize(engine, fs::read(&path)?)).ok()
        }
    }

    /// Renames a finished file into place, so that runs at the same time never see half of one.
    fn store(&self, name: &str, code: &[u8]) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(code)?;
        file.write_all(&checksum(name, code)?)?;
        file.persist(self.folder.join(name)).map(drop).map_err(|error| error.error)
    }
}

fn checksum(name: &str, mut code: impl BufRead) -> io::Result<[u8; 4]> {
    let mut sum = crc32fast::Hasher::new();
    sum.update(name.as_bytes());
    while let piece @ [_, ..] = code.fill_buf()? {
        sum.update(piece);
        let length = piece.len();
        code.consume(length);
    }
    Ok(sum.finalize().to_le_bytes())
}

/// Whether the file ends with the checksum of its name and the rest.
fn is_intact(path: &Path, name: &str) -> io::Result<bool> {
    let (file, mut stored) = (fs::File::open(path)?, [0; 4]);
    let length = file.metadata()?.len().saturating_sub(stored.len() as u64);
    let mut file = BufReader::with_capacity(32 << 10, file);
    let sum = checksum(name, file.by_ref().take(length))?;
    file.read_exact(&mut stored).map(|()| sum == stored)
}

/// Whoever can write to the folder can run code as this user.
#[cfg(unix)]
fn is_private(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(folder).is_ok_and(|metadata| metadata.permissions().mode() & 0o022 == 0)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    true
}
