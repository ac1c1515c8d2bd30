//! Where the labels are, when the user has not said.

use super::{LabelSource, PathPart};
use crate::data::{DataError, MAX_CLASSES, Result, Words, classes};
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::ReadOptions;
use crate::read::sheet::{Names, NonFeature, Sheet, non_feature};
use crate::read::source::Source;
use crate::settings::TaskKind;

/// More whole numbers than this in an unnamed first column are readings.
const FEW_CODES: usize = 30;
/// More than this in a column that nothing marks as the label are a quantity.
pub(crate) const MANY_CODES: usize = 100;
/// Two flags exclude each other if chance would have set both in so many rows, and none has.
const BY_CHANCE: usize = 5;

fn anomaly_hint() -> Message {
    message!("if all the rows are normal, pass {}", TaskKind::Anomaly)
}

/// What a column would be like as the label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LabelKind {
    Words,
    /// This many different numbers, each used often enough to be a class.
    Codes(usize),
    /// Measurements, or one value throughout.
    Other,
}

impl LabelKind {
    pub fn of(sheet: &Sheet, column: usize) -> Self {
        let Some(words) = sheet.words(column) else { return Self::Other };
        let numbers: Vec<f64> = words.spellings.iter().filter_map(|s| classes::number(s)).collect();
        if words.spellings.len() < 2 || words.overflowed() {
            return Self::Other;
        }
        if sheet.is_text(column) || numbers.is_empty() {
            return Self::Words;
        }
        let (count, whole) = (numbers.len(), numbers.iter().all(|number| number.fract() == 0.0));
        let repeated = match whole {
            true => count <= 3 || count * 3 <= sheet.rows,
            false => count <= 12 && count * 8 <= sheet.rows,
        };
        if count > 1 && repeated { Self::Codes(count) } else { Self::Other }
    }
}

pub(crate) struct LabelGuess<'a> {
    pub sheet: &'a Sheet,
    pub names: &'a Names,
    pub sources: &'a [Source],
    /// The columns that no flag or role has taken, in order.
    pub free: &'a [usize],
}

impl LabelGuess<'_> {
    pub fn label(
        &self,
        options: &ReadOptions,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<LabelSource> {
        let (Some(&first), Some(&last)) = (self.free.first(), self.free.last()) else {
            let remedy = message!("check {}, or use {}", Setting::IGNORE, Setting::KEEP);
            return Err(DataError::new("no columns are left", remedy));
        };
        if options.task == TaskKind::Regression {
            return Ok(LabelSource::Column(last));
        }
        let kind = |column| LabelKind::of(self.sheet, column);
        if options.task == TaskKind::Anomaly {
            // Words name the machine's states. With none, no column is a label.
            let is_word = |word: &String| !word.starts_with(|c| "0123456789+-.".contains(c));
            let are_words = |all: &Words| !all.overflowed() && all.spellings.iter().all(is_word);
            let names_states = |&column: &usize| {
                self.sheet.is_text(column) && self.sheet.words(column).is_some_and(are_words)
            };
            // An archive starts each line with its class's number, which is no sample.
            let is_whole = |column| self.sheet.column(column).all(|value| value.fract() == 0.0);
            let has_code = options.files.channels.is_some() && is_whole(first) && !is_whole(last);
            let is_flag = |column: &usize| self.free.contains(column) && self.is_flag(*column);
            let flag = self.names.health_flags().into_iter().find(is_flag);
            let states = self.free.iter().copied().rfind(names_states);
            let column = flag.or(states).or(has_code.then_some(first));
            return Ok(column.map_or(LabelSource::Path(PathPart::File), LabelSource::Column));
        }
        let end = self.sheet.width() - 1;
        let one_word = non_feature(self.sheet, self.names, end) == Some(NonFeature::Constant);
        let path_part = PathPart::guess(self.sources);
        let likely = self.names.likely_labels().into_iter().find(|&column| {
            // Beside file names that are classes, a 0/1 column is a feature whatever it is called.
            let flag = path_part.is_some() && kind(column) == LabelKind::Codes(2);
            self.free.contains(&column) && kind(column) != LabelKind::Other && !flag
        });
        let is_text =
            |&column: &usize| self.sheet.is_text(column) && kind(column) == LabelKind::Words;
        let text = self.free.iter().copied().rfind(is_text);
        let last_has_codes = matches!(kind(last), LabelKind::Codes(count) if count <= MANY_CODES);
        let last_is_rival = || last_has_codes && self.is_rival(last);
        let column = match (likely, text, path_part) {
            (None, Some(column), _) if last_is_rival() => return Err(self.either(column, last)),
            (Some(column), ..) | (_, Some(column), _) => column,
            (.., Some(part)) => {
                if last_is_rival() {
                    notices.push(self.paths_over(last, part)?);
                }
                return Ok(LabelSource::Path(part));
            }
            // Events tell the user what is wrong with one label.
            _ if one_word && options.task == TaskKind::Events => end,
            // One class throughout is reported as that, not mended by taking another column.
            _ if one_word => return Err(not_classes(self.sheet, self.names, end)),
            _ if kind(last) == LabelKind::Words => last,
            _ => self.by_position(first, last, last_has_codes, notices)?,
        };
        self.require_one_column(column)?;
        Ok(LabelSource::Column(column))
    }

    fn is_flag(&self, column: usize) -> bool {
        self.sheet.column(column).all(|cell| cell == 0.0 || cell == 1.0)
    }

    /// Fails if the label is one of a 0/1 column for each class: it is never 1 together with its neighbour.
    fn require_one_column(&self, label: usize) -> Result<()> {
        let ones = |column| self.sheet.column(column).filter(|&cell| cell == 1.0).count();
        let excludes = |&other: &usize| {
            other.abs_diff(label) == 1
                && self.is_flag(label)
                && self.is_flag(other)
                && ones(label) * ones(other) >= BY_CHANCE * self.sheet.rows
                && self.sheet.column(label).zip(self.sheet.column(other)).all(|(a, b)| a * b == 0.0)
        };
        let Some(other) = self.free.iter().copied().find(excludes) else { return Ok(()) };
        let [a, b] = [other.min(label), other.max(label)].map(|column| self.names.title(column));
        let cause = format!("{a} and {b} look like a column of 0 and 1 for each class");
        let remedy =
            message!("give one label column that names the class, or pass {}", self.setting(label));
        Err(DataError::new(cause, remedy))
    }

    /// Says that the paths were preferred to a `rival` column. Fails if they only number the files.
    fn paths_over(&self, rival: usize, part: PathPart) -> Result<Diagnostic> {
        let (title, setting, word) = (self.names.title(rival), self.setting(rival), part.word());
        if part.is_serial(self.sources) {
            let cause = format!("the label could be {title} or the {word} names");
            let remedy = message!("pass {} or {}", setting, Setting::LABEL.set_to(word));
            return Err(DataError::new(cause, remedy));
        }
        let taken = format!("the classes are the {word} names and {title} is a feature");
        Ok(Diagnostic::note(message!("{taken}; if it is the label, pass {}", setting)))
    }

    fn by_position(
        &self,
        first: usize,
        last: usize,
        last_has_codes: bool,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<usize> {
        // Behind an ID, the first free column is a candidate only if the last is none.
        let first_has_codes =
            first != last && self.is_rival(first) && (first == 0 || !last_has_codes);
        let named = !self.names.all().is_empty();
        let (title, setting) = (self.names.title(first), self.setting(first));
        let regression = TaskKind::Regression;
        let mut note = |text: Message| notices.push(Diagnostic::note(text));
        match (first_has_codes, last_has_codes) {
            (true, true) if named => {
                let took = "took the last column as the label";
                note(message!("{took}; if it is {title}, pass {}", setting));
                Ok(last)
            }
            (true, true) if !self.first_is_a_reading(first, last) => Err(self.either(first, last)),
            (_, true) => Ok(last),
            (true, false) if named && self.names.may_be_label(first) => Ok(first),
            (true, false) if named => {
                let doubt = format!("{title} may or may not be the label");
                let cause = format!("the last column holds a quantity, and {doubt}");
                let estimate = message!("{} to estimate the last column", regression);
                let remedy = message!("pass {}, or {}; {}", setting, estimate, anomaly_hint());
                Err(DataError::new(cause, remedy))
            }
            (true, false) => {
                let took = format!("took {title} as the label, since the last holds a quantity");
                note(message!("{took}; {} estimates that instead", regression));
                Ok(first)
            }
            (false, false) => Err(not_classes(self.sheet, self.names, last)),
        }
    }

    fn range(&self, column: usize) -> (f32, f32) {
        let start = (f32::INFINITY, f32::NEG_INFINITY);
        let values = self.sheet.column(column);
        values.fold(start, |(low, high), value| (low.min(value), high.max(value)))
    }

    /// Whether a column of numbers looks enough like class codes to challenge another choice.
    fn is_rival(&self, column: usize) -> bool {
        let LabelKind::Codes(count) = LabelKind::of(self.sheet, column) else { return false };
        let (low, high) = self.range(column);
        count <= FEW_CODES && low >= -1.0 && (count <= 3 || high <= 2.0 * count as f32)
    }

    /// Whether the first column is on the same scale as its neighbour while the last stands apart:
    /// it has far fewer values, or a range that no other column has.
    fn first_is_a_reading(&self, first: usize, last: usize) -> bool {
        let kinds = (LabelKind::of(self.sheet, first), LabelKind::of(self.sheet, last));
        let (start, end) = (self.range(first), self.range(last));
        let fewer =
            matches!(kinds, (LabelKind::Codes(many), LabelKind::Codes(few)) if many > 2 * few);
        let unique = || {
            first + 2 < last
                && start == self.range(first + 2)
                && (first..last).all(|other| self.range(other) != end)
        };
        start == self.range(first + 1) && end != self.range(last - 1) && (fewer || unique())
    }

    /// What makes a column the label.
    fn setting(&self, column: usize) -> Message {
        Setting::LABEL.set_to(self.names.argument(column))
    }

    fn either(&self, one: usize, other: usize) -> DataError {
        let names = self.names;
        let cause = format!("the label could be {} or {}", names.title(one), names.title(other));
        DataError::new(cause, message!("pass {} or {}", self.setting(one), self.setting(other)))
    }
}

/// The error for a column that would be the label if it held classes.
pub(crate) fn not_classes(sheet: &Sheet, names: &Names, column: usize) -> DataError {
    let words = sheet.words(column);
    let name = message!("name the label column with {}", Setting::LABEL);
    let elsewhere = message!("{}, or give one file for each class; {}", name, anomaly_hint());
    let error = match words.map_or(0, |words| words.spellings.len()) {
        1 => DataError::new("every row has the same value, so there is only one class", elsewhere),
        _ if sheet.is_text(column) => classes::too_many(),
        count => {
            let is_counted = words.is_some_and(|words| !words.overflowed());
            let count = if is_counted { count.to_string() } else { "thousands of".into() };
            let classes = format!("classes (of which the limit is {MAX_CLASSES})");
            DataError::new(
                format!("{count} different numbers look like a quantity, not like {classes}"),
                message!("pass {} to estimate it, {}", TaskKind::Regression, elsewhere),
            )
        }
    };
    error.in_column(names.title(column))
}
