//! `--report`.

use crate::support::{FIXED_RECIPE, HOSTILE_NAMES, Scratch, fixture};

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
    let scratch = Scratch::with("iris");
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m"));
    let test = scratch.text("test.csv");
    let row = test.lines().position(|line| line.ends_with("setosa")).unwrap();
    scratch.write("test.csv", test.replacen("setosa", "virginica", 1));
    let figures = scratch.json("eval m test.csv --report r.html");
    assert_eq!(figures, scratch.json("eval m test.csv"));
    let page = scratch.text("r.html");
    assert_eq!(serde_json::json!(matrix(&page)), figures["confusion"]);
    assert!(page.contains(&format!("<b>{:.0}%", 100.0 * figures["accuracy"].as_f64().unwrap())));
    assert!(page.contains(&format!("<td class=n>{row}<td><bdi title=\"virginica\"")));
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
    let scratch = Scratch::with("iris");
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m"));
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
    scratch.ok(&format!("train test.csv --task regression {FIXED_RECIPE} -o m"));
    let test = scratch.text("test.csv");
    let readings = test.lines().nth(1).unwrap().rsplit_once(',').unwrap().0;
    scratch.write("test.csv", format!("{test}{readings},-999\n"));
    scratch.ok("eval m test.csv --report r.html");
    let first = format!("<tbody>\n<tr><td class=n>{}<td>-999<td>", test.lines().count());
    assert!(scratch.text("r.html").contains(&first));
}

#[test]
fn each_kind_of_data_gets_its_picture() {
    let scratch = Scratch::with("airfoil");
    let table = |row: fn(u32) -> String| (0..180).map(row).collect::<Vec<_>>().join("\n");
    scratch.write("two.csv", table(|n| format!("{}.5,{}.5,c{}", n % 7, n % 11, n % 7 / 4)));
    scratch.write("one.csv", table(|n| format!("{}.5,c{}", n % 7, n % 7 / 4)));
    scratch.write("many.csv", table(|n| format!("{}.5,{}.5,0,c{}", n % 45, n % 11, n % 45)));
    for class in ["ABD", "PEN"] {
        let recording = fixture(&format!("../examples/watch/train/{class}.s1.csv"));
        scratch.write(&format!("watch/{class}.csv"), std::fs::read(recording).unwrap());
    }
    for (data, flags, heading) in [
        ("two.csv", "", "Decision regions"),
        ("one.csv", "", "The data"),
        ("many.csv", "", "Commonest confusions"),
        ("test.csv", "--task regression", "Predicted against true"),
        ("watch", "--window 32", "The data in 2-D"),
    ] {
        scratch.ok(&format!("train {data} {flags} {FIXED_RECIPE} -o m --report train.html"));
        scratch.ok(&format!("eval m {data} --report eval.html"));
        has_sections(&scratch.text("train.html"), &[heading]);
        has_sections(&scratch.text("eval.html"), &[heading]);
    }
}

/// Captures of 32 samples. Channel `tilt` ramps up or down to a height from 100 to 500, `hum` is the
/// same noise in both classes, and `dead` is constant.
fn ramps(scratch: &Scratch) {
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
        .ok(&format!("train ramps --window 32 --hop 32 {FIXED_RECIPE} -o m --report train.html"));
}

#[test]
fn inspect_and_the_page_say_what_a_model_looks_at() {
    let scratch = Scratch::new();
    ramps(&scratch);
    let about = scratch.json("inspect m");
    let (window, said, page) =
        (&about["window"], scratch.ok("inspect m"), scratch.text("train.html"));
    let clues = window["looks_at"].as_array().unwrap();
    let weights: Vec<f64> = clues.iter().map(|clue| clue["weight"].as_f64().unwrap()).collect();
    assert!(
        weights.is_sorted_by(|a, b| a >= b) && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-9
    );
    let told: usize = clues.iter().map(|clue| clue["features"].as_array().unwrap().len()).sum();
    assert_eq!(about["features_used"], told);
    assert!(clues[0]["signal"].as_str().unwrap().contains("tilt"), "{said}");

    let first = clues[0]["words"].as_str().unwrap();
    assert!(said.contains(first) && page.contains(&first.replace('\'', "&#39;")), "{said}");
    assert!(
        said.lines().count() < 45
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
    let scratch = Scratch::new();
    ramps(&scratch);
    scratch.ok("eval m ramps --report eval.html");
    for page in ["train.html", "eval.html"].map(|name| scratch.text(name)) {
        has_sections(&page, &["Typical windows", "What the model looks at"]);
        let between = |text: &str, start: &str, end: &str| -> String {
            text.split_once(start).unwrap().1.split_once(end).unwrap().0.into()
        };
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
        scratch.ok("train train.csv --preset paper --rank 20 --gamma 1 --c1 1 --c3 0.1 -o <i>&m --report r.html");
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
