//! Random lists of window features, and signals to take them of.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin_runtime::internal::features::{
    Feature, KINDS, Kind, MAX_LEVEL, OFFSET_BITS, Part, Source, Taps, spectrum_size, write_list,
};

/// The features of a model in format 2.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    pub features: usize,
    /// They take these kinds in turn, or every kind if there are none.
    pub kinds: &'static [Kind],
    pub stride: u8,
    pub halvings: u8,
    /// How many of the channels the stream does not keep.
    pub dropped: usize,
    /// As a trainer lists them, so that they share work. Otherwise in any order.
    pub sorted: bool,
    pub seed: u64,
    /// The width of learnt filters beside them, or 0 for none. From 16 on, they have a trained model's shape.
    pub filters: usize,
    /// The channels are those that bands make of sound, and the window counts frames.
    pub sound: bool,
}

pub const EVERY_KIND: Listing = Listing {
    features: 52,
    kinds: &[],
    stride: 1,
    halvings: 0,
    dropped: 0,
    sorted: true,
    seed: 0,
    filters: 0,
    sound: false,
};

/// Each channel's shift and offset, in turn.
const SCALES: [(i8, i16); 5] = [(0, 0), (6, 0), (-3, 1), (1, -2), (-1, 0)];

impl Listing {
    /// The shifts and then the offsets of a `window` field. Odd seeds have offsets.
    pub fn scales(&self, channels: usize) -> Vec<u8> {
        let scales = || SCALES.iter().cycle().take(channels);
        let offsets = scales().filter(|_| self.seed % 2 == 1).flat_map(|s| s.1.to_le_bytes());
        scales().map(|scale| scale.0 as u8).chain(offsets).collect()
    }

    /// The samples for each that is kept.
    pub fn block(&self) -> usize {
        usize::from(self.stride) << self.halvings
    }

    /// The `F` section, for a window of this many samples and channels.
    pub fn section(&self, length: usize, channels: usize) -> Vec<u8> {
        let mut kept: Vec<u8> = (0..channels as u8).collect();
        kept.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(self.seed));
        kept.truncate(channels - self.dropped);
        kept.sort();
        let mut section =
            [&[self.halvings | (self.stride - 1) << 3, kept.len() as u8], &kept[..]].concat();
        write_list(&self.features(length, channels), |bytes| section.extend(bytes));
        section
    }

    pub fn features(&self, length: usize, channels: usize) -> Vec<Feature> {
        let (length, channels) = (length / self.block(), (channels - self.dropped) as u8);
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let every = KINDS.map(|about| about.kind);
        let kinds = if self.kinds.is_empty() { &every } else { self.kinds };
        let sources: Vec<_> = (0..random.random_range(1..=self.features.div_ceil(4).clamp(1, 16)))
            .map(|_| source(channels, random))
            .collect();
        let mut features: Vec<_> = (kinds.iter().cycle().take(self.features))
            .map(|&kind| feature(kind, *sources.choose(random).unwrap(), length, channels, random))
            .collect();
        if self.sorted {
            features.sort();
        }
        features
    }

    /// Whole numbers, interleaved. Each stretch of half a window to two windows is of one sort: noise
    /// or a wave of any loudness, a constant, or readings at and beyond full scale.
    pub fn readings(&self, samples: usize, length: usize, channels: usize) -> Vec<f32> {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut readings = Vec::new();
        for stretch in 0.. {
            let (loudness, period) = (1 << random.random_range(0..15), random.random_range(1..20));
            for time in 0..random.random_range(length / 2..=2 * length) {
                for (channel, &(shift, offset)) in SCALES.iter().cycle().take(channels).enumerate()
                {
                    let high = (time + channel) / period % 2 == 1;
                    let sample: i32 = match (stretch + self.seed) % 6 {
                        0 => random.random_range(-16_384..=16_384),
                        1 => random.random_range(-loudness..=loudness),
                        2 => [-1 << 20, 1 << 20][usize::from(high)],
                        3 => random.random_range(-1..=1),
                        4 => loudness * i32::from(high) + random.random_range(-9..=9) - 3_000,
                        _ => [loudness, -loudness][channel % 2],
                    };
                    let centre = (i32::from(offset) << OFFSET_BITS) * (self.seed % 2) as i32;
                    readings.push(((sample + centre) as f32 * 0.5f32.powi(shift.into())).round());
                }
            }
            if readings.len() >= samples * channels {
                break;
            }
        }
        readings.truncate(samples * channels);
        readings
    }
}

fn source(channels: u8, random: &mut impl Rng) -> Source {
    let [a, b] = [(); 2].map(|()| random.random_range(0..channels));
    match random.random_range(0..5) {
        0 => Source::Sum(a, b),
        1 => Source::Difference(a, b),
        2 if channels >= 3 => Source::Magnitude(a % (channels - 2)),
        _ => Source::Channel(a),
    }
}

/// Draws until it has one that the format allows. Low levels and large parts are the likelier.
fn feature(
    kind: Kind,
    source: Source,
    length: usize,
    channels: u8,
    random: &mut impl Rng,
) -> Feature {
    loop {
        let mut skewed =
            |most: u8| random.random_range(0..=most).min(random.random_range(0..=most));
        let (level, depth, dilation) = (skewed(MAX_LEVEL), skewed(4), skewed(7));
        // Part 0 is another name for the whole.
        let part = Part(random.random_range((1 << depth) & !1..2 << depth));
        let len = length >> level;
        let feature = match kind {
            Kind::Centroid => Feature::centroid(source, level),
            Kind::Band => {
                let [a, b] = [(); 2].map(|()| random.random_range(0..spectrum_size(len) / 2));
                Feature::band(source, level, a.min(b)..a.max(b) + 1)
            }
            Kind::Correlation => {
                Feature::correlation(source, level, random.random_range(0..channels))
            }
            Kind::Share | Kind::Excess => {
                let offsets = [(); 4].map(|()| random.random_range(0..16));
                let threshold = random.random::<i8>() >> random.random_range(0..5);
                Taps { offsets, dilation, part, level: threshold }.feature(source, level, kind)
            }
            _ => Feature::of_part(source, level, kind, part),
        };
        // A filter may be longer than its signal, and now and then one is.
        let may_be_empty = kind >= Kind::Share && random.random_ratio(1, 50);
        if len > 0
            && (feature.elements(length) > 0 || may_be_empty)
            && (kind < Kind::Share || !part.of(len).is_empty())
        {
            return feature;
        }
    }
}

/// The bits that a feature of this kind needs, when its window is not long.
pub fn bits(kind: Kind) -> i32 {
    match kind {
        Kind::Mean | Kind::Segment => 19,
        Kind::Crossings | Kind::Share => 8,
        Kind::Correlation | Kind::Excess => 11,
        _ => 15,
    }
}
