//! A table's columns are the inputs as they are. Only the most useful are kept.

mod distillation;
mod ranking;

use rayon::prelude::*;
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use crate::diagnostic::{Setting, message};
use crate::error::Error;
use crate::fit::scale::{Profile, Scaler};
use crate::search::compact::{
    CLEAR_LEAD, Candidate, FeatureRanking, FittedMachine, HillClimb, Hyperparameters, MIN_ROWS,
    STRONG_LEAD, Schedule, SearchSpace, Steps, Trial, Winner, cross_validate, ladder, leads_by,
    spacing,
};
use crate::search::{Fold, Goal, Problem, Purpose, Run, SuspectLabel, Trained};
use crate::settings::{Params, Scale};

/// Refinement draws about a million rows in all, so many more than this would go unseen.
const MAX_ROWS: usize = 400_000;
/// About how many fits are in memory together.
const FITS_AT_ONCE: u64 = 8;
/// With this many bytes for each feature, they can all be kept.
const AMPLE_BYTES: usize = 50;
/// The search starts with no more features than leave this many weights for each.
const WEIGHTS_PER_FEATURE: usize = 10;
/// This many times the least rank is worth giving up features for.
const AMPLE_RANK: usize = 4;
/// The rows and the features that the gap between rows is measured on.
const GAP_ROWS: usize = 4000;
const GAP_FEATURES: usize = 256;
/// For validation, the rows are cut into this many stretches for each class: three for each fold.
const STRETCHES: usize = 15;
/// Below this many features, dropping some saves too little to search for.
const MANY_FEATURES: usize = 20;
/// A model with room for fewer weights than this can afford more steps in proportion, up to so many times.
const SMALL_ROOM: usize = 4096;
const MOST_LENGTHENING: usize = 4;

pub fn fit(run: Run, goal: &Goal, rows: &[usize]) -> Result<Trained, Error> {
    let search = ColumnSearch::new(Problem::new(run, goal)?, rows)?;
    ladder::fit(&search, &ladder::sizes(run.params, |size| search.least_size(size)))
}

/// The rows that a good model contradicts, when it has not trained on them.
pub fn suspects(run: Run, goal: &Goal) -> Result<Vec<SuspectLabel>, Error> {
    let all = run.rows(usize::MAX);
    let search = ColumnSearch::new(Problem::new(run, goal)?, &all)?;
    let size =
        ladder::audit_size(search.problem.objective.classes(), |size| search.least_size(size));
    run.progress.stage("searching", ColumnSearch::STAGES - 1);
    let hyper = search.climb(&search.space(size))?.best.hyper();

    // Every row is judged, by folds of single rows that share one ranking.
    run.progress.stage("judging every row", 1);
    let mut folds = run.all_folds(&all, usize::MAX);
    folds.iter_mut().for_each(|fold| fold.train = run.thin(&fold.train, search.rows.len()));
    let candidate =
        Candidate { hyper, steps: (search.steps.long / 3).max(search.steps.short), attempt: 0 };
    let space = SearchSpace::new(&search.problem, size, &search.rankings[0]);
    let trial = cross_validate(&space, &[candidate], &folds)?.pop().expect("it fitted before");
    Ok(search.problem.objective.suspects(&trial.scores, run.data))
}

struct ColumnSearch<'a> {
    problem: Problem<'a>,
    /// The rows that take part.
    rows: Vec<usize>,
    folds: Vec<Fold>,
    /// For each fold.
    rankings: Vec<FeatureRanking>,
    steps: Steps,
}

impl<'a> ColumnSearch<'a> {
    /// Fails if not even the smallest model fits.
    fn new(problem: Problem<'a>, rows: &[usize]) -> Result<Self, Error> {
        let (run, features) = (problem.run, problem.profiles.len());
        let (params, budget) = (run.params, run.params.budget);
        let in_order = || FeatureRanking { order: Vec::from_iter(0..features), teacher: None };
        let least = |size| SearchSpace::new(&problem, size, &in_order()).least();
        if least(0).is_none() {
            let problem =
                message!("0 needs at most {MAX_INT_DIMS} features; see {}", Setting::FEATURES);
            return Err(Setting::PROJECTION.refused(problem));
        }
        budget.require(|size| least(size).expect("checked above").1)?;

        // Each fit holds its rows as f32, and four numbers about each.
        let affordable = (run.memory() / FITS_AT_ONCE / (4 * features as u64 + 32)) as usize;
        let rows = run.thin(rows, affordable.clamp(MIN_ROWS, MAX_ROWS));
        let enough = problem.objective.defaults().enough_held_out;
        let folds = run.with_halves(run.folds(&rows, STRETCHES, enough));
        let steps = Hyperparameters::steps(params, &*problem.objective, rows.len());
        let selects = features >= MANY_FEATURES
            || params.inputs.features.is_some()
            || budget.is_capped()
            || budget.bytes.is_some_and(|bytes| bytes < AMPLE_BYTES * features);
        // An order that had seen a fold's labels would flatter it, the more so the wider the table.
        let rank = |fold: &Fold| match selects && features > 1 {
            true => ranking::by_usefulness(&problem, &fold.train, steps.short),
            false => Ok(in_order()),
        };
        let rankings = folds.par_iter().with_max_len(1).map(rank).collect::<Result<_, Error>>()?;
        Ok(Self { problem, rows, folds, rankings, steps })
    }

    fn space(&self, size: usize) -> SearchSpace<'_> {
        SearchSpace::new(&self.problem, size, &self.rankings[0])
            .with_folds(&self.folds, &self.rankings)
    }

    fn least_size(&self, size: usize) -> usize {
        self.space(size).least().map_or(usize::MAX, |(_, pipeline)| pipeline.max_size())
    }

    /// The projections to start from, with as many features as there is room to weigh.
    fn shapes(space: &SearchSpace, hyper: Hyperparameters) -> Vec<Hyperparameters> {
        let features = hyper.features.min(space.room() / WEIGHTS_PER_FEATURE).max(1);
        let shapes = space.settle(Hyperparameters { features, ..hyper }).shapes(space.room());
        if !space.params.budget.is_capped() {
            return shapes;
        }
        // Each feature also takes RAM, and instructions to scale it.
        let filled =
            |shape| [1, AMPLE_RANK].map(|times| space.filled(shape, times * space.least_rank()));
        shapes.into_iter().flat_map(filled).collect()
    }

    /// How far a row is from its nearest neighbour, for each feature: jitter of that order fills the
    /// gaps between rows.
    fn gap(&self) -> f64 {
        let (run, order) = (self.problem.run, &self.rankings[0].order);
        let scaler = Scaler::saturating(&self.problem.profiles, Scale::Standard);
        let scaler = scaler.keeping(&order[..order.len().min(GAP_FEATURES)]);
        let points = scaler.points(run.data, &run.thin(&self.rows, GAP_ROWS));
        let squared = spacing(&points, points.ncols(), &mut run.random(Purpose::Probe));
        (squared / points.nrows() as f64).sqrt()
    }

    /// Coordinate ascent by short fits: each hyperparameter in turn, the ones that matter most first.
    fn climb<'b>(&'b self, space: &'b SearchSpace) -> Result<HillClimb<'b>, Error> {
        let Problem { objective, profiles, .. } = &self.problem;
        let (rows, gap) = (self.problem.effective_rows(&self.rows), self.gap());
        let mut first = Hyperparameters::first(profiles.len(), &**objective);
        if objective.defaults().memorises_few_rows {
            first = first.with_decay_for(rows);
        }
        let shapes = Self::shapes(space, first);
        let least = space.least().expect("checked at the start").0;
        let mut climb = HillClimb::new(space, self.steps.short, shapes, least)?;
        let clear = leads_by(CLEAR_LEAD);
        let heavy_tails = profiles.iter().any(Profile::is_heavy_tailed);
        climb.pursue(clear, 1, |hyper| {
            [hyper.other_scales(heavy_tails), hyper.other_widths()[1..].to_vec()].concat()
        })?;
        climb.pursue(clear, 4, |hyper| hyper.other_regularisation(gap, rows))?;
        // A long fit overfits more than a short one, so noise that does a short one no harm is kept.
        climb.step(leads_by(-CLEAR_LEAD), |hyper| vec![hyper.with_more_jitter(gap)])?;
        let drift = self.problem.drift();
        climb.step(leads_by(0.0), |hyper| vec![Hyperparameters { drift, ..hyper }])?;
        climb.pursue(clear, 2, |hyper| {
            Vec::from_iter(space.rank(&hyper).map(|rank| hyper.fewer_vectors(rank)))
        })?;
        climb.pursue(clear, 4, |hyper| match hyper.features >= MANY_FEATURES {
            true => hyper.fewer_features(space.room()),
            false => Vec::new(),
        })?;
        climb.pursue(clear, 1, Hyperparameters::other_projections)?;
        // Short fits flatter an unbounded loss, which learns sooner, so the evidence must be strong.
        climb.step(leads_by(STRONG_LEAD), Hyperparameters::other_stages)?;
        let limit = if climb.best.hyper().refined { 0 } else { 3 };
        climb.pursue(clear, limit, |hyper| {
            [hyper.other_solver_settings(), hyper.other_widths()].concat()
        })?;
        Ok(climb)
    }
}

impl Schedule for ColumnSearch<'_> {
    const STAGES: u64 = 8;

    fn problem(&self) -> &Problem<'_> {
        &self.problem
    }

    /// The climb ends with longer fits: from other pivots, and at the full rank. More basis vectors
    /// must show that they help, so that a larger budget does not make a model worse.
    fn search(&self, size: usize) -> Result<(SearchSpace<'_>, Winner), Error> {
        let space = &self.space(size);
        let (mut climb, long) = (self.climb(space)?, self.steps.long);
        let hyper = climb.best.hyper();
        let rank = |hyper| space.rank(&space.settle(hyper)).unwrap_or(1);
        let unlimited = Hyperparameters { max_rank: usize::MAX, ..hyper };
        let (own, most) = (rank(hyper), rank(unlimited));
        // A coefficient shared among k basis vectors pays 1/k of its penalty.
        let decay = hyper.decay * most as f64 / own as f64;
        let full = space.settle(Hyperparameters { decay, ..unlimited });
        let mut candidates = vec![Candidate { hyper: full, steps: long, attempt: 0 }];
        if hyper.refined {
            let steps = if space.params.refinement.steps.is_none() { long / 2 } else { long };
            candidates.push(Candidate { hyper, steps, attempt: 1 });
        }
        if !climb.best.is_flawless() {
            let lead = |trial: &Trial| if rank(trial.hyper()) > own { 0.0 } else { -CLEAR_LEAD };
            climb.challenge(&candidates, |trial, best| trial.leads(best, lead(trial)))?;
        }
        // A small model is the slowest to learn. With no budget, a larger size is the cure for that.
        let (Params { budget, refinement, .. }, best) = (space.params, &climb.best);
        let times = (SMALL_ROOM / space.room().max(1)).min(MOST_LENGTHENING);
        let is_learning = best.fits[0].steps == long && climb.leads_all(STRONG_LEAD);
        let is_held = budget.bytes.is_some() || budget.is_capped();
        if is_learning && is_held && times > 1 && refinement.steps.is_none() {
            let hyper = space.settle(best.hyper().freer());
            climb.challenge(
                &[Candidate { hyper, steps: times * long, attempt: 0 }],
                leads_by(0.0),
            )?;
        }
        self.problem.run.progress.advance(1);
        Ok((space.clone(), climb.end()))
    }

    /// Carries on from the validated fit, so that what validation chose is what is shipped.
    fn refit(&self, space: &SearchSpace, winner: &Winner) -> Result<FittedMachine, Error> {
        let mut random = self.problem.run.random(Purpose::Final);
        let distilled = distillation::examples(space, winner, &self.rows, &mut random)?;
        winner.best.fits[0].continued(space, &self.rows, distilled, random)
    }
}
