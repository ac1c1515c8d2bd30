//! Errors, summed by the part of the data that they lie in. Neighbouring rows are nearly copies, so it is
//! the parts that are independent evidence.

use std::collections::BTreeMap;
use std::iter::Sum;

/// Stretches are widened to keep within so many while data is read, and within so few at the end. Each file has
/// at least one.
const MOST_STRETCHES: usize = 1024;
const STRETCHES: usize = 40;

/// Some cases, with the sum of their errors and of those squared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub cases: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Tally {
    pub fn of(error: f64) -> Self {
        Self { cases: 1.0, sum: error, squares: error * error }
    }

    /// Each cluster's, from each case's cluster and error.
    pub fn by_cluster(errors: impl IntoIterator<Item = (usize, f64)>) -> Vec<Self> {
        let mut clusters = BTreeMap::<usize, Self>::new();
        errors
            .into_iter()
            .for_each(|(at, error)| clusters.entry(at).or_default().add(Self::of(error)));
        clusters.into_values().collect()
    }

    pub fn add(&mut self, more: Self) {
        self.cases += more.cases;
        self.sum += more.sum;
        self.squares += more.squares;
    }

    pub fn mean(self) -> f64 {
        self.sum / self.cases
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|tally| total.add(tally));
        total
    }
}

/// Where a case lies, whichever model answers it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site<'a> {
    pub group: Option<&'a str>,
    /// Its file's number, and its row or last sample there.
    pub source: usize,
    pub place: usize,
}

/// The errors of one figure, in bounded memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Clusters {
    groups: BTreeMap<String, Tally>,
    /// By file, and by place there without its lowest `halvings` bits.
    stretches: BTreeMap<(usize, usize), Tally>,
    halvings: u32,
}

impl Clusters {
    pub fn add(&mut self, Site { group, source, place }: Site, error: f64) {
        if let Some(name) = group {
            let tally = match self.groups.get_mut(name) {
                Some(tally) => tally,
                None => self.groups.entry(name.into()).or_default(),
            };
            tally.add(Tally::of(error));
        }
        self.stretches.entry((source, place >> self.halvings)).or_default().add(Tally::of(error));
        while self.stretches.len() > MOST_STRETCHES + source {
            self.widen();
        }
    }

    fn widen(&mut self) {
        for ((source, stretch), tally) in std::mem::take(&mut self.stretches) {
            self.stretches.entry((source, stretch / 2)).or_default().add(tally);
        }
        self.halvings += 1;
    }

    /// Each group that the user named, the worst first.
    pub fn groups(&self) -> Vec<(&str, Tally)> {
        let mut groups = Vec::from_iter(self.groups.iter().map(|(name, tally)| (&**name, *tally)));
        groups.sort_by(|a, b| b.1.mean().total_cmp(&a.1.mean()));
        groups
    }

    /// Whether the clusters are groups, and not stretches.
    pub fn is_grouped(&self) -> bool {
        self.groups.len() > 1
    }

    /// The same clusters of the same data, as each of some models did there. A stretch spans at least `window` rows.
    pub fn paired<const N: usize>(all: [&Self; N], window: usize) -> Vec<[Tally; N]> {
        if all[0].is_grouped() {
            return joined(all.map(|each| &each.groups));
        }
        let mut all = all.map(Self::clone);
        let halvings = all.iter().map(|each| each.halvings).max().unwrap_or(0);
        for halvings in halvings.max(window.next_power_of_two().ilog2()).. {
            for each in &mut all {
                (each.halvings..halvings).for_each(|_| each.widen());
            }
            let stretches = &all[0].stretches;
            if stretches.len() <= STRETCHES || stretches.keys().all(|&(_, stretch)| stretch == 0) {
                break;
            }
        }
        joined(all.each_ref().map(|each| &each.stretches))
    }
}

fn joined<K: Ord, const N: usize>(maps: [&BTreeMap<K, Tally>; N]) -> Vec<[Tally; N]> {
    let mut all = BTreeMap::new();
    for (at, map) in maps.into_iter().enumerate() {
        map.iter()
            .for_each(|(key, &tally)| all.entry(key).or_insert([Tally::default(); N])[at] = tally);
    }
    all.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn models_of_other_hops_meet_in_the_same_stretches() {
        let clusters = |hop: usize| {
            let mut clusters = Clusters::default();
            for place in (0..1 << 16).step_by(hop) {
                clusters.add(Site { place, ..Site::default() }, f64::from(place < 1 << 12));
            }
            clusters
        };
        let pairs = Clusters::paired([&clusters(4), &clusters(256)], 100);
        assert_eq!(pairs.len(), 32);
        for (at, [often, seldom]) in pairs.into_iter().enumerate() {
            assert_eq!((often.cases, seldom.cases), (512.0, 8.0));
            assert_eq!([often.mean(), seldom.mean()], [f64::from(at < 2); 2]);
        }
    }
}
