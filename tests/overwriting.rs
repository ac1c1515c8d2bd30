//! Which files a command may replace.

use std::fs::{self, File};

use ihex::Record;

use crate::mishaps::{contents, with_model};
use crate::support::FIXED_RECIPE;

/// A command for each kind of output, all writing `out`.
fn writers() -> [String; 7] {
    [
        &format!("train train.csv {FIXED_RECIPE} -o out"),
        "eval m test.csv --report out",
        "export m --format c -o out",
        "export m --format rust -o out",
        "export m --format hex --address 0x30000 -o out",
        "export m --format uf2 --family rp2040 --address 0x101F0000 -o out",
        "export m --format arduino -o out",
    ]
    .map(String::from)
}

#[test]
fn an_output_replaces_its_own_kind_and_no_other() {
    let scratch = with_model();
    let outputs = writers().map(|writer| {
        scratch.write("out", "");
        scratch.ok(&writer);
        scratch.read("out")
    });
    for (writer, own) in writers().iter().zip(&outputs) {
        for old in &outputs {
            scratch.write("out", old);
            if old == own {
                scratch.ok(writer);
            } else {
                assert!(scratch.exits(1, writer).contains("--force"), "{writer}");
            }
            assert!(scratch.read("out") == *old, "{writer}");
        }
        scratch.write("out", "mine");
        scratch.ok(&format!("{writer} --force"));
        assert!(scratch.read("out") == *own, "{writer}");
    }
}

#[test]
fn the_users_own_files_are_spared() {
    let scratch = with_model();
    let hex = |parts: &[&[u8]]| {
        let flash = parts.concat();
        let data = flash.chunks(16).zip((0..).step_by(16));
        let records = data.map(|(value, offset)| Record::Data { offset, value: value.into() });
        let records: Vec<_> = records.chain([Record::EndOfFile]).collect();
        ihex::create_object_file_representation(&records).unwrap().into_bytes()
    };
    let (model, code) = (scratch.read("m"), [0x20; 64]);
    scratch.ok(&writers()[5]);
    let mut uf2_firmware = scratch.read("out");
    uf2_firmware[32..96].copy_from_slice(&code);
    let others =
        [format!("train train.csv {FIXED_RECIPE} -o new --report out"), "demo -o out".into()];
    for old in [
        &b"TTW,speed,label\n1,2,a\n"[..],
        b"TTW\tspeed\n",
        b"/* Calls the tinytwin model. */\nint pump(void);\n",
        b"// A tinytwin model goes here.\nfn main() {}\n",
        b"<!doctype html>\n<title>Notes on tinytwin</title>",
        &hex(&[&code, &model]),
        &hex(&[&model, &code]),
        &uf2_firmware,
    ] {
        scratch.write("out", old);
        let before = contents(&scratch);
        for writer in writers().iter().chain(&others) {
            assert!(scratch.exits(1, writer).starts_with("error: out exists"), "{writer}");
        }
        assert!(contents(&scratch) == before);
    }
}

#[test]
fn a_forgotten_model_name_costs_no_recording() {
    let scratch = with_model();
    let before = contents(&scratch);
    // As a shell expands `-o *.csv`.
    assert!(scratch.exits(1, "train -o test.csv train.csv").contains("not a tinytwin model"));
    assert!(contents(&scratch) == before);
}

#[test]
fn damaged_newer_and_first_release_outputs_are_replaced() {
    let scratch = with_model();
    let (model, [train, report, c, rust, ..]) = (scratch.read("m"), writers());
    let changed = |at: usize, byte| [&model[..at], &[byte], &model[at + 1..]].concat();
    for (writer, old) in [
        (&train, &changed(0, b'U')[..]),
        (&train, &changed(3, 2)),
        (&train, &changed(3, b'c')),
        (&train, &changed(40, !model[40])),
        (&train, &model[..5]),
        (&report, b"<!doctype html>\n<main>\n<footer>tinytwin 0.1.0</footer></main></html>\n"),
        (&c, b"/* A tinytwin model and the code that runs it, in C99 or C++. Written by tinytwin"),
        (&rust, b"// A tinytwin model. Written by tinytwin 0.1.0: export the model again"),
    ] {
        scratch.write("out", old);
        scratch.ok(writer);
        assert!(scratch.read("out") != old, "{writer}");
    }
}

#[cfg(unix)]
#[test]
fn an_input_is_never_replaced_under_any_name() {
    use std::os::unix::fs::symlink;

    let scratch = with_model();
    symlink("train.csv", scratch.path("data-link")).unwrap();
    symlink("m", scratch.path("model-link")).unwrap();
    fs::hard_link(scratch.path("train.csv"), scratch.path("hard-link")).unwrap();
    let (before, elsewhere) = (contents(&scratch), tempfile::tempdir().unwrap());
    symlink(scratch.path("test.csv"), elsewhere.path().join("linked.csv")).unwrap();
    symlink(scratch.path(""), elsewhere.path().join(".here")).unwrap();
    let elsewhere = elsewhere.path().display();
    for arguments in [
        "train train.csv -o ./train.csv",
        "train train.csv -o data-link",
        "train train.csv -o hard-link",
        "train data-link -o train.csv",
        "train - -o train.csv",
        "train /dev/stdin -o train.csv",
        "train . -o test.csv",
        &format!("train {elsewhere} -o test.csv"),
        "train train.csv -o new --report new",
        &format!("train train.csv -o new --report {elsewhere}/.here/new"),
        "train train.csv -o new --report data-link",
        "export m --format c -o model-link",
        "eval m train.csv --report data-link",
        "eval m - --report hard-link",
        "eval model-link train.csv --report m",
    ] {
        for force in ["", "--force"] {
            let stdin = File::open(scratch.path("train.csv")).unwrap();
            let mut command = scratch.command(&format!("{arguments} {force}"));
            let output = command.stdin(stdin).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(2), "{arguments}: {message}");
            assert!(message.contains("also an input"), "{arguments}: {message}");
        }
    }
    assert!(contents(&scratch) == before);
}

#[test]
fn outputs_may_be_kept_in_the_data_folder() {
    let scratch = with_model();
    scratch.write("data/iris.csv", scratch.read("train.csv"));
    let alone = scratch.json("eval m data");
    // The second run finds the first one's page among the data, and must neither read nor spare it.
    scratch.ok("eval m data --report data/iris.html");
    let page = scratch.text("data/iris.html");
    scratch.write("data/iris.html", page.replace("Will it work?", "stale"));
    let again = scratch.json("eval m data --report data/iris.html");
    assert_eq!(again["confusion"], alone["confusion"]);
    assert!(!scratch.text("data/iris.html").contains("stale"));
    assert_eq!(scratch.read("data/iris.csv"), scratch.read("train.csv"));
}

#[cfg(target_os = "linux")]
#[test]
fn standard_output_is_added_to_and_not_replaced() {
    let scratch = with_model();
    let export = "export m --format c --name pump -o /dev/stdout";
    let header = scratch.ok(export);
    scratch.ok("export m --format c -o /dev/null");
    for old in ["", "// mine\n"] {
        scratch.write("all.h", old);
        let file = File::options().append(true).open(scratch.path("all.h")).unwrap();
        assert!(scratch.command(export).stdout(file).status().unwrap().success());
        assert!(scratch.text("all.h") == format!("{old}{header}"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_unwritable_output_is_noticed_before_the_data_is_read() {
    let scratch = with_model();
    let before = contents(&scratch);
    // Not even root can make a file in /proc.
    for path in ["/proc/m", "nowhere/m", "m/m", ".", "folder/", &"x".repeat(300)] {
        for flags in [format!("-o {path}"), format!("-o new --report {path}")] {
            let message = scratch.exits(1, &format!("train train.csv {flags}"));
            assert!(message.starts_with(&format!("error: cannot write {path}: ")), "{message}");
        }
    }
    assert!(contents(&scratch) == before);
}
