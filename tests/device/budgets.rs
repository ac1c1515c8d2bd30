//! Instructions, code size and stack, held to budgets. The counts are deterministic. Run with
//! `--nocapture` to see them.

use tinytwin::verify::{Board, Input, Report, flash_bytes};
use tinytwin_runtime::format::{Arithmetic, Head, IntLayout, Kernel};

use crate::firmware::{agree, build, connect};
use crate::synthetic::{COMPACT, DIGITS, Recipe, float};

fn measure(board: Board, recipe: &Recipe, input: Input) -> Report {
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
        (Board::M4f, Input::Float, 3_500),
        (Board::M4f, Input::Integer, 3_500),
        (Board::M0, Input::Float, 11_000),
        (Board::M0, Input::Integer, 7_000),
        (Board::Rv32, Input::Float, 12_500),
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
fn each_basis_vector_of_16_features_and_2_classes() {
    let mut ledger = Ledger::default();
    let (folded, twin) = (Head::Folded { classes: 2 }, Head::Twin { classes: 2 });
    for (board, arithmetic, head, budget) in [
        (Board::M4f, DIGITS.arithmetic, folded, 80),
        (Board::M0, DIGITS.arithmetic, folded, 180),
        (Board::Rv32, DIGITS.arithmetic, folded, 250),
        (Board::M4f, float(Kernel::Gaussian), folded, 130),
        (Board::M4f, float(Kernel::Gaussian), twin, 130),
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

#[test]
fn code_size() {
    let mut ledger = Ledger::default();
    for (board, budget) in [(Board::M4f, 4_096), (Board::M0, 5_120), (Board::Rv32, 6_144)] {
        for features in ["int", "int integer-input", "f32"] {
            let size = flash_bytes(&build(board, "tinytwin-footprint", features), board).unwrap();
            ledger.hold(format!("{board}, {features}, bytes of code"), size, budget);
        }
    }
    ledger.close();
}
