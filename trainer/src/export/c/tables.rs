//! A model's arrays as C constants.

const LINE_WIDTH: usize = 100;

/// A type that a table can hold.
pub(super) trait Element: Sized {
    const C_TYPE: &str;
    fn from_le(bytes: &[u8]) -> Self;
    fn literal(self) -> String;
}

macro_rules! element {
    ($type:ty, $c_type:literal, $literal:expr) => {
        impl Element for $type {
            const C_TYPE: &str = $c_type;

            fn from_le(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("one element's bytes"))
            }

            fn literal(self) -> String {
                $literal(self)
            }
        }
    };
}

element!(u8, "uint8_t", |value: u8| value.to_string());
element!(i8, "int8_t", |value: i8| value.to_string());
element!(i16, "int16_t", |value: i16| value.to_string());
// C has no negative literals, and 2³¹ does not fit the type.
element!(i32, "int32_t", |value: i32| match value {
    i32::MIN => format!("{} - 1", value + 1),
    _ => value.to_string(),
});
element!(u32, "uint32_t", |value: u32| format!("{value:#010x}"));

/// Definitions, as template text.
#[derive(Default)]
pub(super) struct Tables {
    definitions: Vec<String>,
    bytes: usize,
}

impl Tables {
    /// Adds a table, unless it is empty.
    pub fn add<T: Element>(&mut self, name: &str, values: impl Iterator<Item = T>) {
        let (mut body, mut count, mut column) = (String::new(), 0, LINE_WIDTH);
        for literal in values.map(T::literal) {
            if column + literal.len() + 2 > LINE_WIDTH {
                body += "\n   ";
                column = 3;
            }
            body.extend([" ", &literal, ","]);
            (count, column) = (count + 1, column + literal.len() + 2);
        }
        if count > 0 {
            self.definitions.push(format!(
                "static const {} model_tt_{name}[{count}] MODEL_TT_FLASH = {{{body}\n}};",
                T::C_TYPE
            ));
            self.bytes += count * size_of::<T>();
        }
    }

    /// Adds a table from its little-endian bytes, and returns its C type.
    pub fn add_stored<T: Element>(&mut self, name: &str, bytes: &[u8]) -> &'static str {
        self.add(name, bytes.chunks_exact(size_of::<T>()).map(T::from_le));
        T::C_TYPE
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn source(&self) -> String {
        self.definitions.join("\n")
    }
}
