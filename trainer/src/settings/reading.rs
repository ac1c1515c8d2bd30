//! The settings of the readers.

use clap::builder::RangedI64ValueParser;

use super::{GENERAL, TaskKind, settings};

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    /// `1,234.5`
    #[value(help = None::<&str>)]
    Point,
    /// `1.234,5`
    #[value(help = None::<&str>)]
    Comma,
}

fn whole(least: i64, most: i64) -> RangedI64ValueParser<usize> {
    RangedI64ValueParser::new().range(least..=most)
}

/// A sample rate, with or without its unit.
pub fn hertz(text: &str) -> Result<f64, &'static str> {
    let rate = text.to_lowercase().trim_end_matches("hz").trim().parse::<f64>().ok();
    rate.filter(|rate| (1e-9..=1e9).contains(rate))
        .ok_or("give the samples in a second, such as 50")
}

settings! {
    /// What the user can say about a file when the reader's guess is not wanted.
    ///
    /// A column is given by its name, its position counted from 1, `first` or `last`.
    pub struct FileOptions under "Reading data";
    {
        /// The label column: a name, a position from 1, first or last. "file" or "folder" takes each
        /// file's class from that name
        #[arg(value_name = "COL", allow_negative_numbers = true)]
        label: Option<String> => LABEL = "label",
        /// Each file's class is the first capture in its path, as with '(nod|shake)' for nod2.csv
        #[arg(value_name = "REGEX", conflicts_with = "label", allow_hyphen_values = true)]
        label_from: Option<String> => LABEL_FROM = "label-from",
        /// Leave out a column (repeat it, or list columns with commas)
        #[arg(value_name = "COL")]
        ignore: Vec<String> => IGNORE = "ignore",
        /// Use a column as a feature although it looks like a time or an ID
        #[arg(value_name = "COL")]
        keep: Vec<String> => KEEP = "keep",
        /// The column that names each row's person, machine or day (or "file" or "folder"). Validation
        /// holds out whole groups, and each group's accuracy is given
        #[arg(value_name = "COL")]
        group: Option<String> => GROUP = "group",
        /// The same from the files' paths: those that give the same first capture are one group, as
        /// with '\.(p\d+)-' for walk.p01-a.csv
        #[arg(value_name = "REGEX", conflicts_with = "group", allow_hyphen_values = true)]
        group_from: Option<String> => GROUP_FROM = "group-from",
        /// Each line is one whole window of N channels, as x y z x y z ...
        #[arg(value_name = "N", value_parser = whole(1, u8::MAX.into()))]
        channels: Option<usize> => CHANNELS = "channels",
        /// Such a line gives one channel after another, as x x ... y y ... z z ...
        #[arg(requires = "channels")]
        planar: bool => PLANAR = "planar",
        /// The first row names the columns, even if the names are numbers
        #[arg(conflicts_with = "no-header")]
        header: bool => HEADER = "header",
        /// No line names the columns
        no_header: bool => NO_HEADER = "no-header",
        /// The decimal mark, where a number such as 1,234 leaves it open
        #[arg(value_name = "MARK")]
        decimal: Option<Decimal> => DECIMAL = "decimal",
        /// Labels that differ only in letter case are different classes
        case_sensitive: bool => CASE_SENSITIVE = "case-sensitive",
    }
}

settings! {
    /// How training cuts samples into windows. A model that exists has its own.
    pub struct WindowOptions under "Raw samples";
    {
        /// The rows are consecutive samples: answer windows of this many. 1 keeps single rows [default: chosen
        /// from the data]
        #[arg(value_name = "N", value_parser = whole(1, 1 << 20))]
        window: Option<usize> => WINDOW = "window",
        /// Samples from one answer to the next [default: half a window, or an eighth for events]
        #[arg(value_name = "N", value_parser = whole(1, u16::MAX.into()))]
        hop: Option<usize> => HOP = "hop",
        /// The samples in a second, for the model to keep. Sound is resampled to it [default: from the files]
        #[arg(value_name = "HZ", value_parser = hertz)]
        rate: Option<f64> => RATE = "rate",
        /// Do not take equal blocks of rows between blank lines as windows
        #[arg(conflicts_with = "window")]
        no_captures: bool => NO_CAPTURES = "no-captures",
        /// With --task events, the label of "nothing happens" [default: none]. With --task anomaly, the
        /// label of normal rows
        #[arg(value_name = "NAME", allow_negative_numbers = true)]
        background: Option<String> => BACKGROUND = "background",
        /// Keep these classes, and make one of all the rest: the background of events, or the class "other"
        #[arg(value_name = "A,B", value_delimiter = ',', allow_negative_numbers = true, help_heading = GENERAL)]
        only: Vec<String> => ONLY = "only",
    }
}

settings! {
    /// What the commands that learn from data take it for. The others ask the model.
    pub struct TaskOptions under GENERAL;
    stage windows: WindowOptions;
    {
        /// Whether the label is a class, a number to estimate, or marks events to find in a stream.
        /// With "anomaly" there is none, and all the data is normal
        #[arg(value_name = "TASK", default_value = "classification", ignore_case = true)]
        task: TaskKind => TASK = "task",
    }
}

settings! {
    /// What `predict` prints for each row or window.
    pub struct AnswerOptions under GENERAL;
    {
        /// Print CSV with a header: the label, then each class's probability, or an anomaly's score and cause
        scores: bool => SCORES = "scores",
        /// Answer "unknown" also for input that is within range but unlike the training data
        reject: bool => REJECT = "reject",
        /// Print the signed d1,d2 of each one-vs-rest problem, as CSV with no header
        #[arg(conflicts_with_all = ["scores", "reject"])]
        raw: bool => RAW = "raw",
        /// Start each line with the file and the sample (or row), from 0, at which a device would answer.
        /// Labels in the data do not move the windows
        when: bool => WHEN = "when",
    }
}
