//! Where the labels are, when the user has not said.

use super::names::Names;
use super::naming::Naming;
use super::roles::Aside;
use super::sheet::Sheet;
use super::source::Source;
use super::{ReadOptions, roles};
use crate::data::{DataError, classes};
use crate::diagnostic::Diagnostic;

/// More whole numbers than this in an unnamed first column are readings.
const FEW_CODES: usize = 30;
/// More than this in a column that nothing marks as the label are a quantity.
pub(super) const MANY_CODES: usize = 100;
const ANOMALY: &str = "if all the rows are normal, pass --task anomaly";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Column(usize),
    Path(Naming),
}

/// The label that a flag, a list of the files or a column's name settles before any row is read.
pub(super) fn stated(
    names: &Names,
    options: &ReadOptions,
    source: &Source,
) -> Result<Option<Label>, DataError> {
    let Some(wanted) = &options.label else {
        if source.class.is_some() {
            return Ok(Some(Label::Path(Naming::Stated)));
        }
        let mut taken = names.find_all(&options.ignore);
        taken.extend(names.find_all(&options.keep));
        taken.extend(options.group.iter().filter_map(|group| names.find(group)));
        return Ok(names.labels().into_iter().find(|c| !taken.contains(c)).map(Label::Column));
    };
    match Naming::parse(wanted) {
        Some(naming) if names.find(wanted).is_none() => Ok(Some(Label::Path(naming))),
        _ => Ok(Some(Label::Column(names.require("--label", wanted)?))),
    }
}

/// What a column would be like as the label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Words,
    /// This many different numbers, each used often enough to be a class.
    Codes(usize),
    /// Measurements, or one value throughout.
    Other,
}

impl Kind {
    pub fn of(sheet: &Sheet, column: usize) -> Self {
        let Some(words) = &sheet.columns[column].words else { return Self::Other };
        let numbers: Vec<f64> = words.spellings.iter().filter_map(|s| classes::number(s)).collect();
        if words.spellings.len() < 2 || words.overflowed() {
            return Self::Other;
        }
        if sheet.is_text(column) || numbers.is_empty() {
            return Self::Words;
        }
        let (count, whole) = (numbers.len(), numbers.iter().all(|number| number.fract() == 0.0));
        let repeated = if whole {
            count <= 3 || count * 3 <= sheet.rows
        } else {
            count <= 12 && count * 8 <= sheet.rows
        };
        if count > 1 && repeated { Self::Codes(count) } else { Self::Other }
    }
}

pub(super) struct Guess<'a> {
    pub sheet: &'a Sheet,
    pub names: &'a Names,
    pub sources: &'a [Source],
    /// The columns that no flag or role has taken, in order.
    pub free: &'a [usize],
}

impl Guess<'_> {
    pub fn label(
        &self,
        options: &ReadOptions,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Label, DataError> {
        let (Some(&first), Some(&last)) = (self.free.first(), self.free.last()) else {
            return Err(DataError::new("no columns are left", "check --ignore, or use --keep"));
        };
        if options.regression {
            return Ok(Label::Column(last));
        }
        let kind = |column| Kind::of(self.sheet, column);
        if options.anomaly {
            // Words name the machine's states. With none, no column is a label.
            let is_words = |&column: &usize| {
                self.sheet.is_text(column)
                    && self.sheet.columns[column].words.as_ref().is_some_and(|words| {
                        words.spellings.iter().all(|word| {
                            !word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
                        }) && !words.overflowed()
                    })
            };
            // An archive starts each line with its class's number, which is no sample.
            let is_whole = |column| self.sheet.column(column).all(|value| value.fract() == 0.0);
            let has_code = options.channels.is_some() && is_whole(first) && !is_whole(last);
            return Ok(self
                .free
                .iter()
                .copied()
                .rfind(is_words)
                .or(has_code.then_some(first))
                .map_or(Label::Path(Naming::File), Label::Column));
        }
        let end = self.sheet.width() - 1;
        let one_word = roles::aside(self.sheet, self.names, end) == Some(Aside::Constant);
        let naming = Naming::guess(self.sources);
        let likely = self.names.likely_labels().into_iter().find(|&column| {
            // Beside file names that are classes, a 0/1 column is a feature whatever it is called.
            let flag = naming.is_some() && kind(column) == Kind::Codes(2);
            self.free.contains(&column) && kind(column) != Kind::Other && !flag
        });
        let is_text = |&column: &usize| self.sheet.is_text(column) && kind(column) == Kind::Words;
        let text = self.free.iter().copied().rfind(is_text);
        let last_has_codes = matches!(kind(last), Kind::Codes(count) if count <= MANY_CODES);
        match (likely, text, naming) {
            (Some(column), ..) => Ok(Label::Column(column)),
            (_, Some(column), _) if last_has_codes && self.is_rival(last) => {
                Err(self.either(column, last))
            }
            (_, Some(column), _) => Ok(Label::Column(column)),
            (.., Some(naming)) => self.by_path(naming, last, last_has_codes, notices),
            // Events tell the user what is wrong with one label.
            _ if one_word && options.events => Ok(Label::Column(end)),
            // One class throughout is reported as that, not mended by taking another column.
            _ if one_word => Err(not_classes(self.sheet, self.names, end)),
            _ if kind(last) == Kind::Words => Ok(Label::Column(last)),
            _ => self.by_position(first, last, last_has_codes, notices),
        }
    }

    fn by_path(
        &self,
        naming: Naming,
        last: usize,
        last_has_codes: bool,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Label, DataError> {
        if last_has_codes && self.is_rival(last) {
            let (title, argument, word) =
                (self.names.title(last), self.names.argument(last), naming.word());
            if naming.is_serial(self.sources) {
                let cause = format!("the label could be {title} or the {word} names");
                return Err(DataError::new(
                    cause,
                    format!("pass --label {argument} or --label {word}"),
                ));
            }
            notices.push(Diagnostic::note(format!(
                "the classes are the {word} names and {title} is a feature; if it is the label, \
                 pass --label {argument}"
            )));
        }
        Ok(Label::Path(naming))
    }

    fn by_position(
        &self,
        first: usize,
        last: usize,
        last_has_codes: bool,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Label, DataError> {
        // Behind an ID, the first free column is a candidate only if the last is none.
        let first_has_codes =
            first != last && self.is_rival(first) && (first == 0 || !last_has_codes);
        let named = !self.names.all().is_empty();
        let (title, argument) = (self.names.title(first), self.names.argument(first));
        match (first_has_codes, last_has_codes) {
            (true, true) if !named && !self.first_is_a_reading(first, last) => {
                Err(self.either(first, last))
            }
            (true, true) if named => {
                notices.push(Diagnostic::note(format!(
                    "took the last column as the label; if it is {title}, pass --label {argument}"
                )));
                Ok(Label::Column(last))
            }
            (_, true) => Ok(Label::Column(last)),
            (true, false) if named && self.names.may_be_label(first) => Ok(Label::Column(first)),
            (true, false) if named => Err(DataError::new(
                format!(
                    "the last column holds a quantity, and {title} may or may not be the label"
                ),
                format!(
                    "pass --label {argument}, or --task regression to estimate the last column; {ANOMALY}"
                ),
            )),
            (true, false) => {
                notices.push(Diagnostic::note(format!(
                    "took {title} as the label, since the last holds a quantity; --task \
                     regression estimates that instead"
                )));
                Ok(Label::Column(first))
            }
            (false, false) => Err(not_classes(self.sheet, self.names, last)),
        }
    }

    fn range(&self, column: usize) -> (f32, f32) {
        let start = (f32::INFINITY, f32::NEG_INFINITY);
        self.sheet
            .column(column)
            .fold(start, |(low, high), value| (low.min(value), high.max(value)))
    }

    /// Whether a column of numbers looks enough like class codes to challenge another choice.
    fn is_rival(&self, column: usize) -> bool {
        let Kind::Codes(count) = Kind::of(self.sheet, column) else { return false };
        let (low, high) = self.range(column);
        count <= FEW_CODES && low >= -1.0 && (count <= 3 || high <= 2.0 * count as f32)
    }

    /// Whether the first column is on the same scale as its neighbour while the last stands apart:
    /// it has far fewer values, or a range that no other column has.
    fn first_is_a_reading(&self, first: usize, last: usize) -> bool {
        let kinds = (Kind::of(self.sheet, first), Kind::of(self.sheet, last));
        let (start, end) = (self.range(first), self.range(last));
        let fewer = matches!(kinds, (Kind::Codes(many), Kind::Codes(few)) if many > 2 * few);
        let unique = || {
            first + 2 < last
                && start == self.range(first + 2)
                && (first..last).all(|other| self.range(other) != end)
        };
        start == self.range(first + 1) && end != self.range(last - 1) && (fewer || unique())
    }

    fn either(&self, one: usize, other: usize) -> DataError {
        let (names, flag) =
            (self.names, |column| format!("--label {}", self.names.argument(column)));
        let cause = format!("the label could be {} or {}", names.title(one), names.title(other));
        DataError::new(cause, format!("pass {} or {}", flag(one), flag(other)))
    }
}

/// The error for a column that would be the label if it held classes.
pub(super) fn not_classes(sheet: &Sheet, names: &Names, column: usize) -> DataError {
    let words = sheet.columns[column].words.as_ref();
    let elsewhere = "name the label column with --label, or give one file for each class";
    let error = match words.map_or(0, |words| words.spellings.len()) {
        1 => DataError::new(
            "every row has the same value, so there is only one class",
            format!("{elsewhere}; {ANOMALY}"),
        ),
        _ if sheet.is_text(column) => classes::too_many(),
        count => {
            let count = if words.is_none_or(|w| w.overflowed()) {
                "thousands of".into()
            } else {
                count.to_string()
            };
            DataError::new(
                format!(
                    "{count} different numbers look like a quantity, not like classes (of which \
                     the limit is {})",
                    crate::data::MAX_CLASSES
                ),
                format!("pass --task regression to estimate it, {elsewhere}; {ANOMALY}"),
            )
        }
    };
    error.in_column(names.title(column))
}
