//! What the model takes on a device.

use askama::Template;

use super::Context;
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
    idle: Option<(Count, Count)>,
    page: &'a Context<'a>,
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
    pub fn new(page: &'a Context<'a>) -> Self {
        let Budget { bytes, instructions, ram, core } =
            page.fit.map(|fit| fit.budget).unwrap_or_default();
        let cost = budget::estimate(page.model, core);
        let need = |amount: u64, unit, words, setting, limit: Option<u64>| {
            let share = |limit| (Count(limit), Percent::whole(amount as f64 / limit as f64));
            Need { amount: Count(amount), unit, words, setting, limit: limit.map(share) }
        };
        let size = |bytes: usize, words, setting, limit: Option<usize>| {
            need(bytes as u64, " B", words, setting, limit.map(|limit| limit as u64))
        };
        let each_answer = "instructions for each answer";
        let needs = [
            size(page.about.bytes, "for the model", Some(Setting::BUDGET), bytes),
            size(cost.flash_bytes, "of flash, for the model and the code that runs it", None, None),
            size(cost.ram_bytes, "of RAM, with the stack", Some(Setting::RAM), ram),
            need(cost.instructions, "", each_answer, Some(Setting::INSTRUCTIONS), instructions),
        ];
        Self { core, needs, idle: idle(&cost), page }
    }
}

#[derive(Template)]
#[template(path = "bytes.html")]
pub(super) struct Bytes<'a> {
    pub about: &'a Description,
}

impl Bytes<'_> {
    /// Each part of the file, its bytes, and their share.
    fn parts(&self) -> impl Iterator<Item = (String, Count, Percent)> {
        self.about.sections.iter().map(|&(name, bytes)| {
            let words = match name {
                "basis" => "reference points",
                "coefficients" => "their weights in each answer",
                "metric" => "the features' weights",
                "scaling" => "the features' scales",
                name => name,
            };
            let share = Percent::new(bytes as f64 / self.about.bytes as f64);
            (words.replace('_', " "), bytes.into(), share)
        })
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
