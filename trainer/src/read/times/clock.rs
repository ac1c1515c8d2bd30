//! Finding a file's column of times, and its unit.

use crate::data::Result;
use crate::math::statistics::quantile;
use crate::read::sheet::non_features::{stated_unit, words};
use crate::read::sheet::{NonFeature, is_time_step, non_feature};
use crate::read::table::{Format, Opened};

/// The years 2001 to 2096, in seconds from 1970.
const DATES: std::ops::Range<f64> = 1e9..4e9;
/// The usual step is the one that this share of them stay below. Radios deliver samples in bursts, so the
/// median would be too short.
const USUAL_STEP_QUANTILE: f64 = 0.9;
/// A gap is so many times the usual step.
const GAP_FACTOR: f64 = 2.5;

/// The longest step that is no gap, among steps like these.
pub(crate) fn longest_step(steps: impl Iterator<Item = f64>) -> Option<f64> {
    let mut rises = Vec::from_iter(steps.filter(|&step| step > 0.0));
    (!rises.is_empty()).then(|| GAP_FACTOR * quantile(&mut rises, USUAL_STEP_QUANTILE))
}

/// A file's column of times.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub column: usize,
    /// Whether it holds the time since the row before.
    has_steps: bool,
    /// Whether the newest row is first.
    pub is_backward: bool,
    /// In seconds.
    pub unit: Option<f64>,
    /// Whether the unit comes only from the size of the steps.
    pub is_assumed: bool,
}

impl Clock {
    /// The times of a decoded file, which are no column of it.
    pub const DECODED: Self = Self {
        column: 0,
        has_steps: false,
        is_backward: false,
        unit: Some(1.0),
        is_assumed: false,
    };

    /// Finds the best one, and has the parser read it exactly. That must have the file's own order.
    pub fn find(opened: &mut Opened) -> Result<Option<Self>> {
        let Opened { parser, first, .. } = opened;
        if !matches!(parser.dialect.format, Format::Plain | Format::Tagged) {
            return Ok(None);
        }
        let (head, names) = (parser.parse(first)?, parser.dialect.names.clone());
        let mut clocks = Vec::new();
        for column in 0..head.width() {
            let has_steps = is_time_step(&head, &names, column);
            if has_steps || non_feature(&head, &names, column) == Some(NonFeature::Time) {
                parser.timed = Some(column);
                let words = words(names.get(column).unwrap_or_default());
                let unit = if head.is_text(column) { Some(1.0) } else { stated_unit(&words) };
                let clock = Self { column, has_steps, is_backward: false, unit, is_assumed: false };
                let ticks = parser.parse(first)?.times;
                let count = |sign: f64| {
                    clock.steps(f64::NAN, &ticks).filter(|step| sign * step > 0.0).count()
                };
                clocks
                    .extend(Self { is_backward: count(-1.0) > count(1.0), ..clock }.judged(&ticks));
            }
        }
        let doubt = |clock: &Self| (clock.unit.is_none(), clock.is_assumed, clock.has_steps);
        let best = clocks.into_iter().min_by_key(doubt);
        parser.timed = best.map(|clock| clock.column);
        Ok(best)
    }

    /// With a unit, if these ticks show one. `None` if they never advance.
    fn judged(self, ticks: &[f64]) -> Option<Self> {
        let mut steps = Vec::from_iter(self.steps(f64::NAN, ticks).filter(|&step| step > 0.0));
        let step = (!steps.is_empty()).then(|| quantile(&mut steps, 0.5))?;
        let is_date = |unit: &f64| ticks.iter().any(|tick| DATES.contains(&(tick * unit)));
        let known = self.unit.or([1e-9, 1e-6, 1e-3, 1.0].into_iter().find(is_date));
        // A step of 1 may count rows, and one of thousands may be slow or in microseconds.
        let assumed = match step {
            ..1.0 => Some(1.0),
            2.0..=1000.0 => Some(1e-3),
            _ => None,
        };
        Some(Self { unit: known.or(assumed), is_assumed: known.is_none(), ..self })
    }

    /// The ticks that lead to each row, from the `last` before them.
    pub fn steps(self, last: f64, ticks: &[f64]) -> impl Iterator<Item = f64> {
        let earlier = [last].into_iter().chain(ticks.iter().copied());
        let sign = if self.is_backward { -1.0 } else { 1.0 };
        let step = move |(&tick, last): (&f64, f64)| {
            if self.has_steps { tick } else { sign * (tick - last) }
        };
        ticks.iter().zip(earlier).map(step)
    }

    /// A whole file's ticks as times. They stay ticks if the unit is unknown.
    pub fn seconds(self, mut ticks: Vec<f64>) -> Vec<f64> {
        let mut elapsed = 0.0;
        for tick in &mut ticks {
            elapsed += if tick.is_nan() { 0.0 } else { *tick };
            *tick = self.unit.unwrap_or(1.0) * if self.has_steps { elapsed } else { *tick };
        }
        ticks
    }
}
