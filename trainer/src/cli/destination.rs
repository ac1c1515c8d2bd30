//! The files that a command writes, and the files that it must not replace.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use same_file::Handle;

use super::Usage;
use super::kind::Kind;
use crate::data::DataError;
use crate::diagnostic::{Message, Setting, message};
use crate::error::Error;
use crate::model::{check_writable, write_atomically};
use crate::read;
use crate::settings::settings;

settings! {
    /// Shared by every command that writes a file.
    #[derive(Copy)]
    pub struct Overwrite under None::<&str>;
    {
        /// Replace an existing file even if it is not an older output of the same kind. An input is
        /// never replaced
        force: bool => FORCE = "force",
    }
}

/// An output would replace a file that may be the user's own.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct OverwriteError {
    pub path: PathBuf,
    pub message: Message,
}

/// What a command reads.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub models: &'a [&'a Path],
    /// Files, folders and `-`.
    pub data: &'a [PathBuf],
}

/// A path that has been found fit to write, before any long work.
pub struct Destination<'a> {
    pub path: &'a Path,
    kind: Kind,
    overwrite: Overwrite,
}

impl<'a> Destination<'a> {
    pub fn new(
        path: &'a Path,
        kind: Kind,
        overwrite: Overwrite,
        inputs: Inputs,
    ) -> anyhow::Result<Self> {
        check_writable(path)?;
        if inputs.include(path)? {
            bail!(already_used(path));
        }
        let destination = Self { path, kind, overwrite };
        destination.spare_other_files()?;
        Ok(destination)
    }

    /// A command's second output.
    pub fn beside(&self, path: &'a Path, kind: Kind, inputs: Inputs) -> anyhow::Result<Self> {
        if is_same(path, self.path) {
            bail!(already_used(path));
        }
        Self::new(path, kind, self.overwrite, inputs)
    }

    pub fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        if let Some(mut stream) = self.redirected_stream() {
            let written = stream.write_all(bytes).and_then(|()| stream.flush());
            let failed = |cause| Error::Io { action: "write", path: self.path.into(), cause };
            return Ok(written.map_err(failed)?);
        }
        // A file may have appeared during training.
        self.spare_other_files()?;
        Ok(write_atomically(self.path, bytes)?)
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    fn holds_something(&self) -> bool {
        fs::metadata(self.path).is_ok_and(|old| old.is_file() && old.len() > 0)
    }

    /// After `>> log`, `/dev/stdout` leads to the log, which is to be added to and not replaced.
    fn redirected_stream(&self) -> Option<Box<dyn Write>> {
        match self.path.to_str().filter(|_| self.holds_something())? {
            "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => Some(Box::new(io::stdout())),
            "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => Some(Box::new(io::stderr())),
            _ => None,
        }
    }

    fn spare_other_files(&self) -> Result<(), OverwriteError> {
        if self.overwrite.force || !self.holds_something() || self.redirected_stream().is_some() {
            return Ok(());
        }
        let problem = match self.kind.matches(self.path) {
            Ok(true) => return Ok(()),
            Ok(false) => format!("is not {}", self.kind.name()),
            Err(error) => format!("cannot be read: {error}"),
        };
        let (path, force) = (self.path.display(), Setting::FORCE.enabled());
        let remedy = message!("choose another name, or pass {} to replace it", force);
        let message = message!("{path} exists and {problem}; {}", remedy);
        Err(OverwriteError { path: self.path.into(), message })
    }
}

fn already_used(path: &Path) -> Usage {
    let problem = "is also an input or another output, and would be overwritten";
    Usage(format!("{} {problem}; choose another name", path.display()).into())
}

impl Inputs<'_> {
    fn include(&self, output: &Path) -> Result<bool, DataError> {
        let files = read::files(self.data)?;
        let is_stdin = || {
            self.data.iter().any(|path| path.as_os_str() == "-")
                && handle(output).is_some_and(|file| Handle::stdin().is_ok_and(|read| read == file))
        };
        let mut named = files.iter().map(PathBuf::as_path).chain(self.models.iter().copied());
        Ok(named.any(|input| is_same(input, output)) || is_stdin())
    }
}

/// Whether two paths lead to one file by any kind of link, or will once it is written.
fn is_same(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    match (handle(one), handle(other)) {
        (Some(one), Some(other)) => one == other,
        _ => place(one).is_some_and(|one| Some(one) == place(other)),
    }
}

/// Only an ordinary file is opened: opening a pipe may block, and opening a port resets its board.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
