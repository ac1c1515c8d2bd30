//! How far an evaluation's figures can be trusted, and whether one model did better than another.

use std::collections::BTreeMap;
use std::iter::zip;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::budget::Estimate;
use crate::diagnostic::text::{listed, quoted, significant};
use crate::math::statistics::student;
use crate::metrics::figure::Figure;
use crate::metrics::{Clusters, Measured, Metrics, Summary, Tally};
use crate::model::Model;
use crate::search::{ErrorSample, Interval};
use crate::settings::{Budget, TaskKind};

/// The normal quantile that chance passes, on either side, one time in twenty.
const Z_OF_A_VERDICT: f64 = 1.96;
/// Two more cases, one for each model, keep a handful of differing answers from looking certain.
const DOUBTED_CASES: f64 = 2.0;
const MOST_CLASSES: usize = 8;

/// The samples in a window, and the share of each answer that is new evidence.
fn overlap(model: &Model) -> (usize, f64) {
    match model.runtime().window() {
        None => (1, 1.0),
        // A right answer and its event are two cases.
        Some(window) if model.task() == TaskKind::Events => (window.length(), 0.5),
        Some(window) => (window.length(), (window.hop() as f64 / window.length() as f64).min(1.0)),
    }
}

/// Each of the chief figures, with the range that it would lie in on as much new data again.
pub fn intervals(model: &Model, summary: &Summary) -> Vec<(Figure, Interval)> {
    let (window, independent_share) = overlap(model);
    let interval = |&Measured { kind, errors }: &Measured| {
        let clusters = Clusters::paired([errors], window).into_flattened();
        let sample = ErrorSample {
            clusters,
            independent_share,
            is_grouped: errors.is_grouped(),
            figure: kind,
        };
        (kind.at(sample.total().mean()), sample.interval(0.0))
    };
    summary.measured.iter().map(interval).collect()
}

/// Those as a sentence.
pub fn in_words(intervals: &[(Figure, Interval)]) -> Option<String> {
    let each =
        |(figure, interval): &(Figure, Interval)| format!("{} {}", figure.title, interval.texts[1]);
    let all = intervals.iter().map(each).join(" and ");
    (!all.is_empty()).then(|| format!("On as much new data again, expect {all}, nine times in ten"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
    Undecided,
}

/// One figure, before and now.
struct Change {
    figures: [Figure; 2],
    /// The fall in the mean error, and the most that chance explains.
    gain: f64,
    luck: f64,
}

/// A model beside its baseline, on the same data. Each pair has the baseline first.
pub struct Comparison {
    changes: Vec<Change>,
    /// The classes whose figure changed, the largest change first.
    classes: Vec<(String, [Figure; 2])>,
    /// The classes that only one of them knows.
    own_classes: [Vec<String>; 2],
    costs: [Estimate; 2],
}

impl Comparison {
    pub fn new(models: [&Model; 2], metrics: [&Metrics; 2]) -> Self {
        let [old, new] = metrics.map(|metrics| metrics.summary(None));
        let window = overlap(models[0]).0.max(overlap(models[1]).0);
        let pairs = old.measured.iter().cartesian_product(&new.measured);
        let pairs = pairs.filter(|(old, new)| old.kind == new.kind);
        let changes = pairs.map(|(old, new)| Change::new([old, new], window)).collect();

        let last = |figures: &[Figure]| figures.last().cloned().unwrap_or_default();
        let before =
            BTreeMap::from_iter(old.classes.iter().map(|row| (row.name, last(&row.figures))));
        let changed = new.classes.iter().filter_map(|row| {
            let figures = [before.get(row.name)?.clone(), last(&row.figures)];
            let size = (figures[1].as_share()? - figures[0].as_share()?).abs();
            (size > 0.0).then(|| (size, (row.name.to_owned(), figures)))
        });
        let classes =
            changed.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, class)| class).collect();
        let names = models.map(Model::classes);
        let own = |at: usize| {
            names[at].iter().filter(|name| !names[1 - at].contains(name)).cloned().collect()
        };
        let costs = models.map(|model| Budget::default().estimate(model));
        Self { changes, classes, own_classes: [0, 1].map(own), costs }
    }

    /// Of two figures, one must move beyond chance, and the other must not move the opposite way.
    pub fn verdict(&self) -> Verdict {
        let moved = |sign: f64| self.changes.iter().any(|change| sign * change.gain > change.luck);
        match (moved(1.0), moved(-1.0)) {
            (true, false) => Verdict::Better,
            (false, true) => Verdict::Worse,
            _ => Verdict::Undecided,
        }
    }

    fn costs(&self) -> [(&'static str, &'static str, [u64; 2]); 3] {
        [
            ("flash_bytes", "bytes of flash", self.costs.map(|cost| cost.flash_bytes as u64)),
            ("ram_bytes", "bytes of RAM", self.costs.map(|cost| cost.ram_bytes as u64)),
            ("instructions", "instructions", self.costs.map(|cost| cost.instructions)),
        ]
    }

    /// The verdict, and then a line for each thing that changed.
    pub fn lines(&self) -> Vec<String> {
        let moved = |[old, new]: &[Figure; 2]| {
            format!("{} went from {} to {}", new.title, old.brief(), new.brief())
        };
        let verdict = match self.verdict() {
            Verdict::Better => "better than the baseline",
            Verdict::Worse => "worse than the baseline",
            Verdict::Undecided => "undecided, as this data does not put either model ahead",
        };
        let mut lines = vec![format!("Verdict: {verdict}")];
        lines.extend(self.changes.iter().map(|Change { figures, luck, .. }| {
            let luck = match figures[1].as_share() {
                _ if !luck.is_finite() => "any change".into(),
                Some(_) => format!("{} points", significant((100.0 * luck).min(100.0), 2)),
                None => significant(*luck, 2).to_string(),
            };
            format!("{}, and chance could explain {luck}", moved(figures))
        }));
        let (named, rest) = self.classes.split_at(self.classes.len().min(MOST_CLASSES));
        lines.extend(
            named.iter().map(|(name, figures)| format!("{}: {}", quoted(name), moved(figures))),
        );
        lines.extend(
            (!rest.is_empty()).then(|| format!("{} more classes changed by less", rest.len())),
        );
        for (names, owner) in zip(&self.own_classes, ["the baseline", "this model"]) {
            let names = listed(names.iter().map(|name| quoted(name)), MOST_CLASSES);
            lines.extend((!names.is_empty()).then(|| format!("only {owner} knows {names}")));
        }
        let changed = self.costs().into_iter().filter(|(.., [old, new])| old != new);
        let costs =
            changed.map(|(_, unit, [old, new])| format!("from {old} to {new} {unit}")).join(", ");
        let core = Budget::default().core.name();
        lines.push(match costs.is_empty() {
            true => format!("both cost the same on a {core}"),
            false => format!("on a {core} it went {costs}"),
        });
        lines
    }

    pub fn to_json(&self) -> Value {
        let values = |figures: &[Figure; 2]| json!({ "before": figures[0].value, "after": figures[1].value });
        let change = |Change { figures, luck, .. }: &Change| {
            let mut all = values(figures);
            all["chance"] = json!(luck);
            (figures[1].key.unwrap_or_default(), all)
        };
        let mut all: Value = self.changes.iter().map(change).collect();
        all["classes"] =
            self.classes.iter().map(|(name, figures)| (name, values(figures))).collect();
        [all["classes_removed"], all["classes_added"]] = self.own_classes.clone().map(Value::from);
        for (key, _, [before, after]) in self.costs() {
            all[key] = json!({ "before": before, "after": after });
        }
        all
    }
}

impl Change {
    /// Both models meet the same hard stretches, so it is their difference in each that is weighed.
    fn new(measured: [&Measured; 2], window: usize) -> Self {
        let (kind, pairs) =
            (measured[0].kind, Clusters::paired(measured.map(|each| each.errors), window));
        let totals = [0, 1].map(|at| pairs.iter().map(|pair| pair[at]).sum::<Tally>());
        let excess = |pair: &[Tally; 2], at: usize| {
            (pair[at].sum - totals[at].mean() * pair[at].cases) / totals[at].cases
        };
        let squares: f64 =
            pairs.iter().map(|pair| (excess(pair, 0) - excess(pair, 1)).powi(2)).sum();
        let (clusters, cases) = (pairs.len() as f64, totals[0].cases.min(totals[1].cases));
        let doubt = if kind.is_share() { DOUBTED_CASES / (cases * cases) } else { 0.0 };
        let luck = match clusters - 1.0 {
            0.0 => f64::INFINITY,
            freedom => {
                student(Z_OF_A_VERDICT, freedom) * (squares * clusters / freedom + doubt).sqrt()
            }
        };
        Self {
            figures: totals.map(|total| kind.at(total.mean())),
            gain: totals[0].mean() - totals[1].mean(),
            luck,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::math::random::stream;
    use crate::metrics::Site;
    use crate::metrics::figure::Kind;

    #[test]
    fn equal_models_are_seldom_told_apart_and_unequal_ones_mostly_are() {
        let mut random = stream(0, 0);
        // Errors come in runs of eight, as in a log, and some recordings are hard for both models.
        let mut is_decided = |factors: [f64; 2]| {
            let mut errors = [Clusters::default(), Clusters::default()];
            for source in 0..20 {
                let chance = random.random_range(0.0..0.2);
                for (errors, factor) in zip(&mut errors, factors) {
                    for run in 0..16 {
                        let error = f64::from(random.random_bool(chance * factor));
                        (0..8).for_each(|at| {
                            errors.add(Site { group: None, source, place: 8 * run + at }, error)
                        });
                    }
                }
            }
            let measured =
                errors.each_ref().map(|errors| Measured { kind: Kind::Accuracy, errors });
            let change = Change::new(measured.each_ref(), 1);
            change.gain.abs() > change.luck
        };
        let [equal, unequal] =
            [[1.0; 2], [2.5, 1.0]].map(|factors| (0..100).filter(|_| is_decided(factors)).count());
        assert!(equal <= 10 && unequal >= 90, "{equal} {unequal}");
    }
}
