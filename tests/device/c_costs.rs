//! What `inspect` says of an exported header's flash and RAM, against builds of it.

use std::process::Command;

use object::{Object, ObjectSection};
use rayon::prelude::*;
use tinytwin::Model;
use tinytwin::export::{C_CORES, c_costs, c_header};
use tinytwin::internal::verify::{Input, flash_bytes};
use tinytwin::settings::Core;

use crate::c_firmware::build_c;
use crate::c_header::{AVR, simavr};
use crate::c_streams;
use crate::estimates::{listing_recipes, recipes};
use crate::firmware::{agree, connect, folder};
use crate::support::Scratch;
use crate::synthetic::Recipe;

/// `None` for the AVR.
fn board(core: usize) -> Option<Core> {
    Core::ALL.into_iter().find(|board| board.to_string() == C_CORES[core])
}

/// What the header takes beyond its estimate, in a self-test and a prediction.
pub fn more_ram(model: &Model, core: usize) -> i64 {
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
pub fn code_bytes(model: &Model, core: usize) -> f64 {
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

pub fn models(recipes: impl Iterator<Item = Recipe>) -> Vec<Model> {
    recipes.map(|recipe| Model::from_bytes(recipe.build().model().as_bytes()).unwrap()).collect()
}

/// Single models stray by up to a quarter, which would hide a drift of them all. The mean shows that.
#[test]
fn code_is_within_a_quarter_of_its_estimate_and_ram_is_below_on_every_core() {
    const MOST_MEAN_ERROR: f64 = 0.1;
    let models = models(recipes(2, 5).chain(listing_recipes(2, 3)));
    let mut misses = Vec::new();
    for (core, name) in C_CORES.iter().enumerate() {
        let measure = |model| {
            let ratio = code_bytes(model, core) / c_costs(model)[core].code_bytes as f64;
            ((ratio - 1.0).abs(), more_ram(model, core))
        };
        let (errors, more): (Vec<f64>, Vec<i64>) = models.par_iter().map(measure).unzip();
        let figures = format!("{name}: code is off by {errors:.2?}, and RAM by {more:?} bytes");
        println!("{figures}");
        let holds = errors.iter().all(|&error| error < 0.25)
            && errors.iter().sum::<f64>() < MOST_MEAN_ERROR * errors.len() as f64
            && more.iter().all(|more| (-250..=0).contains(more));
        misses.extend((!holds).then_some(figures));
    }
    assert!(misses.is_empty(), "{misses:#?}");
}
