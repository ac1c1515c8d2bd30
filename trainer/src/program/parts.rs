//! The pieces of the runtimes' code that a program needs.

use std::collections::BTreeSet;

use tinytwin_runtime::internal::KERNEL_BLOCK;
use tinytwin_runtime::internal::features::{Feature, KINDS, Kind, Source};
use tinytwin_runtime::internal::format::{Arithmetic, Head, Metric};

use super::{Filtering, Program, Step};

/// Code that only some models link. In capitals, its name follows `TT_HAS_` in the C runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`Program::parts` defines each")]
pub enum Part {
    Rows,
    Window,
    Gains,
    Mask,
    Limits,
    Probes,
    Sound,
    Filters,
    Separable,
    List,
    Magnitudes,
    Pairs,
    Levels,
    Statistics,
    Means,
    Spectrum,
    Taps,
    Measure(Kind),
    Edges,
    Int,
    F32,
    Projection,
    Blocks,
    Classes,
    Value,
    Anomaly,
    Learnt,
    Events,
}

impl Part {
    /// Every part.
    pub fn all() -> impl Iterator<Item = Self> {
        use Part::*;
        let front = [
            Rows, Window, Gains, Mask, Limits, Probes, Sound, Filters, Separable, List, Magnitudes,
            Pairs, Levels, Statistics, Means, Spectrum, Taps,
        ];
        let back = [Edges, Int, F32, Projection, Blocks, Classes, Value, Anomaly, Learnt, Events];
        front.into_iter().chain(KINDS.map(|about| Measure(about.kind))).chain(back)
    }

    /// Those that computing a feature takes.
    pub fn of(feature: &Feature) -> impl Iterator<Item = Self> + use<> {
        use Kind::*;
        let Feature { source, level, kind, .. } = *feature;
        only([
            (Self::List, true),
            (Self::Measure(kind), true),
            (Self::Magnitudes, matches!(source, Source::Magnitude(_))),
            (Self::Pairs, matches!(source, Source::Sum(..) | Source::Difference(..))),
            (Self::Levels, level > 0),
            (Self::Statistics, kind <= Segment),
            (
                Self::Means,
                matches!(
                    kind,
                    Mean | Deviation | Crossings | Segment | Centroid | Band | Correlation
                ),
            ),
            (Self::Spectrum, kind.is_spectral()),
            (Self::Taps, matches!(kind, Share | Excess)),
        ])
    }
}

fn only<const N: usize>(parts: [(Part, bool); N]) -> impl Iterator<Item = Part> {
    parts.into_iter().filter_map(|(part, is_needed)| is_needed.then_some(part))
}

impl Program {
    /// The code that its steps run.
    pub fn parts(&self) -> BTreeSet<Part> {
        let mut parts = BTreeSet::new();
        for step in &self.steps {
            match step {
                Step::Sample(_) => parts.extend([Part::Window]),
                Step::ScaleCounts(_) => parts.extend([Part::Gains]),
                Step::Select { mask, .. } => {
                    parts.extend(only([(Part::Rows, true), (Part::Mask, !mask.is_empty())]))
                }
                Step::CheckRange { channels: 0, .. } => parts.extend([Part::Limits]),
                Step::CheckRange { .. } => parts.extend([Part::Probes]),
                Step::Hear(_) => parts.extend([Part::Sound]),
                Step::Filter(Filtering { layers, .. }) => parts.extend(only([
                    (Part::Filters, true),
                    (Part::Separable, layers.iter().any(|(header, _)| header.is_separable)),
                ])),
                Step::Measure { features, .. } => parts.extend(features.iter().flat_map(Part::of)),
                Step::Hold { .. } => parts.extend([Part::Edges]),
                Step::Kernels { dimensions, arithmetic, .. } => {
                    let is_int = matches!(arithmetic, Arithmetic::Int(_));
                    parts.extend(only([
                        (Part::Int, is_int),
                        (Part::F32, !is_int),
                        (Part::Projection, dimensions.metric == Metric::Projection),
                        (Part::Blocks, is_int && dimensions.rank > KERNEL_BLOCK),
                    ]));
                }
                Step::ScoreAnomalies(_) => parts.extend([Part::Anomaly]),
                Step::Answer(answer) if matches!(answer.head, Head::Regression { .. }) => {
                    parts.extend([Part::Value])
                }
                Step::Answer(_) => parts.extend([Part::Classes]),
                Step::Recall { .. } => parts.extend([Part::Learnt]),
                Step::FindEvents(_) => parts.extend([Part::Events]),
                Step::SelfTest { .. } => {}
            }
        }
        parts
    }
}
