//! An MPU-6050's settings, and its samples in the units of the recordings.

use core::fmt;

use mpu6050_dmp::accel::{Accel, AccelFullScale};
use mpu6050_dmp::config::DigitalLowPassFilter;
use mpu6050_dmp::gyro::{Gyro, GyroFullScale};

pub const SAMPLES_A_SECOND: u32 = 50;
pub const ACCELERATION: AccelFullScale = AccelFullScale::G8;
pub const ROTATION: GyroFullScale = GyroFullScale::Deg2000;
/// It passes 21 Hz, which is under half of the rate.
pub const FILTER: DigitalLowPassFilter = DigitalLowPassFilter::Filter4;
pub const CHANNELS: [&str; 6] = ["ax", "ay", "az", "wx", "wy", "wz"];

/// In thousandths of a g and of a radian a second. Its text reads back as the very `f32` that the model gets.
#[derive(Clone, Copy)]
pub struct Sample([i32; 6]);

impl Sample {
    pub fn new((a, w): (Accel, Gyro)) -> Self {
        // There are 4,096 counts to a g, and 16.4 to a degree a second.
        let [ax, ay, az] = [a.x(), a.y(), a.z()].map(|count| i32::from(count) * 1000 / 4096);
        let [wx, wy, wz] = [w.x(), w.y(), w.z()].map(|count| i32::from(count) * 10_642 / 10_000);
        Self([ax, ay, az, wx, wy, wz])
    }

    pub fn readings(self) -> [f32; 6] {
        self.0.map(|thousandths| thousandths as f32 / 1000.0)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        CHANNELS.iter().zip(self.0).try_for_each(|(name, value)| {
            let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
            write!(f, " {name}:{sign}{}.{:03}", size / 1000, size % 1000)
        })
    }
}
