//! What every search starts from, and how every search ends.

use super::ledger::Ledger;
use super::outlook::{self, Trend};
use super::split::{Cut, FOLDS, Fold, Role, folds, half, searching, thin};
use super::{FitResult, Terms, Warning, novelty};
use crate::data::Dataset;
use crate::diagnostic::Setting;
use crate::encode::{Calibration, Draft, Metadata};
use crate::error::Error;
use crate::fit::machine::Machine;
use crate::fit::scale::{Profile, Scaler};
use crate::front::Front;
use crate::job::{self, Answer, Job, Verdict, answers};
use crate::math::random::{Random, stream};
use crate::math::statistics::effective_count;
use crate::progress::Progress;
use crate::settings::Budget;

/// No fold is judged on more rows than this.
const MAX_HELD_OUT: usize = 20_000;
/// Rows on which the finished model is checked.
pub const CHECKED: usize = 4000;
/// Rounding may change this many answers in a hundred without a warning.
const TOLERATED_PERCENT: usize = 2;

/// A few groups, or a few examples in each, may not divide more evenly than this.
const LARGEST_HALF: f64 = 0.76;

/// More than there are folds.
const STREAMS_PER_ATTEMPT: u64 = 16;

/// Each use of random numbers has a stream of its own.
#[derive(Clone, Copy)]
pub enum Purpose {
    Folds,
    Thinning,
    /// A fit that is validated.
    Fit {
        attempt: u64,
        fold: usize,
    },
    /// A look at the data before the search.
    Probe,
    /// The fit on all rows.
    Final,
    /// The pool of window features, and the copies of windows.
    Front,
}

pub struct Problem<'a> {
    pub data: &'a Dataset,
    pub terms: &'a Terms,
    pub progress: &'a dyn Progress,
    /// The features that vary.
    pub profiles: Vec<Profile>,
    pub job: Box<dyn Job + 'a>,
    /// What made the table, if the data are windows.
    pub front: Option<&'a Front>,
    /// The rows after this many are changed copies of those.
    pub originals: usize,
    pub ledger: Ledger,
}

/// A model fitted on all rows, with what validation said of its recipe.
pub struct Finalist<'a> {
    pub scaler: &'a Scaler,
    pub machine: &'a Machine,
    pub draft: &'a Draft,
    pub metadata: &'a Metadata,
    pub verdict: &'a Verdict,
    /// What the share of errors in that verdict owes to having chosen the recipe.
    pub optimism: f64,
    pub trends: &'a [Trend],
    /// One of the fits that were validated, if the last fit may have changed the scores' scale.
    pub sibling: Option<&'a Draft>,
}

impl<'a> Problem<'a> {
    pub fn new(
        data: &'a Dataset,
        terms: &'a Terms,
        front: Option<&'a Front>,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let job = job::of(data, terms.balanced)?;
        let profiles = Profile::all(data);
        if profiles.is_empty() {
            let cause =
                "every feature has the same value in all rows, so there is nothing to learn from";
            return Err(Error::Unlearnable(cause.into()));
        }
        Ok(Self {
            data,
            terms,
            progress,
            profiles,
            job,
            front,
            originals: data.rows(),
            ledger: Ledger::default(),
        })
    }

    /// For windows that have no features yet. It can only deal out rows.
    pub fn of_windows(
        data: &'a Dataset,
        terms: &'a Terms,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let job = job::of(data, terms.balanced)?;
        Ok(Self {
            data,
            terms,
            progress,
            profiles: Vec::new(),
            job,
            front: None,
            originals: data.rows(),
            ledger: Ledger::default(),
        })
    }

    pub fn random(&self, purpose: Purpose) -> Random {
        let purpose = match purpose {
            Purpose::Folds => 0,
            Purpose::Thinning => 1,
            Purpose::Probe => 2,
            Purpose::Fit { attempt, fold } => {
                2 + STREAMS_PER_ATTEMPT * attempt + (fold % FOLDS) as u64
            }
            Purpose::Final => 1 + STREAMS_PER_ATTEMPT,
            Purpose::Front => STREAMS_PER_ATTEMPT,
        };
        stream(self.terms.seed, purpose)
    }

    /// How many classes the model must have room for.
    pub fn classes(&self) -> usize {
        self.job.class_weights().len()
    }

    /// All rows, or about `limit` of them with every class.
    pub fn rows(&self, limit: usize) -> Vec<usize> {
        self.thin(&(0..self.originals).collect::<Vec<_>>(), limit)
    }

    /// The noise to try along the differences between groups: none unless the user named some.
    pub fn drift(&self) -> f64 {
        self.data.grouping.names().map_or(0.0, |_| self.job.habits().drift)
    }

    /// How many equal rows would tell as much as these do, with their classes' weights.
    pub fn effective(&self, rows: &[usize]) -> usize {
        let weights = self.job.class_weights();
        let weight =
            |&row: &usize| weights.get(self.data.target.stratum(row)).map_or(1.0, |&weight| weight);
        effective_count(rows.iter().map(weight)).round() as usize
    }

    pub fn thin(&self, rows: &[usize], limit: usize) -> Vec<usize> {
        thin(self.data, rows, limit, &mut self.random(Purpose::Thinning))
    }

    /// The folds of `rows`. If no class can be divided, the one fold is judged on the rows that it trains on.
    pub fn all_folds(&self, rows: &[usize], stretches: usize) -> Vec<Fold> {
        let mut folds = folds(self.data, rows, stretches, &mut self.random(Purpose::Folds));
        if folds.is_empty() {
            folds.push(Fold {
                train: rows.to_vec(),
                held_out: rows.to_vec(),
                role: Role::Search,
                number: 0,
            });
        }
        folds
    }

    /// The same, where only as many choose the recipe as a steady comparison needs. Groups differ, so
    /// data that has some keeps its other folds as spares.
    pub fn folds(&self, rows: &[usize], stretches: usize) -> Vec<Fold> {
        let mut folds = self.all_folds(rows, stretches);
        let mut held = 0;
        folds.retain_mut(|fold| {
            if held >= self.job.habits().enough_held_out {
                fold.role = Role::Spare;
            }
            if fold.train != fold.held_out {
                fold.held_out = self.thin(&fold.held_out, MAX_HELD_OUT);
            }
            held += fold.held_out.len();
            fold.role == Role::Search || self.data.groups.is_some()
        });
        folds
    }

    /// The same, and then the search's folds with half as much to train on, which show whether
    /// more data would help.
    pub fn folds_and_halves(&self, rows: &[usize], stretches: usize) -> Vec<Fold> {
        let mut folds = self.folds(rows, stretches);
        let groups = self.data.grouping.names().map(|_| Cut::Groups);
        for cut in groups.into_iter().chain([Cut::Examples]) {
            let halved = |(fold, number): (&Fold, usize)| {
                let train = half(self.data, &fold.train, cut, &mut self.random(Purpose::Folds))?;
                let is_less = train.len() as f64 <= LARGEST_HALF * fold.train.len() as f64;
                let (held_out, role) = (fold.held_out.clone(), Role::Halved(cut));
                (is_less && fold.train != held_out).then_some(Fold {
                    train,
                    held_out,
                    role,
                    number,
                })
            };
            let halves = searching(&folds).iter().zip(folds.len()..).map(halved);
            folds.extend(halves.collect::<Option<Vec<Fold>>>().unwrap_or_default());
        }
        folds
    }

    pub fn metadata(&self, budget: Budget) -> Metadata {
        let mut metadata = Metadata::new(self.data, budget.for_names(), self.front);
        metadata.learner |= self.terms.learner;
        metadata
    }

    /// What the runtime answers for some rows, from a model that is not yet calibrated.
    pub fn answers(
        &self,
        draft: &Draft,
        metadata: &Metadata,
        rows: &[usize],
    ) -> Result<Vec<Answer>, Error> {
        answers(&draft.untested(&metadata.of_the_table())?, self.data, rows)
    }

    /// Calibrates the model, and checks it for what the user should know.
    pub fn finish(
        &self,
        finalist: Finalist,
        folds: &[Fold],
        choices: Vec<(Setting, String)>,
    ) -> Result<FitResult, Error> {
        let Finalist { scaler, machine, draft, metadata, verdict, optimism, trends, sibling } =
            finalist;
        let plain = draft.untested(&metadata.of_the_table())?;
        let rows = self.rows(CHECKED);
        let trained = answers(&plain, self.data, &rows)?;
        let before = sibling.map(|sibling| self.answers(sibling, metadata, &rows)).transpose()?;
        let growth = before.map_or(1.0, |before| mean_margin(&trained) / mean_margin(&before));
        let rate = self.terms.false_rejection;
        let familiar = if rate > 0.0 {
            novelty::familiar(&trained, (&verdict.answers, growth), rate, plain.runtime().unit())
        } else {
            Calibration::OPEN.familiar
        };

        let balanced = self.terms.balanced;
        let unanswered = self.job.never_answered(&trained).into_iter();
        let mut warnings: Vec<_> =
            unanswered.map(|class| Warning::NeverPredicted { class, balanced }).collect();
        let exact = machine.outputs(scaler.points(self.data, &rows));
        let pairs = exact.as_slice().chunks(exact.nrows()).zip(&trained);
        let differing =
            pairs.filter(|(exact, answer)| !self.job.agrees(machine, exact, answer)).count();
        if differing > 1 && differing * 100 > rows.len() * TOLERATED_PERCENT {
            warnings
                .push(Warning::StoredModelDiffers { share: differing as f64 / rows.len() as f64 });
        }
        let is_validated = folds[0].train != folds[0].held_out;
        if !is_validated {
            warnings.push(Warning::NotValidated);
        }
        // A window's features are whole numbers, which an f32 holds exactly.
        let readings = self.profiles.iter().filter(|_| self.front.is_none());
        let blurred = readings.filter(|profile| profile.is_near_resolution());
        warnings.extend(blurred.map(|profile| Warning::NearResolution { feature: profile.input }));

        let calibration = Calibration { sharpness: self.job.sharpness(verdict) / growth, familiar };
        let performance = self.job.performance(verdict, self.data);
        let evidence =
            outlook::Evidence { verdict, performance: &performance, folds, optimism, trends };
        Ok(FitResult {
            budget: Default::default(),
            model: draft.finish(metadata, &calibration)?,
            estimate: is_validated.then(|| evidence.outlook(self)),
            validation: performance,
            choices,
            warnings: warnings.into_iter().map(Into::into).collect(),
            adaptation: None,
            augmentations: Vec::new(),
            core: self.terms.budget.core,
            sizes: Vec::new(),
        })
    }
}

/// By how much the best score leads the next, on average; never zero.
fn mean_margin(answers: &[Answer]) -> f64 {
    let margin = |Answer { class, scores, .. }: &Answer| {
        let rivals = scores.iter().enumerate().filter(|(other, _)| other != class);
        rivals.map(|(_, score)| f64::from(scores[*class] - score)).reduce(f64::min).unwrap_or(0.0)
    };
    (answers.iter().map(margin).sum::<f64>() / answers.len() as f64).max(1e-9)
}
