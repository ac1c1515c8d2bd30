//! The arguments that say which data to read, and how.

use std::path::PathBuf;

use crate::diagnostic::{Setting, SettingError, message};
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
    pub(super) fn apply(&self, options: &mut ReadOptions) -> Result<(), SettingError> {
        let (Self { task, windows }, events) = (self, TaskKind::Events);
        let window = message!("{} <N>", Setting::WINDOW).in_python(message!("{}", Setting::WINDOW));
        Setting::HOP.refuse_if(
            *task != events && windows.hop.is_some() && windows.window.is_none(),
            message!("needs {}, or {}", window, events),
        )?;
        Setting::WINDOW.refuse_if(
            windows.window == Some(1) && (*task == events || windows.hop.is_some()),
            message!("of 1 gives single rows, which do not go with {} or {}", Setting::HOP, events),
        )?;
        Setting::BACKGROUND.refuse_if(
            ![events, TaskKind::Anomaly].contains(task) && windows.background.is_some(),
            message!("needs {} or {}", events, TaskKind::Anomaly),
        )?;
        (options.task, options.windows) = (*task, windows.clone());
        Ok(())
    }
}
