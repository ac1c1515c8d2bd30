//! How often one prediction takes each of the runtime's steps, from features to an answer.

use tinytwin_runtime::format::{Arithmetic, Dimensions, Kernel, Message, Metric};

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
}

/// Each step with its count. A step may be listed more than once.
pub fn steps(model: &Model) -> Vec<(Step, f64)> {
    let message = model.message();
    let mut steps = evaluation(&message);
    if message.window.is_empty() && !message.mask.is_empty() {
        steps.push((Step::Gather, message.inputs as usize));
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
