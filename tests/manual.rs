//! The pages' links and the manual's length. `device/pages.rs` runs their commands.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::fixture;

/// The Markdown files under a folder, but for what a build or an installer put there.
fn pages(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.file_name().unwrap().to_str().unwrap() {
        "target" | "node_modules" => vec![],
        name if name.starts_with('.') => vec![],
        name if name.ends_with(".md") => vec![path],
        _ if path.is_dir() => pages(&path),
        _ => vec![],
    };
    folder.read_dir().unwrap().flat_map(|entry| within(entry.unwrap().path())).collect()
}

/// A page without its fenced blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "").replace(' ', "-")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages(&fixture("..")) {
        for link in prose(&page).split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let leads = || anchor.is_empty() || anchors(&target).iter().any(|each| each == anchor);
            if !(link.contains("://") || target.exists() && leads()) {
                broken.push(format!("{}: {link}", page.display()));
            }
            links += 1;
        }
    }
    assert!(links > 100 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_manual_is_under_twenty_thousand_words() {
    let manual = pages(&fixture("../docs")).into_iter().chain([fixture("../README.md")]);
    let count = |page| fs::read_to_string(page).unwrap().split_whitespace().count();
    let words: usize = manual.map(count).sum();
    assert!((5_000..20_000).contains(&words), "{words}");
}
