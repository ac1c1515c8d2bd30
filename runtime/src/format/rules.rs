//! The `E` section: when a stream is idle, and how a run of answers becomes one event.

/// The section's bytes.
pub const LEN: usize = 15;
/// Evidence counts in sixteenths of a hop that is certain.
pub const EVIDENCE_SHIFT: u32 = 12;
/// The largest [`Rules::smoothing`].
pub const MAX_SMOOTHING: u8 = 7;

/// A first check, which spares the features while nothing moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    /// A bit for each of the first eight channels that the stream keeps.
    pub channels: u8,
    /// A window is idle if those channels' ranges add up to less than this. 0 turns the check off.
    pub range: u16,
    /// The share of the training windows that were, out of 256. Only the host reads it.
    pub idle_share: u8,
}

impl Gate {
    /// The places of its channels among those that are kept.
    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = u8> {
        (0..8).filter(move |place| self.channels >> place & 1 == 1)
    }
}

/// Probabilities here are out of 256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// The class that means "nothing happens".
    pub background: u16,
    /// The test for an idle window.
    pub gate: Gate,
    /// A hop replaces one part in 2 to this power of each smoothed probability.
    pub smoothing: u8,
    /// A burst lasts while the probability of any event is at least this ...
    pub active: u8,
    /// ... and, once its leading class has `enough` evidence, while that class's is at least this.
    pub fade: u8,
    /// A burst that ends with this much evidence for its leading class is an event.
    pub enough: u16,
    /// With this much, it is answered without waiting for its end.
    pub ample: u16,
    /// The hops that are passed over after a burst that was answered.
    pub rest: u16,
}

impl Rules {
    /// `None` unless the section suits a model of so many classes and kept channels.
    #[inline(always)]
    pub fn from_bytes(bytes: &[u8], classes: usize, kept: usize) -> Option<Self> {
        let bytes: &[u8; LEN] = bytes.try_into().ok()?;
        let [b0, b1, r0, r1, e0, e1, a0, a1, t0, t1, channels, idle_share, smoothing, active, fade] =
            *bytes;
        let word = |low, high| u16::from_le_bytes([low, high]);
        let (background, range) = (word(b0, b1), word(r0, r1));
        let (enough, ample, rest) = (word(e0, e1), word(a0, a1), word(t0, t1));
        let gate = Gate { channels, range, idle_share };
        let suits = usize::from(background) < classes
            && usize::from(channels) >> kept.min(8) == 0
            && smoothing <= MAX_SMOOTHING
            && enough > 0;
        suits.then_some(Self { background, gate, smoothing, active, fade, enough, ample, rest })
    }

    /// Writes the section.
    pub fn to_bytes(self) -> [u8; LEN] {
        let Self {
            background,
            gate: Gate { channels, range, idle_share },
            smoothing,
            active,
            fade,
            enough,
            ample,
            rest,
        } = self;
        let [[b0, b1], [r0, r1], [e0, e1], [a0, a1], [t0, t1]] =
            [background, range, enough, ample, rest].map(u16::to_le_bytes);
        [b0, b1, r0, r1, e0, e1, a0, a1, t0, t1, channels, idle_share, smoothing, active, fade]
    }
}
