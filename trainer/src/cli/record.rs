//! `tinytwin record`

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{note, print, quoted};
use super::verify::{DEFAULT_BAUD, seconds};
use crate::data::MAX_LINE;
use crate::diagnostic::text::counted;
use crate::read::table::serial::{SerialLine, SerialLineFilter};
use crate::verify::serial::open_port;

/// The lines that are shown, of those that are not saved.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "It saves each row as it comes, in a new file such as nod.1.csv, until you press Ctrl-C.

Examples:
  tinytwin record --port /dev/ttyACM0 nod -o recordings
  tinytwin record --port COM3 idle --seconds 60"
)]
pub struct Args {
    /// What is being recorded, which starts the file's name
    #[arg(value_parser = class)]
    class: String,
    /// The board's serial port
    #[arg(long)]
    port: String,
    /// The port's speed
    #[arg(long, default_value_t = DEFAULT_BAUD, value_parser = clap::value_parser!(u32).range(1..))]
    baud: u32,
    /// The folder to save in
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    output: PathBuf,
    /// Stop after this long
    #[arg(long, value_parser = seconds)]
    seconds: Option<Duration>,
    /// Stop after this many rows
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rows: Option<u64>,
}

fn class(text: &str) -> Result<String, &'static str> {
    let is_reserved = |c: char| c.is_control() || r#"./\:*?"<>|"#.contains(c);
    match text.trim() {
        name if name.is_empty() || name.contains(is_reserved) || name.starts_with('~') => {
            Err("a class starts a file's name, so leave out dots, slashes and the like")
        }
        name => Ok(name.into()),
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Saves rows in a file, which is made when there is something to put in it.
struct Recorder<'a> {
    args: &'a Args,
    file: Option<(PathBuf, File)>,
    rows: u64,
    others: usize,
    /// When the first rows came, and how many they were. The rate is measured from there to `latest`.
    first: Option<(Instant, u64)>,
    latest: Instant,
    status: ProgressBar,
}

impl Recorder<'_> {
    /// Nothing is buffered, and each write is of whole lines, so the program may end at any moment.
    fn save(&mut self, lines: Vec<SerialLine>) -> anyhow::Result<()> {
        let (mut text, mut before) = (String::new(), self.rows);
        for line in lines {
            match line {
                _ if self.is_full() => break,
                SerialLine::Row(row) => (text, self.rows) = (text + &row + "\n", self.rows + 1),
                SerialLine::Layout(line) => text = text + &line + "\n",
                SerialLine::Restart => {
                    let dropped = counted(self.rows as usize, "row");
                    self.note(format!("not saved after all: the first {dropped}, of another form"));
                    (text, self.rows, self.first, before) = (String::new(), 0, None, 0);
                    if let Some((path, file)) = &mut self.file {
                        let emptied = file.set_len(0).and_then(|()| file.rewind());
                        emptied.with_context(|| cannot_write(path))?;
                    }
                }
                SerialLine::Other(line) => {
                    self.others += 1;
                    if self.others <= MOST_SHOWN {
                        let line = crate::diagnostic::text::quoted(&line.replace('\t', " "));
                        self.note(format!("not saved: {line}"));
                    }
                }
            }
        }
        if !text.is_empty() {
            let (path, file) = match self.file.take() {
                Some(open) => open,
                None => self.create()?,
            };
            (&file).write_all(text.as_bytes()).with_context(|| cannot_write(&path))?;
            self.file = Some((path, file));
        }
        if self.rows > before {
            self.latest = Instant::now();
            self.first.get_or_insert((self.latest, self.rows));
            self.status.set_message(self.tally());
        }
        Ok(())
    }

    fn create(&self) -> anyhow::Result<(PathBuf, File)> {
        for number in 1.. {
            let path = self.args.output.join(format!("{}.{number}.csv", self.args.class));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => {
                    let file = made.with_context(|| cannot_write(&path))?;
                    self.note(format!("Saving to {}; Ctrl-C stops", path.display()));
                    return Ok((path, file));
                }
            }
        }
        unreachable!("a folder cannot hold every number")
    }

    fn note(&self, line: String) {
        self.status.suspend(|| note(line));
    }

    fn is_full(&self) -> bool {
        self.args.rows.is_some_and(|most| self.rows >= most)
    }

    fn tally(&self) -> String {
        let rate = self.first.filter(|first| self.latest > first.0).map(|(start, rows)| {
            let rate = (self.rows - rows) as f64 / (self.latest - start).as_secs_f64();
            format!(", {rate:.1} a second")
        });
        counted(self.rows as usize, "row") + &rate.unwrap_or_default()
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut port =
        open_port(&args.port, args.baud).with_context(|| format!("cannot open {}", args.port))?;
    fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot make {}", args.output.display()))?;
    let style = ProgressStyle::with_template("{elapsed_precise}  {msg}").expect("a valid template");
    let status = ProgressBar::no_length().with_style(style).with_message("waiting for readings");
    let start = Instant::now();
    let mut recorder =
        Recorder { args, file: None, rows: 0, others: 0, first: None, latest: start, status };
    let (mut filter, mut line, mut buffer) = (SerialLineFilter::default(), Vec::new(), [0; 4096]);
    let (mut lost, mut previous) = (None, 0);
    while lost.is_none()
        && !recorder.is_full()
        && args.seconds.is_none_or(|most| start.elapsed() < most)
    {
        let mut lines = Vec::new();
        match port.read(&mut buffer) {
            Ok(0) => lost = Some("it closed".into()),
            Ok(len) => {
                for &byte in &buffer[..len] {
                    // A line may end with \r, \n, \r\n or \r\r\n.
                    let follows_return = std::mem::replace(&mut previous, byte) == b'\r';
                    match byte {
                        b'\n' | b'\r' if follows_return => {}
                        b'\n' | b'\r' => {
                            lines.extend(filter.push(&String::from_utf8_lossy(&line)));
                            line.clear();
                        }
                        _ if line.len() < MAX_LINE => line.push(byte),
                        _ => {}
                    }
                }
            }
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            Err(error) => lost = Some(error.to_string()),
        }
        recorder.save(lines)?;
        recorder.status.tick();
    }
    recorder.save(filter.finish())?;
    recorder.status.finish_and_clear();
    let Some((path, file)) = &recorder.file else {
        bail!(
            "no rows of readings came from {}; check --baud, and that the board prints each sample as one line of numbers",
            args.port
        );
    };
    file.sync_all().with_context(|| cannot_write(path))?;
    print(format_args!("Wrote {}: {}", path.display(), recorder.tally()))?;
    if let Some(cause) = lost {
        bail!("{} was lost ({cause}); every whole row before that is saved", args.port);
    }
    let train = format!("tinytwin train {} -o MODEL", quoted(&args.output));
    print(format_args!("Next: record the other classes, then {train}"))
}
