//! How a model did, as text.

use crate::budget::Estimate;
use crate::metrics::{Confusion, Detections, EventCounts, Group, Metrics};

/// A longer name pushes its own row to the right, and no other.
const WIDEST_NAME: usize = 64;
const MOST_GROUPS: usize = 40;

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Four significant digits.
fn number(value: f64) -> String {
    format!("{value:.3e}").parse::<f64>().unwrap_or(value).to_string()
}

/// The main figure, beside what knowing nothing would score.
pub fn headline(performance: &Metrics) -> String {
    match performance {
        Metrics::Classes(confusion) => format!(
            "accuracy {} (majority rate {}, balanced accuracy {})",
            percent(confusion.accuracy()),
            percent(confusion.majority_rate()),
            percent(confusion.balanced_accuracy()),
        ),
        Metrics::Values(residuals) => format!(
            "RMSE {} (the mean alone gives {}), MAE {}",
            number(residuals.rmse()),
            number(residuals.baseline_rmse()),
            number(residuals.mae()),
        ),
        Metrics::Events(detections) if detections.total() == EventCounts::default() => {
            "no false alarms".into()
        }
        Metrics::Events(detections) => {
            let total = detections.total();
            format!(
                "F1 {} (precision {}, recall {})",
                percent(total.f1()),
                percent(total.precision()),
                percent(total.recall())
            )
        }
        Metrics::Anomalies(alarms) => {
            let figures = [
                ("AUC", alarms.auc()),
                ("detection rate", alarms.detection_rate()),
                ("false alarm rate", alarms.false_alarm_rate()),
            ];
            let known = figures
                .into_iter()
                .filter_map(|(name, share)| Some(format!("{name} {}", percent(share?))));
            Vec::from_iter(known).join(", ")
        }
    }
}

/// A line for each class with its rows and recall and, if `matrix`, what it was taken for.
pub fn classes(confusion: &Confusion, matrix: bool) -> Vec<String> {
    let (names, counts) = (confusion.classes(), confusion.counts());
    let width = width("class", names.iter().map(String::as_str));
    let index = |class: usize| format!("#{}", class + 1);
    let most = counts.iter().flatten().max().unwrap_or(&0);
    let cell = most.to_string().len().max(format!("#{}", names.len()).len());

    let mut lines = vec![format!("     {:width$} {:>8} {:>8}", "class", "rows", "recall")];
    if matrix {
        let indent = " ".repeat(lines[0].len());
        let indexes = (0..names.len()).map(|class| format!(" {:>cell$}", index(class)));
        lines[0] += "  | predicted as";
        lines.push(format!("{indent}  |{}", String::from_iter(indexes)));
    }
    for (class, name) in names.iter().enumerate() {
        let recall = confusion.recall(class).map_or("-".into(), percent);
        let (index, rows) =
            (if matrix { index(class) } else { String::new() }, confusion.support(class));
        let mut line = format!("{index:>4} {name:width$} {rows:>8} {recall:>8}");
        if matrix {
            line += "  |";
            line.extend(counts[class].iter().map(|count| format!(" {count:>cell$}")));
        }
        lines.push(line);
    }
    lines
}

/// A line for each kind of event, then the false alarms and the delay, at `rate` samples a second.
pub fn events(detections: &Detections, rate: Option<f64>) -> Vec<String> {
    let width = width("class", detections.classes().map(|(name, _)| name));
    let line = |(name, counts): (&str, EventCounts)| {
        let [precision, recall, f1] =
            [counts.precision(), counts.recall(), counts.f1()].map(percent);
        format!(
            "     {name:width$} {:>8} {:>12} {precision:>9} {recall:>8} {f1:>8}",
            counts.events(),
            counts.false_alarms
        )
    };
    let mut lines =
        vec![format!("     {:width$}   events false alarms precision   recall       F1", "class")];
    lines.extend(detections.classes().map(line));
    let hourly =
        rate.map(|rate| format!(", or {} an hour", number(detections.false_alarms_per_hour(rate))));
    lines.push(format!(
        "False alarms: {} in {} samples{}",
        detections.total().false_alarms,
        detections.samples(),
        hourly.unwrap_or_default()
    ));
    lines.extend(detections.delays().map(|delays| {
        let seconds = |samples: i64| {
            rate.map(|rate| format!(" ({:.2} s)", samples as f64 / rate)).unwrap_or_default()
        };
        let [usual, most] = delays.map(|samples| format!("{samples} samples{}", seconds(samples)));
        format!("From an event's end to its answer: typically {usual}, and at most {most}")
    }));
    lines
}

/// What the check for stillness saves a model of events.
pub fn idle(cost: &Estimate) -> Option<String> {
    let (idle, mean) = cost.instructions_idle.zip(cost.instructions_mean)?;
    Some(format!(
        "A hop takes about {idle} while nothing moves, and {mean} on average over the training recordings"
    ))
}

/// A line for each of the worst groups, and one that names the worst.
pub fn groups(performance: &Metrics) -> Vec<String> {
    let groups = performance.groups();
    let Some(worst) = groups.first() else { return Vec::new() };
    let (figure, score): (_, fn(f64) -> String) = match performance {
        Metrics::Values(_) => ("MAE", number),
        Metrics::Events(_) => ("F1", |error| percent(1.0 - error)),
        _ => ("accuracy", |error| percent(1.0 - error)),
    };
    let counted =
        if matches!(performance, Metrics::Events(_)) { "events and answers" } else { "    rows" };
    let cell = counted.len();
    let listed = &groups[..groups.len().min(MOST_GROUPS)];
    let width = width("group", listed.iter().map(|group| &*group.name));
    let line = |group: &Group| {
        format!("     {:width$} {:>cell$} {:>8}", group.name, group.rows, score(group.error))
    };
    let mut lines = vec![format!("     {:width$} {counted} {figure:>8}", "group")];
    lines.extend(listed.iter().map(line));
    if groups.len() > listed.len() {
        lines.push(format!("     and {} more, which --json lists", groups.len() - listed.len()));
    }
    if groups.iter().any(|group| group.error < worst.error) {
        lines.push(format!("The worst group is {}: {figure} {}", worst.name, score(worst.error)));
    }
    lines
}

fn width<'a>(heading: &str, names: impl Iterator<Item = &'a str>) -> usize {
    let lengths = names.map(|name| name.chars().count());
    lengths.filter(|&length| length <= WIDEST_NAME).fold(heading.len(), usize::max)
}
