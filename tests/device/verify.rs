//! `tinytwin verify` and `firmware-example/run`, on trained models.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serialport::{SerialPort, TTYPort};
use tinytwin::internal::verify::{Device, Error, Input, Verifier};
use tinytwin::settings::Core;
use tinytwin_runtime::internal::format::Head;

use crate::firmware::{DEFAULT_TARGET_DIR, Emulator, PATIENCE, build, file_of, folder, harness};
use crate::support::Scratch;
use crate::synthetic::{DIGITS, Recipe};

fn trained(set: &str, settings: &str) -> Scratch {
    let scratch = Scratch::with(set);
    scratch.ok(&format!("train train.csv -o a.model {settings}"));
    for board in Core::ALL {
        scratch.write(&format!("{board}.elf"), std::fs::read(harness(board)).unwrap());
    }
    scratch
}

const PAPER: &str = "--preset paper --rank 20 --gamma 0.5 --c1 1 --c3 0.01 --tau 1";

fn test_rows(scratch: &Scratch) -> usize {
    scratch.text("test.csv").lines().count() - 1
}

#[test]
fn trained_models_give_the_hosts_bits_on_every_board() {
    for (set, settings) in
        [("wine", PAPER), ("breast", "--budget 512"), ("airfoil", "--task regression --budget 512")]
    {
        let scratch = trained(set, settings);
        for board in Core::ALL {
            let device =
                format!("--firmware {board}.elf --board {board} --slot a.model --timeout 60");
            let report = scratch.json(&format!("verify a.model test.csv {device}"));
            assert_eq!(report["rows"], test_rows(&scratch));
            assert_eq!((&report["mismatches"], &report["source"]), (&0.into(), &"slot".into()));
        }
    }
}

#[test]
fn run_builds_the_firmware_and_reports() {
    let scratch = trained("breast", "--budget 512");
    let _turn = DEFAULT_TARGET_DIR.lock();
    let output = Command::new(folder().join("run"))
        .current_dir(scratch.path(""))
        .env("TINYTWIN", env!("CARGO_BIN_EXE_tinytwin"))
        .args(["m0", "a.model", "test.csv", "--json", "--integer", "--timeout", "60"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["rows"], test_rows(&scratch));
    assert_eq!((&report["mismatches"], &report["source"]), (&0.into(), &"built-in".into()));

    let estimate = &scratch.json("inspect a.model")["estimates"]["m0"];
    for key in ["flash_bytes", "ram_bytes"] {
        let ratio = report[key].as_f64().unwrap() / estimate[key].as_f64().unwrap();
        assert!((0.7..=1.0).contains(&ratio), "{report} {estimate}");
    }
    assert!(report["instructions_max"].as_u64().unwrap() > 100);
}

#[test]
fn run_gives_the_same_report_through_the_c_export() {
    let scratch = trained("breast", "--budget 512");
    let output = Command::new(folder().join("run"))
        .current_dir(scratch.path(""))
        .env("TINYTWIN", env!("CARGO_BIN_EXE_tinytwin"))
        .args("rv32 a.model test.csv --language c --json --integer --timeout 60".split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["rows"], &report["mismatches"]), (&test_rows(&scratch).into(), &0.into()));
    let estimate = &scratch.json("inspect a.model")["c_estimates"]["rv32"];
    for (measured, estimated) in [("flash_bytes", "code_bytes"), ("ram_bytes", "ram_bytes")] {
        let ratio = report[measured].as_f64().unwrap() / estimate[estimated].as_f64().unwrap();
        assert!((0.5..1.25).contains(&ratio), "{report} {estimate}");
    }
    assert!(report["instructions_max"].as_u64().unwrap() > 100);
}

#[test]
fn failures_name_their_cause() {
    let scratch = trained("iris", PAPER);
    let verify =
        |status, device: &str| scratch.exits(status, &format!("verify a.model test.csv {device}"));
    let m0 = "--firmware m0.elf --board m0 --timeout 60";
    scratch.write("other.model", DIGITS.build().model().as_bytes());
    assert!(verify(1, &format!("{m0} --slot other.model")).contains("has a different model"));
    let message = verify(1, m0);
    assert!(message.contains("different model") && message.contains("blank"), "{message}");
    assert!(verify(1, &format!("{m0} --slot a.model --integer")).contains("not a whole number"));
    assert!(verify(1, "--firmware m0.elf --board rv32").contains("not an ELF file for the rv32"));
    assert!(verify(1, "--firmware m4f.elf --board m0 --timeout 60").contains("QEMU stopped"));
    assert!(verify(1, "--port ./absent").contains("absent"));
    verify(2, "");
    verify(2, "--firmware m0.elf");
    verify(2, &format!("{m0} --port ./absent"));

    // This program never speaks the protocol.
    scratch
        .write("mute.elf", std::fs::read(build(Core::M0, "classify", "int f32 window")).unwrap());
    assert!(verify(1, "--firmware mute.elf --board m0 --timeout 0.5").contains("timed out"));
}

/// The harness with `model` in its slot, and the pseudo-terminal that its UART is on.
fn on_a_port(model: &Path) -> (Emulator, String) {
    let mut command = Emulator::command(Core::M0, &harness(Core::M0), model);
    let mut qemu = Emulator(command.args(["-serial", "pty"]).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(qemu.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let port = line.split(' ').find(|word| word.starts_with("/dev/")).unwrap().into();
    (qemu, port)
}

#[test]
fn a_serial_port_works_run_after_run() {
    let scratch = trained("iris", PAPER);
    let (_qemu, port) = on_a_port(&scratch.path("a.model"));
    for _ in 0..2 {
        let report = scratch.json(&format!("verify a.model test.csv --port {port} --timeout 60"));
        assert_eq!(report["rows"], test_rows(&scratch));
        assert_eq!(report["mismatches"], 0);
        assert!(report["instructions_max"].is_null());
    }
}

#[test]
fn a_device_that_hangs_gives_a_time_out() {
    let (file, rows) = (DIGITS.build(), DIGITS.rows(2));
    let slot = file_of(file.model().as_bytes());
    let (qemu, port) = on_a_port(slot.path());
    let device = Device::open(&port, 115_200).unwrap();
    let mut verifier = Verifier::new(device, file.model(), Duration::from_secs(6)).unwrap();
    verifier.check(&rows[0], Input::Float).unwrap();
    let stop = Command::new("sh").args(["-c", &format!("kill -STOP {}", qemu.0.id())]).status();
    assert!(stop.unwrap().success());
    let error = verifier.check(&rows[1], Input::Float).unwrap_err();
    assert!(matches!(error, Error::Hung { row: 2, .. }), "{error}");
}

/// The two models have the same checksum, so only comparing answers can tell them apart.
#[test]
fn a_wrong_answer_is_a_mismatch() {
    let recipe = Recipe { rank: 9, head: Head::Regression { offset: 0.0 }, ..DIGITS };
    let (file, twin) = (recipe.build(), recipe.with_same_checksum());
    let slot = file_of(twin.model().as_bytes());
    let device = Device::emulate(Core::M4f, &harness(Core::M4f), Some(slot.path())).unwrap();
    let mut verifier = Verifier::new(device, file.model(), PATIENCE).unwrap();
    recipe.rows(4).iter().for_each(|row| verifier.check(row, Input::Float).unwrap());
    let report = verifier.report();
    assert_eq!((report.rows, report.mismatches), (4, 4));
    assert!(report.first_mismatch.as_ref().unwrap().starts_with("row 1: "));
}

#[test]
fn a_model_that_fails_its_self_test_is_neither_exported_nor_described() {
    let scratch = Scratch::new();
    scratch.write("m", DIGITS.with_wrong_self_test());
    for command in ["inspect m", "export m -o m.h"] {
        assert!(scratch.exits(1, command).contains("m: self-test failed"));
    }
}

/// A Mega 2560's bootloader takes any byte in its first two seconds for an upload, and an ESP32-S3 waits for RTS.
#[test]
fn a_port_is_opened_with_rts_and_then_left_silent_while_the_board_boots() {
    let scratch = Scratch::with("iris");
    scratch.write("m", std::fs::read(crate::firmware::folder().join("iris.model")).unwrap());
    let spy = crate::support::fixture("device/c/modem_lines.c");
    crate::arduino::run(
        &scratch.path(""),
        Command::new("cc").args(["-shared", "-fPIC", "-o", "spy.so"]).arg(spy),
    );
    let (mut board, port) = TTYPort::pair().unwrap();
    board.set_timeout(PATIENCE).unwrap();
    let mut command =
        scratch.command(&format!("verify m test.csv --timeout 1 --port {}", port.name().unwrap()));
    let start = Instant::now();
    let child =
        command.env("LD_PRELOAD", scratch.path("spy.so")).stderr(Stdio::piped()).spawn().unwrap();
    board.read_exact(&mut [0]).unwrap();
    assert!(start.elapsed() >= Duration::from_secs(2));
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("DTR is raised") && said.contains("RTS is raised"), "{said}");
}
