//! A few bytes that recognise a set of column names and put them back in order.
//!
//! The names are not stored: a file that has them supplies them. A sum of hashes confirms the set,
//! and the order is one of the n! permutations of the sorted names, which takes log2(n!) bits.

use itertools::Itertools;

use super::folded;

/// Longer permutations are not stored; they would take more than a byte a column.
const MAX_ORDERED: usize = 600;
/// How many sets of columns are tried. Each passes by chance once in 2^24 times.
const MAX_TRIES: usize = 4096;
/// Beyond the guesses, no more columns than this may be spare.
const MAX_SPARE: usize = 16;
const MASK: u32 = (1 << 24) - 1;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fingerprint {
    /// Names are taken as spelled, because some differ only in case or punctuation.
    pub exact: bool,
    /// 24 bits.
    pub hash: u32,
    /// The permutation's number, lowest byte first. Without it `hash` covers the order too, so that
    /// reordered columns are refused.
    pub order: Option<Vec<u8>>,
}

/// FNV-1a, then MurmurHash3's finaliser: sums of plain FNV hashes of similar names collide.
fn hash(text: &str) -> u32 {
    let mix = |h: u32, byte: u8| (h ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let h = text.bytes().fold(0x811c_9dc5, mix);
    let h = (h ^ (h >> 16)).wrapping_mul(0x85eb_ca6b);
    let h = (h ^ (h >> 13)).wrapping_mul(0xc2b2_ae35);
    h ^ (h >> 16)
}

fn keys(names: &[String], exact: bool) -> Vec<String> {
    names.iter().map(|name| if exact { name.clone() } else { folded(name) }).collect()
}

/// Sums the names' hashes, each weighted by 1 or, to cover the order, by 1, 3, 5 and so on.
fn combine(hashes: impl Iterator<Item = u32>, ordered: bool) -> u32 {
    let weights = (0u32..).map(|index| if ordered { 2 * index + 1 } else { 1 });
    hashes.zip(weights).fold(0u32, |sum, (h, weight)| sum.wrapping_add(h.wrapping_mul(weight)))
        & MASK
}

/// The `columns`, by the length of their keys and then by their bytes, so that `x2` precedes `x10`.
fn sorted(mut columns: Vec<usize>, keys: &[String]) -> Vec<usize> {
    columns.sort_by_key(|&column| (keys[column].len(), &keys[column], column));
    columns
}

impl Fingerprint {
    /// With `reorder`, a fingerprint that can restore the order, if there are few enough names.
    pub fn new(names: &[String], reorder: bool) -> Self {
        let exact = keys(names, false).iter().unique().count() < names.iter().unique().count();
        let keys = keys(names, exact);
        let order = (reorder && names.len() <= MAX_ORDERED).then(|| {
            let mut left = sorted((0..names.len()).collect(), &keys);
            let mut digits = Vec::new();
            for column in 0..names.len() {
                let digit = left.iter().position(|&other| other == column).unwrap_or_default();
                digits.push((digit, left.len()));
                left.remove(digit);
            }
            let mut number = Vec::new();
            digits.into_iter().rev().for_each(|(digit, base)| push_digit(&mut number, digit, base));
            number
        });
        Self { exact, hash: combine(keys.iter().map(|key| hash(key)), order.is_none()), order }
    }

    /// The columns of `names` that are the `count` features, in the model's order.
    ///
    /// Each of `guesses` lists columns that may be no features. Beyond those, a few more may be spare.
    pub fn locate(
        &self,
        names: &[String],
        count: usize,
        guesses: &[Vec<usize>],
    ) -> Option<Vec<usize>> {
        let keys = keys(names, self.exact);
        let hashes: Vec<u32> = keys.iter().map(|key| hash(key)).collect();
        let matches = |columns: &Vec<usize>| {
            combine(columns.iter().map(|&column| hashes[column]), self.order.is_none()) == self.hash
        };
        let rest = |guess: &Vec<_>| (0..names.len()).filter(|c| !guess.contains(c)).collect_vec();
        let found = guesses.iter().map(rest).sorted_by_key(Vec::len).find_map(|columns| {
            let spare = columns.len().checked_sub(count).filter(|&spare| spare <= MAX_SPARE)?;
            let without = |places: Vec<usize>| {
                let mut kept = columns.clone();
                places.into_iter().for_each(|place| _ = kept.remove(place));
                kept
            };
            // The last columns are the first to be tried as the spare ones.
            (0..columns.len()).rev().combinations(spare).take(MAX_TRIES).map(without).find(matches)
        })?;
        let Some(mut number) = self.order.clone() else { return Some(found) };
        let mut left = sorted(found, &keys);
        Some((1..=count).rev().map(|base| left.remove(pop_digit(&mut number, base))).collect())
    }
}

/// `number = number * base + digit`
fn push_digit(number: &mut Vec<u8>, digit: usize, base: usize) {
    let mut carry = digit;
    for byte in number.iter_mut() {
        carry += usize::from(*byte) * base;
        (*byte, carry) = (carry as u8, carry >> 8);
    }
    while carry > 0 {
        number.push(carry as u8);
        carry >>= 8;
    }
}

/// Divides `number` by `base`, and returns the remainder.
fn pop_digit(number: &mut [u8], base: usize) -> usize {
    number.iter_mut().rev().fold(0, |rest, byte| {
        let value = rest << 8 | usize::from(*byte);
        *byte = (value / base) as u8;
        value % base
    })
}
