//! A few rows to draw, chosen at random from any number.

use rand::Rng;

use crate::data::{Batch, Dataset, Sound, Target, Truth};
use crate::math::random;
use crate::math::random::Random;
use crate::settings::TaskKind;

/// Enough dots to show the data's shape, in a page of some tens of kilobytes.
const ROWS: usize = 1600;

#[derive(Clone, Debug)]
pub(super) struct Row {
    pub readings: Vec<f32>,
    /// The value, or the class's index. Labels that the model lacks share the index after its last.
    pub target: f32,
}

/// A reservoir for each class, so that rare classes are seen.
#[derive(Clone, Debug)]
pub(super) struct Sample {
    task: TaskKind,
    classes: usize,
    /// The rows met, and those kept.
    reservoirs: Vec<(u64, Vec<Row>)>,
    random: Random,
}

impl Sample {
    pub fn new(task: TaskKind, classes: usize) -> Self {
        let reservoirs = vec![(0, Vec::new()); classes + 1];
        Self { task, classes, reservoirs, random: random::stream(0, 0) }
    }

    pub fn of(data: &Dataset) -> Self {
        let rows = (0..data.rows()).map(|row| data.row(row));
        let classes =
            if let Target::Classes { names, .. } = data.target() { names.len() } else { 0 };
        let mut sample = Self::new(data.task(), classes);
        match data.target() {
            Target::Classes { labels, .. } => sample.add(rows, labels),
            Target::Values(values) => sample.add(rows, values),
            Target::Normal { .. } => {}
        }
        sample
    }

    /// Its windows of `sound` are kept as frames, as a dataset has them.
    pub fn add_batch(&mut self, batch: &Batch, features: usize, sound: Option<&Sound>) {
        let frames = sound.map(|sound| sound.frames(&batch.values));
        let values = frames.as_ref().unwrap_or(&batch.values);
        let rows = values.chunks(values.len() / (batch.values.len() / features));
        match &batch.truth {
            Some(Truth::Classes(labels)) => self.add(rows, labels),
            Some(Truth::Values(values)) => self.add(rows, values),
            None => {}
        }
    }

    fn add<'a, T: Copy + Into<f32>>(
        &mut self,
        rows: impl Iterator<Item = &'a [f32]>,
        targets: &[T],
    ) {
        let room = ROWS.div_ceil(self.classes.max(1));
        for (readings, &target) in rows.zip(targets) {
            let class = (target.into() as usize).min(self.classes);
            let target = if self.task.has_classes() { class as f32 } else { target.into() };
            let row = || Row { readings: readings.into(), target };
            let (met, kept) = &mut self.reservoirs[class];
            *met += 1;
            if kept.len() < room {
                kept.push(row());
            } else if let Some(slot) = kept.get_mut(self.random.random_range(..*met) as usize) {
                *slot = row();
            }
        }
    }

    pub fn rows(&self) -> Vec<&Row> {
        self.reservoirs.iter().flat_map(|(_, kept)| kept).collect()
    }

    /// How many rows it was chosen from.
    pub fn population(&self) -> u64 {
        self.reservoirs.iter().map(|(met, _)| met).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_is_sampled_evenly_and_keeps_its_rare_class() {
        let values: Vec<f32> = (0..100_000).map(|row| row as f32).collect();
        let labels: Vec<u16> = (0..100_000).map(|row| u16::from(row == 7)).collect();
        let mut sample = Sample::new(TaskKind::Classification, 2);
        sample.add(values.chunks(1), &labels);
        let rows = sample.rows();
        assert_eq!((rows.len(), rows[800].readings[0]), (801, 7.0));
        let late = rows.iter().filter(|row| row.readings[0] >= 50_000.0).count();
        assert!((350..450).contains(&late), "{late}");
    }
}
