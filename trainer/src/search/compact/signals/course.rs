//! From windows to a table that every fold can use: each chooses its own features, and the table has
//! them all.

use rayon::prelude::*;
use tinytwin_runtime::internal::features::Feature;

use super::super::lesson::{Lesson, Taught};
use super::limits::Limits;
use crate::budget::column;
use crate::data::Dataset;
use crate::error::Error;
use crate::fit::scale::Profile;
use crate::front::augment::{Change, Copy, Varied};
use crate::front::select::{Moments, Offer, Prices, Selection};
use crate::front::teacher::{Sides, Teacher};
use crate::front::{Front, List, Rate, pool};
use crate::search::problem::Purpose;
use crate::search::split::{Fold, Role};

/// The windows that the teacher sees. Its time goes with the cube of their number.
const TAUGHT_WINDOWS: usize = 1600;
/// It sees two copies of each for each change, but at least and at most this many.
const COPIES: (usize, usize) = (200, 700);
/// The features that are chosen at most, and the number that their prices are set for.
const MOST_FEATURES: usize = 192;
const USUAL_FEATURES: usize = 128;
/// A lower rate is taken if it explains at most this much less of the teacher's outputs.
const RATE_TOLERANCE: f64 = 0.003;
/// The calls that advance the progress bar in [`Course::new`].
pub const STAGES: u64 = 4;

/// A lesson whose features are still to be found among a table's.
struct Chosen {
    features: Vec<Feature>,
    examples: Vec<usize>,
    outputs: nalgebra::DMatrix<f64>,
}

pub struct Course {
    pub front: Front,
    /// The windows that take part, then the teacher's copies, then those that the machine learns from.
    pub table: Dataset,
    /// The windows' rows in the data.
    pub windows: Vec<usize>,
    /// The rows of the table to fit on, and the same in folds. A copy goes with its original.
    pub rows: Vec<usize>,
    pub folds: Vec<Fold>,
    pub changes: Vec<Change>,
    /// For each fold, and last for all rows.
    chosen: Vec<Chosen>,
}

impl Course {
    /// `folds` divide `windows`.
    pub fn new(
        limits: &Limits,
        bytes: usize,
        windows: Vec<usize>,
        folds: &[Fold],
    ) -> Result<Self, Error> {
        let (problem, window) = (limits.windows, limits.front.window());
        let (data, budget, mut random) =
            (problem.data, problem.terms.budget, problem.random(Purpose::Front));
        let taught = problem.thin(&windows, TAUGHT_WINDOWS);
        let originals: Vec<&[f32]> = taught.iter().map(|&row| data.row(row)).collect();
        let read: Vec<_> =
            originals.iter().map(|readings| limits.front.read(limits.stride, readings)).collect();
        let pool = pool::draw(&limits.front.thinned(limits.stride).window(), &read, &mut random);
        drop(read);
        let copies = Copy::draw(
            &window,
            taught.len(),
            (2 * taught.len()).clamp(COPIES.0, COPIES.1),
            &mut random,
        );
        let listing = |rate, features| Front {
            field: limits.front.field.clone(),
            list: Some(List { rate, features }),
        };
        let tabulate = |front: &Front, rows: &[usize]| {
            front.tabulate(rows.len() + copies.len(), |index| match index.checked_sub(rows.len()) {
                None => data.row(rows[index]).to_vec(),
                Some(copy) => copies[copy].readings(&window, originals[copies[copy].of]),
            })
        };
        let table = tabulate(
            &listing(Rate { stride: limits.stride, averagings: 0 }, pool.clone()),
            &taught,
        );
        problem.progress.advance(1);

        let flags =
            |rows: &[usize]| taught.iter().map(|row| rows.binary_search(row).is_ok()).collect();
        let sides: Vec<Sides> = folds
            .iter()
            .map(|fold| Sides { trained: flags(&fold.train), held_out: flags(&fold.held_out) })
            .collect();
        let whole = folds.partition_point(|fold| !matches!(fold.role, Role::Halved(_)));
        let teacher = Teacher::new(
            &pool,
            table,
            problem.job.guide(&taught, problem.job.output(&taught)),
            &copies,
            &sides[..whole],
        );
        problem.progress.advance(1);

        let total = Moments::total(&teacher.points);
        let study = |originals: &[bool]| {
            let examples = teacher.examples_of(originals);
            let outputs = teacher.outputs(&examples);
            (Moments::new(&teacher.points, &total, &examples, &outputs), examples, outputs)
        };
        let framing = data.framing().expect("the rows are windows");
        let prices = Prices::new(
            limits.length(),
            USUAL_FEATURES,
            column(budget.core),
            budget.instructions,
            budget.ram,
        );
        let asked = limits.settings.inputs.features;
        let most = match limits.settings.inputs.projection {
            Some(0) => tinytwin_runtime::internal::format::MAX_INT_DIMS,
            _ => asked.unwrap_or(MOST_FEATURES),
        };
        let select = |moments: &Moments, rate: Rate| {
            let offer = Offer::new(&pool, framing, rate, prices);
            let beside = |machine| {
                offer.select(moments, most, |features| limits.allow(rate, features, &machine))
            };
            Some(beside(limits.first(bytes)))
                .filter(|some| !some.features.is_empty())
                .unwrap_or_else(|| beside(limits.least()))
        };
        let (moments, examples, outputs) = study(&vec![true; taught.len()]);
        let rates: Vec<Rate> = limits.rates().collect();
        let (rate, all) =
            lowest_rate(rates.into_par_iter().map(|rate| (rate, select(&moments, rate))).collect());
        drop(moments);
        let of_fold = |sides: &Sides| {
            // A fold whose every window was thinned out learns from them all.
            let known =
                if sides.trained.contains(&true) { &sides.trained } else { &sides.held_out };
            let (moments, examples, outputs) = study(known);
            Chosen { features: select(&moments, rate).features, examples, outputs }
        };
        let mut chosen: Vec<Chosen> =
            sides.par_iter().with_min_len(sides.len().div_ceil(2)).map(of_fold).collect();
        chosen.push(Chosen { features: all.features, examples, outputs });
        problem.progress.advance(1);

        let mut features: Vec<Feature> =
            chosen.iter().flat_map(|chosen| chosen.features.clone()).collect();
        features.sort_unstable();
        features.dedup();
        if features.is_empty() {
            return Err(alike());
        }
        let front = listing(rate, features);
        let varied = Varied::draw(&windows, &teacher.changes, &mut random);
        let sources = windows.iter().copied().chain(copies.iter().map(|copy| taught[copy.of]));
        let sources: Vec<usize> = sources.chain(varied.iter().map(|copy| copy.of)).collect();
        let mut values = tabulate(&front, &windows);
        values.extend(front.tabulate(varied.len(), |at| {
            varied[at].readings(&window, &teacher.changes, data.row(varied[at].of))
        }));
        let table = data.described(&sources, values)?;
        problem.progress.advance(1);

        let place = |row: &usize| windows.partition_point(|other| other < row);
        for example in chosen.iter_mut().flat_map(|chosen| &mut chosen.examples) {
            *example =
                taught.get(*example).map_or_else(|| *example - taught.len() + windows.len(), place);
        }
        let with_copies = |rows: &[usize]| {
            let numbered = (windows.len() + copies.len()..).zip(&varied);
            let learnt = numbered.filter(|(_, copy)| rows.binary_search(&copy.of).is_ok());
            rows.iter().map(place).chain(learnt.map(|(row, _)| row)).collect()
        };
        let fold = |fold: &Fold| {
            let Fold { train, held_out, .. } = fold;
            let tested: Vec<usize> = held_out.iter().map(place).collect();
            Fold {
                train: if train == held_out { tested.clone() } else { with_copies(train) },
                held_out: tested,
                ..*fold
            }
        };
        let (rows, folds) = (with_copies(&windows), folds.iter().map(fold).collect());
        Ok(Self { front, table, windows, rows, folds, changes: teacher.changes, chosen })
    }

    /// Each fold's lesson, and last that of all rows. `profiles` are the table's.
    pub fn lessons(&self, profiles: &[Profile]) -> Result<Vec<Lesson>, Error> {
        let listed = self.front.list.as_ref().map_or(&[][..], |list| &list.features);
        let position = |feature: &Feature| {
            let input = listed.binary_search(feature).ok()?;
            profiles.binary_search_by_key(&input, |profile| profile.input).ok()
        };
        let lesson = |chosen: &Chosen| {
            let order: Vec<usize> = chosen.features.iter().filter_map(position).collect();
            let taught = Taught { rows: chosen.examples.clone(), outputs: chosen.outputs.clone() };
            let lesson = Lesson { order, taught: Some(taught) };
            if lesson.order.is_empty() { Err(alike()) } else { Ok(lesson) }
        };
        self.chosen.iter().map(lesson).collect()
    }
}

fn alike() -> Error {
    Error::Unlearnable(
        "the windows are all alike in every feature that fits, so there is nothing to learn from"
            .into(),
    )
}

/// Of the selections at each rate, the one at the lowest that explains about as much as any.
fn lowest_rate(mut selections: Vec<(Rate, Selection)>) -> (Rate, Selection) {
    let most = selections.iter().map(|(_, selection)| selection.explained).fold(0.0, f64::max);
    let is_as_good = |(_, selection): &(Rate, Selection)| {
        !selection.features.is_empty() && selection.explained >= most - RATE_TOLERANCE
    };
    let lowest = selections.iter().rposition(is_as_good).unwrap_or(0);
    selections.swap_remove(lowest)
}
