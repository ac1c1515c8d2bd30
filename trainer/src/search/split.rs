//! Dividing rows for validation, and thinning them, without losing a class.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::SliceRandom;

use crate::data::Dataset;
use crate::math::random::Random;

pub const FOLDS: usize = 5;
/// Thinning leaves a rare class a tenth of an equal share: at least the two rows that validation
/// needs, and at most as many as are plenty.
const RARE_SHARE: usize = 10;
const LEAST_RARE_ROWS: usize = 2;
const MOST_RARE_ROWS: usize = 500;
/// The short runs that [`interleaved_folds`] deals out: five to each fold.
pub const INTERLEAVED_RUNS: usize = 25;

/// Rows to fit on, and rows to judge that fit by.
#[derive(Clone, Debug)]
pub struct Fold {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
    pub role: Role,
    /// Its place among the folds of one fit.
    pub number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It chooses the hyperparameters. These come first.
    Search,
    /// It only scores the hyperparameters that were chosen.
    Spare,
    /// A fold of the search again, with about half as much to train on.
    Halved(Cut),
}

/// What a halved fold has less of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The user's groups.
    Groups,
    /// The examples in each.
    Examples,
}

/// The folds that choose the hyperparameters.
pub fn searching(folds: &[Fold]) -> &[Fold] {
    &folds[..folds.partition_point(|fold| fold.role == Role::Search)]
}

/// About half of `rows`, with every class.
pub fn half(data: &Dataset, rows: &[usize], cut: Cut, random: &mut Random) -> Option<Vec<usize>> {
    if cut == Cut::Groups {
        let halves = folds(data, rows, usize::MAX, 2, random).into_iter().map(|fold| fold.train);
        return halves.max_by_key(Vec::len);
    }
    // The earlier rows of each class in each group, as if recording had stopped sooner.
    let mut cells = BTreeMap::<_, Vec<usize>>::new();
    for &row in rows {
        cells.entry((data.target.stratum(row), data.group_name(row))).or_default().push(row);
    }
    let earlier = cells.values().flat_map(|rows| &rows[..rows.len().div_ceil(2)]);
    let mut kept: Vec<usize> = earlier.copied().collect();
    kept.sort_unstable();
    Some(kept)
}

fn strata(data: &Dataset, rows: &[usize]) -> Vec<Vec<usize>> {
    let mut strata = Vec::new();
    for &row in rows {
        let index = data.target.stratum(row);
        strata.resize(strata.len().max(index + 1), Vec::new());
        strata[index].push(row);
    }
    strata
}

/// About `limit` of `rows`, in order. Each class keeps its share, or more if it is rare.
pub fn thin(data: &Dataset, rows: &[usize], limit: usize, random: &mut Random) -> Vec<usize> {
    if rows.len() <= limit {
        return rows.to_vec();
    }
    let mut strata = strata(data, rows);
    let floor = (limit / (RARE_SHARE * strata.len())).clamp(LEAST_RARE_ROWS, MOST_RARE_ROWS);
    let mut kept = Vec::with_capacity(limit);
    for members in &mut strata {
        let quota = (members.len() * limit / rows.len()).max(floor);
        kept.extend_from_slice(members.partial_shuffle(random, quota).0);
    }
    kept.sort_unstable();
    kept
}

/// Runs of about `length` rows. A cut moves to a change of class if one is near, since that is often
/// where a recording ends.
fn cut<'a>(data: &Dataset, mut rows: &'a [usize], length: usize) -> Vec<&'a [usize]> {
    let mut runs = Vec::new();
    while !rows.is_empty() {
        let changes = (length.div_ceil(2)..rows.len().min(3 * length))
            .filter(|&end| data.target.stratum(rows[end - 1]) != data.target.stratum(rows[end]));
        let end = changes.min_by_key(|end| end.abs_diff(length)).filter(|_| length > 1);
        runs.extend(rows.split_off(..end.unwrap_or(length.min(rows.len()))));
    }
    runs
}

/// About `count` runs of neighbouring rows, whatever their classes: to hold out one class's rows from a
/// moment whose other rows are trained on would punish every model. A class that would be in fewer
/// runs than there are folds goes row by row.
fn stretches_of(data: &Dataset, rows: &[usize], count: usize) -> Vec<Vec<usize>> {
    let runs = cut(data, rows, rows.len().div_ceil(count));
    let mut appearances = BTreeMap::<usize, usize>::new();
    for run in &runs {
        let classes: BTreeSet<usize> = run.iter().map(|&row| data.target.stratum(row)).collect();
        classes.into_iter().for_each(|class| *appearances.entry(class).or_default() += 1);
    }
    let mut units = Vec::new();
    for run in runs {
        let (common, rare): (Vec<usize>, Vec<usize>) =
            run.iter().partition(|&&row| appearances[&data.target.stratum(row)] >= FOLDS);
        units.extend(rare.into_iter().map(|row| vec![row]).chain([common]));
    }
    units
}

/// Up to `count` stratified folds. The data's groups stay whole. Without groups, so do about `stretches` runs of
/// rows for each class, since neighbours in a log are nearly copies of each other.
///
/// Every fold trains on every class, so a class that cannot be divided is never held out. If none
/// can, there are no folds.
pub fn folds(
    data: &Dataset,
    rows: &[usize],
    stretches: usize,
    count: usize,
    random: &mut Random,
) -> Vec<Fold> {
    let (strata, class) = (strata(data, rows), |row: usize| data.target.stratum(row));
    let mut units: Vec<Vec<usize>> = match &data.groups {
        Some(groups) => {
            let mut members = BTreeMap::<u32, Vec<usize>>::new();
            rows.iter().for_each(|&row| members.entry(groups[row]).or_default().push(row));
            members.into_values().collect()
        }
        None => stretches_of(data, rows, stretches.saturating_mul(strata.len())),
    };
    super::copies::join(data, &mut units);
    units.shuffle(random);

    // Each unit joins the fold that has least of its classes, and on a tie the smallest.
    let mut counts = vec![vec![0usize; strata.len()]; count];
    let mut held_out = vec![Vec::new(); count];
    for unit in units {
        let alike = |fold: usize| unit.iter().map(|&row| counts[fold][class(row)]).sum::<usize>();
        let fold = (0..count).min_by_key(|&fold| (alike(fold), held_out[fold].len())).unwrap_or(0);
        unit.iter().for_each(|&row| counts[fold][class(row)] += 1);
        held_out[fold].extend(unit);
    }
    let mut folds = Vec::new();
    for (mut held_out, counts) in held_out.into_iter().zip(counts) {
        held_out.retain(|&row| counts[class(row)] < strata[class(row)].len());
        held_out.sort_unstable();
        if !held_out.is_empty() {
            let mut train = rows.to_vec();
            train.retain(|row| held_out.binary_search(row).is_err());
            folds.push(Fold { train, held_out, role: Role::Search, number: folds.len() });
        }
    }
    folds
}

/// Each row's fold. Neighbouring recordings are often of one day or one person, so each fold is a
/// consecutive fifth of each kind of file. They keep the data's groups whole.
pub fn contiguous_folds(data: &Dataset, rows: &[usize]) -> Vec<usize> {
    let (kinds, is_named) = (data.origins.kinds(), data.grouping.names().is_some());
    let unit = |&row: &usize| {
        let kind = if is_named { 0 } else { kinds[data.origins.locate(row).0] };
        (kind, data.groups.as_ref().map_or(row, |groups| groups[row] as usize))
    };
    let mut sizes = BTreeMap::<_, usize>::new();
    rows.iter().for_each(|row| *sizes.entry(unit(row)).or_default() += 1);
    let mut folds = BTreeMap::new();
    for units in Vec::from_iter(sizes).chunk_by(|a, b| a.0.0 == b.0.0) {
        let (all, mut before) = (units.iter().map(|unit| unit.1).sum::<usize>(), 0);
        for &(unit, size) in units {
            folds.insert(unit, (2 * before + size) * FOLDS / (2 * all));
            before += size;
        }
    }
    rows.iter().map(|row| folds[&unit(row)]).collect()
}

/// Each of `count` rows' fold, where short runs are dealt out in turn.
pub fn interleaved_folds(count: usize) -> Vec<usize> {
    (0..count).map(|at| at * INTERLEAVED_RUNS.min(count) / count % FOLDS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::stream;

    fn table(counts: &[usize]) -> (Dataset, Vec<usize>) {
        let class = |(class, &count): (usize, &usize)| vec![class.to_string(); count];
        let labels: Vec<String> = counts.iter().enumerate().flat_map(class).collect();
        let data = Dataset::from_classes(1, vec![0.0; labels.len()], &labels).unwrap();
        (data, (0..labels.len()).collect())
    }

    #[test]
    fn every_fold_trains_on_every_class_and_rows_are_held_out_once() {
        let (data, rows) = table(&[100, 2, 1]);
        let folds = folds(&data, &rows, usize::MAX, FOLDS, &mut stream(0, 0));
        for fold in &folds {
            assert_eq!(strata(&data, &fold.held_out)[0].len(), 20);
            assert!(strata(&data, &fold.train).iter().all(|members| !members.is_empty()));
            assert_eq!(fold.train.len() + fold.held_out.len(), 103);
        }
        let mut held: Vec<usize> = folds.into_iter().flat_map(|fold| fold.held_out).collect();
        held.sort_unstable();
        assert_eq!(held, rows[..102]);
    }

    #[test]
    fn interleaved_classes_are_held_out_at_the_same_moments() {
        let labels: Vec<&str> =
            (0..1000).map(|row| if row % 7 == 0 { "knock" } else { "quiet" }).collect();
        let data = Dataset::from_classes(1, vec![0.0; 1000], &labels).unwrap();
        for fold in folds(&data, &(0..1000).collect::<Vec<_>>(), 10, FOLDS, &mut stream(0, 0)) {
            // Cuts move to a change of class, so runs are only about 50 rows long.
            assert!((150..=250).contains(&fold.held_out.len()));
            assert!(fold.held_out.chunk_by(|a, b| a + 1 == *b).count() <= 5);
        }
    }

    #[test]
    fn short_recordings_stay_whole() {
        let recordings: Vec<usize> = (0..60).flat_map(|n| vec![n; 25 + n * 7 % 30]).collect();
        let labels: Vec<String> = recordings.iter().map(|n| (n % 3).to_string()).collect();
        let data = Dataset::from_classes(1, vec![0.0; labels.len()], &labels).unwrap();
        let rows: Vec<usize> = (0..labels.len()).collect();
        for Fold { train, held_out, .. } in folds(&data, &rows, 20, FOLDS, &mut stream(0, 0)) {
            let held: BTreeSet<usize> = held_out.iter().map(|&row| recordings[row]).collect();
            assert!(train.iter().all(|&row| !held.contains(&recordings[row])));
        }
    }

    #[test]
    fn groups_stay_whole() {
        let (mut data, rows) = table(&[70, 70]);
        data.groups = Some((0..140).map(|row| row % 7).collect());
        let folds = folds(&data, &rows, 10, FOLDS, &mut stream(0, 0));
        assert_eq!(folds.len(), FOLDS);
        for Fold { train, held_out, .. } in folds {
            assert!(held_out.iter().all(|held| train.iter().all(|row| row % 7 != held % 7)));
        }
    }

    #[test]
    fn thinning_keeps_a_rare_class() {
        let (data, rows) = table(&[50_000, 6]);
        let kept = strata(&data, &thin(&data, &rows, 1000, &mut stream(0, 0)));
        assert_eq!((kept[0].len(), kept[1].len()), (999, 6));
    }
}
