//! What a container's command does with SIGTERM.
//!
//! Linux gives process 1 only the signals that it handles, and neither a shell nor `sleep` handles
//! this one. So all depends on whether the shell hands its place over to the app. docs/input.md
//! lists what was seen with real shells.

use super::script::{self, Invocation};
use super::shell::{self, Token};

/// What a command does with SIGTERM as process 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sigterm {
    Obeyed,
    ProbablyObeyed,
    ProbablyIgnored,
    Ignored,
}

/// Programs that have no handler.
const DEAF: [&str; 3] = ["sleep", "tail", "cat"];
/// A script that ends in one of these stays process 1 to its end.
const BUILT_INS: [&str; 12] =
    ["done", "esac", "}", "wait", "exit", "echo", "printf", "true", "false", ":", "read", "date"];

/// The shell behind a name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shell {
    Bash,
    BusyBox,
    /// As Debian and Ubuntu build it.
    Dash,
    Unknown,
}

impl Shell {
    fn of(name: &str, image: &str) -> Self {
        let is_on = |bases: &[&str]| bases.iter().any(|base| image.contains(base));
        match name {
            "bash" => Self::Bash,
            "ash" => Self::BusyBox,
            "dash" => Self::Dash,
            _ if is_on(&["busybox", "alpine"]) => Self::BusyBox,
            _ if is_on(&["debian", "ubuntu"]) => Self::Dash,
            _ => Self::Unknown,
        }
    }
}

pub(super) fn of(image: &str, command: &[&str], args: &[&str]) -> Sigterm {
    let sigterm = of_words(&[command, args].concat(), image, 0);
    // An image's own entry point may be an init, which passes the signal on.
    let may_be_wrapped = command.is_empty() && !script::has_no_entry_point(image);
    if may_be_wrapped { sigterm.min(Sigterm::ProbablyIgnored) } else { sigterm }
}

fn of_words(words: &[&str], image: &str, depth: usize) -> Sigterm {
    const DEEPEST: usize = 4;
    match (Invocation::of(words), script::program(words)) {
        (Some(Invocation { shell, script, .. }), _) if depth < DEEPEST => {
            of_script(script, Shell::of(shell, image), |words| of_words(words, image, depth + 1))
        }
        (_, Some((name, _))) if DEAF.contains(&name) => Sigterm::Ignored,
        _ => Sigterm::Obeyed,
    }
}

/// `successor` says what a program does once it has taken the shell's place.
fn of_script(script: &str, shell: Shell, successor: impl Fn(&[&str]) -> Sigterm) -> Sigterm {
    let tokens = shell::tokens(script);
    let commands = shell::simple_commands(&tokens);
    let Some(last) = commands.last() else { return Sigterm::Obeyed };
    if let Some(program) = handed_to(last) {
        return successor(program);
    }
    let traps = |signals: &[&str]| {
        commands.iter().any(|words| match &words[..] {
            ["trap", action, caught @ ..] if !["", "-"].contains(action) => {
                caught.iter().any(|signal| signals.contains(&&*signal.to_uppercase()))
            }
            _ => false,
        })
    };
    let own = match shell {
        _ if traps(&["TERM", "SIGTERM", "15"]) => trapped(&commands),
        // To run a trap on EXIT, bash catches every signal that would end it.
        Shell::Bash if traps(&["EXIT", "0"]) => Sigterm::Obeyed,
        Shell::Unknown if traps(&["EXIT", "0"]) => Sigterm::ProbablyIgnored,
        _ => successor(last).max(handover(&tokens, last, shell)),
    };
    // An `exec` in a branch may be taken or not.
    let in_a_branch = commands.iter().filter_map(|words| handed_to(words)).map(&successor).min();
    in_a_branch.map_or(own, |branch| own.min(branch.max(Sigterm::ProbablyObeyed)))
}

/// The program of an `exec` that does more than redirect.
fn handed_to<'w>(words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    match words {
        ["exec", program @ ..] if !program.first()?.contains(['<', '>']) => Some(program),
        _ => None,
    }
}

/// A trap runs only between commands, or while the shell is in `wait`.
fn trapped(commands: &[Vec<&str>]) -> Sigterm {
    let has = |name| commands.iter().any(|words| words.first() == Some(&name));
    let naps = commands.iter().filter_map(|words| script::sleep_of(words));
    match naps.max() {
        _ if has("wait") => Sigterm::Obeyed,
        Some(nap) if has("done") && nap.as_secs() <= 1 => Sigterm::Obeyed,
        _ if has("done") => Sigterm::ProbablyObeyed,
        _ => Sigterm::ProbablyIgnored,
    }
}

/// `Obeyed` if the shell gives its place to the `last` command of its own accord.
fn handover(tokens: &[Token], last: &[&str], shell: Shell) -> Sigterm {
    let end = tokens.iter().rposition(|token| !matches!(token, Token::Semicolon | Token::NewLine));
    let (script, trailing) = tokens.split_at(end.map_or(0, |end| end + 1));
    let mut operators = script.iter().rev().filter(|token| !matches!(token, Token::Word(_)));
    let name = last.first().copied().unwrap_or_default();
    if BUILT_INS.contains(&name)
        || operators.next() == Some(&Token::Pipe)
        || script.last() == Some(&Token::Background)
    {
        return Sigterm::Ignored;
    }
    let is_plain = name != "fi"
        && script.last() != Some(&Token::Parenthesis)
        && !last.iter().any(|word| word.contains(['<', '>']));
    match shell {
        Shell::Bash if is_plain => Sigterm::Obeyed,
        Shell::BusyBox if trailing.contains(&Token::NewLine) => Sigterm::Ignored,
        Shell::BusyBox if name == "fi" => Sigterm::ProbablyObeyed,
        Shell::BusyBox => Sigterm::Obeyed,
        Shell::Bash | Shell::Dash => Sigterm::Ignored,
        Shell::Unknown => Sigterm::ProbablyIgnored,
    }
}
