//! The forms of the time-series archives, which hold one case a line.
//!
//! In sktime's `.ts`, colons divide the channels and the label. In relational ARFF the channels are one
//! quoted cell, in which `\n` divides them.

use std::io::Read;

use crate::data::{DataError, Result};
use crate::diagnostic::text::{counted, quoted};
use crate::read::sheet::{Case, Cell, Decoded};
use crate::read::table::Blocks;

pub fn decode(input: Box<dyn Read + Send>) -> Result<Decoded> {
    let (mut blocks, mut decoded) = (Blocks::new(input)?, Decoded::default());
    let (mut is_arff, mut has_begun) = (false, false);
    while let Some(block) = blocks.next()? {
        for (number, line) in block.lines().map(|(number, line)| (number, line.trim())) {
            if line.is_empty() || line.starts_with(['#', '%']) {
                continue;
            } else if has_begun {
                let (channels, label) = split(line, is_arff, decoded.has_labels);
                let samples = interleaved(&channels, &mut decoded.channels);
                decoded.has_labels |= label.is_some();
                decoded.cases.push(Case {
                    samples: samples.map_err(|error| error.at_line(number))?,
                    lines: vec![number],
                    start: 0,
                    labels: label.map(|label| (0..usize::MAX, label.into())).into_iter().collect(),
                });
                continue;
            }
            match Vec::from_iter(line.to_lowercase().split_whitespace())[..] {
                ["@data", ..] => has_begun = true,
                ["@relation", ..] => is_arff = true,
                ["@classlabel", "true", ..] => decoded.has_labels = true,
                ["@targetlabel", "true"] => {
                    (decoded.has_labels, decoded.has_targets) = (true, true)
                }
                ["@timestamps", "true"] => {
                    let cause = "each reading has its own time";
                    let remedy = "save the cases evenly sampled, with @timeStamps false";
                    return Err(DataError::new(cause, remedy).at_line(number));
                }
                _ => {}
            }
        }
    }
    if decoded.cases.is_empty() {
        return Err(DataError::new("it has no cases", "put one on each line after @data"));
    }
    Ok(decoded)
}

/// A line's channels and its label.
fn split(line: &str, is_arff: bool, has_label: bool) -> (Vec<&str>, Option<&str>) {
    const QUOTES: [char; 2] = ['\'', '"'];
    if is_arff {
        let inside = line.trim_start_matches(QUOTES);
        let (series, rest) = inside.split_once(QUOTES).unwrap_or((inside, ""));
        let label = rest.split_once(',').map(|(_, label)| label.trim().trim_matches(QUOTES));
        (series.split("\\n").collect(), label)
    } else {
        let mut parts = Vec::from_iter(line.split(':'));
        let label = has_label.then(|| parts.pop().unwrap_or_default().trim());
        (parts, label)
    }
}

/// `expected` is the number of channels, or 0 before the first case.
fn interleaved(channels: &[&str], expected: &mut usize) -> Result<Vec<f32>> {
    if channels.is_empty() || ![0, channels.len()].contains(expected) {
        let found = counted(channels.len(), "channel");
        let cause = format!("the case has {found} where the others have {}", 1.max(*expected));
        return Err(DataError::new(cause, "complete or remove the line"));
    }
    *expected = channels.len();
    let reading = |text: &str| match Cell::parse(text.trim(), None) {
        Cell::Number(number) => Ok(number),
        Cell::Missing => Ok(f32::NAN),
        Cell::Text => {
            Err(DataError::new(format!("{} is not a reading", quoted(text)), "fix it, or write ?"))
        }
    };
    let series = channels.iter().map(|channel| channel.split(',').map(reading).collect());
    let series: Vec<Vec<f32>> = series.collect::<Result<_>>()?;
    if series.iter().any(|readings| readings.len() != series[0].len()) {
        let remedy = "give each channel of a case the same length, with ? for a missing reading";
        return Err(DataError::new("the case's channels differ in length", remedy));
    }
    // The archives fill a short case up with missing readings.
    let is_present = |&at: &usize| series.iter().any(|readings| !readings[at].is_nan());
    let length = (0..series[0].len()).rfind(is_present).map_or(0, |last| last + 1);
    Ok((0..length).flat_map(|at| series.iter().map(move |readings| readings[at])).collect())
}
