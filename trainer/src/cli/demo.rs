//! `tinytwin demo`

use std::path::PathBuf;

use anyhow::bail;
use tinytwin::data::{self, ReadOptions};
use tinytwin::{Model, Params};

use super::output::{check_destination, note, print, quoted};
use super::{summary, train};

const TRAIN: &[u8] = include_bytes!("../../data/segment-train.csv");
const TEST: &[u8] = include_bytes!("../../data/segment-test.csv");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin demo -o first.model")]
pub struct Args {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL", default_value = "demo.model")]
    output: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    check_destination(&args.output, [])?;
    if args.output.is_file() && Model::open(&args.output).is_err() {
        bail!("{} exists and is not a model; give another name with -o", args.output.display());
    }
    note("Image Segmentation: patches of outdoor photographs, from the Vision Group of the");
    note("University of Massachusetts (Statlog; UCI Machine Learning Repository, CC BY 4.0).");
    let read = |name, bytes| data::read_bytes(name, bytes, &ReadOptions::default());
    let (training, test) = (read("segment-train.csv", TRAIN)?.0, read("segment-test.csv", TEST)?.0);
    note(format_args!("Read {}", training.summary()));
    let mut params = Params::default();
    params.budget = Some(2048);
    let fit = train::fit(&training, &params, &args.output)?;
    train::tell(&fit, &params, &args.output)?;
    let evaluation = fit.model.evaluate_table(&test)?;
    print(format_args!(
        "Test {} on {} rows that training never saw",
        summary::headline(&evaluation),
        evaluation.rows()
    ))?;
    let model = quoted(&args.output);
    print(format_args!("Next: tinytwin inspect {model}"))?;
    print(format_args!("      tinytwin export {model} --format c -o demo.h"))?;
    print("      tinytwin train YOUR-LOG.csv -o your.model")?;
    Ok(())
}
