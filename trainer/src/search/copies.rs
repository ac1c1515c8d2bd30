//! Rows that are copies of others. One that is held out while its copy is trained on flatters the model.

use std::collections::HashMap;

use itertools::Itertools;

use crate::data::Dataset;

/// The columns from which the chance of a repeat is judged.
const JUDGED: usize = 16;
/// A repeat that is expected this often is no evidence of copying.
const LIKELY: f64 = 0.05;
/// Fewer different rows than this are the states of coarse inputs, such as switches.
const FEW_DIFFERENT: usize = 10;

/// For each of `rows`, the place among them of the first that it is a copy of, or else its own place.
/// Coarse readings repeat by chance, on new data too, and such rows are no copies.
pub fn originals(data: &Dataset, rows: &[usize]) -> Vec<usize> {
    let mut firsts = HashMap::<&[u8], usize>::new();
    let first = |(at, &row): (usize, &usize)| {
        *firsts.entry(bytemuck::cast_slice(data.row(row))).or_insert(at)
    };
    let mut originals = Vec::from_iter(rows.iter().enumerate().map(first));
    if firsts.len() == rows.len() || firsts.len() < FEW_DIFFERENT {
        return Vec::from_iter(0..rows.len());
    }
    // How many other different rows would be expected to equal each, were the columns independent.
    let mut expected = vec![firsts.len() as f64; rows.len()];
    for column in (0..data.features).step_by(data.features.div_ceil(JUDGED)) {
        let cell = |at: usize| data.row(rows[at])[column].to_bits();
        let counts = firsts.values().map(|&at| cell(at)).counts();
        for (at, expected) in expected.iter_mut().enumerate() {
            *expected *= (counts[&cell(at)] - 1) as f64 / firsts.len() as f64;
        }
    }
    (0..rows.len()).filter(|&at| expected[at] >= LIKELY).for_each(|at| originals[at] = at);
    originals
}

/// Moves copies to the unit of their originals. A group moves whole, if most of it is a copy of another.
pub fn join(data: &Dataset, units: &mut [Vec<usize>]) {
    let (rows, mut owners): (Vec<usize>, Vec<usize>) = units
        .iter()
        .enumerate()
        .flat_map(|(unit, rows)| rows.iter().map(move |&row| (row, unit)))
        .unzip();
    let (originals, mut start) = (originals(data, &rows), 0);
    for unit in units.iter() {
        let places = start..start + unit.len();
        let copied = places.clone().map(|at| owners[originals[at]]).counts();
        let mostly =
            copied.into_iter().find(|(_, count)| 2 * count > unit.len()).map(|(unit, _)| unit);
        for at in places {
            owners[at] = if data.groups.is_some() {
                mostly.unwrap_or(owners[at])
            } else {
                owners[originals[at]]
            };
        }
        start += unit.len();
    }
    units.iter_mut().for_each(Vec::clear);
    rows.into_iter().zip(owners).for_each(|(row, owner)| units[owner].push(row));
}
