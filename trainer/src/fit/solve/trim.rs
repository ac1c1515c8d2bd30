//! Truncation spares only the other class's term: a wrong label still bends its own class's mean
//! and scatter. So rows that a first fit plainly contradicts are taken out of every term.

use super::{Moments, Solution, TwinSettings, twin};
use crate::math::{View, product};

/// A row is suspect when another class's score is ahead of its own by this much, out of at most 2.
const SUSPECT_MARGIN: f64 = 0.3;
/// Classes with fewer rows are never trimmed, and no class loses more than half.
const MIN_ROWS: f64 = 10.0;

/// [`twin`], fitted again without the suspect rows.
pub fn trimmed_twin(moments: &Moments, settings: &TwinSettings) -> Option<Solution> {
    let first = twin(moments, settings)?;
    let outputs = product(View::of(&first.directions).t(), moments.factor.transposed());
    let mut suspects = vec![Vec::new(); moments.classes.len()];
    for (row, label) in moments.labels.iter().enumerate() {
        let Some(label) = label.map(usize::from) else { continue };
        let distance = |output: usize| (outputs[(output, row)] + first.biases[output]).abs();
        let score = |class: usize| match (suspects.len(), class) {
            (2, 1) => distance(0) - distance(1),
            _ => distance(2 * class + 1) - distance(2 * class),
        };
        let deficit = (0..suspects.len()).map(score).fold(f64::MIN, f64::max) - score(label);
        if deficit > SUSPECT_MARGIN {
            suspects[label].push((deficit, row));
        }
    }
    let mut dropped = Vec::new();
    for (mut suspects, class) in suspects.into_iter().zip(&moments.classes) {
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        let most = if class.count < MIN_ROWS { 0 } else { class.count as usize / 2 };
        dropped.extend(suspects.into_iter().take(most).map(|(_, row)| row));
    }
    if dropped.is_empty() { Some(first) } else { twin(&moments.without(&dropped), settings) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::Kernel;
    use crate::fit::basis::greedy;
    use crate::testing::random_points;

    #[test]
    fn flipped_rows_leave_every_term() {
        let mut points = random_points(0, 2, 100) * 0.2;
        let mut labels: Vec<u16> = (0..100).map(|row| row % 2).collect();
        for (x, &label) in points.row_mut(0).iter_mut().zip(&labels) {
            *x += f64::from(label) * 2.0;
        }
        let flipped: Vec<usize> = (0..10).collect();
        flipped.iter().for_each(|&row| labels[row] ^= 1);
        let factor = greedy(&points, Kernel::Gaussian, 0.5, 3, &());
        let moments = Moments::new(&factor, &labels, 2);
        let settings = TwinSettings::ridge(0.1);
        let clean = twin(&moments.without(&flipped), &settings).unwrap();
        let trimmed = trimmed_twin(&moments, &settings).unwrap();
        assert!((trimmed.directions - &clean.directions).amax() < 1e-9);
        assert!((twin(&moments, &settings).unwrap().directions - clean.directions).amax() > 0.05);
    }
}
