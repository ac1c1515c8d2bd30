//! Source code from templates that stay readable as source code.
//!
//! `$key$` stands for a value. Lines between `@if a|!b`, an optional `@else` and `@end` are kept or
//! dropped. Values are never scanned again, so users' text in them stays text.

use std::collections::HashMap;
use std::fmt::Display;

#[derive(Default)]
pub(super) struct Template {
    flags: HashMap<&'static str, bool>,
    values: HashMap<&'static str, String>,
}

impl Template {
    pub fn flag(&mut self, key: &'static str, on: bool) -> &mut Self {
        self.flags.insert(key, on);
        self
    }

    pub fn set(&mut self, key: &'static str, value: impl Display) -> &mut Self {
        self.values.insert(key, value.to_string());
        self
    }

    /// Panics on a key that was never given, which is a mistake in the template.
    pub fn render(&self, source: &str) -> String {
        let (mut text, mut open) = (String::new(), Vec::new());
        for line in source.lines() {
            let kept = !open.contains(&false);
            if let Some(condition) = line.strip_prefix("@if ") {
                open.push(kept && condition.split('|').any(|term| self.holds(term)));
            } else if line == "@else" {
                *open.last_mut().expect("@else follows @if") ^= true;
            } else if line == "@end" {
                open.pop();
            } else if kept {
                self.fill(line, &mut text);
            }
        }
        text.truncate(text.trim_end().len());
        text
    }

    fn holds(&self, term: &str) -> bool {
        term.strip_prefix('!').map_or_else(|| self.flags[term], |key| !self.flags[key])
    }

    fn fill(&self, line: &str, text: &mut String) {
        for (position, piece) in line.split('$').enumerate() {
            *text += match piece {
                _ if position % 2 == 0 => piece,
                "version" => env!("CARGO_PKG_VERSION"),
                key => &self.values[key],
            };
        }
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_not_scanned() {
        let mut template = Template::default();
        template.flag("on", true).set("name", "model_$name$\n@end");
        let source = "@if !on\n@if unset\nx\n@else\ny\n@end\n@else\nmodel_f($name$)\n@end\n";
        assert_eq!(template.render(source), "model_f(model_$name$\n@end)");
    }
}
