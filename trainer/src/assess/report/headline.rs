//! Whether the model will work: the main figure, and the others that the terminal prints.

use askama::Template;

use super::Context;
use super::numbers::{Count, Percent};
use crate::assess::comparison;
use crate::metrics::figure::{Figure, Prominence, Quantity};
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult};

#[derive(Template)]
#[template(path = "headline.html")]
pub(super) struct Headline<'a> {
    pub page: &'a Context<'a>,
}

struct Line {
    value: String,
    meaning: String,
    baseline: Option<String>,
    is_lead: bool,
}

impl Headline<'_> {
    fn estimate(&self) -> Option<&AccuracyEstimate> {
        self.page.fit?.estimate.as_ref()
    }

    fn lines(&self) -> Vec<Line> {
        let Context { summary, digits, fit, about, .. } = self.page;
        let inputs = if about.window.is_some() { "windows" } else { "rows" };
        let value = |figure: &Figure| digits.figure(figure, summary.count);
        let line = |figure: &Figure| {
            Some(Line {
                value: value(figure)?,
                meaning: figure.meaning.replace("{inputs}", inputs),
                baseline: figure.baseline.as_deref().and_then(value),
                // Training's estimate leads, if there is one.
                is_lead: figure.prominence == Prominence::Lead && self.estimate().is_none(),
            })
        };
        let finding = |[value, meaning]: [String; 2]| Line {
            value,
            meaning,
            baseline: None,
            is_lead: self.estimate().is_none(),
        };
        let shown = summary
            .figures
            .iter()
            .filter(|figure| fit.is_none() || figure.prominence != Prominence::Evaluation);
        let figures = shown.filter(|figure| !figure.meaning.is_empty()).filter_map(line);
        summary.findings.iter().cloned().map(finding).chain(figures).collect()
    }

    /// An evaluation's. Training has its estimate.
    fn range(&self) -> Option<String> {
        let Context { model, summary, fit, .. } = self.page;
        fit.is_none().then(|| comparison::in_words(&comparison::intervals(model, summary)))?
    }
}

#[derive(Template)]
#[template(path = "warnings.html")]
pub(super) struct Warnings(pub Vec<String>);

/// The lines of a comparison with a baseline, the verdict first.
#[derive(Template)]
#[template(path = "baseline.html")]
pub(super) struct Baseline<'a>(pub &'a [String]);

/// What would make the model better.
#[derive(Template)]
#[template(path = "advice.html")]
pub(super) struct Advice<'a> {
    advice: &'a [String],
    /// The accuracy on a new group before and after a device has learnt from it.
    gain: Option<[Percent; 2]>,
}

impl<'a> Advice<'a> {
    pub fn new(fit: &'a FitResult) -> Option<Self> {
        let advice = fit.estimate.as_ref().map_or(&[][..], |estimate| &estimate.advice);
        let whole = |AdaptationResult { before, after, .. }| [before, after].map(Percent::whole);
        (!advice.is_empty() || fit.adaptation.is_some())
            .then(|| Self { advice, gain: fit.adaptation.map(whole) })
    }
}
