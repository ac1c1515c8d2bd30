//! From features to outputs: the sum of kernels, in integers or in `f32`.

#[cfg(feature = "f32")]
pub(crate) mod float;
#[cfg(feature = "int")]
pub(crate) mod int;
