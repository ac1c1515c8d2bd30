//! Whether rows are consecutive samples, at what rate, and where their recordings end.

pub(crate) mod captures;
pub(crate) mod clock;
pub(crate) mod rate;
pub(crate) mod signal;
pub(crate) mod window_line;
