//! Models that were trained under caps, in firmware that is linked as a user would link it.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use tinytwin::export::{c_header, rust_module};
use tinytwin::internal::budget::Build;
use tinytwin::internal::verify::flash_bytes;
use tinytwin::settings::Core;
use tinytwin::{Batches, Model, ReadOptions};

use crate::c_firmware::compile_c;
use crate::c_models::Case;
use crate::costs::{PROFILES, build_module, measure};
use crate::support::{Scratch, fixture};

/// An example, its flags, and its answers in a second.
type Task = (&'static str, &'static str, f64);

/// The model that `train` makes of an example with these flags, and some of its own input.
fn trained(data: &str, flags: &str) -> Case {
    let (scratch, files) = (Scratch::new(), [fixture(data)]);
    scratch.ok(&format!("train {} {flags} -o m", files[0].display()));
    let model = Model::open(scratch.path("m")).unwrap();
    let batches = Batches::open(&files, &model.expected(), &ReadOptions::default()).unwrap();
    let values = Vec::from_iter(batches.flat_map(|batch| batch.unwrap().values));
    let rows = values.chunks(model.runtime().input_len());
    Case { rows: rows.clone().step_by(rows.len().div_ceil(6)).map(Vec::from).collect(), model }
}

/// What `train` names when it is given too little.
fn least_flash(data: &str, flags: &str) -> u64 {
    let refusal = Scratch::new()
        .exits(1, &format!("train {} {flags} --flash 1KB -o m", fixture(data).display()));
    let named = refusal.rsplit_once("--flash ").expect(&refusal).1;
    named.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

#[test]
fn no_cap_is_passed_by_the_linked_size_or_by_the_emulators_count() {
    const WATCH: Task = ("../examples/watch/train", "--window 100 --rate 50 --steps 30", 1.0);
    let jobs = [
        (WATCH, Core::M0, false),
        (WATCH, Core::Rv32, true),
        (("data/wine-train.csv", "--rate 40 --steps 30", 40.0), Core::M4f, false),
        (
            ("../examples/fan/healthy", "--task anomaly --window 128 --rate 64", 1.0),
            Core::Rv32,
            false,
        ),
    ];
    // A pool of its own, so that what its threads print is this test's.
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let job = |(turn, ((data, flags, answers), core, loader)): (usize, (Task, Core, bool))| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(turn as u64);
        // Each cap binds: a table needs less of all three.
        let (spare, ram, cycles) = match answers > 1.0 {
            true => (
                random.random_range(100..400),
                random.random_range(600..700),
                random.random_range(3.8e3..4.6e3),
            ),
            false => (
                random.random_range(1_500..4_000),
                random.random_range(1_400..2_200),
                random.random_range(60e3..120e3),
            ),
        };
        let flags = format!("{flags} --core {core}{}", if loader { " --loader" } else { "" });
        let flash = least_flash(data, &flags) + spare;
        let clock = (10.0 * cycles * answers) as u64;
        let flags = format!("{flags} --flash {flash} --ram {ram} --clock {clock} --cpu 10%");
        let case = trained(data, &flags);
        for build in if loader { vec![Build::Loader(core)] } else { Build::exports(core).into() } {
            let measured = measure(build, &case, turn);
            let taken = core.cycles(measured.instructions.unwrap()[1]);
            println!("{flags}: {build:?} takes {measured:?}");
            assert!(
                measured.flash <= flash && measured.ram <= ram && taken <= cycles,
                "{flags}: {build:?} takes {measured:?}"
            );
        }
    };
    pool.install(|| jobs.into_par_iter().enumerate().for_each(job));
}

#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn a_module_of_a_motion_model_takes_little_more_flash_than_its_header() {
    let (scratch, core) = (Scratch::new(), Core::M0);
    let Case { model, .. } =
        trained("../examples/watch/train", "--window 100 --budget 1200 --front listed --steps 30");
    scratch.write("model.h", c_header(&model, &"model".parse().unwrap()));
    let header = flash_bytes(&compile_c(&scratch, core, "footprint", &[]), core).unwrap();
    for (profile, most) in PROFILES.into_iter().zip([1.15, 1.5]) {
        let [_, footprint] = build_module(&scratch, core, &rust_module(&model), profile, "");
        let module = flash_bytes(&footprint, core).unwrap();
        println!("{profile}: {module} bytes, and {header} in C");
        assert!(
            module as f64 <= most * header as f64,
            "{profile}: {module} bytes, and {header} in C"
        );
    }
}
