//! A page gets passed around, so it leaves out the folders that all its files share.

use std::path::is_separator;

#[derive(Clone, Debug, Default)]
pub(super) struct CommonFolder(String);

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
        let pieces = text
            .split_inclusive([' ', '('])
            .scan(0, |at, piece| Some(std::mem::replace(at, *at + piece.len())));
        let starts = pieces.filter(|&at| !self.0.is_empty() && text[at..].starts_with(&self.0));
        let (mut kept, mut from) = (String::new(), 0);
        for start in starts {
            if start >= from {
                kept += &text[from..start];
                from = start + self.0.len();
            }
        }
        kept + &text[from..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_at_the_start_of_a_path_go() {
        let shared = CommonFolder::of(["/home/a b/day1/x.csv", "/home/a b/day2/x.csv"].into_iter());
        assert_eq!(
            shared.removed_from("(/home/a b/day1/x.csv, /home/a b/day2)"),
            "(day1/x.csv, day2)"
        );
        assert_eq!(
            CommonFolder::of(["a/a/x", "a/b"].into_iter()).removed_from("a/a/x data/y"),
            "a/x data/y"
        );
        assert_eq!(CommonFolder::of(["/x", "/y"].into_iter()).removed_from("/x"), "/x");
    }
}
