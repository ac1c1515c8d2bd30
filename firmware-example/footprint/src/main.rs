//! The runtime and nothing else, given a model and readings that the optimiser cannot see.
//!
//! This is linked but never run. Its size is the runtime's code, with every compiler routine that
//! it calls. The panic handler calls a function that does not exist, so it links only if no path
//! leads to a panic.
#![no_std]
#![no_main]

use core::hint::black_box;

use tinytwin_runtime::{Model, Prediction};

#[cfg(feature = "integer-input")]
type Reading = i32;
#[cfg(not(feature = "integer-input"))]
type Reading = f32;

#[unsafe(no_mangle)]
fn _start(bytes: &[u8], readings: &[Reading], work: &mut [i32]) {
    let loaded = Model::from_bytes(bytes);
    let Ok(model) = black_box(&loaded) else { return };
    if let Ok(answer) = black_box(&model.predict(readings, work)) {
        use_answer(answer);
    }
    if cfg!(feature = "whole-api") {
        black_box((model.class_name(black_box(0)), model.work_len(), model.checksum()));
        black_box(&model.self_test(work));
        black_box(&model.predict::<i16>(black_box(&[]), work));
        black_box(&model.predict::<u32>(black_box(&[]), work));
        #[cfg(not(feature = "integer-input"))]
        black_box(model.typical(black_box(0)));
    }
    if cfg!(feature = "planted-panic") {
        black_box(work[7]);
    }
}

fn use_answer(answer: &Prediction) {
    if cfg!(feature = "whole-api") {
        black_box((answer.margin(), answer.confidence()));
        black_box((answer.scores().last(), answer.probabilities().last()));
        #[cfg(not(feature = "integer-input"))]
        black_box(answer.value());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn the_runtime_can_panic() -> !;
    }
    the_runtime_can_panic()
}
