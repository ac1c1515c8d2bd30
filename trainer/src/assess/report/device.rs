//! What the model takes on a device.

use askama::Template;

use super::numbers::{Count, Percent};
use crate::assess::Description;
use crate::budget;
use crate::budget::Estimate;
use crate::diagnostic::Setting;
use crate::model::Model;
use crate::settings::{Budget, Core};

/// Whether the model will fit on the chosen core.
#[derive(Template)]
#[template(path = "needs.html")]
pub(super) struct Needs<'a> {
    core: Core,
    needs: [Need; 4],
    /// Whether the limits are known, as they are to training.
    has_budgets: bool,
    idle: Option<(Count, Count)>,
    about: &'a Description,
}

struct Need {
    amount: Count,
    unit: &'static str,
    words: &'static str,
    /// What sets its limit, if anything can.
    setting: Option<Setting>,
    /// The limit, and the share of it that is used.
    limit: Option<(Count, Percent)>,
}

impl<'a> Needs<'a> {
    pub fn new(model: &Model, about: &'a Description, budget: Option<Budget>) -> Self {
        let Budget { bytes, instructions, ram, core } = budget.unwrap_or_default();
        let cost = budget::estimate(model, core);
        let need = |(amount, unit): (u64, _), words, setting, limit: Option<u64>| {
            let limit =
                limit.map(|limit| (Count(limit), Percent::whole(amount as f64 / limit as f64)));
            Need { amount: Count(amount), unit, words, setting, limit }
        };
        let (in_bytes, wide) = (|bytes: usize| (bytes as u64, " B"), |bytes: usize| bytes as u64);
        Self {
            needs: [
                need(
                    in_bytes(about.bytes),
                    "for the model",
                    Some(Setting::BUDGET),
                    bytes.map(wide),
                ),
                need(
                    in_bytes(cost.flash_bytes),
                    "of flash, for the model and the code that runs it",
                    None,
                    None,
                ),
                need(
                    in_bytes(cost.ram_bytes),
                    "of RAM, with the stack",
                    Some(Setting::RAM),
                    ram.map(wide),
                ),
                need(
                    (cost.instructions, ""),
                    "instructions for each answer",
                    Some(Setting::INSTRUCTIONS),
                    instructions,
                ),
            ],
            has_budgets: budget.is_some(),
            idle: idle(&cost),
            core,
            about,
        }
    }
}

#[derive(Template)]
#[template(path = "bytes.html")]
pub(super) struct Bytes<'a> {
    about: &'a Description,
    /// A part of the file, its bytes, and their share.
    parts: Vec<(String, Count, Percent)>,
}

impl<'a> Bytes<'a> {
    pub fn new(about: &'a Description) -> Self {
        let part = |&(name, bytes): &(&str, usize)| {
            let words = match name {
                "basis" => "reference points",
                "coefficients" => "their weights in each answer",
                "metric" => "the features' weights",
                "scaling" => "the features' scales",
                name => name,
            };
            (words.replace('_', " "), bytes.into(), Percent::new(bytes as f64 / about.bytes as f64))
        };
        Self { about, parts: about.sections.iter().map(part).collect() }
    }
}

#[derive(Template)]
#[template(path = "cores.html")]
pub(super) struct Cores {
    costs: [(Core, Estimate); Core::ALL.len()],
}

impl Cores {
    pub fn new(model: &Model) -> Self {
        Self { costs: Core::ALL.map(|core| (core, budget::estimate(model, core))) }
    }
}

/// For events, the instructions of an idle hop and of the mean one.
fn idle(cost: &Estimate) -> Option<(Count, Count)> {
    Some((Count(cost.instructions_idle?), Count(cost.instructions_mean?)))
}
