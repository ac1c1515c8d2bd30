//! The tests that need only the host, as one binary.

mod columns;
mod export;
mod files;
mod oracle;
mod support;
mod windows;
