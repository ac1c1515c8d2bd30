//! How good the model is.

use std::cmp::Reverse;

use super::html::{Page, bar, count, name, number, percent};
use super::plot::{Axis, Plot, Point};
use crate::{Confusion, Description, Evaluation, Residuals};

/// With more classes than this, the page lists the worst rather than all.
const MAX_LISTED: usize = 40;
const BLUE: &str = "#2f6fd0";

pub(super) fn headline(
    page: &mut Page,
    evaluation: &Evaluation,
    about: &Description,
    is_validation: bool,
) {
    let noun = if about.window.is_some() { "windows" } else { "rows" };
    let rows = match count(evaluation.rows()) {
        rows if is_validation => format!("on {rows} validation {noun}"),
        rows => format!("on {rows} {noun}"),
    };
    let scores = match evaluation {
        Evaluation::Classes(confusion) => [
            (percent(confusion.accuracy()), "accuracy", rows),
            (
                percent(confusion.balanced_accuracy()),
                "balanced accuracy",
                format!("the commonest class is {} of {noun}", percent(confusion.majority_rate())),
            ),
        ],
        Evaluation::Values(residuals) => [
            (number(residuals.rmse()), "RMSE", rows),
            (
                number(residuals.mae()),
                "mean absolute error",
                format!("the mean alone has an RMSE of {}", number(residuals.baseline_rmse())),
            ),
        ],
    };
    let bytes = |bytes: usize| format!("{} B", count(bytes as u64));
    let buffers = if about.window.is_some() { "work buffer and stream" } else { "work buffer" };
    let sizes = [
        (bytes(about.bytes), "model", format!("{} basis vectors, {}", about.rank, about.precision)),
        (bytes(about.ram_bytes), "RAM", buffers.into()),
    ];
    page.add("<div class=figures>");
    for (figure, what, detail) in scores.into_iter().chain(sizes) {
        page.add(format_args!("<div><b>{figure}</b>{what}<small>{detail}</small></div>"));
    }
    page.add("</div>");
}

pub(super) fn details(page: &mut Page, evaluation: &Evaluation) {
    match evaluation {
        Evaluation::Classes(confusion) => match confusion.classes().len() {
            ..=10 => [matrix, recall],
            // A large matrix takes the page's width, so the recall goes beside the picture.
            11..=MAX_LISTED => [recall, matrix],
            _ => [recall, commonest_mistakes],
        }
        .iter()
        .for_each(|section| section(page, confusion)),
        Evaluation::Values(residuals) => predicted_against_true(page, residuals),
    }
}

fn matrix(page: &mut Page, confusion: &Confusion) {
    let classes = confusion.classes();
    let longest = classes.iter().map(|class| class.chars().count()).max().unwrap_or(0);
    let styles = [
        ("upright", longest > 3 && longest * classes.len() > 36),
        ("dense", classes.len() > 7),
        ("large", classes.len() > 10),
    ];
    let styles: Vec<&str> = styles.iter().filter(|style| style.1).map(|style| style.0).collect();
    let caption = "A row for each true class, and a column for each predicted one.";
    page.section("Confusion matrix", caption, |page| {
        let head: String = classes.iter().map(|class| format!("<th>{}", name(class))).collect();
        let styles = styles.join(" ");
        page.add(format_args!("<table class=\"matrix {styles}\"><thead><tr><th>{head}<tbody>"));
        for (truth, counts) in confusion.counts().iter().enumerate() {
            let cell = |(guess, &rows): (usize, &u64)| {
                if rows == 0 {
                    return "<td>".into();
                }
                // The root makes a few mistakes visible beside a full diagonal.
                let depth = (rows as f64 / confusion.support(truth) as f64).sqrt();
                let hue = if guess == truth { "47,111,208" } else { "214,51,60" };
                let class = if depth > 0.7 { " class=dark" } else { "" };
                format!("<td{class} style=\"background:rgba({hue},{depth:.2})\">{rows}")
            };
            let cells: String = counts.iter().enumerate().map(cell).collect();
            page.add(format_args!("<tr><th>{}{cells}", name(&classes[truth])));
        }
        page.add("</table>");
    });
}

fn commonest_mistakes(page: &mut Page, confusion: &Confusion) {
    let (classes, counts) = (confusion.classes(), confusion.counts());
    let pairs = (0..classes.len()).flat_map(|truth| (0..classes.len()).map(move |c| (truth, c)));
    let mut pairs: Vec<_> = pairs.filter(|&(a, b)| a != b && counts[a][b] > 0).collect();
    pairs.sort_by_key(|&(truth, guess)| Reverse(counts[truth][guess]));
    let row = |&(truth, guess): &(usize, usize)| {
        let rows = count(counts[truth][guess]);
        format!("<td>{}<td>{}<td class=n>{rows}", name(&classes[truth]), name(&classes[guess]))
    };
    let caption =
        "There are too many classes to draw the matrix. <code>eval --json</code> has it all.";
    page.section("Commonest confusions", caption, |page| {
        let head = "<th>true class<th>predicted<th class=n>rows";
        page.table(head, pairs.iter().take(MAX_LISTED).map(row));
    });
}

fn recall(page: &mut Page, confusion: &Confusion) {
    let classes = confusion.classes();
    let mut recalls: Vec<(usize, f64)> =
        (0..classes.len()).filter_map(|class| Some((class, confusion.recall(class)?))).collect();
    let mut caption = String::from("The share of each class that the model gets right.");
    if recalls.len() > MAX_LISTED {
        caption += &format!(" These are the worst {MAX_LISTED} of {}.", recalls.len());
        recalls.sort_by(|a, b| a.1.total_cmp(&b.1));
        recalls.truncate(MAX_LISTED);
    }
    let row = |&(class, recall): &(usize, f64)| {
        let (name, rows) = (name(&classes[class]), count(confusion.support(class)));
        format!("<td>{name}<td class=n>{rows}<td class=n>{}{}", percent(recall), bar(recall))
    };
    let columns = if recalls.len() > 14 { 2 } else { 1 };
    page.section("Recall", &caption, |page| {
        page.add("<div class=columns>");
        for part in recalls.chunks(recalls.len().div_ceil(columns).max(1)) {
            page.table("<th>class<th class=n>rows<th class=n>recall<th>", part.iter().map(row));
        }
        page.add("</div>");
    });
}

fn predicted_against_true(page: &mut Page, residuals: &Residuals) {
    let points = || residuals.sample().iter().map(|&(truth, guess)| [truth.into(), guess.into()]);
    let [x, y] = ["true", "predicted"].map(|title| Axis::around(title, points().flatten()));
    let ends = [0.0, 1.0].map(|share| [x.at(share); 2]);
    let mut plot = Plot::new("Predicted against true", x.numbered(""), y.numbered(""));
    plot.line("ideal", ends.into_iter());
    plot.dots(BLUE, 4.0, points());
    let (drawn, all) = (count(residuals.sample().len() as u64), count(residuals.rows()));
    let mut caption = String::from("A perfect model would lie on the line.");
    if drawn != all {
        caption += &format!(" {drawn} of {all} rows are drawn.");
    }
    page.section("Predicted against true", &caption, |page| page.add(plot.finish()));
}

pub(super) fn against_bytes(page: &mut Page, sweep: &[(usize, Evaluation)], model_bytes: usize) {
    let [(_, first), _, ..] = sweep else { return };
    let (heading, measure, unit) = match first {
        Evaluation::Classes(_) => ("Accuracy against bytes", "validation accuracy", "%"),
        Evaluation::Values(_) => ("Error against bytes", "validation RMSE", ""),
    };
    let point = |(bytes, evaluation): &(usize, Evaluation)| {
        let score = match evaluation {
            Evaluation::Classes(confusion) => 100.0 * confusion.accuracy(),
            Evaluation::Values(residuals) => residuals.rmse(),
        };
        [(*bytes as f64).log2(), score] as Point
    };
    let points = || sweep.iter().map(point);
    let size = |power: i32| match power {
        ..10 => (power.into(), format!("{} B", 1 << power)),
        _ => (power.into(), format!("{} KB", 1 << (power - 10))),
    };
    let octaves = points().flat_map(|[octave, _]| [octave, octave.round()]);
    let x = Axis::around("model size", octaves).marked((6..30).map(size));
    let mut y = Axis::around(measure, points().map(|[_, score]| score)).numbered(unit);
    if unit == "%" {
        y = y.up_to(100.0);
    }
    let mut plot = Plot::new(heading, x, y);
    plot.line("line", points());
    plot.dots(BLUE, 7.0, points());
    if let Some(chosen) = sweep.iter().min_by_key(|(bytes, _)| bytes.abs_diff(model_bytes)) {
        plot.dots("#e8820c", 12.0, [point(chosen)].into_iter());
        let drop = if point(chosen)[1] > plot.y.at(0.5) { 22.0 } else { -14.0 };
        plot.tag(point(chosen), drop, "this model");
    }
    let caption = "Each dot is a model that training fitted. <code>--budget</code> sets the size.";
    page.section(heading, caption, |page| page.add(plot.finish()));
}
