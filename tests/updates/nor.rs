//! NOR flash that can lose power in the middle of a step, and fails the test if its rules are broken.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub write: usize,
    pub sector: usize,
    /// What the firmware writes at once.
    pub unit: usize,
    pub slot: usize,
}

impl Geometry {
    /// The slots have a sector of something else on each side.
    pub fn range(self) -> Range<usize> {
        self.sector..self.sector + 2 * self.slot
    }
}

/// What a write or an erase has done when the power goes.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    Nothing,
    FirstBytes,
    LastBytes,
    SomeBits,
    AllButOneBit,
    OneBit,
    Noise,
    Everything,
}

pub const TEARS: [Tear; 8] = {
    use Tear::*;
    [Nothing, FirstBytes, LastBytes, SomeBits, AllButOneBit, OneBit, Noise, Everything]
};

#[derive(Clone)]
pub struct Nor {
    pub geometry: Geometry,
    words: Vec<u32>,
    /// Whether each byte has been left alone since a whole erase.
    is_fresh: Vec<bool>,
    /// Whether a cut has left each byte so that reading it faults. That needs writes of eight bytes or more.
    pub is_torn: Vec<bool>,
    /// Writes and erases so far.
    pub steps: usize,
    /// The step at which the power goes. Every later one fails.
    pub cut: Option<(usize, Tear)>,
    /// A byte that silently keeps its ones.
    pub stuck: Option<usize>,
}

impl Nor {
    /// Its bytes all read as `fill`, but have yet to be erased.
    pub fn new(geometry: Geometry, fill: u8) -> Self {
        let len = geometry.range().end + geometry.sector;
        let (words, is_fresh) = (vec![u32::from_ne_bytes([fill; 4]); len / 4], vec![false; len]);
        Self {
            geometry,
            words,
            is_fresh,
            is_torn: vec![false; len],
            steps: 0,
            cut: None,
            stuck: None,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words)
    }

    pub fn slot(&self, index: usize) -> &[u8] {
        &self.bytes()[self.geometry.range()][index * self.geometry.slot..][..self.geometry.slot]
    }

    pub fn faults(&self, at: u32, len: usize) -> bool {
        self.is_torn[at as usize..][..len].contains(&true)
    }

    pub fn erase(&mut self, at: usize) -> bool {
        let sector = self.geometry.sector;
        assert!(at.is_multiple_of(sector));
        let is_done = self.step(at, vec![0xFF; sector]);
        self.is_fresh[at..][..sector].fill(is_done);
        is_done
    }

    pub fn write(&mut self, at: usize, bytes: &[u8]) -> bool {
        let write = self.geometry.write;
        assert!(at.is_multiple_of(write) && bytes.len().is_multiple_of(write));
        let fresh = &mut self.is_fresh[at..][..bytes.len()];
        assert!(fresh.iter().all(|&is_fresh| is_fresh), "{at:#x} is written without an erase");
        fresh.fill(false);
        let kept = |(at, &byte)| if self.stuck == Some(at) { 0xFF } else { byte };
        self.step(at, (at..).zip(bytes).map(kept).collect())
    }

    fn step(&mut self, at: usize, goal: Vec<u8>) -> bool {
        let range = self.geometry.range();
        assert!(range.start <= at && at + goal.len() <= range.end, "{at:#x} is outside the slots");
        let step = self.steps;
        self.steps += 1;
        let tear = match self.cut {
            Some((cut, _)) if step > cut => return false,
            Some((cut, tear)) if step == cut => Some(tear),
            _ => None,
        };
        if !matches!(tear, Some(Tear::Nothing)) {
            let is_torn =
                self.geometry.write >= 8 && !matches!(tear, None | Some(Tear::Everything));
            self.is_torn[at..][..goal.len()].fill(is_torn);
        }
        let cells = &mut self.bytes_mut()[at..][..goal.len()];
        let mut random = Xoshiro256PlusPlus::seed_from_u64(step as u64);
        let changing = Vec::from_iter((0..goal.len()).filter(|&at| cells[at] != goal[at]));
        let edge = changing.get(random.random_range(..changing.len().max(1))).map_or(0, |&at| at);
        for (at, (cell, goal)) in cells.iter_mut().zip(goal).enumerate() {
            let change = *cell ^ goal;
            let one_bit = if at == edge { change & change.wrapping_neg() } else { 0 };
            *cell ^= match tear.unwrap_or(Tear::Everything) {
                Tear::FirstBytes if at < edge => change,
                Tear::LastBytes if at > edge => change,
                Tear::Nothing | Tear::FirstBytes | Tear::LastBytes => 0,
                Tear::SomeBits => change & random.random::<u8>(),
                Tear::AllButOneBit => change ^ one_bit,
                Tear::OneBit => one_bit,
                Tear::Noise => random.random(),
                Tear::Everything => change,
            };
        }
        tear.is_none()
    }
}
