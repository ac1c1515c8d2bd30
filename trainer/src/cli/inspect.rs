//! `tinytwin inspect`

use std::path::PathBuf;

use super::output::{print, print_json, print_lines};
use super::text::{Column, table};
use super::{json, text};
use crate::assess::{Description, Windowing};
use crate::model::Model;
use crate::settings::Core;
use crate::{budget, export};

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
    print_contents(&model.describe())?;
    print("")?;
    print_costs(&model)?;
    print_learner(&model)
}

fn print_contents(about: &Description) -> anyhow::Result<()> {
    let Description { features, features_used: used, dimensions, classes, .. } = about;
    let projection = if about.projected { &format!(", projected to {dimensions}") } else { "" };
    print(format_args!("task      {}", about.task))?;
    if let Some(window @ Windowing { length, channels, hop, .. }) = &about.window {
        let shape = format!("{length} samples of {channels} channels ({features} readings)");
        print(format_args!("window    {shape}, hop {hop}"))?;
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
    print(format_args!("RAM       {buffer_bytes} bytes: {buffers}"))?;
    print(format_args!("file      {bytes} bytes, format version {format_version}"))?;
    for (section, bytes) in &about.sections {
        print(format_args!("  {:<14}{bytes:>8}", section.replace('_', " ")))?;
    }
    Ok(())
}

fn print_costs(model: &Model) -> anyhow::Result<()> {
    const COLUMNS: [Column; 4] =
        [Column::Left(0), Column::Right(0), Column::Right(18), Column::Right(27)];
    let heading = |cells: &[&str]| cells.iter().map(|&cell| cell.into()).collect();
    let row = |core: &str, flash, ram| {
        vec![format!("  {core}"), format!("{flash} B"), format!("{ram} B")]
    };

    let estimates = Core::ALL.map(|core| (core.name(), budget::estimate(model, core)));
    let (ram, instructions) = ("RAM (with stack)", "instructions (not cycles)");
    let mut rows = vec![heading(&["estimates", "flash (runtime and model)", ram, instructions])];
    for (core, cost) in estimates {
        let instructions = vec![cost.instructions.to_string()];
        rows.push([row(core, cost.flash_bytes, cost.ram_bytes), instructions].concat());
    }
    let in_rust = rows.len();
    rows.push(heading(&["as a C header", "flash (code and model)   ", ram]));
    for (name, cost) in export::C_CORES.into_iter().zip(export::c_costs(model)) {
        let core = Core::ALL.into_iter().find(|core| core.to_string() == name);
        rows.push(row(core.map_or("AVR", Core::name), cost.flash_bytes, cost.ram_bytes));
    }

    let lines = table(&COLUMNS, &rows);
    let idle = |(core, cost)| Some(format!("  {core:<12}{}", text::idle(&cost)?));
    print(format_args!("runtime features: {}", budget::runtime_features(model).join(", ")))?;
    print_lines(&lines[..in_rust])?;
    print_lines(estimates.into_iter().filter_map(idle))?;
    print_lines(&lines[in_rust..])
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
