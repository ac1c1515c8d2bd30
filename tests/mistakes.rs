//! Finding each mistake and alarm from a report. The data here has some, as the examples do not.

use std::fs;

use crate::report::between;
use crate::support::{FIXED_RECIPE, Scratch, fixture};

/// A folder with a stored model as `m`, and the text of one of the examples.
fn with(model: &str, recording: &str) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.write("m", fs::read(fixture(&format!("golden/{model}.model"))).unwrap());
    (scratch, fs::read_to_string(fixture("../examples").join(recording)).unwrap())
}

/// The words of each row of the first table under a heading, with `|` between its cells.
fn rows(page: &str, heading: &str) -> Vec<String> {
    let section = between(page, &format!("<h2>{heading}</h2>"), "</section>");
    let cell = |cell: &str| -> String {
        cell.split('<').map(|tag| tag.split_once('>').map_or("", |(_, text)| text)).collect()
    };
    let row = |row: &str| Vec::from_iter(row.split("<td").skip(1).map(cell)).join("|");
    between(section, "<tbody>\n", "\n</table>").lines().map(row).collect()
}

/// A log with another label on some of its data rows.
fn relabelled(log: &str, rows: std::ops::Range<usize>, label: &str) -> String {
    let line = |(at, line): (usize, &str)| match at > 0 && rows.contains(&(at - 1)) {
        true => format!("{},{label}\n", line.rsplit_once(',').unwrap().0),
        false => format!("{line}\n"),
    };
    log.lines().enumerate().map(line).collect()
}

#[test]
fn an_alarm_has_the_file_the_sample_and_the_cause_that_predict_gives() {
    let (scratch, friday) = with("anomaly-windowed", "fan/friday.csv");
    scratch.write("friday.csv", &friday);
    let answers = scratch.ok("predict m friday.csv --scores --when");
    let first = answers.lines().find(|line| line.contains(",anomaly,")).unwrap();
    let [_, sample, _, _, cause] = Vec::from_iter(first.split(',')).try_into().unwrap();

    let told = scratch.json("eval m friday.csv --report r.html");
    assert_eq!(told["episodes"][0]["sample"].to_string(), sample);
    let page = scratch.text("r.html");
    let [row] = rows(&page, "Alarms and faults").try_into().unwrap();
    assert!(
        row.starts_with(&format!("friday.csv|sample {sample}|caught bearing|{cause}.")),
        "{row}"
    );
    // The headline counts the one fault, and not its windows.
    let top = between(&page, "Will it work?", "</section>");
    assert!(between(top, "class=lead>", "\n").contains("<b>1 of 1</b><td>fault raised an alarm"));
    assert!(!top.contains("of the anomalies"));

    // A fault that shows nothing, and an alarm with no fault.
    let swapped = relabelled(&relabelled(&friday, 1280..usize::MAX, "normal"), 0..640, "belt");
    scratch.write("friday.csv", swapped);
    let told = scratch.json("eval m friday.csv --rate 1000 --report r.html");
    assert!(told["faults_missed"] == 1 && told["faults_caught"] == 0, "{told}");
    let rows = rows(&scratch.text("r.html"), "Alarms and faults");
    let time = format!("{:.1} s", sample.parse::<f64>().unwrap() / 1000.0);
    assert!(rows[0].contains("|missed belt|"), "{rows:?}");
    assert!(rows[1].contains(&format!("|{time} (sample {sample})|false alarm|")), "{rows:?}");
}

#[test]
fn a_mistake_is_listed_and_drawn_however_late_it_comes() {
    let (scratch, tuesday) = with("events", "gestures/tuesday.csv");
    let (header, body) = tuesday.split_once('\n').unwrap();
    (1..5).for_each(|file| scratch.write(&format!("logs/{file}.csv"), &tuesday));
    // Thirteen minutes in, a lift loses its label, and a still stretch is called a shake.
    let (long, start) = (format!("{header}\n{}", body.repeat(15)), 14 * body.lines().count());
    let wrong = relabelled(&long, start + 132..start + 168, "none");
    scratch.write("logs/5.csv", relabelled(&wrong, start + 2650..start + 2690, "shake"));
    let answers = scratch.ok("predict m logs/5.csv");
    let mut samples = answers.lines().map(|line| line.split(',').next().unwrap().parse().unwrap());
    let answered: usize = samples.find(|&sample| sample > start).unwrap();

    let told = scratch.json("eval m logs --rate 50 --report r.html");
    assert!(told["missed"] == 1 && told["false_alarms"] == 1, "{told}");
    let page = scratch.text("r.html");
    let place = |sample: usize| {
        format!("5.csv|{}:{:04.1} (sample {sample})", sample / 3000, (sample % 3000) as f64 / 50.0)
    };
    assert_eq!(
        rows(&page, "Mistakes"),
        [
            format!("{}|false alarm lift|no event is labelled there", place(answered)),
            format!("{}|missed shake|no answer", place(start + 2689)),
        ]
    );
    assert!(page.contains("<b>1 of 228</b><td>events missed"));
    assert!(page.contains("It answers every 120 ms, from the last 960 ms"));
    assert!(page.find("<h2>Mistakes") < page.find("<h2>Each kind of event"));
    let plots = between(&page, "srcdoc=\"", "\"");
    assert!([answered, start + 2689].iter().all(|at| plots.contains(&format!("(sample {at})"))));
}

#[test]
fn a_page_says_when_it_does_not_draw_every_mistake() {
    let (scratch, tuesday) = with("events", "gestures/tuesday.csv");
    let (header, body) = tuesday.split_once('\n').unwrap();
    let log = format!("{header}\n{}", body.repeat(10));
    scratch.write("log.csv", relabelled(&log, 0..usize::MAX, "none"));
    scratch.ok("eval m log.csv --report r.html");
    assert!(scratch.text("r.html").contains("The first 100 of 120 are drawn."));
}

#[test]
fn no_false_alarm_in_a_minute_is_not_called_none_an_hour() {
    let (scratch, tuesday) = with("events", "gestures/tuesday.csv");
    scratch.write("tuesday.csv", tuesday);
    let said = scratch.ok("eval m tuesday.csv --rate 50 --report r.html");
    for text in [said, scratch.text("r.html")] {
        assert!(text.contains("in 54.9 s") && text.contains("fewer than about 190 an hour"));
    }
    // With none seen, a Poisson rate is below −ln 0.05 in that time.
    let most = scratch.json("eval m tuesday.csv --rate 50")["false_alarms_per_hour_max"].as_f64();
    let exact = -(0.05f64.ln()) * 3600.0 / (2743.0 / 50.0);
    assert!((most.unwrap() / exact - 1.0).abs() < 0.03, "{most:?} {exact}");
}

#[test]
fn a_suspect_has_its_file_and_its_own_row_after_rows_with_no_label() {
    let scratch = Scratch::with("wine");
    scratch.ok(&format!("train train.csv {FIXED_RECIPE} -o m"));
    let blanked = relabelled(&scratch.text("test.csv"), 2..4, "");
    let label = blanked.lines().nth(20).unwrap().rsplit_once(',').unwrap().1;
    let wrong = if label == "class_0" { "class_2" } else { "class_0" };
    scratch.write("test.csv", relabelled(&blanked, 19..20, wrong));
    scratch.ok("eval m test.csv --report r.html");
    let rows = rows(&scratch.text("r.html"), "Suspect rows");
    let expected = format!("test.csv|line 21 (row 20)|{wrong}|{label}|");
    assert!(rows.iter().any(|row| row.starts_with(&expected)), "{rows:?}");
}
