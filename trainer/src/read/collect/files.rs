//! From the joined sheet of the training files to a dataset.

use super::Cut;
use crate::data::chunk::Chunk;
use crate::data::dataset::Layout;
use crate::data::{DataError, Dataset, Framing, Schema};
use crate::diagnostic::text::{counted, listed};
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::target::Labeller;
use crate::read::labels::{LabelSource, groups};
use crate::read::sheet::names::Names;
use crate::read::table::dialect::Format;
use crate::read::times::rate::{FileTimes, shared_rate};
use crate::read::times::window_line::WindowLine;
use crate::read::times::{captures, signal, window_line};
use crate::settings::TaskKind;

/// The dataset, and all that the user should know of how it was read.
pub(super) fn finish(mut joined: JoinedFiles) -> Result<(Dataset, Vec<Diagnostic>), DataError> {
    let whole = match joined.sources {
        [only] => only.name.clone(),
        all => format!("{} and {}", all[0].name, counted(all.len() - 1, "other file")),
    };
    let mut doubts = Doubts::default();
    let data = dataset(&mut joined, &mut doubts)
        .map_err(|error| error.in_file(&whole).or_try(doubts.window_lines.take()))?;
    let JoinedFiles { mut notices, sheet, times, options, .. } = joined;
    if let Some((hint, Framing { channels, .. })) = doubts.window_lines.zip(data.framing()) {
        let text = message!("each line is taken as one sample of {channels} channels; {}", hint);
        notices.push(Diagnostic::warning(text));
    }
    // While the classes are in doubt, so is what recurs across them.
    notices.extend(doubts.takes.map(Diagnostic::warning).or_else(|| groups::suggestion(&data)));
    let rate = options.windows.rate.or(times.iter().find_map(FileTimes::rate));
    notices.extend(signal::warning(&data, rate));
    Ok((data, sheet.remarks.notices().chain(notices).collect()))
}

/// Other readings that the files may have.
#[derive(Default)]
struct Doubts {
    /// What to suggest, if the lines may be whole windows.
    window_lines: Option<Message>,
    /// What to warn of, if the classes may be takes of fewer.
    takes: Option<Message>,
}

fn dataset(joined: &mut JoinedFiles, doubts: &mut Doubts) -> Result<Dataset, DataError> {
    if joined.sheet.rows == 0 {
        return Err(DataError::new("there are no rows", "give files with readings in them"));
    }
    if joined.names.all().is_empty() {
        joined.names = Names::unnamed(joined.sheet.width());
    }
    let ((label, features), group) = (joined.roles()?, joined.group()?);
    let JoinedFiles { sheet, names, sources, options, format, notices, times, .. } = joined;
    let (task, wanted, is_decoded) =
        (options.task, &options.windows, *format == Some(Format::Decoded));

    let labeller = Labeller { sheet, names, sources, options };
    let (target, groups) = (labeller.target(label, notices)?, labeller.groups(group)?);
    doubts.takes = labeller.guessed_part(label).and_then(|part| part.takes_warning(sources));
    let mut chunk = Chunk { groups, ..sheet.take_chunk(&features, target) };
    // Time passes between one class or group and the next.
    let key = |row: usize| (chunk.target.stratum(row), chunk.group(row));
    for file_times in times.iter_mut() {
        file_times.gaps.retain(|gap| gap.row > 0 && key(gap.row) == key(gap.row - 1));
    }
    // Among events, a row with no label is background.
    let skips = match task {
        TaskKind::Events => Vec::new(),
        _ => chunk.drop_unlabelled(&mut sheet.remarks),
    };

    let line = WindowLine::new(features.len(), options)?;
    let long = wanted.window.filter(|&window| line.is_none() && window >= window_line::LONG);
    doubts.window_lines = long.and_then(|window| window_line::hint(features.len(), window));
    let framing = match (line, wanted.window) {
        _ if task == TaskKind::Events => None,
        (Some(line), _) => Some(line.framing(options)?),
        (_, Some(length)) => {
            Some(Framing::new(length, wanted.hop.unwrap_or(length.div_ceil(2)), features.len())?)
        }
        _ if wanted.no_captures => None,
        _ => {
            let from_paths = matches!(label, LabelSource::Path(_)) || task == TaskKind::Anomaly;
            captures::framing(&chunk, from_paths, notices)
        }
    };
    let (column, title) = match label {
        LabelSource::Column(column) if is_decoded => (Some(column), "the files".into()),
        LabelSource::Column(column) => (Some(column), names.title(column)),
        LabelSource::Path(part) => (None, format!("the {} names", part.word())),
    };
    let zero_based = *format == Some(Format::Sparse { zero_based: true });
    let mut schema = Schema::new((names.all(), names.width()), &features, column, zero_based);
    let mut cut = Cut { options, framing, has_sure_breaks: is_decoded, skips };
    if let Some(line) = line {
        line.unfold(&mut chunk);
        (cut.has_sure_breaks, cut.skips) = (true, Vec::new());
        schema =
            Schema::new((&[], chunk.channels), &Vec::from_iter(0..chunk.channels), None, false);
        // A column of times is then of the windows, and says nothing of their samples.
        times.clear();
    }
    if cut.makes_windows() {
        schema.rate = shared_rate(times, options, notices)?;
    } else if wanted.rate.is_some() {
        notices
            .push(Diagnostic::warning(message!("{} has no effect without windows", Setting::RATE)));
    }

    let data = cut.dataset(chunk, &mut sheet.remarks, notices)?;
    if let Layout::Table { filled: filled @ 1.. } = data.layout {
        let holed = features.iter().filter(|&&column| sheet.columns[column].missing > 0);
        let holed = listed(holed.map(|&column| names.title(column)), 3);
        let cells = counted(filled, "missing cell");
        notices
            .push(Diagnostic::note(format!("filled {cells} with the training median, in {holed}")));
    }
    Ok(Dataset { schema, label: (task != TaskKind::Anomaly).then_some(title), ..data })
}
