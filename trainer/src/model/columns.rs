//! A model's `schema` section: the training file's columns, as bytes. runtime/FORMAT.md specifies them.

use crate::data::{Fingerprint, LabelPlace, MAX_COLUMNS, Schema};

// The first byte. Bits 0 and 1 say how names are stored, bits 2 and 3 where the label was.
const FULL_NAMES: u8 = 1;
const SET_AND_ORDER: u8 = 2;
const SEQUENCE: u8 = 3;
const LABEL_FIRST: u8 = 1 << 2;
const LABEL_NONE: u8 = 2 << 2;
const LABEL_AT: u8 = 3 << 2;
const SKIP_FIRST: u8 = 1 << 4;
const SKIP_LIST: u8 = 1 << 5;
const EXACT: u8 = 1 << 6;
const ZERO_BASED: u8 = 1 << 7;
/// In the list of names, a byte from here up starts a numbered run.
const RUN: u8 = 0x80;
/// Longer names are kept as a fingerprint, which bounds what a damaged run can expand to.
const MAX_NAME: usize = 255;

impl Schema {
    /// The fullest encoding within `allowance` bytes, or the shortest when none is.
    pub fn to_bytes(&self, allowance: usize) -> Vec<u8> {
        if self.names.is_empty() {
            let print = self.fingerprint.as_ref().map(encode_fingerprint);
            return self.encode(print.unwrap_or_default());
        }
        let full = encode_names(&self.names).map(|bytes| (FULL_NAMES, bytes));
        let print = |reorder| encode_fingerprint(&Fingerprint::new(&self.names, reorder));
        let forms = full.into_iter().chain([print(true), print(false)]);
        let forms = Vec::from_iter(forms.map(|form| self.encode(form)));
        let fitting = forms.iter().find(|form| form.len() <= allowance);
        fitting.or(forms.iter().min_by_key(|form| form.len())).cloned().unwrap_or_default()
    }

    fn encode(&self, (mut flags, names): (u8, Vec<u8>)) -> Vec<u8> {
        let mut numbers = Vec::new();
        flags |= match self.label {
            LabelPlace::Last => 0,
            LabelPlace::At(0) => LABEL_FIRST,
            LabelPlace::Path => LABEL_NONE,
            LabelPlace::At(column) => {
                numbers.push(column);
                LABEL_AT
            }
        };
        flags |= match self.skipped[..] {
            [] => 0,
            [0] => SKIP_FIRST,
            _ => {
                numbers.push(self.skipped.len());
                numbers.extend(&self.skipped);
                SKIP_LIST
            }
        };
        flags |= if self.zero_based { ZERO_BASED } else { 0 };
        let mut bytes = if flags == 0 { Vec::new() } else { vec![flags] };
        for number in numbers {
            bytes = postcard::to_extend(&number, bytes).expect("a Vec takes any number");
        }
        bytes.extend(names);
        bytes
    }

    /// Reads what [`Schema::to_bytes`] wrote for a table of `columns` features.
    pub fn from_bytes(bytes: &[u8], columns: usize) -> Option<Self> {
        let Some((&flags, mut rest)) = bytes.split_first() else { return Some(Self::default()) };
        let mut number = || {
            let (number, after) = postcard::take_from_bytes::<u16>(rest).ok()?;
            rest = after;
            Some(usize::from(number))
        };
        let label = match flags & LABEL_AT {
            0 => LabelPlace::Last,
            LABEL_FIRST => LabelPlace::At(0),
            LABEL_NONE => LabelPlace::Path,
            _ => LabelPlace::At(number()?),
        };
        let skipped = match flags & (SKIP_FIRST | SKIP_LIST) {
            0 => Vec::new(),
            SKIP_FIRST => vec![0],
            SKIP_LIST => (0..number()?).map(|_| number()).collect::<Option<_>>()?,
            _ => return None,
        };
        let mut schema =
            Self { label, skipped, zero_based: flags & ZERO_BASED != 0, ..Self::default() };
        let (width, label) = schema.layout(columns.min(MAX_COLUMNS));
        let sound = columns <= MAX_COLUMNS
            && label.is_none_or(|label| label < width && !schema.skipped.contains(&label))
            && schema.skipped.is_sorted_by(|a, b| a < b)
            && schema.skipped.last().is_none_or(|&last| last < width);
        match (flags & SEQUENCE, rest) {
            _ if !sound => return None,
            (0, []) => {}
            (FULL_NAMES, _) => schema.names = decode_names(rest, columns)?,
            (form @ (SET_AND_ORDER | SEQUENCE), &[a, b, c, ref order @ ..])
                if order.len() <= if form == SEQUENCE { 0 } else { columns } =>
            {
                schema.fingerprint = Some(Fingerprint {
                    exact: flags & EXACT != 0,
                    hash: u32::from_le_bytes([a, b, c, 0]),
                    order: (form == SET_AND_ORDER).then(|| order.to_vec()),
                });
            }
            _ => return None,
        }
        Some(schema)
    }
}

fn encode_fingerprint(print: &Fingerprint) -> (u8, Vec<u8>) {
    let form = if print.order.is_some() { SET_AND_ORDER } else { SEQUENCE };
    let bytes =
        print.hash.to_le_bytes().into_iter().take(3).chain(print.order.iter().flatten().copied());
    (form | if print.exact { EXACT } else { 0 }, bytes.collect())
}

/// `name` with the number at its end raised by one: `x9` gives `x10`, and `ch01` gives `ch02`.
fn successor(name: &str) -> Option<String> {
    let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    Some(format!("{stem}{:01$}", digits.parse::<u32>().ok()?.checked_add(1)?, digits.len()))
}

fn encode_names(names: &[String]) -> Option<Vec<u8>> {
    let (mut bytes, mut previous, mut in_run) = (Vec::new(), "", false);
    for name in names {
        if name.len() > MAX_NAME {
            return None;
        }
        let follows = successor(previous).as_ref() == Some(name);
        match bytes.last_mut() {
            Some(run) if follows && in_run && *run < u8::MAX => *run += 1,
            _ if follows => bytes.push(RUN),
            _ => {
                let pairs = name.bytes().zip(previous.bytes()).take(usize::from(RUN) - 1);
                let shared = pairs.take_while(|(a, b)| a == b).count();
                bytes.extend([shared as u8, (name.len() - shared) as u8]);
                bytes.extend(&name.as_bytes()[shared..]);
            }
        }
        (previous, in_run) = (name, follows);
    }
    Some(bytes)
}

fn decode_names(mut bytes: &[u8], count: usize) -> Option<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    while names.len() < count {
        let first = *bytes.split_off_first()?;
        if first >= RUN {
            for _ in RUN..=first {
                names.push(successor(names.last()?)?);
            }
        } else {
            let shared =
                names.last().map_or("", String::as_str).as_bytes().get(..usize::from(first))?;
            let length = usize::from(*bytes.split_off_first()?);
            names.push(String::from_utf8([shared, bytes.split_off(..length)?].concat()).ok()?);
        }
    }
    (names.len() == count && bytes.is_empty()).then_some(names)
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand::seq::SliceRandom;

    use super::*;
    use crate::math::random::stream;

    fn schema(names: &[&str]) -> Schema {
        Schema { names: names.iter().map(|&name| name.into()).collect(), ..Schema::default() }
    }

    #[test]
    fn the_documented_examples_hold() {
        assert_eq!(Schema::default().to_bytes(0), [0u8; 0]);
        let mut imu = schema(&["ax", "ay", "ch1", "ch2", "ch3"]);
        (imu.label, imu.skipped) = (LabelPlace::Path, vec![0]);
        assert_eq!(imu.to_bytes(99), b"\x19\0\x02ax\x01\x01y\0\x03ch1\x81");
        assert_eq!(imu.to_bytes(9), [0x1A, 0x2B, 0xB5, 0x75]);
    }

    #[test]
    fn names_and_layout_survive() {
        let numbered: Vec<String> = (1..=256).map(|number| format!("x{number}")).collect();
        let mut wide = Schema { names: numbered, ..Schema::default() };
        assert_eq!(wide.to_bytes(42).len(), 7);
        wide.names.extend(["é", "è", "", "ch09", "ch10"].map(String::from));
        (wide.label, wide.skipped) = (LabelPlace::At(200), vec![3, 150]);
        assert_eq!(Schema::from_bytes(&wide.to_bytes(99), 261), Some(wide));
    }

    #[test]
    fn a_fingerprint_restores_any_order_and_misses_no_absent_column() {
        let mut random = stream(0, 0);
        for count in [2, 5, 24, 100] {
            let mut names: Vec<String> =
                (0..count).map(|index| format!("{index}th reading")).collect();
            names[1] = names[0].to_uppercase();
            names.shuffle(&mut random);
            let bytes = Schema { names: names.clone(), ..Schema::default() }.to_bytes(4 + count);
            let print = Schema::from_bytes(&bytes, count).unwrap().fingerprint.unwrap();
            let mut header = [&names[..], &["label".into()]].concat();
            header.shuffle(&mut random);
            let found = print.locate(&header, count, &[Vec::new()]).unwrap();
            assert!(found.iter().map(|&column| &header[column]).eq(&names));
            header.remove(found[0]);
            assert_eq!(print.locate(&header, count, &[Vec::new()]), None);
        }
    }

    #[test]
    fn without_room_for_the_order_reordered_columns_are_refused() {
        let mut names = schema(&["peak", "rms", "crest"]).names;
        let bytes = Schema { names: names.clone(), ..Schema::default() }.to_bytes(0);
        let print = Schema::from_bytes(&bytes, 3).unwrap().fingerprint.unwrap();
        assert_eq!((bytes.len(), print.locate(&names, 3, &[Vec::new()])), (4, Some(vec![0, 1, 2])));
        names.swap(0, 2);
        assert_eq!(print.locate(&names, 3, &[Vec::new()]), None);
    }

    #[test]
    fn any_bytes_are_refused_or_give_a_schema_that_can_be_written_again() {
        let mut random = stream(0, 0);
        for _ in 0..50_000 {
            let mut bytes = vec![random.random()];
            bytes.extend(
                (0..random.random_range(0..9))
                    .map(|_| [0, 1, 2, b'9', 0x80, 0xFF][random.random_range(0..6)]),
            );
            let columns = random.random_range(1..4);
            if let Some(schema) = Schema::from_bytes(&bytes, columns) {
                assert_eq!(Schema::from_bytes(&schema.to_bytes(usize::MAX), columns), Some(schema));
            }
        }
    }
}
