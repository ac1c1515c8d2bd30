//! What a budget leaves for a window's features, before they are known.

use std::sync::Arc;

use tinytwin_runtime::internal::features::{Feature, MAX_STRIDE, Shared};
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::{Decimation, Listed, pool};
use crate::budget::column;
use crate::budget::work::Work;
use crate::data::Framing;
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::sampling::Sampling;
use crate::pipeline::kernel::KernelShape;
use crate::pipeline::{Pipeline, PipelineBuilder};
use crate::search::compact::{Hyperparameters, least_rank, room};
use crate::search::{Goal, Objective, Run};

/// The bytes by which a list of one feature can be longer than that of the cheapest.
const LONGEST_ENTRY: usize = 8;
/// Reading samples may take this share of the instructions that skipping them all would leave.
const READING_SHARE: f64 = 0.25;
/// The first projection has at most √room / this many dimensions, and its basis at most this share of
/// the room. Both are less than a table's, since the list of features needs room too.
const FIRST_ROOT_ROOM_PER_DIM: f64 = 4.0;
const BASIS_SHARE: f64 = 0.35;
/// The basis vectors that the search starts with, for each class and at least.
const RANK_PER_CLASS: usize = 3;
const MIN_RANK: usize = 12;
/// Under a cap, the machine shrinks until this many features for each dimension would fit beside it.
const FEATURES_PER_DIM: usize = 6;

pub struct Limits<'a> {
    /// Its data is the windows.
    pub run: Run<'a>,
    pub goal: &'a Goal<'a>,
    pub objective: Box<dyn Objective + 'a>,
    pub sampling: Sampling,
    /// The stream reads one sample in this many.
    pub stride: u8,
}

impl<'a> Limits<'a> {
    /// Fails if not even the smallest model fits. Samples are skipped only if reading them all would
    /// take too much of a cap on instructions, or if no model fits otherwise.
    pub fn new(run: Run<'a>, goal: &'a Goal, framing: Framing) -> Result<Self, Error> {
        let (budget, sampling) = (run.params.budget, Sampling::fit(run.data, framing)?);
        let mut limits = Self { run, goal, objective: (goal.objective)(run), sampling, stride: 1 };
        let require = |limits: &Self| budget.require(|size| limits.smallest(size));
        if budget.is_capped() {
            let price =
                |shared, elements| Work::Shared(shared).instructions(elements, column(budget.core));
            let spare = budget.instructions.unwrap_or(u64::MAX) as f64
                - framing.hop as f64 * price(Shared::Skip, 0);
            let reading = |stride: u8| {
                framing.hop.div_ceil(stride.into()) as f64 * price(Shared::Push, framing.channels)
            };
            // Hum and interleaved readings repeat in powers of two, which an odd stride walks through.
            let is_useful =
                |stride: u8| stride == 2 || stride % 2 == 1 || framing.hop < framing.length;
            let window = limits.sampling.window();
            let strides =
                (2..=MAX_STRIDE).filter(|&stride| is_useful(stride) && window.can_thin(stride, 0));
            for stride in Vec::from_iter(strides) {
                if reading(limits.stride) <= READING_SHARE * spare && require(&limits).is_ok() {
                    break;
                }
                limits.stride = stride;
            }
        }
        require(&limits).map(|()| limits)
    }

    /// The samples that are read of a window.
    pub fn length(&self) -> usize {
        self.sampling.framing.length / usize::from(self.stride)
    }

    /// The decimations that the stream could have, the highest rate first.
    pub fn decimations(&self) -> impl Iterator<Item = Decimation> {
        let averagings = 0..=pool::top_level(self.length());
        let possible = averagings
            .filter(|&averagings| self.sampling.window().can_thin(self.stride, averagings));
        possible.map(|averagings| Decimation { stride: self.stride, averagings })
    }

    pub fn front(&self, decimation: Decimation, mut features: Vec<Feature>) -> Listed {
        features.sort_unstable();
        Listed { sampling: self.sampling.clone(), decimation, features }
    }

    /// An unfitted pipeline for a file of `size`, which costs as much as any with this front end and machine.
    fn pipeline(&self, front: Listed, machine: &Hyperparameters, size: usize) -> Pipeline {
        let (Run { data, params, .. }, count) = (self.run, front.features.len());
        let projection = machine.projection.map(|dims| dims.min(count));
        let shape = machine.shape(params, &*self.objective, machine.max_rank);
        let kernel = KernelShape { projection, ..shape }.zeroed(&Scaler::worst_case(count));
        let names = params.budget.for_names(size);
        PipelineBuilder::new(data, names, Some(Arc::new(front)), self.goal.head).build(&kernel)
    }

    /// A front end with `count` of the cheapest feature, at the lowest rate.
    fn cheapest(&self, count: usize) -> Listed {
        let decimation = self.decimations().last().expect("the stride is one that works");
        let mut feature = pool::cheapest(0, self.length());
        feature.level -= decimation.averagings;
        self.front(decimation, vec![feature; count])
    }

    /// Whether these features and this machine keep within the caps.
    pub fn allow(
        &self,
        decimation: Decimation,
        features: &[Feature],
        machine: &Hyperparameters,
    ) -> bool {
        let caps = self.run.params.budget.caps();
        !caps.is_capped()
            || caps.admits(&self.pipeline(self.front(decimation, features.into()), machine, 0))
    }

    fn machine(&self, dims: usize, rank: usize) -> Hyperparameters {
        let hyper = Hyperparameters {
            projection: Some(dims.clamp(1, MAX_INT_DIMS)),
            max_rank: rank.max(least_rank(self.run.params, self.objective.classes())),
            ..Hyperparameters::first(usize::MAX, &*self.objective)
        };
        hyper.overridden_by(self.run.params, usize::MAX, &*self.objective)
    }

    pub fn least_machine(&self) -> Hyperparameters {
        self.machine(1, 1)
    }

    /// The smallest pipeline, with room for whichever feature is chosen.
    pub fn smallest(&self, size: usize) -> Pipeline {
        let mut pipeline = self.pipeline(self.cheapest(1), &self.least_machine(), size);
        pipeline.reserved = LONGEST_ENTRY;
        pipeline
    }

    /// The machine that the search starts from in a file of `size`: a dimension for each that the
    /// teacher's outputs have, and a few basis vectors for each class.
    pub fn first_machine(&self, size: usize) -> Hyperparameters {
        let (room, classes) = (room(self.run.params, size) as f64, self.objective.classes());
        let mut dims = (classes.max(2) - 1).min((room.sqrt() / FIRST_ROOT_ROOM_PER_DIM) as usize);
        let most_rank = BASIS_SHARE * room / (dims + 1 + classes) as f64;
        let mut rank = (RANK_PER_CLASS * classes).max(MIN_RANK).min(most_rank as usize);
        loop {
            let machine = self.machine(dims, rank);
            let pipeline =
                self.pipeline(self.cheapest(FEATURES_PER_DIM * dims.max(1)), &machine, size);
            if self.run.params.budget.of_size(size).admits(&pipeline) || rank + dims == 0 {
                return machine;
            }
            (dims, rank) = (dims * 3 / 4, rank * 3 / 4);
        }
    }
}
