//! Finding a file's column of times, and its unit.

use crate::data::Result;
use crate::math::statistics::quantile;
use crate::read::sheet::non_features::{stated_unit, ticks_evenly, words};
use crate::read::sheet::{NonFeature, is_time_step, non_feature};
use crate::read::table::{Format, Opened, Times};

/// The years 2001 to 2096, in seconds from 1970.
const DATES: std::ops::Range<f64> = 1e9..4e9;
/// The usual step is the one that this share of them stay below. Radios deliver samples in bursts, so the
/// median would be too short.
const USUAL_STEP_QUANTILE: f64 = 0.9;
/// A gap is so many times the usual step.
const GAP_FACTOR: f64 = 2.5;
/// Steps of a clock with no unit that are taken as milliseconds. A step of 1 may count rows, and one of
/// thousands may be slow or in microseconds.
const MILLISECONDS: std::ops::RangeInclusive<f64> = 2.0..=1000.0;

/// A serial monitor has stamped one of so many lines.
const STAMPED_LINES: usize = 50;

/// The longest step that is no gap, among steps like these.
pub(crate) fn longest_step(steps: impl Iterator<Item = f64>) -> Option<f64> {
    let mut rises = Vec::from_iter(steps.filter(|&step| step > 0.0));
    (!rises.is_empty()).then(|| GAP_FACTOR * quantile(&mut rises, USUAL_STEP_QUANTILE))
}

/// A file's column of times.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub times: Times,
    /// Whether its name or its form says that it is one. Any other merely ticks, as a sweep may.
    pub is_named: bool,
    /// Whether it holds the time since the row before.
    has_steps: bool,
    /// Whether the newest row is first.
    pub is_backward: bool,
    /// In seconds.
    pub unit: Option<f64>,
    /// Whether the unit, or the lack of one, comes only from the size of the steps.
    pub is_assumed: bool,
}

impl Clock {
    /// The times of a decoded file or of a serial monitor, which are no column.
    pub const STAMPS: Self = Self {
        times: Times::Stamps,
        is_named: true,
        has_steps: false,
        is_backward: false,
        unit: Some(1.0),
        is_assumed: false,
    };

    /// Finds the best one, and has the parser read it exactly. That must have the file's own order.
    pub fn find(opened: &mut Opened) -> Result<Option<Self>> {
        let Opened { parser, first, .. } = opened;
        if !matches!(parser.dialect.format, Format::Plain | Format::Tagged) {
            return Ok(parser.decoded.is_some().then_some(Self::STAMPS));
        }
        let (head, names) = (parser.parse(first)?, parser.dialect.names.clone());
        let of_column = |column: usize| {
            let (has_steps, kind) =
                (is_time_step(&head, &names, column), non_feature(&head, &names, column));
            let is_named = has_steps || kind == Some(NonFeature::Time);
            let words = words(names.get(column).unwrap_or_default());
            let unit = if head.is_text(column) { Some(1.0) } else { stated_unit(&words) };
            let clock =
                Self { times: Times::Column(column), is_named, has_steps, unit, ..Self::STAMPS };
            (is_named || kind.is_none() && ticks_evenly(&head, column)).then_some(clock)
        };
        let has_stamps =
            first.stamped_lines().take(STAMPED_LINES).any(|(_, line)| !line.0.is_empty());
        let mut clocks = Vec::new();
        for clock in
            (0..head.width()).filter_map(of_column).chain(has_stamps.then_some(Self::STAMPS))
        {
            parser.timed = Some(clock.times);
            let ticks = parser.parse(first)?.times;
            let count =
                |sign: f64| clock.steps(f64::NAN, &ticks).filter(|step| sign * step > 0.0).count();
            clocks.extend(Self { is_backward: count(-1.0) > count(1.0), ..clock }.judged(&ticks));
        }
        // A monitor stamps lines as they arrive, which is not when they were sampled.
        let doubt = |clock: &Self| {
            let is_stamps = clock.times == Times::Stamps;
            (clock.unit.is_none(), is_stamps, !clock.is_named, clock.is_assumed, clock.has_steps)
        };
        let best = clocks.into_iter().min_by_key(doubt);
        parser.timed = best.map(|clock| clock.times);
        Ok(best)
    }

    pub fn column(self) -> Option<usize> {
        if let Times::Column(column) = self.times { Some(column) } else { None }
    }

    /// With a unit, if these ticks show one. `None` if they never advance.
    fn judged(self, ticks: &[f64]) -> Option<Self> {
        let mut steps = Vec::from_iter(self.steps(f64::NAN, ticks).filter(|&step| step > 0.0));
        let step = (!steps.is_empty()).then(|| quantile(&mut steps, 0.5))?;
        let is_date = |unit: &f64| ticks.iter().any(|tick| DATES.contains(&(tick * unit)));
        // Some minutes of microseconds look like a date in seconds, with hours between the samples.
        let is_likely = |&unit: &f64| step * unit <= *MILLISECONDS.end();
        let dated = [1e-9, 1e-6, 1e-3, 1.0].into_iter().find(is_date).filter(is_likely);
        let assumed =
            if step < 1.0 { Some(1.0) } else { MILLISECONDS.contains(&step).then_some(1e-3) };
        let is_assumed = self.unit.is_none() && dated.is_none_or(|unit| step * unit > 1.0);
        let counts_rows = self.unit.or(dated).is_none() && step == 1.0;
        Some(Self {
            unit: self.unit.or(dated).or(assumed),
            is_assumed: is_assumed && !counts_rows,
            ..self
        })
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
