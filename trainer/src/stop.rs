//! Giving up long work part of the way through.
//!
//! The work unwinds from the next [`checkpoint`], so nothing between there and here has to pass a
//! flag down or an error up.

use std::cell::OnceCell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local!(static WATCHED: OnceCell<Stop> = const { OnceCell::new() });

/// Lets one thread stop training or prediction that another has begun.
///
/// ```
/// use tinytwin::{Dataset, Params, internal::Stop};
///
/// let data = Dataset::from_classes(1, vec![0.0, 0.1, 5.0, 5.1], &["off", "off", "on", "on"])?;
/// let stop = Stop::default();
/// stop.request();
/// assert!(stop.run(1, || Params::default().fit(&data))?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

/// What the work unwinds with.
struct Stopped;

impl Stop {
    /// Asks the work to stop soon.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Runs `work` on `threads` new threads, or on one for each core if that is 0. The result is `None`
    /// if it was stopped. The program must not be built with `panic = "abort"`.
    pub fn run<T: Send>(
        &self,
        threads: usize,
        work: impl FnOnce() -> T + Send,
    ) -> io::Result<Option<T>> {
        let stop = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |_| WATCHED.with(|watched| drop(watched.set(stop.clone()))))
            .build()
            .map_err(io::Error::other)?;
        match panic::catch_unwind(AssertUnwindSafe(|| pool.install(work))) {
            Ok(result) => Ok(Some(result)),
            Err(cause) if cause.is::<Stopped>() => Ok(None),
            Err(cause) => panic::resume_unwind(cause),
        }
    }
}

/// A place where work may stop. No lock may be held there.
pub(crate) fn checkpoint() {
    if WATCHED.with(|watched| watched.get().is_some_and(|stop| stop.0.load(Ordering::Relaxed))) {
        panic::resume_unwind(Box::new(Stopped));
    }
}
