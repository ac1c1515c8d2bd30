//! The device's learner and `tinytwin adapt`, on the host.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::{Adapter, Model};
use tinytwin_runtime::{Error, Learner};

use crate::support::{FIXED_RECIPE, Scratch, fixture};

const CLASSES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// A person's rows of one class, which they do in a way of their own. Class 6 is none of the model's.
fn rows(person: u64, class: usize, take: u64, count: usize) -> Vec<[f32; 4]> {
    let mut habit = Xoshiro256PlusPlus::seed_from_u64(100 * person + class as u64);
    let (angle, radius) =
        (class as f32 * std::f32::consts::TAU / 6.0, if class < 6 { 3.0 } else { 0.0 });
    let centre = [radius * angle.cos(), radius * angle.sin(), 0.0, 0.0]
        .map(|x| x + habit.random_range(-2.0..2.0) * f32::from(class < 6));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(habit.random::<u64>() ^ take);
    (0..count).map(|_| centre.map(|x| x + random.random_range(-0.3..0.3))).collect()
}

fn csv(rows: &[[f32; 4]]) -> String {
    rows.iter().fold("w,x,y,z\n".into(), |text, [w, x, y, z]| text + &format!("{w},{x},{y},{z}\n"))
}

/// Trains `m` on fifteen people, and returns the summary.
fn train(scratch: &Scratch, flags: &str) -> serde_json::Value {
    for (person, (class, name)) in
        (0..15).flat_map(|person| CLASSES.iter().enumerate().map(move |class| (person, class)))
    {
        scratch.write(&format!("train/{name}.p{person}.csv"), csv(&rows(person, class, 0, 8)));
    }
    scratch.json(&format!(r"train train -o m --group-from \.(p\d+) {FIXED_RECIPE} {flags}"))
}

/// Each class's accuracy over twenty new people, who first show a row of some classes under some labels.
fn accuracies(model: &Model, shown: &[(usize, usize)]) -> [f64; 7] {
    let (model, mut work, mut right) = (model.runtime(), [0; 128], [0.0; 7]);
    for person in 100..120 {
        let mut learner = Learner::<200, 7>::new(&model).unwrap();
        for &(class, label) in shown {
            learner
                .learn(&model.predict(&rows(person, class, 1, 1)[0], &mut work).unwrap(), label)
                .unwrap();
        }
        for (class, right) in right.iter_mut().enumerate() {
            for row in rows(person, class, 2, 5) {
                *right += f64::from(
                    learner.adapt(&model.predict(&row, &mut work).unwrap()).class == class,
                ) / 100.0;
            }
        }
    }
    right
}

fn mean(shares: &[f64]) -> f64 {
    shares.iter().sum::<f64>() / shares.len() as f64
}

#[test]
fn examples_help_as_training_said_and_spoil_little() {
    let scratch = Scratch::new();
    assert!(train(&scratch, "")["learner"].is_null());
    assert_eq!(scratch.json("inspect m")["format_version"], 1);
    let plain = Model::open(scratch.path("m")).unwrap();
    let said = train(&scratch, "--learner")["learner"]["accuracy_after"].as_f64().unwrap();
    for (model, is_tuned) in [(plain, false), (Model::open(scratch.path("m")).unwrap(), true)] {
        let all = [0, 1, 2, 3, 4, 5].map(|class| (class, class));
        let (before, after) = (accuracies(&model, &[]), accuracies(&model, &all));
        let partial = accuracies(&model, &[(0, 0), (3, 3)]);
        let unshown = |shares: [f64; 7]| mean(&[1, 2, 4, 5].map(|class| shares[class]));
        let mistaken = accuracies(&model, &[&all[1..], &[(0, 3)]].concat());
        let (alone, new) =
            (accuracies(&model, &[(0, 3)]), accuracies(&model, &[&all[..], &[(6, 6)]].concat()));
        let figures = format!(
            "{said} {before:.2?} {after:.2?} {partial:.2?} {mistaken:.2?} {alone:.2?} {new:.2?}"
        );
        assert!(mean(&after[..6]) > mean(&before[..6]) + 0.1, "{figures}");
        assert!(!is_tuned || (mean(&after[..6]) - said).abs() < 0.06, "{figures}");
        assert!(unshown(partial) > unshown(before) - 0.1, "{figures}");
        assert!(
            mean(&mistaken[..6]) > mean(&before[..6]) - 0.03
                && mean(&alone[1..6]) > mean(&before[1..6]) - 0.1,
            "{figures}"
        );
        assert!(new[6] > 0.85 && mean(&new[..6]) > mean(&after[..6]) - 0.05, "{figures}");
    }
}

fn iris() -> Model {
    Model::open(fixture("golden/twin.model")).unwrap()
}

#[test]
fn a_full_learner_drops_a_near_copy_and_forgets_exactly() {
    let (model, mut work) = (iris(), [0; 128]);
    let model = model.runtime();
    let bytes = 12 + 4 * (6 + iris().describe().dimensions);
    let mut block = |lessons: &[(f32, usize)], forget: Option<usize>| {
        let mut memory = vec![0; bytes];
        let mut block = tinytwin::runtime::internal::adapt::Block::new(&model, bytes, 4).unwrap();
        for &(petal, class) in lessons {
            block
                .learn(
                    &mut memory,
                    &model.predict(&[6.0, 3.0, petal, petal / 3.0], &mut work).unwrap(),
                    class,
                )
                .unwrap();
        }
        forget.and_then(|class| block.forget(&mut memory, class));
        // Each example's class and coordinates.
        Vec::from_iter(
            block
                .examples(&memory)
                .chunks((bytes - 12) / 4)
                .map(|bytes| (bytes[0], bytes[6..].to_vec())),
        )
    };
    let full = [(1.0, 0), (3.0, 1), (5.0, 1), (5.1, 1), (6.5, 2)];
    assert_eq!(block(&full, None), block(&[full[0], full[1], full[4], full[3]], None));
    assert_eq!(block(&full, Some(1)), block(&[full[0], full[4]], None));
}

#[test]
fn a_damaged_block_or_another_models_is_refused_and_changes_nothing() {
    let (iris, mut work) = (iris(), [0; 128]);
    let (model, row) = (iris.runtime(), [7.5, 2.2, 1.2, 2.4]);
    let answer = model.predict(&row, &mut work).unwrap();
    let mut learner = Learner::<100, 4>::new(&model).unwrap();
    assert_eq!(learner.learn(&answer, 4), Err(Error::NoSuchClass { class: 4, classes: 4 }));
    learner.learn(&answer, 3).unwrap();
    learner.learn(&answer, 3).unwrap();
    let block = learner.block().to_vec();

    let mut fresh = Learner::<100, 4>::new(&model).unwrap();
    let flipped = (0..8 * block.len()).map(|bit| {
        let mut block = block.clone();
        block[bit / 8] ^= 1 << (bit % 8);
        block
    });
    for bad in flipped.chain((0..block.len()).map(|len| block[..len].to_vec())) {
        assert!(fresh.restore(&bad).is_err());
        assert_eq!(fresh.adapt(&answer).outputs(), answer.outputs());
    }
    assert_eq!(fresh.restore(&[0xFF; 64]), Err(Error::Blank));
    assert!(matches!(
        Learner::<23, 4>::new(&model).unwrap().restore(&block),
        Err(Error::BufferTooSmall { .. })
    ));
    assert_eq!(
        Learner::<100, 3>::new(&model).unwrap().restore(&block),
        Err(Error::BufferTooSmall { needed: 4, got: 3 })
    );
    let other = Model::open(fixture("golden/folded.model")).unwrap();
    assert_eq!(
        Learner::<100, 30>::new(&other.runtime()).unwrap().restore(&block),
        Err(Error::OtherModel)
    );
    for name in ["f32", "regression"] {
        let model = Model::open(fixture(&format!("golden/{name}.model"))).unwrap();
        assert_eq!(Learner::<100, 30>::new(&model.runtime()).err(), Some(Error::CannotLearn));
    }

    fresh.restore(&[&block[..], &[0xFF; 9]].concat()).unwrap();
    let mut adapter = Adapter::new(&iris, None).unwrap();
    adapter.learn(&[row, row].concat(), "mine").unwrap();
    assert_eq!(adapter.block(), block);
    let outputs =
        adapter.finish().unwrap().predict(&row, |answer| answer.outputs().to_vec()).unwrap();
    assert_eq!(outputs, [fresh.adapt(&answer).outputs()]);
}

#[test]
fn adapt_learns_a_new_class_and_carries_on_from_an_adapted_model() {
    let scratch = Scratch::new();
    train(&scratch, "");
    scratch.write("a.csv", csv(&rows(100, 0, 1, 1)));
    scratch.write("wave.csv", csv(&rows(100, 6, 1, 2)));
    scratch.write("next.csv", csv(&[rows(100, 0, 2, 1), rows(100, 6, 2, 1)].concat()));
    assert!(
        scratch.ok("adapt m a.csv wave.csv -o both").contains("3 shown, 3 kept\nNew classes: wave")
    );
    assert_eq!(scratch.ok("predict both next.csv"), "a\nwave\n");
    assert_eq!(scratch.json("eval both wave.csv")["accuracy"], 1.0);
    scratch.ok("adapt m a.csv -o turns");
    scratch.ok("adapt turns wave.csv -o turns");
    assert_eq!(scratch.read("turns"), scratch.read("both"));

    let about = scratch.json("inspect both");
    assert_eq!(
        (&about["examples"], &about["learner"]["m4f"]["bytes"]),
        (&3.into(), &(12 + 32 * 10).into())
    );
    assert_eq!(about["runtime_features"], serde_json::json!(["int", "adapt"]));
    assert!(scratch.exits(2, "adapt both a.csv -o x --examples 2").contains("from 3 to"));
    assert!(scratch.exits(2, "adapt m a.csv -o a.csv").contains("a.csv"));
    scratch.ok("eval both a.csv wave.csv --report page.html");
}

#[test]
fn an_anomaly_model_learns_what_is_normal_here() {
    let scratch = Scratch::new();
    scratch.write("factory.csv", csv(&rows(0, 0, 0, 400)));
    scratch.write("here.csv", csv(&[rows(0, 1, 0, 200), rows(0, 2, 0, 200)].concat()));
    scratch.write("test/normal.csv", csv(&[0, 1, 2].map(|state| rows(0, state, 1, 200)).concat()));
    scratch.write("test/fault.csv", csv(&rows(0, 4, 1, 200)));
    scratch.ok("train factory.csv --task anomaly --budget 256 -o m");
    assert!(scratch.json("eval m test")["false_alarm_rate"].as_f64().unwrap() > 0.6);
    assert!(scratch.ok("adapt m here.csv -o m").contains("400 shown, 32 kept"));
    let after = scratch.json("eval m test");
    assert!(
        after["false_alarm_rate"].as_f64().unwrap() < 0.05 && after["detection_rate"] == 1.0,
        "{after}"
    );
    assert!(
        scratch
            .exits(1, "adapt m test/fault.csv --label file -o m")
            .contains("no example to learn")
    );
}
