//! Answers that outlive the work buffer, in heapless's containers.

use heapless::{Deque, Vec};

use crate::error::Error;
use crate::head::prediction::Prediction;

impl Prediction<'_> {
    /// A copy of [`scores`](Self::scores). Fails if there are more than `N` classes.
    ///
    /// ```
    /// # use tinytwin_runtime::{Error, Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../../examples/iris.model"))?;
    /// # let mut work = [0; 128];
    /// let answer = model.predict(&[5.1, 3.5, 1.4, 0.2], &mut work)?;
    /// let scores = answer.score_buffer::<8>()?;
    /// assert!(scores.len() == 3 && scores[0] > scores[1]);
    /// assert_eq!(answer.score_buffer::<2>(), Err(Error::BufferTooSmall { needed: 3, got: 2 }));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn score_buffer<const N: usize>(&self) -> Result<Vec<i32, N>, Error> {
        collect(self.scores())
    }

    /// A copy of [`probabilities`](Self::probabilities). Fails if there are more than `N` classes.
    pub fn probability_buffer<const N: usize>(&self) -> Result<Vec<u16, N>, Error> {
        collect(self.probabilities())
    }
}

#[inline]
fn collect<T, const N: usize>(
    values: impl ExactSizeIterator<Item = T>,
) -> Result<Vec<T, N>, Error> {
    let (mut buffer, too_small) =
        (Vec::new(), Error::BufferTooSmall { needed: values.len(), got: N });
    for value in values {
        buffer.push(value).map_err(|_| too_small)?;
    }
    Ok(buffer)
}

/// Smooths a run of answers by a vote among the latest `N`. Each push takes time in `N²`.
///
/// ```
/// let mut votes = tinytwin_runtime::Votes::<3>::new();
/// let smoothed = [0, 0, 1, 0, 1, 1].map(|class| votes.push(Some(class)));
/// assert_eq!(smoothed, [0, 0, 0, 0, 1, 1].map(Some));
/// // A tie keeps the standing answer.
/// assert_eq!([None, Some(2), None].map(|vote| votes.push(vote)), [Some(1), Some(1), None]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Votes<const N: usize> {
    latest: Deque<Option<usize>, N>,
    winner: Option<usize>,
}

impl<const N: usize> Votes<N> {
    /// No votes yet. `N` must be at least 1, or this does not compile.
    pub const fn new() -> Self {
        Self { latest: Deque::new(), winner: None }
    }

    /// Adds a class, or `None` for "unknown", and returns the commonest among the latest votes.
    /// The answer changes only when another has more votes.
    pub fn push(&mut self, vote: Option<usize>) -> Option<usize> {
        if self.latest.is_full() {
            self.latest.pop_front();
        }
        let _ = self.latest.push_back(vote);
        let count = |class| self.latest.iter().filter(|&&other| other == class).count();
        for &candidate in &self.latest {
            if count(candidate) > count(self.winner) {
                self.winner = candidate;
            }
        }
        self.winner
    }

    /// Forgets the votes so far.
    pub fn reset(&mut self) {
        *self = Self::new();
    }
}
