//! What a classifier minimises: the twin solution first, and then a bounded cross-entropy.

use nalgebra::DMatrix;
use tinytwin_runtime::internal::format::Head;

use super::confidence::{Scored, Softmax};
use crate::data::{Dataset, Target, Truth};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Message, Setting, message};
use crate::error::Error;
use crate::fit::basis::Factor;
use crate::fit::machine::{Machine, Output};
use crate::fit::solve::{Moments, Solution, TwinSettings, trimmed_twin, twin};
use crate::metrics::{Confusion, Guess, Metrics, Site};
use crate::search::{
    Answer, Figure, HeldOutScores, Objective, RowCosts, Run, SearchDefaults, SuspectLabel,
};
use crate::settings::TaskKind;

/// A loss of accuracy that nobody would notice.
const NEGLIGIBLE: f64 = 0.006;

pub struct CrossEntropy<'a> {
    names: &'a [String],
    labels: &'a [u16],
    /// What a row of each class counts for.
    weights: Vec<f64>,
    balanced: bool,
}

/// The class names, and each row's index into them.
pub fn classes(data: &Dataset) -> (&[String], &[u16]) {
    match &data.target {
        Target::Classes { names, labels } => (names, labels),
        Target::Values(_) | Target::Normal { .. } => (&[], &[]),
    }
}

impl CrossEntropy<'_> {
    /// Fails unless there are classes to tell apart.
    pub fn check(data: &Dataset) -> Result<(), Error> {
        let [only] = classes(data).0 else { return Ok(()) };
        let only = quoted(only);
        let anomaly =
            message!("pass {}", TaskKind::Anomaly).in_python(message!("use {}", TaskKind::Anomaly));
        Err(Error::Unlearnable(message!(
            "every row has the label {only}; a classifier needs at least two classes; if all the rows are normal, {}",
            anomaly
        )))
    }

    pub fn boxed<'r>(run: Run<'r>) -> Box<dyn Objective + 'r> {
        let ((names, labels), balanced) = (classes(run.data), run.params.common.is_balanced());
        let mut counts = vec![0.0f64; names.len()];
        labels.iter().for_each(|&label| counts[usize::from(label)] += 1.0);
        let equal_share = labels.len() as f64 / names.len() as f64;
        let weight = |count: f64| if balanced { equal_share / count.max(1.0) } else { 1.0 };
        let weights = counts.into_iter().map(weight).collect();
        Box::new(CrossEntropy { names, labels, weights, balanced })
    }

    fn label(&self, row: usize) -> usize {
        self.labels[row].into()
    }

    /// The answers with their labels, and what each counts for.
    fn scored<'b>(&self, answers: &'b [Answer]) -> (Vec<Scored<'b>>, Vec<f64>) {
        let scored = answers.iter().map(|answer| (&answer.scores[..], self.label(answer.row)));
        scored.map(|row| (row, self.weights[row.1])).unzip()
    }

    /// The softmax that explains the answers best, and their weights brought to a mean of 1.
    fn calibrated(&self, answers: &[Answer]) -> (Softmax, Vec<f64>) {
        let (rows, mut weights) = self.scored(answers);
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        (Softmax::fit(&rows, &weights), weights)
    }
}

impl Objective for CrossEntropy<'_> {
    fn defaults(&self) -> SearchDefaults {
        SearchDefaults {
            enough_held_out: 1000,
            step_factor: 1,
            decay: 1.0,
            memorises_few_rows: true,
            wide_coefficients: false,
            window_jitter: 0.7,
            drift: 1.0,
            truncates: true,
            figure: Figure::Accuracy,
        }
    }

    fn class_weights(&self) -> &[f64] {
        &self.weights
    }

    fn head(&self, folded: bool) -> Head {
        let classes = self.names.len() as u32;
        if folded { Head::Folded { classes } } else { Head::Twin { classes } }
    }

    fn output(&self, _: &[usize]) -> Output {
        Output { head: self.head(false), scale: 1.0 }
    }

    /// Class indicators.
    fn guide(&self, rows: &[usize]) -> DMatrix<f64> {
        DMatrix::from_fn(rows.len(), self.names.len(), |index, class| {
            if self.label(rows[index]) == class { self.weights[class].sqrt() } else { 0.0 }
        })
    }

    fn solve(
        &self,
        factor: &Factor,
        rows: &[usize],
        settings: &TwinSettings,
        robust: bool,
    ) -> Option<Solution> {
        let labels: Vec<u16> = rows.iter().map(|&row| self.labels[row]).collect();
        let moments = Moments::new(factor, &labels, self.names.len());
        if robust { trimmed_twin(&moments, settings) } else { twin(&moments, settings) }
    }

    fn truth(&self, rows: &[usize], _: Output) -> (Truth, Vec<f32>) {
        let labelled = |&row: &usize| (self.labels[row], self.weights[self.label(row)] as f32);
        let (labels, weights) = rows.iter().map(labelled).unzip();
        (Truth::Classes(labels), weights)
    }

    fn judge(&self, answers: Vec<Answer>) -> HeldOutScores {
        let (softmax, weights) = self.calibrated(&answers);
        let costs = |(answer, weight): (&Answer, f64)| {
            let label = self.label(answer.row);
            (weight * self.miss(answer), weight * softmax.loss(&answer.scores, label))
        };
        let (errors, losses) = answers.iter().zip(weights).map(costs).unzip();
        HeldOutScores { errors: RowCosts(errors), losses: RowCosts(losses), answers }
    }

    /// The class with the best mean score.
    fn ensemble_labels(&self, votes: &[Vec<Answer>]) -> Option<Vec<u16>> {
        let label = |at: usize| {
            let score =
                |class: &usize| votes.iter().map(|answers| answers[at].scores[*class]).sum::<f32>();
            (0..self.names.len()).max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or(0) as u16
        };
        let labels: Vec<u16> = (0..votes[0].len()).map(label).collect();
        // Models that were judged on a row or two of a rare class may all have given it up.
        (0..self.names.len() as u16).all(|class| labels.contains(&class)).then_some(labels)
    }

    fn negligible(&self, _: &HeldOutScores) -> f64 {
        NEGLIGIBLE
    }

    fn miss(&self, answer: &Answer) -> f64 {
        f64::from(answer.class != self.label(answer.row))
    }

    fn metrics(&self, scores: &HeldOutScores, data: &Dataset) -> Metrics {
        let (softmax, mut confusion) = (self.calibrated(&scores.answers).0, Confusion::default());
        for &Answer { row, class, ref scores, .. } in &scores.answers {
            let confidence = softmax.probability(scores, class);
            let guess = Guess { class, confidence, unknown: false };
            confusion.add(
                self.names,
                self.label(row),
                guess,
                Site { group: data.group_name(row), ..Site::default() },
            );
        }
        Metrics::Classes(confusion)
    }

    fn sharpness(&self, scores: &HeldOutScores) -> f64 {
        let (rows, weights) = self.scored(&scores.answers);
        self.calibrated(&scores.answers).0.stored_sharpness(&rows, &weights)
    }

    fn agrees(&self, machine: &Machine, exact: &[f64], answer: &Answer) -> bool {
        let score = |problem: usize| match machine.head {
            Head::Twin { .. } => exact[2 * problem + 1].abs() - exact[2 * problem].abs(),
            _ => exact[problem],
        };
        let winner = match self.names.len() {
            2 => usize::from(score(0) < 0.0),
            classes => (0..classes).min_by(|&a, &b| score(b).total_cmp(&score(a))).unwrap_or(0),
        };
        winner == answer.class
    }

    fn warnings(&self, answers: &[Answer]) -> Vec<Message> {
        let mut names: Vec<_> = self.names.iter().map(Some).collect();
        answers.iter().for_each(|answer| names[answer.class] = None);
        let remedy = match self.balanced {
            true => message!("a larger {}", Setting::BUDGET),
            false => Setting::CLASS_WEIGHT.set_to("balanced"),
        };
        let never = |class: String| {
            message!("class {class} is never predicted; record more of it, or try {}", remedy)
        };
        names.into_iter().flatten().map(|name| never(quoted(name))).collect()
    }

    /// Those likelier wrong than right.
    fn suspects(&self, scores: &HeldOutScores, data: &Dataset) -> Vec<SuspectLabel> {
        let softmax = self.calibrated(&scores.answers).0;
        let suspect = |&Answer { row, class, ref scores, .. }: &Answer| {
            let (label, name) = (self.label(row), |class: usize| self.names[class].clone());
            let score = softmax.chance_mislabelled(scores, label);
            (class != label && score > 0.5)
                .then(|| SuspectLabel::new(data, row, [label, class].map(name), score))
        };
        scores.answers.iter().filter_map(suspect).collect()
    }
}
