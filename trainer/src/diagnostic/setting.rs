//! The name of a setting. `settings!` declares a constant here for each.

use std::fmt::{self, Debug, Display};
use std::ops::RangeInclusive;

use super::{Interface, Message, Spelled, message};

/// A setting, as a message names it. It displays as its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(pub(crate) &'static str);

/// A setting is out of range, or does not go with another.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct SettingError {
    /// The one at fault.
    pub setting: Setting,
    /// What is wrong with it, as the rest of a sentence that starts with its name.
    pub problem: Message,
}

type Checked = Result<(), SettingError>;

impl SettingError {
    /// The whole sentence.
    pub fn message(&self) -> Message {
        message!("{} {}", self.setting, self.problem)
    }
}

impl Setting {
    /// The setting with a value: `--robust off`, or `robust=False`.
    pub(crate) fn set_to(self, value: impl Display) -> Message {
        let value = value.to_string();
        let literal = match &*value {
            "on" => "True".into(),
            "off" => "False".into(),
            _ if value.parse().is_ok_and(f64::is_finite) => value.clone(),
            _ => format!("{value:?}"),
        };
        message!("{} {value}", self).in_python(message!("{}={literal}", self))
    }

    /// A flag that takes no value: `--force`, or `force=True`.
    pub(crate) fn enabled(self) -> Message {
        message!("{}", self).in_python(self.set_to("on"))
    }

    pub(crate) fn refused<E: From<SettingError>>(self, problem: impl Into<Message>) -> E {
        SettingError { setting: self, problem: problem.into() }.into()
    }

    pub(crate) fn refuse_if(self, is_wrong: bool, problem: impl Into<Message>) -> Checked {
        if is_wrong { Err(self.refused(problem)) } else { Ok(()) }
    }

    /// Refuses a `value` outside `range`, as NaN is.
    pub(crate) fn within<T: PartialOrd + Debug>(
        self,
        value: Option<T>,
        range: RangeInclusive<T>,
    ) -> Checked {
        let Some(value) = value.filter(|value| !range.contains(value)) else { return Ok(()) };
        let (low, high) = range.into_inner();
        Err(self.refused(format!("must be from {low:?} to {high:?}, not {value:?}")))
    }
}

impl Spelled for Setting {
    fn spelled(&self, interface: Interface) -> String {
        match interface {
            Interface::CommandLine => self.to_string(),
            Interface::Python => self.0.replace('-', "_"),
        }
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_interface_has_its_spelling_and_users_text_keeps_its_own() {
        let label = "--robust off";
        let said = message!(
            "{label}: raise {}, or try {}, {} or {}",
            Setting::MAX_MEMORY,
            Setting::ROBUST.set_to("off"),
            Setting::RANK.set_to(12),
            Setting::PRESET.set_to("paper")
        );
        assert_eq!(
            said.to_string(),
            "--robust off: raise --max-memory, or try --robust off, --rank 12 or --preset paper"
        );
        assert_eq!(
            said.spelled(Interface::Python),
            "--robust off: raise max_memory, or try robust=False, rank=12 or preset=\"paper\""
        );
    }
}
