//! The `tinytwin` command. It only parses and prints; the library does the work.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
