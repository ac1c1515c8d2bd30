//! Giving each column of the training files its role: the label, a feature or neither.

use super::clashes::clashes;
use super::joined::JoinedFiles;
use super::precision::PrecisionLoss;
use crate::data::DataError;
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::labels::LabelSource;
use crate::read::labels::guess::LabelGuess;
use crate::read::sheet::non_features::{NonFeature, first_is_doubtful, is_time_step, non_feature};
use crate::read::table::dialect::{Format, too_wide};
use crate::settings::{MAX_FEATURES, TaskKind};

impl JoinedFiles<'_> {
    /// Finds the label and the feature columns.
    pub fn roles(&mut self) -> Result<(LabelSource, Vec<usize>), DataError> {
        let (sheet, names, options) = (&self.sheet, &self.names, self.options);
        let kept = names.require_all(Setting::KEEP, &options.files.keep)?;
        let mut taken = names.require_all(Setting::IGNORE, &options.files.ignore)?;
        for role in [self.label, self.group()?] {
            if let Some(LabelSource::Column(column)) = role {
                taken.push(column);
            }
        }
        let sparse = matches!(self.format, Some(Format::Sparse { .. }));
        self.notices.extend(clashes(names, sparse, options));
        let mut losses = self.losses.clone();
        losses.retain(|&(column, loss)| {
            let is_target = options.task == TaskKind::Regression
                && self.label == Some(LabelSource::Column(column));
            (is_target || !taken.contains(&column)) && loss.holds(sheet, column)
        });
        let refusal = |&(column, loss): &(usize, PrecisionLoss)| {
            let (cause, remedy) = loss.words();
            DataError::new(format!("{} {cause}", names.title(column)), remedy)
        };
        // Such a column would otherwise pass for words.
        if let Some(huge) = losses.iter().find(|loss| matches!(loss.1, PrecisionLoss::Huge(_))) {
            return Err(refusal(huge));
        }
        let (is_decoded, are_samples) = (
            self.format == Some(Format::Decoded),
            options.windows.window.is_some() || options.task == TaskKind::Events,
        );
        let (likely, mut free) = (names.likely_labels(), Vec::new());
        for column in (0..sheet.width()).filter(|column| !taken.contains(column)) {
            let fixed = sparse || is_decoded || kept.contains(&column);
            let is_label = self.label.is_none() && likely.contains(&column);
            let is_step = are_samples && is_time_step(sheet, names, column);
            let non_feature =
                if is_step { Some(NonFeature::Step) } else { non_feature(sheet, names, column) };
            match non_feature.filter(|_| !fixed && !is_label) {
                None => free.push(column),
                Some(non_feature) => {
                    let keepable =
                        matches!(non_feature, NonFeature::Time | NonFeature::Step | NonFeature::Id)
                            && !sheet.is_text(column);
                    let hint = if keepable {
                        message!("; {} uses it", Setting::KEEP.set_to(names.argument(column)))
                    } else {
                        Message::default()
                    };
                    let (title, reason) = (names.title(column), non_feature.reason());
                    self.notices
                        .push(Diagnostic::note(message!("left out {title}: {reason}{}", hint)));
                }
            }
        }
        let candidates: Vec<usize> = free.iter().copied().filter(|c| !kept.contains(c)).collect();
        let guess = LabelGuess { sheet, names, sources: self.sources, free: &candidates };
        let label = match self.label {
            Some(label) => label,
            None => guess.label(options, &mut self.notices)?,
        };
        free.retain(|&column| label != LabelSource::Column(column));
        if free.len() > MAX_FEATURES {
            return Err(too_wide(free.len()));
        } else if free.is_empty() {
            let remedy =
                message!("check the separator, or bring a column back with {}", Setting::KEEP);
            return Err(DataError::new("there is no column of readings besides the label", remedy));
        }
        for &column in &free {
            let fix = if sheet.is_text(column) {
                "write the column as plain numbers"
            } else {
                "fix or empty the cell"
            };
            let remedy =
                message!("{fix}, or pass {}", Setting::IGNORE.set_to(names.argument(column)));
            sheet.require_numbers(column, names, remedy)?;
        }
        let is_target =
            |column| options.task == TaskKind::Regression && label == LabelSource::Column(column);
        losses.retain(|loss| free.contains(&loss.0) || is_target(loss.0));
        let is_hopeless =
            |loss: &&(usize, PrecisionLoss)| is_target(loss.0) || losses.len() >= free.len();
        if let Some(loss) = losses.iter().find(is_hopeless) {
            return Err(refusal(loss));
        }
        self.notices.extend(losses.iter().map(|loss| Diagnostic::warning(refusal(loss).message())));
        if free[0] == 0 && !is_decoded && !kept.contains(&0) && first_is_doubtful(sheet) {
            let (title, argument) = (names.title(0), names.argument(0));
            self.notices.push(Diagnostic::note(message!(
                "{title} is used as a feature; if it is a time or an ID, pass {}",
                Setting::IGNORE.set_to(&argument)
            )));
        }
        Ok((label, free))
    }
}
