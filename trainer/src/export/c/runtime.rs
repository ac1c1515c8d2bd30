//! The files of the C runtime, joined into one text. They stay as they are, for the compiler to preprocess.

use std::collections::{BTreeSet, HashSet};

use tinytwin_runtime::internal::features::Kind;

use crate::program::Part;

/// Each header's path within `c`, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/c_runtime.rs"));

/// The files that only one part needs, which is the condition that they are included under.
const OPTIONAL: [(&str, Part); 12] = [
    ("adapt/rule.h", Part::Learnt),
    ("features/bands.h", Part::Sound),
    ("features/correlation.h", Part::Measure(Kind::Correlation)),
    ("features/filters.h", Part::Filters),
    ("features/gain.h", Part::Gains),
    ("features/range.h", Part::Probes),
    ("features/spectrum.h", Part::Spectrum),
    ("features/stream.h", Part::Window),
    ("features/taps.h", Part::Taps),
    ("kernel/f32.h", Part::F32),
    ("kernel/int.h", Part::Int),
    ("kernel/nearest.h", Part::Anomaly),
];

/// Puts each file that `text` includes in its place, once, unless the model has none of its code. An
/// `#include` of one of the `written` files stays, with the file's bare name.
pub(super) fn join(text: &str, parts: &BTreeSet<Part>, written: &[&str]) -> String {
    let mut joiner = Joiner { parts, written, seen: HashSet::new(), text: String::new() };
    joiner.add("", text.lines());
    joiner.text
}

struct Joiner<'a> {
    parts: &'a BTreeSet<Part>,
    written: &'a [&'a str],
    seen: HashSet<String>,
    text: String,
}

impl Joiner<'_> {
    /// Adds the lines of the file at `path`.
    fn add<'l>(&mut self, path: &str, lines: impl Iterator<Item = &'l str>) {
        for line in lines {
            match line.strip_prefix("#include \"") {
                Some(included) => self.include(beside(path, included.trim_end_matches('"')), path),
                None => self.text.extend([line, "\n"]),
            }
        }
    }

    fn include(&mut self, path: String, from: &str) {
        let is_spared =
            OPTIONAL.iter().any(|(file, part)| *file == path && !self.parts.contains(part));
        // A learner needs its rule, whether or not the model has examples. An export has no catalogue.
        let is_spared = is_spared && from != "adapt/block.h" || path == "features/catalogue.h";
        if is_spared || !self.seen.insert(path.clone()) {
            return;
        }
        if self.written.contains(&path.as_str()) {
            return self.text += &format!("#include \"{path}\"\n");
        }
        let source = FILES.iter().find(|file| file.0 == path).expect("an included file exists").1;
        // A file's opening comment and its guard say nothing once it is part of another.
        let body = source.trim_end().strip_suffix("#endif").expect("each file has a guard").lines();
        self.add(&path, body.skip_while(|line| !line.starts_with("#define")).skip(1));
    }
}

/// The path of `included`, which is given from the folder of `path`.
fn beside(path: &str, included: &str) -> String {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in included.split('/') {
        if part == ".." { parts.truncate(parts.len() - 1) } else { parts.push(part) }
    }
    parts.join("/")
}

/// Starts the runtime's identifiers with `name`, so that several headers can share a program.
pub(super) fn rename(text: &str, name: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let upper = name.to_uppercase();
    let renamed = |word: &str| {
        let is_macro = word.starts_with("TT_") || word.trim_end_matches(|c| !is_in_word(c)) == "TT";
        match (word.strip_prefix("model_"), word.strip_prefix("MODEL_")) {
            (Some(rest), _) => format!("{name}_{rest}"),
            (_, Some(rest)) => format!("{upper}_{rest}"),
            _ if word.starts_with("tt_") => format!("{name}_{word}"),
            _ if is_macro => format!("{upper}_{word}"),
            _ => word.into(),
        }
    };
    text.split_inclusive(|letter| !is_in_word(letter)).map(renamed).collect()
}

#[cfg(test)]
mod tests {
    use tinytwin_runtime::internal::KERNEL_BLOCK;

    use super::*;

    #[test]
    fn c_has_the_rust_kernels_block() {
        let work = join("#include \"kernel/work.h\"", &BTreeSet::new(), &["model.h"]);
        assert!(work.contains(&format!("#define TT_BLOCK {KERNEL_BLOCK}u\n")), "{work}");
    }
}
