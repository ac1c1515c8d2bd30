//! Finding a model's columns in the files given to `predict` and `eval`.

use crate::files::{lines, mentions};
use crate::support::{Scratch, fixture};

const ROWS: usize = 60;
const NAMES: [&str; 3] = ["vibration_amplitude", "bearing_temperature", "motor_current_draw"];

/// Each class is high in a feature of its own, so that any two swapped columns change the answers.
fn cell(column: &str, row: usize) -> String {
    match NAMES.iter().position(|name| name.eq_ignore_ascii_case(column)) {
        Some(feature) => {
            format!("{}.{}", if row % 3 == feature { 9 } else { 1 }, (row * 7 + feature) % 10)
        }
        None if column == "timestamp" => (5000 + 10 * row).to_string(),
        None if column == "spare" => format!("{}.5", row * 13 % 17),
        None => (row % 3).to_string(),
    }
}

/// `columns` has a letter for each: the features a, b and c, t for time, s for spare and l for label.
fn table(columns: &str, header: bool) -> String {
    let name = |letter: char| match letter {
        't' => "timestamp",
        's' => "spare",
        'l' => "fault_code",
        feature => NAMES[feature as usize - 'a' as usize],
    };
    let line = |cell: &dyn Fn(&str) -> String| {
        columns.chars().map(|c| cell(name(c))).collect::<Vec<_>>().join(",")
    };
    let header = if header { line(&|name| name.into()) + "\n" } else { String::new() };
    header + &lines(ROWS, |row| line(&|name| cell(name, row)))
}

fn trained(text: &str, flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("train.csv", text);
    scratch.ok(&format!("train train.csv -o m --steps 50 {flags}"));
    scratch
}

#[track_caller]
fn reads(scratch: &Scratch, text: &str, labelled: bool) {
    scratch.write("new.csv", text);
    assert_eq!(scratch.ok("predict m new.csv"), lines(ROWS, |row| (row % 3).to_string()), "{text}");
    if labelled {
        assert_eq!(scratch.json("eval m new.csv")["accuracy"], 1.0, "{text}");
    } else {
        mentions(&scratch.exits(1, "eval m new.csv"), &["new.csv", "--label"]);
    }
}

#[test]
fn columns_are_matched_by_stored_names_and_by_a_fingerprint() {
    for (budget, full) in [("4KB", true), ("512", false)] {
        let scratch = trained(&table("tabscl", true), &format!("--ignore spare --budget {budget}"));
        let stored = scratch.json("inspect m")["sections"]["column_names"].as_u64().unwrap();
        assert_eq!(stored > 50, full);
        for columns in
            ["tabscl", "abc", "cab", "lcba", "sbtca", "bcal", "lsctab", "labsct", "tablcs"]
        {
            reads(&scratch, &table(columns, true), columns.contains('l'));
        }
        reads(&scratch, &table("cbal", true).to_uppercase(), true);
        for columns in ["abl", "tabsl", "asb"] {
            scratch.write("new.csv", table(columns, true));
            let error = scratch.exits(1, "predict m new.csv");
            mentions(&error, &["new.csv", if full { NAMES[2] } else { "missing" }]);
        }
    }
}

#[test]
fn a_target_may_change_places_with_a_clock() {
    let scratch = trained(&table("tabcl", true), "--task regression --budget 4KB");
    scratch.write("new.csv", table("lcbat", true));
    assert_eq!(scratch.json("eval m new.csv"), scratch.json("eval m train.csv"));
}

#[test]
fn a_row_of_dashes_for_units_gets_no_answer() {
    let scratch = Scratch::with("iris");
    scratch.write("m", std::fs::read(fixture("golden/f32.model")).unwrap());
    scratch.write("units.csv", scratch.text("test.csv").replacen('\n', "\n-,,-,-,-\n", 1));
    assert_eq!(scratch.ok("predict m units.csv"), scratch.ok("predict m test.csv"));
}

#[test]
fn headerless_files_follow_the_training_layout() {
    let scratch = trained(&table("tlabc", false), "--label 2 --budget 1KB");
    for columns in ["tlabc", "tabc", "abc", "abcl"] {
        reads(&scratch, &table(columns, false), columns.contains('l'));
    }
    scratch.write("new.csv", table("ab", false));
    mentions(&scratch.exits(1, "predict m new.csv"), &["2 columns", "3 features"]);
}

#[test]
fn predict_answers_every_row_and_eval_counts_labels_that_are_new() {
    let scratch = trained(&table("abcl", true), "--budget 1KB");
    // The median of each feature is one of its low readings.
    scratch.write("new.csv", "9,?,1,0\n1,9,NA,\n,1,9,2.0\n9,1,1,7\n");
    assert_eq!(scratch.ok("predict m new.csv"), "0\n1\n2\n0\n");
    let result = scratch.json("eval m new.csv");
    assert_eq!((&result["rows"], &result["classes"][3]), (&3.into(), &"7".into()));

    scratch.write("one.csv", "1,9,1");
    let input = std::fs::File::open(scratch.path("one.csv")).unwrap();
    assert_eq!(scratch.command("predict m -").stdin(input).output().unwrap().stdout, b"1\n");
    scratch.write("sparse", "2 1:1 2:1 3:9\n0 1:9 2:1\n");
    scratch.write("dense", "1,1,9\n9,1,0\n");
    assert_eq!(scratch.ok("predict --raw m sparse"), scratch.ok("predict --raw m dense"));
    scratch.write("by-name/1.today.csv", "1,9,1\n");
    assert_eq!(scratch.json("eval m by-name")["accuracy"], 1.0);
}
