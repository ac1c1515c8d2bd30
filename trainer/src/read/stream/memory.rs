//! Batches of data that is in memory already.

use super::{Batches, Reader};
use crate::data::{
    Chunk, DataError, Dataset, Framing, InputSchema, NamedGroups, Recording, Remarks, Result,
    Target, UNLABELLED,
};
use crate::read::Array;
use crate::read::labels::ClassIndex;
use crate::settings::TaskKind;

/// About the most readings of a dataset that are laid out at once.
const CHUNK: usize = 1 << 22;

impl<'a> Batches<'a> {
    /// For readings whose columns are the model's. Its labels count if it has them.
    pub fn of_array(array: Array, expected: &InputSchema) -> Result<Self> {
        let (rows, name) = (array.rows()?, array.name.clone());
        expected.check_shape(array.columns, array.capture).map_err(|error| error.in_file(&name))?;
        let missing = array.values.iter().position(|reading| reading.is_nan());
        if let Some((at, samples)) = missing.zip(array.capture) {
            let case = (at / (samples * array.columns)) as u64;
            let cause = "the window lacks a reading, so a device would refuse it";
            return Err(
                DataError::new(cause, "fill that in, or leave the window out").at((&name, case))
            );
        }
        let has_labels = array.classes.is_some() || array.targets.is_some();
        let mut classes = ClassIndex::new(expected, has_labels, true);
        let target = match (&array.classes, &array.targets) {
            (Some(coded), _) => {
                let words = array.words(coded);
                classes.target(&words.spellings, words.codes.iter())?
            }
            (_, Some(targets)) if !expected.has_labels() => Target::Values(array.each_row(targets)),
            _ => Target::of_indexes(vec![UNLABELLED; rows]),
        };
        let reader = Reader::Memory(Box::new([(0, array.into_chunk(target))].into_iter()));
        Self::new(reader, &[name], expected, classes, Remarks::default())
    }

    /// For a dataset of the model's task, whose rows are as long as the model's.
    pub(crate) fn of_dataset(data: &'a Dataset, expected: &InputSchema) -> Result<Self> {
        // For anomalies, `Normal` must not count as a fault.
        let mut classes = ClassIndex::new(expected, true, expected.task != TaskKind::Anomaly);
        let (names, target) = match &data.target {
            Target::Classes { names, labels } => {
                (&names[..], classes.target(names, labels.iter().map(|&label| label.into()))?)
            }
            other => (&[][..], other.clone()),
        };
        if let Some((timeline, framing)) = data.timeline().zip(data.framing()) {
            expected.check_shape(framing.channels, None)?;
            let known: Vec<u16> =
                names.iter().map(|name| classes.class(name)).collect::<Result<_>>()?;
            let recordings = timeline.recordings.iter();
            let sources = Vec::from_iter(recordings.clone().map(|each| each.name.clone()));
            let chunks = recordings.map(move |each| samples(data, framing, each, &known));
            let reader = Reader::Memory(Box::new(chunks.enumerate()));
            return Self::new(reader, &sources, expected, classes, Remarks::default());
        }
        // Windows have been cut already, so the model takes them as rows.
        let expected = InputSchema { features: data.features, framing: None, ..expected.clone() };
        let size = CHUNK.div_ceil(data.features);
        let chunks = (0..data.rows()).step_by(size).map(move |start| {
            (0, rows(data, &Vec::from_iter(start..data.rows().min(start + size)), &target))
        });
        let reader = Reader::Memory(Box::new(chunks));
        Self::new(reader, &[String::new()], &expected, classes, Remarks::default())
    }
}

/// Some of a dataset's rows. `target` has the model's classes.
fn rows(data: &Dataset, rows: &[usize], target: &Target) -> Chunk {
    let values = rows.iter().flat_map(|&row| data.row(row)).copied().collect();
    let groups = data.groups.as_ref().zip(data.grouping.names()).map(|(codes, names)| {
        NamedGroups { codes: rows.iter().map(|&row| codes[row]).collect(), names: names.to_vec() }
    });
    Chunk { groups, ..Chunk::new(data.features, values, target.of(rows)) }
}

/// One of a dataset's recordings. `classes` has the model's class for each of the dataset's.
fn samples(data: &Dataset, framing: Framing, recording: &Recording, classes: &[u16]) -> Chunk {
    let Recording { samples, events, group, .. } = recording;
    let mut labels = vec![UNLABELLED; samples.len()];
    events.iter().for_each(|event| labels[event.samples.clone()].fill(classes[event.class]));
    let values = framing.of(data.samples(), samples).to_vec();
    let of_group = |names: &[String]| NamedGroups::one(&names[*group as usize], samples.len());
    Chunk {
        groups: data.grouping.names().map(of_group),
        breaks: events.iter().map(|event| event.samples.start).collect(),
        ..Chunk::new(framing.channels, values, Target::of_indexes(labels))
    }
}
