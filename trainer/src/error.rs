//! What can go wrong in training, and with model files.

use std::io;
use std::path::PathBuf;

use crate::setting::Setting;

/// Why training, or reading or writing a model, failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not go with another.
    #[error("{name} {problem}")]
    Setting {
        /// The setting, spelled as its flag.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// No model of this data fits in the budget.
    #[error(
        "a budget of {budget} bytes is too small for this data; the smallest that fits is {smallest} bytes"
    )]
    Budget {
        /// The budget given.
        budget: usize,
        /// The smallest that would do.
        smallest: usize,
    },
    /// No model of this data keeps within the cap on instructions, on RAM, or both.
    #[error("no model of this data is that small on a {core}; the least that works is {}", least(*instructions, *ram))]
    #[non_exhaustive]
    Caps {
        /// The least cap that would do, if the one given was below it.
        instructions: Option<u64>,
        /// The same in bytes of RAM.
        ram: Option<usize>,
        /// The core that they are counted on.
        core: &'static str,
    },
    /// The fit would need more memory than it may use.
    #[error("this fit needs {} MB of memory and may use {} MB; lower {} or raise {}", needed.div_ceil(1 << 20), allowed >> 20, Setting::Rank, Setting::Memory)]
    Memory {
        /// Bytes needed.
        needed: u64,
        /// Bytes allowed.
        allowed: u64,
    },
    /// There is nothing to learn from the data.
    #[error("{0}")]
    Unlearnable(String),
    /// The equations have no stable solution at these settings.
    #[error("the fit is numerically singular at these settings; raise {}", Setting::C3)]
    Singular,
    /// The data could not be read.
    #[error(transparent)]
    Data(#[from] crate::data::DataError),
    /// The runtime refused a model or an input.
    #[error(transparent)]
    Runtime(#[from] tinytwin_runtime::Error),
    /// A file does not hold a usable model.
    #[error("{}: {cause}", path.display())]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: tinytwin_runtime::Error,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

fn least(instructions: Option<u64>, ram: Option<usize>) -> String {
    let instructions = instructions.map(|least| format!("{} {least}", Setting::Instructions));
    let ram = ram.map(|least| format!("{} {least}", Setting::Ram));
    Vec::from_iter(instructions.into_iter().chain(ram)).join(" ")
}
