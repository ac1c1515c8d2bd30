//! Stored model files keep giving the same bits. See `golden/README.md`.

use std::fs;

use serde_json::{Value, json};
use tinytwin::Model;
use tinytwin_runtime::Reading;

use crate::support::{Scratch, fixture};

const KINDS: [&str; 12] = [
    "twin",
    "folded",
    "two-classes",
    "projected",
    "regression",
    "windowed",
    "f32",
    "f32-projected-regression",
    "f32-windowed",
    "paper",
    "paper-linear",
    "paper-polynomial",
];

fn golden(kind: &str) -> (Model, Value) {
    let expected = fs::read(fixture(&format!("golden/{kind}.json"))).unwrap();
    let model = Model::open(fixture(&format!("golden/{kind}.model"))).unwrap();
    (model, serde_json::from_slice(&expected).unwrap())
}

#[test]
fn every_kind_of_model_gives_its_recorded_answers() {
    for kind in KINDS {
        let (file, expected) = golden(kind);
        assert_eq!(json!(file.classes()), expected["classes"], "{kind}");
        // Firmware has sized its buffer for this model, so it must never need a longer one.
        let mut work = vec![0; expected["work_len"].as_u64().unwrap() as usize];
        let model = file.runtime();
        assert_eq!(model.self_test(&mut work), Ok(()), "{kind}");
        let rows = expected["rows"].as_array().unwrap();
        assert!(rows.len() >= 5);
        for row in rows {
            let readings: Vec<f32> = serde_json::from_value(row["readings"].clone()).unwrap();
            let answer = model.predict(&readings, &mut work).unwrap();
            // The last row is far out of range. Its outputs stand, but they are no longer an answer.
            assert!(!answer.is_out_of_range() || Some(row) == rows.last(), "{kind}");
            let answer = answer.best_guess();
            let answer = json!({
                "class": answer.class,
                "unknown": answer.unknown,
                "outputs": answer.outputs(),
                "scores": answer.scores().collect::<Vec<_>>(),
                "probabilities": answer.probabilities().collect::<Vec<_>>(),
                "value_bits": answer.value().map(f32::to_bits),
            });
            assert_eq!(answer, row["answer"], "{kind}");
        }
    }
}

#[test]
fn every_type_of_reading_gives_the_same_answer() {
    fn outputs<R: Reading + From<u8>>(model: &Model) -> Vec<i32> {
        let model = model.runtime();
        let readings: Vec<R> = (1..).map(R::from).take(model.input_len()).collect();
        model.predict(&readings, &mut vec![0; model.work_len()]).unwrap().outputs().to_vec()
    }
    for kind in KINDS {
        let model = golden(kind).0;
        for other in [outputs::<u8>, outputs::<i16>, outputs::<u16>, outputs::<i32>, outputs::<u32>]
        {
            assert_eq!(other(&model), outputs::<f32>(&model), "{kind}");
        }
    }
}

#[test]
fn models_with_sections_give_their_recorded_answers() {
    let scratch = Scratch::new();
    for (kind, data, work_len) in [
        ("listed", "../examples/watch/test/ROW.s9.csv", 141),
        ("filters", "../examples/watch/test/ROW.s9.csv", 400),
        ("adapted", "../examples/watch/test/ROW.s9.csv", 145),
        ("events", "../examples/gestures/tuesday.csv", 133),
        ("anomaly-windowed", "../examples/fan/friday.csv", 216),
        ("anomaly", "data/wine-test.csv", 52),
    ] {
        let file = Model::open(fixture(&format!("golden/{kind}.model"))).unwrap();
        assert_eq!(file.runtime().self_test(&mut vec![0; work_len]), Ok(()), "{kind}");
        scratch.write("m", file.as_bytes());
        scratch.write("data.csv", fs::read(fixture(data)).unwrap());
        let expected = fs::read_to_string(fixture(&format!("golden/{kind}.csv"))).unwrap();
        assert_eq!(scratch.ok("predict m data.csv --when --scores"), expected, "{kind}");
    }
    assert_eq!(Model::open(fixture("golden/listed.model")).unwrap().sample_rate(), Some(50.0));
}

#[test]
fn models_of_sound_give_their_recorded_outputs() {
    let clip = fs::read(fixture("../examples/words/test/yes.189cbabe.wav")).unwrap();
    let samples = clip[44..].as_chunks().0.iter().copied().map(i16::from_le_bytes);
    for (kind, work_len, expected) in [
        ("sound", 632, [143264, 140022, -123017]),
        ("sound-events", 748, [-28048, -258488, 241753]),
    ] {
        let file = Model::open(fixture(&format!("golden/{kind}.model"))).unwrap();
        let (model, mut work) = (file.runtime(), vec![0; work_len]);
        assert_eq!(model.self_test(&mut work), Ok(()), "{kind}");
        let readings = Vec::from_iter(samples.clone().cycle().take(model.input_len()));
        assert_eq!(model.predict(&readings, &mut work).unwrap().outputs(), expected, "{kind}");
    }
}

/// One model holds the names, and the other only their fingerprint.
#[test]
fn stored_columns_are_still_matched_by_name() {
    let scratch = Scratch::with("iris");
    let reversed = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    scratch
        .write("reversed.csv", scratch.text("test.csv").lines().map(reversed).collect::<String>());
    for kind in ["twin", "f32"] {
        scratch.write("m", golden(kind).0.as_bytes());
        assert_eq!(
            scratch.ok("predict m reversed.csv"),
            scratch.ok("predict m test.csv"),
            "{kind}"
        );
    }
}
