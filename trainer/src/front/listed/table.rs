//! From windows to a table that every fold can use: each chooses its own features, and the table has
//! them all.

use itertools::Itertools;
use rayon::prelude::*;
use tinytwin_runtime::internal::features::Feature;
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::limits::Limits;
use super::select::{Covariances, PricedPool, Selection};
use super::teacher::{FoldMask, Teacher, Tolerance};
use super::{Decimation, Listed, banks, pool};
use crate::budget::largest;
use crate::data::Dataset;
use crate::error::Error;
use crate::fit::scale::Profile;
use crate::front::augment::{Augmentation, Augmenter, WindowCopy};
use crate::front::filters::{Bank, Filtered};
use crate::search::compact::{FeatureRanking, TeacherOutputs};
use crate::search::{Fold, Purpose, Role, Run};
use crate::settings::Front;

/// The windows that the teacher sees. Its time goes with the cube of their number.
const TEACHER_WINDOWS: usize = 1600;
/// It sees two copies of each for each augmentation, but at least and at most this many.
const LEAST_COPIES: usize = 200;
const MOST_COPIES: usize = 700;
/// The features that are chosen at most.
const MOST_FEATURES: usize = 192;
/// A lower rate is taken if it explains at most this much less of the teacher's outputs.
const RATE_TOLERANCE: f64 = 0.003;
/// The calls that advance the progress bar in [`FoldFeatureTable::new`].
const STAGES: u64 = 5;

/// One fold's features, the most useful first, and the teacher's outputs that they were chosen for.
struct FoldSelection {
    features: Vec<Feature>,
    taught: TeacherOutputs,
}

pub struct FoldFeatureTable {
    pub front: Filtered,
    /// The windows that take part, then the teacher's copies, then those that the machine learns from.
    pub table: Dataset,
    /// The windows' rows in the data.
    pub windows: Vec<usize>,
    /// The rows of the table to fit on. A copy goes with its original, here and in the folds.
    pub rows: Vec<usize>,
    pub folds: Vec<Fold>,
    pub augmentations: Vec<Augmentation>,
    /// For each fold, and last for all rows.
    selections: Vec<FoldSelection>,
}

impl FoldFeatureTable {
    /// For a file of `size`. `folds` divide `windows`.
    pub fn new(
        limits: &Limits,
        size: usize,
        windows: Vec<usize>,
        folds: &[Fold],
        asked: Option<Front>,
    ) -> Result<Self, Error> {
        let Limits { run, objective, sampling, stride, .. } = limits;
        let (Run { data, progress, .. }, window) = (*run, sampling.window());
        progress.stage("choosing features", STAGES);

        let augmenter = Augmenter::new(window, data);
        let (most_shown, most_copies) =
            teacher_size(*run, augmenter.changes().len(), windows.len())?;
        let (mut random, shown) = (run.random(Purpose::Front), run.thin(&windows, most_shown));
        let read = Vec::from_iter(shown.iter().map(|&row| sampling.read(*stride, data.row(row))));
        let pool = pool::draw(&sampling.strided(*stride).window(), &read, &mut random);
        drop(read);
        let count = (2 * shown.len()).max(LEAST_COPIES).min(most_copies);
        let copies = WindowCopy::single(&augmenter, shown.len(), count, &mut random);
        let with_copies = |front: &Listed, rows: &[usize]| {
            front.tabulate(rows.len() + copies.len(), |index| match index.checked_sub(rows.len()) {
                None => data.row(rows[index]).to_vec(),
                Some(copy) => copies[copy].readings(&augmenter, data.row(shown[copies[copy].of])),
            })
        };
        let of_pool = limits.front(Decimation { stride: *stride, averagings: 0 }, pool.clone());
        let table = with_copies(&of_pool, &shown);
        progress.advance(1);

        let flags =
            |rows: &[usize]| shown.iter().map(|row| rows.binary_search(row).is_ok()).collect();
        let mask =
            |fold: &Fold| FoldMask { trained: flags(&fold.train), held_out: flags(&fold.held_out) };
        let masks = Vec::from_iter(folds.iter().map(mask));
        let whole = folds.partition_point(|fold| !matches!(fold.role, Role::Halved(_)));
        let targets = objective.guide(&shown);
        let teacher =
            Teacher::new(&pool, table, targets, (&copies, Tolerance::of(data)), &masks[..whole]);
        progress.advance(1);

        let (decimation, mut selections) = select(limits, size, &pool, &teacher, &masks);
        progress.advance(1);

        let mut features =
            Vec::from_iter(selections.iter().flat_map(|selection| selection.features.clone()));
        features.sort_unstable();
        features.dedup();
        if features.is_empty() {
            return Err(all_alike());
        }
        let front = limits.front(decimation, features);
        let augmentations = teacher.tuning.augmentations;
        let mixed = WindowCopy::mixed(&windows, &augmentations, &mut random);
        let originals = windows.iter().copied().chain(copies.iter().map(|copy| shown[copy.of]));
        let originals = Vec::from_iter(originals.chain(mixed.iter().map(|copy| copy.of)));
        let mut values = with_copies(&front, &windows);
        let readings = |at: usize| mixed[at].readings(&augmenter, data.row(mixed[at].of));
        values.extend(front.tabulate(mixed.len(), readings));
        progress.advance(1);

        let banks = match asked {
            Some(Front::Listed) => Vec::new(),
            _ => banks::train_all(
                limits,
                &front,
                size,
                (&windows, folds),
                (&augmenter, &augmentations),
            ),
        };
        if !banks.is_empty() {
            let (frames, runners) =
                (front.framer(), Vec::from_iter(banks.iter().map(Bank::runner)));
            let with_pools = |(at, listed): (usize, &[f32])| {
                crate::stop::checkpoint();
                let (original, mut row) = (data.row(originals[at]), Vec::new());
                let copy = at
                    .checked_sub(windows.len())
                    .and_then(|at| copies.get(at).or_else(|| mixed.get(at - copies.len())));
                let frames = copy.map_or_else(
                    || frames(original),
                    |copy| frames(&copy.readings(&augmenter, original)),
                );
                runners.iter().for_each(|run| run(&frames, &mut row));
                row.into_iter().chain(listed.to_vec())
            };
            values = values
                .par_chunks(front.features.len())
                .enumerate()
                .flat_map_iter(with_pools)
                .collect();
        }
        let (table, front) =
            (data.described(&originals, values)?, Filtered { banks, listed: front });
        progress.advance(1);

        // From here on, rows are numbered as in the table.
        let place = |row: &usize| windows.partition_point(|other| other < row);
        for example in selections.iter_mut().flat_map(|selection| &mut selection.taught.rows) {
            *example =
                shown.get(*example).map_or_else(|| *example - shown.len() + windows.len(), place);
        }
        let with_mixed = |rows: &[usize]| {
            let numbered = (windows.len() + copies.len()..).zip(&mixed);
            let own = numbered.filter(|(_, copy)| rows.binary_search(&copy.of).is_ok());
            rows.iter().map(place).chain(own.map(|(row, _)| row)).collect()
        };
        let fold = |fold: &Fold| {
            let held_out = Vec::from_iter(fold.held_out.iter().map(place));
            let is_held_out = fold.train != fold.held_out;
            let train = if is_held_out { with_mixed(&fold.train) } else { held_out.clone() };
            Fold { train, held_out, ..*fold }
        };
        let (rows, folds) = (with_mixed(&windows), folds.iter().map(fold).collect());
        Ok(Self { front, table, windows, rows, folds, augmentations, selections })
    }

    /// Each fold's ranking of one `front` end's features, and last that of all rows. `profiles` are the table's.
    /// `None` if one has no features.
    pub fn rankings(&self, profiles: &[Profile], front: Front) -> Option<Vec<FeatureRanking>> {
        let position =
            |input: usize| profiles.binary_search_by_key(&input, |profile| profile.input).ok();
        let (Filtered { banks, listed }, pools) = (&self.front, self.front.pools());
        let ranking = |(fold, FoldSelection { features, taught }): (usize, &FoldSelection)| {
            let (mut of_list, mut of_filters) = (Vec::new(), Vec::new());
            if front != Front::Filters {
                let inputs = features
                    .iter()
                    .filter_map(|feature| listed.features.binary_search(feature).ok());
                of_list.extend(inputs.filter_map(|at| position(pools + at)));
            }
            if front != Front::Listed {
                let order = &banks.get(fold)?.order;
                of_filters
                    .extend(order.iter().filter_map(|pool| position(fold * order.len() + pool)));
            }
            let order = Vec::from_iter(of_list.into_iter().interleave(of_filters));
            let teacher = Some(TeacherOutputs { apart: pools, ..taught.clone() });
            (!order.is_empty()).then_some(FeatureRanking { order, teacher })
        };
        self.selections.iter().enumerate().map(ranking).collect()
    }
}

/// The stream's rate, and the features of each fold and then of all rows.
fn select(
    limits: &Limits,
    size: usize,
    pool: &[Feature],
    teacher: &Teacher,
    masks: &[FoldMask],
) -> (Decimation, Vec<FoldSelection>) {
    if limits.only_filters {
        // A table needs a listed feature, but no model will use it.
        let Listed { decimation, features, .. } = limits.cheapest(1);
        let everything = vec![true; masks[0].trained.len()];
        let trained = Vec::from_iter(masks.iter().map(FoldMask::learnt).chain([&everything[..]]));
        let of = |originals| FoldSelection {
            features: features.clone(),
            taught: teacher.outputs(originals),
        };
        return (decimation, trained.into_par_iter().map(of).collect());
    }
    let inputs = &limits.run.params.inputs;
    let asked = inputs.features.unwrap_or(MOST_FEATURES);
    let most = if inputs.projection == Some(0) { MAX_INT_DIMS } else { asked };
    let total = Covariances::total(&teacher.points);
    let teach = |originals: &[bool]| {
        let taught = teacher.outputs(originals);
        (Covariances::new(&teacher.points, &total, &taught), taught)
    };
    let choose = |covariances: &Covariances, decimation: Decimation| {
        let priced = PricedPool::new(pool, limits, decimation);
        let beside = |machine| {
            let fit = |features: &[Feature]| limits.allow(decimation, features, &machine);
            priced.select(covariances, most, fit)
        };
        let first = beside(limits.first_machine(size));
        if first.features.is_empty() { beside(limits.least_machine()) } else { first }
    };

    let (covariances, taught) = teach(&vec![true; masks[0].trained.len()]);
    let decimations = Vec::from_iter(limits.decimations()).into_par_iter();
    let at_rates = decimations.map(|decimation| (decimation, choose(&covariances, decimation)));
    let (decimation, all) = lowest_rate(at_rates.collect());
    drop(covariances);
    let of_fold = |mask: &FoldMask| {
        let (covariances, taught) = teach(mask.learnt());
        FoldSelection { features: choose(&covariances, decimation).features, taught }
    };
    // Each holds a matrix of pool × pool, so two run at once.
    let mut selections: Vec<_> =
        masks.par_iter().with_min_len(masks.len().div_ceil(2)).map(of_fold).collect();
    selections.push(FoldSelection { features: all.features, taught });
    (decimation, selections)
}

pub fn all_alike() -> Error {
    let cause =
        "the windows are all alike in every feature that fits, so there is nothing to learn from";
    Error::Unlearnable(cause.into())
}

/// Of the selections at each rate, the one at the lowest that explains about as much as any.
fn lowest_rate(mut selections: Vec<(Decimation, Selection)>) -> (Decimation, Selection) {
    let most = selections.iter().map(|(_, selection)| selection.explained).fold(0.0, f64::max);
    let is_as_good = |(_, selection): &(Decimation, Selection)| {
        !selection.features.is_empty() && selection.explained >= most - RATE_TOLERANCE
    };
    let lowest = selections.iter().rposition(is_as_good).unwrap_or(0);
    selections.swap_remove(lowest)
}

/// The most windows that the teacher sees, and the most copies of each kind. Both shrink alike to keep
/// within the memory. Fails if even the fewest do not.
fn teacher_size(run: Run, changes: usize, windows: usize) -> Result<(usize, usize), Error> {
    const PARTS: usize = 16;
    let size = |parts: usize| (TEACHER_WINDOWS * parts / PARTS, MOST_COPIES * parts / PARTS);
    let bytes = |parts: usize| {
        let (shown, copies) = (size(parts).0.min(windows), size(parts).1);
        let examples = shown + changes * copies.min((2 * shown).max(LEAST_COPIES));
        // Two kernels in f32, and one in f64 with its factor for each of two folds at once.
        let kernels = (2 * 4 + 2 * 2 * 8) * examples.pow(2);
        // The pool's features with two copies, and their covariances for all rows and for two folds.
        let features = 4 * pool::MOST_FEATURES * 3 * (examples + pool::MOST_FEATURES);
        (kernels + features + 4 * shown * run.data.features) as u64
    };
    run.afford(bytes(1))?;
    Ok(size(largest(1..=PARTS, |parts| bytes(parts) <= run.memory()).unwrap_or(1)))
}
