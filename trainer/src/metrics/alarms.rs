//! An anomaly model's scores, counted.

use std::collections::BTreeMap;

use itertools::Itertools;
use tinytwin_runtime::Prediction;

use super::figure::Figure;
use super::figure::Prominence::{Lead, Plain};
use super::summary::{Summary, share_error};
use super::{Confusion, Guess};

/// A trace keeps up to this many steps, and at least half as many.
const STEPS: usize = 800;

/// What is known of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Normal,
    Faulty,
    /// Training did not trust it, so it counts as neither.
    SetAside,
}

/// How the scores of normal rows and of anomalies lie against each other and against the threshold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alarms {
    /// The normal rows and the anomalies at each score. There are under 2¹⁶ different scores.
    scores: BTreeMap<u32, [u64; 2]>,
    confusion: Confusion,
    /// The highest score of normal rows and of the others, in each run of `1 << halvings` rows.
    trace: Vec<[Option<u32>; 2]>,
    halvings: u32,
    traced: u64,
}

impl Alarms {
    /// The label of normal rows. Any other marks an anomaly.
    pub const NORMAL: &str = "normal";
    /// The verdict on a row whose score is above the threshold.
    pub const ANOMALY: &str = "anomaly";

    pub(crate) fn names() -> Vec<String> {
        vec![Self::NORMAL.into(), Self::ANOMALY.into()]
    }

    pub(crate) fn add(&mut self, health: Health, score: u32, group: Option<&str>) {
        let truth = usize::from(health != Health::Normal);
        if health != Health::SetAside {
            self.scores.entry(score).or_default()[truth] += 1;
            let unknown = score > Prediction::THRESHOLD;
            if self.confusion.classes().is_empty() {
                self.confusion = Confusion::of(&Self::names());
            }
            let guess = Guess { class: unknown.into(), confidence: 1.0, unknown };
            self.confusion.add(&[], truth, guess, group);
        }
        if self.traced >> self.halvings == STEPS as u64 {
            let merged = |[a, b]: &[[Option<u32>; 2]; 2]| [a[0].max(b[0]), a[1].max(b[1])];
            self.trace = self.trace.as_chunks().0.iter().map(merged).collect();
            self.halvings += 1;
        }
        let step = (self.traced >> self.halvings) as usize;
        self.trace.resize(step + 1, [None; 2]);
        self.trace[step][truth] = self.trace[step][truth].max(Some(score));
        self.traced += 1;
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.confusion.rows()
    }

    /// The number of rows that are anomalies.
    pub fn anomalies(&self) -> u64 {
        self.scores.values().map(|counts| counts[1]).sum()
    }

    /// The chance that an anomaly scores higher than a normal row, where a tie counts half. `None`
    /// unless there are both.
    pub fn auc(&self) -> Option<f64> {
        let (mut below, mut pairs) = (0.0, 0.0);
        for &[normal, faulty] in self.scores.values() {
            pairs += faulty as f64 * (below + normal as f64 / 2.0);
            below += normal as f64;
        }
        Some(pairs / (below * self.anomalies() as f64)).filter(|auc| auc.is_finite())
    }

    /// The share of the normal rows that are above the threshold; `None` if there are none.
    pub fn false_alarm_rate(&self) -> Option<f64> {
        self.above(0)
    }

    /// The share of the anomalies that are above the threshold; `None` if there are none.
    pub fn detection_rate(&self) -> Option<f64> {
        self.above(1)
    }

    fn above(&self, truth: usize) -> Option<f64> {
        let counts = self.confusion.counts().get(truth)?;
        Some(counts[1] as f64 / (counts[0] + counts[1]) as f64).filter(|share| share.is_finite())
    }

    /// In the order of the rows: where each run of them starts, and the highest score of its normal
    /// rows or, if `others`, of the rest. The threshold is 1.
    pub(crate) fn trace(&self, others: bool) -> impl Iterator<Item = [f64; 2]> + Clone {
        self.trace.iter().enumerate().filter_map(move |(step, highest)| {
            let score = f64::from(highest[usize::from(others)]?) / f64::from(Prediction::THRESHOLD);
            Some([((step as u64) << self.halvings) as f64, score])
        })
    }

    pub(super) fn summary(&self) -> Summary<'_> {
        let main = Figure::share("false_alarm_rate", "false alarm rate", self.false_alarm_rate());
        let detected = Figure::share("detection_rate", "detection rate", self.detection_rate());
        let auc = Figure::share("auc", "AUC", self.auc());
        let auc_meaning =
            "of the time, an anomaly scores above a normal one (AUC). Chance would give 50%";
        let normal = self.rows() - self.anomalies();
        Summary {
            count: self.rows(),
            headline: [&auc, &detected, &main].iter().filter(|f| f.value.is_some()).join(", "),
            main: main.clone(),
            standard_error: share_error(self.false_alarm_rate().unwrap_or_default(), normal),
            figures: vec![
                Figure::rows(self.rows()),
                Figure::count("anomalies", "anomalies", self.anomalies()),
                detected.explained(Lead, "of the anomalies raised an alarm"),
                main.explained(Lead, "of the normal {inputs} raised a false alarm"),
                auc.explained(Plain, auc_meaning),
            ],
            groups: self.confusion.group_table(),
            ..Summary::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_figures_are_those_of_counting_every_pair() {
        let mut random = crate::math::random::stream(0, 0);
        let [normal, faulty] = [(1500, 1000), (400, 1010)].map(|(rows, least)| {
            Vec::from_iter((0..rows).map(|_| random.random_range(least..least + 30)))
        });
        let mut alarms = Alarms::default();
        normal.iter().for_each(|&score| alarms.add(Health::Normal, score, None));
        assert_eq!((alarms.auc(), alarms.detection_rate()), (None, None));
        faulty.iter().for_each(|&score| alarms.add(Health::Faulty, score, None));
        alarms.add(Health::SetAside, 5120, None);

        let pairs = faulty.iter().flat_map(|a| normal.iter().map(move |b| a.cmp(b) as i32 + 1));
        assert_eq!(alarms.auc(), Some(f64::from(pairs.sum::<i32>()) / (2.0 * 1500.0 * 400.0)));
        let above =
            |all: &[u32]| Some(all.iter().filter(|&&x| x > 1024).count() as f64 / all.len() as f64);
        assert_eq!(alarms.false_alarm_rate(), above(&normal));
        assert_eq!(alarms.detection_rate(), above(&faulty));
        assert_eq!(alarms.trace(true).last(), Some([1900.0, 5.0]));
    }
}
