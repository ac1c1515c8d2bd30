//! Takes that repeat an earlier one, whole or trimmed.
//!
//! Each run of a few rows is a *shingle* (Broder, 1997). Those with certain hashes stand for their take,
//! wherever in it they lie.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::problem::{Finding, Harm, Kind};
use super::takes::{Take, Takes};
use crate::data::Chunk;
use crate::diagnostic::message;

/// About the most shingles that are kept.
const KEPT: usize = 1 << 18;
/// A copy shares more than this of the shorter take. In one file, windows may overlap on purpose.
const SHARED: f64 = 0.6;
const SHARED_IN_A_FILE: f64 = 0.98;
/// An odd number with well-mixed bits: 2⁶⁴ over the golden ratio.
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) fn find(takes: &Takes) -> Vec<Finding> {
    let (survey, chunk) = (takes.survey, &*takes.survey.chunk);
    let all: Vec<_> = takes.all.par_iter().map(|take| shingles(chunk, take)).collect();
    let (mut firsts, mut found) = (HashMap::<u64, usize>::new(), Vec::new());
    for (at, own) in all.iter().enumerate() {
        let owners = own.iter().map(|&shingle| *firsts.entry(shingle).or_insert(at));
        let counts = owners.filter(|&owner| owner != at).counts().into_iter();
        let Some((count, first)) = counts.map(|(owner, count)| (count, owner)).max() else {
            continue;
        };
        let (copy, original) = (&takes.all[at], &takes.all[first]);
        let is_beside = survey.file(copy.rows.start) == survey.file(original.rows.start);
        let least = if is_beside { SHARED_IN_A_FILE } else { SHARED };
        if count as f64 > least * own.len().min(all[first].len()) as f64 {
            let contradicts = copy.class != original.class
                && takes.is_of_a_class(at)
                && takes.is_of_a_class(first);
            let other = if contradicts { ", which has another label" } else { "" };
            let text = message!("it is a copy of {}{other}", takes.place(&original.rows));
            found.push(Finding {
                harm: Harm::by_share_if(contradicts),
                ..takes.finding(at, None, Kind::Copy, text)
            });
        }
    }
    found
}

/// None for a take that mostly repeats itself, as a pure tone does. Another could equal it by chance.
fn shingles(chunk: &Chunk, take: &Take) -> Vec<u64> {
    let mixed = |hash: u64, word: u32| (hash ^ u64::from(word)).wrapping_mul(MIX).rotate_left(29);
    let hash = |row| chunk.row(row).iter().map(|x| x.to_bits()).fold(0, mixed);
    // A row is shifted out after 64 readings. Noise does not repeat for so long, however coarse it is.
    let (shift, one_in) = (chunk.channels as u32, chunk.rows().div_ceil(KEPT) as u64);
    let roll = |rolled: &mut u64, row: u64| {
        *rolled = rolled.unbounded_shl(shift).wrapping_add(row);
        Some(*rolled)
    };
    // A value that is held counts once, so that stillness matches nothing.
    let hashes =
        take.rows.clone().map(hash).dedup().scan(0, roll).skip((u64::BITS / shift) as usize);
    let mut kept = hashes
        .filter(|hash| hash.wrapping_mul(MIX) <= u64::MAX / one_in)
        .sorted_unstable()
        .collect_vec();
    let count = kept.len();
    kept.dedup();
    if 2 * kept.len() > count { kept } else { Vec::new() }
}
