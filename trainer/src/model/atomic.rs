//! Replacing a file all at once.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::Error;

/// Writes `bytes` to `path`, so that a failure or an interruption leaves what was there whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let Some((mut file, target)) = replacement(path)? else { return fs::write(path, bytes) };
        file.as_file_mut().write_all(bytes)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    };
    write().map_err(|cause| failure(path, cause))
}

/// Takes the first step of [`write_atomically`] and undoes it, so that a path which cannot be written
/// is known before any long work. A full disk, or a device that refuses, shows only in the writing.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    replacement(path).map(drop).map_err(|cause| failure(path, cause))
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::Io { action: "write", path: path.into(), cause }
}

/// A temporary file, and the path beside it that it will replace. `None` for a device or a pipe, which
/// renaming would replace with a file.
fn replacement(path: &Path) -> io::Result<Option<(NamedTempFile<File>, PathBuf)>> {
    let is_folder = || io::Error::new(ErrorKind::IsADirectory, "it is a folder; give a file name");
    let target = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(is_folder()),
        Ok(old) if old.is_file() => fs::canonicalize(path)?,
        Ok(_) => return Ok(None),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) if path.to_string_lossy().ends_with(path::is_separator) => return Err(is_folder()),
        Err(_) => path::absolute(path)?,
    };
    let Some(folder) = target.parent().filter(|folder| folder.is_dir()) else {
        return Err(io::Error::new(ErrorKind::NotFound, "its folder does not exist"));
    };
    let file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    Ok(Some((file, target)))
}
