//! What `inspect` says of an exported header's flash and RAM, against builds of it.

use std::process::Command;

use object::{Object, ObjectSection};
use rayon::prelude::*;
use tinytwin::Model;
use tinytwin::export::{C_CORES, c_costs, c_header, c_parts};
use tinytwin::settings::Core;
use tinytwin::verify::{Input, flash_bytes};

use crate::c_firmware::build_c;
use crate::c_header::{AVR, simavr};
use crate::c_models::CASES;
use crate::estimates::{fit, listing_recipes, recipes, tally};
use crate::firmware::{agree, connect, folder};
use crate::support::Scratch;
use crate::synthetic::Recipe;
use crate::{c_streams, events};

/// `None` for the AVR.
fn board(core: usize) -> Option<Core> {
    Core::ALL.into_iter().find(|board| board.to_string() == C_CORES[core])
}

/// What the header takes beyond its estimate, in a self-test and a prediction.
fn more_ram(model: &Model, core: usize) -> i64 {
    let (runtime, estimate) = (model.runtime(), c_costs(model)[core].ram_bytes);
    let measured = match board(core) {
        Some(board) => {
            let (scratch, row) =
                (Scratch::new(), (0..runtime.input_len()).map(|at| (at * at % 97) as f32));
            let image = build_c(&scratch, board, "harness", Some(model));
            agree(&mut connect(board, &image, runtime), &[row.collect()], Input::Float)
                .ram_bytes
                .unwrap()
        }
        None => {
            let compiler = format!("{AVR} -DDEPTH={}", estimate + 600);
            c_streams::run("footprint.c", model, &compiler, simavr())[0][1] as usize
        }
    };
    measured as i64 - estimate as i64
}

/// The size of `firmware-example/c/footprint.c`, less the model.
fn code_bytes(model: &Model, core: usize) -> f64 {
    let scratch = Scratch::new();
    if let Some(board) = board(core) {
        return flash_bytes(&build_c(&scratch, board, "footprint", Some(model)), board).unwrap()
            as f64;
    }
    scratch.write("model.h", c_header(model, &"model".parse().unwrap()));
    let flags = "-std=c99 -Os -mmcu=atmega2560 -I. -nostartfiles -ffunction-sections -fdata-sections \
        -Wl,--gc-sections,-e,footprint -o elf";
    let mut compiler = Command::new("avr-gcc");
    compiler.current_dir(scratch.path("")).args(flags.split_whitespace());
    assert!(compiler.arg(folder().join("c/footprint.c")).status().unwrap().success());
    let elf = std::fs::read(scratch.path("elf")).unwrap();
    let flash = object::File::parse(&*elf).unwrap().section_by_name(".text").unwrap().size();
    let cost = c_costs(model)[core];
    flash as f64 - (cost.flash_bytes - cost.code_bytes) as f64
}

fn models(recipes: impl Iterator<Item = Recipe>) -> Vec<Model> {
    recipes.map(|recipe| Model::from_bytes(recipe.build().model().as_bytes()).unwrap()).collect()
}

#[test]
fn code_is_within_a_quarter_of_its_estimate_and_ram_is_below() {
    let mut misses = Vec::new();
    for (turn, model) in models(recipes(2, 5).chain(listing_recipes(2, 3))).iter().enumerate() {
        let core = turn % C_CORES.len();
        let ratio = code_bytes(model, core) / c_costs(model)[core].code_bytes as f64;
        let more = more_ram(model, core);
        println!("{}: {ratio:.2} of the code, {more} bytes of RAM", C_CORES[core]);
        let holds = (0.75..1.25).contains(&ratio) && (-250..=0).contains(&more);
        misses.extend((!holds).then_some((turn, ratio, more)));
    }
    assert_eq!(misses, []);
}

#[test]
#[ignore = "not a check: it prints new figures for export/c/cost.rs"]
fn calibrate_c() {
    let mut models = models(recipes(1, 24).chain(listing_recipes(1, 48)));
    let small =
        CASES.iter().map(|case| &case.model).filter(|model| model.as_bytes().len() < 30_000);
    models.extend(small.chain(&*events::MODELS).cloned());
    let parts = |model| c_parts(model).into_iter().map(|part| (&*part.leak(), 1.0)).collect();
    let counts = tally(models.iter().map(parts).collect());
    let weights = [0, 1, 2, 3].map(|core| {
        let measured: Vec<f64> = models.par_iter().map(|model| code_bytes(model, core)).collect();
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
