//! How the windows of a labelled log differ from a device's, which knows no labels.

use crate::diagnostic::Diagnostic;
use crate::diagnostic::text::counted;
use crate::settings::TaskKind;
use crate::windows::windower::Windower;

/// The windows that were cut from some files, beside those that a device would answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The windows that were cut, each within one label.
    pub windows: u64,
    /// The windows of a device that is given every sample, and is reset at each file or capture.
    pub device_windows: u64,
    /// Whether labels made some recording start between two of the device's hops.
    shifted: bool,
    /// Whether the windows were cut to be compared with their labels.
    scored: bool,
    task: TaskKind,
}

impl Coverage {
    pub(crate) fn new(windower: &Windower, task: TaskKind) -> Self {
        let Windower { windows, device_windows, is_shifted: shifted, needs_labels: scored, .. } =
            *windower;
        Self { windows, device_windows, shifted, scored, task }
    }

    /// Why the windows are not the device's, if they are not.
    pub fn reason(&self) -> Option<&'static str> {
        (self.shifted || self.windows != self.device_windows).then_some(match self.task {
            TaskKind::Classification | TaskKind::Events | TaskKind::Anomaly => {
                "windows that span a change of label or a gap in the labels are left out, and the \
                 next starts after it"
            }
            TaskKind::Regression => {
                "windows that span a gap in the targets are left out, and the next starts after it"
            }
        })
    }

    /// Both counts and the reason, if there is one.
    pub fn notice(&self) -> Option<Diagnostic> {
        let (windows, device) = (counted(self.windows as usize, "window"), self.device_windows);
        let verb = if self.scored { "scored" } else { "took" };
        let text =
            |reason| format!("{verb} {windows} where a device would answer {device}: {reason}");
        self.reason().map(text).map(Diagnostic::note)
    }
}
