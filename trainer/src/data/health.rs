//! Whether a label says that a machine is healthy.

use super::folded;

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
