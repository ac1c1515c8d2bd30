//! A model file's frame: header, named sections, message and checksum.

use tinytwin_runtime::internal::format::{
    self, Arithmetic, CHECKSUM_LEN, HEADER_LEN, Message, sections,
};

/// A named section of format 2.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: u8,
    pub bytes: Vec<u8>,
}

/// A model that needs no section is written in the first format, which older firmware reads.
pub fn write(message: &Message, named: &[Section]) -> Vec<u8> {
    let version = if named.is_empty() { format::VERSION } else { format::SECTIONED_VERSION };
    let mut start = vec![0; HEADER_LEN];
    for Section { name, bytes } in named {
        let length = u16::try_from(bytes.len()).expect("a section is under 64 KB");
        start.extend([&[*name][..], &length.to_le_bytes(), bytes].concat());
    }
    start.extend((!named.is_empty()).then_some(sections::END));
    let body =
        |message: &Message| postcard::to_extend(message, start.clone()).expect("a Vec has room");
    let mut file = body(message);
    if matches!(message.arithmetic, Arithmetic::Float(_)) {
        // Padding can lengthen the arrays' own length field, so it is found by trial.
        let words = message.laid_out().1;
        let padded =
            |padding| body(&Message { arrays: &[&vec![0; padding], words].concat(), ..*message });
        let aligned = (0..8).map(padded).find(|file| file.len() % 4 == 0);
        file = aligned.expect("7 bytes reach any alignment");
    }
    let length = (file.len() + CHECKSUM_LEN) as u32;
    file[..HEADER_LEN]
        .copy_from_slice(&[&format::MAGIC[..], &[version], &length.to_le_bytes()].concat());
    file.extend(format::checksum(&file).to_le_bytes());
    file
}
