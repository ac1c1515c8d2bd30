//! One self-contained web page about a model and its data.

mod device;
mod html;
mod labels;
mod plane;
mod plot;
mod quality;
mod sample;
mod view;

use self::html::{Page, Text};
use self::labels::Mistakes;
use self::sample::Sample;
use crate::data::{Dataset, Notice};
use crate::read::Batches;
use crate::{Error, Evaluation, Fit, Model, Performance, Suspect};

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
    /// Present if the figures are from training's own validation.
    fit: Option<&'a Fit>,
    /// Lines about what was read.
    read: Vec<String>,
    sample: Sample,
    mistakes: Option<Mistakes>,
    suspects: Option<&'a [Suspect]>,
}

impl<'a> Report<'a> {
    /// A report on a model that was just fitted to `data`. Accuracy against bytes needs
    /// [`Params::sweep`](crate::Params::sweep), if the fit had a budget.
    pub fn of_training(fit: &'a Fit, data: &Dataset) -> Self {
        Self {
            model: &fit.model,
            performance: fit.performance.clone(),
            evaluation: fit.validation.clone(),
            fit: Some(fit),
            read: data.summary().lines().map(String::from).collect(),
            sample: Sample::of(data),
            mistakes: None,
            suspects: None,
        }
    }

    /// Scores the labelled rows of `batches`, as [`Model::evaluate`] does, and reports on that.
    pub fn of_evaluation(model: &'a Model, batches: &mut Batches) -> Result<Self, Error> {
        let (features, classes) = (model.runtime().features(), model.runtime().classes());
        let (mut sample, mut mistakes) = (Sample::new(features, classes), Mistakes::default());
        let performance = model.performance_with(batches, |batch| {
            sample.add_batch(batch);
            mistakes.add_batch(model, batch)
        })?;
        let evaluation = Evaluation::of(performance.clone());
        let noun = if model.runtime().window().is_some() { "windows" } else { "rows" };
        let read = vec![format!("{} labelled {noun} of {features} readings", evaluation.rows())];
        let mistakes = Some(mistakes);
        let report = Self {
            model,
            performance,
            evaluation,
            fit: None,
            read,
            sample,
            mistakes,
            suspects: None,
        };
        Ok(report.with_notices(&batches.notices()))
    }

    /// Adds what the reader skipped or filled in.
    pub fn with_notices(mut self, notices: &[Notice]) -> Self {
        self.read.extend(notices.iter().map(|notice| format!("Note: {notice}")));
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
        let (mut page, about) = (Page::new(title), self.model.describe());
        quality::headline(&mut page, &self.evaluation, &about, self.fit.is_some());
        for warning in self.fit.iter().flat_map(|fit| &fit.warnings) {
            page.add(format_args!("<p class=warning>Warning: {}</p>", Text(&warning.to_string())));
        }
        view::draw(&mut page, self.model, &self.sample)?;
        quality::details(&mut page, &self.evaluation);
        if let Some(fit) = self.fit {
            quality::against_bytes(&mut page, &fit.sweep, about.bytes);
        }
        device::bytes(&mut page, &about);
        device::cores(&mut page, self.model);
        let classes = match &self.evaluation {
            Evaluation::Classes(confusion) => confusion.classes(),
            Evaluation::Values(_) => &[],
        };
        if let Some(suspects) = self.suspects {
            labels::audited(&mut page, suspects, classes.is_empty());
        } else if let Some(mistakes) = &self.mistakes {
            mistakes.draw(&mut page, classes);
        }
        page.section("What was read", "", |page| {
            self.read.iter().for_each(|line| page.add(format_args!("<p>{}</p>", Text(line))));
            if let Some(fit) = self.fit {
                page.add("<p>Training chose");
                for (flag, value) in &fit.choices {
                    page.add(format_args!(" <code>{flag} {}</code>", Text(value)));
                }
                page.add("</p>");
            }
        });
        Ok(page.finish())
    }
}
