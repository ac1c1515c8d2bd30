//! Whether a label says that a machine is healthy.

use super::{DataError, Result, classes, folded};

const NORMAL: &str = "normal ok okay healthy good nominal pass baseline";
const FAULTY: &str = "fault faulty faults anomaly anomalies anomalous abnormal bad broken fail failed \
                      failure defect defective damaged error alarm nok unhealthy outlier";
const NEGATIONS: &str = "no non not without";

/// `Some(true)` for `ok` or `no_fault`, `Some(false)` for `bearing fault` or `not ok`, and `None` for
/// a label that says neither.
pub(crate) fn is_healthy(label: &str) -> Option<bool> {
    let words = Vec::from_iter(label.split(|c: char| !c.is_alphabetic()).map(folded));
    let has = |list: &str| list.split(' ').any(|listed| words.iter().any(|word| word == listed));
    (has(NORMAL) || has(FAULTY)).then(|| has(FAULTY) == has(NEGATIONS))
}

/// The labels of a `column`, with each 0 and 1 as `normal` or `anomaly`. A 1 is an anomaly, unless the column
/// is named for health.
pub(crate) fn flags_as_words(column: &str, labels: &[String]) -> Result<Vec<String>> {
    let word = |label: &String| {
        let is_set = match (classes::number(label), &*folded(label)) {
            (Some(1.0), _) | (_, "true" | "yes") => true,
            (Some(0.0), _) | (_, "false" | "no") => false,
            (Some(-1.0), _) => {
                let remedy = "write normal or anomaly, or 0 for normal and 1 for an anomaly";
                return Err(DataError::new("it is unclear whether -1 is normal", remedy));
            }
            _ => return Ok(label.clone()),
        };
        Ok(if is_set == (is_healthy(column) == Some(true)) { "normal" } else { "anomaly" }.into())
    };
    labels.iter().map(word).collect()
}
