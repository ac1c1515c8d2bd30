//! Takes samples in a timer's interrupt handler while the main loop predicts. It needs a model
//! trained with `--window`.
#![no_std]
#![no_main]

use core::convert::Infallible;

use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::{say, slot};
use tinytwin_runtime::{Error, Inbox, Listener, Model};

const SAMPLES_A_SECOND: u32 = 50;
const MOST_CHANNELS: usize = 32;
/// After this window the main loop is busy for three hops, to show an overrun.
const BUSY_AFTER: u32 = 3;

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "error: {error}");
    board::halt()
}

/// A made-up sensor. Read yours here.
fn read_sensor(time: u32, sample: &mut [i16]) {
    for (channel, reading) in (0..).zip(sample) {
        *reading = (time % 2_003 * (channel + 3) * 97 % 2_003) as i16 - 1_000;
    }
}

fn run(uart: &mut Uart) -> Result<Infallible, Error> {
    // `tinytwin inspect` prints both lengths for a model. Give the inbox one hop more than a stream.
    let (mut work, mut inbox) = ([0; 768], Inbox::<2048>::new());
    let model = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"))?;
    let window = model.window().ok_or(Error::NoWindow)?;
    let (mut sampler, mut listener) = inbox.split(&model)?;

    let (mut time, mut buffer) = (0u32, [0; MOST_CHANNELS]);
    let too_many = Error::FeatureCount { expected: window.channels(), got: MOST_CHANNELS };
    let sample = buffer.get_mut(..window.channels()).ok_or(too_many)?;
    let handler = move || {
        read_sensor(time, sample);
        time = time.wrapping_add(1);
        // Integer readings of every channel cannot be refused.
        let _ = sampler.push(sample);
    };
    say!(uart, "model {:08x} is sampling", model.checksum());
    board::with_timer(SAMPLES_A_SECOND, handler, || {
        listen(uart, &model, &mut listener, &mut work, window.hop())
    })
}

fn listen(
    uart: &mut Uart,
    model: &Model,
    listener: &mut Listener,
    work: &mut [i32],
    hop: usize,
) -> Result<Infallible, Error> {
    let mut window = 0u32;
    loop {
        match listener.poll(work) {
            Ok(None) => board::sleep(),
            Ok(Some(answer)) => {
                let name = model.class_name(answer.class).unwrap_or("?");
                say!(uart, "window {window}: {name} by {}", answer.margin());
                if window == BUSY_AFTER {
                    (0..3 * hop).for_each(|_| board::sleep());
                }
                window = window.wrapping_add(1);
            }
            Err(Error::Overrun { lost }) => {
                say!(uart, "overrun, windows lost: {lost}");
                window = window.wrapping_add(lost);
            }
            Err(error) => return Err(error),
        }
    }
}
