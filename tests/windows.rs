//! From raw recordings to a model that firmware feeds one sample at a time.

use std::path::{Path, PathBuf};

use tinytwin::internal::{Target, Truth};
use tinytwin::settings::TaskKind;
use tinytwin::{Batches, Dataset, Metrics, Model, ReadOptions};
use tinytwin_runtime::{Error, Stream};

use crate::files::{labels, lines, mentions, read_as, read_folder, values, with};
use crate::support::{Scratch, fixture, numbers};

fn windowed(length: usize, hop: usize) -> ReadOptions {
    with(|options| (options.windows.window, options.windows.hop) = (Some(length), Some(hop)))
}

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/watch").join(name)
}

/// Blocks of readings with a blank line after each.
fn captures(lengths: &[usize], suffix: impl Fn(usize) -> &'static str) -> String {
    let block = |(index, &length): (usize, &usize)| {
        lines(length, |row| format!("{}.5,{index}.5{}", row * 7 % 5, suffix(index))) + "\n"
    };
    lengths.iter().enumerate().map(block).collect()
}

/// An ADC's counts around mid-scale, beside an air pressure. The classes differ only in pitch.
fn tone(class: usize, time: usize) -> [i32; 2] {
    let wave = (time as f64 * [0.5, 0.8][class]).sin();
    [2048 + (300.0 * wave) as i32 + (time * 37 % 23) as i32, 101_325 + (time * 13 % 7) as i32]
}

#[test]
fn a_window_never_spans_two_files_or_two_labels() {
    let text =
        "x,label\n".to_owned() + &lines(12, |row| format!("{row},{}", ["a", "b", "a"][row / 5]));
    let (data, notices) = read_as(&text, &windowed(3, 2)).unwrap();
    assert_eq!(values(&data), [0, 1, 2, 2, 3, 4, 5, 6, 7, 7, 8, 9].map(|x| x as f32));
    assert_eq!((labels(&data), data.origin(2).1), (vec!["a", "a", "b", "b"], 7));
    mentions(&notices, &["shorter than a window: 1 (log.csv, line 12)"]);

    let files = [("a.1.csv", "x\n1\n2\n3\n"), ("a.2.csv", "x\n4\n?\n"), ("b.csv", "x\n?\n7.5\n")];
    let (data, notices) = read_folder(&files, &windowed(2, 2)).unwrap();
    assert_eq!(values(&data), [1.0, 2.0, 4.0, 4.0, 7.5, 7.5]);
    mentions(&notices, &["previous reading: 2"]);
    mentions(&read_folder(&files, &windowed(3, 1)).unwrap_err(), &["b.csv", "\"b\"", "--window"]);
}

#[test]
fn a_regression_window_has_its_last_sample_s_target() {
    let mut options = windowed(2, 1);
    options.task = TaskKind::Regression;
    let (data, _) = read_as("x,speed\n5,0.5\n3,1.5\n4,2.5\n", &options).unwrap();
    assert_eq!(data.target(), &Target::Values(vec![1.5, 2.5]));
}

#[test]
fn equal_blocks_are_captures_with_no_flag() {
    let (flex, punch) = (captures(&[6, 6, 6, 6, 2], |_| ""), captures(&[6, 6], |_| ""));
    let files = [("flex.csv", &*flex), ("punch.csv", &*punch)];
    let (data, notices) = read_folder(&files, &ReadOptions::default()).unwrap();
    assert_eq!((data.rows(), data.features()), (6, 12));
    assert_eq!(data.row(1)[..4], [0.5, 1.5, 2.5, 1.5]);
    mentions(&notices, &["captures of 6", "shorter than a window: 1"]);
    assert_eq!(
        read_folder(&files, &with(|options| options.windows.no_captures = true)).unwrap().0.rows(),
        38
    );

    let alternating = captures(&[6; 8], |index| [",flex", ",punch"][index % 2]);
    assert_eq!(read_as(alternating, &ReadOptions::default()).unwrap().0.features(), 12);
}

#[test]
fn blank_lines_in_a_table_or_a_stream_change_nothing() {
    for lengths in [&[1; 12][..], &[5, 3, 9, 4], &[20]] {
        let text = captures(lengths, |_| "");
        let (data, _) =
            read_folder(&[("a.csv", &text), ("b.csv", &text)], &ReadOptions::default()).unwrap();
        assert_eq!(data.framing(), None);
    }
    let sorted = captures(&[10; 10], |index| [",a", ",b"][index / 5]);
    assert_eq!(read_as(&sorted, &ReadOptions::default()).unwrap().0.rows(), 100);

    let spaced = captures(&[1; 40], |index| [",a", ",b"][index / 20]);
    let windows = |text: &str| values(&read_as(text, &windowed(8, 8)).unwrap().0);
    assert_eq!(windows(&spaced), windows(&spaced.replace("\n\n", "\n")));
}

#[test]
fn the_example_trains_within_its_budget_and_streams_with_the_same_bits() {
    let scratch = Scratch::new();
    let run = |arguments: &str, data: &str| {
        let output = scratch.command(arguments).arg(example(data)).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    run("train --window 100 --hop 50 --budget 1KB --steps 200 -o m", "train");
    assert!(scratch.read("m").len() <= 1024);
    let result: serde_json::Value = serde_json::from_slice(&run("eval m --json", "test")).unwrap();
    assert_eq!(result["rows"], 8 * 7);
    assert!(result["accuracy"].as_f64().unwrap() > 0.85, "{result}");
    let about = scratch.json("inspect m");
    assert_eq!((&about["features"], &about["window"]["hop"]), (&600.into(), &50.into()));
    assert_eq!(about["features_used"], about["window"]["features"].as_array().unwrap().len());

    let model = Model::open(scratch.path("m")).unwrap();
    let (device, path) = (model.runtime(), example("test/ER.s8.csv"));
    let batches =
        Batches::open(std::slice::from_ref(&path), &model.expected(), &ReadOptions::default());
    let windows: Vec<f32> = batches.unwrap().flat_map(|batch| batch.unwrap().values).collect();
    let whole = model.predict(&windows, |answer| answer.outputs().to_vec()).unwrap();

    let text = std::fs::read_to_string(path).unwrap();
    let (mut stream, mut work) = (Stream::<640>::new(&device).unwrap(), vec![0; device.work_len()]);
    stream.push(&[1i16; 6], &mut work).unwrap();
    stream.reset();
    let mut streamed = Vec::new();
    for (time, sample) in numbers(text.split_once('\n').unwrap().1).iter().enumerate() {
        assert_eq!(
            stream.push(&[f32::NAN; 6], &mut work).err(),
            Some(Error::NonFinite { index: 0 })
        );
        let sample: Vec<f32> = sample.iter().map(|&reading| reading as f32).collect();
        streamed.extend(
            stream
                .push(&sample, &mut work)
                .unwrap()
                .map(|answer| (time, answer.outputs().to_vec())),
        );
    }
    assert_eq!(streamed, (99..400).step_by(50).zip(whole).collect::<Vec<_>>());
    assert_eq!(
        stream.push(&[0; 5], &mut work).err(),
        Some(Error::FeatureCount { expected: 6, got: 5 })
    );
    let needed = about["window"]["stream_len"].as_u64().unwrap() as usize;
    assert_eq!(Stream::<5>::new(&device).err(), Some(Error::BufferTooSmall { needed, got: 5 }));
}

#[test]
fn pitch_is_learnt_from_integer_samples_in_either_precision() {
    let scratch = Scratch::new();
    let recording = |length: usize, from: usize| {
        let line = |row: usize| {
            let [adc, pressure] = tone(row / length, from + row);
            format!("{adc},{pressure},{}", ["low", "high"][row / length])
        };
        "adc,pressure,label\n".to_owned() + &lines(2 * length, line)
    };
    scratch.write("train.csv", recording(1500, 0));
    // Several blocks long, with a hop that skips samples.
    scratch.write("test.csv", recording(70_000, 5000));
    for precision in ["int", "f32"] {
        scratch.ok(&format!("train train.csv --window 32 --hop 45 --budget 1KB --steps 100 --precision {precision} -o m"));
        assert!(scratch.read("m").len() <= 1024);
        assert!(scratch.json("eval m test.csv")["accuracy"].as_f64().unwrap() > 0.99);
    }
    let model = Model::open(scratch.path("m")).unwrap();
    let mut start = 0;
    for batch in
        Batches::open(&[scratch.path("test.csv")], &model.expected(), &ReadOptions::default())
            .unwrap()
    {
        let batch = batch.unwrap();
        let Some(Truth::Classes(classes)) = batch.truth else { panic!("no labels") };
        for (window, class) in batch.values.chunks(64).zip(classes) {
            let readings: Vec<i32> =
                (start..start + 32).flat_map(|row| tone(row / 70_000, 5000 + row)).collect();
            assert!(
                readings.iter().map(|&reading| reading as f32).eq(window.iter().copied()),
                "{start}"
            );
            assert_eq!(usize::from(class), 1 - start / 70_000);
            start = if start < 70_000 && start + 45 + 32 > 70_000 { 70_000 } else { start + 45 };
        }
    }
    assert!(start + 32 > 140_000);

    scratch.write("short.csv", recording(20, 0));
    mentions(&scratch.exits(1, "predict m short.csv"), &["short.csv", "32 samples"]);
    scratch.exits(2, "train train.csv --hop 5 -o m");
    scratch.exits(2, "train train.csv --window 0 -o m");
}

#[test]
fn overlapping_windows_share_their_samples() {
    // As copies, these would take 4.9 GB.
    let (rows, length) = (200_000, 2048);
    let readings = (0..3 * rows).map(|at| at as f32).collect();
    let samples = Dataset::from_values(3, readings, vec![0.5; rows]).unwrap();
    let data = samples.windows(length, 1).unwrap();
    // Each of the four cuts between validation's stretches drops the windows across it.
    assert_eq!((data.rows(), data.features()), (rows - 5 * (length - 1), 3 * length));
    assert!(std::ptr::eq(&data.row(0)[3], &data.row(1)[0]));
    let last = (3 * (rows - length)..3 * rows).map(|at| at as f32);
    assert!(data.row(data.rows() - 1).iter().copied().eq(last));
}

#[test]
fn no_window_spans_rows_without_a_label() {
    let log = |from: usize, labels: &str| {
        let line = |row: usize| format!("{}.5,{}", from + row, &labels[row..=row]);
        "x,label\n".to_owned() + &lines(labels.len(), line)
    };
    let files = [
        ("1.csv", &*log(0, "??aa??aaa?a??")),
        ("2.csv", &*log(20, "?aabb")),
        ("3.csv", &*log(30, "bb?")),
    ];
    let (data, _) = read_folder(&files, &windowed(2, 2)).unwrap();
    assert_eq!(values(&data), [2, 3, 6, 7, 21, 22, 23, 24, 30, 31].map(|x| x as f32 + 0.5));
    assert_eq!([1, 2, 4].map(|row| data.origin(row).1), [8, 3, 2]);
}

/// A folder with the golden model of windows, 20 samples at a hop of 10, as `m`.
fn with_model() -> (Scratch, Model) {
    let (scratch, model) = (Scratch::new(), Model::open(fixture("golden/windowed.model")).unwrap());
    scratch.write("m", model.as_bytes());
    (scratch, model)
}

/// The first samples of some exercises, one after another, with a label column. `?` has no label.
fn session(parts: &[(&str, usize)]) -> (String, Vec<Vec<f64>>) {
    let (mut log, mut samples) = (String::new(), Vec::new());
    for &(label, length) in parts {
        let path = example(&format!("test/{}.s8.csv", label.replace('?', "ROW")));
        let text = std::fs::read_to_string(path).unwrap();
        let (header, rows) = text.split_once('\n').unwrap();
        if log.is_empty() {
            log = format!("# a session\n{header},label\n");
        }
        log.extend(rows.lines().cycle().take(length).map(|row| format!("{row},{label}\n")));
        samples.extend(numbers(rows).into_iter().cycle().take(length));
    }
    (log, samples)
}

/// What firmware would print as `file,sample,label`, with the samples counted from `first`.
fn streamed(model: &Model, file: &str, first: usize, samples: &[Vec<f64>]) -> String {
    let device = model.runtime();
    let (mut stream, mut work) = (Stream::<120>::new(&device).unwrap(), vec![0; device.work_len()]);
    let line = |(time, sample): (usize, &Vec<f64>)| {
        let sample: Vec<f32> = sample.iter().map(|&reading| reading as f32).collect();
        let class = stream.push(&sample, &mut work).unwrap()?.class;
        Some(format!("{file},{time},{}\n", device.class_name(class).unwrap()))
    };
    (first..).zip(samples).filter_map(line).collect()
}

#[test]
fn predict_says_when_a_device_would_answer_whatever_the_labels() {
    let (scratch, model) = with_model();
    // The first is several blocks long.
    let (long, many) = session(&[("ABD", 30_004), ("?", 7), ("ER", 33), ("PEN", 30_000)]);
    let (short, few) = session(&[("ER", 15), ("ROW", 16)]);
    scratch.write("long.csv", &long);
    scratch.write("=a,b.csv", &short);
    let expected =
        streamed(&model, "long.csv", 0, &many) + &streamed(&model, "\"'=a,b.csv\"", 0, &few);
    assert!(scratch.ok("predict m long.csv =a,b.csv --when") == expected);
    assert_eq!(scratch.exits(0, "predict m long.csv --when").matches("device").count(), 0);

    let without_labels =
        |row: &str| row.rsplit_once(',').map_or(row, |row| row.0).to_owned() + "\n";
    scratch.write("bare.csv", short.lines().map(without_labels).collect::<String>());
    for flags in ["--scores --reject", "--raw", "--reject"] {
        let plain = scratch.ok(&format!("predict m bare.csv {flags}"));
        let starts = ["file,sample", "bare.csv,19", "bare.csv,29"];
        let starts = &starts[usize::from(!flags.contains("--scores"))..];
        let lines =
            starts.iter().zip(plain.lines()).map(|(start, line)| format!("{start},{line}\n"));
        assert_eq!(
            scratch.ok(&format!("predict m bare.csv {flags} --when")),
            lines.collect::<String>()
        );
    }

    // Without the flag, each window stays within one label.
    assert_eq!(scratch.ok("predict m long.csv").lines().count(), 2999 + 2 + 2999);
    mentions(&scratch.exits(0, "predict m long.csv"), &["6000 windows", "answer 6003", "--when"]);
    mentions(&scratch.exits(1, "predict m =a,b.csv"), &["no label lasts", "--when"]);
}

#[test]
fn samples_are_counted_through_captures_and_rows_through_tables() {
    let (scratch, model) = with_model();
    let (log, samples) = session(&[("ABD", 35), ("ER", 35), ("PEN", 35)]);
    let spaced = |(at, line): (usize, &str)| {
        format!("{line}\n{}", if at % 35 == 1 && at > 1 { "\n" } else { "" })
    };
    scratch.write("c.csv", log.lines().enumerate().map(spaced).collect::<String>());
    let each = [0, 35, 70].map(|first| streamed(&model, "c.csv", first, &samples[first..][..35]));
    assert_eq!(scratch.ok("predict m c.csv --when"), each.concat());
    let result = scratch.json("eval m c.csv");
    assert_eq!([&result["rows"], &result["device_windows"]], [6, 6]);
    assert!(result["device_windows_reason"].is_null());
    assert!(!scratch.ok("eval m c.csv").contains("device"));

    let scratch = Scratch::with("iris");
    scratch.write("m", std::fs::read(fixture("golden/twin.model")).unwrap());
    let plain = scratch.ok("predict m test.csv");
    let rows = plain.lines().enumerate().map(|(row, line)| format!("test.csv,{row},{line}\n"));
    assert_eq!(
        scratch.ok("predict m test.csv test.csv --when"),
        rows.collect::<String>().repeat(2)
    );
    assert!(scratch.ok("predict m test.csv --when --scores").starts_with("file,row,label,"));
    assert_eq!(scratch.json("eval m test.csv").get("device_windows"), None);
}

#[test]
fn eval_says_how_many_of_a_device_s_windows_it_scored() {
    let (scratch, model) = with_model();
    let (log, samples) = session(&[("ABD", 45), ("ER", 19), ("?", 30), ("PEN", 31), ("?", 12)]);
    scratch.write("log.csv", &log);
    let device = streamed(&model, "", 0, &samples).lines().count();
    let result = scratch.json("eval m log.csv log.csv");
    assert_eq!([&result["rows"], &result["device_windows"]], [2 * (3 + 2), 2 * device]);
    mentions(result["device_windows_reason"].as_str().unwrap(), &["change of label"]);

    let said = format!("scored 5 windows where a device would answer {device}: windows that span");
    mentions(&scratch.ok("eval m log.csv --report page.html"), &[&said]);
    mentions(&scratch.text("page.html"), &[&said]);
    mentions(&scratch.exits(0, "eval m log.csv --json"), &[&said]);
}

#[test]
fn a_table_of_windows_scores_as_its_file_does() {
    let (scratch, model) = with_model();
    // Long enough to be scored in two parts, and grouped so that validation drops no window.
    let (log, _) = session(&[("ABD", 180_000), ("ER", 180_000)]);
    let (header, rows) = log.split_once("label\n").unwrap();
    let grouped = rows.replace(",ABD", ",ABD,1").replace(",ER", ",ER,2");
    scratch.write("log.csv", format!("{header}label,day\n{grouped}"));
    let (files, mut options) = ([scratch.path("log.csv")], windowed(20, 10));
    options.files.group = Some("day".into());
    let table =
        model.performance_on_table(&tinytwin::read_files(&files, &options).unwrap().0).unwrap();
    let file = model.performance(&mut Batches::open(&files, &model.expected(), &options).unwrap());
    let (Metrics::Classes(table), Ok(Metrics::Classes(file))) = (table, file) else {
        panic!("no classes")
    };
    assert_eq!((table.rows(), table.counts()), (2 * 17_999, file.counts()));
}
