//! Sound, from WAV files to each task's answers. The sounds are made here, at any rate.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::support::Scratch;

const WORDS: [&str; 3] = ["rise", "fall", "flat"];
const QUICK: &str = "--budget 2KB --steps 250 -o m";

/// 16-bit samples, each given to all of the `channels`.
fn wav(rate: u32, channels: u16, samples: &[f64]) -> Vec<u8> {
    let bytes = |&sample: &f64| (sample.round() as i16).to_le_bytes().repeat(channels.into());
    let (data, frame) = (Vec::from_iter(samples.iter().flat_map(bytes)), 2 * channels);
    let words = [36 + data.len() as u32, 16, 1 | u32::from(channels) << 16, rate];
    let more = [rate * u32::from(frame), u32::from(frame) | 16 << 16, data.len() as u32];
    let [[size, len, kind, rate], _] = [words.map(u32::to_le_bytes); 2];
    let [speed, depth, rest] = more.map(u32::to_le_bytes);
    [&b"RIFF"[..], &size, b"WAVEfmt ", &len, &kind, &rate, &speed, &depth, b"data", &rest, &data]
        .concat()
}

/// So many seconds of faint noise with a sound in it, which is given the time.
fn record(rate: u32, seconds: f64, seed: u64, sound: impl Fn(f64) -> f64) -> Vec<f64> {
    let (mut random, rate) = (Xoshiro256PlusPlus::seed_from_u64(seed), f64::from(rate));
    let sample = |at| sound(f64::from(at) / rate) + random.random_range(-40.0..40.0);
    (0..(seconds * rate) as u32).map(sample).collect()
}

/// A whistle of 0.3 s. The first two words have the same spectrum, and differ only in their order.
fn word(class: usize, voice: u64, time: f64) -> f64 {
    let (pitch, time) =
        (1300.0 + 25.0 * (voice % 12) as f64, time - 0.1 - 0.01 * (voice % 7) as f64);
    let turns = pitch * time + [2000.0, -2000.0, 0.0][class] * time * (time - 0.3);
    if (0.0..0.3).contains(&time) { 8000.0 * (TAU * turns).sin() } else { 0.0 }
}

/// Each word by twelve voices, in files whose rate and channels go by the voice.
fn clips(forms: &[(u32, u16)]) -> Scratch {
    let scratch = Scratch::new();
    for (voice, class) in (0..12).flat_map(|voice| [0, 1, 2].map(|class| (voice, class))) {
        let (rate, channels) = forms[voice as usize % forms.len()];
        let samples = record(rate, 0.6, 3 * voice + class as u64, |time| word(class, voice, time));
        scratch
            .write(&format!("clips/{}.v{voice}.wav", WORDS[class]), wav(rate, channels, &samples));
    }
    scratch
}

#[test]
fn mixed_files_give_a_model_that_hears_any_rate_and_a_quiet_microphone_with_an_offset() {
    let scratch = clips(&[(16_000, 1), (44_100, 2), (48_000, 1)]);
    scratch.ok(&format!("train clips {QUICK} --report page.html"));
    let about = scratch.json("inspect m");
    let window = &about["window"];
    assert!(window["sample_rate"] == 16_000.0 && window["length"] == 37 * 256, "{window}");
    assert!(scratch.ok("inspect m").contains(" Hz, a learnt filter"));
    for (rate, gain, offset) in [(16_000, 1.0, 0.0), (16_000, 0.125, 3000.0), (22_050, 2.0, 0.0)] {
        for (class, name) in WORDS.into_iter().enumerate() {
            let samples = record(rate, 0.6, 99, |time| word(class, 17, time));
            let heard = Vec::from_iter(samples.iter().map(|sample| gain * sample + offset));
            scratch.write("new.wav", wav(rate, 1, &heard));
            assert_eq!(scratch.ok("predict m new.wav").trim(), name, "{rate} {gain}");
        }
    }
    scratch.write("dead.wav", wav(16_000, 1, &[12.0; 9600]));
    assert_eq!(scratch.ok("predict m dead.wav"), "unknown\n");
}

#[test]
fn only_makes_one_class_of_the_rest_and_a_telephones_rate_is_kept() {
    let scratch = clips(&[(8_000, 1), (16_000, 2)]);
    scratch.ok(&format!("train clips --only Rise {QUICK}"));
    let about = scratch.json("inspect m");
    assert_eq!(about["classes"], Value::from(["other", "rise"]));
    assert_eq!(about["window"]["sample_rate"], 8_000.0);
    assert_eq!(scratch.json("eval m clips")["accuracy"], 1.0);
    let said = scratch.exits(1, "train clips --only rose -o m");
    assert!(said.contains("no row has the label \"rose\"") && said.contains("\"flat\""), "{said}");
}

#[test]
fn keywords_in_a_stream_are_each_announced_once_and_other_words_never() {
    let scratch = clips(&[(16_000, 1)]);
    let train = format!("train clips --task events --only rise,fall {QUICK}");
    let output = scratch.run(&format!("{train} --false-alarms 100 --json"));
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        said.contains("too short for --false-alarms 100") && said.contains("0.03 hours"),
        "{said}"
    );
    let fit: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut trials = fit["validation"]["thresholds"].as_array().unwrap().iter();
    let chosen = trials.find(|trial| trial["threshold"] == fit["validation"]["threshold"]).unwrap();
    assert!(chosen["false_alarms_per_hour"].as_f64().unwrap() <= 100.0, "{fit}");
    let spoken = |time: f64| word((time / 2.0) as usize % 3, (time / 2.0) as u64, time % 2.0 - 1.0);
    scratch.write("room/room.wav", wav(48_000, 1, &record(48_000, 19.0, 0, spoken)));
    let label = |at: usize| format!("{0}.1\t{0}.5\t{1}\n", 2 * at + 1, WORDS[at % 3]);
    scratch.write("room/room.txt", String::from_iter((0..9).map(label)));
    let score = scratch.json("eval m room --report page.html");
    assert!(score["events"] == 6 && score["f1"] == 1.0, "{score}");
    let highest = score["thresholds"].as_array().unwrap().last().unwrap();
    assert!(highest["threshold"].as_u64() > score["threshold"].as_u64(), "{score}");
    assert!(highest["false_alarms"] == 0 && scratch.text("page.html").contains("alarms an hour"));
}

#[test]
fn an_anomaly_in_a_machines_sound_is_named_by_its_band() {
    let (scratch, hum) = (Scratch::new(), |time: f64| 3000.0 * (TAU * 300.0 * time).sin());
    for take in 0..4 {
        scratch.write(
            &format!("healthy/{take}.wav"),
            wav(16_000, 1, &record(16_000, 10.0, take, hum)),
        );
    }
    let whine =
        |time: f64| hum(time) + if time > 3.0 { 300.0 * (TAU * 4100.0 * time).sin() } else { 0.0 };
    scratch.write("worn.wav", wav(16_000, 1, &record(16_000, 5.0, 9, whine)));
    scratch.ok("train healthy --task anomaly -o m");
    let printed = scratch.ok("predict m worn.wav --scores");
    let lines = Vec::from_iter(printed.lines().skip(1));
    assert!(lines[..10].iter().filter(|line| line.contains("normal")).count() >= 9, "{printed}");
    let band = lines[lines.len() - 1].split_once("strong at ").expect(&printed).1;
    let ends = Vec::from_iter(band.split(' ').filter_map(|word| word.parse::<f64>().ok()));
    assert!(
        matches!(ends[..], [3500.0..4100.0, 4100.0..4800.0]) && band.ends_with(" Hz"),
        "{band}"
    );
    scratch.write("test/healthy.1.wav", wav(16_000, 1, &record(16_000, 2.0, 8, hum)));
    scratch.write(
        "test/bearing.1.wav",
        wav(16_000, 1, &record(16_000, 2.0, 7, |time| whine(time + 4.0))),
    );
    assert_eq!(scratch.json("eval m test")["auc"], 1.0);
}
