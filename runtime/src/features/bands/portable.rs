//! A complex number of two 16-bit parts, on any core. Every result is rounded down.

#[derive(Clone, Copy)]
pub(super) struct Point(i32, i32);

impl Point {
    #[inline(always)]
    pub fn of([re, im]: [i16; 2]) -> Self {
        Self(re.into(), im.into())
    }

    #[inline(always)]
    pub fn parts(self) -> [i16; 2] {
        [self.0 as i16, self.1 as i16]
    }

    /// (self + other) / 2
    #[inline(always)]
    pub fn mean(self, other: Self) -> Self {
        Self((self.0 + other.0) >> 1, (self.1 + other.1) >> 1)
    }

    /// (self − other) / 2
    #[inline(always)]
    pub fn half_gap(self, other: Self) -> Self {
        Self((self.0 - other.0) >> 1, (self.1 - other.1) >> 1)
    }

    /// (self − i × other) / 2
    #[inline(always)]
    pub fn mean_minus_i(self, other: Self) -> Self {
        Self((self.0 + other.1) >> 1, (self.1 - other.0) >> 1)
    }

    /// (self + i × other) / 2
    #[inline(always)]
    pub fn mean_plus_i(self, other: Self) -> Self {
        Self((self.0 - other.1) >> 1, (self.1 + other.0) >> 1)
    }

    /// self × other / 2¹⁵
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(
            (self.0 * other.0 - self.1 * other.1) >> 15,
            (self.0 * other.1 + self.1 * other.0) >> 15,
        )
    }
}
