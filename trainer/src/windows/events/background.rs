//! Which label means that nothing happens.

use crate::data::{DataError, MAX_CLASSES, Result, UNLABELLED, classes};
use crate::diagnostic::text::{listed, quoted};
use crate::diagnostic::{Setting, message};

pub const USUAL: &str = "none";

/// Returns the background's class, which unlabelled rows join. If no row has its name, it is added:
/// for those rows, or where the samples `are_cut` into captures and need have no background.
pub fn settle(
    names: &mut Vec<String>,
    labels: &mut [u16],
    wanted: Option<&str>,
    are_cut: bool,
) -> Result<usize> {
    let name = wanted.unwrap_or(USUAL).trim();
    let background = match classes::find(names, name) {
        Some(class) => class,
        None if names.len() >= MAX_CLASSES => return Err(classes::too_many()),
        None if !name.is_empty() && (are_cut || labels.contains(&UNLABELLED)) => {
            let before = names.clone();
            names.push(name.into());
            classes::sort(names);
            let place = |name: &str| names.iter().take_while(|own| *own != name).count();
            let moved: Vec<u16> = before.iter().map(|name| place(name) as u16).collect();
            let labelled = labels.iter_mut().filter(|label| **label != UNLABELLED);
            labelled.for_each(|label| *label = moved[usize::from(*label)]);
            place(name)
        }
        None => {
            let (name, all) = (quoted(name), listed(names.iter().map(|name| quoted(name)), 20));
            return Err(DataError::new(
                format!("no row has the label {name} for the background; the labels are {all}"),
                message!("pass the one that means nothing happens as {}", Setting::BACKGROUND),
            ));
        }
    };
    label_rest(labels, background);
    Ok(background)
}

/// Rows that have no label are background.
pub fn label_rest(labels: &mut [u16], background: usize) {
    let rest = labels.iter_mut().filter(|label| **label == UNLABELLED);
    rest.for_each(|label| *label = background as u16);
}
