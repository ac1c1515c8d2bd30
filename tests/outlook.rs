//! What training says to expect on new data, by group and at other budgets.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::settings::Params;
use tinytwin::{Dataset, Metrics};

use crate::support::{FIXED_RECIPE, Scratch};

fn random(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

fn at(budget: usize) -> Params {
    let mut params = Params::default();
    params.budget.bytes = Some(budget);
    params
}

fn accuracy(performance: &Metrics) -> f64 {
    let Metrics::Classes(confusion) = performance else { panic!("{performance:?}") };
    confusion.accuracy()
}

/// Two takes of two classes by six people. The fifth person's "up" is everybody else's "down" in the
/// second take, so a quarter of that person's rows cannot be right.
fn people() -> Scratch {
    let (scratch, mut random) = (Scratch::new(), random(0));
    let mut table = String::from("who,x,y,label\n");
    for (person, take) in (1..=6).flat_map(|person| [(person, 1), (person, 2)]) {
        for (class, level) in [("up", 3.0), ("down", -3.0)] {
            let level = if (person, take, class) == (5, 2, "up") { -3.0 } else { level };
            let mut file = String::from("x,y\n");
            for _ in 0..20 {
                let row =
                    format!("{:.3},{:.3}", level + random.random::<f32>(), random.random::<f32>());
                file += &format!("{row}\n");
                table += &format!("p{person},{row},{class}\n");
            }
            scratch.write(&format!("takes/{class}.p{person}-{take}.csv"), file);
        }
    }
    scratch.write("table.csv", table);
    scratch
}

#[test]
fn every_command_gives_each_group_and_names_the_worst() {
    let scratch = people();
    for data in [r"takes --group-from \.(p\d+)-", "table.csv --group who"] {
        let trained =
            scratch.json(&format!("train {data} {FIXED_RECIPE} -o m --report train.html"));
        assert_eq!(trained["held_out"], "whole groups (p1, p2, p3, p4, p5, p6)");
        let scored = scratch.json(&format!("eval m {data} --report eval.html"));
        for figures in [&trained["validation"], &scored] {
            let groups = figures["groups"].as_array().unwrap();
            let scores: Vec<f64> =
                groups.iter().map(|group| group["accuracy"].as_f64().unwrap()).collect();
            assert_eq!(scores, [0.75, 1.0, 1.0, 1.0, 1.0, 1.0], "{data}");
            assert!(
                figures["worst_group"] == "p5" && groups.iter().all(|group| group["rows"] == 80)
            );
        }
        for command in [format!("eval m {data}"), format!("train {data} {FIXED_RECIPE} -v -o m")] {
            assert!(scratch.ok(&command).contains("The worst group is p5: accuracy 75.00%"));
        }
        for page in ["train.html", "eval.html"] {
            assert!(scratch.text(page).contains("The worst of the 6 is <bdi title=\"p5\">"));
        }
        // Six people, of whom one differs, leave a wide range and no decimals.
        let [least, most] = [0, 1].map(|end| trained["expected_interval"][end].as_f64().unwrap());
        let expected = trained["expected_accuracy"].as_f64().unwrap();
        assert!(least < 0.87 && least < expected && expected < most, "{trained}");
        assert_eq!((100.0 * expected).round() / 100.0, expected);
    }
    assert!(scratch.json("eval m table.csv").get("groups").is_none());
}

#[test]
fn a_part_of_the_paths_that_recurs_across_classes_is_suggested() {
    let layouts: [fn(&str, &str, usize) -> String; 4] = [
        |class, person, take| format!("{class}.s{}-{take}.csv", person.len()),
        |class, person, take| format!("{class}/{person}_{take}.csv"),
        |class, person, take| format!("{person}/{class}.{take}.csv"),
        |class, person, take| format!("{class}.{person}-{}.csv", take + 2 * person.len()),
    ];
    for layout in layouts {
        let scratch = Scratch::new();
        for (person, take) in ["al", "bea", "jürgen"].into_iter().flat_map(|p| [(p, 1), (p, 2)]) {
            for (class, level) in [("up", 1), ("down", -1)] {
                let rows: String = (0..4).map(|row| format!("{level}.{row},0.{take}\n")).collect();
                scratch
                    .write(&format!("d/{}", layout(class, person, take)), format!("x,y\n{rows}"));
            }
        }
        let label = if layout("up", "al", 1).starts_with("al/") { "--label file" } else { "" };
        let train = format!("train d {label} {FIXED_RECIPE} -o m");
        let said = scratch.exits(0, &train);
        let pattern = said.split("--group-from '").nth(1).expect(&said).split('\'').next().unwrap();
        let grouped = format!("{train} --group-from {pattern}");
        assert_eq!(
            scratch.json(&grouped)["validation"]["groups"].as_array().unwrap().len(),
            3,
            "{pattern}"
        );
        assert!(!scratch.exits(0, &grouped).contains("--group-from"));
    }
}

#[test]
fn pieces_of_one_source_are_held_out_together_and_their_numbers_are_no_groups() {
    let scratch = Scratch::new();
    for (source, class, level) in (0..12).map(|at| (100 + at, ["up", "down"][at % 2], at % 2)) {
        for piece in 0..[3, 1, 1][source / 2 % 3] {
            let rows: String =
                (0..4).map(|row| format!("{level}.{row},{piece}.{source}\n")).collect();
            scratch.write(&format!("d/{class}.{source}-{piece}.csv"), format!("x,y\n{rows}"));
        }
    }
    let fit = scratch.json(&format!("train d {FIXED_RECIPE} -o m"));
    let groups = fit["validation"]["groups"].as_array().unwrap();
    assert!(groups.len() == 12 && groups.iter().any(|group| group["name"] == "100"), "{fit}");
}

#[test]
fn a_pattern_that_cannot_work_names_its_cause() {
    let scratch = people();
    for (pattern, cause) in [
        ("(p", "no regular expression: unclosed group"),
        ("(p[1-5])", "down.p6-1.csv: --group-from \"(p[1-5])\" finds no group"),
        ("(csv)", "--group-from makes only one group"),
    ] {
        let said = scratch.exits(1, &format!("train takes --group-from {pattern} -o m"));
        assert!(said.contains(cause), "{said}");
    }
    scratch.exits(2, "train takes --group-from (p.) --group file -o m");
}

#[test]
fn two_rows_claim_no_validation() {
    let scratch = Scratch::new();
    scratch.write("two.csv", "x,y,label\n1,2,a\n3,5,b\n");
    let said = scratch.ok("train two.csv -o m");
    assert!(
        said.contains("No rows could be held out") && !said.contains("held-out rows"),
        "{said}"
    );
    assert!(scratch.json("train two.csv -o m")["expected_accuracy"].is_null());
}

/// Of 300 features, some fit any 60 labels by chance, and so do some of the recipes that are tried.
#[test]
fn labels_that_mean_nothing_promise_nothing() {
    let expected = (0..3).map(|seed| {
        let mut random = random(seed);
        let values = (0..60 * 300).map(|_| random.random()).collect();
        let labels: Vec<&str> = (0..60).map(|row| ["a", "b"][row % 2]).collect();
        let mut params = at(400);
        params.refinement.steps = Some(100);
        let outlook = params
            .fit(&Dataset::from_classes(300, values, &labels).unwrap())
            .unwrap()
            .estimate
            .unwrap();
        assert!(outlook.interval[0] < 0.5, "{outlook}");
        outlook.expected
    });
    assert!(expected.sum::<f64>() / 3.0 < 0.57);
}

/// Tight clusters, whose classes go round four. With `twins`, the second lies on the first.
fn clusters(rows: usize, count: usize, twins: bool) -> Dataset {
    let mut random = random(1);
    let centres: Vec<[f32; 4]> = (0..count).map(|_| random.random()).collect();
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for _ in 0..rows {
        let cluster = random.random_range(..count);
        let place = if twins && cluster == 1 { 0 } else { cluster };
        values.extend(centres[place].map(|centre| centre + random.random_range(-0.02..0.02)));
        labels.push(format!("c{}", cluster % 4));
    }
    Dataset::from_classes(4, values, &labels).unwrap()
}

#[test]
fn advice_follows_the_evidence() {
    let advice = |data: Dataset| {
        let mut params = at(2048);
        params.refinement.steps = Some(300);
        params.fit(&data).unwrap().estimate.unwrap().advice.join(" ")
    };
    // Half of these rows miss many of the clusters altogether.
    let scarce = advice(clusters(200, 60, false));
    assert!(scarce.contains("More examples should help"), "{scarce}");
    let ample = advice(clusters(3000, 4, true));
    assert!(ample.contains("confuses \"c0\" with \"c1\"") && !ample.contains("c2"), "{ample}");
    assert!(!ample.contains("should help"), "{ample}");
}

#[test]
fn with_no_budget_the_search_stops_once_more_bytes_cannot_help() {
    let fit = Params::default().fit(&clusters(600, 4, true)).unwrap();
    assert!(fit.sizes.iter().all(|size| size.bytes <= 2048), "{:?}", fit.sizes);
}

#[test]
fn each_point_of_a_sweep_is_what_that_budget_gives() {
    // Sixteen classes of noisy waves, with a recording for each window.
    let (mut random, mut values, mut labels) = (random(2), Vec::new(), Vec::new());
    for class in (0..16).cycle().take(160) {
        let (pitch, phase) = (0.2 * (1 + class % 4) as f32, 1.5 * (class / 4) as f32);
        values.extend(
            (0..32).map(|t| (pitch * t as f32 + phase).sin() + random.random_range(-1.0..1.0)),
        );
        labels.extend(vec![format!("c{class}"); 32]);
    }
    let data = Dataset::from_classes(1, values, &labels).unwrap().windows(32, 32).unwrap();
    let fit = |budget, sweep| {
        let mut params = at(budget);
        (params.sweep, params.refinement.steps) = (sweep, Some(150));
        params.fit(&data).unwrap()
    };
    let swept = fit(2048, true).sizes;
    for (size, budget) in swept.iter().rev().skip(1).zip([1024, 512]) {
        let (point, alone) = (accuracy(&size.metrics), accuracy(&fit(budget, false).validation));
        assert!(
            size.bytes <= budget && (point - alone).abs() <= 0.03,
            "{budget}: {point} for {alone}"
        );
    }
    assert!(swept.len() >= 3);
}

/// The best rule scores 78% on classes whose means are 1.55 deviations apart.
#[test]
fn a_class_of_ten_rows_is_not_learnt_by_heart() {
    let mut random = random(3);
    let mut draw = |common: usize, rare: usize| {
        let mut bell = || (0..12).map(|_| random.random::<f32>()).sum::<f32>() - 6.0;
        let is_rare = |row: usize| row * rare % (common + rare) < rare;
        let rows = 0..common + rare;
        let values =
            rows.clone().flat_map(|row| [bell() + 1.55 * f32::from(is_rare(row)), bell(), bell()]);
        let labels: Vec<&str> =
            rows.map(|row| if is_rare(row) { "rare" } else { "common" }).collect();
        Dataset::from_classes(3, values.collect(), &labels).unwrap()
    };
    let mut params = at(512);
    params.common.class_weight = tinytwin::settings::ClassWeight::Balanced;
    let mut score = || {
        let model = params.fit(&draw(500, 10)).unwrap().model;
        accuracy(&model.performance_on_table(&draw(1000, 1000)).unwrap())
    };
    let mean = (score() + score() + score()) / 3.0;
    assert!(mean > 0.66, "{mean}");
}
