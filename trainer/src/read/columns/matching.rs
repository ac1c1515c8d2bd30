//! Finding a model's features, and perhaps a label, among the columns of a file.

use crate::data::{DataError, Fingerprint, Framing, InputSchema, Result, classes, health};
use crate::diagnostic::text::{counted, listed, quoted};
use crate::diagnostic::{Setting, message};
use crate::read::ReadOptions;
use crate::read::labels::{LabelSource, PathPart, stated_label};
use crate::read::sheet::{Decoded, Names, NonFeature, Sheet, non_feature};
use crate::read::source::Source;
use crate::read::table::Parser;
use crate::read::times::window_line;
use crate::settings::TaskKind;

/// So many files show which part of the paths names the classes.
const SAMPLED_PATHS: usize = 200;

/// What the columns of one file are to a model.
pub(crate) struct Columns {
    /// The file's column for each of the model's features.
    pub features: Vec<usize>,
    pub label: Option<LabelSource>,
}

pub(crate) struct Matcher<'a> {
    pub expected: &'a InputSchema,
    pub options: &'a ReadOptions,
    /// The file's first block, with the spellings of every column.
    pub head: &'a Sheet,
    pub parser: &'a Parser,
    pub source: &'a Source,
    pub sources: &'a [Source],
    /// The column that a label file fills.
    pub label_column: Option<usize>,
}

impl Matcher<'_> {
    pub fn columns(&self) -> Result<Columns> {
        let (names, schema, options) = (self.names(), &self.expected.schema, self.options);
        if self.parser.dialect.format.is_sparse() {
            let skipped = if schema.layout(0).1 == Some(0) { &schema.skipped[..] } else { &[] };
            let features = (1..).filter(|c| !skipped.contains(c)).take(self.expected.features);
            let label = Some(LabelSource::Column(0));
            return Ok(Columns { features: features.collect(), label });
        }
        let stated = match (&options.files.label, &self.source.class) {
            (None, None) => self.label_column.map(LabelSource::Column),
            _ => stated_label(names, options, self.source)?,
        };
        let mut spare = names.find_all(&options.files.ignore);
        spare.extend(names.find_optional(&options.files.group));
        spare.extend(stated.and_then(LabelSource::column));
        let features = match (names.all(), &schema.fingerprint) {
            ([_, ..], _) if !schema.names.is_empty() => self.by_name()?,
            ([_, ..], Some(print)) => self.by_fingerprint(print, &spare)?,
            _ => self.by_position(&spare)?,
        };
        let label = stated.or_else(|| self.label(&features, &spare));
        let may_be_new = options.new_classes && options.require_labels;
        let is_new = may_be_new && self.source.name.contains('.');
        let label = label.or(is_new.then_some(LabelSource::Path(PathPart::File)));
        Ok(Columns { features, label })
    }

    fn names(&self) -> &Names {
        &self.parser.dialect.names
    }

    fn by_name(&self) -> Result<Vec<usize>> {
        let wanted = &self.expected.schema.names;
        let found = self.names().locate(wanted);
        found.iter().copied().collect::<Option<_>>().ok_or_else(|| {
            let absent = wanted.iter().zip(&found).filter(|(_, found)| found.is_none());
            let cause =
                format!("the model needs the column {}", listed(absent.map(|a| quoted(a.0)), 8));
            DataError::new(cause, "add it, or name it as in the training file")
        })
    }

    fn by_fingerprint(&self, print: &Fingerprint, spare: &[usize]) -> Result<Vec<usize>> {
        let mut guesses = self.guesses(spare);
        guesses.extend([spare.to_vec(), Vec::new()]);
        print.locate(self.names().all(), self.expected.features, &guesses).ok_or_else(|| {
            let order = if print.order.is_none() { ", in the same order" } else { "" };
            let count = counted(self.expected.features, "feature column");
            let why = "one is missing, renamed or among too many others";
            let ignore = message!("pass {} for new columns", Setting::IGNORE);
            let remedy = message!("use the training file's column names{order}, and {}", ignore);
            DataError::new(format!("the header does not have the model's {count}: {why}"), remedy)
        })
    }

    fn by_position(&self, spare: &[usize]) -> Result<Vec<usize>> {
        let (width, count) = (self.head.width(), self.expected.features);
        if let Some(Decoded { channels, .. }) = self.parser.decoded
            && spare.len() == self.parser.added
            && ![count, count + self.expected.schema.skipped.len()].contains(&channels)
        {
            return Err(DataError::new(
                format!("it has {} and the model takes {count}", counted(channels, "channel")),
                message!("record as for training, or leave channels out with {}", Setting::IGNORE),
            ));
        }
        let rest = |spare: &Vec<usize>| Vec::from_iter((0..width).filter(|c| !spare.contains(c)));
        let found = self.guesses(spare).iter().map(rest).find(|columns| columns.len() == count);
        found.ok_or_else(|| {
            let (columns, features) = (counted(width, "column"), counted(count, "feature"));
            let name =
                message!("name other columns with {} and {}", Setting::LABEL, Setting::IGNORE);
            let usual = message!("lay it out like the training file, or {}", name);
            // A line may hold a whole window, and perhaps its label.
            let fills_line = |framing: &Framing| width.wrapping_sub(framing.readings()) <= 1;
            let framing = self.expected.framing.filter(|framing| count == framing.channels);
            let line = framing.filter(fills_line);
            let hint = line.and_then(|line| window_line::hint(line.readings(), line.length));
            let cause = format!("it has {columns} and the model takes {features}");
            DataError::new(cause, hint.unwrap_or(usual))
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
            Vec::from_iter(schema.skipped.iter().map(|&c| c - usize::from(c > label)))
        });
        let has_no_feature = |columns: &Vec<_>| columns.iter().all(|c| non_features.contains(c));
        guesses.extend(unlabelled.clone().filter(has_no_feature));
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
        let is_normal =
            self.expected.task == TaskKind::Anomaly && health::is_healthy(label) == Some(true);
        is_normal || self.expected.classes.iter().any(|class| classes::key(class, false) == key)
    }

    /// Whether most of a column's first rows name one of the model's classes.
    fn holds_classes(&self, column: usize) -> bool {
        let Some(words) = self.head.words(column) else { return false };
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
        let left = Vec::from_iter((0..names.width()).filter(|&c| unused[c] && !spare.contains(&c)));
        let (trained_width, trained_label) = schema.layout(self.expected.features);
        let is_anomaly = self.expected.task == TaskKind::Anomaly;
        let flags = names.health_flags().into_iter().filter(|_| is_anomaly);
        let named = names.labels().into_iter().chain(flags).find(|column| left.contains(column));
        let in_place = trained_label.filter(|label| {
            names.width() == trained_width
                && left.contains(label)
                && schema.skipped.iter().all(|&c| unused[c])
        });
        let by_content = || left.iter().copied().rfind(|&column| self.holds_classes(column));
        let only_other = || {
            let is_feature = |&column: &usize| non_feature(self.head, names, column).is_none();
            let others = Vec::from_iter(left.iter().copied().filter(is_feature));
            // Without names or a full layout, a skipped column could pass for the label.
            let skipped = schema.skipped.len();
            let certain = skipped == 0 || left.len() > skipped || names.all().is_empty();
            (others.len() == 1 && certain && trained_label.is_some()).then(|| others[0])
        };
        let by_path = || {
            let names_class = |part: PathPart, source| self.is_class(part.class(source));
            let sample = &self.sources[..self.sources.len().min(SAMPLED_PATHS)];
            let share = |&part: &PathPart| sample.iter().filter(|s| names_class(part, s)).count();
            let parts = || [PathPart::File, PathPart::Folder].into_iter();
            let own = parts().filter(|&part| names_class(part, self.source)).max_by_key(share);
            own.or_else(|| parts().find(|part| share(part) > 0)).map(LabelSource::Path)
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
