//! Files as people save them, read for training.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tinytwin::internal::{MAX_LINE, Target, csv_cell};
use tinytwin::settings::{Decimal, MAX_FEATURES, TaskKind};
use tinytwin::{Dataset, ReadOptions};

use crate::support::Scratch;

const CLEAN: &str =
    "rms,peak,label\n0.5,-1.25,idle\n2.5,7,running\n0.75,1500.5,idle\n3,8,running\n";
const VALUES: [f32; 8] = [0.5, -1.25, 2.5, 7.0, 0.75, 1500.5, 3.0, 8.0];
const LABELS: [&str; 4] = ["idle", "running", "idle", "running"];

pub fn with(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn label(column: &str) -> ReadOptions {
    with(|options| options.files.label = Some(column.into()))
}

fn joined((data, notices): (Dataset, Vec<tinytwin::Diagnostic>)) -> (Dataset, String) {
    (data, notices.iter().map(|notice| format!("{notice}\n")).collect())
}

/// The table and its notices, or the error's text.
pub fn read_as(
    bytes: impl AsRef<[u8]>,
    options: &ReadOptions,
) -> Result<(Dataset, String), String> {
    tinytwin::read_bytes("log.csv", bytes.as_ref(), options).map(joined).map_err(|e| e.to_string())
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> (Dataset, String) {
    read_as(bytes, &ReadOptions::default()).unwrap()
}

pub fn read_folder(
    files: &[(&str, &str)],
    options: &ReadOptions,
) -> Result<(Dataset, String), String> {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, text)| scratch.write(&format!("data/{name}"), text));
    tinytwin::read_files(&[scratch.path("data")], options)
        .map(joined)
        .map_err(|error| error.to_string())
}

#[track_caller]
pub fn mentions(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in {text:?}"));
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, parts: &[&str]) {
    mentions(
        &read_as(bytes, &ReadOptions::default()).map(|read| read.0.summary()).unwrap_err(),
        parts,
    );
}

pub fn values(data: &Dataset) -> Vec<f32> {
    (0..data.rows()).flat_map(|row| data.row(row).to_vec()).collect()
}

pub fn labels(data: &Dataset) -> Vec<&str> {
    let Target::Classes { names, labels } = data.target() else { panic!("no classes") };
    labels.iter().map(|&label| &*names[usize::from(label)]).collect()
}

pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

/// A reading with no trend.
fn noise(row: usize) -> f32 {
    (row * 37 % 101) as f32 / 8.0 + 0.0625
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_rows() {
    let (header, body) = CLEAN.split_once('\n').unwrap();
    let each = |change: &dyn Fn(usize, &str) -> String| -> String {
        CLEAN.lines().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
    };
    let german = CLEAN.replace(',', ";").replace('.', ",");
    let forms = [
        CLEAN.into(),
        body.into(),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', "\n,,\n"),
        CLEAN.replace('-', "\u{2212}"),
        CLEAN.replace("1500.5", "\"1,500.5\""),
        CLEAN.replace("idle", "\u{1b}[32midle\u{1b}[0m"),
        CLEAN.replace('\n', "\u{1b}[0\n"),
        CLEAN.replace("rms", "\"rms\n(g)\""),
        german.replace("1500", "1.500"),
        german.replace(';', "\t"),
        format!("sep=;\n{german}"),
        format!("\u{feff}{CLEAN}"),
        format!("Pump 7, bench test\nRate,100\n\n# by the night shift\n{CLEAN}// end\n"),
        format!("Pump 7,,\n{CLEAN}"),
        format!("# {CLEAN}"),
        format!("@relation pump\n@attribute class {{idle,running}}\n@data\n{body}"),
        format!("{header}\n(g),(g),\n{body}"),
        format!("{header}\n----,----,----\n{body}"),
        format!("25,idle\n{body}1.5,"),
        CLEAN.replace("0.75", &format!("{header}\n0.75")),
        each(&|_, line| format!("12:34:56.789 -> {line}")),
        each(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        each(&|row, line| if row == 0 { line.into() } else { format!("\"{row}\",{line}") }),
        each(&|row, line| {
            if row == 0 { format!(",{line}") } else { format!("{},{line}", row - 1) }
        }),
        each(&|row, line| {
            if row == 0 { format!("when,{line}") } else { format!("0{row}/02/2024 10:00,{line}") }
        }),
        each(&|_, line| {
            line.rsplit_once(',').map(|(rest, label)| format!("{label},{rest}")).unwrap()
        }),
        body.lines().map(|line| format!("rms:{}\n", line.replacen(',', ",peak:", 1))).collect(),
    ];
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect()
    };
    for bytes in forms
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let text = String::from_utf8_lossy(&bytes);
        let (data, _) =
            read_as(&bytes, &ReadOptions::default()).unwrap_or_else(|e| panic!("{text}{e}"));
        assert_eq!((values(&data), labels(&data)), (VALUES.to_vec(), LABELS.to_vec()), "{text}");
    }
}

#[test]
fn windows_1252_labels_keep_their_accents() {
    let (data, _) = read(b"temp\xe9rature;\xe9tat\n1,5;arr\xeat\xe9\n2,5;d\xe9marr\xe9\n");
    assert_eq!(labels(&data), ["arrêté", "démarré"]);
}

#[test]
fn other_legacy_encodings_keep_their_labels() {
    for (encoding, names) in [
        (encoding_rs::SHIFT_JIS, ["止まっている", "走っている"]),
        (encoding_rs::WINDOWS_1251, ["остановлен", "работает"]),
    ] {
        let text = CLEAN.replace("idle", names[0]).replace("running", names[1]);
        assert_eq!(labels(&read(encoding.encode(&text).0).0), names.repeat(2));
    }
}

#[test]
fn quotes_hold_separators_quotes_and_line_breaks() {
    let text = "x,label\n1,\"a,b\"\n2,\"say \"\"hi\"\"\nthere\"\n3,5\" pipe\n4,\"open\n5,last\n";
    let (data, _) = read(text);
    assert_eq!(labels(&data), ["a,b", "say \"hi\" there", "5\" pipe", "\"open", "last"]);
    assert_eq!(data.origin(4).1, 7);
}

#[test]
fn a_comma_that_may_mark_thousands_is_not_guessed() {
    let text = "rpm\tlabel\n1,250\ta\n900\tb\n";
    refused(text, &["line 2", "1,250", "--decimal"]);
    for (mark, first) in [(Decimal::Point, 1250.0), (Decimal::Comma, 1.25)] {
        let (data, _) = read_as(text, &with(|options| options.files.decimal = Some(mark))).unwrap();
        assert_eq!(values(&data), [first, 900.0]);
    }
}

#[test]
fn libsvm_rows_are_filled_with_zeros() {
    let (data, _) = read("+1 1:0.5 3:2 \n-1 2:-1 # a note\n-1\n");
    assert_eq!(values(&data), [0.5, 0.0, 2.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(labels(&data), ["+1", "-1", "-1"]);
    assert_eq!(values(&read("1 0:4 1:5\n2 1:6\n").0), [4.0, 5.0, 0.0, 6.0]);
    refused("1 1:4\n2 1:5 1:6\n", &["line 2", "1:6"]);
}

#[test]
fn the_label_is_found_by_name_position_or_content() {
    let text = "a,kind,b\n1,7,2\n3,8,4\n";
    for column in ["kind", "KIND", "2"] {
        let (data, _) = read_as(text, &label(column)).unwrap();
        assert_eq!((values(&data), labels(&data)), (vec![1.0, 2.0, 3.0, 4.0], vec!["7", "8"]));
    }
    assert_eq!(labels(&read(text.replace("kind", "Class")).0), ["7", "8"]);
    mentions(&read_as(text, &label("knid")).unwrap_err(), &["\"knid\"", "--label", "\"kind\""]);

    let last = read(lines(60, |row| format!("{},{},{}", noise(row), row % 2, row % 3))).0;
    let first = read(lines(60, |row| format!("{},{},{}", row % 3, row % 2, noise(row)))).0;
    assert_eq!(labels(&last)[..4], ["0", "1", "2", "0"]);
    assert_eq!(labels(&first), labels(&last));
}

#[test]
fn two_plausible_labels_need_a_flag() {
    let text = lines(60, |row| format!("{},{},{}", 1 + row / 40, noise(row), 1 + row % 2));
    refused(&text, &["log.csv", "--label 1", "--label 3"]);
    assert_eq!(read_as(&text, &label("first")).unwrap().0.row(1), [noise(1), 2.0]);
    let one_hot = |row: usize| ["1,0,0", "0,1,0", "0,0,1"][row % 3];
    let signs = lines(60, |row| format!("{},{}", one_hot(row), ["-1", "1"][row % 2]));
    assert_eq!(labels(&read(signs).0)[..2], ["-1", "1"]);
    refused(lines(60, |row| format!("{},{},idle", noise(row), row % 2)), &["only one class"]);
    // Scores from 1 to 10 on a shared scale are readings.
    let scores =
        lines(60, |row| format!("{},{},{}", 1 + row * 7 % 10, 1 + row * 3 % 10, 2 + row % 2 * 2));
    assert_eq!(labels(&read(scores).0)[..2], ["2", "4"]);
}

#[test]
fn a_quantity_suggests_regression() {
    let text = "x,label\n".to_owned() + &lines(300, |row| format!("{},{row}.5", noise(row)));
    refused(&text, &["\"label\"", "--task regression"]);
    let (data, _) = read_as(&text, &with(|options| options.task = TaskKind::Regression)).unwrap();
    assert_eq!(data.target(), &Target::Values((0..300).map(|row| row as f32 + 0.5).collect()));
}

#[test]
fn spellings_of_one_label_are_one_class() {
    let text = "x,label\n1,Walk\n2, walk \n3,walk\n4,cafe\u{301}\n5,café\n6,café\n7,none\n";
    let (data, notices) = read(text);
    assert_eq!(labels(&data), ["walk", "walk", "walk", "café", "café", "café", "none"]);
    mentions(&notices, &["\"Walk\" as \"walk\"", "--case-sensitive"]);
    let (data, _) = read_as(text, &with(|options| options.files.case_sensitive = true)).unwrap();
    assert_eq!(labels(&data)[..2], ["Walk", "walk"]);
    mentions(
        &read("x,label\n1,10\n2,9\n3,9\n4,9.0\n5,-1\n").0.summary(),
        &["-1 (1), 9 (3), 10 (1)"],
    );
}

#[test]
fn files_and_subfolders_name_classes() {
    let rows = "x,button\n1.5,0\n2.5,1\n";
    let layouts =
        [["run.7.csv", "walk.csv"], ["run/1.csv", "walk/1.csv"], ["day1/run.csv", "day2/walk.txt"]];
    for [run, walk] in layouts {
        let files = [
            (run, rows),
            (walk, "button;x\n1;3,5\n"),
            ("README.md", "notes"),
            (".hidden.csv", rows),
        ];
        let (data, _) = read_folder(&files, &ReadOptions::default()).unwrap();
        assert_eq!(labels(&data), ["run", "run", "walk"]);
        assert_eq!(values(&data), [1.5, 0.0, 2.5, 1.0, 3.5, 1.0]);
        assert!(data.origin(2).0.ends_with(&walk[walk.len() - 5..]) && data.origin(2).1 == 2);
    }
    let parts = [("part1.csv", rows), ("part2.csv", rows)];
    mentions(
        &read_folder(&parts, &ReadOptions::default()).unwrap_err(),
        &["--label button", "--label file"],
    );
    let labelled = read_folder(&[("anna.csv", CLEAN), ("ben.csv", CLEAN)], &ReadOptions::default());
    assert_eq!(labels(&labelled.unwrap().0), LABELS.repeat(2));
    let unlike =
        read_folder(&[("run.csv", rows), ("walk.csv", "x,y\n1,2\n")], &ReadOptions::default());
    mentions(&unlike.unwrap_err(), &["walk.csv", "\"button\""]);
}

#[test]
fn clocks_and_ids_are_left_out_but_readings_with_such_names_are_not() {
    let table = |name: &str, first: &dyn Fn(usize) -> String| {
        let header = if name.is_empty() { String::new() } else { format!("{name},x,label\n") };
        header
            + &lines(60, |row| {
                format!("{},{},{}", first(row), noise(row + 9), ["a", "b"][row / 30])
            })
    };
    let clock = |row: usize| (1000 + 20 * row + row % 2).to_string();
    let scattered = |row: usize| (row * 37 % 101).to_string();
    for name in ["timestamp", "Time (ms)", "t", "millis", "index", "sampleID", ""] {
        let (data, notices) = read(table(name, &clock));
        assert_eq!(data.row(0), [noise(9)], "{name}");
        mentions(&notices, &["left out", "--keep"]);
    }
    assert_eq!(read(table("id", &scattered)).0.features(), 1);
    assert_eq!(read(table("tag", &|row| format!("unit{row}"))).0.features(), 1);
    for name in ["time", "t", "rise_time", "index", "year", "humid", "n", ""] {
        assert_eq!(read(table(name, &scattered)).0.features(), 2, "{name}");
    }
    assert_eq!(
        read(table("id", &|row| noise(row).to_string())).0.features(),
        2,
        "a motor's current"
    );
    assert_eq!(read(table("frequency", &clock)).0.features(), 1, "whatever its name");
    assert_eq!(
        read(table("", &|row| (101_000 + row * 37 % 101).to_string())).0.features(),
        2,
        "a pressure"
    );

    let kept = with(|options| {
        (options.files.keep, options.files.ignore) = (vec!["t".into()], vec!["x".into()])
    });
    assert_eq!(read_as(table("t", &clock), &kept).unwrap().0.row(0), [1000.0]);
}

#[test]
fn missing_cells_take_the_median_and_unlabelled_rows_are_reported() {
    let (data, notices) =
        read("a,b,label\n?,1,x\n2,,y\n10,NA,x\n5,5,\n4,3,y\nNaN,4,x\nTotal,13,z\n");
    assert_eq!(values(&data), [4.0, 1.0, 2.0, 3.0, 10.0, 3.0, 4.0, 3.0, 4.0, 4.0]);
    mentions(&notices, &["4 missing cells", "no label: 1 (log.csv, line 5)", "totals"]);
    mentions(&read("label,x\n#1,1\na,2\nb,3\n").1, &["skipped", "line 2"]);
    assert_eq!([data.origin(2), data.origin(3)], [("log.csv", 4), ("log.csv", 6)]);
}

#[test]
fn errors_name_the_place_the_cause_and_the_remedy() {
    refused(
        CLEAN.replace("2.5", "2.5x"),
        &["log.csv, line 3, column \"rms\"", "\"2.5x\"", "--ignore rms"],
    );
    refused(CLEAN.replace("0.5,-1.25", "low,-1.25"), &["line 2", "\"low\""]);
    refused(CLEAN.replace("2.5", "1e39"), &["line 3", "too large"]);
    refused(CLEAN.replace("2.5,", ""), &["line 3", "2 cells"]);
    refused(CLEAN.replace("2.5,", "2,5,"), &["line 3", "4 cells"]);
    refused(CLEAN.replace("rms", "\"rms\n(g)\"").replace("3,8", "x,8"), &["line 6"]);
    refused("a,b,label\n1 g,2,x\n3 g,4,y\n", &["line 2", "\"1 g\""]);
    refused("", &["log.csv", "empty"]);
    refused("rms,peak,label\n", &["no rows"]);
    refused(b"PK\x03\x04\x14\0\0\0", &["binary"]);
    let scratch = Scratch::new();
    mentions(&scratch.exits(1, "train absent.csv -o m"), &["absent.csv"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let wide = |features| lines(2, |row| "1.5,".repeat(features) + ["a", "b"][row]);
    assert_eq!(read(wide(MAX_FEATURES)).0.features(), MAX_FEATURES);
    refused(wide(MAX_FEATURES + 1), &["16384"]);
    refused("1 4000000000:1\n2 1:1\n", &["line 1", "16384"]);
    let classes = |count| "x,label\n".to_owned() + &lines(count, |row| format!("1.5,c{row}"));
    assert_eq!(read(classes(1000)).0.rows(), 1000);
    refused(classes(1001), &["1000 classes"]);
    refused(CLEAN.to_owned() + &"1".repeat(3 * MAX_LINE), &["line 6", "1048576"]);
}

#[test]
fn a_file_of_many_blocks_is_the_same_on_any_number_of_threads() {
    let rows = 150_000;
    let text = lines(rows, |row| {
        format!("{},{},\"class\r\n{}\"\r", noise(row), row * row % 977, row / 50_000)
    });
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (data, _) = pool.install(|| read(&text));
        assert!((0..rows).all(|row| data.row(row) == [noise(row), (row * row % 977) as f32]));
        mentions(
            &data.summary(),
            &["150000 rows", "class 0 (50000), class 1 (50000), class 2 (50000)"],
        );
        assert_eq!(data.origin(rows - 1).1, 2 * rows as u64 - 1);
    }
}

#[test]
fn output_cells_are_never_formulas() {
    let cases = [("-1", "-1"), ("+1", "+1"), ("=1+1", "'=1+1"), ("-1+A1", "'-1+A1"), ("@x", "'@x")];
    cases.iter().for_each(|(text, cell)| assert_eq!(csv_cell(text), *cell));
    assert_eq!(csv_cell("=a,\"b\""), "\"'=a,\"\"b\"\"\"");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_finite_rows_or_an_error(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, 0..24usize), 0..8),
        form in 0..4usize,
        window in prop::option::of(2..4usize),
    ) {
        const PIECES: [&str; 24] = [
            "", ",", ";", " ", "\t", "\n", "\r", "\n\n", "\"", "\"\"", "#", "1", "0:", "9:1", "?", "é", "-", ".",
            "1e99", "label", "id", "a:", "12:34:56.789 -> ", "Total",
        ];
        let start = [CLEAN, "1 1:2 3:4\n2 2:1\n", "1 2\n3 4\n", ""][form];
        let mut text: Vec<char> = start.chars().collect();
        for (at, removed, piece) in edits {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), PIECES[piece].chars());
        }
        if let Ok((data, _)) = read_as(String::from_iter(text), &with(|options| options.windows.window = window)) {
            prop_assert!(values(&data).iter().all(|value| value.is_finite()));
            prop_assert_eq!(labels(&data).len(), data.rows());
        }
    }
}
