//! Prints new figures for the cost estimates, fitted to builds of random models and to QEMU's counts.
//! `docs/device.md` says how to run it.

#[allow(unused, reason = "its tests are left out, and so is what only they use")]
#[path = "../tests/device/main.rs"]
mod device;

use std::collections::BTreeMap;
use std::process::ExitCode;

use device::c_costs::{models, more_ram};
use device::c_models::CASES;
use device::estimates::{listing_recipes, measure_all, recipes};
// The device tests name each other from the root of their crate.
use device::*;
use rayon::prelude::*;
use tinytwin::Model;
use tinytwin::export::{c_costs, c_parts};
use tinytwin::internal::budget;
use tinytwin::internal::budget::{Stage, Step};
use tinytwin::settings::Core;

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("rust") => rust_runtime(),
        Some("c") => c_header(),
        _ => {
            eprintln!("say which figures to fit: rust or c");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

/// Least squares on the relative error, with no weight below `least`, by coordinate descent. Falling
/// short of a measurement counts `shortfall` times as much as passing it.
fn fit<K: Copy + Ord>(
    counts: &BTreeMap<K, Vec<f64>>,
    measured: &[f64],
    least: impl Fn(K) -> f64,
    shortfall: f64,
) -> BTreeMap<K, f64> {
    let shares = |counts: &Vec<f64>| counts.iter().zip(measured).map(|(c, m)| c / m).collect();
    let columns: Vec<Vec<f64>> = counts.values().map(shares).collect();
    let mut weights = vec![0.0; columns.len()];
    let mut errors = vec![1.0; measured.len()];
    for _ in 0..20_000 {
        for ((column, weight), &key) in columns.iter().zip(&mut weights).zip(counts.keys()) {
            let stress = |error: f64| if error > 0.0 { shortfall * error } else { error };
            let pull: f64 = column.iter().zip(&errors).map(|(x, &error)| x * stress(error)).sum();
            let stiffness = shortfall * column.iter().map(|x| x * x).sum::<f64>();
            let change = (pull / stiffness).max(least(key) - *weight);
            errors.iter_mut().zip(column).for_each(|(error, x)| *error -= change * x);
            *weight += change;
        }
    }
    counts.keys().copied().zip(weights).collect()
}

/// Adds up each model's counts by their key.
fn tally<K: Ord>(models: Vec<Vec<(K, f64)>>) -> BTreeMap<K, Vec<f64>> {
    let (mut counts, len) = (BTreeMap::new(), models.len());
    for (index, model) in models.into_iter().enumerate() {
        for (key, count) in model {
            counts.entry(key).or_insert_with(|| vec![0.0; len])[index] += count;
        }
    }
    counts
}

/// What each stage's estimate must be multiplied by to lie above every measurement, with a margin
/// for the models that were not measured.
fn envelope(
    stages: &BTreeMap<Stage, Vec<f64>>,
    worst: &[f64],
    column: usize,
) -> BTreeMap<Stage, f64> {
    const MARGIN: f64 = 1.03;
    // Few of these models' features saturate, which takes up to 28 instructions more.
    let least = |stage| if stage == Stage::FeatureScaling { [1.5, 2.0, 1.4][column] } else { 1.0 };
    let factors = fit(stages, worst, least, 1_000.0);
    let fitted =
        |index: usize| stages.iter().map(|(s, each)| factors[s] * each[index]).sum::<f64>();
    let above = (0..worst.len()).map(|index| worst[index] / fitted(index)).fold(1.0, f64::max);
    factors.iter().map(|(&stage, factor)| (stage, factor * above * MARGIN)).collect()
}

/// For `trainer/src/budget/weights.rs` and `runtime/src/features/kinds.rs`.
fn rust_runtime() {
    let recipes: Vec<_> = recipes(1, 120).chain(listing_recipes(1, 224)).collect();
    let mut builds = BTreeMap::<_, [[usize; 3]; 3]>::new();
    let fits = [0, 1, 2].map(|column| {
        let (board, measured) = (Core::ALL[column], measure_all(Core::ALL[column], &recipes));
        for (recipe, (model, [_, worst])) in recipes.iter().zip(&measured) {
            let samples =
                model.runtime().window().map_or(0, |w| w.stream_len().next_multiple_of(2));
            let buffers = 4 * model.runtime().work_len() + 2 * samples;
            let key = (recipe.features().contains("f32"), recipe.window.is_some());
            let [code, stack, ram] = builds.entry(key).or_default();
            code[column] = estimates::code_bytes(board, recipe) as usize;
            stack[column] = stack[column].max(worst.stack_bytes as usize);
            ram[column] = ram[column].max(worst.ram_bytes.unwrap() - buffers);
        }
        let [typical, worst] = [0, 1].map(|sort| {
            let counts = measured.iter().map(|(_, reports)| reports[sort].instructions_max);
            counts.map(|count| count.unwrap() as f64).collect::<Vec<_>>()
        });
        let steps = || measured.iter().map(|(model, _)| budget::steps(model));
        // On its own, a feature's scaling could not be told from its kind's fixed price.
        let priced = |step| if step == Step::IntFeature { Step::IntInput } else { step };
        let merged = |steps: Vec<(Step, f64)>| steps.iter().map(|&(s, n)| (priced(s), n)).collect();
        let weights = fit(&tally(steps().map(merged).collect()), &typical, |_| 0.0, 1.0);
        let weigh = |&(step, count): &(Step, f64)| (step.stage(), weights[&priced(step)] * count);
        let stages = tally(steps().map(|steps| steps.iter().map(weigh).collect()).collect());
        (envelope(&stages, &worst, column), weights)
    });
    for (key, figures) in builds {
        println!("{key:?} => {figures:?},");
    }
    for stage in fits[0].0.keys() {
        println!("Stage::{stage:?} => {:.3?},", fits.each_ref().map(|fit| fit.0[stage]));
    }
    for step in fits[0].1.keys() {
        let of = |step: &Step| fits.each_ref().map(|fit| fit.1[step]);
        match *step {
            Step::Fixed(work) => {
                println!("{work:?}: Price::new({:.0?}, {:.2?})", of(step), of(&Step::Each(work)));
            }
            // No random model has the sections that these two are for.
            Step::Each(_) | Step::RangeChannel | Step::Edge => {}
            _ => println!("Step::{step:?} => {:.2?},", of(step)),
        }
    }
}

/// For `trainer/src/export/c/cost.rs`.
fn c_header() {
    let mut models = models(recipes(1, 24).chain(listing_recipes(1, 48)));
    let small =
        CASES.iter().map(|case| &case.model).filter(|model| model.as_bytes().len() < 30_000);
    models.extend(small.chain(&*events::MODELS).cloned());
    let parts = |model| c_parts(model).into_iter().map(|part| (&*part.leak(), 1.0)).collect();
    let counts = tally(models.iter().map(parts).collect());
    let weights = [0, 1, 2, 3].map(|core| {
        let measured: Vec<f64> =
            models.par_iter().map(|model| c_costs::code_bytes(model, core)).collect();
        fit(&counts, &measured, |_| 0.0, 1.0)
    });
    for part in counts.keys() {
        println!(
            "    ({part:?}, {:?}),",
            weights.each_ref().map(|bytes| bytes[part].round() as u16)
        );
    }
    for has_window in [false, true] {
        let is_of_the_kind = |model: &&Model| model.runtime().window().is_some() == has_window;
        let fits = |model: &&Model| c_costs(model)[0].ram_bytes < 5_000;
        let models = Vec::from_iter(models.iter().filter(is_of_the_kind).filter(fits).step_by(3));
        let more =
            [0, 1, 2, 3].map(|core| models.par_iter().map(|model| more_ram(model, core)).max());
        println!("add to FRAMES: {more:?}");
    }
}
