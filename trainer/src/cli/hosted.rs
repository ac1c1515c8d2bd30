//! The commands for a program that has its data in memory, as the Python package does. It gives its
//! settings as flags, so that they mean what they do on the command line and fail in the same words.

use std::path::Path;

use anyhow::Context;
use clap::Parser;
use serde_json::Value;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::WindowArgs;
use super::kind::Kind;
use super::{Threads, Usage, export, json, train};
use crate::assess::{Report, SuspectLabel};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::progress::Progress;
use crate::read::{Array, Batches, ReadOptions};
use crate::settings::Params;

pub use super::json::description;

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    settings: Params,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Parser)]
struct ExportFlags {
    #[command(flatten)]
    options: export::Options,
}

/// Keeps the cause of a mistake, without the usage.
fn parse<T: Parser>(flags: &[String]) -> Result<T, Usage> {
    T::try_parse_from([""].into_iter().chain(flags.iter().map(String::as_str))).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        Usage(Vec::from_iter(cause.split_whitespace()).join(" "))
    })
}

/// A file to write, and whether it may replace one of another kind.
pub type Output<'a> = (&'a Path, bool);

fn destination((path, force): Output<'_>, kind: Kind) -> anyhow::Result<Destination<'_>> {
    Destination::new(path, kind, Overwrite { force }, Inputs::default())
}

/// Puts each notice under `warnings` or `notes`.
fn add(json: &mut Value, notices: &[Diagnostic]) {
    json["notes"] = Value::Array(Vec::new());
    for notice in notices {
        let list = json[if notice.is_warning() { "warnings" } else { "notes" }].as_array_mut();
        list.into_iter().for_each(|list| list.push(notice.to_string().into()));
    }
}

/// The flags of `train`, checked.
pub struct Training {
    params: Params,
    options: ReadOptions,
    /// 0 for one a core.
    pub threads: usize,
}

impl Training {
    pub fn new(flags: &[String]) -> anyhow::Result<Self> {
        let Flags { settings, window, threads } = parse(flags)?;
        let mut options = ReadOptions::default();
        settings.check().map_err(crate::error::Error::from)?;
        window.apply(&mut options)?;
        Ok(Self { params: settings, options, threads: threads.count() })
    }

    /// The model, and what `train --json` prints with the `outlook` in words and the reader's `notes`.
    pub fn fit(
        &self,
        array: Array,
        report: Option<Output>,
        progress: &dyn Progress,
    ) -> anyhow::Result<(Model, Value)> {
        let page = report.map(|report| destination(report, Kind::Report)).transpose()?;
        let (data, mut notes) = array.read(&self.options)?;
        let params = train::swept(&self.params, data.task(), page.is_some());
        let fit = params.fit_with_progress(&data, progress)?;
        if let Some(page) = page {
            let html =
                train::page(&fit, (&data, &mut notes), &self.params, &page.stem(), progress)?;
            page.write(html.as_bytes()).context("the report is not saved")?;
        }
        let mut json = json::fit(&fit);
        json["outlook"] = fit.estimate.map(|outlook| outlook.to_string()).into();
        add(&mut json, &notes);
        Ok((fit.model, json))
    }

    pub fn audit(
        &self,
        array: Array,
        progress: &dyn Progress,
    ) -> anyhow::Result<Vec<SuspectLabel>> {
        Ok(crate::assess::audit(&array.read(&self.options)?.0, &self.params, progress)?)
    }
}

/// What `eval --json` prints, with its `warnings` and the reader's `notes`.
pub fn evaluate(
    model: &Model,
    array: Array,
    rate: Option<f64>,
    report: Option<Output>,
) -> anyhow::Result<Value> {
    let page = report.map(|report| destination(report, Kind::Report)).transpose()?;
    let mut batches = Batches::of_array(array, &model.expected())?;
    let performance = match page {
        None => model.performance(&mut batches)?,
        Some(page) => {
            let report = Report::of_evaluation(model, &mut batches)?.with_rate(rate);
            page.write(report.to_html(&page.stem())?.as_bytes())?;
            report.performance().clone()
        }
    };
    let rate = rate.or(model.sample_rate().map(f64::from));
    let mut json = json::evaluation(&performance, batches.coverage(), rate);
    json["warnings"] = performance.caveats(model.runtime().classes()).into();
    add(&mut json, &batches.notices());
    Ok(json)
}

pub fn save(model: &Model, output: Output) -> anyhow::Result<()> {
    destination(output, Kind::Model)?.write(model.as_bytes())
}

/// Writes what `export` does with these flags, and returns its warnings.
pub fn export(model: &Model, flags: &[String]) -> anyhow::Result<Vec<String>> {
    let (ExportFlags { options }, mut warnings) = (parse(flags)?, Vec::new());
    options.write(Inputs::default(), || Ok(model.clone()), &mut |line| warnings.push(line))?;
    Ok(warnings)
}
