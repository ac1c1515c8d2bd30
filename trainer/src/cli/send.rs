//! `tinytwin send`

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::output::{Bar, print, print_json};
use super::verify::{DEFAULT_BAUD, seconds};
use crate::model::Model;
use crate::progress::Progress;
use crate::verify::{self, Device};

#[derive(clap::Args)]
#[command(
    after_help = "The device must run firmware that takes updates, such as `update` in firmware-example.
It keeps its old model until the new one has passed every check.

Examples:
  tinytwin send pump.model --port /dev/ttyACM0"
)]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The board's serial port
    #[arg(long)]
    port: String,
    /// The port's speed
    #[arg(long, default_value_t = DEFAULT_BAUD, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Send it although its classes differ from the device's, in name or in order
    #[arg(long)]
    new_classes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let model = model.runtime();
    let mut device = Device::open(&args.port, args.baud)?;
    let (bar, bytes) = (Bar::new(), model.as_bytes().len());
    bar.stage("sending", bytes as u64);
    let previous = verify::send(&mut device, &model, args.new_classes, args.timeout, |len| {
        bar.advance(len as u64)
    })?;
    drop(bar);

    let hex = |checksum: u32| format!("{checksum:08x}");
    let (checksum, previous) = (hex(model.checksum()), previous.map(hex));
    if args.json {
        return print_json(json!({ "bytes": bytes, "checksum": checksum, "previous": previous }));
    }
    let replaced = previous.map(|old| format!(" in place of {old}")).unwrap_or_default();
    print(format_args!("Sent {bytes} bytes. The device took model {checksum}{replaced}."))
}
