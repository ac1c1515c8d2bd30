//! A dataset in words.

use super::{Dataset, Framing, Target};
use crate::diagnostic::text::{counted, listed, printable};

impl Dataset {
    /// What was read, in two lines: the rows, the features and the label, then the class counts.
    pub fn summary(&self) -> String {
        let features = counted(
            self.sound
                .as_ref()
                .and(self.framing())
                .map_or(self.features, |of| of.length * self.frame()),
            "feature",
        );
        let shape = match self.framing() {
            None => format!("{}, {features}", counted(self.rows(), "row")),
            Some(Framing { length, hop, channels }) => {
                let windows = counted(self.rows(), "window");
                let [length, hop] = [length, hop].map(|count| count * self.frame());
                let channels = if self.sound.is_some() {
                    "sound".into()
                } else {
                    counted(channels, "channel")
                };
                let rate = self.schema.rate.map_or(String::new(), |rate| format!(" at {rate} Hz"));
                format!("{windows}, {features} ({length} samples of {channels}{rate}, hop {hop})")
            }
        };
        let source = self.label.as_ref().map(|label| format!(", label from {label}"));
        let source = source.unwrap_or_default();
        let tally = |name: &str, count: usize| format!("{} ({count})", printable(name));
        let target = match &self.target {
            Target::Classes { names, .. } if let Some(timeline) = &self.timeline => {
                let events = || timeline.recordings.iter().flat_map(|recording| &recording.events);
                let count = |class| events().filter(|event| event.class == class).count();
                let kinds = (0..names.len()).filter(|&class| class != timeline.background);
                let each = listed(kinds.map(|class| tally(&names[class], count(class))), 40);
                let background = printable(&names[timeline.background]);
                format!("{} amid {background}: {each}", counted(events().count(), "event"))
            }
            Target::Classes { names, labels } => {
                let mut counts = vec![0usize; names.len()];
                labels.iter().for_each(|&label| counts[usize::from(label)] += 1);
                let each = names.iter().zip(counts).map(|(name, count)| tally(name, count));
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
