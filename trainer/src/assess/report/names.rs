//! Users' names and paths, as the page shortens them.

use std::path::is_separator;

use super::Context;
use crate::data::Place;

/// The characters that a long name keeps at its start and at its end, where names often differ.
const KEPT_START: usize = 36;
const KEPT_END: usize = 18;

pub(super) fn shortened(name: impl AsRef<str>) -> String {
    let chars = Vec::from_iter(name.as_ref().chars());
    if chars.len() <= KEPT_START + KEPT_END + 2 {
        return name.as_ref().into();
    }
    chars[..KEPT_START].iter().chain(&['…']).chain(&chars[chars.len() - KEPT_END..]).collect()
}

/// A file, and a place in it as its owner would look for that.
pub(super) struct Where {
    pub file: String,
    pub within: String,
}

impl Where {
    pub fn of(page: &Context, place: &Place) -> Self {
        let Place { file, line, sample, resampled } = place;
        let within = match page.rate {
            _ if page.about.window.is_none() => format!("line {line} (row {})", sample + 1),
            Some(rate) => format!("{} (sample {sample})", clock(*resampled as f64 / rate)),
            None => format!("sample {sample}"),
        };
        Self { file: page.folder.removed_from(file), within }
    }

    /// For a sample that is counted at the model's rate. That of sound may not be its file's, so only its time is given.
    pub fn of_sample(page: &Context, file: &str, sample: usize) -> Self {
        let place =
            Self::of(page, &Place { file: file.into(), line: 0, sample, resampled: sample });
        let rate = page.rate.filter(|_| page.model.sound().is_some());
        Self { within: rate.map_or(place.within, |rate| clock(sample as f64 / rate)), ..place }
    }
}

/// As `12.5 s`, or `2:05.0` after a minute.
fn clock(seconds: f64) -> String {
    match (10.0 * seconds).round() / 10.0 {
        seconds @ ..60.0 => format!("{seconds:.1} s"),
        seconds => format!("{}:{:04.1}", (seconds / 60.0).floor(), seconds % 60.0),
    }
}

/// A page gets passed around, so it leaves out the folders that all its files share.
#[derive(Clone, Debug)]
pub(crate) struct CommonFolder(String);

impl CommonFolder {
    pub fn of<'a>(mut files: impl Iterator<Item = &'a str>) -> Self {
        let folder = |path: &'a str| &path[..path.rfind(is_separator).map_or(0, |at| at + 1)];
        let first = folder(files.next().unwrap_or_default());
        let shared = files.fold(first, |mut shared, file| {
            while !file.starts_with(shared) {
                shared = folder(&shared[..shared.len() - 1]);
            }
            shared
        });
        // The root alone gives nothing away.
        Self(if shared.len() > 1 { shared.into() } else { String::new() })
    }

    /// `text` without the folder, wherever that starts a word.
    pub fn removed_from(&self, text: &str) -> String {
        let (mut kept, mut from, mut at) = (String::new(), 0, 0);
        for word in text.split_inclusive([' ', '(']) {
            if at >= from && text[at..].starts_with(&self.0) {
                kept += &text[from..at];
                from = at + self.0.len();
            }
            at += word.len();
        }
        kept + &text[from..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_at_the_start_of_a_path_go() {
        let removed =
            |files: [&str; 2], text| CommonFolder::of(files.into_iter()).removed_from(text);
        let days = ["/home/a b/day1/x.csv", "/home/a b/day2/x.csv"];
        assert_eq!(removed(days, "(/home/a b/day1/x.csv, /home/a b/day2)"), "(day1/x.csv, day2)");
        assert_eq!(removed(["a/a/x", "a/b"], "a/a/x data/y"), "a/x data/y");
        assert_eq!(removed(["/x", "/y"], "/x"), "/x");
    }
}
