//! Files that read, but may not mean what they are taken to: names, times and digits.

use tinytwin::ReadOptions;

use crate::forms::{CLASSES, QUICK, labels, log, options, read, samples, warnings, windows};
use crate::support::{Scratch, fixture};

/// Three takes of each class.
fn takes(path: &str, text: impl Fn(usize, usize) -> String) -> Scratch {
    let scratch = Scratch::new();
    for (class, take) in (0..6).map(|at| (at / 3, at % 3 + 1)) {
        scratch.write(
            &path.replace("CLASS", CLASSES[class]).replace('#', &take.to_string()),
            text(class, take),
        );
    }
    scratch
}

fn untimed(class: usize, _: usize) -> String {
    log(class, "", |_| String::new())
}

#[test]
fn takes_are_refused_with_a_pattern_that_joins_them() {
    for name in [
        "data/CLASS#.csv",
        "data/CLASS (#).csv",
        "data/CLASS_2024-03-0#_10-10-07.csv",
        "data/2024-03-0#_CLASS.csv",
        "data/CLASS 2024-03-0#/Raw Data.csv",
        "data/nod and shake/CLASS#.csv",
    ] {
        let scratch = takes(name, untimed);
        let said = scratch.exits(1, "train data --window 25 -o m");
        let mut joined = windows();
        joined.files.label_from =
            Some(said.split('\'').nth(1).unwrap_or_else(|| panic!("{name}: {said}")).into());
        let (data, notices) = read(&scratch, "data", &joined);
        assert_eq!(labels(&data).iter().filter(|&&label| label == "shake").count(), 12, "{said}");
        assert_eq!((data.rows(), &*warnings(&notices)), (24, ""));
    }
    for name in ["data/CLASS.#.csv", "data/CLASS/#.csv", "data/CLASS/take#.csv"] {
        assert_eq!(warnings(&read(&takes(name, untimed), "data", &windows()).1), "");
    }
}

#[test]
fn every_command_takes_labels_from_a_pattern() {
    let scratch = takes("CLASS#.csv", untimed);
    let labelled = ". --label-from (nod|shake)";
    scratch.ok(&format!("train {labelled} --window 25 {}", QUICK.replace("-o m", "-o m.model")));
    assert_eq!(scratch.json(&format!("eval m.model {labelled}"))["accuracy"], 1.0);
    assert!(!scratch.ok(&format!("adapt m.model {labelled} -o n.model")).contains("New classes"));
    assert!(scratch.exits(1, "eval m.model .").contains("--label-from"));
    assert!(
        scratch.exits(1, "eval m.model . --label-from (nod)").contains("shake1.csv: --label-from")
    );
}

#[test]
fn file_names_that_repeat_across_folders_are_refused() {
    let scratch = Scratch::new();
    for (at, name) in
        ["old/nod.p1", "old/shake.p1", "new/nod.p2", "new/shake.p2"].iter().enumerate()
    {
        scratch.write(&format!("{name}.csv"), untimed(at % 2, 0));
    }
    let paths = ["old", "new"].map(|name| scratch.path(name));
    assert!(scratch.exits(1, "train old new --window 25 -o m").contains("--label file"));
    let mut by_file = windows();
    by_file.files.label = Some("file".into());
    let (data, notices) = tinytwin::read_files(&paths, &by_file).unwrap();
    assert_eq!((labels(&data)[4], &*warnings(&notices)), ("shake", ""));
}

#[test]
fn a_sorted_table_stays_a_table() {
    let scratch = Scratch::new();
    for set in ["iris", "wine", "breast"] {
        let text = std::fs::read_to_string(fixture(&format!("data/{set}-train.csv"))).unwrap();
        let mut lines = Vec::from_iter(text.lines());
        lines[1..].sort_by_key(|line| (line.rsplit(',').next(), *line));
        scratch.write("sorted.csv", lines.join("\n"));
        let said = scratch.exits(0, &format!("train sorted.csv {QUICK}"));
        assert!(said.contains(&format!("Read {} rows", lines.len() - 1)), "{said}");
    }
}

#[test]
fn the_rate_comes_from_times_however_they_are_written() {
    type Time = fn(usize) -> String;
    let clocks: [(&str, Time); 11] = [
        ("time_ms,", |at| format!("{}'{:03},", 40 + at / 50, at % 50 * 20)),
        ("Time (min),", |at| format!("{},", at as f64 / 3000.0)),
        ("timestamp,", |at| format!("{},", 20 * at)),
        ("Time (s),", |at| format!("{},", at as f64 / 50.0)),
        ("micros,", |at| format!("{},", 20_000 * at + 77)),
        ("time,", |at| format!("{},", 1_709_280_100_000_000_000 + 20_000_000 * at as u64)),
        ("time,", |at| format!("{:.2},", 1_709_280_100.0 + at as f64 / 50.0)),
        ("date,", |at| format!("2024-03-01T10:59:{:06.3}Z,", at as f64 / 50.0)),
        (",delta_ms,time_ms,", |at| format!("{at},{},{},", 19 + at % 3, 20 * at)),
        ("dt_us,", |_| "20000,".into()),
        // A radio's bursts of three.
        ("time_ms,", |at| format!("{},", at / 3 * 60 + at % 3)),
    ];
    for (header, time) in clocks {
        let (data, notices) =
            read(&takes("CLASS.#.csv", |class, _| log(class, header, time)), "", &windows());
        assert!(data.summary().contains("3 channels at 50 Hz"), "{header} {}", data.summary());
        assert_eq!((data.row(1), &*warnings(&notices)), (&samples(0, 25..50)[..], ""));
    }
    // Whole seconds, from part of the way through one.
    let coarse =
        |class| log(class, "timestamp,", |at| format!("{},", 1_709_280_100 + (at + 7) / 20));
    assert!(
        read(&takes("CLASS.#.csv", |class, _| coarse(class)), "", &windows())
            .0
            .summary()
            .contains("at 20 Hz")
    );
    // A count of the rows is no time.
    let counted = takes("CLASS.#.csv", |class, _| log(class, "timestamp,", |at| format!("{at},")));
    assert!(!read(&counted, "", &windows()).0.summary().contains("Hz"));
}

fn stepping(class: usize, step: usize) -> String {
    log(class, "timestamp,", |at| format!("{},", step * at))
}

#[test]
fn the_model_keeps_its_rate_and_holds_other_files_to_it() {
    let scratch = takes("data/CLASS.#.csv", |class, _| stepping(class, 20));
    scratch.ok(&format!("train data --window 25 {QUICK}"));
    assert!(scratch.ok("inspect m").contains("must sample at 50 Hz"));
    for (file, line) in [("m.h", "M_SAMPLE_RATE 50.0f"), ("m.rs", "SAMPLE_RATE: f32 = 50.0;")] {
        scratch.ok(&format!("export m -o {file}"));
        assert!(scratch.text(file).contains(line));
    }
    assert!(!scratch.exits(0, "eval m data").contains("warning"));

    scratch.write("data/nod.3.csv", stepping(0, 10));
    let said = scratch.exits(1, "predict m data");
    assert!(said.contains("it is at 100 Hz, and the model was trained at 50 Hz"), "{said}");
    scratch.ok("predict m data --ignore timestamp");
    let said = scratch.exits(1, "train data --window 25 -o m");
    assert!(said.contains("nod.3.csv is at 100 Hz") && said.contains("at 50 Hz"), "{said}");
    scratch.ok(&format!("train data --window 25 --rate 104 {QUICK}"));
    scratch.ok("export m -o m.zip");
    assert!(String::from_utf8_lossy(&scratch.read("m.zip")).contains("READS_A_SECOND = 104;"));
}

#[test]
fn a_gap_gets_a_warning_unless_a_recording_ends_there() {
    let paused = |class, take| {
        log(class, "time_ms,", |at| {
            format!("{},", 20 * at + 80 * usize::from(take == 2 && at >= 50))
        })
    };
    let (data, notices) = read(&takes("CLASS.#.csv", paused), "", &windows());
    assert!(data.summary().contains("at 50 Hz"));
    let said = warnings(&notices);
    assert!(
        said.contains("times: 2 (the longest is 0.1 s") && said.contains(".2.csv, line 52"),
        "{said}"
    );

    let scratch = Scratch::new();
    let time = |at: usize| format!("{},{},", CLASSES[at / 50], 20 * at + 9000 * (at / 50));
    scratch.write("one.csv", log(0, "label,time_ms,", time));
    assert_eq!(warnings(&read(&scratch, "one.csv", &windows()).1), "");
}

#[test]
fn numbers_that_32_bits_cannot_hold_are_named_with_a_remedy() {
    let scratch = Scratch::new();
    type Scale = fn(f64) -> f64;
    let cases: [(Scale, &str); 4] = [
        (|x| 1e8 + x, "subtract its offset, about 100000000,"),
        (|x| 1e-42 * x, "multiply it by 1e42"),
        (|x| 1e-50 * x, "multiply it by 1e50"),
        (|x| 1e300 * x, "multiply it by 1e-300"),
    ];
    for (scale, remedy) in cases {
        let row = |at: usize| {
            format!("{:e},{}\n", scale(1.0 + (at % 2) as f64 + at as f64 / 99.0), CLASSES[at % 2])
        };
        scratch.write("a.csv", format!("hertz,label\n{}", String::from_iter((0..40).map(row))));
        let said = scratch.exits(1, "train a.csv -o m");
        assert!(said.contains("column \"hertz\"") && said.contains(remedy), "{said}");
    }
    // Beside a sound column it is a warning, and a column that is truly constant gets none.
    let row = |at: usize| {
        format!("{},{},100000000,{}\n", 1e8 + at as f64 / 20.0, at % 2, CLASSES[at % 2])
    };
    scratch.write(
        "a.csv",
        format!("hertz,volts,fixed,label\n{}", String::from_iter((0..40).map(row))),
    );
    let said = warnings(&read(&scratch, "a.csv", &ReadOptions::default()).1);
    assert!(said.contains("\"hertz\" varies only") && said.lines().count() == 1, "{said}");
    let ignoring = options(|options| options.files.ignore = vec!["hertz".into()]);
    assert_eq!(warnings(&read(&scratch, "a.csv", &ignoring).1), "");
}
