//! A ZIP archive of uncompressed files, as PKWARE's APPNOTE specifies it.

use tinytwin_runtime::internal::format::checksum;

/// The first of January 1980, so that the same model always gives the same bytes.
const DATE: u16 = 0x21;
const VERSION: u16 = 10;

/// Each file is a path and its text. They must be few, and under 4 GB together.
pub(super) fn archive(files: &[(String, String)]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    let halves = |values: &[u16]| Vec::from_iter(values.iter().flat_map(|half| half.to_le_bytes()));
    let word = |value: usize| (value as u32).to_le_bytes();
    for (path, text) in files {
        // No flags, no compression and no time of day; both sizes are the same, and there is no extra field.
        let (path, bytes, start) = (path.as_bytes(), text.as_bytes(), word(body.len()));
        let (crc, size) = (checksum(bytes).to_le_bytes(), word(bytes.len()));
        let (kind, lengths) = (halves(&[VERSION, 0, 0, 0, DATE]), halves(&[path.len() as u16, 0]));
        let about = [&kind[..], &crc, &size, &size, &lengths].concat();
        body.extend([&b"PK\x03\x04"[..], &about, path, bytes].concat());
        directory.extend(
            [&b"PK\x01\x02"[..], &halves(&[VERSION]), &about, &[0; 10], &start, path].concat(),
        );
    }
    let counts = halves(&[0, 0, files.len() as u16, files.len() as u16]);
    let end =
        [&b"PK\x05\x06"[..], &counts, &word(directory.len()), &word(body.len()), &[0; 2]].concat();
    [body, directory, end].concat()
}
