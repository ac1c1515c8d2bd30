//! What training returns.

use std::fmt;

use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use crate::budget::{Estimate, estimate};
use crate::diagnostic::Setting;
use crate::diagnostic::text::{listed, quoted};
use crate::metrics::Metrics;
use crate::model::Model;
use crate::search::{AccuracyEstimate, AdaptationResult};
use crate::settings::{Budget, Core};

/// A trained model, and what is known about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FitResult {
    /// The model, fitted on all rows.
    pub model: Model,
    /// How the same recipe did, encoded, on rows held out from it. The recipe was chosen on those
    /// rows, so this is a little optimistic: quote `outlook`.
    pub validation: Metrics,
    /// What to expect on new data. `None` if no rows could be held out.
    pub estimate: Option<AccuracyEstimate>,
    /// What a device's learner does for a new group. `None` unless groups were named, and the model
    /// takes windows or was trained for a learner.
    pub adaptation: Option<AdaptationResult>,
    /// Each setting that was used, as the flag and the value that would fix it.
    pub choices: Vec<(Setting, String)>,
    /// What the user should know.
    pub warnings: Vec<crate::diagnostic::Diagnostic>,
    /// The changes that made copies of windows worth learning from, in words.
    pub augmentations: Vec<&'static str>,
    /// The core that `sizes` are counted on.
    pub core: Core,
    /// The limits that it was trained within.
    pub(crate) budget: Budget,
    /// Validation at each size that was tried, smallest first.
    pub sizes: Vec<SweepPoint>,
}

/// A model that the search tried: what it takes, and how it validated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepPoint {
    /// Of the whole file.
    pub bytes: usize,
    /// As [`Estimate::instructions`](crate::budget::Estimate::instructions) counts them.
    pub instructions: u64,
    /// Buffers, stream and stack.
    pub ram_bytes: usize,
    /// On held-out rows.
    pub performance: Metrics,
}

impl FitResult {
    pub(super) fn add_size(&mut self, model: &Model, performance: Metrics) {
        let Estimate { instructions, ram_bytes, .. } = estimate(model, self.core);
        let bytes = model.as_bytes().len();
        let at = self.sizes.partition_point(|size| size.bytes <= bytes);
        self.sizes.insert(at, SweepPoint { bytes, instructions, ram_bytes, performance });
    }
}

/// Something about a trained model that deserves a look.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The model gives this class to none of its training rows.
    NeverPredicted {
        /// The class's name.
        class: String,
        /// Whether classes were already weighted equally.
        balanced: bool,
    },
    /// Rounding changed the answers.
    StoredModelDiffers {
        /// The share of training rows on which the stored model and the f64 fit disagree.
        share: f64,
    },
    /// No rows could be held out.
    NotValidated,
    /// A feature's variation is nearly lost in 32-bit floating point.
    NearResolution {
        /// Its position among the features, from 0.
        feature: usize,
    },
    /// No sample had the background's label, so stillness was made up to stand in for it.
    NoBackground {
        /// That label.
        name: String,
    },
    /// Some of the normal data was so unlike the rest that the model takes it for anomalies.
    SetAside {
        /// Its share of the rows.
        share: f64,
    },
    /// An anomaly model has no room for every feature.
    Unwatched {
        /// Those that it watches.
        watched: usize,
        /// Those that there are.
        all: usize,
    },
    /// Some columns of the normal data have one value throughout.
    NeverChanged {
        /// Their names, or their positions from 1.
        names: Vec<String>,
    },
    /// A setting was given that another, or the data, leaves nothing to do.
    Ignored {
        /// The setting, spelled as its flag.
        name: Setting,
        /// What it does not go with.
        cause: String,
    },
}

impl From<Warning> for crate::diagnostic::Diagnostic {
    fn from(warning: Warning) -> Self {
        Self::warning(warning.to_string())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverPredicted { class, balanced } => {
                let remedy = if *balanced { format!("a larger {}", Setting::BUDGET) } else { format!("{} balanced", Setting::CLASS_WEIGHT) };
                write!(f, "class {} is never predicted; record more of it, or try {remedy}", quoted(class))
            }
            Self::StoredModelDiffers { share } => write!(
                f,
                "the stored model disagrees with the f64 fit on {:.1}% of training rows, because its coefficients are large and cancel; raise {} or {}",
                100.0 * share, Setting::C3, Setting::GAMMA
            ),
            Self::NoBackground { name } => write!(
                f,
                "nothing is labelled {}, so the model has seen only events and made-up stillness, and will take most other movement for an event; add a recording of ordinary use with that label, or name yours with --background",
                quoted(name)
            ),
            Self::SetAside { share } => write!(
                f,
                "{:.2}% of the data is far from the rest and was set aside, so the like will be called anomalies; audit {} anomaly lists it, and {} off learns it as normal",
                100.0 * share, Setting::TASK, Setting::ROBUST
            ),
            Self::Unwatched { watched, all } => write!(
                f,
                "the model watches {watched} of the {all} features, and misses a fault that shows only in the others; it can watch up to {MAX_INT_DIMS}, if the budgets allow"
            ),
            Self::NeverChanged { names } => write!(
                f,
                "nothing changed in column {}, so any change there is an anomaly; leave out a column that may change harmlessly",
                listed(names.iter().map(|name| quoted(name)), 5)
            ),
            Self::Ignored { name, cause } => write!(f, "{name} is ignored {cause}"),
            Self::NotValidated => f.write_str("no class has a second row or group to hold out, so the model could not be validated"),
            Self::NearResolution { feature } => write!(
                f,
                "feature {} varies only in its seventh digit, which a 32-bit float barely holds; subtract its offset before logging it",
                feature + 1
            ),
        }
    }
}

/// A setting's value, short enough to read and exact enough to pass back as a flag.
pub(super) fn figure(value: f64) -> String {
    format!("{value:.5e}").parse::<f64>().unwrap_or(value).to_string()
}
