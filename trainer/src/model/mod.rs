//! A model on the host: its bytes, and the runtime run over many rows.

mod atomic;
mod causes;
mod columns;
mod events;
mod range;

pub use atomic::{check_writable, write_atomically};
pub use events::DetectedEvent;
pub(crate) use events::{Decoding, shares, thresholds};
pub(crate) use range::{TYPICAL_SIZE_STEPS, root_mean_squares};

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rayon::prelude::*;
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{Head, Message};
use tinytwin_runtime::{self as runtime, Prediction};

use crate::data::{Framing, InputSchema, Schema, Sound};
use crate::error::Error;
use crate::metrics::Alarms;
use crate::pipeline::Pipeline;
use crate::settings::TaskKind;

/// A thread takes at least so many rows at a time, unless fewer have so many readings.
const ROWS_PER_TASK: usize = 256;
const READINGS_PER_TASK: usize = 1 << 16;

/// A checked model file in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// Words, because the runtime wants the bytes aligned.
    words: Vec<u32>,
    len: usize,
}

impl Model {
    /// Checks and copies a model. Bytes after its end, as in a dump of a flash slot, are dropped.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, runtime::Error> {
        let bytes = format::open(bytes)?.0;
        let mut words = vec![0; bytes.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        let model = Self { words, len: bytes.len() };
        runtime::Model::from_bytes(model.as_bytes())?;
        Ok(model)
    }

    /// Reads and checks a model file, and runs its self-test.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            // The header says how much to read, so that a huge log given by mistake is refused at once.
            file.by_ref().take(format::HEADER_LEN as u64).read_to_end(&mut bytes)?;
            if let Err(runtime::Error::Truncated { needed, .. }) = format::open(&bytes) {
                file.take(needed as u64).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes =
            read().map_err(|cause| Error::Io { action: "read", path: path.into(), cause })?;
        let tested = |model: Self| {
            model.runtime().self_test(&mut vec![0; model.runtime().work_len()]).map(|()| model)
        };
        Self::from_bytes(&bytes)
            .and_then(tested)
            .map_err(|cause| Error::ModelFile { path: path.into(), cause })
    }

    /// Writes the model file. A failure or an interruption leaves an older file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), self.as_bytes())
    }

    /// The file's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    /// The model as a device sees it. This checks the checksum again, so keep it out of loops.
    pub fn runtime(&self) -> runtime::Model<'_> {
        runtime::Model::from_bytes(self.as_bytes()).expect("checked when it was made")
    }

    pub(crate) fn message(&self) -> Message<'_> {
        format::open(self.as_bytes()).expect("checked when it was made").1
    }

    /// The job that the model does.
    pub fn task(&self) -> TaskKind {
        match self.message().head {
            _ if self.runtime().background().is_some() => TaskKind::Events,
            _ if self.runtime().finds_anomalies() => TaskKind::Anomaly,
            Head::Twin { .. } | Head::Folded { .. } => TaskKind::Classification,
            Head::Regression { .. } => TaskKind::Regression,
        }
    }

    /// The class names, in sorted order, and then any that it learnt later. Empty unless the task has classes.
    pub fn classes(&self) -> Vec<String> {
        let model = self.runtime();
        let name =
            |class| model.class_name(class).map_or_else(|| format!("class {class}"), String::from);
        (0..model.classes()).map(name).collect()
    }

    /// The samples in a second of the recordings that it was trained on, if that was known.
    pub fn sample_rate(&self) -> Option<f32> {
        self.runtime().sample_rate()
    }

    /// How it makes frames of its samples, if it takes sound.
    pub(crate) fn sound(&self) -> Option<Sound> {
        let window = self.runtime().window()?;
        Some(Sound { shift: window.shift(0), edges: window.sound()?.edges().into() })
    }

    /// The model that takes the rows of a [`Dataset`](crate::Dataset), and gives the same answers: for sound, one
    /// that is given frames.
    pub(crate) fn of_frames(&self) -> Self {
        let framed = |_| Pipeline::read(self).without_bands().write().expect("it loaded with them");
        self.sound().map_or_else(|| self.clone(), framed)
    }

    /// The content of the last section of this name.
    pub(crate) fn section(&self, wanted: u8) -> Option<&[u8]> {
        let mut last = None;
        format::sections::walk(self.as_bytes(), |name, bytes| {
            last = if name == wanted { Some(bytes) } else { last };
        });
        last
    }

    /// What [`Batches`](crate::Batches) needs to read rows for this model.
    pub fn expected(&self) -> InputSchema {
        let model = self.runtime();
        let framing = model.window().map(|window| Framing {
            length: window.length(),
            hop: window.hop(),
            channels: window.channels(),
        });
        let features = framing.map_or(model.input_len(), |framing| framing.channels);
        let schema = Schema::from_bytes(self.message().schema, features).unwrap_or_default();
        let others = self.section(format::sections::OTHERS).and_then(|bytes| bytes.try_into().ok());
        let is_far = |answer: Prediction| answer.is_out_of_range();
        let has_range = || self.predict(&vec![f32::MAX; features], is_far).is_ok_and(|far| far[0]);
        InputSchema {
            features,
            has_range: framing.is_none() && has_range(),
            schema: Schema { rate: self.sample_rate(), ..schema },
            medians: (0..features).map(|feature| model.typical(feature).unwrap_or(0.0)).collect(),
            task: self.task(),
            classes: if model.finds_anomalies() { Alarms::names() } else { self.classes() },
            framing,
            stride: model.window().map_or(1, |window| window.stride()),
            background: model.background(),
            others: others
                .map(u16::from_le_bytes)
                .filter(|&class| usize::from(class) < model.classes()),
            takes_sound: self.sound().is_some(),
        }
    }

    /// Predicts each row of `values` on all cores, and collects what `keep` takes from each answer.
    pub fn predict<T: Send>(
        &self,
        values: &[f32],
        keep: impl Fn(Prediction) -> T + Sync,
    ) -> Result<Vec<T>, runtime::Error> {
        let model = self.runtime();
        predict_each(&model, values.par_chunks(model.input_len()), keep)
    }
}

pub(crate) fn predict_each<'a, T: Send>(
    model: &runtime::Model,
    rows: impl IndexedParallelIterator<Item = &'a [f32]>,
    keep: impl Fn(Prediction) -> T + Sync,
) -> Result<Vec<T>, runtime::Error> {
    let predict = |work: &mut Vec<_>, row| {
        crate::stop::checkpoint();
        model.predict(row, work).map(&keep)
    };
    let least = READINGS_PER_TASK.div_ceil(model.input_len()).min(ROWS_PER_TASK);
    rows.with_min_len(least).map_init(|| vec![0; model.work_len()], predict).collect()
}
