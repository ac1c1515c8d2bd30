//! `tinytwin inspect`

use std::io;
use std::path::PathBuf;

use crate::assess::{Description, Windowing};
use crate::model::Model;
use crate::settings::Core;
use crate::{budget, export};

use super::output::{print, print_json, print_lines};
use super::table::{Column, table};
use super::{json, text};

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
        return Ok(print_json(&json::description(&model))?);
    }
    print_contents(&Description::of(&model))?;
    print("")?;
    print_costs(&model)?;
    Ok(print_learner(&model)?)
}

fn print_contents(about: &Description) -> io::Result<()> {
    let projection = if about.projected {
        format!(", projected to {}", about.dimensions)
    } else {
        String::new()
    };
    print(format_args!("task      {}", about.task))?;
    let (features, used) = (about.features, about.features_used);
    if let Some(window @ Windowing { length, channels, hop, .. }) = &about.window {
        print(format_args!(
            "window    {length} samples of {channels} channels ({features} readings), hop {hop}"
        ))?;
        print(format_args!("features  {used}{projection}. By weight, it looks at:"))?;
        for (weight, words) in window.summary() {
            print(format_args!("{:>7.0}%  {words}", 100.0 * weight))?;
        }
        for remark in window.remarks() {
            print(format_args!("          {remark}"))?;
        }
    } else {
        print(format_args!("features  {features} ({used} used{projection})"))?;
    }
    if !about.classes.is_empty() {
        print(format_args!("classes   {}: {}", about.classes.len(), about.classes.join(", ")))?;
    }
    if let Some(background) = &about.background {
        print(format_args!(
            "events    every class but {background}; the decoder needs room for {}",
            about.classes.len()
        ))?;
    }
    if let Some(examples) = about.examples {
        print(format_args!("learnt    {examples} examples"))?;
    }
    print(format_args!(
        "rank      {} basis vectors, {} kernel, {} outputs",
        about.rank, about.kernel, about.outputs
    ))?;
    print(format_args!(
        "precision {}, {}-bit coefficients",
        about.precision, about.coefficient_bits
    ))?;
    let stream =
        about.window.as_ref().map(|window| format!(" and a stream of {} i16", window.stream_len));
    print(format_args!(
        "RAM       {} bytes: a work buffer of {} i32{}",
        about.buffer_bytes,
        about.work_len,
        stream.unwrap_or_default()
    ))?;
    print(format_args!(
        "file      {} bytes, format version {}",
        about.bytes, about.format_version
    ))?;
    for (section, bytes) in &about.sections {
        print(format_args!("  {:<14}{bytes:>8}", section.replace('_', " ")))?;
    }
    Ok(())
}

fn print_costs(model: &Model) -> io::Result<()> {
    const COLUMNS: [Column; 4] =
        [Column::Left(0), Column::Right(0), Column::Right(18), Column::Right(27)];
    let heading = |cells: &[&str]| cells.iter().map(|&cell| cell.into()).collect();
    let row = |core: &str, flash, ram| {
        vec![format!("  {core}"), format!("{flash} B"), format!("{ram} B")]
    };

    let estimates = Core::ALL.map(|core| (core.name(), budget::estimate(model, core)));
    let mut rows = vec![heading(&[
        "estimates",
        "flash (runtime and model)",
        "RAM (with stack)",
        "instructions (not cycles)",
    ])];
    for (core, cost) in estimates {
        rows.push(
            [row(core, cost.flash_bytes, cost.ram_bytes), vec![cost.instructions.to_string()]]
                .concat(),
        );
    }
    let in_rust = rows.len();
    rows.push(heading(&["as a C header", "flash (code and model)   ", "RAM (with stack)"]));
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

fn print_learner(model: &Model) -> io::Result<()> {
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
