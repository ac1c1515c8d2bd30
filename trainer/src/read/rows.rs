//! The last step of reading for training, whatever the rows came from: filling gaps and cutting windows.

use super::ReadOptions;
use super::gaps::{self, Gaps};
use crate::data::error::Remarks;
use crate::data::origins::Origins;
use crate::data::{DataError, Dataset, Framing, Grouping, Schema, Target};
use crate::diagnostic::Diagnostic;
use crate::windows::Wanted;

/// Rows whose columns have been given their roles.
pub(super) struct Rows {
    pub columns: usize,
    /// Row after row, with NaN for a missing reading.
    pub values: Vec<f32>,
    pub target: Target,
    /// Each row's group, and the groups' names.
    pub groups: Option<(Vec<u32>, Vec<String>)>,
    pub schema: Schema,
    pub origins: Origins,
    pub gaps: Gaps,
    /// Where the labels were read from, as a message says it.
    pub label: Option<String>,
}

impl Rows {
    /// A table, windows of this `framing`, or the events that the options ask for.
    pub fn dataset(
        self,
        framing: Option<Framing>,
        options: &ReadOptions,
        remarks: &mut Remarks,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Dataset, DataError> {
        let Self { columns, mut values, target, groups, schema, origins, gaps, label } = self;
        let mut data = if framing.is_some() || options.events {
            for rows in &gaps.files {
                let samples = &mut values[rows.start * columns..rows.end * columns];
                let held = gaps::hold(samples, &mut vec![f32::NAN; columns]);
                remarks.add(gaps::HELD, held, || origins.get(rows.start).0.into());
            }
            Dataset::complete(columns, values, target)?
        } else {
            Dataset::new(columns, values, target)?
        };
        let (groups, names) = groups.unzip();
        (data.schema, data.origins, data.label) = (schema, origins, label);
        (data.groups, data.grouping) = (groups, names.map(Grouping::Named).unwrap_or_default());
        match framing {
            _ if options.events => {
                let ReadOptions { window, hop, background, no_captures, .. } = options;
                let wanted =
                    Wanted { background: background.as_deref(), window: *window, hop: *hop };
                let blanks = if *no_captures { &[][..] } else { &gaps.blanks };
                data.cut_events(&gaps.files, blanks, wanted, notices)
            }
            Some(framing) => {
                let breaks = gaps.breaks(&data, framing, remarks);
                data.cut(framing, &gaps.files, breaks, remarks)
            }
            None => Ok(data),
        }
    }
}
