//! `tinytwin send` and the example firmware, on QEMU's pseudo-terminal. `tests/updates.rs` cuts the power.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use serialport::{SerialPort, TTYPort};
use tinytwin::internal::verify::{Device, Error, send};
use tinytwin::settings::Core;
use tinytwin_runtime::internal::wire;

use crate::arduino::run;
use crate::examples::converse_with;
use crate::firmware::{Emulator, PATIENCE, build, folder, harness};
use crate::support::Scratch;
use crate::synthetic::{DIGITS, Recipe};

/// Like the firmware's built-in model, these take four readings.
const FOUR: Recipe = Recipe { inputs: 4, ..DIGITS };

fn rust_firmware(board: Core) -> std::path::PathBuf {
    build(board, "update", "int f32 window update")
}

/// A board whose UART is on a pseudo-terminal.
struct Bench {
    qemu: Emulator,
    port: String,
    /// QEMU takes up to a second to notice a terminal that was closed and opened again.
    _held: std::fs::File,
}

impl Bench {
    fn start(board: Core, image: &Path) -> Self {
        let mut command = board.emulator();
        command.arg("-kernel").arg(image).args(["-serial", "pty", "-monitor", "stdio"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut qemu = Emulator(command.spawn().unwrap());
        let mut lines = BufReader::new(qemu.0.stdout.as_mut().unwrap()).lines();
        let port =
            |line: String| line.split(' ').find(|w| w.starts_with("/dev/")).map(String::from);
        let port = lines.find_map(|line| port(line.unwrap())).unwrap();
        Self { qemu, _held: std::fs::File::open(&port).unwrap(), port }
    }

    /// Returns once QEMU has reset the board, which loses all but its flash.
    fn reset(&mut self) {
        let process = &mut self.qemu.0;
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        // The reset comes after its command has returned, and before the second reply.
        for command in ["system_reset\ninfo status\n", "info status\n"] {
            process.stdin.as_mut().unwrap().write_all(command.as_bytes()).unwrap();
            lines.find(|line| line.as_ref().unwrap().contains("VM status")).unwrap().unwrap();
        }
    }

    fn command(&self, words: &str) -> String {
        format!("{words} --port {} --timeout 60", self.port)
    }
}

fn updates_survive_a_reset_and_refusals(image: &Path) {
    let scratch = Scratch::with("iris");
    let files = [FOUR, Recipe { rank: 200, ..FOUR }, Recipe { rank: 9, ..FOUR }].map(|r| r.build());
    let mut bench = Bench::start(Core::M0, image);
    let mut previous = serde_json::Value::Null;
    scratch.write("rows.csv", "1,2,3,4\n50,-7,0,12\n9,9,9,9\n");
    let runs_it = |bench: &Bench| {
        let report = scratch.json(&bench.command("verify a.model rows.csv"));
        assert_eq!((&report["rows"], &report["mismatches"]), (&3.into(), &0.into()));
    };
    for file in &files {
        scratch.write("a.model", file.model().as_bytes());
        let first = if previous.is_null() { "--new-classes" } else { "" };
        let report = scratch.json(&bench.command(&format!("send a.model {first}")));
        assert_eq!(report["checksum"], format!("{:08x}", file.model().checksum()));
        assert_eq!(report["previous"], previous);
        previous = report["checksum"].clone();
        runs_it(&bench);
    }
    scratch.write("iris.model", std::fs::read(folder().join("iris.model")).unwrap());
    assert!(
        scratch
            .exits(1, &bench.command("send iris.model"))
            .contains("other names or another order")
    );
    for (bytes, reason) in [
        (DIGITS.build().model().as_bytes().to_vec(), "takes 16 readings, and the firmware has 4"),
        (
            Recipe { window: Some((10, 5)), projected: Some(6), ..FOUR }
                .build()
                .model()
                .as_bytes()
                .into(),
            "windows",
        ),
    ] {
        scratch.write("b.model", bytes);
        let message = scratch.exits(1, &bench.command("send b.model"));
        assert!(message.contains("refused") && message.contains(reason), "{message}");
    }
    bench.reset();
    runs_it(&bench);
}

#[test]
fn the_rust_firmware_takes_models_from_the_command() {
    updates_survive_a_reset_and_refusals(&rust_firmware(Core::M0));
}

#[test]
fn the_c_firmware_takes_models_from_the_command() {
    let scratch = Scratch::new();
    let mut compiler = Command::new(folder().join("c/build"));
    compiler.args(["m0", "update"]).arg(scratch.path("update.elf"));
    assert!(compiler.args(["-Wall", "-Wextra", "-Werror"]).status().unwrap().success());
    updates_survive_a_reset_and_refusals(&scratch.path("update.elf"));
}

#[test]
fn a_board_whose_flash_is_ram_takes_a_model() {
    let mut device = Device::emulate(Core::Rv32, &rust_firmware(Core::Rv32), None).unwrap();
    let files = [FOUR.build(), Recipe { rank: 600, ..FOUR }.build()];
    // The built-in model's classes count until there is another.
    let refusal = send(&mut device, &files[0].model(), false, PATIENCE, drop);
    assert!(matches!(refusal, Err(Error::OtherClasses)));
    let mut sent = 0;
    let mut send =
        |at: usize| send(&mut device, &files[at].model(), at == 0, PATIENCE, |len| sent += len);
    assert_eq!(send(0).unwrap(), None);
    assert_eq!(send(1).unwrap(), Some(files[0].model().checksum()));
    assert_eq!(sent, files.iter().map(|file| file.model().as_bytes().len()).sum::<usize>());
}

#[test]
fn the_guards_outlive_the_interrupt_of_a_torn_word() {
    let rust = build(Core::M4f, "guards", "int guards");
    assert_eq!(converse_with(Core::M4f, &rust, &[0], "", 3), ["old", "new", "new"]);

    let scratch = Scratch::new();
    let flags = "-mthumb -mcpu=cortex-m4 -Os -nostdlib -Wall -Wextra -Werror -Ic -I../c ../tests/device/c/guards.c \
        ../c/update/store.c c/board/start.c c/board/m4f.c -Tmemory/m4f.x -Tc/board/sections.x -o";
    run(
        &folder(),
        Command::new("arm-none-eabi-gcc").args(flags.split(' ')).arg(scratch.path("elf")),
    );
    assert_eq!(converse_with(Core::M4f, &scratch.path("elf"), &[0], "", 1), ["11111"]);
}

/// Passes bytes on until either end closes, and damages the frames that are picked.
fn relay(from: impl Read, mut to: impl Write, damaged: impl Fn(&[u8]) -> bool) {
    for frame in BufReader::new(from).split(wire::END).map_while(Result::ok) {
        let noise = if damaged(&frame) { &[1][..] } else { &[] };
        if to.write_all(&[noise, &frame, &[wire::END]].concat()).is_err() {
            return;
        }
    }
}

/// Picks the first frame that starts with these words.
fn first(words: &[u32]) -> impl Fn(&[u8]) -> bool + use<> {
    let start = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let is_done = std::cell::Cell::new(false);
    move |frame| frame.starts_with(&start) && !is_done.replace(true)
}

#[test]
fn a_damaged_request_and_a_lost_reply_are_repeated() {
    let (board, file) = (Core::M0, FOUR.build());
    let mut command = board.emulator();
    command.arg("-kernel").arg(rust_firmware(board)).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.args(["-chardev", "stdio,id=uart,signal=off", "-serial", "chardev:uart"]);
    let mut qemu = Emulator(command.spawn().unwrap());
    let (mut line, port) = TTYPort::pair().unwrap();
    line.set_timeout(PATIENCE).unwrap();
    let (back, input) = (line.try_clone_native().unwrap(), qemu.0.stdin.take().unwrap());
    let output = qemu.0.stdout.take().unwrap();
    thread::spawn(move || relay(line, input, first(&[wire::PIECE])));
    thread::spawn(move || relay(output, back, first(&[wire::OUTCOME, wire::FINISH])));

    let mut device = Device::open(&port.name().unwrap(), 115_200).unwrap();
    let (timeout, start) = (Duration::from_secs(3), std::time::Instant::now());
    assert_eq!(send(&mut device, &file.model(), true, timeout, drop).unwrap(), None);
    assert!(start.elapsed() >= timeout);
    let held = send(&mut device, &file.model(), false, PATIENCE, drop).unwrap();
    assert_eq!(held, Some(file.model().checksum()));
}

#[test]
fn failures_to_send_name_their_cause() {
    let scratch = Scratch::new();
    scratch.write("a.model", FOUR.build().model().as_bytes());
    let bench = Bench::start(Core::M0, &harness(Core::M0));
    let message = scratch.exits(1, &bench.command("send a.model"));
    assert!(message.contains("does not take updates"), "{message}");
    assert!(scratch.exits(1, "send a.model --port ./absent").contains("absent"));
    scratch.exits(2, "send a.model");
}
