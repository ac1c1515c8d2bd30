//! The front end for sound against a plain Fourier transform in floating point, and its streams against whole windows.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin_runtime::internal::features::bands::{Bands, FRAME, MOST_CHANNELS, OCTAVE};
use tinytwin_runtime::{Inbox, Stream};

use crate::lists::Listing;
use crate::synthetic::{Recipe, sound_recipes};

/// The trainer's, at 16 kHz.
const EDGES: [u8; 20] =
    [2, 4, 6, 8, 10, 13, 16, 20, 24, 28, 34, 39, 46, 53, 62, 71, 81, 93, 106, 121];

fn channels(edges: &[u8], samples: &[i16]) -> Vec<i16> {
    let (samples, mut channels): ([i16; FRAME], _) =
        (samples.try_into().unwrap(), [0; MOST_CHANNELS]);
    Bands::new(edges).unwrap().measure(&mut bytemuck::cast(samples), &mut channels);
    channels[..edges.len()].into()
}

/// In doublings, as `runtime/FORMAT.md` defines it, but with no floor.
fn exact(samples: &[i16]) -> Vec<f64> {
    let power = |bin: u8| {
        let part = |wave: fn(f64) -> f64| -> f64 {
            let term = |(time, &sample): (usize, &i16)| {
                let turn = TAU * time as f64 / FRAME as f64;
                f64::from(sample) * (1.0 - turn.cos()) / 2.0 * wave(turn * f64::from(bin))
            };
            samples.iter().enumerate().map(term).sum::<f64>() / 64.0
        };
        part(f64::cos).powi(2) + part(f64::sin).powi(2)
    };
    EDGES.windows(2).map(|ends| (ends[0]..ends[1]).map(power).sum::<f64>().log2() + 7.0).collect()
}

#[test]
fn bands_match_a_floating_point_transform_from_a_whisper_to_full_scale() {
    let (random, mut compared) = (&mut Xoshiro256PlusPlus::seed_from_u64(0), 0);
    for turn in 0..240 {
        let (peak, pitch) =
            (16_383.0 / f64::from(1 << (turn % 12)), random.random_range(2.0..120.0));
        let offset = random.random_range(-1.0..1.0) * (16_383.0 - peak);
        let sample = |time: usize| {
            let (phase, noise) = (TAU * time as f64 / FRAME as f64, random.random_range(-1.0..1.0));
            let wave = match turn / 12 % 5 {
                0 => noise,
                1 => 0.99 * (pitch * phase).sin() + 0.01 * noise,
                2 => (pitch * phase).sin().signum(),
                3 => (1..20)
                    .map(|n| (f64::from(n) * pitch / 20.0 * phase).sin() / f64::from(2 * n))
                    .sum(),
                _ => noise * (-(time as f64 - 100.0).abs() / 20.0).exp(),
            };
            (offset + peak * wave).round() as i16
        };
        let samples = Vec::from_iter((0..FRAME).map(sample));
        let (got, exact) = (channels(&EDGES, &samples), exact(&samples));
        let bands = Vec::from_iter(got[1..].iter().map(|&band| i32::from(got[0] + band)));
        assert_eq!(i32::from(got[0]), bands.iter().sum::<i32>() / 19);
        // Rounding hides what lies 50 dB below the samples' peak.
        let hidden = (2.0 * peak.log2() + 7.0 - 16.6).max(0.0);
        for (got, exact) in bands.iter().map(|&band| f64::from(band) / f64::from(OCTAVE)).zip(exact)
        {
            // The logarithm is straight between powers of two, and rounding adds an amplitude.
            let tolerance = 0.1 + ((hidden - exact) / 2.0).exp2();
            let is_right =
                if exact > hidden { (got - exact).abs() < tolerance } else { got < hidden + 1.1 };
            assert!(is_right, "turn {turn}: {got} for {exact}");
            compared += usize::from(exact > hidden);
        }
    }
    assert!(compared > 3_000, "{compared}");
    assert_eq!(channels(&EDGES, &[-9_000; FRAME]), [0; 20]);
}

#[test]
fn edges_must_rise_within_the_spectrum() {
    let many = Vec::from_iter(1..=33);
    for edges in [&[][..], &[5], &[0, 5], &[5, 5], &[6, 5], &[1, 129], &many] {
        assert!(Bands::new(edges).is_none(), "{edges:?}");
    }
    assert!(Bands::new(&[1, 128]).is_some() && Bands::new(&many[..32]).is_some());
}

#[test]
fn streams_and_inboxes_of_sound_answer_as_whole_windows_do() {
    for recipe in sound_recipes() {
        let (file, mut inbox) = (recipe.build(), Inbox::<1500>::new());
        let (model, rows) = (file.model(), recipe.rows(6));
        let (window, work) = (model.window().unwrap(), &mut vec![-1; model.work_len()]);
        let (length, hop) = (window.length(), window.hop());
        let readings = recipe.listed.unwrap().readings(length + 5 * hop, FRAME, 1);
        let expected = Vec::from_iter(
            rows.iter().map(|row| model.predict(row, work).unwrap().outputs().to_vec()),
        );
        assert!(expected.iter().any(|outputs| *outputs != expected[0]));

        let (mut stream, mut answers) = (Stream::<1500>::new(&model).unwrap(), Vec::new());
        // What came before a reset, in the middle of a frame, leaves no trace.
        stream.push_block(&readings[..300], work, |_| {}).unwrap();
        stream.reset();
        for block in readings.chunks(100) {
            stream
                .push_block(block, work, |answer| answers.push(answer.outputs().to_vec()))
                .unwrap();
        }
        assert_eq!(answers, expected);

        let ((mut sampler, mut listener), mut answers) = (inbox.split(&model).unwrap(), Vec::new());
        for block in readings.chunks(100) {
            sampler.push_block(block).unwrap();
            answers.extend(listener.poll(work).unwrap().map(|answer| answer.outputs().to_vec()));
        }
        assert_eq!(answers, expected);
    }
}

#[test]
fn separable_layers_match_their_definition() {
    let recipes = sound_recipes().into_iter().filter(|recipe| recipe.listed.unwrap().halvings == 0);
    let redrawn = |recipe: Recipe| {
        (0..4).map(move |seed| Recipe {
            listed: recipe.listed.map(|of| Listing { seed, ..of }),
            ..recipe
        })
    };
    let recipes = recipes.flat_map(redrawn);
    let (mut separable, mut moving) = (0, 0);
    for (recipe, layers) in recipes.filter_map(|recipe| Some((recipe, recipe.layers()?))) {
        let file = recipe.build();
        let filters = file.model().window().unwrap().learnt_filters().unwrap();
        for row in recipe.rows(4) {
            let samples = Vec::from_iter(
                row.iter().map(|&reading| reading.clamp(-16_383.0, 16_383.0) as i16),
            );
            let frames =
                Vec::from_iter(samples.chunks(FRAME).map(|frame| channels(&recipe.edges(), frame)));
            let kept = Vec::from_iter(
                (0..recipe.inputs).map(|at| frames.iter().map(|frame| frame[at].into()).collect()),
            );
            let (mut features, mut scratch) =
                (vec![0; filters.features()], vec![0; filters.words()]);
            filters
                .run(recipe.inputs, |time, at| frames[time][at], &mut features, &mut scratch)
                .unwrap();
            assert_eq!(features, layers.features_of(&kept));
            moving += features.iter().filter(|&&feature| feature > 0).count();
        }
        separable += layers.layers.iter().filter(|layer| !layer.tap_weights.is_empty()).count();
    }
    assert!(separable >= 2 && moving > 20, "{separable} {moving}");
}
