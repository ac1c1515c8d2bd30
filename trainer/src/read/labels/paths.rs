//! The classes that the names of files and folders suggest.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::data::{DataError, Result};
use crate::diagnostic::text::listed;
use crate::diagnostic::{Setting, message};
use crate::read::source::{Source, capture};

/// Names for a share of the data, which are no classes.
const SHARES: [&str; 8] =
    ["train", "training", "test", "testing", "val", "valid", "validation", "dev"];

/// Which part of a path names the class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PathPart {
    File,
    Folder,
    /// `--label-from`, or a list of the files, has given it.
    Stated,
}

impl PathPart {
    /// The part that `--label` asks for, if it asks for one.
    pub fn parse(word: &str) -> Option<Self> {
        [Self::File, Self::Folder].into_iter().find(|part| part.word() == word)
    }

    /// The part that gives at least two classes, if either does.
    pub fn guess(sources: &[Source]) -> Option<Self> {
        let (files, folders) = (Self::File.classes(sources), Self::Folder.classes(sources));
        let files_say_more = files.len() > 1
            && !Self::File.is_serial(sources)
            && Self::Folder.is_serial(sources)
            && folders.iter().any(|folder| folder.parse::<i32>().is_err());
        let by_folder = folders.len() > 1 && !files_say_more;
        if by_folder { Some(Self::Folder) } else { (files.len() > 1).then_some(Self::File) }
    }

    pub fn class(self, source: &Source) -> &str {
        match self {
            Self::File => &source.stem,
            Self::Folder => &source.folder,
            Self::Stated => source.class.as_ref().unwrap_or(&source.stem),
        }
    }

    /// For `--group`, under which files of the same class are still apart.
    pub fn group(self, source: &Source) -> &str {
        if self == Self::Folder { &source.folder } else { &source.name }
    }

    fn classes(self, sources: &[Source]) -> BTreeSet<&str> {
        sources.iter().map(|source| self.class(source)).collect()
    }

    /// Whether the names only number or share out the data: `day1` and `day2`, `train` and `test`.
    pub fn is_serial(self, sources: &[Source]) -> bool {
        let letters = |class: &str| class.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
        let words: BTreeSet<String> = self.classes(sources).into_iter().map(letters).collect();
        words.len() == 1 || words.iter().all(|word| SHARES.iter().any(|end| word.ends_with(end)))
    }

    pub fn word(self) -> &'static str {
        if self == Self::Folder { "folder" } else { "file" }
    }

    /// Fails if this part was guessed to be the class, and the paths can be read another way.
    pub fn require_sure(self, sources: &[Source]) -> Result<()> {
        self.takes(sources).or_else(|| self.repeats(sources)).map_or(Ok(()), Err)
    }

    /// `nod1` and `nod2` may be two takes of one class.
    fn takes(self, sources: &[Source]) -> Option<DataError> {
        let words = Regex::new(r"\p{L}+(?:[ _-]\p{L}+)*").expect("it is valid");
        let stem = |source| words.find(self.class(source)).map(|found| found.as_str());
        let stems: Vec<&str> = sources.iter().map(stem).collect::<Option<_>>()?;
        let mut different = Vec::from_iter(BTreeSet::from_iter(stems.clone()));
        let classes = self.classes(sources);
        if classes.len() < sources.len() || !(2..classes.len()).contains(&different.len()) {
            return None;
        }
        // Of two that begin alike, the longer must have the first try.
        let all = different.clone();
        different.sort_by_key(|stem| all.iter().filter(|other| other.starts_with(stem)).count());
        let either = format!("({})", different.join("|"));
        let depth = if self == Self::Folder { r"[/\\][^/\\]*" } else { "" };
        let finds_stems = |regex: Regex| {
            let found = sources.iter().map(|source| capture(&regex, &source.name));
            found.eq(stems.iter().copied().map(Some))
        };
        let mut patterns = [either.clone(), format!(r"{either}[^/\\]*{depth}$")].into_iter();
        let pattern = patterns.find(|pattern| Regex::new(pattern).is_ok_and(finds_stems))?;
        let names = listed(classes.iter().map(|name| name.to_string()), 3);
        let takes = listed(all.iter().map(|name| name.to_string()), 8);
        let remedy = message!(
            "pass {} '{pattern}' if they are takes, or {} if each is a class",
            Setting::LABEL_FROM,
            Setting::LABEL.set_to(self.word())
        );
        Some(DataError::new(format!("{names} may be classes, or takes of {takes}"), remedy))
    }

    /// `old/nod.csv` and `new/nod.csv` may well be of one class.
    fn repeats(self, sources: &[Source]) -> Option<DataError> {
        let mut folders = BTreeMap::<&str, BTreeSet<&str>>::new();
        for source in sources {
            folders.entry(&source.stem).or_default().insert(&source.folder);
        }
        // A name with a digit in it is likelier to be of a take or a person.
        let is_repeated = |(name, folders): &(&&str, &BTreeSet<_>)| {
            folders.len() > 1 && !name.contains(|c: char| c.is_ascii_digit())
        };
        let repeated = folders.iter().filter(is_repeated).count();
        let is_likely =
            repeated > 1 && 2 * repeated > folders.len() && !Self::File.is_serial(sources);
        let names = listed(folders.keys().map(|name| name.to_string()), 3);
        let [file, folder] =
            [Self::File, Self::Folder].map(|part| Setting::LABEL.set_to(part.word()));
        let cause =
            format!("the classes may be the folders, or the files that they all have ({names})");
        let remedy = message!("pass {} or {}", file, folder);
        (self == Self::Folder && is_likely).then(|| DataError::new(cause, remedy))
    }
}
