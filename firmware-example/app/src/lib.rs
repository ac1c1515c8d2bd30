//! What a board does with a motion sensor. With no model it prints samples for `tinytwin record`, and with one it
//! prints answers. It takes a new model from `tinytwin send`.
#![no_std]

pub mod sensor;

use core::fmt::{self, Write};

use embedded_storage::nor_flash::NorFlash;
use sensor::{CHANNELS, SAMPLES_A_SECOND, Sample};
use tinytwin_runtime::{
    Events, Fit, Heard, Memory, Model, Prediction, Slots, Stream, Updater, include_model,
};

/// The room for a model. `tinytwin inspect` prints what one needs.
const WORK: usize = 2048;
const STREAM: usize = 8192;
const CLASSES: usize = 32;

static BUILT_IN: &[u8] = include_model!(concat!(env!("OUT_DIR"), "/built-in.model"));

/// The models that the app can run.
pub fn fit() -> Fit {
    let fit = Fit::samples(CHANNELS.len(), STREAM).classes(CLASSES).only(has_our_rate);
    Model::from_bytes(BUILT_IN).map_or(fit, |model| fit.built_in(&model))
}

/// Whether a model's sample rate is near the sensor's, as `tinytwin eval` judges that of a file.
fn has_our_rate(model: &Model) -> bool {
    let is_near = |rate| (1.0 / 1.15..=1.15).contains(&(rate / SAMPLES_A_SECOND as f32));
    model.sample_rate().is_none_or(is_near)
}

/// Gives the bytes at an offset of the flash, in place.
pub type View = fn(u32, usize) -> &'static [u8];

pub struct App<F, Port> {
    port: Text<Port>,
    slots: Slots<F, 256>,
    view: View,
    updater: Updater<64>,
    work: [i32; WORK],
    running: Option<Running>,
    /// The number of the next sample, and of the first that may be used after a byte from the port.
    next: u32,
    resume: u32,
}

struct Running {
    model: Model<'static>,
    stream: Stream<'static, STREAM>,
    events: Option<Events<CLASSES>>,
}

impl<F: NorFlash, Port: FnMut(u8)> App<F, Port> {
    /// The `slots` are for models that [`fit`]. `port` sends a byte.
    pub fn new(slots: Slots<F, 256>, view: View, port: Port) -> Self {
        let (port, updater, work) = (Text(port), Updater::default(), [0; WORK]);
        let mut app = Self { port, slots, view, updater, work, running: None, next: 0, resume: 0 };
        app.load();
        app
    }

    /// Takes each byte that the port receives. The app then keeps quiet for a second, so as not to miss the next.
    pub fn on_byte(&mut self, byte: u8) {
        self.resume = self.next.wrapping_add(SAMPLES_A_SECOND);
        let (memory, send) = (Memory::Mapped(self.view), &mut self.port.0);
        if self.updater.receive(byte, &mut self.slots, memory, &mut self.work, send)
            == Heard::Update
        {
            self.load();
        }
    }

    /// Takes each sample, or `None` for one that the sensor failed to give.
    pub fn on_sample(&mut self, sample: Option<Sample>) {
        let (time, is_quiet) =
            (self.next.wrapping_mul(1000 / SAMPLES_A_SECOND), self.next != self.resume);
        self.next = self.next.wrapping_add(1);
        self.resume = if is_quiet { self.resume } else { self.next };
        let _ = match (sample.filter(|_| !is_quiet), &mut self.running) {
            (Some(sample), None) => write!(self.port, "time_ms:{time}{sample}\r\n"),
            (Some(sample), Some(running)) => {
                running.push(sample, time, &mut self.work, &mut self.port)
            }
            // No window may span a gap.
            (None, running) => {
                running.iter_mut().for_each(Running::reset);
                if is_quiet { Ok(()) } else { write!(self.port, "the sensor does not answer\r\n") }
            }
        };
    }

    fn load(&mut self) {
        self.running = None;
        let sent = self.slots.load(Memory::Mapped(self.view), &mut self.work);
        let _ = match sent
            .or_else(|_| Model::from_bytes(BUILT_IN))
            .and_then(|model| Running::new(model, &mut self.work))
        {
            Ok(running) if !has_our_rate(&running.model) => {
                write!(self.port, "the built-in model is not for {SAMPLES_A_SECOND} Hz\r\n")
            }
            Ok(running) => {
                write!(self.port, "model {:08x}\r\n", self.running.insert(running).model.checksum())
            }
            Err(_) if BUILT_IN.is_empty() => Ok(()),
            Err(error) => write!(self.port, "the built-in model cannot run: {error}\r\n"),
        };
    }
}

impl Running {
    fn new(model: Model<'static>, work: &mut [i32]) -> Result<Self, tinytwin_runtime::Error> {
        model.self_test(work)?;
        let events = model.background().map(|_| Events::new(&model)).transpose()?;
        Ok(Self { model, stream: Stream::new(&model)?, events })
    }

    fn reset(&mut self) {
        self.stream.reset();
        self.events.iter_mut().for_each(Events::reset);
    }

    /// Act on the answers here.
    fn push(
        &mut self,
        sample: Sample,
        time: u32,
        work: &mut [i32],
        port: &mut impl Write,
    ) -> fmt::Result {
        let answer: Prediction = match self.stream.push(&sample.readings(), work) {
            Ok(Some(answer)) => answer,
            Ok(None) => return Ok(()),
            Err(error) => return write!(port, "{error}\r\n"),
        };
        let name = |class| self.model.class_name(class).unwrap_or("unknown");
        let word = match (self.events.as_mut().map(|events| events.push(&answer)), answer.value()) {
            (Some(None), _) => return Ok(()),
            (Some(Some(event)), _) => name(event.class),
            _ if answer.anomaly_score().is_some() => {
                if answer.is_anomaly() {
                    "anomaly"
                } else {
                    "normal"
                }
            }
            (_, Some(value)) => return write!(port, "{time} ms: {value}\r\n"),
            _ => name(answer.class),
        };
        write!(port, "{time} ms: {word}\r\n")
    }
}

struct Text<Port>(Port);

impl<Port: FnMut(u8)> Write for Text<Port> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(&mut self.0);
        Ok(())
    }
}
