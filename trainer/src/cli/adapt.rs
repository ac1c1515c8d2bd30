//! `tinytwin adapt`

use std::path::PathBuf;

use super::destination::{Destination, Inputs, Overwrite};
use super::input::InputArgs;
use super::kind::Kind;
use super::operations::{self, AdaptSettings, Adaptation};
use super::output::{notices, print, quoted};
use crate::model::Model;
use crate::read::Batches;
use crate::settings::TaskKind;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin adapt motion.model anna/ -o anna.model
  tinytwin adapt fan.model installed.csv -o hall-3.model")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The model file to write, with the examples in it
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    settings: AdaptSettings,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    // The result holds all that the model did, so it may take its place.
    let inputs = Inputs { models: &[], data: &args.input.data };
    let output = Destination::new(&args.output, Kind::Model, args.overwrite, inputs)?;
    let model = Model::open(&args.model)?;
    let mut options = args.input.options();
    (options.require_labels, options.new_classes) = (model.task() != TaskKind::Anomaly, true);
    let open = || Batches::open(&args.input.data, &model.expected(), &options);
    let Adaptation { model: adapted, shown, kept, diagnostics } =
        operations::adapt(&model, open, &args.settings)?;
    notices(&diagnostics);
    output.write(adapted.as_bytes())?;

    print(format_args!("Examples: {shown} shown, {kept} kept"))?;
    let (old, all) = (model.classes().len(), adapted.classes());
    if all.len() > old {
        print(format_args!("New classes: {}", all[old..].join(", ")))?;
    }
    print(format_args!("Wrote {}: {} bytes", args.output.display(), adapted.as_bytes().len()))?;
    print(format_args!("Next: tinytwin eval {} OTHER-DATA.csv", quoted(&args.output)))
}
