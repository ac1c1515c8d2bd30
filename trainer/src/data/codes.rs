//! A whole number for each row of a long file, in as few bytes as the largest needs.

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
}

impl Extend<u32> for Codes {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, codes: I) {
        codes.into_iter().for_each(|code| self.push(code));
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
