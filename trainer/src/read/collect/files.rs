//! From the joined sheet of the training files to a dataset.

use std::collections::BTreeSet;

use super::cut::Cut;
use super::window::{self, Probe};
use super::{Inspector, Loaded, survey};
use crate::data::{
    Chunk, DataError, Dataset, Framing, Layout, Remarks, Result, Schema, Target, UNLABELLED_ROWS,
};
use crate::diagnostic::text::{counted, listed};
use crate::diagnostic::{Diagnostic, Message, Setting, message};
use crate::read::columns::joined::JoinedFiles;
use crate::read::labels::{LabelSource, groups};
use crate::read::sheet::Names;
use crate::read::table::Format;
use crate::read::times::rate::shared_rate;
use crate::read::times::signal::Signal;
use crate::read::times::window_line::WindowLine;
use crate::read::times::{captures, window_line};
use crate::settings::TaskKind;

pub(super) fn finish(
    joined: JoinedFiles,
    notices: Vec<Diagnostic>,
    probe: Option<Probe>,
    inspector: Option<Inspector>,
) -> Result<Loaded> {
    let whole = match joined.sources {
        [only] => only.name.clone(),
        all => format!("{} and {}", all[0].name, counted(all.len() - 1, "other file")),
    };
    let mut hint = None;
    load(joined, notices, probe, inspector, &mut hint)
        .map_err(|error| error.in_file(&whole).or_try(hint))
}

/// Sets the `hint` if the lines may be whole windows, so that a later error can suggest that.
fn load(
    mut joined: JoinedFiles,
    mut notices: Vec<Diagnostic>,
    probe: Option<Probe>,
    inspector: Option<Inspector>,
    hint: &mut Option<Message>,
) -> Result<Loaded> {
    if joined.sheet.rows == 0 {
        return Err(DataError::new("there are no rows", "give files with readings in them"));
    }
    if joined.names.all().is_empty() {
        joined.names = Names::unnamed(joined.sheet.width());
    }
    let (label, features, target) = joined.roles(&mut notices)?;
    let (named_groups, rate) = (joined.groups()?, joined.rate());
    let has_label_files = joined.sources.iter().any(|source| source.label_file.is_some());
    let JoinedFiles { mut sheet, names, options, format, mut times, .. } = joined;
    let (task, wanted) = (options.task, &options.windows);
    let is_decoded = format == Some(Format::Decoded);

    times.retain(|file| !file.is_a_reading(&features));
    let ignored = names.find_all(&options.files.ignore);
    let is_spare = |column: &usize| {
        !features.contains(column) && !ignored.contains(column) && label.column() != Some(*column)
    };
    let spare = (0..sheet.width()).filter(|_| named_groups.is_none()).filter(is_spare);
    let in_columns = groups::in_columns(&sheet, &names, spare, &target);
    let mut chunk = Chunk { groups: named_groups, ..sheet.take_chunk(&features, target) };
    if chunk.groups.is_none() {
        let (found, note) = in_columns.or_else(|| groups::in_paths(&chunk, task)).unzip();
        chunk.groups = found;
        notices.extend(note);
    }
    // Time passes between one class or group and the next.
    let key = |row: usize| (chunk.target.stratum(row), chunk.group(row));
    for file_times in &mut times {
        file_times.gaps.retain(|gap| gap.row > 0 && key(gap.row) == key(gap.row - 1));
    }
    chunk.gaps.extend(times.iter().flat_map(|file| &file.pauses));
    if task == TaskKind::Events {
        chunk.breaks.extend(&chunk.gaps);
        chunk.breaks.sort_unstable();
    }
    let newest_first = BTreeSet::from_iter(
        times.iter().filter(|file| file.is_newest_first()).map(|file| &file.name),
    );
    for rows in chunk.files() {
        if newest_first.contains(&chunk.origins.get(rows.start).0.to_owned()) {
            chunk.reverse(rows);
        }
    }
    let line = WindowLine::new(features.len(), options)?;
    let long = wanted.window.filter(|&window| {
        line.is_none() && window >= window_line::LONG && options.hearing.is_none()
    });
    *hint = long.and_then(|window| window_line::hint(features.len(), window));
    if let Some(inspect) = inspector {
        let channels = features.iter().filter_map(|&column| names.get(column).map(String::from));
        let said = sheet.remarks.notices().chain(notices.clone()).collect();
        notices.extend(inspect(survey::of(&chunk, channels.collect(), &times, options, said)?)?);
    }
    // Among events, a row with no label is background.
    let left_out =
        if task == TaskKind::Anomaly { "rows left out as not normal" } else { UNLABELLED_ROWS };
    let stays = |chunk: &Chunk, row| task == TaskKind::Events || chunk.target.is_labelled(row);
    chunk.retain(stays, left_out, &mut sheet.remarks);
    if task == TaskKind::Anomaly {
        chunk.target = Target::Normal { rows: chunk.rows() };
    }

    let from_paths = label.column().is_none() || task == TaskKind::Anomaly;
    let sized =
        |length: usize| (length > 1).then(|| [length, wanted.hop.unwrap_or(length.div_ceil(2))]);
    let size_of = |framing: Framing| [framing.length, framing.hop];
    let size = match (line, wanted.window) {
        _ if task == TaskKind::Events => None,
        (Some(line), _) => Some(size_of(line.framing(options)?)),
        (_, Some(length)) => sized(length),
        _ if wanted.no_captures => None,
        _ => captures::framing(&chunk, from_paths, &mut notices).map(size_of),
    };
    let mut schema = match options.hearing {
        // A model takes the one channel that the frames were made of.
        Some(_) => Schema::new(
            &[],
            1 + usize::from(label.column().is_some()),
            &[0],
            label.column().map(|_| 1),
        ),
        None => Schema::new(names.all(), names.width(), &features, label.column()),
    };
    schema.zero_based = format == Some(Format::Sparse { zero_based: true });
    let channels = options.files.channels.filter(|_| line.is_some()).unwrap_or(features.len());
    let cut_to = |size| {
        Ok::<_, DataError>(Cut {
            has_sure_breaks: is_decoded,
            ..Cut::new(options, channels, size)?
        })
    };
    let trial = |cut: Cut, chunk: &Chunk, schema: &Schema| {
        let data =
            cut.dataset(chunk.clone(), &schema.names, &mut Remarks::default(), &mut Vec::new())?;
        Ok(Dataset { schema: schema.clone(), ..data })
    };
    let mut cut = cut_to(size)?;
    if let Some(probe) = probe
        && !(cut.makes_windows() || wanted.window.is_some() || wanted.no_captures)
        && let Some(signal) = Signal::find(&chunk, &schema.names, rate)
    {
        let windows = |length| trial(cut_to(sized(length))?, &chunk, &schema);
        if let Some((length, note)) = window::choose(&signal, task, windows, probe)? {
            cut = cut_to(sized(length))?;
            notices.push(note);
        }
    }
    if let Some(line) = line {
        line.unfold(&mut chunk);
        (cut.has_sure_breaks, chunk.gaps) = (true, Vec::new());
        schema = Schema::new(&[], chunk.channels, &Vec::from_iter(0..chunk.channels), None);
        // A column of times is then of the windows, and says nothing of their samples.
        times.clear();
    }
    if cut.makes_windows() || options.needs_rate {
        schema.rate = shared_rate(&times, options, &mut notices)?;
    } else if wanted.rate.is_some() && !options.may_lack_labels {
        let warning = message!("{} has no effect without windows", Setting::RATE);
        notices.push(Diagnostic::warning(warning));
    }
    cut.rate = schema.rate.map(f64::from);
    if let Some((heard, probe)) = cut.as_sound().zip(probe).filter(|_| task != TaskKind::Anomaly)
        && let Some(note) = window::prefers_sound(
            |is_sound| trial(if is_sound { heard } else { cut }, &chunk, &schema),
            probe,
        )
    {
        cut = heard;
        notices.push(note);
    }

    let data = cut.dataset(chunk, &schema.names, &mut sheet.remarks, &mut notices)?;
    let title = match label {
        LabelSource::Column(_) if has_label_files => "the label files".into(),
        LabelSource::Column(_) if is_decoded => "the files".into(),
        LabelSource::Column(column) => names.title(column),
        LabelSource::Path(part) => format!("the {} names", part.word()),
    };
    let data = Dataset { schema, label: (task != TaskKind::Anomaly).then_some(title), ..data };
    if let Layout::Table { filled: filled @ 1.. } = data.layout {
        let holed = features.iter().filter(|&&column| sheet.columns[column].missing > 0);
        let holed = listed(holed.map(|&column| names.title(column)), 3);
        let holed = if holed.is_empty() { "place of the glitches".into() } else { holed };
        let cells = counted(filled, "missing cell");
        let note = format!("filled {cells} with the training median, in {holed}");
        notices.push(Diagnostic::note(note));
    }
    if let Some((hint, Framing { channels, .. })) = hint.take().zip(data.framing()) {
        let text = message!("each line is taken as one sample of {channels} channels; {}", hint);
        notices.push(Diagnostic::warning(text));
    }
    Ok((data, sheet.remarks.notices().chain(notices).collect()))
}
