//! `tinytwin export`

use std::path::{Path, PathBuf};

use super::destination::{Inputs, Overwrite};
use super::operations::{Export, ExportSettings, Format};
use super::output::{file_name, notices, print, print_lines, quoted};
use crate::diagnostic::text::printable;
use crate::export::Name;
use crate::model::Model;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin export pump.model --format rust -o src/pump.rs
  tinytwin export pump.model --format c --name pump -o pump.h
  tinytwin export motion.model --scale 1/16384 -o motion.h
  tinytwin export pump.model --format arduino -o pump.zip
  tinytwin export pump.model --format hex --address 0x30000 -o pump.hex
  tinytwin export pump.model --format uf2 --family rp2040 --address 0x101F0000 -o pump.uf2")]
pub struct Args {
    /// The model file
    model: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    settings: ExportSettings,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (path, inputs) = (&args.output, Inputs { models: &[&args.model], data: &[] });
    let mut export = Export::new(&args.settings, path, args.overwrite, inputs)?;
    // The drive may be gone afterwards.
    let (flashes, model) = (export.flashes(), Model::open(&args.model)?);
    let written = export.write(&model);
    notices(&export.diagnostics);
    written?;
    let shown = path.display();
    if flashes {
        let board = "which restarts the board when it has it";
        return print(format_args!("Wrote {shown} to a bootloader, {board}"));
    }
    // With `-o /dev/stdout`, standard output is the export itself.
    if !path.is_file() || path.starts_with("/dev") {
        return Ok(());
    }
    print(format_args!("Wrote {shown}: a model of {} bytes", model.as_bytes().len()))?;
    print_lines(next_steps(args, &export, &model).lines())
}

fn next_steps(args: &Args, export: &Export, model: &Model) -> String {
    let (name, file) = (export.name(), quoted(&args.output));
    match export.format {
        Format::Rust => in_rust(&args.output, &name, model),
        Format::C => in_c(&args.output, &name, model),
        Format::Arduino => format!(
            "Next, in the Arduino IDE:
  Sketch > Include Library > Add .ZIP Library
  File > Examples > {} > {}",
            crate::export::arduino_name(&name),
            match model.runtime().window().and_then(|window| window.sound()) {
                Some(_) => "Listen",
                None => "RunModel, and put your sensor in its sensor.h",
            }
        ),
        Format::Hex => format!(
            "Next: probe-rs download --chip CHIP --binary-format hex {file}
      probe-rs reset --chip CHIP"
        ),
        Format::Uf2 => {
            let copy =
                format!("Next: start the board's bootloader, then\n  cp {file} BOOTLOADER-DRIVE/");
            let is_pico =
                args.settings.family.is_some_and(|chip| chip.to_string().starts_with("rp2"));
            if is_pico { format!("{copy}\nor\n  picotool load -x {file}") } else { copy }
        }
    }
}

fn in_rust(file: &Path, name: &Name, model: &Model) -> String {
    let is_found = file.file_stem().is_some_and(|stem| stem == name.as_str());
    let path = if is_found { String::new() } else { format!("#[path = {:?}] ", file_name(file)) };
    let usage = match model.runtime().background() {
        Some(_) => format!(
            "let (mut stream, mut events) = ({name}::Stream::new()?, {name}::Events::new()?);
  let event = stream.push(&sample)?.and_then(|answer| events.push(&answer)); // for each sample"
        ),
        None => format!(
            "let mut predictor = {name}::Predictor::new()?;
  let answer = predictor.predict(&readings)?; // an array of {} readings",
            model.runtime().input_len()
        ),
    };
    format!("Next: depend on tinytwin-runtime, then\n  {path}mod {name};\n  {usage}")
}

fn in_c(file: &Path, name: &Name, model: &Model) -> String {
    let runtime = model.runtime();
    let answer = if model.task().has_classes() { "int class_index" } else { "float value" };
    let predict = format!("{answer} = {name}_predict(readings); // {} floats", runtime.input_len());
    let push = format!("pass each sample, as it arrives, to {name}_push or {name}_push_i16");
    let usage = match (runtime.background(), runtime.window()) {
        (Some(_), _) => format!("{push}, and each result to {name}_events_push"),
        (None, Some(_)) if runtime.finds_anomalies() => {
            format!("{push}, and each result to {name}_alarm_push")
        }
        (None, Some(_)) => format!("  {predict}\nor {push}"),
        (None, None) => format!("  {predict}"),
    };
    format!("Next:\n  #include \"{}\"\n{usage}", printable(&file_name(file)))
}
