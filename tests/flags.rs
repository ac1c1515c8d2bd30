//! Flags that contradict each other, or that have no effect.

use crate::support::{FIXED_RECIPE, Scratch};

/// The warnings about flags from a command that must exit with `status`.
#[track_caller]
fn warnings(scratch: &Scratch, status: i32, arguments: &str) -> Vec<String> {
    let stderr = scratch.exits(status, arguments);
    stderr.lines().filter(|line| line.starts_with("warning: --")).map(String::from).collect()
}

#[track_caller]
fn warns_once(scratch: &Scratch, status: i32, arguments: &str, parts: &[&str]) {
    let warnings = warnings(scratch, status, arguments);
    let naming = warnings.iter().filter(|line| parts.iter().all(|part| line.contains(part)));
    assert_eq!(naming.count(), 1, "{arguments}: {warnings:?}");
}

/// A table with a clock, and a model of it called `m`.
fn with_table() -> Scratch {
    let scratch = Scratch::new();
    let row = |row: usize| {
        format!("{row},{}.5,{}.5,{},{}\n", row * 7 % 11, row * 5 % 13, row % 5, row % 2)
    };
    scratch.write(
        "t.csv",
        "time,a,b,person,label\n".to_owned() + &String::from_iter((0..60).map(row)),
    );
    let row = |row: usize| format!("{} 1:{} 2:{}\n", row % 2, row % 7, row % 5);
    scratch.write("t.svm", String::from_iter((0..60).map(row)));
    scratch.ok(&format!("train t.csv -o m --group person {FIXED_RECIPE}"));
    scratch
}

#[test]
fn training_names_both_flags_that_claim_a_column() {
    let scratch = with_table();
    for (flags, parts) in [
        ("t.csv --ignore time --keep 1", ["--ignore", "--keep", "\"time\""]),
        ("t.csv --ignore a,last --label label", ["--ignore", "--label", "\"label\""]),
        ("t.csv --keep label --label 5", ["--keep", "--label", "\"label\""]),
        ("t.csv --keep person --group person", ["--keep", "--group", "\"person\""]),
        ("t.csv --task regression --case-sensitive", ["--case-sensitive", "--task", "no effect"]),
        ("t.svm --label last", ["--label", "LIBSVM", "no effect"]),
        ("t.svm --header", ["--header", "LIBSVM", "no effect"]),
    ] {
        warns_once(&scratch, 0, &format!("train -o new {FIXED_RECIPE} {flags}"), &parts);
    }
}

#[test]
fn the_other_commands_name_what_they_do_not_heed() {
    let scratch = with_table();
    for (arguments, parts) in [
        ("predict m t.csv t.csv --ignore a", ["--ignore", "\"a\""]),
        ("predict m t.csv --ignore nothing", ["--ignore", "no such column"]),
        ("predict m t.csv --keep time", ["--keep", "does not take"]),
        ("eval m t.csv --ignore label --label label", ["--ignore", "--label"]),
        ("eval m t.csv --force", ["--force", "--report"]),
        ("export m --name pump --address 0x30000 -o m.hex", ["--name", "--format hex"]),
        ("export m --format c -o m.rs", ["--format c", "named for rust"]),
    ] {
        warns_once(&scratch, 0, arguments, &parts);
    }
    let verify = "verify m t.csv --firmware absent.elf --board m0";
    warns_once(&scratch, 1, &format!("{verify} --baud 9600"), &["--baud", "--firmware"]);
    assert_eq!(warnings(&scratch, 1, verify), [""; 0]);
}

#[test]
fn flags_that_agree_get_no_warning() {
    let scratch = with_table();
    let flags = "t.csv --label label --keep time --ignore b,person --group person";
    for arguments in [
        &format!("train -o m {FIXED_RECIPE} {flags}"),
        &format!("eval m {flags}"),
        &format!("train -o m {FIXED_RECIPE} t.svm --label 1 --no-header --ignore 3"),
        "predict m t.svm --label first --group file",
        "export m --format c --name pump -o m.inc",
    ] {
        assert_eq!(warnings(&scratch, 0, arguments), [""; 0], "{arguments}");
    }
}
