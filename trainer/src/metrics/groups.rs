//! How a model does on each person, machine or day.

use std::collections::BTreeMap;

/// A model's result on one of the groups that the user named.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// As the data spells it.
    pub name: String,
    /// The rows counted; for events, the answers and the true events together.
    pub rows: u64,
    /// The share of them that were wrong, or a regression's mean absolute error. For events, 1 − F1.
    pub error: f64,
}

/// Each group's rows, and the sum of their errors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Groups(BTreeMap<String, (u64, f64)>);

impl Groups {
    pub fn add(&mut self, name: Option<&str>, error: f64) {
        let Some(name) = name else { return };
        let (rows, sum) = match self.0.get_mut(name) {
            Some(sums) => sums,
            None => self.0.entry(name.into()).or_default(),
        };
        (*rows, *sum) = (*rows + 1, *sum + error);
    }

    pub fn worst_first(&self) -> Vec<Group> {
        let group = |(name, &(rows, sum)): (&String, _)| Group {
            name: name.clone(),
            rows,
            error: sum / rows as f64,
        };
        let mut groups: Vec<Group> = self.0.iter().map(group).collect();
        groups.sort_by(|a, b| b.error.total_cmp(&a.error));
        groups
    }
}
