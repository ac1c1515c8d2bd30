//! The head of an anomaly model: from the nearest normal pattern to a score, its cause, and an alarm.

use super::prediction::{Meaning, Prediction};
use crate::features::{Feature, Front, Kind, Source, spectrum_size};
use crate::format::anomaly::{
    EMPHASIS_SHIFT, GAIN_SHIFT, OUT_OF_RANGE, OUTPUTS, Scoring, THRESHOLD,
};
use crate::format::range::Stray;
use crate::format::{Arithmetic, IntLayout, Mask, Message, Metric, NoveltyMeasures};
use crate::hint::rolled;
use crate::integer::{quotient, root};
use crate::kernel::int::nearest::{Nearest, gap};
use crate::view::View;

/// The score, the first coordinate with the widest gap from the nearest pattern, and that gap.
pub(crate) type Outputs = [i32; OUTPUTS];

/// Puts the [`Outputs`] of the scaled inputs at the start of `work`. Each basis vector is a normal
/// pattern. Out of line, so that other models have none of it on their stack.
#[inline(never)]
pub(super) fn measure<'a>(model: impl View<'a>, work: &mut [i32]) -> Option<NoveltyMeasures> {
    let body = model.body().as_int()?;
    let (stray, reach) = Stray::split(*work.first()?);
    let point = body.locate(model.shape(), work)?;
    let nearest = body.nearest(point)?;
    let gaps = point.iter().zip(nearest.row).map(|(&coordinate, &stored)| gap(coordinate, stored));
    let [score, place, gap] = model.scorer()?.outputs(gaps, nearest);
    let least = if stray == Stray::NONE { 0 } else { OUT_OF_RANGE as i32 };
    *work.first_chunk_mut()? = [score.max(least), place, gap];
    Some(NoveltyMeasures { reach: reach.into(), support: 0, stray })
}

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
        self.count(answer.anomaly_score().is_some_and(|score| score > self.threshold))
    }

    /// Takes the place of [`push`](Self::push) when a reading was refused, or none came. That is an anomaly.
    pub fn push_missing(&mut self) -> bool {
        self.count(true)
    }

    fn count(&mut self, is_above: bool) -> bool {
        self.run = if is_above { self.run.saturating_add(1) } else { 0 };
        is_above && self.run >= self.needed
    }

    /// Forgets the answers so far.
    pub fn reset(&mut self) {
        self.run = 0;
    }
}

impl<'w> Prediction<'w> {
    /// The [`anomaly_score`](Self::anomaly_score) above which input is an anomaly.
    pub const THRESHOLD: u32 = THRESHOLD;

    /// How far the input is from the nearest normal pattern; `None` unless the model finds anomalies.
    /// [`value`](Self::value) gives it in units of the threshold.
    pub fn anomaly_score(&self) -> Option<u32> {
        self.anomaly_outputs().map(|[score, ..]| score as u32)
    }

    /// Whether that score is above [`THRESHOLD`](Self::THRESHOLD).
    pub fn is_anomaly(&self) -> bool {
        self.anomaly_score().is_some_and(|score| score > THRESHOLD)
    }

    /// `None` unless this is an anomaly model's answer.
    pub(crate) fn anomaly_outputs(&self) -> Option<Outputs> {
        self.outputs.try_into().ok().filter(|_| matches!(self.meaning, Meaning::Anomaly(_)))
    }

    /// An anomaly counts as unknown input. What a learner finds normal is not out of range.
    #[inline(always)]
    pub(crate) fn with_anomaly_outputs(&self, outputs: &'w Outputs) -> Self {
        let (mut answer, is_anomaly) = (Self { outputs, ..*self }, outputs[0] as u32 > THRESHOLD);
        if !is_anomaly {
            answer.novelty.stray = Stray::NONE;
        }
        answer.decided(0, is_anomaly)
    }
}

/// What adds most to the score in one of the model's answers; `None` unless it finds anomalies.
#[inline(always)]
pub(crate) fn cause<'a>(model: impl View<'a>, answer: &Prediction) -> Option<Cause> {
    let ([_, place, gap], shape) = (answer.anomaly_outputs()?, model.shape());
    let (channel, measure) = match model.front() {
        Some(window) => {
            measured(window, crate::features::selected(window, shape.mask).nth(place as usize)?)?
        }
        None => (Mask(shape.mask).used(0..shape.inputs).nth(place as usize)?, Measure::Level),
    };
    Some(Cause { channel, measure, is_high: gap > 0 })
}

/// What turns the gaps from a pattern into outputs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scorer {
    pub scoring: Scoring,
    pub distance_shift: u8,
}

impl Scorer {
    /// `None` unless the `A` section suits the message.
    #[inline(always)]
    pub fn load(section: &[u8], message: &Message) -> Option<Self> {
        let Arithmetic::Int(IntLayout { coefficient_bytes: 1, distance_shift, .. }) =
            message.arithmetic
        else {
            return None;
        };
        let scoring = Scoring::from_bytes(section.try_into().ok()?);
        (message.metric == Metric::Diagonal && message.head.classes() == 0)
            .then_some(Self { scoring, distance_shift })
    }

    #[inline(always)]
    fn outputs(&self, gaps: impl Iterator<Item = i32>, nearest: Nearest) -> Outputs {
        let (Scoring { gain, emphasis }, mut widest) = (self.scoring, (0, 0i32));
        for (place, gap) in gaps.enumerate() {
            rolled();
            if gap.abs() > widest.1.abs() {
                widest = (place as i32, gap);
            }
        }
        let emphasised = (widest.1.pow(2) as u32 >> EMPHASIS_SHIFT) * u32::from(emphasis);
        let exponent = Nearest { distance: nearest.distance.max(emphasised), ..nearest }
            .exponent(self.distance_shift);
        [((root(exponent) * u32::from(gain)) >> GAIN_SHIFT) as i32, widest.0, widest.1]
    }

    /// The outputs with a learnt example as the pattern. `distance` is in an example's coarser steps.
    pub fn example_outputs(&self, point: &[u8], row: &[u8], distance: u32) -> Outputs {
        use crate::adapt::COARSE_BITS;
        // A pattern is the mean of several rows. One example lies further from other normal rows.
        const WIDTH: u8 = 48;
        let gaps =
            point.iter().zip(row).map(|(&a, &b)| (i32::from(a) - i32::from(b)) << COARSE_BITS);
        let distance = distance.min(u32::MAX >> (2 * COARSE_BITS)) << (2 * COARSE_BITS);
        self.outputs(gaps, Nearest { row, distance, width: WIDTH, rarity: 0 })
    }
}

/// A feature's channel, or the first of its channels, and its measure.
#[inline(always)]
fn measured<'a>(window: impl Front<'a>, feature: Feature) -> Option<(usize, Measure)> {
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
            let at =
                |bin: usize| quotient((bin << 16) as u32, (points * window.block()) as u32) as u16;
            Measure::Band { from: at(feature.bins().start), to: at(feature.bins().end) }
        }
        _ => Measure::Pace,
    };
    let channel = window.kept(place.into());
    Some(match window.bands().map(|bands| bands.ends(channel)) {
        None => (channel, measure),
        Some(None) => (0, measure),
        Some(Some([from, to])) => (0, Measure::Band { from, to }),
    })
}
