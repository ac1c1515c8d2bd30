//! The C loader against the Rust one: for any bytes, the same verdict and then the same bits.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use tinytwin::runtime::internal::adapt::{BLOCK_OVERHEAD, Block, Rule};
use tinytwin::runtime::internal::format::{MAX_CLASSES, MAX_INPUTS};
use tinytwin::runtime::{Alarm, Error, Events, Measure, Model, Prediction, Reading, Stream};

/// Past a stream's first window, so many samples are pushed.
const MORE_SAMPLES: usize = 40;

/// `tests/device/c/loader.c`, running under the address and undefined-behaviour sanitizers.
pub struct CLoader {
    child: Child,
    output: BufReader<ChildStdout>,
    _folder: tempfile::TempDir,
}

impl CLoader {
    /// `root` is the repository.
    pub fn start(root: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("loader");
        let flags = "-std=c99 -g -fsanitize=address,undefined,float-cast-overflow \
            -fno-sanitize-recover=all -Ic c/tinytwin.c tests/device/c/loader.c -o";
        let mut compiler = Command::new("cc");
        compiler.current_dir(root).args(flags.split_whitespace()).arg(&program);
        assert!(compiler.status().unwrap().success());
        let mut command = Command::new(program);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { child, output, _folder: folder }
    }

    pub fn compare(&mut self, bytes: &[u8]) -> Option<Error> {
        self.compare_at(bytes, 0)
    }

    /// Puts the bytes `offset` past an aligned address. Returns why both loaders refused them.
    pub fn compare_at(&mut self, bytes: &[u8], offset: usize) -> Option<Error> {
        let mut aligned = vec![0u32; (offset + bytes.len()).div_ceil(4)];
        let placed = &mut bytemuck::cast_slice_mut(&mut aligned)[offset..][..bytes.len()];
        placed.copy_from_slice(bytes);
        let model = Model::from_bytes(placed);

        // The C must do with the work buffer that Rust asks for.
        let work_len = model.map_or(0, |model| model.work_len());
        let head = [bytes.len(), offset, work_len].map(|number| (number as u32).to_le_bytes());
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(&[head.as_flattened(), bytes].concat()).unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let printed = line.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap());
        let expected = model.map_or_else(|error| vec![number(error)], |model| transcript(&model));
        assert_eq!(Vec::from_iter(printed), expected, "{:?} from {bytes:02x?}", model.err());
        model.err()
    }
}

impl Drop for CLoader {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

/// As `tinytwin_error` has it.
fn number(error: Error) -> u32 {
    match error {
        Error::Blank => 1,
        Error::BadMagic => 2,
        Error::UnknownVersion { .. } => 3,
        Error::Truncated { .. } => 4,
        Error::BadChecksum => 5,
        Error::UnknownSection { .. } => 6,
        Error::Inconsistent => 7,
        Error::Misaligned => 8,
        other => panic!("{other} has no twin"),
    }
}

/// What C's `predict` gives: a class, or the bits of a value.
pub fn predicted(model: &Model, answer: &Prediction) -> u32 {
    const UNKNOWN: i32 = -3;
    match answer.class {
        _ if model.classes() == 0 => {
            answer.value().filter(|value| !value.is_nan()).unwrap_or(f32::NAN).to_bits()
        }
        Prediction::NO_CLASS => UNKNOWN as u32,
        class => class as u32,
    }
}

/// Everything in an answer, as the C tests print it.
pub fn words(model: &Model, answer: &Prediction) -> Vec<u32> {
    let stray = model.out_of_range(answer).map_or(u32::MAX, |channel| channel as u32);
    let mut words = vec![answer.unknown.into(), stray];
    words.extend(answer.outputs().iter().map(|&output| output as u32));
    words.push(predicted(model, answer));
    if model.classes() > 0 {
        words.extend([answer.margin(), answer.confidence().into()]);
        let classes = answer.scores().zip(answer.probabilities());
        words.extend(classes.flat_map(|(score, share)| [score as u32, share.into()]));
    }
    if let Some((score, cause)) = answer.anomaly_score().zip(model.cause(answer)) {
        let plain =
            [Measure::Level, Measure::Spread, Measure::Minimum, Measure::Maximum, Measure::Pace];
        let measure = match cause.measure {
            Measure::Band { from, to } => [5, from.into(), to.into()],
            other => [plain.iter().position(|&measure| measure == other).unwrap() as u32, 0, 0],
        };
        words.extend([
            score,
            answer.is_anomaly().into(),
            cause.channel as u32,
            cause.is_high.into(),
        ]);
        words.extend(measure);
        let mut alarm = Alarm::new(0, 2);
        for threshold in [0, 0, score, 0, 1024] {
            alarm.threshold = threshold;
            words.push(alarm.push(answer).into());
        }
    }
    words
}

/// A learner with room for four examples and two more classes. `tests/device/c/lesson.h` is its mirror.
pub struct Pupil {
    block: Block,
    memory: Vec<u8>,
    turn: usize,
}

impl Pupil {
    pub fn new(model: &Model) -> Option<Self> {
        let bytes = BLOCK_OVERHEAD + 4 * Rule::of(model)?.example_len();
        let block = Block::new(model, bytes, (model.classes() + 2).max(3)).unwrap();
        Some(Self { block, memory: vec![0; bytes], turn: 0 })
    }

    /// Adapts the answer, learns from it, now and then forgets, and stores and restores its block.
    pub fn lesson(&mut self, model: &Model, answer: &Prediction) -> Vec<u32> {
        let (Self { block, memory, turn }, mut scores) = (self, [0; MAX_CLASSES]);
        let mut line = words(model, &block.adapt(memory, answer, &mut scores).unwrap_or(*answer));
        *turn += 1;
        let class = if turn.is_multiple_of(3) { 0 } else { *turn * 7 / 4 % (model.classes() + 3) };
        line.push(block.learn(memory, answer, class).is_ok().into());
        if turn.is_multiple_of(7) {
            block.forget(memory, 0);
        }
        let mut stored = block.seal(memory).unwrap().to_vec();
        line.extend(stored.last_chunk().copied().map(u32::from_le_bytes));
        let at = *turn * 5 % (2 * stored.len());
        stored.get_mut(at).into_iter().for_each(|byte| *byte ^= 1);
        line.extend([block.restore(memory, &stored).is_ok().into(), block.count() as u32]);
        line
    }
}

fn run<R: Reading>(
    model: &Model,
    pupil: &mut Option<Pupil>,
    readings: impl Iterator<Item = R>,
) -> Vec<u32> {
    let (readings, mut work) = (Vec::from_iter(readings), vec![0; model.work_len()]);
    let Ok(answer) = model.predict(&readings, &mut work) else { return vec![0xBAD] };
    let lesson = pupil.iter_mut().flat_map(|pupil| pupil.lesson(model, &answer));
    words(model, &answer).into_iter().chain(lesson).collect()
}

/// What `loader.c` prints about a model that loads.
fn transcript(model: &Model) -> Vec<u32> {
    let mut work = vec![0; model.work_len()];
    let window = model.window().map(|w| [w.channels(), w.length(), w.hop(), w.stream_len()]);
    let counts =
        [0, model.input_len(), model.classes()].into_iter().chain(window.unwrap_or([0; 4]));
    let mut line = Vec::from_iter(counts.map(|count| count as u32));
    line.extend([model.checksum(), model.self_test(&mut work).is_ok().into()]);
    let names = tinytwin::runtime::internal::format::open(model.as_bytes()).unwrap().1.names;
    let learnt = model.learnt().and_then(|learnt| learnt.names.split_last());
    let last = if let Some((_, names)) = learnt {
        names.rsplit(|&byte| byte == 0).next()
    } else if names.contains(&0) {
        names.rsplit(|&byte| byte == 0).next()
    } else {
        names.rchunks(1).next()
    };
    line.extend(last.unwrap_or(b"?").iter().take(7).copied().map(u32::from));

    let mut state = model.checksum();
    let mut draw = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as i32 >> (model.checksum() % 32)
    };
    let pupil = &mut Pupil::new(model);
    let row = Vec::from_iter((0..model.input_len()).map(|_| draw()));
    line.extend(run(model, pupil, row.iter().map(|&reading| reading as f32 / 8.0)));
    line.extend(run(model, pupil, row.iter().map(|&reading| f32::from_bits(reading as u32))));
    line.extend(run(model, pupil, row.iter().map(|&reading| reading as i16)));
    line.extend(run(model, pupil, row.iter().map(|&reading| reading as u16)));
    line.extend(run(model, pupil, row.into_iter()));

    let Some(window) = model.window() else { return line };
    let mut stream = Stream::<MAX_INPUTS>::new(model).unwrap();
    let mut events = Events::<MAX_CLASSES>::new(model).ok();
    for _ in 0..window.length() + MORE_SAMPLES {
        let sample = Vec::from_iter((0..window.channels()).map(|_| draw()));
        let Some(answer) = stream.push(&sample, &mut work).unwrap() else { continue };
        // The inbox's answer, then the stream's.
        line.extend(words(model, &answer).repeat(2));
        line.extend(pupil.iter_mut().flat_map(|pupil| pupil.lesson(model, &answer)));
        let event = events.as_mut().and_then(|events| events.push(&answer));
        line.extend(event.iter().flat_map(|event| [event.class as u32, event.confidence.into()]));
    }
    line
}
