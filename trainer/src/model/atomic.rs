//! Replacing a file all at once.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::Error;

/// Writes `bytes` to `path`, so that a failure or an interruption leaves what was there whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || match Replacement::of(path)? {
        Some(replacement) => replacement.finish(bytes),
        None => fs::write(path, bytes),
    };
    write().map_err(|cause| failure(path, cause))
}

/// Takes the first step of [`write_atomically`] and undoes it, so that a path which cannot be written
/// is known before any long work. A full disk, or a device that refuses, shows only in the writing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    Replacement::of(path).map(drop).map_err(|cause| failure(path, cause))
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::Io { action: "write", path: path.into(), cause }
}

/// A temporary file beside the one that it will replace.
struct Replacement {
    file: NamedTempFile<File>,
    target: PathBuf,
    permissions: Option<fs::Permissions>,
}

impl Replacement {
    /// `None` for a device or a pipe, which renaming would replace with a file.
    fn of(path: &Path) -> io::Result<Option<Self>> {
        let is_folder =
            || io::Error::new(ErrorKind::IsADirectory, "it is a folder; give a file name");
        let (target, permissions) = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(is_folder()),
            Ok(old) if old.is_file() => (fs::canonicalize(path)?, Some(old.permissions())),
            Ok(_) => return Ok(None),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(is_folder());
            }
            Err(_) => (std::path::absolute(path)?, None),
        };
        let Some(folder) = target.parent().filter(|folder| folder.is_dir()) else {
            return Err(io::Error::new(ErrorKind::NotFound, "its folder does not exist"));
        };
        let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        Ok(Some(Self { file, target, permissions }))
    }

    fn finish(mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.as_file_mut().write_all(bytes)?;
        if let Some(permissions) = self.permissions {
            self.file.as_file().set_permissions(permissions)?;
        }
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }
}
