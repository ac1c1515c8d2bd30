//! What the pipelines of one search share: everything but the kernel machine.

use std::sync::Arc;

use tinytwin_runtime::internal::adapt::Constants;
use tinytwin_runtime::internal::format::anomaly::Scoring;
use tinytwin_runtime::internal::format::rules::{Gate, Rules};
use tinytwin_runtime::internal::format::sections;

use super::kernel::QuantisedKernel;
use super::{ACCEPT_ALL, Extent, Pipeline, Section, decay, range};
use crate::data::{Dataset, Sound, Target};
use crate::settings::Budget;

/// The check for stillness watches at most this many channels.
pub const GATE_CHANNELS: u8 = 3;

/// What turns a window of samples into the kernel machine's inputs.
pub trait FrontEnd: Send + Sync {
    /// As a model stores it, if that model has the `used` inputs, in rising order.
    fn store(&self, used: &[usize]) -> StoredFrontEnd;
}

pub struct StoredFrontEnd {
    /// The message's `window` field.
    pub window: Vec<u8>,
    /// They name the used inputs, so that no others are computed. Without any, the model has a mask.
    pub sections: Vec<Section>,
    /// The channels that the stream keeps.
    pub channels: u8,
}

/// What a task adds after the kernel machine. Until it is calibrated, it has values that cost a
/// device as much as any, so that budgets hold.
#[derive(Clone, Copy, Debug)]
pub enum TaskHead {
    /// The outputs are the answer.
    Plain,
    /// A classifier with constants for a learner.
    Adaptable,
    /// A decoder announces every class but the `background`.
    Events { background: u16 },
    /// The answer is the distance to the nearest basis vector.
    Anomalies(Scoring),
}

#[derive(Clone)]
pub struct PipelineBuilder {
    inputs: usize,
    names: Vec<u8>,
    schema: Vec<u8>,
    rate: Option<f32>,
    /// The `i` section.
    slack: Option<u8>,
    sound: Option<Sound>,
    /// The `o` section.
    others: Option<u16>,
    /// Present if the columns of the data are features of windows.
    front: Option<Arc<dyn FrontEnd>>,
    pub head: TaskHead,
    /// Of each input, once the table is known.
    pub extents: Arc<[Extent]>,
    /// Whether inputs are held to those, so that an estimate stays at its edge value.
    pub holds_edges: bool,
}

impl PipelineBuilder {
    /// For files of at most `size` bytes.
    pub fn new(
        data: &Dataset,
        budget: Budget,
        size: usize,
        front: Option<Arc<dyn FrontEnd>>,
        head: TaskHead,
    ) -> Self {
        let names = match &data.target {
            Target::Classes { names, .. } => {
                let names = Vec::from_iter(names.iter().map(|name| name.replace('\0', "\u{fffd}")));
                names.join(if names.iter().all(|name| name.len() == 1) { "" } else { "\0" })
            }
            Target::Values(_) | Target::Normal { .. } => String::new(),
        };
        let (schema, rate) = (data.schema.to_bytes(budget.for_names(size)), data.schema.rate);
        let (inputs, names, extents) = (data.features, names.into_bytes(), Arc::default());
        let holds_edges = matches!(data.target, Target::Values(_));
        // The answer's own share, and a quarter of the rest for a main loop that is late.
        let share = budget.cpu.or((budget.ram.is_some() || data.sound.is_some()).then_some(0.0));
        let slack =
            share.map(|share| (f64::from(u8::MAX) * (share + (1.0 - share) / 4.0)).ceil() as u8);
        let (sound, others) = (data.sound.clone(), data.others);
        Self {
            inputs,
            names,
            schema,
            rate,
            slack,
            sound,
            others,
            front,
            head,
            extents,
            holds_edges,
        }
    }

    /// A pipeline that is given its inputs, and answers each row by itself. Validation runs these, since
    /// the features of its windows are computed once.
    pub fn build_for_table(&self, kernel: &QuantisedKernel) -> Pipeline {
        let head = if let TaskHead::Anomalies(_) = self.head { self.head } else { TaskHead::Plain };
        Self { front: None, head, ..self.clone() }.build(kernel)
    }

    /// The whole pipeline, not yet calibrated.
    pub fn build(&self, kernel: &QuantisedKernel) -> Pipeline {
        let none = StoredFrontEnd { window: Vec::new(), sections: Vec::new(), channels: 1 };
        let StoredFrontEnd { window, sections: named, channels } =
            self.front.as_ref().map_or(none, |front| front.store(&kernel.used));
        let is_listed = !named.is_empty();
        let inputs = if is_listed { kernel.used.len() } else { self.inputs };
        let mut mask = Vec::new();
        if kernel.used.len() < inputs {
            mask.resize(inputs.div_ceil(8), 0);
            kernel.used.iter().for_each(|input| mask[input / 8] |= 1 << (input % 8));
        }
        // The rate and the bounds alone are not worth a format that older firmware cannot read.
        let rate = self.rate.filter(|_| is_listed);
        let mut pipeline = Pipeline {
            inputs,
            mask,
            window,
            kernel: kernel.clone(),
            sharpness: decay(1.0),
            novelty: ACCEPT_ALL,
            names: self.names.clone(),
            schema: self.schema.clone(),
            sections: named,
            reserved: 0,
        };
        // Sound has bounds for one channel, and its bands cost too much for a gate to spare the rest.
        let (mut bounded, mut gated) = (channels, channels.min(GATE_CHANNELS));
        if let Some(sound) = self.sound.as_ref().filter(|_| is_listed) {
            (pipeline, bounded, gated) = (pipeline.with_bands(sound), 1, 0);
        }
        if let Some(others) = self.others {
            pipeline.set_section(sections::OTHERS, others.to_le_bytes());
        }
        if let TaskHead::Anomalies(scoring) = self.head {
            pipeline.set_section(sections::ANOMALY, scoring.to_bytes());
        }
        let bounds = match self.front {
            Some(_) => is_listed.then(|| range::open_channels(bounded)),
            None => range::limits(kernel, &self.extents, self.holds_edges),
        };
        if let Some(bounds) = bounds {
            pipeline.set_section(sections::BOUNDS, bounds);
        }
        if self.holds_edges && matches!(self.head, TaskHead::Plain) {
            pipeline.set_section(sections::EDGES, range::edges(kernel, &self.extents));
        }
        if let Some(rate) = rate {
            pipeline.set_section(sections::RATE, rate.to_le_bytes());
        }
        if let Some(slack) = self.slack.filter(|_| is_listed) {
            pipeline.set_section(sections::SLACK, [slack]);
        }
        match self.head {
            TaskHead::Plain | TaskHead::Anomalies(_) => {}
            TaskHead::Adaptable => {
                pipeline.set_section(sections::LEARNER, Constants::usual(decay(1.0)).to_bytes());
            }
            TaskHead::Events { background } => {
                let gate =
                    Gate { channels: (1 << gated) - 1, range: gated.min(1).into(), idle_share: 0 };
                let rules = Rules { background, enough: 1, gate, ..Rules::default() };
                pipeline.set_section(sections::EVENTS, rules.to_bytes());
            }
        }
        pipeline.calibrated(1.0, ACCEPT_ALL)
    }
}
