//! Reads a [`Message`] field by field, which takes a third of the flash that its derived
//! `Deserialize` does. A test holds the two to the same result.

use super::{
    Arithmetic, CHECKSUM_LEN, Decay, FloatLayout, Head, IntLayout, Kernel, Message, Metric,
    NoveltyBounds,
};

/// What is left to read. After a failure every field reads as zero, so one check at the end is enough.
struct Fields<'a> {
    rest: &'a [u8],
    failed: bool,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    fn fail<T>(&mut self, stand_in: T) -> T {
        self.failed = true;
        stand_in
    }

    #[inline(never)]
    fn number(&mut self) -> u32 {
        let Ok((number, rest)) = postcard::take_from_bytes(self.rest) else { return self.fail(0) };
        self.rest = rest;
        number
    }

    #[inline(never)]
    fn byte(&mut self) -> u8 {
        self.rest.split_off_first().copied().unwrap_or_else(|| self.fail(0))
    }

    #[inline(never)]
    fn bytes(&mut self) -> &'a [u8] {
        let len = self.number() as usize;
        self.rest.split_off(..len).unwrap_or_else(|| self.fail(&[]))
    }

    #[inline(never)]
    fn float_bits(&mut self) -> u32 {
        (0..4).fold(0, |bits, _| bits >> 8 | u32::from(self.byte()) << 24)
    }

    #[inline(always)]
    fn float(&mut self) -> f32 {
        f32::from_bits(self.float_bits())
    }

    #[inline(always)]
    fn signed(&mut self) -> i32 {
        let zigzag = self.number();
        (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)
    }

    /// The number of one of `count` variants.
    #[inline(never)]
    fn variant(&mut self, count: u32) -> u32 {
        let variant = self.number();
        if variant < count { variant } else { self.fail(0) }
    }
}

/// The message from `start` to a file's checksum.
#[inline(always)]
pub(crate) fn message_of(file: &[u8], start: usize) -> Option<Message<'_>> {
    message(file.get(start..file.len().wrapping_sub(CHECKSUM_LEN))?)
}

/// `None` unless `bytes` are exactly one message.
#[inline(always)]
fn message(bytes: &[u8]) -> Option<Message<'_>> {
    let mut next = Fields { rest: bytes, failed: false };
    let message = Message {
        inputs: next.number(),
        dims: next.number(),
        rank: next.number(),
        head: match next.variant(3) {
            2 => Head::Regression { offset: next.float() },
            variant => {
                let classes = next.number();
                if variant == 0 { Head::Twin { classes } } else { Head::Folded { classes } }
            }
        },
        metric: match next.variant(3) {
            0 => Metric::Diagonal,
            1 => Metric::Projection,
            _ => Metric::Shift,
        },
        arithmetic: match next.variant(2) {
            0 => Arithmetic::Int(IntLayout {
                own_shifts: next.byte(),
                offset_bytes: next.byte(),
                coefficient_bytes: next.byte(),
                metric_shift: next.byte(),
                distance_shift: next.byte(),
            }),
            _ => Arithmetic::Float(FloatLayout {
                limit: next.float(),
                kernel: match next.variant(3) {
                    0 => Kernel::Gaussian,
                    1 => Kernel::Linear,
                    _ => Kernel::Polynomial { degree: next.byte() },
                },
            }),
        },
        unit: next.float(),
        sharpness: Decay { shift: next.byte(), rate: next.byte() },
        familiar: NoveltyBounds {
            max_reach: next.number(),
            min_support: next.number(),
            min_score: next.signed(),
        },
        self_test: [next.byte(), next.byte()],
        names: next.bytes(),
        mask: next.bytes(),
        window: next.bytes(),
        schema: next.bytes(),
        arrays: next.bytes(),
    };
    (!next.failed && next.rest.is_empty()).then_some(message)
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::format;

    use super::*;

    #[test]
    fn agrees_with_the_derived_decoder() {
        let mut state = 1u32;
        let mut accepted = 0;
        for _ in 0..20_000 {
            // Mostly small bytes, so that many strings hold a whole message.
            let bytes = [0u8; 64].map(|_| {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                if state >> 28 == 0 { (state >> 16) as u8 } else { (state >> 16) as u8 % 3 }
            });
            let Ok((derived, rest)) = postcard::take_from_bytes::<Message>(&bytes) else {
                assert!((0..=bytes.len()).all(|len| message(&bytes[..len]).is_none()));
                continue;
            };
            let len = bytes.len() - rest.len();
            assert_eq!(format!("{:?}", message(&bytes[..len])), format!("{:?}", Some(derived)));
            assert!(message(&bytes[..len - 1]).is_none());
            assert!(rest.is_empty() || message(&bytes).is_none());
            accepted += 1;
        }
        assert!(accepted > 1_000);
    }
}
