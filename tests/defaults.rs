//! What is learnt and promised with no flag, on data that invites a wrong result.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::files::mentions;
use crate::support::{Scratch, fixture};

const QUICK: &str = "--budget 1KB --steps 100 -o m";
/// This little memory keeps the choice of a window's features quick.
const WINDOWS: &str = "--window 64 --max-memory 130MB --budget 1KB --steps 100 -o m";

struct Maker(Xoshiro256PlusPlus);

impl Maker {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    fn normal(&mut self, mean: f64) -> f64 {
        mean + (0..12).map(|_| self.0.random::<f64>()).sum::<f64>() - 6.0
    }

    /// Three noisy sines, whose frequencies tell the `kind`.
    fn tone(&mut self, kind: usize, length: usize) -> Vec<[f64; 3]> {
        let phases = [(); 3].map(|()| self.0.random_range(0.0..6.0));
        let speed = |axis: usize| 0.1 + 0.13 * (kind * (axis + 1) % 20) as f64;
        let sample = |time: usize| {
            [0, 1, 2].map(|axis| {
                (time as f64 * speed(axis) + phases[axis]).sin() + 0.2 * self.normal(0.0)
            })
        };
        (0..length).map(sample).collect()
    }

    /// A header, and a line for each of `rows`.
    fn table(
        &mut self,
        header: &str,
        rows: usize,
        mut line: impl FnMut(&mut Self, usize) -> String,
    ) -> String {
        (0..rows).fold(format!("{header}\n"), |text, row| text + &line(self, row) + "\n")
    }

    fn shuffled(&mut self, table: String) -> String {
        let mut lines = Vec::from_iter(table.lines());
        lines[1..].shuffle(&mut self.0);
        lines.join("\n") + "\n"
    }
}

/// Three takes of three classes in `train`, one more of each in `test`, and a fourth kind in
/// `strange.csv`. `line` writes a sample, given its class, its take and its time.
fn takes(header: &str, line: impl Fn([usize; 3], [f64; 3]) -> String) -> Scratch {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let mut write = |name: String, kind: usize, take: usize| {
        let samples = maker.tone(kind, 600);
        scratch.write(&name, maker.table(header, 600, |_, at| line([kind, take, at], samples[at])));
    };
    for kind in 0..3 {
        (0..3).for_each(|take| write(format!("train/k{kind}.{take}.csv"), kind, take));
        write(format!("test/k{kind}.9.csv"), kind, 9);
    }
    write("strange.csv".into(), 7, 9);
    scratch
}

fn plain([x, y, z]: [f64; 3]) -> String {
    format!("{x},{y},{z}")
}

fn number(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("no {key} in {json}"))
}

/// The share of the answers that are "anomaly".
fn alarms(scratch: &Scratch, file: &str) -> f64 {
    let printed = scratch.ok(&format!("predict m {file}"));
    printed.matches("anomaly").count() as f64 / printed.lines().count() as f64
}

fn window(scratch: &Scratch) -> Value {
    scratch.json("inspect m")["window"].clone()
}

#[test]
fn glitches_are_named_and_set_no_scale() {
    let burst = takes("x,y,z", |place, sample| match place {
        [1, 1, 300..312] => "-9999,-9999,-9999".into(),
        _ => plain(sample),
    });
    let scattered = takes("x,y,z", |[_, take, at], [x, y, z]| match take < 9 && at % 151 == 150 {
        true => plain([x, 1e4 * (at * (take + 1)) as f64, z]),
        false => plain([x, y, z]),
    });
    for (scratch, place) in
        [(burst, "k1.1.csv, lines 302 to 313"), (scattered, "k0.0.csv, line 152")]
    {
        mentions(&scratch.exits(0, &format!("train train {WINDOWS}")), &["glitches", place]);
        assert_eq!(number(&scratch.json("eval m test"), "accuracy"), 1.0);
        scratch.ok("train train --task anomaly --window 64 -o m");
        assert_eq!(alarms(&scratch, "strange.csv"), 1.0);
    }
}

#[test]
fn a_tables_glitches_go_and_its_rare_far_class_stays() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let mut table = |glitch: f64| {
        maker.table("a,b,label", 600, |maker, row| {
            let (mean, label) = match row % 100 {
                7 => (500.0, "surge"),
                _ => [(0.0, "low"), (8.0, "high")][row % 2],
            };
            let a = if row % 33 == 32 && row % 100 != 7 { glitch } else { f64::NAN };
            format!("{},{},{label}", maker.normal(mean).min(a), maker.normal(0.0))
        })
    };
    scratch.write("train.csv", table(-99_999.0));
    scratch.write("test.csv", table(f64::NAN));
    mentions(&scratch.exits(0, &format!("train train.csv {QUICK}")), &["all others: 18 "]);
    assert!(number(&scratch.json("eval m test.csv"), "balanced_accuracy") > 0.98);
}

#[test]
fn rare_events_keep_their_size() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    for (name, gap) in [("train.csv", 17_000), ("test.csv", 300)] {
        let log = maker.table("x,label", 12 * gap, |maker, row| {
            match (row % gap).checked_sub(gap - 116) {
                Some(at @ ..16) => {
                    let (size, label) = [(3000.0, "soft"), (12_000.0, "hard")][row / gap % 2];
                    format!("{:.0},{label}", size * (1.1 * at as f64 + (row / gap) as f64).sin())
                }
                _ => format!("{:.0},none", 2.0 * maker.normal(0.0)),
            }
        });
        scratch.write(name, log);
    }
    let said =
        scratch.exits(0, &format!("train train.csv --task events --max-memory 140MB {QUICK}"));
    assert!(!said.contains("glitch"), "{said}");
    assert_eq!(number(&scratch.json("eval m test.csv"), "f1"), 1.0);
}

#[test]
fn axes_far_from_zero_keep_their_resolution() {
    let scratch = takes("x,y,z", |_, sample| plain(sample.map(|reading| 1e6 + 10.0 * reading)));
    scratch.ok(&format!("train train {WINDOWS}"));
    assert_eq!(number(&scratch.json("eval m test"), "accuracy"), 1.0);
}

#[test]
fn a_scale_that_flattens_two_classes_is_refused() {
    let scratch = takes("x,y,z", |[kind, ..], sample| {
        plain(sample.map(|reading| if kind == 2 { 1e6 * reading } else { reading }))
    });
    mentions(&scratch.exits(1, &format!("train train {WINDOWS}")), &["channel \"x\"", "one value"]);
}

#[test]
fn a_dropout_is_not_learnt_as_normal() {
    let scratch = takes("a,b,c", |place, [a, b, c]| match place {
        [1, 1, ..200] => format!("NaN,{b},{c}"),
        _ => plain([a, b, c]),
    });
    for seed in 0..3 {
        let said =
            scratch.exits(0, &format!("train train --task anomaly --window 64 --seed {seed} -o m"));
        mentions(&said, &["no readings for long: 200 "]);
        assert_eq!(alarms(&scratch, "strange.csv"), 1.0);
    }
}

#[test]
fn samples_get_a_window_unless_rows_are_asked_for() {
    let scratch = takes("a,b,c", |_, sample| plain(sample));
    mentions(
        &scratch.exits(0, &format!("train train --max-memory 130MB {QUICK}")),
        &["windows of 64"],
    );
    assert_eq!(number(&scratch.json("eval m test"), "accuracy"), 1.0);
    scratch.ok("train train --task anomaly -o m");
    assert_eq!(alarms(&scratch, "strange.csv"), 1.0);
    let fit = scratch.json(&format!("train train --window 1 {QUICK}"));
    assert!(window(&scratch).is_null() && number(&fit, "expected_accuracy") < 0.6, "{fit}");
}

#[test]
fn sorted_tables_and_features_stay_tables_and_a_doubt_is_asked_about() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let mut table = |header: &str, memory: f64| {
        let mut drift = [0.0; 3];
        maker.table(header, 4000, |maker, row| {
            drift = drift.map(|before| memory * before + maker.normal(0.0));
            format!(
                "{},{}",
                plain(drift.map(|x| x + (row / 2000) as f64)),
                ["idle", "run"][row / 2000]
            )
        })
    };
    scratch.write("sorted.csv", table("x,y,z,label", 0.0));
    scratch.write("features.csv", table("mean_x,std_x,rms_x,label", 0.5));
    scratch.write("unclear.csv", table("a,b,c,label", 0.5));
    for file in ["sorted.csv", "features.csv"] {
        scratch.ok(&format!("train {file} {QUICK}"));
        assert!(window(&scratch).is_null(), "{file}");
    }
    let said = scratch.exits(1, &format!("train unclear.csv --max-memory 130MB {QUICK}"));
    mentions(&said, &["--window 64", "--window 1 "]);
}

/// Normal rows and far faults, shuffled, with these two labels or none.
fn machine(maker: &mut Maker, [normal, faulty]: [usize; 2], labels: Option<[&str; 2]>) -> String {
    let header = if labels.is_some() { "a,b,c,label" } else { "a,b,c" };
    let table = maker.table(header, normal + faulty, |maker, row| {
        let is_faulty = usize::from(row >= normal);
        let mean = 5.0 * is_faulty as f64;
        let label = labels.map(|labels| format!(",{}", labels[is_faulty])).unwrap_or_default();
        plain([mean, mean, 0.0].map(|mean| maker.normal(mean))) + &label
    });
    maker.shuffled(table)
}

#[test]
fn an_anomaly_model_learns_only_what_is_normal() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    scratch.write("test.csv", machine(&mut maker, [500, 100], Some(["OK", "worn"])));
    let mut found = |counts, labels, flags: &str| {
        scratch.write("train.csv", machine(&mut maker, counts, labels));
        scratch.ok(&format!("train train.csv --task anomaly {flags} -o m"));
        let figures = scratch.json("eval m test.csv");
        assert!(number(&figures, "false_alarm_rate") < 0.04, "{figures}");
        number(&figures, "detection_rate")
    };
    assert!(found([900, 100], Some(["normal", "worn"]), "") > 0.95);
    assert!(found([900, 100], Some(["running", "bearing fault"]), "") > 0.95);
    assert!(found([970, 30], None, "") > 0.9);
    assert!(found([900, 100], Some(["0", "1"]), "--background 0") > 0.95);
    let said = scratch.exits(1, "train train.csv --task anomaly -o m");
    mentions(&said, &["\"0\", \"1\"", "--background", "--ignore label"]);

    scratch.write("files/healthy.csv", machine(&mut maker, [900, 0], None));
    scratch.write("files/worn.csv", machine(&mut maker, [0, 300], None));
    scratch.ok("train files --task anomaly -o m");
    assert!(number(&scratch.json("eval m test.csv"), "detection_rate") > 0.95);
}

#[test]
fn a_column_that_gives_the_label_away_is_left_out() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    type Cell = fn(usize) -> String;
    let leaks: [Cell; 4] = [
        |row| (100 * row).to_string(),
        |row| (5000.0 - 0.25 * row as f64).to_string(),
        |row| (row / 200 * 7).to_string(),
        |row| if row < 200 { (row * row % 23).to_string() } else { String::new() },
    ];
    for leak in leaks {
        let table = maker.table("a,extra,b,label", 400, |maker, row| {
            let [a, b] = [(row / 200) as f64, 0.0].map(|mean| maker.normal(mean));
            format!("{a},{},{b},{}", leak(row), ["idle", "run"][row / 200])
        });
        scratch.write("train.csv", table);
        mentions(
            &scratch.exits(0, &format!("train train.csv {QUICK}")),
            &["left out column \"extra\""],
        );
        assert_eq!(scratch.json("inspect m")["features"], 2);
        scratch.ok("eval m train.csv");
    }
    mentions(
        &scratch.exits(1, &format!("train train.csv --ignore a,b {QUICK}")),
        &["--keep extra"],
    );
}

#[test]
fn a_log_with_its_newest_row_first_is_turned_round() {
    let scratch =
        takes("time_ms,x,y,z", |[.., at], sample| format!("{},{}", 20 * at, plain(sample)));
    scratch.ok(&format!("train train {WINDOWS}"));
    let (model, answers) = (scratch.read("m"), scratch.ok("predict m test --scores"));
    for folder in ["train", "test"] {
        for file in scratch.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let text = std::fs::read_to_string(&file).unwrap();
            let mut lines = Vec::from_iter(text.lines());
            lines[1..].reverse();
            std::fs::write(file, lines.join("\n")).unwrap();
        }
    }
    scratch.ok(&format!("train train {WINDOWS}"));
    assert_eq!((scratch.read("m"), scratch.ok("predict m test --scores")), (model, answers));
}

#[test]
fn labels_that_differ_stay_apart() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    for labels in [["1.1", "1.10", "1.2"], ["#1", "#2", "idle"], ["#1", "#2", "#3"]] {
        let line = |maker: &mut Maker, row: usize| {
            format!("{},{}", labels[row % 3], maker.normal(9.0 * (row % 3) as f64))
        };
        scratch.write("train.csv", maker.table("label,x", 60, line) + "# the end\n");
        scratch.ok(&format!("train train.csv {QUICK}"));
        assert_eq!(scratch.json("inspect m")["classes"], Value::from(&labels[..]));
        assert_eq!(scratch.json("eval m train.csv")["rows"], 60);
    }
}

#[test]
fn people_in_a_column_or_in_the_paths_are_held_out() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    // Each person does each thing in a place of their own, which says nothing of the next person.
    let centres = Vec::from_iter((0..16).map(|_| [(); 3].map(|()| 4.0 * maker.normal(0.0))));
    let row =
        |maker: &mut Maker, cell: usize| plain(centres[cell].map(|at| maker.normal(at) / 4.0));
    let label = |cell: usize| ["sit", "walk"][cell % 2];
    let line =
        |maker: &mut Maker, at| format!("{},{},{}", at % 16 / 2, row(maker, at % 16), label(at));
    scratch.write("all.csv", maker.table("person,a,b,c,label", 400, line));
    for (cell, take) in (0..16).flat_map(|cell| [(cell, 1), (cell, 2)]) {
        let name = format!("files/{}.p{}-{take}.csv", label(cell), cell / 2);
        scratch.write(&name, maker.table("a,b,c", 12, |maker, _| row(maker, cell)));
    }
    for data in ["all.csv", "files"] {
        let fit = scratch.json(&format!("train {data} {QUICK}"));
        assert_eq!(fit["validation"]["groups"].as_array().map(Vec::len), Some(8), "{fit}");
        assert!(number(&fit, "expected_accuracy") < 0.8, "{fit}");
    }
}

#[test]
fn copies_of_a_row_share_its_fold() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let line = |maker: &mut Maker, _| {
        format!("{},{}", plain([0.0; 3].map(|mean| maker.normal(mean))), maker.0.random_range(0..2))
    };
    let rows = maker.table("", 60, line);
    scratch.write("train.csv", format!("a,b,c,label{}", rows.trim_end().repeat(3)));
    let fit = scratch.json("train train.csv --budget 1KB -o m");
    assert!(number(&fit, "expected_accuracy") < 0.7, "{fit}");
}

#[test]
fn a_test_part_is_for_eval_alone() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    for (part, rows) in [("train", 40), ("test", 7)] {
        for (class, mean) in [("idle", 0.0), ("run", 20.0)] {
            let table = maker.table("a", rows, |maker, _| maker.normal(mean).to_string());
            scratch.write(&format!("folders/{part}/{class}/1.csv"), &table);
            scratch.write(&format!("files/{class}_{}.csv", part.to_uppercase()), &table);
        }
    }
    for data in ["folders", "files"] {
        mentions(&scratch.exits(0, &format!("train {data} {QUICK}")), &["idle (40), run (40)"]);
        let figures = scratch.json(&format!("eval m {data}"));
        assert_eq!((number(&figures, "rows"), number(&figures, "accuracy")), (14.0, 1.0));
    }
}

#[test]
fn what_was_set_aside_counts_as_false_alarms() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let line = |maker: &mut Maker, row: usize| {
        let mean = if row < 60 { 6.0 } else { 0.0 };
        plain([mean, mean, 0.0].map(|mean| maker.normal(mean)))
    };
    scratch.write("log.csv", maker.table("a,b,c", 1000, line));
    let expected =
        number(&scratch.json("train log.csv --task anomaly -o m"), "expected_false_alarm_rate");
    assert!(expected > 0.05 && (expected - alarms(&scratch, "log.csv")).abs() < 0.02, "{expected}");
}

#[test]
fn the_headline_names_a_class_that_is_missed_or_was_not_validated() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let line = |maker: &mut Maker, row: usize| {
        let (mean, label) = if row.is_multiple_of(50) { (1.5, "fault") } else { (0.0, "ok") };
        format!("{},{},{label}", maker.normal(mean), maker.normal(mean))
    };
    scratch.write("train.csv", maker.table("a,b,label", 1000, line) + "-4,4,once\n");
    let printed = scratch.ok(&format!("train train.csv {QUICK}"));
    let headline = printed.lines().find(|line| line.starts_with("Expect")).unwrap();
    mentions(headline, &["of \"fault\" is missed", "\"once\" had too few"]);
}

#[test]
fn the_host_drops_failed_samples_and_refuses_another_rate() {
    let scratch =
        takes("time_ms,x,y,z", |[.., at], sample| format!("{},{}", 20 * at, plain(sample)));
    scratch.ok(&format!("train train {WINDOWS}"));
    let log = scratch.text("test/k1.9.csv");
    let changed = |change: &dyn Fn(usize, &str) -> String| {
        let lines = log
            .lines()
            .skip(1)
            .enumerate()
            .map(|(at, line)| change(at, line.split_once(',').unwrap().1));
        scratch.write(
            "new.csv",
            lines.fold("time_ms,x,y,z\n".to_owned(), |all, line| all + &line + "\n"),
        );
    };
    let failed = |at: usize| {
        if at % 10 == 5 { format!("\n{},1,NaN,1", 20 * at + 10) } else { String::new() }
    };
    changed(&|at, sample| format!("{},{sample}{}", 20 * at, failed(at)));
    assert_eq!(
        scratch.ok("predict m new.csv --scores"),
        scratch.ok("predict m test/k1.9.csv --scores")
    );
    assert!(scratch.ok("predict m new.csv --when").starts_with("new.csv,69,k1\n"));

    changed(&|at, sample| format!("{},{sample}", 5 * at));
    mentions(&scratch.exits(1, "predict m new.csv"), &["200 Hz", "50 Hz"]);
    scratch.ok("predict m new.csv --ignore time_ms");
}

/// The most memory that a command takes, in megabytes.
#[cfg(target_os = "linux")]
fn peak(scratch: &Scratch, arguments: &str) -> u64 {
    use std::process::Stdio;
    let mut command = scratch.command(arguments);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let (status, mut most) = (format!("/proc/{}/status", child.id()), 0);
    while child.try_wait().unwrap().is_none() {
        let text = std::fs::read_to_string(&status).unwrap_or_default();
        let line = text.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        most = line.map_or(most, |kilobytes| kilobytes.trim().parse().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success() && most > 0, "{arguments}");
    most >> 10
}

#[test]
#[cfg(target_os = "linux")]
fn training_keeps_within_its_memory_or_refuses() {
    let (scratch, captures) = (Scratch::new(), fixture("../examples/gestures/captures"));
    let train = |limit| {
        format!("train {} --task events --max-memory {limit}MB {QUICK}", captures.display())
    };
    mentions(&scratch.exits(1, &train(20)), &["--max-memory"]);
    assert!(peak(&scratch, &train(150)) <= 150);

    scratch.write(
        "tiny.ts",
        "@classLabel true\n@data\n".to_owned() + &"1,2:a\n3,1:b\n".repeat(100_000),
    );
    mentions(&scratch.exits(1, "train tiny.ts --window 4096 -o m"), &["padding", "--window"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_wav_is_streamed() {
    let scratch = Scratch::new();
    let write = |name: &str, step: usize, samples: usize| {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::create(scratch.path(name), spec).unwrap();
        (0..samples).for_each(|at| writer.write_sample((at * step % 199) as i16).unwrap());
    };
    write("slow.wav", 1, 4000);
    write("fast.wav", 40, 4000);
    write("long.wav", 40, 5_000_000);
    scratch.ok(&format!("train slow.wav fast.wav --hop 500 {WINDOWS}"));
    assert!(peak(&scratch, "predict m long.wav") < 60);
    let answers = scratch.ok("predict m long.wav --when");
    assert!(
        answers
            .lines()
            .zip((63..).step_by(500))
            .all(|(line, at)| line == format!("long.wav,{at},fast"))
    );
    assert_eq!(answers.lines().count(), 10_000);
}

#[test]
fn a_row_that_lacks_most_of_its_readings_gets_no_answer() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new());
    let line = |maker: &mut Maker, row: usize| {
        let mean = [0.0, 20.0][row / 50];
        format!("{},k{}", plain([mean, 0.0, mean].map(|mean| maker.normal(mean))), row / 50)
    };
    scratch.write("train.csv", maker.table("a,b,c,label", 100, line));
    scratch.ok("train train.csv --budget 500 -o m");
    scratch.write("new.csv", "a,b,c\n0,0,0\nNaN,NaN,NaN\n20,,20\n,0,\n");
    assert_eq!(scratch.ok("predict m new.csv"), "k0\nunknown\nk1\nunknown\n");
}
