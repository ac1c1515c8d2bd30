//! The trainer's folders use only those before them, as `docs/architecture.md` draws them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

/// Modules on one line may not use each other. A folder's own files follow those listed inside it.
const LAYERS: &[&[&str]] = &[
    &["progress", "stop"],
    &["math"],
    &["testing"],
    &["data"],
    &["error", "setting"],
    &["windows", "score"],
    &["read"],
    &["fit::kernel", "fit::scale"],
    &["fit::basis"],
    &["fit::solve"],
    &["fit::machine", "fit::method"],
    &["fit::refine", "fit::normal"],
    &["fit"],
    &["front", "model"],
    &["encode"],
    &["budget"],
    &["job", "adapt"],
    &["search::compact", "search::paper", "search::anomaly"],
    &["search::events"],
    &["search"],
    &["params"],
    &["assess", "export", "verify"],
];

/// Errors and settings name each other, and the searches are built from the parts beside them.
const ALLOWED: &[(&str, &str)] = &[
    ("error", "setting"),
    ("setting", "error"),
    ("search::compact", "search"),
    ("search::paper", "search"),
    ("search::events", "search"),
    ("search::anomaly", "search"),
];

/// The listed module that holds `path`, and its layer.
fn layer(path: &str) -> (&'static str, usize) {
    let listed =
        (0..).zip(LAYERS).flat_map(|(index, names)| names.iter().map(move |n| (*n, index)));
    let holding = listed.filter(|(name, _)| format!("{path}::").starts_with(&format!("{name}::")));
    holding.max_by_key(|(name, _)| name.len()).unwrap_or_else(|| panic!("{path} has no layer"))
}

/// The paths in the tree at the start of `text`, such as `a::{b, c::d}`, and the text after it.
fn paths(text: &str) -> (Vec<String>, &str) {
    let end = text.find(|c: char| !(c.is_alphanumeric() || "_:".contains(c))).unwrap_or(text.len());
    let (stem, rest) = text.split_at(end);
    let Some(mut rest) = rest.strip_prefix('{').filter(|_| stem.ends_with("::")) else {
        return (vec![stem.into()], rest);
    };
    let mut all = Vec::new();
    while !rest.trim_start().starts_with('}') {
        let (inner, after) = paths(rest.trim_start());
        all.extend(inner.iter().map(|path| format!("{stem}{path}")));
        rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
    }
    (all, &rest.trim_start()[1..])
}

/// What the code of `module` names through `crate` or `super`, as paths from the crate's root.
fn mentions(module: &str, code: &str) -> Vec<String> {
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let trees = starts.filter(|(at, _)| !code[..*at].ends_with("::"));
    let absolute = |path: String| {
        let mut parts: Vec<&str> = module.split("::").collect();
        for part in path.split("::") {
            match part {
                "crate" => parts.clear(),
                "super" => _ = parts.pop(),
                part => parts.push(part),
            }
        }
        parts.join("::")
    };
    trees.flat_map(|(at, _)| paths(&code[at..]).0).map(absolute).collect()
}

/// Each module's code, without its comments and its unit tests.
fn sources(folder: &Path, module: &str, all: &mut Vec<(String, String)>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let inner = match path.file_stem().unwrap().to_str().unwrap() {
            "cli" | "main" | "tests" => continue,
            "lib" | "mod" => module.into(),
            name => format!("{module}::{name}").trim_start_matches("::").to_owned(),
        };
        if path.is_dir() {
            sources(&path, &inner, all);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            all.push((inner, code.join("\n")));
        }
    }
}

/// The uses that point backwards. A re-export is no use, and is followed to where it leads.
fn backward_uses(sources: &[(String, String)]) -> Vec<String> {
    let mut exports = HashMap::new();
    for (module, code) in sources {
        let prefix = if module.is_empty() { String::new() } else { format!("{module}::") };
        for path in code.split("\npub use ").skip(1).flat_map(|tree| paths(tree).0) {
            let origin = path.strip_prefix("crate::").map_or(format!("{prefix}{path}"), Into::into);
            exports.insert(format!("{prefix}{}", path.rsplit("::").next().unwrap()), origin);
        }
    }
    let mut found = Vec::new();
    for (module, code) in sources.iter().filter(|(module, _)| !module.is_empty()) {
        for mut path in mentions(module, &code.replace("pub use crate::", "")) {
            while let Some((name, origin)) = exports
                .iter()
                .find(|(name, _)| format!("{path}::").starts_with(&format!("{name}::")))
                && !origin.starts_with(&format!("{name}::"))
            {
                path = path.replacen(name, origin, 1);
            }
            let ((user, own), (used, other)) = (layer(module), layer(&path));
            if user != used && other >= own && !ALLOWED.contains(&(user, used)) {
                found.push(format!("{module} uses {path}"));
            }
        }
    }
    found
}

fn trainer() -> Vec<(String, String)> {
    let mut all = Vec::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut all);
    all
}

#[test]
fn no_module_uses_a_later_one() {
    assert_eq!(backward_uses(&trainer()), [""; 0]);
}

#[test]
fn a_backward_use_is_found_however_it_is_spelled() {
    let mut sources = trainer();
    for (module, code) in [
        ("fit::scale", "use crate::{Error, Params};"),
        ("front::pool", "fn f(model: &crate::Model) {}"),
        ("search::fit", "use crate::assess::eval;"),
        ("budget::steps", "use crate::{math::{dot, View}, verify::Device};"),
        ("search::paper::plan", "use super::super::compact;"),
        ("data::dataset", "use super::ReadOptions;"),
    ] {
        sources.push((module.into(), code.into()));
        assert_eq!(backward_uses(&sources).len(), 1, "{code}");
        sources.pop();
    }
}
