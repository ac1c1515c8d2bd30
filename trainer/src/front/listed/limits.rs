//! What a budget leaves for a window's features, before they are known.

use std::iter::once;
use std::sync::Arc;

use tinytwin_runtime::internal::features::{Feature, MAX_STRIDE};
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::{Decimation, Listed, pool};
use crate::budget::Work;
use crate::data::Framing;
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::filters::Filtered;
use crate::front::sampling::Sampling;
use crate::pipeline::kernel::KernelShape;
use crate::pipeline::{FrontEnd, Pipeline, PipelineBuilder};
use crate::search::compact::{Hyperparameters, least_rank, room};
use crate::search::{Goal, Objective, Run};
use crate::settings::{Budget, Front};

/// The bytes by which a list of one feature can be longer than that of the cheapest.
const LONGEST_ENTRY: usize = 8;
/// Skipping samples is tried if reading and keeping them takes the first of these shares of a cap, and
/// is needed if reading them takes the second.
const NOTICEABLE_SHARE: f64 = 0.3;
const CRIPPLING_SHARE: f64 = 0.7;
/// The strides that are compared at most.
const MOST_STRIDES: usize = 3;
/// The first projection has at most √room / this many dimensions, and its basis at most this share of
/// the room. Both are less than a table's, since the list of features needs room too.
const FIRST_ROOT_ROOM_PER_DIM: f64 = 4.0;
const BASIS_SHARE: f64 = 0.35;
/// Dimensions beyond those of the classes lower the held-out loss, where there is this much room for each.
const SPARE_DIMS: usize = 5;
const ROOM_PER_SPARE_DIM: f64 = 800.0;
/// Filters that are all of the front end leave one part in this many of the file.
const LEFT_BY_FILTERS: usize = 3;
/// The basis vectors that the search starts with, for each class and at least.
const RANK_PER_CLASS: usize = 3;
const MIN_RANK: usize = 12;
/// Under a cap, the machine shrinks until this many features for each dimension would fit beside it.
const FEATURES_PER_DIM: usize = 6;
/// A model is modest if a hop takes a Cortex-M4F this many instructions, or so many for each of a window's
/// samples and each of their readings.
const MODEST_INSTRUCTIONS: usize = 57_000;
const MODEST_PER_SAMPLE: usize = 220;
const MODEST_PER_READING: usize = 110;
/// Filters leave a third of that to a list, unless they would then get fewer instructions than this.
const LEAST_FOR_FILTERS: u64 = 35_000;

pub struct Limits<'a> {
    /// Its data is the windows.
    pub run: Run<'a>,
    pub goal: &'a Goal<'a>,
    pub objective: Box<dyn Objective + 'a>,
    pub sampling: Sampling,
    /// The stream reads one sample in this many.
    pub stride: u8,
    /// Whether it may also average those.
    pub averages: bool,
    /// Whether learnt filters are all of the front end, and take most of the file.
    pub only_filters: bool,
}

impl<'a> Limits<'a> {
    /// For each stride that is worth trying, the least first: one that may average, and one that may not. With
    /// no cap there is only the first. Fails if not even the smallest model fits.
    pub fn all(run: Run<'a>, goal: &'a Goal, framing: Framing) -> Result<Vec<Self>, Error> {
        let (budget, sampling) = (run.params.budget, Sampling::fit(run.data, framing)?);
        let with = |stride, averages| Self {
            run,
            goal,
            objective: (goal.objective)(run),
            sampling: sampling.clone(),
            stride,
            averages,
            only_filters: false,
        };
        let at = |stride| with(stride, true);
        let require = |limits: &Self| budget.require(|size| limits.smallest(size));
        // Hum and interleaved readings repeat in powers of two, which an odd stride walks through.
        let is_useful = |stride: u8| stride == 2 || stride % 2 == 1 || framing.hop < framing.length;
        let can_skip = |&stride: &u8| {
            budget.is_capped()
                && run.data.sound.is_none()
                && is_useful(stride)
                && sampling.window().can_thin(stride, 0)
        };
        let strides = Vec::from_iter(once(1).chain((2..=MAX_STRIDE).filter(can_skip)));
        let last = at(strides[strides.len() - 1]);
        let mut all: Vec<Self> = Vec::new();
        for limits in strides.into_iter().map(at) {
            let [time, ram] = limits.shares_of_caps();
            let is_new = all.last().is_none_or(|before| 4 * before.stride <= 3 * limits.stride);
            if is_new && time <= CRIPPLING_SHARE && require(&limits).is_ok() {
                all.push(limits);
                if time.max(ram) < NOTICEABLE_SHARE || all.len() == MOST_STRIDES {
                    break;
                }
            }
        }
        if all.is_empty() {
            return require(&last).map(|()| vec![last]);
        }
        let pairs =
            all.into_iter().flat_map(|limits| [at(limits.stride), with(limits.stride, false)]);
        Ok(pairs
            .filter(|limits| limits.averages || budget.is_capped() && require(limits).is_ok())
            .collect())
    }

    /// The same for filters alone, at the full rate.
    pub fn for_filters(&self) -> Self {
        let (objective, sampling) = ((self.goal.objective)(self.run), self.sampling.clone());
        Self { objective, sampling, averages: false, only_filters: true, ..*self }
    }

    /// What reading the samples takes of the instructions that skipping them all would leave, and what
    /// keeping them takes of the RAM.
    fn shares_of_caps(&self) -> [f64; 2] {
        let (budget, Framing { hop, channels, .. }) =
            (self.run.params.budget, self.sampling.framing);
        let price = |work: Work, elements| work.instructions(elements, &budget.builds());
        let spare =
            budget.instructions.unwrap_or(u64::MAX) as f64 - hop as f64 * price(Work::Skip, 0);
        let reading = hop.div_ceil(self.stride.into()) as f64 * price(Work::Push, channels);
        let kept = size_of::<i16>() * self.length() * channels;
        [reading / spare.max(1.0), kept as f64 / budget.ram.unwrap_or(usize::MAX) as f64]
    }

    /// The samples that are read of a window.
    pub fn length(&self) -> usize {
        self.sampling.framing.length / usize::from(self.stride)
    }

    /// The decimations that the stream could have, the highest rate first.
    pub fn decimations(&self) -> impl Iterator<Item = Decimation> {
        let averagings = 0..=if self.averages { pool::top_level(self.length()) } else { 0 };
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
        self.pipeline_of(front.features.len(), Arc::new(front), machine, size)
    }

    /// The same for the first so many inputs of any front end.
    fn pipeline_of(
        &self,
        count: usize,
        front: Arc<dyn FrontEnd>,
        machine: &Hyperparameters,
        size: usize,
    ) -> Pipeline {
        let Run { data, params, .. } = self.run;
        let projection = machine.projection.map(|dims| dims.min(count));
        let shape = machine.shape(params, &*self.objective, machine.max_rank);
        let kernel = KernelShape { projection, ..shape }.zeroed(&Scaler::worst_case(count));
        PipelineBuilder::new(data, params.budget, size, Some(front), self.goal.head).build(&kernel)
    }

    /// A front end with `count` of the cheapest feature, at the lowest rate.
    pub fn cheapest(&self, count: usize) -> Listed {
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

    /// The instructions a hop that a model may take with no evidence that it needs more.
    pub fn modest(&self) -> u64 {
        let Framing { length, channels, .. } = self.sampling.framing;
        let samples = length * self.run.data.frame();
        MODEST_INSTRUCTIONS
            .max(samples * MODEST_PER_SAMPLE + length * MODEST_PER_READING * channels)
            as u64
    }

    /// Whether these filters are modest, and a file of `size` has room for them, half of their pools and the
    /// first machine.
    pub fn allow_filters(&self, front: Filtered, size: usize) -> bool {
        let pipeline =
            self.pipeline_of(front.pools() / 2, Arc::new(front), &self.first_machine(size), size);
        let thirds = if self.run.params.inputs.front == Some(Front::Filters) { 3 } else { 2 };
        let allowed = (thirds * self.modest() / 3).max(LEAST_FOR_FILTERS);
        self.run.params.budget.of_size(size).admits(&pipeline)
            && pipeline
                .untested()
                .is_ok_and(|model| Budget::default().estimate(&model).instructions <= allowed)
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
    /// teacher's outputs have, some to spare, and a few basis vectors for each class.
    pub fn first_machine(&self, size: usize) -> Hyperparameters {
        let left = if self.only_filters { size / LEFT_BY_FILTERS } else { size };
        let (room, classes) = (room(self.run.params, left, true) as f64, self.objective.classes());
        let spare = SPARE_DIMS.min((room / ROOM_PER_SPARE_DIM) as usize);
        let mut dims =
            (classes.max(2) - 1 + spare).min((room.sqrt() / FIRST_ROOT_ROOM_PER_DIM) as usize);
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
