//! Learns its wearer's gestures. Samples or rows come one a line at the UART, and so do commands:
//!
//! | Command | Does |
//! | --- | --- |
//! | `learn CLASS` | Learns the next whole window or row. A number names a class that is new, and 0 is "normal" |
//! | `forget CLASS`, `forget` | Forgets one class, or all |
//! | `save` | Prints the block that firmware would write to flash |
#![no_std]
#![no_main]

use tinytwin_firmware::board::{self, Uart};
use tinytwin_firmware::{say, slot, text};
use tinytwin_runtime::{Error, Learner, Model, Stream};

#[board::entry]
fn main() -> ! {
    let mut uart = board::start();
    let Err(error) = run(&mut uart);
    say!(uart, "error: {error}");
    board::halt()
}

fn run(uart: &mut Uart) -> Result<core::convert::Infallible, Error> {
    // `tinytwin inspect` prints all of these lengths for a model.
    let mut work = [0; 512];
    let model = slot::load(&mut work, |why| say!(uart, "using the built-in model: {why}"))?;
    let mut learner = Learner::<3276, 32>::new(&model)?;
    let mut stream = Stream::<768>::new(&model);
    if model.window().is_some() {
        stream.as_ref().map_err(|error| *error)?;
    }
    say!(uart, "model {:08x} is ready for samples and commands", model.checksum());

    let (mut line, mut buffer, mut lesson) = ([0; 512], [0.0; 96], None);
    loop {
        let line = text::read_line(uart, &mut line).unwrap_or_default().trim();
        let (command, name) = line.split_once(' ').unwrap_or((line, ""));
        match (command, class_of(&model, name)) {
            ("learn", Some(class)) => {
                stream.iter_mut().for_each(Stream::reset);
                lesson = Some(class);
            }
            ("forget", Some(class)) => learner.forget(class),
            ("forget", None) if name.is_empty() => learner.reset(),
            ("learn" | "forget", None) => say!(uart, "error: there is no such class"),
            ("save", _) => say!(uart, "{:02x?}", learner.block()),
            _ => {
                let readings = text::numbers(line, &mut buffer).unwrap_or_default();
                let answer = match &mut stream {
                    Ok(stream) => stream.push(readings, &mut work),
                    Err(_) => model.predict(readings, &mut work).map(Some),
                };
                match answer.map(|answer| answer.map(|answer| (answer, lesson.take()))) {
                    Ok(None) => {}
                    Ok(Some((answer, Some(class)))) => {
                        let start = board::ticks();
                        match (learner.learn(&answer, class), board::ticks().wrapping_sub(start)) {
                            (Ok(()), ticks) => say!(uart, "learnt in {ticks} ticks"),
                            (Err(error), _) => say!(uart, "error: {error}"),
                        }
                    }
                    Ok(Some((answer, None))) => {
                        let answer = learner.adapt(&answer);
                        match (answer.anomaly_score(), model.class_name(answer.class)) {
                            (Some(score), _) => say!(uart, "score {score}"),
                            (_, Some(name)) => say!(uart, "{name}"),
                            _ if answer.is_out_of_range() => say!(uart, "unknown"),
                            _ => say!(uart, "{}", answer.class),
                        }
                    }
                    Err(error) => say!(uart, "error: {error}"),
                }
            }
        }
    }
}

fn class_of(model: &Model, name: &str) -> Option<usize> {
    (0..model.classes()).find(|&class| model.class_name(class) == Some(name)).or(name.parse().ok())
}
