//! The learner that firmware holds.

use super::Block;
use crate::error::Error;
use crate::head::prediction::Prediction;
use crate::model::Model;

/// Learns from examples on the device, so that a model suits its own wearer or machine.
///
/// It has `BYTES` of memory for examples, and room for `CLASSES` classes: the model's, and any spare
/// ones. An anomaly model needs 3. `tinytwin inspect` gives both numbers.
///
/// ```
/// use tinytwin_runtime::{Error, Learner, Model, include_model};
///
/// let model = Model::from_bytes(include_model!("../../examples/iris-int.model"))?;
/// let (mut learner, mut work) = (Learner::<332, 4>::new(&model)?, [0; 128]);
///
/// // The model has three classes, so this is a new one.
/// let answer = model.predict(&[7.5, 2.2, 1.2, 2.4], &mut work)?;
/// learner.learn(&answer, 3)?;
/// let answer = model.predict(&[7.4, 2.2, 1.3, 2.4], &mut work)?;
/// assert_eq!(learner.adapt(&answer).class, 3);
///
/// // Keep the block in flash, and restore it at the next boot.
/// let mut next_boot = Learner::<332, 4>::new(&model)?;
/// next_boot.restore(learner.block())?;
/// assert_eq!(next_boot.adapt(&answer).class, 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Learner<const BYTES: usize, const CLASSES: usize> {
    block: Block,
    scores: [i32; CLASSES],
    memory: [u8; BYTES],
}

impl<const BYTES: usize, const CLASSES: usize> Learner<BYTES, CLASSES> {
    /// Fails if there is no room for one example or for the model's classes, or if the model estimates a
    /// number or is not an integer one.
    #[inline]
    pub fn new(model: &Model) -> Result<Self, Error> {
        Ok(Self {
            block: Block::new(model, BYTES, CLASSES)?,
            scores: [0; CLASSES],
            memory: [0; BYTES],
        })
    }

    /// Takes the row or window that the model gave `answer` for as an example of `class`. Pass the
    /// model's own answer, and not an adapted one. For an anomaly model, class 0 means "normal here".
    ///
    /// A full learner replaces the example that is most like a later one of its class. The time taken is
    /// at most proportional to `BYTES`. It fails on an idle answer, which has no features.
    pub fn learn(&mut self, answer: &Prediction, class: usize) -> Result<(), Error> {
        self.block.learn(&mut self.memory, answer, class)
    }

    /// The model's answer with the examples taken into account. With none, it is the same answer.
    pub fn adapt<'w>(&'w mut self, answer: &Prediction<'w>) -> Prediction<'w> {
        self.block.adapt(&self.memory, answer, &mut self.scores).unwrap_or(*answer)
    }

    /// Forgets the examples of one class.
    pub fn forget(&mut self, class: usize) {
        self.block.forget(&mut self.memory, class);
    }

    /// Forgets every example.
    pub fn reset(&mut self) {
        self.block.clear();
    }

    /// The number of examples that it holds.
    pub fn examples(&self) -> usize {
        self.block.count()
    }

    /// The most that it can hold.
    pub fn capacity(&self) -> usize {
        self.block.capacity()
    }

    /// What it has learnt, as at most `BYTES` bytes with a checksum, for firmware to store.
    pub fn block(&mut self) -> &[u8] {
        self.block.seal(&mut self.memory).unwrap_or_default()
    }

    /// Replaces its examples with those of a stored [`block`](Self::block), at any address. Bytes after
    /// the block's end are ignored. A block that is blank, damaged, too large or for another model is
    /// refused, and nothing changes.
    pub fn restore(&mut self, block: &[u8]) -> Result<(), Error> {
        self.block.restore(&mut self.memory, block)
    }
}
