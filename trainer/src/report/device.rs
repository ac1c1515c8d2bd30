//! What the model takes on a device.

use super::html::{Page, bar, count, percent};
use crate::Description;

pub(super) fn bytes(page: &mut Page, about: &Description) {
    let row = |&(section, bytes): &(&str, usize)| {
        let (section, share) = (section.replace('_', " "), bytes as f64 / about.bytes as f64);
        let bytes = count(bytes as u64);
        format!("<td>{section}<td class=n>{bytes}<td class=n>{}{}", percent(share), bar(share))
    };
    let caption = format!(
        "{} basis vectors of {} coordinates, from {} features, with {}-bit coefficients.",
        about.rank, about.dimensions, about.features_used, about.coefficient_bits
    );
    page.section("Where the bytes go", &caption, |page| {
        let head = "<th>part<th class=n>bytes<th class=n>share<th>";
        page.table(head, about.sections.iter().map(row));
    });
}
