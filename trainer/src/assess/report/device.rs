//! What the model takes on a device.

use super::html::{Page, bar, count, percent};
use crate::budget::{Board, Estimate};
use crate::{Description, Model, budget};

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

pub(super) fn cores(page: &mut Page, model: &Model) {
    let row = |board: Board| {
        let Estimate { flash_bytes, ram_bytes, instructions, .. } = budget::estimate(model, board);
        let [flash, ram] = [flash_bytes, ram_bytes].map(|bytes| count(bytes as u64));
        let (core, instructions) = (board.core(), count(instructions));
        format!("<td>{core}<td class=n>{flash} B<td class=n>{ram} B<td class=n>{instructions}")
    };
    let caption = "Estimates for the Rust runtime. Flash holds its code and the model, and RAM \
        includes the stack. Instructions are for one answer, and are not cycles.";
    page.section("Cost on each core", caption, |page| {
        let head = "<th>core<th class=n>flash<th class=n>RAM<th class=n>instructions";
        page.table(head, Board::ALL.into_iter().map(row));
    });
}
