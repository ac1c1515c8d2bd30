//! From raw recordings to a model that firmware feeds one sample at a time.

use std::path::{Path, PathBuf};

use tinytwin::Model;
use tinytwin::data::{Batches, ReadOptions, Target, Truth};
use tinytwin::runtime::{Error, Stream};

use crate::files::{labels, lines, mentions, read_as, read_folder, values, with};
use crate::support::{Scratch, numbers};

fn windowed(length: usize, hop: usize) -> ReadOptions {
    with(|options| (options.window, options.hop) = (Some(length), Some(hop)))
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
    options.regression = true;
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
        read_folder(&files, &with(|options| options.no_captures = true)).unwrap().0.rows(),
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
    assert_eq!(
        Stream::<599>::new(&device).err(),
        Some(Error::BufferTooSmall { needed: 600, got: 599 })
    );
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
    scratch.exits(2, "train train.csv --window 1 -o m");
}
