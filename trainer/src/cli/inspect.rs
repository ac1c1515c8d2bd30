//! `tinytwin inspect`

use std::path::PathBuf;

use super::output::{print, print_json, print_lines};
use super::text::{Column, table};
use super::{json, text};
use crate::assess::{Description, Windowing};
use crate::budget::{self, Build, Time};
use crate::diagnostic::text::counted;
use crate::model::Model;
use crate::program::Program;
use crate::settings::Core;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin inspect pump.model")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What a learner of the usual size costs on each core, if the model can learn.
pub fn learners(model: &Model) -> Vec<(Core, budget::Learning)> {
    let learner = |core| Some((core, budget::learning(model, model.usual_examples(), core)?));
    Core::ALL.into_iter().filter_map(learner).collect()
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    if args.json {
        return print_json(json::description(&model));
    }
    print_costs(&model)?;
    print("")?;
    print_contents(&model.describe())?;
    print_learner(&model)
}

fn print_contents(about: &Description) -> anyhow::Result<()> {
    let Description { features, features_used: used, dimensions, classes, .. } = about;
    let projection = if about.projected { &format!(", projected to {dimensions}") } else { "" };
    print(format_args!("task      {}", about.task))?;
    if let Some(window @ Windowing { length, channels, hop, .. }) = &about.window {
        let shape =
            format!("{length} samples of {} ({features} readings)", counted(*channels, "channel"));
        print(format_args!("window    {shape}, hop {hop}"))?;
        print_lines(window.sample_rate.map(|_| format!("          {}.", window.pace())))?;
        print(format_args!("features  {used}{projection}. By weight, it looks at:"))?;
        for (weight, words) in window.summary() {
            print(format_args!("{:>7.0}%  {words}", 100.0 * weight))?;
        }
        print_lines(window.remarks().iter().map(|remark| format!("          {remark}")))?;
    } else {
        print(format_args!("features  {features} ({used} used{projection})"))?;
    }
    if !classes.is_empty() {
        print(format_args!("classes   {}: {}", classes.len(), classes.join(", ")))?;
    }
    if let Some(background) = &about.background {
        let room = format!("the decoder needs room for {}", classes.len());
        print(format_args!("events    every class but {background}; {room}"))?;
    }
    print_lines(about.examples.map(|examples| format!("learnt    {examples} examples")))?;
    let Description { rank, kernel, outputs, precision, coefficient_bits, .. } = about;
    print(format_args!("rank      {rank} basis vectors, {kernel} kernel, {outputs} outputs"))?;
    print(format_args!("precision {precision}, {coefficient_bits}-bit coefficients"))?;
    let Description { window, buffer_bytes, work_len, bytes, format_version, .. } = about;
    let stream =
        window.as_ref().map(|window| format!(" and a stream of {} i16", window.stream_len));
    let buffers = format!("a work buffer of {work_len} i32{}", stream.unwrap_or_default());
    print(format_args!("buffers   {buffer_bytes} bytes: {buffers}"))?;
    print(format_args!("file      {bytes} bytes, format version {format_version}"))?;
    for (section, bytes) in &about.sections {
        print(format_args!("  {:<14}{bytes:>8}", section.replace('_', " ")))?;
    }
    Ok(())
}

fn print_costs(model: &Model) -> anyhow::Result<()> {
    const COLUMNS: [Column; 5] =
        [Column::Left(0), Column::Right(9), Column::Right(8), Column::Right(14), Column::Right(18)];
    let program = &Program::of(model);
    let row = |core: Option<Core>, builds: &[Build]| {
        let cost = budget::estimate(program, builds);
        let mut cells = vec![
            format!("  {}", core.map_or("AVR", Core::name)),
            format!("{} B", cost.flash_bytes),
            format!("{} B", cost.ram_bytes),
        ];
        if let Some(core) = core {
            cells.push(cost.instructions.to_string());
            cells.extend(Time::of(model, core, &cost).least_hertz().map(|least| least.to_string()));
        }
        cells
    };
    let each_core =
        |builds: fn(Core) -> Vec<Build>| Core::ALL.map(|core| row(Some(core), &builds(core)));
    let heading = ["exported, as C or Rust", "flash", "RAM", "instructions", "clock to keep up"];
    let mut rows = Vec::from(each_core(|core| Build::exports(core).into()));
    rows.insert(0, heading[..rows[0].len()].iter().map(|&cell| cell.into()).collect());
    rows.push(vec!["as C alone".into()]);
    rows.extend(each_core(|core| vec![Build::C(core)]));
    rows.extend([row(None, &[Build::Avr]), vec!["loaded at run time".into()]]);
    rows.extend(each_core(|core| vec![Build::Loader(core)]));
    print_lines(table(&COLUMNS, &rows).iter().map(|line| line.trim_end()))?;

    let idle = |core: Core| {
        Some(format!(
            "  {:<12}{}",
            core.name(),
            text::idle(&budget::estimate(program, &Build::exports(core)))?
        ))
    };
    print(format_args!("runtime features: {}", budget::runtime_features(program).join(", ")))?;
    print_lines(Core::ALL.into_iter().filter_map(idle))
}

fn print_learner(model: &Model) -> anyhow::Result<()> {
    let learners = learners(model);
    let Some((_, budget::Learning { examples, bytes, classes, ram_bytes, .. })) = learners.first()
    else {
        return Ok(());
    };
    print("")?;
    print(format_args!(
        "A Learner::<{bytes}, {classes}> holds {examples} examples in {ram_bytes} bytes of RAM. Its instructions:"
    ))?;
    for (core, budget::Learning { instructions_learn, instructions_adapt, .. }) in learners {
        print(format_args!(
            "  {:<12}{instructions_learn} to learn an example, and {instructions_adapt} more for each answer",
            core.name()
        ))?;
    }
    Ok(())
}
