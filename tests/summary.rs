//! What `train` prints, and its short help.

use crate::support::{FIXED_RECIPE, Scratch};

#[test]
fn many_classes_still_get_a_dozen_lines_that_lead_with_what_to_expect() {
    let scratch = Scratch::new();
    let row = |n: u32| format!("{}.{},{}.5,c{}\n", n % 27, n % 7, n * n % 11, n % 27);
    scratch.write("rows.csv", String::from_iter((0..540).map(row)));
    let train = format!("train rows.csv {FIXED_RECIPE} --flash 8KB --ram 2KB -o m");
    let (said, told) = (scratch.ok(&train), scratch.json(&train));
    let lines = Vec::from_iter(said.lines());
    assert!(lines.len() <= 12 && lines[0].starts_with("Expect an accuracy of about"), "{said}");
    assert!(lines.last().unwrap().starts_with("Next: "), "{said}");
    for (flag, key, limit) in [("--flash", "flash_bytes", 8192.0), ("--ram", "ram_bytes", 2048.0)] {
        let share = format!("{:.0}% of {flag}", 100.0 * told[key].as_f64().unwrap() / limit);
        assert!(said.contains(&share), "{share} is not in {said}");
    }
    let has_four_digits = |before: &str| before.chars().rev().nth(2) == Some('.');
    assert!(
        !said.contains("--gamma") && !said.split_terminator('%').any(has_four_digits),
        "{said}"
    );

    let verbose = scratch.ok(&format!("{train} --verbose"));
    for part in ["Chose --", " c26 ", "Validation accuracy", lines[0]] {
        assert!(verbose.contains(part), "{part} is not in {verbose}");
    }
}

#[test]
fn the_short_help_has_only_the_everyday_flags() {
    let scratch = Scratch::new();
    let [short, long] = ["train -h", "train --help"].map(|command| scratch.ok(command));
    let flags = short.lines().filter(|line| line.trim_start().starts_with('-')).count();
    assert!(flags <= 16 && short.contains("--label") && short.contains("--flash"), "{short}");
    assert!(!short.contains("--gamma") && long.contains("--gamma"));
}

#[test]
fn a_known_rate_gives_seconds_and_hertz() {
    let scratch = Scratch::with_examples();
    let said =
        scratch.ok("train examples/fan/healthy --task anomaly --window 128 --rate 1000 -o m");
    assert!(said.contains("every 64 ms, from the last 128 ms"), "{said}");
    let causes = scratch.ok("predict m examples/fan/friday.csv --scores");
    let band = causes.lines().last().unwrap().split_once("strong at ").unwrap().1;
    let ends = band.strip_suffix(" Hz").unwrap().split(" to ").map(|end| end.parse().unwrap());
    // The simulated fault is a tone at 310 Hz.
    let [low, high]: [f64; 2] = Vec::from_iter(ends).try_into().unwrap();
    assert!(low <= 310.0 && (310.0..360.0).contains(&high), "{band}");
    assert!(scratch.ok("inspect m").contains(" Hz"));
}
