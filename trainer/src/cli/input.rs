//! The arguments that say which data to read, and how.

use std::path::PathBuf;

use crate::read::{Decimal, ReadOptions};
use crate::settings::TaskKind;

use super::Usage;

/// Shared by every command that reads data.
#[derive(clap::Args, Debug)]
pub struct InputArgs {
    /// Data files or folders; - is standard input
    #[arg(required = true, value_name = "DATA")]
    pub data: Vec<PathBuf>,

    /// The label column: a name, a position from 1, first or last. "file" or "folder" takes each
    /// file's class from that name
    #[arg(long, value_name = "COL", help_heading = HEADING, allow_negative_numbers = true)]
    label: Option<String>,

    /// Each file's class is the first capture in its path, as with '(nod|shake)' for nod2.csv
    #[arg(long, value_name = "REGEX", help_heading = HEADING, conflicts_with = "label", allow_hyphen_values = true)]
    label_from: Option<String>,

    /// Leave out a column (repeat it, or list columns with commas)
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    ignore: Vec<String>,

    /// Use a column as a feature although it looks like a time or an ID
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    keep: Vec<String>,

    /// The column that names each row's person, machine or day (or "file" or "folder"). Validation
    /// holds out whole groups, and each group's accuracy is given
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    group: Option<String>,

    /// The same from the files' paths: those that give the same first capture are one group, as
    /// with '\.(p\d+)-' for walk.p01-a.csv
    #[arg(long, value_name = "REGEX", help_heading = HEADING, conflicts_with = "group", allow_hyphen_values = true)]
    group_from: Option<String>,

    /// Each line is one whole window of N channels, as x y z x y z ...
    #[arg(long, value_name = "N", help_heading = HEADING, value_parser = clap::value_parser!(u8).range(1..))]
    channels: Option<u8>,

    /// Such a line gives one channel after another, as x x ... y y ... z z ...
    #[arg(long, help_heading = HEADING, requires = "channels")]
    planar: bool,

    /// The first row names the columns, even if the names are numbers
    #[arg(long, help_heading = HEADING, conflicts_with = "no_header")]
    header: bool,

    /// No line names the columns
    #[arg(long, help_heading = HEADING)]
    no_header: bool,

    /// The decimal mark, where a number such as 1,234 leaves it open
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    decimal: Option<Mark>,

    /// Labels that differ only in letter case are different classes
    #[arg(long, help_heading = HEADING)]
    case_sensitive: bool,
}

const HEADING: &str = "Reading data";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Mark {
    Point,
    Comma,
}

/// How the commands that learn from data cut it into windows. The others take that from the model.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Raw samples")]
pub struct WindowArgs {
    /// Whether the label is a class, a number to estimate, or marks events to find in a stream.
    /// With "anomaly" there is none, and all the data is normal
    #[arg(long, default_value = "classification", ignore_case = true, help_heading = None::<&str>)]
    task: TaskKind,
    /// The rows are consecutive samples: classify windows of this many [default for events: about as
    /// long as one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=4096))]
    window: Option<u16>,

    /// Samples from one window to the next [default: half a window, or an eighth for events]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    hop: Option<u16>,

    /// The samples in a second, for the model to keep [default: from the files' times]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    rate: Option<f64>,

    /// Do not take equal blocks of rows between blank lines as windows
    #[arg(long, conflicts_with = "window")]
    no_captures: bool,

    /// With --task events, the label of "nothing happens" [default: none]
    #[arg(long, value_name = "NAME", allow_negative_numbers = true)]
    background: Option<String>,
}

pub fn hertz(text: &str) -> Result<f64, &'static str> {
    let rate = text.to_lowercase().trim_end_matches("hz").trim().parse::<f64>().ok();
    rate.filter(|rate| (1e-9..=1e9).contains(rate))
        .ok_or("give the samples in a second, such as 50")
}

impl WindowArgs {
    pub fn apply(&self, options: &mut ReadOptions) -> Result<(), Usage> {
        let task = self.task;
        (options.regression, options.events) =
            (task == TaskKind::Regression, task == TaskKind::Events);
        options.anomaly = task == TaskKind::Anomaly;
        if !options.events && self.hop.is_some() && self.window.is_none() {
            return Err(Usage("--hop needs --window <N>, or --task events".into()));
        } else if !options.events && self.background.is_some() {
            return Err(Usage("--background needs --task events".into()));
        }
        options.background.clone_from(&self.background);
        options.window = self.window.map(usize::from);
        options.hop = self.hop.map(usize::from);
        (options.no_captures, options.rate) = (self.no_captures, self.rate);
        Ok(())
    }
}

impl InputArgs {
    /// The reader's options, for classification.
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.label.clone_from(&self.label);
        options.label_from.clone_from(&self.label_from);
        (options.channels, options.planar) = (self.channels.map(usize::from), self.planar);
        options.ignore.clone_from(&self.ignore);
        options.keep.clone_from(&self.keep);
        options.group.clone_from(&self.group);
        options.group_from.clone_from(&self.group_from);
        options.header = (self.header || self.no_header).then_some(self.header);
        options.decimal = self.decimal.map(|mark| match mark {
            Mark::Point => Decimal::Point,
            Mark::Comma => Decimal::Comma,
        });
        options.case_sensitive = self.case_sensitive;
        options
    }
}
