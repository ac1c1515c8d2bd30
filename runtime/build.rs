//! Chooses the inner loops from the target's name: stable Rust cannot see Arm's target features.

use std::env;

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
    println!("cargo::rustc-check-cfg=cfg(armv8m)");
    if target.starts_with("thumbv8m") {
        println!("cargo::rustc-cfg=armv8m");
    }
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
