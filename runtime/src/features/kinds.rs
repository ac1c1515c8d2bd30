//! Every kind of feature, with its bytes and its cost.

/// A measure of a signal. The order is the format's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The mean sample.
    Mean,
    /// The standard deviation.
    Deviation,
    /// The root mean square.
    Rms,
    /// The lowest sample.
    Minimum,
    /// The highest sample.
    Maximum,
    /// The absolute steps from sample to sample.
    Change,
    /// How often the signal crosses its mean.
    Crossings,
    /// A part's mean, less the whole signal's.
    Segment,
    /// The centroid of the spectrum.
    Centroid,
    /// The energy in some bins of the spectrum.
    Band,
    /// The correlation with another channel.
    Correlation,
    /// How often a filter of four taps is above its threshold.
    Share,
    /// How far such a filter is above its threshold.
    Excess,
}

/// Instructions under QEMU on a Cortex-M0, a Cortex-M4F and an RV32IMC, in that order.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    /// Once for each call.
    pub fixed: [u16; 3],
    /// For each element: see [`Feature::elements`](super::Feature::elements) and [`Shared`].
    pub each: [f32; 3],
}

impl Price {
    const fn new(fixed: [u16; 3], each: [f32; 3]) -> Self {
        Self { fixed, each }
    }
}

/// One kind's row of [`KINDS`].
#[derive(Clone, Copy, Debug)]
pub struct KindInfo {
    /// The kind that this describes.
    pub kind: Kind,
    /// In capitals, it also names the kind's part of the C runtime.
    pub name: &'static str,
    /// The bytes that follow the kind in a model's list.
    pub arguments: u8,
    /// What computing one such feature takes.
    pub price: Price,
}

const fn about(kind: Kind, name: &'static str, arguments: u8, price: Price) -> KindInfo {
    KindInfo { kind, name, arguments, price }
}

/// In the order of [`Kind`]. A device keeps only the kinds and their bytes.
#[rustfmt::skip]
pub const KINDS: [KindInfo; 13] = [
    about(Kind::Mean, "mean", 1, Price::new([158, 166, 150], [0.00, 0.00, 0.00])),
    about(Kind::Deviation, "deviation", 1, Price::new([264, 193, 195], [8.04, 1.83, 9.38])),
    about(Kind::Rms, "rms", 1, Price::new([266, 180, 183], [8.24, 1.99, 9.29])),
    about(Kind::Minimum, "minimum", 1, Price::new([214, 165, 144], [9.95, 1.78, 7.98])),
    about(Kind::Maximum, "maximum", 1, Price::new([209, 164, 137], [10.08, 1.81, 8.37])),
    about(Kind::Change, "change", 1, Price::new([262, 175, 187], [11.10, 3.44, 9.10])),
    about(Kind::Crossings, "crossings", 1, Price::new([145, 170, 137], [11.24, 3.74, 9.42])),
    about(Kind::Segment, "segment", 1, Price::new([357, 179, 147], [2.61, 0.83, 2.93])),
    about(Kind::Centroid, "centroid", 0, Price::new([0, 138, 20], [20.33, 12.05, 21.61])),
    about(Kind::Band, "band", 4, Price::new([281, 222, 221], [0.00, 0.00, 0.00])),
    about(Kind::Correlation, "correlation", 1, Price::new([909, 357, 393], [44.47, 8.76, 39.44])),
    about(Kind::Share, "share", 4, Price::new([65, 80, 98], [14.23, 5.20, 18.80])),
    about(Kind::Excess, "excess", 4, Price::new([194, 110, 142], [15.64, 5.44, 23.32])),
];

impl Kind {
    /// Its row of [`KINDS`].
    pub const fn about(self) -> KindInfo {
        KINDS[self as usize]
    }

    /// The kind with this number, and the bytes of its arguments.
    #[inline(always)]
    pub(super) fn numbered(number: usize) -> Option<(Self, u8)> {
        const STORED: [(Kind, u8); KINDS.len()] = {
            let (mut stored, mut at) = ([(Kind::Mean, 0); KINDS.len()], 0);
            while at < KINDS.len() {
                assert!(KINDS[at].kind as usize == at && matches!(KINDS[at].arguments, 0 | 1 | 4));
                stored[at] = (KINDS[at].kind, KINDS[at].arguments);
                at += 1;
            }
            stored
        };
        STORED.get(number).copied()
    }

    /// Whether it needs a Fourier transform.
    pub const fn is_spectral(self) -> bool {
        matches!(self, Self::Centroid | Self::Band)
    }
}

/// Work that is done once for all the features that need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    /// One sample of the stream. Its elements are the channels that are kept.
    Push,
    /// A sample that is not read.
    Skip,
    /// Loading one channel, by its samples.
    Channel,
    /// Loading the sum or the difference of two channels, by its samples.
    Pair,
    /// Loading the magnitude of three channels, by its samples.
    Magnitude,
    /// One level of the pyramid, by its samples.
    Halving,
    /// The whole signal's mean, by its samples.
    Mean,
    /// Making a signal ready for its transform, by the points.
    Points,
    /// The transform, by its butterflies.
    Transform,
}

impl Shared {
    /// What doing it once takes.
    #[rustfmt::skip]
    pub const fn price(self) -> Price {
        match self {
            Self::Push => Price::new([117, 84, 107], [41.04, 18.55, 30.77]),
            Self::Skip => Price::new([16, 13, 14], [0.00, 0.00, 0.00]),
            Self::Channel => Price::new([55, 107, 80], [15.77, 2.85, 10.63]),
            Self::Pair => Price::new([128, 116, 83], [44.24, 5.45, 16.47]),
            Self::Magnitude => Price::new([118, 65, 52], [152.15, 49.85, 77.86]),
            Self::Halving => Price::new([43, 30, 32], [9.32, 3.16, 7.38]),
            Self::Mean => Price::new([174, 8, 0], [4.99, 1.31, 3.88]),
            Self::Points => Price::new([0, 0, 0], [72.90, 52.02, 44.58]),
            Self::Transform => Price::new([0, 0, 0], [122.53, 17.05, 82.40]),
        }
    }
}
