//! Reading flash that corrects errors. It faults at a word whose write or erase was cut off.

#[cfg(target_arch = "arm")]
use core::arch::asm;
#[cfg(target_arch = "arm")]
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// What keeps a device alive when it reads a torn word.
#[derive(Clone, Copy, Debug)]
pub struct Guard(pub(super) fn(&mut dyn FnMut()) -> bool);

impl Guard {
    /// For flash that never faults on a read.
    pub const NEEDLESS: Self = Self(|read| {
        read();
        true
    });

    /// One of your own. It must call its argument, outlive any fault in that, and return false if there was one.
    pub const fn new(guard: fn(&mut dyn FnMut()) -> bool) -> Self {
        Self(guard)
    }
}

/// The address of the flash's register during a guarded read, and otherwise 0.
#[cfg(target_arch = "arm")]
static WATCHED: AtomicUsize = AtomicUsize::new(0);
#[cfg(target_arch = "arm")]
static IS_TORN: AtomicBool = AtomicBool::new(false);

#[cfg(target_arch = "arm")]
#[expect(unsafe_code)]
impl Guard {
    /// For flash that raises a bus fault, as an STM32H7's does. The core is told to ignore those, with interrupts
    /// off, for each read of a unit. It needs a Cortex-M3 or above, in privileged mode.
    #[inline]
    pub const fn bus_fault() -> Self {
        const CCR: *mut u32 = 0xE000_ED14_usize as _;
        const CFSR: *mut u32 = 0xE000_ED28_usize as _;
        const BFHFNMIGN: u32 = 1 << 8;
        const BUS_FAULTS: u32 = 0xFF00;
        #[inline]
        fn guard(read: &mut dyn FnMut()) -> bool {
            // SAFETY: these registers are the architecture's, and each is left as it was found.
            unsafe {
                let mask: u32;
                asm!("mrs {}, faultmask", "cpsid f", out(reg) mask);
                let control = CCR.read_volatile();
                CFSR.write_volatile(BUS_FAULTS);
                CCR.write_volatile(control | BFHFNMIGN);
                asm!("dsb", "isb");
                read();
                asm!("dsb", "isb");
                let faults = CFSR.read_volatile() & BUS_FAULTS;
                CFSR.write_volatile(faults);
                CCR.write_volatile(control);
                asm!("dsb", "isb", "msr faultmask, {}", in(reg) mask);
                faults == 0
            }
        }
        Self(guard)
    }

    /// For [`nmi_guard`](crate::nmi_guard) alone, which also defines the handler.
    ///
    /// # Safety
    ///
    /// As for that.
    #[doc(hidden)]
    pub const unsafe fn nmi<const REGISTER: usize>() -> Self {
        Self(|read| {
            IS_TORN.store(false, SeqCst);
            WATCHED.store(REGISTER, SeqCst);
            read();
            // SAFETY: this only waits, until an interrupt that the read raised has been taken.
            unsafe { asm!("dsb", "isb") };
            WATCHED.store(0, SeqCst);
            !IS_TORN.load(SeqCst)
        })
    }

    /// Stops the core, as the default handler does, unless a guarded read raised the interrupt.
    #[doc(hidden)]
    pub fn on_nmi() {
        const ECCD: u32 = 1 << 31;
        let register = WATCHED.load(SeqCst) as *mut u32;
        // SAFETY: the caller of `nmi` vouched for the register. Writing its flag back clears it.
        while register.is_null() || unsafe { register.read_volatile() } & ECCD == 0 {
            core::hint::spin_loop();
        }
        // SAFETY: as above.
        unsafe { register.write_volatile(register.read_volatile()) };
        IS_TORN.store(true, SeqCst);
    }
}

/// A [`Guard`] for flash that raises the non-maskable interrupt, as most STM32s' does. It also defines that
/// interrupt's handler for `cortex-m-rt`, so use it once in a program.
///
/// # Safety
///
/// The argument must be the address of the flash's ECC register, whose top bit is set by such a fault and is
/// cleared by writing a one.
#[macro_export]
macro_rules! nmi_guard {
    ($register:expr) => {{
        #[unsafe(no_mangle)]
        extern "C" fn NonMaskableInt() {
            $crate::Guard::on_nmi();
        }
        $crate::Guard::nmi::<{ $register }>()
    }};
}
