//! The Rust of the manual, with a board around it. Its argument is the root of the checkout. See
//! `../snippets.rs`.
#![allow(unused_variables, unreachable_code)]

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, panic};

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use tinytwin_runtime::*;

type Outcome<E = Error> = Result<(), E>;

const SETOSA: [f32; 4] = [5.1, 3.5, 1.4, 0.2];
const ROWING: &str = "watch/test/ROW.s9.csv";

fn main() {
    let (setosa, rowing) = ([r#"Some("setosa")"#], [r#"Some("ROW")"#; 7]);
    assert_eq!(shown(predicting, ROWING), setosa);
    assert_eq!(shown(exported_table, ROWING), [""; 0]);
    assert_eq!(shown(streaming, ROWING), rowing);
    assert_eq!(shown(inbox, ROWING), rowing[..1]);
    assert_eq!(shown(tutorial, ROWING), [r#""ROW""#; 7]);
    assert_eq!(shown(learning, ROWING), ["4"; 5]);
    assert_eq!(shown(responder, ROWING), ["reply"]);
    assert_eq!(shown(updates, ROWING), [format!("{}", model("f32").checksum())]);

    let recorded = String::from_utf8(file("tests/golden/events.csv")).unwrap();
    let labels = recorded.lines().skip(1).map(|line| format!("{:?}", line.split(',').nth(2)));
    assert_eq!(shown(events, "gestures/tuesday.csv"), Vec::from_iter(labels));
    let causes = shown(anomalies, "fan/friday.csv");
    assert!(causes.last().unwrap().contains("Band"), "{causes:?}");
}

fn predicting() -> Outcome {
    let readings = SETOSA;
    // Snippet: docs/runtime.md 2
    Ok(())
}

fn streaming() -> Outcome {
    let (model, mut work, read_imu) = (model("listed"), [0; 256], sample::<6>);
    // Snippet: docs/runtime.md 3
}

fn inbox() -> Outcome {
    let (model, mut work, read_imu) = (model("listed"), [0; 256], sample::<6>);
    let (sleep, warn) = (|| (), |lost| panic!("{lost} windows were lost"));
    // Snippet: docs/runtime.md 4
    while !sampler.push(&read_imu())? {}
    show(model.class_name(listener.poll(&mut work)?.unwrap().class));
    Ok(())
}

fn tutorial() -> Outcome {
    let read_imu = sample;
    // Snippet: docs/tutorial.md 1
}

fn events() -> Outcome {
    let (model, mut work, read_imu) = (model("events"), [0; 256], sample::<3>);
    let show = |name, confidence: u16| show(name);
    // Snippet: docs/events.md 1
}

fn anomalies() -> Outcome {
    let (model, mut work, read_sensor) = (model("anomaly-windowed"), [0; 256], sample::<2>);
    let mut stream = Stream::<256>::new(&model)?;
    let (log, report) = (|score: Option<_>| assert!(score.is_some()), show);
    // The snippet takes one sample, so the rest go the same way here.
    // Snippet: docs/anomalies.md 1
    loop {
        if let Some(answer) = stream.push(&read_sensor(), &mut work)?
            && alarm.push(&answer)
        {
            report(model.cause(&answer));
        }
    }
}

/// The first two windows are shown as a new class.
fn learning() -> Outcome {
    let (model, mut work, read_imu) = (model("listed"), [0; 256], sample::<6>);
    let mut stream = Stream::<600>::new(&model)?;
    let mut lessons = [4, 4].into_iter();
    let mut class_being_taught = || lessons.next();
    let (stored_block, store_block) = (|| &[0xFF; 300], |block: &[u8]| assert!(!block.is_empty()));
    // Snippet: docs/learning.md 1
}

fn exported_table() -> Outcome {
    // Snippet: docs/runtime.md 1
    classify()
}

fn updates() -> Outcome<UpdateError> {
    let (flash, built_in, mut work) = (Flash, model("twin"), [0; 256]);
    let update = model("f32").as_bytes();
    let (len, mut radio) = (update.len(), Radio(update.chunks(20)));
    let (mut uart, byte) = (Uart::default(), 0xC0);
    #[allow(unused_assignments)]
    {
        // Snippet: docs/flashing.md 1
        // Snippet: docs/flashing.md 2
        show(model.checksum());
    }
    Ok(())
}

fn responder() -> Outcome {
    let (model, mut work, mut uart) = (model("twin"), [0; 256], Uart::default());
    // Snippet: docs/device.md 1
}

thread_local! {
    static RECORDING: RefCell<Vec<String>> = RefCell::default();
    static DISPLAY: RefCell<Vec<String>> = RefCell::default();
}

/// Unwinds an example's endless loop when its input runs out.
struct PowerOff;

/// What an example shows while its sensor plays back a recording in `examples/`.
fn shown<E: Debug>(example: fn() -> Outcome<E>, recording: &str) -> Vec<String> {
    let log = String::from_utf8(file(&format!("examples/{recording}"))).unwrap();
    let lines = Vec::from_iter(log.lines().skip(1));
    RECORDING.set(lines.into_iter().rev().map(String::from).collect());
    match panic::catch_unwind(example) {
        Ok(outcome) => outcome.unwrap(),
        Err(cause) => assert!(cause.is::<PowerOff>()),
    }
    DISPLAY.take()
}

fn sample<const CHANNELS: usize>() -> [f32; CHANNELS] {
    let line = RECORDING.with_borrow_mut(Vec::pop);
    let line = line.unwrap_or_else(|| panic::resume_unwind(Box::new(PowerOff)));
    let mut cells = line.split(',');
    [(); CHANNELS].map(|()| cells.next().unwrap().parse().unwrap())
}

fn show(what: impl Debug) {
    DISPLAY.with_borrow_mut(|display| display.push(format!("{what:?}")));
}

fn file(path: &str) -> Vec<u8> {
    fs::read(format!("{}/{path}", env::args().nth(1).unwrap())).unwrap()
}

fn model(name: &str) -> Model<'static> {
    let bytes = file(&format!("tests/golden/{name}.model"));
    let aligned = Box::leak(Box::new(Aligned([0; 4096])));
    aligned.0[..bytes.len()].copy_from_slice(&bytes);
    Model::from_bytes(&aligned.0).unwrap()
}

/// Receives a greeting with a wrong checksum, which still gets a reply.
#[derive(Default)]
struct Uart {
    received: usize,
    sent: usize,
}

impl Uart {
    fn read(&mut self) -> u8 {
        self.received += 1;
        let request = [0xC0, 1, 0, 0, 0, 0, 0, 0, 0, 0xC0];
        *request.get(self.received - 1).unwrap_or_else(|| panic::resume_unwind(Box::new(PowerOff)))
    }

    fn write(&mut self, _: u8) {
        if self.sent == 0 {
            show(format_args!("reply"));
        }
        self.sent += 1;
    }
}

struct Radio(std::slice::Chunks<'static, u8>);

impl Radio {
    fn next_piece(&mut self) -> Option<&[u8]> {
        self.0.next()
    }
}

const FLASH_BYTES: usize = 0x4_0000;
static CHIP: [AtomicU32; FLASH_BYTES / 4] = [const { AtomicU32::new(0) }; FLASH_BYTES / 4];

struct Flash;

/// The host's addresses are too long for a `u32`, so adding an offset to this gives a pointer.
const FLASH_BASE: Flash = Flash;

impl std::ops::Add<u32> for Flash {
    type Output = *const u8;

    fn add(self, offset: u32) -> *const u8 {
        CHIP.as_ptr().cast::<u8>().wrapping_add(offset as usize)
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Outcome<Self::Error> {
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(&CHIP[offset as usize / 4..]) {
            *bytes = word.load(Ordering::Relaxed).to_ne_bytes();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        FLASH_BYTES
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 4096;

    fn erase(&mut self, from: u32, to: u32) -> Outcome<Self::Error> {
        self.write(from, &vec![0xFF; (to - from) as usize])
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Outcome<Self::Error> {
        for (bytes, word) in bytes.as_chunks().0.iter().zip(&CHIP[offset as usize / 4..]) {
            word.store(u32::from_ne_bytes(*bytes), Ordering::Relaxed);
        }
        Ok(())
    }
}
