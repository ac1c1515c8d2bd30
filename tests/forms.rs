//! What loggers, phone apps and archives write. Each form holds the same signal, so its values are known.

use std::fmt::Write;

use serde_json::json;
use tinytwin::internal::Target;
use tinytwin::settings::TaskKind;
use tinytwin::{Dataset, Diagnostic, ReadOptions};

use crate::support::Scratch;

pub const CLASSES: [&str; 2] = ["nod", "shake"];
/// Training this small takes under a second.
pub const QUICK: &str = "--budget 500 --rank 4 --features 4 --steps 50 -o m";

/// A whole number, which every form holds exactly.
pub fn reading(class: usize, channel: usize, at: usize) -> f32 {
    let swing = if channel == class { 90.0 } else { 9.0 };
    (swing * (at as f32 * 0.2 + channel as f32).sin()).round()
}

pub fn samples(class: usize, range: std::ops::Range<usize>) -> Vec<f32> {
    range.flat_map(|at| (0..3).map(move |channel| reading(class, channel, at))).collect()
}

fn joined(values: impl IntoIterator<Item = f32>, separator: &str) -> String {
    Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(separator)
}

/// 100 samples under a header, with `time` writing the cells before each.
pub fn log(class: usize, header: &str, time: impl Fn(usize) -> String) -> String {
    let row = |at| format!("{}{}\n", time(at), joined(samples(class, at..at + 1), ","));
    format!("{header}ax,ay,az\n{}", String::from_iter((0..100).map(row)))
}

pub fn options(set: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    set(&mut options);
    options
}

pub fn windows() -> ReadOptions {
    options(|options| (options.windows.window, options.windows.hop) = (Some(25), Some(25)))
}

#[track_caller]
pub fn read(scratch: &Scratch, path: &str, options: &ReadOptions) -> (Dataset, Vec<Diagnostic>) {
    tinytwin::read_files(&[scratch.path(path)], options).unwrap()
}

pub fn warnings(notices: &[Diagnostic]) -> String {
    notices
        .iter()
        .filter(|notice| notice.is_warning())
        .map(|notice| format!("{notice}\n"))
        .collect()
}

pub fn labels(data: &Dataset) -> Vec<&str> {
    let Target::Classes { names, labels } = data.target() else { panic!("no classes") };
    labels.iter().map(|&label| &*names[usize::from(label)]).collect()
}

/// Twelve cases of 32 samples, alternately of each class.
fn cases(line: impl Fn(&[Vec<f32>], &str) -> String) -> String {
    let channel = |case: usize, channel| {
        Vec::from_iter((case..case + 32).map(|at| reading(case % 2, channel, at)))
    };
    (0..12)
        .map(|case| line(&[0, 1, 2].map(|c| channel(case, c)), CLASSES[case % 2]) + "\n")
        .collect()
}

#[track_caller]
fn are_the_cases(data: &Dataset) {
    assert_eq!(labels(data), CLASSES.repeat(6));
    for case in 0..12 {
        assert_eq!(data.row(case), samples(case % 2, case..case + 32));
    }
}

fn planes(channels: &[Vec<f32>], separator: &str) -> String {
    Vec::from_iter(channels.iter().map(|channel| joined(channel.clone(), ","))).join(separator)
}

#[test]
fn the_archives_forms_hold_a_window_on_each_line() {
    let scratch = Scratch::new();
    let head =
        "# a note\n@problemName Heads\n@timeStamps false\n@classLabel true nod shake\n@data\n";
    let ts =
        head.to_owned() + &cases(|channels, label| format!("{}:{label}", planes(channels, ":")));
    let arff = "% a note\n@RELATION Heads\n@attribute axes relational\n@end axes\n@DATA\n"
        .to_owned()
        + &cases(|channels, label| format!("'{}',{label}", planes(channels, "\\n")));
    for (name, text) in [
        ("a.ts", &ts),
        ("b.TS", &ts.replace('\n', "\r\n")),
        ("a.arff", &arff),
        ("b.arff", &arff.replace('\'', "\"")),
    ] {
        scratch.write(name, text);
        let data = read(&scratch, name, &ReadOptions::default()).0;
        are_the_cases(&data);
        assert_eq!(data.origin(3).1, 9);
    }
    scratch.ok(&format!("train a.ts {QUICK}"));
    assert_eq!(scratch.ok("predict m a.arff"), "nod\nshake\n".repeat(6));
    assert_eq!(scratch.json("eval m a.arff")["rows"], 12);

    for (line, message) in [
        ("1,2:3,4:nod", "has 2 channels"),
        ("1,x:1,2:1,2:nod", "\"x\" is not"),
        ("1:1,2:1:nod", "differ in length"),
    ] {
        scratch.write("bad.ts", ts.clone() + line);
        let said = scratch.exits(1, "train bad.ts -o m");
        assert!(said.contains("bad.ts, line 18: ") && said.contains(message), "{said}");
    }
}

#[test]
fn short_cases_are_padded_and_values_are_targets() {
    let scratch = Scratch::new();
    let long = "1,2,?,4:0.5\n".repeat(4);
    scratch.write("a.ts", format!("@targetLabel true\n@data\n{long}5,7,?,?:-2\n"));
    let data = read(&scratch, "a.ts", &options(|options| options.task = TaskKind::Regression)).0;
    assert_eq!([data.row(0), data.row(4)], [[1.0, 2.0, 2.0, 4.0], [5.0, 7.0, 6.0, 6.0]]);
    assert_eq!(data.target(), &Target::Values(vec![0.5, 0.5, 0.5, 0.5, -2.0]));
}

#[test]
fn a_window_a_line_is_read_in_either_order_once_a_flag_says_so() {
    let scratch = Scratch::new();
    scratch
        .write("planar.csv", cases(|channels, label| format!("{label},{}", planes(channels, ","))));
    let mixed = |channels: &[Vec<f32>]| joined((0..96).map(|at| channels[at % 3][at / 3]), " ");
    scratch.write("mixed.txt", cases(|channels, label| format!("{} {label}", mixed(channels))));
    for (name, planar) in [("planar.csv", true), ("mixed.txt", false)] {
        let lines =
            options(|options| (options.files.channels, options.files.planar) = (Some(3), planar));
        are_the_cases(&read(&scratch, name, &lines).0);
    }
    scratch.write(
        "coded.tsv",
        cases(|channels, _| format!("1\t{}.5", mixed(channels).replace(' ', "\t"))),
    );
    let normal =
        options(|options| (options.files.channels, options.task) = (Some(1), TaskKind::Anomaly));
    assert_eq!(read(&scratch, "coded.tsv", &normal).0.features(), 96);
    assert!(scratch.exits(1, "train mixed.txt --window 32 -o m").contains("pass --channels 3"));
    assert!(scratch.exits(1, "train mixed.txt --channels 5 -o m").contains("96 readings"));

    scratch.ok(&format!("train mixed.txt --channels 3 {QUICK}"));
    assert_eq!(scratch.ok("predict m planar.csv --channels 3 --planar"), "nod\nshake\n".repeat(6));
    assert_eq!(scratch.json("eval m mixed.txt --channels 3")["accuracy"], 1.0);
    assert!(scratch.exits(1, "eval m mixed.txt").contains("pass --channels 3"));
    scratch.write("stream.csv", log(1, "", |_| String::new()));
    assert_eq!(scratch.ok("predict m stream.csv"), "shake\n".repeat(3));
}

/// Written byte by byte, so that it does not depend on the library that reads it.
pub fn wav(bits: u16, is_float: bool, rate: u32, samples: &[f32]) -> Vec<u8> {
    let bytes = |&sample: &f32| match bits {
        64 => f64::from(sample / 128.0).to_le_bytes().to_vec(),
        _ if is_float => (sample / 128.0).to_le_bytes().to_vec(),
        8 => vec![(sample + 128.0) as u8],
        _ => ((sample as i32) << (bits - 8)).to_le_bytes()[..usize::from(bits / 8)].to_vec(),
    };
    let (data, frame) = (Vec::from_iter(samples.iter().flat_map(bytes)), 3 * bits / 8);
    let size = |len: usize| (len as u32).to_le_bytes();
    let (kind, speed) = (if is_float { 3 } else { 1 }, rate * u32::from(frame));
    [
        &b"RIFF"[..],
        &size(36 + data.len()),
        b"WAVEfmt ",
        &size(16),
        &[kind, 0, 3, 0],
        &rate.to_le_bytes(),
        &speed.to_le_bytes(),
        &frame.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &size(data.len()),
        &data,
    ]
    .concat()
}

#[test]
fn wav_clips_of_any_depth_and_length_are_one_example_each() {
    let scratch = Scratch::new();
    let depths = [(8, false), (16, false), (24, false), (32, false), (32, true)];
    for (class, name) in CLASSES.into_iter().enumerate() {
        for (take, (bits, is_float)) in depths.into_iter().enumerate() {
            let clip = samples(class, take..take + [64, 64, 64, 64, 40][take]);
            scratch.write(&format!("clips/{name}.{take}.wav"), wav(bits, is_float, 44_100, &clip));
        }
    }
    scratch.write("clips/speakers.csv", "name,age\nanna,30\n");
    let data = read(&scratch, "clips", &ReadOptions::default()).0;
    assert_eq!(labels(&data), [["nod"; 5], ["shake"; 5]].concat());
    for row in 0..10 {
        let expected =
            samples(row / 5, row % 5..row % 5 + 40).into_iter().map(|sample| 256.0 * sample);
        assert_eq!(data.row(row)[..120], Vec::from_iter(expected));
    }
    let mean = data.row(4)[..120].iter().step_by(3).sum::<f32>() / 40.0;
    assert_eq!((data.features(), data.row(4)[189]), (192, mean));

    scratch.ok(&format!("train clips {QUICK}"));
    assert_eq!(scratch.json("inspect m")["window"]["sample_rate"], 44_100.0);
    assert_eq!(scratch.json("eval m clips")["rows"], 10);
    let whole = wav(16, false, 44_100, &samples(1, 0..65));
    scratch.write("torn.wav", &whole[..whole.len() - 3]);
    assert_eq!(scratch.ok("predict m torn.wav"), "shake\n");
    scratch.write("torn.wav", &whole[..30]);
    assert!(scratch.exits(1, "predict m torn.wav").contains("torn.wav: it cannot be read as WAV"));
    scratch.write("clips/nod.9.wav", wav(16, false, 8000, &samples(0, 0..64)));
    assert!(scratch.exits(1, "train clips -o m").contains("nod.9.wav is at 8000 Hz and "));
}

fn impulse(class: usize) -> serde_json::Value {
    let values = Vec::from_iter(
        (0..100).map(|at| samples(class, at..at + 1).iter().map(|&v| v as i32).collect::<Vec<_>>()),
    );
    let sensors = ["accX", "accY", "accZ"].map(|name| json!({ "name": name, "units": "m/s2" }));
    json!({ "protected": { "ver": "v1" }, "payload": { "interval_ms": 16, "sensors": sensors, "values": values } })
}

#[test]
fn an_edge_impulse_export_trains_on_one_part_and_tests_on_the_other() {
    let scratch = Scratch::new();
    let mut files = Vec::new();
    for (name, class) in [("training/a.json", 0), ("training/b.cbor", 1), ("testing/c.json", 1)] {
        let mut bytes = impulse(class).to_string().into_bytes();
        if name.ends_with("cbor") {
            bytes.clear();
            ciborium::into_writer(&impulse(class), &mut bytes).unwrap();
        }
        scratch.write(&format!("export/{name}"), bytes);
        let label = json!({ "type": "label", "label": CLASSES[class] });
        files.push(json!({ "path": name, "category": name.split('/').next(), "label": label }));
    }
    let list = |files: &[_]| {
        scratch.write("export/info.labels", json!({ "version": 1, "files": files }).to_string())
    };
    list(&files);
    for folder in ["export", "export/training"] {
        let data = read(&scratch, folder, &windows()).0;
        assert_eq!(labels(&data), [["nod"; 4], ["shake"; 4]].concat());
        assert_eq!([data.row(1), data.row(7)], [samples(0, 25..50), samples(1, 75..100)]);
        assert!(data.summary().contains("3 channels at 62.5 Hz"));
    }
    scratch.ok(&format!("train export --window 25 --hop 25 {QUICK}"));
    for folder in ["export", "export/testing"] {
        assert_eq!(scratch.json(&format!("eval m {folder}"))["confusion"], json!([[0, 0], [0, 4]]));
    }

    // A part's last index is its own.
    let parts = [(0, 24, "still"), (25, 99, "nod")]
        .map(|(from, to, label)| json!({ "startIndex": from, "endIndex": to, "label": label }));
    files[0]["label"] = json!({ "type": "multi-label", "labels": parts });
    list(&files);
    assert_eq!(
        labels(&read(&scratch, "export", &windows()).0)[..5],
        ["still", "nod", "nod", "nod", "shake"]
    );
    files[0]["path"] = "../m".into();
    list(&files);
    assert!(scratch.exits(1, "train export --window 25 -o other").contains("lies outside"));
}

/// A sensor whose readings are straight lines in time, so that any time's are known.
fn ramp(
    header: &str,
    (start, step): (f64, f64),
    slope: f64,
    stamp: impl Fn(f64) -> String,
) -> String {
    (0..110).map(|at| start + step * f64::from(at)).fold(format!("{header}\n"), |mut text, time| {
        writeln!(text, "{},{},{}", stamp(time), slope * time, -slope * time).unwrap();
        text
    })
}

#[test]
fn a_phones_sensors_are_joined_by_time() {
    let logger = |time: f64| format!("{},{time}", 1_709_280_100_000_000_000 + (time * 1e9) as u64);
    let wearable = |time: f64| format!("{:.0},{time}", 1_709_280_100_000.0 + time * 1e3);
    type Stamp<'a> = &'a dyn Fn(f64) -> String;
    let apps: [(&str, &str, Stamp); 5] = [
        ("CLASS_SENSOR2.csv", "time,x,y", &|time| time.to_string()),
        ("CLASS/take-1/SENSOR.csv", "time,seconds_elapsed,x,y", &logger),
        ("CLASS/SENSOR.csv", "\"Time (s)\",x,y", &|time| time.to_string()),
        ("CLASS.anna_SENSOR.csv", "epoc (ms),elapsed (s),x,y", &wearable),
        ("CLASS/SENSOR_1.csv", "time,x,y", &|time| format!("10:15:{time:06.3}")),
    ];
    for (pattern, header, stamp) in apps {
        let scratch = Scratch::new();
        for class in CLASSES {
            let path = |sensor| {
                format!("data/{}", pattern.replace("CLASS", class).replace("SENSOR", sensor))
            };
            scratch.write(&path("Accelerometer"), ramp(header, (0.0, 0.02), 1.0, stamp));
            scratch.write(&path("Gyroscope"), ramp(header, (0.007, 0.019), 10.0, stamp));
            if pattern.ends_with("/SENSOR.csv") {
                scratch.write(&path("Metadata"), "version,device name\n3,phone\n");
                scratch.write(&path("meta/time"), "event,time\nSTART,0\n");
            }
        }
        let (data, notices) = read(&scratch, "data", &windows());
        let files = tinytwin::internal::files(&[scratch.path("data")]).unwrap();
        assert_eq!(tinytwin::read_files(&files, &windows()).unwrap().0.summary(), data.summary());
        assert_eq!(labels(&data), [["nod"; 4], ["shake"; 4]].concat(), "{pattern}");
        assert!(data.summary().contains("4 channels at 50 Hz"), "{}", data.summary());
        // The first sample came before the gyroscope began.
        let expected =
            (26..51).flat_map(|at| [1.0, -1.0, 10.0, -10.0].map(|slope| slope * 0.02 * at as f32));
        assert!(
            data.row(1).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
            "{:?}",
            data.row(1)
        );
        assert_eq!(warnings(&notices), "");
    }
}

#[test]
fn joined_sensors_share_one_label_and_invent_nothing_across_a_gap() {
    let scratch = Scratch::new();
    let text = log(0, "time_ms,activity,", |at| format!("{},{},", 20 * at, at / 50));
    scratch.write("a_Accelerometer_50.000Hz_1.4.csv", &text);
    let lines = text.lines().enumerate().filter(|line| !(11..16).contains(&line.0));
    scratch.write(
        "a_Gyroscope_100.000Hz_1.4.csv",
        Vec::from_iter(lines.map(|line| line.1)).join("\n"),
    );
    let mut stated = windows();
    stated.files.label = Some("activity".into());
    for options in [windows(), stated] {
        let (data, notices) = read(&scratch, "", &options);
        assert_eq!((labels(&data), data.features()), (vec!["0", "1", "1"], 150));
        assert!(warnings(&notices).contains("the longest is 0.12 s"), "{notices:?}");
    }
}

#[test]
fn sensors_that_cannot_be_joined_say_why() {
    let scratch = Scratch::new();
    scratch.write(
        "nod/Accelerometer.csv",
        ramp("time,x,y", (0.0, 0.02), 1.0, |time| time.to_string()),
    );
    scratch.write("nod/Gyroscope.csv", ramp("time,x,y", (9.0, 0.02), 1.0, |time| time.to_string()));
    assert!(scratch.exits(1, "train nod -o m").contains("no readings from the same time"));
    scratch.write("nod/Gyroscope.csv", log(0, "", |_| String::new()));
    assert!(scratch.exits(1, "train nod -o m").contains("have no times"));
    assert!(scratch.exits(2, "train nod -o nod/Gyroscope.csv --force").contains("also an input"));
}

#[test]
fn wav_headers_as_recorders_write_them_give_the_same_samples() {
    let clip = samples(1, 0..64);
    let plain = wav(16, false, 8000, &clip);
    let (format, data, unknown) = (&plain[12..36], &plain[44..], [0xFF; 4]);
    let size = (data.len() as u64).to_le_bytes();
    let wide = wav(32, false, 8000, &clip);
    let pcm = b"\x01\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    let valid_24 =
        [&b"fmt \x28\0\0\0\xFE\xFF"[..], &wide[22..36], b"\x16\0\x18\0\x07\0\0\0", pcm].concat();
    let riff = |body: &[&[u8]]| {
        let body = body.concat();
        [&b"RIFF"[..], &(body.len() as u32 + 4).to_le_bytes(), b"WAVE", &body].concat()
    };
    let whole = (data.len() as u64 + 72).to_le_bytes();
    let ds64 = [&b"WAVEds64\x1C\0\0\0"[..], &whole, &size, &64u64.to_le_bytes(), &[0; 4]].concat();
    let scratch = Scratch::new();
    scratch.write("clips/nod.wav", wav(16, false, 8000, &samples(0, 0..64)));
    for bytes in [
        wav(64, true, 8000, &clip),
        riff(&[b"JUNK\x03\0\0\0abc\0", &plain[12..]]),
        riff(&[&valid_24, &wide[36..]]),
        [&b"RIFF"[..], &unknown, b"WAVE", format, b"data", &unknown, data].concat(),
        [&b"RF64"[..], &unknown, &ds64, format, b"data", &unknown, data].concat(),
    ] {
        scratch.write("clips/shake.wav", bytes);
        let (read, _) = read(&scratch, "clips", &ReadOptions::default());
        assert_eq!(read.row(1), Vec::from_iter(clip.iter().map(|sample| 256.0 * sample)));
    }
    scratch.write("clips/shake.wav", [&plain[..40], &[0; 4], data].concat());
    assert!(scratch.exits(1, "train clips -o m").contains("a recorder did not close it"));
}

#[test]
fn small_files_never_take_the_place_of_recordings() {
    let scratch = Scratch::new();
    for (class, name) in CLASSES.iter().enumerate() {
        scratch.write(&format!("{name}.wav"), wav(16, false, 8000, &samples(class, 0..64)));
    }
    (1..6).for_each(|take| scratch.write(&format!("notes{take}.txt"), "1,2\n3,4\n"));
    assert_eq!(labels(&read(&scratch, "", &ReadOptions::default()).0), CLASSES);
}

#[test]
fn archives_say_their_own_form_and_task() {
    let scratch = Scratch::new();
    let lines = |label: fn(usize) -> String| {
        String::from_iter(
            (0..12)
                .map(|case| format!("{}:{}\n", joined(samples(case % 2, 0..8), ","), label(case))),
        )
    };
    scratch.write(
        "a.txt",
        format!(
            "@problemName a\n@classLabel true\n@data\n{}",
            lines(|case| CLASSES[case % 2].into())
        ),
    );
    assert_eq!(labels(&read(&scratch, "a.txt", &ReadOptions::default()).0)[..2], CLASSES);
    scratch
        .write("b.ts", format!("@targetLabel true\n@data\n{}", lines(|case| format!("{case}.5"))));
    let (data, _) = read(&scratch, "b.ts", &ReadOptions::default());
    assert!(matches!(data.target(), Target::Values(values) if values[..2] == [0.5, 1.5]));

    let rows =
        (0..40).map(|row| format!("{},{},{}\n", row % 4, reading(0, 0, row), CLASSES[row / 20]));
    let header = "@relation r\n@attribute who {0,1,2,3}\n@ATTRIBUTE 'mean x' real\n@attribute class{nod,shake}";
    scratch.write("c.arff", format!("{header}\n@data\n{}", String::from_iter(rows)));
    let said =
        scratch.exits(0, "train c.arff --group who --label class --keep meanx --budget 300 -o m");
    assert!(said.contains("40 rows, 1 feature, label from column \"class\""), "{said}");
}

#[test]
fn sensors_with_no_times_are_joined_by_row_and_a_phone_marks_its_recordings() {
    let scratch = Scratch::new();
    let rows = |class, range: std::ops::Range<usize>| {
        String::from_iter(range.map(|at| joined(samples(class, at..at + 1), " ") + "\n"))
    };
    for (class, name) in CLASSES.iter().enumerate() {
        scratch.write(&format!("rows/{name}/acc_1.txt"), rows(class, 0..50));
        scratch.write(&format!("rows/{name}/gyro_1.txt"), rows(class, 7..57));
        let timed = log(class, "time,", |at| format!("{},", 20 * at));
        for file in ["Accelerometer", "AccelerometerUncalibrated", "Microphone", "Metadata"] {
            scratch.write(&format!("phone/{name}/take/{file}.csv"), &timed);
        }
    }
    let (data, _) = read(&scratch, "rows", &windows());
    assert_eq!(data.row(2)[..6], [samples(1, 0..1), samples(1, 7..8)].concat());
    scratch.write("rows/nod/gyro_1.txt", rows(0, 0..60));
    assert!(scratch.exits(1, "train rows -o m").contains("differ in length"));
    let (data, _) = read(&scratch, "phone", &windows());
    assert_eq!((data.rows(), data.row(4)), (8, &samples(1, 0..25)[..]));
}

#[test]
fn edge_impulse_labels_are_found_wherever_they_stand() {
    let ranges = json!([
        { "startIndex": 0, "endIndex": 49, "label": "nod" },
        { "startIndex": 50, "endIndex": 74, "label": "shake" }
    ]);
    let recording = |labels: &serde_json::Value| {
        let values = Vec::from_iter((0..100).map(|at| samples(0, at..at + 1)));
        let sensors = ["x", "y", "z"].map(|name| json!({ "name": name }));
        let payload = json!({ "interval_ms": 10, "sensors": sensors, "values": values, "structured_labels": labels });
        json!({ "payload": payload }).to_string()
    };
    let scratch = Scratch::new();
    scratch.write("inside/s1.json", recording(&ranges));
    scratch.write("beside/s1.json", recording(&json!([])));
    let list = json!({ "structuredLabels": { "s1.json": ranges } });
    scratch.write("beside/structured_labels.labels", list.to_string());
    scratch.write("listed/s1.json", recording(&json!([])));
    let entry =
        |category, label| json!({ "path": "s1.json", "category": category, "label": label });
    let files = [
        entry("training", json!({ "type": "multi-label", "labels": ranges })),
        entry("training", json!({ "type": "keyvalue-labels", "labels": { "a": "b" } })),
        entry("post-processing", json!({ "type": "label", "label": "session" })),
    ];
    scratch.write("listed/info.labels", json!({ "files": files }).to_string());
    for folder in ["inside", "beside", "listed"] {
        assert_eq!(
            labels(&read(&scratch, folder, &windows()).0),
            ["nod", "nod", "shake"],
            "{folder}"
        );
    }
}
