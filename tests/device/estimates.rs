//! `tinytwin::internal::budget` against QEMU's counts.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use tinytwin::Model;
use tinytwin::internal::budget;
use tinytwin::internal::verify::{Input, Report, flash_bytes};
use tinytwin::settings::Core;
use tinytwin_runtime::internal::features::{KINDS, Kind};
use tinytwin_runtime::internal::format::{Arithmetic, Head, IntLayout, Kernel};

use crate::firmware::{agree, build, connect};
use crate::lists::Listing;
use crate::synthetic::{COMPACT, DIGITS, Recipe, float};

/// Emulators that run at once. Each spends most of its time waiting for its UART.
const EMULATORS: usize = 6;

/// Mostly filters, as the trainer chooses them.
const TRAINED: [Kind; 6] =
    [Kind::Share, Kind::Share, Kind::Excess, Kind::Share, Kind::Deviation, Kind::Share];

/// Models that list their features: one kind or two, so that each has a price to itself, or a mix.
pub fn listing_recipes(seed: u64, count: usize) -> impl Iterator<Item = Recipe> {
    static EVERY: [Kind; KINDS.len()] = {
        let (mut every, mut at) = ([Kind::Mean; KINDS.len()], 0);
        while at < KINDS.len() {
            (every[at], at) = (KINDS[at].kind, at + 1);
        }
        every
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(move |turn| {
        let mut one_of = |values: &[usize]| *values.choose(&mut random).unwrap();
        let kinds = match (turn + 5 * seed as usize) % 16 {
            13 => &EVERY[..],
            14.. => &TRAINED,
            kind => &EVERY[kind..=kind],
        };
        let inputs = one_of(&[1, 1, 2, 3, 3, 4, 6]);
        let length = one_of(&[24, 60, 119, 200, 300, 512]).min(520 / inputs);
        let (stride, halvings) = [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (4, 0)]
            [one_of(&[0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5])];
        let listing = Listing {
            features: one_of(&[4, 12, 40, 90]),
            kinds,
            stride,
            halvings,
            dropped: one_of(&[0, 0, inputs / 2]),
            sorted: one_of(&[0, 1, 1, 1, 1]) == 1,
            seed: 1_000 * seed + turn as u64,
        };
        let layout = IntLayout { own_shifts: 1, offset_bytes: one_of(&[1, 2]) as u8, ..COMPACT };
        Recipe {
            inputs,
            window: Some((length as u16, one_of(&[4, 4, 4, 16, length]) as u16)),
            listed: Some(listing),
            projected: Some(one_of(&[2, 4, 10])),
            rank: one_of(&[2, 4, 20]),
            head: Head::Folded { classes: one_of(&[2, 5]) as u32 },
            arithmetic: if kinds.len() > 1 && turn % 3 == 0 {
                float(Kernel::Gaussian)
            } else {
                Arithmetic::Int(layout)
            },
            ..DIGITS
        }
    })
}

/// Integer, `f32` and windowed models in turn.
pub fn recipes(seed: u64, count: usize) -> impl Iterator<Item = Recipe> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(move |turn| {
        let mut one_of = |values: &[usize]| *values.choose(&mut random).unwrap();
        let kernels = [Kernel::Linear, Kernel::Polynomial { degree: one_of(&[2, 5]) as u8 }];
        let layout = IntLayout {
            own_shifts: one_of(&[0, 1]) as u8,
            offset_bytes: one_of(&[1, 2]) as u8,
            coefficient_bytes: one_of(&[1, 1, 2]) as u8,
            ..COMPACT
        };
        let arithmetic = match turn % 12 {
            1 | 4 | 7 | 11 => {
                float(*kernels.get(one_of(&[0, 1, 2, 2, 2])).unwrap_or(&Kernel::Gaussian))
            }
            _ => Arithmetic::Int(layout),
        };
        let length = one_of(&[16, 32, 50, 64, 100]) as u16;
        let window = (turn % 3 == 2).then_some((length, 4));
        let classes = one_of(&[2, 2, 3, 7, 10, 26]) as u32;
        Recipe {
            inputs: one_of(if window.is_some() {
                &[1, 3, 6]
            } else {
                &[3, 4, 9, 16, 19, 22, 36, 64]
            }),
            kept: one_of(if window.is_some() { &[5, 10, 20, 40] } else { &[60, 100, 100] }) as u32,
            window,
            listed: None,
            projected: [None, Some(one_of(&[2, 5, 8, 12, 18]))][one_of(&[0, 1])],
            rank: one_of(&[4, 10, 25, 40, 70, 130]),
            head: if random.random_bool(0.3) {
                Head::Twin { classes }
            } else {
                Head::Folded { classes }
            },
            arithmetic,
            extreme: false,
        }
    })
}

/// The reports after typical `f32` rows, and after those that take the slow paths as well.
fn measure(board: Core, recipe: &Recipe) -> (Model, [Report; 2]) {
    let file = recipe.build();
    let mut verifier = connect(board, &build(board, "harness", recipe.features()), file.model());
    let rows = recipe.rows(if recipe.window.is_some() { 1 } else { 3 });
    let typical = agree(&mut verifier, &rows, Input::Float);
    let (len, mut random) = (rows[0].len(), Xoshiro256PlusPlus::seed_from_u64(3));
    let mut noise = |size: f32| (0..len).map(|_| random.random_range(-size..size)).collect();
    let whole = |row: Vec<f32>| row.into_iter().map(f32::round).collect();
    let mut dear = vec![(whole(noise(2e9)), Input::Integer), (noise(3e5), Input::Float)];
    if recipe.window.is_none() {
        dear.extend([1e-39, 1.0, 100.0, 1e38].map(|size| (noise(size), Input::Float)));
        dear.extend([100.0, 1e5].map(|size| (whole(noise(size)), Input::Integer)));
        // At the centre, where no kernel value is zero.
        dear.extend([(vec![50.1; len], Input::Float), (vec![-2e9; len], Input::Integer)]);
    }
    for (row, input) in dear {
        agree(&mut verifier, &[row], input);
    }
    (Model::from_bytes(file.model().as_bytes()).unwrap(), [typical, verifier.report().clone()])
}

pub fn measure_all(board: Core, recipes: &[Recipe]) -> Vec<(Model, [Report; 2])> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(EMULATORS).build().unwrap();
    pool.install(|| recipes.par_iter().map(|recipe| measure(board, recipe)).collect())
}

pub fn code_bytes(board: Core, recipe: &Recipe) -> u64 {
    flash_bytes(&build(board, "tinytwin-footprint", recipe.features()), board).unwrap()
}

/// On other models than those that the weights were fitted to.
#[test]
fn estimates_are_within_15_percent_and_ceilings_are_never_exceeded() {
    let recipes: Vec<_> = recipes(2, 24).chain(listing_recipes(2, 32)).collect();
    let mut misses = Vec::new();
    for board in Core::ALL {
        for (recipe, (model, [typical, worst])) in recipes.iter().zip(measure_all(board, &recipes))
        {
            let estimate = budget::estimate(&model, board);
            for (what, estimated, measured) in [
                ("instructions", estimate.instructions, typical.instructions_max.unwrap()),
                ("code", estimate.code_bytes as u64, code_bytes(board, recipe)),
            ] {
                if estimated.abs_diff(measured) * 100 > 15 * measured {
                    misses.push(format!("{board} {what}: {estimated} for {measured}: {recipe:?}"));
                }
            }
            // The estimate is the deepest path of any model, which not every model takes.
            let (deepest, stack) = (estimate.stack_bytes, worst.stack_bytes as usize);
            if !(stack..=stack * 6 / 5).contains(&deepest) {
                misses.push(format!("{board} stack: {deepest} for {stack}: {recipe:?}"));
            }
            let (instructions, ram) = budget::ceiling(&model, board);
            for (what, ceiling, measured) in [
                ("instructions", instructions, worst.instructions_max.unwrap()),
                ("RAM", ram as u64, worst.ram_bytes.unwrap() as u64),
            ] {
                println!("{board} {what}: {measured} under a ceiling of {ceiling}");
                if measured > ceiling || 2 * ceiling > 3 * measured {
                    misses.push(format!("{board} {what}: {measured} of {ceiling}: {recipe:?}"));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
