//! What the linker can prove about the runtime.

use std::process::Command;

use object::{Object, ObjectSymbol};
use tinytwin::settings::Core;

use crate::firmware::{build, try_build, try_build_for};

const FOOTPRINT: &str = "tinytwin-footprint";

#[test]
fn nothing_can_panic() {
    build(Core::M0, FOOTPRINT, "int f32 filters sound regression events anomaly adapt vectors");
    build(Core::M4f, FOOTPRINT, "int f32 filters sound regression events anomaly adapt whole-api");
    build(Core::Rv32, FOOTPRINT, "int f32 filters sound regression events anomaly adapt whole-api");
}

/// Links the runtime for a target that no board has, and returns what the ELF file says of its core.
fn attributes(target: &str, cpu: Option<&str>) -> String {
    let image = try_build_for(target, cpu, FOOTPRINT, "int f32 window")
        .unwrap_or_else(|log| panic!("{log}"));
    let output = Command::new("arm-none-eabi-readelf").arg("-A").arg(image).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_assembly_builds_for_a_cortex_m4_without_an_fpu() {
    let core = attributes("thumbv7em-none-eabi", None);
    assert!(core.contains("v7E-M") && !core.contains("Tag_FP_arch"), "{core}");
}

#[test]
fn the_assembly_leaves_the_core_and_the_fpu_as_they_were() {
    let core = attributes("thumbv8m.main-none-eabihf", None);
    assert!(core.contains("FPv5") && !core.contains("cortex-m33"), "{core}");
    let core = attributes("thumbv7em-none-eabihf", Some("cortex-m7"));
    assert!(core.contains("FPv5") && core.contains("cortex-m7"), "{core}");
}

#[test]
fn a_panic_would_fail_the_link() {
    let log = try_build(Core::M0, FOOTPRINT, "int planted-panic").unwrap_err();
    assert!(log.contains("undefined symbol: the_runtime_can_panic"), "{log}");
}

/// The compiler's routines for floats: `__aeabi_fadd`, `__aeabi_i2f`, `__addsf3`, `__fixdfsi` and so on.
fn float_routines(board: Core, features: &str) -> Vec<String> {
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
    for board in [Core::M0, Core::Rv32] {
        for features in
            ["int", "int integer-input", "int events anomaly adapt whole-api integer-input"]
        {
            assert_eq!(float_routines(board, features), [""; 0], "{board}, {features}");
        }
        assert!(!float_routines(board, "f32").is_empty());
    }
}
