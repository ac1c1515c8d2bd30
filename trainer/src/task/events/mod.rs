//! Announcing each event once: a classifier of windows, and a decoder that turns its answers into events.

mod gate;
mod hops;
mod mining;
mod tuning;

use hops::Hops;
use tinytwin_runtime::internal::format::rules::{Gate, Rules};
use tinytwin_runtime::internal::format::sections;
use tuning::{Aim, RuleSearch};

use super::Task;
use super::classes::{CrossEntropy, ignored_by_classifier};
use crate::data::timeline::Timeline;
use crate::diagnostic::text::quoted;
use crate::diagnostic::text::significant;
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::error::Error;
use crate::front;
use crate::math::statistics::MEASURABLE;
use crate::metrics::{Detections, Metrics, Tally, Track, matches};
use crate::model::Model;
use crate::pipeline::TaskHead;
use crate::search::{
    AccuracyEstimate, ErrorSample, FOLDS, Figure, FoldModel, Goal, RowCosts, Run, StreamScorer,
    SuspectLabel, Trained,
};
use crate::settings::TaskKind;

/// With fewer held-out events than this, the choice of rules is mostly luck.
const FEW_EVENTS: u64 = 30;

pub struct Events<'a> {
    run: Run<'a>,
    timeline: &'a Timeline,
}

/// What the decoder made of the recordings that the folds held out.
struct Decoded {
    /// The best for them all.
    rules: Rules,
    /// Each recording's group, and what was announced under rules that it had no say in.
    tracks: Vec<(usize, Track)>,
    detections: Detections,
}

impl Task for Events<'_> {
    fn train(&self) -> Result<Trained, Error> {
        let mut trained = self.fit_classifier()?;
        self.run.progress.stage("choosing the decoder", 1);
        let model = trained.pipeline.untested()?.of_frames();
        let Decoded { rules, tracks, detections } =
            self.decode(&model, &trained.fold_models, self.hourly())?;
        trained.pipeline.set_section(sections::EVENTS, rules.to_bytes());
        if self.timeline.is_made_up {
            let name = quoted(&model.classes()[self.timeline.background]);
            let (made_up, others) = if self.run.data.sound.is_some() {
                ("noise", "other words and sounds")
            } else {
                ("movement", "real movement")
            };
            trained.warnings.push(Diagnostic::warning(message!(
                "nothing is labelled {name}, so the model has seen only events and made-up {made_up}, and may take {others} for an event; add a recording of ordinary use with that label, or name yours with {}",
                Setting::BACKGROUND
            )));
        }
        trained.warnings.extend(self.too_short(&detections));

        // 1 − F1 is the share of the answers and the events that have no partner.
        let mut errors = Vec::new();
        for (group, track) in &tracks {
            let right = self.matches(track).iter().flatten().count();
            let all = track.calls.len() + track.events.len();
            errors.extend((0..all).map(|at| (*group, f64::from(at < all - 2 * right))));
        }
        // A right answer and its event count twice, and are one piece of evidence.
        let (figure, advice) = (Figure::F1, advice(&detections, self.timeline));
        let sample = ErrorSample {
            clusters: Tally::by_cluster(errors),
            independent_share: 0.5,
            is_grouped: true,
            figure,
        };
        // The estimate for single windows only tells whether any could be held out.
        let is_validated = trained.estimate.is_some() && detections.total().events() > 0;
        let estimate = is_validated.then(|| {
            let kinds =
                detections.classes().map(|(name, counts)| (name, counts.right, counts.events()));
            AccuracyEstimate::new(self.run.data, &sample, 0.0, advice).with_classes(kinds)
        });
        Ok(Trained { metrics: Metrics::Events(detections), estimate, ..trained })
    }

    fn ignored(&self) -> Vec<Diagnostic> {
        [self.run.params.ignoring_learner(), ignored_by_classifier(self.run, None)].concat()
    }

    fn suspects(&self) -> Result<Vec<SuspectLabel>, Error> {
        front::suspects(self.run, &self.goal())
    }
}

impl StreamScorer for Events<'_> {
    /// There is a cost for each true event: its miss, and the false alarms since the event before. Each
    /// recording has one more, for those after its last. Their mean is 1 − F1, with misses weighted.
    fn score(&self, fold_models: &[FoldModel]) -> Result<(Metrics, RowCosts), Error> {
        let Decoded { tracks, detections, .. } =
            self.decode(&fold_models[0].model, fold_models, None)?;
        let (mut costs, mut most) = (Vec::new(), 0.0);
        for (_, track) in &tracks {
            let mut own = vec![self.miss_cost(); track.events.len()];
            most += own.iter().sum::<f64>() + track.calls.len() as f64;
            own.push(0.0);
            for (&(sample, _), event) in track.calls.iter().zip(self.matches(track)) {
                let next = || track.events.partition_point(|event| event.samples.end <= sample);
                match event {
                    Some(event) => own[event] -= self.miss_cost(),
                    None => own[next()] += 1.0,
                }
            }
            costs.extend(own);
        }
        let scale = costs.len() as f64 / f64::max(most, f64::MIN_POSITIVE);
        Ok((Metrics::Events(detections), RowCosts(costs.iter().map(|cost| cost * scale).collect())))
    }

    fn is_spliced(&self) -> bool {
        self.timeline.is_spliced
    }
}

impl<'a> Events<'a> {
    pub fn new(run: Run<'a>) -> Result<Self, Error> {
        run.params.refuse_papers(TaskKind::Events)?;
        CrossEntropy::check(run.data)?;
        let problem = message!(
            "counts hours, so it needs the samples in a second; give them with {}",
            Setting::RATE
        );
        let lacks_rate =
            run.params.calibration.false_alarms.is_some() && run.data.schema.rate.is_none();
        Setting::FALSE_ALARMS.refuse_if(lacks_rate, problem)?;
        Ok(Self { run, timeline: run.data.timeline().expect("it is what makes the task events") })
    }

    fn goal(&self) -> Goal<'_> {
        let head = TaskHead::Events { background: self.timeline.background as u16 };
        Goal { objective: CrossEntropy::boxed, head, scorer: Some(self) }
    }

    /// What a miss costs, in false alarms.
    fn miss_cost(&self) -> f64 {
        self.run.params.calibration.miss_cost.unwrap_or(1.0)
    }

    /// The most false alarms in an hour, and the samples in one.
    fn hourly(&self) -> Option<(f64, f64)> {
        Some((
            self.run.params.calibration.false_alarms?,
            3600.0 * f64::from(self.run.data.schema.rate?),
        ))
    }

    /// A warning if the held-out recordings could well show no more false alarms although the rate is higher.
    fn too_short(&self, detections: &Detections) -> Option<Diagnostic> {
        let (allowed, hour) = self.hourly()?;
        let hours = detections.samples as f64 / hour;
        let (minutes, shown) = (significant(60.0 * hours, 2), significant(MEASURABLE / hours, 2));
        let needed = match significant(MEASURABLE / allowed, 2) {
            needed if needed.is_finite() => {
                format!("record {needed} hours of the background to show it")
            }
            _ => "no recording can show that there will be none".into(),
        };
        (hours * allowed < MEASURABLE).then(|| Diagnostic::warning(message!(
            "the recordings are too short for {}: {minutes} minutes can only show that there are fewer than about {shown} an hour; {needed}",
            Setting::FALSE_ALARMS.set_to(allowed)
        )))
    }

    /// For each announcement, the event that it answers.
    fn matches(&self, track: &Track) -> Vec<Option<usize>> {
        let length =
            self.run.data.framing().map_or(0, |framing| framing.length * self.run.data.frame());
        matches(&track.events, &track.calls, length)
    }

    /// Chooses the gate for `model`'s channels and the decoder's rules, on the folds' answers. Those keep to any
    /// [`hourly`](Self::hourly) cap.
    fn decode(
        &self,
        model: &Model,
        fold_models: &[FoldModel],
        hourly: Option<(f64, f64)>,
    ) -> Result<Decoded, Error> {
        let (data, background) = (self.run.data, self.timeline.background);
        let (mut recordings, mut folds) = (Vec::new(), Vec::new());
        for recording in &self.timeline.recordings {
            // A recording that no fold holds out could only flatter the rules.
            let holds_out = |fold: &FoldModel| fold.held_out.contains(&recording.group);
            if let Some(fold) = fold_models.iter().position(holds_out) {
                recordings.push(Hops::of(&fold_models[fold].model, data, recording)?);
                folds.push(fold);
            }
        }
        let window = model.runtime().window().expect("the model takes windows");
        let gate = match data.sound {
            Some(_) => Gate::default(),
            None => gate::learn(&window, data, background, &mut recordings),
        };
        let plain = Rules { background: background as u16, gate, ..Rules::default() };
        let false_alarms = hourly.map(|(allowed, hour)| allowed * data.frame() as f64 / hour);
        let search = RuleSearch::new(
            plain,
            &recordings,
            &window,
            Aim { miss_cost: self.miss_cost(), false_alarms },
        );
        let all = Vec::from_iter(0..recordings.len());
        let problem = "leaves no threshold at which any event is found; allow more, or record more of what is mistaken for one";
        let rules =
            search.best(&all).ok_or_else(|| Setting::FALSE_ALARMS.refused::<Error>(problem))?;

        let without = |fold| {
            search.best(&Vec::from_iter(all.iter().copied().filter(|&at| folds[at] != fold)))
        };
        let of_folds = Vec::from_iter((0..FOLDS).map(|fold| without(fold).unwrap_or(rules)));
        let mut detections =
            Detections::new(&model.classes(), background, window.length() * data.frame());
        (detections.threshold, detections.trade_offs) =
            (rules.enough, search.trade_offs(rules, &all));
        let mut tracks = Vec::new();
        for (hops, &fold) in recordings.iter().zip(&folds) {
            let track =
                hops.track(data, if fold_models.len() > 1 { of_folds[fold] } else { rules });
            let group = hops.recording.group as usize;
            detections.add(&track, |_| data.grouping.names().map(|names| &*names[group]));
            tracks.push((group, track));
        }
        Ok(Decoded { rules, tracks, detections })
    }
}

fn advice(detections: &Detections, timeline: &Timeline) -> Vec<String> {
    let (total, mut advice) = (detections.total(), Vec::new());
    let seen = detections.classes().filter(|(_, counts)| counts.events() > 0);
    if let Some((name, counts)) = seen.min_by(|a, b| a.1.f1().total_cmp(&b.1.f1()))
        && counts.missed + counts.false_alarms > 1
    {
        let (name, events) = (quoted(name), counts.events());
        advice.push(format!(
            "Record more of {name}, and of what is like it (misses: {} of {events}; false alarms: {}).",
            counts.missed, counts.false_alarms
        ));
    }
    if total.events() < FEW_EVENTS {
        advice.push(format!("Record more events: validation had only {}.", total.events()));
    }
    if timeline.is_spliced {
        advice.push("These figures are from captures that were joined into streams. Run eval on an uncut recording before you trust them.".into());
    }
    advice
}
