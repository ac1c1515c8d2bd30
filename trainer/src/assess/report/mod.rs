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
mod numbers;
mod outlook;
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
use self::device::{Bytes, Cores};
use self::grouped::Grouped;
use self::headline::Headline;
use self::labels::{Disagreements, Mistakes, Suspects};
use self::outlook::{Expectation, Groups};
use self::sample::Sample;
use self::sizes::Sizes;
use self::source::{Read, Source};
use self::typical::Typical;
use self::values::Predicted;
use self::view::View;
use crate::data::{Dataset, Notice};
use crate::read::Batches;
use crate::{Error, Evaluation, Fit, Model, Performance, Suspect, Task};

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
/// use tinytwin::data::{self, ReadOptions};
/// use tinytwin::{Params, Report};
///
/// let (data, notices) = data::read(&["log.csv".into()], &ReadOptions::default())?;
/// let fit = Params::default().fit(&data)?;
/// let page = Report::of_training(&fit, &data).with_notices(&notices).to_html("pump.model")?;
/// # Ok::<(), tinytwin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report<'a> {
    model: &'a Model,
    performance: Performance,
    /// The same figures, for [`Self::evaluation`] to lend.
    evaluation: Evaluation,
    source: Source<'a>,
    notices: Vec<Notice>,
    sample: Sample,
    suspects: Option<&'a [Suspect]>,
}

impl<'a> Report<'a> {
    /// A report on a model that was just fitted to `data`. Accuracy against bytes needs
    /// [`Params::sweep`](crate::Params::sweep), if the fit had a budget.
    pub fn of_training(fit: &'a Fit, data: &Dataset) -> Self {
        Self {
            model: &fit.model,
            performance: fit.performance.clone(),
            evaluation: Evaluation::of(fit.performance.clone()),
            source: Source::Training { fit, summary: data.summary() },
            notices: Vec::new(),
            sample: Sample::of(data),
            suspects: None,
        }
    }

    /// Scores the labelled rows of `batches`, as [`Model::evaluate`] does, and reports on that.
    pub fn of_evaluation(model: &'a Model, batches: &mut Batches) -> Result<Self, Error> {
        let (features, classes) = (model.runtime().features(), model.runtime().classes());
        let mut sample = Sample::new(model.task(), features, classes);
        let mut mistakes = Mistakes::default();
        let performance = model.performance_with(batches, |batch| {
            sample.add_batch(batch);
            mistakes.add_batch(model, batch)
        })?;
        let caveats = match &performance {
            Performance::Events(detections) => detections.caveats(classes),
            _ => Vec::new(),
        };
        Ok(Self {
            model,
            evaluation: Evaluation::of(performance.clone()),
            performance,
            source: Source::Evaluation { mistakes },
            notices: batches
                .notices()
                .into_iter()
                .chain(caveats.into_iter().map(Notice::note))
                .collect(),
            sample,
            suspects: None,
        })
    }

    /// Adds what the reader skipped or filled in.
    pub fn with_notices(mut self, notices: &[Notice]) -> Self {
        self.notices.extend_from_slice(notices);
        self
    }

    /// Lists the first of the rows that [`audit`](crate::audit) found.
    pub fn with_suspects(mut self, suspects: &'a [Suspect]) -> Self {
        self.suspects = Some(suspects);
        self
    }

    /// The figures that the page shows.
    pub fn performance(&self) -> &Performance {
        &self.performance
    }

    /// [`performance`](Self::performance), as an [`Evaluation`].
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// The page. It has no script and refers to no other file.
    pub fn to_html(&self, title: &str) -> Result<String, Error> {
        let (model, performance, about) = (self.model, &self.performance, self.model.describe());
        let fit = match self.source {
            Source::Training { fit, .. } => Some(fit),
            Source::Evaluation { .. } => None,
        };
        // Normal data has no classes or values to draw.
        let grouped = (model.task() != Task::Anomaly).then(|| Grouped::new(model, &self.sample));
        let mut sections: Vec<Section> = vec![Box::new(Headline::new(performance, &about, fit))];
        if let Some(outlook) = fit.and_then(|fit| fit.outlook.as_ref()) {
            sections.push(Box::new(Expectation(outlook)));
        }
        if let Some(groups) = Groups::new(performance) {
            sections.push(Box::new(groups));
        }
        if let Some(typical) = grouped.as_ref().and_then(|grouped| Typical::new(model, grouped)) {
            sections.push(Box::new(typical));
        }
        if let Some(window) = &about.window {
            sections.push(Box::new(Clues::new(window)));
        }
        if let Some(grouped) = grouped.as_ref().filter(|_| model.task() != Task::Events) {
            sections.push(Box::new(View::new(model, grouped)?));
        }
        match performance {
            Performance::Classes(confusion) => sections.extend(classes::sections(confusion)),
            Performance::Values(residuals) => sections.push(Box::new(Predicted::new(residuals))),
            Performance::Events(detections) => sections.extend(events::sections(detections)),
            Performance::Anomalies(alarms) => {
                sections.insert(1, Box::new(anomalies::Scores::new(alarms, &about, fit.is_some())))
            }
        }
        if let Some(sizes) = fit.and_then(Sizes::new) {
            sections.push(Box::new(sizes));
        }
        sections.push(Box::new(Bytes::new(&about)));
        sections.push(Box::new(Cores::new(model)));
        if let Some(suspects) = self.suspects {
            sections.push(Box::new(Suspects::new(model.task(), suspects)));
        } else if let Source::Evaluation { mistakes } = &self.source
            && matches!(model.task(), Task::Classification | Task::Regression)
        {
            sections.push(Box::new(Disagreements::new(mistakes, performance)));
        }
        let (source, notices, rows) = (&self.source, &self.notices, performance.rows());
        sections.push(Box::new(Read { source, notices, rows, about: &about }));
        Ok(Page { title, sections, version: env!("CARGO_PKG_VERSION") }.to_string())
    }
}
