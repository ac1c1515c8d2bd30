//! `--preset paper` against values from an independent implementation.

use crate::support::{Scratch, fixture, numbers};

fn agrees(set: &str, settings: &str) {
    let scratch = Scratch::with(set);
    scratch.ok(&format!("train train.csv -o m --preset paper {settings}"));
    let got = numbers(&scratch.ok("predict --raw m test.csv"));
    let expected =
        numbers(&std::fs::read_to_string(fixture(&format!("oracle/{set}.csv"))).unwrap());
    assert_eq!(expected.len(), 12);
    for (row, expected) in expected.iter().enumerate() {
        assert_eq!(got[row].len(), expected.len());
        assert!(
            got[row].iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
            "{:?} for {expected:?}",
            got[row]
        );
    }
}

#[test]
fn breast() {
    agrees("breast", "--rank 20 --gamma 0.25 --c1 100 --c3 0.01");
}

#[test]
fn vehicle() {
    agrees("vehicle", "--rank 33 --gamma 0.125 --c1 200 --c3 0.1");
}

#[test]
fn iris() {
    agrees("iris", "--rank 12 --gamma 0.5 --c1 40 --c3 0.01 --tau 0.9");
}
