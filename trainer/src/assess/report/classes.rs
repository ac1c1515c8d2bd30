//! How a classifier does on each class.

use std::cmp::Reverse;

use askama::Template;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Section;
use super::numbers::{Count, Percent};
use crate::metrics::Confusion;

/// With more classes than this, the page lists the worst rather than all.
const MAX_LISTED: usize = 40;
/// A table of this many rows is about as tall as a chart.
const MAX_CONFUSIONS: usize = 15;
/// A matrix of more classes than this takes the page's whole width.
const MAX_HALF_WIDTH: usize = 10;
/// A matrix of more classes than this has small cells.
const MAX_ROOMY: usize = 7;
/// Names head the matrix's columns if together they are at most this many characters wide.
const MAX_HEADING_WIDTH: usize = 24;
/// The strongest colour on which black figures keep their contrast.
const MAX_OPACITY: f64 = 0.6;
/// A sheet of A4 less its margins, in pixels.
const PRINTED_WIDTH: f64 = 660.0;
/// The widths in a matrix of small cells, in pixels.
const NAMES_WIDTH: usize = 210;
const MIN_CELL_WIDTH: usize = 23;
const DIGIT_WIDTH: usize = 7;
/// A longer list of recalls is set in two columns.
const MAX_IN_ONE_COLUMN: usize = 14;

pub(super) fn sections(confusion: &Confusion) -> [Section<'_>; 2] {
    let (classes, recall) = (confusion.classes().len(), Box::new(Recall::new(confusion)));
    if classes <= MAX_LISTED {
        [recall, Box::new(Matrix::new(confusion))]
    } else {
        [recall, Box::new(Confusions::new(confusion))]
    }
}

#[derive(Template)]
#[template(path = "matrix.html")]
struct Matrix<'a> {
    /// Each true class, with a cell for each predicted one.
    lines: Vec<(&'a str, Vec<Cell>)>,
    is_numbered: bool,
    is_dense: bool,
    is_large: bool,
    /// The scale at which it fits on paper.
    printed: f64,
}

struct Cell {
    rows: u64,
    is_right: bool,
    opacity: f64,
}

impl<'a> Matrix<'a> {
    fn new(confusion: &'a Confusion) -> Self {
        let classes = confusion.classes();
        let line = |(truth, counts): (usize, &Vec<u64>)| {
            let support = confusion.support(truth) as f64;
            let cell = |(guess, &rows): (usize, &u64)| {
                // The root makes a few mistakes visible beside a full diagonal.
                let opacity = MAX_OPACITY * (rows as f64 / support).sqrt();
                Cell { rows, is_right: guess == truth, opacity }
            };
            (classes[truth].as_str(), counts.iter().enumerate().map(cell).collect())
        };
        let columns: usize = classes.iter().map(|class| class.width()).sum();
        let digits =
            confusion.counts().iter().flatten().max().map_or(1, |most| most.to_string().len());
        let width = NAMES_WIDTH + classes.len() * MIN_CELL_WIDTH.max(DIGIT_WIDTH * (digits + 1));
        Self {
            lines: confusion.counts().iter().enumerate().map(line).collect(),
            is_numbered: columns > MAX_HEADING_WIDTH,
            printed: (PRINTED_WIDTH / width as f64).min(1.0),
            is_dense: classes.len() > MAX_ROOMY,
            is_large: classes.len() > MAX_HALF_WIDTH,
        }
    }
}

#[derive(Template)]
#[template(path = "confusions.html")]
struct Confusions<'a> {
    /// The true class, the predicted one, and how many rows.
    commonest: Vec<(&'a str, &'a str, Count)>,
}

impl<'a> Confusions<'a> {
    fn new(confusion: &'a Confusion) -> Self {
        let (classes, counts) = (confusion.classes(), confusion.counts());
        let pairs = (0..classes.len()).cartesian_product(0..classes.len());
        let wrong = pairs.filter(|&(truth, guess)| truth != guess && counts[truth][guess] > 0);
        let pairs = wrong.sorted_by_key(|&(truth, guess)| Reverse(counts[truth][guess]));
        let line = |(truth, guess): (usize, usize)| {
            (classes[truth].as_str(), classes[guess].as_str(), Count(counts[truth][guess]))
        };
        Self { commonest: pairs.take(MAX_CONFUSIONS).map(line).collect() }
    }
}

#[derive(Template)]
#[template(path = "recall.html")]
struct Recall<'a> {
    listed: Vec<Line<'a>>,
    /// How many classes have rows.
    classes: usize,
}

struct Line<'a> {
    class: &'a str,
    rows: Count,
    recall: Percent,
    /// The commonest wrong answer, and how often it was given.
    taken_for: Option<(&'a str, Count)>,
}

impl<'a> Recall<'a> {
    fn new(confusion: &'a Confusion) -> Self {
        let names = confusion.classes();
        let line = |(class, counts): (usize, &Vec<u64>)| {
            let rows = confusion.support(class);
            let wrong =
                counts.iter().enumerate().filter(|&(other, &rows)| other != class && rows > 0);
            let commonest = wrong.min_by_key(|&(_, &rows)| Reverse(rows));
            Some(Line {
                class: &names[class],
                rows: Count(rows),
                recall: Percent::among(confusion.recall(class)?, rows),
                taken_for: commonest.map(|(other, &rows)| (&*names[other], Count(rows))),
            })
        };
        let mut listed = Vec::from_iter(confusion.counts().iter().enumerate().filter_map(line));
        let classes = listed.len();
        listed.sort_by(|a, b| a.recall.share.total_cmp(&b.recall.share));
        listed.truncate(MAX_LISTED);
        Self { listed, classes }
    }

    fn columns(&self) -> impl Iterator<Item = &[Line<'a>]> {
        let columns = if self.listed.len() > MAX_IN_ONE_COLUMN { 2 } else { 1 };
        self.listed.chunks(self.listed.len().div_ceil(columns).max(1))
    }
}
