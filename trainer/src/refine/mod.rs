//! Moving a machine's basis, metric, widths and coefficients by gradient descent, under a bounded loss.

mod gradient;
mod loss;
mod network;
mod sampler;

use gradient::Workspace;
use loss::Loss;
pub use loss::Targets;
use network::{Network, Part};
use rand::Rng;
use sampler::Sampler;

use crate::linalg::vectorised;
use crate::machine::Machine;
use crate::random::Random;

const BATCH: usize = 128;
/// The penalty on ½γ‖projection‖², relative to that on the coefficients. Without it a projection
/// can memorise rows however small the coefficients are.
const METRIC_DECAY: f32 = 20.0;
/// Jitter is read from a pool of this many random numbers, from a random place each step.
const NOISE_POOL: usize = 1 << 14;

/// The rows to learn from.
pub struct Examples {
    /// Scaled features, row after row.
    pub points: Vec<f32>,
    pub targets: Targets,
    /// What each row counts for.
    pub weights: Vec<f32>,
}

/// What is minimised, beside the loss.
#[derive(Clone, Copy, Debug)]
pub struct Objective {
    /// Bound the loss, so that a row with a wrong label stops pulling.
    pub robust: bool,
    /// The weight of ½‖coefficients‖² against the loss summed over the rows.
    pub decay: f64,
    /// The deviation of the noise added to scaled features.
    pub jitter: f64,
    /// Shrink each feature's column of the projection toward zero, which shows the ones that matter.
    pub sparse: bool,
}

/// What may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Free {
    Everything,
    AllButMetric,
    Coefficients,
}

/// One run of Adam, whose rate falls to zero along a cosine.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub steps: usize,
    /// The peak rate, relative to the usual one.
    pub pace: f32,
    pub free: Free,
    /// Where coordinates saturate.
    pub limit: f64,
}

/// A descent on some rows. What it has learnt about them carries over from one phase to the next.
pub struct Descent {
    examples: Examples,
    objective: Objective,
    loss: Loss,
    sampler: Sampler,
    noise: Vec<f32>,
    random: Random,
}

impl Descent {
    pub fn new(examples: Examples, objective: Objective, mut random: Random) -> Self {
        let features = examples.points.len() / examples.weights.len();
        // The sum of three uniform numbers on ±1 is bell-shaped, with a deviation of 1.
        let draw = |_| {
            (0..3).map(|_| random.random_range(-1.0..1.0f32)).sum::<f32>() * objective.jitter as f32
        };
        let noise = (0..if objective.jitter > 0.0 { NOISE_POOL + features * BATCH } else { 0 })
            .map(draw)
            .collect();
        let sampler = Sampler::new(&examples.weights);
        Self { loss: Loss::new(objective.robust), examples, objective, sampler, noise, random }
    }

    pub fn run(&mut self, machine: &mut Machine, phase: Phase) {
        let mut network = Network::new(machine, phase.limit as f32);
        let mut work = Workspace::new(&network, BATCH);
        let rates = network.rates(machine.head.classes() == 0);
        let mut moments = [vec![0.0f32; network.values.len()], vec![0.0; network.values.len()]];
        let decay = (self.objective.decay / self.examples.weights.len() as f64) as f32;
        let parts: &[Part] = match phase.free {
            Free::Everything => &Part::ALL,
            Free::AllButMetric => &Part::ALL[1..],
            Free::Coefficients => &Part::ALL[3..],
        };

        for step in 0..phase.steps {
            let batch = self.sampler.draw(BATCH, &mut self.random);
            self.gather(&batch, &mut work.inputs);
            let pulls = vectorised(
                #[inline(always)]
                || {
                    work.forward(&network);
                    let pulls = self.loss.backward(
                        machine.head,
                        &self.examples.targets,
                        &batch,
                        &mut work.outputs,
                    );
                    work.backward(&network, phase.free);
                    pulls
                },
            );
            self.sampler.report(&batch, &pulls);

            let done = step as f32 / phase.steps as f32;
            let pace = phase.pace
                * (done * 30.0 + 0.05).min(1.0)
                * (1.0 + (done * std::f32::consts::PI).cos())
                / 2.0;
            for &part in parts {
                let range = network.range(part);
                let [first, second] = moments.each_mut().map(|moment| &mut moment[range.clone()]);
                let update = Adam {
                    step,
                    rate: pace * rates[part as usize],
                    decay: match part {
                        Part::Coefficients => decay,
                        Part::Metric if network.projected => {
                            decay * METRIC_DECAY * network.typical_gamma()
                        }
                        _ => 0.0,
                    },
                };
                update.apply(
                    &mut network.values[range.clone()],
                    &work.gradient[range],
                    first,
                    second,
                );
            }
            network.constrain(if self.objective.sparse {
                pace * rates[Part::Metric as usize]
            } else {
                0.0
            });
        }
        network.store(machine, parts);
    }

    fn gather(&mut self, batch: &[(usize, f32)], inputs: &mut [f32]) {
        let features = inputs.len() / batch.len();
        for (input, &(row, _)) in inputs.chunks_mut(features).zip(batch) {
            input.copy_from_slice(&self.examples.points[row * features..][..features]);
        }
        if !self.noise.is_empty() {
            let noise = &self.noise[self.random.random_range(0..NOISE_POOL)..];
            inputs.iter_mut().zip(noise).for_each(|(input, noise)| *input += noise);
        }
    }
}

/// One step of Adam (Kingma and Ba, 2015).
struct Adam {
    step: usize,
    rate: f32,
    decay: f32,
}

impl Adam {
    const MEMORY: [f32; 2] = [0.9, 0.995];

    fn apply(&self, values: &mut [f32], gradient: &[f32], first: &mut [f32], second: &mut [f32]) {
        let [seen_first, seen_second] =
            Self::MEMORY.map(|memory| 1.0 - memory.powi(self.step.min(4000) as i32 + 1));
        let (rate, decay) = (self.rate * seen_second.sqrt() / seen_first, self.decay);
        vectorised(
            #[inline(always)]
            || {
                for (((value, &slope), first), second) in
                    values.iter_mut().zip(gradient).zip(first).zip(second)
                {
                    // The constant keeps the square from becoming subnormal, which is slow.
                    let slope = slope + decay * *value + 1e-15;
                    *first += (1.0 - Self::MEMORY[0]) * (slope - *first);
                    *second += (1.0 - Self::MEMORY[1]) * (slope * slope - *second);
                    *value -= rate * *first / (second.sqrt() + 1e-8);
                }
            },
        );
    }
}
