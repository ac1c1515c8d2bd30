//! The features that a model without a list selects from with its mask: [`PER_SIGNAL`] of each
//! channel and of each group's magnitude, then the correlation of each pair of channels.

use super::{Feature, Kind, Part, Source, Window, spectrum};

/// Only this many leading channels are correlated with each other.
pub const CORRELATED: usize = 9;
/// The bands into which a spectrum is cut.
pub const BANDS: usize = 12;
const OF_THE_WHOLE: [Kind; 7] = [
    Kind::Mean,
    Kind::Deviation,
    Kind::Rms,
    Kind::Minimum,
    Kind::Maximum,
    Kind::Change,
    Kind::Crossings,
];
const SEGMENTS: usize = 4;
const CENTROID: usize = OF_THE_WHOLE.len() + SEGMENTS;
/// The statistics, the segments, the centroid and the bands.
pub const PER_SIGNAL: usize = CENTROID + 1 + BANDS;

impl Window<'_> {
    fn signals(&self) -> usize {
        self.channels() + self.groups().len()
    }

    /// The number of features in the catalogue.
    #[doc(hidden)]
    pub fn catalogue_len(&self) -> usize {
        let correlated = self.channels().min(CORRELATED);
        self.signals() * PER_SIGNAL + correlated * (correlated - 1) / 2
    }

    /// The feature at `index` of the catalogue.
    #[doc(hidden)]
    #[inline(never)]
    pub fn catalogued(&self, index: usize) -> Feature {
        if let Some(mut first) = index.checked_sub(self.signals() * PER_SIGNAL) {
            let mut second = 1;
            while first >= second {
                (first, second) = (first - second, second + 1);
            }
            return Feature::correlation(Source::Channel(first as u8), 0, second as u8);
        }
        let (signal, place) = (index / PER_SIGNAL, index % PER_SIGNAL);
        let group = signal.checked_sub(self.channels()).and_then(|group| self.groups().get(group));
        let source = group.map_or(Source::Channel(signal as u8), |&first| Source::Magnitude(first));
        if let Some(&kind) = OF_THE_WHOLE.get(place) {
            return Feature::of_part(source, 0, kind, Part::WHOLE);
        }
        // Bands widen toward high frequencies, and each has at least one bin.
        let spare_bins = spectrum::size(self.length.into()) / 2 - BANDS;
        let edge = |band: usize| band + spare_bins * band * band / (BANDS * BANDS);
        match place {
            ..CENTROID => {
                let quarter = Part((SEGMENTS + place - OF_THE_WHOLE.len()) as u8);
                Feature::of_part(source, 0, Kind::Segment, quarter)
            }
            CENTROID => Feature::centroid(source, 0),
            _ => Feature::band(source, 0, edge(place - CENTROID - 1)..edge(place - CENTROID)),
        }
    }
}
