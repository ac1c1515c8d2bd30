//! The example programs, as someone at a serial terminal would use them.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use tinytwin::Model;
use tinytwin::settings::Core;

use crate::firmware::{Emulator, PATIENCE, build, file_of, folder};
use crate::lists::{EVERY_KIND, Listing};
use crate::synthetic::{DIGITS, GESTURES, Recipe};

/// [`converse_with`] one of the example programs.
fn converse(board: Core, program: &str, slot: &[u8], input: &str, lines: usize) -> Vec<String> {
    converse_with(board, &build(board, program, "int f32 window"), slot, input, lines)
}

/// Boots `image` with `slot` in its slot, types `input`, and returns the first `lines` lines.
pub fn converse_with(
    board: Core,
    image: &Path,
    slot: &[u8],
    input: &str,
    lines: usize,
) -> Vec<String> {
    let slot = file_of(slot);
    talk_to(&mut Emulator::command(board, image, slot.path()), input, lines)
}

/// The same for any emulator's `command`.
pub fn talk_to(command: &mut Command, input: &str, lines: usize) -> Vec<String> {
    command.args(["-serial", "stdio"]).stdin(Stdio::piped());
    let mut qemu = Emulator(command.spawn().unwrap());
    let (sender, receiver) = mpsc::channel();
    let output = BufReader::new(qemu.0.stdout.take().unwrap());
    std::thread::spawn(move || {
        output.lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
    });
    let next = |_| {
        let line: String = receiver.recv_timeout(PATIENCE).unwrap();
        if line.contains("is ready") {
            qemu.0.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
        }
        line
    };
    (0..lines).map(next).collect()
}

pub fn typed(readings: &[f32], per_line: usize) -> String {
    let line = |row: &[f32]| row.iter().map(f32::to_string).collect::<Vec<_>>().join(", ") + "\r\n";
    readings.chunks(per_line).map(line).collect()
}

fn answer(model: tinytwin_runtime::Model, readings: &[f32]) -> String {
    let mut work = vec![0; model.work_len()];
    let answer = model.predict(readings, &mut work).unwrap();
    if answer.unknown { "unknown" } else { model.class_name(answer.class).unwrap() }.into()
}

#[test]
fn classify_answers_lines_with_the_slots_model() {
    let (file, rows) = (DIGITS.build(), DIGITS.rows(6));
    let input = typed(&rows.concat(), 16) + "1 2\nten\n";
    let checksum = file.model().checksum();
    let mut expected = vec![format!("model {checksum:08x} is ready for 16 readings a line")];
    expected.extend(rows.iter().map(|row| answer(file.model(), row)));
    expected.push("error: the model takes 16 features, not 2".into());
    expected.push("error: not a line of numbers".into());
    for board in Core::ALL {
        assert_eq!(converse(board, "classify", file.model().as_bytes(), &input, 9), expected);
    }
}

#[test]
fn a_bad_slot_falls_back_and_says_why() {
    let good = DIGITS.build().model().as_bytes().to_vec();
    let erased = |written: usize| [&good[..written], &vec![0xFF; 2048 - written]].concat();
    let mut flipped = good.clone();
    flipped[500] ^= 4;
    let built_in = Model::open(folder().join("iris.model")).unwrap();
    let expected = answer(built_in.runtime(), &[5.1, 3.5, 1.4, 0.2]);
    for (slot, reason) in [
        (vec![0; 64], "blank"),
        (erased(0), "blank"),
        (erased(4), "cut short"),
        (erased(good.len() / 2), "corrupted"),
        (flipped, "corrupted"),
        (b"other firmware's settings".to_vec(), "not a tinytwin model"),
        (DIGITS.with_wrong_self_test(), "self-test failed"),
    ] {
        for board in Core::ALL {
            let lines = converse(board, "classify", &slot, "5.1,3.5,1.4,0.2\n", 3);
            assert!(lines[0].starts_with("using the built-in model: "), "{lines:?}");
            assert!(lines[0].contains(reason), "{lines:?}");
            assert_eq!(lines[2], expected);
        }
    }
}

#[test]
fn stream_answers_at_each_hop() {
    let recipe = Recipe { inputs: 3, window: Some((10, 5)), kept: 20, ..DIGITS };
    let (file, windows) = (recipe.build(), recipe.rows(5));
    let input = typed(&[&windows[0][..], &windows[2], &windows[4]].concat(), 3);
    let expected: Vec<_> = windows.iter().map(|window| answer(file.model(), window)).collect();
    assert_eq!(converse(Core::M0, "stream", file.model().as_bytes(), &input, 6)[1..], expected);
}

/// The program's made-up sensor, as its source defines it.
fn sawtooth(time: usize, channel: usize) -> f32 {
    (time * (channel + 3) * 97 % 2_003) as f32 - 1_000.0
}

#[test]
fn a_timer_interrupt_pushes_while_the_main_loop_answers_or_reports_an_overrun() {
    let listed = Some(Listing { features: 13, halvings: 1, ..EVERY_KIND });
    let recipe = Recipe { inputs: 3, window: Some((24, 10)), listed, ..GESTURES };
    let file = recipe.build();
    let mut work = vec![0; file.model().work_len()];
    for board in Core::ALL {
        let lines = converse(board, "interrupt", file.model().as_bytes(), "", 12);
        let (mut window, mut overruns) = (0, 0);
        for line in &lines[1..] {
            if let Some(lost) = line.strip_prefix("overrun, windows lost: ") {
                (window, overruns) = (window + lost.parse::<usize>().unwrap(), overruns + 1);
                continue;
            }
            let readings: Vec<f32> =
                (0..3 * 24).map(|at| sawtooth(10 * window + at / 3, at % 3)).collect();
            let answer = file.model().predict(&readings, &mut work).unwrap();
            let (name, margin) = (file.model().class_name(answer.class).unwrap(), answer.margin());
            assert_eq!(*line, format!("window {window}: {name} by {margin}"), "{board}: {lines:?}");
            window += 1;
        }
        assert!((1..=5).contains(&overruns), "{board}: {lines:?}");
    }
}

#[test]
fn micromath_vectors_are_readings_in_axis_order() {
    let recipe = Recipe { inputs: 6, ..DIGITS };
    let (file, mut work) = (recipe.build(), [0; 128]);
    let sensors = [(10, 20, 30).into(), (70i16, 80, 90).into()];
    let outputs = file.model().predict_axes(sensors, &mut work).unwrap().outputs().to_vec();
    assert_eq!(
        outputs,
        file.model().predict(&[10, 20, 30, 70, 80, 90], &mut work).unwrap().outputs()
    );
}
