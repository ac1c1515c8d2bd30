//! Spellings: of the labels in a column, and of the names of columns.

use std::collections::HashMap;

/// A name without its letter case, spaces and punctuation.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The spellings in a column that may be a label or a group.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    /// In order of appearance.
    pub spellings: Vec<String>,
    /// Each row's index into `spellings`; empty once there are too many.
    pub codes: Codes,
    index: HashMap<String, u32>,
    pub limit: usize,
}

impl Words {
    pub fn up_to(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn overflowed(&self) -> bool {
        self.spellings.len() > self.limit
    }

    pub fn code(&mut self, word: &str) -> u32 {
        self.index.get(word).copied().unwrap_or_else(|| {
            let code = self.spellings.len() as u32;
            self.index.insert(word.to_owned(), code);
            self.spellings.push(word.to_owned());
            code
        })
    }

    pub fn push(&mut self, word: &str) {
        if !self.overflowed() {
            let code = self.code(word);
            self.codes.push(code);
        }
    }

    pub fn append(&mut self, other: &Self) {
        if !self.overflowed() {
            let codes: Vec<u32> = other.spellings.iter().map(|word| self.code(word)).collect();
            self.codes.extend(other.codes.iter().map(|code| codes[code as usize]));
        }
        if self.overflowed() {
            self.codes = Codes::default();
        }
    }
}

/// A whole number for each row of a long file, in as few bytes as the largest needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Codes {
    /// Every code's lowest byte, then every code's next, for as long as one of them is not zero.
    planes: Vec<Vec<u8>>,
    len: usize,
}

impl Codes {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, code: u32) {
        while u64::from(code) >> (8 * self.planes.len()) != 0 {
            self.planes.push(vec![0; self.len]);
        }
        self.planes.iter_mut().zip(code.to_le_bytes()).for_each(|(plane, byte)| plane.push(byte));
        self.len += 1;
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        (0..self.len).map(|row| {
            self.planes.iter().rev().fold(0, |high, plane| high << 8 | u32::from(plane[row]))
        })
    }

    /// Each row's entry in a `table` that has one for each code.
    pub fn look_up<T: Copy>(&self, table: &[T]) -> Vec<T> {
        self.iter().map(|code| table[code as usize]).collect()
    }

    pub fn extend(&mut self, codes: impl Iterator<Item = u32>) {
        codes.for_each(|code| self.push(code));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_codes_survive_each_widening() {
        let all = [0, 0, 255, 1, 256, 7, 65_535, 65_536, 0, u32::MAX, 3];
        let mut codes = Codes::default();
        for (index, planes) in [0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 4].into_iter().enumerate() {
            codes.push(all[index]);
            assert_eq!(Vec::from_iter(codes.iter()), all[..=index]);
            assert_eq!(codes.planes.len(), planes);
        }
    }
}
