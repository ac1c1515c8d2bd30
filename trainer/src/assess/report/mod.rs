//! One self-contained web page about a model and its data.
//!
//! A section is a struct, and a file in `templates/` that holds its markup and its sentences.
//! [`Report::to_html`] puts the sections in order.

mod classes;
mod device;
mod drawn;
pub(super) mod escape;
mod events;
mod headline;
mod labels;
mod mistakes;
pub(super) mod names;
mod numbers;
mod plane;
mod plot;
mod sample;
mod scatter;
mod sizes;
mod table;
mod thresholds;
mod typical;
mod view;

use askama::{DynTemplate, Template};

use self::device::{Bytes, Cores, Needs};
use self::drawn::DrawnRows;
use self::events::Kinds;
use self::headline::{Advice, Baseline, Headline, Warnings};
use self::labels::{Disagreements, Suspects, WorstRows};
use self::mistakes::Mistakes;
use self::names::CommonFolder;
use self::numbers::{Digits, Percent};
use self::sample::Sample;
use self::scatter::{Predicted, Scores};
use self::sizes::Sizes;
use self::table::Groups;
use self::thresholds::Thresholds;
use self::typical::Typical;
use self::view::View;
use super::recordings::{Excerpt, Excerpts};
use super::{OutOfRange, RangeTally};
use crate::assess::Description;
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::metrics::{Metrics, Summary};
use crate::model::Model;
use crate::read::Batches;
use crate::search::FitResult;
use crate::search::objective::SuspectLabel;
use crate::settings::TaskKind;

type Section<'a> = Box<dyn DynTemplate + 'a>;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    sections: Vec<Section<'a>>,
    /// Whether it holds the plots of `check`, which have scripts.
    has_plots: bool,
}

/// What the sections share.
struct Context<'a> {
    model: &'a Model,
    about: Description,
    summary: Summary<'a>,
    digits: Digits,
    /// Present if the figures are from training's own validation.
    fit: Option<&'a FitResult>,
    /// What a regression estimates.
    target: String,
    folder: &'a CommonFolder,
    /// In samples a second.
    rate: Option<f64>,
}

#[derive(Template)]
#[template(path = "importance.html")]
struct Importance {
    lines: Vec<(Percent, String)>,
    remarks: Vec<String>,
}

#[derive(Template)]
#[template(path = "read.html")]
struct Read<'a> {
    page: &'a Context<'a>,
    data_summary: &'a str,
    notices: Vec<String>,
}

/// What a page shows. It keeps a bounded sample of the rows, however many there were.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    model: &'a Model,
    metrics: Metrics,
    /// `None` in an evaluation.
    fit: Option<&'a FitResult>,
    /// What training read.
    data_summary: String,
    /// What an evaluation met.
    worst_rows: WorstRows,
    excerpts: Vec<Excerpt>,
    /// The lines of any comparison with a baseline.
    pub(crate) baseline: Vec<String>,
    pub(crate) out_of_range: OutOfRange,
    diagnostics: Vec<Diagnostic>,
    sample: Sample,
    suspects: Option<&'a [SuspectLabel]>,
    folder: CommonFolder,
    /// The name of the label's column.
    target: Option<String>,
    /// In samples a second.
    rate: Option<f64>,
}

impl<'a> Report<'a> {
    /// A report on a model that was just fitted to `data`, with what the reader said of that and what
    /// an [`audit`](crate::task::audit) found. Accuracy against bytes needs
    /// [`Params::sweep`](crate::settings::Params::sweep), if the fit had a budget.
    pub fn of_training(
        fit: &'a FitResult,
        data: &Dataset,
        diagnostics: &[Diagnostic],
        suspects: Option<&'a [SuspectLabel]>,
    ) -> Self {
        Self {
            model: &fit.model,
            metrics: fit.validation.clone(),
            fit: Some(fit),
            data_summary: data.summary(),
            worst_rows: WorstRows::default(),
            excerpts: Vec::new(),
            baseline: Vec::new(),
            out_of_range: OutOfRange::default(),
            diagnostics: diagnostics.iter().chain(&fit.warnings).cloned().collect(),
            sample: Sample::of(data),
            folder: CommonFolder::of(data.origins.files.iter().map(String::as_str)),
            target: data.schema.target.clone(),
            rate: fit.model.sample_rate().map(f64::from),
            suspects,
        }
    }

    /// Scores the labelled rows of `batches`, and reports on that. `rate` is in samples a second.
    pub fn of_evaluation(
        model: &'a Model,
        batches: &mut Batches,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let (features, classes) = (model.runtime().input_len(), model.runtime().classes());
        let mut sample = Sample::new(model.task(), classes);
        let (mut worst_rows, sound) = (WorstRows::default(), model.sound());
        let (mut range, mut excerpts) = (RangeTally::default(), Excerpts::new(model));
        let metrics = model.performance_with(batches, |batch, batches| {
            range.add(model, batch)?;
            if let Some(excerpts) = &mut excerpts {
                return excerpts.add(batch, batches);
            }
            sample.add_batch(batch, features, sound.as_ref());
            worst_rows.add_batch(model, batch)
        })?;
        let out_of_range = range.finish(model);
        let far = Vec::from_iter(out_of_range.warning());
        Ok(Self {
            model,
            diagnostics: [far, batches.notices(), metrics.caveats(classes)].concat(),
            out_of_range,
            metrics,
            fit: None,
            data_summary: String::new(),
            worst_rows,
            excerpts: excerpts.map_or(Vec::new(), |excerpts| excerpts.finish(batches)),
            baseline: Vec::new(),
            folder: CommonFolder::of(batches.files()),
            target: batches.target_name().map(String::from),
            rate,
            sample,
            suspects: None,
        })
    }

    /// The figures that the page shows.
    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    /// The page. It refers to no other file, and only its plots of mistaken events have a script.
    pub fn to_html(&self, title: &str) -> Result<String, Error> {
        let (model, fit, folder, task) = (self.model, self.fit, &self.folder, self.model.task());
        let target = self.target.as_deref().filter(|name| !name.is_empty());
        let target = names::shortened(target.unwrap_or("the target"));
        let (summary, mut about) = (self.metrics.summary(self.rate), model.describe());
        if let Some(window) = &mut about.window {
            window.sample_rate = window.sample_rate.or(self.rate);
        }
        let digits = Digits(summary.decimals.unwrap_or(0));
        let page = &Context { model, about, summary, digits, fit, target, folder, rate: self.rate };
        let said = |is_warning: bool| {
            let said = self.diagnostics.iter().filter(|said| said.is_warning() == is_warning);
            Vec::from_iter(said.map(|said| folder.removed_from(&said.to_string())))
        };
        // Normal data has no classes or values to draw.
        let drawn = (task != TaskKind::Anomaly).then(|| DrawnRows::new(page, &self.sample));

        // The answers come first, then where the model goes wrong, its size, its data and its labels.
        let mut sections =
            vec![boxed(Headline { page }), boxed(Needs::new(page)), boxed(Warnings(said(true)))];
        sections.extend((!self.baseline.is_empty()).then(|| boxed(Baseline(&self.baseline))));
        sections.extend(fit.and_then(Advice::new).map(boxed));
        match &self.metrics {
            Metrics::Classes(confusion) => sections.extend(classes::sections(confusion)),
            Metrics::Values(residuals) => sections.push(boxed(Predicted::new(page, residuals))),
            Metrics::Events(found) => {
                let mistakes =
                    fit.is_none().then(|| Mistakes::of_events(page, found, &self.excerpts));
                sections.extend(mistakes.map(boxed));
                sections.push(boxed(Kinds::new(page, found)));
                sections.extend(Thresholds::new(found, self.rate).map(boxed));
            }
            Metrics::Anomalies(alarms) => {
                let listed = fit.is_none().then(|| Mistakes::of_anomalies(page, &alarms.episodes));
                sections.extend(listed.map(boxed));
                sections.push(boxed(Scores::new(page, alarms)));
            }
        }
        if let Some(drawn) = drawn.as_ref().filter(|_| task != TaskKind::Events) {
            sections.push(boxed(View::new(model, drawn, &page.target)?));
        }
        sections.extend(Groups::new(page).map(boxed));
        sections.extend(Sizes::new(page).map(boxed));
        if let Some(suspects) = self.suspects {
            sections.push(boxed(Suspects::new(page, suspects)));
        } else if fit.is_none() && matches!(task, TaskKind::Classification | TaskKind::Regression) {
            sections.push(boxed(Disagreements::new(page, &self.worst_rows)));
        }
        sections.extend(drawn.as_ref().and_then(|drawn| Typical::new(model, drawn)).map(boxed));
        if let Some(window) = &page.about.window {
            let lines =
                window.summary().into_iter().map(|(share, words)| (Percent::new(share), words));
            sections.push(boxed(Importance { lines: lines.collect(), remarks: window.remarks() }));
        }
        sections.extend([boxed(Bytes { about: &page.about }), boxed(Cores::new(model))]);
        sections.push(boxed(Read { page, data_summary: &self.data_summary, notices: said(false) }));
        Ok(Page { title, sections, has_plots: !self.excerpts.is_empty() }.to_string())
    }
}

fn boxed<'a>(section: impl DynTemplate + 'a) -> Section<'a> {
    Box::new(section)
}
