//! The search for a model of listed features.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::banks;
use super::limits::Limits;
use super::table::{FoldFeatureTable, all_alike};
use crate::budget::largest;
use crate::data::Framing;
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::search::compact::{
    CLEAR_LEAD, FeatureRanking, FittedMachine, HillClimb, Hyperparameters, MIN_ROWS, STRONG_LEAD,
    Schedule, SearchSpace, Trial, Winner, ladder, leads_by,
};
use crate::search::{Fold, Goal, Problem, Purpose, Run, SuspectLabel, Trained};
use crate::settings::{Core, Front, word};
use rayon::prelude::*;

/// More windows than this add little to a model of a few kilobytes.
const MAX_WINDOWS: usize = 30_000;
/// About what a window takes in the table, which has the features of every fold.
const WINDOW_BYTES: u64 = 8192;
/// The search starts with as many of these features as are modest: of one front end, and of both.
const FIRST_FEATURES: RangeInclusive<usize> = 64..=112;
const FIRST_OF_BOTH: RangeInclusive<usize> = 40..=160;
/// The projection draws each class tight, so kernels must be wide against the gaps within one.
const FIRST_RELATIVE_GAMMA: f64 = 0.05;
/// Copies and overlaps make windows seem more than they are, so the decay starts this many times higher.
const FIRST_DECAY: f64 = 8.0;
/// A larger model must bring the errors down to this share.
const WORTH_MORE: f64 = 0.8;
/// With no budget, a model that is validated on spliced recordings may take at least this.
const SPLICED_BYTES: usize = 2048;

const NO_FILTERS: &str = "finds no filters that suit this window, this hop and these budgets";

/// Trains on some of the windows.
pub fn fit(run: Run, goal: &Goal, framing: Framing, rows: &[usize]) -> Result<Trained, Error> {
    let all = Limits::all(run, goal, framing)?;
    let limits = &all[0];
    let mut sizes = ladder::sizes(run.params, |size| limits.smallest(size).max_size());
    if is_spliced(goal) && run.params.budget.bytes.is_none() {
        sizes.retain(|&size| size >= SPLICED_BYTES);
    }
    let rows = run.thin(rows, affordable(run).min(MAX_WINDOWS));
    // Windows always have groups, which take the place of stretches.
    let folds = run.folds(&rows, usize::MAX, limits.objective.defaults().enough_held_out);
    // A learning curve is of single rows, and says nothing of a task that has its own scorer.
    let folds = if goal.scorer.is_some() { folds } else { run.with_halves(folds) };
    let (size, asked) = (sizes[sizes.len() - 1], run.params.inputs.front);
    let filters = run.data.sound.as_ref().map(|_| limits.for_filters());
    let (limits, asked) = match &filters {
        // Sound has filters wherever they fit, and otherwise a list.
        Some(filters) if banks::shape(filters, &filters.cheapest(1), size).is_some() => {
            (filters, Some(Front::Filters))
        }
        Some(_) => (limits, Some(Front::Listed)),
        None => (best_rate(&all, size, &rows, &folds)?, asked),
    };
    let features = FoldFeatureTable::new(limits, size, rows, &folds, asked)?;
    let search = ListedSearch::new(limits, &features, asked)?;
    Setting::FRONT.refuse_if(search.spaces(size).is_empty(), NO_FILTERS)?;
    sizes.retain(|&size| !search.spaces(size).is_empty());
    let mut trained = ladder::fit(&search, &sizes)?;
    trained.augmentations = features.augmentations.iter().map(|kind| kind.name()).collect();
    let model = trained.pipeline.untested()?;
    let window = model.runtime().window().expect("the model takes windows");
    let front = match (window.learnt_filters(), window.selected(&[]).next()) {
        _ if window.sound().is_some() => Front::Sound,
        (None, _) => Front::Listed,
        (_, None) => Front::Filters,
        _ => Front::Both,
    };
    trained.choices.insert(0, (Setting::FRONT, word(front)));
    Ok(trained)
}

/// The way of lowering the rate whose first listed model validates best. Skipping costs less than averaging and
/// keeps a fast ripple's energy, but lets it pass for a slow one, which the next recording may not repeat. So
/// a way that skips more needs a strong lead.
fn best_rate<'l, 'a>(
    all: &'l [Limits<'a>],
    size: usize,
    rows: &[usize],
    folds: &[Fold],
) -> Result<&'l Limits<'a>, Error> {
    let (mut best, mut has_averaged) = (None::<(Trial, &Limits)>, false);
    for limits in all.iter().filter(|_| all.len() > 1) {
        if limits.averages || has_averaged {
            let features =
                FoldFeatureTable::new(limits, size, rows.into(), folds, Some(Front::Listed))?;
            let search = ListedSearch::new(limits, &features, Some(Front::Listed))?;
            let trial = search.best(&search.spaces(size))?.best;
            has_averaged = features.front.listed.decimation.averagings > 0;
            let lead =
                |before: &Limits| if limits.stride > before.stride { STRONG_LEAD } else { 0.0 };
            if best.as_ref().is_none_or(|(best, before)| trial.leads(best, lead(before))) {
                best = Some((trial, limits));
            }
        }
    }
    Ok(best.map_or(&all[0], |(_, limits)| limits))
}

/// The windows that a good model contradicts, when it has not trained on their recordings.
pub fn suspects(run: Run, goal: &Goal, framing: Framing) -> Result<Vec<SuspectLabel>, Error> {
    let limits = Limits::all(run, goal, framing)?.swap_remove(0);
    let size =
        ladder::audit_size(limits.objective.classes(), |size| limits.smallest(size).max_size());
    let rows = run.rows(affordable(run));
    let folds = run.all_folds(&rows, usize::MAX);
    let features = FoldFeatureTable::new(&limits, size, rows, &folds, Some(Front::Listed))?;
    let search = ListedSearch::new(&limits, &features, Some(Front::Listed))?;
    run.progress.stage("judging every window", ListedSearch::STAGES);
    let scores = search.search(size)?.1.best.scores;
    let mut suspects = search.problem.objective.suspects(&scores, &features.table);
    suspects.iter_mut().for_each(|suspect| suspect.row = features.windows[suspect.row]);
    Ok(suspects)
}

/// The windows that half of the memory has room for.
fn affordable(run: Run) -> usize {
    ((run.memory() / 2 / WINDOW_BYTES) as usize).max(MIN_ROWS)
}

fn is_spliced(goal: &Goal) -> bool {
    goal.scorer.is_some_and(|scorer| scorer.is_spliced())
}

struct ListedSearch<'a> {
    limits: &'a Limits<'a>,
    features: &'a FoldFeatureTable,
    problem: Problem<'a>,
    /// The front ends to choose from, the safest with few examples first, each with its rankings.
    fronts: Vec<(Front, Vec<FeatureRanking>)>,
}

impl<'a> ListedSearch<'a> {
    fn new(
        limits: &'a Limits<'a>,
        features: &'a FoldFeatureTable,
        asked: Option<Front>,
    ) -> Result<Self, Error> {
        let run = Run { data: &features.table, ..limits.run };
        let mut problem = Problem::new(run, limits.goal)?;
        problem.front = Some(Arc::new(features.front.clone()));
        problem.originals = features.windows.len();
        Setting::FRONT.refuse_if(
            asked.is_some_and(|front| front != Front::Listed) && features.front.banks.is_empty(),
            NO_FILTERS,
        )?;
        let fronts = [Front::Listed, Front::Both, Front::Filters]
            .into_iter()
            .filter(|&front| asked.is_none_or(|asked| asked == front));
        let fronts = Vec::from_iter(
            fronts.filter_map(|front| Some((front, features.rankings(&problem.profiles, front)?))),
        );
        if fronts.is_empty() {
            Err(all_alike())
        } else {
            Ok(Self { limits, features, fronts, problem })
        }
    }

    /// A space for each front end that has room in a file of `size`.
    fn spaces(&self, size: usize) -> Vec<(Front, SearchSpace<'_>)> {
        let spaces = self.fronts.iter().map(|(front, rankings)| {
            let (all, of_folds) = rankings.split_last().expect("there is one for all rows");
            (
                *front,
                SearchSpace::new(&self.problem, size, all)
                    .with_folds(&self.features.folds, of_folds),
            )
        });
        let has_room = |&(front, ref space): &(Front, SearchSpace)| {
            // A list was chosen to fit. Filters need room for half of their pools, unless they were asked for.
            front == Front::Listed || {
                let (pools, first) = (
                    self.features.front.banks[0].shape.pools(),
                    space.realised(self.first(front, space)),
                );
                let least = if front == Front::Both { pools } else { pools / 2 };
                space.rank(&first).is_some() && (first.features >= least || self.fronts.len() == 1)
            }
        };
        spaces.filter(has_room).collect()
    }

    /// The climb of the first front end, unless another's is clearly better.
    fn best<'s>(&self, spaces: &'s [(Front, SearchSpace)]) -> Result<HillClimb<'s>, Error> {
        let climbs =
            spaces.par_iter().with_max_len(1).map(|(front, space)| self.fit_closely(*front, space));
        let better = |first: HillClimb<'s>, next: HillClimb<'s>| {
            if !first.best.is_flawless() && next.best.leads(&first.best, CLEAR_LEAD) {
                next
            } else {
                first
            }
        };
        climbs.collect::<Result<Vec<_>, Error>>()?.into_iter().reduce(better).ok_or_else(all_alike)
    }

    /// It leaves the smooth start only on strong evidence.
    fn fit_closely<'s>(
        &self,
        front: Front,
        space: &'s SearchSpace,
    ) -> Result<HillClimb<'s>, Error> {
        let rows = self.features.rows.len();
        let steps = Hyperparameters::steps(space.params, &*self.problem.objective, rows);
        let first = self.first(front, space);
        let least = Hyperparameters { max_rank: space.least_rank(), projection: Some(1), ..first };
        let mut climb = HillClimb::new(space, steps.short, vec![first], least)?;
        climb.pursue(leads_by(STRONG_LEAD), 4, |hyper| vec![hyper.closer()])?;
        Ok(climb)
    }

    /// Held-out recordings are more like the rest than next month's will be, and flatter a model that
    /// fits closely. So the search starts from a smooth one.
    fn first(&self, front: Front, space: &SearchSpace) -> Hyperparameters {
        let machine = self.limits.first_machine(space.size);
        let defaults = self.problem.objective.defaults();
        let first = Hyperparameters {
            relative_gamma: FIRST_RELATIVE_GAMMA,
            jitter: defaults.window_jitter,
            drift: self.problem.drift(),
            decay: machine.decay * if defaults.memorises_few_rows { FIRST_DECAY } else { 1.0 },
            ..machine
        };
        let is_modest = |features| {
            space.instructions(Hyperparameters { features, ..first }, Core::M4f)
                <= self.limits.modest()
        };
        let range = if front == Front::Both { FIRST_OF_BOTH } else { FIRST_FEATURES };
        let features = largest(range.clone(), is_modest).unwrap_or(*range.start());
        Hyperparameters { features, ..first }
    }
}

impl Schedule for ListedSearch<'_> {
    const STAGES: u64 = 4;

    fn problem(&self) -> &Problem<'_> {
        &self.problem
    }

    fn search(&self, size: usize) -> Result<(SearchSpace<'_>, Winner), Error> {
        let spaces = self.spaces(size);
        let mut climb = self.best(&spaces)?;
        let chosen =
            spaces.iter().find(|(_, space)| std::ptr::eq(space.ranking, climb.space.ranking));
        let space = &chosen.expect("it is one of them").1;

        // Only far fewer errors justify more instructions.
        let is_better = |trial: &Trial, best: &Trial| {
            let (errors, before) = (&trial.scores.errors, &best.scores.errors);
            errors.lead_over(before) > STRONG_LEAD && errors.mean() < WORTH_MORE * before.mean()
        };
        climb.pursue(is_better, 3, Hyperparameters::larger)?;

        // Features are most of the instructions, so as many go as validation can vouch for. In sound the bands are.
        let are_costly = !is_spliced(self.problem.goal) && self.limits.run.data.sound.is_none();
        let fewer =
            |hyper| Hyperparameters { features: space.realised(hyper).features * 3 / 5, ..hyper };
        while are_costly && climb.try_cheaper(fewer)? {}
        self.problem.run.progress.advance(1);
        Ok((space.clone(), Winner { best: climb.best, peers: Vec::new() }))
    }

    /// Afresh, since the features that all windows chose are not any fold's.
    fn refit(&self, space: &SearchSpace, winner: &Winner) -> Result<FittedMachine, Error> {
        let best = &winner.best;
        let random = self.problem.run.random(Purpose::Final);
        FittedMachine::new(space, best.hyper(), &self.features.rows, best.fits[0].steps, random)
    }
}
