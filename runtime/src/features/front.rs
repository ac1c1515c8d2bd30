//! A window as the steps see it, and which of the features' code it needs.

use core::ops::Deref;

use super::bands::{Bands, FRAME};
use super::filters::Filters;
use super::{Gain, KINDS, Kind, Window};

/// A [`Window`] that was loaded, or an export's constant one.
pub trait Front<'a>: Copy + Deref<Target = Window<'a>> + 'a {
    /// What its features may need. The rest is not linked.
    const NEEDS: Needs;
    /// Whether it is a constant.
    const IS_FIXED: bool;

    /// Its learnt filters, if it has any and this build has their code.
    #[inline(always)]
    fn filters(&self) -> Option<&Filters<'a>> {
        Some(&self.filters)
            .filter(|filters| Self::NEEDS.has(Needs::FILTERS) && !filters.section.is_empty())
    }

    /// Its bands, if it takes sound and this build has their code.
    #[inline(always)]
    fn bands(&self) -> Option<Bands<'a>> {
        Some(self.bands).filter(|bands| Self::NEEDS.has(Needs::SOUND) && !bands.edges.is_empty())
    }

    /// The readings at the start of a stream that hold a frame of sound.
    #[inline(always)]
    fn frame_len(&self) -> usize {
        self.bands().map_or(0, |_| FRAME)
    }

    /// Those that lie before its ring: the frame's, and then the filters'.
    #[inline(always)]
    fn front_len(&self) -> usize {
        self.frame_len() + self.filters().map_or(0, Filters::stream_len)
    }

    /// What turns this channel's integer readings into those that the model was trained on, if anything.
    #[inline(always)]
    fn gain(self, _channel: usize) -> Option<&'a Gain> {
        None
    }
}

impl<'a> Front<'a> for &'a Window<'a> {
    const NEEDS: Needs = Needs(
        !(if cfg!(feature = "filters") { 0 } else { Needs::FILTERS.0 }
            | if cfg!(feature = "sound") { 0 } else { Needs::SOUND.0 }),
    );
    const IS_FIXED: bool = false;
}

/// A set of pieces of code: a bit for each [`Kind`], and then those below.
#[derive(Clone, Copy, Debug)]
pub struct Needs(u32);

impl Needs {
    pub const NONE: Self = Self(0);
    pub const MAGNITUDES: Self = Self(1 << KINDS.len());
    pub const PAIRS: Self = Self(2 << KINDS.len());
    pub const LEVELS: Self = Self(4 << KINDS.len());
    pub const FILTERS: Self = Self(8 << KINDS.len());
    pub const SOUND: Self = Self(16 << KINDS.len());

    #[inline(always)]
    pub const fn of(kind: Kind) -> Self {
        Self(1 << kind as u32)
    }

    pub const fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    #[inline(always)]
    pub const fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}
