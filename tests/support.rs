//! Running the `tinytwin` command in a scratch folder.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A file under `tests/`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)
}

/// A folder that is removed when the test ends.
pub struct Scratch(TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self::default()
    }

    /// A folder with one of `tests/data`'s sets as `train.csv` and `test.csv`.
    pub fn with(set: &str) -> Self {
        let scratch = Self::new();
        for part in ["train", "test"] {
            fs::copy(
                fixture(&format!("data/{set}-{part}.csv")),
                scratch.path(&format!("{part}.csv")),
            )
            .unwrap();
        }
        scratch
    }

    /// A folder that leads to the checkout's `examples`.
    pub fn with_examples() -> Self {
        let scratch = Self::new();
        std::os::unix::fs::symlink(fixture("../examples"), scratch.path("examples")).unwrap();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `tinytwin` with these arguments, split at spaces, ready to run in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tinytwin"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that must exit with `status`.
    #[track_caller]
    pub fn exits(&self, status: i32, arguments: &str) -> String {
        let output = self.run(arguments);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {stderr}");
        stderr
    }

    /// The output of a command with `--json` added.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }
}

/// The numbers of headerless CSV.
pub fn numbers(text: &str) -> Vec<Vec<f64>> {
    text.lines().map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

/// Text that would break out of code or markup, or collide as an identifier.
pub const HOSTILE_NAMES: [&str; 20] = [
    "say \"hi\"",
    "*/ #error /*",
    "back\\",
    "??/",
    "self",
    "int",
    "a b",
    "a-b",
    "a_b_1",
    "Größe1",
    "走る",
    "-1",
    "1",
    "1.5",
    "A L L",
    "$tables$ model_",
    "%s%n {}",
    "`[x]` \u{202e}",
    "</svg><script>alert(1)</script>",
    "' onload='x &amp;",
];

impl Scratch {
    /// Writes a table whose columns and classes both have these names, as `train.csv` and `test.csv`.
    pub fn write_named_table(&self, names: &[&str]) {
        let cells: Vec<String> =
            names.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\""))).collect();
        let mut table = cells.join(",") + ",label\n";
        for row in 0..6 * names.len() {
            let class = row % names.len();
            for column in 0..names.len() {
                let level = if column == class { 50 } else { 0 };
                table += &format!("{}.5,", level + (row * row + 3 * column) % 7);
            }
            table += &format!("{}\n", cells[class]);
        }
        self.write("train.csv", &table);
        self.write("test.csv", &table);
    }
}

/// Settings that leave little to search for, for tests that only need some integer model.
pub const FIXED_RECIPE: &str = "--budget 2KB --rank 12 --gamma 0.1 --scale standard --projection 0 \
    --decay 0.1 --jitter 0 --robust off --steps 100";
