//! Takes blocks of sound as a microphone's DMA delivers them, and prints each word that it hears. It
//! needs a model of sound at 16 kHz, trained with `--task events`.
#![no_std]
#![no_main]

use core::convert::Infallible;
use core::iter::repeat_n;

use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::{say, slot};
use tinytwin_runtime::{Error, Events, Inbox};

const SAMPLES_A_SECOND: usize = 16_000;
/// Half of a circular DMA buffer. Any length will do.
const BLOCK: usize = 320;

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "error: {error}");
    board::halt()
}

/// The emulated boards have no microphone, so three clips stand in for one, with a pause after each.
fn microphone() -> impl Iterator<Item = i16> {
    const WAV_HEADER: usize = 44;
    let clips: [&[u8]; 3] = [
        include_bytes!("../../../examples/words/test/yes.189cbabe.wav"),
        include_bytes!("../../../examples/words/test/stop.189cbabe.wav"),
        include_bytes!("../../../examples/words/test/no.189cbabe.wav"),
    ];
    let words = clips.into_iter().flat_map(|clip| {
        let samples = clip[WAV_HEADER..].as_chunks().0.iter().copied().map(i16::from_le_bytes);
        samples.chain(repeat_n(0, SAMPLES_A_SECOND / 2))
    });
    words.chain(repeat_n(0, SAMPLES_A_SECOND))
}

fn run(uart: &mut Uart) -> Result<Infallible, Error> {
    // `tinytwin inspect` prints the lengths for a model. Give the inbox a hop more than a stream.
    let (mut work, mut inbox) = ([0; 1024], Inbox::<2048>::new());
    let model = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"))?;
    let (mut sampler, mut listener) = inbox.split(&model)?;
    let mut events = Events::<32>::new(&model)?;

    // On a real board this is the interrupt of a half or a full transfer, and DMA has filled the block.
    let (mut samples, mut block) = (microphone(), [0; BLOCK]);
    let on_block = move || {
        block.fill_with(|| samples.next().unwrap_or_else(|| board::restart()));
        // Integer samples cannot be refused.
        let _ = sampler.push_block(&block);
    };
    say!(uart, "model {:08x} is listening", model.checksum());
    board::with_timer((SAMPLES_A_SECOND / BLOCK) as u32, on_block, || {
        loop {
            match listener.poll(&mut work) {
                Ok(None) => board::sleep(),
                Ok(Some(answer)) => {
                    if let Some(word) = events.push(&answer) {
                        say!(uart, "{}", model.class_name(word.class).unwrap_or("?"));
                    }
                }
                Err(Error::Overrun { lost }) => say!(uart, "overrun, windows lost: {lost}"),
                Err(error) => return Err(error),
            }
        }
    })
}
