//! Adam (Kingma and Ba, 2015), with the penalty on the values added to their gradient.

use crate::math::vectorised;

/// One step.
pub struct Adam {
    pub step: usize,
    pub rate: f32,
    pub decay: f32,
}

impl Adam {
    const MEMORY: [f32; 2] = [0.9, 0.995];

    pub fn apply(
        &self,
        values: &mut [f32],
        gradient: &[f32],
        first: &mut [f32],
        second: &mut [f32],
    ) {
        let [seen_first, seen_second] =
            Self::MEMORY.map(|memory| 1.0 - memory.powi(self.step.min(4000) as i32 + 1));
        let (rate, decay) = (self.rate * seen_second.sqrt() / seen_first, self.decay);
        vectorised(
            #[inline(always)]
            || {
                for (((value, &slope), first), second) in
                    values.iter_mut().zip(gradient).zip(first).zip(second)
                {
                    // The constant keeps the square from becoming subnormal, which is slow.
                    let slope = slope + decay * *value + 1e-15;
                    *first += (1.0 - Self::MEMORY[0]) * (slope - *first);
                    *second += (1.0 - Self::MEMORY[1]) * (slope * slope - *second);
                    *value -= rate * *first / (second.sqrt() + 1e-8);
                }
            },
        );
    }
}
