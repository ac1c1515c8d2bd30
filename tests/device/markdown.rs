//! The fenced blocks of the manual's pages.

use std::fs;

use crate::support::fixture;

pub struct Block {
    /// What follows the opening fence, such as `sh no-run`.
    pub info: String,
    pub text: String,
}

/// Each page's path from the root of the checkout.
pub fn pages() -> Vec<String> {
    let names = fixture("../docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let docs = names.map(|name| format!("docs/{}", name.display()));
    let readmes = ["README.md", "python/README.md", "runtime/README.md"].map(String::from);
    docs.filter(|path| path.ends_with(".md")).chain(readmes).collect()
}

pub fn blocks(page: &str) -> Vec<Block> {
    let page = fs::read_to_string(fixture("..").join(page)).unwrap();
    let block = |fenced: &str| {
        let (info, text) = fenced.split_once('\n').unwrap();
        Block { info: info.into(), text: text.into() }
    };
    page.split("```").skip(1).step_by(2).map(block).collect()
}
