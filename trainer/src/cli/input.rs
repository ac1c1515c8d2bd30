//! The arguments that say which data to read, and how.

use std::path::PathBuf;

use super::Usage;
use crate::diagnostic::{Setting, message};
use crate::read::ReadOptions;
use crate::settings::{FileOptions, TaskKind, TaskOptions};

/// Shared by every command that reads data.
#[derive(clap::Args, Debug)]
pub struct InputArgs {
    /// Data files or folders; - is standard input
    #[arg(required = true, value_name = "DATA")]
    pub data: Vec<PathBuf>,
    #[command(flatten)]
    files: FileOptions,
}

impl InputArgs {
    /// The reader's options, for classification.
    pub fn options(&self) -> ReadOptions {
        ReadOptions { files: self.files.clone(), ..ReadOptions::default() }
    }
}

impl TaskOptions {
    pub(super) fn apply(&self, options: &mut ReadOptions) -> Result<(), Usage> {
        let (Self { task, windows }, events) = (self, TaskKind::Events);
        let problem = if *task != events && windows.hop.is_some() && windows.window.is_none() {
            let window =
                message!("{} <N>", Setting::WINDOW).in_python(message!("{}", Setting::WINDOW));
            message!("{} needs {}, or {}", Setting::HOP, window, events)
        } else if windows.window == Some(1) && (*task == events || windows.hop.is_some()) {
            let rows = Setting::WINDOW.set_to(1);
            message!(
                "{} gives single rows, which do not go with {} or {}",
                rows,
                Setting::HOP,
                events
            )
        } else if ![events, TaskKind::Anomaly].contains(task) && windows.background.is_some() {
            message!("{} needs {} or {}", Setting::BACKGROUND, events, TaskKind::Anomaly)
        } else {
            (options.task, options.windows) = (*task, windows.clone());
            return Ok(());
        };
        Err(Usage(problem))
    }
}
