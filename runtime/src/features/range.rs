//! Whether a window is out of range: a channel is dead, frozen, at its rail or in other units.
//!
//! Features hide much of that, since most are logarithms and shares. So this looks at a few of the
//! samples themselves, and leaves each channel as soon as they show that it is sound.

use super::{Samples, Window};
use crate::format::range::Stray;
use crate::hint::{opaque, opaque_len};
use crate::view::View;

/// The samples that are probed of every channel ...
pub const FIRST_PROBES: usize = 4;
/// ... the most that are of one in doubt ...
const PROBES: usize = 16;
/// ... and the most beyond the first of all channels together, which bounds the time.
pub const SPARE_PROBES: usize = 24;
/// So many of a channel's probes may lie outside its band, as a knock or a glitch does.
const MOST_OUTSIDE: u32 = 3;
/// A band's ends count in steps of 2 to this power.
pub const BAND_BITS: u32 = 7;

/// When a probe, counted from 0, is taken. Multiples of the golden ratio cover a window evenly however
/// few they are, and do not fall in step with a tone.
#[inline(always)]
pub fn probe_time(probe: usize, length: usize) -> usize {
    (((probe + 1) * 40_503 % 65_536) * length) >> 16
}

/// The most probes of a channel of so many samples.
#[inline(always)]
pub fn most_probes(length: usize) -> usize {
    length.clamp(FIRST_PROBES, PROBES)
}

/// A stored least movement or least size, in steps of a sample.
#[inline(always)]
pub fn least_of(stored: u8) -> i32 {
    (i32::from(stored).pow(2) + 3) >> 2
}

/// A `b` section's least size, and for each kept channel the ends of its band, its least movement and
/// a byte for the host. Of sound, only the first has those.
#[inline(always)]
pub fn channel_bounds<'a>(window: &Window, section: &'a [u8]) -> Option<(u8, &'a [[u8; 4]])> {
    let (&size, channels) = section.split_first()?;
    let count = if window.bands.edges.is_empty() { window.kept_channels() } else { 1 };
    Some((size, channels.as_chunks().0.get(..count)?))
}

/// The first channel that is out of range. If only all of them together are too faint, it is the first.
#[inline(never)]
pub(super) fn stray_channel<'a>(model: impl View<'a>, samples: &dyn Samples) -> Stray {
    let Some(window) = model.front() else { return Stray::NONE };
    let Some((size, channels)) = channel_bounds(&window, model.shape().bounds) else {
        return Stray::NONE;
    };
    let (mut surplus, mut spare) = (-least_of(size) * channels.len() as i32, SPARE_PROBES);
    let probes = most_probes(window.kept_length());
    for (place, &[low, high, movement, _]) in opaque_len(channels).iter().enumerate() {
        let (mut least, mut most, mut outside, mut taken) = (i32::MAX, i32::MIN, 0, 0);
        loop {
            let sample = i32::from(samples.at(probe_time(taken, window.kept_length()), place));
            (least, most, taken) = (least.min(sample), most.max(sample), opaque(taken + 1));
            let step = (sample >> BAND_BITS) as i8;
            if step < low as i8 || step > high as i8 {
                outside += 1;
            }
            if taken <= FIRST_PROBES {
                surplus += sample.abs();
            }
            if taken < FIRST_PROBES {
                continue;
            }
            let is_still = most - least < least_of(movement);
            if outside > MOST_OUTSIDE || is_still && taken == probes {
                return Stray((channels.len() - place) as u16);
            }
            if outside == 0 && !is_still || spare == 0 {
                break;
            }
            spare -= 1;
            if taken == probes {
                break;
            }
        }
    }
    if surplus < 0 { Stray(channels.len() as u16) } else { Stray::NONE }
}
