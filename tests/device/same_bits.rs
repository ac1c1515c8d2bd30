//! Each board against the host. RV32 runs the portable kernels, so this also holds the SSE2 and
//! assembly kernels to their twin.

use tinytwin::internal::verify::Input;
use tinytwin::settings::Core;
use tinytwin_runtime::internal::features::Kind;
use tinytwin_runtime::internal::format::{Arithmetic, Head, IntLayout, Kernel, MAX_INT_RANK};

use crate::c_models::{Case, bounded};
use crate::firmware::{EVERY_MODEL, agree, build, connect, harness};
use crate::lists::{EVERY_KIND, Listing};
use crate::synthetic::{
    COMPACT, DIGITS, Recipe, filtered_recipes, float, listed_recipes, sound_recipes,
};

const HEADS: [Head; 5] = [
    Head::Folded { classes: 2 },
    Head::Folded { classes: 5 },
    Head::Twin { classes: 2 },
    Head::Twin { classes: 3 },
    Head::Regression { offset: 1.5 },
];

/// Lengths on both sides of every unrolled loop's end, with each layout and head in turn.
fn recipes() -> Vec<Recipe> {
    let dims = [1, 2, 3, 4, 5, 7, 8, 10, 12, 13, 16, 17, 20, 23, 32, 33, 50, 95, 96];
    let ranks = [1, 2, 3, 4, 7, 31, 32, 33, 47, 48, 49, 97, 150];
    let mut recipes = Vec::new();
    for (turn, &dims) in dims.iter().chain(&dims).enumerate() {
        let extreme = turn % 2 == 1;
        let layout = IntLayout {
            own_shifts: (turn / 2 % 2) as u8,
            offset_bytes: [1, 2, 4][turn % 3],
            coefficient_bytes: 1 + (turn / 4 % 2) as u8,
            metric_shift: if extreme { [0, 3, 31][turn / 2 % 3] } else { 7 },
            distance_shift: if extreme { [0, 17, 13, 20][turn / 2 % 4] } else { 11 },
        };
        let projected = (turn % 4 == 0 || turn % 7 == 1).then_some(dims);
        let recipe = Recipe {
            inputs: if projected.is_some() { 2 * dims + turn } else { dims },
            kept: if turn % 5 == 3 { 70 } else { 100 },
            window: None,
            listed: None,
            projected,
            rank: ranks[turn % ranks.len()],
            head: HEADS[turn % HEADS.len()],
            arithmetic: Arithmetic::Int(layout),
            extreme,
        };
        recipes.push(recipe);
        if turn < 15 {
            let polynomial = Kernel::Polynomial { degree: 3 };
            let kernel = [Kernel::Gaussian, Kernel::Linear, Kernel::Gaussian, polynomial];
            recipes.push(Recipe { arithmetic: float(kernel[turn / 2 % 4]), ..recipe });
        }
    }
    // Distances beyond 2³¹, unshifted.
    let unshifted = IntLayout { metric_shift: 0, distance_shift: 0, own_shifts: 1, ..COMPACT };
    let arithmetic = Arithmetic::Int(unshifted);
    recipes.push(Recipe { inputs: 96, projected: Some(96), arithmetic, extreme: true, ..DIGITS });
    // The largest rank, with typical values and then with the widest coefficients at their limits.
    let largest = Recipe { rank: MAX_INT_RANK, ..DIGITS };
    let arithmetic = Arithmetic::Int(IntLayout { coefficient_bytes: 2, ..COMPACT });
    recipes.extend([largest, Recipe { arithmetic, extreme: true, ..largest }]);
    // Windows that overlap, adjoin and leave gaps, and one too long for a single request.
    for (inputs, window, arithmetic) in [
        (6, (20, 7), DIGITS.arithmetic),
        (1, (33, 33), float(Kernel::Gaussian)),
        (3, (2, 5), DIGITS.arithmetic),
        (3, (400, 10), DIGITS.arithmetic),
    ] {
        let window = Some(window);
        recipes.push(Recipe { inputs, window, arithmetic, kept: 60, projected: Some(6), ..DIGITS });
    }
    // Each way of taking a sample, in windows short enough to be tried as every type of reading.
    for (halvings, seed) in [(0, 0), (0, 1), (1, 2), (1, 3)] {
        let kinds = &[Kind::Mean, Kind::Minimum, Kind::Maximum];
        let listed = Some(Listing { kinds, halvings, seed, ..EVERY_KIND });
        let arithmetic = float(Kernel::Linear);
        recipes.push(Recipe { inputs: 5, window: Some((4, 4)), listed, arithmetic, ..DIGITS });
    }
    recipes
}

fn rows_of(values: &[f32], inputs: usize) -> Vec<Vec<f32>> {
    let row = |first| values.iter().cycle().skip(first).take(inputs).copied().collect();
    (0..values.len()).step_by(if inputs > 50 { 11 } else { 3 }).map(row).collect()
}

/// Every kernel value is 1 and every coefficient at a limit, so the sums are the largest that the
/// format allows.
#[test]
fn the_largest_sums_do_not_overflow() {
    let arithmetic = Arithmetic::Int(IntLayout { coefficient_bytes: 2, ..COMPACT });
    let recipe = Recipe { rank: MAX_INT_RANK, arithmetic, ..DIGITS };
    for (byte, bias) in [(u8::MIN, i16::MIN), (u8::MAX, i16::MAX)] {
        let file = recipe.with_arrays(|layout, arrays| {
            arrays[layout.widths].fill(0);
            arrays[layout.coefficients].fill(byte);
            arrays[layout.biases].as_chunks_mut().0.fill(bias.to_le_bytes());
        });
        // From the formulas in runtime/FORMAT.md.
        let sum = 980 * (1 << 14) * (i64::from(byte) - 128);
        let expected = ((sum + (sum >> 8)) >> 2) + 256 * i64::from(bias);
        let (model, rows) = (file.model(), recipe.rows(1));
        let mut work = vec![0; model.work_len()];
        let answer = model.predict(&rows[0], &mut work).unwrap();
        assert_eq!(answer.outputs(), [i32::try_from(expected).unwrap(); 10]);
        for board in Core::ALL {
            agree(&mut connect(board, &harness(board), model), &rows, Input::Float);
        }
    }
}

fn every_shape_gives_the_hosts_bits(board: Core) {
    let mut verdicts = Vec::new();
    for Case { model, mut rows } in bounded().filter(|case| !case.model.runtime().finds_anomalies())
    {
        rows.retain(|row| row.iter().all(|reading| reading.is_finite()));
        let is_out = model.predict(&rows.concat(), |answer| answer.is_out_of_range()).unwrap();
        verdicts.extend(is_out);
        agree(&mut connect(board, &harness(board), model.runtime()), &rows, Input::Float);
    }
    let out_of_range = verdicts.iter().filter(|&&is_out| is_out).count();
    assert!((4..verdicts.len() - 4).contains(&out_of_range), "{verdicts:?}");
    let floats = [0.0, -0.0, 1e-45, -1.1e-38, 1.2e-38, 0.7, -33.3, 1.1e9, f32::MAX, f32::MIN, 3e-5];
    let integers = [0.0, -1.0, 7.0, -32769.0, 131_072.0, 1_073_741_824.0, -2_147_483_648.0, -9.0];
    for recipe in recipes() {
        println!("{recipe:?}");
        let file = recipe.build();
        let len = file.model().input_len();
        let mut verifier = connect(board, &harness(board), file.model());
        for (input, odd) in [(Input::Float, &floats[..]), (Input::Integer, &integers)] {
            let rows = [
                recipe.rows(3),
                rows_of(odd, len),
                rows_of(&[-128.0, 127.0, -1.0], len),
                rows_of(&[255.0, 0.0, 128.0], len),
                rows_of(&[65_535.0, 9.0], len),
            ]
            .concat();
            assert_eq!(agree(&mut verifier, &rows, input).fallback, None);
        }
    }
}

#[test]
fn cortex_m0() {
    every_shape_gives_the_hosts_bits(Core::M0);
}

#[test]
fn cortex_m4f() {
    every_shape_gives_the_hosts_bits(Core::M4f);
}

#[test]
fn rv32() {
    every_shape_gives_the_hosts_bits(Core::Rv32);
}

fn every_kind_of_feature_gives_the_hosts_bits(board: Core, features: &str) {
    let image = build(board, "harness", features);
    for recipe in [listed_recipes(), filtered_recipes(), sound_recipes()].concat() {
        println!("{recipe:?}");
        // A window of sound takes the emulated UART long.
        let count = if recipe.listed.is_some_and(|listing| listing.sound) { 2 } else { 3 };
        let (file, rows) = (recipe.build(), recipe.rows(count));
        let mut verifier = connect(board, &image, file.model());
        // With no fallback, the self-test has passed too.
        assert_eq!(agree(&mut verifier, &rows[..count - 1], Input::Integer).fallback, None);
        agree(&mut verifier, &rows[count - 1..], Input::Float);
    }
}

#[test]
fn features_on_a_cortex_m0() {
    every_kind_of_feature_gives_the_hosts_bits(Core::M0, EVERY_MODEL);
}

#[test]
fn features_on_a_cortex_m4f() {
    every_kind_of_feature_gives_the_hosts_bits(Core::M4f, EVERY_MODEL);
}

#[test]
fn features_on_rv32() {
    every_kind_of_feature_gives_the_hosts_bits(Core::Rv32, EVERY_MODEL);
}

#[test]
fn features_without_assembly() {
    every_kind_of_feature_gives_the_hosts_bits(Core::M4f, "int f32 filters sound portable");
}

#[test]
fn features_through_an_inbox() {
    every_kind_of_feature_gives_the_hosts_bits(Core::M4f, "int f32 filters sound inbox");
}
