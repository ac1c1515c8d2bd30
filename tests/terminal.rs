//! Users' names on their way to a terminal, and to other programs.
#![cfg(unix)]

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::Command;
use std::ptr::null_mut;

use crate::support::{FIXED_RECIPE, Scratch};

const STEERING: [char; 9] = [
    '\u{7}', '\u{7f}', '\u{85}', '\u{9b}', '\u{2028}', '\u{2029}', '\u{202e}', '\u{2066}',
    '\u{2069}',
];
const LEGITIMATE: [&str; 5] = ["مَشْي", "הליכה\u{200f}", "می\u{200c}رود", "👩\u{200d}🔧", "走る"];

/// What a terminal is sent, from both streams.
fn on_terminal(mut command: Command) -> String {
    let (mut screen, mut program) = (0, 0);
    // SAFETY: the last three arguments may be null, and the two new descriptors have no other owner.
    let (mut screen, program) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut program, null_mut(), null_mut(), null_mut()), 0);
        // Or a program that another test starts would hold the terminal open.
        libc::fcntl(program, libc::F_SETFD, libc::FD_CLOEXEC);
        (File::from_raw_fd(screen), File::from_raw_fd(program))
    };
    let mut child = command.stdout(program.try_clone().unwrap()).stderr(program).spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Linux reports the end of a terminal as an error.
    let _ = screen.read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn names_cannot_steer_a_terminal_but_reach_programs_whole() {
    let scratch = Scratch::new();
    let steering = format!("a{}z", String::from_iter(STEERING));
    let names = [&[&*steering][..], &LEGITIMATE].concat();
    scratch.write_named_table(&names);
    let (file, absent) = (format!("{steering}\n.csv"), format!("{steering}\n"));
    let table = scratch.text("train.csv");
    scratch.write(&file, format!("A title\n{table}50,0,0,0,0,0,{}\n", names[1]));

    for (arguments, last) in [
        (&*format!("train {FIXED_RECIPE} -o m"), &*file),
        ("predict m", &file),
        ("predict --scores m", &file),
        ("eval m", &file),
        ("eval --json m", &file),
        ("audit", &file),
        ("audit --json", &file),
        ("inspect", "m"),
        ("inspect --json", "m"),
        ("export m --format c -o", &absent),
        ("inspect", &absent),
        ("inspect m", &absent),
        ("train test.csv -o new --label", &absent),
        ("train test.csv -o", &file),
    ] {
        let mut command = scratch.command(arguments);
        command.arg(last);
        let shown = on_terminal(command);
        assert!(!shown.contains(STEERING) && !shown.contains("z\r\n."), "{arguments}: {shown:?}");
        assert!(shown.contains("a\u{fffd}") || shown.contains("a\\u0007"), "{arguments}: {shown}");
    }
    for arguments in ["predict m test.csv", "eval m test.csv", "inspect m", "inspect m --json"] {
        let shown = on_terminal(scratch.command(arguments));
        assert!(LEGITIMATE.iter().all(|name| shown.contains(name)), "{arguments}: {shown}");
    }

    let escaped: serde_json::Value =
        serde_json::from_str(&on_terminal(scratch.command("inspect m --json"))).unwrap();
    assert_eq!(escaped["classes"][0], steering);
    assert!(scratch.ok("predict m test.csv").lines().eq(names.repeat(6)));
    assert!(scratch.ok("predict m test.csv --scores").starts_with(&format!("label,{steering},")));
    assert!(scratch.ok("inspect m --json").contains("\u{202e}\u{2066}"));
}

#[test]
fn wide_names_keep_their_columns() {
    let scratch = Scratch::new();
    scratch.write_named_table(&["walk", "走る", "走り回る"]);
    scratch.ok("train train.csv --preset paper --rank 9 --gamma 1 --c1 1 --c3 0.1 -o m");
    // Each of those characters takes two columns.
    let shown = scratch.ok("eval m test.csv").replace(|c: char| !c.is_ascii(), "..");
    let bars: Vec<usize> = shown.lines().filter_map(|line| line.find('|')).collect();
    assert_eq!(bars, [bars[0]; 5], "{shown}");
}

#[test]
fn a_very_long_name_widens_only_its_own_row() {
    let (scratch, long) = (Scratch::new(), format!("x{}", "0".repeat(70_000)));
    scratch.write_named_table(&[&long, "short", "other"]);
    let train = "train train.csv --preset paper --rank 9 --gamma 1 --c1 1 --c3 0.1 -v -o m";
    for arguments in [train, "eval m test.csv --report r.html"] {
        let table = scratch.ok(arguments);
        let wide: Vec<_> = table.lines().filter(|line| line.len() > 1000).collect();
        assert!(wide.len() == 1 && wide[0].contains(&long), "{arguments}");
    }
    assert_eq!(scratch.ok("predict m test.csv").lines().next(), Some(&*long));
    for arguments in ["inspect m", "export m -o m.h", "export m -o m.rs", "audit train.csv"] {
        scratch.ok(arguments);
    }
}
