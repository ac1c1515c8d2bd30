//! Putting a model file into the firmware image.

/// Bytes that start at a multiple of 4, as [`Model::from_bytes`](crate::Model::from_bytes) requires.
#[derive(Debug)]
#[repr(C, align(4))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// Like `include_bytes!`, but aligned for [`Model::from_bytes`](crate::Model::from_bytes).
/// The bytes stay in flash.
#[macro_export]
macro_rules! include_model {
    ($path:expr $(,)?) => {{
        static MODEL_BYTES: &$crate::Aligned<[u8]> = &$crate::Aligned(*include_bytes!($path));
        &MODEL_BYTES.0
    }};
}
