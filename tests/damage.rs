//! Damaged models and bad input give their own errors, and never a panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tinytwin::{Model, runtime};
use tinytwin_runtime::Error;
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{Head, Message};

use crate::support::Scratch;

/// An integer model, a projected `f32` one and one of the paper's, all of iris.
static MODELS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let scratch = Scratch::with("iris");
    [
        "--budget 300 --steps 50",
        "--budget 500 --steps 50 --precision f32 --projection 2",
        "--preset paper --rank 5 --gamma 1",
    ]
    .map(|flags| {
        scratch.ok(&format!("train train.csv -o m {flags}"));
        scratch.read("m")
    })
});

/// Sets the length and the checksum right.
fn repaired(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = bytes.len();
    bytes[4..8].copy_from_slice(&(length as u32).to_le_bytes());
    let checksum = format::checksum(&bytes[..length - 4]);
    bytes[length - 4..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn rewritten(bytes: &[u8], change: fn(&mut Message)) -> Vec<u8> {
    let mut message = format::open(bytes).unwrap().1;
    change(&mut message);
    repaired([postcard::to_extend(&message, bytes[..8].to_vec()).unwrap(), vec![0; 4]].concat())
}

#[test]
fn each_kind_of_damage_has_its_own_error() {
    for good in MODELS.iter() {
        let error = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err();
        assert_eq!((error(&[0xFF; 64]), error(&[0; 64])), (Error::Blank, Error::Blank));
        assert_eq!(error(b"x,y,label\n1,2,a\n"), Error::BadMagic);
        assert_eq!(
            error(&[&good[..3], &[3], &good[4..]].concat()),
            Error::UnknownVersion { found: 3 }
        );
        for got in 8..good.len() {
            assert_eq!(error(&good[..got]), Error::Truncated { needed: good.len(), got });
        }
        for bit in 64..good.len() * 8 {
            let mut flipped = good.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(error(&flipped), Error::BadChecksum);
        }
        let changes: [fn(&mut Message); 8] = [
            |message| message.rank += 1,
            |message| message.rank -= 1,
            |message| message.rank = u32::MAX,
            |message| message.dims = 0,
            |message| message.inputs += 1,
            |message| message.names = b"a\0b",
            |message| message.mask = &[1, 2, 3],
            |message| message.head = Head::Twin { classes: u32::MAX },
        ];
        for change in changes {
            assert_eq!(error(&rewritten(good, change)), Error::Inconsistent);
        }

        let mut words = vec![0u32; good.len()];
        let shifted = &mut bytemuck::cast_slice_mut(&mut words)[1..][..good.len()];
        shifted.copy_from_slice(good);
        assert_eq!(runtime::Model::from_bytes(shifted).unwrap_err(), Error::Misaligned);
    }
}

#[test]
fn each_kind_of_bad_input_has_its_own_error() {
    for bytes in MODELS.iter() {
        let model = Model::from_bytes(&[bytes, &[0xFF; 100][..]].concat()).unwrap();
        assert_eq!(model.as_bytes(), bytes, "the rest of a flash slot is not part of the model");
        let model = model.runtime();
        let (needed, work) = (model.work_len(), &mut vec![-1; model.work_len()]);
        assert_eq!(
            model.predict(&[1.0; 3], work).unwrap_err(),
            Error::FeatureCount { expected: 4, got: 3 }
        );
        for bad in [f32::NAN, f32::INFINITY] {
            assert_eq!(
                model.predict(&[1.0, 1.0, bad, 1.0], work).unwrap_err(),
                Error::NonFinite { index: 2 }
            );
        }
        assert_eq!(
            model.predict(&[1.0; 4], &mut work[1..]).unwrap_err(),
            Error::BufferTooSmall { needed, got: needed - 1 }
        );
        let from_floats = model.predict(&[6.0, 3.0, 5.0, 2.0], work).unwrap().outputs().to_vec();
        assert_eq!(model.predict(&[6i16, 3, 5, 2], work).unwrap().outputs(), from_floats);
        assert_eq!(model.self_test(work), Ok(()));
    }
}

#[test]
fn the_self_test_notices_other_results() {
    let model =
        Model::from_bytes(&rewritten(&MODELS[0], |message| message.self_test[0] ^= 1)).unwrap();
    assert_eq!(model.runtime().self_test(&mut [0; 100]), Err(Error::SelfTest));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    /// Overflow checks are on in tests, so this also shows that no valid file overflows.
    #[test]
    fn whatever_loads_under_a_valid_checksum_predicts(
        kind in 0..3usize,
        edits in prop::collection::vec((prop_oneof![8..60usize, 8..600usize], any::<u8>()), 1..6),
        readings in prop::array::uniform4(prop::num::f32::NORMAL | prop::num::f32::ZERO | prop::num::f32::SUBNORMAL),
    ) {
        let mut bytes = MODELS[kind].clone();
        for (at, byte) in edits {
            if let Some(slot) = bytes.get_mut(at) {
                *slot = byte;
            }
        }
        if let Ok(model) = Model::from_bytes(&repaired(bytes)) {
            prop_assert_eq!(model.describe().bytes, model.as_bytes().len());
            model.expected();
            let runtime = model.runtime();
            let readings: Vec<f32> = readings.into_iter().cycle().take(runtime.input_len()).collect();
            let mut work = vec![0; runtime.work_len()];
            let answer = runtime.predict(&readings, &mut work).unwrap();
            prop_assert_eq!(answer.class < runtime.classes().max(1), !answer.is_out_of_range());
            prop_assert!(answer.best_guess().class < runtime.classes().max(1));
            prop_assert_eq!(answer.probabilities().max().unwrap_or(0), answer.confidence());
        }
    }
}
