//! How long a plain `sleep 5; exit 1` style command runs, and how it ends. It never guesses.

use std::ops::ControlFlow;

use crashloop_kernel::Span;

use super::shell::{self, Link};

const SHELLS: [&str; 4] = ["sh", "bash", "ash", "dash"];
/// Images with no entry point of their own, so that `args` is the whole command.
const BARE_IMAGES: [&str; 8] =
    ["busybox", "alpine", "ubuntu", "debian", "fedora", "centos", "rockylinux", "amazonlinux"];

/// How a run goes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fate {
    pub run: Span,
    pub code: u8,
}

/// A shell that is given a script, as in `sh -ec SCRIPT`.
pub(super) struct Invocation<'w> {
    pub shell: &'w str,
    /// The letters of its options, without the `c`.
    pub options: String,
    pub script: &'w str,
}

impl<'w> Invocation<'w> {
    pub(super) fn of(words: &'w [&'w str]) -> Option<Self> {
        let (shell, operands) = program(words).filter(|(name, _)| SHELLS.contains(name))?;
        let is_option = |word: &&&str| word.starts_with('-') || **word == "pipefail";
        let options = operands.iter().take_while(is_option);
        let short = options.clone().filter(|word| !word.starts_with("--"));
        let letters: String = short.filter_map(|word| word.strip_prefix('-')).collect();
        let script = operands.get(options.count()).filter(|_| letters.contains('c'))?;
        Some(Self { shell, options: letters.replace(['c', 'o'], ""), script })
    }
}

pub(super) fn has_no_entry_point(image: &str) -> bool {
    let repository = image.rsplit('/').next().and_then(|name| name.split([':', '@']).next());
    repository.is_some_and(|repository| BARE_IMAGES.contains(&repository))
}

pub(super) fn fate(image: &str, command: &[&str], args: &[&str]) -> Option<Fate> {
    if command.is_empty() && !has_no_entry_point(image) {
        return None;
    }
    let words = [command, args].concat();
    match Invocation::of(&words) {
        Some(invocation) => Shell::default().invoke(&invocation),
        None => utility(&words),
    }
}

/// How long a script sleeps before it comes to a command that is not known.
pub(super) fn least_run(command: &[&str]) -> Span {
    let mut shell = Shell::default();
    Invocation::of(command).and_then(|invocation| shell.invoke(&invocation));
    shell.so_far.run
}

/// How long a `sleep` command takes.
pub(super) fn sleep_of(words: &[&str]) -> Option<Span> {
    program(words).filter(|(name, _)| *name == "sleep").and(utility(words)).map(|fate| fate.run)
}

/// A command's name without its standard directory, and its operands.
pub(super) fn program<'w>(words: &'w [&'w str]) -> Option<(&'w str, &'w [&'w str])> {
    let (&path, operands) = words.split_first()?;
    let name = ["/bin/", "/usr/bin/"].into_iter().find_map(|folder| path.strip_prefix(folder));
    match (name.unwrap_or(path), operands) {
        ("env" | "busybox", [next, ..]) if !next.contains(['=', '-']) => {
            Some((next.rsplit('/').next()?, &operands[1..]))
        }
        named => Some(named),
    }
}

fn utility(words: &[&str]) -> Option<Fate> {
    match program(words)? {
        ("true" | "echo", _) | ("date" | "hostname", []) => Some(Fate::default()),
        ("printf", [format]) if !format.contains('%') && !format.starts_with('-') => {
            Some(Fate::default())
        }
        ("false", _) => Some(Fate { run: Span::ZERO, code: 1 }),
        ("sleep", times @ [_, ..]) => {
            let run = times.iter().try_fold(Span::ZERO, |sum, time| Some(sum + sleep(time)?))?;
            Some(Fate { run, code: 0 })
        }
        _ => None,
    }
}

/// One operand of sleep(1): a number with at most one unit, so neither `1m30s` nor `500ms`.
fn sleep(time: &str) -> Option<Span> {
    if ["infinity", "inf"].iter().any(|word| time.eq_ignore_ascii_case(word)) {
        return Some(Span::FOREVER);
    }
    let number = time.strip_suffix(['s', 'm', 'h', 'd']).unwrap_or(time);
    match time.parse() {
        _ if !number.chars().all(|c| c.is_ascii_digit() || c == '.') => None,
        Err(crashloop_kernel::SpanError::TooLong) => Some(Span::FOREVER),
        parsed => parsed.ok(),
    }
}

#[derive(Default)]
struct Shell {
    so_far: Fate,
    /// `set -e`
    exits_on_failure: bool,
    /// `set -u`
    refuses_unset: bool,
}

impl Shell {
    fn invoke(&mut self, invocation: &Invocation<'_>) -> Option<Fate> {
        self.set(&invocation.options)?;
        self.run(invocation.script)
    }

    fn set(&mut self, letters: &str) -> Option<()> {
        self.exits_on_failure |= letters.contains('e');
        self.refuses_unset |= letters.contains('u');
        letters.chars().all(|letter| "euxv".contains(letter)).then_some(())
    }

    fn run(&mut self, script: &str) -> Option<Fate> {
        let commands = shell::commands(script)?;
        for (index, command) in commands.iter().enumerate() {
            let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
            let failed = self.so_far.code != 0;
            if command.link == if failed { Link::And } else { Link::Or } {
                // Even when passed over, an unknown word might open a block.
                _ = Self::default().step(&words)?;
                continue;
            }
            let ends = self.step(&words)?.is_break();
            let is_tested = commands.get(index + 1).is_some_and(|next| next.link != Link::Then);
            let aborts = self.exits_on_failure && self.so_far.code != 0 && !is_tested;
            if ends || aborts || self.so_far.run > Span::LONGEST {
                break;
            }
        }
        let Fate { run, code } = self.so_far;
        Some(Fate { run: if run > Span::LONGEST { Span::FOREVER } else { run }, code })
    }

    /// Runs one command, and says whether the shell goes on.
    fn step(&mut self, words: &[&str]) -> Option<ControlFlow<()>> {
        if self.refuses_unset && words.iter().any(|word| word.contains('$')) {
            return None;
        }
        let step = match words {
            [":", ..] => Fate::default(),
            ["exit"] | ["exit", "$?"] => Fate { run: Span::ZERO, code: self.so_far.code },
            ["exit", code] => Fate { run: Span::ZERO, code: code.parse::<u16>().ok()? as u8 },
            ["set", letters] => self.set(letters.strip_prefix('-')?).map(|()| Fate::default())?,
            ["set", letters, "pipefail"] => {
                self.set(letters.strip_prefix('-')?.strip_suffix('o')?).map(|()| Fate::default())?
            }
            ["exec", command @ ..] | command => utility(command)?,
        };
        self.so_far = Fate { run: self.so_far.run + step.run, code: step.code };
        Some(match words {
            ["exit" | "exec", ..] => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        })
    }
}
