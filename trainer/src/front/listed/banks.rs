//! Learnt filters beside a list: the shape that the budget has room for, and a bank of it for each fold.

use std::iter::once;

use rand::Rng;
use rayon::prelude::*;
use tinytwin_runtime::internal::features::filters::GROUP;

use super::Listed;
use super::limits::Limits;
use crate::data::Framing;
use crate::front::augment::{Augmentation, Augmenter, WindowCopy};
use crate::front::filters::{Bank, Filtered, Lesson, Pool, Shape, train};
use crate::math::random::{Random, stream};
use crate::pipeline::TaskHead;
use crate::search::{Fold, Purpose, Run};

/// The shapes that are tried, the largest first: the filters of a layer, and the first layer's steps.
const SIZES: [(usize, usize); 9] =
    [(24, 64), (20, 48), (16, 40), (12, 40), (12, 24), (8, 40), (8, 24), (8, 12), (4, 12)];
/// With no budget, the filters are those of a file of this size.
const USUAL_SIZE: usize = 4096;
/// The weights take at most this share of the file.
const WEIGHTS_SHARE: f64 = 0.45;
/// For sound they take more, and a layer has at most so many filters.
const SOUND_SHARE: f64 = 0.7;
const MOST_SOUND_WIDTH: usize = 48;
/// The steps of training: at least, and then one for each window, up to the most.
const LEAST_STEPS: usize = 1800;
const MOST_STEPS: usize = 5000;
/// Sound is varied afresh at every step, and so gains from more: this many for each window, up to the most.
const SOUND_STEPS: usize = 2;
const MOST_SOUND_STEPS: usize = 14_000;
/// The filters get this many times the copies that the kernel machine does, and at most so many.
const COPY_ROUNDS: usize = 3;
const MOST_COPIES: usize = 18_000;
/// The windows that the filters learn from take at most one part in this many of the memory.
const MEMORY_SHARE: u64 = 8;

/// The largest filters that fit in a file of `size`, at the rate of `listed`. `None` if there are none.
pub fn shape(limits: &Limits, listed: &Listed, size: usize) -> Option<Shape> {
    let (params, Framing { length, hop, channels }) = (limits.run.params, limits.sampling.framing);
    if params.refinement.enabled == Some(false) {
        return None;
    }
    let size = if params.budget.bytes.is_some() { size } else { size.min(USUAL_SIZE) };
    let block = usize::from(listed.decimation.stride) << listed.decimation.averagings;
    let magnitudes = limits.sampling.window().groups().to_vec();
    let bare =
        Shape::new(length / block, channels, magnitudes, (hop < length).then_some(hop / block));
    // Windows that slide over a lasting state have no first part and no last.
    let is_timed = hop >= length || matches!(limits.goal.head, TaskHead::Events { .. });
    let share = if limits.only_filters { SOUND_SHARE } else { WEIGHTS_SHARE };
    let fits = |shape: &Shape| {
        let front =
            || Filtered { banks: vec![Bank::zeroed(shape.clone())], listed: listed.clone() };
        shape.weights() as f64 <= share * size as f64 && limits.allow_filters(front(), size)
    };
    if limits.only_filters {
        let widths = (1..=MOST_SOUND_WIDTH / GROUP).rev().map(|groups| groups * GROUP);
        return widths.filter_map(|width| bare.clone().separable(width, is_timed)).find(fits);
    }
    SIZES
        .into_iter()
        .filter_map(|(width, steps)| bare.clone().layered(width, steps, is_timed))
        .find(fits)
}

/// A bank for each of the `folds` of `windows`, and last for them all. There are none if filters are not
/// wanted, or do not fit in a file of `size`.
pub fn train_all(
    limits: &Limits,
    listed: &Listed,
    size: usize,
    (windows, folds): (&[usize], &[Fold]),
    (augmenter, augmentations): (&Augmenter, &[Augmentation]),
) -> Vec<Bank> {
    let (run @ Run { data, params, .. }, is_sound) = (limits.run, limits.only_filters);
    let Some(shape) = shape(limits, listed, size) else { return Vec::new() };

    // Their copies are not those that the kernel machine learns from, so it sees how they do on new ones.
    let (mut random, frames) = (run.random(Purpose::Filters), listed.framer());
    let affordable =
        (run.memory() / MEMORY_SHARE) as usize / (size_of::<i16>() * shape.frames * shape.inputs());
    let originals = run.thin(windows, affordable / 2);
    let rounds = (0..if is_sound { 0 } else { COPY_ROUNDS })
        .flat_map(|_| WindowCopy::mixed(&originals, augmentations, &mut random));
    let mut copies = Vec::from_iter(rounds);
    copies.retain(|_| {
        random.random_ratio((affordable / 2).min(MOST_COPIES) as u32, MOST_COPIES as u32)
    });
    let rows = originals.iter().copied().chain(copies.iter().map(|copy| copy.of)).collect();
    let pool = Pool::new(&shape, rows, |at| match at.checked_sub(originals.len()) {
        None => frames(data.row(originals[at])),
        Some(copy) => frames(&copies[copy].readings(augmenter, data.row(copies[copy].of))),
    });

    let vary =
        |row: usize, random: &mut Random| augmenter.apply(augmentations, data.row(row), random);
    let (objective, machine) = (&*limits.objective, limits.first_machine(size.min(USUAL_SIZE)));
    let (variation, seed) = (is_sound.then_some(&vary as _), random.random());
    let trained = Vec::from_iter(folds.iter().map(|fold| &fold.train[..]).chain(once(windows)));
    let bank = |(rows, number): (&[usize], u16)| {
        let steps = params.refinement.steps.unwrap_or(match is_sound {
            true => MOST_SOUND_STEPS.min(LEAST_STEPS + SOUND_STEPS * rows.len()),
            false => MOST_STEPS.min(LEAST_STEPS + windows.len()),
        });
        let lesson =
            Lesson { shape: &shape, pool: &pool, variation, objective, params, machine, steps };
        train(&lesson, rows, stream(seed, number.into()))
    };
    trained.into_par_iter().zip(0..=folds.len() as u16).with_max_len(1).map(bank).collect()
}
