//! Telling the caller how far long work has come.

/// Receives progress, possibly from several threads at once. `()` ignores it.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins.
    fn stage(&self, name: &str, steps: u64);
    /// Some steps of the current stage are done.
    fn advance(&self, steps: u64);
}

impl Progress for () {
    fn stage(&self, _: &str, _: u64) {}
    fn advance(&self, _: u64) {}
}
