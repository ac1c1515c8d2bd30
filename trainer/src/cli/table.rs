//! Columns of text that line up on a terminal.

use unicode_width::UnicodeWidthStr;

use crate::diagnostic::text::printable;

/// A wider cell pushes the rest of its own row to the right, and no other.
const MAX_WIDTH: usize = 64;

/// The side that a column's cells keep to, and its least width.
#[derive(Clone, Copy)]
pub enum Column {
    Left(usize),
    Right(usize),
}

/// A line for each row, with a space between cells. Rows may stop short of the last column.
pub fn table(columns: &[Column], rows: &[Vec<String>]) -> Vec<String> {
    // A cell is measured as it will be printed.
    let measure = |cell: &String| printable(cell).width();
    let width = |(at, &(Column::Left(least) | Column::Right(least))): (usize, &Column)| {
        let widths = rows.iter().filter_map(|row| row.get(at)).map(measure);
        widths.filter(|&width| width <= MAX_WIDTH).fold(least, usize::max)
    };
    let widths = Vec::from_iter(columns.iter().enumerate().map(width));
    let padded = |(at, cell): (usize, &String)| {
        let padding = " ".repeat(widths[at].saturating_sub(measure(cell)));
        match columns[at] {
            Column::Left(_) => format!("{cell}{padding}"),
            Column::Right(_) => format!("{padding}{cell}"),
        }
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(padded)).join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_combining_characters_line_up() {
        let rows = [
            ["walk", "7"],
            ["走る", "12"],
            ["cafe\u{301}", "345"],
            ["a\u{202e}", "6"],
            ["走り回る", "0"],
        ];
        let rows = rows.map(|row| row.map(String::from).to_vec());
        assert_eq!(
            table(&[Column::Left(0), Column::Right(4)], &rows),
            [
                "walk        7",
                "走る       12",
                "cafe\u{301}      345",
                "a\u{202e}          6",
                "走り回る    0"
            ]
        );
    }
}
