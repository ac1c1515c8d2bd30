//! Guard words on both sides of the work buffer, which show a write that strays outside it.

/// More than the inner loops' longest store.
const GUARD_WORDS: usize = 4;
const GUARD: i32 = 0x5AFE_C0DE;

/// The guards before and after a buffer.
pub struct Fence<'a>([&'a [i32]; 2]);

impl<'a> Fence<'a> {
    /// The memory that the guards take.
    pub const WORDS: usize = 2 * GUARD_WORDS;

    /// Fences off a buffer of `len` words, and returns it with the rest of `memory`.
    pub fn around(len: usize, memory: &'a mut [i32]) -> (Self, &'a mut [i32], &'a mut [i32]) {
        let (fenced, rest) = memory.split_at_mut(len + Self::WORDS);
        fenced.fill(GUARD);
        let (before, fenced) = fenced.split_at_mut(GUARD_WORDS);
        let (buffer, after) = fenced.split_at_mut(len);
        (Self([before, after]), buffer, rest)
    }

    pub fn is_intact(&self) -> bool {
        // SAFETY: it reads through a reference. The compiler would take a plain read to be `GUARD`.
        let read = |word: &i32| unsafe { core::ptr::read_volatile(word) };
        self.0.into_iter().flatten().all(|word| read(word) == GUARD)
    }
}
