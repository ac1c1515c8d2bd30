//! Keeping a few classes, and making one of all the others.

use crate::data::{DataError, Result, Target, UNLABELLED, classes};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Setting, message};
use crate::read::ReadOptions;
use crate::settings::TaskKind;
use crate::windows::events::background;

const OTHER: &str = "other";

pub(super) fn class(target: &Target, name: &str) -> Option<u16> {
    let Target::Classes { names, .. } = target else { return None };
    classes::find(names, name.trim()).map(|class| class as u16)
}

/// Gives every class that the options do not ask for one label, and returns that.
pub(super) fn merge_others<'a>(
    target: &mut Target,
    options: &'a ReadOptions,
) -> Result<Option<&'a str>> {
    let wanted = &options.windows;
    if wanted.only.is_empty() {
        return Ok(None);
    }
    let kept = Vec::from_iter(wanted.only.iter().map(|name| class(target, name)));
    let Target::Classes { names, labels } = target else {
        let remedy = message!("leave out {}", Setting::ONLY);
        return Err(DataError::new("this task has no classes to choose from", remedy));
    };
    if let Some(lost) = kept.iter().position(Option::is_none) {
        let (name, all) =
            (quoted(&wanted.only[lost]), listed(names.iter().map(|name| quoted(name)), 20));
        let remedy = message!("give {} some of those, with commas between them", Setting::ONLY);
        return Err(DataError::new(
            format!("no row has the label {name}; the labels are {all}"),
            remedy,
        ));
    }
    let usual = match options.task {
        TaskKind::Events => wanted.background.as_deref().unwrap_or(background::USUAL).trim(),
        _ => OTHER,
    };
    let other = classes::find(names, usual).map_or(usual, |class| &names[class]);
    let renamed = |(name, at): (&String, u16)| {
        if kept.contains(&Some(at)) { name.clone() } else { other.to_owned() }
    };
    let renamed = Vec::from_iter(names.iter().zip(0..).map(renamed));
    names.clone_from(&renamed);
    classes::sort(names);
    names.dedup();
    let place = |name: &String| names.iter().take_while(|own| *own != name).count() as u16;
    let moved = Vec::from_iter(renamed.iter().map(place));
    let labelled = labels.iter_mut().filter(|label| **label != UNLABELLED);
    labelled.for_each(|label| *label = moved[usize::from(*label)]);
    Ok(Some(usual))
}
