//! `tinytwin inspect`

use std::path::PathBuf;

use crate::assess::Windowing;
use crate::model::Model;
use crate::settings::Core;
use crate::{budget, export};

use super::json;
use super::output::{print, print_json, print_lines};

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
    let learner = |board| Some((board, budget::learning(model, model.usual_examples(), board)?));
    Core::ALL.into_iter().filter_map(learner).collect()
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    if args.json {
        return Ok(print_json(&json::description(&model)?)?);
    }
    let about = model.describe();
    let estimates = Core::ALL.map(|board| (board, budget::estimate(&model, board)));
    let in_c = export::C_CORES.into_iter().zip(export::c_costs(&model));
    let needs = budget::runtime_features(&model);
    let learners = learners(&model);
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
    if model.task().has_classes() {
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
        about.ram_bytes,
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
    print("")?;
    print(format_args!("runtime features: {}", needs.join(", ")))?;
    print(
        "estimates     flash (runtime and model)   RAM (with stack)   instructions (not cycles)",
    )?;
    for (board, budget::Estimate { flash_bytes, ram_bytes, instructions, .. }) in estimates {
        let core = board.name();
        print(format_args!("  {core:<12}{flash_bytes:>23} B{ram_bytes:>17} B{instructions:>28}"))?;
    }
    for (board, estimate) in estimates {
        print_lines(
            super::summary::idle(&estimate).map(|line| format!("  {:<12}{line}", board.name())),
        )?;
    }
    print("as a C header flash (code and model)      RAM (with stack)")?;
    for (core, export::CCost { flash_bytes, ram_bytes, .. }) in in_c {
        let board = Core::ALL.into_iter().find(|board| board.to_string() == core);
        let core = board.map_or("AVR", Core::name);
        print(format_args!("  {core:<12}{flash_bytes:>23} B{ram_bytes:>17} B"))?;
    }
    if let Some((_, budget::Learning { examples, bytes, classes, ram_bytes, .. })) =
        learners.first()
    {
        print("")?;
        print(format_args!(
            "A Learner::<{bytes}, {classes}> holds {examples} examples in {ram_bytes} bytes of RAM. Its instructions:"
        ))?;
    }
    for (board, budget::Learning { instructions_learn, instructions_adapt, .. }) in learners {
        print(format_args!(
            "  {:<12}{instructions_learn} to learn an example, and {instructions_adapt} more for each answer",
            board.name()
        ))?;
    }
    Ok(())
}
