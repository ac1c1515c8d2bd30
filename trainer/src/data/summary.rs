//! A dataset in words.

use super::{Dataset, Framing, Target};
use crate::diagnostic::text::{counted, listed, printable};

impl Dataset {
    /// What was read, in two lines: the rows, the features and the label, then the class counts.
    pub fn summary(&self) -> String {
        let features = counted(self.features, "feature");
        let shape = match self.framing() {
            None => format!("{}, {features}", counted(self.rows(), "row")),
            Some(Framing { length, hop, channels }) => {
                let (windows, channels) =
                    (counted(self.rows(), "window"), counted(channels, "channel"));
                let rate =
                    self.schema.rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default();
                format!("{windows}, {features} ({length} samples of {channels}{rate}, hop {hop})")
            }
        };
        let source =
            self.label.as_ref().map(|label| format!(", label from {label}")).unwrap_or_default();
        let target = match &self.target {
            Target::Classes { names, .. } if let Some(timeline) = &self.timeline => {
                let events = || timeline.recordings.iter().flat_map(|recording| &recording.events);
                let each =
                    (0..names.len()).filter(|&class| class != timeline.background).map(|class| {
                        format!(
                            "{} ({})",
                            printable(&names[class]),
                            events().filter(|event| event.class == class).count()
                        )
                    });
                format!(
                    "{} amid {}: {}",
                    counted(events().count(), "event"),
                    printable(&names[timeline.background]),
                    listed(each, 40)
                )
            }
            Target::Classes { names, labels } => {
                let mut counts = vec![0usize; names.len()];
                labels.iter().for_each(|&label| counts[usize::from(label)] += 1);
                let each =
                    names.iter().zip(counts).map(|(name, n)| format!("{} ({n})", printable(name)));
                format!("{}: {}", counted(names.len(), "class"), listed(each, 40))
            }
            Target::Values(values) => {
                let low = values.iter().copied().fold(f32::INFINITY, f32::min);
                let high = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
                format!("values from {low} to {high}")
            }
            Target::Normal { .. } => "all taken as normal".into(),
        };
        format!("{shape}{source}\n{target}")
    }
}
