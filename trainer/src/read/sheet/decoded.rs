//! A file that is not a row of cells on each line. It is decoded, and then laid out as a sheet.

use std::ops::Range;

use super::{Names, Sheet};

/// The label of some samples.
pub(crate) type LabelSpan = (Range<usize>, String);

/// One recording.
#[derive(Default)]
pub(crate) struct Case {
    /// Interleaved, with NaN for a missing reading.
    pub samples: Vec<f32>,
    /// The samples before these, if the recording comes in pieces.
    pub start: usize,
    /// The line that holds it all, or each sample's. With none, samples are numbered from 1.
    pub lines: Vec<u64>,
    pub labels: Vec<LabelSpan>,
}

#[derive(Default)]
pub(crate) struct Decoded {
    pub channels: usize,
    /// The channels', or none.
    pub names: Vec<String>,
    pub cases: Vec<Case>,
    /// Whether a column of labels follows the channels.
    pub has_labels: bool,
    pub label_name: Option<String>,
    /// Whether the file says that its labels are numbers to estimate.
    pub has_targets: bool,
    /// In samples a second, if the file says.
    pub rate: Option<f64>,
    /// The file's own samples for each row, if sound was resampled or made into frames.
    pub step: Option<f64>,
    /// Or else each sample's time in seconds, if that is known.
    pub times: Vec<f64>,
}

impl Case {
    /// Tells whether it was too short. The mean is silence, for a sensor with an offset too.
    pub fn pad(&mut self, channels: usize, length: usize) -> bool {
        let missing = length.saturating_sub(self.samples.len() / channels);
        let mean = |channel: usize| {
            let present = self.samples[channel..].iter().step_by(channels).filter(|v| !v.is_nan());
            (present.clone().map(|&v| f64::from(v)).sum::<f64>() / present.count() as f64) as f32
        };
        let is_short = missing > 0 && !self.samples.is_empty();
        if is_short {
            self.samples.extend(Vec::from_iter((0..channels).map(mean)).repeat(missing));
        }
        is_short
    }
}

impl Decoded {
    pub fn columns(&self) -> Names {
        let label = self.has_labels.then(|| self.label_name.clone().unwrap_or("label".into()));
        match self.names.is_empty() {
            true => Names::unnamed(self.channels + usize::from(self.has_labels)),
            false => Names::new(self.names.iter().cloned().chain(label).collect()),
        }
    }

    /// Adds its samples to `sheet`, which has each of its columns where `order` says.
    pub fn fill(&self, sheet: &mut Sheet, order: &[usize]) {
        for case in &self.cases {
            if sheet.rows > 0 {
                sheet.mark_break(sheet.rows);
            }
            let mut spans = case.labels.iter().peekable();
            for (at, sample) in (case.start..).zip(case.samples.chunks(self.channels)) {
                let start = sheet.values.len();
                sheet.values.resize(start + sheet.width(), 0.0);
                for (&reading, &column) in sample.iter().zip(order) {
                    if reading.is_nan() || sheet.columns[column].is_spelled() {
                        sheet.put(column, &reading.to_string(), None);
                    }
                    sheet.values[start + column] = reading;
                }
                if self.has_labels {
                    while spans.next_if(|span| span.0.end <= at).is_some() {}
                    let span = spans.peek().filter(|span| span.0.contains(&at));
                    sheet.put(order[self.channels], span.map_or("", |span| &span.1), None);
                }
                let line = case.lines.get(at).or(case.lines.last());
                let step = self.step.map_or(1, |step| step.round().max(1.0) as u64);
                sheet.origins.push((0, line.copied().unwrap_or(at as u64 * step + 1)));
                sheet.rows += 1;
            }
        }
        sheet.times.clone_from(&self.times);
    }
}
