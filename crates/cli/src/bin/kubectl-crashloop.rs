//! `kubectl crashloop`: the same program, under the name by which kubectl finds a plugin.

fn main() -> std::process::ExitCode {
    crashloop::plugin_main()
}
