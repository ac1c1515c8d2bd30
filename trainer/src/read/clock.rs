//! What a column of times says: the sample rate, and where samples are missing.

use super::ReadOptions;
use super::dialect::Format;
use super::parser::Parser;
use super::roles::{self, Aside};
use super::sheet::Sheet;
use super::text::Block;
use crate::data::DataError;
use crate::data::error::place;
use crate::diagnostic::Diagnostic;
use crate::math::statistics::quantile;

/// The words for each unit, and its seconds.
const UNITS: [(&[&str], f64); 5] = [
    (&["ns", "nanos", "nanoseconds"], 1e-9),
    (&["us", "µs", "μs", "usec", "micros", "microseconds"], 1e-6),
    (&["ms", "msec", "millis", "milliseconds"], 1e-3),
    (&["s", "sec", "secs", "seconds"], 1.0),
    (&["min", "minutes"], 60.0),
];
/// The years 2001 to 2096, in seconds from 1970.
const DATES: std::ops::Range<f64> = 1e9..4e9;
/// A gap is so many times the step that nine in ten stay below. Radios deliver samples in bursts.
const GAP: (f64, f64) = (2.5, 0.9);
/// Fewer steps than this give no rate.
const FEW_STEPS: usize = 4;
/// Rates that differ by more than these factors get a warning, and are refused.
const UNLIKE: [f64; 2] = [1.1, 1.3];

/// The seconds of the unit in a column's name.
pub(super) fn stated_unit(words: &[String]) -> Option<f64> {
    let is_named = |unit: &&(&[&str], f64)| words.iter().any(|word| unit.0.contains(&&**word));
    UNITS.iter().find(is_named).map(|unit| unit.1)
}

/// The longest step that is no gap, among steps like these.
pub(super) fn longest_step(steps: impl Iterator<Item = f64>) -> Option<f64> {
    let mut rises = Vec::from_iter(steps.filter(|&step| step > 0.0));
    (!rises.is_empty()).then(|| GAP.0 * quantile(&mut rises, GAP.1))
}

/// A file's column of times.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub column: usize,
    /// Whether it holds the time since the row before.
    has_steps: bool,
    /// In seconds.
    pub unit: Option<f64>,
    /// Whether the unit comes only from the size of the steps.
    is_assumed: bool,
}

impl Clock {
    /// Finds the best one, and has `parser` read it exactly. The parser must have the file's own order.
    pub fn find(parser: &mut Parser, first: &Block) -> Result<Option<Self>, DataError> {
        if !matches!(parser.dialect.format, Format::Plain | Format::Tagged) {
            return Ok(None);
        }
        let (head, names, mut clocks) =
            (parser.parse(first)?, parser.dialect.names.clone(), Vec::new());
        for column in 0..head.width() {
            let has_steps = roles::is_time_step(&head, &names, column);
            if has_steps || roles::aside(&head, &names, column) == Some(Aside::Time) {
                parser.timed = Some(column);
                let words = roles::words(names.get(column).unwrap_or_default());
                let unit = if head.is_text(column) { Some(1.0) } else { stated_unit(&words) };
                let clock = Self { column, has_steps, unit, is_assumed: false };
                clocks.extend(clock.judged(&parser.parse(first)?.times));
            }
        }
        let best = clocks
            .into_iter()
            .min_by_key(|clock| (clock.unit.is_none(), clock.is_assumed, clock.has_steps));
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
    fn steps(self, last: f64, ticks: &[f64]) -> impl Iterator<Item = f64> {
        let earlier = [last].into_iter().chain(ticks.iter().copied());
        ticks
            .iter()
            .zip(earlier)
            .map(move |(&tick, last)| if self.has_steps { tick } else { tick - last })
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

/// Where samples are missing.
pub(super) struct Gap {
    /// Among the rows of all the files.
    pub row: usize,
    line: u64,
    seconds: f64,
}

/// How one file's samples follow each other.
pub(super) struct Pace {
    name: String,
    clock: Option<(Clock, String)>,
    stated: Option<f64>,
    /// In ticks: the longest step that is no gap, and the latest time.
    longest: Option<f64>,
    last: f64,
    /// The steps that were no gaps, and their ticks.
    even: (usize, f64),
    /// The rows since the clock last moved, and whether it ever has.
    still: usize,
    has_ticked: bool,
    pub gaps: Vec<Gap>,
}

impl Pace {
    pub fn of(parser: &mut Parser, first: &Block) -> Result<Self, DataError> {
        let clock = match &parser.decoded {
            Some(_) => {
                Some(Clock { column: 0, has_steps: false, unit: Some(1.0), is_assumed: false })
            }
            None => Clock::find(parser, first)?,
        };
        Ok(Self {
            name: parser.name.clone(),
            clock: clock.map(|clock| (clock, parser.dialect.names.title(clock.column))),
            stated: parser.decoded.as_ref().and_then(|decoded| decoded.rate),
            longest: None,
            last: f64::NAN,
            even: (0, 0.0),
            still: 0,
            has_ticked: false,
            gaps: Vec::new(),
        })
    }

    /// Takes the file's next rows, which come after so many others.
    pub fn add(&mut self, sheet: &Sheet, before: usize) {
        let Some((clock @ Clock { unit: Some(unit), .. }, _)) = self.clock else { return };
        let steps = Vec::from_iter(clock.steps(self.last, &sheet.times));
        self.last = sheet.times.last().copied().unwrap_or(self.last);
        self.longest = self.longest.or_else(|| longest_step(steps.iter().copied()));
        // A clock may restart, and a blank line is a pause on purpose.
        let follows =
            |&(row, step): &(usize, f64)| step >= 0.0 && sheet.breaks.binary_search(&row).is_err();
        for (row, step) in steps.into_iter().enumerate().filter(follows) {
            if self.longest.is_some_and(|longest| step > longest) {
                let line = sheet.origins.locate(row).1;
                self.gaps.push(Gap { row: before + row, line, seconds: step * unit });
            } else if step == 0.0 {
                self.still += 1;
            } else {
                // A coarse clock's first tick, like its last, was only partly seen.
                let rows = 1 + std::mem::take(&mut self.still);
                if std::mem::replace(&mut self.has_ticked, true) || rows == 1 {
                    self.even = (self.even.0 + rows, self.even.1 + step);
                }
            }
        }
    }

    /// In samples a second.
    pub fn rate(&self) -> Option<f64> {
        let ((steps, ticks), unit) =
            (self.even, self.clock.as_ref().and_then(|clock| clock.0.unit));
        let measured = unit.map(|unit| steps as f64 / (ticks * unit));
        self.stated
            .or(measured.filter(|_| steps >= FEW_STEPS))
            .filter(|&rate| (rate as f32).is_normal())
    }

    /// A warning, if the file is not at a model's rate.
    pub fn against(&self, trained: f32) -> Option<Diagnostic> {
        let own = self.rate().filter(|&own| factor(own, trained.into()) > UNLIKE[0])?;
        Some(Diagnostic::warning(format!(
            "{} is at {} Hz and the model was trained at {trained} Hz, so its answers may be wrong; record at the model's rate",
            self.name,
            rounded(own)
        )))
    }
}

fn factor(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

/// Whole rates such as 44,100 stay, and others keep three digits.
fn rounded(rate: f64) -> f32 {
    let short = format!("{rate:.2e}").parse().unwrap_or(rate);
    (if rate.fract() == 0.0 { rate } else { short }) as f32
}

/// The rate that the files share, and what to say about their times.
pub(super) fn settle(
    paces: &[Pace],
    options: &ReadOptions,
    notices: &mut Vec<Diagnostic>,
) -> Result<Option<f32>, DataError> {
    let gaps = paces.iter().flat_map(|pace| pace.gaps.iter().map(move |gap| (pace, gap)));
    if let Some((pace, longest)) = gaps.clone().max_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)) {
        notices.push(Diagnostic::warning(format!(
            "gaps in the times: {} (the longest is {} s, before {}); windows run across them, so record again if samples were lost",
            gaps.count(), rounded(longest.seconds), place((&pace.name, longest.line))
        )));
    }
    if let Some(rate) = options.rate {
        return Ok(Some(rate as f32));
    }
    let mut rates = Vec::from_iter(paces.iter().filter_map(|pace| Some((pace.rate()?, pace))));
    rates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(usual, typical)) = rates.get(rates.len().saturating_sub(1) / 2) else {
        return Ok(None);
    };
    let ends = [rates[0], rates[rates.len() - 1]];
    let (odd, file) = ends[usize::from(factor(ends[1].0, usual) >= factor(ends[0].0, usual))];
    let cause = format!(
        "{} is at {} Hz and {} at {} Hz, but a model takes one rate",
        file.name,
        rounded(odd),
        typical.name,
        rounded(usual)
    );
    if factor(odd, usual) > UNLIKE[1] {
        let remedy =
            "leave out or resample the files that differ, or pass --rate if their times are wrong";
        return Err(DataError::new(cause, remedy));
    } else if factor(odd, usual) > UNLIKE[0] {
        notices.push(Diagnostic::warning(cause));
    }
    if let Some((Clock { unit, is_assumed: true, .. }, title)) = &typical.clock {
        let unit = if *unit == Some(1.0) { "seconds" } else { "milliseconds" };
        notices.push(Diagnostic::note(format!(
            "took {title} to be in {unit}; --rate sets another rate"
        )));
    }
    Ok(Some(rounded(usual)))
}
