//! The tests that need only the host, as one binary.

mod oracle;
mod support;
