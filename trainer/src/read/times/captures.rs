//! Whether blank lines divide a log into captures, or are only lines that someone left.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::data::{
    Chunk, DataError, Framing, MIN_CAPTURE, Remarks, Target, is_uniform, place, split,
};
use crate::diagnostic::{Diagnostic, Setting, message};

/// Labelled blocks shorter than this may well be evenly spaced by chance.
const LONG_CAPTURE: usize = 16;

const STRAY: &str = "blank lines passed over, as they do not divide captures of one length";

/// The framing that the chunk's captures show, if its breaks divide any. Labels that come `from_paths`
/// cannot tell captures from a sorted table, so the breaks alone decide.
pub fn framing(chunk: &Chunk, from_paths: bool, notices: &mut Vec<Diagnostic>) -> Option<Framing> {
    let files = chunk.files();
    let blocks = Vec::from_iter(files.iter().flat_map(|rows| split(rows.clone(), &chunk.breaks)));
    // Captures come at least two to a file, and four in five have the same length.
    let (length, count) = usual_length(&blocks);
    let are_alike =
        length >= MIN_CAPTURE && count >= 2 * files.len() && count * 5 >= blocks.len() * 4;
    if !are_alike || !from_paths && !labels_captures(&chunk.target, &blocks, length) {
        return None;
    }
    let framing = Framing::new(length, length, chunk.channels);
    notices.push(Diagnostic::note(match framing.as_ref().map_err(DataError::message) {
        Ok(_) => message!(
            "blank lines divide the rows into captures of {length} samples, so each is one \
             window; {} reads single rows",
            Setting::NO_CAPTURES.enabled()
        ),
        Err(why) => message!("the blocks of {length} rows are read as single rows, since {}", why),
    }));
    framing.ok()
}

/// Keeps only the breaks of files in which they end recordings.
pub(crate) fn drop_stray_breaks(chunk: &mut Chunk, window: usize, remarks: &mut Remarks) {
    let blanks = std::mem::take(&mut chunk.breaks);
    for rows in chunk.files() {
        let blocks = split(rows, &blanks);
        if are_recordings(&blocks, window) {
            chunk.breaks.extend(blocks.iter().map(|block| block.start));
        } else {
            remarks.add(STRAY, blocks.len() - 1, || place(chunk.origins.get(blocks[1].start)));
        }
    }
}

/// Whether the blocks of a labelled table are captures: each has one label, and not merely because
/// the table is sorted.
fn labels_captures(target: &Target, blocks: &[Range<usize>], length: usize) -> bool {
    let Target::Classes { names, labels } = target else { return false };
    let runs = labels.chunk_by(|a, b| a == b).count();
    blocks.iter().all(|block| is_uniform(&labels[block.clone()]))
        && blocks.len() >= 3 * names.len()
        && (runs >= 2 * names.len() || length >= LONG_CAPTURE)
}

/// The most common length of a block, and how many have it.
fn usual_length(blocks: &[Range<usize>]) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    blocks.iter().for_each(|block| *counts.entry(block.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

/// Whether a file's blank lines end recordings, as between captures, or are only scattered in one.
pub(crate) fn are_recordings(blocks: &[Range<usize>], window: usize) -> bool {
    let (length, count) = usual_length(blocks);
    let exact = blocks.iter().filter(|block| block.len() == window).count();
    exact * 3 >= blocks.len() || length >= window && count >= 2 && count * 2 >= blocks.len()
}
