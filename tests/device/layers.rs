//! Random learnt filters, with their bytes and their features as `runtime/FEATURES.md` defines them.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Layer {
    pub taps: usize,
    pub stride: usize,
    pub span: usize,
    pub per_part: usize,
    pub steps: usize,
    pub is_summed: bool,
    /// If it is separable, tap after tap.
    pub tap_weights: Vec<i8>,
    /// Each filter's word, and its weights tap after tap.
    pub filters: Vec<(i32, Vec<i8>)>,
}

pub struct Layers {
    pub thinning: usize,
    pub magnitudes: Vec<u8>,
    /// Whether each pool is a feature.
    pub used: Vec<bool>,
    pub layers: Vec<Layer>,
}

impl Layer {
    fn segments(&self) -> usize {
        if self.is_summed { self.steps.div_ceil(self.span) } else { 0 }
    }

    fn shift(&self) -> u32 {
        self.span.next_power_of_two().ilog2()
    }
}

impl Layers {
    /// Up to three layers of about this `width`, for so many `frames` of `channels`. `hop` is 0 unless windows
    /// overlap. One seed in five has the largest weights and words that load. There are four frames at least.
    /// If they are `varied`, those after the first are separable, and the first has no sums unless it is alone.
    pub fn random(
        seed: u64,
        width: usize,
        [frames, channels, mut hop]: [usize; 3],
        thinned: bool,
        varied: bool,
    ) -> Self {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let divisor = |of: usize, most: usize, random: &mut Xoshiro256PlusPlus| {
            *Vec::from_iter((1..=most.max(1)).filter(|&by| of.is_multiple_of(by)))
                .choose(random)
                .unwrap()
        };
        let thinning = divisor(hop, if thinned { 9 } else { 1 }, random);
        let magnitudes = Vec::from_iter(
            (0..channels as u8 / 3).map(|at| 3 * at).filter(|_| random.random_bool(0.7)),
        );
        let (mut inputs, mut steps, mut layers) = (channels + magnitudes.len(), frames, Vec::new());
        while layers.len() < 3 && steps >= 4 && (layers.is_empty() || random.random_bool(0.85)) {
            let taps = *Vec::from_iter(
                (2..=steps.min(8)).filter(|taps| (taps * inputs).is_multiple_of(4)),
            )
            .choose(random)
            .unwrap();
            let stride = divisor(hop, taps.min(4), random).max(divisor(hop, taps.min(4), random));
            (steps, hop) = ((steps - taps) / stride + 1, hop / stride);
            let spans =
                (steps.div_ceil(8)..=steps.max(hop)).filter(|&span| hop.is_multiple_of(span));
            let span = *Vec::from_iter(spans).choose(random).unwrap_or(&hop);
            let outputs = (width + 4 * random.random_range(0..2usize)).max(4);
            let is_separable = varied && !layers.is_empty();
            let (own, terms) =
                if is_separable { (taps * inputs, inputs) } else { (0, taps * inputs) };
            let tap_weights =
                (0..own).map(|_| if seed % 5 == 4 { i8::MIN } else { random.random() }).collect();
            let mut filter = |_| match seed % 5 {
                4 => {
                    let weight = [i8::MIN, i8::MAX][random.random_range(0..2usize)];
                    (
                        [-1 << 30, (1 << 30) - 256, 0][random.random_range(0..3usize)]
                            | [0, 16, 31][random.random_range(0..3usize)],
                        vec![weight; terms],
                    )
                }
                _ => (
                    random.random_range(-300..600) << 8 | random.random_range(6..10),
                    (0..terms).map(|_| random.random()).collect(),
                ),
            };
            let filters = (0..outputs).map(&mut filter).collect();
            layers.push(Layer {
                taps,
                stride,
                span,
                per_part: random.random_range(1..=6),
                steps,
                is_summed: true,
                tap_weights,
                filters,
            });
            inputs = outputs;
        }
        layers[0].is_summed = !varied || layers.len() == 1;
        let pools: usize = layers
            .iter()
            .map(|layer| layer.segments().div_ceil(layer.per_part) * layer.filters.len())
            .sum();
        let used = (0..pools)
            .map(|pool| pool == 1 || random.random_range(0..pools) < 40.min(pools * 4 / 5))
            .collect();
        Self { thinning, magnitudes, used, layers }
    }

    /// Three layers in the shape that training gives to windows that do not overlap.
    pub fn regular(width: usize, frames: usize, channels: usize) -> Self {
        let (mut inputs, mut steps) = (channels, frames);
        let layers = [4, 3, 3].map(|taps| {
            let filters =
                vec![(8, Vec::from_iter((0..taps * inputs).map(|at| (at * 37) as i8))); width];
            (inputs, steps) = (width, (steps - taps) / 2 + 1);
            Layer {
                taps,
                stride: 2,
                span: steps,
                per_part: 1,
                steps,
                is_summed: true,
                tap_weights: Vec::new(),
                filters,
            }
        });
        Self {
            thinning: 1,
            magnitudes: Vec::new(),
            used: Vec::from_iter((0..3 * width).map(|pool| pool >= 2 * width)),
            layers: layers.into(),
        }
    }

    pub fn features(&self) -> usize {
        self.used.iter().filter(|&&is_used| is_used).count()
    }

    /// The `C` section, to be the first in a file.
    pub fn section(&self) -> Vec<u8> {
        let mut mask = Vec::from_iter(
            self.used
                .chunks(8)
                .map(|bits| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit))),
        );
        while !(14 + self.magnitudes.len() + mask.len()).is_multiple_of(4) {
            mask.push(0);
        }
        let mut bytes = [
            &[self.thinning as u8, self.magnitudes.len() as u8, mask.len() as u8],
            &self.magnitudes[..],
            &mask,
        ]
        .concat();
        for layer @ Layer { taps, stride, span, per_part, filters, .. } in &self.layers {
            let header = [
                *taps,
                *stride,
                filters.len(),
                layer.segments(),
                *per_part,
                layer.shift() as usize + if layer.tap_weights.is_empty() { 0 } else { 128 },
                span % 256,
                span / 256,
            ];
            bytes.extend(header.map(|count| count as u8));
            bytes.extend(layer.tap_weights.iter().map(|&weight| weight as u8));
            for group in filters.chunks(4) {
                for first in (0..group[0].1.len()).step_by(4) {
                    bytes.extend(group.iter().flat_map(|(_, weights)| {
                        [0, 2, 1, 3].map(|column| weights[first + column] as u8)
                    }));
                }
                bytes.extend(group.iter().flat_map(|(word, _)| word.to_le_bytes()));
            }
        }
        bytes
    }

    /// The features of a window, from each kept channel's frames.
    #[allow(dead_code, reason = "the runtime's own tests use it")]
    pub fn features_of(&self, kept: &[Vec<i64>]) -> Vec<i32> {
        let frame = |time: usize| {
            let size = |&first: &u8| {
                kept[first.into()..][..3].iter().map(|axis| axis[time].pow(2)).sum::<i64>().isqrt()
            };
            Vec::from_iter(
                kept.iter().map(|channel| channel[time]).chain(self.magnitudes.iter().map(size)),
            )
        };
        let (mut steps, mut pools) = (Vec::from_iter((0..kept[0].len()).map(frame)), Vec::new());
        for layer in &self.layers {
            let output = |inputs: &[Vec<i64>], (word, weights): &(i32, Vec<i8>)| {
                let sum: i64 = inputs
                    .iter()
                    .flatten()
                    .zip(weights)
                    .map(|(x, &weight)| x * i64::from(weight))
                    .sum();
                (i64::from(i32::try_from(sum + i64::from(*word)).unwrap()) >> (word & 255))
                    .clamp(0, 32_767)
            };
            let outputs = |steps: &[Vec<i64>]| {
                let filtered = |input: usize| {
                    let weights = layer.tap_weights.iter().skip(input).step_by(steps[0].len());
                    let sum: i64 = steps
                        .iter()
                        .zip(weights)
                        .map(|(step, &weight)| step[input] * i64::from(weight))
                        .sum();
                    i64::from((sum >> 8) as i16)
                };
                let filtered = [Vec::from_iter((0..steps[0].len()).map(filtered))];
                let terms = if layer.tap_weights.is_empty() { steps } else { &filtered };
                layer.filters.iter().map(|filter| output(terms, filter)).collect()
            };
            steps = steps.windows(layer.taps).step_by(layer.stride).map(outputs).collect();
            for part in steps.chunks(layer.span * layer.per_part).filter(|_| layer.is_summed) {
                pools.extend((0..layer.filters.len()).map(|filter| {
                    let sum = |segment: &[Vec<i64>]| {
                        segment.iter().map(|step| step[filter]).sum::<i64>() >> layer.shift()
                    };
                    (64 * part.chunks(layer.span).map(sum).sum::<i64>()).isqrt() as i32
                }));
            }
        }
        pools
            .into_iter()
            .zip(&self.used)
            .filter_map(|(pool, &is_used)| is_used.then_some(pool))
            .collect()
    }
}
