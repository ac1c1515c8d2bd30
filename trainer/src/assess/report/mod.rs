//! One self-contained web page about a model and its data.
//!
//! A section is a struct of plain values, and a file in `templates/` that holds its markup and its
//! sentences. [`Report::to_html`] puts the sections in order.

mod anomalies;
mod classes;
mod clues;
mod device;
mod escape;
mod events;
mod grouped;
mod headline;
mod labels;
mod names;
mod numbers;
mod paths;
mod people;
mod plane;
mod plot;
mod sample;
mod sizes;
mod source;
mod typical;
mod values;
mod view;

use askama::{DynTemplate, Template};

use self::clues::Clues;
use self::device::{Bytes, Cores, Needs};
use self::grouped::Grouped;
use self::headline::{Advice, Headline, Warnings};
use self::labels::{Disagreements, Mistakes, Suspects};
use self::numbers::Digits;
use self::paths::Shared;
use self::people::Groups;
use self::sample::Sample;
use self::sizes::Sizes;
use self::source::{Read, Source};
use self::typical::Typical;
use self::values::Predicted;
use self::view::View;
use crate::assess::SuspectLabel;
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::metrics::Metrics;
use crate::model::Model;
use crate::read::Batches;
use crate::search::FitResult;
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
///
/// ```no_run
/// use tinytwin::read::{self, ReadOptions};
/// use tinytwin::{Params, Report};
///
/// let (data, notices) = read::read(&["log.csv".into()], &ReadOptions::default())?;
/// let fit = Params::default().fit(&data)?;
/// let page = Report::of_training(&fit, &data).with_notices(&notices).to_html("pump.model")?;
/// # Ok::<(), tinytwin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    model: &'a Model,
    performance: Metrics,
    source: Source<'a>,
    notices: Vec<Diagnostic>,
    sample: Sample,
    suspects: Option<&'a [SuspectLabel]>,
    shared: Shared,
    /// The name of the label's column.
    target: Option<String>,
    /// In samples a second.
    rate: Option<f64>,
}

impl<'a> Report<'a> {
    /// A report on a model that was just fitted to `data`. Accuracy against bytes needs
    /// [`Params::sweep`](crate::settings::Params::sweep), if the fit had a budget.
    pub fn of_training(fit: &'a FitResult, data: &Dataset) -> Self {
        Self {
            model: &fit.model,
            performance: fit.validation.clone(),
            source: Source::Training { fit, summary: data.summary() },
            notices: Vec::new(),
            sample: Sample::of(data),
            shared: Shared::of(data.origins.files.iter().map(String::as_str)),
            target: data.schema.target.clone(),
            rate: fit.model.sample_rate().map(f64::from),
            suspects: None,
        }
    }

    /// Scores the labelled rows of `batches`, and reports on that.
    pub fn of_evaluation(model: &'a Model, batches: &mut Batches) -> Result<Self, Error> {
        let (features, classes) = (model.runtime().input_len(), model.runtime().classes());
        let mut sample = Sample::new(model.task(), features, classes);
        let mut mistakes = Mistakes::default();
        let performance = model.performance_with(batches, |batch| {
            sample.add_batch(batch);
            mistakes.add_batch(model, batch)
        })?;
        let caveats = performance.caveats(classes).into_iter().map(Diagnostic::warning);
        Ok(Self {
            model,
            performance,
            source: Source::Evaluation { mistakes },
            notices: batches.notices().into_iter().chain(caveats).collect(),
            shared: Shared::of(batches.files()),
            target: batches.target_name().map(String::from),
            rate: model.sample_rate().map(f64::from),
            sample,
            suspects: None,
        })
    }

    /// Adds what the reader skipped or filled in.
    pub fn with_notices(mut self, notices: &[Diagnostic]) -> Self {
        self.notices.extend_from_slice(notices);
        self
    }

    /// Gives events' false alarms and delays in time, at this many samples a second and not the model's own.
    pub fn with_rate(mut self, rate: Option<f64>) -> Self {
        self.rate = rate.or(self.rate);
        self
    }

    /// Lists the first of the rows that [`audit`](crate::assess::audit) found.
    pub fn with_suspects(mut self, suspects: &'a [SuspectLabel]) -> Self {
        self.suspects = Some(suspects);
        self
    }

    /// The figures that the page shows.
    pub fn performance(&self) -> &Metrics {
        &self.performance
    }

    /// The page. It has no script and refers to no other file.
    pub fn to_html(&self, title: &str) -> Result<String, Error> {
        let (model, performance, about) = (self.model, &self.performance, self.model.describe());
        let fit = match self.source {
            Source::Training { fit, .. } => Some(fit),
            Source::Evaluation { .. } => None,
        };
        let shared = &self.shared;
        let target = self.target.as_deref().filter(|name| !name.is_empty());
        let target = &names::shortened(target.unwrap_or("the target"));
        let said = |is_warning: bool| {
            let notices =
                self.notices.iter().filter(move |notice| notice.is_warning() == is_warning);
            notices.map(|notice| shared.without(&notice.to_string()))
        };
        let warnings = fit.iter().flat_map(|fit| &fit.warnings).map(ToString::to_string);
        // Normal data has no classes or values to draw.
        let grouped = (model.task() != TaskKind::Anomaly)
            .then(|| Grouped::new(model, &self.sample, performance));

        // The answers come first, then where the model goes wrong, its size, its data and its labels.
        let mut sections: Vec<Section> = vec![
            Box::new(Headline::new((performance, fit), (&about, target), self.rate, shared)),
            Box::new(Needs::new(model, &about, fit.map(|fit| fit.budget))),
            Box::new(Warnings(said(true).chain(warnings).collect())),
        ];
        sections.extend(fit.and_then(Advice::new).map(boxed));
        let mut digits = None;
        match performance {
            Metrics::Classes(confusion) => sections.extend(classes::sections(confusion)),
            Metrics::Values(residuals) => {
                digits = Some(Digits::of(residuals));
                sections.push(boxed(Predicted::new(residuals, target)));
            }
            Metrics::Events(detections) => {
                sections.extend(events::sections(detections, self.rate, shared))
            }
            Metrics::Anomalies(alarms) => {
                sections.push(boxed(anomalies::Scores::new(alarms, &about, fit.is_some())))
            }
        }
        if let Some(grouped) = grouped.as_ref().filter(|_| model.task() != TaskKind::Events) {
            sections.push(boxed(View::new(model, grouped, target)?));
        }
        sections.extend(Groups::new(performance, digits, shared).map(boxed));
        sections.extend(fit.and_then(|fit| Sizes::new(fit, target)).map(boxed));
        if let Some(suspects) = self.suspects {
            sections.push(boxed(Suspects::new(model.task(), suspects, digits, shared)));
        } else if let Source::Evaluation { mistakes } = &self.source
            && matches!(model.task(), TaskKind::Classification | TaskKind::Regression)
        {
            sections.push(boxed(Disagreements::new(mistakes, performance)));
        }
        sections
            .extend(grouped.as_ref().and_then(|grouped| Typical::new(model, grouped)).map(boxed));
        sections.extend(about.window.as_ref().map(Clues::new).map(boxed));
        sections.extend([boxed(Bytes::new(&about)), boxed(Cores::new(model))]);
        let (source, notices, rows) = (&self.source, said(false).collect(), performance.rows());
        sections.push(boxed(Read { source, notices, rows, about: &about }));
        Ok(Page { title, sections, version: env!("CARGO_PKG_VERSION") }.to_string())
    }
}

fn boxed<'a>(section: impl DynTemplate + 'a) -> Section<'a> {
    Box::new(section)
}
