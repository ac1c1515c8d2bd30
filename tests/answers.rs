//! Input that is far from the training data gets no answer, and good input does.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::Model;
use tinytwin_runtime::{Alarm, Inbox, Prediction, Stream};

use crate::support::{FIXED_RECIPE, Scratch, fixture};

type Sample = [f64; 3];
type Fault = fn(f64) -> f64;

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// About normal, with a deviation of 1.
fn noise(random: &mut impl Rng) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

fn csv<const N: usize>(header: &str, rows: impl IntoIterator<Item = [f64; N]>) -> String {
    let line = |row: [f64; N]| row.map(|cell| format!("{cell:.4}")).join(",") + "\n";
    format!("{header}\n{}", String::from_iter(rows.into_iter().map(line)))
}

/// An accelerometer that swings at one of two paces, with gravity on its last axis.
fn swing(pace: usize, seed: u64) -> Vec<Sample> {
    let mut random = random(seed);
    let sample = |time: usize| {
        let wave = |axis: usize| (time as f64 * (0.1 + 0.3 * pace as f64) + axis as f64).sin();
        [0, 1, 2].map(|axis| f64::from(axis == 2) + 0.5 * wave(axis) + 0.05 * noise(&mut random))
    };
    (0..640).map(sample).collect()
}

/// `train` has three takes of each pace, and `good` a fourth.
fn swings() -> Scratch {
    let scratch = Scratch::new();
    for (pace, take) in (0..2).flat_map(|pace| (0..4).map(move |take| (pace, take))) {
        let name = format!("{}/k{pace}.{take}.csv", if take < 3 { "train" } else { "good" });
        scratch.write(&name, csv("ax,ay,az", swing(pace, 10 * pace as u64 + take)));
    }
    scratch
}

/// Ways in which a sensor's samples go wrong, each on every axis.
const FAULTS: [(&str, Fault); 5] = [
    ("dead", |_| 0.0),
    ("railed", |_| 32_767.0),
    ("frozen", |_| 0.4),
    ("larger", |x| x * 9.8),
    ("smaller", |x| x / 9.8),
];

fn write_faults(scratch: &Scratch) {
    for (name, fault) in FAULTS {
        let samples = swing(1, 99).into_iter().map(|sample| sample.map(fault));
        scratch.write(&format!("{name}/k1.csv"), csv("ax,ay,az", samples));
    }
}

#[track_caller]
fn assert_all(answers: &str, expected: &str) {
    assert!(!answers.is_empty() && answers.lines().all(|line| line == expected), "{answers}");
}

#[test]
fn a_broken_sensor_or_other_units_get_no_class() {
    let scratch = swings();
    write_faults(&scratch);
    for precision in ["int", "f32"] {
        scratch.ok(&format!("train train --window 64 --precision {precision} {FIXED_RECIPE} -o m"));
        assert_eq!(scratch.json("eval m good")["out_of_range_rate"], 0.0);
        for (name, _) in FAULTS {
            assert_all(&scratch.ok(&format!("predict m {name}")), "unknown");
            assert!(scratch.exits(1, &format!("eval m {name}")).contains("far outside"));
        }
        let scored = scratch.ok("predict m dead --scores");
        assert_all(scored.strip_prefix("label,k0,k1\n").unwrap(), "unknown,,");
    }
    for (name, factor) in [("larger", 9.8), ("smaller", 1.0 / 9.8)] {
        let output = scratch.run(&format!("eval m {name} --json"));
        let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &json["out_of_range_rate"]), (Some(1), &1.0.into()));
        let times = json["out_of_range_channels"][0]["times_training"].as_f64().unwrap();
        assert!((times / factor - 1.0).abs() < 0.1, "{times}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("about {times} times")));
    }
}

#[test]
fn one_broken_axis_is_an_anomaly_and_is_named_by_a_row_a_stream_and_an_inbox() {
    let scratch = swings();
    write_faults(&scratch);
    scratch.ok("train train --window 64 --task anomaly --budget 2KB -o m");
    for (name, _) in FAULTS {
        assert_all(&scratch.ok(&format!("predict m {name}")), "anomaly");
    }
    scratch.write("other/normal.csv", scratch.read("larger/k1.csv"));
    scratch.exits(1, "eval m other");
    // Faults may be out of range, however many they are.
    scratch.write("dead/k0.csv", scratch.read("railed/k1.csv"));
    scratch.write("dead/normal.csv", scratch.read("good/k1.3.csv"));
    assert_eq!(scratch.json("eval m dead")["detection_rate"], 1.0);

    let file = Model::open(scratch.path("m")).unwrap();
    let (model, mut work) = (file.runtime(), [0; 1024]);
    for (axis, stuck) in (0..3).flat_map(|axis| [0.0, 0.4, 32_767.0].map(|stuck| (axis, stuck))) {
        let mut samples =
            Vec::from_iter(swing(0, 7)[..64].iter().map(|each| each.map(|x| x as f32)));
        samples.iter_mut().for_each(|sample| sample[axis] = stuck);
        let check = |answer: Prediction| {
            assert_eq!(model.out_of_range(&answer), Some(axis));
            assert!(answer.is_anomaly() && Alarm::new(3 * Prediction::THRESHOLD, 1).push(&answer));
        };
        check(model.predict(samples.as_flattened(), &mut work).unwrap());
        let (mut stream, mut inbox) = (Stream::<192>::new(&model).unwrap(), Inbox::<300>::new());
        let (mut sampler, mut listener) = inbox.split(&model).unwrap();
        for sample in &samples[..63] {
            assert!(
                stream.push(sample, &mut work).unwrap().is_none() && !sampler.push(sample).unwrap()
            );
        }
        check(stream.push(&samples[63], &mut work).unwrap().unwrap());
        sampler.push(&samples[63]).unwrap();
        check(listener.poll(&mut work).unwrap().unwrap());
    }
    let mut alarm = Alarm::new(Prediction::THRESHOLD, 2);
    assert_eq!([alarm.push_missing(), alarm.push_missing()], [false, true]);
}

#[test]
fn a_model_of_events_announces_nothing_in_other_units_and_eval_fails() {
    let scratch = Scratch::new();
    let folder = fixture("../examples/gestures");
    scratch.write("monday.csv", std::fs::read(folder.join("monday.csv")).unwrap());
    let tuesday = std::fs::read_to_string(folder.join("tuesday.csv")).unwrap();
    scratch.ok(&format!("train monday.csv --task events {FIXED_RECIPE} -o m"));
    scratch.write("good.csv", &tuesday);
    assert_eq!(scratch.json("eval m good.csv")["out_of_range_rate"], 0.0);
    assert!(!scratch.ok("predict m good.csv").is_empty());
    let header = Vec::from_iter(tuesday.lines().next().unwrap().split(','));
    for factor in [9.8, 1.0 / 9.8] {
        let cell = |(cell, name): (&str, &&str)| match cell.parse::<f64>() {
            Ok(reading) if !name.contains("time") => (reading * factor).to_string(),
            _ => cell.into(),
        };
        let line =
            |line: &str| Vec::from_iter(line.split(',').zip(&header).map(cell)).join(",") + "\n";
        scratch.write("other.csv", String::from_iter(tuesday.lines().map(line)));
        assert_eq!(scratch.ok("predict m other.csv"), "");
        assert!(scratch.exits(1, "eval m other.csv").contains("times the training data"));
    }
}

#[test]
fn an_estimate_holds_its_edge_value_and_far_beyond_there_is_none() {
    let (scratch, mut random) = (Scratch::new(), random(1));
    let mut row = || {
        let [adc, supply] = [random.random_range(100.0..500.0), random.random_range(3.0..3.6)];
        [adc, supply, adc / 10.0 + 5.0 * (supply - 3.3) + 0.1 * noise(&mut random)]
    };
    scratch.write("train.csv", csv("adc,supply,celsius", (0..300).map(|_| row())));
    let readings = [520.0, 600.0, 750.0, 90.0, -100.0, 1000.0, 4095.0, -4095.0];
    scratch.write("new.csv", csv("adc,supply", readings.map(|adc| [adc, 3.3])));
    scratch.write("millivolts.csv", csv("adc,supply,celsius", [[300.0, 3300.0, 30.0]]));
    for precision in ["int", "f32"] {
        scratch.ok(&format!(
            "train train.csv --task regression --budget 1KB --precision {precision} -o m"
        ));
        let answers = scratch.ok("predict m new.csv");
        let answers = Vec::from_iter(answers.lines());
        for (answer, edge) in answers.iter().zip([50.0, 50.0, 50.0, 10.0, 10.0]) {
            assert!((answer.parse::<f64>().unwrap() - edge).abs() < 1.5, "{answers:?}");
        }
        assert_eq!(answers[5..], ["unknown"; 3]);
        assert!(
            scratch.exits(1, "eval m millivolts.csv").contains("\"supply\" is about 1000 times")
        );
    }
}

#[test]
fn an_estimate_from_windows_does_not_fold_back_either() {
    let (scratch, mut random) = (Scratch::new(), random(2));
    let mut take = |size: f64| {
        let sample =
            |time| [size * (0.4 * f64::from(time)).sin() + 0.02 * noise(&mut random), size];
        csv("x,size", Vec::from_iter((0..128).map(sample)))
    };
    for step in 0..30 {
        scratch.write(&format!("train/{step}.csv"), take(1.0 + f64::from(step) / 29.0));
    }
    scratch.ok("train train --window 32 --task regression --label size --budget 1KB -o m");
    for size in [2.2, 2.6, 3.0] {
        scratch.write("new.csv", take(size));
        let answers = scratch.ok("predict m new.csv");
        assert!(answers.lines().all(|value| value.parse::<f64>().unwrap() > 1.8), "{answers}");
    }
    scratch.write("new.csv", take(20.0));
    assert_all(&scratch.ok("predict m new.csv"), "unknown");
}

#[test]
fn heavy_tails_and_a_rare_extreme_class_are_in_range_and_a_wild_reading_is_not() {
    let (scratch, mut random) = (Scratch::new(), random(3));
    let mut table = |rows: usize| {
        let row = |at: usize| {
            let class = if at % 400 == 7 { 2.0 } else { (at % 2) as f64 };
            let [a, b, c] = [(); 3].map(|()| noise(&mut random));
            let cauchy = (std::f64::consts::PI * random.random_range(-0.5..0.5)).tan();
            [
                a + 3.0 * class,
                b + if class == 2.0 { 500.0 } else { 0.0 },
                (2.0 * c + class).exp(),
                cauchy,
                class,
            ]
        };
        csv("a,b,c,d,label", Vec::from_iter((0..rows).map(row))).replace(".0000\n", "\n")
    };
    scratch.write("train.csv", table(2000));
    scratch.write("test.csv", table(8000));
    scratch.write("wild.csv", "a,b,c,d\n200,0,1,0\n");
    for flags in ["", "--precision f32", "--false-reject 0"] {
        scratch.ok(&format!(
            "train train.csv --task classification --features 4 {FIXED_RECIPE} {flags} -o m"
        ));
        let share = scratch.json("eval m test.csv")["out_of_range_rate"].as_f64().unwrap();
        assert!(share < 0.001, "{share}");
        assert_eq!(scratch.ok("predict m wild.csv"), "unknown\n");
    }
}

#[test]
fn a_plain_table_pays_no_byte_and_a_stored_model_gains_the_check() {
    let scratch = Scratch::with("iris");
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m"));
    assert_eq!(scratch.read("m")[3], 1, "the version of its format");
    for path in [scratch.path("m"), fixture("golden/twin.model"), fixture("golden/f32.model")] {
        let file = Model::open(path).unwrap();
        let (model, mut work) = (file.runtime(), [0; 256]);
        let answer = model.predict(&[5.1, 3.5, -9999.0, 0.2], &mut work).unwrap();
        assert_eq!((model.class_name(answer.class), model.out_of_range(&answer)), (None, Some(2)));
        assert_eq!(
            (answer.confidence(), answer.margin(), answer.probabilities().max()),
            (0, 0, Some(0))
        );
        assert!(answer.unknown && answer.best_guess().class < 3);
    }
}
