//! Replacing a file all at once.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// Writes `bytes` to `path`, so that a failure or an interruption leaves what was there whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|cause| Error::Io { action: "write", path: path.into(), cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // Renaming over a device or a pipe would replace it with a file.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let path = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
