//! The size of the window for a model of events.

use crate::data::{DataError, Framing, Result, Sound, Span};
use crate::diagnostic::text::{duration, quoted};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::settings::{MAX_FEATURES, TaskKind, WindowOptions};

/// A window that is chosen has this many hops, and is a multiple of twice that.
pub(super) const HOPS: usize = 8;
/// A window of sound has up to so many frames around an event, since what comes before and after tells words apart.
/// It is a multiple of the second number, which makes its hop one of the filters' strides.
const SOUND_MARGIN: usize = 24;
const SOUND_STEP: usize = 32;
const LONGEST_CHOSEN: usize = 1024;
/// Events that typically last longer than this many windows are refused.
const MOST_WINDOWS: usize = 8;

/// The window that was asked for, or one about as long as the typical event. Each of their rows is a `frame` of so
/// many samples.
pub fn choose(
    events: &[&Span],
    names: &[String],
    (channels, frame, rate): (usize, usize, Option<f64>),
    wanted: &WindowOptions,
    notices: &mut Vec<Diagnostic>,
) -> Result<Framing> {
    let typical = |class: Option<usize>| {
        let of_class = events.iter().filter(|event| class.is_none_or(|class| class == event.class));
        let mut lengths: Vec<usize> = of_class.map(|event| event.samples.len() * frame).collect();
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied()
    };
    let Some(usual) = typical(None) else {
        let cause = format!("there are no events: every row is labelled {}", quoted(&names[0]));
        let remedy = "label the rows of each event, or add a file of captures for each kind";
        return Err(DataError::new(cause, remedy));
    };
    let most = LONGEST_CHOSEN.min(MAX_FEATURES / channels);
    let chosen = match frame {
        1 => ((usual + HOPS) / (2 * HOPS) * 2 * HOPS).max(2 * HOPS).min(most),
        _ => (usual + usual.min(SOUND_MARGIN * frame))
            .next_multiple_of(SOUND_STEP * frame)
            .min(most / SOUND_STEP * SOUND_STEP * frame),
    };
    let length = wanted.window.unwrap_or(chosen);
    let hop = wanted.hop.unwrap_or(length.div_ceil(HOPS));
    let framing = if frame == 1 {
        Framing::new(length, hop, channels)?
    } else {
        Sound::framing(length, hop)?
    };
    let [length, hop] = [framing.length, framing.hop].map(|rows| rows * frame);
    if hop > length {
        return Err(DataError::new(
            format!("a hop of {hop} samples would pass over events between windows of {length}"),
            message!("pass a shorter {}, or leave it out", Setting::HOP),
        ));
    }
    let longest = (0..names.len()).filter_map(|class| Some((typical(Some(class))?, class))).max();
    if let Some((samples, class)) = longest.filter(|longest| longest.0 > MOST_WINDOWS * length) {
        let lasts = format!("{} typically lasts {samples} samples", quoted(&names[class]));
        let cause = format!("{lasts}, which is much longer than the window of {length}");
        let states = message!("leave out {}", TaskKind::Events);
        let states = states.in_python(message!("use {}", TaskKind::Classification));
        let name = message!("if it is the background, name it with {}", Setting::BACKGROUND);
        let longer = message!("pass a longer {}", Setting::WINDOW);
        let remedy = message!("{}; {}; for states that last, {}", longer, name, states);
        return Err(DataError::new(cause, remedy));
    }
    if wanted.window.is_none() {
        let last = format!("events typically last {}", duration(usual, rate));
        let unit = if rate.is_some() { " samples" } else { "" };
        let others = message!("{} and {} set others", Setting::WINDOW, Setting::HOP);
        let note =
            message!("{last}, so the window is {length}{unit} and the hop {hop}; {}", others);
        notices.push(Diagnostic::note(note));
    }
    Ok(framing)
}
