//! What the linker can prove about the runtime.

use std::process::Command;

use object::{Object, ObjectSymbol};
use tinytwin::verify::Board;

use crate::firmware::{build, folder, target_dir, try_build};

const FOOTPRINT: &str = "tinytwin-footprint";

#[test]
fn nothing_can_panic() {
    build(Board::M0, FOOTPRINT, "int f32 window vectors");
    build(Board::M4f, FOOTPRINT, "int f32 window whole-api");
    build(Board::Rv32, FOOTPRINT, "int f32 window whole-api");
}

/// No board has this core, and its target needs a directive that the others do not.
#[test]
fn the_assembly_builds_for_cortex_m33() {
    let output = Command::new(env!("CARGO"))
        .current_dir(folder())
        .args(["build", "--release", "--package", FOOTPRINT])
        .args(["--target", "thumbv8m.main-none-eabihf", "--target-dir"])
        .arg(target_dir())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_panic_would_fail_the_link() {
    let log = try_build(Board::M0, FOOTPRINT, "int planted-panic").unwrap_err();
    assert!(log.contains("undefined symbol: the_runtime_can_panic"), "{log}");
}

/// The compiler's routines for floats: `__aeabi_fadd`, `__aeabi_i2f`, `__addsf3`, `__fixdfsi` and so on.
fn float_routines(board: Board, features: &str) -> Vec<String> {
    let bytes = std::fs::read(build(board, FOOTPRINT, features)).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let names = file.symbols().filter(|symbol| symbol.size() > 0).map(|s| s.name().unwrap());
    let is_float = |name: &&str| match name.strip_prefix("__aeabi_") {
        Some(rest) => rest.starts_with(['f', 'd']) || rest.ends_with("2f") || rest.ends_with("2d"),
        None => name.starts_with("__") && (name.contains("sf") || name.contains("df")),
    };
    names.filter(is_float).map(String::from).collect()
}

#[test]
fn integer_models_link_no_float_routine() {
    for board in [Board::M0, Board::Rv32] {
        for features in ["int", "int integer-input", "int window whole-api integer-input"] {
            assert_eq!(float_routines(board, features), [""; 0], "{board}, {features}");
        }
        assert!(!float_routines(board, "f32").is_empty());
    }
}
