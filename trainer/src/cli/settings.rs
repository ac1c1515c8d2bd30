//! The flags that set [`Params`].

pub use crate::Task;
use crate::cost::Board;
use crate::{Kernel, Method, Params, Precision, Preset, Scale};
use anyhow::bail;
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Usage;

const FIXING: &str = "Fixing a choice (otherwise it is searched)";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum KernelName {
    #[value(alias = "rbf")]
    Gaussian,
    Linear,
    #[value(alias = "poly")]
    Polynomial,
}

/// A flag that takes one of a few words, in any letter case.
fn one_of<T: Clone + Send + Sync + 'static>(
    words: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words.iter().map(|(word, _)| word)).map(|given| {
        words
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(&given))
            .expect("clap has checked it")
            .1
            .clone()
    })
}

fn task() -> impl TypedValueParser<Value = Task> {
    PossibleValuesParser::new(Task::ALL.iter().map(|task| task.name())).map(|given| {
        let is_given = |task: &&Task| task.name().eq_ignore_ascii_case(&given);
        *Task::ALL.iter().find(is_given).expect("clap has checked it")
    })
}

const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];

/// The settings that `train` and `audit` share.
#[derive(clap::Args)]
pub struct Common {
    /// Whether the label is a class, a number to estimate, or marks events to find in a stream.
    /// With "anomaly" there is none, and all the data is normal
    #[arg(long, default_value = "classification", ignore_case = true, value_parser = task())]
    pub task: Task,

    /// "balanced" makes every class count the same, however few its rows
    #[arg(long, value_name = "WEIGHT", ignore_case = true, value_parser = one_of(&[("none", false), ("balanced", true)]))]
    class_weight: Option<bool>,

    /// The same seed, data and machine give the same result
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,

    /// The most memory that the fit's matrices may take [default: 4GB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<u64>,
}

impl Common {
    pub fn params(&self) -> Params {
        let mut params = Params::default();
        (params.seed, params.balanced) = (self.seed, self.class_weight == Some(true));
        params.max_memory = self.max_memory;
        params
    }
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Settings {
    /// The most that the whole file may take, such as 900 or 4KB (1 KB = 1024 bytes)
    /// [default: the smallest model up to 16 KB that is as good as any; for anomalies, 4KB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    budget: Option<u64>,

    /// The most instructions for one prediction, with all the pushes of its hop, such as 20000 or 20k
    #[arg(long, value_name = "N", value_parser = count)]
    instructions: Option<u64>,

    /// The most RAM for buffers, stream and stack together, such as 1KB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    ram: Option<u64>,

    /// The core that instructions and RAM are counted on
    #[arg(long, default_value = "m4f", ignore_case = true)]
    core: Board,

    /// Print accuracy against bytes and instructions
    #[arg(long)]
    sweep: bool,

    #[command(flatten)]
    pub common: Common,

    /// Integer models are smaller, and need no FPU [default: int]
    #[arg(long, ignore_case = true, value_parser = one_of(&[("int", Precision::Int), ("f32", Precision::F32)]))]
    precision: Option<Precision>,

    /// The share of familiar input that may be called unknown or an anomaly, such as 0.05 or 5% [default: 1%]
    #[arg(long, value_name = "RATE", value_parser = share)]
    false_reject: Option<f64>,

    /// With --task events, how many false alarms are as bad as one miss. Raise it to miss fewer [default: 1]
    #[arg(long, value_name = "X")]
    miss_cost: Option<f64>,

    /// Tune a table's model for learning on the device, as is always done for windows
    #[arg(long)]
    learner: bool,

    /// "paper" is Algorithm 1 of Zhou et al. (2023) and nothing else [default: compact]
    #[arg(long, ignore_case = true, value_parser = one_of(&[("compact", Preset::Compact), ("paper", Preset::Paper)]))]
    preset: Option<Preset>,

    /// Fit one of the papers' models, as --preset paper does. All but the two that start with "sr-"
    /// keep every row as a basis vector, unless --rank or --budget is given
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of(Method::NAMED))]
    method: Option<Method>,

    /// How features are scaled
    #[arg(long, help_heading = FIXING, ignore_case = true, value_parser = one_of(&[
        ("standard", Scale::Standard), ("robust", Scale::Robust), ("range", Scale::Range), ("none", Scale::None),
    ]))]
    scale: Option<Scale>,

    /// Use only the N most useful features
    #[arg(long, value_name = "N", help_heading = FIXING)]
    features: Option<usize>,

    /// Project the features to N dimensions; 0 for no projection
    #[arg(long, value_name = "N", help_heading = FIXING)]
    projection: Option<usize>,

    /// The number of basis vectors
    #[arg(long, value_name = "N", help_heading = FIXING)]
    rank: Option<usize>,

    /// Linear and polynomial kernels need --preset paper or --method
    #[arg(long, default_value = "gaussian", help_heading = FIXING, ignore_case = true)]
    kernel: KernelName,

    /// The polynomial kernel's degree [default: 3]
    #[arg(long, value_name = "N", help_heading = FIXING)]
    degree: Option<u8>,

    /// The kernel's γ, on scaled features
    #[arg(long, value_name = "X", help_heading = FIXING)]
    gamma: Option<f64>,

    /// The weight of the other class's loss on the first axis; an LS-SVM's C
    #[arg(long, value_name = "X", help_heading = FIXING)]
    c1: Option<f64>,

    /// The same on the second axis [default: c1]
    #[arg(long, value_name = "X", help_heading = FIXING)]
    c2: Option<f64>,

    /// The penalty on the first axis's norm
    #[arg(long, value_name = "X", help_heading = FIXING)]
    c3: Option<f64>,

    /// The same on the second axis [default: c3]
    #[arg(long, value_name = "X", help_heading = FIXING)]
    c4: Option<f64>,

    /// Where the loss is truncated; "inf" for nowhere. In regression, in the label's units
    #[arg(long, value_name = "X", help_heading = FIXING)]
    tau: Option<f64>,

    /// The truncation stops at a change below this [default: 0.01]
    #[arg(long, value_name = "X", help_heading = FIXING)]
    tol: Option<f64>,

    /// Choose basis vectors with the labels, or greedily as the paper does
    #[arg(long, help_heading = FIXING, ignore_case = true, value_parser = one_of(&[("guided", true), ("greedy", false)]))]
    pivots: Option<bool>,

    /// Discount rows whose labels look wrong
    #[arg(long, value_name = "SWITCH", help_heading = FIXING, ignore_case = true, value_parser = one_of(SWITCH))]
    robust: Option<bool>,

    /// Refine basis, metric and coefficients by gradient descent
    #[arg(long, value_name = "SWITCH", help_heading = FIXING, ignore_case = true, value_parser = one_of(SWITCH))]
    refine: Option<bool>,

    /// Fold each class's two axes into one, when there are more than two classes
    #[arg(long, value_name = "SWITCH", help_heading = FIXING, ignore_case = true, value_parser = one_of(SWITCH))]
    fold: Option<bool>,

    /// The width of an integer model's coefficients
    #[arg(long, value_name = "BITS", help_heading = FIXING, value_parser = one_of(&[("8", false), ("16", true)]))]
    coefficient_bits: Option<bool>,

    /// Refinement's penalty on the coefficients
    #[arg(long, value_name = "X", help_heading = FIXING)]
    decay: Option<f64>,

    /// The noise that refinement adds to features, in units of their scale
    #[arg(long, value_name = "X", help_heading = FIXING)]
    jitter: Option<f64>,

    /// The noise that it adds along the differences between groups, in units of those
    #[arg(long, value_name = "X", help_heading = FIXING)]
    drift: Option<f64>,

    /// The number of refinement steps
    #[arg(long, value_name = "N", help_heading = FIXING)]
    steps: Option<usize>,
}

impl Settings {
    pub fn params(&self) -> anyhow::Result<Params> {
        let mut params = self.common.params();
        params.kernel = match (self.kernel, self.degree) {
            (KernelName::Polynomial, degree) => Kernel::Polynomial { degree: degree.unwrap_or(3) },
            (_, Some(_)) => bail!(Usage("--degree needs --kernel polynomial".into())),
            (KernelName::Gaussian, None) => Kernel::Gaussian,
            (KernelName::Linear, None) => Kernel::Linear,
        };
        if self.method.is_some() && self.preset == Some(Preset::Compact) {
            bail!(Usage("--method does not go with --preset compact".into()));
        }
        params.preset = self.preset.unwrap_or_default();
        params.method = self.method;
        params.budget = self.budget.map(|bytes| bytes.min(u32::MAX.into()) as usize);
        params.ram = self.ram.map(|bytes| bytes.min(u32::MAX.into()) as usize);
        (params.instructions, params.core) = (self.instructions, self.core);
        (params.sweep, params.false_rejection) = (self.sweep, self.false_reject);
        (params.precision, params.wide_coefficients) = (self.precision, self.coefficient_bits);
        (params.scale, params.features, params.projection) =
            (self.scale, self.features, self.projection);
        (params.rank, params.gamma, params.guided) = (self.rank, self.gamma, self.pivots);
        (params.c1, params.c2, params.c3, params.c4) = (self.c1, self.c2, self.c3, self.c4);
        (params.tau, params.tolerance, params.robust) = (self.tau, self.tol, self.robust);
        (params.refine, params.fold) = (self.refine, self.fold);
        (params.decay, params.jitter, params.steps) = (self.decay, self.jitter, self.steps);
        params.learner = self.learner;
        (params.drift, params.miss_cost) = (self.drift, self.miss_cost);
        params.check()?;
        Ok(params)
    }
}

/// Bytes, from a number with an optional unit. Units are powers of 1024, with or without the "i".
fn size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_lowercase();
    let number = lower.trim_end_matches(char::is_alphabetic);
    let power = match &lower[number.len()..] {
        "" | "b" | "bytes" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * f64::from(1 << power)) as u64),
        _ => Err("give a size such as 900, 4KB or 1.5MB".into()),
    }
}

/// A number, perhaps of thousands (k) or millions (M).
fn count(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_lowercase().replace('_', "");
    let scaled = [('k', 1e3), ('m', 1e6)]
        .into_iter()
        .find_map(|(unit, by)| Some((lower.strip_suffix(unit)?, by)));
    let (number, by) = scaled.unwrap_or((&lower, 1.0));
    match number.trim().parse::<f64>().map(|number| number * by) {
        // 20.000 may be twenty or twenty thousand.
        Ok(count)
            if count >= 0.0
                && count.is_finite()
                && (by > 1.0 || !number.contains('.') || number.contains('e')) =>
        {
            Ok(count.round() as u64)
        }
        _ => Err("give a whole number such as 20000, 20k or 1.5M".into()),
    }
}

fn share(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| Ok(percent.trim().parse::<f64>()? / 100.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_as_people_type_them() {
        for (text, number) in [
            ("20000", 20_000),
            ("20k", 20_000),
            ("2.5 K", 2500),
            ("1M", 1_000_000),
            ("20_000", 20_000),
            ("2e4", 20_000),
        ] {
            assert_eq!(count(text), Ok(number));
        }
        assert!(
            ["", "k", "-1", "20KB", "nan", "inf", "20.000", "20,000"]
                .iter()
                .all(|text| count(text).is_err())
        );
    }

    #[test]
    fn sizes_as_people_type_them() {
        for (text, bytes) in [
            ("900", 900),
            ("4KB", 4096),
            ("4 kb", 4096),
            ("1.5KiB", 1536),
            ("2M", 2 << 20),
            ("512B", 512),
        ] {
            assert_eq!(size(text), Ok(bytes));
        }
        assert!(["", "KB", "-1", "4XB", "nan", "1,5KB"].iter().all(|text| size(text).is_err()));
    }
}
