//! Showing the rows to whoever checks them, on their way to a dataset.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::data::{Chunk, Result, Survey, Timing};
use crate::diagnostic::{Diagnostic, message};
use crate::read::ReadOptions;
use crate::read::columns::joined::JoinedFiles;
use crate::read::times::captures;
use crate::read::times::rate::FileTimes;
use crate::read::times::signal::Signal;
use crate::read::times::window_line::WindowLine;
use crate::settings::TaskKind;

/// Sees every row once it has its label. It may add warnings, or stop the reading.
pub(crate) type Inspector<'a> = &'a mut dyn FnMut(Survey) -> Result<Vec<Diagnostic>>;

/// `names` are the channels', and `times` the files'.
pub(super) fn of<'a>(
    chunk: &'a Chunk,
    names: Vec<String>,
    times: &[FileTimes],
    options: &ReadOptions,
    notices: Vec<Diagnostic>,
) -> Result<Survey<'a>> {
    let mut timings = vec![Timing::default(); chunk.origins.files.len()];
    let times = HashMap::<_, _>::from_iter(times.iter().map(|file| (&*file.name, file)));
    let (line, wanted) = (WindowLine::new(chunk.channels, options)?, &options.windows);
    for rows in chunk.files() {
        let file = chunk.origins.locate(rows.start).0;
        let timing = &mut timings[file];
        if let Some(own) = times.get(&*chunk.origins.files[file]).filter(|_| line.is_none()) {
            let is_newest_first = own.is_newest_first();
            let moved = |row| if is_newest_first { rows.start + rows.end - row } else { row };
            let gaps = own.gaps.iter().filter(|gap| rows.contains(&gap.row));
            let gaps = gaps.map(|gap| (moved(gap.row), gap.seconds)).collect();
            let pauses = own.pauses.iter().filter(|&&row| rows.start < row && row < rows.end);
            let pauses = pauses.map(|&row| moved(row)).collect();
            *timing = Timing { rate: own.rate(), gaps, pauses, is_newest_first };
        }
        timing.rate = wanted.rate.or(timing.rate);
    }
    let mut survey = Survey {
        chunk: Cow::Borrowed(chunk),
        names,
        timings,
        are_samples: true,
        is_sound: options.hearing.is_some(),
        background: wanted.background.clone().filter(|_| options.task == TaskKind::Events),
        has_window_lines: line.is_some(),
        notices,
    };
    if let Some(line) = line {
        line.unfold(survey.chunk.to_mut());
        survey.names.clear();
    } else if options.task != TaskKind::Events && !survey.is_sound {
        let has_captures = || captures::framing(chunk, true, &mut Vec::new()).is_some();
        let is_signal = || {
            Signal::find(chunk, &survey.names, survey.rate()).is_some_and(|signal| signal.is_sure)
        };
        survey.are_samples =
            wanted.window.map_or_else(|| has_captures() || is_signal(), |rows| rows > 1);
    }
    Ok(survey)
}

impl<'a> JoinedFiles<'a> {
    /// Takes the `unlabelled` options if no labels can be found, and says why.
    pub(super) fn do_without_labels(&mut self, unlabelled: &'a ReadOptions) -> Option<Diagnostic> {
        let can_look = self.sheet.rows > 0 && self.label.is_none();
        let error = can_look.then(|| self.roles(&mut Vec::new()).err())??;
        let labelled = std::mem::replace(&mut self.options, unlabelled);
        if self.roles(&mut Vec::new()).is_err() {
            self.options = labelled;
            return None;
        }
        Some(Diagnostic::warning(message!(
            "no labels were found, so training would stop: {}",
            error.message()
        )))
    }
}
