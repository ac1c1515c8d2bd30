//! What a budget leaves for a window's features, before they are known.

use tinytwin_runtime::internal::features::{Feature, MAX_STRIDE, Shared};
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use super::super::Settings;
use super::super::recipe::Recipe;
use crate::budget::column;
use crate::encode::{Draft, Metadata};
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::work::Work;
use crate::front::{Front, List, Rate, pool};
use crate::search::Problem;

/// The bytes by which a list of one feature can be longer than that of the plainest.
const LONGEST_ENTRY: usize = 8;
/// Reading samples may take this share of the instructions that skipping them all would leave.
const READING_SHARE: f64 = 0.25;
/// A projection has at most √room / this many dimensions, and the basis at most this share of the room.
const ROOT_ROOM_PER_DIM: f64 = 4.0;
const BASIS_SHARE: f64 = 0.35;
/// The basis vectors that the search starts with, for each class and at least.
const RANK_PER_CLASS: usize = 3;
const MIN_RANK: usize = 12;
/// Under a cap, the machine shrinks until this many features for each dimension would fit beside it.
const FEATURES_PER_DIM: usize = 6;

pub struct Limits<'a> {
    pub windows: &'a Problem<'a>,
    pub settings: &'a Settings,
    /// Has no list yet.
    pub front: Front,
    pub stride: u8,
}

impl<'a> Limits<'a> {
    /// Fails if not even the smallest model fits. Samples are skipped only if reading them all would
    /// take too much of a cap on instructions, or if no model fits otherwise.
    pub fn new(windows: &'a Problem<'a>, settings: &'a Settings) -> Result<Self, Error> {
        let framing = windows.data.framing().expect("the rows are windows");
        let mut limits =
            Self { windows, settings, front: Front::catalogue(windows.data, framing), stride: 1 };
        if windows.terms.budget.is_capped() {
            let cap = windows.terms.budget.instructions.unwrap_or(u64::MAX);
            let price = |shared, elements| {
                Work::Shared(shared).instructions(elements, column(windows.terms.budget.core))
            };
            let spare = cap as f64 - framing.hop as f64 * price(Shared::Skip, 0);
            let reading = |stride: u8| {
                framing.hop.div_ceil(stride.into()) as f64 * price(Shared::Push, framing.channels)
            };
            // Hum and interleaved readings repeat in powers of two, which an odd stride walks through.
            let is_useful =
                |stride: u8| stride == 2 || stride % 2 == 1 || framing.hop < framing.length;
            let window = limits.front.window();
            let strides =
                (2..=MAX_STRIDE).filter(|&stride| is_useful(stride) && window.can_thin(stride, 0));
            for stride in Vec::from_iter(strides) {
                if reading(limits.stride) <= READING_SHARE * spare && limits.admit().is_ok() {
                    break;
                }
                limits.stride = stride;
            }
        }
        limits.admit().map(|()| limits)
    }

    /// The samples that are read of a window.
    pub fn length(&self) -> usize {
        self.front.window().length() / usize::from(self.stride)
    }

    /// The rates that the stream could keep, highest first.
    pub fn rates(&self) -> impl Iterator<Item = Rate> {
        let rates = (0..=pool::top_level(self.length()))
            .map(|averagings| Rate { stride: self.stride, averagings });
        rates.filter(|rate| self.front.window().can_thin(rate.stride, rate.averagings))
    }

    /// A model of these features and `recipe`'s machine, as dear as one can be.
    fn model(
        &self,
        rate: Rate,
        features: &[Feature],
        recipe: &Recipe,
        bytes: usize,
    ) -> (Draft, Metadata) {
        let (mut features, job) = (features.to_vec(), &*self.windows.job);
        features.sort_unstable();
        let projection = recipe.projection.map(|dims| dims.min(features.len()));
        let outline = Recipe { projection, ..*recipe }.outline(self.settings, job, recipe.max_rank);
        let draft = outline.draft(&Scaler::dearest(features.len()));
        let front = Front { field: self.front.field.clone(), list: Some(List { rate, features }) };
        let names = self.windows.terms.budget.resized(bytes).for_names();
        (draft, Metadata::new(self.windows.data, names, Some(&front)))
    }

    /// The same with `count` of the plainest feature, at the lowest rate.
    fn plainest(&self, count: usize, recipe: &Recipe, bytes: usize) -> (Draft, Metadata) {
        let (rate, feature) = (
            self.rates().last().expect("the stride is one that works"),
            pool::plainest(0, self.length()),
        );
        let feature = Feature { level: feature.level - rate.averagings, ..feature };
        self.model(rate, &vec![feature; count], recipe, bytes)
    }

    /// Whether these features and `recipe`'s machine keep within the caps.
    pub fn allow(&self, rate: Rate, features: &[Feature], recipe: &Recipe) -> bool {
        let budget = self.windows.terms.budget;
        !budget.is_capped() || {
            let (draft, metadata) = self.model(rate, features, recipe, 0);
            budget.check_caps(&draft, &metadata).is_ok()
        }
    }

    fn shaped(&self, dims: usize, rank: usize) -> Recipe {
        let (job, classes) = (&*self.windows.job, self.windows.classes());
        let max_rank = rank.max(self.settings.least_rank(classes));
        let recipe = Recipe {
            projection: Some(dims.clamp(1, MAX_INT_DIMS)),
            max_rank,
            ..Recipe::first(usize::MAX, job)
        };
        recipe.obeying(self.settings, usize::MAX, job)
    }

    /// The smallest machine.
    pub fn least(&self) -> Recipe {
        self.shaped(1, 1)
    }

    /// The size of the smallest model, at a budget of `bytes`.
    pub fn least_size(&self, bytes: usize) -> usize {
        let (draft, metadata) = self.plainest(1, &self.least(), bytes);
        draft.size(&metadata) + LONGEST_ENTRY
    }

    /// Fails if not even that model fits.
    fn admit(&self) -> Result<(), Error> {
        let (budget, (draft, metadata)) =
            (self.windows.terms.budget, self.plainest(1, &self.least(), 0));
        budget.admit(|bytes| self.least_size(bytes))?;
        budget.check_caps(&draft, &metadata)
    }

    /// The machine that the search starts from at a budget of `bytes`: a dimension for each that the
    /// teacher's outputs have, and a few basis vectors for each class.
    pub fn first(&self, bytes: usize) -> Recipe {
        let (budget, classes) = (self.windows.terms.budget, self.windows.classes());
        let room = self.settings.room(bytes, budget) as f64;
        let most_dims = room.sqrt() / ROOT_ROOM_PER_DIM;
        let mut dims = (classes.max(2) - 1).min(most_dims as usize);
        let most_rank = BASIS_SHARE * room / (dims + 1 + classes) as f64;
        let mut rank = (RANK_PER_CLASS * classes).max(MIN_RANK).min(most_rank as usize);
        loop {
            let recipe = self.shaped(dims, rank);
            let (draft, metadata) = self.plainest(FEATURES_PER_DIM * dims.max(1), &recipe, bytes);
            let fits =
                draft.size(&metadata) <= bytes && budget.check_caps(&draft, &metadata).is_ok();
            if fits || rank + dims == 0 {
                return recipe;
            }
            (dims, rank) = (dims * 3 / 4, rank * 3 / 4);
        }
    }
}
