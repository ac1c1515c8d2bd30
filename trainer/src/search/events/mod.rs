//! The search for a model of events: a classifier of windows, fitted again with its own false alarms,
//! and then the rules that turn its answers into one for each event.

mod gate;
mod hops;
mod tuning;

use std::collections::BTreeSet;

pub use hops::Hops;
use tinytwin_runtime::internal::format::rules::Rules;
use tinytwin_runtime::internal::format::sections;
use tuning::Grid;

use super::compact::{Settings, Sibling, signals};
use super::outlook::{AccuracyEstimate, Sample};
use super::split::FOLDS;
use super::{FitResult, Problem, Warning};
use crate::data::Dataset;
use crate::data::timeline::Timeline;
use crate::diagnostic::text::quoted;
use crate::error::Error;
use crate::metrics::{Detections, Metrics};
use crate::model::{Model, predict_each};
use rayon::prelude::*;

/// The first fit sees this many windows of the background for each of an event, and at least so many.
const BACKGROUND: (usize, usize) = (2, 1000);
/// The second also sees those that the first was less sure of than this, and at most as many again.
const UNSURE: u16 = u16::MAX / 10 * 9;
/// With fewer held-out events than this, the choice of rules is mostly luck.
const FEW_EVENTS: u64 = 30;

pub fn fit(
    windows: &Problem,
    timeline: &Timeline,
    settings: &Settings,
) -> Result<FitResult, Error> {
    let (data, background) = (windows.data, timeline.background);
    let (quiet, shown): (Vec<usize>, Vec<usize>) =
        (0..data.rows()).partition(|&row| data.target.stratum(row) == background);
    let allowed = (BACKGROUND.0 * shown.len()).max(BACKGROUND.1);
    let mut rows: BTreeSet<usize> =
        shown.into_iter().chain(windows.thin(&quiet, allowed)).collect();
    let (mut fit, mut siblings) =
        signals::fit_among(windows, settings, &Vec::from_iter(rows.clone()))?;

    let unseen: Vec<usize> = quiet.into_iter().filter(|row| !rows.contains(row)).collect();
    let mined = false_alarms(data, background, &unseen, &siblings, &fit.model)?;
    if !mined.is_empty() {
        rows.extend(mined.into_iter().take(allowed));
        (fit, siblings) = signals::fit_among(windows, settings, &Vec::from_iter(rows))?;
    }

    windows.progress.stage("choosing the decoder", 1);
    let fold = |group: u32| siblings.iter().position(|sibling| sibling.held_out.contains(&group));
    // A recording that no fold holds out could only flatter the rules.
    let held = timeline.recordings.iter().filter(|recording| fold(recording.group).is_some());
    let (mut recordings, mut folds) = (Vec::new(), Vec::new());
    for recording in held {
        folds.push(fold(recording.group).unwrap_or(0));
        recordings.push(Hops::of(&siblings[folds[folds.len() - 1]].model, data, recording)?);
    }
    let window = fit.model.runtime().window().expect("the model takes windows");
    let gate = gate::learn(&window, data, background, &mut recordings);
    let plain = Rules { background: background as u16, gate, ..Rules::default() };
    let (length, hops) = (window.length(), window.length() as f64 / window.hop() as f64);
    let grid = Grid::new(plain, &recordings, length, hops, windows.terms.miss_cost);
    let rules = grid.best(|_| true);

    // Each recording is scored by rules that it had no say in.
    let of_folds: Vec<Rules> = (0..FOLDS).map(|fold| grid.best(|at| folds[at] != fold)).collect();
    let names = fit.model.classes();
    let (mut detections, mut errors) = (Detections::new(&names, background, &window), Vec::new());
    for (hops, &fold) in recordings.iter().zip(&folds) {
        let (before, group) = (detections.total(), hops.recording.group as usize);
        let rules = if siblings.len() > 1 { of_folds[fold] } else { rules };
        detections.add(hops.track(&fit.model, data, rules), |_| {
            data.grouping.names().map(|names| &*names[group])
        });
        let after = detections.total();
        let wrong = after.missed + after.false_alarms - before.missed - before.false_alarms;
        errors.extend(
            (0..2 * (after.right - before.right) + wrong).map(|at| (group, f64::from(at < wrong))),
        );
    }
    // A right answer and its event count twice, and are one piece of evidence.
    let sample = Sample { errors: &errors, fresh: 0.5, is_grouped: true, is_share: true };
    let advice = advice(&detections, timeline);
    fit.estimate = fit
        .estimate
        .filter(|_| detections.total().events() > 0)
        .map(|_| AccuracyEstimate::new(data, &sample, 0.0, advice));
    fit.model = fit.model.with_section(sections::EVENTS, Some(rules.to_bytes().into()))?;
    fit.validation = Metrics::Events(detections);
    if timeline.is_made_up {
        fit.warnings.push(Warning::NoBackground { name: names[background].clone() }.into());
    }
    Ok(fit)
}

/// The background's `rows` that a model which did not train on them is least sure of, the worst first.
fn false_alarms(
    data: &Dataset,
    background: usize,
    rows: &[usize],
    siblings: &[Sibling],
    model: &Model,
) -> Result<Vec<usize>, Error> {
    let groups = data.groups.as_ref().expect("windows have groups");
    let judge = |row: usize| {
        siblings
            .iter()
            .position(|sibling| sibling.held_out.contains(&groups[row]))
            .unwrap_or(siblings.len())
    };
    let mut doubts = Vec::new();
    for (at, model) in siblings.iter().map(|sibling| &sibling.model).chain([model]).enumerate() {
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| judge(row) == at).collect();
        let windows = rows.par_iter().map(|&row| data.row(row));
        let sure = predict_each(&model.runtime(), windows, |answer| {
            answer.probabilities().nth(background).unwrap_or(0)
        })?;
        doubts.extend(sure.into_iter().zip(rows).filter(|&(sure, _)| sure < UNSURE));
    }
    doubts.sort_unstable();
    Ok(doubts.into_iter().map(|(_, row)| row).collect())
}

fn advice(detections: &Detections, timeline: &Timeline) -> Vec<String> {
    let (total, mut advice) = (detections.total(), Vec::new());
    let worst = detections
        .classes()
        .filter(|(_, counts)| counts.events() > 0)
        .min_by(|a, b| a.1.f1().total_cmp(&b.1.f1()));
    if let Some((name, counts)) =
        worst.filter(|(_, counts)| counts.missed + counts.false_alarms > 1)
    {
        let (name, events) = (quoted(name), counts.events());
        advice.push(format!(
            "Record more of {name}, and of what is like it (misses: {} of {events}; false alarms: {}).",
            counts.missed, counts.false_alarms
        ));
    }
    if total.events() < FEW_EVENTS {
        advice.push(format!("Record more events: validation had only {}.", total.events()));
    }
    if timeline.is_spliced {
        advice.push("These figures are from captures that were joined into streams. Run eval on an uncut recording before you trust them.".into());
    }
    advice
}
