//! `check` names spoilt recordings and no others, and `train` stops for those that would spoil a model.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::support::{Scratch, fixture};

type Samples = Vec<[f64; 3]>;
type Spoil = fn(&mut Samples);

const TRAIN: &str = "train takes --window 64 --budget 1KB --steps 50 -o m";

/// An accelerometer in g. Each class has its own pace.
fn take(class: usize, seed: usize) -> Samples {
    let mut random = Xoshiro256PlusPlus::seed_from_u64((100 * class + seed) as u64);
    let (pace, size) = (0.1 + 0.2 * class as f64, random.random_range(0.27..0.33));
    let mut reading = |at: usize, axis: usize| {
        let swing = (pace * (at + 7 * seed) as f64 + axis as f64).sin();
        size * (swing + random.random_range(-0.3..0.3)) + f64::from(axis == 2)
    };
    (0..400).map(|at| [0, 1, 2].map(|axis| reading(at, axis))).collect()
}

fn times(samples: &mut Samples, factor: f64) {
    samples.iter_mut().flatten().for_each(|reading| *reading *= factor);
}

fn lines(samples: &Samples, end: &str) -> String {
    samples.iter().map(|[x, y, z]| format!("{x:.5},{y:.5},{z:.5}{end}\n")).collect()
}

/// Six takes each of `nod` and `shake`, which `write` gets with their names once `change` has seen them.
fn each_take(change: impl Fn(&str, &mut Samples), mut write: impl FnMut(&str, &Samples)) {
    for seed in 0..6 {
        for (class, name) in ["nod", "shake"].iter().enumerate() {
            let (name, mut samples) = (format!("{name}.{seed}"), take(class, seed));
            change(&name, &mut samples);
            write(&name, &samples);
        }
    }
}

fn takes(change: impl Fn(&str, &mut Samples)) -> Scratch {
    let scratch = Scratch::new();
    each_take(change, |name, samples| {
        scratch.write(&format!("takes/{name}.csv"), format!("x,y,z\n{}", lines(samples, "")));
    });
    scratch
}

fn only(wanted: &'static str, spoil: Spoil) -> impl Fn(&str, &mut Samples) {
    move |name, samples| {
        if name.starts_with(wanted) {
            spoil(samples)
        }
    }
}

#[track_caller]
fn check(scratch: &Scratch, arguments: &str) -> Value {
    let output = scratch.run(&format!("check {arguments} --json"));
    let stderr = String::from_utf8_lossy(&output.stderr);
    let all: Value = serde_json::from_slice(&output.stdout).expect(&stderr);
    assert_eq!(output.status.code(), Some(i32::from(all["problems"][0].is_object())), "{stderr}");
    all
}

/// Each as its file's name, its kind and any channel.
#[track_caller]
fn problems(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let brief = |problem: &Value| {
        let [file, kind, channel] =
            ["file", "kind", "channel"].map(|key| problem[key].as_str().unwrap_or(""));
        format!("{} {kind} {channel}", file.trim_start_matches("takes/")).trim().to_owned()
    };
    check(scratch, arguments)["problems"].as_array().unwrap().iter().map(brief).collect()
}

/// What each is reported as, and whether training stops for it.
const FAULTS: [(Spoil, &str, bool); 12] = [
    (|all| times(all, 9.81), "scale", true),
    (|all| times(all, 1000.0), "scale", true),
    (|all| times(all, 1.0 / 57.3), "scale", true),
    (|all| times(all, 2.0), "scale", false),
    (|all| all.iter_mut().for_each(|sample| sample[0] *= 3.0), "scale x", false),
    (|all| all.iter_mut().for_each(|sample| sample[1] = 0.0), "dead y", true),
    (|all| all.iter_mut().for_each(|sample| sample[2] = 1.0 + sample[2] / 500.0), "dead z", false),
    (|all| all[100..].fill([0.1, 0.2, 0.9]), "frozen", true),
    (|all| all[100..160].iter_mut().for_each(|sample| sample[2] = 0.9), "frozen z", false),
    (
        |all| all.iter_mut().for_each(|sample| sample[0] = sample[0].clamp(-0.2, 0.2)),
        "clipped x",
        false,
    ),
    (|all| all[50..53].iter_mut().for_each(|sample| sample[1] = -9999.0), "glitches y", false),
    (|all| all[50..90].iter_mut().for_each(|sample| sample[0] = f64::NAN), "gaps x", false),
];

#[test]
fn each_fault_is_named_by_its_file_channel_and_kind() {
    for (spoil, expected, stops) in FAULTS {
        let scratch = takes(only("nod.3", spoil));
        assert_eq!(problems(&scratch, "takes"), [format!("nod.3.csv {expected}")]);
        assert_eq!(check(&scratch, "takes")["problems"][0]["stops_training"], stops, "{expected}");
    }
}

#[test]
fn in_one_long_log_each_fault_is_placed_by_its_line() {
    for (spoil, expected, _) in FAULTS {
        let (scratch, mut log) = (Scratch::new(), String::from("x,y,z,label\n"));
        each_take(only("nod.3", spoil), |name, samples| {
            log += &lines(samples, &format!(",{}", &name[..3]))
        });
        scratch.write("log.csv", log);
        assert_eq!(problems(&scratch, "log.csv"), [format!("log.csv {expected}")]);
        let line = check(&scratch, "log.csv")["problems"][0]["line"].as_u64().unwrap();
        assert!((2402..2802).contains(&line), "{expected}: {line}");
    }
}

#[test]
fn a_quiet_class_a_constant_channel_and_the_examples_are_no_faults() {
    let quiet: Spoil =
        |all| all.iter_mut().for_each(|s| *s = [s[0] / 90.0, s[1] / 90.0, 1.0 + s[2] / 90.0]);
    assert_eq!(problems(&takes(only("nod", quiet)), "takes"), [""; 0]);
    let constant = takes(|_, all| all.iter_mut().for_each(|sample| sample[1] = 0.0));
    assert_eq!(problems(&constant, "takes"), [""; 0]);
    for (data, task) in [
        ("watch/train", "classification"),
        ("fan/healthy", "anomaly"),
        ("gestures/captures", "events"),
        ("gestures/monday.csv", "events"),
    ] {
        let mut command = constant.command(&format!("check --task {task}"));
        let output = command.arg(fixture("../examples").join(data)).output().unwrap();
        assert!(output.stdout.ends_with(b"No problems found\n"), "{output:?}");
    }
}

#[test]
fn a_class_in_other_units_stops_training_until_that_is_overruled() {
    let factors: [Spoil; 3] =
        [|all| times(all, 9.81), |all| times(all, 16384.0), |all| times(all, 100.0)];
    for spoil in factors {
        let refusal = takes(only("shake", spoil)).exits(1, TRAIN);
        assert!(refusal.starts_with("error: takes/shake.0.csv, takes/shake.1.csv"), "{refusal}");
        assert!(
            refusal.contains("shake.5.csv") && refusal.contains("--allow-problems"),
            "{refusal}"
        );
    }
    let said = takes(only("shake", factors[0])).exits(0, &format!("{TRAIN} --allow-problems"));
    assert!(said.contains("warning: takes/shake.0.csv: it is in other units"), "{said}");
}

#[test]
fn a_copy_is_the_later_file_and_stops_training_only_under_another_label() {
    let trimmed = takes(only("nod.4", |all| *all = take(0, 1)[37..380].into()));
    assert_eq!(problems(&trimmed, "takes"), ["nod.4.csv copy"]);
    assert!(trimmed.exits(0, TRAIN).contains("it is a copy of takes/nod.1.csv"));
    let relabelled = takes(only("shake.2", |all| *all = take(0, 1)));
    assert_eq!(problems(&relabelled, "takes"), ["shake.2.csv copy"]);
    assert!(relabelled.exits(1, TRAIN).contains("which has another label"));
}

#[test]
fn another_rate_and_lost_samples_are_listed() {
    let scratch = Scratch::new();
    each_take(
        |_, _| (),
        |name, samples| {
            let time = |at: usize| match name {
                "nod.1" => 40 * at,
                "nod.2" if at > 99 => 20 * (at + 4),
                "shake.5" if at > 99 => 20 * (at + 500),
                _ => 20 * at,
            };
            let rows = lines(samples, "");
            let rows: String =
                rows.lines().enumerate().map(|(at, row)| format!("{},{row}\n", time(at))).collect();
            scratch.write(&format!("takes/{name}.csv"), format!("time_ms,x,y,z\n{rows}"));
        },
    );
    assert_eq!(
        problems(&scratch, "takes --window 64"),
        ["nod.1.csv rate", "nod.2.csv gaps", "shake.5.csv gaps"]
    );
    assert_eq!(check(&scratch, "takes")["rate"], 50.0);
}

#[test]
fn sound_is_checked_and_the_padding_of_a_short_clip_is_no_fault() {
    let scratch = Scratch::new();
    let change = |name: &str, all: &mut Samples| match name {
        "nod.0" => all.truncate(150),
        "nod.1" => times(all, 20.0),
        "nod.2" => times(all, 0.0),
        "shake.1" => times(all, 0.05),
        "shake.3" => all[200..].fill([0.0; 3]),
        _ => {}
    };
    each_take(change, |name, samples| {
        let data: Vec<u8> =
            samples.iter().flat_map(|sample| ((sample[0] * 2e4) as i16).to_le_bytes()).collect();
        let words = |all: &[usize]| {
            Vec::from_iter(all.iter().flat_map(|&word| (word as u32).to_le_bytes()))
        };
        let (size, format) =
            (words(&[36 + data.len()]), words(&[16, 0x1_0001, 8000, 16_000, 0x10_0002]));
        let file =
            [&b"RIFF"[..], &size, b"WAVEfmt ", &format, b"data", &words(&[data.len()]), &data];
        scratch.write(&format!("takes/{name}.wav"), file.concat());
    });
    let expected =
        ["nod.1.wav clipped 1", "nod.2.wav dead 1", "shake.1.wav scale 1", "shake.3.wav frozen 1"];
    assert_eq!(problems(&scratch, "takes"), expected);
}

#[test]
fn tables_are_compared_by_file() {
    let (scratch, mut random) = (Scratch::new(), Xoshiro256PlusPlus::seed_from_u64(0));
    for day in 0..6 {
        let mut row = |_| {
            let class = random.random_range(0..2);
            let [volts, bar] =
                [3.0, 1.0].map(|base| base + f64::from(class) + random.random::<f64>());
            let (volts, bar) =
                (if day == 1 { 1000.0 * volts } else { volts }, if day == 4 { 0.0 } else { bar });
            format!("{volts:.3},{bar:.3},k{class}\n")
        };
        scratch.write(
            &format!("takes/day{day}.csv"),
            format!("volts,bar,label\n{}", String::from_iter((0..80).map(&mut row))),
        );
    }
    assert_eq!(problems(&scratch, "takes"), ["day1.csv scale volts", "day4.csv dead bar"]);
}

#[test]
fn it_says_what_it_read_with_many_classes_one_or_none() {
    let scratch = takes(|_, _| ());
    scratch.write("takes/photo.jpg", "");
    let all = check(&scratch, "takes --group-from \\.(\\d)\\.");
    assert_eq!(all["classes"], serde_json::json!({ "nod": 2400, "shake": 2400 }));
    assert_eq!(
        [&all["files"], &all["groups"], &all["channels"]]
            .map(|list| list.as_array().unwrap().len()),
        [12, 6, 3]
    );
    assert!(all["notes"].to_string().contains("photo.jpg"), "{all}");

    assert!(scratch.ok("check takes/nod.0.csv").contains("3 channels: x, y, z\nNo classes"));
    assert!(
        scratch.exits(0, "check takes/nod.0.csv takes/nod.1.csv").contains("no labels were found")
    );
    scratch.write("one.csv", format!("x,y,z,label\n{}", lines(&take(0, 0), ",nod")));
    assert!(scratch.ok("check one.csv").contains("1 class: nod (400)"));
    scratch.write("takes/nod.0.labels.csv", "start_sample,end_sample,label\n0,100,up\n");
    assert!(scratch.ok("check takes/nod.0.csv takes/shake.0.csv").contains("1 class: up (100)"));
    assert!(scratch.exits(1, "check one.csv --label absent").contains("absent"));
}

#[test]
fn the_page_replaces_only_an_older_report() {
    let scratch = takes(|_, _| ());
    scratch.ok("check takes --report page.html");
    scratch.ok("check takes --report page.html");
    scratch.write("mine.html", "<!doctype html>mine");
    assert!(scratch.exits(1, "check takes --report mine.html").contains("--force"));
    scratch.exits(2, "check takes --report takes/nod.0.csv --force");
    assert_eq!(scratch.text("mine.html"), "<!doctype html>mine");
}
