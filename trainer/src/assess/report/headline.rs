//! The figures at the top, and training's warnings.

use askama::Template;

use super::numbers::{Count, Number, Percent};
use crate::{Description, Fit, Performance};

#[derive(Template)]
#[template(path = "headline.html")]
pub(super) struct Headline<'a> {
    scores: Scores,
    rows: Count,
    /// Present if the figures are from training's own validation.
    fit: Option<&'a Fit>,
    bytes: Count,
    ram_bytes: Count,
    about: &'a Description,
}

enum Scores {
    Classes { accuracy: Percent, balanced: Percent, majority: Percent },
    Values { rmse: Number, mae: Number, baseline: Number },
    Events { f1: Percent, precision: Percent, recall: Percent },
    Anomalies { false_alarms: Option<Percent>, detected: Option<Percent>, auc: Option<Percent> },
}

impl<'a> Headline<'a> {
    pub fn new(performance: &Performance, about: &'a Description, fit: Option<&'a Fit>) -> Self {
        let scores = match performance {
            Performance::Classes(confusion) => Scores::Classes {
                accuracy: Percent(confusion.accuracy()),
                balanced: Percent(confusion.balanced_accuracy()),
                majority: Percent(confusion.majority_rate()),
            },
            Performance::Values(residuals) => Scores::Values {
                rmse: Number(residuals.rmse()),
                mae: Number(residuals.mae()),
                baseline: Number(residuals.baseline_rmse()),
            },
            Performance::Events(detections) => {
                let total = detections.total();
                Scores::Events {
                    f1: Percent(total.f1()),
                    precision: Percent(total.precision()),
                    recall: Percent(total.recall()),
                }
            }
            Performance::Anomalies(alarms) => Scores::Anomalies {
                false_alarms: alarms.false_alarm_rate().map(Percent),
                detected: alarms.detection_rate().map(Percent),
                auc: alarms.auc().map(Percent),
            },
        };
        let (bytes, ram_bytes) = (about.bytes.into(), about.ram_bytes.into());
        Self { scores, rows: Count(performance.rows()), fit, bytes, ram_bytes, about }
    }
}
