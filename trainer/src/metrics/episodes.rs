//! When an anomaly model's alarm rose and why, and which faults it missed.

use serde::Serialize;

use super::MOST_LISTED;
use crate::data::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Caught,
    Missed,
    FalseAlarm,
}

/// A fault, which is a run of one label other than normal; or a run of alarms on normal input.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Episode {
    pub outcome: Outcome,
    pub label: String,
    /// The first answer that was an alarm or, of a fault that was missed, the first of all.
    #[serde(flatten)]
    pub place: Place,
    pub cause: String,
    /// The rows or samples from a fault's first answer to that.
    pub delay: usize,
    /// The answers above the threshold, and all of them.
    pub alarms: u64,
    pub answers: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Episodes {
    /// The first that have ended.
    listed: Vec<Episode>,
    /// How many have ended with each outcome.
    counts: [u64; 3],
    open: Option<Episode>,
}

impl Episodes {
    /// Takes the next answer. A `fault` is named by its label, and an alarm has a `cause`.
    pub fn add(&mut self, place: impl Fn() -> Place, fault: Option<&str>, cause: Option<String>) {
        let label = fault.unwrap_or(super::Alarms::NORMAL);
        if fault.is_none() && cause.is_none() {
            return self.end();
        }
        let place = place();
        if self
            .open
            .as_ref()
            .is_some_and(|open| open.label != label || open.place.file != place.file)
        {
            self.end();
        }
        let episode = self.open.get_or_insert_with(|| Episode {
            outcome: Outcome::Missed,
            label: label.into(),
            place: place.clone(),
            cause: String::new(),
            delay: 0,
            alarms: 0,
            answers: 0,
        });
        episode.answers += 1;
        episode.alarms += u64::from(cause.is_some());
        if let Some(cause) = cause.filter(|_| episode.alarms == 1) {
            episode.outcome = if fault.is_some() { Outcome::Caught } else { Outcome::FalseAlarm };
            episode.delay = place.resampled.saturating_sub(episode.place.resampled);
            (episode.place, episode.cause) = (place, cause);
        }
    }

    /// Call it after the last answer.
    pub fn end(&mut self) {
        let Some(episode) = self.open.take() else { return };
        let count = &mut self.counts[episode.outcome as usize];
        *count += 1;
        // Many of one outcome must not crowd out the others.
        self.listed.extend((*count <= MOST_LISTED as u64).then_some(episode));
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize]
    }

    pub fn listed(&self) -> &[Episode] {
        &self.listed
    }
}
