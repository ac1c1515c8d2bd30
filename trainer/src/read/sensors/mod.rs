//! One recording as a file for each sensor, which is how phone apps and wearables save it.

pub(crate) mod file_names;

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::file_names::{is_sensor, sensor};
use crate::data::{DataError, Remarks, Result};
use crate::diagnostic::text::{listed, quoted};
use crate::read::sheet::{Case, Decoded, Names, Sheet, is_time_step, non_feature};
use crate::read::table::{Input, Opened};
use crate::read::times::clock::{Clock, longest_step};
use crate::read::times::window_line::LONG;
use crate::settings::FileOptions;

/// One sensor's file.
struct SensorTable {
    sheet: Sheet,
    columns: Vec<usize>,
    names: Vec<String>,
    label: Option<usize>,
    label_name: Option<String>,
    /// The rows whose time has advanced, each with that time in seconds. If the clock has no unit that is in
    /// ticks, and with no clock in rows.
    times: Vec<(f64, usize)>,
    clock: Option<Clock>,
    /// Readings further apart than this have a gap between them.
    longest: f64,
}

impl SensorTable {
    fn read(path: &Path, options: &FileOptions, remarks: &mut Remarks) -> Result<Option<Self>> {
        let file_name = path.display().to_string();
        let file = File::open(path).map_err(|error| DataError::io(&error).in_file(&file_name))?;
        let input = Input { bytes: Box::new(file), is_alone: false, least_columns: 0 };
        let Some(mut opened) = Opened::text(&file_name, input, options, remarks)? else {
            return Ok(None);
        };
        let clock = Clock::find(&mut opened)?;
        let names = &opened.parser.dialect.names.clone();
        let stated = names.find_optional(&options.label);
        let label = stated.or(names.labels().into_iter().chain(names.likely_labels()).next());
        let label_name = label.and_then(|label| names.get(label)).map(String::from);
        opened.parser.spelled.extend(label.map(|label| (label, usize::MAX)));
        let (mut sheet, mut stamps) = (Sheet::default(), Vec::new());
        sheet.origins.files.push(file_name);
        while let Some(mut more) = opened.next_sheet()? {
            stamps.append(&mut more.times);
            sheet.append(more)?;
        }
        remarks.merge(std::mem::take(&mut sheet.remarks));

        let is_reading = |&column: &usize| {
            Some(column) != label
                && Some(column) != clock.and_then(Clock::column)
                && non_feature(&sheet, names, column).is_none()
                && !is_time_step(&sheet, names, column)
        };
        let columns = Vec::from_iter((0..sheet.width()).filter(is_reading));
        for &column in &columns {
            sheet.require_numbers(column, names, "fix or empty the cell")?;
        }
        let sensor = sensor(path);
        let name = |&column: &usize| {
            format!("{sensor}.{}", names.get(column).map_or((column + 1).to_string(), String::from))
        };

        let counted = || Vec::from_iter((0..sheet.rows).map(|row| row as f64));
        let seconds =
            clock.map_or_else(counted, |clock| clock.seconds(stamps)).into_iter().zip(0..);
        let mut times = Vec::from_iter(seconds.filter(|time| !time.0.is_nan()));
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        times.dedup_by(|later, first| later.0 == first.0);
        let names = columns.iter().map(name).collect();
        let steps = times.windows(2).map(|pair| pair[1].0 - pair[0].0);
        let longest = longest_step(steps).unwrap_or(0.0);
        Ok(Some(Self { sheet, columns, names, label, label_name, times, clock, longest }))
    }

    /// Whether it was running at `time`.
    fn covers(&self, time: f64) -> bool {
        let next = self.times.partition_point(|own| own.0 < time);
        self.times.get(next).is_some_and(|&(to, _)| {
            to == time || next > 0 && to - self.times[next - 1].0 <= self.longest
        })
    }

    /// The readings at a `time` that it covers, on a straight line between the two nearest rows.
    fn at(&self, time: f64) -> impl Iterator<Item = f32> {
        let next = self.times.partition_point(|own| own.0 < time);
        let ((to, after), (from, before)) = (self.times[next], self.times[next.saturating_sub(1)]);
        let reading = |row: usize, column| self.sheet.values[row * self.sheet.width() + column];
        let share = ((time - from) / (to - from)) as f32;
        self.columns.iter().map(move |&column| {
            let (before, after) = (reading(before, column), reading(after, column));
            if to == time { after } else { before + (after - before) * share }
        })
    }
}

/// Every sensor's readings at the first one's times, for as long as they all ran.
pub fn join(paths: &[PathBuf], options: &FileOptions, remarks: &mut Remarks) -> Result<Decoded> {
    let read = |path: &PathBuf| SensorTable::read(path, options, remarks).transpose();
    let tables: Vec<SensorTable> = paths.iter().filter_map(read).collect::<Result<_>>()?;
    let has_clock = |table: &SensorTable| table.clock.is_some();
    if !tables.iter().all(has_clock)
        && !tables.iter().map(|table| (has_clock(table), table.sheet.rows)).all_equal()
    {
        let cause = "the sensors' files differ in length, and have no times by which to join them";
        let fix = "give each a column called time, or put all the sensors' columns in one file";
        return Err(DataError::new(cause, fix));
    }
    let times = tables.iter().take(1).flat_map(|first| first.times.iter().copied());
    let shared = Vec::from_iter(times.filter(|time| tables.iter().all(|all| all.covers(time.0))));
    let names = Vec::from_iter(tables.iter().flat_map(|table| table.names.clone()));
    if shared.is_empty() || names.is_empty() {
        let remedy = "check that the files are of one recording, and that their clocks agree";
        return Err(DataError::new("the sensors have no readings from the same time", remedy));
    }
    let first = &tables[0];
    let has_unit = first.clock.is_some_and(|clock| clock.unit.is_some());
    let labels = first.label.and_then(|label| first.sheet.words(label)).map(|words| {
        let of_rows = words.codes.look_up(&Vec::from_iter(&words.spellings));
        shared.iter().zip(0..).map(|(time, at)| (at..at + 1, of_rows[time.1].clone())).collect()
    });
    let files =
        || Vec::from_iter(tables.iter().map(|table| &*table.sheet.origins.files[0])).join(" and ");
    remarks.add("recordings whose sensors were joined", 1, files);
    // Sensors seldom start and stop at the same moment.
    let lost = first.times.len() - shared.len();
    let many = if 10 * lost > first.times.len() { lost } else { 0 };
    remarks.add("samples left out, as another sensor was not running", many, files);
    let samples = shared.iter().flat_map(|time| tables.iter().flat_map(|table| table.at(time.0)));
    let lines = shared.iter().map(|time| first.sheet.origins.locate(time.1).1).collect();
    Ok(Decoded {
        channels: names.len(),
        has_labels: labels.is_some(),
        cases: vec![Case {
            samples: samples.collect(),
            lines,
            labels: labels.unwrap_or_default(),
            start: 0,
        }],
        times: shared.iter().map(|time| time.0).filter(|_| has_unit).collect(),
        label_name: first.label_name.clone(),
        names,
        ..Decoded::default()
    })
}

/// Fails if a column of words tells which sensor each row is from. Among samples, no label changes at most rows.
pub fn require_one_sensor(
    sheet: &Sheet,
    names: &Names,
    column: usize,
    are_samples: bool,
) -> Result<()> {
    let words = sheet.words(column).filter(|words| sheet.is_text(column) && !words.overflowed());
    let Some(words) = words.filter(|words| words.spellings.len() > 1) else { return Ok(()) };
    // A wide row may be a whole window, with its own label.
    let takes_turns =
        || sheet.width() <= LONG && 2 * words.codes.iter().dedup().count() > sheet.rows;
    if !(words.spellings.iter().all(|word| is_sensor(word)) || are_samples && takes_turns()) {
        return Ok(());
    }
    let sensors = listed(words.spellings.iter().map(|word| quoted(word)), 4);
    let cause = format!("the rows take turns between {} sensors: {sensors}", words.spellings.len());
    let remedy = "put the readings of one moment on one line, or save a file for each sensor";
    Err(DataError::new(cause, remedy).in_column(names.title(column)))
}
