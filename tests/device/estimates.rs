//! `tinytwin::cost` against QEMU's counts.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::Model;
use tinytwin::cost::{self, Step};
use tinytwin::verify::{Board, Input, Report, flash_bytes};
use tinytwin_runtime::format::{Arithmetic, Head, IntLayout, Kernel};

use crate::firmware::{agree, build, connect};
use crate::synthetic::{COMPACT, Recipe, float};

/// Integer, `f32` and windowed models in turn.
fn recipes(seed: u64, count: usize) -> impl Iterator<Item = Recipe> {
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
        let length = one_of(&[16, 32, 50, 64, 100, 128]) as u16;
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

fn measure(board: Board, recipe: &Recipe) -> (Model, Report) {
    let file = recipe.build();
    let mut verifier = connect(board, &build(board, "harness", recipe.features()), file.model());
    let report = agree(&mut verifier, &recipe.rows(3), Input::Float);
    (Model::from_bytes(file.model().as_bytes()).unwrap(), report)
}

fn code_bytes(board: Board, recipe: &Recipe) -> u64 {
    flash_bytes(&build(board, "tinytwin-footprint", recipe.features()), board).unwrap()
}

/// On other models than those that the weights were fitted to.
#[test]
fn within_15_percent() {
    let mut misses = Vec::new();
    for board in Board::ALL {
        for recipe in recipes(2, 24) {
            let (model, report) = measure(board, &recipe);
            let estimate = cost::estimate(&model, board);
            for (what, estimated, measured) in [
                ("instructions", estimate.instructions, report.instructions_max.unwrap()),
                ("code", estimate.code_bytes as u64, code_bytes(board, &recipe)),
                ("stack", estimate.stack_bytes as u64, report.stack_bytes.into()),
            ] {
                if estimated.abs_diff(measured) * 100 > 15 * measured {
                    misses.push(format!("{board} {what}: {estimated} for {measured}: {recipe:?}"));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

/// Least squares on the relative error, with no weight below zero, by coordinate descent.
fn fit(counts: &BTreeMap<Step, Vec<f64>>, measured: &[f64]) -> BTreeMap<Step, f64> {
    let mut weights: BTreeMap<_, _> = counts.keys().map(|&step| (step, 0.0)).collect();
    let mut errors = vec![1.0; measured.len()];
    for _ in 0..5_000 {
        for (step, weight) in &mut weights {
            let column = || counts[step].iter().zip(measured).map(|(count, total)| count / total);
            let pull: f64 = column().zip(&errors).map(|(x, error)| x * error).sum();
            let change = (pull / column().map(|x| x * x).sum::<f64>()).max(-*weight);
            errors.iter_mut().zip(column()).for_each(|(error, x)| *error -= change * x);
            *weight += change;
        }
    }
    weights
}

#[test]
#[ignore = "not a check: it prints new figures for trainer/src/budget/weights.rs"]
fn calibrate() {
    const MODELS: usize = 180;
    let mut builds = BTreeMap::<_, ([u64; 3], [u32; 3])>::new();
    let weights = [0, 1, 2].map(|column| {
        let (board, mut counts, mut measured) = (Board::ALL[column], BTreeMap::new(), Vec::new());
        for (index, recipe) in recipes(1, MODELS).enumerate() {
            let (model, report) = measure(board, &recipe);
            for (step, count) in cost::steps(&model) {
                counts.entry(step).or_insert_with(|| vec![0.0; MODELS])[index] += count;
            }
            measured.push(report.instructions_max.unwrap() as f64);
            let (code, stack) = builds.entry(recipe.features()).or_default();
            code[column] = code_bytes(board, &recipe);
            stack[column] = stack[column].max(report.stack_bytes);
        }
        fit(&counts, &measured)
    });
    for (features, figures) in builds {
        println!("({}, {}) => {figures:?},", features.contains("f32"), features.contains("window"));
    }
    for step in weights[0].keys() {
        println!("Step::{step:?} => {:.2?},", weights.each_ref().map(|weights| weights[step]));
    }
}
