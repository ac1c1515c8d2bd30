//! What goes wrong around a command: the disk, the pipe, the keyboard and the wrong file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use crate::support::{FIXED_RECIPE, Scratch, fixture};

/// The iris data, and a model of it called `m`.
pub fn with_model() -> Scratch {
    let scratch = Scratch::with("iris");
    scratch.write("m", fs::read(fixture("golden/twin.model")).unwrap());
    scratch
}

pub fn contents(scratch: &Scratch) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(scratch.path("")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

/// Commands whose result goes to standard output.
fn printers() -> [String; 8] {
    [
        "predict m test.csv",
        "inspect m",
        "inspect m --json",
        "eval m test.csv",
        "audit test.csv --json",
        "export m -o m.h",
        "completions bash",
        &format!("train train.csv -o new {FIXED_RECIPE}"),
    ]
    .map(String::from)
}

/// Commands that write `file`.
fn writers(file: &str) -> [String; 4] {
    [
        format!("train train.csv -o {file} {FIXED_RECIPE}"),
        format!("export m --format c -o {file}"),
        format!("export m --format hex --address 0x30000 -o {file}"),
        format!("eval m train.csv --report {file}"),
    ]
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = with_model();
    for arguments in printers() {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(&arguments).stdout(writer).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !stderr.contains("error"), "{arguments}: {stderr}");
    }
    scratch.ok("inspect new");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let scratch = with_model();
    for arguments in writers("/dev/full") {
        assert!(scratch.exits(1, &arguments).contains("cannot write /dev/full"), "{arguments}");
    }
    for arguments in printers() {
        let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        let output = scratch.command(&arguments).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"), "{arguments}");
    }
}

/// A limit on file size fails a write to an ordinary file, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let scratch = with_model();
    scratch.write("old", "yesterday's");
    let before = contents(&scratch);
    for arguments in writers("old") {
        let output = std::process::Command::new("sh")
            .args(["-c", &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments} --force")])
            .arg(env!("CARGO_BIN_EXE_tinytwin"))
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {stderr}");
        assert!(stderr.contains("cannot write old"), "{arguments}: {stderr}");
        assert!(contents(&scratch) == before, "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_training_and_leaves_the_old_model() {
    use std::io::Read;
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    let scratch = with_model();
    let before = contents(&scratch);
    let mut command = scratch.command("train train.csv -o m --steps 10000000");
    // A shell's background job ignores the signal, and so would every program that it starts.
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0; 4]).unwrap();
    // SAFETY: the child has not been waited for, so its ID is still its own.
    unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
    assert!(contents(&scratch) == before);
}

#[test]
fn empty_and_binary_files_are_named_and_refused() {
    let scratch = with_model();
    scratch.write("nothing", "");
    scratch.write("program", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0".repeat(40));
    let before = contents(&scratch);
    for (file, as_data, as_model) in
        [("nothing", "is empty", "cut short"), ("program", "binary", "not a tinytwin model")]
    {
        for (arguments, cause) in [
            ("train FILE -o m", as_data),
            ("audit FILE", as_data),
            ("predict m FILE", as_data),
            ("eval m FILE", as_data),
            ("inspect FILE", as_model),
            ("predict FILE test.csv", as_model),
            ("eval FILE test.csv", as_model),
            ("export FILE -o m.h", as_model),
        ] {
            let message = scratch.exits(1, &arguments.replace("FILE", file));
            assert!(message.contains(file) && message.contains(cause), "{arguments}: {message}");
        }
    }
    assert!(contents(&scratch) == before);
}
