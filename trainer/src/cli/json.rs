//! Results, for programs to read.

use serde_json::{Map, Value, json, to_value};

use crate::budget::{estimate, runtime_features};
use crate::export;
use crate::metrics::{EventCounts, Group, Metrics};
use crate::model::Model;
use crate::read::Coverage;
use crate::search::{FitResult, SweepPoint};
use crate::settings::Core;

/// What `inspect --json` prints.
pub fn description(model: &Model) -> serde_json::Result<Value> {
    let mut json = to_value(model.describe())?;
    json["runtime_features"] = runtime_features(model).into();
    for board in Core::ALL {
        json["estimates"][board.to_string()] = to_value(estimate(model, board))?;
    }
    for (core, cost) in export::C_CORES.into_iter().zip(export::c_costs(model)) {
        json["c_estimates"][core] = to_value(cost)?;
    }
    for (board, learning) in super::inspect::learners(model) {
        json["learner"][board.to_string()] = to_value(learning)?;
    }
    Ok(json)
}

/// What `eval --json` prints, at `rate` samples a second.
pub fn evaluation(scored: &Metrics, coverage: Option<Coverage>, rate: Option<f64>) -> Value {
    let mut json = performance(scored);
    if let Some(coverage) = coverage {
        json["device_windows"] = json!(coverage.device_windows);
        json["device_windows_reason"] = json!(coverage.reason());
    }
    if let Metrics::Events(detections) = scored {
        json["false_alarms_per_hour"] =
            rate.map(|rate| detections.false_alarms_per_hour(rate)).into();
    }
    json
}

fn performance(performance: &Metrics) -> Value {
    let mut json = figures(performance);
    let group = |Group { name, rows, error, .. }: Group| match performance {
        Metrics::Values(_) => json!({ "name": name, "rows": rows, "mae": error }),
        Metrics::Events(_) => json!({ "name": name, "f1": 1.0 - error }),
        _ => json!({ "name": name, "rows": rows, "accuracy": 1.0 - error }),
    };
    let groups: Vec<Value> = performance.groups().into_iter().map(group).collect();
    if let Some(worst) = groups.first() {
        json["worst_group"] = worst["name"].clone();
        json["groups"] = groups.into();
    }
    json
}

/// What `train --json` prints. The outlook's keys are null if no rows could be held out.
pub fn fit(fit: &FitResult) -> Value {
    let (outlook, cost) = (fit.estimate.as_ref(), estimate(&fit.model, fit.core));
    let expected = match fit.validation {
        Metrics::Values(_) => "expected_mae",
        Metrics::Events(_) => "expected_f1",
        Metrics::Anomalies(_) => "expected_false_alarm_rate",
        _ => "expected_accuracy",
    };
    let size = |SweepPoint { bytes, instructions, ram_bytes, performance, .. }: &SweepPoint| {
        json!({
            "bytes": bytes,
            "instructions": instructions,
            "ram_bytes": ram_bytes,
            "validation": self::performance(performance),
        })
    };
    let choices = fit.choices.iter().map(|(flag, value)| (flag.to_string(), json!(value)));
    json!({
        "task": crate::settings::word(fit.model.task()),
        "bytes": fit.model.as_bytes().len(),
        "core": fit.core.name(),
        "instructions": cost.instructions,
        "instructions_mean": cost.instructions_mean.unwrap_or(cost.instructions),
        "ram_bytes": cost.ram_bytes,
        expected: outlook.map(|outlook| outlook.expected),
        "expected_interval": outlook.map(|outlook| outlook.interval),
        "learner": fit.adaptation.map(|gain| json!({ "accuracy_before": gain.before, "accuracy_after": gain.after })),
        "held_out": outlook.map(|outlook| &outlook.held_out),
        "advice": outlook.map(|outlook| &outlook.advice),
        "validation": outlook.map(|_| performance(&fit.validation)),
        "sizes": Vec::from_iter(fit.sizes.iter().map(size)),
        "choices": Map::from_iter(choices),
        "augmentations": fit.augmentations,
        "warnings": Vec::from_iter(fit.warnings.iter().map(ToString::to_string)),
    })
}

fn figures(performance: &Metrics) -> Value {
    match performance {
        Metrics::Classes(confusion) => {
            let recalls = confusion
                .classes()
                .iter()
                .enumerate()
                .map(|(class, name)| (name.clone(), json!(confusion.recall(class))));
            json!({
                "rows": confusion.rows(),
                "accuracy": confusion.accuracy(),
                "balanced_accuracy": confusion.balanced_accuracy(),
                "majority_rate": confusion.majority_rate(),
                "calibration_error": confusion.calibration_error(),
                "unknown_rate": confusion.unknown_rate(),
                "classes": confusion.classes(),
                "recall": recalls.collect::<Map<_, _>>(),
                "confusion": confusion.counts(),
            })
        }
        Metrics::Values(residuals) => json!({
            "rows": residuals.rows(),
            "rmse": residuals.rmse(),
            "mae": residuals.mae(),
            "baseline_rmse": residuals.baseline_rmse(),
        }),
        Metrics::Events(detections) => {
            let counts = |counts: EventCounts| {
                let defined = |figure: f64| (counts != EventCounts::default()).then_some(figure);
                json!({
                    "precision": defined(counts.precision()),
                    "recall": defined(counts.recall()),
                    "f1": defined(counts.f1()),
                    "events": counts.events(),
                    "right": counts.right,
                    "false_alarms": counts.false_alarms,
                })
            };
            let (mut json, delays) = (counts(detections.total()), detections.delays());
            json["samples"] = detections.samples().into();
            json["delay_samples"] = delays.map(|[usual, _]| usual).into();
            json["delay_samples_max"] = delays.map(|[_, most]| most).into();
            json["classes"] = detections.classes().map(|(name, own)| (name, counts(own))).collect();
            json
        }
        Metrics::Anomalies(alarms) => json!({
            "rows": alarms.rows(),
            "anomalies": alarms.anomalies(),
            "auc": alarms.auc(),
            "false_alarm_rate": alarms.false_alarm_rate(),
            "detection_rate": alarms.detection_rate(),
        }),
    }
}
