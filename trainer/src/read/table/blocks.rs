//! A stream of bytes as blocks of whole lines, which can be parsed independently.

use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::sync::LazyLock;

use anstyle_parse::state::{Action, State, state_change};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr, memrchr2};
use regex::Regex;

use super::quotes;
use crate::data::{DataError, MAX_LINE, Result};

/// Fixed, so that nothing read depends on the number of threads.
const BLOCK: usize = 1 << 20;
/// Stands for a line that was joined to the one above, so that later lines keep their numbers.
const JOINED: &str = "\u{c}";

pub(crate) type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// Whole lines, ended by `\n` (except, perhaps, the file's last).
#[derive(Default)]
pub(crate) struct Block {
    pub text: String,
    first_line: u64,
    /// Whether the input paused here, so that the next block may be long in coming.
    pub is_latest: bool,
}

impl Block {
    /// Each line with its number, without a serial monitor's stamp.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        self.stamped_lines().map(|(number, (_, line))| (number, line))
    }

    /// Each line's number, its stamp and the rest of it.
    pub fn stamped_lines(&self) -> impl Iterator<Item = (u64, (&str, &str))> {
        (self.first_line..)
            .zip(self.text.split_terminator('\n'))
            .filter(|(_, line)| *line != JOINED)
            .map(|(number, line)| (number, split_stamp(line)))
    }

    /// The same block with each line changed, but not its stamp.
    pub fn map_lines(&self, change: impl Fn(&str) -> Option<String>) -> Self {
        let changed = self
            .text
            .split('\n')
            .map(split_stamp)
            .map(|(stamp, line)| stamp.to_owned() + change(line).as_deref().unwrap_or(line));
        Self { text: Vec::from_iter(changed).join("\n"), ..*self }
    }

    /// The number of the file's last line if that has no ending, as when a capture is cut off.
    pub fn open_line(&self) -> Option<u64> {
        (!self.text.ends_with('\n')).then(|| self.first_line + line_ends(&self.text))
    }
}

fn line_ends(text: &str) -> u64 {
    memchr_iter(b'\n', text.as_bytes()).count() as u64
}

/// A serial monitor's time of arrival, as in `12:00:01.143 -> ` or `[12:00:01.143] `, and what the board sent.
fn split_stamp(line: &str) -> (&str, &str) {
    static STAMP: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"(?:[\d/.-]+[ T])?\d\d:\d\d:\d\d(?:[.,:]\d+)?";
        Regex::new(&format!(r"^(?:\[{time}\](?: ?-?>| |$)|{time} ?-?>) *")).expect("it is valid")
    });
    // Most lines are spared the pattern.
    let may_have_one = line.as_bytes().iter().take(16).any(|&byte| byte == b':');
    line.split_at(may_have_one.then(|| STAMP.find(line)).flatten().map_or(0, |stamp| stamp.end()))
}

/// Decodes a stream and cuts it into blocks.
pub(crate) struct Blocks<'a> {
    input: Bytes<'a>,
    /// What follows the last block's final line.
    rest: Vec<u8>,
    next_line: u64,
}

impl<'a> Blocks<'a> {
    pub fn new(input: Bytes<'a>) -> Result<Self> {
        Ok(Self { input: Box::new(as_utf8(input)?), rest: Vec::new(), next_line: 1 })
    }

    pub fn next(&mut self) -> Result<Option<Block>> {
        let mut bytes = std::mem::take(&mut self.rest);
        let mut stop;
        loop {
            stop = fill(&mut self.input, &mut bytes)?;
            if memchr(0, &bytes).is_some() {
                let remedy =
                    "save it as CSV (a spreadsheet's own format or an archive is not read)";
                return Err(DataError::new("this is a binary file, not text", remedy));
            }
            let end = match stop {
                ReadEnd::End => break,
                ReadEnd::Pause => {
                    memrchr(b'\n', &bytes).or(memrchr(b'\r', &bytes)).map(|at| at + 1)
                }
                ReadEnd::Full => last_line_end(&bytes),
            };
            if let Some(end) = end {
                self.rest = bytes.split_off(end);
                break;
            }
            if bytes.len() > MAX_LINE + quotes::REACH {
                return Err(too_long().at_line(self.next_line));
            }
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        let mut text = String::from_utf8(bytes).expect("the decoder writes UTF-8");
        let has = |byte: u8, text: &str| memchr(byte, text.as_bytes()).is_some();
        if has(b'\r', &text) {
            text = with_plain_endings(&text);
        }
        if has(0x1B, &text) {
            strip_colour_codes(&mut text);
        }
        if has(b'"', &text) {
            text = join_quoted_lines(&text);
        }
        let block = Block { text, first_line: self.next_line, is_latest: stop == ReadEnd::Pause };
        self.next_line += line_ends(&block.text);
        Ok(Some(block))
    }
}

/// Decodes a stream by its byte-order mark, or else as what its first block most looks like.
fn as_utf8(mut input: impl Read) -> Result<impl Read> {
    let (mut head, mut detector) = (Vec::new(), chardetng::EncodingDetector::new());
    let mut stop = ReadEnd::Pause;
    // The decoder cannot pause while it looks for a mark.
    while stop == ReadEnd::Pause && head.len() < 3 {
        stop = fill(&mut input, &mut head)?;
    }
    detector.feed(&head, stop == ReadEnd::End);
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(detector.guess(None, true)))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(Pause(stop == ReadEnd::Pause)).chain(input));
    // Asked for under four bytes at the very end, the decoder gives only part of a character.
    Ok(BufReader::new(decoder))
}

pub(crate) fn too_long() -> DataError {
    let cause = format!("the line is longer than the limit of {MAX_LINE} bytes");
    DataError::new(cause, "put each row on a line of its own")
}

/// Why reading stopped.
#[derive(Clone, Copy, PartialEq)]
enum ReadEnd {
    Full,
    /// A [`Live`](super::live::Live) input has no more for now.
    Pause,
    End,
}

/// Repeats a pause that came while the encoding was being found.
struct Pause(bool);

impl Read for Pause {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        if std::mem::take(&mut self.0) { Err(ErrorKind::WouldBlock.into()) } else { Ok(0) }
    }
}

/// Appends up to a block's worth of bytes.
fn fill(input: &mut impl Read, bytes: &mut Vec<u8>) -> Result<ReadEnd> {
    match input.take(BLOCK as u64).read_to_end(bytes) {
        Ok(BLOCK) => Ok(ReadEnd::Full),
        Ok(_) => Ok(ReadEnd::End),
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(ReadEnd::Pause),
        Err(error) => Err(DataError::io(&error)),
    }
}

/// The length of the line ending that `bytes` starts with. `\r\r\n` is what Windows makes of a
/// serial port's `\r\n`.
fn ending_len(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    }
}

fn with_plain_endings(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some(end) = memchr(b'\r', text.as_bytes()) {
        plain.extend([&text[..end], "\n"]);
        text = &text[end + ending_len(&text.as_bytes()[end..])..];
    }
    plain + text
}

/// Keeps what a terminal would show. White space ends a code, so that one which was cut off takes
/// nothing from the next line.
pub(crate) fn strip_colour_codes(text: &mut String) {
    let mut state = State::Ground;
    text.retain(|c| {
        let (next, action) = state_change(state, c.encode_utf8(&mut [0; 4]).as_bytes()[0]);
        let shown = match action {
            Action::Print => !c.is_ascii_control(),
            Action::BeginUtf8 => true,
            Action::Execute => c.is_ascii_whitespace(),
            _ => false,
        };
        state = match next {
            _ if shown => State::Ground,
            State::Anywhere => state,
            next => next,
        };
        shown
    });
}

/// Where to cut: after a line ending that is complete and not inside quotes.
fn last_line_end(bytes: &[u8]) -> Option<usize> {
    // The bytes held back show the rest of a `\r\n`, and any quote that closes a cell.
    let mut end = memrchr2(b'\n', b'\r', &bytes[..bytes.len().checked_sub(quotes::REACH)?])?;
    if let Some((_, close)) = quotes::spans(bytes).find(|&(open, close)| open < end && end < close)
    {
        end = memchr::memchr2(b'\n', b'\r', &bytes[close..]).map_or(end, |at| close + at);
    }
    Some(end + ending_len(&bytes[end..]))
}

/// Turns line breaks inside quoted cells into spaces.
fn join_quoted_lines(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut cells = quotes::spans(text.as_bytes()).peekable();
    let (mut end, mut owed) = (0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        while cells.next_if(|&(_, close)| close < end).is_some() {}
        if cells.peek().is_some_and(|&(open, _)| open < end) {
            joined.extend([line.trim_end_matches('\n'), " "]);
            owed += 1;
        } else {
            joined.push_str(line);
            if line.ends_with('\n') {
                (0..std::mem::take(&mut owed)).for_each(|_| joined.extend([JOINED, "\n"]));
            }
        }
    }
    joined
}
