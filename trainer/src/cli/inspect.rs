//! `tinytwin inspect`

use std::path::PathBuf;

use tinytwin::Model;

use super::output::{print, printable};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin inspect pump.model")]
pub struct Args {
    /// The model file
    model: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let about = model.describe();
    if args.json {
        return Ok(print(serde_json::to_value(&about)?)?);
    }
    let projection = if about.projected {
        format!(", projected to {}", about.dimensions)
    } else {
        String::new()
    };
    print(format_args!("task      {}", about.task))?;
    print(format_args!("features  {} ({} used{projection})", about.features, about.features_used))?;
    if !about.classes.is_empty() {
        print(format_args!(
            "classes   {}: {}",
            about.classes.len(),
            printable(&about.classes.join(", "))
        ))?;
    }
    print(format_args!(
        "rank      {} basis vectors, {} kernel, {} outputs",
        about.rank, about.kernel, about.outputs
    ))?;
    print(format_args!(
        "precision {}, {}-bit coefficients",
        about.precision, about.coefficient_bits
    ))?;
    print(format_args!(
        "RAM       {} bytes: a work buffer of {} i32",
        about.ram_bytes, about.work_len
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
