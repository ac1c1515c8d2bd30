//! What the command and the Python package both do. Nothing here prints: each of them opens its own
//! data, and shows the results and the diagnostics in its own way.

mod export;

pub use export::{Export, ExportSettings, Format};

use super::destination::Destination;
use crate::adapt::Adapter;
use crate::assess::{OutOfRange, RangeTally, Report, recordings};
use crate::check::Findings;
use crate::data::{DataError, Dataset};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::progress::Progress;
use crate::read::{Batches, Coverage};
use crate::search::FitResult;
use crate::settings::{Params, TaskKind, hertz, settings};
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

#[derive(clap::Args)]
pub struct EvalSettings {
    /// For events, the samples in a second, which gives false alarms an hour and delays in seconds
    /// [default: the model's]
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
    pub diagnostics: Vec<Diagnostic>,
    /// The figures stand even if their page could not be written.
    pub written: anyhow::Result<()>,
}

impl Evaluation {
    /// Fails if most of the input was out of range, since the figures then say nothing of the model.
    pub fn check_range(&self) -> Result<(), Error> {
        Ok(self.out_of_range.check()?)
    }
}

pub fn evaluate(
    model: &Model,
    mut batches: Batches,
    settings: &EvalSettings,
    page: Option<&Page>,
) -> Result<Evaluation, Error> {
    let rate = settings.rate.or(model.sample_rate().map(f64::from));
    let (metrics, out_of_range, written) = match page {
        None => {
            let mut range = RangeTally::default();
            let metrics = model.performance_with(&mut batches, |batch| range.add(model, batch))?;
            (metrics, range.finish(model), Ok(()))
        }
        Some(page) => {
            let report = Report::of_evaluation(model, &mut batches, rate)?;
            (report.metrics().clone(), report.out_of_range.clone(), page.write(&report))
        }
    };
    let mut diagnostics = [metrics.caveats(model.runtime().classes()), batches.notices()].concat();
    diagnostics.extend(out_of_range.warning().filter(|_| !out_of_range.is_most()));
    Ok(Evaluation {
        metrics,
        coverage: batches.coverage(),
        out_of_range,
        rate,
        diagnostics,
        written,
    })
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
