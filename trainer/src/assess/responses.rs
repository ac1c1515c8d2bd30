//! What a model's learnt filters respond to, as far as their weights show it.

use std::f64::consts::PI;
use std::ops::Range;

use itertools::Itertools;
use nalgebra::{Complex, DMatrix};
use tinytwin_runtime::internal::features::filters::{Header, Layer};
use tinytwin_runtime::internal::features::{Source, Window};

/// A response is taken at so many steps, from a constant up to half of the frames' rate.
const FREQUENCIES: usize = 48;

/// One feature of the filters.
pub(super) struct Response {
    /// The input that counts most, and the frequency in that, in cycles a window.
    pub source: Source,
    pub cycles: f64,
    /// The sensor's samples that one output is made from.
    pub span: usize,
    /// The samples of the window whose outputs are summed, unless that is all of them.
    pub part: Option<Range<usize>>,
}

/// For each of the filters' features, in order.
pub(super) fn responses(window: &Window) -> Vec<Response> {
    let Some(filters) = window.learnt_filters() else { return Vec::new() };
    let channels = (0..window.kept_channels() as u8).map(Source::Channel);
    let sources = channels
        .chain(filters.magnitudes().iter().map(|&first| Source::Magnitude(first)))
        .collect_vec();
    // For each filter of a layer, its shares of energy: a row for each source, and a column for each frequency.
    let mut shares: Vec<DMatrix<f64>> = Vec::new();
    let block = window.frame() * window.block();
    let (mut all, mut span, mut step) = (Vec::new(), block, block);
    for layer in filters.layers(window.kept_channels()) {
        let of_filter = |filter| {
            if shares.is_empty() {
                spectrum(&layer, filter, &sources)
            } else {
                mixed(&layer, filter, &shares)
            }
        };
        shares = (0..layer.width())
            .map(of_filter)
            .map(|energy| &energy / energy.sum().max(f64::MIN_POSITIVE))
            .collect();
        let Header { taps, stride, per_part, span: outputs, .. } = layer.header();
        (span, step) = (span + (usize::from(taps) - 1) * step, step * usize::from(stride));
        let (parts, len) =
            (layer.pools() / layer.width(), usize::from(per_part) * usize::from(outputs) * step);
        for (part, shares) in (0..parts).cartesian_product(&shares) {
            // Every filter of sound weighs the loudness, so a band says more.
            let first = usize::from(window.sound().is_some());
            let source = first + shares.column_sum().rows_range(first..).imax();
            let frequency = shares.row(source).transpose().imax() as f64 / FREQUENCIES as f64 / 2.0;
            let end =
                if part + 1 == parts { window.length() } else { (part + 1) * len - step + span };
            let cycles = frequency * window.length() as f64 / block as f64;
            all.push(Response {
                source: sources[source],
                cycles,
                span,
                part: (parts > 1).then_some(part * len..end),
            });
        }
    }
    all.into_iter()
        .enumerate()
        .filter(|(pool, _)| filters.mask().uses(*pool))
        .map(|(_, response)| response)
        .collect()
}

fn weight(layer: &Layer, filter: usize, tap: usize, input: usize) -> f64 {
    layer.weight(filter, tap * layer.inputs + input).map_or(0.0, f64::from)
}

/// The power of a first layer's filter, by input and frequency.
fn spectrum(layer: &Layer, filter: usize, sources: &[Source]) -> DMatrix<f64> {
    let energy = |input: usize| {
        let weights = (0..layer.width()).cartesian_product(0..layer.header().taps.into());
        weights.map(|(filter, tap)| weight(layer, filter, tap, input).powi(2)).sum::<f64>()
    };
    // Channels fill their range, but a magnitude varies less and so has larger weights. It counts as one axis.
    let scale = |(input, source): (usize, &Source)| match *source {
        Source::Magnitude(first) => {
            (0..3).map(|axis| energy(usize::from(first) + axis)).sum::<f64>()
                / 3.0
                / energy(input).max(1.0)
        }
        _ => 1.0,
    };
    let scales = sources.iter().enumerate().map(scale).collect_vec();
    DMatrix::from_fn(layer.inputs, FREQUENCIES + 1, |input, frequency| {
        let term = |tap: usize| {
            let (sine, cosine) = (PI * (frequency * tap) as f64 / FREQUENCIES as f64).sin_cos();
            Complex::new(cosine, sine) * weight(layer, filter, tap, input)
        };
        (0..layer.header().taps.into()).map(term).sum::<Complex<f64>>().norm_sqr() * scales[input]
    })
}

/// A later filter responds to what its inputs do, by the squares of its weights.
fn mixed(layer: &Layer, filter: usize, inputs: &[DMatrix<f64>]) -> DMatrix<f64> {
    let energy = |input| {
        (0..layer.header().taps.into())
            .map(|tap| weight(layer, filter, tap, input).powi(2))
            .sum::<f64>()
    };
    inputs.iter().enumerate().map(|(input, shares)| shares * energy(input)).sum()
}
