//! The one declaration of a setting.

use crate::diagnostic::{Setting, SettingError};

/// Declares the settings of a stage, after any stages that it holds. Each gets a field, a flag with its
/// help, a [`Setting`] constant for messages to name it by, and a check of its range.
macro_rules! settings {
    (
        $(#[$about:meta])*
        pub struct $stage:ident under $heading:expr;
        $($(#[$inner_about:meta])* stage $inner:ident: $inner_type:ty;)*
        {$(
            $(#[$help:meta])*
            $field:ident: $type:ty => $constant:ident = $flag:literal $(in $range:expr)?,
        )*}
    ) => {
        #[derive(Clone, Debug, Default, PartialEq, clap::Args)]
        $(#[$about])*
        #[command(about = None, long_about = None)]
        pub struct $stage {
            $(
                #[doc = concat!("See [`", stringify!($inner_type), "`].")]
                $(#[$inner_about])*
                #[command(flatten)]
                pub $inner: $inner_type,
            )*
            $(
                #[arg(id = $flag, long = $flag, help_heading = $heading)]
                $(#[$help])*
                pub $field: $type,
            )*
        }

        impl $crate::diagnostic::Setting {
            $(
                #[doc = concat!("`--", $flag, "`")]
                pub const $constant: Self = Self($flag);
            )*
        }

        impl $crate::settings::Stage for $stage {
            fn given(&self) -> Vec<$crate::diagnostic::Setting> {
                let mut given = Vec::new();
                $(given.extend($crate::settings::Stage::given(&self.$inner));)*
                $(if self.$field != Self::default().$field {
                    given.push($crate::diagnostic::Setting::$constant);
                })*
                given
            }

            fn check_ranges(&self) -> Result<(), $crate::diagnostic::SettingError> {
                $($crate::settings::Stage::check_ranges(&self.$inner)?;)*
                $($($crate::diagnostic::Setting::$constant.within(self.$field, $range)?;)?)*
                Ok(())
            }
        }
    };
}
pub(crate) use settings;

/// What `settings!` implements.
pub(crate) trait Stage {
    /// The settings that differ from their defaults.
    fn given(&self) -> Vec<Setting>;
    fn check_ranges(&self) -> Result<(), SettingError>;
}
