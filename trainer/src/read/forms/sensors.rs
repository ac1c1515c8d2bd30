//! One recording as a file for each sensor, which is how phone apps and wearables save it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Case, Decoded};
use crate::data::DataError;
use crate::data::error::Remarks;
use crate::read::clock::{Clock, longest_step};
use crate::read::parser::Opened;
use crate::read::sheet::Sheet;
use crate::read::source::Source;
use crate::read::{ReadOptions, roles};

/// A sensor of motion, as a word of a file's name. The first capture is one that no class is called.
static SENSOR: LazyLock<Regex> = LazyLock::new(|| {
    let sure = "accelerometer|gyroscope|accel|gyro|acc|gyr";
    let others =
        "(?:linear|total)[ _-]?accel(?:eration|erometer)?|magnetometer|mag|gravity|orientation";
    Regex::new(&format!(r"(?i)(?:^|[\W_])(?<sensor>{others}|(?<sure>{sure}))(?:[\W_\d]|$)"))
        .expect("it is valid")
});

/// Sensors of one recording may have their own rates in their names.
static RATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)[\d.]+ ?Hz").expect("it is valid"));

/// The files of one recording.
pub struct Recording {
    /// What their names have in common. It is empty if each is named for its sensor alone.
    pub stem: String,
    pub paths: Vec<PathBuf>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The recordings among some tables.
pub fn recordings(tables: &[&PathBuf]) -> Vec<Recording> {
    let mut alike = BTreeMap::<_, Vec<(bool, &PathBuf)>>::new();
    for &path in tables {
        let name = stem(path);
        let Some(found) = SENSOR.captures(&name) else { continue };
        let word = found.name("sensor").expect("every match has it");
        let around = [&name[..word.start()], &RATE.replace(&name[word.end()..], "")];
        let rest = around.map(|part| part.trim_matches(|c: char| !c.is_alphanumeric())).join(".");
        let files = alike.entry((path.parent(), rest.trim_matches('.').to_owned())).or_default();
        files.push((found.name("sure").is_none(), path));
    }
    let recording = |((_, stem), mut files): (_, Vec<(bool, &PathBuf)>)| {
        // The accelerometer comes first, and gives the times.
        files.sort();
        let paths = Vec::from_iter(files.iter().map(|file| file.1.clone()));
        let sensors = BTreeSet::from_iter(paths.iter().map(|path| sensor(path).to_lowercase()));
        (!files[0].0 && files.len() > 1 && sensors.len() == files.len())
            .then_some(Recording { stem, paths })
    };
    alike.into_iter().filter_map(recording).collect()
}

fn sensor(path: &Path) -> String {
    SENSOR.captures(&stem(path)).map_or_else(String::new, |found| found["sensor"].into())
}

/// One sensor's file.
struct Track {
    sheet: Sheet,
    columns: Vec<usize>,
    names: Vec<String>,
    label: Option<usize>,
    label_name: Option<String>,
    /// The rows whose time has advanced, each with that time in seconds, or in ticks if `has_unit` is false.
    times: Vec<(f64, usize)>,
    has_unit: bool,
    /// Readings further apart than this have a gap between them.
    longest: f64,
}

impl Track {
    fn read(
        path: &Path,
        options: &ReadOptions,
        remarks: &mut Remarks,
    ) -> Result<Option<Self>, DataError> {
        let source = Source::table(path);
        let Some(opened) = Opened::new(&source, (0, 2), (source.open()?, 0), options, remarks)?
        else {
            return Ok(None);
        };
        let Opened { mut parser, first, mut rest } = opened;
        let clock = Clock::find(&mut parser, &first)?.ok_or_else(|| {
            let remedy =
                "give it a column called time, or put all the sensors' columns in one file";
            DataError::new("it has no times by which to join it to the other sensors", remedy)
                .in_file(&source.name)
        })?;
        let names = &parser.dialect.names;
        let stated = options.label.as_ref().and_then(|label| names.find(label));
        let label = stated.or(names.labels().into_iter().chain(names.likely_labels()).next());
        let label_name = label.and_then(|label| names.get(label)).map(String::from);
        parser.spelled.extend(label.map(|label| (label, usize::MAX)));
        let (mut sheet, mut stamps, mut sheets) =
            (Sheet::default(), Vec::new(), vec![parser.parse(&first)?]);
        while !sheets.is_empty() {
            for mut part in sheets {
                stamps.append(&mut part.times);
                sheet.append(part)?;
            }
            sheets = parser.parse_more(&mut rest)?;
        }
        sheet.origins.files = vec![source.name];
        remarks.merge(std::mem::take(&mut sheet.remarks));

        let names = &parser.dialect.names;
        let is_reading = |&column: &usize| {
            Some(column) != label
                && column != clock.column
                && roles::aside(&sheet, names, column).is_none()
                && !roles::is_time_step(&sheet, names, column)
        };
        let columns = Vec::from_iter((0..sheet.width()).filter(is_reading));
        columns.iter().try_for_each(|&column| {
            sheet.require_numbers(column, names, "fix or empty the cell")
        })?;
        let sensor = sensor(path);
        let name = |&column: &usize| {
            format!("{sensor}.{}", names.get(column).map_or((column + 1).to_string(), String::from))
        };

        let mut times = Vec::from_iter(
            clock.seconds(stamps).into_iter().zip(0..).filter(|time| !time.0.is_nan()),
        );
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        times.dedup_by(|later, first| later.0 == first.0);
        let (names, has_unit) = (columns.iter().map(name).collect(), clock.unit.is_some());
        let longest =
            longest_step(times.windows(2).map(|pair| pair[1].0 - pair[0].0)).unwrap_or(0.0);
        Ok(Some(Self { sheet, columns, names, label, label_name, times, has_unit, longest }))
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
        self.columns.iter().map(move |&column| {
            let (before, after) = (reading(before, column), reading(after, column));
            if to == time {
                after
            } else {
                before + (after - before) * ((time - from) / (to - from)) as f32
            }
        })
    }
}

/// Every sensor's readings at the first one's times, for as long as they all ran.
pub fn join(
    paths: &[PathBuf],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Decoded, DataError> {
    let tracks = paths.iter().filter_map(|path| Track::read(path, options, remarks).transpose());
    let tracks: Vec<Track> = tracks.collect::<Result<_, _>>()?;
    let covers = |time: f64| tracks.iter().all(|track| track.covers(time));
    let shared = Vec::from_iter(
        tracks.iter().take(1).flat_map(|first| &first.times).filter(|time| covers(time.0)),
    );
    let names = Vec::from_iter(tracks.iter().flat_map(|track| track.names.clone()));
    if shared.is_empty() || names.is_empty() {
        let remedy = "check that the files are of one recording, and that their clocks agree";
        return Err(DataError::new("the sensors have no readings from the same time", remedy));
    }
    let first = &tracks[0];
    let labels =
        first.label.and_then(|label| first.sheet.columns[label].words.as_ref()).map(|words| {
            let codes = Vec::from_iter(words.codes.iter());
            let label = |(at, time): (usize, &&(f64, usize))| {
                (at..at + 1, words.spellings[codes[time.1] as usize].clone())
            };
            shared.iter().enumerate().map(label).collect()
        });
    let files =
        || Vec::from_iter(tracks.iter().map(|track| &*track.sheet.origins.files[0])).join(" and ");
    remarks.add("recordings whose sensors were joined by time", 1, files);
    // Sensors seldom start and stop at the same moment.
    let lost = first.times.len() - shared.len();
    let many = if 10 * lost > first.times.len() { lost } else { 0 };
    remarks.add("samples left out, as another sensor was not running", many, files);
    Ok(Decoded {
        channels: names.len(),
        has_labels: labels.is_some(),
        cases: vec![Case {
            samples: shared
                .iter()
                .flat_map(|time| tracks.iter().flat_map(|track| track.at(time.0)))
                .collect(),
            lines: shared.iter().map(|time| first.sheet.origins.locate(time.1).1).collect(),
            labels: labels.unwrap_or_default(),
        }],
        times: shared.iter().map(|time| time.0).filter(|_| first.has_unit).collect(),
        rate: None,
        label_name: first.label_name.clone(),
        names,
    })
}
