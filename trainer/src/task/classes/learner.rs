//! The constants of a device's learner, chosen by simulating new wearers with the held-out groups.

use std::collections::BTreeMap;

use rayon::prelude::*;
use tinytwin_runtime::Prediction;
use tinytwin_runtime::internal::adapt::{BLOCK_OVERHEAD, Block, Constants, EXAMPLE_OVERHEAD};
use tinytwin_runtime::internal::format::sections;

use crate::data::Dataset;
use crate::error::Error;
use crate::model::{Model, predict_each};
use crate::pipeline::decay;
use crate::search::{AdaptationResult, FOLDS, FoldModel, Run, Trained};

/// An example's kernel is exp(−this × squared distance / a class's variance). The first is usual.
const RELATIVE_GAMMAS: [f64; 3] = [0.6, 0.3, 1.2];
/// The other margins to try, from a learner that barely moves a model to one that overrules it.
const MARGINS: [Margin; 5] = [
    Margin { base: 2, trust: 0 },
    Margin { base: 3, trust: 60 },
    Margin { base: 10, trust: 60 },
    Margin { base: 24, trust: 130 },
    Margin { base: 45, trust: 188 },
];
/// The other values of [`Constants::floor`] to try.
const FLOORS: [u8; 2] = [24, 100];
/// The usual constants give way only for this much accuracy.
const WORTHWHILE: f64 = 0.003;
/// The rows that show a class's variance, and about the most that are scored.
const MEASURED: usize = 1500;
const SCORED: usize = 4000;

/// By how much an example's class must win there, as in [`Constants`].
struct Margin {
    base: u8,
    trust: u8,
}

/// A wearer's examples, each a row with its label, and the rows that are then scored.
struct Session {
    /// Three scenarios: every class is shown, only some are, or one is labelled wrongly. Wearers do
    /// all of these, and must not be punished for it.
    scenarios: [Vec<(usize, usize)>; 3],
    scored: Vec<usize>,
}

/// Gives the pipeline its learner's constants. Without named groups they are the usual ones, and
/// nothing is known of what they gain.
pub fn tune(run: Run, trained: &mut Trained) -> Result<(), Error> {
    let (data, rows, model) =
        (run.data, run.rows(MEASURED), trained.pipeline.untested()?.of_frames());
    let fold_models = if data.grouping.names().is_some() { &trained.fold_models[..] } else { &[] };
    let simulate = |fold_model: &FoldModel| {
        simulate(data, fold_model, variance(&fold_model.model, data, &rows)?)
    };
    let mut totals = vec![[[0.0; 2]; 3]; 1 + candidates(1.0).len()];
    for counts in fold_models.par_iter().map(simulate).collect::<Result<Vec<_>, _>>()? {
        let cells = totals.as_flattened_mut().as_flattened_mut().iter_mut();
        cells.zip(counts.as_flattened().as_flattened()).for_each(|(total, count)| *total += count);
    }
    let accuracies = |at: usize| totals[at].map(|[right, all]| right / all.max(1.0));
    let weighted_accuracy = |at: usize| {
        let [thorough, partial, mistaken] = accuracies(1 + at);
        (4.0 * thorough + 2.0 * partial + mistaken) / 7.0 + if at == 0 { WORTHWHILE } else { 0.0 }
    };
    let order = |a: &usize, b: &usize| weighted_accuracy(*a).total_cmp(&weighted_accuracy(*b));
    let best = (0..totals.len() - 1).max_by(order).unwrap_or(0);
    let constants = candidates(variance(&model, data, &rows)?)[best];
    trained.pipeline.set_section(sections::LEARNER, constants.to_bytes());
    let result = AdaptationResult { before: accuracies(0)[0], after: accuracies(1 + best)[0] };
    trained.adaptation = (totals[0][0][1] > 0.0).then_some(result);
    Ok(())
}

/// The usual one is first.
fn candidates(variance: f64) -> Vec<Constants> {
    let mut all = Vec::new();
    for relative_gamma in RELATIVE_GAMMAS {
        let usual = Constants::usual(decay(relative_gamma / variance));
        let margin = Margin { base: usual.base, trust: usual.trust };
        for Margin { base, trust } in [margin].into_iter().chain(MARGINS) {
            let floors = [usual.floor].into_iter().chain(FLOORS);
            all.extend(floors.map(|floor| Constants { base, trust, floor, ..usual }));
        }
    }
    all
}

/// The mean squared distance of a class's points from their centre, in an example's steps.
fn variance(model: &Model, data: &Dataset, rows: &[usize]) -> Result<f64, Error> {
    let inputs = rows.par_iter().map(|&row| data.row(row));
    let points = predict_each(&model.runtime(), inputs, |answer| answer.point())?;
    let mut sums = BTreeMap::<_, [f64; 3]>::new();
    for (point, &row) in points.iter().flatten().zip(rows) {
        for (place, x) in point.bytes().iter().map(|&byte| f64::from(byte)).enumerate() {
            let [count, sum, squares] = sums.entry((data.target.stratum(row), place)).or_default();
            (*count, *sum, *squares) = (*count + 1.0, *sum + x, *squares + x * x);
        }
    }
    let all: f64 =
        sums.values().map(|[count, sum, squares]| squares / count - (sum / count).powi(2)).sum();
    Ok((all / model.runtime().classes() as f64).max(1.0))
}

/// In each scenario, the right answers and all answers.
type Counts = [[f64; 2]; 3];

/// The counts for no learner, and then for each candidate.
fn simulate(data: &Dataset, fold_model: &FoldModel, variance: f64) -> Result<Vec<Counts>, Error> {
    let model = fold_model.model.runtime();
    let groups = data.groups.as_ref().expect("they are named");
    let mut members = BTreeMap::<_, BTreeMap<_, Vec<usize>>>::new();
    let held =
        Vec::from_iter((0..data.rows()).filter(|&row| fold_model.held_out.contains(&groups[row])));
    for &row in &held {
        let classes = members.entry(groups[row]).or_default();
        classes.entry(data.target.stratum(row)).or_default().push(row);
    }
    // A group of one class is always right once it has shown that class.
    members.retain(|_, classes| classes.len() > 1);
    let step = (held.len() * FOLDS).div_ceil(SCORED).max(1);
    let sessions =
        Vec::from_iter(members.values().flat_map(|classes| sessions(data, classes, step)));

    let shown = sessions.iter().flat_map(|session| session.scenarios.iter().flatten());
    let used = shown.map(|(row, _)| row).chain(sessions.iter().flat_map(|session| &session.scored));
    let mut works = BTreeMap::from_iter(used.map(|&row| (row, Vec::new())));
    let mut answers = BTreeMap::<usize, Prediction>::new();
    for (&row, work) in &mut works {
        work.resize(model.work_len(), 0);
        answers.insert(row, model.predict(data.row(row), work)?);
    }
    let (classes, dims) = (model.classes(), fold_model.model.message().dims as usize);
    let (mut memory, mut scores) =
        (vec![0; BLOCK_OVERHEAD + classes * (dims + EXAMPLE_OVERHEAD)], vec![0; classes]);
    let mut block = Block::new(&model, memory.len(), classes)?;
    let mut score = |constants: Option<Constants>| {
        let mut counts = [[0.0; 2]; 3];
        block.rule.constants = constants.unwrap_or(block.rule.constants);
        let scenarios = sessions.iter().flat_map(|session| (0..3).map(move |at| (session, at)));
        for (Session { scenarios, scored }, scenario) in scenarios {
            block.clear();
            for (row, class) in scenarios[scenario].iter().filter(|_| constants.is_some()) {
                block.learn(&mut memory, &answers[row], *class)?;
            }
            for row in scored {
                let class =
                    block.adapt(&memory, &answers[row], &mut scores).unwrap_or(answers[row]).class;
                let [right, all] = &mut counts[scenario];
                *right += f64::from(class == data.target.stratum(*row));
                *all += 1.0;
            }
        }
        Ok(counts)
    };
    [None].into_iter().chain(candidates(variance).into_iter().map(Some)).map(&mut score).collect()
}

/// The sessions of one group, given its rows of each class. One row in `step` is scored.
fn sessions(data: &Dataset, classes: &BTreeMap<usize, Vec<usize>>, step: usize) -> Vec<Session> {
    let file = |row: &usize| data.origins.locate(*row).0;
    let mut sessions = Vec::new();
    for turn in 0..2 {
        let (mut shown, mut scored) = (Vec::new(), Vec::new());
        for (&class, rows) in classes {
            let mut takes = Vec::from_iter(rows.chunk_by(|a, b| file(a) == file(b)));
            if let [only] = takes[..] {
                // Halves of a recording stand in for two, with a gap between them.
                let middle = only.len() / 2;
                takes = vec![&only[..middle], &only[(middle + 1).min(only.len() - 1)..]];
            }
            let take = takes.remove(turn * (takes.len() - 1));
            shown.extend(take.first().map(|&row| (row, class)));
            scored.extend(takes.into_iter().flatten().step_by(step).filter(|_| !take.is_empty()));
        }
        let partial = Vec::from_iter(shown.iter().copied().skip(turn).step_by(3));
        let mut mistaken = shown.clone();
        if !shown.is_empty() {
            let at = (shown[0].0 + turn) % shown.len();
            mistaken[at].1 = shown[(at + 1) % shown.len()].1;
        }
        sessions.push(Session { scenarios: [shown, partial, mistaken], scored });
    }
    sessions
}
