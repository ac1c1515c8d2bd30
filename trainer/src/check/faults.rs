//! Faults of one channel: it is dead, frozen or clipped, or has glitches or missing readings.

use itertools::Itertools;

use super::problem::{Finding, Harm, Kind, about};
use super::profile::Profile;
use super::scale::{outliers, vectors};
use super::takes::{Takes, rare};
use crate::data::missing;
use crate::diagnostic::text::counted;
use crate::math::statistics::quantile;

/// A channel is lively if this share of its readings change. A coarse one at rest is not.
const LIVELY: f64 = 0.5;
/// A lively channel would have changed at least this many times while it stood still.
const MISSED_CHANGES: f64 = 24.0;
/// A run, or a share of clipped readings, stands out at this many times what most fellows stay under.
const CONTRAST: f64 = 4.0;
const MOST_FELLOWS: f64 = 0.7;
/// Less of a take than this, clipped or frozen, changes few of its windows.
const LEAST_SHARE: f64 = 0.02;
/// In a longer take, a run counts from the same length as in one of so many rows.
const LONG_TAKE: f64 = 5000.0;
/// From this rate on, a signal may be sound, and a reading up to this size is then silence.
const SOUND: f64 = 3000.0;
const SILENCE: f32 = 2.0;
/// A channel that varies this many times less than in its fellows has only its own noise left.
const FAINT: f64 = 20.0;

/// Channels that are dead, clipped or frozen.
pub(super) fn stuck(takes: &Takes) -> Vec<Finding> {
    let (survey, vectors, mut found) = (takes.survey, vectors(takes.survey), Vec::new());
    let (is_sound, mut silences) = (survey.rate().is_some_and(|rate| rate >= SOUND), Vec::new());
    for channel in 0..survey.chunk.channels {
        let profile = |take: usize| &takes.all[take].profiles[channel];
        let is_lively = |profile: &Profile| profile.liveliness() >= LIVELY && profile.changes > 4;
        let ever_moves = takes.classes.iter().flatten().any(|&take| is_lively(profile(take)));
        let axes = vectors.iter().find(|axes| axes.contains(&channel)).filter(|_| ever_moves);
        for class in takes.classes.iter().filter(|class| class.len() > 1 || survey.are_samples) {
            let live =
                class.iter().map(|&take| profile(take)).filter(|of| of.changes > 0).collect_vec();
            // The highest is left out, as it may be the take's own.
            let usual = |figure: fn(&Profile) -> f64| {
                let mut all =
                    live.iter().map(|&of| figure(of)).sorted_by(f64::total_cmp).collect_vec();
                all.pop();
                if all.is_empty() { 0.0 } else { quantile(&mut all, MOST_FELLOWS) }
            };
            let (clipped, hold) = (usual(|of| of.clipped), usual(|of| of.hold.len() as f64));
            let moves = 2 * live.iter().filter(|of| is_lively(of)).count() >= class.len();
            for &take in class {
                let (own, profiles) = (profile(take), &takes.all[take].profiles);
                let finding = |kind, text: String| takes.finding(take, Some(channel), kind, text);
                let (held, rows) = (own.hold.len() as f64, takes.all[take].rows.len() as f64);

                let harm = Harm::by_share_if(moves && class.len() > 1 && takes.is_of_a_class(take));
                if own.changes == 0 {
                    let others_move = axes.is_some_and(|axes| {
                        axes.clone().all(|axis| axis == channel || is_lively(&profiles[axis]))
                    });
                    let what = if own.count == 0 { "has no readings" } else { "never changes" };
                    let text = format!("it {what}, though it moves in other recordings");
                    let is_dead = (moves || others_move) && rows >= MISSED_CHANGES;
                    found.extend(is_dead.then(|| Finding { harm, ..finding(Kind::Dead, text) }));
                } else if own.clipped >= LEAST_SHARE.max(CONTRAST * clipped) {
                    let (share, limit) = ((100.0 * own.clipped).round(), own.limit);
                    found.push(finding(
                        Kind::Clipped,
                        format!("{share}% of its readings are clipped, as at {limit}"),
                    ));
                } else if (own.liveliness() >= LIVELY && (moves || class.len() == 1))
                    && held * own.liveliness().min(1.0) >= MISSED_CHANGES
                    && held >= (CONTRAST * hold).max(LEAST_SHARE * rows.min(LONG_TAKE))
                {
                    let text = format!("it holds one value for {held} rows");
                    let frozen = Finding { rows: own.hold.clone(), ..finding(Kind::Frozen, text) };
                    match is_sound
                        && survey.chunk.row(own.hold.start)[channel].abs() <= SILENCE
                        && own.deviation > f64::from(SILENCE)
                    {
                        true => silences.push(frozen),
                        false => found.push(Finding { harm, ..frozen }),
                    }
                }
            }
        }
    }
    // Clips are often padded or gated with silence. It is a fault only where it is rare.
    if silences.iter().unique_by(|silence| silence.take).count() <= rare(takes.all.len()) {
        found.extend(silences);
    }
    found
}

/// Channels that hardly move, as an input with a broken wire does.
pub(super) fn faint(takes: &Takes) -> Vec<Finding> {
    let of = |channel: usize| {
        let all = outliers(takes, |profiles| profiles[channel].deviation).into_iter().enumerate();
        all.filter(|(_, odd)| odd.is_outlier && odd.factor < 1.0 / FAINT).map(move |(take, odd)| {
            let text = format!(
                "it varies {} times less than in similar recordings",
                about(1.0 / odd.factor)
            );
            takes.finding(take, Some(channel), Kind::Dead, text)
        })
    };
    (0..takes.survey.chunk.channels).flat_map(of).collect()
}

/// The readings that training would take as missing.
pub(super) fn glitches(takes: &Takes) -> Vec<Finding> {
    let chunk = &takes.survey.chunk;
    let place = |&cell: &usize| ((takes.at(cell / chunk.channels), cell % chunk.channels), cell);
    let finding = |((take, channel), cells): ((usize, usize), Vec<usize>)| {
        let (count, value, row) =
            (counted(cells.len(), "glitch"), chunk.values[cells[0]], cells[0] / chunk.channels);
        let text = format!("it has {count} far from all other readings, such as {value}");
        Finding { rows: row..row + 1, ..takes.finding(take, Some(channel), Kind::Glitches, text) }
    };
    takes.glitches.iter().map(place).into_group_map().into_iter().sorted().map(finding).collect()
}

/// The runs of missing readings that training would leave out.
pub(super) fn dropouts(takes: &Takes) -> Vec<Finding> {
    let (chunk, mut found) = (&takes.survey.chunk, Vec::new());
    let files = chunk.files().into_iter().filter(|_| takes.survey.are_samples);
    for (file, channel) in files.cartesian_product(0..chunk.channels) {
        for rows in
            missing::dropouts(chunk, file.clone(), channel).into_iter().filter(|rows| *rows != file)
        {
            let text = format!("it has no readings for {} rows", rows.len());
            let finding = takes.finding(takes.at(rows.start), Some(channel), Kind::Gaps, text);
            found.push(Finding { rows, ..finding });
        }
    }
    found.into_iter().unique_by(|finding| (finding.take, finding.channel)).collect()
}
