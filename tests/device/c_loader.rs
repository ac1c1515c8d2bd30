//! The C loader against the Rust one, on the host. `scripts/fuzz loaders` goes on for longer.

#[path = "../fuzz/src/seal.rs"]
mod seal;
#[path = "../fuzz/src/twins.rs"]
pub mod twins;

use std::collections::HashMap;
use std::fs;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin_runtime::Error;
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{Dimensions, Head, Kernel, Layout, Message, Metric};

use self::seal::resealed;
use self::twins::CLoader;
use crate::c_header::output_of;
use crate::c_models::CASES;
use crate::support::{Scratch, fixture};
use crate::synthetic::{DIGITS, float};

const MUTANTS: usize = 6_000;

/// Models of every kind.
fn seeds() -> Vec<Vec<u8>> {
    let stored =
        ["golden", "fuzz/cases/model"].map(|folder| fs::read_dir(fixture(folder)).unwrap());
    let mut paths = Vec::from_iter(stored.into_iter().flatten().map(|entry| entry.unwrap().path()));
    paths.sort();
    let files = paths.iter().map(|path| fs::read(path).unwrap());
    let events = [crate::events::variants(), vec![crate::c_firmware::adapted_events()]].concat();
    let models = CASES.iter().map(|case| &case.model).chain(&events);
    let files = files.filter(|file| file.starts_with(&format::MAGIC)).map(|file| resealed(&file));
    files.chain(models.map(|model| model.as_bytes().into())).collect()
}

/// A few changes, most of them to the fields before the arrays.
fn mutant(seed: &[u8], random: &mut impl Rng) -> Vec<u8> {
    let arrays = format::open(seed).map_or(0, |(_, message)| message.arrays.len());
    let mut bytes = seed.to_vec();
    for _ in 0..[1, 1, 1, 2, 4][random.random_range(..5usize)] {
        let end = [seed.len() - arrays, seed.len() - arrays, 40, seed.len()];
        let end = end[random.random_range(..4usize)].min(bytes.len());
        let at = random.random_range(..end);
        match random.random_range(..12u8) {
            0 => drop(bytes.drain(at..=at)),
            1 => bytes.insert(at, random.random()),
            2..5 => bytes[at] ^= 1 << random.random_range(..8u8),
            5..7 => bytes[at] = bytes[at].wrapping_add(1),
            7..9 => bytes[at] = bytes[at].wrapping_sub(1),
            9 => bytes[at] = [0, 1, 2, 127, 128, 255][random.random_range(..6usize)],
            _ => bytes[at] = random.random(),
        }
    }
    match random.random_range(..40u8) {
        0 => bytes,
        1 => bytes[..random.random_range(..bytes.len())].into(),
        2 => [resealed(&bytes), vec![0xFF; 9]].concat(),
        _ => resealed(&bytes),
    }
}

/// Models at the format's limits and just past them, which no few changes reach.
fn at_the_limits(c: &mut CLoader) {
    let (file, int, f32) = (DIGITS.build(), DIGITS.arithmetic, float(Kernel::Gaussian));
    let digits = format::open(file.model().as_bytes()).unwrap().1;
    let shapes = [
        (int, [4_000, 1, 1, 2], 0),
        (int, [97, 96, 1, 2], 1),
        (int, [1, 1, 980, 2], 2),
        (int, [1, 1, 1, 1_000], 3),
        (f32, [16_384, 1, 1, 2], 0),
        (f32, [1, 1, 32_768, 2], 2),
    ];
    for (arithmetic, mut counts, limited) in shapes {
        for refusal in [None, Some(Error::Inconsistent)] {
            let [inputs, dims, rank, classes] = counts;
            let (head, metric) = (Head::Folded { classes }, Metric::Projection);
            let [used, width, height] = [inputs, dims, rank].map(|count| count as usize);
            let size =
                Dimensions { used, dims: width, rank: height, outputs: head.outputs(), metric };
            let arrays = &vec![1; Layout::new(size, arithmetic).size()];
            let names = &vec![b'a'; classes as usize];
            let shaped = Message { inputs, dims, rank, head, metric, arithmetic, ..digits };
            let files = (0..4).map(|padding| {
                let message = Message { names, arrays, schema: &[0; 3][..padding], ..shaped };
                [&b"TTW\x01    "[..], &postcard::to_allocvec(&message).unwrap(), &[0; 4]].concat()
            });
            let file = { files }.find(|file| file.len() % 4 == 0).unwrap();
            assert_eq!(c.compare(&resealed(&file)), refusal, "{counts:?}");
            counts[limited] += 1;
        }
    }
}

#[test]
fn both_loaders_accept_the_same_files_and_give_the_same_bits() {
    let (mut c, mut seeds) = (CLoader::start(&fixture("..")), seeds());
    for seed in &seeds {
        if c.compare(seed).is_none() {
            assert_eq!(c.compare_at(seed, 2), Some(Error::Misaligned));
        }
    }
    for blank in [0, 0xFF] {
        assert_eq!(c.compare(&[blank; 64]), Some(Error::Blank));
    }
    at_the_limits(&mut c);

    seeds.retain(|seed| seed.len() < 4096);
    let (mut random, mut verdicts) = (Xoshiro256PlusPlus::seed_from_u64(1), HashMap::new());
    for seed in seeds.iter().cycle().take(MUTANTS) {
        let verdict = c.compare(&mutant(seed, &mut random));
        *verdicts.entry(verdict.as_ref().map(std::mem::discriminant)).or_insert(0) += 1;
    }
    println!("{verdicts:?}");
    // Acceptance, and each refusal but the two above.
    assert!(verdicts.len() >= 7 && verdicts[&None] > MUTANTS / 5, "{verdicts:?}");
}

#[test]
fn a_build_refuses_the_kinds_of_model_that_it_leaves_out() {
    let anomaly =
        CASES.iter().map(|case| &case.model).find(|model| model.runtime().finds_anomalies());
    let stored = |name| fs::read(fixture(&format!("golden/{name}.model"))).unwrap();
    let files =
        [stored("folded"), stored("f32"), stored("windowed"), anomaly.unwrap().as_bytes().into()];
    let mut source =
        format!("#include \"platform.h\"\n#include {:?}\n", fixture("../c/tinytwin.c"));
    source += "int main(void) {\nstatic int32_t work[999];\ntinytwin_model model;\nsend('<');\n";
    for file in files {
        let bytes = String::from_iter(file.iter().map(|byte| format!("{byte},")));
        source += &format!(
            "{{ static const uint8_t TT_ALIGNED file[] = {{{bytes}}};
            const tinytwin_error error = tinytwin_load(&model, file, sizeof file, work, 999);
            say(error == TINYTWIN_DISABLED ? 2u : !error && tinytwin_self_test(&model)); }}\n"
        );
    }
    let scratch = Scratch::new();
    scratch.write("main.c", source + "send('>');\nsend('\\n');\nreturn 0;\n}\n");
    for (without, verdicts) in
        [("F32 WINDOW", "1 2 2 1 >"), ("INT", "2 1 2 2 >"), ("ANOMALY", "1 1 1 2 >")]
    {
        let flags =
            String::from_iter(without.split(' ').map(|kind| format!(" -DTINYTWIN_WITHOUT_{kind}")));
        assert_eq!(output_of(&scratch, &format!("cc -std=c99{flags}"), None), verdicts);
    }
}
