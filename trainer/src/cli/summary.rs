//! How a model did, as text.

use tinytwin::{Confusion, Performance};

/// A longer name pushes its own row to the right, and no other.
const WIDEST_NAME: usize = 64;

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Four significant digits.
fn number(value: f64) -> String {
    format!("{value:.3e}").parse::<f64>().unwrap_or(value).to_string()
}

/// The main figure, beside what knowing nothing would score.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn headline(performance: &Performance) -> String {
    match performance {
        Performance::Classes(confusion) => format!(
            "accuracy {} (majority rate {}, balanced accuracy {})",
            percent(confusion.accuracy()),
            percent(confusion.majority_rate()),
            percent(confusion.balanced_accuracy()),
        ),
        Performance::Values(residuals) => format!(
            "RMSE {} (the mean alone gives {}), MAE {}",
            number(residuals.rmse()),
            number(residuals.baseline_rmse()),
            number(residuals.mae()),
        ),
        _ => unreachable!("the lint above finds a task that has no arm"),
    }
}

/// A line for each class with its rows and recall and, if `matrix`, what it was taken for.
pub fn classes(confusion: &Confusion, matrix: bool) -> Vec<String> {
    let (names, counts) = (confusion.classes(), confusion.counts());
    let lengths = names.iter().map(|name| name.chars().count());
    let width = lengths.filter(|&length| length <= WIDEST_NAME).fold("class".len(), usize::max);
    let index = |class: usize| format!("#{}", class + 1);
    let most = counts.iter().flatten().max().unwrap_or(&0);
    let cell = most.to_string().len().max(format!("#{}", names.len()).len());

    let mut lines = vec![format!("     {:width$} {:>8} {:>8}", "class", "rows", "recall")];
    if matrix {
        let indent = " ".repeat(lines[0].len());
        let indexes = (0..names.len()).map(|class| format!(" {:>cell$}", index(class)));
        lines[0] += "  | predicted as";
        lines.push(format!("{indent}  |{}", String::from_iter(indexes)));
    }
    for (class, name) in names.iter().enumerate() {
        let recall = confusion.recall(class).map_or("-".into(), percent);
        let (index, rows) =
            (if matrix { index(class) } else { String::new() }, confusion.support(class));
        let mut line = format!("{index:>4} {name:width$} {rows:>8} {recall:>8}");
        if matrix {
            line += "  |";
            line.extend(counts[class].iter().map(|count| format!(" {count:>cell$}")));
        }
        lines.push(line);
    }
    lines
}
