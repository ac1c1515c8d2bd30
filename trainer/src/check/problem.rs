//! What the checks find, and how findings become the problems that the user is told.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::takes::Takes;
use crate::diagnostic::text::{counted, quoted};
use crate::diagnostic::{Message, message};

/// Training withstands spoilt rows up to this share of their class.
const HARMLESS_SHARE: f64 = 0.04;

/// What is wrong with a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// It is in other units, or has another gain.
    Scale,
    /// A channel does not move.
    Dead,
    /// A channel stops moving for a while.
    Frozen,
    /// A channel meets the end of its range.
    Clipped,
    /// Some readings are far from all others.
    Glitches,
    /// Samples are missing.
    Gaps,
    /// It has another sample rate.
    Rate,
    /// It repeats an earlier recording.
    Copy,
}

/// One kind of fault in one file.
#[derive(Clone, Debug)]
pub struct Problem {
    /// As it was given.
    pub file: String,
    /// `None` if it is not of one channel.
    pub channel: Option<String>,
    /// Its cause.
    pub kind: Kind,
    /// The place, the channel and what was seen there.
    pub message: Message,
    /// Whether it would spoil a model.
    pub stops_training: bool,
    /// Each place where it shows, among the rows of all the files.
    pub(crate) places: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Harm {
    /// Training copes with it, or it may be what the sensor really does.
    Slight,
    /// It spoils the model if enough of its class has such a fault.
    ByShare,
    Certain,
}

impl Harm {
    pub fn by_share_if(is_sure: bool) -> Self {
        if is_sure { Self::ByShare } else { Self::Slight }
    }
}

/// A fault of one take.
pub(super) struct Finding {
    pub take: usize,
    pub channel: Option<usize>,
    pub kind: Kind,
    pub rows: Range<usize>,
    pub harm: Harm,
    pub text: Message,
}

/// One problem for each file, kind and channel, or for all the channels if they all have it.
pub(super) fn gathered(found: Vec<Finding>, takes: &Takes) -> Vec<Problem> {
    let (survey, chunk) = (takes.survey, &takes.survey.chunk);
    let harmful = found.iter().filter(|finding| finding.harm == Harm::ByShare);
    let harmful = harmful.map(|finding| (finding.take, finding.rows.len())).into_grouping_map();
    let by_class = |(take, rows): (usize, usize)| (takes.all[take].class, rows);
    let spoilt: HashMap<_, _> = harmful.max().into_iter().map(by_class).into_grouping_map().sum();
    let sizes =
        takes.all.iter().map(|take| (take.class, take.rows.len())).into_grouping_map().sum();
    let stops = |finding: &Finding| {
        let class = takes.all[finding.take].class;
        let is_much = || spoilt[&class] as f64 > HARMLESS_SHARE * sizes[&class] as f64;
        finding.harm == Harm::Certain || finding.harm == Harm::ByShare && is_much()
    };

    let channels = found.iter().filter(|finding| finding.channel.is_some());
    let channels = channels.counts_by(|finding| (finding.take, finding.kind as u8));
    let mut alike = BTreeMap::<_, Vec<&Finding>>::new();
    for finding in &found {
        let is_of_one = || {
            chunk.channels == 1 || channels[&(finding.take, finding.kind as u8)] < chunk.channels
        };
        let channel = finding.channel.filter(|_| is_of_one());
        alike
            .entry((survey.file(finding.rows.start), finding.kind, channel))
            .or_default()
            .push(finding);
    }
    let problem = |((file, kind, channel), all): ((usize, _, Option<usize>), Vec<&Finding>)| {
        let places =
            all.iter().unique_by(|finding| finding.take).map(|finding| finding.rows.clone());
        let (places, channel) = (places.collect_vec(), channel.map(|at| survey.channel_name(at)));
        let of = match &channel {
            Some(name) if chunk.channels > 1 => format!(", channel {}", quoted(name)),
            _ => String::new(),
        };
        let more = (places.len() > 1)
            .then(|| format!(" (and in {})", counted(places.len() - 1, "more place")));
        let (place, more) = (takes.place(&places[0]), more.unwrap_or_default());
        let message = message!("{}{of}: {}{more}", place, all[0].text);
        let (file, stops_training) =
            (chunk.origins.files[file].clone(), all.into_iter().any(stops));
        Problem { file, channel, kind, message, stops_training, places }
    };
    alike.into_iter().map(problem).collect()
}

/// Two digits of a factor or a reading, which is all that a message needs.
pub(super) fn about(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
