//! Column names: finding the column that the user means, and showing one in a message.

use std::collections::{HashMap, VecDeque};

use crate::data::health::is_healthy;
use crate::data::{DataError, Result, folded};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Setting, message};

/// Names that mean "the label" wherever the column stands, strongest first.
const LABELS: &str = "label labels class classlabel classname classid labelid target";
/// Names that mean it unless a column has one of those above.
const LIKELY_LABELS: &str =
    "activity activityid gesture category species outcome diagnosis klasse classe";
/// Names that mean it when the last column cannot be the label.
const POSSIBLE_LABELS: &str = "y state status fault condition type output result digit";

/// Whether a `list` of words, with spaces between them, has this one.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(crate) fn is_label_name(name: &str) -> bool {
    is_in(LABELS, &folded(name))
}

/// The columns of a file, which has a name for all of them or for none.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names {
    names: Vec<String>,
    width: usize,
}

impl Names {
    pub fn new(names: Vec<String>) -> Self {
        Self { width: names.len(), names }
    }

    pub fn unnamed(width: usize) -> Self {
        Self { names: Vec::new(), width }
    }

    /// Adds a column, which has this name if the others have one.
    pub fn push(&mut self, name: &str) {
        self.names.extend((!self.names.is_empty()).then(|| name.to_owned()));
        self.width += 1;
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Every name, or none if the file has no header.
    pub fn all(&self) -> &[String] {
        &self.names
    }

    pub fn get(&self, column: usize) -> Option<&str> {
        self.names.get(column).map(String::as_str)
    }

    /// `column "rms"`, or `column 3`.
    pub fn title(&self, column: usize) -> String {
        match self.get(column) {
            None | Some("") => format!("column {}", column + 1),
            Some(name) => format!("column {}", quoted(name)),
        }
    }

    /// The column as it is typed after a flag.
    pub fn argument(&self, column: usize) -> String {
        let is_plain = |name: &&str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c))
        };
        self.get(column).filter(is_plain).map_or_else(|| (column + 1).to_string(), str::to_owned)
    }

    /// The column that `wanted` names or numbers.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let (wanted, loose) = (wanted.trim(), folded(wanted));
        let exact = self.names.iter().position(|name| name == wanted);
        let similar = || self.names.iter().position(|n| !loose.is_empty() && folded(n) == loose);
        let position = || match wanted {
            "first" => Some(0),
            "last" | "-1" => self.width.checked_sub(1),
            number => number.parse::<usize>().ok()?.checked_sub(1).filter(|&c| c < self.width),
        };
        exact.or_else(position).or_else(similar)
    }

    /// The column of a flag, if that was given and this file has it.
    pub fn find_optional(&self, wanted: &Option<String>) -> Option<usize> {
        self.find(wanted.as_ref()?)
    }

    /// The column that a `setting` names or numbers.
    pub fn require(&self, setting: Setting, wanted: &str) -> Result<usize> {
        self.find(wanted).ok_or_else(|| {
            let positions = format!("a position from 1 to {}", self.width);
            let remedy = match listed(self.names.iter().map(|name| quoted(name)), 12) {
                names if names.is_empty() => format!("the file has no header, so give {positions}"),
                names => format!("give {positions} or one of {names}"),
            };
            let cause = message!("there is no column {} for {}", quoted(wanted), setting);
            DataError::new(cause, remedy)
        })
    }

    /// The columns of a flag that may be repeated, or given a list with commas.
    pub fn require_all(&self, flag: Setting, wanted: &[String]) -> Result<Vec<usize>> {
        self.split_lists(wanted).map(|wanted| self.require(flag, wanted)).collect()
    }

    /// Those of the flag's columns that this file has.
    pub fn find_all(&self, wanted: &[String]) -> Vec<usize> {
        self.split_lists(wanted).filter_map(|wanted| self.find(wanted)).collect()
    }

    /// Each column that such a flag names.
    pub fn split_lists<'a>(&'a self, wanted: &'a [String]) -> impl Iterator<Item = &'a str> {
        wanted.iter().flat_map(|list| {
            let is_name = self.names.contains(list);
            list.split(move |c| c == ',' && !is_name)
        })
    }

    /// The columns whose names say that they are the label, best first.
    pub fn labels(&self) -> Vec<usize> {
        self.called(LABELS)
    }

    /// The columns whose names suggest it.
    pub fn likely_labels(&self) -> Vec<usize> {
        self.called(LIKELY_LABELS)
    }

    /// The columns with names such as `anomaly` or `is_ok`.
    pub fn health_flags(&self) -> Vec<usize> {
        (0..self.names.len()).filter(|&column| is_healthy(&self.names[column]).is_some()).collect()
    }

    pub fn may_be_label(&self, column: usize) -> bool {
        self.called(POSSIBLE_LABELS).contains(&column)
    }

    fn called(&self, words: &str) -> Vec<usize> {
        let names = &Vec::from_iter(self.names.iter().map(|name| folded(name)));
        let columns = |word| (0..names.len()).filter(move |&column| names[column] == word);
        words.split(' ').flat_map(columns).collect()
    }

    /// Where each of `wanted` is: under its exact name if possible, and repeats in their order.
    pub fn locate(&self, wanted: &[String]) -> Vec<Option<usize>> {
        let mut found = vec![None; wanted.len()];
        let mut taken = vec![false; self.width];
        for key in [str::to_owned, folded] {
            let mut free: HashMap<String, VecDeque<usize>> = HashMap::new();
            for (column, name) in self.names.iter().enumerate().filter(|(c, _)| !taken[*c]) {
                free.entry(key(name)).or_default().push_back(column);
            }
            for (slot, name) in found.iter_mut().zip(wanted).filter(|(slot, _)| slot.is_none()) {
                *slot = free.get_mut(&key(name)).and_then(VecDeque::pop_front);
                slot.inspect(|&column| taken[column] = true);
            }
        }
        found
    }
}
