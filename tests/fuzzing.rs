//! Replays the fuzzer's seeds and everything that it has found. `scripts/fuzz` looks for more.

#[path = "fuzz/src/seal.rs"]
mod seal;
#[path = "fuzz/src/targets.rs"]
mod targets;

use std::fs;

use crate::support::fixture;

fn replay(folder: &str, target: fn(&[u8])) {
    let paths: Vec<_> = fs::read_dir(fixture(folder)).unwrap().map(|e| e.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        target(&fs::read(path).unwrap());
    }
}

#[test]
fn models() {
    replay("golden", targets::model);
    replay("fuzz/cases/model", targets::model);
}

#[test]
fn data_files() {
    replay("fuzz/cases/data", targets::data);
}
