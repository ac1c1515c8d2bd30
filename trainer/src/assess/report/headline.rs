//! Whether the model will work: the main figure, and the others that the terminal prints.

use askama::Template;

use super::numbers::{Count, Digits, Percent};
use super::paths::CommonFolder;
use crate::assess::Description;
use crate::metrics::Summary;
use crate::metrics::figure::{Figure, Phrase, Prominence, Quantity};
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult};

#[derive(Template)]
#[template(path = "headline.html")]
pub(super) struct Headline<'a> {
    lines: Vec<Line>,
    rows: Count,
    counted: Option<&'static str>,
    is_in_target_units: bool,
    /// Present if the figures are from training's own validation.
    fit: Option<&'a FitResult>,
    /// With what was held out.
    estimate: Option<(&'a AccuracyEstimate, String)>,
    about: &'a Description,
    /// What a regression estimates.
    target: &'a str,
}

struct Line {
    value: String,
    meaning: &'static [Phrase],
    baseline: Option<String>,
    is_lead: bool,
}

impl<'a> Headline<'a> {
    pub fn new(
        summary: &Summary,
        fit: Option<&'a FitResult>,
        about: &'a Description,
        target: &'a str,
        folder: &CommonFolder,
    ) -> Self {
        let estimate = fit.and_then(|fit| fit.estimate.as_ref());
        let value = |figure: &Figure| Digits::of(summary).figure(figure, summary.count);
        let is_shown = |figure: &&Figure| {
            !figure.meaning.is_empty()
                && (fit.is_none() || figure.prominence != Prominence::Evaluation)
        };
        let line = |figure: &Figure| {
            Some(Line {
                value: value(figure)?,
                meaning: figure.meaning,
                baseline: figure.baseline.as_deref().and_then(value),
                // What to expect leads, where training has said it.
                is_lead: figure.prominence == Prominence::Lead && estimate.is_none(),
            })
        };
        let figures = summary.figures.iter().chain(&summary.timed);
        Self {
            lines: figures.filter(is_shown).filter_map(line).collect(),
            rows: Count(summary.count),
            counted: summary.counted,
            is_in_target_units: matches!(summary.main.value, Some(Quantity::Error(_))),
            estimate: estimate.map(|estimate| (estimate, folder.removed_from(&estimate.held_out))),
            fit,
            about,
            target,
        }
    }
}

#[derive(Template)]
#[template(path = "warnings.html")]
pub(super) struct Warnings(pub Vec<String>);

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
