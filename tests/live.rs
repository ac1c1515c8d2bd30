//! Input that is still coming: `record` on a pseudo-terminal, and `predict` on a pipe.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::forms::{QUICK, log};
use crate::support::{Scratch, fixture};

/// Only a failing test waits this out.
const PATIENCE: Duration = Duration::from_secs(60);
const BOOT: &str = "ets Jun  8 2016 00:22:57\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13\r\n\
    load:0x3fff0030,len:1184\r\nload:0x40078000,len:13232\r\nload:0x40080400,len:3028\r\n\
    \x1b[0;32mI (31) boot: 2nd stage bootloader\x1b[0m\r\nrate = 104.00 Hz\r\n";

fn until(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(10));
    }
}

/// Starts `record`, and returns it with the board's end of its port.
fn record(scratch: &Scratch, arguments: &str) -> (Child, File) {
    let mut name = [0; 128];
    // SAFETY: the new descriptor has no other owner, and `name` has the length that is passed.
    let (board, port) = unsafe {
        let board =
            File::from_raw_fd(libc::posix_openpt(libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC));
        let fd = board.as_raw_fd();
        assert_eq!(
            libc::grantpt(fd)
                | libc::unlockpt(fd)
                | libc::ptsname_r(fd, name.as_mut_ptr(), name.len()),
            0
        );
        (board, std::ffi::CStr::from_ptr(name.as_ptr()).to_str().unwrap())
    };
    let _ = fs::remove_dir(scratch.path("out"));
    let mut command = scratch.command(&format!("record --port {port} -o out {arguments}"));
    // SAFETY: `signal` may be called between fork and exec. A shell's background jobs ignore Ctrl-C.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It makes the folder once the port is open.
    until(|| scratch.path("out").is_dir());
    (child, board)
}

fn saved(scratch: &Scratch) -> String {
    fs::read_to_string(scratch.path("out/nod.1.csv")).unwrap_or_default()
}

#[test]
fn boot_messages_and_torn_lines_stay_out_of_a_recording() {
    let clean = log(0, "", |_| String::new());
    let rows = clean.split_once('\n').unwrap().1;
    let (early, late) = rows.split_at(rows.match_indices('\n').nth(49).unwrap().0 + 1);
    let tagged = "x:1.5 y:-2\n".repeat(100);
    let labelled = "a,label\n".to_owned() + &"7,idle\n".repeat(50) + "\n" + &"9,2\n".repeat(50);
    for (printed, expected) in [
        (format!("{BOOT}{}", clean.replace('\n', "\r\n")), &*clean),
        (format!("3,-7,12\n{rows}"), rows),
        (format!(",12\n{BOOT}{early}4,5{BOOT}{late}").replace("\r\n\r\n", "\r\n"), rows),
        (format!("Ready.\n{tagged}"), &tagged),
        (labelled.clone(), &labelled),
        (format!("Starting in\n5\n4\n3\n2\n1\n{clean}"), &clean),
        (format!("ax,ay,az\nIMU ready\n{rows}").replace('\n', "\r"), &clean),
    ] {
        let scratch = Scratch::new();
        let (child, mut board) = record(&scratch, "nod --rows 100");
        board.write_all(printed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).starts_with("Wrote out/nod.1.csv: 100 rows"),
            "{output:?}"
        );
        assert_eq!((saved(&scratch), output.status.code()), (expected.into(), Some(0)));
    }
}

#[test]
fn ctrl_c_and_a_pulled_cable_lose_no_whole_row() {
    let clean = log(0, "", |_| String::new());
    for is_pulled in [false, true] {
        let scratch = Scratch::new();
        let (child, mut board) = record(&scratch, "nod");
        board.write_all(format!("{clean}12,3,4").as_bytes()).unwrap();
        until(|| saved(&scratch) == clean);
        match is_pulled {
            true => drop(board),
            // SAFETY: the process is this test's own child, and has not been waited for.
            false => assert_eq!(unsafe { libc::kill(child.id() as i32, libc::SIGINT) }, 0),
        }
        let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert_eq!((saved(&scratch), said.contains("was lost")), (clean.clone(), is_pulled));
    }
}

#[test]
fn a_take_gets_a_new_name_and_silence_makes_no_file() {
    let scratch = Scratch::new();
    let (child, _board) = record(&scratch, "nod --seconds 0.2");
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("check --baud") && !scratch.path("out/nod.1.csv").exists(), "{said}");

    let (mut child, mut board) = record(&scratch, "nod --rows 4");
    scratch.write("out/nod.1.csv", "mine");
    board.write_all("1,2\n".repeat(9).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(
        [saved(&scratch), scratch.text("out/nod.2.csv")],
        ["mine".into(), "1,2\n".repeat(4)]
    );
    assert!(scratch.exits(2, "record --port none ../nod").contains("leave out dots"));
}

/// Gives `predict` each piece, and requires its answer before the next.
fn converse(scratch: &Scratch, turns: &[(&str, &str)]) {
    let mut child = scratch
        .command("predict m -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
    });
    for (piece, expected) in turns {
        input.write_all(piece.as_bytes()).unwrap();
        match expected.is_empty() {
            true => thread::sleep(Duration::from_millis(500)),
            false => assert_eq!(answers.recv_timeout(PATIENCE).as_deref(), Ok(*expected)),
        }
    }
    drop(input);
    assert!(child.wait().unwrap().success() && answers.recv().is_err());
}

#[test]
fn a_live_pipe_is_answered_as_each_row_arrives() {
    let scratch = Scratch::new();
    fs::copy(fixture("../runtime/examples/iris-int.model"), scratch.path("m")).unwrap();
    let header = "Ready.\r\nsepal_length,sepal_width,petal_length,petal_width\r\n";
    let rows = [
        ("5.1,3.5,1.4,0.2\r\n7.7,3", "setosa"),
        (",6.1,2.3\r\n", "virginica"),
        ("5,3.4,1.5,0.2\n", "setosa"),
    ];
    converse(&scratch, &rows);
    converse(&scratch, &[&[(header, "")], &rows[..]].concat());

    let logs = [0, 1].map(|class| log(class, "", |_| String::new()));
    scratch.write("nod.csv", &logs[0]);
    scratch.write("shake.csv", &logs[1]);
    scratch.ok(&format!("train nod.csv shake.csv --window 25 --hop 5 {QUICK}"));
    let lines = Vec::from_iter(logs[1].split_inclusive('\n'));
    converse(&scratch, &[(&lines[..26].concat(), "shake"), (&lines[26..31].concat(), "shake")]);
}
