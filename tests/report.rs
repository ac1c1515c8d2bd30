//! `--report`.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use crate::mishaps::with_model;
use crate::support::{FIXED_RECIPE, HOSTILE_NAMES, Scratch, fixture};

/// Leaves nothing to search for.
const PAPER: &str = "--preset paper --rank 20 --gamma 1 --c1 1 --c3 0.1";

pub fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).expect(start).1.split_once(end).expect(end).0
}

/// The page and the JSON of `eval` for one of the stored models.
fn evaluated(model: &str, data: &str) -> (String, serde_json::Value) {
    let scratch = Scratch::new();
    let mut command = scratch.command("eval --json --report r.html");
    let output = command.arg(fixture(&format!("golden/{model}.model"))).arg(fixture(data)).output();
    (scratch.text("r.html"), serde_json::from_slice(&output.unwrap().stdout).unwrap())
}

/// The numbers of each piece of an SVG path that starts with `M`.
fn moves(path: &str) -> Vec<Vec<f64>> {
    let numbers = |piece: &str| {
        piece
            .split([' ', 'h', 'L'])
            .take(3)
            .map(|number| number.split('v').next().unwrap().parse().unwrap())
            .collect()
    };
    between(path, " d=\"", "\"").split('M').skip(1).map(numbers).collect()
}

/// Where the dots of each colour lie in the chart under a heading.
fn dots<'a>(page: &'a str, heading: &str) -> BTreeMap<&'a str, Vec<Vec<f64>>> {
    let chart = between(page, &format!("<h2>{heading}</h2>"), "</svg>");
    let paths = chart.split("<path class=\"dots\"").skip(1);
    paths.map(|path| (between(path, "stroke=\"", "\""), moves(path))).collect()
}

/// A folder with 180 rows, a model of them, and the page of its evaluation.
fn with_rows(row: fn(u32) -> String) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("rows.csv", Vec::from_iter((0..180).map(row)).join("\n"));
    scratch.ok(&format!("train rows.csv {PAPER} -o m"));
    scratch.ok("eval m rows.csv --report r.html");
    let page = scratch.text("r.html");
    (scratch, page)
}

fn has_sections(page: &str, headings: &[&str]) {
    assert!(page.starts_with("<!doctype html>\n"));
    assert!(page.contains("<meta name=\"generator\" content=\"tinytwin\">"));
    let always = ["What was read", "Where the bytes go", "Cost on each core", "Suspect rows"];
    for heading in headings.iter().chain(&always) {
        assert!(page.contains(&format!("<h2>{heading}</h2>")), "{heading}");
    }
    for unwanted in ["<script", "://", "src=", "href=", "NaN"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

/// The counts in the page's confusion matrix.
fn matrix(page: &str) -> Vec<Vec<u64>> {
    let table = page.split_once("class=\"matrix").unwrap().1.split_once("</table>").unwrap().0;
    let cell = |cell: &str| cell.split_once('>').unwrap().1.trim().parse().unwrap_or(0);
    let row = |row: &str| row.split("<td").skip(1).map(cell).collect();
    table.split("<tr>").skip(2).map(row).collect()
}

#[test]
fn a_report_changes_neither_the_model_nor_what_is_printed() {
    let scratch = Scratch::with("iris");
    let train = "train train.csv --budget 600 --steps 200 -o m";
    let (said, model) = (scratch.ok(train), scratch.read("m"));
    assert_eq!(scratch.ok(&format!("{train} --report r.html")), said);
    assert_eq!(scratch.read("m"), model);
    let headings = [
        "Confusion matrix",
        "Each class",
        "Accuracy against bytes",
        "Accuracy against instructions",
        "The data in 2-D",
    ];
    has_sections(&scratch.text("r.html"), &headings);
}

#[test]
fn the_page_has_evals_figures_and_finds_a_wrong_label() {
    let scratch = with_model();
    let test = scratch.text("test.csv");
    let row = test.lines().position(|line| line.ends_with("setosa")).unwrap();
    scratch.write("test.csv", test.replacen("setosa", "virginica", 1));
    let figures = scratch.json("eval m test.csv --report r.html");
    assert_eq!(figures, scratch.json("eval m test.csv"));
    let page = scratch.text("r.html");
    assert_eq!(serde_json::json!(matrix(&page)), figures["confusion"]);
    assert!(page.contains(&format!("<b>{:.0}%", 100.0 * figures["accuracy"].as_f64().unwrap())));
    assert!(page.contains(&format!("(row {row})<td><bdi title=\"virginica\"")));
}

#[test]
fn a_training_page_has_audits_rows_and_inspects_costs() {
    let scratch = Scratch::with("iris");
    let train = scratch.text("train.csv");
    let line = 1 + train.lines().position(|line| line.ends_with("setosa")).unwrap();
    scratch.write("train.csv", train.replacen("setosa", "virginica", 1));
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m --report r.html"));
    let page = scratch.text("r.html");
    assert!(page.contains(&format!("train.csv</bdi><td class=n>{line}<td><bdi title=\"virginica")));
    let m0 = &scratch.json("inspect m")["estimates"]["m0"];
    let [flash, ram, steps] = ["flash_bytes", "ram_bytes", "instructions"].map(|key| &m0[key]);
    let row = format!("Cortex-M0<td class=n>{flash} B<td class=n>{ram} B<td class=n>{steps}\n");
    assert!(page.replace(',', "").contains(&row), "{row}");
}

#[test]
fn the_top_of_the_page_says_whether_it_will_work_and_fit() {
    let scratch = Scratch::with("wine");
    let trained = scratch
        .json("train train.csv --budget 600 --ram 2KB --core m0 --steps 100 -o m --report r.html");
    let page = scratch.text("r.html").replace(',', "");
    let top = page.split("<section").take(3).collect::<String>();
    let m0 = &scratch.json("inspect m")["estimates"]["m0"];
    let [least, most] =
        [0, 1].map(|end| 100.0 * trained["expected_interval"][end].as_f64().unwrap());
    for part in [
        format!("{least:.0} to {most:.0}%"),
        trained["held_out"].as_str().unwrap().into(),
        format!("<b>{} B</b><td>for the model", trained["bytes"]),
        format!("<b>{} B</b><td>of flash", m0["flash_bytes"]),
        format!("<b>{} B</b><td>of RAM", m0["ram_bytes"]),
        format!("<b>{}</b><td>instructions", m0["instructions"]),
        "of the 600 B allowed".into(),
        "of the 2048 B allowed".into(),
    ] {
        assert!(top.contains(&part), "{part}");
    }
    assert!(page.contains("is as good as any") && page.contains("class=\"luck\""));

    let figures = scratch.json("eval m train.csv --report r.html");
    for (key, words) in [("calibration_error", "calibration error"), ("unknown_rate", "unknown")] {
        let line = format!("<b>{:.1}%</b><td>{words}", 100.0 * figures[key].as_f64().unwrap());
        assert!(scratch.text("r.html").contains(&line), "{line}");
    }
}

#[test]
fn the_worst_class_comes_first_with_what_it_is_taken_for() {
    let scratch = with_model();
    scratch.write("test.csv", scratch.text("test.csv").replacen("setosa", "virginica", 5));
    scratch.ok("eval m test.csv --report r.html");
    let page = scratch.text("r.html");
    let first = page.split_once("most often taken for<tbody>\n").unwrap().1.lines().next().unwrap();
    assert!(
        first.starts_with("<tr><td><bdi title=\"virginica") && first.ends_with("setosa</bdi> (5)"),
        "{first}"
    );
}

#[test]
fn a_page_names_the_target_and_not_the_users_folders() {
    let scratch = Scratch::with("airfoil");
    let text = scratch.text("test.csv");
    let (readings, header) =
        (text.lines().nth(1).unwrap().rsplit_once(',').unwrap().0, text.lines().next().unwrap());
    scratch.write("secret/a/1.csv", format!("A title\n{text}{readings},-999\n"));
    scratch.write(
        "secret/b/1.csv",
        format!("{header}\n{}", text.lines().skip(1).take(40).collect::<Vec<_>>().join("\n")),
    );
    let data = format!("{} --group file", scratch.path("secret").display());
    scratch.ok(&format!("train {data} --task regression {FIXED_RECIPE} -o m --report train.html"));
    scratch.ok(&format!("eval m {data} --report eval.html"));
    for page in ["train.html", "eval.html"].map(|name| scratch.text(name)) {
        assert!(page.contains("(a/1.csv, line 1)") && !page.contains("secret/"));
        assert!(page.contains(">predicted sound_db<") && !page.contains("basis vector"));
    }
}

#[test]
fn a_regression_page_finds_a_wrong_value() {
    let scratch = Scratch::with("airfoil");
    scratch.write("m", fs::read(fixture("golden/regression.model")).unwrap());
    let test = scratch.text("test.csv");
    let readings = test.lines().nth(1).unwrap().rsplit_once(',').unwrap().0;
    scratch.write("test.csv", format!("{test}{readings},-999\n"));
    scratch.ok("eval m test.csv --report r.html");
    let first = format!("(row {})<td>-999<td>", test.lines().count());
    let page = scratch.text("r.html");
    assert!(
        between(between(&page, "Suspect rows", "</section>"), "<tbody>\n", "\n").contains(&first)
    );
}

#[test]
fn with_two_features_each_dot_lies_in_the_region_of_its_class() {
    let (_, page) = with_rows(|n| format!("{}.5,{}.5,c{}", n % 7, n % 11, n % 7 / 4));
    let regions = between(&page, "<g class=\"regions\"", "</g>");
    let [origin, cell] = ["translate(", "scale("].map(|name| {
        Vec::from_iter(between(regions, name, ")").split(' ').map(|n| n.parse::<f64>().unwrap()))
    });
    let (dots, mut shaded) = (dots(&page, "Decision regions"), 0);
    for region in regions.split("<path").skip(1) {
        let strips = moves(region);
        for (&colour, dots) in &dots {
            for dot in dots {
                let [x, y] = [0, 1].map(|axis| ((dot[axis] - origin[axis]) / cell[axis]).floor());
                let covers =
                    |strip: &Vec<f64>| strip[1] == y && (0.0..strip[2]).contains(&(x - strip[0]));
                if strips.iter().any(covers) {
                    assert_eq!(between(region, "fill=\"", "\""), colour, "{dot:?}");
                    shaded += 1;
                }
            }
        }
    }
    // The outermost rows may be unfamiliar, where nothing is shaded.
    assert!(dots.len() == 2 && shaded > 160, "{shaded}");
}

#[test]
fn with_one_feature_each_class_has_a_strip() {
    let (_, page) = with_rows(|n| format!("{}.5,c{}", n % 7, n % 7 / 4));
    let [first, second] = Vec::from_iter(dots(&page, "The data").into_values()).try_into().unwrap();
    assert_eq!((first.len(), second.len()), (104, 76));
    // The second class has the higher values, and SVG counts downwards.
    assert!(first.iter().all(|a| second.iter().all(|b| a[0] < b[0] && a[1] > b[1])));
}

#[test]
fn with_many_classes_the_commonest_confusions_replace_the_matrix() {
    let (scratch, page) = with_rows(|n| format!("{}.5,{}.5,0,c{}", n % 45, n % 11, n % 45));
    let figures = scratch.json("eval m rows.csv");
    let counts: Vec<Vec<u64>> = serde_json::from_value(figures["confusion"].clone()).unwrap();
    let classes: Vec<String> = serde_json::from_value(figures["classes"].clone()).unwrap();
    let listed = |line: &str| {
        let class =
            |cell| classes.iter().position(|name| name == between(cell, "\"", "\"")).unwrap();
        let [_, truth, guess, rows] = Vec::from_iter(line.split("<td")).try_into().unwrap();
        let count = counts[class(truth)][class(guess)];
        assert_eq!(rows, format!(" class=n>{count}"));
        count
    };
    let table =
        between(between(&page, "Commonest confusions", "</section>"), "<tbody>\n", "</table>");
    let mut mistakes = Vec::new();
    for (truth, row) in counts.iter().enumerate() {
        mistakes.extend(row[..truth].iter().chain(&row[truth + 1..]).copied());
    }
    mistakes.sort_by(|a, b| b.cmp(a));
    assert_eq!(Vec::from_iter(table.lines().map(listed)), mistakes[..15]);
    assert!(!page.contains("Confusion matrix"));
}

#[test]
fn the_dots_of_a_regression_are_off_the_line_by_its_mean_error() {
    let (page, figures) = evaluated("regression", "data/airfoil-test.csv");
    has_sections(&page, &["Predicted against true"]);
    let dots = dots(&page, "Predicted against true").pop_first().unwrap().1;
    assert_eq!(figures["rows"], dots.len());

    // The line runs from corner to corner, so a dot's share of the way along each axis has one scale.
    let line = between(between(&page, "<path class=\"ideal\"", "/>"), "M", "\"");
    let ends = Vec::from_iter(line.split([' ', 'L']).map(|n| n.parse::<f64>().unwrap()));
    let along = |dot: &[f64], axis: usize| (dot[axis] - ends[axis]) / (ends[axis + 2] - ends[axis]);
    let mean = |of: &dyn Fn(&[f64]) -> f64| {
        dots.iter().map(|dot| of(dot)).sum::<f64>() / dots.len() as f64
    };
    let centre = mean(&|dot| along(dot, 0));
    let deviation = mean(&|dot| (along(dot, 0) - centre).powi(2)).sqrt();
    let drawn = mean(&|dot| (along(dot, 1) - along(dot, 0)).abs()) / deviation;
    let scored = figures["mae"].as_f64().unwrap() / figures["baseline_rmse"].as_f64().unwrap();
    assert!((drawn - scored).abs() < 0.01, "{drawn} {scored}");
}

#[test]
fn the_pages_of_events_and_anomalies_have_evals_figures() {
    for (model, data, lines) in [
        (
            "events",
            "gestures/tuesday.csv",
            [("f1", "F1"), ("recall", "of the events"), ("precision", "of the answers")],
        ),
        (
            "anomaly-windowed",
            "fan/friday.csv",
            [
                ("detection_rate", "of the windows during a fault"),
                ("false_alarm_rate", "of the normal windows"),
                ("auc", "of the time"),
            ],
        ),
    ] {
        let (page, figures) = evaluated(model, &format!("../examples/{data}"));
        for (key, words) in lines {
            let before = page.split_once(&format!("%</b><td>{words}")).expect(words).0;
            let shown: f64 = before.rsplit('>').next().unwrap().parse().unwrap();
            assert!((shown - 100.0 * figures[key].as_f64().unwrap()).abs() < 1.0, "{key}");
        }
    }
}

#[test]
fn a_quiet_recording_has_no_f1() {
    let scratch = Scratch::new();
    scratch.write("m", fs::read(fixture("golden/events.model")).unwrap());
    let recording = fs::read_to_string(fixture("../examples/gestures/tuesday.csv")).unwrap();
    let (header, still) = (recording.lines().next().unwrap(), recording.lines().nth(1).unwrap());
    scratch.write("quiet.csv", format!("{header}\n{}", format!("{still}\n").repeat(500)));
    let said = scratch.ok("eval m quiet.csv --report r.html");
    assert!(said.starts_with("0 events: no false alarms") && !said.contains('%'), "{said}");
    let page = scratch.text("r.html");
    assert!(!between(&page, "Will it work?", "</section>").contains('%'));
    assert!(!between(&page, "Each kind of event", "</section>").contains('%'));
}

/// Captures of 32 samples. Channel `tilt` ramps up or down to a height from 100 to 500, `hum` is the
/// same noise in both classes, and `dead` is constant.
fn with_ramps() -> Scratch {
    let scratch = Scratch::new();
    for (class, sign) in [("down", -1), ("up", 1)] {
        for capture in 0..41 {
            let line = |time: i32| {
                let noise = (time * 31 + capture * 17).pow(2) % 23;
                format!("{noise},{},7\n", sign * (100 + 10 * capture) * time / 31)
            };
            let lines: String = (0..32).map(line).collect();
            scratch
                .write(&format!("ramps/{class}/{capture}.csv"), format!("hum,tilt,dead\n{lines}"));
        }
    }
    scratch
}

/// A model of the ramps, and the page of its training.
static RAMPS: LazyLock<(Vec<u8>, String)> = LazyLock::new(|| {
    let scratch = with_ramps();
    scratch.ok(&format!(
        "train ramps --window 32 --hop 32 --front listed {FIXED_RECIPE} -o m --report r.html"
    ));
    (scratch.read("m"), scratch.text("r.html"))
});

#[test]
fn inspect_and_the_page_say_what_a_model_looks_at() {
    let scratch = Scratch::new();
    scratch.write("m", &RAMPS.0);
    let about = scratch.json("inspect m");
    let (window, said, page) = (&about["window"], scratch.ok("inspect m"), &RAMPS.1);
    let looks_at = window["looks_at"].as_array().unwrap();
    let weights: Vec<f64> =
        looks_at.iter().map(|entry| entry["weight"].as_f64().unwrap()).collect();
    assert!(
        weights.is_sorted_by(|a, b| a >= b) && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-9
    );
    let told: usize =
        looks_at.iter().map(|entry| entry["features"].as_array().unwrap().len()).sum();
    assert_eq!(about["features_used"], told);
    assert!(looks_at[0]["signal"].as_str().unwrap().contains("tilt"), "{said}");

    let first = looks_at[0]["words"].as_str().unwrap();
    assert!(said.contains(first) && page.contains(&first.replace('\'', "&#39;")), "{said}");
    assert!(
        said.lines().count() < 50
            && !said.contains('\u{fffd}')
            && said.lines().all(|line| line.len() < 120),
        "{said}"
    );
    assert_eq!(window["unread_channels"].as_array().unwrap().last().unwrap(), "dead");
    assert!(said.contains("It never reads ") && page.contains("It never reads "));
    assert!(said.contains(&format!("a stream of {} i16", window["stream_len"])));
}

#[test]
fn the_typical_window_of_a_class_is_a_middling_one() {
    let scratch = with_ramps();
    scratch.write("m", &RAMPS.0);
    scratch.ok("eval m ramps --report eval.html");
    for page in [RAMPS.1.clone(), scratch.text("eval.html")] {
        has_sections(&page, &["The data in 2-D", "Typical windows", "What the model looks at"]);
        let range = between(&page, ">tilt</bdi> <span class=caption>", "<");
        let ends: Vec<f64> = range.split(" to ").map(|end| end.parse().unwrap()).collect();
        assert!(ends.iter().all(|end| (160.0..430.0).contains(&end.abs())), "{range}");

        let cards: Vec<&str> = page.split("<figure>").skip(1).collect();
        assert_eq!(cards.len(), 2);
        for (card, class) in cards.into_iter().zip(["down", "up"]) {
            assert_eq!(between(card, "title=\"", "\""), class);
            let tilt = between(card.split("<polyline").nth(2).unwrap(), "points=\"", "\"");
            let depth = |point: &str| point.split_once(',').unwrap().1.parse().unwrap();
            let depths: Vec<u32> = tilt.split_whitespace().map(depth).collect();
            assert_eq!((depths.len(), depths[31] < depths[0]), (32, class == "up"));
        }
    }
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    for names in [&HOSTILE_NAMES[..], &HOSTILE_NAMES[18..]] {
        scratch.write_named_table(names);
        scratch.ok(&format!("train train.csv {PAPER} -o <i>&m --report r.html"));
        let page = scratch.text("r.html");
        has_sections(&page, &["Each class"]);
        assert!(page.contains("&#60;/svg&#62;&#60;script&#62;alert(1)&#60;/script&#62;"));
        assert!(page.contains("<h1>&#60;i&#62;&#38;m</h1>"));
        assert!(page.contains("<bdi title=\"&#39; onload=&#39;x &#38;amp;\">"));
        assert_eq!(page.matches("</svg>").count(), page.matches("<svg ").count());
        assert!(!page.contains("onload='") && !page.contains("\"hi\""));
    }
}

#[test]
fn no_name_breaks_or_reorders_the_text_around_it() {
    // Unicode's Bidi_Control and its two separators, then some controls of C0 and C1.
    let disturbing = "\u{61c}\u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\
        \u{2066}\u{2067}\u{2068}\u{2069}\u{2028}\u{2029}\u{7}\u{7f}\u{85}\u{9b}";
    let names = ["a", "b"].map(|letter| format!("{letter}{disturbing}z"));
    let scratch = Scratch::new();
    scratch.write_named_table(&[&names[0], &names[1]]);
    scratch.ok(
        "train train.csv --preset paper --rank 4 --gamma 1 --c1 1 --c3 0.1 -o m --report r.html",
    );
    let page = scratch.text("r.html");
    assert!(!page.contains(|c| disturbing.contains(c)));
    let shown = format!("a{}z", "\u{fffd}".repeat(disturbing.chars().count()));
    assert!(page.contains(&format!("<bdi title=\"{shown}\">{shown}</bdi>")));
}

#[test]
fn a_report_destroys_nothing() {
    let scratch = Scratch::with("iris");
    let (train, data) = (format!("train train.csv {FIXED_RECIPE} -o m"), scratch.read("train.csv"));
    scratch.exits(2, &format!("{train} --report train.csv"));
    scratch.exits(2, &format!("{train} --report ./m"));
    assert_eq!((scratch.read("train.csv"), scratch.path("m").exists()), (data, false));
    // Only the write itself can find that the device is full.
    let message = scratch.exits(1, &format!("{train} --report /dev/full"));
    assert!(message.contains("the model is saved"), "{message}");
    scratch.exits(2, "eval m test.csv --report m");
    scratch.ok("eval m test.csv");
}
