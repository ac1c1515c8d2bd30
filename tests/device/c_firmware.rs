//! The C firmware on the three boards, through `tinytwin verify`: its bits and its instructions.

use std::path::PathBuf;
use std::process::Command;

use tinytwin::Model;
use tinytwin::export::c_header;
use tinytwin::internal::verify::Input;
use tinytwin::settings::Core;
use tinytwin_runtime::internal::features::Kind;
use tinytwin_runtime::internal::format::{Arithmetic, Head, IntLayout, Kernel};

use crate::c_header::STRICT;
use crate::c_models::{CASES, taught};
use crate::firmware::{agree, build, connect, folder};
use crate::lists::{EVERY_KIND, Listing};
use crate::support::Scratch;
use crate::synthetic::{COMPACT, DIGITS, GESTURES, Recipe, float};
use crate::{anomalies, events};

/// Builds one of the programs in `firmware-example/c`, around `model`'s header if it takes one.
pub fn build_c(scratch: &Scratch, board: Core, program: &str, model: Option<&Model>) -> PathBuf {
    if let Some(model) = model {
        scratch.write("model.h", c_header(model, &"model".parse().unwrap()));
    }
    let output = Command::new(folder().join("c/build"))
        .current_dir(scratch.path(""))
        .args([&board.to_string(), program, program, "-I."])
        .args(STRICT.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    scratch.path(program)
}

/// Windows of a recording with gestures in it, one hop apart.
fn hops(model: &Model) -> Vec<Vec<f32>> {
    let (runtime, samples) = (model.runtime(), events::samples());
    let step = runtime.window().map(|window| window.hop() * window.channels()).unwrap();
    samples.windows(runtime.input_len()).step_by(step).take(80).map(Vec::from).collect()
}

/// A model of events that has learnt a new one. Its idle answers have other outputs than the rest.
pub fn adapted_events() -> Model {
    let model = &events::MODELS[0];
    taught(model, &Vec::from_iter(hops(model).into_iter().step_by(5)), b"wave\0")
}

/// One build runs every model, so this is where the tuned loops meet every shape.
#[test]
fn the_loader_gives_the_hosts_bits_on_each_board() {
    for board in Core::ALL {
        let scratch = Scratch::new();
        let image = build_c(&scratch, board, "slot", None);
        let step = if board == Core::Rv32 { 4 } else { 1 };
        for case in CASES.iter().step_by(step) {
            let is_finite = |row: &&Vec<f32>| row.iter().all(|reading| reading.is_finite());
            let rows = Vec::from_iter(case.rows.iter().filter(is_finite).step_by(2).cloned());
            agree(&mut connect(board, &image, case.model.runtime()), &rows, Input::Float);
        }
        for model in [&events::MODELS[0], &adapted_events()] {
            let mut verifier = connect(board, &image, model.runtime());
            assert!(agree(&mut verifier, &hops(model), Input::Integer).events > Some(0));
        }
    }
}

#[test]
fn a_few_lines_of_c_or_rust_answer_verify() {
    let (scratch, model) = (Scratch::new(), &adapted_events());
    let rust = build(Core::M0, "verify", "int events adapt");
    for (board, image) in
        [(Core::Rv32, &build_c(&scratch, Core::Rv32, "verify", Some(model))), (Core::M0, &rust)]
    {
        let report = agree(&mut connect(board, image, model.runtime()), &hops(model), Input::Float);
        assert!(report.events > Some(0) && report.ram_bytes.is_none());
    }
    agree(&mut connect(Core::M0, &rust, DIGITS.build().model()), &DIGITS.rows(3), Input::Integer);
}

#[test]
fn a_header_takes_at_most_a_quarter_more_instructions_than_rust() {
    let roomy = IntLayout { own_shifts: 1, offset_bytes: 2, coefficient_bytes: 2, ..COMPACT };
    let (roomy, two) = (Arithmetic::Int(roomy), Head::Folded { classes: 2 });
    let filters = Listing { kinds: &[Kind::Share, Kind::Share, Kind::Excess], ..EVERY_KIND };
    let recipes = [
        Recipe { rank: 33, ..DIGITS },
        Recipe { projected: Some(9), rank: 37, arithmetic: roomy, ..DIGITS },
        Recipe { rank: 100, head: Head::Folded { classes: 26 }, ..DIGITS },
        Recipe { inputs: 3, rank: 150, head: two, ..DIGITS },
        Recipe { inputs: 120, projected: Some(6), rank: 10, ..DIGITS },
        Recipe { rank: 40, head: two, arithmetic: float(Kernel::Gaussian), ..DIGITS },
        GESTURES,
        Recipe { inputs: 1, window: Some((96, 8)), listed: Some(filters), ..GESTURES },
    ];
    let made = recipes.map(|recipe| {
        let model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
        ((model, recipe.rows(3)), recipe.features())
    });
    let mut dear = Vec::new();
    for (turn, ((model, rows), features)) in
        made.iter().chain([&(anomalies::case(8, 150, None), "anomaly")]).enumerate()
    {
        for board in [Core::M4f, Core::M0] {
            let scratch = Scratch::new();
            let images = [
                build_c(&scratch, board, "harness", Some(model)),
                build(board, "harness", features),
            ];
            let [c, rust] = images.map(|image| {
                agree(&mut connect(board, &image, model.runtime()), rows, Input::Float)
                    .instructions_max
                    .unwrap()
            });
            println!("model {turn}, {board}: {c} against {rust}");
            dear.extend((4 * c > 5 * rust || 4 * c < rust).then_some((turn, board, c, rust)));
        }
    }
    assert_eq!(dear, []);
}
