//! From the nearest normal pattern to a score, its cause, and an alarm.

use crate::format::anomaly::{EMPHASIS_SHIFT, GAIN_SHIFT, Scoring, THRESHOLD};
use crate::kernel::int::IntModel;
use crate::kernel::int::nearest::{Nearest, gap};
use crate::model::Body;
use crate::root::root;
use crate::{Model, Prediction};

/// What is most out of line in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Cause {
    /// Its place among the readings of a row or of a sample, from 0.
    pub channel: usize,
    /// What was measured of that channel.
    pub measure: Measure,
    /// Whether that is higher than in the nearest normal pattern, and not lower.
    pub is_high: bool,
}

/// What an anomaly model watches in a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Measure {
    /// A table's reading, or the mean of a window.
    Level,
    /// How widely the samples vary.
    Spread,
    /// The lowest sample.
    Minimum,
    /// The highest sample.
    Maximum,
    /// How fast the samples vary.
    Pace,
    /// The energy between two frequencies, each in 65,536ths of the sample rate.
    Band {
        /// The lower.
        from: u16,
        /// The higher.
        to: u16,
    },
}

/// Raises an alarm once several answers in a row are above a threshold.
///
/// ```
/// use tinytwin_runtime::{Alarm, Error, Model, Prediction};
///
/// fn watch(model: &Model, mut read: impl FnMut() -> [f32; 4]) -> Result<(), Error> {
///     // Half as high again as the model's own threshold, three times in a row.
///     let mut alarm = Alarm::new(Prediction::THRESHOLD * 3 / 2, 3);
///     let mut work = [0; 128];
///     loop {
///         let answer = model.predict(&read(), &mut work)?;
///         if alarm.push(&answer) {
///             println!("{:?}", model.cause(&answer));
///         }
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alarm {
    /// It may be moved at any time.
    pub threshold: u32,
    needed: u16,
    run: u16,
}

impl Alarm {
    /// An alarm for `in_a_row` scores above `threshold`. 0 counts as 1.
    pub const fn new(threshold: u32, in_a_row: u16) -> Self {
        Self { threshold, needed: in_a_row, run: 0 }
    }

    /// Takes the next answer, and says whether the alarm is on. One normal answer ends it.
    pub fn push(&mut self, answer: &Prediction) -> bool {
        let is_above = answer.anomaly_score().is_some_and(|score| score > self.threshold);
        self.run = if is_above { self.run.saturating_add(1) } else { 0 };
        is_above && self.run >= self.needed
    }

    /// Forgets the answers so far.
    pub fn reset(&mut self) {
        self.run = 0;
    }
}

impl Prediction<'_> {
    /// The [`anomaly_score`](Self::anomaly_score) above which input is an anomaly.
    pub const THRESHOLD: u32 = THRESHOLD;

    /// How far the input is from the nearest normal pattern; `None` unless the model finds anomalies.
    /// [`value`](Self::value) is the same, in units of the threshold.
    pub fn anomaly_score(&self) -> Option<u32> {
        self.judgement().map(|[score, ..]| score as u32)
    }

    /// Whether that score is above [`THRESHOLD`](Self::THRESHOLD).
    pub fn is_anomaly(&self) -> bool {
        self.anomaly_score().is_some_and(|score| score > THRESHOLD)
    }
}

impl Model<'_> {
    /// Whether the model was trained with `--task anomaly`.
    pub fn finds_anomalies(&self) -> bool {
        self.scoring.is_some()
    }

    /// What adds most to the score in one of this model's answers; `None` unless it finds anomalies.
    pub fn cause(&self, answer: &Prediction) -> Option<Cause> {
        let [_, place, gap] = answer.judgement()?;
        let (place, is_high) = (place as usize, gap > 0);
        #[cfg(feature = "window")]
        if let Some(window) = &self.window {
            let (channel, measure) =
                measured(window, window.selected(self.shape.mask).nth(place)?)?;
            return Some(Cause { channel, measure, is_high });
        }
        let channel = crate::format::Mask(self.shape.mask).used(0..self.shape.inputs).nth(place)?;
        Some(Cause { channel, measure: Measure::Level, is_high })
    }

    #[inline(always)]
    pub(crate) fn judge(&self) -> Option<Judge> {
        match &self.body {
            Body::Int(body) => Some(Judge { scoring: self.scoring?, shift: body.distance_shift() }),
            #[cfg(feature = "f32")]
            _ => None,
        }
    }

    /// Out of line, so that other models have none of it on their stack.
    #[inline(never)]
    pub(crate) fn judged<'w>(
        &self,
        body: &IntModel,
        work: &'w mut [i32],
    ) -> Option<Prediction<'w>> {
        let reach = *work.first()? as u32;
        let point = body.locate(&self.shape, work)?;
        let nearest = body.nearest(point)?;
        let gaps =
            point.iter().zip(nearest.row).map(|(&coordinate, &stored)| gap(coordinate, stored));
        let outputs = self.judge()?.outputs(gaps, nearest);
        *work.first_chunk_mut()? = outputs;
        let answer = Prediction::judged(self, work.first_chunk()?, reach);
        #[cfg(feature = "adapt")]
        let answer = answer.located(self, work);
        Some(answer)
    }
}

/// What turns the gaps from a pattern into outputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judge {
    scoring: Scoring,
    shift: u8,
}

impl Judge {
    /// The score, the first coordinate with the widest gap, and that gap.
    #[inline(always)]
    fn outputs(&self, gaps: impl Iterator<Item = i32>, nearest: Nearest) -> [i32; 3] {
        let (Scoring { gain, emphasis }, mut widest) = (self.scoring, (0, 0i32));
        for (place, gap) in gaps.enumerate() {
            if gap.abs() > widest.1.abs() {
                widest = (place as i32, gap);
            }
        }
        let alone = (widest.1.pow(2) as u32 >> EMPHASIS_SHIFT) * u32::from(emphasis);
        let exponent =
            Nearest { distance: nearest.distance.max(alone), ..nearest }.exponent(self.shift);
        [((root(exponent) * u32::from(gain)) >> GAIN_SHIFT) as i32, widest.0, widest.1]
    }

    /// The same for a learnt example, at this distance in its coarser steps.
    #[cfg(feature = "adapt")]
    pub fn learnt(&self, point: &[u8], row: &[u8], distance: u32) -> [i32; 3] {
        use crate::adapt::COARSE_BITS;
        // One example lies further from the rest of its state than the mean of several does.
        const WIDTH: u8 = 48;
        let gaps =
            point.iter().zip(row).map(|(&a, &b)| (i32::from(a) - i32::from(b)) << COARSE_BITS);
        let distance = distance.min(u32::MAX >> (2 * COARSE_BITS)) << (2 * COARSE_BITS);
        self.outputs(gaps, Nearest { row, distance, width: WIDTH, rarity: 0 })
    }
}

/// A feature's channel, or the first of its channels, and its measure.
#[cfg(feature = "window")]
fn measured(window: &crate::Window, feature: crate::features::Feature) -> Option<(usize, Measure)> {
    use crate::features::{Kind, Source, spectrum_size};
    let (Source::Channel(place)
    | Source::Magnitude(place)
    | Source::Sum(place, _)
    | Source::Difference(place, _)) = feature.source;
    let measure = match feature.kind {
        Kind::Mean | Kind::Segment => Measure::Level,
        Kind::Deviation | Kind::Rms => Measure::Spread,
        Kind::Minimum => Measure::Minimum,
        Kind::Maximum => Measure::Maximum,
        Kind::Band => {
            let points = spectrum_size(window.kept_length() >> feature.level) << feature.level;
            let at = |bin: usize| Some((bin << 16).checked_div(points * window.block())? as u16);
            Measure::Band { from: at(feature.bins().start)?, to: at(feature.bins().end)? }
        }
        _ => Measure::Pace,
    };
    Some((window.kept(place.into()), measure))
}
