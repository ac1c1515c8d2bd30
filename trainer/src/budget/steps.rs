//! How often one prediction takes each of the runtime's steps.

use tinytwin_runtime::Window;
use tinytwin_runtime::features::{CORRELATED, PER_SIGNAL};
use tinytwin_runtime::format::{Arithmetic, Dimensions, Kernel, Mask, Message, Metric};

use crate::Model;

/// Kernel values that an integer model computes at once.
const BLOCK: usize = 48;

/// A piece of work whose cost is about constant on a given core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`steps` defines each")]
pub enum Step {
    Gather,
    Score,
    IntCall,
    IntInput,
    IntOwnShift,
    IntCoordinate,
    IntRow,
    IntProduct,
    IntProductGroup,
    IntKernel,
    IntLongKernel,
    IntGap,
    IntGapGroup,
    FloatCall,
    FloatInput,
    FloatOutput,
    FloatProduct,
    FloatKernel,
    FloatExponential,
    FloatGap,
    FloatLoneGap,
    FloatPower,
    FloatCoefficient,
    Catalogued,
    Sample,
    Magnitude,
    Squared,
    Scanned,
    Stepped,
    Logarithm,
    Point,
    Butterfly,
    Correlated,
}

/// Each step with its count. A step may be listed more than once.
pub fn steps(model: &Model) -> Vec<(Step, f64)> {
    let message = model.message();
    let mut steps = evaluation(&message);
    match model.runtime().window() {
        Some(window) => steps.extend(window_features(&message, window)),
        None if message.mask.is_empty() => {}
        None => steps.push((Step::Gather, message.inputs as usize)),
    }
    steps.into_iter().map(|(step, count)| (step, count as f64)).collect()
}

fn evaluation(message: &Message) -> Vec<(Step, usize)> {
    let Dimensions { used, dims, rank, outputs, metric } = message.dimensions();
    let projected = usize::from(metric == Metric::Projection);
    let mut steps = vec![(Step::Score, outputs)];
    match message.arithmetic {
        Arithmetic::Int(layout) => {
            let sums = outputs * usize::from(layout.coefficient_bytes);
            steps.extend([
                (Step::IntCall, 1),
                (Step::IntInput, used),
                (Step::IntOwnShift, used * usize::from(layout.own_shifts)),
                (Step::IntCoordinate, dims),
                (Step::IntKernel, rank),
                (Step::IntLongKernel, if dims > 16 { rank } else { 0 }),
                (Step::IntGap, rank * dims),
                (Step::IntGapGroup, rank * dims.div_ceil(4)),
            ]);
            for (rows, columns) in [(projected * dims, used), (sums, rank)] {
                steps.extend([
                    (Step::IntRow, rows * columns.div_ceil(BLOCK)),
                    (Step::IntProduct, rows * columns),
                    (Step::IntProductGroup, rows * columns.div_ceil(4)),
                ]);
            }
        }
        Arithmetic::Float(layout) => {
            steps.extend([
                (Step::FloatCall, 1),
                (Step::FloatInput, used),
                (Step::FloatOutput, outputs),
                (Step::FloatProduct, projected * dims * used),
                (Step::FloatKernel, rank),
                (Step::FloatCoefficient, rank * outputs),
            ]);
            steps.extend(match layout.kernel {
                Kernel::Gaussian => vec![
                    (Step::FloatExponential, rank),
                    (Step::FloatGap, rank * dims),
                    (Step::FloatLoneGap, rank * (dims % 4)),
                ],
                Kernel::Linear => vec![(Step::FloatProduct, rank * dims)],
                Kernel::Polynomial { degree } => vec![
                    (Step::FloatProduct, rank * dims),
                    (Step::FloatPower, rank * usize::from(degree)),
                ],
            });
        }
    }
    steps
}

/// The places within a signal are those of the catalogue in `docs/windows.md`.
fn window_features(message: &Message, window: Window) -> Vec<(Step, usize)> {
    let (length, channels) = (window.length(), window.channels());
    let points = length.next_power_of_two().max(32);
    let signals = channels + window.groups().len();
    let used = |inputs| Mask(message.mask).used(inputs).count();
    let mut steps = Vec::new();
    for signal in 0..signals {
        let first = signal * PER_SIGNAL;
        let count = |from, to| used(first + from..first + to);
        if count(0, PER_SIGNAL) == 0 {
            continue;
        }
        let spectrum = count(11, PER_SIGNAL).min(1);
        steps.extend([
            (Step::Catalogued, 11 + spectrum * (PER_SIGNAL - 11)),
            (if signal < channels { Step::Sample } else { Step::Magnitude }, length),
            (Step::Squared, length * count(1, 3) + points / 2 * count(11, 12)),
            (Step::Scanned, length * count(3, 5) + length / 4 * count(7, 11)),
            (Step::Stepped, length * count(5, 7)),
            (Step::Logarithm, count(1, 3) + count(5, 6) + count(11, 12) + count(11, PER_SIGNAL)),
            (Step::Point, spectrum * points),
            (Step::Butterfly, spectrum * points / 2 * points.ilog2() as usize),
        ]);
    }
    let correlated = channels.min(CORRELATED);
    let pairs = used(signals * PER_SIGNAL..window.catalogue_len());
    steps.extend([
        (Step::Catalogued, correlated * (correlated - 1) / 2),
        (Step::Correlated, length * pairs),
        (Step::Logarithm, 2 * pairs),
    ]);
    steps
}
