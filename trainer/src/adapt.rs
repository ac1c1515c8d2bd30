//! The device's learner, run on the host, and a model that includes what it learnt.

use tinytwin_runtime::internal::adapt::{BLOCK_OVERHEAD, Block, Rule};
use tinytwin_runtime::internal::format::{MAX_CLASSES, sections};

use crate::data::{DataError, Truth};
use crate::diagnostic::Setting;
use crate::error::Error;
use crate::model::Model;
use crate::pipeline::Pipeline;
use crate::read::Batches;
use crate::settings::TaskKind;

/// The most bytes of examples. A section holds fewer than 2¹⁶, and the rest are left for names.
const MOST_BYTES: usize = 48 << 10;

/// Shows a model examples, as firmware shows them to a [`Learner`](tinytwin_runtime::Learner).
///
/// ```
/// use tinytwin::{Adapter, Model};
///
/// let iris = Model::open("../runtime/examples/iris-int.model")?;
/// let mut adapter = Adapter::new(&iris, None)?;
/// adapter.learn(&[7.5, 2.2, 1.2, 2.4], "mine")?;
/// let adapted = adapter.finish()?;
/// let classes = adapted.predict(&[7.4, 2.2, 1.3, 2.4], |answer| answer.class)?;
/// assert_eq!(adapted.classes()[classes[0]], "mine");
/// # Ok::<(), tinytwin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Adapter {
    /// Without any examples.
    base: Model,
    block: Block,
    memory: Vec<u8>,
    classes: Vec<String>,
}

impl Adapter {
    /// With room for `capacity` examples: by default, [`Model::usual_examples`]. A model that has been
    /// adapted before keeps its examples.
    pub fn new(model: &Model, capacity: Option<usize>) -> Result<Self, Error> {
        let mut pipeline = Pipeline::read(model);
        pipeline.remove_section(sections::LEARNT);
        let base = pipeline.write()?;
        let (runtime, earlier) = (base.runtime(), model.runtime().learnt());
        let len = Rule::of(&runtime).ok_or(tinytwin_runtime::Error::CannotLearn)?.example_len();
        let earlier = earlier.map_or(&[][..], |learnt| learnt.examples);
        let (least, most) = ((earlier.len() / len).max(1), MOST_BYTES / len);
        let capacity = capacity.unwrap_or(model.usual_examples().min(most).max(least));
        if !(least..=most).contains(&capacity) {
            let range = format!("must be from {least} to {most} for this model");
            return Err(Setting::EXAMPLES.refused(range));
        }
        let mut memory = vec![0; BLOCK_OVERHEAD + capacity * len];
        let mut block = Block::new(&runtime, memory.len(), MAX_CLASSES)?;
        block.take(&mut memory, earlier)?;
        Ok(Self { block, memory, classes: model.classes(), base })
    }

    /// Learns each row or window of `values` as an example of the class `label`, which may be a new one.
    /// An anomaly model learns them as normal, whatever the label. Windows that a model of events finds
    /// idle are passed over. Returns how many it learnt.
    pub fn learn(&mut self, values: &[f32], label: &str) -> Result<usize, Error> {
        let (model, label) = (self.base.runtime(), label.replace('\0', "\u{fffd}"));
        let known = self.classes.iter().position(|class| *class == label);
        let class = if model.finds_anomalies() { 0 } else { known.unwrap_or(self.classes.len()) };
        let (mut work, mut learnt) = (vec![0; model.work_len()], 0);
        for row in values.chunks(model.input_len()) {
            let answer = model.predict(row, &mut work)?;
            if !answer.is_idle() {
                self.block.learn(&mut self.memory, &answer, class)?;
                learnt += 1;
                if class == self.classes.len() && !model.finds_anomalies() {
                    self.classes.push(label.clone());
                }
            }
        }
        Ok(learnt)
    }

    /// Learns the labelled rows of `batches`. An anomaly model takes those that have no label, or
    /// the label `normal`.
    pub fn learn_all(&mut self, batches: &mut Batches) -> Result<usize, Error> {
        let (features, mut learnt) = (self.base.runtime().input_len(), 0);
        let is_anomaly = self.base.task() == TaskKind::Anomaly;
        while let Some(batch) = batches.next().transpose()? {
            let Some(Truth::Classes(labels)) = &batch.truth else {
                learnt += if is_anomaly { self.learn(&batch.values, "")? } else { 0 };
                continue;
            };
            let mut rest = &batch.values[..];
            for run in labels.chunk_by(|a, b| a == b) {
                let values = rest.split_off(..run.len() * features).unwrap_or_default();
                if !is_anomaly || run[0] == 0 {
                    learnt += self.learn(values, &batches.classes()[usize::from(run[0])])?;
                }
            }
        }
        if learnt == 0 {
            let remedy = if is_anomaly {
                "give rows that are labelled normal, or have no label"
            } else {
                "give labelled rows in which something moves"
            };
            return Err(DataError::new("there is no example to learn", remedy).into());
        }
        Ok(learnt)
    }

    /// The number of examples that it holds.
    pub fn examples(&self) -> usize {
        self.block.count()
    }

    /// What it has learnt, as firmware that has the model without examples would store it.
    pub fn block(&mut self) -> &[u8] {
        self.block.seal(&mut self.memory).expect("the memory has room")
    }

    /// The model with the examples in it. It answers as a device's learner would.
    pub fn finish(&self) -> Result<Model, Error> {
        let mut section = (self.examples() as u16).to_le_bytes().to_vec();
        section.extend(self.block.examples(&self.memory));
        for name in &self.classes[self.base.runtime().classes()..] {
            section.extend(name.bytes().chain([0]));
        }
        if section.len() > u16::MAX.into() {
            let cause = "the new classes' names are too long";
            return Err(DataError::new(cause, "shorten them").into());
        }
        let mut pipeline = Pipeline::read(&self.base);
        if self.examples() > 0 {
            pipeline.set_section(sections::LEARNT, section);
        }
        pipeline.write()
    }
}
