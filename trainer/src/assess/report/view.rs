//! The rows in two dimensions.

use super::html::{Page, count, name, number};
use super::plane;
use super::plot::{ACROSS, Axis, Plot, Point, UP};
use super::sample::{Row, Sample};
use crate::math::statistics::quantile;
use crate::{Error, Model};

/// Cells across and up in the map of the model's answers.
const GRID: [usize; 2] = [172, 116];
/// With more classes than this, naming them would cover the picture.
const MAX_NAMED: usize = 40;
const FIRST_COLOURS: [&str; 7] =
    ["#2f6fd0", "#e8820c", "#009e73", "#d6336c", "#7048b8", "#56b4e9", "#8c6d31"];
/// From low values to high ones.
const BAND_COLOURS: [&str; 5] = ["#46237a", "#33639d", "#1f968b", "#6cc24a", "#e6b400"];

/// What the colours stand for: classes, or bands of a regression's target.
struct Groups {
    names: Vec<String>,
    /// Where each band after the first starts.
    edges: Option<Vec<f64>>,
}

impl Groups {
    fn new(mut classes: Vec<String>, rows: &[&Row]) -> Self {
        if !classes.is_empty() {
            classes.push("(not in the model)".into());
            return Self { names: classes, edges: None };
        }
        let mut targets: Vec<f64> = rows.iter().map(|row| row.target.into()).collect();
        let bands = BAND_COLOURS.len();
        let mut edges: Vec<f64> =
            (1..bands).map(|band| quantile(&mut targets, band as f64 / bands as f64)).collect();
        edges.dedup();
        let above = edges.iter().map(|&edge| format!("from {}", number(edge)));
        let names = [format!("below {}", number(edges[0]))].into_iter().chain(above).collect();
        Self { names, edges: Some(edges) }
    }

    fn of(&self, target: f32) -> usize {
        let band = |edges: &Vec<f64>| edges.partition_point(|&edge| edge <= target.into());
        self.edges.as_ref().map_or(target as usize, band)
    }

    fn colour(&self, group: usize) -> String {
        match FIRST_COLOURS.get(group) {
            _ if self.edges.is_some() => BAND_COLOURS[group].into(),
            _ if group + 1 == self.names.len() => "#444".into(),
            Some(&colour) => colour.into(),
            // Steps of the golden angle keep hues apart, however many there are.
            None => format!("hsl({},65%,{}%)", group * 1375 / 10 % 360, 35 + group % 3 * 12),
        }
    }
}

pub(super) fn draw(page: &mut Page, model: &Model, sample: &Sample) -> Result<(), Error> {
    let rows = sample.rows();
    let groups = Groups::new(model.classes(), &rows);
    let members: Vec<usize> = rows.iter().map(|row| groups.of(row.target)).collect();
    let (names, columns) = features(model, &rows);
    let is_table = model.runtime().window().is_none();
    let (mut plot, points, heading, caption) = match &columns[..] {
        [x, y] if is_table => {
            let [across, up] = [(&names[0], x), (&names[1], y)]
                .map(|(title, values)| bulk(title, values.clone()).numbered(""));
            let mut plot = Plot::new("Decision regions", across, up);
            shade(&mut plot, model, &groups)?;
            let caption = "Shading is the model's answer, and is left out where it finds the input unfamiliar.";
            (plot, x.iter().zip(y).map(|(&x, &y)| [x, y]).collect(), "Decision regions", caption)
        }
        [x] => {
            let spread = |row: usize| 0.7 * (row as f64 * 0.618).fract();
            let heights =
                members.iter().enumerate().map(|(row, &group)| group as f64 + spread(row));
            let points: Vec<Point> = x.iter().zip(heights).map(|(&x, y)| [x, y]).collect();
            let up = Axis::around("", points.iter().map(|point| point[1]));
            let plot = Plot::new("The data", bulk(&names[0], x.clone()).numbered(""), up);
            (plot, points, "The data", "The one feature, with a strip for each colour.")
        }
        _ => {
            let points = plane::project(columns, &members);
            let [across, up] = [(0, "first direction"), (1, "second direction")]
                .map(|(axis, title)| bulk(title, points.iter().map(|p| p[axis]).collect()));
            let caption = "The flat view that best separates the colours. The model sees more, so overlap here need not mean mistakes.";
            (
                Plot::new("The data in two dimensions", across, up),
                points,
                "The data in 2-D",
                caption,
            )
        }
    };

    let of_group = |group: usize| {
        points.iter().zip(&members).filter(move |(_, member)| **member == group).map(|(&p, _)| p)
    };
    let present: Vec<usize> =
        (0..groups.names.len()).filter(|group| members.contains(group)).collect();
    let size = if rows.len() > 600 { 4.0 } else { 5.5 };
    present.iter().for_each(|&group| plot.dots(&groups.colour(group), size, of_group(group)));
    let named = if present.len() <= MAX_NAMED { &present[..] } else { &[] };
    if groups.edges.is_none() && named.len() > FIRST_COLOURS.len() {
        for &group in named {
            let median = |axis| {
                quantile(&mut of_group(group).map(|p: Point| p[axis]).collect::<Vec<_>>(), 0.5)
            };
            plot.tag([median(0), median(1)], 4.0, &groups.names[group]);
        }
    }
    let key = |&group: &usize| {
        let (colour, name) = (groups.colour(group), name(&groups.names[group]));
        format!("<span><i style=\"background:{colour}\"></i>{name}</span>")
    };
    let drawn = match (rows.len() as u64, sample.population()) {
        (drawn, all) if drawn < all => format!(" {} of {} are drawn.", count(drawn), count(all)),
        _ => String::new(),
    };
    let noun = if is_table { "rows" } else { "windows" };
    page.section(heading, &format!("{caption} Dots are {noun}.{drawn}"), |page| {
        page.add(plot.finish());
        page.add(format_args!("<p class=legend>{}</p>", named.iter().map(key).collect::<String>()));
    });
    Ok(())
}

/// Each feature's name and values. For windows, these are the features that the model computes.
fn features(model: &Model, rows: &[&Row]) -> (Vec<String>, Vec<Vec<f64>>) {
    let runtime = model.runtime();
    let (names, table): (Vec<String>, Vec<Vec<f64>>) = match runtime.window().zip(model.windowing())
    {
        Some((window, about)) => {
            let (mask, mut scratch) = (model.message().mask, vec![0; window.scratch_len()]);
            let compute = |row: &&Row| {
                let mut features = vec![0; about.features.len()];
                let done = window.features(&row.readings, mask, &mut features, &mut scratch);
                done.expect("the buffers are long enough");
                features.into_iter().map(f64::from).collect()
            };
            let table = rows.iter().map(compute).collect();
            (about.features, table)
        }
        None => {
            let mut names = model.expected().schema.names;
            names.extend((names.len()..runtime.features()).map(|at| format!("feature {}", at + 1)));
            let widen = |row: &&Row| row.readings.iter().copied().map(f64::from).collect();
            (names, rows.iter().map(widen).collect())
        }
    };
    let columns = (0..names.len()).map(|at| table.iter().map(|row| row[at]).collect()).collect();
    (names, columns)
}

/// An axis that a few wild values cannot stretch.
fn bulk(title: &str, mut values: Vec<f64>) -> Axis {
    let [low, high] = [0.02, 0.98].map(|share| quantile(&mut values, share));
    let reach = if low < high { 0.5 * (high - low) } else { f64::INFINITY };
    Axis::around(title, values.into_iter().filter(|&v| low - reach <= v && v <= high + reach))
}

/// Colours the plane by the model's answers, a run of equal cells at a time.
fn shade(plot: &mut Plot, model: &Model, groups: &Groups) -> Result<(), Error> {
    let [across, up] = GRID;
    let centre = |axis: &Axis, cell: usize, cells: usize| {
        (axis.at((cell as f64 + 0.5) / cells as f64) as f32).clamp(f32::MIN, f32::MAX)
    };
    let cells = (0..across * up)
        .flat_map(|at| [centre(&plot.x, at % across, across), centre(&plot.y, at / across, up)]);
    let answers = model.predict(&cells.collect::<Vec<_>>(), |answer| {
        (!answer.unknown).then(|| answer.value().map_or(answer.class, |value| groups.of(value)))
    })?;
    let mut paths = vec![String::new(); groups.names.len()];
    for (y, line) in answers.chunks(across).enumerate() {
        let mut x = 0;
        for run in line.chunk_by(|a, b| a == b) {
            if let Some(group) = run[0] {
                paths[group] += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
            }
            x += run.len();
        }
    }
    let (width, height) = ((ACROSS[1] - ACROSS[0]) / across as f64, (UP[1] - UP[0]) / up as f64);
    let transform = format!("translate({} {}) scale({width} {height})", ACROSS[0], UP[0]);
    plot.add(format_args!(r#"<g class="regions" transform="{transform}">"#));
    for (group, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
        plot.add(format_args!(r#"<path fill="{}" d="{path}"/>"#, groups.colour(group)));
    }
    plot.add("</g>");
    Ok(())
}
