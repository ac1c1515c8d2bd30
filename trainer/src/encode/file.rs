//! The parts of a model file that do not depend on its arithmetic.

use tinytwin_runtime::internal::adapt::Constants;
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::anomaly::Scoring;
use tinytwin_runtime::internal::format::rules::{Gate, Rules};
use tinytwin_runtime::internal::format::{
    Arithmetic, CHECKSUM_LEN, Decay, HEADER_LEN, Head, Message, Metric, NoveltyBounds, sections,
};

use crate::data::{Dataset, Target};
use crate::error::Error;
use crate::fit::scale::Scaler;
use crate::front::{Front, List};
use crate::model::Model;
use crate::settings::TaskKind;

/// The check for stillness watches at most this many channels.
pub const GATE_CHANNELS: u8 = 3;

/// What a model says about its data.
#[derive(Clone, Debug)]
pub struct Metadata {
    inputs: usize,
    names: Vec<u8>,
    schema: Vec<u8>,
    /// What makes the inputs, if the data are windows.
    front: Option<Front>,
    /// For events: as dear as any rules are, until the search has found the real ones.
    rules: Option<Rules>,
    rate: Option<f32>,
    /// Whether to keep room for the constants of a learner.
    pub learner: bool,
}

impl Metadata {
    /// Column names may take `allowance` bytes.
    pub fn new(data: &Dataset, allowance: usize, front: Option<&Front>) -> Self {
        let names = match &data.target {
            Target::Classes { names, .. } => {
                let names: Vec<String> =
                    names.iter().map(|name| name.replace('\0', "\u{fffd}")).collect();
                names.join(if names.iter().all(|name| name.len() == 1) { "" } else { "\0" })
            }
            Target::Values(_) | Target::Normal { .. } => String::new(),
        };
        Self {
            inputs: data.features,
            names: names.into_bytes(),
            schema: data.schema.to_bytes(allowance),
            front: front.cloned(),
            rate: data.schema.rate,
            learner: front.is_some_and(|front| front.list.is_some())
                && data.task() == TaskKind::Classification,
            rules: data.timeline().map(|timeline| Rules {
                background: timeline.background as u16,
                enough: 1,
                ..Rules::default()
            }),
        }
    }

    /// The same for a model that is given its inputs, as validation's are.
    pub fn of_the_table(&self) -> Self {
        Self {
            inputs: self.inputs,
            names: self.names.clone(),
            schema: self.schema.clone(),
            front: None,
            rules: None,
            rate: None,
            learner: false,
        }
    }
}

/// What is measured on a model after it is fitted.
#[derive(Clone, Copy, Debug)]
pub struct Calibration {
    /// Probabilities are the softmax of this times the scores.
    pub sharpness: f64,
    pub familiar: NoveltyBounds,
}

impl Calibration {
    /// Rejects nothing. Its numbers are also the longest that can be stored, so sizes planned with it hold.
    pub const OPEN: Self = Self {
        sharpness: 1.0,
        familiar: NoveltyBounds { max_reach: u32::MAX, min_support: 0, min_score: i32::MIN },
    };
}

/// An encoded model, short of its metadata and calibration.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(super) used: Vec<usize>,
    pub(super) dims: usize,
    pub(super) rank: usize,
    pub(super) head: Head,
    pub(super) metric: Metric,
    pub(super) arithmetic: Arithmetic,
    pub(super) unit: f32,
    pub(super) arrays: Vec<u8>,
    /// Present if the model finds anomalies.
    pub(super) scoring: Option<Scoring>,
}

pub(super) fn used(scaler: &Scaler) -> Vec<usize> {
    scaler.columns.iter().map(|column| column.input).collect()
}

impl Draft {
    /// The finished model.
    pub fn finish(&self, metadata: &Metadata, calibration: &Calibration) -> Result<Model, Error> {
        self.with_message(metadata, calibration, seal)
    }

    /// The model without its self-test, which is enough to tell what it takes on a device.
    pub fn untested(&self, metadata: &Metadata) -> Result<Model, Error> {
        let bytes = self
            .with_message(metadata, &Calibration::OPEN, |message, named| write(&message, named));
        Ok(Model::from_bytes(&bytes)?)
    }

    /// The most bytes that the finished model can take, whatever its calibration.
    pub fn size(&self, metadata: &Metadata) -> usize {
        // The longest bounds: a reach of 14 bits or, in f32, 32; a support of 28; a score of 21.
        let float = matches!(self.arithmetic, Arithmetic::Float(_));
        let familiar = NoveltyBounds {
            max_reach: if float { u32::MAX } else { 1 << 13 },
            min_support: 1 << 27,
            min_score: 1 << 19,
        };
        // As if the kernel were the one that takes the most bytes to name.
        let mut longest = self.clone();
        if let Arithmetic::Float(layout) = &mut longest.arithmetic {
            layout.kernel = format::Kernel::Polynomial { degree: 1 };
        }
        let length = longest.with_message(
            metadata,
            &Calibration { sharpness: 1.0, familiar },
            |message, named| write(&message, named).len(),
        );
        length + if float { 4 } else { 0 }
    }

    fn with_message<T>(
        &self,
        metadata: &Metadata,
        calibration: &Calibration,
        then: impl FnOnce(Message, &[u8]) -> T,
    ) -> T {
        let front = metadata.front.as_ref();
        let section = |list: &List| list.section(self.used.iter().copied());
        let list = front.and_then(|front| front.list.as_ref()).map(section);
        let inputs = if list.is_some() { self.used.len() } else { metadata.inputs };
        let kept = list.as_ref().map_or(1, |list| list[1].min(GATE_CHANNELS));
        let gate = Gate { channels: (1 << kept) - 1, range: 1, idle_share: 0 };
        let rules = metadata.rules.map(|rules| Rules { gate, ..rules }.to_bytes().to_vec());
        let scoring = self.scoring.map(|scoring| scoring.to_bytes().to_vec());
        let can_learn = metadata.learner && matches!(self.arithmetic, Arithmetic::Int(_));
        let learner = can_learn.then(|| Constants::usual(decay(1.0)).to_bytes().to_vec());
        // It is not worth a format that older firmware cannot read.
        let rate = metadata.rate.filter(|_| list.is_some()).map(|rate| rate.to_le_bytes().to_vec());
        let named = named([
            (sections::FEATURES, list),
            (sections::EVENTS, rules),
            (sections::ANOMALY, scoring),
            (sections::LEARNER, learner),
            (sections::RATE, rate),
        ]);
        let mut mask = Vec::new();
        if self.used.len() < inputs {
            mask.resize(metadata.inputs.div_ceil(8), 0);
            self.used.iter().for_each(|input| mask[input / 8] |= 1 << (input % 8));
        }
        let NoveltyBounds { max_reach, min_support, min_score } = calibration.familiar;
        let reach_limit = if matches!(self.arithmetic, Arithmetic::Int(_)) {
            format::INT_LIMIT as u32
        } else {
            u32::MAX
        };
        then(
            Message {
                inputs: inputs as u32,
                dims: self.dims as u32,
                rank: self.rank as u32,
                head: self.head,
                metric: self.metric,
                arithmetic: self.arithmetic,
                unit: self.unit,
                sharpness: decay(calibration.sharpness * f64::from(self.unit)),
                familiar: NoveltyBounds {
                    max_reach: max_reach.min(reach_limit),
                    min_support: min_support.min((1 << 28) - 1),
                    min_score: min_score.clamp(-(1 << 20), (1 << 20) - 1),
                },
                self_test: [0; 2],
                names: &metadata.names,
                mask: &mask,
                window: front.map_or(&[], |front| &front.field),
                schema: &metadata.schema,
                arrays: &self.arrays,
            },
            &named,
        )
    }
}

impl Model {
    /// The same model with `content` as its section of this name, or with no such section.
    pub(crate) fn with_section(&self, name: u8, content: Option<Vec<u8>>) -> Result<Self, Error> {
        let mut all = Vec::new();
        sections::walk(self.as_bytes(), |other, bytes| {
            all.push((other, (other != name).then(|| bytes.to_vec())));
        });
        all.push((name, content));
        seal(self.message(), &named(all))
    }
}

/// The nearest decay to exp(−rate × distance).
pub fn decay(rate: f64) -> Decay {
    let per_step = rate * std::f64::consts::LOG2_E * 65536.0;
    let shift = (255.0 / per_step).log2().floor().clamp(0.0, 31.0);
    Decay { shift: shift as u8, rate: (per_step * shift.exp2()).round().clamp(1.0, 255.0) as u8 }
}

/// Writes a message as a model, with its self-test and checksum.
fn seal(mut message: Message, named: &[u8]) -> Result<Model, Error> {
    let untested = Model::from_bytes(&write(&message, named))?;
    let runtime = untested.runtime();
    message.self_test = runtime.digest(&mut vec![0; runtime.work_len()])?;
    Ok(Model::from_bytes(&write(&message, named))?)
}

/// The sections that a model has, with their end; nothing if it has none.
fn named(all: impl IntoIterator<Item = (u8, Option<Vec<u8>>)>) -> Vec<u8> {
    let mut named = Vec::new();
    for (name, bytes) in all.into_iter().filter_map(|(name, bytes)| Some((name, bytes?))) {
        let length = u16::try_from(bytes.len()).expect("a list is a few thousand features at most");
        named.extend([&[name][..], &length.to_le_bytes(), &bytes].concat());
    }
    named.extend((!named.is_empty()).then_some(sections::END));
    named
}

/// A model that needs no section is written in the first format, which older firmware reads.
fn write(message: &Message, named: &[u8]) -> Vec<u8> {
    let version = if named.is_empty() { format::VERSION } else { format::SECTIONED_VERSION };
    let start = [&[0; HEADER_LEN], named].concat();
    let body =
        |message: &Message| postcard::to_extend(message, start.clone()).expect("a Vec has room");
    let mut file = body(message);
    if matches!(message.arithmetic, Arithmetic::Float(_)) {
        // Padding can lengthen the arrays' own length field, so it is found by trial.
        let words = message.laid_out().1;
        let padded =
            |padding| body(&Message { arrays: &[&vec![0; padding], words].concat(), ..*message });
        file = (0..8)
            .map(padded)
            .find(|file| file.len() % 4 == 0)
            .expect("7 bytes reach any alignment");
    }
    let length = (file.len() + CHECKSUM_LEN) as u32;
    file[..HEADER_LEN]
        .copy_from_slice(&[&format::MAGIC[..], &[version], &length.to_le_bytes()].concat());
    file.extend(format::checksum(&file).to_le_bytes());
    file
}
