//! One self-contained web page about a model and its data.
//!
//! A section is a struct of plain values, and a file in `templates/` that holds its markup and its
//! sentences. [`Report::to_html`] puts the sections in order.

mod anomalies;
mod classes;
mod device;
mod drawn;
mod escape;
mod events;
mod groups;
mod headline;
mod importance;
mod labels;
mod names;
mod numbers;
mod paths;
mod plane;
mod plot;
mod sample;
mod sizes;
mod source;
mod table;
mod typical;
mod values;
mod view;

use askama::{DynTemplate, Template};

use self::device::{Bytes, Cores, Needs};
use self::drawn::DrawnRows;
use self::groups::Groups;
use self::headline::{Advice, Headline, Warnings};
use self::importance::Importance;
use self::labels::{Disagreements, Mistakes, Suspects};
use self::paths::CommonFolder;
use self::sample::Sample;
use self::sizes::Sizes;
use self::source::{Read, Source};
use self::typical::Typical;
use self::values::Predicted;
use self::view::View;
use crate::assess::Description;
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::metrics::Metrics;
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
    version: &'static str,
}

/// What a page shows. It keeps a bounded sample of the rows, however many there were.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    model: &'a Model,
    metrics: Metrics,
    source: Source<'a>,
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
            source: Source::Training { fit, summary: data.summary() },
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
        let mut sample = Sample::new(model.task(), features, classes);
        let mut mistakes = Mistakes::default();
        let metrics = model.performance_with(batches, |batch| {
            sample.add_batch(batch);
            mistakes.add_batch(model, batch)
        })?;
        let caveats = metrics.caveats(classes).into_iter().map(Diagnostic::warning);
        Ok(Self {
            model,
            metrics,
            source: Source::Evaluation { mistakes },
            diagnostics: batches.notices().into_iter().chain(caveats).collect(),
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

    /// The page. It has no script and refers to no other file.
    pub fn to_html(&self, title: &str) -> Result<String, Error> {
        let (model, metrics, about) = (self.model, &self.metrics, Description::of(self.model));
        let fit = match self.source {
            Source::Training { fit, .. } => Some(fit),
            Source::Evaluation { .. } => None,
        };
        let folder = &self.folder;
        let target = self.target.as_deref().filter(|name| !name.is_empty());
        let target = &names::shortened(target.unwrap_or("the target"));
        let said = |is_warning: bool| {
            let said = self.diagnostics.iter().filter(|said| said.is_warning() == is_warning);
            Vec::from_iter(said.map(|said| folder.removed_from(&said.to_string())))
        };
        let summary = &metrics.summary(self.rate);
        // Normal data has no classes or values to draw.
        let drawn = (model.task() != TaskKind::Anomaly)
            .then(|| DrawnRows::new(model, &self.sample, summary.confusion));

        // The answers come first, then where the model goes wrong, its size, its data and its labels.
        let mut sections: Vec<Section> = vec![
            Box::new(Headline::new(summary, fit, &about, target, folder)),
            Box::new(Needs::new(model, &about, fit.map(|fit| fit.budget))),
            Box::new(Warnings(said(true))),
        ];
        sections.extend(fit.and_then(Advice::new).map(boxed));
        // Each task has its own drawing.
        match metrics {
            Metrics::Classes(confusion) => sections.extend(classes::sections(confusion)),
            Metrics::Values(residuals) => sections.push(boxed(Predicted::new(residuals, target))),
            Metrics::Events(detections) => {
                sections.extend(events::sections(detections, summary, self.rate, folder))
            }
            Metrics::Anomalies(alarms) => {
                sections.push(boxed(anomalies::Scores::new(alarms, &about, fit.is_some())))
            }
        }
        if let Some(drawn) = drawn.as_ref().filter(|_| model.task() != TaskKind::Events) {
            sections.push(boxed(View::new(model, drawn, target)?));
        }
        sections.extend(Groups::new(summary, folder).map(boxed));
        sections.extend(fit.and_then(|fit| Sizes::new(fit, summary, target)).map(boxed));
        if let Some(suspects) = self.suspects {
            sections.push(boxed(Suspects::new(model.task(), suspects, summary, folder)));
        } else if let Source::Evaluation { mistakes } = &self.source
            && matches!(model.task(), TaskKind::Classification | TaskKind::Regression)
        {
            sections.push(boxed(Disagreements::new(mistakes, summary)));
        }
        sections.extend(drawn.as_ref().and_then(|drawn| Typical::new(model, drawn)).map(boxed));
        sections.extend(about.window.as_ref().map(Importance::new).map(boxed));
        sections.extend([boxed(Bytes::new(&about)), boxed(Cores::new(model))]);
        sections.push(boxed(Read {
            source: &self.source,
            notices: said(false),
            rows: summary.count,
            counted: summary.counted,
            about: &about,
        }));
        Ok(Page { title, sections, version: env!("CARGO_PKG_VERSION") }.to_string())
    }
}

fn boxed<'a>(section: impl DynTemplate + 'a) -> Section<'a> {
    Box::new(section)
}
