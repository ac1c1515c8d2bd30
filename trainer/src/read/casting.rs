//! Giving each column of the training files its role: the label, a feature or neither.

use super::dialect::{Format, too_wide};
use super::digits::Loss;
use super::flags;
use super::gather::Table;
use super::label::{Guess, Label};
use super::roles::{self, Aside};
use crate::data::{DataError, MAX_FEATURES};
use crate::diagnostic::Diagnostic;

impl Table<'_> {
    /// Finds the label and the feature columns.
    pub fn roles(&mut self) -> Result<(Label, Vec<usize>), DataError> {
        let (sheet, names, options) = (&self.sheet, &self.names, self.options);
        let kept = names.require_all("--keep", &options.keep)?;
        let mut taken = names.require_all("--ignore", &options.ignore)?;
        for role in [self.label, self.group()?] {
            if let Some(Label::Column(column)) = role {
                taken.push(column);
            }
        }
        let sparse = matches!(self.format, Some(Format::Sparse { .. }));
        self.notices.extend(flags::clashes(names, sparse, options.regression, options));
        let mut losses = self.losses.clone();
        losses.retain(|&(column, loss)| {
            let is_target = options.regression && self.label == Some(Label::Column(column));
            (is_target || !taken.contains(&column)) && loss.holds(sheet, column)
        });
        let refusal = |&(column, loss): &(usize, Loss)| {
            let (cause, remedy) = loss.words();
            DataError::new(format!("{} {cause}", names.title(column)), remedy)
        };
        // Such a column would otherwise pass for words.
        if let Some(huge) = losses.iter().find(|loss| matches!(loss.1, Loss::Huge(_))) {
            return Err(refusal(huge));
        }
        let (is_decoded, are_samples) =
            (self.format == Some(Format::Decoded), options.window.is_some() || options.events);
        let (likely, mut free) = (names.likely_labels(), Vec::new());
        for column in (0..sheet.width()).filter(|column| !taken.contains(column)) {
            let fixed = sparse || is_decoded || kept.contains(&column);
            let is_label = self.label.is_none() && likely.contains(&column);
            let is_step = are_samples && roles::is_time_step(sheet, names, column);
            let aside =
                if is_step { Some(Aside::Step) } else { roles::aside(sheet, names, column) };
            match aside.filter(|_| !fixed && !is_label) {
                None => free.push(column),
                Some(aside) => {
                    let keepable = matches!(aside, Aside::Time | Aside::Step | Aside::Id)
                        && !sheet.is_text(column);
                    let hint = if keepable {
                        format!("; --keep {} uses it", names.argument(column))
                    } else {
                        String::new()
                    };
                    self.notices.push(Diagnostic::note(format!(
                        "left out {}: {}{hint}",
                        names.title(column),
                        aside.reason()
                    )));
                }
            }
        }
        let candidates: Vec<usize> = free.iter().copied().filter(|c| !kept.contains(c)).collect();
        let guess = Guess { sheet, names, sources: self.sources, free: &candidates };
        let label = match self.label {
            Some(label) => label,
            None => guess.label(options, &mut self.notices)?,
        };
        free.retain(|&column| label != Label::Column(column));
        if free.len() > MAX_FEATURES {
            return Err(too_wide(free.len()));
        } else if free.is_empty() {
            let remedy = "check the separator, or bring a column back with --keep";
            return Err(DataError::new("there is no column of readings besides the label", remedy));
        }
        for &column in &free {
            let fix = if sheet.is_text(column) {
                "write the column as plain numbers"
            } else {
                "fix or empty the cell"
            };
            let remedy = format!("{fix}, or pass --ignore {}", names.argument(column));
            sheet.require_numbers(column, names, &remedy)?;
        }
        let is_target = |column| options.regression && label == Label::Column(column);
        losses.retain(|loss| free.contains(&loss.0) || is_target(loss.0));
        let is_hopeless = |loss: &&(usize, Loss)| is_target(loss.0) || losses.len() >= free.len();
        if let Some(loss) = losses.iter().find(is_hopeless) {
            return Err(refusal(loss));
        }
        self.notices
            .extend(losses.iter().map(|loss| Diagnostic::warning(refusal(loss).to_string())));
        if free[0] == 0 && !is_decoded && !kept.contains(&0) && roles::first_is_doubtful(sheet) {
            let (title, argument) = (names.title(0), names.argument(0));
            self.notices.push(Diagnostic::note(format!(
                "{title} is used as a feature; if it is a time or an ID, pass --ignore {argument}"
            )));
        }
        Ok((label, free))
    }
}
