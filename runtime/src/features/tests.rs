extern crate std;

use std::vec::Vec;
use std::{f64, vec};

use super::*;

/// Three channels in one group, read as they are.
fn section(length: usize) -> [u8; 10] {
    let [low, high] = (length as u16).to_le_bytes();
    [low, high, 1, 0, 3, 1, 0, 0, 0, 0]
}

fn features(readings: &[i32], mask: &[u8]) -> Vec<i32> {
    let section = section(readings.len() / 3);
    let window = Window::from_bytes(&section).unwrap();
    let mut features = vec![i32::MIN; window.catalogue_len()];
    window.features(readings, mask, &mut features, &mut vec![-1; window.scratch_len()]).unwrap();
    features
}

/// Two tones and noise, on a different level in each channel.
fn recording(length: usize) -> Vec<i32> {
    let mut state = 1u32;
    let reading = |index: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (time, channel) = ((index / 3) as f64, (index % 3) as f64);
        let tones = 3000.0 * (0.3 * time + channel).sin() + 900.0 * (1.9 * time).cos();
        (tones + 2000.0 * channel) as i32 + (state as i32 >> 21)
    };
    (0..3 * length).map(reading).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One signal's features in `f64`, by a plain Fourier sum, each with its tolerance.
fn reference(x: &[f64]) -> Vec<(f64, f64)> {
    // The integer logarithm is up to 88 low.
    let log = |value: f64, tolerance: f64| (1024.0 * value.log2() - 44.0, tolerance);
    let (n, d) = (x.len(), centred(x));
    let mut expected = vec![
        (16.0 * mean(x), 1.0),
        log(dot(&d, &d), 48.0),
        log(dot(x, x), 48.0),
        (x.iter().copied().fold(f64::MAX, f64::min), 0.0),
        (x.iter().copied().fold(f64::MIN, f64::max), 0.0),
        log(x.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum(), 48.0),
        (d.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count() as f64, 2.0),
    ];
    expected.extend((0..4).map(|part| (16.0 * mean(&d[part * n / 4..(part + 1) * n / 4]), 2.0)));
    let size = n.next_power_of_two().max(32);
    let power = |bin: usize| {
        let turn = f64::consts::TAU * bin as f64 / size as f64;
        let part = |wave: fn(f64) -> f64| (0..n).map(|t| d[t] * wave(turn * t as f64)).sum::<f64>();
        (part(f64::cos).powi(2) + part(f64::sin).powi(2)) / (size * size) as f64
    };
    let powers: Vec<f64> = (1..=size / 2).map(power).collect();
    let bins: Vec<f64> = (1..=size / 2).map(|bin| bin as f64).collect();
    expected.push((1024.0 * (dot(&bins, &powers) / powers.iter().sum::<f64>()).log2(), 96.0));
    let edge = |band: usize| band + (size / 2 - 12) * band * band / 144;
    let band = |band: usize| powers[edge(band)..edge(band + 1)].iter().sum::<f64>();
    expected.extend((0..12).map(|index| log(65_536.0 * band(index), 110.0)));
    expected
}

#[test]
fn features_match_f64_arithmetic() {
    for length in [20, 64, 119, 1000] {
        let readings = recording(length);
        let channel = |c| readings.iter().skip(c).step_by(3).map(|&r| f64::from(r)).collect();
        let mut signals: Vec<Vec<f64>> = (0..3).map(channel).collect();
        let magnitude = |t: usize| signals.iter().map(|s| s[t] * s[t]).sum::<f64>().sqrt().floor();
        signals.push((0..length).map(magnitude).collect());
        let mut expected: Vec<_> = signals.iter().flat_map(|signal| reference(signal)).collect();
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            let (a, b) = (centred(&signals[a]), centred(&signals[b]));
            expected.push((1024.0 * dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt(), 2.0));
        }
        let got = features(&readings, &[]);
        assert_eq!(got.len(), expected.len());
        for (index, (&got, (exact, tolerance))) in got.iter().zip(expected).enumerate() {
            assert!((f64::from(got) - exact).abs() <= tolerance, "{length} {index}: {got} {exact}");
        }
    }
}

#[test]
fn a_mask_selects_from_the_same_features() {
    let readings = recording(50);
    let all = features(&readings, &[]);
    let mask = [0, 0, 0, 0x41, 0, 0, 0, 0x08, 0x80, 0xFF, 0xFF, 0x7F, 0b101];
    let selected = (0..all.len()).filter(|&input| crate::format::Mask(&mask).uses(input));
    let expected: Vec<i32> = selected.map(|input| all[input]).collect();
    assert_eq!(features(&readings, &mask)[..expected.len()], expected);
}

/// Tests are built with overflow checks, so this also shows that no sum wraps.
#[test]
fn extreme_signals_give_features_that_an_f32_holds_exactly() {
    for length in [MIN_LENGTH, 3, 31, 33, MAX_LENGTH - 1, MAX_LENGTH] {
        for period in [1, 2, 3, 4, 7, 64, length, 2 * length] {
            for (low, high) in [(i32::MIN, i32::MAX), (i32::MAX, i32::MIN), (0, i32::MIN), (0, 1)] {
                for duty in [1, period / 2] {
                    let level = |index: usize| if index / 3 % period < duty { high } else { low };
                    let got = features(&(0..3 * length).map(level).collect::<Vec<_>>(), &[]);
                    assert!(got.iter().all(|feature| feature.unsigned_abs() < 1 << 24));
                }
            }
        }
    }
}

#[test]
fn damaged_sections_are_refused() {
    let good = section(100);
    assert!((0..good.len()).all(|end| Window::from_bytes(&good[..end]).is_none()));
    for (at, byte) in [(0, 1), (1, 16), (2, 0), (4, 0), (5, 2), (9, 1)] {
        let mut bad = good;
        bad[at] = byte;
        assert!(Window::from_bytes(&bad).is_none(), "{at}");
    }
}
