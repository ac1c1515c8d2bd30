//! Telling from their names which files are the sensors of one recording.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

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
pub struct SensorFiles {
    /// What their names have in common. It is empty if each is named for its sensor alone.
    pub stem: String,
    pub paths: Vec<PathBuf>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The recordings among some tables.
pub fn sensor_files(tables: &[&PathBuf]) -> Vec<SensorFiles> {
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
        // Sensor Logger marks a recording's folder, which may have one sensor of motion.
        let is_marked =
            || String::is_empty(&stem) && paths[0].with_file_name("Metadata.csv").is_file();
        (!files[0].0 && (files.len() > 1 || is_marked()) && sensors.len() == files.len())
            .then_some(SensorFiles { stem, paths })
    };
    alike.into_iter().filter_map(recording).collect()
}

/// The word of a file's name that is its sensor.
pub fn sensor(path: &Path) -> String {
    SENSOR.captures(&stem(path)).map_or_else(String::new, |found| found["sensor"].into())
}

/// Whether a name is a sensor's and no more.
pub fn is_sensor(name: &str) -> bool {
    SENSOR.captures(name).is_some_and(|found| found["sensor"].len() == name.len())
}
