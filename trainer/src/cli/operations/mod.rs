//! What the command and the Python package both do. Nothing here prints: each of them opens its own
//! data, and shows the results and the diagnostics in its own way.

mod export;

pub use export::{Export, ExportSettings, Format};

use super::destination::Destination;
use crate::adapt::Adapter;
use crate::assess::comparison::{Comparison, intervals};
use crate::assess::{OutOfRange, RangeTally, Report, recordings};
use crate::check::Findings;
use crate::data::{DataError, Dataset};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::metrics::Metrics;
use crate::metrics::figure::Figure;
use crate::model::Model;
use crate::progress::Progress;
use crate::read::{Batches, Coverage};
use crate::search::{FitResult, Interval};
use crate::settings::{Params, TaskKind, hertz, parse, settings, word};
use crate::task::audit;

/// A report that has been asked for.
pub struct Page<'a> {
    pub destination: Destination<'a>,
    pub title: String,
}

impl Page<'_> {
    fn write(&self, report: &Report) -> anyhow::Result<()> {
        self.destination.write(report.to_html(&self.title)?.as_bytes())
    }
}

/// Fits a model. A `page` draws accuracy against bytes, so it adds a sweep if the settings allow one.
pub fn train(
    data: &Dataset,
    params: &Params,
    page: Option<&Page>,
    progress: &dyn Progress,
) -> Result<FitResult, Error> {
    let swept = Params { sweep: true, ..params.clone() };
    let adds_sweep = page.is_some() && data.task() != TaskKind::Anomaly && swept.check().is_ok();
    if adds_sweep { &swept } else { params }.fit_with_progress(data, progress)
}

/// Audits the data and writes the report on a fit. If the audit fails, the page does without it, and
/// `diagnostics`, which are the reader's, gain a note that says why.
pub fn report_training(
    fit: &FitResult,
    data: &Dataset,
    params: &Params,
    diagnostics: &mut Vec<Diagnostic>,
    page: &Page,
    progress: &dyn Progress,
) -> anyhow::Result<()> {
    let suspects = audit(data, params, progress).inspect_err(|error| {
        let note = message!("the report lists no suspect rows: {}", error.message());
        diagnostics.push(Diagnostic::note(note));
    });
    page.write(&Report::of_training(fit, data, diagnostics, suspects.as_deref().ok()))
}

/// Writes the page of what `check` read.
pub fn report_findings(findings: &Findings, page: &Page) -> anyhow::Result<()> {
    page.destination.write(recordings::to_html(findings, &page.title)?.as_bytes())
}

const AT_LEAST: Setting = Setting("at-least");
pub(super) const BASELINE: Setting = Setting("baseline");

#[derive(clap::Args)]
pub struct EvalSettings {
    /// Fail below this accuracy, such as 90%. For events it is the F1, for anomalies the AUC, and for a
    /// regression the share of the variance that is explained
    #[arg(long, value_name = "SHARE", value_parser = parse::share)]
    at_least: Option<f64>,
    /// The samples in a second, which gives times in seconds and false alarms an hour [default: the model's]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    pub(super) rate: Option<f64>,
}

/// How a model did on labelled data.
pub struct Evaluation {
    pub(super) metrics: Metrics,
    pub(super) coverage: Option<Coverage>,
    pub(super) out_of_range: OutOfRange,
    /// In samples a second.
    pub(super) rate: Option<f64>,
    pub(super) intervals: Vec<(Figure, Interval)>,
    pub(super) comparison: Option<Comparison>,
    at_least: Option<f64>,
    pub diagnostics: Vec<Diagnostic>,
    /// The figures stand even if their page could not be written.
    pub written: anyhow::Result<()>,
}

impl Evaluation {
    /// Fails if most of the input was out of range, since the figures then say nothing of the model; or if they
    /// are lower than was asked for.
    pub fn check(&self) -> Result<(), Error> {
        self.out_of_range.check()?;
        let Some(least) = self.at_least else { return Ok(()) };
        let figure = self.metrics.summary(None).floor;
        let (name, wanted) = (figure.name, AT_LEAST.set_to(format!("{}%", (100.0 * least) as f32)));
        Err(Error::Unlearnable(match figure.as_share() {
            // 90% is not exactly nine in ten.
            Some(share) if share + 1e-12 >= least => return Ok(()),
            Some(_) => {
                let value = figure.cell();
                message!("the {name} is {value}, which is below {}", wanted)
            }
            None => message!(
                "{} needs the {name}, which this data is too uniform to give; add what the model should find, and what it should not",
                wanted
            ),
        }))
    }
}

/// Scores a model, and any `baseline` on the same data. `open` gives that data as either model takes it.
pub fn evaluate<'a>(
    (model, baseline): (&Model, Option<&Model>),
    mut open: impl FnMut(&Model) -> Result<Batches<'a>, DataError>,
    settings: &EvalSettings,
    page: Option<&Page>,
) -> Result<Evaluation, Error> {
    let &EvalSettings { at_least, rate } = settings;
    AT_LEAST.refuse_if(
        at_least.is_some_and(|share| !(0.0..=1.0).contains(&share)),
        "must be a share, such as 90% or 0.9",
    )?;
    if let Some(other) = baseline.map(Model::task).filter(|&task| task != model.task()) {
        let [own, other] = [model.task(), other].map(word);
        return Err(
            BASELINE.refused(message!("is a model of another task: {other}, and not {own}"))
        );
    }
    let (rate, mut batches) = (rate.or(model.sample_rate().map(f64::from)), open(model)?);
    let mut report = page.map(|_| Report::of_evaluation(model, &mut batches, rate)).transpose()?;
    let (metrics, out_of_range) = match &report {
        Some(report) => (report.metrics().clone(), report.out_of_range.clone()),
        None => score(model, &mut batches)?,
    };
    let mut diagnostics = [metrics.caveats(model.runtime().classes()), batches.notices()].concat();
    diagnostics.extend(out_of_range.warning().filter(|_| !out_of_range.is_most()));
    let mut comparison = None;
    if let Some(old) = baseline {
        let scored =
            open(old).map_err(Error::from).and_then(|mut batches| score(old, &mut batches));
        let (before, strays) = scored.map_err(|error| {
            Error::Unlearnable(message!("the baseline cannot be scored: {}", error.message()))
        })?;
        diagnostics.extend(
            strays.warning().map(|far| Diagnostic::warning(message!("for the baseline, {far}"))),
        );
        comparison = Some(Comparison::new([old, model], [&before, &metrics]));
    }
    let written = page.zip(report.as_mut()).map_or(Ok(()), |(page, report)| {
        report.baseline = comparison.iter().flat_map(Comparison::lines).collect();
        page.write(report)
    });
    let (intervals, coverage) = (intervals(model, &metrics.summary(rate)), batches.coverage());
    Ok(Evaluation {
        metrics,
        coverage,
        out_of_range,
        rate,
        intervals,
        comparison,
        at_least,
        diagnostics,
        written,
    })
}

fn score(model: &Model, batches: &mut Batches) -> Result<(Metrics, OutOfRange), Error> {
    let mut range = RangeTally::default();
    let metrics = model.performance_with(batches, |batch, _| range.add(model, batch))?;
    Ok((metrics, range.finish(model)))
}

settings! {
    pub struct AdaptSettings under None::<&str>;
    {
        /// The most examples to keep, as the device's learner would [default: 32, or one for each class]
        #[arg(value_name = "N")]
        examples: Option<usize> => EXAMPLES = "examples",
    }
}

/// A model that has learnt some examples.
pub struct Adaptation {
    pub model: Model,
    pub(super) shown: usize,
    pub(super) kept: usize,
    pub diagnostics: Vec<Diagnostic>,
}

/// The data is opened only once the model is known to be able to learn.
pub fn adapt<'a>(
    model: &Model,
    open: impl FnOnce() -> Result<Batches<'a>, DataError>,
    settings: &AdaptSettings,
) -> Result<Adaptation, Error> {
    let mut adapter = Adapter::new(model, settings.examples)?;
    let mut batches = open()?;
    let shown = adapter.learn_all(&mut batches)?;
    let (model, kept, mut diagnostics) = (adapter.finish()?, adapter.examples(), batches.notices());
    if model.classes().len() > kept && shown > kept {
        let warning =
            message!("there is no room for an example of every class; raise {}", Setting::EXAMPLES);
        diagnostics.push(Diagnostic::warning(warning));
    }
    Ok(Adaptation { model, shown, kept, diagnostics })
}
