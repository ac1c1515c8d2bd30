//! Identifiers from users' text.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use heck::ToSnakeCase;

use crate::diagnostic::Setting;
use crate::error::Error;
use crate::model::Model;

/// The longest run of words kept in an identifier.
const MAX_WORDS_LEN: usize = 48;

/// What a C header's functions begin with: an ASCII letter, then letters, digits and underscores.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(String);

impl Name {
    /// The name nearest to any text, such as a file's: `Pump 2.v1` gives `pump_2_v1`.
    pub fn nearest(text: &str) -> Self {
        let words = deunicode::deunicode(text).to_snake_case();
        words.parse().unwrap_or_else(|_| Self(format!("model {words}").to_snake_case()))
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Ok(Self(text.into()));
        }
        let problem = "must be a letter followed by letters, digits and underscores";
        Err(Setting::NAME.refused(problem))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The names of the readings in a row or a sample. Empty if the model does not hold them.
pub(super) fn columns(model: &Model) -> Vec<String> {
    model.expected().schema.names
}

/// A different identifier for each text, none of them `reserved`. `spell` gets ASCII words.
pub(super) fn identifiers(
    texts: &[String],
    reserved: &[&str],
    spell: impl Fn(&str) -> String,
) -> Vec<String> {
    let wanted: Vec<String> = texts.iter().map(|text| spell(&words(text))).collect();
    // A numbered spelling must not take the one that a later text has by right.
    let natural: HashSet<&String> = wanted.iter().collect();
    let mut taken: HashSet<String> = reserved.iter().map(|&word| word.into()).collect();
    let unique = |(position, wanted): (usize, &String)| {
        let numbered = (position..).map(|number| format!("{wanted}_{number}"));
        let mut spellings =
            [wanted.clone()].into_iter().chain(numbered.filter(|name| !natural.contains(name)));
        spellings.find(|name| taken.insert(name.clone())).expect("numbers do not run out")
    };
    wanted.iter().enumerate().map(unique).collect()
}

/// At least one word. The sign of a number is one, since -1 and 1 are common labels.
fn words(text: &str) -> String {
    let negative = text.starts_with('-') && text.parse::<f64>().is_ok();
    let ascii = deunicode::deunicode(text).replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    match ascii.trim() {
        "" => "unnamed".into(),
        words if negative => format!("minus {words}"),
        words => words.chars().take(MAX_WORDS_LEN).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_texts_get_their_positions() {
        let texts = ["a b", "A-B", "a_b_1", "Größe", "-1", "1", "*/", "self"].map(String::from);
        assert_eq!(
            identifiers(&texts, &["self"], |words| words.to_snake_case()),
            ["a_b", "a_b_2", "a_b_1", "grosse", "minus_1", "1", "unnamed", "self_7"]
        );
    }

    #[test]
    fn any_file_name_gives_a_name() {
        let names = ["Pump 2.v1", "3d", "...", "é"].map(|text| Name::nearest(text).0);
        assert_eq!(names, ["pump_2_v1", "model_3d", "model", "e"]);
    }
}
