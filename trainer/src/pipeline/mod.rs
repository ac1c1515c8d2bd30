//! A model as training builds it, from raw readings to the answer, and its bytes.

mod builder;
mod file;
pub mod kernel;
mod range;

pub use builder::{FrontEnd, GATE_CHANNELS, PipelineBuilder, StoredFrontEnd, TaskHead};
pub use file::Section;
use kernel::QuantisedKernel;
pub use range::Extent;
use tinytwin_runtime::internal::format::{
    self, Arithmetic, Decay, Message, NoveltyBounds, sections,
};

use crate::data::{Dataset, Sound};
use crate::error::Error;
use crate::model::Model;

/// Bounds under which no input is unknown.
pub const ACCEPT_ALL: NoveltyBounds =
    NoveltyBounds { max_reach: u32::MAX, min_support: 0, min_score: i32::MIN };
/// The widest bounds that an integer model stores: a support of 28 bits, and a score of 21.
const MAX_SUPPORT: u32 = (1 << 28) - 1;
const MAX_SCORE: i32 = (1 << 20) - 1;

/// The bytes that start a `window` field, before the channels are counted.
const LENGTH_AND_HOP: usize = 4;
/// A section's name that every reader passes over.
const UNREAD: u8 = b'z';

/// All that a model file holds. Reading a file of any format and writing it gives the same bytes.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The front end: how many inputs it makes, which of those are used, and its window.
    inputs: usize,
    mask: Vec<u8>,
    window: Vec<u8>,
    kernel: QuantisedKernel,
    /// The head's calibration.
    sharpness: Decay,
    novelty: NoveltyBounds,
    /// The names of the classes, and of the columns.
    names: Vec<u8>,
    schema: Vec<u8>,
    /// What the front end, the head and a learner add to those.
    sections: Vec<Section>,
    /// Bytes that [`max_size`](Self::max_size) keeps for choices that are still to be made.
    pub reserved: usize,
}

impl Pipeline {
    pub fn read(model: &Model) -> Self {
        let (message, mut named) = (model.message(), Vec::new());
        sections::walk(model.as_bytes(), |name, bytes| {
            named.push(Section { name, bytes: bytes.into() })
        });
        let Message { head, metric, arithmetic, unit, .. } = message;
        let (dims, rank) = (message.dims as usize, message.rank as usize);
        let (used, columns, arrays) = (Vec::new(), Vec::new(), message.arrays.into());
        Self {
            inputs: message.inputs as usize,
            mask: message.mask.into(),
            window: message.window.into(),
            kernel: QuantisedKernel {
                used,
                columns,
                dims,
                rank,
                head,
                metric,
                arithmetic,
                unit,
                arrays,
            },
            sharpness: message.sharpness,
            novelty: message.familiar,
            names: message.names.into(),
            schema: message.schema.into(),
            sections: named,
            reserved: 0,
        }
    }

    /// Probabilities become the softmax of `sharpness` times the scores.
    pub fn calibrated(self, sharpness: f64, novelty: NoveltyBounds) -> Self {
        let is_integer = matches!(self.kernel.arithmetic, Arithmetic::Int(_));
        let full = self.kernel.arithmetic.full_reach();
        let max_reach = if is_integer { novelty.max_reach.min(full) } else { novelty.max_reach };
        let novelty = NoveltyBounds {
            // The full reach itself marks a model for which nothing is out of range.
            max_reach: max_reach + u32::from(max_reach == full),
            min_support: novelty.min_support.min(MAX_SUPPORT),
            min_score: novelty.min_score.clamp(-MAX_SCORE - 1, MAX_SCORE),
        };
        Self { sharpness: decay(sharpness * f64::from(self.kernel.unit)), novelty, ..self }
    }

    /// Sets what is out of range for each channel of a model of windows, from those that it trained on.
    pub fn bound_channels(&mut self, data: &Dataset) -> Result<(), Error> {
        let model = self.untested()?.of_frames();
        if let Some(window) = model.runtime().window().filter(|window| window.is_listed()) {
            let bounds = if data.sound.is_some() { range::of_sound } else { range::channels };
            self.set_section(sections::BOUNDS, bounds(&window, data));
        }
        Ok(())
    }

    /// From a pipeline whose window is of frames, to one that makes those itself.
    fn with_bands(mut self, Sound { shift, edges }: &Sound) -> Self {
        self.window.splice(LENGTH_AND_HOP.., [1, 0, *shift as u8]);
        self.set_section(sections::BANDS, &edges[..]);
        self
    }

    /// The reverse, for a model of sound. No frame is out of range.
    pub fn without_bands(mut self) -> Self {
        let bands = self.sections.iter().rfind(|section| section.name == sections::BANDS);
        let channels = bands.map_or(1, |section| section.bytes.len());
        self.window
            .splice(LENGTH_AND_HOP.., [channels as u8, 0].into_iter().chain(vec![0; channels]));
        // What lies before the filters must stay, since they are aligned.
        for section in &mut self.sections {
            if [sections::BANDS, sections::BOUNDS].contains(&section.name) {
                section.name = UNREAD;
            }
        }
        self
    }

    /// Replaces the section of this name, or adds it last.
    pub fn set_section(&mut self, name: u8, bytes: impl Into<Vec<u8>>) {
        let new = Section { name, bytes: bytes.into() };
        match self.sections.iter_mut().find(|section| section.name == name) {
            Some(old) => *old = new,
            None => self.sections.push(new),
        }
    }

    pub fn remove_section(&mut self, name: u8) {
        self.sections.retain(|section| section.name != name);
    }

    /// The finished model, with its self-test.
    pub fn write(&self) -> Result<Model, Error> {
        let untested = self.untested()?;
        let runtime = untested.runtime();
        let self_test = runtime.digest(&mut vec![0; runtime.work_len()])?;
        let message = Message { self_test, ..self.message() };
        Ok(Model::from_bytes(&file::write(&message, &self.sections))?)
    }

    /// The model without its self-test, which is enough to run it and to tell what it costs.
    pub fn untested(&self) -> Result<Model, Error> {
        Ok(Model::from_bytes(&file::write(&self.message(), &self.sections))?)
    }

    /// The most bytes that the finished model can take, whatever its calibration.
    pub fn max_size(&self) -> usize {
        // Numbers are stored in as many bytes as they need, and these need the most.
        let longest =
            NoveltyBounds { max_reach: 1 << 13, min_support: 1 << 27, min_score: 1 << 19 };
        let (mut message, mut padding) = (Message { familiar: longest, ..self.message() }, 0);
        if let Arithmetic::Float(layout) = &mut message.arithmetic {
            layout.kernel = format::Kernel::Polynomial { degree: 1 };
            (message.familiar.max_reach, padding) = (u32::MAX, size_of::<f32>());
        }
        file::write(&message, &self.sections).len() + padding + self.reserved
    }

    fn message(&self) -> Message<'_> {
        let QuantisedKernel { dims, rank, head, metric, arithmetic, unit, .. } = self.kernel;
        Message {
            inputs: self.inputs as u32,
            dims: dims as u32,
            rank: rank as u32,
            head,
            metric,
            arithmetic,
            unit,
            sharpness: self.sharpness,
            familiar: self.novelty,
            self_test: [0; 2],
            names: &self.names,
            mask: &self.mask,
            window: &self.window,
            schema: &self.schema,
            arrays: &self.kernel.arrays,
        }
    }
}

/// The nearest decay to exp(−rate × distance).
pub fn decay(rate: f64) -> Decay {
    let per_step = rate * std::f64::consts::LOG2_E * 65536.0;
    let shift = (255.0 / per_step).log2().floor().clamp(0.0, 31.0);
    Decay { shift: shift as u8, rate: (per_step * shift.exp2()).round().clamp(1.0, 255.0) as u8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stored_model_is_written_again_byte_for_byte() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/golden"));
        let paths = folder.unwrap().map(|entry| entry.unwrap().path());
        let paths = Vec::from_iter(paths.filter(|path| path.extension() == Some("model".as_ref())));
        assert!(paths.len() >= 16);
        for path in paths {
            let model = Model::open(&path).unwrap();
            assert_eq!(Pipeline::read(&model).write().unwrap(), model, "{}", path.display());
        }
    }
}
