//! Joins the C runtime's files into one text, without the code that a model has no use for.

use std::collections::HashSet;

/// Each header's path within `c`, and its text.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/c_runtime.rs"));

/// The lines of `path` and of all that it includes. Each `#if` on the `TT_HAS_` macros is settled by
/// `has`. An `#include` of one of the `written` files stays, with the file's bare name.
pub(super) fn join(path: &str, has: &HashSet<String>, written: &[&str]) -> String {
    let mut joiner = Joiner { has, written, seen: HashSet::new(), text: String::new() };
    joiner.add(path);
    prune(&joiner.text)
}

struct Joiner<'a> {
    has: &'a HashSet<String>,
    written: &'a [&'a str],
    seen: HashSet<String>,
    text: String,
}

impl Joiner<'_> {
    fn add(&mut self, path: &str) {
        let name = path.rsplit('/').next().unwrap_or(path);
        if !self.seen.insert(path.into()) {
            return;
        }
        if self.written.contains(&name) {
            self.text += &format!("#include \"{name}\"\n");
            return;
        }
        let source = FILES.iter().find(|file| file.0 == path).expect("an included file exists").1;
        // A file's opening comment and its guard say nothing once it is part of another.
        let body = source.lines().skip_while(|line| !line.starts_with("#define")).skip(1);
        // For each open `#if`: whether its lines are kept, or `None` if the compiler decides.
        let mut open = vec![Some(true)];
        for line in body {
            let is_kept = !open.contains(&Some(false));
            let is_settled = if line.starts_with("#if") {
                open.push(self.settle(line));
                open.last().is_some_and(Option::is_some)
            } else if line == "#else" {
                open.last_mut().and_then(Option::as_mut).map(|kept| *kept ^= true).is_some()
            } else {
                line == "#endif" && open.pop().flatten().is_some()
            };
            if !is_kept || is_settled {
                continue;
            }
            if let Some(included) = line.strip_prefix("#include \"") {
                self.add(&beside(path, included.trim_end_matches('"')));
            } else if !line.starts_with("#include <") || self.seen.insert(line.into()) {
                self.text.extend([line, "\n"]);
            }
        }
        self.text.push('\n');
    }

    fn settle(&self, line: &str) -> Option<bool> {
        let term = |term: &str| Some(self.has.contains(term.strip_prefix("TT_HAS_")?));
        line.strip_prefix("#if ")?
            .split(" || ")
            .try_fold(false, |any, next| Some(term(next)? || any))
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

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Splits C into paragraphs, each a comment and a definition, and drops the private functions and tables
/// that no other names. A directive between definitions is a paragraph of its own.
fn prune(text: &str) -> String {
    let (mut paragraphs, mut is_in_body, mut ends) = (Vec::<String>::new(), false, true);
    for line in text.lines() {
        let is_directive = line.starts_with('#') && !is_in_body;
        match paragraphs.last_mut() {
            Some(last) if line.is_empty() && last.ends_with("\n\n") => {}
            Some(last) if line.is_empty() || !(ends || is_directive) => last.extend([line, "\n"]),
            _ => paragraphs.push(format!("{line}\n")),
        }
        is_in_body = line == "{" || is_in_body && line != "}";
        ends = is_directive || line.is_empty() && !is_in_body;
    }
    loop {
        let used: HashSet<String> = paragraphs.iter().flat_map(|text| uses(text)).collect();
        let before = paragraphs.len();
        paragraphs.retain(|paragraph| defined(paragraph).is_none_or(|name| used.contains(name)));
        if paragraphs.len() == before {
            return paragraphs.concat();
        }
    }
}

/// The runtime's identifiers in a paragraph, apart from the one that it defines.
fn uses(paragraph: &str) -> impl Iterator<Item = String> {
    let (own, words) = (defined(paragraph), paragraph.split(|letter| !is_in_word(letter)));
    words.filter(move |&word| word.starts_with("tt_") && Some(word) != own).map(String::from)
}

/// The private function or table that a paragraph defines.
fn defined(paragraph: &str) -> Option<&str> {
    let line = paragraph.lines().find(|line| !line.starts_with("/*") && !line.starts_with(" *"))?;
    let is_definition = ["static ", "TT_INLINE ", "TT_APART "].iter().any(|s| line.starts_with(s));
    let names = line.split_inclusive(|letter| !is_in_word(letter));
    let mut names = names.filter_map(|word| word.strip_suffix(['(', '[']));
    let name = names.find(|name| name.contains('_') && !name.starts_with('_'));
    name.filter(|name| is_definition && name.starts_with("tt_"))
}

/// Starts the runtime's identifiers with `name`, so that several headers can share a program.
pub(super) fn rename(text: &str, name: &str) -> String {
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
