//! The features that an anomaly model watches. With no labels to choose by, every channel gets the same.

use tinytwin_runtime::internal::features::{
    Feature, Kind, MAX_HALVINGS, MAX_STRIDE, Part, Source, spectrum_size,
};
use tinytwin_runtime::internal::format::MAX_INT_DIMS;

use crate::front::listed::{Decimation, Listed, pool};
use crate::front::sampling::Sampling;

const CHEAPEST: [Kind; 2] = [Kind::Mean, Kind::Deviation];
const STATISTICS: [Kind; 3] = [Kind::Mean, Kind::Deviation, Kind::Crossings];
/// The spectrum is cut into one of these numbers of bands, of three bins or more on average.
const BANDS: [usize; 5] = [32, 16, 8, 6, 4];

/// The front ends to choose from. The rich ones come first, starting with the one that sees most. The
/// plain ones have only a mean and a spread, from the highest rate to the lowest, and with many channels
/// they have more features than a model can.
pub fn rich_and_plain(sampling: &Sampling, is_sound: bool) -> (Vec<Listed>, Vec<Listed>) {
    let window = sampling.window();
    let rates = (1..=if is_sound { 1 } else { MAX_STRIDE }).flat_map(|stride| {
        (0..=MAX_HALVINGS).map(move |averagings| Decimation { stride, averagings })
    });
    let mut rates =
        Vec::from_iter(rates.filter(|rate| window.can_thin(rate.stride, rate.averagings)));
    let block = |rate: Decimation| usize::from(rate.stride) << rate.averagings;
    rates.sort_by_key(|&rate| block(rate));
    let list = |rate: Decimation, of: &dyn Fn(Source) -> Vec<Feature>| {
        let channels = (0..window.channels() as u8).map(Source::Channel);
        let mut features: Vec<Feature> = channels.flat_map(of).collect();
        features.sort_unstable();
        Listed { sampling: sampling.clone(), decimation: rate, features }
    };

    if is_sound {
        // The channels are a spectrum already. A knock shows in their peaks.
        let at_each_rate =
            |kinds| rates.iter().map(|&rate| list(rate, &|source| whole(source, kinds))).collect();
        return (at_each_rate(&[Kind::Mean, Kind::Maximum]), at_each_rate(&[Kind::Mean]));
    }
    let bins = spectrum_size(window.length()) / 2;
    let spectral = BANDS.into_iter().filter(|bands| 3 * bands <= bins.min(window.length() / 2));
    let spectral = spectral.map(|bands| list(rates[0], &|source| spectrum(source, bins, bands)));
    let temporal = rates.iter().filter_map(|&rate| {
        let top = pool::top_level(window.length() / block(rate));
        (top > 0 || block(rate) == 1).then(|| list(rate, &|source| time_domain(source, top)))
    });
    let rich =
        spectral.chain(temporal).filter(|list| list.features.len() <= MAX_INT_DIMS).collect();
    let plain = rates.iter().map(|&rate| list(rate, &|source| whole(source, &CHEAPEST)));
    (rich, plain.collect())
}

fn whole(source: Source, kinds: &[Kind]) -> Vec<Feature> {
    kinds.iter().map(|&kind| Feature::of_part(source, 0, kind, Part::WHOLE)).collect()
}

/// The statistics, and bands that widen toward high frequencies.
fn spectrum(source: Source, bins: usize, bands: usize) -> Vec<Feature> {
    let edge = |band: usize| band + (bins - bands) * band * band / (bands * bands);
    let mut features = whole(source, &STATISTICS);
    features.push(Feature::centroid(source, 0));
    features.extend((0..bands).map(|band| Feature::band(source, 0, edge(band)..edge(band + 1))));
    features
}

/// The statistics, and in place of a spectrum the extremes and the change at every other level up to `top`.
fn time_domain(source: Source, top: u8) -> Vec<Feature> {
    let mut features = whole(source, &STATISTICS);
    features.extend(whole(source, &[Kind::Minimum, Kind::Maximum]));
    let change = |level| Feature::of_part(source, level, Kind::Change, Part::WHOLE);
    features.extend((0..=top).step_by(2).map(change));
    features
}
