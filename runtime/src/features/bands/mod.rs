//! The front end for sound: each frame of samples becomes its level, and the logarithm of the power in some
//! bands against that. `runtime/FORMAT.md` specifies the arithmetic.

#[cfg(kernel = "dsp")]
#[expect(unsafe_code)]
#[path = "dsp.rs"]
mod point;
#[cfg(not(kernel = "dsp"))]
#[path = "portable.rs"]
mod point;
mod transform;

use core::sync::atomic::AtomicI16;

use super::fixed::log;
use super::spectrum::next_reversed;
use crate::hint::{opaque_len, rolled};
use crate::integer::quotient;

/// The samples in a frame. Frames follow each other with no gap and no overlap.
pub const FRAME: usize = 256;
/// The most numbers that a frame gives: its level, and one for each band.
pub const MOST_CHANNELS: usize = 32;
/// The steps in which those count a doubling of power.
pub const OCTAVE: i32 = 256;
/// The samples are taken in pairs, as complex points.
const POINTS: usize = FRAME / 2;
/// A logarithm of 0 is so many doublings below a power of 1, about where the rounding of samples lies.
const FLOOR: i32 = 7;

/// A frame's samples, and then its spectrum.
pub type Frame = [[i16; 2]; POINTS];
/// What a frame gives, at the start.
pub type Channels = [i16; MOST_CHANNELS];

/// A model's `M` section, once it has been checked: the bin at which each band starts, and the last one's end.
#[derive(Clone, Copy, Debug)]
pub struct Bands<'a> {
    /// Empty if the model takes no sound.
    pub(crate) edges: &'a [u8],
}

impl<'a> Bands<'a> {
    pub(crate) const NONE: Self = Self { edges: &[] };

    /// `None` unless there are from 2 to [`MOST_CHANNELS`] edges, which rise from above 0 to at most half a frame.
    #[inline(always)]
    pub const fn new(edges: &'a [u8]) -> Option<Self> {
        let (mut rest, mut before) = (edges, 0);
        while let [edge, later @ ..] = rest {
            if *edge <= before {
                return None;
            }
            (rest, before) = (later, *edge);
        }
        let fits = matches!(edges.len(), 2..=MOST_CHANNELS) && before as usize <= POINTS;
        if fits { Some(Self { edges }) } else { None }
    }

    /// The section.
    #[inline(always)]
    pub const fn edges(self) -> &'a [u8] {
        self.edges
    }

    /// The numbers that a frame gives.
    #[inline(always)]
    pub const fn channels(self) -> usize {
        self.edges.len()
    }

    /// The ends of a channel's band, in 65,536ths of the sample rate. `None` for the level.
    #[inline(always)]
    pub fn ends(self, channel: usize) -> Option<[u16; 2]> {
        // A bin lies in the middle of its frequencies.
        let ends: &[u8; 2] = self.edges.get(channel.wrapping_sub(1)..)?.first_chunk()?;
        Some(ends.map(|edge| (u16::from(edge) << 8).wrapping_sub(128)))
    }

    /// Fills `channels` from a frame of 15-bit samples, which it leaves as their spectrum.
    #[inline(never)]
    pub fn measure(self, frame: &mut Frame, channels: &mut Channels) {
        let gain = transform::taper(frame);
        transform::transform(frame);
        // The bins below the first edge take the level's place, until that is known.
        let (mut bin, mut place, mut total) = (1, 0, 0);
        for (&edge, slot) in opaque_len(self.edges).iter().zip(&mut *channels) {
            let mut power = 0u32;
            while bin < edge.into() {
                rolled();
                let before = place;
                place = next_reversed(before, POINTS / 2);
                // In 7 bits, 128 − bin is the complement of bin − 1.
                power = power.wrapping_add(transform::power(frame, bin, [place, !before]));
                bin += 1;
            }
            *slot = ((log(power.into()) + ((FLOOR - 2 * gain) << 10)).max(0) >> 2) as i16;
            total += *slot as u32;
        }
        let [first, rest @ ..] = channels;
        let bands = self.edges.len().wrapping_sub(1);
        *first = quotient(total - *first as u32, bands as u32) as i16;
        for slot in rest.iter_mut().take(bands) {
            rolled();
            *slot -= *first;
        }
    }

    /// The same for the frame at the start of a stream.
    ///
    /// # Safety
    ///
    /// Nothing else may use that frame meanwhile.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub(super) unsafe fn measure_in(self, stream: &[AtomicI16], channels: &mut Channels) {
        if let Some(samples) = stream.first_chunk::<FRAME>() {
            // SAFETY: the caller has these to itself. Atomics may be written through a shared reference.
            self.measure(unsafe { &mut *samples.as_ptr().cast::<Frame>().cast_mut() }, channels);
        }
    }
}
