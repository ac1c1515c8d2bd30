//! What one count of each channel's sensor is worth, so that firmware can push its integers as they are.

use std::str::FromStr;

use tinytwin_runtime::internal::features::{Gain, OFFSET_BITS, SAMPLE_LIMIT};

use super::{Program, Step};
use crate::diagnostic::{Setting, SettingError};

/// A gain counts in steps of 2 to minus this power.
const FRACTION_BITS: i32 = 32;
/// With less than this for a count, 24 bits of counts would span few of a sample's steps.
const LEAST_GAIN: f64 = 1.0 / (1 << 20) as f64;

/// One scale for all channels, or one for each, in the recordings' units.
#[derive(Clone, Debug, PartialEq)]
pub struct Scales(Vec<f32>);

impl FromStr for Scales {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let scale = |entry: &str| {
            let (above, below) = entry.split_once('/').unwrap_or((entry, "1"));
            let scale =
                (above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?) as f32;
            (scale.is_normal() && scale > 0.0).then_some(scale)
        };
        let scales: Option<_> = text.split(',').map(scale).collect();
        scales.map(Self).ok_or(
            "give what one count is worth, such as 1/16384 or 0.061, with commas between channels",
        )
    }
}

impl Program {
    /// Takes integer readings as counts. Returns each channel's scale, as exactly as a device holds it.
    pub fn scale_counts(&mut self, scales: &Scales) -> Result<Vec<f32>, SettingError> {
        let problem = "goes only with a model of windows; for a model of rows, convert the counts in firmware, or train on them";
        let sampling =
            self.sampling().ok_or(Setting::COUNT_SCALE.refused::<SettingError>(problem))?;
        let (given, channels) = (scales.0.len(), sampling.shifts.len());
        let problem = format!(
            "has {given} values; give one, or one for each of the model's {channels} channels"
        );
        Setting::COUNT_SCALE.refuse_if(given != 1 && given != channels, problem)?;

        let (shifts, kept) =
            (&self.constants[sampling.shifts.clone()], &self.constants[sampling.kept.clone()]);
        let offsets = self.constants[sampling.offsets.clone()].as_chunks().0;
        let (mut gains, mut held) = (Vec::new(), Vec::new());
        for (channel, (&shift, &scale)) in shifts.iter().zip(scales.0.iter().cycle()).enumerate() {
            let steps = f64::from(shift as i8).exp2();
            let offset = offsets.get(channel).map_or(0, |&bytes| i16::from_le_bytes(bytes));
            // From here on, a sample saturates.
            let reach = f64::from((i32::from(offset).abs() << OFFSET_BITS) + SAMPLE_LIMIT + 1);
            let (gain, possible) = (f64::from(scale) * steps, LEAST_GAIN..=f64::from(SAMPLE_LIMIT));
            let (number, most) = (channel + 1, reach / steps);
            let problem = format!(
                "cannot be {scale} for channel {number}, whose readings stay below {most}; give what one count is worth in the recordings' units, such as 1/16384 for 16,384 counts a g"
            );
            Setting::COUNT_SCALE.refuse_if(
                (channels == 1 || kept.contains(&(channel as u8))) && !possible.contains(&gain),
                problem,
            )?;
            let fixed = (gain * f64::from(FRACTION_BITS).exp2()).round();
            let gain = fixed / f64::from(FRACTION_BITS).exp2();
            let (fixed, most) = (fixed as u64, (reach / gain).ceil() as u32);
            gains.push(Gain {
                whole: (fixed >> FRACTION_BITS) as u32,
                fraction: fixed as u32,
                most,
            });
            held.push((gain / steps) as f32);
        }
        self.steps.insert(1, Step::ScaleCounts(gains));
        Ok(held)
    }
}
