//! Label files beside recordings, in each form and for each task.

use tinytwin::internal::Target;
use tinytwin::settings::TaskKind;

use crate::forms::{QUICK, labels, log, read, samples, wav, windows};
use crate::support::Scratch;

/// Samples 10 to 35 are a nod and 50 to 100 a shake, at 50 Hz.
const FORMS: [(&str, &str); 9] = [
    ("day.labels.csv", "start,end,label\n0.2,0.7,nod\n1,2,shake\n"),
    ("day_labels.csv", "Label;Start (ms);End (ms)\n\nshake;1000;2000\nnod;200;700\n"),
    ("Day.Labels.csv", "My labels\nstart;end;label\n0,2;0,7;nod\n0:01;0:02,0;shake"),
    ("day.labels.csv", "start_sample,end_sample,label\r\n10,35,nod\r\n50,100,shake\r\n"),
    ("day.txt", "0.200000\t0.700000\tnod\n\\\t100.0\t900.0\n1.000000\t2.000000\tshake\n"),
    ("day.txt", "0,200000\t0,700000\tnod\n1,000000\t2,000000\tshake\n"),
    ("Label Track.txt", "0.2\t0.7\tnod\n1\t2\tshake\n"),
    (
        "day.label",
        "Time(Seconds),Length(Seconds),Label(string),Confidence(double),Comment(string)\n0.2,0.5,nod,1,\n1,1,shake,1,\n",
    ),
    ("label.label", "Time(Seconds),Length(Seconds),Label(string)\n0.2,0.5,nod\n1,1,shake\n"),
];

fn timed(start: usize) -> String {
    log(0, "time_ms,", |at| format!("{},", start + 20 * at))
}

#[test]
fn each_form_labels_the_same_samples_of_a_table_and_of_a_wav() {
    let quiet = Vec::from_iter(samples(0, 0..100).iter().map(|sample| sample / 256.0));
    let recordings = [
        ("day.csv", timed(0).into_bytes()),
        ("day.csv", timed(86_000).into_bytes()),
        ("day.csv", log(0, "label,time_ms,", |at| format!("old,{},", 20 * at)).into_bytes()),
        ("day.wav", wav(32, true, 50, &quiet)),
    ];
    for ((name, recording), (file, text)) in
        recordings.iter().flat_map(|of| FORMS.map(|form| (of, form)))
    {
        let scratch = Scratch::new();
        scratch.write(name, recording);
        scratch.write(file, text);
        for path in ["", name] {
            let (data, _) = read(&scratch, path, &windows());
            assert_eq!(labels(&data), ["nod", "shake", "shake"], "{name} {text}");
            assert_eq!([data.row(0), data.row(2)], [samples(0, 10..35), samples(0, 75..100)]);
        }
    }
}

#[test]
fn times_may_be_on_the_recordings_own_clock_and_labels_may_be_numbers() {
    let scratch = Scratch::new();
    scratch.write("day.csv", timed(86_000));
    scratch.write("day.labels.csv", "start,end,label\n86.2,86.7,1.5\n87,88,4\n");
    let mut options = windows();
    options.task = TaskKind::Regression;
    let (data, _) = read(&scratch, "", &options);
    assert!(matches!(data.target(), Target::Values(values) if *values == [1.5, 4.0, 4.0]));
    assert_eq!(data.row(0), samples(0, 10..35));
}

#[test]
fn a_file_of_features_has_a_file_with_a_label_for_each_row() {
    let scratch = Scratch::new();
    scratch.write("X_train.txt", "1.5 2\n3 4.5\n5 6.5\n");
    for text in ["1\n2\n1\n", "y\n1\n2\n1", ",class\n0,1\n1,2\n2,1\n"] {
        scratch.write("y_train.txt", text);
        let (data, _) = read(&scratch, "", &Default::default());
        assert_eq!((labels(&data), data.row(1)), (vec!["1", "2", "1"], &[3.0, 4.5][..]));
    }
    scratch.write("y_train.txt", "1\n2\n");
    assert!(scratch.exits(1, "train . -o m").contains("2 labels for 3 rows"));
}

#[test]
fn labels_that_do_not_fit_are_refused_at_their_line() {
    let scratch = Scratch::new();
    scratch.write("day.csv", timed(0));
    for (rows, cause) in [
        ("10,35,nod\n50,100,shake", "line 2: \"nod\" starts at 10, after the recording ends"),
        ("0.2,1.1,nod\n1,2,shake", "line 3: \"shake\" overlaps \"nod\" on line 2"),
        ("0.2,0.2,nod", "does not end after it starts"),
        ("0.2,0.7,nod\n1,2,", "line 3: \"1, 2, \" has no label"),
        ("#VALUE!,0.7,nod", "has no start and end"),
        ("0.2,soon,nod", "has no start and end"),
    ] {
        scratch.write("day.labels.csv", format!("start,end,label\n{rows}\n"));
        let said = scratch.exits(1, "train . -o m");
        assert!(said.contains("day.labels.csv, ") && said.contains(cause), "{said}");
    }
    scratch.write("day.csv", timed(500));
    scratch.write("day.labels.csv", "start,end,label\n0.6,1.1,nod\n1.2,1.8,shake\n");
    assert!(scratch.exits(1, "train . -o m").contains("clock, which starts at 0.5, or from 0"));
    scratch.write("day.labels.csv", FORMS[0].1);
    scratch.write("day.csv", log(0, "", |_| String::new()));
    assert!(scratch.exits(1, "train . -o m").contains("pass --rate"));

    let alone =
        (1..9).map(|at| format!("{}.25\t{}.5\t{}\n", at * at, at * at, ["tap", "thud"][at % 2]));
    scratch.write("lost.txt", String::from_iter(alone));
    assert!(scratch.exits(1, "train lost.txt -o m").contains("starts and ends of labels"));
}

#[test]
fn a_recording_that_awaits_its_labels_is_not_guessed_at() {
    let scratch = Scratch::new();
    scratch.write("day.csv", timed(0));
    scratch.write("day.labels.csv", FORMS[0].1);
    scratch.write("none.csv", timed(0));
    assert_eq!(labels(&read(&scratch, "", &windows()).0)[2..4], ["shake", "none"]);
    scratch.write("night.csv", timed(0));
    assert!(scratch.exits(1, "train . -o m").contains("night.csv: it has no label file"));
    scratch.write("night.labels.csv", "");
    assert_eq!(read(&scratch, "", &windows()).0.rows(), 7);
}

#[test]
fn a_model_is_tested_on_label_files_and_drafts_the_next() {
    let scratch = Scratch::new();
    let row = |at: usize| {
        let [x, y, z] = samples(at / 100 % 2, at..at + 1)[..] else { unreachable!() };
        format!("{},{x},{y},{z}\n", 20 * at)
    };
    let recording = "time_ms,x,y,z\n".to_owned() + &String::from_iter((0..800).map(row));
    let stretch =
        |at: usize| format!("{},{},{}\n", 100 * at, 100 * at + 100, ["nod", "=shake"][at % 2]);
    let truth =
        "start_sample,end_sample,label\n".to_owned() + &String::from_iter((0..8).map(stretch));
    scratch.write("day.csv", &recording);
    scratch.write("day.labels.csv", &truth);
    scratch.ok(&format!("train day.csv day.labels.csv --window 25 --hop 25 {QUICK}"));
    assert_eq!(scratch.json("eval m day.csv")["accuracy"], 1.0);

    scratch.write("next.csv", &recording);
    scratch.ok("predict m next.csv --labels");
    assert_eq!(scratch.text("next.labels.csv"), truth.replace("=shake", "'=shake"));
    assert_eq!(scratch.json("eval m next.csv")["accuracy"], 1.0);
    assert!(scratch.exits(1, "predict m day.csv --labels").contains("day.labels.csv"));
    assert_eq!(scratch.text("day.labels.csv"), truth);
}
