//! Whether WAV files hold sound, and the rate and the window that suit them. Their headers tell.

use itertools::Itertools;
use tinytwin_runtime::internal::features::MAX_LENGTH;
use tinytwin_runtime::internal::features::bands::FRAME;

use super::Source;
use super::form::Form;
use crate::data::{Result, Sound};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::math::statistics::quantile;
use crate::read::ReadOptions;
use crate::read::wav::{self, Header, Hearing};
use crate::settings::{Front, TaskKind};

/// What sound is recorded at. Other rates are those of sensors.
const RATES: [u32; 10] =
    [8_000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 88_200, 96_000];
/// A window holds this share of the clips whole. A word may lie anywhere in its clip.
const HELD_WHOLE: f64 = 0.95;
/// In seconds: the longest clip that is one window, and about the window of longer ones.
const LONGEST_CLIP: f64 = 6.0;
const USUAL_WINDOW: f64 = 1.024;
/// A fault shows in half of that, and an anomaly model keeps its whole window in RAM.
const ANOMALY_WINDOW: f64 = 0.512;
/// Making frames may take this share of a cap on time. Otherwise the rate is halved.
const MOST_SHARE: f64 = 0.8;

/// The options that read the files as frames of sound, if that is what they hold.
pub(super) fn options(
    sources: &[Source],
    options: &ReadOptions,
) -> Result<Option<(ReadOptions, Diagnostic)>> {
    let (wanted, is_asked) = (&options.windows, options.front == Some(Front::Sound));
    if options.front.is_some() && !is_asked || sources.iter().any(|of| of.form != Form::Wav) {
        return Ok(None);
    }
    let header = |of: &Source| wav::header(of.place()).map_err(|error| error.in_file(&of.name));
    let mut headers: Vec<Header> = sources.iter().map(header).try_collect()?;
    headers.retain(|header| header.length > 0);
    if headers.is_empty() {
        return Ok(None);
    }
    let usual =
        |of: fn(&Header) -> f64| quantile(&mut headers.iter().map(of).collect_vec(), HELD_WHOLE);
    let is_audio = headers.iter().all(|of| of.channels <= 2 && RATES.contains(&(of.rate as u32)));
    let is_mixed = !headers.iter().map(|of| (of.rate, of.channels)).all_equal();
    let is_long =
        wanted.window.unwrap_or_else(|| usual(|of| of.length as f64) as usize) > MAX_LENGTH;
    if !(is_asked || is_audio && (is_long || is_mixed)) {
        return Ok(None);
    }

    let seconds = usual(|of| of.length as f64 / of.rate);
    let are_clips = sources.iter().all(Source::holds_clips);
    let at = |rate: f64| {
        let samples = |seconds: f64| ((seconds * rate + 0.5) as usize / FRAME).max(2) * FRAME;
        let length = match options.task {
            TaskKind::Anomaly => samples(seconds.min(ANOMALY_WINDOW)),
            _ if are_clips && seconds <= LONGEST_CLIP => samples(seconds),
            _ => samples(seconds.min(USUAL_WINDOW)),
        };
        let length = wanted.window.map_or(length, |length| length / FRAME * FRAME);
        let is_whole = are_clips && samples(seconds) < 2 * length;
        let hop = match options.task {
            TaskKind::Events => samples(USUAL_WINDOW) / 8,
            _ if is_whole => length,
            _ => length / 2,
        };
        (
            rate,
            length.min(Sound::LONGEST + FRAME),
            (wanted.hop.unwrap_or(hop) / FRAME).max(1) * FRAME,
        )
    };
    let lowest = headers.iter().map(|header| header.rate).fold(f64::MAX, f64::min);
    let (full, half) = (at(Sound::USUAL_RATE), at(Sound::USUAL_RATE / 2.0));
    let (rate, length, hop) = match wanted.rate {
        Some(rate) => at(rate),
        // A sensor's own rate stays, since what matters may lie anywhere below it.
        None if !is_audio => at(lowest),
        None if lowest < full.0 || options.budget.share_of_sound(full.0, full.2) > MOST_SHARE => {
            half
        }
        None => full,
    };

    let mut heard = ReadOptions { keep_glitches: true, ..options.clone() };
    let sound = Some(Sound::new(Some(rate), Sound::FULL_SCALE));
    (heard.hearing, heard.windows.rate) = (Some(Hearing { rate: Some(rate), sound }), Some(rate));
    let mut taken = format!("the files are taken as sound at {rate} Hz");
    if options.task != TaskKind::Events {
        (heard.windows.window, heard.windows.hop) = (Some(length), Some(hop));
        taken += &format!(", in windows of {:.2} s", length as f64 / rate);
    }
    let (rate, listed) = (Setting::RATE, Setting::FRONT.set_to("listed"));
    let note = message!(
        "{taken}; {} sets another rate, and {} takes them as a sensor's samples",
        rate,
        listed
    );
    Ok(Some((heard, Diagnostic::note(note))))
}
