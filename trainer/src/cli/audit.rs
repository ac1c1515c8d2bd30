//! `tinytwin audit`

use serde_json::json;

use super::bar::Bar;
use super::input::{InputArgs, WindowArgs};
use super::output::{note, print, printable};
use super::settings::Common;
use super::train::read;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tinytwin audit log.csv | head")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: Common,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (data, _) = read(&args.input, &args.window, args.common.task)?;
    let suspects = tinytwin::audit(&data, &args.common.params(), &Bar::new())?;
    if args.json {
        return Ok(print(json!({ "rows": data.rows(), "suspects": suspects }))?);
    }
    note(format_args!("{} of {} rows look wrongly labelled", suspects.len(), data.rows()));
    for suspect in &suspects {
        let [file, given, suggested] =
            [&suspect.file, &suspect.given, &suspect.suggested].map(|text| printable(text));
        print(format_args!(
            "{file}:{}: labelled {given}, probably {suggested} (score {:.3})",
            suspect.line, suspect.score
        ))?;
    }
    Ok(())
}
