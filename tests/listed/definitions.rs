//! Each kind of feature against plain arithmetic, written from `runtime/FEATURES.md`.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use tinytwin_runtime::internal::features::{Feature, KINDS, Kind, Source};

use crate::synthetic::{Recipe, filtered_recipes, listed_recipes};

/// The samples that a stream keeps of each channel that it keeps.
fn kept(recipe: &Recipe, readings: &[f32]) -> Vec<Vec<i64>> {
    let (listing, channels) = (recipe.listed.unwrap(), recipe.inputs);
    let length = readings.len() / channels;
    let (scales, section) = (listing.scales(channels), listing.section(length, channels));
    let (block, stride) = (listing.block(), usize::from(listing.stride));
    let channel = |&channel: &u8| {
        let channel = usize::from(channel);
        let offset = scales[channels..].as_chunks().0.get(channel).copied().unwrap_or([0; 2]);
        let sample = |time: usize| {
            let shifted = f64::from(readings[time * channels + channel])
                * f64::from(scales[channel] as i8).exp2();
            let sample = shifted as i64 - 4_096 * i64::from(i16::from_le_bytes(offset));
            sample.clamp(-16_383, 16_383).div_euclid((block / stride) as i64)
        };
        let samples: Vec<i64> =
            (length % block..length).skip(stride - 1).step_by(stride).map(sample).collect();
        samples.chunks(block / stride).map(|block| block.iter().sum()).collect()
    };
    section[2..][..section[1].into()].iter().map(channel).collect()
}

fn signal(kept: &[Vec<i64>], source: Source, level: u8) -> Vec<i64> {
    let at = |time: usize| {
        let of = |channel: u8| kept[usize::from(channel)][time];
        match source {
            Source::Channel(only) => of(only),
            Source::Magnitude(x) => (x..x + 3).map(|axis| of(axis).pow(2)).sum::<i64>().isqrt(),
            Source::Sum(a, b) => (of(a) + of(b)).div_euclid(2),
            Source::Difference(a, b) => (of(a) - of(b)).div_euclid(2),
        }
    };
    (0..level).fold((0..kept[0].len()).map(at).collect(), |signal: Vec<i64>, _| {
        signal.as_chunks().0.iter().map(|[a, b]| (a + b).div_euclid(2)).collect()
    })
}

fn part(values: &[i64], byte: u8) -> &[i64] {
    let number = usize::from(byte % 32).max(1);
    let parts = 1 << number.ilog2();
    &values[(number - parts) * values.len() / parts..(number - parts + 1) * values.len() / parts]
}

fn log(value: i64) -> i64 {
    let exponent = value.max(1).ilog2();
    1_024 * i64::from(exponent) + (value.max(1) - (1 << exponent)) * 1_024 / (1 << exponent)
}

fn fine_mean(x: &[i64]) -> i64 {
    16 * x.iter().sum::<i64>() / x.len() as i64
}

fn centred(x: &[i64]) -> Vec<i64> {
    x.iter().map(|value| value - fine_mean(x).div_euclid(16)).collect()
}

fn energy(x: &[i64]) -> i64 {
    x.iter().map(|value| value * value + 1).sum()
}

/// By how much the filter is above its threshold, at each position of its part.
fn filtered(x: &[i64], [first, plus, minus, level]: [u8; 4]) -> Vec<i64> {
    let taps =
        [plus % 16, plus / 16, minus % 16, minus / 16].map(|t| usize::from(t) << (first / 32));
    let threshold = i64::from(level as i8).pow(3).div_euclid(64);
    let above = x.windows(taps.iter().max().unwrap() + 1).map(|under| {
        let [a, b, c, d] = taps.map(|tap| under[tap]);
        (a + b).div_euclid(2) - (c + d).div_euclid(2) - threshold
    });
    part(&above.collect::<Vec<_>>(), first).to_vec()
}

/// The magnitude of each bin above zero frequency, by a plain Fourier sum, and how far the 16-bit
/// transform may be from it: its rounding, and the error of its sines.
fn spectrum(x: &[i64]) -> (Vec<f64>, f64) {
    let (d, size) = (centred(x), x.len().next_power_of_two().max(32));
    let magnitude = |bin: usize| {
        let turn = TAU * bin as f64 / size as f64;
        let sum = |wave: fn(f64) -> f64| -> f64 {
            d.iter().zip(0..).map(|(&value, t)| value as f64 * wave(turn * f64::from(t))).sum()
        };
        sum(f64::cos).hypot(sum(f64::sin)) / size as f64
    };
    let peak = d.iter().map(|value| value.abs()).max().unwrap() as f64;
    ((1..=size / 2).map(magnitude).collect(), peak / 1_000.0 + 0.01)
}

/// The least and the most that a feature may be. Only spectra and correlations are not exact.
fn bounds(feature: &Feature, kept: &[Vec<i64>]) -> [i64; 2] {
    let (whole, arguments) = (signal(kept, feature.source, feature.level), feature.arguments);
    let x = part(&whole, arguments[0]);
    let powers = |sign: f64| {
        let (magnitudes, error) = spectrum(&whole);
        magnitudes.iter().map(|m| (m + sign * error).max(0.0).powi(2)).collect::<Vec<_>>()
    };
    let exact = match feature.kind {
        Kind::Mean => fine_mean(x),
        Kind::Deviation => log(energy(&centred(x))),
        Kind::Rms => log(energy(x)),
        Kind::Minimum => *x.iter().min().unwrap(),
        Kind::Maximum => *x.iter().max().unwrap(),
        Kind::Change => log(x.windows(2).map(|two| (two[1] - two[0]).abs() + 1).sum()),
        Kind::Crossings => {
            centred(x).windows(2).filter(|two| (two[0] > 0) != (two[1] > 0)).count() as i64
        }
        Kind::Segment => fine_mean(x) - fine_mean(&whole),
        Kind::Share => filtered(&whole, arguments).iter().filter(|&&by| by > 0).count() as i64,
        Kind::Excess => {
            filtered(&whole, arguments).iter().map(|&by| by.max(0)).sum::<i64>().isqrt()
        }
        Kind::Band => {
            let band = |sign| powers(sign)[feature.bins()].iter().sum::<f64>();
            return [-1.0, 1.0].map(|sign| log((65_536.0 * band(sign)) as i64 + 256));
        }
        Kind::Centroid => {
            let [low, high] = [-1.0, 1.0].map(powers);
            let moment =
                |powers: &[f64]| powers.iter().zip(1..).map(|(p, b)| p * f64::from(b)).sum();
            let octaves =
                |moment: f64, powers: &[f64]| (moment / powers.iter().sum::<f64>()).log2();
            let least = octaves(moment(&low), &high).max(0.0);
            let most = octaves(moment(&high), &low).min((low.len() as f64).log2());
            // The integer logarithm is up to 89 low.
            return [(1_024.0 * least) as i64 - 90, (1_024.0 * most) as i64 + 90];
        }
        Kind::Correlation => {
            let other = signal(kept, Source::Channel(arguments[0]), feature.level);
            let (a, b) = (centred(&whole), centred(&other));
            let covariance = a.iter().zip(&b).map(|(a, b)| a * b).sum::<i64>() as f64;
            let [a, b] = [a, b].map(|x| (energy(&x).isqrt() + 1) as f64);
            let nearest = (1_024.0 * covariance / (a * b)) as i64;
            return [nearest - 1, nearest + 1];
        }
    };
    [exact; 2]
}

#[test]
fn every_kind_is_what_its_definition_says() {
    let mut pinned = BTreeSet::new();
    for recipe in listed_recipes() {
        let file = recipe.build();
        let window = file.model().window().unwrap();
        let features = recipe.listed.unwrap().features(window.length(), recipe.inputs);
        assert!(window.selected(&[]).eq(features.iter().copied()));
        for readings in recipe.rows(12) {
            let (mut got, mut scratch) = (vec![0; features.len()], vec![-1; window.scratch_len()]);
            window.features(&readings, &[], &mut got, &mut scratch).unwrap();
            let kept = kept(&recipe, &readings);
            for (feature, got) in features.iter().zip(got) {
                let [least, most] = bounds(feature, &kept);
                assert!((least..=most).contains(&got.into()), "{feature:?}: {least} {got} {most}");
                pinned.extend((got != 0 && most - least < 256).then_some(feature.kind));
            }
        }
    }
    assert_eq!(pinned.len(), KINDS.len(), "some kind was only ever zero, or loosely bounded");
}

#[test]
fn learnt_filters_are_what_their_definition_says() {
    let mut seen = BTreeSet::new();
    for recipe in filtered_recipes() {
        let (file, layers) = (recipe.build(), recipe.layers().unwrap());
        let window = file.model().window().unwrap();
        for readings in recipe.rows(12) {
            let (mut got, mut scratch) =
                (vec![0; layers.features() + 9], vec![-1; window.scratch_len()]);
            window.features(&readings, &[], &mut got, &mut scratch).unwrap();
            assert_eq!(
                got[..layers.features()],
                layers.features_of(&kept(&recipe, &readings)),
                "{recipe:?}"
            );
            seen.extend(got);
        }
    }
    assert!(seen.len() > 500);
}
