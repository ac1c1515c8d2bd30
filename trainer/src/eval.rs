//! How well predictions match the truth.

use tinytwin_runtime::Prediction;

use crate::data::{Batch, Batches, Dataset, Target, Truth};
use crate::{Error, Model};

/// Counts of true against predicted classes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confusion {
    classes: Vec<String>,
    /// `counts[truth][predicted]`
    counts: Vec<Vec<u64>>,
    /// Rows, rows that were right, and the sum of the confidence, for each tenth of confidence.
    bins: [(u64, u64, f64); 10],
    unknown: u64,
}

impl Confusion {
    /// Counts one row. Classes are indexes into `classes`, which may have grown since the last call.
    pub(crate) fn add(&mut self, classes: &[String], truth: usize, guess: Guess) {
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

/// Sums over a regression's errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Residuals {
    rows: u64,
    squared: f64,
    absolute: f64,
    /// The truth's running mean and sum of squared deviations (Welford).
    mean: f64,
    deviations: f64,
    sample: Vec<(f32, f32)>,
}

impl Residuals {
    const SAMPLE: usize = 1024;

    pub(crate) fn add(&mut self, truth: f32, estimate: f32) {
        // Keeps every 2ⁿth row, doubling the stride whenever the sample is full.
        let stride = (self.rows / Self::SAMPLE as u64 + 1).next_power_of_two();
        if self.rows.is_multiple_of(stride) {
            if self.sample.len() == Self::SAMPLE {
                self.sample = self.sample.iter().copied().step_by(2).collect();
            }
            self.sample.push((truth, estimate));
        }
        let (error, step) = (f64::from(estimate) - f64::from(truth), f64::from(truth) - self.mean);
        self.rows += 1;
        self.squared += error * error;
        self.absolute += error.abs();
        self.mean += step / self.rows as f64;
        self.deviations += step * (f64::from(truth) - self.mean);
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The root of the mean squared error.
    pub fn rmse(&self) -> f64 {
        (self.squared / self.rows as f64).sqrt()
    }

    /// The mean absolute error.
    pub fn mae(&self) -> f64 {
        self.absolute / self.rows as f64
    }

    /// The RMSE of always answering with the mean.
    pub fn baseline_rmse(&self) -> f64 {
        (self.deviations / self.rows as f64).sqrt()
    }

    /// Up to 1,024 evenly spaced rows, as (truth, estimate).
    pub fn sample(&self) -> &[(f32, f32)] {
        &self.sample
    }
}

/// A model's performance on labelled rows.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there is one per model")]
pub enum Evaluation {
    /// Of a classifier.
    Classes(Confusion),
    /// Of a regression model.
    Values(Residuals),
}

impl Evaluation {
    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        match self {
            Self::Classes(confusion) => confusion.rows(),
            Self::Values(residuals) => residuals.rows(),
        }
    }
}

impl Model {
    /// Scores every labelled row of `batches`, in bounded memory.
    pub fn evaluate(&self, batches: &mut Batches) -> Result<Evaluation, Error> {
        self.evaluate_with(batches, |_| Ok(()))
    }

    /// The same, showing each batch to `watch`: standard input cannot be read twice.
    pub(crate) fn evaluate_with(
        &self,
        batches: &mut Batches,
        mut watch: impl FnMut(&Batch) -> Result<(), Error>,
    ) -> Result<Evaluation, Error> {
        let (mut confusion, mut residuals) = (Confusion::default(), Residuals::default());
        while let Some(batch) = batches.next().transpose()? {
            watch(&batch)?;
            match batch.truth {
                Some(Truth::Classes(labels)) => {
                    self.count(&batch.values, &labels, batches.classes(), &mut confusion)?
                }
                Some(Truth::Values(targets)) => {
                    self.measure(&batch.values, &targets, &mut residuals)?
                }
                None => {}
            }
        }
        match (confusion.rows(), residuals.rows()) {
            (0, 0) => {
                Err(Error::Unlearnable("the data has no labelled rows to evaluate on".into()))
            }
            (0, _) => Ok(Evaluation::Values(residuals)),
            _ => Ok(Evaluation::Classes(confusion)),
        }
    }

    /// Scores a table whose features are in the model's order. Classes are matched by name.
    pub fn evaluate_table(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let (mut classes, expected) = (self.classes(), self.runtime().features());
        if data.features != expected {
            return Err(
                tinytwin_runtime::Error::FeatureCount { expected, got: data.features }.into()
            );
        }
        match &data.target {
            Target::Classes { names, labels } if !classes.is_empty() => {
                let mut index = |name: &String| {
                    classes.iter().position(|class| class == name).unwrap_or_else(|| {
                        classes.push(name.clone());
                        classes.len() - 1
                    })
                };
                let indexes: Vec<u16> = names.iter().map(|name| index(name) as u16).collect();
                let labels: Vec<u16> =
                    labels.iter().map(|&label| indexes[usize::from(label)]).collect();
                let mut confusion = Confusion::default();
                self.count(&data.values, &labels, &classes, &mut confusion)?;
                Ok(Evaluation::Classes(confusion))
            }
            Target::Values(targets) if classes.is_empty() => {
                let mut residuals = Residuals::default();
                self.measure(&data.values, targets, &mut residuals)?;
                Ok(Evaluation::Values(residuals))
            }
            _ => Err(Error::Setting {
                name: "--task",
                problem: "of the data is not the model's".into(),
            }),
        }
    }

    fn count(
        &self,
        values: &[f32],
        labels: &[u16],
        classes: &[String],
        confusion: &mut Confusion,
    ) -> Result<(), Error> {
        let guesses = self.predict(values, |answer| {
            let confidence = f64::from(answer.confidence()) / f64::from(Prediction::CERTAIN);
            Guess { class: answer.class, confidence, unknown: answer.unknown }
        })?;
        labels
            .iter()
            .zip(guesses)
            .for_each(|(&label, guess)| confusion.add(classes, label.into(), guess));
        Ok(())
    }

    fn measure(
        &self,
        values: &[f32],
        targets: &[f32],
        residuals: &mut Residuals,
    ) -> Result<(), Error> {
        let estimates = self.predict(values, |answer| answer.value())?;
        targets
            .iter()
            .zip(estimates.into_iter().flatten())
            .for_each(|(&truth, estimate)| residuals.add(truth, estimate));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_a_count_on_paper() {
        let classes = ["a", "b", "c"].map(String::from);
        let mut confusion = Confusion::default();
        for (truth, class, confidence) in [(0, 0, 0.95), (0, 0, 0.95), (0, 1, 0.55), (1, 1, 0.55)] {
            confusion.add(&classes, truth, Guess { class, confidence, unknown: truth == 1 });
        }
        assert_eq!(
            (confusion.accuracy(), confusion.majority_rate(), confusion.unknown_rate()),
            (0.75, 0.75, 0.25)
        );
        assert_eq!(confusion.recall(2), None);
        assert!((confusion.balanced_accuracy() - 5.0 / 6.0).abs() < 1e-12);
        assert!((confusion.calibration_error() - 0.05).abs() < 1e-12);
    }

    #[test]
    fn residuals_keep_an_even_sample() {
        let mut residuals = Residuals::default();
        (0..5000).for_each(|row| {
            residuals.add(row as f32, row as f32 + if row % 2 == 0 { 1.0 } else { -7.0 })
        });
        assert_eq!((residuals.rmse(), residuals.mae()), (5.0, 4.0));
        assert!(residuals.sample().iter().map(|pair| pair.0 as usize).eq((0..5000).step_by(8)));
    }
}
