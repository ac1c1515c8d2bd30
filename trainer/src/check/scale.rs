//! Recordings in other units, or at another gain.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use super::problem::{Finding, Harm, Kind, about};
use super::profile::Profile;
use super::takes::{Takes, rare};
use crate::data::{Survey, axes};
use crate::diagnostic::message;
use crate::math::statistics::quantile;

/// Outliers lie beyond a gap from their fellows of this factor, and of this many times the median
/// distance of a take from the middle of its class.
const LEAST_FACTOR: f64 = 1.4;
const WIDE_GAP: f64 = 6.0;
/// Among only so many takes that distance is uncertain, and the gap must be twice as wide.
const FEW_TAKES: f64 = 4.0;
/// A smaller factor may be a brisker movement or a nearer microphone.
const OTHER_UNITS: f64 = 5.0;
/// One channel among several, or one take in a file, may truly differ, but not by this factor.
const OTHER_UNITS_ALONE: f64 = 50.0;
/// What an accelerometer at rest reads: in g, m/s² and thousandths of g, and in the usual counts.
const GRAVITY: [f64; 9] = [1.0, 9.81, 1000.0, 256.0, 512.0, 2048.0, 4096.0, 8192.0, 16384.0];
/// It may be this factor off, for its calibration.
const TOLERANCE: f64 = 1.1;
/// Movement makes the readings at most this many times as large as their mean.
const STEADY: f64 = 2.0;

/// How a take compares with the middle one of its class.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub factor: f64,
    pub is_outlier: bool,
    /// Whether its file also has usual takes of its class. Units seldom change within a file.
    is_among_usual: bool,
}

/// Compares some positive `figure` of each take. One that lacks it, or has no fellows, is taken as usual.
pub(super) fn outliers(takes: &Takes, figure: impl Fn(&[Profile]) -> f64) -> Vec<Comparison> {
    let sorted = |class: &Vec<usize>| {
        let logs = class.iter().map(|&take| (figure(&takes.all[take].profiles).ln(), take));
        logs.filter(|log| log.0.is_finite()).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec()
    };
    let classes = takes
        .classes
        .iter()
        .filter(|class| !takes.is_background(class[0]))
        .map(sorted)
        .collect_vec();
    let overall = median(classes.iter().flatten().map(|log| log.0));
    // Of two in the middle, the one that is more like the other classes is the likelier to be right.
    let middle = |logs: &[(f64, usize)]| {
        let (low, high) = ((logs.len() - 1) / 2, logs.len() / 2);
        if (logs[low].0 - overall).abs() <= (logs[high].0 - overall).abs() { low } else { high }
    };
    let distances = |logs: &[(f64, usize)]| {
        let middle = middle(logs);
        (0..logs.len())
            .filter(|&at| at != middle)
            .map(|at| (logs[at].0 - logs[middle].0).abs())
            .collect_vec()
    };
    let classes = classes.into_iter().filter(|logs| logs.len() > 1).collect_vec();
    let pooled = classes.iter().flat_map(|logs| distances(logs)).collect_vec();
    let (doubt, pooled) = (1.0 + FEW_TAKES / pooled.len() as f64, median(pooled));
    let mut all =
        vec![Comparison { factor: 1.0, is_outlier: false, is_among_usual: false }; takes.all.len()];
    for logs in &classes {
        let own = if logs.len() as f64 > FEW_TAKES { median(distances(logs)) } else { 0.0 };
        let (gap, middle) =
            (doubt * LEAST_FACTOR.ln().max(WIDE_GAP * own.max(pooled)), middle(logs));
        let is_gap = |&at: &usize| logs[at].0 - logs[at - 1].0 > gap;
        let usual = (1..=middle).rfind(is_gap).unwrap_or(0)
            ..(middle + 1..logs.len()).find(is_gap).unwrap_or(logs.len());
        let file = |take: usize| takes.survey.file(takes.all[take].rows.start);
        let usual_files =
            HashSet::<_>::from_iter(logs[usual.clone()].iter().map(|log| file(log.1)));
        let are_many = logs.len() - usual.len() > rare(logs.len());
        for (at, &(log, take)) in logs.iter().enumerate() {
            let is_among_usual = usual_files.contains(&file(take));
            let is_a_state = are_many && (is_among_usual || !takes.is_of_a_class(take));
            let is_outlier = !usual.contains(&at) && !is_a_state;
            all[take] =
                Comparison { factor: (log - logs[middle].0).exp(), is_outlier, is_among_usual };
        }
    }
    all
}

/// The lower of two in the middle, so that one spoilt take in two pairs does not set it.
fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    if values.is_empty() { 0.0 } else { quantile(&mut values, 0.499) }
}

fn length(profiles: &[Profile], figure: fn(&Profile) -> f64) -> f64 {
    profiles.iter().map(figure).fold(0.0, f64::hypot)
}

/// The channels that are the three axes of a sensor. Unnamed ones are taken to be, if there are threes.
pub(super) fn vectors(survey: &Survey) -> Vec<Range<usize>> {
    if survey.are_samples { axes(&survey.names, survey.chunk.channels) } else { Vec::new() }
}

/// Takes that are larger or smaller than their fellows.
pub(super) fn by_fellows(takes: &Takes) -> Vec<Finding> {
    let (channels, mut found) = (takes.survey.chunk.channels, Vec::new());
    let sizes =
        |set: &Range<usize>| outliers(takes, |all| length(&all[set.clone()], Profile::size));
    let singles = (0..channels).map(|at| at..at + 1);
    let alone = singles.clone().map(|set| sizes(&set)).collect_vec();
    // Together, a sensor's axes do not depend on how it is held, so they show a smaller factor.
    for set in vectors(takes.survey)
        .into_iter()
        .chain(std::iter::once(0..channels))
        .chain(singles)
        .unique()
    {
        for (take, Comparison { factor, is_among_usual, .. }) in
            sizes(&set).into_iter().enumerate().filter(|(_, odd)| odd.is_outlier)
        {
            let sharing = set
                .clone()
                .filter(|&at| alone[at][take].factor.ln() / factor.ln() > 0.5)
                .collect_vec();
            if 2 * sharing.len() <= set.len() {
                continue;
            }
            let (times, than) =
                if factor > 1.0 { (factor, "larger") } else { (1.0 / factor, "smaller") };
            let text = format!(
                "its readings are about {} times {than} than in similar recordings; check the units and the gain",
                about(times)
            );
            let least = if is_among_usual || set.len() == 1 && channels > 1 {
                OTHER_UNITS_ALONE
            } else {
                OTHER_UNITS
            };
            let harm = Harm::by_share_if(times >= least && takes.is_of_a_class(take));
            let finding = |channel| Finding {
                harm,
                ..takes.finding(take, Some(channel), Kind::Scale, &*text)
            };
            found.extend(sharing.into_iter().map(finding));
        }
    }
    found
}

/// Takes in which gravity has another size. That is the same in every class, so it shows a whole class
/// in other units, which would otherwise pass for a loud one.
pub(super) fn by_gravity(takes: &Takes) -> Vec<Finding> {
    let (judged, mut found) =
        (takes.classes.iter().flatten().copied().sorted().collect_vec(), Vec::new());
    for axes in vectors(takes.survey) {
        let of = |take: usize, figure| length(&takes.all[take].profiles[axes.clone()], figure);
        let (mean, deviation) =
            (|take| of(take, |axis| axis.mean), |take| of(take, |axis| axis.deviation));
        let size = |take| of(take, Profile::size);
        let steady =
            judged.iter().copied().filter(|&take| size(take) < STEADY * mean(take)).collect_vec();
        let reads =
            |take, gravity| (mean(take) / TOLERANCE..=size(take) * TOLERANCE).contains(&gravity);
        let reading =
            |gravity| steady.iter().copied().filter(|&take| reads(take, gravity)).collect_vec();
        let most = GRAVITY
            .iter()
            .rev()
            .map(|&gravity| (gravity, reading(gravity)))
            .max_by_key(|(_, usual)| usual.len());
        let Some((gravity, usual)) =
            most.filter(|(_, usual)| 3 * usual.len() >= judged.len().max(1))
        else {
            continue;
        };
        let (example, motion) = (
            takes.place(&takes.all[usual[0]].rows),
            median(usual.iter().map(|&take| deviation(take))),
        );
        for &take in &steady {
            let known = GRAVITY.into_iter().find(|&other| reads(take, other));
            let own = known.unwrap_or(mean(take));
            let factor = (own / gravity).ln();
            // A unit that is not listed scales the movement too, unlike a sensor that is not an accelerometer.
            let is_scaled = known.is_some() || (deviation(take) / motion).ln() / factor > 0.75;
            if factor.abs() >= OTHER_UNITS.ln() && is_scaled {
                let own = known.unwrap_or(about(own));
                let text = message!(
                    "it is in other units: gravity reads about {own} here, and {gravity} in {}",
                    example
                );
                let finding = |axis| Finding {
                    harm: Harm::Certain,
                    ..takes.finding(take, Some(axis), Kind::Scale, text.clone())
                };
                found.extend(axes.clone().map(finding));
            }
        }
    }
    found
}
