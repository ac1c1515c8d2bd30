//! Matching the labels of new data with a model's classes.

use std::collections::HashMap;

use crate::data::health::is_healthy;
use crate::data::{InputSchema, Result, Target, UNLABELLED, classes};
use crate::read::sheet::MAX_SPELLINGS;
use crate::settings::TaskKind;

pub(crate) struct ClassIndex {
    /// The model's classes, then the labels met so far that it never saw.
    pub names: Vec<String>,
    /// Each class's index, under its own spelling and under what its spellings have in common.
    index: HashMap<String, u16>,
    has_labels: bool,
    among_numbers: bool,
    /// Whether the first class is `normal`, and so goes by other names too.
    is_anomaly: bool,
    case_sensitive: bool,
    /// The class of every label that the model does not name, if it has one.
    pub others: Option<u16>,
    /// Whether every row needs a class. If not, labels beyond the limit count as none.
    pub require_labels: bool,
}

impl ClassIndex {
    pub fn new(expected: &InputSchema, require_labels: bool, case_sensitive: bool) -> Self {
        let names = &expected.classes;
        let keys = names.iter().map(|name| classes::key(name, case_sensitive)).zip(0..);
        Self {
            names: names.clone(),
            index: keys.chain(names.iter().cloned().zip(0..)).collect(),
            has_labels: expected.has_labels(),
            among_numbers: classes::all_numbers(names),
            is_anomaly: expected.task == TaskKind::Anomaly,
            case_sensitive,
            others: expected.others,
            require_labels,
        }
    }

    /// The class or the value of each row, whose label is the one of the `spellings` that its code gives.
    pub fn target(
        &mut self,
        spellings: &[impl AsRef<str>],
        codes: impl Iterator<Item = u32>,
    ) -> Result<Target> {
        let spellings = spellings.iter().map(AsRef::as_ref);
        if !self.has_labels {
            let value = |label| classes::number(label).map_or(f32::NAN, |number| number as f32);
            let values = Vec::from_iter(spellings.map(value));
            return Ok(Target::Values(codes.map(|code| values[code as usize]).collect()));
        }
        let classes: Vec<u16> = spellings.map(|label| self.class(label)).collect::<Result<_>>()?;
        Ok(Target::of_indexes(codes.map(|code| classes[code as usize]).collect()))
    }

    pub fn class(&mut self, label: &str) -> Result<u16> {
        let is_full = self.names.len() >= MAX_SPELLINGS;
        let key = classes::key(label, self.case_sensitive);
        if let Some(&class) = self.index.get(label).or(self.index.get(&key)) {
            Ok(class)
        } else if self.is_anomaly && is_healthy(label) == Some(true) {
            Ok(0)
        } else if classes::is_absent(label, self.among_numbers) || is_full && !self.require_labels {
            Ok(UNLABELLED)
        } else if let Some(others) = self.others {
            Ok(others)
        } else if is_full {
            Err(classes::too_many())
        } else {
            self.index.insert(key, self.names.len() as u16);
            self.names.push(label.to_owned());
            Ok(self.names.len() as u16 - 1)
        }
    }
}
