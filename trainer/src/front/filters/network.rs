//! The filters in `f32`, on a batch of windows: their features, and the gradient of a loss on those.
//!
//! A layer is a strided product, batch normalisation and a rectifier. A separable one first filters each input by
//! itself. A feature is the root of a part's mean.

use pulp::{Arch, Simd, WithSimd};
use rand::Rng;

use super::products::{
    BATCH, Lanes, add_gradient, add_product, filter_each, filter_each_back, lanes, place,
};
use super::shape::{self, Shape};
use crate::math::random::Random;

/// Added to a variance, and to a mean under its root, so that no slope is infinite.
const LEAST_VARIANCE: f32 = 1e-3;
const LEAST_MEAN: f32 = 0.01;
/// The share of the running statistics that one batch replaces, at least.
const FORGETTING: f32 = 0.03;
/// The gradient takes so many steps at a time, which then stay in the cache.
const BLOCK: usize = 12;

pub struct Network {
    pub layers: Vec<Layer>,
    /// Frame after frame, which the caller fills.
    pub inputs: Vec<Lanes>,
    /// The caller replaces them with the loss's derivative by them.
    pub features: Vec<Lanes>,
    /// The batches that the running statistics are of.
    pub batches: usize,
}

pub struct Layer {
    pub shape: shape::Layer,
    /// The weights as [`place`] lays them out, then each filter's gain, then its bias, then any tap weights.
    pub values: Vec<f32>,
    pub gradient: Vec<f32>,
    /// The running mean and variance of each filter's product.
    statistics: Vec<[f32; 2]>,
    /// What normalised each in this batch.
    scales: Vec<f32>,
    /// Step after step: the normalised products, the outputs, and the loss's derivative by those.
    normal: Vec<Lanes>,
    outputs: Vec<Lanes>,
    slopes: Vec<Lanes>,
    roots: Vec<Lanes>,
    /// If it is separable: its filtered inputs, and the loss's derivative by those.
    filtered: Vec<Lanes>,
    by_filtered: Vec<Lanes>,
}

impl Network {
    pub fn new(shape: &Shape, random: &mut Random) -> Self {
        let zeros = |count| vec![Lanes::default(); count];
        let layer = |&shape: &shape::Layer| {
            let (width, reach) = (shape.width(), (3.0 / shape.terms() as f32).sqrt());
            let mut values =
                Vec::from_iter((0..shape.weights()).map(|_| random.random_range(-reach..reach)));
            values.extend([1.0, 0.0].into_iter().flat_map(|start| vec![start; width]));
            let reach = (3.0 / f32::from(shape.header.taps)).sqrt();
            values.extend((0..shape.tap_weights()).map(|_| random.random_range(-reach..reach)));
            let [filtered, by_filtered] =
                [shape.steps * shape.tap_weights().min(shape.inputs); 2].map(zeros);
            let [normal, outputs, slopes] = [shape.steps * width; 3].map(zeros);
            let (gradient, statistics, scales) =
                (vec![0.0; values.len()], vec![[0.0, 1.0]; width], vec![1.0; width]);
            Layer {
                shape,
                values,
                gradient,
                statistics,
                scales,
                normal,
                outputs,
                slopes,
                roots: zeros(shape.parts().count() * width),
                filtered,
                by_filtered,
            }
        };
        let layers = shape.layers.iter().map(layer).collect();
        Self {
            layers,
            inputs: zeros(shape.frames * shape.inputs()),
            features: zeros(shape.pools()),
            batches: 0,
        }
    }

    pub fn forward(&mut self) {
        Arch::new().dispatch(Forward(self));
    }

    /// Fills each layer's gradient.
    pub fn backward(&mut self) {
        Arch::new().dispatch(Backward(self));
    }
}

struct Forward<'a>(&'a mut Network);

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Network { layers, inputs, features, batches } = self.0;
        let mut x = &inputs[..];
        *batches += 1;
        features.clear();
        for layer in layers {
            layer.forward(simd, x, FORGETTING.max(1.0 / *batches as f32));
            features.extend(&layer.roots[..layer.shape.pools()]);
            x = &layer.outputs;
        }
    }
}

struct Backward<'a>(&'a mut Network);

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Network { layers, inputs, features, .. } = self.0;
        let mut by_feature = &features[..];
        for layer in layers.iter_mut() {
            layer.spread(by_feature);
            by_feature = &by_feature[layer.shape.pools()..];
        }
        let mut rest = &mut layers[..];
        while let [earlier @ .., layer] = rest {
            match earlier.last_mut() {
                Some(before) => layer.backward(simd, &before.outputs, Some(&mut before.slopes)),
                None => layer.backward(simd, inputs, None),
            }
            rest = earlier;
        }
    }
}

impl Layer {
    /// A filter's weights and its bias, with the normalisation folded in; and about how far its outputs spread.
    pub fn folded(&self, filter: usize) -> (Vec<f32>, f32, f32) {
        let (weights, rest) = self.values.split_at(self.shape.weights());
        let (gain, bias, [mean, variance]) =
            (rest[filter], rest[self.shape.width() + filter], self.statistics[filter]);
        let (factor, columns) = (gain / (variance + LEAST_VARIANCE).sqrt(), self.shape.terms());
        let weights = (0..columns).map(|column| factor * weights[place(columns, filter, column)]);
        (weights.collect(), bias - factor * mean, gain.abs() + bias.max(0.0) / 4.0)
    }

    /// Tap after tap, for each input.
    pub fn tap_weights(&self) -> &[f32] {
        &self.values[self.values.len() - self.shape.tap_weights()..]
    }

    /// From one step of the input to that of the next output.
    fn stride(&self) -> usize {
        usize::from(self.shape.header.stride) * self.shape.inputs
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, x: &[Lanes], forgetting: f32) {
        let (shape, width, stride) = (self.shape, self.shape.width(), self.stride());
        let (weights, rest) = self.values.split_at(shape.weights());
        let (x, stride) = if shape.header.is_separable {
            filter_each(simd, &rest[2 * width..], (x, stride), (&mut self.filtered, shape.inputs));
            (&self.filtered[..], shape.inputs)
        } else {
            (x, stride)
        };
        let mut sums = vec![[Lanes::default(); 2]; width];
        for (step, products) in self.normal.chunks_mut(width).enumerate() {
            products.fill(Lanes::default());
            add_product(simd, weights, &x[step * stride..][..shape.terms()], products);
            for (z, [sum, squares]) in products.iter().zip(&mut sums) {
                lanes!(sum, at => sum.0[at] + z.0[at]);
                lanes!(squares, at => squares.0[at] + z.0[at] * z.0[at]);
            }
        }
        let (count, mut means) = ((shape.steps * BATCH) as f32, Vec::new());
        for (([sum, squares], running), scale) in
            sums.iter().zip(&mut self.statistics).zip(&mut self.scales)
        {
            let mean = sum.sum() / count;
            let variance = (squares.sum() / count - mean * mean).max(0.0);
            running
                .iter_mut()
                .zip([mean, variance])
                .for_each(|(old, new)| *old += forgetting * (new - *old));
            *scale = (variance + LEAST_VARIANCE).sqrt().recip();
            means.push(mean);
        }

        self.roots.fill(Lanes::default());
        for (part, sums) in shape.parts().zip(self.roots.chunks_mut(width)) {
            for start in part.clone().map(|step| step * width) {
                let values = self.normal[start..].iter_mut().zip(&mut self.outputs[start..]);
                for (filter, (sum, (z, y))) in sums.iter_mut().zip(values).enumerate() {
                    let (mean, scale, gain, bias) =
                        (means[filter], self.scales[filter], rest[filter], rest[width + filter]);
                    lanes!(z, at => (z.0[at] - mean) * scale);
                    lanes!(y, at => if z.0[at] * gain + bias > 0.0 { z.0[at] * gain + bias } else { 0.0 });
                    lanes!(sum, at => sum.0[at] + y.0[at]);
                }
            }
            let share = (part.len() as f32).recip();
            for sum in sums {
                lanes!(sum, at => (sum.0[at] * share + LEAST_MEAN).sqrt());
            }
        }
    }

    /// Starts the outputs' slopes from those of the features.
    #[inline(always)]
    fn spread(&mut self, by_feature: &[Lanes]) {
        let width = self.shape.width();
        if self.shape.pools() == 0 {
            return self.slopes.fill(Lanes::default());
        }
        for (part, (roots, by_root)) in
            self.shape.parts().zip(self.roots.chunks(width).zip(by_feature.chunks(width)))
        {
            let (slopes, share) = (&mut self.slopes[part.start * width..], 0.5 / part.len() as f32);
            for (slope, (root, by_root)) in slopes.iter_mut().zip(roots.iter().zip(by_root)) {
                lanes!(slope, at => share * by_root.0[at] / root.0[at]);
            }
            for step in 1..part.len() {
                slopes.copy_within(..width, step * width);
            }
        }
    }

    /// Fills the gradient, and adds to the slopes of the inputs.
    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, x: &[Lanes], mut by_x: Option<&mut [Lanes]>) {
        let (stride, inputs, is_separable) =
            (self.stride(), self.shape.inputs, self.shape.header.is_separable);
        let (filtered, mut by_filtered) =
            (std::mem::take(&mut self.filtered), std::mem::take(&mut self.by_filtered));
        by_filtered.fill(Lanes::default());
        let (terms, by_terms) = match is_separable {
            true => ((&filtered[..], inputs), Some(&mut by_filtered[..])),
            false => ((x, stride), by_x.as_deref_mut()),
        };
        self.backward_to_terms(simd, terms, by_terms);
        if let Some(by_x) = by_x.filter(|_| is_separable) {
            let first = self.values.len() - self.shape.tap_weights();
            let weights = (&self.values[first..], &mut self.gradient[first..]);
            filter_each_back(simd, weights, (x, by_x, stride), (&by_filtered, inputs));
        }
        (self.filtered, self.by_filtered) = (filtered, by_filtered);
    }

    /// The same as far as the terms of the filters' sums, whose steps start `stride` apart.
    #[inline(always)]
    fn backward_to_terms<S: Simd>(
        &mut self,
        simd: S,
        (x, stride): (&[Lanes], usize),
        mut by_x: Option<&mut [Lanes]>,
    ) {
        let shape = self.shape;
        let (width, columns) = (shape.width(), shape.terms());
        let (weights, gains) = self.values.split_at(shape.weights());
        let mut sums = vec![[Lanes::default(); 2]; width];
        for (slopes, (outputs, normal)) in self
            .slopes
            .chunks_mut(width)
            .zip(self.outputs.chunks(width).zip(self.normal.chunks(width)))
        {
            for ((slope, [by_gain, by_bias]), (y, z)) in
                slopes.iter_mut().zip(&mut sums).zip(outputs.iter().zip(normal))
            {
                lanes!(slope, at => if y.0[at] > 0.0 { slope.0[at] } else { 0.0 });
                lanes!(by_gain, at => by_gain.0[at] + slope.0[at] * z.0[at]);
                lanes!(by_bias, at => by_bias.0[at] + slope.0[at]);
            }
        }
        let (by_weight, rest) = self.gradient.split_at_mut(shape.weights());
        by_weight.fill(0.0);
        let mut turned = vec![0.0; weights.len()];
        for (filter, [by_gain, by_bias]) in sums.iter().enumerate() {
            (rest[filter], rest[width + filter]) = (by_gain.sum(), by_bias.sum());
            (0..columns).for_each(|column| {
                turned[place(width, column, filter)] = weights[place(columns, filter, column)]
            });
        }

        // Through the normalisation, a slope loses its mean and its part along the normalised product.
        let share = ((shape.steps * BATCH) as f32).recip();
        let blocks = self.slopes.chunks_mut(BLOCK * width).zip(self.normal.chunks(BLOCK * width));
        for (first, (slopes, normal)) in (0..).step_by(BLOCK).zip(blocks) {
            for (step, (slopes, normal)) in
                (first..).zip(slopes.chunks_mut(width).zip(normal.chunks(width)))
            {
                for (filter, (slope, z)) in slopes.iter_mut().zip(normal).enumerate() {
                    let (factor, along, mean) = (
                        gains[filter] * self.scales[filter],
                        share * rest[filter],
                        share * rest[width + filter],
                    );
                    lanes!(slope, at => factor * (slope.0[at] - mean - along * z.0[at]));
                }
                if let Some(by_x) = &mut by_x {
                    add_product(simd, &turned, slopes, &mut by_x[step * stride..][..columns]);
                }
            }
            add_gradient(simd, (slopes, width), (&x[first * stride..], stride), by_weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{approx_normal, stream};

    #[test]
    fn gradients_match_finite_differences() {
        let dense = Shape::new(60, 2, Vec::new(), None).layered(4, 30, true).unwrap();
        let separable = Shape::new(31, 4, Vec::new(), None).separable(4, true).unwrap();
        assert_eq!(
            [&dense, &separable].map(|of| (of.layers.len(), of.pools())),
            [(3, 20), (4, 12)]
        );
        [dense, separable].iter().for_each(compare_gradients);
    }

    fn compare_gradients(shape: &Shape) {
        let random = &mut stream(0, 0);
        let mut network = Network::new(shape, random);
        let mut pulls = network.features.clone();
        network
            .inputs
            .iter_mut()
            .chain(&mut pulls)
            .for_each(|x| x.0.fill_with(|| approx_normal(random)));
        // The loss is the features' product with `pulls`.
        let loss = |network: &mut Network| -> f64 {
            network.forward();
            let terms =
                network.features.iter().zip(&pulls).flat_map(|(a, b)| a.0.into_iter().zip(b.0));
            terms.map(|(a, b)| f64::from(a) * f64::from(b)).sum()
        };
        loss(&mut network);
        network.features.clone_from(&pulls);
        network.backward();
        for layer in 0..network.layers.len() {
            let (gradient, mut error, mut size) =
                (network.layers[layer].gradient.clone(), 0.0, 0.0);
            for (index, analytic) in gradient.into_iter().enumerate() {
                let [above, below, _] = [1e-3, -2e-3, 1e-3].map(|step| {
                    network.layers[layer].values[index] += step;
                    loss(&mut network)
                });
                let numeric = (above - below) / 2e-3;
                (error, size) =
                    (error + (numeric - f64::from(analytic)).powi(2), size + numeric.powi(2));
            }
            // A step across a rectifier's corner is a little off.
            assert!((error / size).sqrt() < 0.03, "layer {layer}: {error} of {size}");
        }
    }
}
