//! The settings of the readers.

use crate::diagnostic::Setting;

#[allow(missing_docs)]
impl Setting {
    pub const TASK: Self = Self("task");
    pub const BACKGROUND: Self = Self("background");
    pub const GROUP: Self = Self("group");
    pub const GROUP_FROM: Self = Self("group-from");
}
