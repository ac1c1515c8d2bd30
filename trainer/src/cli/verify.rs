//! `tinytwin verify`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use serde_json::{Value, json};

use super::input::InputArgs;
use super::output::{Bar, note, notices, print_json, print_lines, warn};
use crate::data::Batch;
use crate::model::Model;
use crate::progress::Progress;
use crate::read::Batches;
use crate::settings::Core;
use crate::verify;
use crate::verify::{Device, Input, Report, Verifier};

pub const DEFAULT_BAUD: u32 = 115_200;

#[derive(clap::Args)]
#[command(
    after_help = "The device must run firmware that answers it, such as the `harness` of firmware-example.

Examples:
  tinytwin verify pump.model today.csv --port /dev/ttyACM0
  tinytwin verify pump.model today.csv --firmware harness.elf --board m0 --slot pump.model"
)]
#[command(group = clap::ArgGroup::new("device").required(true))]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// Run this firmware under QEMU
    #[arg(long, value_name = "ELF", group = "device", requires = "board")]
    firmware: Option<PathBuf>,
    /// The board that QEMU emulates
    #[arg(long, conflicts_with = "port")]
    board: Option<Core>,
    /// Put this file's bytes in the emulated board's flash slot
    #[arg(long, value_name = "FILE", conflicts_with = "port")]
    slot: Option<PathBuf>,
    /// Report the size of this program as the flash
    #[arg(long, value_name = "ELF", conflicts_with = "port")]
    footprint: Option<PathBuf>,
    /// Also run the firmware under this program, which counts a Cortex-M0+'s cycles
    #[arg(long, hide = true, requires = "firmware", conflicts_with = "slot")]
    simulator: Option<PathBuf>,
    /// Talk to a board on this serial port
    #[arg(long, group = "device")]
    port: Option<String>,
    /// The port's speed [default: 115200]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Give the runtime integers rather than f32; every reading must be a whole number
    #[arg(long)]
    integer: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("give a number of seconds above 0")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if args.baud.is_some() && args.firmware.is_some() {
        warn("--baud has no effect with --firmware; it is the speed of --port");
    }
    let model = Model::open(&args.model)?;
    let batches = || Batches::open(&args.input.data, &model.expected(), &args.input.options());
    let mut first = batches()?;
    let footprint = args.footprint.as_deref().zip(args.board);
    let flash = footprint.map(|(path, board)| verify::flash_bytes(path, board)).transpose()?;
    let device = match (&args.port, &args.firmware, args.board) {
        (Some(port), ..) => Device::open(port, args.baud.unwrap_or(DEFAULT_BAUD))?,
        (_, Some(firmware), Some(board)) => Device::emulate(board, firmware, args.slot.as_deref())?,
        _ => unreachable!("clap requires one or the other"),
    };

    let report = &compare(args, device, &model, &mut first)?;
    notices(&first.notices());
    let simulated = match args.simulator.as_deref().zip(args.firmware.as_deref()) {
        Some((simulator, firmware)) => {
            Some(compare(args, Device::simulate(simulator, firmware)?, &model, &mut batches()?)?)
        }
        None => None,
    };
    let cycles = simulated.as_ref().and_then(|of| of.instructions_max.zip(of.instructions_mean));
    if args.json {
        let mut all = to_json(report, flash);
        if let Some((most, mean)) = cycles {
            (all["cycles_max"], all["cycles_mean"]) = (most.into(), mean.into());
        }
        print_json(all)?;
    } else {
        print_lines(to_text(report, flash))?;
        print_lines(cycles.map(|(most, _)| {
            format!("cycles        {most} at most a row, on a simulated Cortex-M0+")
        }))?;
    }
    match [report].into_iter().chain(&simulated).find_map(|of| of.first_mismatch.as_ref()) {
        Some(first) => bail!("the device disagrees with the host, first at {first}"),
        None => Ok(()),
    }
}

fn compare(
    args: &Args,
    device: Device,
    model: &Model,
    batches: &mut Batches,
) -> anyhow::Result<Report> {
    let model = model.runtime();
    let mut verifier = Verifier::new(device, model, args.timeout)?;
    if let (Some(reason), Some(_)) = (&verifier.report().fallback, args.slot.as_ref()) {
        note(format_args!("note: the device refused the slot for its built-in model: {reason}"));
    }
    let input = if args.integer { Input::Integer } else { Input::Float };
    let bar = Bar::new();
    for batch in batches {
        let Batch { values, places, .. } = batch?;
        let is_first_window = model.window().is_some_and(|window| places[0] < window.length());
        if is_first_window && model.background().is_some() {
            verifier.start_recording();
        }
        let rows = values.chunks(model.input_len());
        bar.stage(&format!("from row {}", verifier.report().rows + 1), rows.len() as u64);
        for row in rows {
            verifier.check(row, input)?;
            bar.advance(1);
        }
    }
    Ok(verifier.report().clone())
}

/// An export has nothing to load.
fn is_from_slot(report: &Report) -> bool {
    report.fallback.is_none() && report.instructions_load != Some(0)
}

fn to_json(report: &Report, flash: Option<u64>) -> Value {
    json!({
        "rows": report.rows,
        "mismatches": report.mismatches,
        "events": report.events,
        "instructions_max": report.instructions_max,
        "instructions_mean": report.instructions_mean,
        "instructions_push": report.instructions_push,
        "instructions_load": report.instructions_load,
        "flash_bytes": flash,
        "stack_bytes": report.stack_bytes,
        "ram_bytes": report.ram_bytes,
        "source": if is_from_slot(report) { "slot" } else { "built-in" },
        "slot_refused": report.fallback,
    })
}

fn to_text(report: &Report, flash: Option<u64>) -> Vec<String> {
    let mut lines = vec![format!("{} rows, {} mismatches", report.rows, report.mismatches)];
    lines.extend(report.instructions_max.zip(report.instructions_load).map(|(row, load)| {
        format!("instructions  {row} at most a row, {load} to load (QEMU's count, not cycles)")
    }));
    lines.extend(report.events.map(|events| format!("events        {events} on the host")));
    let mean = report.events.and(report.instructions_mean);
    lines.extend(mean.map(|mean| format!("mean          {mean} instructions a hop")));
    lines.extend(report.instructions_push.map(|push| {
        format!("pushes        {push} at most for one that does not predict; a row is a whole hop")
    }));
    lines.extend(flash.map(|bytes| format!("flash         {bytes} bytes")));
    lines.push(format!("stack         {} bytes", report.stack_bytes));
    lines.extend(report.ram_bytes.map(|bytes| format!("RAM           {bytes} bytes in all")));
    lines.push(match &report.fallback {
        Some(reason) => format!("model         built in (slot: {reason})"),
        None if is_from_slot(report) => "model         from the flash slot".into(),
        None => "model         built in".into(),
    });
    lines
}
