//! A group of four elements, unrolled by hand so that it stays so when optimising for size.

use super::Group;
use crate::format::FINE_BITS;

pub const GROUP: usize = 4;

/// A sum that wraps.
pub struct Sums(i32);

impl Sums {
    #[inline(always)]
    pub fn new() -> Self {
        Self(0)
    }

    /// Adds `Σ x × byte`.
    #[inline(always)]
    pub fn add_products(&mut self, x: &Group, bytes: &[u8; GROUP]) {
        let term = |lane: usize| i32::from(x[lane]) * i32::from(bytes[lane]);
        self.0 = self.0.wrapping_add(term(0) + term(1) + term(2) + term(3));
    }

    /// Adds `Σ (x − 16 × byte)²` over the lanes where `counts` is all ones.
    #[inline(always)]
    pub fn add_squares(&mut self, x: &Group, bytes: &[u8; GROUP], counts: &Group) {
        let term = |lane: usize| {
            let gap = i32::from(x[lane]) - (i32::from(bytes[lane]) << FINE_BITS);
            (gap * gap) & i32::from(counts[lane])
        };
        self.0 = self.0.wrapping_add(term(0) + term(1) + term(2) + term(3));
    }

    #[inline(always)]
    pub fn total(self) -> i32 {
        self.0
    }
}
