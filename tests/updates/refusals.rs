//! Models and steps that must not take over.

use tinytwin_runtime::UpdateError::*;
use tinytwin_runtime::internal::format;
use tinytwin_runtime::{Room, UpdateError, include_model};

use crate::firmware::{
    FLASH, FOUR, GEOMETRIES, IRISES, Means, TWINS, Twin, checksum, flash, model,
};
use crate::nor::{Geometry, Nor};
use crate::rust_twin::COPY_LEN;

static WINDOWED: &[u8] = include_model!("../golden/windowed.model");
static WIDE: &[u8] = include_model!("../golden/folded.model");

fn changed(file: &[u8], change: impl FnOnce(&mut format::Message)) -> Vec<u8> {
    let mut message = format::open(file).unwrap().1;
    change(&mut message);
    let body = [&file[..format::HEADER_LEN], &postcard::to_allocvec(&message).unwrap()].concat();
    [&body[..], &format::checksum(&body).to_le_bytes()].concat()
}

/// Offers `file` to firmware that was given `means` after its slots were filled.
fn refusal(twin: Twin, means: Means, file: &[u8]) -> UpdateError {
    let old = IRISES[2];
    twin.having(GEOMETRIES[3], FOUR, &[IRISES[3], old]);
    let error = twin.boot(means).0.update(file).unwrap_err();
    assert_eq!(twin.boot(FOUR).1, Ok(checksum(old)), "{twin:?}, {error:?}");
    assert_eq!(UpdateError::from_words(error.to_words()), Some(error));
    error
}

#[test]
fn a_model_that_does_not_fit_is_refused_and_the_old_one_stays() {
    let (iris, window) = (IRISES[0], model(WINDOWED).window().unwrap());
    let samples = Means { readings: window.channels(), stream: window.stream_len(), ..FOUR };
    let short = |room, needed| TooSmall { room, needed, got: needed - 1 };
    let mut flipped = iris.to_vec();
    flipped[99] ^= 8;
    let cases: [(Means, &[u8], UpdateError); 12] = [
        (FOUR, WIDE, OtherInputs { needed: 18, got: 4 }),
        (Means { readings: 5, ..samples }, WINDOWED, OtherInputs { needed: 6, got: 5 }),
        (Means { readings: model(WINDOWED).input_len(), ..FOUR }, WINDOWED, OtherKind),
        (Means { stream: 600, ..FOUR }, iris, OtherKind),
        (
            Means { stream: samples.stream - 1, ..samples },
            WINDOWED,
            short(Room::Stream, samples.stream),
        ),
        (Means { classes: 2, ..FOUR }, iris, short(Room::Classes, 3)),
        (Means { declines: true, ..FOUR }, iris, Declined),
        (FOUR, &[0; 2048 - 64 + 1], short(Room::Slot, 2048 - 64 + 1)),
        (FOUR, &flipped, Damaged),
        (FOUR, &iris[..iris.len() - 1], Damaged),
        (FOUR, &[b"TTW\x09", &iris[4..]].concat(), Unsupported),
        (FOUR, &changed(iris, |message| message.self_test[0] ^= 1), SelfTest),
    ];
    for twin in TWINS {
        for (means, file, expected) in cases {
            assert_eq!(refusal(twin, means, file), expected, "{twin:?}");
        }
        // C may do with less than Rust, and either takes the model once it has what it asked for.
        let error = refusal(twin, Means { work: 14, ..samples }, WINDOWED);
        let TooSmall { room: Room::Work, needed, got: 14 } = error else { panic!("{error:?}") };
        assert!(needed <= model(WINDOWED).work_len());
        twin.having(GEOMETRIES[3], Means { work: needed, classes: 4, ..samples }, &[WINDOWED]);
    }
}

#[test]
fn a_model_too_large_for_its_copy_is_refused() {
    let mut firmware = Twin::RustWithACopy.having(GEOMETRIES[4], FOUR, &[]);
    let too_small = TooSmall { room: Room::Buffer, needed: COPY_LEN + 256, got: COPY_LEN };
    assert_eq!(firmware.update(&[1; COPY_LEN + 1]), Err(too_small));
}

#[test]
fn new_firmware_checks_the_stored_models_again() {
    for twin in TWINS {
        twin.having(GEOMETRIES[3], FOUR, &[IRISES[0]]);
        let wider = Means { readings: 18, ..FOUR };
        let (mut firmware, loaded) = twin.boot(wider);
        assert_eq!(loaded, Err(OtherInputs { needed: 4, got: 18 }));
        firmware.update(WIDE).unwrap();
        assert_eq!(twin.boot(wider).1, Ok(checksum(WIDE)));
        assert_eq!(twin.boot(FOUR).1, Ok(checksum(IRISES[0])));
    }
}

#[test]
fn a_cell_that_fails_in_silence_is_found() {
    let geometry = GEOMETRIES[1];
    for twin in TWINS {
        for (at, error) in [(geometry.slot, Damaged), (2 * geometry.slot - 16, Flash)] {
            let mut firmware = twin.having(geometry, FOUR, &IRISES[..1]);
            FLASH.with_borrow_mut(|flash| flash.stuck = Some(geometry.sector + at));
            assert_eq!(firmware.update(IRISES[1]), Err(error));
            assert_eq!(firmware.load(), Ok(checksum(IRISES[0])));
        }
    }
}

#[test]
fn steps_out_of_order_are_refused() {
    let new = IRISES[1];
    for twin in TWINS {
        let mut firmware = twin.having(GEOMETRIES[0], FOUR, &IRISES[..1]);
        assert_eq!([firmware.write(new), firmware.finish()], [Err(OutOfOrder); 2]);
        firmware.begin(new.len() - 1).unwrap();
        assert_eq!([firmware.write(new), firmware.write(&new[..1])], [Err(OutOfOrder); 2]);
        firmware.begin(new.len() + 1).and_then(|()| firmware.write(new)).unwrap();
        assert_eq!(firmware.finish(), Err(OutOfOrder));
        assert_eq!(firmware.load(), Ok(checksum(IRISES[0])));
        // Before a load, it cannot know which slot to spare.
        assert_eq!(twin.start(FOUR).unwrap().begin(new.len()), Err(OutOfOrder));
    }
}

#[test]
fn updates_without_a_load_between_them_spare_the_running_model() {
    for twin in TWINS {
        let mut firmware = twin.having(GEOMETRIES[0], FOUR, &IRISES[..1]);
        let running = flash().slot(0).to_vec();
        IRISES[1..].iter().for_each(|file| firmware.update(file).unwrap());
        assert_eq!(flash().slot(0), running);
        assert_eq!(firmware.load(), Ok(checksum(IRISES[3])));
    }
}

#[test]
fn slots_that_are_not_whole_sectors_are_refused() {
    for (twin, slot) in TWINS.into_iter().flat_map(|twin| [0, 32, 96].map(|slot| (twin, slot))) {
        FLASH.set(Nor::new(Geometry { slot, ..GEOMETRIES[0] }, 0xFF));
        assert_eq!(twin.start(FOUR).err(), Some(UpdateError::Geometry));
    }
}
