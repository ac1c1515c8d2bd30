//! `tinytwin predict --labels`: a model's answers as a label file beside each recording.

use std::fs::File;
use std::io::Write;
use std::ops::Range;

use anyhow::Context;
use tinytwin_runtime::Prediction;

use super::output::{notices, print, quoted};
use crate::diagnostic::text::counted;
use crate::metrics::Alarms;
use crate::model::Model;
use crate::read::{Batches, csv_cell};
use crate::settings::TaskKind;

/// The labelled stretches of one recording, in order.
#[derive(Clone, Default)]
struct Draft(Vec<(Range<usize>, String)>);

impl Draft {
    /// Adds those of the `samples` that have no label yet. A stretch grows if they continue it.
    fn add(&mut self, samples: Range<usize>, label: &str) {
        match self.0.last_mut() {
            Some((last, own)) if last.end == samples.start && own == label => {
                last.end = samples.end
            }
            last => {
                let start = last.map_or(0, |last| last.0.end).max(samples.start);
                self.0.push((start..samples.end, label.into()));
            }
        }
    }

    fn text(&self) -> String {
        let line = |(at, label): &(Range<usize>, String)| {
            format!("{},{},{}\n", at.start, at.end, csv_cell(label))
        };
        "start_sample,end_sample,label\n".to_owned() + &String::from_iter(self.0.iter().map(line))
    }
}

/// With `reject`, an unfamiliar input gets no label, as one that is out of range never does.
pub fn write(model: &Model, mut batches: Batches, reject: bool) -> anyhow::Result<()> {
    let (paths, classes) = (batches.new_label_files()?, model.classes());
    let mut drafts = vec![Draft::default(); paths.len()];
    let (length, hop) = model.runtime().window().map_or((1, 1), |of| (of.length(), of.hop()));
    if model.task() == TaskKind::Events {
        // An event lies in the window before it is announced.
        model.find_events(&mut batches, |batch, events| {
            for found in events {
                let window = batch.in_file((found.sample + 1).saturating_sub(length))
                    ..batch.in_file(found.sample + 1);
                drafts[batch.source].add(window, &classes[found.event.class]);
            }
            anyhow::Ok(())
        })?;
    }
    let label = |answer: Prediction| match model.task() {
        TaskKind::Anomaly if answer.is_anomaly() => Some(Alarms::ANOMALY.to_owned()),
        TaskKind::Anomaly => Some(Alarms::NORMAL.to_owned()),
        _ if reject && answer.unknown => None,
        TaskKind::Regression => answer.value().map(|value| value.to_string()),
        _ => classes.get(answer.class).cloned(),
    };
    // Where windows overlap, a class labels the hop in the middle of its own. A value is for the end.
    let own = hop.min(length);
    let lag = if model.task() == TaskKind::Regression { 0 } else { (length - own) / 2 };
    for batch in &mut batches {
        let batch = batch?;
        for (label, last) in model.predict(&batch.values, label)?.iter().zip(&batch.places) {
            let end = last + 1 - lag;
            let samples = || batch.in_file(end - own)..batch.in_file(end);
            label.iter().for_each(|label| drafts[batch.source].add(samples(), label));
        }
    }
    notices(&batches.notices());
    for (path, draft) in paths.iter().zip(drafts) {
        File::create_new(path)
            .and_then(|mut file| file.write_all(draft.text().as_bytes()))
            .with_context(|| format!("cannot write {}", quoted(path)))?;
        print(format_args!("Wrote {}: {}", quoted(path), counted(draft.0.len(), "label")))?;
    }
    Ok(())
}
