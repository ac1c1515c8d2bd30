//! The command line's contract.

use std::fs;
use std::process::Command;

use crate::mishaps::with_model;
use crate::support::{FIXED_RECIPE, Scratch, fixture, numbers};

const QUICK: &str = "train train.csv -o m --budget 1KB --steps 200";

fn labels(csv: &str) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect()
}

#[test]
fn the_demo_writes_a_good_model_and_spares_other_files() {
    let scratch = Scratch::new();
    let summary = scratch.ok("demo");
    let accuracy: f64 =
        summary.split("Test accuracy ").nth(1).unwrap().split('%').next().unwrap().parse().unwrap();
    assert!(accuracy > 95.0 && summary.contains("Next: tinytwin"), "{summary}");
    assert_eq!(scratch.json("inspect demo.model")["features"], 19);
    scratch.write("notes.txt", "mine");
    scratch.exits(1, "demo -o notes.txt");
    assert_eq!(scratch.text("notes.txt"), "mine");
}

#[test]
fn train_reports_what_it_read_chose_and_wrote() {
    let scratch = Scratch::with("iris");
    let output = scratch.run(&format!("{QUICK} --sweep --verbose"));
    let (stdout, stderr) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(
        stderr.starts_with("Read 120 rows, 4 features") && !stderr.contains(['\r', '\x1b']),
        "{stderr}"
    );
    let size = format!("{} bytes", scratch.read("m").len());
    for part in
        ["bytes  validation", "recall", "majority rate 33.33%", &size, "Next: tinytwin eval m"]
    {
        assert!(stdout.contains(part), "{part} is not in {stdout}");
    }
    let swept = scratch.read("m");
    scratch.ok(QUICK);
    assert_eq!(scratch.read("m"), swept, "a sweep changed the model");

    let chosen = stdout.lines().find_map(|line| line.strip_prefix("Chose ")).unwrap();
    assert!(scratch.ok(&format!("train train.csv -v -o m {chosen}")).contains(chosen));
}

#[test]
fn predict_eval_and_inspect_agree_with_each_other() {
    let scratch = Scratch::with("vehicle");
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m"));
    let (test, predicted) = (scratch.text("test.csv"), scratch.ok("predict m test.csv"));
    let right = labels(&test)
        .into_iter()
        .zip(predicted.lines())
        .filter(|(truth, guess)| truth == guess)
        .count();
    let figures = scratch.json("eval m test.csv");
    assert_eq!(figures["accuracy"], right as f64 / 169.0);
    assert_eq!(
        (0..4).map(|class| figures["confusion"][class][class].as_u64().unwrap()).sum::<u64>(),
        right as u64
    );

    let about = scratch.json("inspect m");
    assert_eq!(about["classes"], serde_json::json!(["bus", "opel", "saab", "van"]));
    assert_eq!(about["bytes"], scratch.read("m").len());
    assert_eq!(about["buffer_bytes"], 4 * about["work_len"].as_u64().unwrap());

    let best = |scores: Vec<f64>| {
        about["classes"][(0..4).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap()]
            .as_str()
            .unwrap()
    };
    let raw = numbers(&scratch.ok("predict --raw m test.csv"));
    assert!(
        raw.iter()
            .map(|row| best(row.chunks(2).map(|d| d[1].abs() - d[0].abs()).collect()))
            .eq(predicted.lines())
    );
    let scores = scratch.ok("predict --scores m test.csv");
    assert!(scores.starts_with("label,bus,opel,saab,van\n"));
    assert!(
        scores
            .lines()
            .skip(1)
            .map(|line| best(numbers(line.split_once(',').unwrap().1).remove(0)))
            .eq(predicted.lines())
    );
}

/// Steps through a model's message as `runtime/FORMAT.md` describes it, without the runtime.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).unwrap()
    }

    fn varint(&mut self) -> usize {
        let (value, rest) = postcard::take_from_bytes::<u32>(self.0).unwrap();
        self.0 = rest;
        value as usize
    }

    fn bytes(&mut self) -> &'a [u8] {
        let count = self.varint();
        self.take(count)
    }
}

/// Each section's size, from the file's own fields.
fn sections_of(file: &[u8]) -> Vec<(&'static str, usize)> {
    let mut fields = Fields(&file[8..file.len() - 4]);
    let [inputs, dims, rank, head] = [(); 4].map(|()| fields.varint());
    let outputs = if head == 2 {
        fields.take(4);
        1
    } else {
        let problems = Some(fields.varint()).filter(|&classes| classes > 2).unwrap_or(1);
        if head == 0 { 2 * problems } else { problems }
    };
    let (projected, is_int) = (fields.varint() == 1, fields.varint() == 0);
    let layout = fields.take(if is_int { 5 } else { 4 });
    if !is_int && fields.varint() == 2 {
        fields.take(1);
    }
    // From `unit` to `self_test`.
    _ = (fields.take(6), fields.varint(), fields.varint(), fields.varint(), fields.take(2));
    let [names, mask, window, schema, arrays] = [(); 5].map(|()| fields.bytes());
    assert!(fields.0.is_empty());

    let ones = mask.iter().map(|byte| byte.count_ones() as usize).sum();
    let used = if mask.is_empty() { inputs } else { ones };
    let (scaling, element, coefficient, bias) = match *layout {
        [own_shifts, offset, coefficient, _, _] => {
            let shifts = if own_shifts == 1 { used } else { 1 };
            (shifts + used * usize::from(offset), 1, coefficient.into(), 2)
        }
        _ => (8 * used, 4, 4, 4),
    };
    let metric = element * used * if projected { dims } else { 1 };
    let basis = element * (rank * dims + rank);
    let coefficients = outputs * rank * coefficient + outputs * bias;
    let padding = arrays.len() - (scaling + metric + basis + coefficients);
    assert!(padding <= if is_int { 0 } else { 7 });
    let payloads: usize = [names, mask, window, schema, arrays].map(<[u8]>::len).iter().sum();
    vec![
        ("header", file.len() - payloads + padding),
        ("class_names", names.len()),
        ("column_names", schema.len()),
        ("window", window.len()),
        ("scaling", scaling + mask.len()),
        ("metric", metric),
        ("basis", basis),
        ("coefficients", coefficients),
    ]
}

#[test]
fn inspect_gives_each_section_the_size_that_the_format_does() {
    let scratch = Scratch::new();
    let paths = fs::read_dir(fixture("golden")).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths.filter(|path| path.extension().unwrap() == "model").collect();
    assert!(models.len() >= 12);
    for path in models {
        let file = fs::read(&path).unwrap();
        scratch.write("m", &file);
        let sections = scratch.json("inspect m")["sections"].clone();
        let sizes = sections.as_object().unwrap().values().map(|size| size.as_u64().unwrap());
        assert_eq!(sizes.sum::<u64>(), file.len() as u64, "{}", path.display());
        // `sections_of` reads format 1.
        if file[3] != 1 {
            continue;
        }
        let present = sections_of(&file).into_iter().filter(|&(_, size)| size > 0);
        let expected = serde_json::Value::from_iter(present);
        assert_eq!(sections, expected, "{}", path.display());
    }
}

#[test]
fn unfamiliar_input_is_unknown_on_request_and_far_input_always() {
    let scratch = with_model();
    scratch.write("rows.csv", "5.0,3.4,1.5,0.2\n9,0.5,0.1,4\n500,-300,900,70\n");
    assert_eq!(scratch.ok("predict --reject m rows.csv"), "setosa\nunknown\nunknown\n");
    assert!(
        scratch
            .ok("predict m rows.csv")
            .lines()
            .map(|line| line == "unknown")
            .eq([false, false, true])
    );
}

#[test]
fn audit_gives_file_line_and_the_likely_label() {
    let scratch = Scratch::with("iris");
    let text = scratch.text("train.csv");
    let line = text.lines().position(|line| line.ends_with("setosa")).unwrap() + 1;
    scratch.write("train.csv", text.replacen("setosa", "virginica", 1));
    let first = &scratch.json("audit train.csv")["suspects"][0];
    assert_eq!(first["line"], line);
    assert_eq!(
        [&first["file"], &first["given"], &first["suggested"]],
        ["train.csv", "virginica", "setosa"]
    );
}

#[test]
fn the_file_depends_on_the_seed_and_not_on_the_threads() {
    let scratch = Scratch::with("vehicle");
    for recipe in [QUICK, "train train.csv -o m --preset paper --rank 140 --gamma 0.1 --c3 0.1"] {
        let file = |flags: &str| {
            scratch.ok(&format!("{recipe} {flags}"));
            scratch.read("m")
        };
        let one = file("--threads 1");
        assert_eq!(one, file("--threads 5"));
        assert_ne!(one, file("--seed 1"));
    }
}

#[test]
fn bad_usage_exits_with_2_and_names_the_flag() {
    let scratch = Scratch::with("iris");
    for flags in [
        "--gamma nan",
        "--c1 -1",
        "--tau 0",
        "--rank 0",
        "--budget lots",
        "--kernel linear",
        "--degree 2",
        "--false-reject 2",
        "--precision int --preset paper",
    ] {
        let message = scratch.exits(2, &format!("train train.csv -o m {flags}"));
        assert!(message.contains(flags.split(' ').next().unwrap()), "{message}");
    }
    assert!(!scratch.path("m").exists());
}

#[test]
fn a_failed_run_leaves_old_files_whole() {
    let scratch = with_model();
    let (model, data) = (scratch.read("m"), scratch.read("train.csv"));
    scratch.write("one.csv", "x,y,label\n1,2,a\n3,4,a\n");
    assert!(scratch.exits(1, "train one.csv -o m").contains("class"));
    assert!(
        scratch.exits(1, "train train.csv -o m --budget 20").contains("the smallest that fits is")
    );
    assert!(scratch.exits(1, "train train.csv -o nowhere/m").contains("folder does not exist"));
    assert!(scratch.exits(1, "predict train.csv m").contains("not a tinytwin model"));
    assert_eq!((scratch.read("m"), scratch.read("train.csv")), (model, data));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let scratch = Scratch::new();
    let help = scratch.ok("--help");
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|l| !l.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() >= 10, "{help}");
    let scripts = ["bash", "zsh", "fish"].map(|shell| scratch.ok(&format!("completions {shell}")));
    for command in commands.into_iter().filter(|&command| command != "help") {
        let example = format!("\n  tinytwin {command}");
        assert!(scratch.ok(&format!("{command} --help")).contains(&example), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }

    let press_tab = "COMP_WORDS=(tinytwin train --bud) COMP_CWORD=2
        _tinytwin tinytwin --bud train; echo $COMPREPLY";
    scratch.write("try", scripts[0].clone() + press_tab);
    let offered = Command::new("bash").arg(scratch.path("try")).output().unwrap().stdout;
    assert_eq!(offered, b"--budget\n");
}
