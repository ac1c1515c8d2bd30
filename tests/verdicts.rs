//! `eval` as a judge: its range, `--baseline` and `--at-least`.

use std::fs;

use serde_json::json;

use crate::mishaps::with_model;
use crate::support::{FIXED_RECIPE, Scratch, fixture};

/// The vehicle data with a `good` model, and a `bad` one that learnt vans as buses.
fn with_two_models() -> Scratch {
    let scratch = Scratch::with("vehicle");
    scratch.write("spoilt.csv", scratch.text("train.csv").replace("van", "bus"));
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o good"));
    scratch.ok(&format!("train spoilt.csv {FIXED_RECIPE} -o bad"));
    scratch
}

#[test]
fn a_verdict_names_the_classes_and_the_costs_that_changed() {
    let scratch = with_two_models();
    let [bad, good] = ["bad", "good"].map(|model| scratch.json(&format!("eval {model} test.csv")));
    let cost = |model| scratch.json(&format!("inspect {model}"))["estimates"]["m4f"].clone();

    let told = scratch.json("eval good test.csv --baseline bad");
    let changes = &told["baseline"];
    assert_eq!((&told["verdict"], &told["accuracy"]), (&json!("better"), &good["accuracy"]));
    for (when, alone, cost) in [("before", &bad, cost("bad")), ("after", &good, cost("good"))] {
        let [paired, single] = [&changes["accuracy"][when], &alone["accuracy"]];
        assert!((paired.as_f64().unwrap() - single.as_f64().unwrap()).abs() < 1e-9);
        assert_eq!(changes["classes"]["van"][when], alone["recall"]["van"]);
        for key in ["flash_bytes", "ram_bytes", "instructions"] {
            assert_eq!(changes[key][when], cost[key]);
        }
    }
    assert_eq!(changes["classes_added"], json!(["van"]));

    let said = scratch.ok("eval bad test.csv --baseline good --report r.html");
    for part in ["Verdict: worse", "\"van\": recall went from", "only the baseline knows \"van\""] {
        assert!(said.contains(part), "{part} is not in {said}");
    }
    assert!(scratch.text("r.html").contains("Verdict: worse than the baseline"));

    assert_eq!(scratch.json("eval good test.csv --baseline good")["verdict"], "undecided");
    // The same two models, on too few rows to tell them apart.
    let few = Vec::from_iter(scratch.text("test.csv").lines().step_by(25).map(String::from));
    scratch.write("few.csv", few.join("\n"));
    assert_eq!(scratch.json("eval good few.csv --baseline bad")["verdict"], "undecided");
}

#[test]
fn a_range_holds_the_accuracy_and_narrows_with_more_rows() {
    let scratch = Scratch::with("vehicle");
    scratch.ok(&format!("train test.csv {FIXED_RECIPE} -o m"));
    let [few, many] = ["test.csv", "train.csv"].map(|data| {
        let told = scratch.json(&format!("eval m {data}"));
        let [least, most] = [0, 1].map(|end| told["accuracy_interval"][end].as_f64().unwrap());
        let (share, rows) = (told["accuracy"].as_f64().unwrap(), told["rows"].as_f64().unwrap());
        // Two binomial samples of this size, nine times in ten.
        let plain = 2.0 * 1.645 * (2.0 * share * (1.0 - share) / rows).sqrt();
        assert!((least..most).contains(&share), "{told}");
        assert!((0.9..2.0).contains(&((most - least) / plain)), "{least} to {most}, {plain}");
        most - least
    });
    assert!(many < few);
    assert!(scratch.ok("eval m train.csv").contains("On as much new data again, expect accuracy"));
}

/// Stored models, their test data under `tests/`, and the figure that `--at-least` bounds.
const TASKS: [[&str; 3]; 4] = [
    ["twin", "data/iris-test.csv", "accuracy"],
    ["regression", "data/airfoil-test.csv", "r2"],
    ["events", "../examples/gestures/tuesday.csv", "f1"],
    ["anomaly-windowed", "../examples/fan/friday.csv", "auc"],
];

#[test]
fn every_task_fails_a_build_below_its_floor_and_ties_with_itself() {
    let scratch = Scratch::new();
    for [model, data, key] in TASKS {
        scratch.write("m", fs::read(fixture(&format!("golden/{model}.model"))).unwrap());
        let rows = fs::read_to_string(fixture(data)).unwrap();
        scratch.write("test.csv", rows.replacen("setosa", "virginica", 3).replace("lift", "shake"));
        let figure = scratch.json("eval m test.csv")[key].as_f64().unwrap();
        assert!((0.3..0.99).contains(&figure), "{model}: {figure}");
        scratch.ok(&format!("eval m test.csv --at-least {}", figure - 0.005));

        let above = format!("{}%", 100.0 * figure + 0.5);
        let failed =
            scratch.run(&format!("eval m test.csv --json --baseline m --at-least {above}"));
        assert_eq!(failed.status.code(), Some(1), "{model}");
        assert!(String::from_utf8_lossy(&failed.stderr).contains("--at-least"));
        let told: serde_json::Value = serde_json::from_slice(&failed.stdout).unwrap();
        assert_eq!((&told[key], &told["verdict"]), (&json!(figure), &json!("undecided")));
    }
}

#[test]
fn what_cannot_be_judged_is_refused() {
    let scratch = with_model();
    scratch.write("other", fs::read(fixture("golden/regression.model")).unwrap());
    assert!(!scratch.run("eval m test.csv --baseline other").status.success());
    scratch.exits(2, "eval m - --baseline m");
    scratch.exits(2, "eval m test.csv --at-least 150%");
    scratch.write("old", scratch.read("m"));
    scratch.exits(2, "eval m test.csv --baseline old --report old --force");

    // With no fault in the data, there is no AUC to pass.
    scratch.write("m", fs::read(fixture("golden/anomaly-windowed.model")).unwrap());
    let friday = fs::read_to_string(fixture("../examples/fan/friday.csv")).unwrap();
    scratch.write("healthy.csv", Vec::from_iter(friday.lines().take(1200)).join("\n"));
    scratch.ok("eval m healthy.csv");
    scratch.exits(1, "eval m healthy.csv --at-least 10%");
}

#[test]
fn the_json_has_what_standard_error_says() {
    let scratch = with_model();
    let test = scratch.text("test.csv").replacen("setosa", "", 1);
    scratch.write("test.csv", test);
    for command in
        ["eval m test.csv --force", &format!("train test.csv {FIXED_RECIPE} --refine off -o new")]
    {
        let output = scratch.run(&format!("{command} --json"));
        let told: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        for (key, prefix) in [("warnings", "warning: "), ("notes", "note: ")] {
            let mut printed = Vec::from_iter(said.lines().filter_map(|l| l.strip_prefix(prefix)));
            let mut listed: Vec<String> = serde_json::from_value(told[key].clone()).unwrap();
            printed.sort();
            listed.sort();
            assert!(!printed.is_empty() && printed == listed, "{command}: {said}{listed:?}");
        }
    }
}
