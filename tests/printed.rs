//! What boards and serial monitors print: every number is a channel or a clock, and a label looks like one.

use crate::forms::{CLASSES, QUICK, labels, log, read, samples, warnings, windows};
use crate::support::Scratch;

/// A file for each class, with 100 lines in this form. `T` is a time of day, and `M` its milliseconds.
fn printed(form: &str) -> Scratch {
    let scratch = Scratch::new();
    for (class, name) in CLASSES.iter().enumerate() {
        let line = |at: usize| {
            let stamp = format!("12:00:{:06.3}", 1.0 + at as f64 / 50.0);
            let line = form.replace('T', &stamp).replace('M', &(81_000 + 20 * at).to_string());
            let readings = samples(class, at..at + 1);
            readings.iter().fold(line, |line, reading| line.replacen('#', &reading.to_string(), 1))
                + "\n"
        };
        scratch.write(
            &format!("{name}.txt"),
            "boot v2.1\n".to_owned() + &String::from_iter((0..100).map(line)),
        );
    }
    scratch
}

#[test]
fn every_number_on_a_line_is_a_channel_or_the_clock() {
    for form in [
        "T > #,#,#",
        "T -> ax:# ay:# az:#",
        "[T] # # #",
        "[2024-03-01 T] #;#;#",
        "T #,#,#",
        "2024-03-01 T: (#, #, #)",
        "log,M,#,#,#",
        "I (M) imu: #,#,#",
        "I (M) imu: x=# y=# z=#",
        r#"{"t": M, "ax": #, "ay": #, "az": #}"#,
        "   #, #, #;",
        "(#, #, #)",
        "[# # #]",
        "X: # Y: # Z: #",
        "X = #, Y = #, Z = #",
        "X: #,0 Y: #,0 Z: #,0",
        "accel: # # #",
        "x=#mg y=#mg z=#mg",
    ] {
        let (data, notices) = read(&printed(form), "", &windows());
        assert_eq!((data.rows(), labels(&data)[5]), (8, "shake"), "{form}");
        assert_eq!((data.row(5), &*warnings(&notices)), (&samples(1, 25..50)[..], ""), "{form}");
        assert_eq!(data.summary().contains("at 50 Hz"), form.contains(['T', 'M']), "{form}");
    }
}

#[test]
fn printed_names_are_the_channels() {
    let scratch = printed("X: # Y: # Z: #");
    scratch.ok(&format!("train nod.txt shake.txt --window 25 {QUICK}"));
    let reordered = log(1, "", |_| String::new()).replace("ax,ay,az", "Y,X,Z");
    scratch.write("new.csv", reordered);
    assert!(scratch.ok("predict m new.csv").lines().all(|answer| answer == "nod"));
}

#[test]
fn rows_that_take_turns_are_refused_by_name() {
    for (form, cause) in [
        (">ax:#\n>ay:#\n>az:#", "take turns between ax, ay, az"),
        ("M,ACC,#,#,#\nM,GYRO,1,2,3", "2 sensors"),
        ("M,left,#,#,#\nM,right,1,2,3", "2 sensors"),
    ] {
        let said = printed(form).exits(1, "train . --window 25 -o m");
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_column_for_each_class_is_refused() {
    let scratch = Scratch::new();
    let flags = |at: usize| ["0,0", "1,0", "0,1"][at / 34];
    let rows = (0..100).map(|at| format!("{},{}\n", samples(0, at..at + 1)[0], flags(at)));
    scratch.write("log.csv", "x,nod,shake\n".to_owned() + &String::from_iter(rows));
    assert!(scratch.exits(1, "train log.csv -o m").contains("give one label column"));
}

#[test]
fn a_clock_of_unclear_unit_gives_no_rate() {
    let scratch = Scratch::new();
    for (class, name) in CLASSES.iter().enumerate() {
        let uptime = log(class, "timestamp,", |at| format!("{},", 1_260_000_000 + 20_000 * at));
        scratch.write(&format!("{name}.csv"), uptime);
    }
    let (data, notices) = read(&scratch, "", &windows());
    assert!(!data.summary().contains("Hz"));
    assert!(notices.iter().any(|notice| notice.to_string().contains("pass --rate")));
}

#[test]
fn a_pause_or_a_backward_step_ends_a_recording() {
    let clocks: [fn(usize) -> usize; 2] = [|at| 20 * at + 3000 * (at / 40), |at| 20 * (at % 40)];
    for clock in clocks {
        let scratch = Scratch::new();
        for (class, name) in CLASSES.iter().enumerate() {
            let text = log(class, "time_ms,", |at| format!("{},", clock(at)));
            scratch.write(&format!("data/{name}.csv"), text);
        }
        let (data, _) = read(&scratch, "data", &windows());
        assert_eq!((data.rows(), data.row(1)), (4, &samples(0, 40..65)[..]));
        scratch.ok(&format!("train data --window 25 --hop 25 {QUICK}"));
        let answers = scratch.ok("predict m data/nod.csv --when");
        assert_eq!(answers, "data/nod.csv,24,nod\ndata/nod.csv,64,nod\n");
    }
}

#[test]
fn a_flag_of_anomalies_is_their_label() {
    let scratch = Scratch::new();
    let table = |name: &str, [normal, anomaly]: [&str; 2]| {
        let row = |at: usize| {
            let (offset, flag) = if at.is_multiple_of(4) { (900, anomaly) } else { (0, normal) };
            format!("{},{},{flag}\n", at * at % 97 + offset, at * at * at % 89)
        };
        format!("a,b,{name}\n{}", String::from_iter((0..200).map(row)))
    };
    scratch.write("log.csv", table("anomaly", ["0", "1"]));
    assert!(
        scratch.exits(0, "train log.csv --task anomaly -o m").contains("Read 150 rows, 2 features")
    );
    for (name, flags) in
        [("anomaly", ["0.0", "1.0"]), ("label", ["False", "True"]), ("is_ok", ["1", "0"])]
    {
        scratch.write("new.csv", table(name, flags));
        assert_eq!(scratch.json("eval m new.csv")["auc"], 1.0, "{name}");
    }
    scratch.write("new.csv", table("label", ["1", "-1"]));
    assert!(scratch.exits(1, "eval m new.csv").contains("unclear whether -1 is normal"));
}
