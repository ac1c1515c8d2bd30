//! A number with its names and its unit.

use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::diagnostic::text::significant;

/// A number, and what it measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Quantity {
    Count(u64),
    /// From 0 to 1.
    Share(f64),
    /// In the units of a regression's target.
    Error(f64),
    PerHour(f64),
}

impl Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Share(share) => write!(f, "{:.2}%", 100.0 * share),
            Self::Error(value) | Self::PerHour(value) => write!(f, "{}", significant(value, 4)),
        }
    }
}

/// A figure that a task is judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Accuracy,
    F1,
    DetectionRate,
    FalseAlarmRate,
    MeanAbsoluteError,
}

impl Kind {
    /// Whether it is one less the mean error, and not the mean error itself.
    pub fn is_share_right(self) -> bool {
        matches!(self, Self::Accuracy | Self::F1 | Self::DetectionRate)
    }

    /// Whether each error is 0 or 1.
    pub fn is_share(self) -> bool {
        self != Self::MeanAbsoluteError
    }

    /// The figure, where the mean error is this.
    pub fn at(self, error: impl Into<Option<f64>>) -> Figure {
        let value =
            error.into().map(|error| if self.is_share_right() { 1.0 - error } else { error });
        match self {
            Self::Accuracy => Figure::share("accuracy", "accuracy", value),
            Self::F1 => Figure::share("f1", "F1", value),
            Self::DetectionRate => Figure::share("detection_rate", "detection rate", value),
            Self::FalseAlarmRate => Figure::share("false_alarm_rate", "false alarm rate", value),
            Self::MeanAbsoluteError => Figure {
                title: "mean absolute error",
                ..Figure::new("mae", "MAE", value.map(Quantity::Error))
            },
        }
    }
}

/// Where a figure stands among the others.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Prominence {
    /// It answers "will it work?".
    Lead,
    #[default]
    Plain,
    /// People see it only in an evaluation, where the model is final and the rows are new to it.
    Evaluation,
}

/// One result. It displays as its name and its value.
#[derive(Clone, Default)]
pub(crate) struct Figure {
    /// Its key in JSON, which leaves out a figure that has none.
    pub key: Option<&'static str>,
    /// Its name on a terminal.
    pub name: &'static str,
    /// Its name in the report.
    pub title: &'static str,
    /// `None` if the data does not define it, as the recall of a class that has no rows.
    pub value: Option<Quantity>,
    /// What follows the value in the report's opening, which leaves out a figure that has none.
    /// The report fills in `{target}` and `{inputs}`.
    pub meaning: &'static str,
    pub prominence: Prominence,
    /// What knowing nothing scores. Its value ends the `meaning`.
    pub baseline: Option<Box<Figure>>,
}

impl Figure {
    pub fn new(key: &'static str, name: &'static str, value: impl Into<Option<Quantity>>) -> Self {
        Self { key: Some(key), name, title: name, value: value.into(), ..Self::default() }
    }

    pub fn share(key: &'static str, name: &'static str, share: impl Into<Option<f64>>) -> Self {
        Self::new(key, name, share.into().map(Quantity::Share))
    }

    pub fn count(key: &'static str, name: &'static str, count: u64) -> Self {
        Self::new(key, name, Quantity::Count(count))
    }

    pub fn rows(rows: u64) -> Self {
        Self { title: "count", ..Self::count("rows", "rows", rows) }
    }

    pub fn explained(self, prominence: Prominence, meaning: &'static str) -> Self {
        Self { prominence, meaning, ..self }
    }

    pub fn against(self, baseline: Self) -> Self {
        Self { baseline: Some(baseline.into()), ..self }
    }

    /// The value, if it is a share.
    pub fn as_share(&self) -> Option<f64> {
        if let Some(Quantity::Share(share)) = self.value { Some(share) } else { None }
    }

    /// The value alone, to no more digits than a sentence needs. Only all is rounded to 100%.
    pub fn brief(&self) -> String {
        match self.value {
            Some(Quantity::Share(share)) if share < 1.0 => {
                format!("{}%", (1e3 * share).round().min(999.0) / 10.0)
            }
            Some(Quantity::Share(_)) => "100%".into(),
            Some(Quantity::Error(value) | Quantity::PerHour(value)) => {
                significant(value, 3).to_string()
            }
            _ => self.cell(),
        }
    }

    /// The value alone, as a table shows it.
    pub fn cell(&self) -> String {
        self.value.map_or("-".into(), |value| value.to_string())
    }
}

impl Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.cell())
    }
}

/// Figures and their baselines as a JSON object.
pub(crate) fn by_key(figures: &[Figure]) -> Map<String, Value> {
    let all = figures.iter().flat_map(|figure| [Some(figure), figure.baseline.as_deref()]);
    all.flatten().filter_map(|figure| Some((figure.key?.into(), json!(figure.value)))).collect()
}
