//! `tinytwin::internal::budget` against builds of random models, and QEMU's counts for them.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::Model;
use tinytwin::internal::budget::{Build, Program, ceiling, estimate};
use tinytwin::settings::Core;
use tinytwin_runtime::internal::features::{KINDS, Kind};
use tinytwin_runtime::internal::format::rules::{Gate, Rules};
use tinytwin_runtime::internal::format::{Arithmetic, Head, IntLayout, Kernel, sections};

use crate::c_models::{Case, as_detector, taught, with_sections};
use crate::costs::measure_all;
use crate::lists::{EVERY_KIND, Listing};
use crate::synthetic::{COMPACT, DIGITS, GESTURES, Recipe, float};

/// Mostly filters, as the trainer chooses them.
const TRAINED: [Kind; 6] =
    [Kind::Share, Kind::Share, Kind::Excess, Kind::Share, Kind::Deviation, Kind::Share];

/// Models that list their features: one kind or two, so that each has a price to itself, or a mix.
fn listing_recipes(seed: u64, count: usize) -> impl Iterator<Item = Recipe> {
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
            filters: 0,
            sound: false,
        };
        // Every third has learnt filters, and half of those nothing else.
        let listing = match turn % 6 {
            _ if length / listing.block() < 12 => listing,
            1 => Listing {
                filters: one_of(&[4, 8, 12]),
                features: listing.features.min(12),
                ..listing
            },
            4 => Listing { filters: one_of(&[4, 8, 12]), features: 0, ..listing },
            _ => listing,
        };
        let hops =
            if listing.filters > 0 { [16, 16, 32, length, length] } else { [4, 4, 4, 16, length] };
        let length = if listing.filters > 0 { length.min(200) } else { length };
        let layout = IntLayout { own_shifts: 1, offset_bytes: one_of(&[1, 2]) as u8, ..COMPACT };
        Recipe {
            inputs,
            window: Some((length as u16, one_of(&hops) as u16)),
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

/// Models of sound, with filters or with a list in turn.
fn sound_recipes(seed: u64, count: usize) -> impl Iterator<Item = Recipe> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(move |turn| {
        let mut one_of = |values: &[usize]| *values.choose(&mut random).unwrap();
        let (features, filters) =
            if turn % 3 == 2 { (one_of(&[8, 40]), 0) } else { (0, one_of(&[4, 8, 12])) };
        let (kinds, seed, length) =
            (&[Kind::Mean, Kind::Maximum], 500 * seed + turn as u64, one_of(&[12, 16]));
        let listed = Some(Listing { features, filters, kinds, seed, sound: true, ..EVERY_KIND });
        let window = Some((length as u16, one_of(&[1, 2, 4, length]) as u16));
        Recipe { inputs: one_of(&[8, 20, 20]), window, listed, rank: one_of(&[4, 20]), ..GESTURES }
    })
}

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

/// So many tables and models of the catalogue, twice as many that list their features, and some of sound. Some of the
/// integer ones do the other tasks.
pub fn cases(seed: u64, count: usize) -> Vec<Case> {
    let case = |(turn, mut recipe): (usize, Recipe)| {
        let is_listed = recipe.listed.is_some();
        let is_open =
            matches!(recipe.arithmetic, Arithmetic::Int(_)) && recipe.window.is_some() == is_listed;
        let tasks = match recipe.layers() {
            Some(_) => ["", "", "", "events", "", "learnt", ""],
            None if is_listed => ["", "anomaly", "", "events", "", "learnt", ""],
            None => ["", "anomaly", "learnt", "regression", "anomaly", "learnt anomaly", ""],
        };
        let task = if is_open { tasks[turn % 7] } else { "" };
        match task {
            "anomaly" | "learnt anomaly" => {
                recipe = Recipe { projected: None, arithmetic: Arithmetic::Int(COMPACT), ..recipe }
            }
            "regression" => recipe.head = Head::Regression { offset: 1.0 },
            _ => {}
        }
        let mut model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
        let rows = recipe.rows(if recipe.window.is_some() { 1 } else { 3 });
        let kept = model.runtime().window().map_or(0, |window| window.kept_channels());
        if is_listed && turn % 5 != 0 {
            let open = [vec![0], [0x80, 0x7F, 0, 0].repeat(kept)].concat();
            model = with_sections(&model, &[(sections::BOUNDS, &open)]);
        }
        let gate = Gate { channels: (1 << kept.min(3)) - 1, range: 1, idle_share: 0 };
        let model = match task {
            "anomaly" => as_detector(&model, [184, 11, 9]),
            "regression" => {
                with_sections(&model, &[(sections::EDGES, &[0x90, 0x70].repeat(recipe.inputs))])
            }
            "events" => with_sections(
                &model,
                &[(sections::EVENTS, &Rules { gate, enough: 1, ..Rules::default() }.to_bytes())],
            ),
            "learnt anomaly" => taught(&as_detector(&model, [184, 11, 9]), &recipe.rows(4), b""),
            "learnt" => taught(&model, &recipe.rows(4), b""),
            _ => model,
        };
        Case { model, rows }
    };
    let listed = listing_recipes(seed, 2 * count).chain(sound_recipes(seed, count.div_ceil(3)));
    recipes(seed, count).chain(listed).enumerate().map(case).collect()
}

/// On other models than those that the prices were fitted to. Each core has its own, and each model
/// both exports for its core.
#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn no_build_passes_its_flash_its_ram_or_its_ceiling_and_estimates_are_near() {
    let (cases, mut misses) = (cases(2, 7), Vec::new());
    for (column, build) in Build::all().enumerate() {
        // Rust takes several times as long to build, so it gets half as many.
        let step = if matches!(build, Build::C(_) | Build::Avr) { 3 } else { 6 };
        let cases = Vec::from_iter(cases.iter().skip(column % step).step_by(step));
        // Each task's loader is a build of its own, and each module two. The test of the caps holds those that are left out.
        if matches!(build, Build::Loader(Core::M4f | Core::Rv32) | Build::Rust(Core::Rv32)) {
            continue;
        }
        for (Case { model, .. }, measured) in cases.iter().zip(measure_all(build, &cases)) {
            let program = Program::of(model);
            let cost = estimate(&program, &[build]);
            let mut hold =
                |what: &str, figure: u64, measured: u64, ratios: std::ops::RangeInclusive<f64>| {
                    let line = format!("{build:?} {what}: {figure} for {measured}");
                    println!("{line}");
                    if !ratios.contains(&(figure as f64 / measured as f64)) {
                        misses.push(format!("{line}: {:?}", program.parts()));
                    }
                };
            hold("flash", cost.flash_bytes as u64, measured.flash, 1.0..=1.4);
            hold("RAM", cost.ram_bytes as u64, measured.ram, 1.0..=1.5);
            if let Some([typical, worst]) = measured.instructions {
                hold("instructions", cost.instructions, typical, 0.8..=1.25);
                hold("ceiling", ceiling(&program, &[build]), worst, 1.0..=1.7);
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
