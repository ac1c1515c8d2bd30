//! Builds in the model that `TINYTWIN_MODEL` names, if any.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=TINYTWIN_MODEL");
    let model = env::var("TINYTWIN_MODEL").ok().filter(|path| !path.is_empty());
    model.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("built-in.model"), model.map(fs::read).transpose()?.unwrap_or_default())
}
