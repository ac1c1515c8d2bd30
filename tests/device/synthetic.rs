//! Models of any shape with random contents, which reach corners that training seldom does.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin_runtime::internal::features::bands::FRAME;
use tinytwin_runtime::internal::features::{KINDS, Kind};
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::{
    Arithmetic, Decay, FloatLayout, Head, IntLayout, Kernel, Layout, Message, Metric,
    NoveltyBounds, sections,
};
use tinytwin_runtime::{Model, Window};

use crate::layers::Layers;
use crate::lists::{self, EVERY_KIND, Listing};

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub inputs: usize,
    /// About this percentage of the inputs, or of a window's features, is used.
    pub kept: u32,
    /// The length and the hop, if the inputs are the channels of a stream.
    pub window: Option<(u16, u16)>,
    /// The window's features, in format 2. Without a list they are the catalogue's.
    pub listed: Option<Listing>,
    /// The dimensions after a projection, if there is one.
    pub projected: Option<usize>,
    pub rank: usize,
    pub head: Head,
    pub arithmetic: Arithmetic,
    /// Stored values are the largest that the format allows, rather than typical ones.
    pub extreme: bool,
}

pub const COMPACT: IntLayout = IntLayout {
    own_shifts: 0,
    offset_bytes: 1,
    coefficient_bytes: 1,
    metric_shift: 7,
    distance_shift: 11,
};

pub fn float(kernel: Kernel) -> Arithmetic {
    Arithmetic::Float(FloatLayout { limit: 4.0, kernel })
}

/// 16 inputs and 10 classes in about 1 KB.
pub const DIGITS: Recipe = Recipe {
    inputs: 16,
    kept: 100,
    window: None,
    listed: None,
    projected: None,
    rank: 32,
    head: Head::Folded { classes: 10 },
    arithmetic: Arithmetic::Int(COMPACT),
    extreme: false,
};

/// Six channels, and every kind of feature.
pub const GESTURES: Recipe = Recipe {
    inputs: 6,
    window: Some((119, 40)),
    listed: Some(EVERY_KIND),
    projected: Some(8),
    rank: 12,
    arithmetic: Arithmetic::Int(IntLayout { own_shifts: 1, ..COMPACT }),
    ..DIGITS
};

/// Each kind alone and then all together, with every halving, dropped channels and lists out of
/// order. Most are linear `f32` models, whose outputs show a feature's last bit.
pub fn listed_recipes() -> Vec<Recipe> {
    static ALONE: [[Kind; 1]; KINDS.len()] = {
        let (mut alone, mut at) = ([[Kind::Mean]; KINDS.len()], 0);
        while at < KINDS.len() {
            (alone[at], at) = ([KINDS[at].kind], at + 1);
        }
        alone
    };
    let linear = Recipe { arithmetic: float(Kernel::Linear), projected: None, ..GESTURES };
    let alone = ALONE.iter().zip(0..).map(|(kinds, seed)| Recipe {
        inputs: 3,
        window: Some(([150, 131, 64][seed as usize % 3], 70)),
        listed: Some(Listing { features: 60, kinds, seed, ..EVERY_KIND }),
        ..linear
    });
    let shapes = [
        (6, (119, 40), (1, 0), 0),
        (6, (119, 119), (3, 1), 2),
        (1, (512, 256), (1, 0), 0),
        (9, (203, 52), (2, 1), 4),
        (3, (2, 5), (1, 0), 0),
        (4, (100, 131), (7, 2), 1),
        (3, (600, 304), (19, 0), 0),
        (2, (1000, 992), (1, 5), 1),
        (2, (300, 301), (32, 0), 0),
        (3, (37, 9), (1, 0), 0),
    ];
    let together = shapes.into_iter().zip(20..).flat_map(|(shape, seed)| {
        let (inputs, window, (stride, halvings), dropped) = shape;
        [(linear, seed), (GESTURES, seed + 101)].map(|(recipe, seed)| {
            let listing =
                Listing { stride, halvings, dropped, sorted: seed % 3 > 0, seed, ..EVERY_KIND };
            Recipe { inputs, window: Some(window), listed: Some(listing), ..recipe }
        })
    });
    alone.chain(together).collect()
}

/// Learnt filters alone and beside a list, in windows that overlap, adjoin and leave gaps.
pub fn filtered_recipes() -> Vec<Recipe> {
    let shapes = [
        (6, (48, 12), (1, 0), 0),
        (1, (97, 97), (1, 0), 0),
        (4, (100, 131), (3, 1), 1),
        (3, (64, 8), (1, 1), 0),
        (2, (5, 1), (1, 0), 0),
    ];
    let recipes = shapes.into_iter().cycle().zip(0..14).map(
        |((inputs, window, (stride, halvings), dropped), seed)| {
            let (features, filters) = (seed as usize % 2 * 9, [4, 8, 4][seed as usize % 3]);
            let listed = Some(Listing {
                features,
                stride,
                halvings,
                dropped,
                seed: 7 * seed + seed / 5,
                filters,
                ..EVERY_KIND
            });
            let recipe = Recipe { inputs, window: Some(window), listed, rank: 3, ..GESTURES };
            if seed % 3 == 2 {
                recipe
            } else {
                Recipe { arithmetic: float(Kernel::Linear), projected: Some(2), ..recipe }
            }
        },
    );
    recipes.collect()
}

/// Sound under filters, under a list and under both, in windows that overlap, adjoin and leave gaps.
pub fn sound_recipes() -> Vec<Recipe> {
    // The channels, the window, the halvings, the channels dropped, the listed features and the filters.
    let shapes = [
        (8, (14, 2), 0, 0, 0, 8),
        (20, (3, 3), 0, 3, 14, 0),
        (4, (9, 10), 1, 0, 3, 4),
        (32, (2, 1), 0, 0, 40, 0),
        (12, (12, 12), 0, 0, 0, 4),
    ];
    let recipe = |((inputs, window, halvings, dropped, features, filters), seed)| {
        let (kinds, sound) = (&[Kind::Mean, Kind::Maximum], true);
        let listed = Some(Listing {
            features,
            kinds,
            halvings,
            dropped,
            seed,
            filters,
            sound,
            ..EVERY_KIND
        });
        let recipe = Recipe { inputs, window: Some(window), listed, rank: 3, ..GESTURES };
        if seed % 2 == 0 {
            recipe
        } else {
            Recipe { arithmetic: float(Kernel::Linear), projected: Some(2), ..recipe }
        }
    };
    shapes.into_iter().zip(0..).map(recipe).collect()
}

/// A model's bytes, aligned.
pub struct Synthetic(Vec<u32>);

impl Synthetic {
    pub fn model(&self) -> Model<'_> {
        Model::from_bytes(bytemuck::cast_slice(&self.0)).unwrap()
    }
}

impl Recipe {
    /// The runtime's features that it needs.
    pub fn features(&self) -> &'static str {
        match (self.arithmetic, self.window) {
            _ if self.is_sound() => "int f32 filters sound",
            (Arithmetic::Int(_), _) if self.layers().is_some() => "int filters",
            (Arithmetic::Int(_), None) => "int",
            (Arithmetic::Int(_), Some(_)) => "int window",
            (Arithmetic::Float(_), None) => "f32",
            (Arithmetic::Float(_), Some(_)) => "f32 window",
        }
    }

    /// Its learnt filters, if it has any.
    pub fn layers(&self) -> Option<Layers> {
        let (listing, (length, hop)) =
            self.listed.filter(|listing| listing.filters > 0).zip(self.window)?;
        let [frames, hop] = [length, if hop < length { hop } else { 0 }]
            .map(|count| usize::from(count) / listing.block());
        if listing.filters >= 16 {
            return Some(Layers::regular(listing.filters, frames, self.inputs));
        }
        Some(Layers::random(
            listing.seed,
            listing.filters,
            [frames, self.inputs - listing.dropped, hop],
            listing.features == 0,
            listing.sound,
        ))
    }

    fn is_sound(&self) -> bool {
        self.listed.is_some_and(|listing| listing.sound)
    }

    /// The `M` section, of bands that widen toward the top.
    pub fn edges(&self) -> Vec<u8> {
        let last = self.inputs - 1;
        (0..=last).map(|at| (1 + at + (127 - last) * at * at / (last * last)) as u8).collect()
    }

    fn uses(&self, input: usize) -> bool {
        let hash =
            (input as u32 + 977 * self.rank as u32).wrapping_pow(2).wrapping_mul(0x9E37_79B9);
        input == 0 || self.listed.is_some() || (hash >> 16) % 100 < self.kept
    }

    /// The first three channels are the axes of one sensor.
    fn window_section(&self) -> Vec<u8> {
        let Some((length, hop)) = self.window else { return Vec::new() };
        if self.is_sound() {
            return [&length.to_le_bytes()[..], &hop.to_le_bytes(), &[1, 0, 0]].concat();
        }
        let groups = vec![0; usize::from(self.inputs >= 3 && self.listed.is_none())];
        let counts = [self.inputs as u8, groups.len() as u8];
        let scales = self.listed.map_or(vec![6; self.inputs], |list| list.scales(self.inputs));
        [&length.to_le_bytes()[..], &hop.to_le_bytes(), &counts, &scales, &groups].concat()
    }

    fn length(&self) -> usize {
        self.window.map_or(1, |(length, _)| length.into())
    }

    /// What lies between the header and the message.
    fn sections(&self) -> Vec<u8> {
        let Some(listing) = self.listed else { return Vec::new() };
        let named = |name: u8, bytes: Vec<u8>| {
            [&[name][..], &(bytes.len() as u16).to_le_bytes(), &bytes].concat()
        };
        let filters = self.layers().map(|layers| named(sections::FILTERS, layers.section()));
        let list = named(sections::FEATURES, listing.section(self.length(), self.inputs));
        let bands = listing.sound.then(|| named(sections::BANDS, self.edges()));
        [filters.unwrap_or_default(), list, bands.unwrap_or_default(), vec![sections::END]].concat()
    }

    /// The bits in each listed feature, which its scaling allows for.
    fn feature_bits(&self) -> Vec<i32> {
        let features = self.listed.iter().flat_map(|l| l.features(self.length(), self.inputs));
        let pooled = vec![11; self.layers().map_or(0, |layers| layers.features())];
        pooled.into_iter().chain(features.map(|feature| lists::bits(feature.kind))).collect()
    }

    fn catalogue_len(&self) -> usize {
        if self.listed.is_some() {
            return self.feature_bits().len();
        }
        Window::from_bytes(&self.window_section()).map_or(self.inputs, |w| w.catalogue_len())
    }

    fn used(&self) -> usize {
        (0..self.catalogue_len()).filter(|&input| self.uses(input)).count()
    }

    fn dims(&self) -> usize {
        self.projected.unwrap_or(usize::MAX).min(self.used())
    }

    fn metric_len(&self) -> usize {
        self.used() * self.projected.map_or(1, |_| self.dims())
    }

    /// Whole numbers from 0 to 100, the range that the model's scaling suits; or for a list of features,
    /// signals from silent to beyond full scale. Windows follow on.
    pub fn rows(&self, count: usize) -> Vec<Vec<f32>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let (length, hop) = self.window.unwrap_or((1, 1));
        let each = if self.is_sound() { FRAME } else { self.inputs };
        let (len, step) = (usize::from(length) * each, usize::from(hop) * each);
        let total = len + (count - 1) * step;
        let readings = match self.listed {
            Some(listing) if listing.sound => listing.readings(total, FRAME, 1),
            Some(listing) => listing.readings(total / self.inputs, self.length(), self.inputs),
            None => (0..total).map(|_| random.random_range(0..=100u8).into()).collect(),
        };
        readings.windows(len).step_by(step).map(Vec::from).collect()
    }

    pub fn build(&self) -> Synthetic {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.rank as u64);
        let arrays = match self.arithmetic {
            Arithmetic::Int(layout) => self.int_arrays(layout, &mut random),
            Arithmetic::Float(_) => self.float_arrays(&mut random),
        };
        self.seal_with_digest(&arrays)
    }

    /// The model after `change` has had its arrays.
    pub fn with_arrays(&self, change: impl FnOnce(Layout, &mut [u8])) -> Synthetic {
        let file = self.build();
        let (layout, arrays) = format::open(file.model().as_bytes()).unwrap().1.laid_out();
        let mut arrays = arrays.to_vec();
        change(layout, &mut arrays);
        self.seal_with_digest(&arrays)
    }

    /// A model whose stored digest is not what it computes.
    pub fn with_wrong_self_test(&self) -> Vec<u8> {
        let file = self.build();
        let message = format::open(file.model().as_bytes()).unwrap().1;
        self.seal(message.arrays, message.self_test.map(|byte| !byte)).model().as_bytes().to_vec()
    }

    /// A model with other answers but the same checksum, which passes its self-test. XOR with the
    /// CRC's polynomial leaves the CRC as it is. Here that changes `unit`, and so a regression's value.
    pub fn with_same_checksum(&self) -> Synthetic {
        let mut file = self.build();
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut file.0);
        let unit = bytes.windows(4).position(|four| four == 1e-6f32.to_le_bytes()).unwrap();
        let polynomial = 0x1_DB71_0641u64.to_le_bytes();
        bytes[unit..unit + 5].iter_mut().zip(polynomial).for_each(|(byte, flip)| *byte ^= flip);
        file
    }

    fn int_arrays(&self, layout: IntLayout, random: &mut impl Rng) -> Vec<u8> {
        let (used, outputs) = (self.used(), self.head.outputs());
        let (mut bytes, bits) = (Vec::new(), self.feature_bits());
        for input in 0..if layout.own_shifts == 1 { used } else { 1 } {
            let wild = [-128, -127, -31, -3, 0, 13, 14, 24, 30, 31, 32, 126, 127];
            let typical = bits.get(input).map_or(4, |bits| (10 - bits) as i8);
            let shift =
                if self.extreme { wild[random.random_range(..wild.len())] } else { typical };
            bytes.push(shift as u8);
        }
        for _ in 0..used {
            let typical = if layout.offset_bytes == 1 { 12 } else { 800 };
            let typical = if bits.is_empty() { typical } else { 1 };
            let wild = [i32::MIN, i32::MAX, 1 << 30, -(1 << 30) + 9, 0, 0x80, 0x8000];
            let offset =
                if self.extreme { wild[random.random_range(..wild.len())] } else { typical };
            bytes.extend(&offset.to_le_bytes()[..layout.offset_bytes.into()]);
        }
        let spread = if self.projected.is_some() { 48 } else { 127 };
        for (len, range) in [
            (self.metric_len(), 128 - spread..=128 + spread),
            (self.rank * self.dims(), 80..=176),
            (self.rank, 1..=32),
            (self.rank * outputs * usize::from(layout.coefficient_bytes), 0..=255),
            (outputs * 2, 0..=255),
        ] {
            bytes.extend((0..len).map(|_| match self.extreme {
                true => [0, 1, 255, 255][random.random_range(..4usize)],
                false => random.random_range::<u8, _>(range.clone()),
            }));
        }
        bytes
    }

    fn float_arrays(&self, random: &mut impl Rng) -> Vec<u8> {
        let (size, mut values) = match self.listed {
            Some(_) => {
                (1e8, self.feature_bits().iter().flat_map(|&b| [0.0, 0.5f32.powi(b)]).collect())
            }
            None => (1e6, [50.0, 0.02].repeat(self.used())),
        };
        let size = if self.extreme { 1e37 } else { size };
        let mut extend = |len, range: std::ops::Range<f32>| {
            values.extend((0..len).map(|_| random.random_range(range.clone())));
        };
        extend(self.metric_len(), -1.0..1.0);
        extend(self.head.outputs(), -size..size);
        for _ in 0..self.rank {
            extend(self.dims(), -1.0..1.0);
            extend(1, 0.01..if self.extreme { 30.0 } else { 0.3 });
            extend(self.head.outputs(), -size..size);
        }
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    fn seal_with_digest(&self, arrays: &[u8]) -> Synthetic {
        let draft = self.seal(arrays, [0; 2]);
        let digest = draft.model().digest(&mut vec![0; draft.model().work_len()]).unwrap();
        self.seal(arrays, digest)
    }

    fn seal(&self, arrays: &[u8], self_test: [u8; 2]) -> Synthetic {
        let (inputs, masked, window) =
            (self.catalogue_len(), self.kept < 100 && self.listed.is_none(), self.window_section());
        let mut mask = vec![0; if masked { inputs.div_ceil(8) } else { 0 }];
        for input in (0..inputs).filter(|&input| masked && self.uses(input)) {
            mask[input / 8] |= 1 << (input % 8);
        }
        let names: Vec<u8> = (b'A'..).take(self.head.classes()).collect();
        let encode = |padding| {
            let message = Message {
                inputs: inputs as u32,
                dims: self.dims() as u32,
                rank: self.rank as u32,
                head: self.head,
                metric: if self.projected.is_some() {
                    Metric::Projection
                } else {
                    Metric::Diagonal
                },
                arithmetic: self.arithmetic,
                unit: 1e-6,
                sharpness: Decay { shift: 6, rate: 100 },
                familiar: NoveltyBounds { max_reach: 790, min_support: 100, min_score: -100 },
                self_test,
                names: &names,
                mask: &mask,
                window: &window,
                schema: &[],
                arrays: &[&vec![0; padding], arrays].concat(),
            };
            [self.sections(), postcard::to_allocvec(&message).unwrap()].concat()
        };
        let aligned = |body: &Vec<u8>| {
            matches!(self.arithmetic, Arithmetic::Int(_)) || body.len().is_multiple_of(4)
        };
        let body = (0..8).map(encode).find(aligned).unwrap();
        let length = (format::HEADER_LEN + body.len() + format::CHECKSUM_LEN) as u32;
        let version = self.listed.map_or(format::VERSION, |_| format::SECTIONED_VERSION);
        let mut file = [&format::MAGIC, &[version][..], &length.to_le_bytes(), &body].concat();
        file.extend(format::checksum(&file).to_le_bytes());
        file.resize(file.len().next_multiple_of(4), 0);
        Synthetic(file.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect())
    }
}
