//! A window's features, in words. They speak of seconds and hertz if the sample rate is known, and else of samples.

use std::collections::BTreeMap;

use itertools::Itertools;
use tinytwin_runtime::internal::features::{
    Feature, Kind, Part, Source, Taps, Window, spectrum_size,
};

use super::responses::Response;
use crate::diagnostic::text::{duration, significant};

pub(super) struct Wording<'a> {
    pub window: Window<'a>,
    /// The name of each of the window's channels.
    pub channels: &'a [String],
    pub rate: Option<f64>,
}

impl Wording<'_> {
    fn channel(&self, place: u8) -> &str {
        &self.channels[self.window.kept(place.into())]
    }

    pub fn signal(&self, source: Source) -> String {
        match source {
            Source::Channel(only) => self.channel(only).into(),
            Source::Magnitude(first) => {
                format!("|{}|", [0, 1, 2].map(|axis| self.channel(first + axis)).join(","))
            }
            Source::Sum(a, b) => format!("{} + {}", self.channel(a), self.channel(b)),
            Source::Difference(a, b) => format!("{} - {}", self.channel(a), self.channel(b)),
        }
    }

    /// The signal, what is measured, and where in the window.
    pub fn words(&self, feature: &Feature) -> String {
        // The sensor's samples that are averaged into each one that the feature reads.
        let step = (self.window.frame() * self.window.block()) << feature.level;
        let smoothed = |measure: &str| match step {
            1 => measure.into(),
            _ => format!("{measure} (smoothed over {})", duration(step, self.rate)),
        };
        let measure: String = match feature.kind {
            Kind::Mean => "the mean".into(),
            Kind::Deviation => smoothed("the spread"),
            Kind::Rms => smoothed("the root mean square"),
            Kind::Minimum => smoothed("the lowest value"),
            Kind::Maximum => smoothed("the highest value"),
            Kind::Change if step == 1 => "the change from sample to sample".into(),
            Kind::Change => format!("the change every {}", duration(step, self.rate)),
            Kind::Crossings => smoothed("how often it crosses its mean"),
            Kind::Segment => "the level against the whole window's".into(),
            Kind::Centroid => smoothed("the mean frequency"),
            Kind::Band => format!("the energy at {}", self.band(feature, step)),
            Kind::Correlation => {
                smoothed(&format!("the correlation with {}", self.channel(feature.other())))
            }
            Kind::Share => shape(Taps::of(feature), step, self.rate),
            Kind::Excess => format!("the size of {}", shape(Taps::of(feature), step, self.rate)),
        };
        let has_part = !feature.kind.is_spectral() && feature.kind != Kind::Correlation;
        let part = has_part.then(|| part(feature.part())).flatten();
        [self.signal(feature.source), measure].into_iter().chain(part).join(", ")
    }

    /// The same for a feature of the learnt filters.
    pub fn learnt(&self, Response { source, cycles, span, part }: &Response) -> String {
        let pace = match (cycles.round(), self.rate) {
            (..1.0, _) => "its level".into(),
            (cycles, None) => format!("about {cycles} cycles a window"),
            (_, Some(rate)) => {
                format!("about {} Hz", significant(cycles * rate / self.window.length() as f64, 2))
            }
        };
        let part = part.as_ref().map(|part| match self.rate {
            None => format!(", in samples {} to {}", part.start + 1, part.end),
            rate => {
                format!(", from {} to {}", duration(part.start, rate), duration(part.end, rate))
            }
        });
        let (signal, span) = (self.signal(*source), duration(*span, self.rate));
        format!("{signal}, a learnt filter of {span} for {pace}{}", part.unwrap_or_default())
    }

    /// The frequencies of a band's first and last bins.
    fn band(&self, feature: &Feature, step: usize) -> String {
        let points = spectrum_size(self.window.kept_length() >> feature.level);
        let (whole, unit) =
            self.rate.map_or((self.window.length() as f64, "cycles a window"), |rate| (rate, "Hz"));
        let [low, high] = [feature.bins().start + 1, feature.bins().end].map(|bin| {
            let cycles = bin as f64 * whole / (points * step) as f64;
            if cycles < 10.0 { significant(cycles, 2) } else { cycles.round() }
        });
        if low == high { format!("{low} {unit}") } else { format!("{low} to {high} {unit}") }
    }
}

/// `None` for the whole window.
fn part(part: Part) -> Option<String> {
    const ORDINALS: [&str; 4] = ["first", "second", "third", "last"];
    match part.place() {
        (_, 0) => None,
        (index, 1) => Some(format!("{} half", ORDINALS[index])),
        (index, 2) => Some(format!("{} quarter", ORDINALS[index])),
        (index, depth) => Some(format!("part {} of {}", index + 1, 1 << depth)),
    }
}

/// The shape that takes a filter past its threshold. A signal is mostly above a negative threshold,
/// so that filter marks the opposite of its taps' shape.
fn shape(taps: Taps, step: usize, rate: Option<f64>) -> String {
    let sign = if taps.threshold() < 0 { -1 } else { 1 };
    let mut weights = BTreeMap::<u8, i32>::new();
    for (offset, weight) in taps.offsets.into_iter().zip([sign, sign, -sign, -sign]) {
        *weights.entry(offset).or_default() += weight;
    }
    weights.retain(|_, weight| *weight != 0);
    let highs = weights.values().map(|&weight| weight > 0).dedup().collect_vec();
    let name = match highs[..] {
        [] => return "a constant".into(),
        [false, true] => "rise",
        [true, false] => "fall",
        [false, true, false] => "peak",
        [true, false, true] => "dip",
        _ => "ripple",
    };
    let offsets: Vec<u8> = weights.into_keys().collect();
    match (usize::from(offsets[offsets.len() - 1] - offsets[0]) << taps.dilation) * step {
        1 => format!("a {name} from one sample to the next"),
        span => format!("a {name} over {}", duration(span, rate)),
    }
}

#[cfg(test)]
mod tests {
    use tinytwin_runtime::internal::features::write_list;

    use super::*;

    /// 64 samples of three channels.
    const FIELD: [u8; 9] = [64, 0, 64, 0, 3, 0, 0, 0, 0];

    /// The words for a feature of a stream that keeps the last two channels at half the rate, and
    /// its value where the first of those is `signal`.
    fn told(feature: Feature, signal: impl Fn(f32) -> f32) -> (String, i32) {
        let mut section = vec![1, 2, 1, 2];
        write_list(&[feature], |bytes| section.extend(bytes));
        let window = Window::from_bytes(&FIELD).unwrap().listing(&section, None).unwrap().0;
        let readings: Vec<f32> = (0..64).flat_map(|t| [0.0, signal(t as f32), 0.0]).collect();
        let mut value = [0];
        window.features(&readings, &[], &mut value, &mut [0; 64]).unwrap();
        let channels = ["a", "b", "c"].map(String::from);
        (Wording { window, channels: &channels, rate: None }.words(&feature), value[0])
    }

    #[test]
    fn a_filter_is_named_for_the_shape_that_moves_it() {
        type Signal = fn(f32) -> f32;
        let shapes: [(&str, Signal); 4] = [
            ("rise", |t| 40.0 * t),
            ("fall", |t| -40.0 * t),
            ("peak", |t| -4.0 * (t - 32.0).powi(2)),
            ("dip", |t| 4.0 * (t - 32.0).powi(2)),
        ];
        // Each pair's taps see a slope, or a curve.
        for (offsets, rivals) in [
            ([3, 4, 0, 1], &shapes[..2]),
            ([0, 0, 4, 4], &shapes[..2]),
            ([2, 2, 0, 4], &shapes[2..]),
            ([5, 1, 3, 3], &shapes[2..]),
        ] {
            for level in [-10, 10] {
                let taps = Taps { offsets, dilation: 1, part: Part(2), level };
                let feature = taps.feature(Source::Channel(0), 0, Kind::Share);
                let (words, flat) = told(feature, |_| 0.0);
                let moving = rivals.iter().filter(|(_, signal)| told(feature, signal).1 != flat);
                let names: String = moving.map(|(name, _)| *name).collect();
                assert_eq!(words, format!("b, a {names} over 16 samples, first half"));
            }
        }
    }

    #[test]
    fn a_band_is_named_for_the_frequency_that_fills_it() {
        let band = Feature::band(Source::Difference(0, 1), 1, 5..6);
        let at = |cycles: u8| {
            told(band, |t| 900.0 * (t / 64.0 * f32::from(cycles) * std::f32::consts::TAU).sin())
        };
        let loudest = (1..8).max_by_key(|&cycles| at(cycles).1).unwrap();
        assert_eq!(at(0).0, format!("b - c, the energy at {loudest} cycles a window"));
    }
}
