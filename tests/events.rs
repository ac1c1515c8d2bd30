//! `--task events`: one answer for each gesture, from uncut recordings and from captures.

use serde_json::Value;

use crate::files::mentions;
use crate::support::{Scratch, fixture};

const QUICK: &str = "--task events --budget 2KB --steps 200 --front listed";

/// The example's files, with its captures in `captures/`.
fn gestures() -> Scratch {
    let scratch = Scratch::new();
    let captures = ["circle", "lift", "none", "shake"].map(|class| format!("captures/{class}"));
    for name in captures.iter().map(String::as_str).chain(["monday", "tuesday"]) {
        let file = format!("{name}.csv");
        scratch.write(&file, std::fs::read(fixture("../examples/gestures").join(&file)).unwrap());
    }
    scratch
}

/// Each event of a labelled log: its first and last data rows, and its label.
fn truth(log: &str) -> Vec<(usize, usize, &str)> {
    let labels: Vec<&str> =
        log.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect();
    let (mut events, mut row) = (Vec::new(), 0);
    for run in labels.chunk_by(|a, b| a == b) {
        events.extend((run[0] != "none").then_some((row, row + run.len() - 1, run[0])));
        row += run.len();
    }
    events
}

/// The right answers among those that `predict` printed, and all of them.
fn score(printed: &str, log: &str, window: usize) -> (usize, usize) {
    let mut open = truth(log);
    let is_right = |line: &&str| {
        let (sample, label) = line.split_once(',').unwrap();
        let sample: usize = sample.parse().unwrap();
        let answers = |&(first, last, class): &(_, usize, &str)| {
            class == label && (first..=last + window).contains(&sample)
        };
        open.iter().position(answers).map(|at| open.remove(at)).is_some()
    };
    (printed.lines().filter(is_right).count(), printed.lines().count())
}

fn window(scratch: &Scratch) -> usize {
    scratch.json("inspect m")["window"]["length"].as_u64().unwrap() as usize
}

fn number(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("no {key} in {json}"))
}

#[test]
fn an_uncut_recording_teaches_one_answer_for_each_gesture() {
    let scratch = gestures();
    let said = scratch
        .exits(0, &format!("train monday.csv {QUICK} --background NONE -o m --report train.html"));
    mentions(
        &said,
        &[
            "30 events amid none: circle (10), lift (10), shake (10)",
            "so the window is 48 and the hop 6",
        ],
    );
    let (log, printed) = (scratch.text("tuesday.csv"), scratch.ok("predict m tuesday.csv"));
    assert_eq!(score(&printed, &log, 48), (12, 12), "{printed}");
    // A device answers at the end of a window, and every file starts afresh.
    assert!(
        printed
            .lines()
            .all(|line| line.split(',').next().unwrap().parse::<usize>().unwrap() % 6 == 5)
    );
    assert_eq!(scratch.ok("predict m tuesday.csv tuesday.csv"), printed.repeat(2));
    let unlabelled: String =
        log.lines().map(|line| line.rsplit_once(',').unwrap().0.to_owned() + "\n").collect();
    scratch.write("raw.csv", unlabelled);
    assert_eq!(scratch.ok("predict m raw.csv"), printed);
    let scores = scratch.ok("predict m raw.csv --scores --when");
    assert!(scores.starts_with(&format!(
        "file,sample,label,confidence\nraw.csv,{},",
        printed.lines().next().unwrap()
    )));

    // One kind is given another's label, one has none, and one label is new to the model.
    let spoilt =
        log.replace("lift", "none").replacen("shake", "circle", 100).replacen(",none", ",nod", 5);
    scratch.write("spoilt.csv", &spoilt);
    let ((right, answers), events) = (score(&printed, &spoilt, 48), truth(&spoilt).len());
    let figures = scratch.json("eval m spoilt.csv --rate 50Hz --report eval.html");
    assert!(right < events && right < answers);
    let hours = (log.lines().count() - 1) as f64 / 50.0 / 3600.0;
    for (key, value) in [
        ("precision", right as f64 / answers as f64),
        ("recall", right as f64 / events as f64),
        ("f1", 2.0 * right as f64 / (answers + events) as f64),
        ("false_alarms_per_hour", (answers - right) as f64 / hours),
    ] {
        assert!((number(&figures, key) - value).abs() < 1e-9, "{key}: {figures}");
    }
    assert!(
        figures["classes"]["lift"]["false_alarms"] == 4
            && figures["classes"]["nod"]["recall"] == 0.0
    );
    let page = scratch.text("eval.html");
    let listed = ["<td>missed ", "<td>false alarm "].map(|kind| page.matches(kind).count());
    assert_eq!(listed, [events - right, answers - right]);
    // Training's streams are made up, so its page sends the reader to `eval` for the mistakes.
    let training = scratch.text("train.html");
    mentions(&training, &["Expect an F1", "eval --report"]);
    assert!(!training.contains("<h2>Mistakes") && !training.contains("Events in the recordings"));

    let ends = truth(&log).into_iter().map(|event| event.1 as i64);
    let answered =
        printed.lines().map(|line| line.split(',').next().unwrap().parse::<i64>().unwrap());
    let longest = answered.zip(ends).map(|(answer, end)| answer - end).max().unwrap();
    assert_eq!(scratch.json("eval m tuesday.csv")["delay_samples_max"], longest);
    let cost = &scratch.json("inspect m")["estimates"]["m4f"];
    let [idle, mean, most] =
        ["instructions_idle", "instructions_mean", "instructions"].map(|key| number(cost, key));
    assert!(1.5 * idle < most && idle < mean && mean < 0.9 * most, "{cost}");
}

#[test]
fn a_lone_event_is_learnt_and_not_claimed_as_held_out() {
    let scratch = Scratch::new();
    let line = |row: usize| match row {
        100..108 => format!("{},tap\n", 90 + row % 2),
        _ => format!("{},none\n", row % 3),
    };
    scratch.write("one.csv", "x,label\n".to_owned() + &(0..300).map(line).collect::<String>());
    assert!(
        scratch.json("train one.csv --task events --budget 512 --steps 50 -o m")["expected_f1"]
            .is_null()
    );
}

#[test]
fn rows_with_no_label_are_the_background() {
    let scratch = gestures();
    scratch.write("sparse.csv", scratch.text("monday.csv").replace(",none", ","));
    let models = ["monday.csv", "sparse.csv"].map(|log| {
        scratch.ok(&format!(
            "train {log} --task events --budget 512 --window 32 --hop 16 --steps 20 --front listed -o m"
        ));
        scratch.read("m")
    });
    assert_eq!(models[0], models[1]);
}

#[test]
fn captures_of_different_lengths_teach_it_too() {
    let scratch = gestures();
    let log = scratch.text("tuesday.csv");
    // The guide to events trains on them with their background.
    std::fs::remove_file(scratch.path("captures/none.csv")).unwrap();
    let said = scratch.exits(0, &format!("train captures {QUICK} --hop 8 -o m"));
    mentions(
        &said,
        &["45 events amid none", "warning: nothing is labelled \"none\"", "real movement"],
    );
    assert!(!said.contains("--group-from"), "{said}");
    assert!(score(&scratch.ok("predict m tuesday.csv"), &log, window(&scratch)).0 >= 10);
    assert_eq!(scratch.json("eval m captures")["events"], 45);
    mentions(
        &scratch.exits(0, "eval m captures"),
        &["warning: the figures mean little", "45 events"],
    );
    scratch.write("idle.csv", log.replace("none", "idle"));
    mentions(
        &scratch.exits(0, "eval m idle.csv"),
        &["does not know \"idle\"", "label them \"none\""],
    );
    scratch.write("still.csv", String::from_iter(log.split_inclusive('\n').take(100)));
    assert!(scratch.json("eval m still.csv")["f1"].is_null());
}

/// Only some of the smaller bumps are labelled, so no rule can find those without false alarms.
#[test]
fn the_cost_of_a_miss_trades_misses_against_false_alarms() {
    let scratch = Scratch::new();
    let line = |row: usize| {
        let (bump, time) = (row / 64, row % 64);
        let (peak, tenths) = [(100, 2), (300, 5), (900, 10)][bump % 3];
        let height = if time >= 48 { peak } else { 0 } + row * row % 7919 % 5;
        let is_event = time >= 48 && bump / 3 * 7 % 10 < tenths;
        format!("{height},{}\n", if is_event { "bump" } else { "none" })
    };
    scratch.write("log.csv", "x,label\n".to_owned() + &(0..64 * 60).map(line).collect::<String>());
    let [sparing, eager] = [0.1, 10.0].map(|cost| {
        scratch.ok(&format!("train log.csv {QUICK} --hop 8 --miss-cost {cost} -o m"));
        scratch.json("eval m log.csv")
    });
    assert!(number(&eager, "recall") > number(&sparing, "recall") + 0.1, "{eager} {sparing}");
    assert!(number(&eager, "false_alarms") > number(&sparing, "false_alarms"));
}

#[test]
fn what_cannot_be_learnt_is_refused_with_its_cause() {
    let scratch = gestures();
    let log = scratch.text("monday.csv");
    scratch.write(
        "quiet.csv",
        ["circle", "lift", "shake"].iter().fold(log, |log, class| log.replace(class, "none")),
    );
    for (status, arguments, causes) in [
        (
            1,
            "monday.csv --task events --background idle",
            &["\"idle\"", "\"circle\", \"lift\", \"none\", \"shake\""][..],
        ),
        (1, "quiet.csv --task events", &["no events", "\"none\""]),
        (1, "monday.csv --task events --window 4", &["\"circle\" typically lasts", "--window"]),
        (
            1,
            "captures --task events --background nothing",
            &["\"none\" typically lasts 2500", "--background"],
        ),
        (1, "monday.csv --task events --window 32 --hop 33", &["hop of 33"]),
        (2, "monday.csv --task events --preset paper", &["--task events"]),
        (2, "monday.csv --background none", &["--task events"]),
        (2, "monday.csv --hop 4", &["--window"]),
    ] {
        mentions(&scratch.exits(status, &format!("train {arguments} -o m")), causes);
    }
}
