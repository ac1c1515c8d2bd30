//! Writes `trainer/src/budget/prices.rs`, fitted to builds of random models and to QEMU's counts for them.
//! `benches/README.md` says how to run it.

#[allow(unused, reason = "its tests are left out, and so is what only they use")]
#[path = "../tests/device/main.rs"]
mod device;

use std::collections::BTreeMap;
use std::fmt::{Debug, Write};

// The device tests name each other from the root of their crate.
use device::*;
use tinytwin::internal::budget::{Build, Operation, Part, Program, Stage};
use tinytwin_runtime::internal::features::Kind;

/// A third of the models. The first argument may give another number.
const TABLES: usize = 28;
/// A price that doubles counts as much as a measurement that is missed by the root of this.
const STIFFNESS: f64 = 0.003;
/// What the limits are raised by, for the models that were not measured.
const TIME_MARGIN: f64 = 1.07;
const CODE_MARGIN: f64 = 1.13;
const STACK_MARGIN: f64 = 24.0;

/// For each key, how often each model has it.
type Counts<K> = BTreeMap<K, Vec<f64>>;

fn tally<K: Ord>(models: &[Program], of: impl Fn(&Program) -> Vec<(K, f64)>) -> Counts<K> {
    let mut counts = BTreeMap::new();
    for (index, model) in models.iter().enumerate() {
        for (key, count) in of(model) {
            counts.entry(key).or_insert_with(|| vec![0.0; models.len()])[index] += count;
        }
    }
    counts
}

/// Least squares on the relative error, by coordinate descent. Falling short of a measurement counts
/// `shortfall` times as much as passing it. `prior` gives a weight's least value, its likeliest, and how firmly
/// it is held to that.
fn fit<K: Copy + Ord>(
    counts: &Counts<K>,
    measured: &[f64],
    shortfall: f64,
    prior: impl Fn(K) -> [f64; 3],
) -> BTreeMap<K, f64> {
    let shares = |counts: &Vec<f64>| counts.iter().zip(measured).map(|(c, m)| c / m).collect();
    let columns: Vec<Vec<f64>> = counts.values().map(shares).collect();
    let priors = Vec::from_iter(counts.keys().map(|&key| prior(key)));
    let (mut weights, mut errors) = (vec![0.0; columns.len()], vec![1.0; measured.len()]);
    for _ in 0..30_000 {
        for ((column, weight), [least, likeliest, hold]) in
            columns.iter().zip(&mut weights).zip(&priors)
        {
            let stress = |error: f64| if error > 0.0 { shortfall * error } else { error };
            let pull: f64 = column.iter().zip(&errors).map(|(x, &error)| x * stress(error)).sum();
            let stiffness = shortfall * column.iter().map(|x| x * x).sum::<f64>();
            let change =
                ((pull + hold * (likeliest - *weight)) / (stiffness + hold)).max(least - *weight);
            errors.iter_mut().zip(column).for_each(|(error, x)| *error -= change * x);
            *weight += change;
        }
    }
    counts.keys().copied().zip(weights).collect()
}

/// Weights whose sum lies above every measurement by the `margin`.
fn envelope<K: Copy + Ord>(
    counts: &Counts<K>,
    measured: &[f64],
    margin: f64,
    prior: impl Fn(K) -> [f64; 3],
) -> BTreeMap<K, f64> {
    let weights = fit(counts, measured, 300.0, prior);
    let fitted =
        |index: usize| counts.iter().map(|(key, each)| weights[key] * each[index]).sum::<f64>();
    let above =
        (0..measured.len()).map(|index| measured[index] / fitted(index)).fold(1.0, f64::max);
    weights.iter().map(|(&key, weight)| (key, weight * above * margin)).collect()
}

/// One function of the file: a row for each key, and a column for each build.
#[derive(Default)]
struct Table(BTreeMap<String, Vec<String>>);

impl Table {
    fn add<K: Debug>(&mut self, column: impl IntoIterator<Item = (K, f64)>, decimals: usize) {
        for (key, value) in column {
            self.0.entry(format!("{key:?}")).or_default().push(format!("{value:.decimals$}"));
        }
    }

    fn write(
        &self,
        text: &mut String,
        about: &str,
        signature: &str,
        names: &str,
    ) -> std::fmt::Result {
        writeln!(
            text,
            "\n/// {about}\n#[rustfmt::skip]\npub fn {signature} {{\n    use {names};\n    match of {{"
        )?;
        self.0
            .iter()
            .try_for_each(|(key, row)| writeln!(text, "        {key} => [{}],", row.join(", ")))?;
        writeln!(text, "    }}\n}}")
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok());
    let cases = estimates::cases(1, count.unwrap_or(TABLES));
    let programs = Vec::from_iter(cases.iter().map(|case| Program::of(&case.model)));
    let [mut instructions, mut worst, mut code, mut stack] = [(); 4].map(|()| Table::default());
    for build in Build::all() {
        // An Arduino Mega has 8 KB of RAM.
        let fits = |at: &usize| {
            build != Build::Avr || at % 2 == 1 && build.buffers(&programs[*at]) < 4_000
        };
        let taken = (0..cases.len()).filter(fits);
        let (cases, programs): (Vec<_>, Vec<_>) =
            taken.map(|at| (&cases[at], programs[at].clone())).unzip();
        let measured = costs::measure_all(build, &cases);
        measured
            .iter()
            .zip(&programs)
            .for_each(|(cost, program)| eprintln!("{build:?} {cost:?} {:?}", program.parts()));
        let each = |figure: &dyn Fn(&costs::Measured, &Program) -> f64| {
            Vec::from_iter(
                measured.iter().zip(&programs).map(|(cost, program)| figure(cost, program)),
            )
        };

        // These are all that a loader's code or any stack depends on.
        use Part::*;
        let coarse = [
            Rows,
            Window,
            F32,
            Edges,
            Anomaly,
            Learnt,
            Events,
            Filters,
            Sound,
            Spectrum,
            Measure(Kind::Correlation),
        ];
        let parts = |only: &[Part]| {
            tally(&programs, |program| {
                program
                    .parts()
                    .into_iter()
                    .filter(|part| only.contains(part))
                    .map(|part| (part, 1.0))
                    .collect()
            })
        };
        let all = Vec::from_iter(Part::all());
        let every = |weights: BTreeMap<Part, f64>| {
            Part::all()
                .map(move |part| (part, weights.get(&part).map_or(0.0, |weight| weight.ceil())))
        };
        let bytes = each(&|cost, program| {
            cost.flash as f64 - (build.data(program) + build.tables(program)) as f64
        });
        let priced = if let Build::Loader(_) = build { &coarse[..9] } else { &all };
        // Parts that always come together share their bytes.
        code.add(every(envelope(&parts(priced), &bytes, CODE_MARGIN, |_| [20.0, 200.0, 1e-8])), 0);
        let bytes =
            each(&|cost, program| cost.ram as f64 - build.buffers(program) as f64 + STACK_MARGIN);
        stack.add(every(envelope(&parts(&coarse), &bytes, 1.0, |_| [0.0; 3])), 0);
        if build == Build::Avr {
            continue;
        }

        // There are more prices than models tell apart, so each is held near the last that was fitted.
        let counted = |sort: usize| {
            each(&|cost, _| cost.instructions.map_or(0, |counts| counts[sort]) as f64)
        };
        let mut counts = tally(&programs, Program::operations);
        Operation::all()
            .for_each(|operation| _ = counts.entry(operation).or_insert(vec![0.0; programs.len()]));
        let prior = |operation| {
            [0.0, build.price(operation), STIFFNESS / (build.price(operation) + 1.0).powi(2)]
        };
        let prices = fit(&counts, &counted(0), 1.0, prior);
        let weighed =
            |(operation, count): (Operation, f64)| (operation.stage(), prices[&operation] * count);
        let stages =
            tally(&programs, |program| program.operations().into_iter().map(weighed).collect());
        worst.add::<Stage>(
            envelope(&stages, &counted(1), TIME_MARGIN, |_| [1.0, 1.0, STIFFNESS]),
            3,
        );
        instructions.add(prices, 2);
    }

    let mut text = String::from(
        "//! What each piece of a program costs. `benches/calibrate.rs` writes this file from its measurements.
//!
//! A row has a Cortex-M0, a Cortex-M4F and an RV32IMC in C, then in Rust, then with the loader. A row of
//! bytes ends with an AVR.
#![allow(clippy::approx_constant)]

use tinytwin_runtime::internal::features::Kind;

use super::{Operation, Stage, Work};
use crate::program::Part;
",
    );
    instructions.write(
        &mut text,
        "On usual readings.",
        "instructions(of: Operation) -> [f32; 9]",
        "{Kind::*, Operation::*, Work::*}",
    )?;
    worst.write(
        &mut text,
        "What those are multiplied by for any readings.",
        "worst(of: Stage) -> [f32; 9]",
        "Stage::*",
    )?;
    code.write(
        &mut text,
        "Bytes of code, whose sum no build passes.",
        "code(of: Part) -> [u16; 10]",
        "{Kind::*, Part::*}",
    )?;
    stack.write(
        &mut text,
        "Bytes of stack and of handles, likewise.",
        "stack(of: Part) -> [u16; 10]",
        "{Kind::*, Part::*}",
    )?;
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/budget/prices.rs"), text)?)
}
