//! The `tinytwin` command. It is in the library, so that the Python package can offer it too.

fn main() -> std::process::ExitCode {
    tinytwin::internal::main(std::env::args_os().collect()).into()
}
