//! The programs that listen to a microphone, against the host's answers for the same samples.

use std::fs;
use std::process::Command;

use tinytwin::Model;
use tinytwin::settings::Core;
use tinytwin_runtime::{Events, Stream};

use crate::arduino::{run, unpack};
use crate::examples::talk_to;
use crate::firmware::{Emulator, build};
use crate::support::{Scratch, fixture};

/// What the example firmware plays: three clips, with half a second of silence after each.
fn words() -> Vec<i16> {
    let clip = |word| {
        let file =
            fs::read(fixture(&format!("../examples/words/test/{word}.189cbabe.wav"))).unwrap();
        let samples = file[44..].as_chunks().0.iter().copied().map(i16::from_le_bytes);
        Vec::from_iter(samples.chain([0; 8000]))
    };
    ["yes", "stop", "no"].map(clip).concat()
}

fn announced(file: &Model, samples: &[i16]) -> Vec<String> {
    let (model, mut work) = (file.runtime(), [0; 1024]);
    let (mut stream, mut events) =
        (Stream::<2048>::new(&model).unwrap(), Events::<4>::new(&model).unwrap());
    let found = samples
        .iter()
        .filter_map(|&sample| events.push(&stream.push(&[sample], &mut work).unwrap()?));
    found.map(|event| model.class_name(event.class).unwrap().into()).collect()
}

#[test]
fn the_example_firmware_prints_each_keyword_from_blocks_of_samples() {
    let model = Model::open(fixture("golden/sound-events.model")).unwrap();
    let expected = announced(&model, &words());
    assert_eq!(expected, ["yes", "no"]);
    // The guide runs it on the Cortex-M4F.
    for board in [Core::M0, Core::Rv32] {
        let image = build(board, "microphone", "int filters sound events");
        let mut qemu = Emulator::command(board, &image, &fixture("golden/sound-events.model"));
        // 16 million instructions a second.
        assert_eq!(talk_to(qemu.args(["-icount", "shift=6"]), "", 3)[1..], expected, "{board}");
    }
}

/// The lines that the sketch prints, with the workstation in place of the board.
fn listen(golden: &str, samples: &[i16]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("m", fs::read(fixture(&format!("golden/{golden}.model"))).unwrap());
    unpack(&scratch);
    scratch
        .write("samples", Vec::from_iter(samples.iter().flat_map(|sample| sample.to_le_bytes())));
    let flags =
        "-x c++ -Wall -Wextra -Werror -Ilib/src lib/examples/Listen/Listen.ino -o sketch -I";
    run(&scratch.path(""), Command::new("c++").args(flags.split(' ')).arg(fixture("device/c")));
    let printed =
        Command::new(scratch.path("sketch")).current_dir(scratch.path("")).output().unwrap();
    let first = |line: &str| line.split(' ').next().unwrap().to_owned();
    String::from_utf8(printed.stdout).unwrap().lines().map(first).collect()
}

#[test]
fn the_arduino_sketch_hears_keywords_and_halves_the_rate_for_a_model_at_8_khz() {
    assert_eq!(listen("sound-events", &words()), ["yes", "no"]);
    let clips = Vec::from_iter(words().chunks(24_000).flat_map(|clip| clip[..15_872].to_vec()));
    assert_eq!(listen("sound", &clips), ["yes", "stop", "no"]);
}
