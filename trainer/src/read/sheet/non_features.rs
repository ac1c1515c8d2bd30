//! Which columns are no features: times, IDs and columns with nothing in them.
//!
//! Dropping a real feature does more harm than keeping a clock, so a name that a reading could also
//! have (`time`, `t`, `index`, `id`) counts only when the values agree.

use itertools::Itertools;

use super::cell::is_date_or_time;
use super::{Names, Sheet, is_in};
use crate::data::folded;

const CLOCKS: &str = "timestamp datetime date millis micros nanos unixtime datum zeitstempel";
const MAYBE_CLOCKS: &str = "time t ts ms us sec secs seconds milliseconds elapsed uptime epoch \
                            epoc tick ticks zeit temps tiempo";
const IDS: &str = "id uuid unnamed0 rownames subject participant user session filename";
const MAYBE_IDS: &str =
    "index idx i n no nr row sample seq sequence counter frame packet serial record";
/// Seconds from 1970 to 2001. A time above it is a date.
const EPOCH: f32 = 1e9;
/// The rows that are looked at for a trend.
const TREND_ROWS: usize = 100_000;
/// A clock's steps may differ by this share.
const JITTER: f32 = 0.25;
/// A column of any name is a clock if it takes so many steps, and this share of them are the usual one.
const LEAST_TICKS: usize = 30;
const REGULAR_SHARE: f64 = 0.9;

/// The words for each unit, and its seconds.
const UNITS: [(&str, f64); 5] = [
    ("ns nanos nanoseconds", 1e-9),
    ("us µs μs usec micros microseconds", 1e-6),
    ("ms msec millis milliseconds", 1e-3),
    ("s sec secs seconds", 1.0),
    ("min minutes", 60.0),
];

/// The seconds of the unit in a column's name.
pub(crate) fn stated_unit(words: &[String]) -> Option<f64> {
    UNITS.iter().find(|unit| words.iter().any(|word| is_in(unit.0, word))).map(|unit| unit.1)
}

/// Why a column is no feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NonFeature {
    Time,
    /// The time since the row before.
    Step,
    Id,
    Empty,
    /// The same text in every row.
    Constant,
}

impl NonFeature {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Time => "it is a time or a row count, which gives the class away",
            Self::Step => "it is the time between samples, and no reading",
            Self::Id => "it is an ID, which gives the class away",
            Self::Empty => "it is empty",
            Self::Constant => "it has the same text in every row",
        }
    }
}

/// How a column's numbers move from row to row within a recording.
struct Trend {
    steps: usize,
    rises: usize,
    falls: usize,
    /// Rises of about the same size as the one before.
    even: usize,
    /// Rises of about the usual size.
    regular: usize,
    whole: bool,
    least: f32,
    /// As a share of the rows.
    distinct: f64,
}

impl Trend {
    fn of(sheet: &Sheet, column: usize) -> Self {
        let values: Vec<f32> = sheet.column(column).take(TREND_ROWS).collect();
        let present = || values.iter().copied().filter(|value| !value.is_nan());
        let continues =
            |row: &usize| sheet.origins.locate(row - 1).0 == sheet.origins.locate(*row).0;
        let mut changes: Vec<f32> =
            (1..values.len()).filter(continues).map(|row| values[row] - values[row - 1]).collect();
        // A log may have its newest row first.
        if changes
            .iter()
            .map(|change| (change.partial_cmp(&0.0)).map_or(0, |sign| sign as i64))
            .sum::<i64>()
            < 0
        {
            changes.iter_mut().for_each(|change| *change = -*change);
        }
        let rises = Vec::from_iter(
            changes.iter().copied().filter(|&change| change > 0.0).sorted_by(f32::total_cmp),
        );
        let usual = rises.get(rises.len() / 2).copied().unwrap_or(f32::NAN);
        let is_even =
            |pair: &&[f32]| pair[0] > 0.0 && (pair[1] - pair[0]).abs() <= JITTER * pair[0];
        Self {
            steps: changes.len(),
            rises: rises.len(),
            regular: rises.iter().filter(|&&rise| (rise - usual).abs() <= JITTER * usual).count(),
            falls: changes.iter().filter(|&&change| change < 0.0).count(),
            even: changes.windows(2).filter(is_even).count(),
            whole: present().all(|value| value.fract() == 0.0),
            least: present().fold(f32::INFINITY, f32::min),
            distinct: present().map(f32::to_bits).unique().count() as f64 / values.len() as f64,
        }
    }

    fn share(&self, count: usize) -> f64 {
        count as f64 / self.steps.max(1) as f64
    }

    /// Runs forward, though it may stand still or restart now and then.
    fn advances(&self) -> bool {
        self.rises > 0 && self.falls * 6 <= self.rises
    }

    /// Rises on nearly every row.
    fn counts(&self) -> bool {
        self.share(self.rises) >= 0.85
    }

    /// Counts as no sorted measurement does: in even steps, or through whole numbers without a tie.
    fn ticks(&self) -> bool {
        self.steps >= 8
            && (self.share(self.even + 1) >= 0.8 || self.whole && self.rises == self.steps)
    }

    /// Long whole numbers that hardly repeat.
    fn has_codes(&self) -> bool {
        self.steps >= 30 && self.whole && self.least >= 10_000.0 && self.distinct >= 0.9
    }
}

/// The words of a name, in lower case: `sampleID` and `Time (ms)` have two each.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.extend(c.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Why the column should be left out, if it should.
pub(crate) fn non_feature(sheet: &Sheet, names: &Names, column: usize) -> Option<NonFeature> {
    let cells = &sheet.columns[column];
    if cells.missing == sheet.rows {
        return Some(NonFeature::Empty);
    }
    let name = names.get(column).unwrap_or_default();
    let (whole_name, words) = (folded(name), words(name));
    let is = |list: &str| is_in(list, &whole_name);
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let starts = |list: &str| words.first().is_some_and(|word| is_in(list, word));
    let named_id = is(IDS) || words.last().is_some_and(|word| word == "id");
    let unnamed_first = column == 0 && whole_name.is_empty();

    if sheet.is_text(column) {
        let text = cells.first_text.as_ref().map_or("", |first| &first.1);
        let spellings = sheet.words(column).map_or(0, |words| words.spellings.len());
        let unique = sheet.words(column).is_some_and(|w| w.overflowed() || spellings == sheet.rows);
        // `9.81 m/s²` is a reading with a unit, and must be reported.
        let reading =
            text.starts_with(|c: char| !c.is_alphabetic()) || text.contains(['.', ':', '=']);
        let names_rows = column == 0 && unique && sheet.rows >= 8 && !reading;
        return if is_date_or_time(text) || is(CLOCKS) {
            Some(NonFeature::Time)
        } else if named_id || is(MAYBE_IDS) || names_rows {
            Some(NonFeature::Id)
        } else {
            (spellings == 1 && sheet.rows > 1).then_some(NonFeature::Constant)
        };
    } else if is(CLOCKS) || starts("timestamp") {
        return Some(NonFeature::Time);
    }
    let maybe_clock = has(CLOCKS) || has("time elapsed uptime epoch");
    let short_clock = starts(MAYBE_CLOCKS);
    let is_count = |word: &String| is_in(MAYBE_IDS, word) || word.starts_with("num");
    let maybe_id = !words.is_empty() && words.iter().all(is_count);
    if !(maybe_clock || short_clock || named_id || unnamed_first || maybe_id) {
        return None;
    }
    let trend = Trend::of(sheet, column);
    let dated = trend.least >= EPOCH;
    let leads = starts("time") && words.len() <= 2;
    if maybe_clock && (dated || trend.ticks() || leads && trend.advances())
        || short_clock && (dated || trend.ticks())
        || unnamed_first && (trend.ticks() || dated && trend.falls * 6 <= trend.rises)
    {
        Some(NonFeature::Time)
    } else if trend.whole && (named_id || maybe_id && trend.counts())
        || unnamed_first && trend.whole && names.get(0).is_some()
        || unnamed_first && trend.has_codes() && trend.share(trend.rises) >= 0.7
    {
        Some(NonFeature::Id)
    } else {
        None
    }
}

/// Whether the column is the time from one sample to the next. In a table, that may well be a feature.
pub(crate) fn is_time_step(sheet: &Sheet, names: &Names, column: usize) -> bool {
    let words = words(names.get(column).unwrap_or_default());
    let is_unit = |word: &String| UNITS.iter().any(|unit| is_in(unit.0, word));
    let is_time = |word: &String| is_in("t dt time", word) || is_unit(word);
    let is_step = |word: &String| is_in("delta dt interval period step diff", word);
    let is_named = words.iter().any(is_step)
        && words.iter().any(is_time)
        && words.iter().all(|word| is_step(word) || is_time(word));
    let is_compound = words.len() == 1 && is_in("deltat deltatime timestep timedelta", &words[0]);
    if !is_named && !is_compound {
        return false;
    }
    let present = sheet.column(column).take(TREND_ROWS).filter(|step| !step.is_nan());
    let mut steps = Vec::from_iter(present);
    steps.sort_by(f32::total_cmp);
    // Most steps are alike, and none goes back.
    let quartile = |number: usize| steps[steps.len() * number / 4];
    !steps.is_empty() && steps[0] >= 0.0 && quartile(3) < 3.0 * quartile(1)
}

/// Whether the column moves as no reading does, whatever it is called: one way, in equal steps.
pub(crate) fn ticks_evenly(sheet: &Sheet, column: usize) -> bool {
    // Most columns turn within their first few rows, which spares a wide table the rest.
    let first =
        sheet.column(column).take(LEAST_TICKS).tuple_windows().map(|(a, b)| a.partial_cmp(&b));
    let is_one_way = first.dedup().count() <= 5;
    is_one_way && {
        let trend = Trend::of(sheet, column);
        trend.steps >= LEAST_TICKS
            && trend.share(trend.regular) >= REGULAR_SHARE
            && trend.falls * LEAST_TICKS <= trend.rises
    }
}

/// Whether a first column that is kept looks enough like an ID to be mentioned.
pub(crate) fn first_is_doubtful(sheet: &Sheet) -> bool {
    Trend::of(sheet, 0).has_codes()
}
