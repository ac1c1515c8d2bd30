//! Finding a model's features, and perhaps a label, among the columns of a file.

use crate::data::fingerprint::Fingerprint;
use crate::data::{DataError, InputSchema, classes};
use crate::diagnostic::text::{counted, listed, quoted};
use crate::diagnostic::{Setting, message};
use crate::read::labels::paths::PathPart;
use crate::read::labels::{LabelSource, stated_label};
use crate::read::options::ReadOptions;
use crate::read::sheet::Sheet;
use crate::read::sheet::names::Names;
use crate::read::sheet::non_features::{NonFeature, non_feature};
use crate::read::source::Source;
use crate::read::table::dialect::{Dialect, Format};
use crate::read::times::window_line;
use crate::settings::TaskKind;

/// What the columns of one file are to a model.
pub(crate) struct Columns {
    /// The file's column for each of the model's features.
    pub features: Vec<usize>,
    pub label: Option<LabelSource>,
}

pub(crate) struct Matcher<'a> {
    pub expected: &'a InputSchema,
    pub options: &'a ReadOptions,
    pub dialect: &'a Dialect,
    /// The file's first block, with the spellings of every column.
    pub head: &'a Sheet,
    /// How many of its columns are channels, if its form says.
    pub channels: Option<usize>,
    pub source: &'a Source,
    pub sources: &'a [Source],
}

impl Matcher<'_> {
    pub fn columns(&self) -> Result<Columns, DataError> {
        let (names, schema) = (&self.dialect.names, &self.expected.schema);
        if let Format::Sparse { .. } = self.dialect.format {
            let skipped = schema.skipped.iter().filter(|_| schema.layout(0).1 == Some(0));
            let skipped: Vec<usize> = skipped.copied().collect();
            let features = (1..).filter(|c| !skipped.contains(c)).take(self.expected.features);
            return Ok(Columns {
                features: features.collect(),
                label: Some(LabelSource::Column(0)),
            });
        }
        let stated = match (&self.options.files.label, &self.source.class) {
            (None, None) => None,
            _ => stated_label(names, self.options, self.source)?,
        };
        let mut spare = names.find_all(&self.options.files.ignore);
        spare.extend(self.options.files.group.iter().filter_map(|group| names.find(group)));
        if let Some(LabelSource::Column(column)) = stated {
            spare.push(column);
        }
        let features = match (names.all(), &schema.fingerprint) {
            ([_, ..], _) if !schema.names.is_empty() => self.by_name()?,
            ([_, ..], Some(fingerprint)) => self.by_fingerprint(fingerprint, &spare)?,
            _ => self.by_position(&spare)?,
        };
        let label = stated.or_else(|| self.label(&features, &spare));
        let is_new = self.options.new_classes
            && self.options.require_labels
            && self.source.name.contains('.');
        Ok(Columns {
            features,
            label: label.or(is_new.then_some(LabelSource::Path(PathPart::File))),
        })
    }

    fn names(&self) -> &Names {
        &self.dialect.names
    }

    fn by_name(&self) -> Result<Vec<usize>, DataError> {
        let wanted = &self.expected.schema.names;
        let found = self.names().locate(wanted);
        found.iter().copied().collect::<Option<_>>().ok_or_else(|| {
            let absent = wanted.iter().zip(&found).filter(|(_, found)| found.is_none());
            let cause =
                format!("the model needs the column {}", listed(absent.map(|a| quoted(a.0)), 8));
            DataError::new(cause, "add it, or name it as in the training file")
        })
    }

    fn by_fingerprint(
        &self,
        fingerprint: &Fingerprint,
        spare: &[usize],
    ) -> Result<Vec<usize>, DataError> {
        let mut guesses = self.guesses(spare);
        guesses.extend([spare.to_vec(), Vec::new()]);
        fingerprint.locate(self.names().all(), self.expected.features, &guesses).ok_or_else(|| {
            let order = if fingerprint.order.is_none() { ", in the same order" } else { "" };
            let count = counted(self.expected.features, "feature column");
            let cause = format!(
                "the header does not have the model's {count}: one is missing, renamed or among too \
                 many others"
            );
            let remedy = message!(
                "use the training file's column names{order}, and pass {} for new columns",
                Setting::IGNORE
            );
            DataError::new(cause, remedy)
        })
    }

    fn by_position(&self, spare: &[usize]) -> Result<Vec<usize>, DataError> {
        let (width, count) = (self.head.width(), self.expected.features);
        if let Some(channels) = self.channels.filter(|&channels| {
            channels != count + self.expected.schema.skipped.len()
                && channels != count
                && spare.is_empty()
        }) {
            let cause =
                format!("it has {} and the model takes {count}", counted(channels, "channel"));
            return Err(DataError::new(
                cause,
                message!("record as for training, or leave channels out with {}", Setting::IGNORE),
            ));
        }
        let rest =
            |spare: &Vec<usize>| (0..width).filter(|c| !spare.contains(c)).collect::<Vec<_>>();
        let found = self.guesses(spare).iter().map(rest).find(|columns| columns.len() == count);
        found.ok_or_else(|| {
            let (columns, features) = (counted(width, "column"), counted(count, "feature"));
            let usual = message!(
                "lay it out like the training file, or name other columns with {} and {}",
                Setting::LABEL,
                Setting::IGNORE
            );
            let framing = self.expected.framing.filter(|framing| {
                count == framing.channels
                    && (0..=1).contains(&width.wrapping_sub(framing.readings()))
            });
            let hint =
                framing.and_then(|framing| window_line::hint(framing.readings(), framing.length));
            DataError::new(
                format!("it has {columns} and the model takes {features}"),
                hint.unwrap_or(usual),
            )
        })
    }

    /// Sets of columns that may be no features, likeliest first. Each includes those in `spare`.
    fn guesses(&self, spare: &[usize]) -> Vec<Vec<usize>> {
        let (schema, width) = (&self.expected.schema, self.head.width());
        let (trained_width, trained_label) = schema.layout(self.expected.features);
        let non_features: Vec<usize> =
            (0..width).filter(|&c| non_feature(self.head, self.names(), c).is_some()).collect();
        let ends = if trained_label == Some(0) { [0, width - 1] } else { [width - 1, 0] };
        let label = self.names().labels().into_iter().chain(ends).find(|&c| self.holds_classes(c));

        let mut guesses = vec![Vec::new()];
        if width == trained_width {
            guesses.push(schema.skipped.iter().copied().chain(trained_label).collect());
        }
        // One column short of the training file, it lacks either the label or a skipped column.
        let unlabelled = trained_label.filter(|_| width + 1 == trained_width).map(|label| {
            schema
                .skipped
                .iter()
                .map(|&column| column - usize::from(column > label))
                .collect::<Vec<_>>()
        });
        guesses.extend(
            unlabelled.clone().filter(|skipped| skipped.iter().all(|c| non_features.contains(c))),
        );
        guesses.extend(label.map(|label| vec![label]));
        guesses.extend(unlabelled.filter(|_| !self.options.require_labels));
        guesses.push(non_features.iter().copied().chain(label).collect());
        guesses.push(non_features.clone());
        if trained_label.is_some() {
            guesses.extend([vec![ends[0]], [&non_features[..], &ends[..1]].concat()]);
        }
        guesses.iter_mut().for_each(|guess| guess.extend(spare));
        guesses
    }

    fn is_class(&self, label: &str) -> bool {
        let key = classes::key(label, false);
        self.expected.classes.iter().any(|class| classes::key(class, false) == key)
    }

    /// Whether most of a column's first rows name one of the model's classes.
    fn holds_classes(&self, column: usize) -> bool {
        let Some(words) = &self.head.columns[column].words else { return false };
        let sample = words.codes.iter().step_by(words.codes.len() / 64 + 1);
        let known = sample.clone().filter(|&code| self.is_class(&words.spellings[code as usize]));
        // Anomalies may go by any name.
        let is_named = self.expected.task == TaskKind::Anomaly
            && words.spellings.iter().any(|word| self.is_class(word));
        is_named || known.count() * 2 > sample.count()
    }

    fn label(&self, features: &[usize], spare: &[usize]) -> Option<LabelSource> {
        let (schema, names) = (&self.expected.schema, self.names());
        let mut unused = vec![true; names.width()];
        features.iter().for_each(|&column| unused[column] = false);
        let left: Vec<usize> =
            (0..names.width()).filter(|&c| unused[c] && !spare.contains(&c)).collect();
        let (trained_width, trained_label) = schema.layout(self.expected.features);
        let named = names.labels().into_iter().find(|column| left.contains(column));
        let in_place = trained_label.filter(|label| {
            names.width() == trained_width
                && left.contains(label)
                && schema.skipped.iter().all(|&c| unused[c])
        });
        let by_content = || left.iter().copied().rfind(|&column| self.holds_classes(column));
        let only_other = || {
            let others: Vec<usize> = left
                .iter()
                .copied()
                .filter(|&c| non_feature(self.head, names, c).is_none())
                .collect();
            // Without names or a full layout, a skipped column could pass for the label.
            let certain = schema.skipped.is_empty()
                || left.len() > schema.skipped.len()
                || names.all().is_empty();
            (others.len() == 1 && certain && trained_label.is_some()).then(|| others[0])
        };
        let by_path = || {
            let names_class = |path_part: PathPart, source| self.is_class(path_part.class(source));
            let path_parts = [PathPart::File, PathPart::Folder];
            let own =
                path_parts.into_iter().filter(|&path_part| names_class(path_part, self.source));
            let share = |&path_part: &PathPart| {
                self.sources.iter().take(200).filter(|s| names_class(path_part, s)).count()
            };
            own.max_by_key(share)
                .or_else(|| path_parts.into_iter().find(|path_part| share(path_part) > 0))
                .map(LabelSource::Path)
        };
        // With names to go by, the label may have changed places with a column that was left out.
        let displaced = in_place.is_some_and(|label| {
            let non_feature = non_feature(self.head, names, label);
            !names.all().is_empty()
                && !self.holds_classes(label)
                && (by_content().is_some()
                    || matches!(non_feature, Some(NonFeature::Time | NonFeature::Id)))
        });
        let column = || {
            let likeliest = named.or(in_place.filter(|_| !displaced));
            likeliest.or_else(by_content).or_else(only_other).or(in_place).map(LabelSource::Column)
        };
        if trained_label.is_some() { column().or_else(by_path) } else { by_path().or_else(column) }
    }
}
