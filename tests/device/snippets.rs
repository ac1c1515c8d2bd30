//! The manual's Rust, C and C++, built and run as the pages have them now.
//!
//! The programs in `snippets/` supply what a fragment leaves to the reader: a model, a sensor and a
//! display. In each, a line such as `// Snippet: docs/c.md 2` stands for that page's second block in
//! the program's language. A block that cannot be built says why after its language, as in
//! ` ```rust not-built: needs a HAL `.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use tinytwin::Model;
use tinytwin::export::{c_header, rust_module};

use crate::arduino;
use crate::markdown::{Block, blocks, pages};
use crate::rust_module::{cargo, package};
use crate::support::{FIXED_RECIPE, Scratch, fixture};

const PLACEHOLDER: &str = "// Snippet: ";

/// The blocks that must be built, by page and number.
fn snippets(language: &str) -> BTreeMap<String, String> {
    let is_wanted = |block: &Block| {
        let reason = block.info.split_once(" not-built: ").map(|(_, reason)| reason.trim());
        block.info.split([' ', ',']).next() == Some(language) && reason.is_none_or(str::is_empty)
    };
    let numbered = |page: String| {
        let wanted = blocks(&page).into_iter().filter(is_wanted).zip(1..);
        wanted.map(move |(block, number)| (format!("{page} {number}"), block.text))
    };
    pages().into_iter().flat_map(numbered).collect()
}

/// A program of `snippets/` with its placeholders filled. It must have one for every block.
fn program(file: &str, language: &str) -> String {
    let mut unused = snippets(language);
    let source = fs::read_to_string(fixture("device/snippets").join(file)).unwrap();
    let fill = |line: &str| match line.trim_start().strip_prefix(PLACEHOLDER) {
        Some(name) => unused.remove(name).unwrap_or_else(|| panic!("{file}: no snippet {name}")),
        None => format!("{line}\n"),
    };
    let filled = source.lines().map(fill).collect();
    assert!(unused.is_empty(), "snippets/{file} needs a `{PLACEHOLDER}` line for {unused:#?}");
    filled
}

fn golden(name: &str) -> Model {
    Model::open(fixture(&format!("golden/{name}.model"))).unwrap()
}

#[test]
fn the_rust_gives_the_recorded_answers() {
    let scratch =
        package("snippets", "2024", &["default", "adapt", "update"], "embedded-storage = '0.3'");
    let mut source = program("rust.rs", "rust");
    for (name, model) in [("iris", "twin"), ("watch", "listed")] {
        scratch.write(&format!("src/{name}.rs"), rust_module(&golden(model)));
        // Inside a function, a module needs its path.
        source = source
            .replace(&format!("mod {name};"), &format!("#[path = \"{name}.rs\"] mod {name};"));
    }
    scratch.write("src/pump.model", golden("twin").as_bytes());
    scratch.write("src/main.rs", source);
    let output = cargo(&scratch).arg("run").arg(fixture("..")).output().unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "{complaints}");
}

/// Writes `NAME.h`, and a recording as `NAME.rows`, in C's initialisers.
fn export(scratch: &Scratch, name: &str, model: &Model, recording: &str) {
    scratch.write(&format!("{name}.h"), c_header(model, &name.parse().unwrap()));
    let channels = model.runtime().window().unwrap().channels();
    let log = fs::read_to_string(fixture("../examples").join(recording)).unwrap();
    let row =
        |line: &str| format!("{{{}}},\n", Vec::from_iter(line.split(',').take(channels)).join(","));
    scratch.write(&format!("{name}.rows"), String::from_iter(log.lines().skip(1).map(row)));
}

#[test]
fn the_c_gives_the_recorded_answers() {
    let scratch = Scratch::new();
    let states = [("idle", 0, 5), ("running", 2, 48), ("blocked", 9, 90)];
    let row = |row: usize| {
        let (state, amps, heat) = states[row % 3];
        format!("{amps}.{},{},{},{state}\n", row % 5, heat + row % 4, 1010 + row % 7)
    };
    scratch
        .write("pump.csv", format!("amps,heat,hpa,state\n{}", String::from_iter((0..90).map(row))));
    scratch.ok(&format!("train pump.csv {FIXED_RECIPE} -o pump.model"));
    scratch.ok("export pump.model --format c --name pump -o pump.h");
    let iris = String::from_iter(golden("twin").as_bytes().iter().map(|byte| format!("{byte},")));
    scratch.write("iris.bytes", iris);
    for (name, model, recording) in [
        ("motion", "events", "gestures/tuesday.csv"),
        ("gestures", "events", "gestures/tuesday.csv"),
        ("fan", "anomaly-windowed", "fan/friday.csv"),
    ] {
        export(&scratch, name, &golden(model), recording);
    }
    let source = program("c.c", "c");
    scratch.write("main.c", &source);

    let run = |what: &str, command: &mut Command| {
        let output = command.current_dir(scratch.path("")).output().unwrap();
        assert!(output.status.success(), "{what}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let loader = ["tinytwin.c", "update/slots.c"].map(|file| fixture("../c").join(file));
    run("the loader", Command::new("cc").args(["-std=c99", "-c"]).args(loader));
    // The snippets reuse names, so each is a program of its own.
    for part in source.lines().filter_map(|line| line.strip_prefix("#ifdef ")) {
        let flags = "-std=c99 -Wall -Wextra -pedantic -Werror main.c tinytwin.o slots.o -o program";
        run(
            part,
            Command::new("cc").args(flags.split(' ')).args(["-D", part, "-I"]).arg(fixture("../c")),
        );
        run(part, &mut Command::new(scratch.path("program")));
    }
}

#[test]
fn the_sketch_runs_on_an_uno() {
    let scratch = Scratch::new();
    scratch.write("lib/src/iris.h", c_header(&golden("twin"), &"iris".parse().unwrap()));
    scratch.write("lib/examples/Iris/Iris.ino", program("sketch.ino", "cpp"));
    assert_eq!(arduino::lines_of(&scratch, "Iris"), ["setosa", ""]);
}

#[test]
fn the_python_is_on_pages_that_the_python_tests_run() {
    let files = fixture("../python/tests").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let tests: String = files.filter_map(|path| fs::read_to_string(path).ok()).collect();
    let snippets = snippets("python");
    assert!(!snippets.is_empty());
    for name in snippets.keys() {
        let page = name.split(' ').next().unwrap();
        assert!(tests.contains(&format!("{page:?}")), "no test in python/tests runs {page}");
    }
}
