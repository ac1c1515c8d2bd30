//! The teacher of a distillation: ridge regression on the whole pool. It is far too large for a
//! device, but it says which copies help, and which outputs the few features should explain.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use tinytwin_runtime::internal::features::{Feature, Kind};

use crate::data::Dataset;
use crate::front::augment::{Augmentation, WindowCopy};
use crate::math::{Cholesky, View, gram, product};
use crate::search::compact::TeacherOutputs;

/// The penalties that are tried, against a kernel whose diagonal is about 1.
const PENALTIES: [f64; 2] = [0.2, 0.8];
/// And the statistics' shares of that kernel: for signals whose shape matters, and whose energy does.
const SHARES: [f32; 2] = [0.2, 0.9];
/// A feature saturates this many deviations from its mean.
const LIMIT: f32 = 5.0;

/// A fold, as two flags for each original: whether it is trained on, and whether it is held out.
pub struct FoldMask {
    pub trained: Vec<bool>,
    pub held_out: Vec<bool>,
}

impl FoldMask {
    /// A fold whose every window was thinned out learns from those that it holds out.
    pub fn learnt(&self) -> &[bool] {
        if self.trained.contains(&true) { &self.trained } else { &self.held_out }
    }
}

/// How much an augmentation may cost on held-out recordings. Its gain is on new people, mountings and
/// microphones, which those seldom have.
#[derive(Clone, Copy)]
pub enum Tolerance {
    /// It may raise the disagreement by this share.
    Little(f64),
    /// It may take this share of the agreement, and so is left out only if the labels rest on it.
    Much(f64),
}

impl Tolerance {
    pub fn of(data: &Dataset) -> Self {
        if data.sound.is_some() && data.task().has_classes() {
            Self::Much(0.2)
        } else {
            Self::Little(0.04)
        }
    }
}

#[derive(Default)]
pub struct Tuning {
    /// The statistics' share of the kernel. The filters have the rest.
    statistics: f32,
    penalty: f64,
    /// The augmentations whose copies it learns from.
    pub augmentations: Vec<Augmentation>,
}

pub struct Teacher {
    /// A column of standardised features for each example: the originals, then the copies.
    pub points: DMatrix<f32>,
    /// The lower triangle of their mean products: over the statistics, and over the filters.
    products: [DMatrix<f32>; 2],
    /// Each example's original and, if it is a copy, its augmentation.
    examples: Vec<(usize, Option<Augmentation>)>,
    /// A row for each original, with a mean of zero.
    targets: DMatrix<f64>,
    pub tuning: Tuning,
}

impl Teacher {
    /// `table` has the `pool`'s features of each original and then of each copy. Validation on the
    /// `folds` chooses the tuning and the changes.
    pub fn new(
        pool: &[Feature],
        table: Vec<f32>,
        mut targets: DMatrix<f64>,
        (copies, tolerance): (&[WindowCopy], Tolerance),
        folds: &[FoldMask],
    ) -> Self {
        let originals = targets.nrows();
        let count = originals + copies.len();
        let points = standardised(DMatrix::from_vec(pool.len(), count, table), originals);
        let products = [false, true].map(|filters| {
            let is_member =
                |at: &usize| matches!(pool[*at].kind, Kind::Share | Kind::Excess) == filters;
            let family = points.select_rows(&Vec::from_iter((0..pool.len()).filter(is_member)));
            let mut products = DMatrix::zeros(count, count);
            gram((family.nrows().max(1) as f32).recip(), View::of(&family).t(), &mut products);
            products
        });
        targets.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
        let of_copies = copies.iter().map(|copy| (copy.of, Some(copy.changes[0])));
        let examples = (0..originals).map(|row| (row, None)).chain(of_copies).collect();
        let teacher = Self { points, products, examples, targets, tuning: Tuning::default() };

        let plain = |statistics| {
            PENALTIES.map(|penalty| Tuning { statistics, penalty, augmentations: Vec::new() })
        };
        let tunings = SHARES.into_iter().flat_map(plain);
        let fits = tunings.map(|tuning| (teacher.agreement(&tuning, folds), tuning));
        let (best, tuning) = fits.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some");
        let mut augmentations = Vec::from_iter(copies.iter().map(|copy| copy.changes[0]));
        augmentations.dedup();
        let bar = match tolerance {
            Tolerance::Little(share) => best - share * (1.0 - best),
            Tolerance::Much(share) => best - share * best.abs(),
        };
        let with = |augmentations| Tuning { augmentations, ..tuning };
        augmentations.retain(|&kind| teacher.agreement(&with(vec![kind]), folds) > bar);
        Self { tuning: with(augmentations), ..teacher }
    }

    /// The examples whose originals are flagged.
    fn examples_of(&self, originals: &[bool]) -> Vec<usize> {
        (0..self.examples.len()).filter(|&example| originals[self.examples[example].0]).collect()
    }

    /// Its outputs for the examples whose originals are flagged, when it has learnt from those alone. A copy
    /// that it does not learn from still shows how it would answer near the original.
    pub fn outputs(&self, originals: &[bool]) -> TeacherOutputs {
        let rows = self.examples_of(originals);
        TeacherOutputs { outputs: self.predict(&rows, &self.tuning, &rows), rows, apart: 0 }
    }

    /// The cosine between the targets and the held-out outputs. It ignores their scale, which the
    /// penalty changes and the kernel machine does not care about.
    fn agreement(&self, tuning: &Tuning, folds: &[FoldMask]) -> f64 {
        let sums = |fold: &FoldMask| {
            let held: Vec<usize> =
                (0..self.targets.nrows()).filter(|&row| fold.held_out[row]).collect();
            let outputs = self.predict(&self.examples_of(&fold.trained), tuning, &held);
            (outputs.dot(&self.targets.select_rows(&held)), outputs.norm_squared())
        };
        let sums: Vec<(f64, f64)> = folds.par_iter().map(sums).collect();
        let (along, squared) =
            sums.iter().fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        along / (squared.sqrt() * self.targets.norm()).max(1e-30)
    }

    fn predict(&self, known: &[usize], tuning: &Tuning, asked: &[usize]) -> DMatrix<f64> {
        let is_learnt = |&example: &usize| {
            self.examples[example].1.is_none_or(|kind| tuning.augmentations.contains(&kind))
        };
        let learnt: Vec<usize> = known.iter().copied().filter(is_learnt).collect();
        if learnt.is_empty() || asked.is_empty() {
            return DMatrix::zeros(asked.len(), self.targets.ncols());
        }
        // The 1 stands for a bias.
        let kernel = |a: usize, b: usize| {
            let [statistics, filters] =
                self.products.each_ref().map(|products| products[(a.max(b), a.min(b))]);
            f64::from(filters + tuning.statistics * (statistics - filters)) + 1.0
        };
        // Copies share their original's weight.
        let ridge = tuning.penalty * learnt.len() as f64
            / learnt.partition_point(|&e| e < self.targets.nrows()) as f64;
        let system = DMatrix::from_fn(learnt.len(), learnt.len(), |i, j| match i.cmp(&j) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => kernel(learnt[i], learnt[i]) + ridge,
            std::cmp::Ordering::Greater => kernel(learnt[i], learnt[j]),
        });
        let lower = Cholesky::new(system).expect("the ridge makes it positive definite");
        let originals: Vec<usize> =
            learnt.iter().map(|&example| self.examples[example].0).collect();
        let targets = self.targets.select_rows(&originals);
        let weights: Vec<DVector<f64>> =
            targets.column_iter().map(|target| lower.solve(target.into_owned())).collect();
        let across =
            DMatrix::from_fn(asked.len(), learnt.len(), |i, j| kernel(asked[i], learnt[j]));
        product(View::of(&across), View::of(&DMatrix::from_columns(&weights)))
    }
}

/// By the mean and the deviation of the first `originals` columns. A constant feature becomes zero.
fn standardised(mut points: DMatrix<f32>, originals: usize) -> DMatrix<f32> {
    let known = || points.column_iter().take(originals).map(|point| point.map(f64::from));
    let mean = known().sum::<DVector<f64>>() / originals as f64;
    let variance = known().map(|point| (point - &mean).map(|x| x * x)).sum::<DVector<f64>>()
        / originals as f64;
    let gains =
        variance.map(|variance| if variance > 0.0 { variance.sqrt().recip() as f32 } else { 0.0 });
    for point in points.as_mut_slice().chunks_mut(mean.len()) {
        for ((x, &mean), gain) in point.iter_mut().zip(mean.as_slice()).zip(gains.as_slice()) {
            *x = ((*x - mean as f32) * gain).clamp(-LIMIT, LIMIT);
        }
    }
    points
}
