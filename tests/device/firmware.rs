//! Building the firmware, and running it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use tinytwin::internal::budget::{Build, Estimate, Program, ceiling, estimate};
use tinytwin::internal::verify::{Device, Input, Report, Verifier};
use tinytwin::settings::Core;
use tinytwin_runtime::Model;

/// Long enough for a loaded machine. Only a failing test waits it out.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Held while building into `firmware-example/target`, as users do, and using what was built.
pub static DEFAULT_TARGET_DIR: Mutex<()> = Mutex::new(());

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../firmware-example")
}

pub fn target_dir() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("firmware")
}

/// Builds one of the firmware's programs with these features alone. The error is Cargo's output.
pub fn try_build(board: Core, program: &str, features: &str) -> Result<PathBuf, String> {
    try_build_for(board.target(), None, program, features)
}

/// Builds for any target, and for one `cpu` of it.
pub fn try_build_for(
    target: &str,
    cpu: Option<&str>,
    program: &str,
    features: &str,
) -> Result<PathBuf, String> {
    type Image = Arc<OnceLock<Result<PathBuf, String>>>;
    static IMAGES: Mutex<BTreeMap<String, Image>> = Mutex::new(BTreeMap::new());

    let name =
        [program, target, cpu.unwrap_or("generic"), features].join("-").replace([' ', '/'], "-");
    let flags = cpu.map(|cpu| format!("--config=target.{target}.rustflags=['-Ctarget-cpu={cpu}']"));
    let kind = if program == "tinytwin-footprint" { "--package" } else { "--bin" };
    let out = target_dir().join(&name);
    let build = || {
        // Each image has a folder of its own, and they share their dependencies with the manual's builds.
        let output = Command::new(env!("CARGO"))
            .current_dir(folder())
            .env_remove("TINYTWIN_MODEL")
            .env("CARGO_BUILD_BUILD_DIR", folder().join("target"))
            .args(["build", "--release", "--target", target, kind, program])
            .args(flags)
            .args(["--no-default-features", "--features", features, "--target-dir"])
            .arg(&out)
            .output()
            .unwrap();
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok(out.join(target).join("release").join(program))
    };
    let image = IMAGES.lock().unwrap().entry(name).or_default().clone();
    image.get_or_init(build).clone()
}

pub fn build(board: Core, program: &str, features: &str) -> PathBuf {
    try_build(board, program, features)
        .unwrap_or_else(|log| panic!("{log}\n`scripts/test` installs the cross targets"))
}

/// What a model should take with the loader, and the ceiling on its instructions.
pub fn loaded(model: &tinytwin::Model, board: Core) -> (Estimate, u64) {
    let (program, builds) = (&Program::of(model), &[Build::Loader(board)]);
    (estimate(program, builds), ceiling(program, builds))
}

pub const EVERY_MODEL: &str = "int f32 filters sound regression every-type";

/// The harness with every kind of model enabled.
pub fn harness(board: Core) -> PathBuf {
    build(board, "harness", EVERY_MODEL)
}

/// A file that lives as long as the value.
pub fn file_of(bytes: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// Starts `image` with `model` in its slot.
pub fn connect<'a>(board: Core, image: &Path, model: Model<'a>) -> Verifier<'a> {
    let slot = file_of(model.as_bytes());
    let device = Device::emulate(board, image, Some(slot.path())).unwrap();
    Verifier::new(device, model, PATIENCE).unwrap_or_else(|error| panic!("{board}: {error}"))
}

/// Requires the device to answer `rows` as the host does.
pub fn agree(verifier: &mut Verifier, rows: &[Vec<f32>], input: Input) -> Report {
    let before = verifier.report().rows;
    for row in rows {
        verifier.check(row, input).unwrap_or_else(|error| panic!("{error}"));
    }
    let report = verifier.report().clone();
    assert_eq!(report.rows - before, rows.len() as u64);
    assert_eq!((report.mismatches, &report.first_mismatch), (0, &None));
    report
}

/// A QEMU process that ends with the test.
pub struct Emulator(pub Child);

impl Emulator {
    /// It still needs `-serial`.
    pub fn command(board: Core, image: &Path, slot: &Path) -> Command {
        let (address, slot) = (board.slot_address(), slot.display());
        let mut command = board.emulator();
        command.arg("-kernel").arg(image).stdout(Stdio::piped()).stderr(Stdio::null());
        command.args(["-device", &format!("loader,force-raw=on,addr={address},file={slot}")]);
        command
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
