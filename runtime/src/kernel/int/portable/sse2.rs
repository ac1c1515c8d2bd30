//! A group of eight elements in an SSE2 register, for scoring on the host. The compiler does not
//! find these instructions by itself. `lanes.rs` is the twin, and says what each function computes.
#![expect(unsafe_code)]

use core::arch::x86_64::*;

use bytemuck::cast;

use super::Group;
use crate::format::FINE_BITS;

pub const GROUP: usize = 8;

pub struct Sums(__m128i);

#[inline(always)]
fn widen(bytes: &[u8; GROUP]) -> __m128i {
    // SAFETY: `build.rs` picks this file only for targets with SSE2.
    unsafe { _mm_unpacklo_epi8(_mm_cvtsi64_si128(i64::from_le_bytes(*bytes)), _mm_setzero_si128()) }
}

impl Sums {
    #[inline(always)]
    pub fn new() -> Self {
        Self(cast([0; 4]))
    }

    #[inline(always)]
    pub fn add_products(&mut self, x: &Group, bytes: &[u8; GROUP]) {
        // SAFETY: as in `widen`.
        self.0 = unsafe { _mm_add_epi32(self.0, _mm_madd_epi16(cast(*x), widen(bytes))) };
    }

    #[inline(always)]
    pub fn add_squares(&mut self, x: &Group, bytes: &[u8; GROUP], counts: &Group) {
        // SAFETY: as in `widen`.
        self.0 = unsafe {
            let basis = _mm_slli_epi16::<{ FINE_BITS as i32 }>(widen(bytes));
            let gaps = _mm_and_si128(_mm_sub_epi16(cast(*x), basis), cast(*counts));
            _mm_add_epi32(self.0, _mm_madd_epi16(gaps, gaps))
        };
    }

    #[inline(always)]
    pub fn total(self) -> i32 {
        cast::<_, [i32; 4]>(self.0).into_iter().fold(0, i32::wrapping_add)
    }
}
