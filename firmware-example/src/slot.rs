//! The model in the flash slot, or failing that the one built into the firmware.

use core::ops::Range;

use tinytwin_runtime::{Error, Model, include_model};

/// The model in the firmware's own image.
pub static BUILT_IN: &[u8] = include_model!(env!("BUILT_IN_MODEL"));

/// The flash that `memory.x` sets aside for a model.
pub fn addresses() -> Range<usize> {
    unsafe extern "C" {
        static _model_slot_start: [u8; 0];
        static _model_slot_end: [u8; 0];
    }
    &raw const _model_slot_start as usize..&raw const _model_slot_end as usize
}

/// What that flash holds.
pub fn bytes() -> &'static [u8] {
    let Range { start, end } = addresses();
    // SAFETY: the linker script reserves this range, and firmware that calls this never writes it.
    unsafe { core::slice::from_raw_parts(start as *const u8, end - start) }
}

/// The slot's model if it loads and passes its self-test. Otherwise `refused` hears why, and the
/// built-in model takes its place.
pub fn load(work: &mut [i32], refused: impl FnOnce(Error)) -> Result<Model<'static>, Error> {
    let mut checked = |bytes| {
        let model = Model::from_bytes(bytes)?;
        model.self_test(work)?;
        Ok(model)
    };
    checked(bytes()).or_else(|reason| {
        refused(reason);
        checked(BUILT_IN)
    })
}
