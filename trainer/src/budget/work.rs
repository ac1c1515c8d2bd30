//! The work that a window's features take on a device, at the prices in the runtime's table.

use tinytwin_runtime::Window;
use tinytwin_runtime::internal::features::{
    Feature, Kind, Part, Price, Shared, Source, spectrum_size,
};

/// Something with a price.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// One feature.
    Own(Kind),
    /// What several features need.
    Shared(Shared),
}

impl Work {
    /// From the runtime's table.
    pub fn price(self) -> Price {
        match self {
            Self::Own(kind) => kind.about().price,
            Self::Shared(shared) => shared.price(),
        }
    }

    /// The instructions for one piece of `elements`, on the core in this column of the prices.
    pub fn instructions(self, elements: usize, column: usize) -> f64 {
        let Price { fixed, each } = self.price();
        f64::from(fixed[column]) + f64::from(each[column]) * elements as f64
    }
}

/// A piece of shared work on one source, at one level.
pub type Need = (Shared, u8);

/// What must be done to its source before `feature` is taken, each with its elements. The stream has
/// `length` samples.
pub fn needs(feature: &Feature, length: usize) -> Vec<(Need, usize)> {
    let loading = match feature.source {
        Source::Channel(_) => Shared::Channel,
        Source::Magnitude(_) => Shared::Magnitude,
        Source::Sum(..) | Source::Difference(..) => Shared::Pair,
    };
    let (level, len) = (feature.level, length >> feature.level);
    let mut needs = vec![((loading, 0), length)];
    needs.extend((1..=level).map(|level| ((Shared::Halving, level), length >> level)));
    let is_centred = matches!(feature.kind, Kind::Mean | Kind::Deviation | Kind::Crossings);
    if feature.kind.is_spectral()
        || feature.kind == Kind::Segment
        || is_centred && feature.part() == Part::WHOLE
    {
        needs.push(((Shared::Mean, level), len));
    }
    if feature.kind.is_spectral() {
        let points = spectrum_size(len);
        let butterflies = points / 2 * points.ilog2() as usize;
        needs.push(((Shared::Points, level), points));
        needs.push(((Shared::Transform, level), butterflies));
    }
    needs
}

/// The work that no other feature shares, with its elements.
pub fn own(feature: &Feature, length: usize) -> Vec<(Work, usize)> {
    // All that a mean reads is counted as shared work.
    let read = if feature.kind == Kind::Mean { 0 } else { feature.elements(length) };
    let mut work = vec![(Work::Own(feature.kind), read)];
    match feature.kind {
        Kind::Correlation => {
            let source = Source::Channel(feature.other());
            let other = Feature::of_part(source, feature.level, Kind::Rms, Part::WHOLE);
            let loading = needs(&other, length).into_iter();
            work.extend(loading.map(|((shared, _), elements)| (Work::Shared(shared), elements)));
        }
        // The whole signal's mean is shared, and a part's is not.
        Kind::Mean | Kind::Deviation | Kind::Crossings if feature.part() != Part::WHOLE => {
            work.push((Work::Shared(Shared::Mean), feature.elements(length)));
        }
        _ => {}
    }
    work
}

/// The samples of a hop that are not skipped.
pub fn read(window: &Window) -> usize {
    window.hop().div_ceil(window.stride())
}

/// Every piece of work in one hop of a model's stream, with its elements.
pub fn hop(window: &Window, mask: &[u8]) -> Vec<(Work, usize)> {
    let mut work = vec![(Work::Shared(Shared::Push), window.kept_channels()); read(window)];
    work.resize(window.hop(), (Work::Shared(Shared::Skip), 0));
    let (mut done, mut previous) = (Vec::new(), None::<Feature>);
    for feature in window.selected(mask) {
        match previous.replace(feature) {
            Some(last) if last.source != feature.source || last.level > feature.level => {
                done.clear()
            }
            Some(last) if last.kind == Kind::Correlation => {
                done.retain(|(shared, _)| !matches!(shared, Shared::Points | Shared::Transform));
            }
            _ => {}
        }
        for (need, elements) in needs(&feature, window.kept_length()) {
            if !done.contains(&need) {
                done.push(need);
                work.push((Work::Shared(need.0), elements));
            }
        }
        work.extend(own(&feature, window.kept_length()));
    }
    work
}
