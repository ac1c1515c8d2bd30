//! Models of every kind for the C header's tests, each with rows to run.

use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tinytwin::{Batches, Model, ReadOptions};
use tinytwin_runtime::Window;
use tinytwin_runtime::internal::adapt::Block;
use tinytwin_runtime::internal::features::{Feature, KINDS, Kind, Part, Source, write_list};
use tinytwin_runtime::internal::format;
use tinytwin_runtime::internal::format::sections::{ANOMALY, END, FEATURES};
use tinytwin_runtime::internal::format::{
    Arithmetic, Head, IntLayout, Kernel, Layout, Message, Metric, sections,
};

use crate::support::{FIXED_RECIPE, HOSTILE_NAMES, Scratch, fixture};
use crate::synthetic::{COMPACT, DIGITS, Recipe, filtered_recipes, float, sound_recipes};

pub struct Case {
    pub model: Model,
    pub rows: Vec<Vec<f32>>,
}

/// Random models that between them take every branch of the C, then trained ones.
pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    tables()
        .chain(windows())
        .chain(listed())
        .chain(filtered())
        .chain(anomalies())
        .chain(adapted())
        .chain(bounded())
        .chain(trained())
        .collect()
});

const HEADS: [Head; 5] = [
    Head::Folded { classes: 2 },
    Head::Twin { classes: 3 },
    Head::Regression { offset: 1.5 },
    Head::Folded { classes: 5 },
    Head::Twin { classes: 2 },
];

/// The model of a message, with its self-test and checksum worked out again. With named sections, it
/// is in format 2.
fn sealed(message: Message, named: &[(u8, &[u8])]) -> Model {
    let section = |&(name, bytes): &(u8, &[u8])| {
        [&[name], &(bytes.len() as u16).to_le_bytes()[..], bytes].concat()
    };
    let (version, sections) = match named {
        [] => (format::VERSION, Vec::new()),
        _ => (format::SECTIONED_VERSION, named.iter().flat_map(section).chain([END]).collect()),
    };
    let write = |message: Message| {
        // A schema of zeros says nothing, and pads the arrays to their alignment.
        let padded = |len| postcard::to_allocvec(&Message { schema: &[0; 3][..len], ..message });
        let body = (0..4)
            .flat_map(padded)
            .map(|message| [&sections[..], &message].concat())
            .find(|body| body.len() % 4 == 0)
            .unwrap();
        let length = (format::HEADER_LEN + body.len() + format::CHECKSUM_LEN) as u32;
        let mut file = [&format::MAGIC, &[version][..], &length.to_le_bytes(), &body].concat();
        file.extend(format::checksum(&file).to_le_bytes());
        Model::from_bytes(&file).unwrap()
    };
    let draft = write(message);
    let self_test = draft.runtime().digest(&mut vec![0; draft.runtime().work_len()]).unwrap();
    write(Message { self_test, ..message })
}

/// Rows at the edges of what a reading can be. The last is not finite.
fn odd_rows(features: usize) -> [Vec<f32>; 3] {
    let tiny = [0.0, -0.0, 1e-45, 0.7, -1.1e-38, 1.2e-38, -33.3, 3e-5];
    let huge = [f32::MAX, -32768.0, 1.1e9, f32::MIN, 32767.0, -2_147_483_648.0, 65535.0];
    let row = |values: &[f32]| values.iter().copied().cycle().take(features).collect::<Vec<_>>();
    let mut broken = row(&[1.0]);
    broken[features / 2] = [f32::NAN, f32::NEG_INFINITY][features % 2];
    [row(&tiny), row(&huge), broken]
}

fn tables() -> impl Iterator<Item = Case> {
    let polynomial = Kernel::Polynomial { degree: 3 };
    (0..21).map(move |turn: usize| {
        let extreme = turn % 4 == 3;
        let layout = IntLayout {
            own_shifts: u8::from(turn % 2 == 1),
            offset_bytes: [1, 2, 4][turn % 3],
            coefficient_bytes: 1 + (turn / 2 % 2) as u8,
            metric_shift: if extreme { [0, 31, 3][turn % 3] } else { 7 },
            distance_shift: if extreme { [17, 0, 13][turn % 3] } else { 11 },
        };
        // Twelve integer models, then each f32 kernel with each metric.
        let kernel = [Kernel::Gaussian, Kernel::Linear, polynomial][turn / 3 % 3];
        let recipe = Recipe {
            inputs: [5, 16, 1, 11, 23][turn % 5] + usize::from(turn % 3 == 1) * 4,
            kept: if turn % 7 < 3 { 66 } else { 100 },
            projected: (turn % 3 == 1).then_some(3),
            rank: [9, 1, 20, 17, 4, 33, 2][turn % 7],
            head: HEADS[(turn + turn / 5) % 5],
            arithmetic: if turn < 12 { Arithmetic::Int(layout) } else { float(kernel) },
            extreme,
            ..DIGITS
        };
        let file = recipe.build();
        let message = format::open(file.model().as_bytes()).unwrap().1;
        let metric = if turn >= 12 && turn % 3 == 2 { Metric::Shift } else { message.metric };
        let rows = [recipe.rows(4), odd_rows(recipe.inputs).into()].concat();
        Case { model: sealed(Message { metric, ..message }, &[]), rows }
    })
}

fn windows() -> impl Iterator<Item = Case> {
    let sections: [(&[u8], _, _); 5] = [
        // Length, hop, channels, groups, shifts, each group's first channel, offsets.
        (&[20, 0, 7, 0, 4, 1, 4, 4, 4, 0xFE, 0], float(Kernel::Linear), false),
        (&[70, 0, 90, 0, 2, 0, 0, 8, 1, 0, 0xFF, 0xFF], float(Kernel::Linear), false),
        (&[2, 0, 1, 0, 1, 0, 3], float(Kernel::Linear), false),
        (&[0, 4, 0, 2, 1, 0, 6], float(Kernel::Linear), true),
        (&[33, 0, 33, 0, 3, 1, 0, 0, 0, 0], Arithmetic::Int(COMPACT), true),
    ];
    sections.into_iter().map(|(section, arithmetic, masked)| {
        let inputs = Window::from_bytes(section).unwrap().catalogue_len();
        let kept = if masked { 66 } else { 100 };
        windowed(Recipe { inputs, kept, arithmetic, ..OF_WINDOWS }, section, None)
    })
}

const OF_WINDOWS: Recipe = Recipe { rank: 2, head: Head::Folded { classes: 3 }, ..DIGITS };

/// The recipe's inputs become a window's features. Through an `f32` linear kernel, each reaches the
/// outputs unrounded.
fn windowed(recipe: Recipe, field: &[u8], list: Option<&[u8]>) -> Case {
    let file = recipe.build();
    let mut message = format::open(file.model().as_bytes()).unwrap().1;
    let mut arrays = message.laid_out().1.to_vec();
    if let Arithmetic::Float(layout) = &mut message.arithmetic {
        layout.limit = f32::INFINITY;
        // Small gains keep the outputs from saturating.
        for pair in arrays.chunks_mut(8).take(message.dims as usize) {
            pair[4..].copy_from_slice(&1e-3f32.to_le_bytes());
        }
    }
    let model = sealed(
        Message { window: field, arrays: &arrays, ..message },
        list.map(|list| (FEATURES, list)).as_slice(),
    );
    let (features, mut random) =
        (model.runtime().input_len(), Xoshiro256PlusPlus::seed_from_u64(2));
    let mut noise = |size: f32| (0..features).map(|_| random.random_range(-size..size)).collect();
    let rows = [[2.0, 60.0, 3000.0].map(&mut noise), odd_rows(features)].concat();
    Case { model, rows }
}

/// Makes a source of two channels' places.
type Make = fn(u8, u8) -> Source;
const SOURCES: [Make; 4] =
    [|a, _| Source::Channel(a), |a, _| Source::Magnitude(a), Source::Sum, Source::Difference];

/// A format 2 model. `stream` starts its `F` section: the rate, a count, and the channels kept.
/// Each feature has a kind from `kinds`, one of the `sources`, a level below `levels` and any
/// arguments that the runtime accepts.
fn with_list(
    (field, stream): (&[u8], &[u8]),
    kinds: impl Iterator<Item = Kind>,
    (sources, levels): (&[Make], u8),
    arithmetic: Arithmetic,
) -> Case {
    let section = |features: &[Feature]| {
        let mut section = stream.to_vec();
        write_list(features, |bytes| section.extend(bytes));
        section
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(field[0].into());
    let mut draw = |kind: Kind| loop {
        let [a, b, other] = [(); 3].map(|()| random.random_range(..stream[1]));
        let source = sources[random.random_range(..sources.len())](a, b);
        let (level, part) = (random.random_range(..levels), 31 >> random.random_range(..5u8));
        let part = Part(random.random_range(1..=part));
        let feature = match kind {
            Kind::Centroid => Feature::centroid(source, level),
            Kind::Band => {
                Feature::band(source, level, random.random_range(..40)..random.random_range(..40))
            }
            Kind::Correlation => Feature::correlation(source, level, other),
            Kind::Share | Kind::Excess => {
                let mut arguments: [u8; 4] = random.random();
                arguments[0] = part.0 | [0, 0, 0, 1, 2, 7][random.random_range(..6usize)] << 5;
                arguments[3] = (arguments[3] as i8 >> random.random_range(..4u8)) as u8;
                Feature { source, level, kind, arguments }
            }
            _ => Feature::of_part(source, level, kind, part),
        };
        if Window::from_bytes(field).unwrap().listing(&section(&[feature]), None).is_some() {
            break feature;
        }
    };
    let mut features: Vec<Feature> = kinds.map(&mut draw).collect();
    // Sorted features share work. The format allows any order.
    let sorted = features.len() * 3 / 4;
    features[..sorted].sort();
    let recipe = Recipe { inputs: features.len(), arithmetic, ..OF_WINDOWS };
    windowed(recipe, field, Some(&section(&features)))
}

fn each_kind(times: usize) -> impl Iterator<Item = Kind> {
    KINDS.repeat(times).into_iter().map(|about| about.kind)
}

/// Five channels, of which the last has an offset, in windows of 38 samples every 8.
const FIVE_CHANNELS: &[u8] =
    &[38, 0, 8, 0, 5, 0, 4, 0, 4, 4, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF];

/// Every kind of feature in each model.
fn listed() -> impl Iterator<Item = Case> {
    let (linear, int) = (float(Kernel::Linear), Arithmetic::Int(COMPACT));
    let streams: [((&[u8], &[u8]), _, _); 5] = [
        ((&[66, 0, 5, 0, 3, 0, 4, 4, 4], &[0, 3, 0, 1, 2]), 4, linear),
        ((FIVE_CHANNELS, &[1, 4, 0, 2, 3, 4]), 2, linear),
        // Neither the window nor the gap between two is a whole number of blocks.
        ((&[99, 0, 106, 0, 2, 0, 5, 8], &[1 + 8 * 2, 1, 1]), 2, linear),
        ((&[44, 1, 64, 0, 3, 0, 6, 6, 6], &[0, 3, 2, 0, 1]), 8, int),
        ((&[200, 0, 32, 0, 1, 0, 3], &[3 + 8 * 3, 1, 0]), 1, int),
    ];
    streams.into_iter().map(|(stream, levels, arithmetic)| {
        with_list(stream, each_kind(6), (&SOURCES, levels), arithmetic)
    })
}

fn filtered() -> impl Iterator<Item = Case> {
    let sound = sound_recipes().into_iter().take(3);
    filtered_recipes().into_iter().skip(3).take(4).chain(sound).map(|recipe| {
        let model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
        Case {
            rows: [recipe.rows(3), odd_rows(model.runtime().input_len()).into()].concat(),
            model,
        }
    })
}

/// Tables with and without a mask, and windows with and without a list, as models that find anomalies.
fn anomalies() -> impl Iterator<Item = Case> {
    let int = Arithmetic::Int(COMPACT);
    let table = |inputs, kept, extreme| {
        let recipe = Recipe { inputs, kept, rank: 7, extreme, ..DIGITS };
        let model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
        Case { model, rows: [recipe.rows(6), odd_rows(inputs).into()].concat() }
    };
    let bands = [Kind::Band; 8].into_iter();
    let cases = [
        table(7, 100, false),
        table(40, 66, true),
        with_list((FIVE_CHANNELS, &[1, 4, 0, 2, 3, 4]), each_kind(1), (&SOURCES, 2), int),
        with_list((&[200, 0, 32, 0, 1, 0, 3], &[1 + 8, 1, 0]), bands, (&SOURCES, 2), int),
        windowed(Recipe { inputs: 49, kept: 40, ..OF_WINDOWS }, &[33, 0, 33, 0, 2, 0, 0, 0], None),
    ];
    let scorings = [[184, 11, 9], [255; 3], [132, 3, 40], [1, 0, 0], [0, 16, 4]];
    cases
        .into_iter()
        .zip(scorings)
        .map(|(Case { model, rows }, scoring)| Case { model: as_detector(&model, scoring), rows })
}

/// An integer model with no projection, turned into one that finds anomalies.
pub fn as_detector(model: &Model, scoring: [u8; 3]) -> Model {
    let mut named = Vec::new();
    sections::walk(model.as_bytes(), |name, bytes| named.push((name, bytes)));
    named.push((ANOMALY, &scoring));
    let head = Head::Regression { offset: 0.0 };
    let message = Message { head, names: &[], ..format::open(model.as_bytes()).unwrap().1 };
    let arrays = &message.arrays[..Layout::new(message.dimensions(), message.arithmetic).size()];
    sealed(Message { arrays, ..message }, &named)
}

/// The model with `more` sections.
pub fn with_sections(model: &Model, more: &[(u8, &[u8])]) -> Model {
    let mut named = Vec::new();
    sections::walk(model.as_bytes(), |name, bytes| named.push((name, bytes)));
    let message = format::open(model.as_bytes()).unwrap().1;
    sealed(Message { arrays: message.laid_out().1, ..message }, &[&named, more].concat())
}

/// Models of each head with examples, some of new classes, near the rows that they are given.
fn adapted() -> impl Iterator<Item = Case> {
    let heads = [0, 1, 4, 3].map(|head| {
        let recipe = Recipe { inputs: 6, rank: 5, head: HEADS[head], ..DIGITS };
        Case {
            model: Model::from_bytes(recipe.build().model().as_bytes()).unwrap(),
            rows: recipe.rows(6),
        }
    });
    let cases = heads.into_iter().chain(anomalies().step_by(2).take(2)).chain(listed().skip(4));
    let new_names: [&[u8]; 7] = [b"", b"new\0", b"x\0\0", b"", b"", b"", b"wave\0"];
    cases.zip(new_names).map(|(Case { model, rows }, names)| Case {
        model: taught(&model, &rows[..3], names),
        rows,
    })
}

/// Tables with limits of their own and with edges, and windows with bounds on their channels.
pub fn bounded() -> impl Iterator<Item = Case> {
    let with = |Case { model, rows }: Case, more: &[(u8, &[u8])]| Case {
        model: with_sections(&model, more),
        rows,
    };
    let wide = Arithmetic::Int(IntLayout { offset_bytes: 4, own_shifts: 1, ..COMPACT });
    let kinds = [(Arithmetic::Int(COMPACT), false), (float(Kernel::Gaussian), false), (wide, true)];
    let tables = kinds.into_iter().map(move |(arithmetic, extreme)| {
        let recipe =
            Recipe { inputs: 9, kept: 80, rank: 5, head: HEADS[2], arithmetic, extreme, ..DIGITS };
        let model = Model::from_bytes(recipe.build().model().as_bytes()).unwrap();
        let mut rows = [recipe.rows(9), odd_rows(9).into()].concat();
        (0..9).for_each(|at| rows[at][at] *= [-40.0, 7.0, 3e3][at % 3]);
        let edges = [0xF0, 0xC0, 0x10, 0x3E, 0x80, 0x7F, 9, 3, 0xF8, 0xBF, 0x20, 0x3F, 0xFE];
        with(
            Case { model, rows },
            &[(sections::BOUNDS, &[12, 30, 13, 31, 0, 20]), (sections::EDGES, &edges)],
        )
    });
    // The rows are noise of three sizes, which these find too faint, sound and too large.
    let channels = [&[20][..], &[0xF0, 15, 9, 0].repeat(4)].concat();
    let windows = [listed().nth(1), anomalies().nth(2)].into_iter().flatten();
    tables.chain(windows.map(move |case| with(case, &[(sections::BOUNDS, &channels)])))
}

/// The model with an example of each row, and with new classes of these names.
pub fn taught(model: &Model, rows: &[Vec<f32>], names: &[u8]) -> Model {
    let (runtime, mut memory, mut work) = (model.runtime(), [0; 1024], [0; 4096]);
    let classes = runtime.classes() + names.iter().filter(|&&byte| byte == 0).count();
    let mut block = Block::new(&runtime, memory.len(), classes.max(3)).unwrap();
    for (row, class) in rows.iter().zip((0..classes.max(1)).rev().cycle()) {
        let answer = runtime.predict(row, &mut work).unwrap();
        assert!(answer.is_idle() || block.learn(&mut memory, &answer, class).is_ok());
    }
    let section = [&(block.count() as u16).to_le_bytes(), block.examples(&memory), names].concat();
    let mut named = Vec::new();
    sections::walk(model.as_bytes(), |name, bytes| named.push((name, bytes)));
    named.push((sections::LEARNT, &section));
    named.extend((classes > 3).then_some((sections::LEARNER, &[2, 40, 200, 255, 130][..])));
    sealed(format::open(model.as_bytes()).unwrap().1, &named)
}

/// A model for each kind of feature, with no other kind and one kind of source.
pub fn lone_kinds() -> Vec<Case> {
    let case = |(kind, turn): (Kind, usize)| {
        let sources = (&SOURCES[turn % 4..][..1], 1 + u8::from(turn % 3 == 0));
        let stream = (FIVE_CHANNELS, &[0, 3, 0, 1, 3][..]);
        with_list(stream, [kind; 5].into_iter(), sources, float(Kernel::Linear))
    };
    each_kind(1).zip(0..).map(case).collect()
}

/// A model with a hop of 8 samples, in whose answers every sample counts.
pub fn small_stream(halvings: u8) -> Model {
    let (stream, kinds) = ((FIVE_CHANNELS, &[halvings, 2, 0, 3][..]), [Kind::Mean; 24]);
    with_list(stream, kinds.into_iter(), (&SOURCES, 1), float(Kernel::Linear)).model
}

/// The same with all five channels, one of which has an offset.
pub fn every_channel() -> Model {
    let (stream, kinds) = ((FIVE_CHANNELS, &[1, 5, 0, 1, 2, 3, 4][..]), [Kind::Mean; 40]);
    with_list(stream, kinds.into_iter(), (&SOURCES, 1), float(Kernel::Linear)).model
}

fn trained() -> impl Iterator<Item = Case> {
    let paper = "--preset paper --rank 12 --gamma 1 --c1 1 --c3 0.1";
    let hostile = Scratch::new();
    hostile.write_named_table(&HOSTILE_NAMES);
    let watch = Scratch::new();
    for class in ["ABD", "PEN"] {
        let copy = |from: String, to: &str| {
            watch.write(to, std::fs::read(fixture(&format!("../examples/watch/{from}"))).unwrap())
        };
        copy(format!("train/{class}.s1.csv"), &format!("{class}.csv"));
        copy(format!("test/{class}.s8.csv"), "test.csv");
    }
    let commands = [
        (Scratch::with("wine"), format!("train.csv {FIXED_RECIPE}")),
        (Scratch::with("iris"), format!("train.csv {paper}")),
        (Scratch::with("airfoil"), format!("train.csv --task regression {FIXED_RECIPE}")),
        (watch, format!("ABD.csv PEN.csv --window 32 --hop 8 {FIXED_RECIPE}")),
        (hostile, format!("train.csv {}", FIXED_RECIPE.replace("2KB", "16KB"))),
    ];
    commands.into_iter().map(|(scratch, arguments)| {
        scratch.ok(&format!("train {arguments} -o m"));
        let model = Model::open(scratch.path("m")).unwrap();
        let (files, options) = ([scratch.path("test.csv")], ReadOptions::default());
        let mut batches = Batches::open(&files, &model.expected(), &options).unwrap();
        let values = batches.next().unwrap().unwrap().values;
        let rows = values.chunks(model.runtime().input_len()).step_by(3).take(8).map(Vec::from);
        Case { rows: rows.collect(), model }
    })
}
