//! The rows in two dimensions.

use askama::Template;
use itertools::Itertools;

use super::drawn::{Categories, DrawnRows, OTHERS};
use super::names::shortened;
use super::numbers::Count;
use super::plane;
use super::plot::{Axis, Plot, Point, Region, SMALL_DOT};
use crate::error::Error;
use crate::math::statistics::quantile;
use crate::model::Model;

/// Cells across and up in the map of the model's answers.
const GRID: [usize; 2] = [172, 116];
/// Steps of the golden ratio spread rows evenly over a strip, which fills this share of its room.
const GOLDEN_RATIO: f64 = 0.618;
const STRIP_HEIGHT: f64 = 0.7;
/// Up to this many rows are drawn with large dots, of this diameter in pixels.
const MAX_LARGE_DOTS: usize = 600;
const LARGE_DOT: f64 = 6.5;
/// An axis spans the values between these quantiles.
const BULK: [f64; 2] = [0.02, 0.98];
/// It also takes in those that lie within this share of that span beyond them.
const REACH: f64 = 0.5;

#[derive(Template)]
#[template(path = "view.html")]
pub(super) struct View {
    axes: Axes,
    plot: Plot,
    /// Each colour, and what it stands for.
    legend: Vec<(&'static str, String)>,
    /// Whether some classes have no colour of their own.
    has_others: bool,
    /// What a regression's colours are ranges of.
    target: Option<String>,
    is_table: bool,
    drawn: Count,
    rows: Count,
}

/// What the picture's directions are.
enum Axes {
    /// The model's two features, by name.
    Features { across: String, up: String },
    /// Its only feature, and a strip for each category.
    Strips { across: String },
    /// Two mixtures of its features.
    Plane,
}

impl View {
    pub fn new(model: &Model, rows: &DrawnRows, target: &str) -> Result<Self, Error> {
        let DrawnRows { population, categories, members, names, columns, .. } = rows;
        let is_table = model.runtime().window().is_none();
        let numbered = |values: &[f64]| bulk(values.to_vec()).numbered("");
        let across = || shortened(&names[0]);
        let is_coloured = |category: &usize| categories.coloured.contains(category);
        let (has_others, mut members) = (!members.iter().all(is_coloured), members.clone());
        let (axes, mut plot, points): (_, _, Vec<Point>) = match &columns[..] {
            [x, y] if is_table => {
                let mut plot = Plot::new(numbered(x), numbered(y));
                plot.regions(GRID, regions(&plot, model, categories)?);
                let axes = Axes::Features { across: across(), up: shortened(&names[1]) };
                (axes, plot, x.iter().zip(y).map(|(&x, &y)| [x, y]).collect())
            }
            [x] => {
                let spread = |row: usize| STRIP_HEIGHT * (row as f64 * GOLDEN_RATIO).fract();
                let heights = (0..members.len()).map(|row| members[row] as f64 + spread(row));
                let plot = Plot::new(numbered(x), Axis::around(heights.clone()));
                let points = x.iter().zip(heights).map(|(&x, y)| [x, y]).collect();
                (Axes::Strips { across: across() }, plot, points)
            }
            _ => {
                // No plane separates many classes, so only those that have a colour are drawn.
                let kept = members.iter().positions(is_coloured).collect_vec();
                let of_kept = |column: &Vec<f64>| kept.iter().map(|&row| column[row]).collect();
                let columns = columns.iter().map(of_kept).collect();
                members.retain(is_coloured);
                let points = plane::project(columns, &members);
                let [x, y] = [0, 1].map(|axis| bulk(points.iter().map(|p| p[axis]).collect()));
                (Axes::Plane, Plot::new(x, y), points)
            }
        };
        let legend = scatter(&mut plot, &points, &members, categories);
        let (drawn, rows) = (points.len().into(), Count(*population));
        let target = categories.edges.as_ref().map(|_| target.into());
        Ok(Self { axes, plot, legend, has_others, target, is_table, drawn, rows })
    }
}

/// Draws each point in the colour of the category that `members` gives it, and returns the legend.
fn scatter(
    plot: &mut Plot,
    points: &[Point],
    members: &[usize],
    categories: &Categories,
) -> Vec<(&'static str, String)> {
    let size = if points.len() > MAX_LARGE_DOTS { SMALL_DOT } else { LARGE_DOT };
    let colours = members.iter().map(|&category| categories.colour(category)).collect_vec();
    let entry = |&at: &usize| (categories.colour(at), categories.names[at].clone());
    let all = categories.coloured.iter().map(entry).chain([(OTHERS, "all others".into())]);
    let legend = all.filter(|(colour, _)| colours.contains(colour)).collect_vec();
    // The grey dots go underneath.
    for &(colour, _) in legend.iter().rev() {
        let own = points.iter().zip(&colours).filter(|&(_, &own)| own == colour);
        plot.dots(colour, size, own.map(|(&point, _)| point));
    }
    legend
}

/// An axis that a few wild values cannot stretch.
fn bulk(mut values: Vec<f64>) -> Axis {
    let [low, high] = BULK.map(|share| quantile(&mut values, share));
    let reach = if low < high { REACH * (high - low) } else { f64::INFINITY };
    Axis::around(values.into_iter().filter(|&v| low - reach <= v && v <= high + reach))
}

/// The cells of the grid in which the model gives each answer.
fn regions(plot: &Plot, model: &Model, categories: &Categories) -> Result<Vec<Region>, Error> {
    let [across, up] = GRID;
    let centre = |axis: &Axis, cell: usize, cells: usize| {
        (axis.at((cell as f64 + 0.5) / cells as f64) as f32).clamp(f32::MIN, f32::MAX)
    };
    let cells = (0..across * up)
        .flat_map(|at| [centre(&plot.x, at % across, across), centre(&plot.y, at / across, up)]);
    let answers = model.predict(&cells.collect::<Vec<_>>(), |answer| {
        (!answer.unknown).then(|| answer.value().map_or(answer.class, |value| categories.of(value)))
    })?;
    let region = |category| Region { colour: categories.colour(category), strips: Vec::new() };
    let mut regions: Vec<Region> = (0..categories.names.len()).map(region).collect();
    for (y, line) in answers.chunks(across).enumerate() {
        let mut x = 0;
        for strip in line.chunk_by(|a, b| a == b) {
            if let Some(category) = strip[0] {
                regions[category].strips.push((x, y, strip.len()));
            }
            x += strip.len();
        }
    }
    regions.retain(|region| !region.strips.is_empty());
    Ok(regions)
}
