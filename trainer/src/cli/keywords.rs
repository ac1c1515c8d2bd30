//! Settings that are given as Python's keywords. The command line's parser reads them, so they mean
//! what its flags do.

use std::error::Error as _;
use std::sync::LazyLock;

use anyhow::Context;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Args, Command, FromArgMatches};

use super::Threads;
use super::operations::{AdaptSettings, EvalSettings, ExportSettings};
use crate::diagnostic::text::quoted;
use crate::diagnostic::{Interface, Setting, SettingError, Spelled, message};
use crate::error::Error;
use crate::read::ReadOptions;
use crate::settings::{Params, TaskOptions};

/// What a keyword was set to.
pub enum Given {
    Truth(bool),
    /// Any other value, as Python writes it.
    Text(String),
}

#[derive(Args)]
struct TrainSettings {
    #[command(flatten)]
    params: Params,
    #[command(flatten)]
    window: TaskOptions,
    #[command(flatten)]
    threads: Threads,
}

// Static, because a `Setting` borrows its name from the parser.
static TRAIN: LazyLock<Command> = LazyLock::new(parser::<TrainSettings>);
static EVAL: LazyLock<Command> = LazyLock::new(parser::<EvalSettings>);
static ADAPT: LazyLock<Command> = LazyLock::new(parser::<AdaptSettings>);
static EXPORT: LazyLock<Command> = LazyLock::new(parser::<ExportSettings>);

/// The settings of training, checked.
pub struct Training {
    pub params: Params,
    pub options: ReadOptions,
    /// 0 for one a core.
    pub threads: usize,
}

pub fn training(keywords: &[(String, Given)]) -> anyhow::Result<Training> {
    let TrainSettings { params, window, threads } = parse(&TRAIN, keywords)?;
    params.check()?;
    let mut options = ReadOptions::default();
    window.apply(&mut options)?;
    Ok(Training { options: params.reading(&options), params, threads: threads.count() })
}

/// Every keyword that [`training`] takes.
pub fn of_training() -> Vec<String> {
    flags(&TRAIN).map(|(setting, _)| setting.spelled(Interface::Python)).collect()
}

pub fn evaluation(keywords: &[(String, Given)]) -> anyhow::Result<EvalSettings> {
    parse(&EVAL, keywords)
}

pub fn adaptation(keywords: &[(String, Given)]) -> anyhow::Result<AdaptSettings> {
    parse(&ADAPT, keywords)
}

pub fn export(keywords: &[(String, Given)]) -> anyhow::Result<ExportSettings> {
    parse(&EXPORT, keywords)
}

fn parser<T: Args>() -> Command {
    let mut parser = T::augment_args(Command::new("").no_binary_name(true).disable_help_flag(true));
    parser.build();
    parser
}

fn flags(parser: &'static Command) -> impl Iterator<Item = (Setting, &'static Arg)> {
    parser.get_arguments().filter_map(|flag| Some((Setting(flag.get_long()?), flag)))
}

fn parse<T: FromArgMatches>(
    parser: &'static Command,
    keywords: &[(String, Given)],
) -> anyhow::Result<T> {
    let mut words = Vec::new();
    for (keyword, given) in keywords {
        let (setting, flag) = flags(parser)
            .find(|(setting, _)| setting.spelled(Interface::Python) == *keyword)
            .with_context(|| format!("{keyword} is not a setting"))?;
        words.extend(match *given {
            Given::Text(ref text) => Some(format!("{setting}={text}")),
            Given::Truth(is_set) if !flag.get_action().takes_values() => {
                is_set.then(|| setting.to_string())
            }
            Given::Truth(is_on) if is_switch(flag) => {
                Some(format!("{setting}={}", if is_on { "on" } else { "off" }))
            }
            Given::Truth(_) => {
                return Err(setting.refused::<Error>("cannot be True or False").into());
            }
        });
    }
    let settings = parser.clone().try_get_matches_from(words);
    let settings = settings.and_then(|matches| T::from_arg_matches(&matches));
    settings.map_err(|error| refusal(parser, &error).map_or_else(|| error.into(), Into::into))
}

fn is_switch(flag: &Arg) -> bool {
    flag.get_possible_values().iter().any(|value| value.get_name() == "on")
}

/// The setting that clap refused, and why.
fn refusal(parser: &'static Command, error: &clap::Error) -> Option<SettingError> {
    if let Some(Error::Setting(own)) = error.source().and_then(|source| source.downcast_ref()) {
        return Some(own.clone());
    }
    let context = |kind| error.get(kind).map(ContextValue::to_string);
    let named = |kind| {
        let shown = context(kind)?;
        flags(parser).find(|(_, flag)| flag.to_string() == shown)
    };
    let (setting, flag) = named(ContextKind::InvalidArg)?;
    let value = quoted(&context(ContextKind::InvalidValue).unwrap_or_default());
    let problem = match (error.kind(), error.source()) {
        (ErrorKind::ArgumentConflict, _) => {
            let (other, _) = named(ContextKind::PriorArg)?;
            message!("does not go with {}", other)
        }
        _ if is_switch(flag) || !flag.get_action().takes_values() => {
            message!("must be True or False, not {value}")
        }
        (_, Some(cause)) => message!("cannot be {value}: {cause}"),
        _ => match context(ContextKind::ValidValue).filter(|choices| !choices.is_empty()) {
            Some(choices) => message!("must be one of {choices}, not {value}"),
            None => message!("cannot be {value}"),
        },
    };
    Some(setting.refused(problem))
}
