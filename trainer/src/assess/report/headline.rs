//! Whether the model will work: the main figure, and the others that the terminal prints.

use askama::Template;

use super::numbers::{Count, Digits, Percent};
use super::paths::Shared;
use crate::assess::Description;
use crate::metrics::Metrics;
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult};

#[derive(Template)]
#[template(path = "headline.html")]
pub(super) struct Headline<'a> {
    scores: Scores,
    rows: Count,
    /// Present if the figures are from training's own validation.
    fit: Option<&'a FitResult>,
    /// With what was held out.
    outlook: Option<(&'a AccuracyEstimate, String)>,
    about: &'a Description,
    /// What a regression estimates.
    target: &'a str,
}

enum Scores {
    Classes {
        accuracy: Percent,
        balanced: Percent,
        majority: Percent,
        calibration: Percent,
        unknown: Percent,
    },
    Values {
        rmse: String,
        mae: String,
        baseline: String,
    },
    Events {
        f1: Percent,
        precision: Percent,
        recall: Percent,
        hourly: Option<String>,
    },
    Anomalies {
        false_alarms: Option<Percent>,
        detected: Option<Percent>,
        auc: Option<Percent>,
    },
}

impl<'a> Headline<'a> {
    /// `rate` is in samples a second.
    pub fn new(
        (performance, fit): (&Metrics, Option<&'a FitResult>),
        (about, target): (&'a Description, &'a str),
        rate: Option<f64>,
        shared: &Shared,
    ) -> Self {
        let percent = |share| Percent::among(share, performance.rows());
        let scores = match performance {
            Metrics::Classes(confusion) => Scores::Classes {
                accuracy: percent(confusion.accuracy()),
                balanced: percent(confusion.balanced_accuracy()),
                majority: percent(confusion.majority_rate()),
                calibration: percent(confusion.calibration_error()),
                unknown: percent(confusion.unknown_rate()),
            },
            Metrics::Values(residuals) => {
                let errors = [residuals.rmse(), residuals.mae(), residuals.baseline_rmse()];
                let digits = Digits::of(residuals);
                let [rmse, mae, baseline] = errors.map(|error| digits.error(error));
                Scores::Values { rmse, mae, baseline }
            }
            Metrics::Events(detections) => {
                let total = detections.total();
                Scores::Events {
                    f1: percent(total.f1()),
                    precision: percent(total.precision()),
                    recall: percent(total.recall()),
                    hourly: rate
                        .map(|rate| Digits::WHOLE.error(detections.false_alarms_per_hour(rate))),
                }
            }
            Metrics::Anomalies(alarms) => Scores::Anomalies {
                false_alarms: alarms.false_alarm_rate().map(percent),
                detected: alarms.detection_rate().map(percent),
                auc: alarms.auc().map(percent),
            },
        };
        let outlook = fit.and_then(|fit| fit.estimate.as_ref());
        let outlook = outlook.map(|outlook| (outlook, shared.without(&outlook.held_out)));
        Self { scores, rows: Count(performance.rows()), fit, outlook, about, target }
    }
}

#[derive(Template)]
#[template(path = "warnings.html")]
pub(super) struct Warnings(pub Vec<String>);

/// What would make the model better.
#[derive(Template)]
#[template(path = "advice.html")]
pub(super) struct Advice<'a> {
    advice: &'a [String],
    /// The accuracy on a new group before and after a device has learnt from it.
    gain: Option<[Percent; 2]>,
}

impl<'a> Advice<'a> {
    pub fn new(fit: &'a FitResult) -> Option<Self> {
        let advice = fit.estimate.as_ref().map_or(&[][..], |outlook| &outlook.advice);
        let whole = |AdaptationResult { before, after, .. }| [before, after].map(Percent::whole);
        (!advice.is_empty() || fit.adaptation.is_some())
            .then(|| Self { advice, gain: fit.adaptation.map(whole) })
    }
}
