//! `tinytwin export`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::text::printable;
use crate::error::Error;
use crate::export::{self, Family, Name};
use crate::model::Model;
use anyhow::{Context, bail};
use clap::ValueEnum;

use super::Usage;
use super::destination::{Destination, Inputs, Overwrite};
use super::kind::Kind;
use super::output::{file_name, print_lines, quoted, warn};

/// Few chips erase less than this at a time.
const SMALL_SECTOR: u32 = 1024;
/// Every UF2 bootloader's drive has this file.
const BOOTLOADER_MARK: &str = "INFO_UF2.TXT";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tinytwin export pump.model --format rust -o src/pump.rs
  tinytwin export pump.model --format c --name pump -o pump.h
  tinytwin export pump.model --format arduino -o pump.zip
  tinytwin export pump.model --format hex --address 0x30000 -o pump.hex
  tinytwin export pump.model --format uf2 --family rp2040 --address 0x101F0000 -o pump.uf2")]
pub struct Args {
    /// The model file
    model: PathBuf,

    #[command(flatten)]
    options: Options,
}

#[allow(missing_docs)]
impl crate::diagnostic::Setting {
    pub const ADDRESS: Self = Self("address");
    pub const FAMILY: Self = Self("family");
    pub const NAME: Self = Self("name");
    pub const EXAMPLES: Self = Self("examples");
}

#[derive(clap::Args)]
pub struct Options {
    /// What to write [default: from the output's extension]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// What the C functions' names begin with [default: the output's name]
    #[arg(long)]
    name: Option<Name>,

    /// Where the model's flash slot starts, such as 0x30000 (hex and uf2)
    #[arg(long, value_parser = address)]
    address: Option<u32>,

    /// The chip, for uf2: rp2040, rp2350, nrf52840, samd21, samd51, or a family ID such as 0x57755a57
    #[arg(long)]
    family: Option<Family>,

    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A module for the tinytwin-runtime crate
    Rust,
    /// One self-contained header, for C or C++
    C,
    /// That header as a library for the Arduino IDE and PlatformIO, with example sketches
    Arduino,
    /// The model alone as Intel HEX, for a debug probe
    Hex,
    /// The model alone, for a bootloader's USB drive
    Uf2,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Usage> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("rs") => Ok(Self::Rust),
            Some("h" | "hpp") => Ok(Self::C),
            Some("zip") => Ok(Self::Arduino),
            Some("hex") => Ok(Self::Hex),
            Some("uf2") => Ok(Self::Uf2),
            _ => Err(Usage("say what to write, with --format rust, c, arduino, hex or uf2".into())),
        }
    }

    fn kind(self) -> Kind {
        match self {
            Self::Rust => Kind::Rust,
            Self::C => Kind::C,
            Self::Arduino => Kind::Arduino,
            Self::Hex => Kind::Hex,
            Self::Uf2 => Kind::Uf2,
        }
    }

    /// As `--format` spells it.
    fn word(self) -> String {
        self.to_possible_value().expect("no format is hidden").get_name().into()
    }
}

fn address(text: &str) -> Result<u32, &'static str> {
    let text = text.to_ascii_lowercase().replace('_', "");
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        // 08040000 is a hexadecimal address that has lost its 0x.
        None if text.len() > 1 && text.starts_with('0') => None,
        None => text.parse().ok(),
    }
    .ok_or("expected a 32-bit address such as 0x08040000")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let inputs = Inputs { model: Some(&args.model), data: &[] };
    let told = args.options.write(inputs, || Model::open(&args.model), &mut warn)?;
    Ok(print_lines(told.lines())?)
}

impl Options {
    /// Returns what to tell the user. The model is opened once the flags are known to be sound.
    pub fn write(
        &self,
        inputs: Inputs,
        open: impl FnOnce() -> Result<Model, Error>,
        warn: &mut dyn FnMut(String),
    ) -> anyhow::Result<String> {
        let format = self.format.map_or_else(|| Format::of(&self.output), Ok)?;
        let is_source = matches!(format, Format::Rust | Format::C | Format::Arduino);
        if is_source && (self.address.is_some() || self.family.is_some()) {
            bail!(Usage("--address and --family go with --format hex or uf2".into()));
        }
        let output = Destination::new(&self.output, format.kind(), self.overwrite, inputs)?;
        if !is_source && self.name.is_some() {
            warn(format!("--name has no effect with --format {}", format.word()));
        }
        if let Some(named) = Format::of(&self.output).ok().filter(|&named| named != format) {
            let (word, named) = (format.word(), named.word());
            warn(format!("--format {word} is written, although -o names a file for {named}"));
        }
        let model = open()?;
        let (contents, next) = match format {
            Format::Rust => rust(self, &model),
            Format::C => c(self, &model),
            Format::Arduino => arduino(self, &model),
            Format::Hex => hex(self, &model, warn)?,
            Format::Uf2 => uf2(self, &model)?,
        };
        let placed = self.family.zip(self.address);
        let len = model.as_bytes().len();
        placed
            .and_then(|(family, address)| family.caution(address, len))
            .into_iter()
            .for_each(warn);
        if format == Format::Uf2 && self.output.with_file_name(BOOTLOADER_MARK).is_file() {
            return flash(&self.output, &contents);
        }
        output.write(&contents)?;
        // With `-o /dev/stdout`, standard output is the export itself.
        if !self.output.is_file() || self.output.starts_with("/dev") {
            return Ok(String::new());
        }
        let (shown, size) = (self.output.to_string_lossy(), model.as_bytes().len());
        Ok(format!("Wrote {}: a model of {size} bytes\n{next}", printable(&shown)))
    }
}

/// A bootloader flashes each block as it comes and then drops its drive, so there is nothing to rename
/// or to sync afterwards.
fn flash(path: &Path, image: &[u8]) -> anyhow::Result<String> {
    let write = || {
        File::create(path)
            .and_then(|mut file| file.write_all(image).map(|()| drop(file.sync_all())))
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    let shown = path.to_string_lossy();
    Ok(format!(
        "Wrote {} to a bootloader, which restarts the board when it has it",
        printable(&shown)
    ))
}

/// A file's contents, and what to do with it.
type Export = (Vec<u8>, String);

impl Options {
    fn name(&self) -> Name {
        let stem = self.output.file_stem().unwrap_or_default().to_string_lossy();
        self.name.clone().unwrap_or_else(|| Name::nearest(&stem))
    }

    fn address(&self) -> Result<u32, Usage> {
        self.address.ok_or_else(|| {
            Usage("--address is needed: the start of the flash slot that the firmware's linker script sets aside for the model".into())
        })
    }
}

fn rust(args: &Options, model: &Model) -> Export {
    let name = args.name();
    let is_found = args.output.file_stem().is_some_and(|stem| stem == name.as_str());
    let path =
        if is_found { String::new() } else { format!("#[path = {:?}] ", file_name(&args.output)) };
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
    let next = format!("Next: depend on tinytwin-runtime, then\n  {path}mod {name};\n  {usage}");
    (export::rust_module(model).into(), next)
}

fn c(args: &Options, model: &Model) -> Export {
    let (name, runtime) = (args.name(), model.runtime());
    let answer = if model.task().has_classes() { "int class_index" } else { "float value" };
    let predict = format!("{answer} = {name}_predict(readings); // {} floats", runtime.input_len());
    let usage = match (runtime.background(), runtime.window()) {
        (Some(_), _) => format!(
            "pass each sample, as it arrives, to {name}_push, and each result of that to {name}_events_push"
        ),
        (None, Some(_)) => {
            format!("  {predict}\nor pass each sample, as it arrives, to {name}_push")
        }
        (None, None) => format!("  {predict}"),
    };
    let next = format!("Next:\n  #include \"{}\"\n{usage}", printable(&file_name(&args.output)));
    (export::c_header(model, &name).into(), next)
}

fn arduino(args: &Options, model: &Model) -> Export {
    let name = args.name();
    let next = format!(
        "Next, in the Arduino IDE:
  Sketch > Include Library > Add .ZIP Library
  File > Examples > {name} > RunModel, and put your sensor in its sensor.h"
    );
    (export::arduino_library(model, &name), next)
}

fn hex(args: &Options, model: &Model, warn: &mut dyn FnMut(String)) -> anyhow::Result<Export> {
    let address = args.address()?;
    let text = export::intel_hex(model, address, args.family)?;
    if !address.is_multiple_of(SMALL_SECTOR) {
        warn(format!(
            "{address:#x} is unlikely to start a flash sector; flashing erases whatever shares the sector"
        ));
    }
    let file = quoted(&args.output);
    let next = format!(
        "Next: probe-rs download --chip CHIP --binary-format hex {file}\n      probe-rs reset --chip CHIP"
    );
    Ok((text.into(), next))
}

fn uf2(args: &Options, model: &Model) -> anyhow::Result<Export> {
    let Some(family) = args.family else {
        let names = Family::names().collect::<Vec<_>>().join(", ");
        bail!(Usage(format!(
            "--family is needed, because a bootloader silently ignores a file for another chip: give one of {names}, or a family ID"
        )));
    };
    let file = quoted(&args.output);
    let mut next =
        format!("Next: start the board's bootloader, then\n  cp {file} BOOTLOADER-DRIVE/");
    if family.to_string().starts_with("rp2") {
        next += &format!("\nor\n  picotool load -x {file}");
    }
    Ok((export::uf2(model, args.address()?, family)?, next))
}
