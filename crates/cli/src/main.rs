//! The `crashloop` command.

fn main() -> std::process::ExitCode {
    crashloop::main()
}
