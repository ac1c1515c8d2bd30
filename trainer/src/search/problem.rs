//! What every search starts from, and how every search ends.

use nalgebra::DMatrix;
use tinytwin_runtime::format::Head;

use super::split::{Fold, folds, thin};
use super::verdict::{Verdict, answers};
use super::{Fit, Warning, novelty};
use crate::data::{Dataset, Target};
use crate::encode::{Annex, Calibration, Draft};
use crate::fit::machine::Machine;
use crate::fit::scale::{Profile, Scaler};
use crate::math::random::{Random, stream};
use crate::{Error, Params, Progress};

/// Folds are used until this many rows have been held out, or half as many for a regression, whose
/// errors say more than right or wrong.
const ENOUGH_HELD_OUT: usize = 1000;
/// No fold is judged on more rows than this.
const MAX_HELD_OUT: usize = 20_000;
/// Rows on which the finished model is checked.
const CHECKED: usize = 4000;

/// Each use of random numbers has a stream of its own.
#[derive(Clone, Copy)]
pub enum Purpose {
    Folds,
    Thinning,
    /// A fit, and which one.
    Fit(u64),
}

pub struct Problem<'a> {
    pub data: &'a Dataset,
    pub params: &'a Params,
    pub progress: &'a dyn Progress,
    /// The features that vary.
    pub profiles: Vec<Profile>,
    /// What a row of each class counts for.
    pub class_weights: Vec<f64>,
    /// Bytes that the caller will add to the file.
    pub reserved: usize,
}

/// A model fitted on all rows, with what validation said of its recipe.
pub struct Finalist<'a> {
    pub scaler: &'a Scaler,
    pub machine: &'a Machine,
    pub draft: &'a Draft,
    pub annex: &'a Annex,
    pub verdict: &'a Verdict,
}

impl<'a> Problem<'a> {
    pub fn new(
        data: &'a Dataset,
        params: &'a Params,
        reserved: usize,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        params.check()?;
        let class_weights = match &data.target {
            Target::Classes { names, .. } if names.len() < 2 => {
                let cause = format!(
                    "every row has the label {:?}; a classifier needs at least two classes",
                    names[0]
                );
                return Err(Error::Unlearnable(cause));
            }
            Target::Classes { names, labels } if params.balanced => {
                let mut counts = vec![0.0f64; names.len()];
                labels.iter().for_each(|&label| counts[usize::from(label)] += 1.0);
                counts
                    .iter()
                    .map(|count| labels.len() as f64 / names.len() as f64 / count.max(1.0))
                    .collect()
            }
            Target::Classes { names, .. } => vec![1.0; names.len()],
            Target::Values(_) if params.balanced => {
                return Err(Error::Setting {
                    name: "--class-weight",
                    problem: "has no meaning in regression".into(),
                });
            }
            Target::Values(_) => Vec::new(),
        };
        let profiles = Profile::all(data);
        if profiles.is_empty() {
            let cause =
                "every feature has the same value in all rows, so there is nothing to learn from";
            return Err(Error::Unlearnable(cause.into()));
        }
        Ok(Self { data, params, progress, profiles, class_weights, reserved })
    }

    pub fn random(&self, purpose: Purpose) -> Random {
        let purpose = match purpose {
            Purpose::Folds => 0,
            Purpose::Thinning => 1,
            Purpose::Fit(index) => 2 + index,
        };
        stream(self.params.seed, purpose)
    }

    /// Zero for regression.
    pub fn classes(&self) -> usize {
        self.class_weights.len()
    }

    /// All rows, or about `limit` of them with every class.
    pub fn rows(&self, limit: usize) -> Vec<usize> {
        self.thin(&(0..self.data.rows()).collect::<Vec<_>>(), limit)
    }

    pub fn thin(&self, rows: &[usize], limit: usize) -> Vec<usize> {
        thin(self.data, rows, limit, &mut self.random(Purpose::Thinning))
    }

    /// The folds of `rows`. If no class can be divided, the one fold is judged on the rows that it trains on.
    pub fn all_folds(&self, rows: &[usize], stretches: usize) -> Vec<Fold> {
        let mut folds = folds(self.data, rows, stretches, &mut self.random(Purpose::Folds));
        if folds.is_empty() {
            folds.push(Fold { train: rows.to_vec(), held_out: rows.to_vec() });
        }
        folds
    }

    /// As many of those as a steady estimate needs.
    pub fn folds(&self, rows: &[usize], stretches: usize) -> Vec<Fold> {
        let mut folds = self.all_folds(rows, stretches);
        let mut held = 0;
        folds.retain_mut(|fold| {
            fold.held_out = self.thin(&fold.held_out, MAX_HELD_OUT);
            held += fold.held_out.len();
            held - fold.held_out.len() < ENOUGH_HELD_OUT / if self.classes() == 0 { 2 } else { 1 }
        });
        folds
    }

    /// Column names may take a twenty-fourth of a budget.
    pub fn annex(&self, budget: Option<usize>) -> Annex {
        Annex::new(self.data, budget.map_or(2048, |budget| budget / 24), self.reserved)
    }

    /// Calibrates the model, and checks it for what the user should know.
    pub fn finish(
        &self,
        finalist: Finalist,
        folds: &[Fold],
        choices: Vec<(&'static str, String)>,
    ) -> Result<Fit, Error> {
        let Finalist { scaler, machine, draft, annex, verdict } = finalist;
        let plain = draft.finish(annex, &Calibration::OPEN)?;
        let rows = self.rows(CHECKED);
        let trained = answers(&plain, self.data, &rows)?;
        let rate = self.params.false_rejection.unwrap_or(0.01);
        let familiar = if rate > 0.0 {
            novelty::familiar(&trained, &verdict.answers, rate, plain.runtime().unit())
        } else {
            Calibration::OPEN.familiar
        };

        let mut warnings = Vec::new();
        let exact = machine.outputs(scaler.points(self.data, &rows));
        let (sharpness, differing) = match &self.data.target {
            Target::Classes { names, labels } => {
                let mut predicted = vec![false; names.len()];
                trained.iter().for_each(|answer| predicted[answer.class] = true);
                let unseen = names.iter().zip(predicted).filter(|(_, predicted)| !predicted);
                warnings.extend(unseen.map(|(name, _)| Warning::NeverPredicted {
                    class: name.clone(),
                    balanced: self.params.balanced,
                }));
                let scored: Vec<_> = verdict
                    .answers
                    .iter()
                    .map(|answer| (&answer.scores[..], usize::from(labels[answer.row])))
                    .collect();
                let weights: Vec<f64> =
                    scored.iter().map(|&(_, label)| self.class_weights[label]).collect();
                let differs =
                    |index: &usize| winner(machine.head, &exact, *index) != trained[*index].class;
                (
                    verdict.softmax.stored_sharpness(&scored, &weights),
                    (0..rows.len()).filter(differs).count(),
                )
            }
            Target::Values(_) => {
                let offset =
                    if let Head::Regression { offset } = machine.head { offset } else { 0.0 };
                let gap = |index: usize| {
                    f64::from(trained[index].scores[0] - offset) / machine.output_scale
                        - exact[index]
                };
                (1.0, (0..rows.len()).filter(|&index| gap(index).abs() > 0.1).count())
            }
        };
        if differing > 1 && differing * 100 > rows.len() * 2 {
            warnings
                .push(Warning::StoredModelDiffers { share: differing as f64 / rows.len() as f64 });
        }
        if folds[0].train == folds[0].held_out {
            warnings.push(Warning::NotValidated);
        }
        let blurred = self.profiles.iter().filter(|profile| profile.is_near_resolution());
        warnings.extend(blurred.map(|profile| Warning::NearResolution { feature: profile.input }));

        let model = draft.finish(annex, &Calibration { sharpness, familiar })?;
        Ok(Fit {
            model,
            performance: verdict.evaluation(self.data).into(),
            sizes: Vec::new(),
            validation: verdict.evaluation(self.data),
            choices,
            warnings,
            sweep: Vec::new(),
        })
    }
}

/// The class that a column of f64 outputs stands for.
fn winner(head: Head, outputs: &DMatrix<f64>, column: usize) -> usize {
    let outputs = outputs.column(column);
    let score = |problem: usize| match head {
        Head::Twin { .. } => outputs[2 * problem + 1].abs() - outputs[2 * problem].abs(),
        _ => outputs[problem],
    };
    if head.classes() == 2 {
        return usize::from(score(0) < 0.0);
    }
    (0..head.classes()).min_by(|&a, &b| score(b).total_cmp(&score(a))).unwrap_or(0)
}
