//! Data augmentation: copies of a window, changed in ways that should not change its label.

mod motion;
mod sound;

use rand::Rng;
use rand::seq::index::sample;
use tinytwin_runtime::Window;

use self::sound::Acoustics;
use crate::data::Dataset;
use crate::math::random::{Random, stream};

/// Each window gets so many of the mixed copies, but all together get at least and at most so many.
const MIXED_EACH: usize = 10;
const LEAST_MIXED: usize = 800;
const MOST_MIXED: usize = 6000;

/// Any of these can destroy what a label means, as stretching does a machine's pitch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Augmentation {
    /// Earlier or later, by whole samples.
    Shift,
    /// Faster or slower, and unevenly so.
    Stretch,
    /// Each sensor louder or quieter.
    Gain,
    /// Three-axis sensors turned, all alike.
    Turn,
    /// Sound that is higher or lower, ...
    Pitch,
    /// ... louder or quieter, ...
    Loudness,
    /// ... through another microphone, ...
    Colour,
    /// ... or over a background.
    Noise,
}

impl Augmentation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shift => "shifted in time",
            Self::Stretch => "stretched in time",
            Self::Gain => "scaled",
            Self::Turn => "turned",
            Self::Pitch => "shifted in pitch",
            Self::Loudness => "louder and quieter",
            Self::Colour => "as other microphones would hear them",
            Self::Noise => "over a background",
        }
    }
}

/// Changes the windows of one dataset.
pub struct Augmenter<'a> {
    window: Window<'a>,
    /// Present for sound.
    acoustics: Option<Acoustics<'a>>,
}

impl<'a> Augmenter<'a> {
    pub fn new(window: Window<'a>, data: &'a Dataset) -> Self {
        Self { window, acoustics: Acoustics::of(data) }
    }

    /// The changes that mean something for them.
    pub fn changes(&self) -> Vec<Augmentation> {
        use Augmentation::*;
        if self.acoustics.is_some() {
            return vec![Stretch, Pitch, Colour, Noise, Loudness];
        }
        let turn = (!self.window.groups().is_empty()).then_some(Turn);
        [Shift, Stretch, Gain].into_iter().chain(turn).collect()
    }

    /// A copy of a window's interleaved readings, with all the `changes` at once.
    pub fn apply(
        &self,
        changes: &[Augmentation],
        original: &[f32],
        random: &mut Random,
    ) -> Vec<f32> {
        if let Some(acoustics) = &self.acoustics {
            return acoustics.apply(changes, original, random);
        }
        let apply = |readings: Vec<f32>, &change: &Augmentation| {
            motion::apply(change, &self.window, &readings, random)
        };
        changes.iter().fold(original.to_vec(), apply)
    }
}

/// An augmented window. It is made again from its seed whenever it is needed.
pub struct WindowCopy {
    /// Its original's number.
    pub of: usize,
    pub changes: Vec<Augmentation>,
    seed: u64,
}

impl WindowCopy {
    /// `count` copies for each change alone, spread evenly over `0..originals`.
    pub fn single(
        augmenter: &Augmenter,
        originals: usize,
        count: usize,
        random: &mut Random,
    ) -> Vec<Self> {
        let mut copies = Vec::new();
        for change in augmenter.changes() {
            let turns = sample(random, originals, originals.min(count)).into_vec();
            let copy = |&of: &usize| Self { of, changes: vec![change], seed: random.random() };
            copies.extend(turns.iter().cycle().take(count).map(copy));
        }
        copies
    }

    /// Copies with all the `changes` at once, spread evenly over `rows`. There are none without changes.
    pub fn mixed(rows: &[usize], changes: &[Augmentation], random: &mut Random) -> Vec<Self> {
        let count = (MIXED_EACH * rows.len()).clamp(LEAST_MIXED, MOST_MIXED);
        let originals = (0..count).map(|at| rows[at * rows.len() / count]);
        let copy = |of| Self { of, changes: changes.to_vec(), seed: random.random() };
        originals.filter(|_| !changes.is_empty()).map(copy).collect()
    }

    pub fn readings(&self, augmenter: &Augmenter, original: &[f32]) -> Vec<f32> {
        augmenter.apply(&self.changes, original, &mut stream(self.seed, 0))
    }
}
