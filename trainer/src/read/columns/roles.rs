//! Giving each column of the training files its role: the label, a feature or neither.

use super::clashes::clashes;
use super::leaks::leak;
use super::precision::PrecisionLoss;
use crate::data::{DataError, Result, Target};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::label_file;
use crate::read::labels::guess::LabelGuess;
use crate::read::labels::{LabelSource, groups};
use crate::read::sensors::require_one_sensor;
use crate::read::sheet::non_features::first_is_doubtful;
use crate::read::sheet::{NonFeature, is_time_step, non_feature};
use crate::read::table::{Format, too_wide};
use crate::read::times::rate::FileTimes;
use crate::read::times::signal::FAST;
use crate::settings::{MAX_FEATURES, TaskKind};

impl JoinedFiles<'_> {
    /// Finds the label, the feature columns and each row's target.
    pub fn roles(
        &self,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<(LabelSource, Vec<usize>, Target)> {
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
        let are_samples = options.task == TaskKind::Events
            || options
                .windows
                .window
                .map_or(self.rate().is_some_and(|rate| rate >= FAST), |rows| rows > 1);
        let leave_out = |column: usize, reason: &str, notices: &mut Vec<Diagnostic>| {
            let left_out = format!("left out {}: {reason}", names.title(column));
            let keep = Setting::KEEP.set_to(names.argument(column));
            let has_numbers = sheet.columns[column].missing < sheet.rows && !sheet.is_text(column);
            let note = if has_numbers {
                message!("{left_out}; {} uses it", keep)
            } else {
                left_out.into()
            };
            notices.push(Diagnostic::note(note));
        };
        let is_fixed = |column: usize| sparse || is_decoded || kept.contains(&column);
        let (likely, mut free) = (names.likely_labels(), Vec::new());
        for column in (0..sheet.width()).filter(|column| !taken.contains(column)) {
            let is_label = self.label.is_none() && likely.contains(&column);
            let is_step = are_samples && is_time_step(sheet, names, column);
            let kind = is_step.then_some(NonFeature::Step).or(non_feature(sheet, names, column));
            match kind.filter(|_| !is_fixed(column) && !is_label) {
                Some(kind) => leave_out(column, kind.reason(), notices),
                None => free.push(column),
            }
        }
        free.iter()
            .try_for_each(|&column| require_one_sensor(sheet, names, column, are_samples))?;
        let candidates: Vec<usize> = free.iter().copied().filter(|c| !kept.contains(c)).collect();
        let guess = LabelGuess { sheet, names, sources: self.sources, free: &candidates };
        let label = self.label.map_or_else(|| guess.label(options, notices), Ok)?;
        free.retain(|&column| label != LabelSource::Column(column));
        let is_group = |column: &mut usize| {
            !is_fixed(*column) && groups::rank(sheet, names, *column).is_some()
        };
        free.extract_if(.., is_group).for_each(|c| leave_out(c, NonFeature::Id.reason(), notices));
        if let [start, end] = free[..]
            && label_file::are_stretches(sheet.column(start).zip(sheet.column(end)))
            && !is_fixed(start)
        {
            let remedy =
                "put it beside its recording, with the same name and .labels.csv at its end";
            return Err(DataError::new(
                "it holds the starts and ends of labels, and no readings",
                remedy,
            ));
        } else if free.len() > MAX_FEATURES {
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
        let target = self.target(label, notices)?;
        // The only input of a calibration is swept on purpose.
        let is_sweep = options.task == TaskKind::Regression && free.len() == 1;
        for column in free.clone().into_iter().filter(|&column| !is_fixed(column) && !is_sweep) {
            let Some(reason) = leak(sheet, column, &target) else { continue };
            free.retain(|&other| other != column);
            if free.is_empty() {
                let keep = Setting::KEEP.set_to(names.argument(column));
                let cause = format!("no column of readings is left without this one, and {reason}");
                let error =
                    DataError::new(cause, message!("pass {} if a device will have it", keep));
                return Err(error.in_column(names.title(column)));
            }
            leave_out(column, reason, notices);
        }
        if free[0] == 0 && !is_decoded && !kept.contains(&0) && first_is_doubtful(sheet) {
            let ignore = Setting::IGNORE.set_to(names.argument(0));
            let used = format!("{} is used as a feature", names.title(0));
            let note = message!("{used}; if it is an ID, pass {}", ignore);
            notices.push(Diagnostic::note(note));
        }
        Ok((label, free, target))
    }

    /// In samples a second, if the user or a file says.
    pub fn rate(&self) -> Option<f64> {
        self.options.windows.rate.or(self.times.iter().find_map(FileTimes::sure_rate))
    }
}
