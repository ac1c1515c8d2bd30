//! The power goes at every write and every erase of an update.

use tinytwin_runtime::UpdateError;

use crate::firmware::{
    FLASH, FOUR, GEOMETRIES, IRISES, Outcome, TWINS, Twin, checksum, flash, with_crc,
};
use crate::nor::{Nor, TEARS, Tear};

/// Starts an update on `before`, and cuts it. False if it was over before that step.
fn cut_short(twin: Twin, before: &Nor, file: &[u8], step: usize, tear: Tear) -> bool {
    FLASH.set(before.clone());
    FLASH.with_borrow_mut(|flash| flash.cut = Some((flash.steps + step, tear)));
    let outcome = twin.boot(FOUR).0.update(file);
    FLASH.with_borrow_mut(|flash| flash.cut = None);
    assert!(matches!(outcome, Ok(()) | Err(UpdateError::Flash)), "{outcome:?}");
    outcome.is_err()
}

/// The model that the device starts with, in either language.
fn started() -> Outcome<u32> {
    let [rust, c] = [Twin::Rust, Twin::C].map(|twin| twin.boot(FOUR).1);
    assert_eq!(rust, c);
    rust
}

/// Returns the number of cuts.
fn cut_everywhere(twin: Twin, before: &Nor, new: &[u8]) -> usize {
    FLASH.set(before.clone());
    let old = started();
    twin.boot(FOUR).0.update(new).unwrap();
    let steps = flash().steps - before.steps;
    assert!(steps > new.len() / before.geometry.unit && old != Ok(checksum(new)));
    for (step, tear) in (0..steps).flat_map(|step| TEARS.map(|tear| (step, tear))) {
        let case = format!("{twin:?}, {:?}, step {step}, {tear:?}", before.geometry);
        assert!(cut_short(twin, before, new, step, tear), "{case}");
        let is_sealed = step + 1 == steps && matches!(tear, Tear::Everything);
        assert_eq!(started(), if is_sealed { Ok(checksum(new)) } else { old }, "{case}");

        // Whatever was left does not hinder the next update.
        let (mut firmware, _) = twin.boot(FOUR);
        assert_eq!(firmware.update(IRISES[3]), Ok(()), "{case}");
        assert_eq!(firmware.load(), Ok(checksum(IRISES[3])), "{case}");
    }
    steps * TEARS.len()
}

fn always_starts_with_the_old_model_or_the_new(twin: Twin) {
    let [first, new, second, third] = IRISES;
    let mut cuts = 0;
    for geometry in GEOMETRIES {
        cuts += cut_everywhere(twin, &Nor::new(geometry, 0), new);
        // The spare slot is blank, is each of the two, and holds the very model that is sent.
        for history in [&[first][..], &[first, second], &[first, second, third], &[new, first]] {
            twin.having(geometry, FOUR, history);
            cuts += cut_everywhere(twin, &flash(), new);
        }
    }
    println!("{twin:?}: {cuts} cuts");
}

#[test]
fn rust_starts_with_the_old_model_or_the_new() {
    always_starts_with_the_old_model_or_the_new(Twin::Rust);
}

#[test]
fn rust_with_a_copy_starts_with_the_old_model_or_the_new() {
    always_starts_with_the_old_model_or_the_new(Twin::RustWithACopy);
}

#[test]
fn c_starts_with_the_old_model_or_the_new() {
    always_starts_with_the_old_model_or_the_new(Twin::C);
}

#[test]
fn cut_after_cut_never_loses_the_model() {
    Twin::C.having(GEOMETRIES[2], FOUR, &IRISES[..1]);
    let (mut old, mut changes) = (started().unwrap(), 0);
    for round in 0..500 {
        let (new, step) = (IRISES[round % 4], round * 5 % 23);
        let was_cut = cut_short(TWINS[round % 3], &flash(), new, step, TEARS[round / 4 % 8]);
        let now = started().unwrap();
        assert!(now == checksum(new) || (was_cut && now == old), "round {round}");
        (old, changes) = (now, changes + usize::from(now != old));
    }
    assert!((50..450).contains(&changes), "{changes}");
}

#[test]
fn a_damaged_slot_gives_way_to_the_other_which_updates_then_spare() {
    for twin in TWINS {
        let geometry = GEOMETRIES[2];
        twin.having(geometry, FOUR, &[IRISES[0], IRISES[2]]);
        FLASH.with_borrow_mut(|flash| flash.bytes_mut()[geometry.sector + geometry.slot + 90] ^= 1);
        assert_eq!(started(), Ok(checksum(IRISES[0])));
        cut_everywhere(twin, &flash(), IRISES[1]);
    }
}

#[test]
fn a_torn_word_under_a_whole_seal_is_not_read() {
    for twin in TWINS {
        let geometry = GEOMETRIES[2];
        twin.having(geometry, FOUR, &[IRISES[0], IRISES[2]]);
        FLASH.with_borrow_mut(|flash| flash.is_torn[geometry.sector + geometry.slot + 90] = true);
        assert_eq!(twin.boot(FOUR).1, Ok(checksum(IRISES[0])));
    }
}

#[test]
fn a_learners_block_of_any_length_is_the_old_one_or_the_new() {
    let blocks =
        [13, 0, 301, 47].map(|len| Vec::from_iter((0..len).map(|at| (at * 7 + len) as u8)));
    let saved = || TWINS.map(|twin| twin.start(FOUR).unwrap().saved());
    for (twin, geometry) in TWINS.into_iter().flat_map(|twin| GEOMETRIES.map(|each| (twin, each))) {
        FLASH.set(Nor::new(geometry, 0));
        let mut old = None;
        for block in &blocks {
            let (before, new) = (flash(), Some(block.clone()));
            twin.start(FOUR).unwrap().save(block).unwrap();
            let (after, steps) = (flash(), flash().steps - before.steps);
            assert!(saved().iter().all(|saved| *saved == new));
            for (step, tear) in (0..steps).flat_map(|step| TEARS.map(|tear| (step, tear))) {
                FLASH.set(before.clone());
                FLASH.with_borrow_mut(|flash| flash.cut = Some((flash.steps + step, tear)));
                assert_eq!(twin.start(FOUR).unwrap().save(block), Err(UpdateError::Flash));
                let is_sealed = step + 1 == steps && matches!(tear, Tear::Everything);
                let expected = if is_sealed { &new } else { &old };
                assert!(
                    saved().iter().all(|saved| saved == expected),
                    "{twin:?}, {geometry:?}, {step}, {tear:?}"
                );
            }
            FLASH.set(after);
            old = new;
        }
        let too_long = twin.start(FOUR).unwrap().save(&vec![1; geometry.slot]);
        assert!(matches!(too_long, Err(UpdateError::TooSmall { .. })) && saved()[0] == old);
    }
}

/// A slot as `runtime/PROTOCOL.md` lays it out.
fn slot(size: usize, file: &[u8], sequence: u32) -> Vec<u8> {
    let seal = with_crc(&[sequence, file.len() as u32, checksum(file)]);
    [file, &vec![0xFF; size - file.len() - 16], &seal].concat()
}

#[test]
fn both_languages_write_the_documented_layout() {
    for (twin, geometry) in TWINS.into_iter().flat_map(|twin| GEOMETRIES.map(|each| (twin, each))) {
        twin.having(geometry, FOUR, &[IRISES[0], IRISES[2], IRISES[1]]);
        assert_eq!(flash().slot(0), slot(geometry.slot, IRISES[1], 3), "{twin:?}");
        assert_eq!(flash().slot(1), slot(geometry.slot, IRISES[2], 2), "{twin:?}");
    }
}

#[test]
fn sequence_numbers_wrap() {
    for twin in TWINS {
        let geometry = GEOMETRIES[0];
        let slots =
            [(0, u32::MAX - 1), (2, u32::MAX)].map(|(at, n)| slot(geometry.slot, IRISES[at], n));
        FLASH.set(Nor::new(geometry, 0));
        FLASH.with_borrow_mut(|flash| {
            flash.bytes_mut()[geometry.range()].copy_from_slice(&slots.concat())
        });
        assert_eq!(started(), Ok(checksum(IRISES[2])));
        twin.boot(FOUR).0.update(IRISES[1]).unwrap();
        assert_eq!(started(), Ok(checksum(IRISES[1])));
    }
}
