//! Work that leaves the interpreter free, shows its progress and stops on Ctrl-C.

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tinytwin::Progress;
use tinytwin::internal::Stop;

use crate::errors::raised;

/// How often signals are checked and the progress is shown.
const TICK: Duration = Duration::from_millis(100);

/// The current stage, its steps so far, and all its steps.
#[derive(Default)]
struct Meter(Mutex<(String, u64, u64)>);

impl Meter {
    fn with<T>(&self, visit: impl FnOnce(&mut (String, u64, u64)) -> T) -> T {
        visit(&mut self.0.lock().expect("nothing panics while it is held"))
    }
}

impl Progress for Meter {
    fn stage(&self, name: &str, steps: u64) {
        self.with(|state| *state = (name.into(), 0, steps));
    }

    fn advance(&self, steps: u64) {
        self.with(|state| state.1 += steps);
    }
}

/// Runs `work` on other threads. Python handles signals only on this one, so it wakes now and then to
/// do that, and to call `show` with the meter's state.
pub fn run<T: Send>(
    py: Python,
    threads: usize,
    show: Option<&Py<PyAny>>,
    work: impl FnOnce(&dyn Progress) -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    let (stop, meter) = (Stop::default(), Meter::default());
    let tick = |py: Python| {
        py.check_signals()?;
        show.map_or(Ok(()), |show| show.call1(py, meter.with(|state| state.clone())).map(drop))
    };
    py.detach(|| {
        thread::scope(|scope| {
            let (working, ended) = mpsc::channel::<()>();
            let worker = thread::Builder::new().spawn_scoped(scope, || {
                let _working = working;
                stop.run(threads, || work(&meter))
            })?;
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if let Err(interruption) = Python::attach(tick) {
                    stop.request();
                    drop(worker.join());
                    return Err(interruption);
                }
            }
            match worker.join().ok().transpose()?.flatten() {
                Some(result) => result.map_err(raised),
                None => Err(PyRuntimeError::new_err("tinytwin failed on a bug of its own")),
            }
        })
    })
}
