//! The rows that a page draws, with their features and the category that each is in.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Context;
use super::numbers::Number;
use super::plot::{BLUE, ORANGE};
use super::sample::{Row, Sample};
use crate::assess::windowing::Windowing;
use crate::math::statistics::quantile;
use crate::metrics::Confusion;
use crate::model::Model;

pub(super) const PALETTE: [&str; 7] =
    [BLUE, ORANGE, "#009e73", "#d6336c", "#8a63d2", "#56b4e9", "#a07e38"];
/// From low values to high ones.
const BAND_COLOURS: [&str; 5] = ["#8552c9", "#3f7fc4", "#1f968b", "#6cc24a", "#e6b400"];
/// For the classes that have no colour of their own.
pub(super) const OTHERS: &str = "#99a1ad";

pub(super) struct DrawnRows<'a> {
    pub rows: Vec<&'a Row>,
    /// How many rows they were chosen from.
    pub population: u64,
    pub categories: Categories,
    /// Each row's category.
    pub members: Vec<usize>,
    /// Each feature's name, and its value in each row.
    pub names: Vec<String>,
    pub columns: Vec<Vec<f64>>,
}

impl<'a> DrawnRows<'a> {
    pub fn new(Context { model, summary, .. }: &Context, sample: &'a Sample) -> Self {
        let rows = sample.rows();
        let categories = Categories::new(model, &rows, summary.confusion);
        let members = rows.iter().map(|row| categories.of(row.target)).collect();
        let (names, columns) = features(model, &rows);
        Self { rows, population: sample.population(), categories, members, names, columns }
    }
}

/// What the colours stand for: classes, or bands of a regression's target.
pub(super) struct Categories {
    pub names: Vec<String>,
    /// Where each band after the first starts.
    pub edges: Option<Vec<f64>>,
    /// The categories that have a colour each, in order. More colours than these could not be told apart.
    pub coloured: Vec<usize>,
}

impl Categories {
    fn new(model: &Model, rows: &[&Row], confusion: Option<&Confusion>) -> Self {
        if model.task().has_classes() {
            let names = [model.classes(), vec!["(not in the model)".into()]].concat();
            let present = BTreeSet::from_iter(rows.iter().map(|row| row.target as usize));
            // The classes that are most often confused are those worth looking at.
            let pairs = confusion.map(Confusion::confused_pairs).unwrap_or_default();
            let confused = pairs.iter().flat_map(|pair| pair.0).map(|at| at.min(names.len() - 1));
            let ranked = confused.filter(|at| present.contains(at)).chain(present.iter().copied());
            let coloured = ranked.unique().take(PALETTE.len()).sorted().collect();
            return Self { names, edges: None, coloured };
        }
        let mut targets: Vec<f64> = rows.iter().map(|row| row.target.into()).collect();
        let bands = BAND_COLOURS.len();
        let edge = |band| quantile(&mut targets, band as f64 / bands as f64);
        let edges = (1..bands).map(edge).dedup().collect_vec();
        let above = edges.iter().map(|&edge| format!("from {}", Number(edge)));
        let names = [format!("below {}", Number(edges[0]))].into_iter().chain(above).collect();
        Self { names, coloured: (0..=edges.len()).collect(), edges: Some(edges) }
    }

    /// The number of categories, without the one for labels that the model lacks.
    pub fn known(&self) -> usize {
        self.names.len() - usize::from(self.edges.is_none())
    }

    pub fn of(&self, target: f32) -> usize {
        let band = |edges: &Vec<f64>| edges.partition_point(|&edge| edge <= target.into());
        self.edges.as_ref().map_or(target as usize, band)
    }

    pub fn colour(&self, category: usize) -> &'static str {
        let colours = if self.edges.is_some() { &BAND_COLOURS[..] } else { &PALETTE };
        self.coloured.binary_search(&category).map_or(OTHERS, |at| colours[at])
    }
}

/// Each feature's name and values. For windows, these are the features that the model computes.
fn features(model: &Model, rows: &[&Row]) -> (Vec<String>, Vec<Vec<f64>>) {
    let framed = model.of_frames();
    let runtime = framed.runtime();
    let Some((window, about)) = runtime.window().zip(Windowing::of(model)) else {
        let mut names = model.expected().schema.names;
        names.extend((names.len()..runtime.input_len()).map(|at| format!("feature {}", at + 1)));
        let column = |at: usize| rows.iter().map(|row| row.readings[at].into()).collect();
        let columns = (0..names.len()).map(column).collect();
        return (names, columns);
    };
    let (names, mask) = (about.features, model.message().mask);
    let (mut columns, mut scratch) = (vec![Vec::new(); names.len()], vec![0; window.scratch_len()]);
    for row in rows {
        let mut features = vec![0; names.len()];
        let done = window.features(&row.readings, mask, &mut features, &mut scratch);
        done.expect("the buffers are long enough");
        columns.iter_mut().zip(features).for_each(|(column, value)| column.push(value.into()));
    }
    (names, columns)
}
