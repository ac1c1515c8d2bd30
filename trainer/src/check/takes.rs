//! Dividing the rows into the pieces that are compared.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::problem::{Finding, Harm, Kind};
use super::profile::Profile;
use crate::data::{Survey, UNLABELLED, glitches, split};
use crate::diagnostic::Message;

/// Fewer rows than this show nothing of a channel.
const LEAST_ROWS: usize = 8;
/// The class of a table that has several.
const MIXED: usize = usize::MAX;
const BACKGROUNDS: &str = "none other unknown background noise";

/// A file, a capture or a run of one label in a log. A table is one take.
pub(super) struct Take {
    pub rows: Range<usize>,
    pub class: usize,
    /// One for each channel, or none if it is too short.
    pub profiles: Vec<Profile>,
}

pub(super) struct Takes<'a> {
    pub survey: &'a Survey<'a>,
    pub all: Vec<Take>,
    /// The takes of each class that have profiles.
    pub classes: Vec<Vec<usize>>,
    /// The places of the glitches among the chunk's values, in order.
    pub glitches: Vec<usize>,
}

impl<'a> Takes<'a> {
    pub fn of(survey: &'a Survey<'a>) -> Self {
        let chunk = &*survey.chunk;
        let label = |row| chunk.target.stratum(row);
        let mut pieces = chunk.files();
        if survey.are_samples {
            let changes = |&row: &usize| {
                (label(row), chunk.group(row)) != (label(row - 1), chunk.group(row - 1))
            };
            let changes = (1..chunk.rows()).filter(changes).collect_vec();
            let clips = pieces.iter().flat_map(|rows| split(rows.clone(), &chunk.breaks));
            let runs = clips.flat_map(|rows| split(survey.unpadded(rows), &changes)).collect_vec();
            if runs.len() * LEAST_ROWS <= chunk.rows() {
                pieces = runs;
            }
        }
        // Where there are no classes, the files' names may tell a machine's states apart.
        let states = survey.classes().is_empty().then(|| chunk.origins.kinds());
        let glitches =
            glitches::find(chunk, if survey.are_samples { glitches::USUAL_SPAN } else { 1 });
        let take = |rows: Range<usize>| {
            let class = match (rows.clone().map(label).all_equal_value(), &states) {
                (Ok(0), Some(states)) => states[survey.file(rows.start)],
                (class, _) => class.unwrap_or(MIXED),
            };
            let channels = (0..chunk.channels).filter(|_| rows.len() >= LEAST_ROWS);
            let profiles =
                channels.map(|at| Profile::of(chunk, rows.clone(), at, &glitches)).collect();
            Take { rows, class, profiles }
        };
        let all: Vec<Take> = pieces.into_par_iter().map(take).collect();
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (at, take) in all.iter().enumerate().filter(|(_, take)| !take.profiles.is_empty()) {
            classes.entry(take.class).or_default().push(at);
        }
        Self { survey, all, classes: classes.into_values().collect(), glitches }
    }

    /// The take that has a row, or the last before it.
    pub fn at(&self, row: usize) -> usize {
        self.all.partition_point(|take| take.rows.start <= row).saturating_sub(1)
    }

    /// Whether a take is of whatever happens between the classes, which may be anything.
    pub fn is_background(&self, take: usize) -> bool {
        let (class, named) = (self.all[take].class, self.survey.background.as_deref());
        let is_named = |name: &String| {
            BACKGROUNDS.split(' ').chain(named).any(|word| name.eq_ignore_ascii_case(word))
        };
        class == usize::from(UNLABELLED) || self.survey.classes().get(class).is_some_and(is_named)
    }

    /// Whether a take should be like its fellows. Normal data may hold several states of a machine.
    pub fn is_of_a_class(&self, take: usize) -> bool {
        !self.survey.classes().is_empty() && !self.is_background(take)
    }

    /// A harmless finding about the whole of a take.
    pub fn finding(
        &self,
        take: usize,
        channel: Option<usize>,
        kind: Kind,
        text: impl Into<Message>,
    ) -> Finding {
        Finding {
            take,
            channel,
            kind,
            rows: self.all[take].rows.clone(),
            harm: Harm::Slight,
            text: text.into(),
        }
    }

    /// The file, and the lines unless the `rows` are all of it.
    pub fn place(&self, rows: &Range<usize>) -> Message {
        let (at, origins) = (self.at(rows.start), &self.survey.chunk.origins);
        let file = |take: &Take| self.survey.file(take.rows.start);
        let near = &self.all[at.saturating_sub(1)..self.all.len().min(at + 2)];
        let is_alone = near.iter().filter(|take| file(take) == file(&self.all[at])).count() == 1;
        match is_alone && *rows == self.all[at].rows {
            true => origins.get(rows.start).0.into(),
            false => origins.first_run(rows.clone()),
        }
    }
}

/// The most among so many takes that can be accidents. More are how the recordings are made.
pub(super) fn rare(takes: usize) -> usize {
    (takes / 50).max(2)
}
