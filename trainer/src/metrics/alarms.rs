//! An anomaly model's scores, counted.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::json;
use tinytwin_runtime::Prediction;

use super::figure::Prominence::{Lead, Plain};
use super::figure::{Figure, Kind};
use super::summary::{Measured, Summary, share_error};
use super::{Clusters, Confusion, Episodes, Guess, Outcome, Site};
use crate::diagnostic::text::{duration, noun};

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
    /// The false alarms among the normal rows, and the misses among the anomalies.
    errors: [Clusters; 2],
    /// Only an evaluation has these.
    pub(crate) episodes: Box<Episodes>,
    /// The samples from one answer to the next, in an evaluation of windows.
    pub(crate) hop: Option<usize>,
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

    pub(crate) fn add(&mut self, health: Health, score: u32, site: Site) {
        let truth = usize::from(health != Health::Normal);
        if health != Health::SetAside {
            self.scores.entry(score).or_default()[truth] += 1;
            let unknown = score > Prediction::THRESHOLD;
            if self.confusion.classes().is_empty() {
                self.confusion = Confusion::of(&Self::names());
            }
            let guess = Guess { class: unknown.into(), confidence: 1.0, unknown };
            self.confusion.add(&[], truth, guess, site);
            self.errors[truth].add(site, f64::from(guess.class != truth));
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

    /// A fault lasts for many windows, so it is the faults that are counted, and the runs of false alarms.
    fn findings(&self, rate: Option<f64>) -> Vec<[String; 2]> {
        let Some(hop) = self.hop else { return Vec::new() };
        let count = |outcome| self.episodes.count(outcome) as usize;
        let (caught, faults) =
            (count(Outcome::Caught), count(Outcome::Caught) + count(Outcome::Missed));
        let normal = (self.rows() - self.anomalies()) as usize;
        let false_alarms = count(Outcome::FalseAlarm);
        let all = [
            (faults > 0).then(|| {
                [
                    format!("{caught} of {faults}"),
                    format!("{} raised an alarm", noun(faults, "fault")),
                ]
            }),
            (normal > 0).then(|| {
                let during = duration(normal * hop, rate);
                [
                    false_alarms.to_string(),
                    format!("{} in {during} of normal running", noun(false_alarms, "false alarm")),
                ]
            }),
        ];
        all.into_iter().flatten().collect()
    }

    pub(super) fn summary(&self, rate: Option<f64>) -> Summary<'_> {
        let main = Figure::share("false_alarm_rate", "false alarm rate", self.false_alarm_rate());
        let detected = Figure::share("detection_rate", "detection rate", self.detection_rate());
        let auc = Figure::share("auc", "AUC", self.auc());
        let auc_meaning =
            "of the time, an anomaly scores above a normal one (AUC). Chance would give 50%";
        let normal = self.rows() - self.anomalies();
        let findings = self.findings(rate);
        let (prominence, detected_meaning) = match findings.is_empty() {
            true => (Lead, "of the anomalies raised an alarm"),
            false => (Plain, "of the windows during a fault scored above the threshold"),
        };
        let measured = [(Kind::DetectionRate, 1), (Kind::FalseAlarmRate, 0)];
        let measured = measured.into_iter().filter(|&(_, truth)| self.above(truth).is_some());
        let episodes = &self.episodes;
        Summary {
            measured: measured
                .map(|(kind, truth)| Measured { kind, errors: &self.errors[truth] })
                .collect(),
            floor: auc.clone(),
            details: match self.hop {
                Some(_) => json!({
                    "faults_caught": episodes.count(Outcome::Caught),
                    "faults_missed": episodes.count(Outcome::Missed),
                    "false_alarms": episodes.count(Outcome::FalseAlarm),
                    "episodes": episodes.listed(),
                }),
                None => json!({}),
            },
            remarks: findings.iter().map(|finding| finding.join(" ")).collect(),
            findings,
            count: self.rows(),
            headline: [&auc, &detected, &main].iter().filter(|f| f.value.is_some()).join(", "),
            main: main.clone(),
            standard_error: share_error(self.false_alarm_rate().unwrap_or_default(), normal),
            figures: vec![
                Figure::rows(self.rows()),
                Figure::count("anomalies", "anomalies", self.anomalies()),
                detected.explained(prominence, detected_meaning),
                main.explained(prominence, "of the normal {inputs} raised a false alarm"),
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
        normal.iter().for_each(|&score| alarms.add(Health::Normal, score, Site::default()));
        assert_eq!((alarms.auc(), alarms.detection_rate()), (None, None));
        faulty.iter().for_each(|&score| alarms.add(Health::Faulty, score, Site::default()));
        alarms.add(Health::SetAside, 5120, Site::default());

        let pairs = faulty.iter().flat_map(|a| normal.iter().map(move |b| a.cmp(b) as i32 + 1));
        assert_eq!(alarms.auc(), Some(f64::from(pairs.sum::<i32>()) / (2.0 * 1500.0 * 400.0)));
        let above =
            |all: &[u32]| Some(all.iter().filter(|&&x| x > 1024).count() as f64 / all.len() as f64);
        assert_eq!(alarms.false_alarm_rate(), above(&normal));
        assert_eq!(alarms.detection_rate(), above(&faulty));
        assert_eq!(alarms.trace(true).last(), Some([1900.0, 5.0]));
    }
}
