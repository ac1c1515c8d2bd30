//! What `train` says of a model: what to expect, what it costs, and what would help.

use std::path::Path;

use itertools::Itertools;

use super::text;
use crate::budget::{Build, Estimate, estimate};
use crate::diagnostic::Setting;
use crate::metrics::Summary;
use crate::program::Program;
use crate::search::{AccuracyEstimate, AdaptationResult, FitResult, SweepPoint};
use crate::settings::{Params, TaskKind};

pub fn lines(fit: &FitResult, params: &Params, output: &Path, is_verbose: bool) -> Vec<String> {
    let summary = fit.validation.summary(fit.model.sample_rate().map(f64::from));
    let mut lines = Vec::new();
    if params.sweep && fit.model.task() != TaskKind::Anomaly {
        lines.extend(sweep(&fit.sizes));
    }
    if is_verbose {
        lines.extend(details(fit, &summary));
    }
    match &fit.estimate {
        Some(estimate) => lines.extend(outlook(estimate, &summary, is_verbose)),
        None => lines.push("No rows could be held out, so nothing is known of new data".into()),
    }
    lines.extend(costs(fit, is_verbose));
    lines.push(format!("Wrote {}: {} bytes", output.display(), fit.model.as_bytes().len()));
    let advice = fit.estimate.iter().flat_map(|estimate| &estimate.advice);
    lines.extend(advice.take(if is_verbose { usize::MAX } else { 1 }).cloned());
    lines
}

fn sweep(sizes: &[SweepPoint]) -> Vec<String> {
    let line = |SweepPoint { bytes, flash_bytes, instructions, metrics, .. }: &SweepPoint| {
        let headline = metrics.summary(None).headline;
        format!("{bytes:>8}  {headline}, {instructions} instructions, {flash_bytes} bytes of flash")
    };
    ["   bytes  validation".into()].into_iter().chain(sizes.iter().map(line)).collect()
}

/// What was chosen, and how each class and group did.
fn details(fit: &FitResult, summary: &Summary) -> Vec<String> {
    let choices = fit.choices.iter().map(|(setting, value)| format!("{setting} {value}")).join(" ");
    let mut lines = vec![format!("Chose {choices}")];
    if !fit.augmentations.is_empty() {
        lines.push(format!(
            "Learnt also from copies of the windows: {}",
            fit.augmentations.join(", ")
        ));
    }
    if fit.estimate.is_some() {
        let Summary { headline, count, .. } = summary;
        lines.extend(text::tables(summary, None));
        lines.push(format!("Validation {headline} on {count} held-out {}", text::counted(summary)));
    }
    if let Some(AdaptationResult { before, after, .. }) = fit.adaptation {
        let [before, after] = [before, after].map(|accuracy| (100.0 * accuracy).round());
        lines.push(format!(
            "With one example of each class learnt on the device, expect a new group to go from {before}% to {after}%"
        ));
    }
    lines
}

fn outlook(estimate: &AccuracyEstimate, summary: &Summary, is_verbose: bool) -> Vec<String> {
    let AccuracyEstimate { held_out, caveat, .. } = estimate;
    let mut lines = vec![
        estimate.to_string(),
        format!("  Validation held out {held_out}."),
        format!("  {caveat}"),
    ];
    if !is_verbose {
        let findings = summary.findings.iter().map(|finding| finding.join(" ")).join(", and ");
        lines.extend((!findings.is_empty()).then(|| format!("  It had {findings}.")));
        let worst = text::worst_group(&summary.groups);
        lines.extend(worst.map(|(name, figure)| {
            format!("  The worst group is {name}: {} {}", figure.name, figure.brief())
        }));
    }
    lines
}

fn costs(fit: &FitResult, is_verbose: bool) -> Vec<String> {
    let (budget, time) = (fit.budget, fit.time());
    let cost @ Estimate { flash_bytes, ram_bytes, instructions, .. } = budget.estimate(&fit.model);
    let (core, form) = (budget.core.name(), if budget.loader { ", with the loader" } else { "" });
    let mut lines = vec![format!(
        "On a {core}{form}: at most {flash_bytes} bytes of flash and {ram_bytes} of RAM, and about {time}"
    )];
    if !budget.loader {
        let Estimate { flash_bytes, ram_bytes, .. } =
            estimate(&Program::of(&fit.model), &[Build::C(budget.core)]);
        lines.push(format!(
            "  That holds for Rust too. In C it is at most {flash_bytes} and {ram_bytes}."
        ));
    }
    let share = |used: usize, limit: Option<usize>| Some(used as f64 / limit? as f64);
    let shares = [
        (Setting::FLASH, share(flash_bytes, budget.flash)),
        (Setting::RAM, share(ram_bytes, budget.ram)),
        (Setting::CPU, time.share().zip(budget.cpu).map(|(used, limit)| used / limit)),
        (
            Setting::INSTRUCTIONS,
            budget.instructions.map(|limit| instructions as f64 / limit as f64),
        ),
        (Setting::BUDGET, share(fit.model.as_bytes().len(), budget.bytes)),
    ];
    let words = |(setting, share): (Setting, Option<f64>)| {
        let what = if setting == Setting::BUDGET { " for its file alone" } else { "" };
        Some(format!("{:.0}% of {setting}{what}", 100.0 * share?))
    };
    let shares = shares.into_iter().filter_map(words).join(", ");
    lines.extend((!shares.is_empty()).then(|| format!("  It takes {shares}.")));
    lines.extend(fit.model.describe().window.map(|window| format!("  {}.", window.pace())));
    lines.extend(text::idle(&cost).filter(|_| is_verbose).map(|line| format!("  {line}")));
    lines
}
