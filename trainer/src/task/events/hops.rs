//! A recording as the decoder sees it: an answer at every hop.

use std::ops::Range;

use rayon::prelude::*;
use tinytwin_runtime::internal::format::rules::Rules;

use crate::data::timeline::{Recording, Span};
use crate::data::{Dataset, Framing};
use crate::error::Error;
use crate::metrics::{Call, Track};
use crate::model::{Decoding, Model, predict_each, shares};

/// The hops in which smoothing forgets.
const SETTLING: usize = 6;

pub struct Hops<'a> {
    pub recording: &'a Recording,
    /// Each class's probability at each hop. An idle one has none.
    pub shares: Vec<Vec<u16>>,
    framing: Framing,
    classes: usize,
}

impl<'a> Hops<'a> {
    pub fn of(model: &Model, data: &Dataset, recording: &'a Recording) -> Result<Self, Error> {
        let runtime = model.runtime();
        let framing = model.expected().framing.expect("the model takes windows");
        let mut hops = Self { recording, shares: Vec::new(), framing, classes: runtime.classes() };
        hops.shares = predict_each(&runtime, hops.windows(data).into_par_iter(), shares)?;
        Ok(hops)
    }

    /// The readings of each hop's window.
    pub fn windows<'b>(&self, data: &'b Dataset) -> Vec<&'b [f32]> {
        let windows = self.framing.windows(&self.recording.samples);
        windows.map(|window| self.framing.of(data.samples(), &window)).collect()
    }

    /// The last sample of a hop's window.
    pub fn sample(&self, hop: usize) -> usize {
        self.framing.length - 1 + hop * self.framing.hop
    }

    /// What the runtime's decoder announces under these rules.
    pub fn calls_in(&self, rules: Rules, hops: Range<usize>) -> impl Iterator<Item = Call> {
        let mut decoding = Decoding::new(rules, self.classes);
        hops.filter_map(move |hop| {
            Some((self.sample(hop), decoding.push(&self.shares[hop])?.class))
        })
    }

    /// The runs of hops around those where an event has a probability of `active` in 256. Nothing is
    /// announced elsewhere, so trying rules need not take the rest of a long recording.
    pub fn active_runs(&self, background: usize, active: u8) -> Vec<Range<usize>> {
        let is_active = |hop: &usize| {
            self.shares[*hop].get(background).is_some_and(|&share| !share >> 8 >= active.into())
        };
        let mut runs = Vec::<Range<usize>>::new();
        let tail = SETTLING + self.framing.length / self.framing.hop;
        for hop in (0..self.shares.len()).filter(is_active) {
            let around = hop.saturating_sub(SETTLING)..self.shares.len().min(hop + 1 + tail);
            match runs.last_mut().filter(|last| last.end >= around.start) {
                Some(last) => last.end = around.end,
                None => runs.push(around),
            }
        }
        runs
    }

    /// The announcements of the whole recording, with its events. It counts the sensor's own samples.
    pub fn track(&self, data: &Dataset, rules: Rules) -> Track {
        let frame = data.frame();
        let Recording { name, samples, mut events, .. } = self.recording.clone();
        for Span { samples, .. } in &mut events {
            *samples = samples.start * frame..samples.end * frame;
        }
        let calls = self.calls_in(rules, 0..self.shares.len());
        let calls = calls.map(|(last, class)| ((last + 1) * frame - 1, class)).collect();
        Track { name, samples: samples.len() * frame, events, calls }
    }
}
