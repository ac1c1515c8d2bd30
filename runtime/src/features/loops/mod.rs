//! The loops that visit every sample. `portable` says what each computes, and `dsp` is its twin for
//! cores with packed 16-bit instructions.
//!
//! A signal's values lie within 32,767 of each other and within 28,377 of zero, so a difference of
//! two fits in 16 bits. It has at most 4,096 of them, so their sums fit in 32.

#[cfg(kernel = "dsp")]
#[expect(unsafe_code)]
mod dsp;
#[cfg(not(kernel = "dsp"))]
mod portable;
#[cfg(kernel = "thumb")]
#[expect(unsafe_code)]
mod thumb;

#[cfg(kernel = "dsp")]
pub(super) use dsp::*;
#[cfg(not(kernel = "dsp"))]
pub(super) use portable::*;
#[cfg(kernel = "thumb")]
pub(super) use thumb::filter;
