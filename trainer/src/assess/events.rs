//! Scoring a model of events on labelled recordings.

use rayon::prelude::*;

use crate::data::timeline::Timeline;
use crate::data::{Dataset, Target};
use crate::error::Error;
use crate::metrics::{Detections, Track};
use crate::model::{Decoding, Model, outline, predict_each, shares};
use crate::read::Batches;

/// A recording is drawn from no more hops than this.
const MOST_DRAWN: usize = 1 << 18;
const FILES_DRAWN: usize = 16;

impl Model {
    pub(super) fn detections(&self, batches: &mut Batches) -> Result<Detections, Error> {
        let model = self.runtime();
        let (window, rules) = model.window().zip(model.rules()).expect("the model finds events");
        let mut tracks = vec![Track::default(); batches.happenings().len()];
        self.find_events(batches, |batch, spotted| {
            let track = &mut tracks[batch.source];
            track.calls.extend(spotted.iter().map(|spotted| (spotted.sample, spotted.event.class)));
            let windows =
                batch.values.chunks(model.input_len()).filter(|_| batch.source < FILES_DRAWN);
            let room = MOST_DRAWN - track.outline.len();
            track
                .outline
                .extend(windows.take(room).map(|readings| outline(&window, rules, readings)));
            Ok::<_, Error>(())
        })?;
        let mut detections = Detections::new(batches.classes(), rules.background.into(), &window);
        for (track, truth) in tracks.into_iter().zip(batches.happenings()) {
            let (name, samples, events) = (truth.name.clone(), truth.samples, truth.events.clone());
            detections.add(Track { name, samples, events, ..track }, |sample| truth.group(sample));
        }
        Ok(detections)
    }

    /// The same for recordings in memory. Classes are matched by name.
    pub(super) fn detections_in(
        &self,
        data: &Dataset,
        timeline: &Timeline,
    ) -> Result<Detections, Error> {
        let model = self.runtime();
        let (window, rules) = model.window().zip(model.rules()).expect("the model finds events");
        let (Target::Classes { names, .. }, mut classes) = (&data.target, self.classes()) else {
            unreachable!("events have classes")
        };
        let unseen: Vec<String> =
            names.iter().filter(|name| !classes.contains(name)).cloned().collect();
        classes.extend(unseen);
        let mut detections = Detections::new(&classes, rules.background.into(), &window);
        let framing = self.expected().framing.expect("the model takes windows");
        for recording in &timeline.recordings {
            let windows = framing.windows(&recording.samples);
            let windows = Vec::from_iter(windows.map(|at| framing.of(data.samples(), &at)));
            let answers = predict_each(&model, windows.par_iter().copied(), shares)?;
            let mut decoding = Decoding::new(rules, model.classes());
            let calls = answers.iter().zip((framing.length - 1..).step_by(framing.hop));
            let mut track = Track {
                name: recording.name.clone(),
                samples: recording.samples.len(),
                events: recording.events.clone(),
                calls: calls.filter_map(|(hop, at)| Some((at, decoding.push(hop)?.class))).collect(),
                outline: windows.iter().map(|readings| outline(&window, rules, readings)).collect(),
            };
            for event in &mut track.events {
                event.class =
                    classes.iter().take_while(|name| **name != names[event.class]).count();
            }
            detections.add(track, |_| {
                data.grouping.names().map(|names| &*names[recording.group as usize])
            });
        }
        Ok(detections)
    }
}
