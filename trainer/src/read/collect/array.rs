//! From an array to a dataset.

use super::Cut;
use crate::data::error::Remarks;
use crate::data::{DataError, Dataset, Framing, Schema, Target};
use crate::diagnostic::Diagnostic;
use crate::read::array::Array;
use crate::read::options::ReadOptions;
use crate::read::times::signal;
use crate::settings::TaskKind;

impl Array {
    /// Reads it for training. Of the options, only the task and the windows apply.
    pub fn read(self, options: &ReadOptions) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
        let (rows, task, wanted) = (self.rows()?, options.task, &options.windows);
        let target = match (task, &self.classes, &self.targets) {
            (TaskKind::Anomaly, ..) => Target::Normal { rows },
            (TaskKind::Regression, _, Some(targets)) => Target::Values(self.each_row(targets)),
            (_, Some(classes), _) if task.has_classes() => Target::of_words(self.words(classes))?,
            _ => return Err(DataError::new("there are no labels", "give one for each case")),
        };
        // The columns of the file that it stands for.
        let (columns, has_label) = (self.columns, task != TaskKind::Anomaly);
        let unlabelled = columns + usize::from(self.groups.is_some());
        let (width, label) = (unlabelled + usize::from(has_label), has_label.then_some(unlabelled));
        let schema = Schema {
            rate: wanted.rate.map(|rate| rate as f32),
            ..Schema::new((&self.names, width), &Vec::from_iter(0..columns), label, false)
        };

        let (capture, chunk) = (self.capture, self.into_chunk(target));
        if chunk.groups.as_ref().is_some_and(|groups| groups.names.len() < 2) {
            let remedy = "give several, such as the people or the recordings, or none";
            return Err(DataError::new("there is only one group", remedy));
        }
        let length = wanted.window.or(capture).filter(|_| task != TaskKind::Events);
        let hop = |length: usize| wanted.hop.or(capture).unwrap_or(length.div_ceil(2));
        let framing =
            length.map(|length| Framing::new(length, hop(length), columns)).transpose()?;
        let (mut remarks, mut notices) = (Remarks::default(), Vec::new());
        let cut = Cut { options, framing, has_sure_breaks: true, skips: Vec::new() };
        let data = Dataset { schema, ..cut.dataset(chunk, &mut remarks, &mut notices)? };
        notices.extend(signal::warning(&data, wanted.rate));
        Ok((data, remarks.notices().chain(notices).collect()))
    }
}
