//! Which of its inputs a model uses.

use core::ops::Range;

/// One bit an input, lowest first, set if the model uses it. An empty mask lets all through.
#[derive(Clone, Copy, Debug)]
pub struct Mask<'a>(pub &'a [u8]);

impl Mask<'_> {
    /// Whether it lets `input` through.
    #[inline(always)]
    pub fn uses(self, input: usize) -> bool {
        self.0.get(input / 8).is_none_or(|byte| byte >> (input % 8) & 1 != 0)
    }

    /// Those of `inputs` that it lets through.
    #[inline(always)]
    pub fn used(self, inputs: Range<usize>) -> impl Iterator<Item = usize> {
        inputs.filter(move |&input| self.uses(input))
    }
}
