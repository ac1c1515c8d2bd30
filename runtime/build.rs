//! Chooses the inner loops from the target's name: stable Rust cannot see Arm's target features.

use std::env;

/// Sets the assembler back to Armv8-M. `.cpu generic` would leave Thumb mode on its way, with a warning.
const OWN_CORE: &str =
    r#".arch armv8-m.main; .fpu fpv5-sp-d16; .eabi_attribute Tag_CPU_name, "generic""#;

fn main() {
    let target = env::var("TARGET").unwrap_or_default();
    let assembly = env::var_os("CARGO_FEATURE_PORTABLE").is_none();
    let hard_float = target.ends_with("eabihf");
    let kernel = match target.split('-').next().filter(|_| assembly) {
        Some("thumbv7em") => "dsp",
        // DSP is optional here. It is taken as present wherever the FPU is.
        Some("thumbv8m.main") if hard_float => "dsp",
        Some("thumbv6m" | "thumbv7m" | "thumbv8m.base" | "thumbv8m.main") => "thumb",
        _ => "portable",
    };
    println!(r#"cargo::rustc-check-cfg=cfg(kernel, values("dsp", "thumb", "portable"))"#);
    println!(r#"cargo::rustc-cfg=kernel="{kernel}""#);
    let (start, end) = directives(&target);
    println!("cargo::rustc-env=ROUTINE_START={start}");
    println!("cargo::rustc-env=ROUTINE_END={end}");
    println!("cargo::rustc-check-cfg=cfg(fpu_kernel)");
    if kernel == "dsp" && hard_float {
        println!("cargo::rustc-cfg=fpu_kernel");
    }
    println!("cargo::rustc-check-cfg=cfg(sse2_kernel)");
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if assembly && target.starts_with("x86_64") && features.split(',').any(|name| name == "sse2") {
        println!("cargo::rustc-cfg=sse2_kernel");
    }
    println!("cargo::rerun-if-changed=build.rs");
}

/// What goes before and after a routine with DSP or FPU instructions.
///
/// The assembler is not always told that the target has an FPU, and Rust's Armv8-M targets leave DSP
/// out. A directive that adds them holds for all later assembly in the program, and is recorded in
/// the ELF file, so the routine must end with the assembler set for the program's own core.
fn directives(target: &str) -> (String, &'static str) {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let cpu = flags.rsplit('\x1f').find_map(|flag| Some(flag.split_once("target-cpu=")?.1));
    match cpu.filter(|&cpu| cpu != "generic") {
        _ if !target.ends_with("eabihf") => (String::new(), ""),
        Some(cpu) => (format!(".cpu {cpu}"), ""),
        None if target.starts_with("thumbv8m") => (".cpu cortex-m33".into(), OWN_CORE),
        // The target's own FPU.
        None => (".fpu fpv4-sp-d16".into(), ""),
    }
}
