//! A classifier's answers, counted.

use super::groups::Groups;

/// Counts of true against predicted classes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confusion {
    classes: Vec<String>,
    /// `counts[truth][predicted]`
    counts: Vec<Vec<u64>>,
    /// Rows, rows that were right, and the sum of the confidence, for each tenth of confidence.
    bins: [(u64, u64, f64); 10],
    unknown: u64,
    pub(super) groups: Groups,
}

impl Confusion {
    /// With no rows yet.
    pub(crate) fn of(classes: &[String]) -> Self {
        Self {
            classes: classes.to_vec(),
            counts: vec![vec![0; classes.len()]; classes.len()],
            ..Self::default()
        }
    }

    /// Counts one row. Classes are indexes into `classes`, which may have grown since the last call.
    pub(crate) fn add(
        &mut self,
        classes: &[String],
        truth: usize,
        guess: Guess,
        group: Option<&str>,
    ) {
        self.groups.add(group, f64::from(truth != guess.class));
        if classes.len() > self.classes.len() {
            self.classes = classes.to_vec();
            self.counts.resize(classes.len(), Vec::new());
            self.counts.iter_mut().for_each(|row| row.resize(classes.len(), 0));
        }
        self.counts[truth][guess.class] += 1;
        let bin = &mut self.bins[((guess.confidence * 10.0) as usize).min(9)];
        *bin = (bin.0 + 1, bin.1 + u64::from(truth == guess.class), bin.2 + guess.confidence);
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
        let recalls: Vec<f64> =
            (0..self.classes.len()).filter_map(|class| self.recall(class)).collect();
        recalls.iter().sum::<f64>() / recalls.len() as f64
    }

    /// The accuracy of always answering with the commonest class.
    pub fn majority_rate(&self) -> f64 {
        self.share((0..self.classes.len()).map(|class| self.support(class)).max().unwrap_or(0))
    }

    /// The expected calibration error: how far confidence is from accuracy, over ten equal bins.
    pub fn calibration_error(&self) -> f64 {
        self.bins
            .iter()
            .map(|&(_, right, confidence)| (right as f64 - confidence).abs())
            .sum::<f64>()
            / self.rows() as f64
    }

    /// Each pair of classes that is ever mistaken for each other, with the rows that were, either way
    /// round. The commonest come first.
    pub(crate) fn confused_pairs(&self) -> Vec<([usize; 2], u64)> {
        let pairs = (0..self.classes.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let counted = pairs.map(|[a, b]| ([a, b], self.counts[a][b] + self.counts[b][a]));
        let mut pairs: Vec<_> = counted.filter(|&(_, rows)| rows > 0).collect();
        pairs.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
        pairs
    }

    /// The share of rows that the model found unfamiliar.
    pub fn unknown_rate(&self) -> f64 {
        self.share(self.unknown)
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
            confusion.add(&classes, truth, Guess { class, confidence, unknown: truth == 1 }, None);
        }
        assert_eq!(
            (confusion.accuracy(), confusion.majority_rate(), confusion.unknown_rate()),
            (0.75, 0.75, 0.25)
        );
        assert_eq!(confusion.recall(2), None);
        assert!((confusion.balanced_accuracy() - 5.0 / 6.0).abs() < 1e-12);
        assert!((confusion.calibration_error() - 0.05).abs() < 1e-12);
    }
}
