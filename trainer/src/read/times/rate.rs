//! What the times say: the sample rate, and where samples are missing.

use super::clock::{Clock, longest_step};
use crate::data::{DataError, Result, place};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::ReadOptions;
use crate::read::sheet::Sheet;
use crate::read::table::Opened;

/// Fewer steps than this give no rate.
const FEW_STEPS: usize = 4;
/// Rates that differ by more than this factor are refused. Sensors' own clocks differ by a few percent.
pub(crate) const REFUSED_FACTOR: f64 = 1.15;

/// A step of this many times the longest that is no gap is a pause between recordings, and no loss.
const PAUSE_FACTOR: f64 = 4.0;

/// Where samples are missing.
#[derive(Clone)]
pub(crate) struct Gap {
    /// Among the rows of all the files.
    pub row: usize,
    line: u64,
    pub seconds: f64,
}

/// How one file's samples follow each other.
#[derive(Clone, Default)]
pub(crate) struct FileTimes {
    pub name: String,
    clock: Option<(Clock, String)>,
    stated: Option<f64>,
    /// In ticks: the longest step that is no gap, and the latest time.
    longest: Option<f64>,
    last: f64,
    /// The steps that were no gaps, and their ticks.
    even_steps: usize,
    even_ticks: f64,
    /// The rows since the clock last moved, and whether it ever has.
    still: usize,
    has_ticked: bool,
    pub gaps: Vec<Gap>,
    /// The rows after a pause or a backward step, which start a new recording.
    pub pauses: Vec<usize>,
}

impl FileTimes {
    pub fn of(opened: &mut Opened) -> Result<Self> {
        let clock = Clock::find(opened)?;
        let parser = &opened.parser;
        let title = |clock: Clock| clock.column().map(|column| parser.dialect.names.title(column));
        Ok(Self {
            name: parser.name.clone(),
            clock: clock.map(|clock| (clock, title(clock).unwrap_or_default())),
            stated: parser.decoded.as_ref().and_then(|decoded| decoded.rate),
            last: f64::NAN,
            ..Self::default()
        })
    }

    /// Takes the file's next rows, which come after so many others.
    pub fn add(&mut self, sheet: &Sheet, before: usize) {
        let Some((clock, _)) = self.clock else { return };
        let steps = Vec::from_iter(clock.steps(self.last, &sheet.times));
        self.last = sheet.times.last().copied().unwrap_or(self.last);
        self.longest = self.longest.or_else(|| longest_step(steps.iter().copied()));
        // A blank line is a pause on purpose.
        let follows =
            |(row, step): &(usize, f64)| !step.is_nan() && sheet.breaks.binary_search(row).is_err();
        let longest = self.longest.unwrap_or(f64::INFINITY);
        for (row, step) in steps.into_iter().enumerate().filter(follows) {
            if step < -longest || step > PAUSE_FACTOR * longest {
                self.pauses.push(before + row);
            } else if step < 0.0 {
                // Samples may arrive a little out of order.
            } else if step > longest {
                let (line, seconds) =
                    (sheet.origins.locate(row).1, clock.unit.map(|unit| step * unit));
                self.gaps.extend(seconds.map(|seconds| Gap { row: before + row, line, seconds }));
            } else if step == 0.0 {
                self.still += 1;
            } else {
                // A coarse clock's first tick, like its last, was only partly seen.
                let rows = 1 + std::mem::take(&mut self.still);
                if std::mem::replace(&mut self.has_ticked, true) || rows == 1 {
                    self.even_steps += rows;
                    self.even_ticks += step;
                }
            }
        }
    }

    /// In samples a second.
    pub fn rate(&self) -> Option<f64> {
        let unit = self.clock.as_ref().and_then(|clock| clock.0.unit);
        let measured = unit.map(|unit| self.even_steps as f64 / (self.even_ticks * unit));
        let rate = self.stated.or(measured.filter(|_| self.even_steps >= FEW_STEPS));
        rate.filter(|&rate| (rate as f32).is_normal())
    }

    /// The rate, unless it comes from a column that merely ticks.
    pub fn sure_rate(&self) -> Option<f64> {
        self.rate().filter(|_| self.clock.as_ref().is_none_or(|clock| clock.0.is_named))
    }

    pub fn column(&self) -> Option<usize> {
        self.clock.as_ref()?.0.column()
    }

    /// Whether its clock is one of these `features` that merely ticks here, as a ramp does.
    pub fn is_a_reading(&self, features: &[usize]) -> bool {
        let ticking = self.clock.as_ref().filter(|clock| !clock.0.is_named);
        ticking.and(self.column()).is_some_and(|column| features.contains(&column))
    }

    pub fn is_newest_first(&self) -> bool {
        self.clock.as_ref().is_some_and(|clock| clock.0.is_backward)
    }

    /// Fails if the file is not at a model's rate.
    pub fn require(&self, trained: f32) -> Result<()> {
        let Some(own) = self.rate().filter(|&own| factor(own, trained.into()) > REFUSED_FACTOR)
        else {
            return Ok(());
        };
        let cause =
            format!("it is at {} Hz, and the model was trained at {trained} Hz", rounded(own));
        let ignore = message!("if its times are wrong, leave them out with {}", Setting::IGNORE);
        let error = DataError::new(cause, "record or resample at the model's rate");
        Err(error.or_try(self.column().map(|_| ignore)))
    }
}

pub(crate) fn factor(a: f64, b: f64) -> f64 {
    (a / b).max(b / a)
}

/// Whole rates such as 44,100 stay, and others keep three digits.
pub(crate) fn rounded(rate: f64) -> f32 {
    let short = format!("{rate:.2e}").parse().unwrap_or(rate);
    (if rate.fract() == 0.0 { rate } else { short }) as f32
}

/// The rate that the files share, and what to say about their times.
pub(crate) fn shared_rate(
    times: &[FileTimes],
    options: &ReadOptions,
    notices: &mut Vec<Diagnostic>,
) -> Result<Option<f32>> {
    let gaps = times.iter().flat_map(|file| file.gaps.iter().map(move |gap| (file, gap)));
    if let Some((file, longest)) = gaps.clone().max_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)) {
        let (count, seconds) = (gaps.count(), rounded(longest.seconds));
        notices.push(Diagnostic::warning(format!(
            "gaps in the times: {count} (the longest is {seconds} s, before {}); windows run \
             across them, so record again if samples were lost",
            place((&file.name, longest.line))
        )));
    }
    if let Some(rate) = options.windows.rate {
        return Ok(Some(rate as f32));
    }
    let unknown = |file: &FileTimes| match &file.clock {
        Some((Clock { unit: None, is_assumed: true, .. }, title)) => Some(title.clone()),
        _ => None,
    };
    notices.extend(times.iter().find_map(unknown).map(|title| {
        Diagnostic::note(message!(
            "the unit of {title} is unclear, so it gives no rate; pass {}",
            Setting::RATE
        ))
    }));
    let mut rates = Vec::from_iter(times.iter().filter_map(|file| Some((file.rate()?, file))));
    rates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(usual, typical)) = rates.get(rates.len().saturating_sub(1) / 2) else {
        return Ok(None);
    };
    let ends = [rates[0], rates[rates.len() - 1]];
    let (odd, file) = ends[usize::from(factor(ends[1].0, usual) >= factor(ends[0].0, usual))];
    let one = format!("{} is at {} Hz", file.name, rounded(odd));
    let other = format!("{} at {} Hz", typical.name, rounded(usual));
    let cause = format!("{one} and {other}, but a model takes one rate");
    if factor(odd, usual) > REFUSED_FACTOR {
        let pass = message!("pass {} if their times are wrong", Setting::RATE);
        let remedy = message!("leave out or resample the files that differ, or {}", pass);
        return Err(DataError::new(cause, remedy));
    }
    if let Some((Clock { unit, is_assumed: true, .. }, title)) = &typical.clock {
        let unit = if *unit == Some(1.0) { "seconds" } else { "milliseconds" };
        let note = message!("took {title} to be in {unit}; {} sets another rate", Setting::RATE);
        notices.push(Diagnostic::note(note));
    }
    Ok(Some(rounded(usual)))
}
