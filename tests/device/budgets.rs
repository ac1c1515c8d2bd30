//! Instructions, code size and stack, held to budgets. The counts are deterministic. Run with
//! `--nocapture` to see them.

use tinytwin::Model;
use tinytwin::internal::budget::Build;
use tinytwin::internal::verify::{Input, Report, flash_bytes};
use tinytwin::settings::Core;
use tinytwin_runtime::internal::features::Kind;
use tinytwin_runtime::internal::format::{Arithmetic, Head, IntLayout, Kernel};

use crate::c_models::Case;
use crate::costs;
use crate::firmware::{agree, build, connect};
use crate::lists::{EVERY_KIND, Listing};
use crate::synthetic::{COMPACT, DIGITS, GESTURES, Recipe, float};

fn measure(board: Core, recipe: &Recipe, input: Input) -> Report {
    let (image, file) = (build(board, "harness", recipe.features()), recipe.build());
    agree(&mut connect(board, &image, file.model()), &recipe.rows(20), input)
}

/// Prints every figure before it fails on any.
#[derive(Default)]
struct Ledger(Vec<String>);

impl Ledger {
    fn hold(&mut self, what: String, measured: u64, budget: u64) {
        let line = format!("{what}: {measured} of {budget}");
        println!("{line}");
        if measured > budget || measured == 0 {
            self.0.push(line);
        }
    }

    fn close(self) {
        assert!(self.0.is_empty(), "over budget: {:#?}", self.0);
    }
}

#[test]
fn models_of_one_kilobyte() {
    let roomy = Arithmetic::Int(IntLayout { own_shifts: 1, offset_bytes: 2, ..COMPACT });
    let shapes = [
        Recipe { projected: Some(9), rank: 37, arithmetic: roomy, ..DIGITS },
        Recipe { rank: 33, ..DIGITS },
        Recipe { projected: Some(12), rank: 32, ..DIGITS },
        Recipe { projected: Some(10), rank: 36, ..DIGITS },
        Recipe { projected: Some(8), rank: 42, ..DIGITS },
    ];
    let mut ledger = Ledger::default();
    for (board, input, budget) in [
        (Core::M4f, Input::Float, 3_500),
        (Core::M4f, Input::Integer, 3_500),
        (Core::M0, Input::Float, 11_000),
        (Core::M0, Input::Integer, 7_000),
        (Core::Rv32, Input::Float, 12_500),
    ] {
        for recipe in &shapes {
            let report = measure(board, recipe, input);
            let what = format!("{board}, {input:?}, {:?} × {}", recipe.projected, recipe.rank);
            ledger.hold(format!("{what}, instructions"), report.instructions_max.unwrap(), budget);
            ledger.hold(format!("{what}, stack"), report.stack_bytes.into(), 512);
        }
    }
    ledger.close();
}

#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn each_basis_vector_of_16_features_and_2_classes() {
    let mut ledger = Ledger::default();
    let (folded, twin) = (Head::Folded { classes: 2 }, Head::Twin { classes: 2 });
    for (board, arithmetic, head, budget) in [
        (Core::M4f, DIGITS.arithmetic, folded, 80),
        (Core::M0, DIGITS.arithmetic, folded, 180),
        (Core::Rv32, DIGITS.arithmetic, folded, 250),
        (Core::M4f, float(Kernel::Gaussian), folded, 130),
        (Core::M4f, float(Kernel::Gaussian), twin, 130),
    ] {
        let recipe = |rank| Recipe { rank, head, arithmetic, ..DIGITS };
        let [few, many] = [48, 240].map(|rank| measure(board, &recipe(rank), Input::Float));
        let each = (many.instructions_max.unwrap() - few.instructions_max.unwrap()).div_ceil(192);
        let what = format!("{board}, {}, {head:?}", recipe(1).features());
        ledger.hold(format!("{what}, instructions a vector"), each, budget);
        ledger.hold(format!("{what}, stack"), many.stack_bytes.into(), 512);
    }
    ledger.close();
}

/// The rows go from silence to far beyond full scale, and the channels' shifts have both signs.
#[test]
fn a_push_of_six_integer_channels_on_a_cortex_m0() {
    let mut ledger = Ledger::default();
    for features in ["int window", "int window inbox"] {
        for (halvings, seed) in [(0, 0), (2, 2), (0, 1), (2, 3)] {
            let listed = Some(Listing { halvings, seed, features: 8, ..EVERY_KIND });
            let recipe = Recipe { window: Some((8, 8)), listed, ..GESTURES };
            let (image, file) = (build(Core::M0, "harness", features), recipe.build());
            let mut verifier = connect(Core::M0, &image, file.model());
            let push = agree(&mut verifier, &recipe.rows(12), Input::Integer).instructions_push;
            let what = format!("{features}, {halvings} halvings, offsets {}", seed % 2 == 1);
            // Offsets and averaging together cost each channel one instruction too many.
            let budget = if seed == 3 { 306 } else { 300 };
            ledger.hold(format!("{what}, instructions a push"), push.unwrap(), budget);
        }
    }
    ledger.close();
}

/// Two hops that differ only in their pushes, on both sides of the window's length.
#[test]
fn a_row_of_a_stream_counts_every_push_of_its_hop() {
    let listed = Some(Listing { kinds: &[Kind::Share], features: 4, ..EVERY_KIND });
    for board in Core::ALL {
        let [short, long] = [1, 41].map(|hop| {
            let recipe = Recipe { inputs: 1, window: Some((30, hop)), listed, ..GESTURES };
            let (image, file) = (build(board, "harness", "int window"), recipe.build());
            agree(&mut connect(board, &image, file.model()), &[vec![7.0; 30]], Input::Integer)
        });
        let each = (long.instructions_max.unwrap() - short.instructions_max.unwrap()) / 40;
        let dearest = long.instructions_push.unwrap();
        assert!(each.abs_diff(dearest) <= 4 && dearest > 20, "{board}: {each} and {dearest}");
    }
}

#[test]
fn a_window_of_119_samples_and_6_channels_in_a_kilobyte_of_ram() {
    let listed = Some(Listing {
        kinds: &[Kind::Share, Kind::Share, Kind::Excess, Kind::Deviation],
        features: 16,
        halvings: 2,
        dropped: 3,
        ..EVERY_KIND
    });
    let recipe =
        Recipe { listed, projected: Some(4), head: Head::Folded { classes: 4 }, ..GESTURES };
    let model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
    let (case, mut ledger) = (Case { model, rows: recipe.rows(1) }, Ledger::default());
    for build in Build::exports(Core::M0) {
        ledger.hold(format!("{build:?}, bytes of RAM"), costs::measure(build, &case, 0).ram, 1_024);
    }
    ledger.close();
}

/// Three layers of 16 filters. All counts that the window takes beyond one with a single mean: the sums and
/// the roots of the last layer's features too.
#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn each_multiply_add_of_the_filters() {
    let recipe = |features, filters| {
        let listed = Some(Listing { features, kinds: &[Kind::Mean], filters, ..EVERY_KIND });
        Recipe { window: Some((64, 64)), listed, projected: Some(1), rank: 2, ..GESTURES }
    };
    let layers = recipe(0, 16).layers().unwrap().layers;
    let products: usize =
        layers.iter().map(|layer| layer.steps * 16 * layer.filters[0].1.len()).sum();
    let cases = [recipe(0, 16), recipe(1, 0)].map(|recipe| Case {
        model: Model::from_bytes(recipe.build().model().as_bytes()).unwrap(),
        rows: recipe.rows(1),
    });
    let mut ledger = Ledger::default();
    for (core, hundredths) in [(Core::M4f, 220), (Core::M0, 700)] {
        for build in Build::exports(core) {
            let [whole, rest] = cases
                .each_ref()
                .map(|case| costs::measure(build, case, 0).instructions.unwrap()[0]);
            let what = format!("{build:?}, instructions for 100 of {products} products");
            ledger.hold(what, 100 * (whole - rest) / products as u64, hundredths);
        }
    }
    ledger.close();
}

#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn code_size_with_windows() {
    let mut ledger = Ledger::default();
    for board in Core::ALL {
        let size = flash_bytes(&build(board, "tinytwin-footprint", "int window"), board).unwrap();
        ledger.hold(format!("{board}, int window, bytes of code"), size, 14_336);
    }
    ledger.close();
}

#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn code_size() {
    let mut ledger = Ledger::default();
    for (board, budget) in [(Core::M4f, 4_160), (Core::M0, 5_120), (Core::Rv32, 6_144)] {
        for features in ["int", "int integer-input", "f32"] {
            let size = flash_bytes(&build(board, "tinytwin-footprint", features), board).unwrap();
            ledger.hold(format!("{board}, {features}, bytes of code"), size, budget);
        }
    }
    ledger.close();
}
