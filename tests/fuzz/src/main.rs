//! libFuzzer's entry. `scripts/fuzz` builds and runs it.
#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("TARGET").as_deref() {
    Ok("model") => targets::model,
    Ok("data") => targets::data,
    _ => panic!("set TARGET to model or data"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
