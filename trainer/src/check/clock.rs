//! Faults that a file's times show: lost samples, and another rate.

use super::problem::{Finding, Harm, Kind, about};
use super::takes::Takes;
use crate::diagnostic::text::counted;
use crate::read::rate::{REFUSED_FACTOR, factor, rounded};

pub(super) fn gaps(takes: &Takes) -> Vec<Finding> {
    let (survey, mut found) = (takes.survey, Vec::new());
    let finding = |row: usize, text: String| Finding {
        rows: row..row + 1,
        ..takes.finding(takes.at(row), None, Kind::Gaps, text)
    };
    let timings = || survey.timings.iter().filter(|_| survey.are_samples);
    for gaps in timings().map(|timing| &timing.gaps) {
        if let Some(&(row, seconds)) = gaps.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            let (count, seconds) = (counted(gaps.len(), "gap"), about(seconds));
            found.push(finding(
                row,
                format!("its times have {count}, the longest of {seconds} s before this row"),
            ));
        }
    }
    // A pause is on purpose if it lies between labels, or if most takes have one.
    let label = |row| (survey.chunk.target.stratum(row), survey.chunk.group(row));
    let pauses = timings().flat_map(|timing| timing.pauses.iter().copied());
    let pauses = Vec::from_iter(pauses.filter(|&row| label(row) == label(row - 1)));
    if 2 * pauses.len() < takes.all.len() {
        found.extend(
            pauses.into_iter().map(|row| finding(row, "its times jump before this row".into())),
        );
    }
    found
}

pub(super) fn rates(takes: &Takes) -> Vec<Finding> {
    let survey = takes.survey;
    let Some(usual) = survey.rate().filter(|_| survey.are_samples) else { return Vec::new() };
    let finding = |rows: std::ops::Range<usize>| {
        let own = survey.timings[survey.file(rows.start)].rate;
        let own = own.filter(|&own| factor(own, usual) > REFUSED_FACTOR)?;
        let text =
            format!("it is at {} Hz, and the usual rate is {} Hz", rounded(own), rounded(usual));
        let finding = takes.finding(takes.at(rows.start), None, Kind::Rate, text);
        Some(Finding { rows: survey.unpadded(rows), harm: Harm::Certain, ..finding })
    };
    survey.chunk.files().into_iter().filter_map(finding).collect()
}
