//! The tests that need only the host, as one binary.

mod anomalies;
mod columns;
mod commands;
mod damage;
mod defaults;
mod doubts;
mod events;
mod export;
mod files;
mod flags;
mod forms;
mod fuzzing;
mod golden;
mod learning;
mod live;
mod methods;
mod mishaps;
mod oracle;
mod outlook;
mod overwriting;
mod report;
mod signals;
mod support;
mod terminal;
mod training;
mod windows;
