//! Columns that give the label away, and that a device would not have.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::data::Target;
use crate::read::sheet::Sheet;
use crate::read::sheet::non_features::ticks_evenly;

/// A class with fewer rows than this may agree with a column by chance.
const LEAST_ROWS: usize = 10;
/// A column still repeats the label if this share of the labels are wrong.
const WRONG_LABELS: f64 = 0.01;
/// Gaps give a class away if one class has this much more of its cells missing than another.
const GAP_CONTRAST: f64 = 0.5;

/// How a column gives the label away, if it does.
pub(crate) fn leak(sheet: &Sheet, column: usize, target: &Target) -> Option<&'static str> {
    let is_copy = match target {
        Target::Values(targets) => sheet.column(column).eq(targets.iter().copied()),
        Target::Classes { names, .. } => !names.is_empty() && is_code(sheet, column, target),
        Target::Normal { .. } => false,
    };
    if is_copy {
        Some("it repeats the label")
    } else if sheet.columns[column].missing > 0 && is_missing_by_class(sheet, column, target) {
        Some("it is missing for some classes and not for others, which gives the class away")
    } else {
        ticks_evenly(sheet, column).then_some("it ticks evenly, as a time or a row count does")
    }
}

/// Each labelled row's class and cell.
fn cells(sheet: &Sheet, column: usize, target: &Target) -> impl Iterator<Item = (usize, f32)> {
    let labelled = sheet.column(column).enumerate().filter(|(row, _)| target.is_labelled(*row));
    labelled.map(|(row, cell)| (target.stratum(row), cell))
}

/// Whether each class has one value of its own.
fn is_code(sheet: &Sheet, column: usize, target: &Target) -> bool {
    let allowed = (WRONG_LABELS * sheet.rows as f64) as usize;
    let (mut counts, mut classes) = (BTreeMap::<(usize, u32), usize>::new(), 0);
    for (class, cell) in cells(sheet, column, target) {
        *counts.entry((class, cell.to_bits())).or_default() += 1;
        classes = classes.max(class + 1);
        if counts.len() > classes + allowed {
            return false;
        }
    }
    let by_class = counts.iter().chunk_by(|((class, _), _)| *class);
    let usual = Vec::from_iter(by_class.into_iter().flat_map(|(_, own)| own.max_by_key(|x| x.1)));
    let (agreeing, all) =
        (usual.iter().map(|x| x.1).sum::<usize>(), counts.values().sum::<usize>());
    usual.len() > 1
        && usual.iter().map(|((_, value), _)| value).all_unique()
        && agreeing + allowed >= all
        && all >= LEAST_ROWS * usual.len()
}

fn is_missing_by_class(sheet: &Sheet, column: usize, target: &Target) -> bool {
    let mut counts = BTreeMap::<usize, [usize; 2]>::new();
    for (class, cell) in cells(sheet, column, target) {
        let [missing, all] = counts.entry(class).or_default();
        (*missing, *all) = (*missing + usize::from(cell.is_nan()), *all + 1);
    }
    let judged = counts.values().filter(|[_, all]| *all >= LEAST_ROWS);
    let shares = judged.map(|&[missing, all]| missing as f64 / all as f64);
    shares.minmax().into_option().is_some_and(|(least, most)| most - least >= GAP_CONTRAST)
}
