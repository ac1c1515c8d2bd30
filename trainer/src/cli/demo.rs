//! `tinytwin demo`

use std::path::PathBuf;

use super::destination::{Destination, Inputs, Overwrite};
use super::kind::Kind;
use super::output::{note, print, print_lines, quoted};
use super::{outcome, train};
use crate::metrics::Summary;
use crate::read;
use crate::read::ReadOptions;
use crate::settings::Params;

const TRAIN: &[u8] = include_bytes!("../../data/segment-train.csv");
const TEST: &[u8] = include_bytes!("../../data/segment-test.csv");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin demo -o first.model")]
pub struct Args {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL", default_value = "demo.model")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let output = Destination::new(&args.output, Kind::Model, args.overwrite, Inputs::default())?;
    note("Image Segmentation: patches of outdoor photographs, from the Vision Group of the");
    note("University of Massachusetts (Statlog; UCI Machine Learning Repository, CC BY 4.0).");
    let read = |name, bytes| read::read_bytes(name, bytes, &ReadOptions::default());
    let (training, test) = (read("segment-train.csv", TRAIN)?.0, read("segment-test.csv", TEST)?.0);
    train::note_read(&training);
    let mut params = Params::default();
    params.budget.bytes = Some(2048);
    let fit = train::fit(&training, &params, &output, None)?;
    print_lines(outcome::lines(&fit, &params, &args.output, false))?;
    let metrics = fit.model.performance_on_table(&test)?;
    let Summary { headline, count, .. } = metrics.summary(None);
    print(format_args!("Test {headline} on {count} rows that training never saw"))?;
    let model = quoted(&args.output);
    print(format_args!("Next: tinytwin inspect {model}"))?;
    print(format_args!("      tinytwin export {model} --format c -o demo.h"))?;
    print("      tinytwin train YOUR-LOG.csv -o your.model")
}
