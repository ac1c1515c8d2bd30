//! How a classifier does on each class.

use std::cmp::Reverse;

use askama::Template;

use super::Section;
use super::numbers::{Count, Percent};
use crate::Confusion;

/// With more classes than this, the page lists the worst rather than all.
const MAX_LISTED: usize = 40;
/// A matrix of more classes than this takes the page's whole width.
const MAX_HALF_WIDTH: usize = 10;
/// A matrix of more classes than this has small cells.
const MAX_ROOMY: usize = 7;
/// The characters that fit in a cell of the matrix, and across its whole heading.
const CELL_CHARS: usize = 3;
const HEADING_CHARS: usize = 36;
/// White figures read better than black on a cell of deeper colour than this.
const DARK: f64 = 0.7;
/// A longer list of recalls is set in two columns.
const MAX_IN_ONE_COLUMN: usize = 14;

pub(super) fn sections(confusion: &Confusion) -> [Section<'_>; 2] {
    let (classes, recall) = (confusion.classes().len(), Box::new(Recall::new(confusion)));
    if classes <= MAX_HALF_WIDTH {
        [Box::new(Matrix::new(confusion)), recall]
    } else if classes <= MAX_LISTED {
        // The recall comes first, to fill the space beside the picture.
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
    is_upright: bool,
    is_dense: bool,
    is_large: bool,
}

struct Cell {
    rows: u64,
    is_right: bool,
    /// The strength of its colour, from 0 to 1.
    depth: f64,
    is_dark: bool,
}

impl<'a> Matrix<'a> {
    fn new(confusion: &'a Confusion) -> Self {
        let classes = confusion.classes();
        let line = |(truth, counts): (usize, &Vec<u64>)| {
            let support = confusion.support(truth) as f64;
            let cell = |(guess, &rows): (usize, &u64)| {
                // The root makes a few mistakes visible beside a full diagonal.
                let depth = (rows as f64 / support).sqrt();
                Cell { rows, is_right: guess == truth, depth, is_dark: depth > DARK }
            };
            (classes[truth].as_str(), counts.iter().enumerate().map(cell).collect())
        };
        let longest = classes.iter().map(|class| class.chars().count()).max().unwrap_or(0);
        Self {
            lines: confusion.counts().iter().enumerate().map(line).collect(),
            is_upright: longest > CELL_CHARS && longest * classes.len() > HEADING_CHARS,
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
        let pairs = (0..classes.len()).flat_map(|a| (0..classes.len()).map(move |b| (a, b)));
        let mut pairs: Vec<_> = pairs.filter(|&(a, b)| a != b && counts[a][b] > 0).collect();
        pairs.sort_by_key(|&(truth, guess)| Reverse(counts[truth][guess]));
        let line = |(truth, guess): (usize, usize)| {
            (classes[truth].as_str(), classes[guess].as_str(), Count(counts[truth][guess]))
        };
        Self { commonest: pairs.into_iter().take(MAX_LISTED).map(line).collect() }
    }
}

#[derive(Template)]
#[template(path = "recall.html")]
struct Recall<'a> {
    /// A class, its rows, and the share of them that were right.
    listed: Vec<(&'a str, Count, Percent)>,
    /// How many classes have rows.
    classes: usize,
}

impl<'a> Recall<'a> {
    fn new(confusion: &'a Confusion) -> Self {
        let line = |(class, name): (usize, &'a String)| {
            let recall = Percent(confusion.recall(class)?);
            Some((name.as_str(), Count(confusion.support(class)), recall))
        };
        let mut listed: Vec<_> = confusion.classes().iter().enumerate().filter_map(line).collect();
        let classes = listed.len();
        if classes > MAX_LISTED {
            listed.sort_by(|(.., a), (.., b)| a.0.total_cmp(&b.0));
            listed.truncate(MAX_LISTED);
        }
        Self { listed, classes }
    }

    fn columns(&self) -> impl Iterator<Item = &[(&'a str, Count, Percent)]> {
        let columns = if self.listed.len() > MAX_IN_ONE_COLUMN { 2 } else { 1 };
        self.listed.chunks(self.listed.len().div_ceil(columns).max(1))
    }
}
