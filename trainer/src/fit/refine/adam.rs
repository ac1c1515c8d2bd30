//! Adam (Kingma and Ba, 2015), with the penalty on the values added to their gradient.

use crate::math::vectorised;

/// β₁ and β₂: how much of the gradient's first and second moments each step keeps.
const BETA1: f32 = 0.9;
const BETA2: f32 = 0.995;

/// One step.
pub struct Adam {
    pub step: usize,
    pub rate: f32,
    pub decay: f32,
}

impl Adam {
    pub fn apply(&self, values: &mut [f32], gradient: &[f32], [first, second]: [&mut [f32]; 2]) {
        let correction = |beta: f32| 1.0 - beta.powi(self.step.min(4000) as i32 + 1);
        let (rate, decay) = (self.rate * correction(BETA2).sqrt() / correction(BETA1), self.decay);
        vectorised(
            #[inline(always)]
            || {
                let entries = values.iter_mut().zip(gradient).zip(first).zip(second);
                for (((value, &slope), first), second) in entries {
                    // The constant keeps the square from becoming subnormal, which is slow.
                    let slope = slope + decay * *value + 1e-15;
                    *first += (1.0 - BETA1) * (slope - *first);
                    *second += (1.0 - BETA2) * (slope * slope - *second);
                    *value -= rate * *first / (second.sqrt() + 1e-8);
                }
            },
        );
    }
}
