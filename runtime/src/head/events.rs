//! The head of a model of events: a classifier of windows, a gate that passes over still ones, and a
//! decoder from an answer at every hop to one for each event.
//!
//! While some event is likely, a *burst* adds up each class's probability. It is answered once, with
//! the class that has most. `runtime/FORMAT.md` specifies the steps.

use super::classes::ClassHead;
use super::prediction::Prediction;
use crate::error::Error;
use crate::features::Samples;
use crate::format::range::Stray;
use crate::format::rules::{EVIDENCE_SHIFT, Rules};
use crate::format::{NoveltyMeasures, OUTPUT_LIMIT};
use crate::hint::{opaque_len_mut, rolled};
use crate::integer::quotient;
use crate::model::Model;
use crate::view::View;

/// Whether a window is too still to hold an event. `None` if the model has no gate, or as soon as the
/// channels have moved too much.
#[inline(never)]
pub(crate) fn is_idle<'a>(
    model: impl View<'a>,
    samples: &dyn Samples,
    work: &mut [i32],
) -> Option<bool> {
    let gate = Some(model.rules()?.gate).filter(|gate| gate.range > 0)?;
    let (window, mut left) = (model.front()?, gate.range);
    for place in gate.places() {
        left = left.checked_sub(window.range(samples, place, work)?)?;
    }
    Some(left > 0)
}

/// The answer for an idle window: the background, with outputs that leave no doubt.
#[inline(never)]
pub(crate) fn idle_answer<'a, 'w>(
    model: impl View<'a>,
    stray: Stray,
    work: &'w mut [i32],
) -> Option<Prediction<'w>> {
    const SURE: i32 = OUTPUT_LIMIT;
    // Nothing was measured, so these lie within any bounds.
    let novelty = NoveltyMeasures { reach: 0, support: u32::MAX, stray };
    let (background, classes) = (model.rules()?.background.into(), model.head().meaning.classes());
    let outputs = opaque_len_mut(work.get_mut(..model.shape().outputs)?);
    for (at, output) in outputs.iter_mut().enumerate() {
        rolled();
        *output = match classes {
            ClassHead::Twin(_) if (at / 2 == background) == (at % 2 == 1) => SURE,
            ClassHead::Twin(_) => 0,
            ClassHead::Folded(_) if at == background => SURE,
            ClassHead::Folded(_) => -SURE,
        };
    }
    let answer = Prediction::new(model.head(), outputs, novelty);
    Some(Prediction { is_idle: true, ..answer.decided(background, false) })
}

impl Prediction<'_> {
    /// Whether a model of events found the window so still that it computed no features. The class is
    /// then the background, unless the window is [out of range](Self::is_out_of_range).
    pub fn is_idle(&self) -> bool {
        self.is_idle
    }
}

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Event {
    /// Its class, which is never the background.
    pub class: usize,
    /// That class's mean probability while it lasted, out of [`Prediction::CERTAIN`].
    pub confidence: u16,
}

/// Turns the answers of a [`Stream`](crate::Stream) or a [`Listener`](crate::Listener) into events.
///
/// `N` is its capacity, at least [`Model::classes`]; a class takes eight bytes.
///
/// ```
/// use tinytwin_runtime::{Error, Events, Model, Stream};
///
/// fn run(model: &Model, mut read_imu: impl FnMut() -> [f32; 6]) -> Result<(), Error> {
///     let (mut stream, mut events) = (Stream::<600>::new(model)?, Events::<8>::new(model)?);
///     let mut work = [0; 400];
///     loop {
///         if let Some(answer) = stream.push(&read_imu(), &mut work)?
///             && let Some(event) = events.push(&answer)
///         {
///             println!("{:?}", model.class_name(event.class));
///         }
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Events<const N: usize> {
    decoder: Decoder,
    classes: usize,
    tallies: [Tally; N],
}

impl<const N: usize> Events<N> {
    /// Fails if the model was not trained to find events, or has more than `N` classes.
    #[inline]
    pub fn new(model: &Model) -> Result<Self, Error> {
        let (rules, classes) = (model.rules().ok_or(Error::NoEvents)?, model.classes());
        if classes > N {
            return Err(Error::BufferTooSmall { needed: classes, got: N });
        }
        Ok(Self::of(rules, classes))
    }

    pub(crate) const fn of(rules: Rules, classes: usize) -> Self {
        Self { decoder: Decoder::new(rules), classes, tallies: [Tally::NONE; N] }
    }

    /// Takes the model's answer for the next hop. Give it every one, in order. Movement that is out of
    /// range ends a burst, and nothing is announced.
    pub fn push(&mut self, answer: &Prediction) -> Option<Event> {
        if answer.is_out_of_range() && !answer.is_idle() {
            self.reset();
            return None;
        }
        let tallies = self.tallies.get_mut(..self.classes)?;
        let mut probabilities = (!answer.is_idle()).then(|| answer.probabilities());
        self.decoder.step(tallies, probabilities.as_mut().map(|each| each as _))
    }

    /// The evidence that an event needs, in sixteenths of an answer that is certain. It starts as the model's own.
    pub const fn threshold(&self) -> u16 {
        self.decoder.rules.enough
    }

    /// Moves that, at any time. A higher one gives fewer false alarms and more misses. 0 counts as 1.
    pub const fn set_threshold(&mut self, threshold: u16) {
        self.decoder.rules.enough = if threshold == 0 { 1 } else { threshold };
    }

    /// Forgets the answers so far. Call it when the stream is reset.
    pub fn reset(&mut self) {
        self.decoder.reset(&mut self.tallies);
    }
}

/// What is known of one class.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    /// Its smoothed probability. The background's place has that of all the others.
    smooth: u16,
    /// The sum of `smooth` over this burst.
    evidence: u32,
}

impl Tally {
    /// Before any answer.
    pub const NONE: Self = Self { smooth: 0, evidence: 0 };
}

/// All of [`Events`] but its memory, so that the trainer can try rules on stored probabilities.
#[derive(Clone, Copy, Debug)]
pub struct Decoder {
    rules: Rules,
    /// The hops in this burst. It stops counting before any evidence can overflow.
    hops: u16,
    /// Whether this burst has given its event.
    answered: bool,
    /// The hops that are still to be passed over, after an event.
    resting: u16,
}

impl Decoder {
    /// Before any answer.
    pub const fn new(rules: Rules) -> Self {
        Self { rules, hops: 0, answered: false, resting: 0 }
    }

    /// Forgets the answers so far.
    pub fn reset(&mut self, tallies: &mut [Tally]) {
        *self = Self::new(self.rules);
        for tally in tallies {
            rolled();
            *tally = Tally::NONE;
        }
    }

    /// One hop. An idle one has no `probabilities`, and is certain to be the background.
    pub fn step(
        &mut self,
        tallies: &mut [Tally],
        mut probabilities: Option<&mut dyn Iterator<Item = u16>>,
    ) -> Option<Event> {
        let Rules { background, smoothing, active, fade, enough, ample, rest, .. } = self.rules;
        let (background, smoothing) = (usize::from(background), smoothing & 7);
        for (class, tally) in tallies.iter_mut().enumerate() {
            rolled();
            let new = match probabilities.as_mut().and_then(|each| each.next()) {
                Some(probability) if class == background => Prediction::CERTAIN - probability,
                probability => probability.unwrap_or(0),
            };
            let old = u32::from(tally.smooth);
            tally.smooth = (((old << smoothing) - old + u32::from(new)) >> smoothing) as u16;
        }
        if let Some(left) = self.resting.checked_sub(1) {
            self.resting = left;
            return None;
        }

        let is_active = tallies.get(background)?.smooth >> 8 >= active.into();
        let counts = is_active && self.hops < u16::MAX;
        self.hops += u16::from(counts);
        let (mut leader, mut best) = (0, Tally::NONE);
        for (class, tally) in
            tallies.iter_mut().enumerate().filter(|&(class, _)| class != background)
        {
            rolled();
            tally.evidence += if counts { tally.smooth.into() } else { 0 };
            if tally.evidence > best.evidence {
                (leader, best) = (class, *tally);
            }
        }
        let evidence = best.evidence >> EVIDENCE_SHIFT;
        let is_event = evidence >= enough.into();
        let is_over = !is_active || is_event && best.smooth >> 8 < fade.into();
        let is_due = is_event && !self.answered && (is_over || evidence >= ample.into());
        let confidence = quotient(best.evidence, self.hops.into()) as u16;
        self.answered |= is_due;
        if is_over {
            *self = Self { resting: if self.answered { rest } else { 0 }, ..Self::new(self.rules) };
            for tally in tallies {
                rolled();
                tally.evidence = 0;
            }
        }
        is_due.then_some(Event { class: leader, confidence })
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    use super::*;

    /// The hops at which events come, with their classes. A digit is a hop that is sure of that class,
    /// and a dot is an idle one.
    fn events(hops: &str, change: impl Fn(&mut Rules)) -> Vec<(usize, usize)> {
        let mut rules = Rules { active: 128, enough: 30, ample: u16::MAX, ..Rules::default() };
        change(&mut rules);
        let (mut decoder, mut tallies) = (Decoder::new(rules), [Tally::NONE; 3]);
        let step = |(hop, mark): (usize, char)| {
            let mut shares =
                (0..3).map(|class| u16::MAX * u16::from(mark.to_digit(10) == Some(class)));
            Some((hop, decoder.step(&mut tallies, (mark != '.').then_some(&mut shares))?.class))
        };
        hops.chars().enumerate().filter_map(step).collect()
    }

    #[test]
    fn a_burst_is_answered_once_with_the_class_that_had_most() {
        assert_eq!(events("0211120.1.22.", |_| {}), [(6, 1), (12, 2)]);
        assert_eq!(events("01111111110", |rules| rules.ample = 46), [(3, 1)]);
        assert_eq!(events("011102220", |rules| rules.rest = 2), [(4, 1)]);
    }

    #[test]
    fn fading_parts_neighbours_and_smoothing_bridges_a_gap() {
        assert_eq!(events("111222220", |_| {}), [(8, 2)]);
        assert_eq!(events("111222220", |rules| rules.fade = 64), [(3, 1), (8, 2)]);
        assert_eq!(events("11110111100", |_| {}), [(4, 1), (9, 1)]);
        assert_eq!(
            events("11110111100", |rules| (rules.smoothing, rules.active) = (1, 100)),
            [(10, 1)]
        );
    }

    #[test]
    fn an_endless_burst_overflows_nothing() {
        assert_eq!(events(&("1".repeat(70_000) + "0"), |rules| rules.ample = 40), [(2, 1)]);
    }
}
