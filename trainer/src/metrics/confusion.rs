//! A classifier's answers, counted.

use std::cmp::Reverse;

use itertools::Itertools;
use serde_json::{Value, json};

use super::figure::Prominence::{Evaluation, Lead, Plain};
use super::figure::{Figure, Kind};
use super::summary::{Measured, Row, Summary, group_table, share_error};
use super::{Clusters, Site};

/// The equal ranges of confidence over which calibration is measured.
const BINS: usize = 10;

/// Counts of true against predicted classes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confusion {
    classes: Vec<String>,
    /// `counts[truth][predicted]`
    counts: Vec<Vec<u64>>,
    bins: [Bin; BINS],
    unknown: u64,
    errors: Clusters,
}

/// The answers in one range of confidence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bin {
    right: u64,
    /// The sum over all of them, which is how many should be right.
    confidence: f64,
}

impl Confusion {
    /// With no rows yet.
    pub(crate) fn of(classes: &[String]) -> Self {
        let counts = vec![vec![0; classes.len()]; classes.len()];
        Self { classes: classes.to_vec(), counts, ..Self::default() }
    }

    /// Counts one row. Classes are indexes into `classes`, which may have grown since the last call.
    pub(crate) fn add(&mut self, classes: &[String], truth: usize, guess: Guess, site: Site) {
        self.errors.add(site, f64::from(truth != guess.class));
        if classes.len() > self.classes.len() {
            self.classes = classes.to_vec();
            self.counts.resize(classes.len(), Vec::new());
            self.counts.iter_mut().for_each(|row| row.resize(classes.len(), 0));
        }
        self.counts[truth][guess.class] += 1;
        let bin = &mut self.bins[((guess.confidence * BINS as f64) as usize).min(BINS - 1)];
        bin.right += u64::from(truth == guess.class);
        bin.confidence += guess.confidence;
        self.unknown += u64::from(guess.unknown);
    }

    /// The model's classes, then any labels that it never saw.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// A row for each true class, a column for each predicted one.
    pub fn counts(&self) -> &[Vec<u64>] {
        &self.counts
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.counts.iter().flatten().sum()
    }

    /// The number of rows that truly belong to a class.
    pub fn support(&self, class: usize) -> u64 {
        self.counts[class].iter().sum()
    }

    fn share(&self, count: u64) -> f64 {
        count as f64 / self.rows() as f64
    }

    /// The share of rows that were right.
    pub fn accuracy(&self) -> f64 {
        self.share(self.counts.iter().enumerate().map(|(class, row)| row[class]).sum())
    }

    /// The share of a class's rows that were right; `None` if it has none.
    pub fn recall(&self, class: usize) -> Option<f64> {
        let rows = self.support(class);
        (rows > 0).then(|| self.counts[class][class] as f64 / rows as f64)
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        let recalls = (0..self.classes.len()).filter_map(|class| self.recall(class)).collect_vec();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// The accuracy of always answering with the commonest class.
    pub fn majority_rate(&self) -> f64 {
        self.share((0..self.classes.len()).map(|class| self.support(class)).max().unwrap_or(0))
    }

    /// The expected calibration error: how far confidence is from accuracy, over ten equal bins.
    pub fn calibration_error(&self) -> f64 {
        let gaps = self.bins.iter().map(|bin| (bin.right as f64 - bin.confidence).abs());
        gaps.sum::<f64>() / self.rows() as f64
    }

    /// Each pair of classes that is ever mistaken for each other, with the rows that were, either way
    /// round. The commonest come first.
    pub(crate) fn confused_pairs(&self) -> Vec<([usize; 2], u64)> {
        let pairs = (0..self.classes.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let counted = pairs.map(|[a, b]| ([a, b], self.counts[a][b] + self.counts[b][a]));
        counted.filter(|&(_, rows)| rows > 0).sorted_by_key(|&(_, rows)| Reverse(rows)).collect()
    }

    /// The share of rows that the model found unfamiliar.
    pub fn unknown_rate(&self) -> f64 {
        self.share(self.unknown)
    }

    pub(super) fn group_table(&self) -> Vec<Row<'_>> {
        group_table(&self.errors, |rows, error| [Figure::rows(rows), Kind::Accuracy.at(error)])
    }

    pub(super) fn summary(&self) -> Summary<'_> {
        let (count, main) = (self.rows(), Figure::share("accuracy", "accuracy", self.accuracy()));
        let majority = Figure::share("majority_rate", "majority rate", self.majority_rate());
        let balanced =
            Figure::share("balanced_accuracy", "balanced accuracy", self.balanced_accuracy());
        let calibration =
            Figure::share("calibration_error", "calibration error", self.calibration_error());
        let unknown = Figure::share("unknown_rate", "unknown", self.unknown_rate());
        let main_meaning = "accuracy, where always naming the commonest class would give";
        let calibration_meaning = "calibration error: how far its confidence is from its accuracy";
        let unknown_meaning = "unknown: unlike the training data, though still answered here";
        let classes = || self.classes.iter().map(String::as_str).enumerate();
        let recall: Value = classes().map(|(class, name)| (name, self.recall(class))).collect();
        let row = |(class, name)| {
            let recall = Figure::share("recall", "recall", self.recall(class));
            Row { name, figures: vec![Figure::rows(self.support(class)), recall] }
        };
        Summary {
            count,
            headline: format!("{main} ({majority}, {balanced})"),
            main: main.clone(),
            standard_error: share_error(self.accuracy(), count),
            measured: vec![Measured { kind: Kind::Accuracy, errors: &self.errors }],
            floor: main.clone(),
            figures: vec![
                Figure::rows(count),
                main.against(majority).explained(Lead, main_meaning),
                balanced
                    .explained(Plain, "balanced accuracy, in which every class counts the same"),
                calibration.explained(Evaluation, calibration_meaning),
                unknown.explained(Evaluation, unknown_meaning),
            ],
            details: json!({ "classes": self.classes, "recall": recall, "confusion": self.counts }),
            classes: classes().map(row).collect(),
            confusion: Some(self),
            groups: self.group_table(),
            ..Summary::default()
        }
    }
}

/// A classifier's answer, as far as [`Confusion`] counts it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guess {
    pub class: usize,
    pub confidence: f64,
    pub unknown: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_a_count_on_paper() {
        let classes = ["a", "b", "c"].map(String::from);
        let mut confusion = Confusion::default();
        for (truth, class, confidence) in [(0, 0, 0.95), (0, 0, 0.95), (0, 1, 0.55), (1, 1, 0.55)] {
            confusion.add(
                &classes,
                truth,
                Guess { class, confidence, unknown: truth == 1 },
                Site::default(),
            );
        }
        assert_eq!((confusion.accuracy(), confusion.majority_rate()), (0.75, 0.75));
        assert_eq!(confusion.unknown_rate(), 0.25);
        assert_eq!(confusion.recall(2), None);
        assert!((confusion.balanced_accuracy() - 5.0 / 6.0).abs() < 1e-12);
        assert!((confusion.calibration_error() - 0.05).abs() < 1e-12);
    }
}
