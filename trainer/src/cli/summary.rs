//! Evaluations as text.

use std::fmt::Write;

use tinytwin::{Confusion, Evaluation};

use super::output::printable;

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Four significant digits.
fn number(value: f64) -> String {
    format!("{value:.3e}").parse::<f64>().unwrap_or(value).to_string()
}

/// The main figure, beside what knowing nothing would score.
pub fn headline(evaluation: &Evaluation) -> String {
    match evaluation {
        Evaluation::Classes(confusion) => format!(
            "accuracy {} (majority rate {}, balanced accuracy {})",
            percent(confusion.accuracy()),
            percent(confusion.majority_rate()),
            percent(confusion.balanced_accuracy()),
        ),
        Evaluation::Values(residuals) => format!(
            "RMSE {} (the mean alone gives {}), MAE {}",
            number(residuals.rmse()),
            number(residuals.baseline_rmse()),
            number(residuals.mae()),
        ),
    }
}

/// A line for each class with its rows and recall and, if `matrix`, what it was taken for.
pub fn classes(confusion: &Confusion, matrix: bool) -> String {
    let names: Vec<_> = confusion.classes().iter().map(|name| printable(name)).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).max(5);
    let cell = confusion
        .counts()
        .iter()
        .flatten()
        .max()
        .unwrap_or(&0)
        .to_string()
        .len()
        .max(names.len().to_string().len() + 1);
    let mut text = format!("     {:width$} {:>8} {:>8}", "class", "rows", "recall");
    if matrix {
        text += "  | predicted as";
        let _ = write!(text, "\n{:1$}|", "", width + 25);
        (1..=names.len()).for_each(|class| _ = write!(text, " {:>cell$}", format!("#{class}")));
    }
    for (class, name) in names.iter().enumerate() {
        let recall = confusion.recall(class).map_or("-".into(), percent);
        let index = if matrix { format!("#{}", class + 1) } else { String::new() };
        let _ =
            write!(text, "\n{index:>4} {name:width$} {:>8} {recall:>8}", confusion.support(class));
        if matrix {
            text += "  |";
            confusion.counts()[class].iter().for_each(|count| _ = write!(text, " {count:>cell$}"));
        }
    }
    text
}
