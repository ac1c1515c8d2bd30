//! Which channels are the three axes of one sensor.

use std::ops::Range;

/// Each three of so many `channels` whose names differ only by an x, a y and a z. Without names, 3, 6 or 9
/// channels are taken as an inertial sensor's.
pub fn axes(names: &[String], channels: usize) -> Vec<Range<usize>> {
    let are_axes = |axes: &Range<usize>| match names.get(axes.clone()) {
        Some(names) => {
            let [x, y, z] = [0, 1, 2].map(|axis| names[axis].to_lowercase());
            let becomes = |at: usize, axis: &str| format!("{}{axis}{}", &x[..at], &x[at + 1..]);
            x.match_indices('x').any(|(at, _)| becomes(at, "y") == y && becomes(at, "z") == z)
        }
        None => [3, 6, 9].contains(&channels) && axes.start.is_multiple_of(3),
    };
    (3..=channels).map(|end| end - 3..end).filter(are_axes).collect()
}
