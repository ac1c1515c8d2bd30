//! The requests of `tinytwin send`, by the numbers in `runtime/PROTOCOL.md`, on a line that is not perfect.

use tinytwin_runtime::Heard;
use tinytwin_runtime::internal::format;

use crate::firmware::{FOUR, Firmware, GEOMETRIES, IRISES, PIECE_LEN, TWINS, checksum, with_crc};

fn frame(words: &[u32]) -> Vec<u8> {
    let escaped = with_crc(words).into_iter().flat_map(|byte| match byte {
        0xC0 => vec![0xDB, 0xDC],
        0xDB => vec![0xDB, 0xDD],
        _ => vec![byte],
    });
    [0xC0].into_iter().chain(escaped).chain([0xC0]).collect()
}

fn hear(firmware: &mut dyn Firmware, bytes: &[u8]) -> (Heard, Vec<u8>) {
    let mut output = Vec::new();
    let heard = Vec::from_iter(bytes.iter().map(|&byte| firmware.receive(byte, &mut output)));
    let (&last, before) = heard.split_last().unwrap();
    assert!(before.iter().all(|&heard| heard == Heard::Nothing));
    (last, output)
}

#[track_caller]
fn replies(firmware: &mut dyn Firmware, request: &[u32], reply: &[u32]) {
    assert_eq!(hear(firmware, &frame(request)), (Heard::Nothing, frame(reply)));
}

fn piece(file: &[u8], offset: usize) -> Vec<u32> {
    let mut bytes = file[offset..file.len().min(offset + PIECE_LEN)].to_vec();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    [8, offset as u32].into_iter().chain(words).collect()
}

#[test]
fn every_request_may_be_damaged_or_repeated() {
    // The new model's length is not a multiple of 4.
    let (old, new) = (IRISES[1], IRISES[0]);
    let (len, words) = (new.len() as u32, PIECE_LEN as u32 / 4);
    let names = format::checksum(b"setosa\0versicolor\0virginica\0") | 1;
    for twin in TWINS {
        let firmware = &mut *twin.having(GEOMETRIES[1], FOUR, &[old]);
        replies(firmware, &[6], &[106, 1, checksum(old), words, names]);
        let pieces = (0..new.len()).step_by(PIECE_LEN).map(|offset| piece(new, offset));
        for request in [vec![7, len]].into_iter().chain(pieces) {
            let mut damaged = frame(&request);
            damaged[2] ^= 1;
            let (heard, reply) = hear(firmware, &damaged);
            assert_eq!((heard, reply[1]), (Heard::Nothing, 104));
            for _ in 0..2 {
                replies(firmware, &request, &[107, request[0], request[1], 0, 0, 0]);
            }
        }
        let (finish, done) = ([9, checksum(new)], [107, 9, checksum(new), 0, 0, 0]);
        assert_eq!(hear(firmware, &frame(&finish)), (Heard::Update, frame(&done)));
        replies(firmware, &finish, &done);
        let (mut restarted, loaded) = twin.boot(FOUR);
        assert_eq!(loaded, Ok(checksum(new)));
        replies(&mut *restarted, &finish, &done);
    }
}

#[test]
fn refusals_carry_their_figures_and_other_requests_are_passed_on() {
    let new = IRISES[1];
    for twin in TWINS {
        let firmware = &mut *twin.having(GEOMETRIES[1], FOUR, &[]);
        replies(firmware, &[6], &[106, 1, 0, PIECE_LEN as u32 / 4, 0]);
        replies(firmware, &[7, u32::MAX], &[107, 7, u32::MAX, 11, u32::MAX, 1024 - 16]);
        replies(firmware, &piece(new, 0), &[107, 8, 0, 3, 0, 0]);
        replies(firmware, &[9, checksum(new)], &[107, 9, checksum(new), 3, 0, 0]);
        replies(firmware, &[7, 452], &[107, 7, 452, 0, 0, 0]);
        replies(firmware, &piece(new, 60), &[107, 8, 60, 3, 0, 0]);
        for malformed in [&[7][..], &[8], &[9, 1, 2], &[8; 18]] {
            assert_eq!(hear(firmware, &frame(malformed)).1[1], 104);
        }
        let row = frame(&[2, 0xC0DB_DCDD, 5]);
        assert_eq!(hear(firmware, &row), (Heard::Other, row));
    }
}
