//! Every kind of feature, with its bytes and its cost.

/// A measure of a signal. The order is the format's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Mean,
    Deviation,
    Rms,
    Minimum,
    Maximum,
    /// The absolute steps from sample to sample.
    Change,
    /// Of the mean.
    Crossings,
    /// A part's mean, less the whole signal's.
    Segment,
    /// Of the spectrum.
    Centroid,
    /// The energy in some bins of the spectrum.
    Band,
    /// With another channel.
    Correlation,
    /// How often a filter of four taps is above its threshold.
    Share,
    /// And by how much.
    Excess,
}

/// Instructions under QEMU on a Cortex-M0, a Cortex-M4F and an RV32IMC, in that order.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    pub fixed: [u16; 3],
    /// For each element: see [`Feature::elements`](super::Feature::elements) and [`Shared`].
    pub each: [f32; 3],
}

impl Price {
    const fn new(fixed: [u16; 3], each: [f32; 3]) -> Self {
        Self { fixed, each }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct About {
    pub kind: Kind,
    pub name: &'static str,
    /// The bytes that follow the kind in a model's list.
    pub arguments: u8,
    pub price: Price,
}

const fn about(kind: Kind, name: &'static str, arguments: u8, price: Price) -> About {
    About { kind, name, arguments, price }
}

/// In the order of [`Kind`]. A device keeps only the kinds and their bytes.
#[rustfmt::skip]
pub const KINDS: [About; 13] = [
    about(Kind::Mean, "mean", 1, Price::new([110, 60, 60], [6.0, 5.0, 4.0])),
    about(Kind::Deviation, "deviation", 1, Price::new([400, 200, 220], [24.0, 10.0, 20.0])),
    about(Kind::Rms, "rms", 1, Price::new([330, 170, 180], [18.0, 6.0, 16.0])),
    about(Kind::Minimum, "minimum", 1, Price::new([90, 60, 60], [7.0, 6.0, 6.0])),
    about(Kind::Maximum, "maximum", 1, Price::new([90, 60, 60], [7.0, 6.0, 6.0])),
    about(Kind::Change, "change", 1, Price::new([250, 120, 130], [14.0, 10.0, 8.0])),
    about(Kind::Crossings, "crossings", 1, Price::new([160, 80, 80], [20.0, 16.0, 12.0])),
    about(Kind::Segment, "segment", 1, Price::new([160, 80, 80], [6.0, 5.0, 4.0])),
    about(Kind::Centroid, "centroid", 0, Price::new([600, 300, 350], [20.0, 10.0, 16.0])),
    about(Kind::Band, "band", 4, Price::new([350, 180, 200], [12.0, 6.0, 8.0])),
    about(Kind::Correlation, "correlation", 1, Price::new([1200, 600, 700], [70.0, 35.0, 60.0])),
    about(Kind::Share, "share", 4, Price::new([140, 90, 90], [18.0, 6.0, 14.0])),
    about(Kind::Excess, "excess", 4, Price::new([300, 130, 200], [18.0, 6.0, 14.0])),
];

impl Kind {
    pub const fn about(self) -> About {
        KINDS[self as usize]
    }

    /// The kind with this number, and the bytes of its arguments.
    #[inline(always)]
    pub(super) fn numbered(number: usize) -> Option<(Self, u8)> {
        const STORED: [(Kind, u8); KINDS.len()] = {
            let (mut stored, mut at) = ([(Kind::Mean, 0); KINDS.len()], 0);
            while at < KINDS.len() {
                assert!(KINDS[at].kind as usize == at);
                stored[at] = (KINDS[at].kind, KINDS[at].arguments);
                at += 1;
            }
            stored
        };
        STORED.get(number).copied()
    }

    pub const fn is_spectral(self) -> bool {
        matches!(self, Self::Centroid | Self::Band)
    }
}

/// Work that is done once for all the features that need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    /// One sample of the stream. Its elements are the channels that are kept.
    Push,
    /// Loading a source. The elements of these three are its samples.
    Channel,
    Pair,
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
    #[rustfmt::skip]
    pub const fn price(self) -> Price {
        match self {
            Self::Push => Price::new([90, 60, 60], [35.0, 24.0, 28.0]),
            Self::Channel => Price::new([120, 70, 70], [9.0, 6.0, 6.0]),
            Self::Pair => Price::new([130, 80, 80], [14.0, 9.0, 9.0]),
            Self::Magnitude => Price::new([130, 80, 80], [150.0, 40.0, 120.0]),
            Self::Halving => Price::new([30, 20, 20], [10.0, 5.0, 8.0]),
            Self::Mean => Price::new([110, 30, 30], [6.0, 3.0, 4.0]),
            Self::Points => Price::new([200, 100, 100], [120.0, 40.0, 70.0]),
            Self::Transform => Price::new([100, 60, 60], [70.0, 25.0, 60.0]),
        }
    }
}
