//! `--task anomaly`, from the command line and against an independent reading of the format.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::settings::Params;
use tinytwin::{Dataset, Model};
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{Arithmetic, sections};
use tinytwin_runtime::{Alarm, Prediction};

use crate::support::{Scratch, fixture};

const HEADER: &str = "amps,bar,flow,heat\n";

/// Rows of a pump that is off, slow or fast, as `state` says, with `fault` added to its pressure.
fn pump(seed: u64, rows: usize, state: impl Fn(usize) -> usize, fault: f64) -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let row = |row| {
        let speed = state(row) as f64;
        let mut noise =
            || (0..4).map(|_| random.random_range(-0.05..0.05)).sum::<f64>() * (1.0 + speed / 4.0);
        let [amps, bar, flow, heat] =
            [2.0 * speed, speed + fault, 3.0 * speed, 20.0 + speed].map(|level| level + noise());
        format!("{amps:.3},{bar:.3},{flow:.3},{heat:.3}")
    };
    (0..rows).map(row).collect()
}

/// A folder whose `test.csv` has 3,000 normal rows and 300 at too high a pressure.
fn scratch(train: &[String]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("train.csv", HEADER.to_owned() + &train.join("\n"));
    let normal = pump(8, 3000, |row| row % 3, 0.0).join(",Normal\n");
    let faulty = pump(9, 300, |_| 1, 1.2).join(",blocked\n");
    scratch.write(
        "test.csv",
        format!("amps,bar,flow,heat,label\n{normal},normal\n{faulty},blocked\n"),
    );
    scratch
}

fn figures(scratch: &Scratch, flags: &str) -> [f64; 3] {
    scratch.ok(&format!("train train.csv --task anomaly -o m --budget 1KB {flags}"));
    assert!(scratch.read("m").len() <= 1024);
    let json = scratch.json("eval m test.csv");
    ["auc", "detection_rate", "false_alarm_rate"].map(|key| json[key].as_f64().unwrap())
}

#[test]
fn every_state_is_normal_and_the_false_alarm_rate_holds_on_new_rows() {
    // Each state is one stretch, and the last is an eighth of the log.
    let scratch = scratch(&pump(0, 2400, |row| [0, 0, 0, 1, 1, 1, 1, 2][row / 300], 0.0));
    for (flag, rates) in
        [("", 0.002..0.03), ("--false-reject 10%", 0.06..0.2), ("--false-reject 0", 0.0..0.001)]
    {
        let [auc, detected, false_alarms] = figures(&scratch, flag);
        assert!(auc > 0.999 && detected > 0.98, "{flag}: {auc} {detected}");
        assert!(rates.contains(&false_alarms), "{flag}: {false_alarms}");
    }
    assert_eq!(scratch.json("audit train.csv --task anomaly")["suspects"], serde_json::json!([]));
}

#[test]
fn bad_stretches_are_set_aside_and_listed() {
    let mut rows = pump(0, 1900, |row| row / 100 % 3, 0.0);
    rows.splice(1500..1500, pump(1, 40, |_| 1, 1.2));
    rows.splice(400..400, pump(2, 60, |_| 1, 1.2));
    let scratch = scratch(&rows);
    let [auc, detected, _] = figures(&scratch, "");
    assert!(auc > 0.999 && detected > 0.98, "{auc} {detected}");
    assert!(figures(&scratch, "--robust off")[1] < 0.2);
    assert!(scratch.exits(0, "train train.csv --task anomaly -o m").contains("5.00% of the data"));

    let audit = scratch.json("audit train.csv --task anomaly");
    let suspects = audit["suspects"].as_array().unwrap();
    let mut lines = Vec::from_iter(suspects.iter().map(|row| row["line"].as_u64().unwrap()));
    lines.sort_unstable();
    assert_eq!(lines, Vec::from_iter((402..462).chain(1562..1602)));
    assert!(suspects.iter().all(|row| row["suggested"] == "bar is high"));
}

#[test]
fn the_same_faults_scattered_cost_under_two_points() {
    let mut rows = pump(0, 2000, |row| row % 3, 0.0);
    rows.iter_mut().step_by(20).zip(pump(1, 100, |_| 1, 1.2)).for_each(|(row, fault)| *row = fault);
    let scratch = scratch(&rows);
    assert!(figures(&scratch, "")[0] > 0.98);
    assert_eq!(
        scratch.json("audit train.csv --task anomaly")["suspects"].as_array().unwrap().len(),
        100
    );
}

#[test]
fn the_score_rises_with_the_fault_and_names_it() {
    let rows = pump(0, 600, |row| row % 3, 0.0);
    let scratch = Scratch::new();
    scratch.write(
        "train.csv",
        format!("amps,bar,flow,heat,=trip,state\n{},0,off\n", rows.join(",0,on\n")),
    );
    let said =
        scratch.exits(0, "train train.csv --task anomaly --ignore state -o m --report m.html");
    assert!(said.contains("nothing changed in column \"=trip\""), "{said}");
    assert!(scratch.exits(1, "train train.csv --task anomaly -o m").contains("--background"));
    assert!(scratch.text("m.html").contains("The score over time"));

    let flows = [3.0, 2.0, 1.5].map(|flow| format!("2,1,{flow},21,0\n")).concat();
    scratch.write("new.csv", format!("amps,bar,flow,heat,=trip\n{flows}2,1,3,25,0\n2,1,3,21,1\n"));
    assert_eq!(scratch.ok("predict m new.csv"), "normal\n".to_owned() + &"anomaly\n".repeat(4));
    let printed = scratch.ok("predict m new.csv --scores");
    let cells = Vec::from_iter(printed.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(cells[0], ["label", "score", "cause"]);
    let causes = Vec::from_iter(cells[1..].iter().map(|row| row[2]));
    assert_eq!(causes, ["", "flow is low", "flow is low", "heat is high", "'=trip is high"]);
    let score = |row: usize| cells[row][1].parse::<f64>().unwrap();
    assert!(score(1) < 1.0 && (1.3..1.7).contains(&(score(3) / score(2))), "{printed}");
}

#[test]
fn windows_and_captures_name_the_band_within_every_budget() {
    let (scratch, fan) = (Scratch::new(), fixture("../examples/fan"));
    let (healthy, friday) = (fan.join("healthy"), fan.join("friday.csv"));
    let train = format!("train {} --task anomaly --window 128 -o m", healthy.display());
    scratch.ok(&train);
    let printed = scratch.ok(&format!("predict m {} --scores", friday.display()));
    let band =
        printed.lines().last().unwrap().split_once("vibration is strong at ").expect(&printed).1;
    let ends = Vec::from_iter(band.split([' ', '%']).filter_map(|word| word.parse::<f64>().ok()));
    assert!((ends[0]..ends[1]).contains(&31.0) && ends[1] - ends[0] < 7.0, "{band}");

    for (flags, bytes, instructions, ram) in [
        ("--budget 200", 200, 1e9, 1e9),
        ("--instructions 6k --ram 1KB --core m0", 4096, 6e3, 1024.0),
    ] {
        let json = scratch.json(&format!("{train} {flags}"));
        assert!(scratch.read("m").len() <= bytes, "{flags}");
        assert!(
            json["instructions"].as_f64().unwrap() <= instructions
                && json["ram_bytes"].as_f64().unwrap() <= ram
        );
    }
    let refusal = scratch.exits(1, &format!("{train} --budget 20"));
    let least = refusal.split_whitespace().rev().nth(1).unwrap();
    scratch.ok(&format!("{train} --budget {least}"));

    let log = std::fs::read_to_string(healthy.join("slow.monday.csv")).unwrap();
    let captures = Vec::from_iter(log.lines().skip(1))
        .chunks(64)
        .map(|rows| rows.join("\n"))
        .collect::<Vec<_>>();
    scratch.write("captures.csv", captures.join("\n\n"));
    scratch.ok("train captures.csv --task anomaly -o m");
    assert_eq!(scratch.json("inspect m")["window"]["length"], 64);
}

#[test]
fn one_class_is_pointed_to_the_task_and_bad_requests_are_refused() {
    let (scratch, rows) = (Scratch::new(), pump(0, 60, |_| 1, 0.0));
    scratch.write("plain.csv", HEADER.to_owned() + &rows.join("\n"));
    scratch.write("named.csv", format!("a,b,c,d,label\n{},ok\n", rows.join(",ok\n")));
    scratch.write("last.csv", rows.join(",ok\n") + ",ok\n");
    for file in ["plain.csv", "named.csv", "last.csv"] {
        assert!(
            scratch.exits(1, &format!("train {file} -o m")).contains("--task anomaly"),
            "{file}"
        );
        scratch.ok(&format!("train {file} --task anomaly -o m"));
        assert_eq!(scratch.json("inspect m")["features"], 4);
    }
    scratch.write("few.csv", rows[..9].join("\n"));
    assert!(scratch.exits(1, "train few.csv --task anomaly -o m").contains("at least 10"));
    for (flag, cause) in [
        ("--preset paper", "--task anomaly does not go with the papers' methods"),
        ("--precision f32", "--precision f32 does not go with anomalies"),
    ] {
        let said = scratch.exits(2, &format!("train plain.csv --task anomaly -o refused {flag}"));
        assert!(said.contains(cause) && !scratch.path("refused").exists(), "{said}");
    }
    assert!(
        scratch
            .exits(0, "train plain.csv --task anomaly -o m --gamma 1")
            .contains("--gamma is ignored")
    );
}

/// The outputs as runtime/FORMAT.md defines them, for a table with no mask.
fn specified(model: &Model, row: &[f32]) -> [i32; 3] {
    let (file, message) = format::open(model.as_bytes()).unwrap();
    let (Arithmetic::Int(stored), (layout, arrays)) = (message.arithmetic, message.laid_out())
    else {
        panic!()
    };
    let (mut gain, mut emphasis) = (0, 0);
    sections::walk(file, |_, bytes| {
        (gain, emphasis) = (i64::from(bytes[0]) + 256 * i64::from(bytes[1]), i64::from(bytes[2]))
    });
    let coordinate = |(at, &reading): (usize, &f32)| {
        let shift = arrays[layout.shifts.start + at * usize::from(stored.own_shifts)] as i8;
        let bytes =
            arrays[layout.offsets.clone()].chunks(stored.offset_bytes.into()).nth(at).unwrap();
        let offset = bytes
            .iter()
            .rev()
            .skip(1)
            .fold(i64::from(*bytes.last().unwrap() as i8), |sum, &byte| {
                256 * sum + i64::from(byte)
            });
        let fixed = (f64::from(reading) * 2f64.powi(shift.into())) as i64;
        let input = (fixed - offset * if bytes.len() == 1 { 64 } else { 1 }).clamp(-4095, 4095);
        ((input * i64::from(arrays[layout.metric.start + at])) >> stored.metric_shift)
            .clamp(-4095, 4095)
    };
    let point = Vec::from_iter(row.iter().enumerate().map(coordinate));
    let exponent = |at: usize, distance: i64| {
        let [width, rarity] =
            [&layout.widths, &layout.coefficients].map(|array| i64::from(arrays[array.start + at]));
        (distance >> stored.distance_shift).min(1 << 23) * width + 16 * rarity * rarity
    };
    let each = arrays[layout.basis.clone()].chunks(row.len()).enumerate().map(|(at, basis)| {
        let gaps =
            Vec::from_iter(point.iter().zip(basis).map(|(p, &b)| p - 16 * (i64::from(b) - 128)));
        (at, gaps.iter().map(|gap| gap * gap).sum::<i64>(), gaps)
    });
    let (at, distance, gaps) = each.min_by_key(|each| exponent(each.0, each.1)).unwrap();
    let widest = (0..gaps.len()).min_by_key(|&at| -gaps[at].abs()).unwrap();
    let exponent = exponent(at, distance.max(gaps[widest].pow(2) / 4 * emphasis));
    [(((exponent as f64).sqrt() as i64 * gain) >> 12) as i32, widest as i32, gaps[widest] as i32]
}

#[test]
fn the_runtime_follows_the_specification_and_an_alarm_waits_for_a_run() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut row = |size: f32| {
        [1.0, 0.01, 300.0, 5.0, 5.0, 9.0, 2.0]
            .map(|unit| unit * (3.0 + size * random.random_range(-1.0..1.0f32).powi(3)))
    };
    let data = Dataset::from_normal(7, (0..400).flat_map(|_| row(1.0)).collect()).unwrap();
    let model = Params::default().fit(&data).unwrap().model;
    for size in [0.5, 2.0, 10.0, 1e4].repeat(50) {
        let row = row(size);
        assert_eq!(
            model.predict(&row, |answer| answer.outputs().to_vec()).unwrap(),
            [specified(&model, &row)]
        );
    }

    let (runtime, mut work) = (model.runtime(), [0; 128]);
    let mut alarms = |mut alarm: Alarm| {
        let mut push = |mark| {
            alarm.push(
                &runtime
                    .predict(&if mark == 'x' { [1e6; 7] } else { row(0.0) }, &mut work)
                    .unwrap(),
            )
        };
        String::from_iter("x.xx.xxxx.".chars().map(|mark| if push(mark) { 'x' } else { '.' }))
    };
    assert_eq!(alarms(Alarm::new(Prediction::THRESHOLD, 0)), "x.xx.xxxx.");
    assert_eq!(alarms(Alarm::new(Prediction::THRESHOLD, 3)), ".......xx.");
    assert_eq!(alarms(Alarm::new(0, 2)), ".xxxxxxxxx");
}
