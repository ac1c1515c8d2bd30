//! Which rows of "healthy" data to believe.
//!
//! A fit with hundreds of patterns would give a bad stretch its own, and leave it no residual to
//! truncate. So trust starts with the most ordinary rows, and spreads only across small gaps.

use nalgebra::DMatrix;

use super::{LEAST_UNIT, LOOSE, NEIGHBOURS, ROUNDS, core_and_rest, faint, references, spacing};
use crate::math::statistics::quantile;

/// A row is the more ordinary, the less far it must look to find this share of all rows. That is the
/// distance to a measure of Chazal, Cohen-Steiner and Mérigot (2011), which a few strays cannot lower
/// by keeping together.
const COMMON: f64 = 0.1;
/// Trust crosses a gap of so many units, and the loss is truncated beyond one of so many.
const NEAR: f64 = 1.2;
const TAU: f64 = 2.0;
/// Stretches of more than this share are a state of the machine.
const MOST_STRAYS: f64 = 0.08;
/// A stretch is at least so many strays, each within so many rows of the last.
const STRETCH: (usize, usize) = (6, 2);
/// A step of this many times a state's long ones leaves that state.
const JUMP: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Full,
    /// It is learnt as normal, but as rare.
    Some,
    /// It strays, but as rows do now and then throughout the data. It is learnt as barely normal.
    Least,
    /// It is in a stretch of rows that stray. Its loss is truncated, so it takes no part in the fit.
    None,
}

/// The trust in each point. They are in the order of time.
pub fn trust(points: &DMatrix<f64>) -> Vec<Trust> {
    let count = points.ncols();
    let all = references(points, &Vec::from_iter(0..count));
    let remoteness = spacing(points, &all, 1 + (COMMON * all.ncols() as f64) as usize);
    let (mut known, mut doubted) = core_and_rest(&remoteness);
    let mut trust = vec![Trust::Full; count];
    for (units, level) in [(NEAR, Trust::Some), (TAU, Trust::Least)] {
        spread(points, (&mut known, &mut doubted), units);
        doubted.iter().for_each(|&row| trust[row] = level);
    }

    doubted.sort_unstable();
    let is_rare = |rows: usize| rows as f64 <= MOST_STRAYS * count as f64;
    let runs = doubted.chunk_by(|a, b| b - a <= STRETCH.1);
    let parts =
        runs.flat_map(|rows| if is_rare(rows.len()) { vec![rows] } else { at_jumps(points, rows) });
    let stretches = parts.filter(|rows| rows.len() >= STRETCH.0);
    let rare: usize = stretches.clone().map(<[_]>::len).filter(|&rows| is_rare(rows)).sum();
    for rows in stretches {
        let level = if is_rare(rows.len()) && is_rare(rare) { Trust::None } else { Trust::Some };
        rows.iter().for_each(|&row| trust[row] = level);
    }

    // The evidence against a faint stretch is weaker, so it goes only if the plain ones leave room.
    let more = faint_stretches(points, &trust, is_rare);
    if is_rare(more.len() + trust.iter().filter(|&&level| level == Trust::None).count()) {
        more.iter().for_each(|&row| trust[row] = Trust::None);
    }
    trust
}

/// The rows of faint stretches that still have some `trust`.
fn faint_stretches(
    points: &DMatrix<f64>,
    trust: &[Trust],
    is_rare: impl Fn(usize) -> bool,
) -> Vec<usize> {
    if !is_rare(faint::SPAN) {
        return Vec::new();
    }
    let (strays, mut found) = (faint::strays(points), Vec::new());
    let runs = strays.chunk_by(|a, b| b - a <= STRETCH.1);
    for rows in runs.filter(|rows| rows.len() >= STRETCH.0 && is_rare(rows.len())) {
        let new = Vec::from_iter(rows.iter().copied().filter(|&row| trust[row] != Trust::None));
        // A median blurs each end by up to half its span, so a plain stretch keeps its own ends.
        if new.len() == rows.len() || new.len() >= faint::SPAN {
            found.extend(new);
        }
    }
    found
}

/// Divides a long run where it jumps, since a fault may come straight after a loose state.
fn at_jumps<'a>(points: &DMatrix<f64>, rows: &'a [usize]) -> Vec<&'a [usize]> {
    let step = |a: usize, b: usize| points.column(a).metric_distance(&points.column(b));
    let mut steps = Vec::from_iter(rows.windows(2).map(|pair| step(pair[0], pair[1])));
    let usual = if steps.is_empty() { 0.0 } else { quantile(&mut steps, LOOSE) };
    rows.chunk_by(|&a, &b| step(a, b) <= JUMP * usual.max(LEAST_UNIT)).collect()
}

/// Moves to `known` those of `doubted` that a few gaps of up to `units` lead to.
fn spread(points: &DMatrix<f64>, (known, doubted): (&mut Vec<usize>, &mut Vec<usize>), units: f64) {
    for _ in 0..ROUNDS {
        let some = references(points, known);
        let unit = quantile(&mut spacing(&some, &some, NEIGHBOURS), LOOSE).sqrt().max(LEAST_UNIT);
        let mut gaps = spacing(&points.select_columns(&*doubted), &some, NEIGHBOURS).into_iter();
        known.extend(
            doubted.extract_if(.., |_| gaps.next().is_some_and(|gap| gap.sqrt() <= units * unit)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{bell, stream};

    /// Clouds in three dimensions, each with its rows, its place and its spread.
    fn clouds(clouds: &[(usize, f64, f64)]) -> DMatrix<f64> {
        let mut random = stream(0, 0);
        let cloud = |&(rows, place, spread): &(usize, f64, f64)| {
            Vec::from_iter((0..3 * rows).map(|_| place + spread * f64::from(bell(&mut random))))
        };
        let values: Vec<f64> = clouds.iter().flat_map(cloud).collect();
        DMatrix::from_vec(3, values.len() / 3, values)
    }

    fn strays(points: &DMatrix<f64>) -> Vec<usize> {
        let trust = trust(points);
        (0..trust.len()).filter(|&row| trust[row] == Trust::None).collect()
    }

    #[test]
    fn a_tight_fault_strays_and_a_loose_state_does_not() {
        let points =
            clouds(&[(1000, 0.0, 0.05), (660, 2.0, 0.1), (240, -3.0, 0.5), (100, 6.0, 0.05)]);
        assert_eq!(strays(&points), Vec::from_iter(1900..2000));
        assert_eq!(strays(&clouds(&[(1000, 0.0, 1.0)])), [0usize; 0]);
        assert_eq!(strays(&clouds(&[(3, 0.0, 0.0)])), [0usize; 0]);
    }

    #[test]
    fn a_stretch_strays_though_its_rows_would_pass_one_by_one() {
        let points = clouds(&[(900, 0.0, 1.0), (100, 1.7, 0.3), (1000, 0.0, 1.0)]);
        let found = strays(&points);
        let inside = found.iter().filter(|row| (900..1000).contains(*row)).count();
        assert!(inside >= 90 && found.len() - inside <= 10, "{found:?}");

        let scattered = Vec::from_iter((0..2000).map(|row| row * 777 % 2000));
        assert_eq!(strays(&points.select_columns(&scattered)), [0usize; 0]);
    }
}
