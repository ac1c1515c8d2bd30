//! A library for the Arduino IDE and PlatformIO: the C header, and sketches that use it.

use std::io::{Cursor, Write};

use askama::Template;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::c::{c_header, literal};
use super::names::{self, Name};
use super::{Source, VERSION, render};
use crate::settings::TaskKind;

/// Readings a second, for a model that does not hold its sample rate.
const USUAL_RATE: f32 = 50.0;
/// The lowest rate of the PDM library on an nRF52840.
const PDM_RATE: f32 = 16_000.0;

/// The library's files, beside the header. `width` is the header's constant for the readings in a row or a sample.
#[derive(Template)]
enum File<'a> {
    #[template(path = "arduino/library.properties.in")]
    Properties { name: &'a Name },
    #[template(path = "arduino/sensor.h.in")]
    Sensor { columns: &'a [String], rate: f32, width: &'a str },
    /// `heading` and `label` are string literals.
    #[template(path = "arduino/LogData.ino.in")]
    LogData { name: &'a Name, width: &'a str, heading: Option<String>, label: String },
    #[template(path = "arduino/RunModel.ino.in")]
    RunModel { name: &'a Name, width: &'a str, task: TaskKind, has_window: bool },
    /// `rate` is the microphone's.
    #[template(path = "arduino/Listen.ino.in")]
    Listen { name: &'a Name, task: TaskKind, rate: u32, is_halved: bool },
    #[template(path = "arduino/Verify.ino.in")]
    Verify { name: &'a Name },
}

/// The headers of C, of the Arduino cores and of the libraries that come with those. Letter case may not count.
const TAKEN: &str = "alloca ar arduino argz assert binary client common complex cpio ctype devctl dirent eeprom elf envlock \
    envz errno esp fastmath fcntl features fenv float fnmatch fs getopt glob grp hardwareserial hardwareserial_private hid iconv \
    ieeefp interrupts inttypes ipaddress iso646 keyboard langinfo libgen limits locale malloc math mbed memory mouse ndbm new newlib paths pdm \
    pins_arduino pluggableusb print printable pthread pwd reent regdef regex ringbuffer sched sd search sensor serial server servo setjmp signal \
    softwareserial spawn spi stdalign stdarg stdatomic stdbool stddef stdfix stdint stdio stdio_ext stdlib stdnoreturn stream \
    string strings tar termios tgmath threads time tone udp unctrl unistd unwind usb usbapi usbcore usbdesc utime utmp varargs variant wchar \
    wcharacter wctype wifi wire wiring_private wordexp wstring";

/// What the library and its header are called. Every file of a sketch sees that header, so it must hide no other.
pub(crate) fn library(name: &Name) -> String {
    let is_taken = TAKEN.split(' ').any(|taken| taken.eq_ignore_ascii_case(name.as_str()));
    format!("{name}{}", if is_taken { "_model" } else { "" })
}

/// The model as a ZIP file of an Arduino library, whose header and functions begin with `name`.
pub fn arduino_library<'a>(source: impl Into<Source<'a>>, name: &Name) -> Vec<u8> {
    let source = source.into();
    let model = source.model;
    let (runtime, task, classes) = (model.runtime(), model.task(), model.classes());
    let (columns, has_window) = (&names::columns(model), runtime.window().is_some());
    let width = if has_window { "CHANNELS" } else { "FEATURES" };
    let width = &format!("{}_{width}", name.as_str().to_uppercase());
    let heading = String::from_iter(columns.iter().map(|column| cell(column) + ",")) + "label";
    let heading = (!columns.is_empty()).then(|| literal(&heading));
    let label = literal(&cell(match task {
        TaskKind::Regression => "0",
        TaskKind::Anomaly => "normal",
        _ => &classes[runtime.background().unwrap_or(0)],
    }));
    let header = format!("src/{}.h", library(name));
    let mut files = vec![("library.properties", render(File::Properties { name }))];
    // A loop that reads a sample at a time cannot keep up with sound, nor a serial port log it.
    if runtime.window().is_some_and(|window| window.sound().is_some()) {
        let rate = model.sample_rate().unwrap_or(PDM_RATE);
        let is_halved = 2.0 * rate == PDM_RATE;
        let rate = if is_halved { PDM_RATE } else { rate } as u32;
        files.push((
            "examples/Listen/Listen.ino",
            render(File::Listen { name, task, rate, is_halved }),
        ));
    } else {
        let rate = model.sample_rate().unwrap_or(USUAL_RATE);
        let sensor = render(File::Sensor { columns, rate, width });
        files.extend([
            ("examples/LogData/LogData.ino", render(File::LogData { name, width, heading, label })),
            ("examples/LogData/sensor.h", sensor.clone()),
            (
                "examples/RunModel/RunModel.ino",
                render(File::RunModel { name, width, task, has_window }),
            ),
            ("examples/RunModel/sensor.h", sensor),
        ]);
    }
    files.push(("examples/Verify/Verify.ino", render(File::Verify { name })));
    files.push((&header, c_header(source, name)));
    archive(&library(name), &files)
        .expect("a few files, each with a path of its own, written to memory")
}

/// Each file is a path within `folder`, and its text.
///
/// `cli::kind` knows an earlier export by the first file's path directly followed by its text, so
/// entries are stored, and have no extra field. With a fixed time and system, a model always gives
/// the same bytes.
fn archive(folder: &str, files: &[(&str, String)]) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        archive.start_file(format!("{folder}/{path}"), options)?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Text as one cell of a CSV file.
fn cell(text: &str) -> String {
    let is_plain = !text.contains([',', '"', '\n', '\r']);
    if is_plain { text.into() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}
