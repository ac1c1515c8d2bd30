//! Running a closure in a timer's interrupt handler.

use core::sync::atomic::{AtomicPtr, Ordering};

use super::chip;

type Handler<'a> = &'a mut (dyn FnMut() + Send);

/// Null, except during [`with_timer`].
static HANDLER: AtomicPtr<Handler> = AtomicPtr::new(core::ptr::null_mut());

/// Runs `main`, and meanwhile interrupts it with `handler` `hertz` times a second. Bytes that reach
/// the UART no longer wake the core.
pub fn with_timer<T>(hertz: u32, mut handler: impl FnMut() + Send, main: impl FnOnce() -> T) -> T {
    let mut handler: Handler = &mut handler;
    HANDLER.store((&raw mut handler).cast(), Ordering::Release);
    chip::start_timer(hertz);
    let result = main();
    chip::mask_interrupts();
    HANDLER.store(core::ptr::null_mut(), Ordering::Release);
    result
}

fn on_timer() {
    chip::acknowledge_timer();
    // SAFETY: `with_timer` keeps the closure alive and leaves it alone while the pointer is set, and
    // this handler does not interrupt itself.
    if let Some(handler) = unsafe { HANDLER.load(Ordering::Acquire).as_mut() } {
        handler();
    }
}

/// The timer's is the only interrupt that is enabled. With a device crate, name it instead.
#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception]
unsafe fn DefaultHandler(_interrupt: i16) {
    on_timer();
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "MachineTimer")]
extern "C" fn machine_timer() {
    on_timer();
}
