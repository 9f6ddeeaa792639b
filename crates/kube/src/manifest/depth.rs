//! How much a probe's check asks of the app.

use super::script::Invocation;
use super::shell::{self, Token};
use crate::ReadError;
use crate::yaml::Entry;

/// How much a probe's check asks of the app. What asks less passes sooner in a start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// That its process exists, as `pgrep` does.
    Process,
    /// That its port is open.
    Port,
    /// That it answers.
    Answer,
}

impl Depth {
    pub(super) fn of(handler: &Entry) -> Result<Self, ReadError> {
        Ok(match &*handler.key {
            "tcpSocket" => Self::Port,
            "exec" if only_looks_for_a_process(&handler.value.words("command")?) => Self::Process,
            _ => Self::Answer,
        })
    }
}

fn only_looks_for_a_process(command: &[&str]) -> bool {
    let Some(Invocation { script, .. }) = Invocation::of(command) else { return looks(command) };
    let tokens = shell::tokens(script);
    let commands = shell::simple_commands(&tokens);
    // Only in a pipe does `grep` read the list of processes, and not a file that the app writes.
    let pipes = tokens.iter().filter(|&token| *token == Token::Pipe).count();
    let is_filter = |words: &&Vec<&str>| matches!(program(words), "grep" | "egrep");
    let runs_more = script.contains("$(") || script.contains('`');
    !runs_more
        && commands.iter().filter(is_filter).count() <= pipes
        && commands
            .iter()
            .all(|words| looks(words) || is_filter(&words) || program(words) == "exit")
}

fn looks(words: &[&str]) -> bool {
    match program(words) {
        "pgrep" | "pidof" | "ps" | "true" => true,
        "kill" | "killall" | "pkill" => words.contains(&"-0"),
        _ => false,
    }
}

fn program<'w>(words: &[&'w str]) -> &'w str {
    words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}
