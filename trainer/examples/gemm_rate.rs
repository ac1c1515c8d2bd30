//! Prints the best rate, in 10⁹ operations a second, of the trainer's f64 matrix product on one core.

use std::hint::black_box;
use std::time::Instant;

use nalgebra::DMatrix;

const SIZE: usize = 768;
const REPEATS: usize = 30;

fn main() {
    let a = DMatrix::from_fn(SIZE, SIZE, |i, j| ((i + 3 * j) as f64).sin());
    let mut out = DMatrix::zeros(SIZE, SIZE);
    let seconds = (0..REPEATS).map(|_| {
        let start = Instant::now();
        black_box(&mut out).gemm(1.0, &a, &a, 0.0);
        start.elapsed().as_secs_f64()
    });
    println!("{:.1}", 2.0 * (SIZE as f64).powi(3) / seconds.fold(f64::MAX, f64::min) / 1e9);
}
