//! Finding the people, machines or days that the user has not named, so that validation holds them out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use regex::Regex;

use crate::data::{Chunk, NamedGroups, Target, UNLABELLED, Words};
use crate::diagnostic::{Diagnostic, Setting, message};
use crate::read::sheet::non_features::words;
use crate::read::sheet::{Names, Sheet, is_in};
use crate::read::source::capture;
use crate::settings::TaskKind;

/// What columns of groups are called. The earlier holds out more.
const GROUPS: [&str; 3] =
    ["subject subj participant person user wearer patient volunteer", "machine device", "session"];
const NUMBERINGS: &str = "id no nr number name";
/// What a take's number may follow in a path.
const TAKES: &str = "take trial rep run rec recording sample part file";
/// A column with fewer rows than this to a value names rows, and not groups.
const LEAST_ROWS: usize = 4;
/// With fewer sources than this, validation could not hold some out of a class.
const LEAST_SOURCES: usize = 5;

/// The column's place in [`GROUPS`], if its name and its cells are those of groups.
pub(crate) fn rank(sheet: &Sheet, names: &Names, column: usize) -> Option<usize> {
    let mut words = words(names.get(column)?);
    words.retain(|word| !is_in(NUMBERINGS, word));
    let [word] = &words[..] else { return None };
    let rank = GROUPS.iter().position(|list| is_in(list, word))?;
    sheet.column(column).all(|cell| cell.is_nan() || cell.fract() == 0.0).then_some(rank)
}

/// The groups in the best of some `columns`, with a note.
pub(crate) fn in_columns(
    sheet: &Sheet,
    names: &Names,
    columns: impl Iterator<Item = usize>,
    target: &Target,
) -> Option<(NamedGroups, Diagnostic)> {
    let ranked = columns.filter_map(|column| Some((rank(sheet, names, column)?, column)));
    ranked.sorted().find_map(|(_, column)| {
        let groups = NamedGroups::from(match sheet.is_text(column) {
            true => sheet.words(column).filter(|words| !words.overflowed())?.clone(),
            false => {
                let mut words = Words::up_to(usize::MAX);
                sheet.column(column).for_each(|number| words.push(&number.to_string()));
                words
            }
        });
        // A class that is in one group alone cannot be held out.
        let pairs = groups.codes.iter().enumerate().map(|(row, code)| (target.stratum(row), code));
        let spread = pairs.unique().map(|(class, _)| class).counts();
        let is_usable = 2 * spread.values().filter(|&&groups| groups > 1).count() > spread.len()
            && LEAST_ROWS * groups.names.len() <= sheet.rows;
        let (title, ignore) = (names.title(column), Setting::IGNORE.set_to(names.argument(column)));
        let note = message!("validation holds out each value of {title}; {} stops that", ignore);
        is_usable.then(|| (groups, Diagnostic::note(note)))
    })
}

/// The groups in a part of the paths that joins several files, with a note. One that recurs across classes, as a
/// person does, comes before the sources that the files of each class were cut from.
pub(crate) fn in_paths(chunk: &Chunk, task: TaskKind) -> Option<(NamedGroups, Diagnostic)> {
    let files = &chunk.origins.files;
    // The states of normal data stand in for classes.
    let kinds = (task == TaskKind::Anomaly).then(|| chunk.origins.kinds());
    let file_of = |row: usize| chunk.origins.locate(row).0;
    let class = |row| kinds.as_ref().map_or(chunk.target.stratum(row), |kinds| kinds[file_of(row)]);
    let rows = (0..chunk.rows()).filter(|_| files.len() > 2);
    let held = BTreeSet::from_iter(rows.map(|row| (file_of(row), class(row))).dedup());
    let classes = held.iter().map(|held| held.1).filter(|&class| class != usize::from(UNLABELLED));
    let wanted = classes.unique().count().min(2);
    let found = patterns(files.first()?).into_iter().filter_map(|pattern| {
        let (regex, mut words) = (Regex::new(&pattern).ok()?, Words::up_to(usize::MAX));
        let code = |file: &String| Some(words.code(capture(&regex, file)?));
        let codes: Vec<u32> = files.iter().map(code).collect::<Option<_>>()?;
        let mut classes = BTreeMap::<u32, BTreeSet<usize>>::new();
        held.iter()
            .for_each(|&(file, class)| _ = classes.entry(codes[file]).or_default().insert(class));
        let shared = classes.values().filter(|classes| classes.len() >= wanted).count();
        // A take's number recurs too, but once in each class, or with most files as the first take.
        let letters = words.spellings[0].trim_end_matches(|c: char| c.is_ascii_digit());
        let firsts = codes.iter().filter(|&&code| code == 0).count();
        let is_take = (letters.is_empty() || is_in(TAKES, &letters.to_lowercase()))
            && (classes.values().map(BTreeSet::len).sum::<usize>() == held.len()
                || classes.len() > 2 && 2 * firsts > files.len());
        let recurs = 2 * shared > classes.len();
        let are_sources =
            classes.values().flatten().counts().values().all(|&of| of >= LEAST_SOURCES);
        let joins = (2..files.len()).contains(&classes.len());
        (joins && !is_take && (recurs || are_sources)).then_some((!recurs, pattern, codes, words))
    });
    let (_, pattern, codes, words) = found.min_by_key(|found| found.0)?;
    let note = message!(
        "validation holds out the groups in the paths, as {} '{pattern}' would; {} holds out \
         single files",
        Setting::GROUP_FROM,
        Setting::GROUP.set_to("file")
    );
    let codes = (0..chunk.rows()).map(|row| codes[file_of(row)]).collect();
    Some((NamedGroups { codes, names: words.spellings }, Diagnostic::note(note)))
}

/// Patterns that capture each word of a path's last three parts, from left to right.
fn patterns(path: &str) -> Vec<String> {
    let start = path.rmatch_indices(['/', '\\']).nth(2).map_or(0, |(at, _)| at);
    let pieces = Regex::new(r"([\W_]*)([^\W_]+)").expect("it is valid");
    let words: Vec<[&str; 2]> =
        pieces.captures_iter(&path[start..]).map(|found| found.extract().1).collect();
    // Such a mark needs no backslash here, and a quote could not be typed between quotes.
    let mark = |text: &str| regex::escape(text).replace(r"\-", "-").replace('\'', ".");
    let mut patterns = Vec::new();
    for (at, pair) in words.windows(2).enumerate() {
        let ([before, word], [after, _]) = (pair[0].map(mark), pair[1].map(mark));
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if letters.len() < word.len() {
            patterns.push(format!(r"{before}({letters}\d+){after}"));
        }
        let rest: String = words[at + 1..].iter().map(|[gap, _]| mark(gap) + r"\w+").collect();
        patterns.push(format!(r"{before}(\w+){rest}$"));
    }
    patterns
}
