//! libFuzzer's entry. `scripts/fuzz` builds and runs it.
#![no_main]

mod seal;
mod targets;
mod twins;

use std::path::Path;
use std::sync::{LazyLock, Mutex};

use twins::CLoader;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").as_deref() {
    Ok("model") => targets::model,
    Ok("data") => targets::data,
    Ok("loaders") => loaders,
    _ => panic!("set TARGET to model, loaders or data"),
});

fn loaders(bytes: &[u8]) {
    static C: LazyLock<Mutex<CLoader>> = LazyLock::new(|| {
        Mutex::new(CLoader::start(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")))
    });
    let mut c = C.lock().unwrap();
    c.compare(bytes);
    c.compare(&seal::resealed(bytes));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
