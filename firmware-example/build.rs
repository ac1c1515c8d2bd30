//! Picks the board from the target, and the built-in model from `TINYTWIN_MODEL`.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let board = match env::var("TARGET").unwrap_or_default().as_str() {
        "thumbv6m-none-eabi" => "m0",
        "thumbv7em-none-eabihf" => "m4f",
        "riscv32imc-unknown-none-elf" => "rv32",
        other => {
            return Err(io::Error::other(format!(
                "no board for {other}: pass --target thumbv6m-none-eabi, thumbv7em-none-eabihf or riscv32imc-unknown-none-elf"
            )));
        }
    };
    println!("cargo::rustc-check-cfg=cfg(board, values(\"m0\", \"m4f\", \"rv32\"))");
    println!("cargo::rustc-cfg=board=\"{board}\"");

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::copy(format!("memory/{board}.x"), out.join("memory.x"))?;
    println!("cargo::rerun-if-changed=memory");
    println!("cargo::rustc-link-search={}", out.display());
    if board == "rv32" {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    println!("cargo::rustc-link-arg=-Tlink.x");

    let model = fs::canonicalize(env::var_os("TINYTWIN_MODEL").unwrap_or("iris.model".into()))?;
    println!("cargo::rerun-if-env-changed=TINYTWIN_MODEL");
    println!("cargo::rustc-env=BUILT_IN_MODEL={}", model.display());
    Ok(())
}
