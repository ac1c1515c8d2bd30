//! How a model does on each person, machine or day.

use std::collections::BTreeMap;

use super::figure::Figure;
use super::summary::Row;

/// Each group's cases, and the sum of their errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Groups(BTreeMap<String, (u64, f64)>);

impl Groups {
    pub fn add(&mut self, name: Option<&str>, error: f64) {
        let Some(name) = name else { return };
        let (cases, sum) = match self.0.get_mut(name) {
            Some(sums) => sums,
            None => self.0.entry(name.into()).or_default(),
        };
        (*cases, *sum) = (*cases + 1, *sum + error);
    }

    /// A row for each group, the worst first. `figures` is given its cases and their mean error.
    pub fn table(&self, figures: impl Fn(u64, f64) -> [Figure; 2]) -> Vec<Row<'_>> {
        let means = self.0.iter().map(|(name, &(cases, sum))| (name, cases, sum / cases as f64));
        let mut means = Vec::from_iter(means);
        means.sort_by(|a, b| b.2.total_cmp(&a.2));
        let rows = means.into_iter();
        rows.map(|(name, cases, error)| Row { name, figures: figures(cases, error).into() })
            .collect()
    }
}
