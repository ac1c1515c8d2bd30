//! A complex number in one register of a Cortex-M4, M7 or M33. `portable` is the twin.

use core::arch::asm;

#[derive(Clone, Copy)]
pub(super) struct Point(u32);

macro_rules! operations {
    ($($name:ident: $instruction:literal),*) => {$(
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            let made;
            // SAFETY: it writes one register.
            unsafe {
                asm!(
                    concat!(env!("ROUTINE_START"), "\n", $instruction, " {}, {}, {}\n", env!("ROUTINE_END")),
                    lateout(reg) made,
                    in(reg) self.0,
                    in(reg) other.0,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            Self(made)
        }
    )*};
}

impl Point {
    #[inline(always)]
    pub fn of(parts: [i16; 2]) -> Self {
        Self(bytemuck::cast(parts))
    }

    #[inline(always)]
    pub fn parts(self) -> [i16; 2] {
        bytemuck::cast(self.0)
    }

    operations!(mean: "shadd16", half_gap: "shsub16", mean_minus_i: "shsax", mean_plus_i: "shasx");
    operations!(real_product: "smusd", imaginary_product: "smuadx");

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let (re, im) = (self.real_product(other).0, self.imaginary_product(other).0);
        Self(im << 1 & 0xFFFF_0000 | (re as i32 >> 15) as u32 & 0xFFFF)
    }
}
