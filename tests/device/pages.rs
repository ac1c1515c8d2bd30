//! The manual's commands, run as a reader would type them.
//!
//! A page's ` ```sh ` blocks run in order in one shell, and all must succeed. Each ` ```text output `
//! block must appear in what they print, with `...` for any text. Other blocks, such as
//! ` ```sh no-run `, are passed over. `snippets.rs` builds those of code.

use std::env;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::firmware::DEFAULT_TARGET_DIR;
use crate::markdown::blocks;
use crate::support::{Scratch, fixture};

/// Runs a page in a folder that looks like the root of a checkout, with `tinytwin` installed.
fn follow(name: &str) {
    let _turn = DEFAULT_TARGET_DIR.lock();
    let (scratch, root) = (Scratch::new(), fixture(".."));
    for folder in ["examples", "firmware-example", "runtime", "scripts", "tests", "trainer"] {
        symlink(root.join(folder), scratch.path(folder)).unwrap();
    }
    let page = blocks(name);
    let texts =
        |info| page.iter().filter(move |block| block.info == info).map(|block| &*block.text);
    let commands: String = texts("sh").collect();
    assert!(!commands.is_empty(), "{name} has no commands");

    let tinytwin = Path::new(env!("CARGO_BIN_EXE_tinytwin"));
    let output = Command::new("sh")
        .args(["-ec", &format!("exec 2>&1\n{commands}")])
        .current_dir(scratch.path(""))
        .env(
            "PATH",
            format!("{}:{}", tinytwin.parent().unwrap().display(), env::var("PATH").unwrap()),
        )
        .env("TINYTWIN", tinytwin)
        .env_remove("CARGO_TARGET_DIR")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).replace('\r', "");
    assert!(output.status.success(), "{name}:\n{printed}");
    for quoted in texts("text output") {
        let after = |rest: &'_ str, part: &str| Some(rest.split_once(part)?.1.to_owned());
        let found = quoted.split("...").try_fold(printed.clone(), |rest, part| after(&rest, part));
        assert!(found.is_some(), "{name} quotes\n{quoted}\nbut its commands print\n{printed}");
    }
}

#[test]
fn the_tutorial_goes_from_a_capture_to_verified_firmware() {
    follow("docs/tutorial.md");
}

#[test]
fn the_guide_to_boards_goes_from_recordings_to_a_running_uf2() {
    follow("docs/boards.md");
}

#[test]
fn the_guide_to_checking_finds_what_it_spoils() {
    follow("docs/check.md");
}

#[test]
fn the_flashing_guide_runs() {
    follow("docs/flashing.md");
}

#[test]
fn the_readme_runs() {
    follow("README.md");
}

#[test]
fn the_guide_to_anomalies_goes_from_a_healthy_recording_to_an_alarm() {
    follow("docs/anomalies.md");
}

#[test]
fn the_guide_to_learning_goes_round_the_whole_loop() {
    follow("docs/learning.md");
}

#[test]
fn the_guide_to_sound_goes_from_clips_to_a_microphone() {
    follow("docs/sound.md");
}

#[test]
fn the_guide_to_events_goes_from_captures_to_firmware() {
    follow("docs/events.md");
}

#[test]
fn the_guide_to_accuracy_compares_two_models() {
    follow("docs/accuracy.md");
}

/// So they need not be trained a second time.
#[test]
fn the_guides_run_the_readmes_recipes() {
    let guides = ["events", "sound", "anomalies"].map(|name| blocks(&format!("docs/{name}.md")));
    let run = guides.iter().flatten().filter(|block| block.info == "sh");
    let run = Vec::from_iter(run.flat_map(|block| block.text.lines()));
    let mut recipes = blocks("README.md");
    recipes.retain(|block| block.info == "sh no-run" && block.text.contains("examples/"));
    assert_eq!(recipes.len(), 3);
    for line in recipes.iter().flat_map(|block| block.text.lines()) {
        assert!(run.contains(&line), "no guide runs {line}");
    }
}
