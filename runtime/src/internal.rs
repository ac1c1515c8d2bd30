//! What the trainer and the harness firmware of the same version use. None of it is promised to other
//! firmware.

pub use crate::head::events::{Decoder, Tally};
pub use crate::kernel::int::BLOCK as KERNEL_BLOCK;

/// The learner, in memory whose size the host chooses.
#[cfg(feature = "adapt")]
pub mod adapt {
    pub use crate::adapt::{BLOCK_OVERHEAD, Block, Constants, EXAMPLE_OVERHEAD, Learnt, Rule};
}

/// The features of a window, and their limits.
pub mod features {
    pub use crate::features::{
        BANDS, CORRELATED, Feature, Gain, KINDS, Kind, MAX_CHANNELS, MAX_HALVINGS, MAX_LENGTH,
        MAX_LEVEL, MAX_STRIDE, MIN_LENGTH, OFFSET_BITS, PER_SIGNAL, Part, SAMPLE_LIMIT, Samples,
        Source, Taps, Window, bands, filters, range, spectrum_size, write_list,
    };
}

/// The model file.
pub mod format {
    pub use crate::format::{
        Arithmetic, BIAS_SHIFT, CHECKSUM_LEN, COARSE_OFFSET_BITS, Decay, Dimensions, FINE_BITS,
        FloatLayout, HEADER_LEN, Head, INT_LIMIT, IntLayout, KERNEL_ONE, Kernel, Layout, MAGIC,
        MAX_CLASSES, MAX_INPUTS, MAX_INT_DIMS, MAX_INT_RANK, MAX_INT_USED, MAX_RANK, Mask, Message,
        Metric, NoveltyBounds, NoveltyMeasures, OUTPUT_SHIFT, SECTIONED_VERSION, VERSION, anomaly,
        checksum, open, range, rules, sections, version,
    };
    pub use crate::reading::Convert;
}

/// The frames of `tinytwin verify` and `tinytwin send`.
pub mod wire {
    pub use crate::wire::{
        ANSWER, ASK_COSTS, ASK_SLOTS, BEGIN, COSTS, DAMAGED, END, FAILURE, FINISH, FLOATS, Frame,
        HELLO, IDENTITY, INTEGERS, OUTCOME, PENDING, PIECE, Port, RESTART, Receiver, SLOTS,
        VERSION, answer_words, event_words, names_digest,
    };
}
