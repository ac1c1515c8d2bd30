//! From the joined sheet of the training files to a dataset.

use super::{Cut, Loaded};
use crate::data::{Chunk, DataError, Dataset, Framing, Layout, Result, Schema};
use crate::diagnostic::text::{counted, listed};
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::{LabelSource, groups};
use crate::read::sheet::Names;
use crate::read::table::Format;
use crate::read::times::rate::{FileTimes, shared_rate};
use crate::read::times::window_line::WindowLine;
use crate::read::times::{captures, signal, window_line};
use crate::settings::TaskKind;

pub(super) fn finish(joined: JoinedFiles, notices: Vec<Diagnostic>) -> Result<Loaded> {
    let whole = match joined.sources {
        [only] => only.name.clone(),
        all => format!("{} and {}", all[0].name, counted(all.len() - 1, "other file")),
    };
    let mut hint = None;
    load(joined, notices, &mut hint).map_err(|error| error.in_file(&whole).or_try(hint))
}

/// Sets the `hint` if the lines may be whole windows, so that a later error can suggest that.
fn load(
    mut joined: JoinedFiles,
    mut notices: Vec<Diagnostic>,
    hint: &mut Option<Message>,
) -> Result<Loaded> {
    if joined.sheet.rows == 0 {
        return Err(DataError::new("there are no rows", "give files with readings in them"));
    }
    if joined.names.all().is_empty() {
        joined.names = Names::unnamed(joined.sheet.width());
    }
    let (label, features) = joined.roles(&mut notices)?;
    let (target, groups) = (joined.target(label, &mut notices)?, joined.groups()?);
    let takes = joined.guessed_part(label).and_then(|part| part.takes_warning(joined.sources));
    let JoinedFiles { mut sheet, names, options, format, mut times, .. } = joined;
    let (task, wanted) = (options.task, &options.windows);
    let is_decoded = format == Some(Format::Decoded);

    let mut chunk = Chunk { groups, ..sheet.take_chunk(&features, target) };
    // Time passes between one class or group and the next.
    let key = |row: usize| (chunk.target.stratum(row), chunk.group(row));
    for file_times in &mut times {
        file_times.gaps.retain(|gap| gap.row > 0 && key(gap.row) == key(gap.row - 1));
    }
    // Among events, a row with no label is background.
    let skips = match task {
        TaskKind::Events => Vec::new(),
        _ => chunk.drop_unlabelled(&mut sheet.remarks),
    };

    let line = WindowLine::new(features.len(), options)?;
    let long = wanted.window.filter(|&window| line.is_none() && window >= window_line::LONG);
    *hint = long.and_then(|window| window_line::hint(features.len(), window));
    let from_paths = label.column().is_none() || task == TaskKind::Anomaly;
    let hop = |length: usize| wanted.hop.unwrap_or(length.div_ceil(2));
    let framing = match (line, wanted.window) {
        _ if task == TaskKind::Events => None,
        (Some(line), _) => Some(line.framing(options)?),
        (_, Some(length)) => Some(Framing::new(length, hop(length), features.len())?),
        _ if wanted.no_captures => None,
        _ => captures::framing(&chunk, from_paths, &mut notices),
    };
    let mut schema = Schema::new(names.all(), names.width(), &features, label.column());
    schema.zero_based = format == Some(Format::Sparse { zero_based: true });
    let mut cut = Cut { options, framing, has_sure_breaks: is_decoded, skips };
    if let Some(line) = line {
        line.unfold(&mut chunk);
        (cut.has_sure_breaks, cut.skips) = (true, Vec::new());
        schema = Schema::new(&[], chunk.channels, &Vec::from_iter(0..chunk.channels), None);
        // A column of times is then of the windows, and says nothing of their samples.
        times.clear();
    }
    if cut.makes_windows() {
        schema.rate = shared_rate(&times, options, &mut notices)?;
    } else if wanted.rate.is_some() {
        let warning = message!("{} has no effect without windows", Setting::RATE);
        notices.push(Diagnostic::warning(warning));
    }

    let data = cut.dataset(chunk, &mut sheet.remarks, &mut notices)?;
    let title = match label {
        LabelSource::Column(_) if is_decoded => "the files".into(),
        LabelSource::Column(column) => names.title(column),
        LabelSource::Path(part) => format!("the {} names", part.word()),
    };
    let data = Dataset { schema, label: (task != TaskKind::Anomaly).then_some(title), ..data };
    if let Layout::Table { filled: filled @ 1.. } = data.layout {
        let holed = features.iter().filter(|&&column| sheet.columns[column].missing > 0);
        let holed = listed(holed.map(|&column| names.title(column)), 3);
        let cells = counted(filled, "missing cell");
        let note = format!("filled {cells} with the training median, in {holed}");
        notices.push(Diagnostic::note(note));
    }
    if let Some((hint, Framing { channels, .. })) = hint.take().zip(data.framing()) {
        let text = message!("each line is taken as one sample of {channels} channels; {}", hint);
        notices.push(Diagnostic::warning(text));
    }
    // Groups are suggested from what recurs across classes, so not while the classes are in doubt.
    notices.extend(takes.map(Diagnostic::warning).or_else(|| groups::suggestion(&data)));
    notices.extend(signal::warning(&data, wanted.rate.or(times.iter().find_map(FileTimes::rate))));
    Ok((data, sheet.remarks.notices().chain(notices).collect()))
}
