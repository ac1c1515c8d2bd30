//! Spellings: of the labels in a column, and of the names of columns.

use std::collections::HashMap;

use super::codes::Codes;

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
