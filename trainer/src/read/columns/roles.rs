//! Giving each column of the training files its role: the label, a feature or neither.

use super::clashes::clashes;
use super::precision::PrecisionLoss;
use crate::data::{DataError, Result};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::LabelSource;
use crate::read::labels::guess::LabelGuess;
use crate::read::sheet::non_features::first_is_doubtful;
use crate::read::sheet::{NonFeature, is_time_step, non_feature};
use crate::read::table::{Format, too_wide};
use crate::settings::{MAX_FEATURES, TaskKind};

impl JoinedFiles<'_> {
    /// Finds the label and the feature columns.
    pub fn roles(&self, notices: &mut Vec<Diagnostic>) -> Result<(LabelSource, Vec<usize>)> {
        let (sheet, names, options) = (&self.sheet, &self.names, self.options);
        let kept = names.require_all(Setting::KEEP, &options.files.keep)?;
        let mut taken = names.require_all(Setting::IGNORE, &options.files.ignore)?;
        taken.extend([self.label, self.group()?].into_iter().filter_map(|role| role?.column()));
        let sparse = self.format.is_some_and(Format::is_sparse);
        notices.extend(clashes(names, sparse, options));
        let is_target = |label: Option<LabelSource>, column| {
            options.task == TaskKind::Regression && label == Some(LabelSource::Column(column))
        };
        let mut losses = self.losses.clone();
        losses.retain(|&(column, _)| is_target(self.label, column) || !taken.contains(&column));
        losses.retain(|&(column, loss)| loss.holds(sheet, column));
        let refusal = |&(column, loss): &(usize, PrecisionLoss)| loss.error(names.title(column));
        // Such a column would otherwise pass for words.
        if let Some(huge) = losses.iter().find(|loss| matches!(loss.1, PrecisionLoss::Huge(_))) {
            return Err(refusal(huge));
        }
        let is_decoded = self.format == Some(Format::Decoded);
        let are_samples = options.windows.window.is_some() || options.task == TaskKind::Events;
        let (likely, mut free) = (names.likely_labels(), Vec::new());
        for column in (0..sheet.width()).filter(|column| !taken.contains(column)) {
            let fixed = sparse || is_decoded || kept.contains(&column);
            let is_label = self.label.is_none() && likely.contains(&column);
            let is_step = are_samples && is_time_step(sheet, names, column);
            let kind = is_step.then_some(NonFeature::Step).or(non_feature(sheet, names, column));
            let Some(kind) = kind.filter(|_| !fixed && !is_label) else {
                free.push(column);
                continue;
            };
            let left_out = format!("left out {}: {}", names.title(column), kind.reason());
            let keep = Setting::KEEP.set_to(names.argument(column));
            notices.push(Diagnostic::note(
                match kind == NonFeature::Empty || sheet.is_text(column) {
                    true => left_out.into(),
                    false => message!("{left_out}; {} uses it", keep),
                },
            ));
        }
        let candidates: Vec<usize> = free.iter().copied().filter(|c| !kept.contains(c)).collect();
        let guess = LabelGuess { sheet, names, sources: self.sources, free: &candidates };
        let label = self.label.map_or_else(|| guess.label(options, notices), Ok)?;
        free.retain(|&column| label != LabelSource::Column(column));
        if free.len() > MAX_FEATURES {
            return Err(too_wide(free.len()));
        } else if free.is_empty() {
            let remedy =
                message!("check the separator, or bring a column back with {}", Setting::KEEP);
            return Err(DataError::new("there is no column of readings besides the label", remedy));
        }
        for &column in &free {
            let fix = match sheet.is_text(column) {
                true => "write the column as plain numbers",
                false => "fix or empty the cell",
            };
            let ignore = Setting::IGNORE.set_to(names.argument(column));
            sheet.require_numbers(column, names, message!("{fix}, or pass {}", ignore))?;
        }
        losses.retain(|loss| free.contains(&loss.0) || is_target(Some(label), loss.0));
        let are_all_lost = losses.len() >= free.len();
        if let Some(loss) =
            losses.iter().find(|loss| are_all_lost || is_target(Some(label), loss.0))
        {
            return Err(refusal(loss));
        }
        notices.extend(losses.iter().map(|loss| Diagnostic::warning(refusal(loss).message())));
        if free[0] == 0 && !is_decoded && !kept.contains(&0) && first_is_doubtful(sheet) {
            let ignore = Setting::IGNORE.set_to(names.argument(0));
            let used = format!("{} is used as a feature", names.title(0));
            let note = message!("{used}; if it is a time or an ID, pass {}", ignore);
            notices.push(Diagnostic::note(note));
        }
        Ok((label, free))
    }
}
