//! Every `--method`, against dense solves and optimality conditions.

mod dense;

use dense::{Problem, Single, Twin, Vector, quartile_weights, quartiles};
use nalgebra::DMatrix;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tinytwin::settings::Method;

use crate::support::{Scratch, numbers};

const ROWS: usize = 48;
const GAMMA: f64 = 1.5;
const TWIN: &str = "--c1 30 --c2 12 --c3 0.5 --c4 0.8 --tol 1e-9";

/// A small table in [−1, 1]³ with a few wrong labels and values.
struct Table {
    scratch: Scratch,
    kernel: DMatrix<f64>,
    labels: Vec<usize>,
    classes: usize,
    values: Vector,
}

impl Table {
    fn new(classes: usize) -> Self {
        let mut random = Random::seed_from_u64(1);
        let mut points =
            DMatrix::from_fn(ROWS, 3, |_, _| f64::from(random.random_range(-63..64)) / 64.0);
        // With both corners present, scaling changes nothing.
        points.row_mut(0).fill(-1.0);
        points.row_mut(1).fill(1.0);
        let wrong = |row: usize| usize::from(row % 16 == 5);
        let band = |row: usize| ((points[(row, 0)] + 1.0) / 2.01 * classes as f64) as usize;
        let labels: Vec<usize> = (0..ROWS).map(|row| (band(row) + wrong(row)) % classes).collect();
        let values = Vector::from_fn(ROWS, |row, _| {
            40.0 + 2.0 * points[(row, 0)] + points[(row, 1)].powi(2) + 9.0 * wrong(row) as f64
        });

        let scratch = Scratch::new();
        let csv = |header: &str, last: &dyn Fn(usize) -> String| {
            let line = |row| {
                format!(
                    "{},{},{}{}\n",
                    points[(row, 0)],
                    points[(row, 1)],
                    points[(row, 2)],
                    last(row)
                )
            };
            format!("x,y,z{header}\n{}", (0..ROWS).map(line).collect::<String>())
        };
        scratch.write("classes.csv", csv(",label", &|row| format!(",{}", labels[row])));
        scratch.write("values.csv", csv(",label", &|row| format!(",{}", values[row])));
        // The last row is so far away that its outputs are the biases, and yet in range.
        scratch.write("probes.csv", csv("", &|_| String::new()) + "3.5,3.5,3.5\n");
        let kernel = DMatrix::from_fn(ROWS, ROWS, |i, j| {
            (-GAMMA * (points.row(i) - points.row(j)).norm_squared()).exp()
        });
        Self { scratch, kernel, labels, classes, values }
    }

    /// Each output on the rows, with its bias.
    fn fit(&self, arguments: &str, predict: &str) -> Vec<(Vector, f64)> {
        self.scratch.ok(&format!("train -o m --gamma {GAMMA} {arguments}"));
        let rows = numbers(&self.scratch.ok(&format!("predict {predict} m probes.csv")));
        let column =
            |output| (Vector::from_fn(ROWS, |row, _| rows[row][output]), rows[ROWS][output]);
        (0..rows[0].len()).map(column).collect()
    }

    fn problems(&self) -> std::ops::Range<usize> {
        0..if self.classes == 2 { 1 } else { self.classes }
    }

    /// Each axis, with its outputs and bias signed so that the other class goes to 1.
    fn twins(&self, method: &str) -> Vec<(Twin<'_>, Vector, f64)> {
        let outputs = self.fit(&format!("classes.csv {TWIN} --method {method}"), "--raw");
        assert_eq!(outputs.len(), 2 * self.problems().len());
        let axis = |(index, (outputs, bias)): (usize, (Vector, f64))| {
            let (sign, c1, c3) = [(1.0, 30.0, 0.5), (-1.0, 12.0, 0.8)][index % 2];
            let (own, other) =
                (0..ROWS).partition(|&row| (self.labels[row] == index / 2) == (sign > 0.0));
            (Twin { kernel: &self.kernel, own, other, c1, c3 }, outputs * sign, bias * sign)
        };
        outputs.into_iter().enumerate().map(axis).collect()
    }

    fn singles(&self, method: &str) -> Vec<(Single<'_>, Vector)> {
        let outputs =
            self.fit(&format!("classes.csv --c1 1 --tol 1e-9 --method {method}"), "--raw");
        assert_eq!(outputs.len(), 2 * self.problems().len());
        let score = |d: &[(Vector, f64)]| d[1].0.abs() - d[0].0.abs();
        let single = |class| {
            let targets =
                Vector::from_fn(ROWS, |row, _| if self.labels[row] == class { 1.0 } else { -1.0 });
            Single { kernel: &self.kernel, targets, c: 1.0 }
        };
        self.problems().map(single).zip(outputs.chunks(2).map(score)).collect()
    }

    fn regression(&self, method: &str) -> (Single<'_>, Vector) {
        let arguments = format!("values.csv --task regression --c1 2 --tol 1e-9 --method {method}");
        let outputs = self.fit(&arguments, "").remove(0).0;
        (Single { kernel: &self.kernel, targets: self.values.clone(), c: 2.0 }, outputs)
    }

    /// α, from the outputs that it gives.
    fn coefficients(&self, outputs: &Vector, bias: f64) -> Vector {
        self.kernel.clone().lu().solve(&outputs.add_scalar(-bias)).unwrap()
    }
}

#[track_caller]
fn assert_close(got: &Vector, expected: &Vector) {
    assert!((got - expected).amax() < 3e-4, "they differ by {}", (got - expected).amax());
}

/// The robust fits match their dense solves, and some of them are far from the plain fit.
#[track_caller]
fn assert_robust<P: Problem>(
    fits: impl IntoIterator<Item = (P, Vector)>,
    expected: impl Fn(&P, &Vector) -> Vector,
) {
    let mut moved = 0.0f64;
    for (problem, got) in fits {
        assert_close(&got, &expected(&problem, &got));
        moved = moved.max((got - problem.plain()).amax());
    }
    assert!(moved > 0.02, "the loss made no difference");
}

fn unbiased(axes: Vec<(Twin<'_>, Vector, f64)>) -> impl Iterator<Item = (Twin<'_>, Vector)> {
    axes.into_iter().map(|(axis, outputs, _)| (axis, outputs))
}

fn names() -> impl Iterator<Item = String> {
    <Method as clap::ValueEnum>::value_variants().iter().copied().map(tinytwin::settings::word)
}

#[test]
fn the_twin_family_matches_dense_solves() {
    for table in [2, 3].map(Table::new) {
        for (axis, got, _) in table.twins("lsptsvm") {
            assert_close(&got, &axis.plain());
        }
        assert_robust(unbiased(table.twins("w-lsptsvm")), |axis, _| {
            axis.weighted(&quartile_weights(&axis.errors(&axis.plain())))
        });
        for method in ["r-lsptsvm --tau 0.6", "sr-lsptsvm --tau 0.6 --rank 48"] {
            assert_robust(unbiased(table.twins(method)), |axis, _| axis.truncated(0.6));
        }
    }
}

#[test]
fn the_ls_svm_family_matches_dense_solves_in_regression() {
    let table = Table::new(2);
    let (single, got) = table.regression("ls-svm");
    assert_close(&got, &single.plain());
    let reweighted =
        |single: &Single, from: &Vector| single.weighted(&quartile_weights(&single.errors(from)));
    assert_robust([table.regression("wls-svm")], |single, _| reweighted(single, &single.plain()));
    assert_robust([table.regression("irls-svm")], reweighted);
    for method in ["rls-svm --tau 3", "sr-lssvm --tau 3 --rank 48"] {
        assert_robust([table.regression(method)], |single, _| single.truncated(3.0));
    }
}

#[test]
fn the_ls_svm_family_matches_dense_solves_in_classification() {
    // Each side's errors are measured from that side's median.
    let reweighted = |single: &Single, from: &Vector| {
        let mut weights = Vector::zeros(ROWS);
        for side in [-1.0, 1.0] {
            let rows: Vec<usize> = (0..ROWS).filter(|&row| single.targets[row] == side).collect();
            let errors = single.errors(from).select_rows(&rows);
            let side = quartile_weights(&errors.add_scalar(-quartiles(&errors)[1]));
            rows.iter().zip(&side).for_each(|(&row, &weight)| weights[row] = weight);
        }
        single.weighted(&weights)
    };
    for table in [2, 3].map(Table::new) {
        for (single, got) in table.singles("ls-svm") {
            assert_close(&got, &single.plain());
        }
        for (single, got) in table.singles("ls-svm --class-weight balanced") {
            let size = |row: usize| {
                table.labels.iter().filter(|&&label| label == table.labels[row]).count()
            };
            let weights =
                Vector::from_fn(ROWS, |row, _| ROWS as f64 / (table.classes * size(row)) as f64);
            assert_close(&got, &single.weighted(&weights));
        }
        assert_robust(table.singles("wls-svm"), |single, _| reweighted(single, &single.plain()));
        assert_robust(table.singles("irls-svm"), |single, _| {
            (0..30).fold(single.plain(), |outputs, _| reweighted(single, &outputs))
        });
        assert_robust(table.singles("rls-svm"), |single, _| single.truncated(1.0));
    }
}

/// Proposition 1: weigh a row 0 if its error is beyond τ, else 1, and the same solution comes back.
#[test]
fn the_truncated_solution_is_a_fixed_point_of_the_weighted_one() {
    for table in [2, 3].map(Table::new) {
        assert_robust(unbiased(table.twins("r-lsptsvm --tau 0.6")), |axis, got| {
            axis.weighted(&axis.errors(got).map(|error| f64::from(error.abs() <= 0.6)))
        });
    }
}

/// Stationarity makes c₃α the dual variable on the other class, and −Σa/m − d on the own.
#[test]
fn the_hinge_solution_meets_its_optimality_conditions() {
    const SLACK: f64 = 2e-3;
    let table = Table::new(3);
    let mut seen = [false; 3];
    for (axis, outputs, bias) in table.twins("ptsvm") {
        let duals = table.coefficients(&outputs, bias) * axis.c3;
        for &row in &axis.other {
            let (dual, error) = (duals[row], 1.0 - outputs[row]);
            let (case, low, high) = match error {
                ..-1e-4 => (0, 0.0, 0.0),
                1e-4.. => (1, axis.weight(), axis.weight()),
                _ => (2, 0.0, axis.weight()),
            };
            assert!((low - SLACK..high + SLACK).contains(&dual), "{dual} at an error of {error}");
            seen[case] = true;
        }
        let share = duals.select_rows(&axis.other).sum() / axis.own.len() as f64;
        assert!(axis.own.iter().all(|&row| (duals[row] + outputs[row] + share).abs() < SLACK));
    }
    assert_eq!(seen, [true; 3]);
}

#[test]
fn the_one_norm_solution_meets_its_optimality_conditions_and_drops_basis_vectors() {
    let table = Table::new(2);
    let mut used = [false; ROWS];
    for (axis, outputs, bias) in table.twins("flsptsvm") {
        let (alpha, centred) = (table.coefficients(&outputs, bias), axis.centred());
        let pull = centred.select_rows(&axis.other).tr_mul(&axis.errors(&outputs)) * axis.weight()
            - centred.select_rows(&axis.own).tr_mul(&outputs.select_rows(&axis.own));
        assert!(pull.amax() < axis.c3 + 1e-3);
        for row in (0..ROWS).filter(|&row| alpha[row].abs() > 1e-3) {
            assert!((pull[row] - axis.c3 * alpha[row].signum()).abs() < 1e-3);
            used[row] = true;
        }
    }
    let used = used.iter().filter(|&&used| used).count();
    assert!((2..ROWS * 2 / 3).contains(&used));
    assert_eq!(table.scratch.json("inspect m")["rank"], used);
}

#[test]
fn crossing_lines_take_two_basis_vectors_and_survive_flipped_labels() {
    let scratch = Scratch::new();
    let accuracy = |method: &str, seed| {
        let mut random = Random::seed_from_u64(seed);
        let mut lines = |rows: usize, flipped: usize| {
            let line = |row: usize| {
                let x: f64 = random.random_range(-1.0..1.0);
                let y = [0.9, -0.9][row % 2] * x + random.random_range(-0.03..0.03);
                format!("{x:.5},{y:.5},{}\n", (row + usize::from(row < flipped)) % 2)
            };
            format!("x,y,label\n{}", (0..rows).map(line).collect::<String>())
        };
        scratch.write("train.csv", lines(200, 20));
        scratch.write("test.csv", lines(600, 0));
        scratch.ok(&format!("train train.csv -o m --method {method} --kernel linear"));
        assert_eq!(scratch.json("inspect m")["rank"], 2);
        scratch.json("eval m test.csv")["accuracy"].as_f64().unwrap()
    };
    let draws: Vec<f64> = (0..40).map(|seed| accuracy("sr-lsptsvm", seed)).collect();
    assert!(draws.chunks(20).all(|draws| draws.iter().sum::<f64>() / 20.0 >= 0.97), "{draws:?}");
    // The classes share a mean, so now and then a setting that suits every fold fails on all rows.
    assert!(draws.iter().all(|&accuracy| accuracy > 0.9), "{draws:?}");
    assert!((0..5).map(|seed| accuracy("flsptsvm", seed)).sum::<f64>() / 5.0 > 0.85);
}

#[test]
fn every_method_learns_unaided_and_in_integers_within_a_budget() {
    let scratch = Scratch::with("iris");
    for name in names() {
        for (flags, bytes) in [("", 8192), ("--precision int --budget 400", 400)] {
            scratch.ok(&format!("train train.csv -o m --method {name} {flags}"));
            let accuracy = scratch.json("eval m test.csv")["accuracy"].as_f64().unwrap();
            assert!(
                accuracy > 0.89 && scratch.read("m").len() <= bytes,
                "{name} {flags}: {accuracy}"
            );
        }
    }
}

#[test]
fn the_printed_choices_give_the_same_file_at_any_thread_count() {
    let scratch = Scratch::with("vehicle");
    for recipe in ["--preset paper", "--method ptsvm --rank 20", "--method irls-svm --rank 20"] {
        let summary = scratch.ok(&format!("train train.csv -o one --threads 1 --verbose {recipe}"));
        let choices = summary.lines().find_map(|line| line.strip_prefix("Chose ")).unwrap();
        scratch.ok(&format!("train train.csv -o three --threads 3 {recipe}"));
        scratch.ok(&format!("train train.csv -o fixed {choices}"));
        assert!(scratch.read("one") == scratch.read("three"), "{recipe}");
        assert!(scratch.read("one") == scratch.read("fixed"), "{choices}");
    }
}

#[test]
fn regression_finds_its_own_tau_whatever_the_outliers_size() {
    let scratch = Scratch::new();
    let curve = |rows: usize, outliers: &[f64]| {
        let mut random = Random::seed_from_u64(0);
        let line = |row: usize| {
            let x: f64 = random.random_range(0.0..6.0);
            let outlier = outliers.get(row % 40).unwrap_or(&0.0);
            format!("{x},{}\n", 500.0 + 20.0 * x.sin() + random.random_range(-0.1..0.1) + outlier)
        };
        format!("volts,celsius\n{}", (0..rows).map(line).collect::<String>())
    };
    scratch.write("train.csv", curve(400, &[3.0, -40.0, 40.0, 5000.0]));
    scratch.write("test.csv", curve(800, &[]));
    let rmse = |recipe| {
        scratch.ok(&format!("train train.csv -o m --task regression {recipe}"));
        scratch.json("eval m test.csv")["rmse"].as_f64().unwrap()
    };
    // The noise alone is 0.058.
    let errors =
        ["--preset paper", "--method sr-lssvm --precision int", "--method ls-svm"].map(rmse);
    assert!(errors[0] < 0.08 && errors[1] < 0.2 && errors[2] > 10.0, "{errors:?}");
}

#[test]
fn a_supple_regression_does_not_bend_to_lone_outliers() {
    let scratch = Scratch::with("airfoil");
    let clean = String::from_utf8(scratch.read("train.csv")).unwrap();
    let spoil = |(row, line): (usize, &str)| match line.rsplit_once(',') {
        Some((features, value)) if row % 10 == 5 => {
            let shift = if row % 20 == 5 { 34.0 } else { -34.0 };
            format!("{features},{}\n", value.parse::<f64>().unwrap() + shift)
        }
        _ => format!("{line}\n"),
    };
    scratch.write("spoilt.csv", clean.lines().enumerate().map(spoil).collect::<String>());
    let [clean, spoilt] = ["train.csv", "spoilt.csv"].map(|file| {
        let flags = "--task regression --method sr-lssvm --rank 400 --gamma 2 --c1 1000";
        scratch.ok(&format!("train {file} -o m {flags}"));
        scratch.json("eval m test.csv")["rmse"].as_f64().unwrap()
    });
    assert!(spoilt < 1.15 * clean, "{spoilt} against {clean}");
}

#[test]
fn a_sharp_peak_is_not_taken_for_outliers() {
    let scratch = Scratch::new();
    let mut random = Random::seed_from_u64(0);
    for file in ["train.csv", "test.csv"] {
        let line = |_| {
            let x: f64 = random.random();
            let peak = 100.0 * (-((x - 0.5) / 0.02).powi(2)).exp();
            format!("{x},{}\n", 10.0 * x + peak + random.random_range(-0.1..0.1))
        };
        scratch.write(file, format!("x,y\n{}", (0..400).map(line).collect::<String>()));
    }
    scratch.ok("train train.csv -o m --task regression --method sr-lssvm");
    let rmse = scratch.json("eval m test.csv")["rmse"].as_f64().unwrap();
    assert!(rmse < 0.5, "{rmse}");
}

#[test]
fn large_coefficients_bring_a_warning_and_the_search_avoids_them() {
    let scratch = Scratch::with("vehicle");
    let train = "train train.csv -o m --preset paper --rank 200 --gamma 0.0005";
    assert!(
        scratch
            .exits(0, &format!("{train} --c1 170 --c3 1e-10"))
            .contains("disagrees with the f64 fit")
    );
    assert!(!scratch.exits(0, train).contains("disagrees"));
}

#[test]
fn full_rank_is_refused_with_the_memory_that_it_needs() {
    let scratch = Scratch::new();
    let rows: String = (0..30_000)
        .map(|row| format!("{},{}\n", row * 7919 % 30_000, row * 7919 % 30_000 / 15_000))
        .collect();
    scratch.write("train.csv", format!("x,label\n{rows}"));
    for name in names().filter(|name| !name.starts_with("sr-")) {
        let message = scratch.exits(1, &format!("train train.csv -o m --method {name}"));
        let figure = message.split_once("needs ").unwrap().1.split_once(" MB").unwrap().0;
        // The factor alone is 30,000² numbers.
        assert!(figure.parse::<u64>().unwrap() > 6866, "{message}");
    }
    // A rank that was left open gives way.
    scratch.ok("train train.csv -o m --preset paper --gamma 900 --c1 1e4 --c3 1 --max-memory 36MB");
    assert!(scratch.json("inspect m")["rank"].as_u64().unwrap() < 64);
}

#[test]
fn settings_that_a_method_would_ignore_are_refused() {
    let scratch = Scratch::with("airfoil");
    for (flags, named) in [
        ("--method ptsvm", "sr-lssvm"),
        ("--method ls-svm --tau 1", "--tau"),
        ("--preset paper --c2 1", "--c2"),
        ("--method ls-svm --preset compact", "--method"),
        ("--method ls-svm --precision int --kernel linear", "--precision"),
    ] {
        let message = scratch.exits(2, &format!("train train.csv -o m --task regression {flags}"));
        assert!(message.contains(named), "{message}");
    }
}
