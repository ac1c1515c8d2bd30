//! An exported library, built against the Arduino core as the IDE builds it for an Uno, and run under simavr.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tinytwin::Model;
use tinytwin::internal::budget::{Build, Program, estimate};
use tinytwin_runtime::{Events, Stream};

use crate::c_header::printed_by;
use crate::c_models::CASES;
use crate::events::samples;
use crate::support::{Scratch, fixture};

const UNO: &str = "-Os -mmcu=atmega328p -DF_CPU=16000000L -DARDUINO=10819 -DARDUINO_ARCH_AVR \
    -ffunction-sections -fdata-sections -flto";
const CPP: &str = "-x c++ -std=gnu++11 -fpermissive -fno-exceptions -fno-threadsafe-statics";

pub fn run(folder: &Path, command: &mut Command) {
    let output = command.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

fn core_folder() -> PathBuf {
    let debian = "/usr/share/arduino/hardware/arduino/avr";
    let folder = PathBuf::from(std::env::var_os("ARDUINO_AVR").unwrap_or(debian.into()));
    assert!(folder.is_dir(), "set ARDUINO_AVR to the Arduino AVR core; `scripts/test` installs it");
    folder
}

fn compiler(flags: &str) -> Command {
    let mut compiler = Command::new("avr-gcc");
    compiler.args(UNO.split_whitespace()).args(flags.split_whitespace());
    for include in ["cores/arduino", "variants/standard"] {
        compiler.arg("-I").arg(core_folder().join(include));
    }
    compiler
}

/// The part of the core that the sketches use.
static CORE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("arduino");
    std::fs::create_dir_all(&folder).unwrap();
    let c = "hooks.c wiring.c wiring_analog.c wiring_digital.c";
    let cpp = "abi.cpp HardwareSerial.cpp HardwareSerial0.cpp main.cpp Print.cpp WString.cpp";
    // Debian's core counts on a newer <float.h> than its compiler has.
    for (flags, files) in [("-std=gnu11", c), (&format!("{CPP} -DDECIMAL_DIG=9"), cpp)] {
        let files = files.split(' ').map(|file| core_folder().join("cores/arduino").join(file));
        run(&folder, compiler(flags).arg("-c").args(files));
    }
    folder
});

/// Exports the file `m`, and unpacks it with Python, which checks the archive.
pub fn unpack(scratch: &Scratch) {
    scratch.ok("export m --format arduino -o lib.zip");
    run(&scratch.path(""), Command::new("python3").args("-m zipfile -e lib.zip .".split(' ')));
}

/// The linker fails unless it fits the chip.
fn build(scratch: &Scratch, sketch: &str) {
    let flags = format!("{CPP} -Wall -Wextra -Werror -include Arduino.h -Ilib/src -c -o sketch.o");
    run(&scratch.path(""), compiler(&flags).arg(format!("lib/examples/{sketch}/{sketch}.ino")));
    let core = CORE.read_dir().unwrap().map(|entry| entry.unwrap().path());
    run(
        &scratch.path(""),
        compiler("-Wl,--gc-sections sketch.o -o sketch.elf").args(core).arg("-lm"),
    );
}

/// The lines that a sketch prints when its sensor plays back `readings`. The last is the RAM that it used.
fn play_back(scratch: &Scratch, sketch: &str, readings: &[f32], width: usize) -> Vec<String> {
    let values = String::from_iter(readings.iter().map(|&reading| format!("{},", reading as i16)));
    let recording =
        format!("#define WIDTH {width}\nconst int16_t recording[] PROGMEM = {{{values}}};\n");
    let sensor = std::fs::read_to_string(fixture("device/c/sensor.h")).unwrap();
    scratch.write(&format!("lib/examples/{sketch}/sensor.h"), recording + &sensor);
    lines_of(scratch, sketch)
}

/// Builds a sketch of the library in `lib/`, and returns what it prints before a `>`.
pub fn lines_of(scratch: &Scratch, sketch: &str) -> Vec<String> {
    build(scratch, sketch);
    let mut simavr = Command::new("simavr");
    simavr.args(["-m", "atmega328p", "-f", "16000000"]).arg(scratch.path("sketch.elf"));
    // simavr shows each of a line's two ending characters as a dot.
    let printed = printed_by(simavr);
    printed.split_once('>').expect(&printed).0.split("..").map(String::from).collect()
}

#[test]
fn a_gesture_model_for_1_kb_of_ram_gives_the_hosts_events_on_an_uno() {
    let (scratch, samples) = (Scratch::new(), samples());
    scratch.write("log.csv", std::fs::read(fixture("../examples/gestures/monday.csv")).unwrap());
    scratch.ok("train log.csv --task events --budget 2KB --ram 1KB --hop 8 --front listed --steps 200 -o m");
    unpack(&scratch);

    let file = Model::open(scratch.path("m")).unwrap();
    let (model, mut work) = (file.runtime(), [0; 256]);
    let (mut stream, mut events) =
        (Stream::<512>::new(&model).unwrap(), Events::<4>::new(&model).unwrap());
    let found = samples.chunks(3).filter_map(|sample| {
        let event = events.push(&stream.push(sample, &mut work).unwrap()?)?;
        Some(format!(
            "{} {}%",
            model.class_name(event.class)?,
            u32::from(event.confidence) * 100 / 65_535
        ))
    });
    let expected = Vec::from_iter(found);
    let mut lines = play_back(&scratch, "RunModel", &samples, 3);
    let ram: usize = lines.pop().unwrap().parse().unwrap();
    assert!(lines == expected && expected.len() > 10, "{lines:?} {expected:?}");
    // The serial port, the clock, the class names and the sketch's own frame take the rest.
    let program = Program::of(&file);
    let slack = 2 * (program.buffers.inbox - program.buffers.stream);
    let estimate = estimate(&program, &[Build::Avr]).ram_bytes - slack;
    println!("{ram} bytes of RAM in all, and {estimate} estimated for the model");
    assert!(ram <= 1024 && (estimate..estimate + 300).contains(&ram));

    let mut log = play_back(&scratch, "LogData", &samples[..30], 3);
    log.pop();
    assert_eq!(log[0], scratch.text("log.csv").lines().next().unwrap());
    let row = |sample: &[f32]| format!("{:.4},{:.4},{:.4},none", sample[0], sample[1], sample[2]);
    assert_eq!(log[1..], Vec::from_iter(samples[..30].chunks(3).map(row)));
    build(&scratch, "Verify");
}

#[test]
fn the_sketches_build_for_each_task_and_for_any_names() {
    let mut models = CASES.iter().map(|case| &case.model);
    let anomaly = models.clone().find(|model| model.runtime().finds_anomalies());
    let value =
        models.clone().find(|model| model.task() == tinytwin::settings::TaskKind::Regression);
    for model in [anomaly, value, models.next_back()] {
        let scratch = Scratch::new();
        scratch.write("m", model.unwrap().as_bytes());
        unpack(&scratch);
        ["RunModel", "LogData"].into_iter().for_each(|sketch| build(&scratch, sketch));
    }
}

#[test]
fn a_library_hides_none_of_the_headers_that_a_sketch_may_need() {
    let scratch = Scratch::new();
    scratch.write("m", std::fs::read(fixture("golden/twin.model")).unwrap());
    let core =
        core_folder().join("cores/arduino").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let headers = core.filter(|path| path.extension().is_some_and(|ending| ending == "h"));
    let names = headers.map(|path| path.file_stem().unwrap().to_str().unwrap().to_lowercase());
    for name in names.chain(["math", "string", "time"].map(String::from)) {
        let said = scratch.ok(&format!("export m --format arduino -o {name}.zip"));
        assert!(said.contains(&format!("> {name}_model >")), "{said}");
    }
    run(&scratch.path(""), Command::new("python3").args("-m zipfile -e math.zip .".split(' ')));
    std::fs::rename(scratch.path("math_model"), scratch.path("lib")).unwrap();
    build(&scratch, "RunModel");
}
