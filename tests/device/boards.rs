//! The Pico's UF2, and its core's cycles, under rp2040js.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::{fs, thread};

use serde_json::Value;
use serialport::{SerialPort, TTYPort};
use tinytwin::settings::Core;

use crate::arduino::run;
use crate::firmware::{DEFAULT_TARGET_DIR, Emulator, PATIENCE, folder};
use crate::support::{FIXED_RECIPE, Scratch, fixture};

#[test]
fn a_pico_records_takes_a_model_and_gives_the_hosts_answers() {
    let (scratch, turn) = (Scratch::new(), DEFAULT_TARGET_DIR.lock());
    run(&scratch.path(""), Command::new(folder().join("pico/uf2")).arg("pico.uf2"));
    drop(turn);
    // One exercise and then another, so that the answers change.
    let [first, second] = ["ROW", "PEN"].map(|class| {
        fs::read_to_string(fixture(&format!("../examples/watch/test/{class}.s9.csv"))).unwrap()
    });
    scratch.write("played.csv", first + second.split_once('\n').unwrap().1);
    let mut simulator = Command::new(folder().join("simulator/pico.js"));
    simulator.current_dir(scratch.path("")).args(["pico.uf2", "played.csv"]);
    let mut pico =
        Emulator(simulator.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let (mut line, mut port) = TTYPort::pair().unwrap();
    [&mut line, &mut port].into_iter().for_each(|end| end.set_timeout(10 * PATIENCE).unwrap());
    let (mut back, mut input) = (line.try_clone_native().unwrap(), pico.0.stdin.take().unwrap());
    let mut output = pico.0.stdout.take().unwrap();
    thread::spawn(move || io::copy(&mut line, &mut input));
    thread::spawn(move || io::copy(&mut output, &mut back));
    let on_port = format!("--port {}", port.name().unwrap());

    // The recording repeats after 800 samples, so its times say which each one is.
    scratch.ok(&format!("record both {on_port} --rows 800"));
    let (recorded, mut samples) = (scratch.text("both.1.csv"), vec![""; 800]);
    for (time, readings) in recorded.lines().map(|row| row.split_once(' ').unwrap()) {
        samples[time["time_ms:".len()..].parse::<usize>().unwrap() / 20 % 800] = readings;
    }
    assert!(
        samples[0].starts_with("ax:0.534 ay:0.047") && !samples.contains(&""),
        "{}",
        samples[0]
    );

    let (data, flags) = (fixture("../examples/watch/test"), "--window 32 --front listed");
    scratch.ok(&format!("train {} {flags} --rate 200 {FIXED_RECIPE} -o fast", data.display()));
    let refusal = scratch.exits(1, &format!("send fast {on_port} --timeout 60"));
    assert!(refusal.contains("refused"), "{refusal}");

    for (golden, answers) in [("listed", 16), ("filters", 4)] {
        scratch.write("m", fs::read(fixture(&format!("golden/{golden}.model"))).unwrap());
        let checksum = scratch.json(&format!("send m {on_port} --timeout 60"))["checksum"].clone();
        let length = scratch.json("inspect m")["window"]["length"].as_u64().unwrap() as usize;
        let lines = BufReader::new(&mut port).lines().map(Result::unwrap);
        let answer = |line: String| {
            let (time, class) = line.split_once(" ms: ")?;
            Some((time.parse::<usize>().ok()? / 20, class.to_owned()))
        };
        let heard = Vec::from_iter(lines.filter_map(answer).take(answers));
        for (last, class) in &heard {
            let window = (last + 1 - length..=*last).map(|at| samples[at % 800].to_owned() + "\n");
            scratch.write("window.csv", String::from_iter(window));
            assert_eq!(scratch.ok("predict m window.csv").trim(), class, "{checksum} at {last}");
        }
        assert!(answers < 16 || heard.iter().any(|(_, class)| *class != heard[0].1), "{heard:?}");
    }
}

#[test]
#[ignore = "a long measurement, which benches/costs runs"]
fn the_printed_time_is_near_the_simulated_cycles() {
    for (golden, data) in [
        ("projected", "data/wine-test.csv"),
        ("listed", "../examples/watch/test/ROW.s9.csv"),
        ("sound", "../examples/words/test/yes.189cbabe.wav"),
    ] {
        let (scratch, model) = (Scratch::new(), fixture(&format!("golden/{golden}.model")));
        let mut command = Command::new(folder().join("run"));
        command.arg("pico").args([&model, &fixture(data)]).args(["--json", "--timeout", "60"]);
        let _turn = DEFAULT_TARGET_DIR.lock();
        let output = command.env("TINYTWIN", env!("CARGO_BIN_EXE_tinytwin")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let about = scratch.json(&format!("inspect {}", model.display()));
        let printed = Core::M0.cycles(about["estimates"]["m0"]["instructions"].as_u64().unwrap());
        let ratio = printed / report["cycles_max"].as_f64().unwrap();
        assert!((0.85..1.15).contains(&ratio), "{golden}: {ratio}");
    }
}
